//! Whether a position is legal: no `nat` in it is negative, and every `require` holds.

use super::evaluator::Evaluator;
use super::routines::Purpose;
use crate::base::{DefId, Diagnostic, Result};
use crate::exec::{self, Frame};
use crate::lang::value::{Part, Position, Type};

/// An illegal part, and why it is.
pub(crate) struct Fault {
    pub part: Part,
    pub reason: String,
}

/// Refuses a question about an illegal position.
pub(crate) fn require_legal(evaluator: &mut Evaluator, position: &Position) -> Result<()> {
    let Some(Fault { part, reason }) = first_fault(evaluator, position)? else { return Ok(()) };
    let has_requirements = evaluator.program.game(part.game.id).is_some_and(|game| !game.requirements.is_empty());
    let help = if has_requirements {
        format!("`source {}` shows which states are legal", part.game.name)
    } else {
        "a parameter with no type is a `nat`; declare it `: int` to allow negative numbers".to_owned()
    };
    Err(Diagnostic::runtime(format!("{} is not a legal position: {reason}", part.brief())).help(help))
}

/// Refuses a question that has no answer where the players have different moves.
#[inline]
pub(crate) fn require_impartial(position: &Position) -> Result<()> {
    if position.is_partizan() { Err(partizan(position)) } else { Ok(()) }
}

#[cold]
fn partizan(position: &Position) -> Diagnostic {
    Diagnostic::runtime(format!("{} is partizan, so the answer depends on who is to move", position.brief())).help(
        "ask `winner(p)` or `value(p)`, or say who begins: `left_first(p)` and `right_first(p)` are ordinary positions",
    )
}

/// The fault of the first illegal part of `position`, if it has one.
pub(crate) fn first_fault(evaluator: &mut Evaluator, position: &Position) -> Result<Option<Fault>> {
    evaluator.budget.tick(position.parts().len())?;
    for part in position.parts() {
        if let Some(reason) = why_illegal(evaluator, part)? {
            return Ok(Some(Fault { part: part.clone(), reason }));
        }
    }
    Ok(None)
}

fn why_illegal(evaluator: &mut Evaluator, part: &Part) -> Result<Option<String>> {
    let params = &part.game.params;
    for (arg, param) in part.args.iter().zip(params) {
        if !arg.is_natural(&param.ty, &evaluator.budget)? {
            let problem = if param.ty == Type::Nat { "is negative" } else { "holds a negative number" };
            return Ok(Some(format!("`{}` {problem}", param.name)));
        }
    }
    if let Some(inner) = part.inner() {
        return Ok(first_fault(evaluator, inner)?.map(|fault| format!("in {}, {}", fault.part.brief(), fault.reason)));
    }
    let Some(game) = evaluator.program.game(part.game.id) else { return Ok(None) };
    if game.requirements.is_empty() && !params.iter().any(|param| param.ty.holds(&Type::Position)) {
        return Ok(None);
    }
    let reason = evaluator.consult(part, Purpose::Fault)?.text().to_owned();
    Ok(if reason.is_empty() { None } else { Some(reason) })
}

/// The test of whether a position of one game, whose arguments are scalars, is legal.
pub(crate) struct LegalityTest(Box<Frame>);

impl LegalityTest {
    pub fn of(game: DefId, evaluator: &mut Evaluator) -> LegalityTest {
        LegalityTest(evaluator.game_frame(game, Purpose::Legality))
    }

    /// It is false too where the test fails, so that [`first_fault`] can find the words for that.
    pub fn passes(&mut self, args: &[i64], evaluator: &mut Evaluator) -> Result<bool> {
        self.0.restart().0.copy_from_slice(args);
        match exec::resume(&mut self.0, evaluator) {
            Ok(truth) => Ok(truth.is_some_and(|truth| truth.int() != 0)),
            Err(error) if error.is_stop() => Err(error),
            Err(_) => Ok(false),
        }
    }
}
