//! Builds a file's declarations, going on after a mistake.

use std::sync::Arc;

use super::ast::{Body, Clause, Declaration, ExprKind, File, HintKind, Name, Param, Query, Test, TypeExpr};
use super::command::Verb;
use super::{Builder, Children, Pair, Rule, scan};
use crate::base::{Diagnostic, Result, Source, Span};
use crate::theory::Outcome;

/// A file with more mistakes than this is most likely not a `.game` file at all.
const MOST_ERRORS: usize = 50;

/// What parsed from `offset` on, and an error for each declaration that did not.
pub(crate) fn parse_file(source: &Arc<Source>, mut offset: usize) -> (File, Vec<Diagnostic>) {
    let (mut file, mut errors) = (File::default(), Vec::new());
    while errors.len() < MOST_ERRORS {
        let mut builder = Builder::new(source, offset);
        let start = offset + scan::blank_prefix(&source.text[offset..]);
        let built = match builder.parse(Rule::next_declaration) {
            Ok(pair) if pair.as_rule() == Rule::EOI => break,
            Ok(pair) => {
                offset = builder.span(&pair).end as usize;
                builder.declaration(pair, &mut file)
            }
            Err(error) => {
                offset = next_declaration(&source.text, start);
                // An unfinished declaration takes the next one's keyword for a name, and fails only after that.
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

impl<'a> Builder<'a> {
    fn declaration(&mut self, pair: Pair<'a>, file: &mut File) -> Result<()> {
        let (span, rule) = (self.span(&pair), pair.as_rule());
        let mut children = Children::of(pair);
        if rule == Rule::use_decl {
            let path = self.string(children.required())?;
            let ExprKind::Text(text) = path.kind else {
                return Err(
                    Diagnostic::syntax(&path.span, "a path cannot hold an insertion").help("write `{{` for `{`")
                );
            };
            file.uses.push(Name { text, span: path.span });
            return Ok(());
        }
        if rule == Rule::test_decl {
            file.tests.push(self.test(children)?);
            return Ok(());
        }
        let name = self.name(&children.required());
        let params = children.optional(Rule::params).map(|params| self.params(params)).transpose()?.unwrap_or_default();
        let ty = self.optional_type(&mut children)?;
        let body = match rule {
            Rule::game_decl => Body::Game(children.0.map(|clause| self.clause(clause)).collect::<Result<_>>()?),
            Rule::state_decl => Body::State(children.0.map(|member| self.name(&member)).collect()),
            Rule::sum_decl => Body::Sum(self.expr(children.required())?),
            Rule::fn_decl => Body::Fn(ty, self.expr(children.required())?),
            _ => Body::Const(ty, self.expr(children.required())?),
        };
        file.declarations.push(Declaration { name, help: help_above(&span, self.offset), params, body, span });
        Ok(())
    }

    fn test(&mut self, mut children: Children<'a>) -> Result<Test> {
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
                .suggest(&word.text, Verb::ALL.map(Verb::word)));
        };
        let query = Query { verb, subject: self.expr(children.required())?, steps: self.steps(&mut children)?, span };
        verb.check_steps(&query)?;
        Ok(query)
    }

    fn params(&mut self, pair: Pair<'a>) -> Result<Vec<Param>> {
        let params = Children::of(pair).0.map(|param| {
            let mut children = Children::of(param);
            let name = self.name(&children.required());
            Ok(Param { name, ty: self.optional_type(&mut children)?, default: self.optional_expr(&mut children)? })
        });
        params.collect()
    }

    fn optional_type(&mut self, children: &mut Children<'a>) -> Result<Option<TypeExpr>> {
        children.optional(Rule::ty).map(|ty| self.ty(ty)).transpose()
    }

    fn ty(&mut self, pair: Pair<'a>) -> Result<TypeExpr> {
        let pair = Children::of(pair).required();
        let (span, rule) = (self.span(&pair), pair.as_rule());
        if rule == Rule::name {
            return Ok(TypeExpr::Named(self.name(&pair)));
        }
        let mut inner: Vec<TypeExpr> =
            Children::of(pair).0.map(|ty| self.nested(ty, Self::ty)).collect::<Result<_>>()?;
        Ok(match rule {
            Rule::list_ty => TypeExpr::List(Box::new(inner.remove(0))),
            Rule::set_ty => TypeExpr::Set(Box::new(inner.remove(0)), span),
            _ if inner.len() == 1 => inner.remove(0),
            _ => TypeExpr::Tuple(inner, span),
        })
    }

    fn clause(&mut self, pair: Pair<'a>) -> Result<Clause> {
        let rule = pair.as_rule();
        if rule == Rule::let_step {
            return self.binding(pair).map(|(pattern, value)| Clause::Let(pattern, value));
        }
        let mut children = Children::of(pair);
        let result = children.optional(Rule::result).map(|word| word.as_str());
        let label = children.optional(Rule::string).map(|label| self.string(label)).transpose()?;
        let steps = self.steps(&mut children)?;
        let expr = self.expr(children.required())?;
        Ok(match (rule, result) {
            (_, Some("lose")) => Clause::Ending(Outcome::Lose, expr),
            (_, Some("win")) => Clause::Ending(Outcome::Win, expr),
            (_, Some(_)) => Clause::Ending(Outcome::Draw, expr),
            (Rule::move_clause, _) => Clause::Move { label, steps, target: expr },
            (Rule::require_clause, _) => {
                let reason = children.optional(Rule::string).map(|reason| self.string(reason)).transpose()?;
                Clause::Require { condition: expr, reason }
            }
            (Rule::goal, _) => Clause::Goal(expr),
            (Rule::show, _) => Clause::Show(expr),
            _ => {
                let kind = if rule == Rule::worth { HintKind::Worth } else { HintKind::SameAs };
                Clause::Hint { kind, target: expr, condition: self.optional_expr(&mut children)? }
            }
        })
    }
}
