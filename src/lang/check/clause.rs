//! The clauses of a game.

use std::sync::Arc;

use super::{Binding, Checker, SymbolTable, a};
use crate::base::{Diagnostic, Result, Span, limits, stack};
use crate::lang::ir::{Ending, Expr, Game, Head, Hint, Requirement};
use crate::lang::value::{Signature, Type};
use crate::syntax::ast::{self, Clause};
use crate::syntax::scan;
use crate::theory::Outcome;

/// Every clause but a `move` encloses the later ones, so a pass over the game recurses once for each.
fn is_too_deep(game: &Game) -> bool {
    let tests = game.requirements.len() + game.endings.len() + game.hints.len();
    (2 * game.lets.len() + tests) * limits::STACK_PER_CLAUSE > stack::bytes()
}

/// Where `expr` asks a question, itself or through what it uses, and the place in `expr` that leads there.
pub(super) fn question_in(symbols: &SymbolTable, expr: &Expr) -> Option<(Span, Span)> {
    let mut found = None;
    expr.walk(&mut |node| {
        let asked = match &node.head {
            Head::Op(crate::lang::builtin::Op::Ask(ask)) if ask.is_question() => Some(node.span.clone()),
            Head::Call(id) => symbols.definition(*id).function.as_ref().and_then(|function| function.asks.clone()),
            _ => None,
        };
        found = found.take().or(asked.map(|asked| (asked, node.span.clone())));
    });
    found
}

impl Checker<'_> {
    /// The game, or an error for each clause that has one.
    pub(super) fn game(
        mut self,
        signature: Arc<Signature>,
        name: &Span,
        clauses: &[Clause],
    ) -> Result<Game, Vec<Diagnostic>> {
        self.game = Some(signature.name.as_str().into());
        let mut game = Game::new(signature, name);
        self.bind_params(&game.params);
        let mut errors = Vec::new();
        for clause in clauses {
            if is_too_deep(&game) {
                let error = Diagnostic::limit("limit reached: this game has too many clauses other than `move`");
                return Err(vec![error.at(name).help("put the cases in a list or a set, and test that in one clause")]);
            }
            if let Err(error) = self.clause(clause, &mut game) {
                errors.push(error);
                // The clauses below would only complain that its names are unknown.
                if matches!(clause, Clause::Let(..)) {
                    break;
                }
            }
        }
        errors.extend(game.exprs().filter_map(|expr| question_in(self.symbols, expr)).map(|(question, used)| {
            let message =
                format!("`{}` runs the solver, so a game's clauses cannot use it", scan::first_word(question.text()));
            let error = Diagnostic::typing(&used, message)
                .help("ask in a `check` or a command; a rule may use `options`, `moves` and `over`");
            if question.start == used.start && Arc::ptr_eq(&question.source, &used.source) {
                error
            } else {
                error.label(&question, "asked here")
            }
        }));
        if errors.is_empty() { Ok(game) } else { Err(errors) }
    }

    fn condition(&mut self, condition: &ast::Expr) -> Result<Expr> {
        self.expect(condition, &Type::Bool, "a condition")
    }

    fn target(&mut self, target: &ast::Expr, role: &str, game: &Game) -> Result<Expr> {
        let checked = self.expr(target)?;
        let is_state = game.params.len() == 1 && game.params[0].ty == checked.ty;
        self.coerce(checked, &Type::Position, role).map_err(|error| match is_state {
            true => error.help(format!("name the game: `{}({})`", game.signature.name, target.span.brief())),
            false => error.help("write a call of a game, a sum of such calls, or `zero`"),
        })
    }

    fn clause(&mut self, clause: &Clause, game: &mut Game) -> Result<()> {
        match clause {
            Clause::Move { label, steps, target } => {
                let flow = self.steps(steps, &mut |this| {
                    let label = label.as_ref().map_or(Ok(Expr::text("", &target.span)), |label| this.expr(label))?;
                    Ok(Expr::flow(
                        Head::Move,
                        vec![label, this.target(target, "the target of a move", game)?],
                        &target.span,
                    ))
                })?;
                game.moves.push(flow);
            }
            Clause::Let(pattern, value) => {
                let value = self.expr(value)?;
                let Binding { whole, fields } = self.bind(pattern, &value.ty)?;
                game.lets.extend([(whole, value)].into_iter().chain(fields));
            }
            Clause::Require { condition, reason } => {
                let (condition, reason) =
                    (self.condition(condition)?, reason.as_ref().map(|r| self.expr(r)).transpose()?);
                game.requirements.push(Requirement { condition, reason });
            }
            Clause::Ending(outcome, condition) => {
                game.endings.push(Ending { outcome: *outcome, is_goal: false, condition: self.condition(condition)? });
            }
            Clause::Goal(condition) => {
                game.endings.push(Ending {
                    outcome: Outcome::Lose,
                    is_goal: true,
                    condition: self.condition(condition)?,
                });
            }
            Clause::Hint { kind, target, condition } => {
                let target = self.target(target, "a hint", game)?;
                let condition = condition.as_ref().map_or(Ok(Expr::bool(true, &target.span)), |c| self.condition(c))?;
                game.hints.push(Hint { kind: *kind, condition, target });
            }
            Clause::Show(picture) => {
                let picture = self.expr(picture)?;
                if let Some(first) = &game.show {
                    return Err(Diagnostic::typing(&picture.span, "a game has one `show`")
                        .label(&first.span, "the first")
                        .help("choose between them with `if … then … else …`"));
                }
                let Some(ty) = [Type::Str, Type::board(), Type::Graph].iter().find_map(|ty| ty.unify(&picture.ty))
                else {
                    let message = format!("`show` draws a string, a board or a graph, but this is {}", a(&picture.ty));
                    return Err(Diagnostic::typing(&picture.span, message)
                        .help(format!("write `show \"{{{}}}\"`", picture.span.brief())));
                };
                game.show = Some(Expr { ty, ..picture });
            }
        }
        Ok(())
    }
}
