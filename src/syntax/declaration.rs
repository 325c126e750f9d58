//! Builds the declarations of a file: their parameters, types, clauses and queries.
//!
//! A file is parsed one declaration at a time. After a mistake, parsing resumes at the next line that starts a
//! declaration, so that one run reports every broken declaration.

use std::sync::Arc;

use strum::VariantArray;

use super::ast::{
    Body, Clause, DataPath, Declaration, Expr, ExprKind, File, HintKind, Name, ParamDecl, Query, Step, Test, TypeExpr,
};
use super::command_table::Verb;
use super::{Builder, Children, Pair, Rule, scan};
use crate::base::{Diagnostic, Result, Source, Span};
use crate::theory::Outcome;
use crate::theory::partizan::Side;

/// A file with more mistakes than this is most likely not a `.game` file at all.
const MOST_ERRORS: usize = 50;

/// Parses `source` from `offset` on. Returns the declarations that parse, and an error for each that does not.
pub(crate) fn parse_file(source: &Arc<Source>, mut offset: usize) -> (File, Vec<Diagnostic>) {
    let mut file = File::default();
    let mut errors = Vec::new();
    while errors.len() < MOST_ERRORS {
        let mut builder = Builder::new(source, offset);
        let start = offset + scan::blank_prefix(&source.text[offset..]);
        let built = match builder.parse(Rule::next_declaration) {
            Ok(pair) if pair.as_rule() == Rule::EOI => break,
            Ok(pair) => {
                offset = builder.span(&pair).end as usize;
                builder.add_to_file(pair, &mut file)
            }
            Err(error) => {
                offset = next_declaration(&source.text, start);
                // An unfinished declaration takes the next one's keyword for a name, and fails only after that. Parsed
                // alone, it fails at its own end.
                Err(builder.parse_until(Rule::next_declaration, offset).err().unwrap_or(error))
            }
        };
        if let Err(error) = built {
            errors.push(error);
            file.broken.extend(scan::declared_names(&source.text[start..offset]).map(Into::into));
        }
    }
    (file, errors)
}

/// The start of the next line after `start` that begins a declaration.
fn next_declaration(text: &str, start: usize) -> usize {
    let line_starts = text[start..].match_indices('\n').map(|(at, _)| start + at + 1);
    let mut declarations =
        line_starts.filter(|&at| scan::starts_declaration(text[at..].trim_start_matches([' ', '\t'])));
    declarations.next().unwrap_or(text.len())
}

/// The `##` lines right above `span`, from no further back than `offset`.
fn help_above(span: &Span, offset: usize) -> String {
    let before = span.source.text[offset..span.start as usize].trim_end_matches([' ', '\t']);
    let lines = before.lines().rev().map_while(|line| line.trim_start().strip_prefix("##"));
    let mut lines: Vec<&str> = lines.map(|line| line.strip_prefix(' ').unwrap_or(line).trim_end()).collect();
    lines.reverse();
    lines.join("\n")
}

/// Fails unless the query has the steps that its verb needs.
fn check_steps(query: &Query) -> Result<()> {
    let Query { verb, steps, span, .. } = query;
    let loops = steps.iter().filter(|step| matches!(step, Step::For(..))).count();
    let (is_valid, requirement) = match verb {
        Verb::Check | Verb::Verify | Verb::Print | Verb::Quotient => return Ok(()),
        Verb::Period => (matches!(steps.last(), Some(Step::For(..))), "needs a `for` over the heap as its last step"),
        Verb::Plot => (loops == 1 || loops == 2, "needs one `for` or two"),
        Verb::Table | Verb::Losing | Verb::Guess => (loops > 0, "needs a `for`"),
        Verb::Eval
        | Verb::Moves
        | Verb::Strategy
        | Verb::Line
        | Verb::Explain
        | Verb::Solve
        | Verb::Play
        | Verb::Show
        | Verb::Thermograph
        | Verb::Graph => (steps.is_empty(), "takes no steps; `table` does"),
    };
    if is_valid {
        return Ok(());
    }
    let error = Diagnostic::syntax(span, format!("`{}` {requirement}", verb.word()));
    if let [Step::If(_)] = steps[..] {
        return Err(error.help("a conditional expression is written `if c then a else b`"));
    }
    Err(error.help(format!("for example: {}", verb.help().example)))
}

