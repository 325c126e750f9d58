//! Runs the expressions of commands and tests. Unlike rules they may ask questions, such as `grundy(p)`.

use super::analyst::Analyst;
use super::scalar_games::from_outcome;
use super::{endings, winning};
use crate::base::{DefId, Diagnostic, Metered, Result};
use crate::exec::{self, Calls, Host, Mode};
use crate::lang::builtin::Ask;
use crate::lang::ir::Expr;
use crate::lang::value::{Part, Position, Value};
use crate::rules::legality::{require_impartial, require_legal};
use crate::rules::{Evaluates, inquiry};
use crate::solver::{answers, misere, outcomes};
use crate::theory::partizan::{OutcomeClass, Side};
use crate::theory::{GrundyValue, Outcome};

/// The value of an expression with no free variable.
pub(crate) fn evaluate(analyst: &mut Analyst, expr: &Expr) -> Result<Value> {
    let mut frame = analyst.evaluator().start(expr, Mode::Value);
    Ok(exec::resume(&mut frame, analyst)?.unwrap_or(Value::EMPTY_LIST))
}

impl Host for Analyst {
    #[inline(always)]
    fn calls(&mut self) -> &mut impl Calls {
        self.evaluator()
    }

    fn ask(&mut self, ask: Ask, position: &Position) -> Result<Value> {
        if ask.is_question() && ask != Ask::Screen || ask == Ask::Over {
            require_legal(self.evaluator(), position)?;
            if !matches!(ask, Ask::Value | Ask::Winner) {
                require_impartial(position)?;
            }
        }
        let solver = &mut self.solver;
        match ask {
            Ask::Fault | Ask::Options | Ask::Moves => self.evaluator().ask(ask, position),
            Ask::Over => endings::is_over(solver, position).map(Value::bool),
            Ask::WinningMoves => {
                let position = &position.written_out(solver.budget())?;
                inquiry::labelled_list(position, winning::all(solver, position)?, solver.budget())
            }
            Ask::Screen => {
                let is_lost = self.ask(Ask::Loses, position).map(|truth| truth.int());
                Ok(Value::Int(self.screening.note(is_lost)))
            }
            Ask::Outcome | Ask::Wins | Ask::Loses => {
                Ok(Value::Int(from_outcome(ask, answers::outcome(solver, position)?)))
            }
            Ask::Value => answers::form(solver, position).map(Value::Form),
            Ask::Winner => {
                let mut with_turn = |side| answers::outcome(solver, &position.with_turn(side)?);
                let outcomes = [with_turn(Side::Left)?, with_turn(Side::Right)?];
                let drawn = || {
                    let first = if outcomes[0] == Outcome::Draw { Side::Left } else { Side::Right };
                    Diagnostic::runtime(format!(
                        "{} is a draw if {} begins, so it has no winner",
                        position.brief(),
                        first.name()
                    ))
                    .help("ask `outcome(left_first(p))` and `outcome(right_first(p))`")
                };
                OutcomeClass::of(outcomes).map(|class| Value::Int(class as i64)).ok_or_else(drawn)
            }
            Ask::Genus => misere::genus(solver, position).map(Value::str),
            Ask::MisereForm => misere::canonical_form(solver, position).map(Value::str),
            Ask::Tame => misere::is_tame(solver, position).map(Value::bool),
            Ask::Finite => Ok(Value::bool(answers::value(solver, position)?.finite().is_some())),
            Ask::Grundy => match answers::value(solver, position)? {
                GrundyValue::Finite(value) => Ok(Value::Int(value as i64)),
                infinite => {
                    Err(Diagnostic::runtime(format!("{} has no finite value: it is {infinite}", position.brief()))
                        .help("ask `outcome(p)` for who wins, or test `finite(p)` first"))
                }
            },
            Ask::Remoteness => match outcomes::outcome(solver, position)? {
                Outcome::Win | Outcome::Lose => Ok(Value::Int(self.lengths.remoteness(solver, position)? as i64)),
                Outcome::Draw => {
                    Err(Diagnostic::runtime(format!("{} is a draw, so it has no remoteness", position.brief()))
                        .help("test `outcome(p) != Draw` first"))
                }
            },
            Ask::Solvable => Ok(Value::bool(self.lengths.solution(solver, position)?.is_some())),
            Ask::Distance => match self.lengths.solution(solver, position)? {
                Some(moves) => Ok(Value::Int(moves.len() as i64)),
                None => {
                    Err(Diagnostic::runtime(format!("{} has no solution, so it has no distance", position.brief()))
                        .help("test `solvable(p)` first"))
                }
            },
        }
    }

    #[inline(always)]
    fn ask_scalars(&mut self, ask: Ask, game: DefId, args: &[i64]) -> Result<i64> {
        match self.scalar_games.swept_answer(ask, game, args, &self.solver) {
            Some(answer) => Ok(answer),
            None => ask_of_scalars(self, ask, game, args),
        }
    }
}

#[inline(never)]
fn ask_of_scalars(analyst: &mut Analyst, ask: Ask, game: DefId, args: &[i64]) -> Result<i64> {
    let question = if ask == Ask::Screen { Ask::Loses } else { ask };
    let answer = match analyst.scalar_games.answer(question, game, args, &mut analyst.solver) {
        Ok(Some(answer)) => Ok(answer),
        Ok(None) => ask_of_built_position(analyst, question, game, args),
        Err(error) => Err(error),
    };
    if ask == Ask::Screen { Ok(analyst.screening.note(answer)) } else { answer }
}

#[inline(never)]
fn ask_of_built_position(analyst: &mut Analyst, ask: Ask, game: DefId, args: &[i64]) -> Result<i64> {
    let part = Part::new(analyst.evaluator().program.signature(game), args.iter().copied().map(Value::Int))?;
    let answer = analyst.ask(ask, &part.clone().into())?.int();
    analyst.scalar_games.remember(&part, &mut analyst.solver.rules)?;
    Ok(answer)
}
