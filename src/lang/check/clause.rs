//! Checks the clauses of a game.

use std::sync::Arc;

use super::Checker;
use super::convert::coerce;
use super::symbols::SymbolTable;
use super::types::with_article;
use crate::base::{Diagnostic, Result, Span, limits, stack};
use crate::lang::builtin::Op;
use crate::lang::ir::{Ending, Expr, Game, Head, Hint, MoveClause, Requirement};
use crate::lang::value::{Signature, Type};
use crate::syntax::ast::{self, Clause};
use crate::syntax::scan;
use crate::theory::Outcome;

/// Whether a pass over `game` could overflow the stack. Every clause but a `move` encloses the later ones, so a pass
/// recurses once for each.
fn is_too_deep(game: &Game) -> bool {
    let tests = game.requirements.len() + game.endings.len() + game.hints.len();
    (2 * game.lets.len() + tests).saturating_mul(limits::STACK_PER_CLAUSE) > stack::bytes()
}

/// A use of a built-in that runs the solver, such as `grundy`.
pub(super) struct QuestionSite {
    /// The call of the built-in.
    pub asked: Span,
    /// The place in the searched expression that leads to it: that same call, or a call of a function.
    reached_from: Span,
}

/// The first question that `expr` asks, itself or through the functions that it calls.
pub(super) fn find_question(symbols: &SymbolTable, expr: &Expr) -> Option<QuestionSite> {
    let mut found = None;
    expr.walk(&mut |node| {
        let asked = match &node.head {
            Head::Op(Op::Ask(ask)) if ask.is_question() => Some(&node.span),
            Head::Call(id) => symbols.definition(*id).function.as_ref().and_then(|function| function.asks.as_ref()),
            _ => None,
        };
        if let Some(asked) = asked
            && found.is_none()
        {
            found = Some(QuestionSite { asked: asked.clone(), reached_from: node.span.clone() });
        }
    });
    found
}

/// The error for a question in the clauses of a game.
fn question_in_rules(QuestionSite { asked, reached_from }: QuestionSite) -> Diagnostic {
    let message = format!("`{}` runs the solver, so a game's clauses cannot use it", scan::first_word(asked.text()));
    let error = Diagnostic::typing(&reached_from, message)
        .help("ask in a `check` or a command; a rule may use `options`, `moves` and `over`");
    let is_direct = asked.start == reached_from.start && Arc::ptr_eq(&asked.source, &reached_from.source);
    if is_direct { error } else { error.label(&asked, "asked here") }
}

impl Checker<'_> {
    /// Checks the `clauses` of a game. Returns the game, or an error for each clause that has one.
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
        errors.extend(game.exprs().filter_map(|expr| find_question(self.symbols, expr)).map(question_in_rules));
        if errors.is_empty() { Ok(game) } else { Err(errors) }
    }

    /// Checks the position that a move or a hint leads to.
    fn target(&mut self, target: &ast::Expr, role: &str, game: &Game) -> Result<Expr> {
        let checked = self.expr(target)?;
        // `move -> n - 1` is a common mistake for `move -> take(n - 1)`.
        let is_bare_state = matches!(&game.params[..], [only] if only.ty == checked.ty);
        coerce(checked, &Type::Position, role).map_err(|error| {
            if is_bare_state {
                error.help(format!("name the game: `{}({})`", game.signature.name, target.span.brief()))
            } else {
                error.help("write a call of a game, a sum of such calls, or `zero`")
            }
        })
    }

    /// Checks `clause`, and adds it to `game`.
    fn clause(&mut self, clause: &Clause, game: &mut Game) -> Result<()> {
        match clause {
            Clause::Move { owner, label, steps, target } => {
                let span = &target.span;
                let flow = self.steps(steps, &mut |this| {
                    let label = match label {
                        Some(label) => this.expr(label)?,
                        None => Expr::text("", span),
                    };
                    let target = this.target(target, "the target of a move", game)?;
                    Ok(Expr::flow(Head::Move, vec![label, target], span))
                })?;
                game.moves.push(MoveClause { owner: *owner, flow });
            }
            Clause::Let(pattern, value) => {
                let value = self.expr(value)?;
                let bound = self.bind(pattern, &value.ty)?;
                game.lets.push((bound.whole, value));
                game.lets.extend(bound.fields);
            }
            Clause::Require { condition, reason } => {
                let condition = self.condition(condition)?;
                let reason = reason.as_ref().map(|reason| self.expr(reason)).transpose()?;
                game.requirements.push(Requirement { condition, reason });
            }
            Clause::Ending(outcome, condition) => {
                let condition = self.condition(condition)?;
                game.endings.push(Ending { outcome: *outcome, winner: None, is_goal: false, condition });
            }
            Clause::Victory(winner, condition) => {
                let condition = self.condition(condition)?;
                game.endings.push(Ending { outcome: Outcome::Win, winner: Some(*winner), is_goal: false, condition });
            }
            Clause::Players([left, right]) => {
                if game.players.is_some() {
                    return Err(
                        Diagnostic::typing(&left.span, "a game has one `players`").help("remove one of the two")
                    );
                }
                if left.text == right.text || left.text.trim().is_empty() || right.text.trim().is_empty() {
                    let error = Diagnostic::typing(&left.span.to(&right.span), "the players need two different names");
                    return Err(error.help("write `players \"Maker\", \"Breaker\"`"));
                }
                game.players = Some([left, right].map(|name| name.text.to_string()));
            }
            Clause::Goal(condition) => {
                let condition = self.condition(condition)?;
                game.endings.push(Ending { outcome: Outcome::Lose, winner: None, is_goal: true, condition });
            }
            Clause::Hint { kind, target, condition } => {
                let target = self.target(target, "a hint", game)?;
                let condition = match condition {
                    Some(condition) => self.condition(condition)?,
                    None => Expr::bool(true, &target.span),
                };
                game.hints.push(Hint { kind: *kind, condition, target });
            }
            Clause::Show(picture) => {
                let picture = self.expr(picture)?;
                if let Some(first) = &game.show {
                    return Err(Diagnostic::typing(&picture.span, "a game has one `show`")
                        .label(&first.span, "the first")
                        .help("choose between them with `if … then … else …`"));
                }
                let Some(ty) = Type::drawable().iter().find_map(|ty| ty.unify(&picture.ty)) else {
                    let found = with_article(&picture.ty);
                    let message = format!(
                        "`show` draws a string, a board, a map from cells to strings or a graph, but this is {found}"
                    );
                    return Err(Diagnostic::typing(&picture.span, message)
                        .help(format!("write `show \"{{{}}}\"`", picture.span.brief())));
                };
                game.show = Some(Expr { ty, ..picture });
            }
        }
        Ok(())
    }
}