impl<'a> Builder<'a> {
    fn add_to_file(&mut self, pair: Pair<'a>, file: &mut File) -> Result<()> {
        match pair.as_rule() {
            Rule::use_decl => file.uses.push(self.plain_string(Children::of(pair).required(), "a path")?),
            Rule::test_decl => file.tests.push(self.test(pair)?),
            _ => file.declarations.push(self.declaration(pair)?),
        }
        Ok(())
    }

    /// A `string` with no insertion, which stands as this `role`.
    fn plain_string(&mut self, string: Pair<'a>, role: &str) -> Result<Name> {
        let string = self.string(string)?;
        let ExprKind::Text(text) = string.kind else {
            let error = Diagnostic::syntax(&string.span, format!("{role} cannot hold an insertion"));
            return Err(error.help("write `{{` for `{`"));
        };
        Ok(Name { text, span: string.span })
    }

    fn declaration(&mut self, pair: Pair<'a>) -> Result<Declaration> {
        let span = self.span(&pair);
        let rule = pair.as_rule();
        let mut children = Children::of(pair);
        let name = self.name(&children.required());
        let params = match children.optional(Rule::params) {
            Some(params) => Children::of(params).map(|param| self.param(param)).collect::<Result<_>>()?,
            None => vec![],
        };
        let ty = self.optional_type(&mut children)?;
        let body = match rule {
            Rule::game_decl => Body::Game(children.map(|clause| self.clause(clause)).collect::<Result<_>>()?),
            Rule::state_decl => Body::State(children.map(|member| self.name(&member)).collect()),
            Rule::sum_decl => Body::Sum(self.expr(children.required())?),
            Rule::fn_decl => Body::Fn(ty, self.expr(children.required())?),
            Rule::const_decl => Body::Const(ty, self.expr(children.required())?),
            Rule::data_decl => {
                let Some(ty) = ty else {
                    let help = format!(
                        "write `data {}: [int] = …`; `[[int]]` keeps the rows, and `[str]` reads words",
                        name.text
                    );
                    return Err(
                        Diagnostic::syntax(&name.span, "`data` needs the type that the file is read as").help(help)
                    );
                };
                let Name { text, span } = self.plain_string(children.required(), "a path")?;
                Body::Data(ty, DataPath { file: (text != "-").then(|| text.as_str().into()), span })
            }
            _ => unreachable!("{rule:?} is not a declaration"),
        };
        Ok(Declaration { name, help: help_above(&span, self.offset), params, body, span })
    }

    fn test(&mut self, pair: Pair<'a>) -> Result<Test> {
        let mut children = Children::of(pair);
        let slow = children.optional(Rule::slow).is_some();
        let snapshot = children.optional(Rule::snapshot).is_some();
        let query = self.query(children.required())?;
        if snapshot && !query.verb.has_snapshot() {
            return Err(Diagnostic::syntax(&query.span, format!("`{}` has no snapshot", query.verb.word()))
                .help("a snapshot takes `eval`, `moves`, `strategy`, `table`, `losing` or `period`"));
        }
        Ok(Test { query, snapshot, slow })
    }

    pub(super) fn query(&mut self, pair: Pair<'a>) -> Result<Query> {
        let span = self.span(&pair);
        let mut children = Children::of(pair);
        let word = self.name(&children.required());
        let Some(verb) = Verb::named(&word.text.to_lowercase()) else {
            return Err(Diagnostic::syntax(&word.span, format!("`{}` is not a command", word.text))
                .help("name the command first, as in `snapshot eval dim(16)`")
                .suggest(&word.text, Verb::VARIANTS.iter().map(|verb| verb.word())));
        };
        let query = Query { verb, subject: self.expr(children.required())?, steps: self.steps(&mut children)?, span };
        check_steps(&query)?;
        Ok(query)
    }

    fn param(&mut self, pair: Pair<'a>) -> Result<ParamDecl> {
        let mut children = Children::of(pair);
        let name = self.name(&children.required());
        Ok(ParamDecl { name, ty: self.optional_type(&mut children)?, default: self.optional_expr(&mut children)? })
    }

    fn optional_type(&mut self, children: &mut Children<'a>) -> Result<Option<TypeExpr>> {
        children.optional(Rule::ty).map(|ty| self.ty(ty)).transpose()
    }

    fn ty(&mut self, pair: Pair<'a>) -> Result<TypeExpr> {
        let pair = Children::of(pair).required();
        let span = self.span(&pair);
        let rule = pair.as_rule();
        if rule == Rule::name {
            return Ok(TypeExpr::Named(self.name(&pair)));
        }
        let mut inner: Vec<TypeExpr> = Children::of(pair).map(|ty| self.nested(ty, Self::ty)).collect::<Result<_>>()?;
        Ok(match rule {
            Rule::list_ty => TypeExpr::List(Box::new(inner.remove(0))),
            Rule::set_ty if inner.len() == 2 => TypeExpr::Map(Box::new([inner.remove(0), inner.remove(0)]), span),
            Rule::set_ty => TypeExpr::Set(Box::new(inner.remove(0)), span),
            Rule::tuple_ty if inner.len() == 1 => inner.remove(0),
            Rule::tuple_ty => TypeExpr::Tuple(inner, span),
            _ => unreachable!("{rule:?} is not a type"),
        })
    }

    fn optional_string(&mut self, children: &mut Children<'a>) -> Result<Option<Expr>> {
        children.optional(Rule::string).map(|string| self.string(string)).transpose()
    }

    fn clause(&mut self, pair: Pair<'a>) -> Result<Clause> {
        let rule = pair.as_rule();
        if rule == Rule::let_step {
            let (pattern, value) = self.binding(pair)?;
            return Ok(Clause::Let(pattern, value));
        }
        let mut children = Children::of(pair);
        let side = children
            .optional(Rule::side)
            .and_then(|word| Side::BOTH.into_iter().find(|side| side.word() == word.as_str()));
        Ok(match rule {
            Rule::move_clause => Clause::Move {
                owner: side,
                label: self.optional_string(&mut children)?,
                steps: self.steps(&mut children)?,
                target: self.expr(children.required())?,
            },
            Rule::require_clause => Clause::Require {
                condition: self.expr(children.required())?,
                reason: self.optional_string(&mut children)?,
            },
            Rule::ending if let Some(side) = side => Clause::Victory(side, self.expr(children.required())?),
            Rule::players => Clause::Players([
                self.plain_string(children.required(), "a player's name")?,
                self.plain_string(children.required(), "a player's name")?,
            ]),
            Rule::ending => {
                let outcome = match children.required().as_str() {
                    "lose" => Outcome::Lose,
                    "win" => Outcome::Win,
                    "draw" => Outcome::Draw,
                    word => unreachable!("`{word}` is not an ending"),
                };
                Clause::Ending(outcome, self.expr(children.required())?)
            }
            Rule::goal => Clause::Goal(self.expr(children.required())?),
            Rule::show => Clause::Show(self.expr(children.required())?),
            Rule::worth => self.hint(HintKind::Worth, children)?,
            Rule::same_as => self.hint(HintKind::SameAs, children)?,
            _ => unreachable!("{rule:?} is not a clause"),
        })
    }

    fn hint(&mut self, kind: HintKind, mut children: Children<'a>) -> Result<Clause> {
        let target = self.expr(children.required())?;
        Ok(Clause::Hint { kind, target, condition: self.optional_expr(&mut children)? })
    }
}
