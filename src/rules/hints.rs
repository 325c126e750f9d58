//! Takes a position through its hints, to the parts whose values it has.
//!
//! Each part meets its game's `worth` first and then its `same as`, and each of those once. What a hint gives of
//! another game starts afresh among the hints of that one.

use smallvec::SmallVec;

use super::evaluator::{Evaluates, Evaluator};
use super::legality::{Fault, first_fault};
use super::routines::Purpose;
use crate::base::{DefId, Diagnostic, Result, Span};
use crate::lang::ir::Stage;
use crate::lang::value::{Part, Position};
use crate::syntax::ast::HintKind;
use crate::theory::nim;

const TICKS_PER_PART: usize = 8;

/// One use of a hint.
pub(crate) struct Applied {
    pub kind: HintKind,
    pub from: Part,
    pub to: Position,
    pub span: Span,
}

/// Where a position comes from.
#[derive(Clone, Copy)]
pub(crate) enum Origin<'a> {
    /// From a question or a move.
    Play,
    /// From a hint of the last of these games, each of which was reached by a hint of the one before. The parts of that
    /// last game go on at the given stage.
    Hint(&'a [DefId], Stage),
}

/// How many copies are followed where one part stands for very many.
#[derive(Clone, Copy)]
pub(super) enum Copies {
    All,
    /// As few as have the same value in normal play. See [`nim::fewest_copies`]. Those of a partizan game stay one
    /// part.
    OfTheSameValue,
}

/// Takes a part that no further hint applies to, and the games whose hints led to it.
pub(super) type Arrival<'a> = dyn FnMut(&mut Evaluator, &Part, &[DefId]) -> Result<()> + 'a;

/// The first hint of this `kind` that applies to the legal `part`.
pub(crate) fn first_applying(evaluator: &mut Evaluator, part: &Part, kind: HintKind) -> Result<Option<Applied>> {
    let Some(game) = evaluator.program.game(part.game.id).filter(|game| game.hints_of(kind).next().is_some()).cloned()
    else {
        return Ok(None);
    };
    let found = evaluator.consult(part, Purpose::Hint(kind))?;
    let Ok(index) = usize::try_from(found.field(0).int()) else { return Ok(None) };
    let to = found.field(1).position().clone();
    let span = game.hints[index].target.span.clone();
    if let Some(Fault { part: illegal, reason }) = first_fault(evaluator, &to)? {
        let message = format!("this hint leads to {}, which is not a legal position: {reason}", illegal.brief());
        let error = Diagnostic::runtime(message).at(&span).note(format!("in the position {}", part.brief()));
        return Err(error.help("give the hint an `if`, so that it applies only where it is legal"));
    }
    Ok(Some(Applied { kind, from: part.clone(), to, span }))
}

/// The hints that the value of the legal `position` is looked up through.
pub(crate) fn applied_to(evaluator: &mut Evaluator, position: &Position) -> Result<Vec<Applied>> {
    follow(evaluator, position, evaluator.first_stage(), Origin::Play, Copies::OfTheSameValue, &mut |_, _, _| Ok(()))
}

/// The parts of the very same game as the legal `position`, after `same as`.
pub(crate) fn normal_parts(evaluator: &mut Evaluator, position: &Position, origin: Origin) -> Result<Vec<Part>> {
    let mut parts = Vec::new();
    follow(evaluator, position, evaluator.stage_without_worth(), origin, Copies::All, &mut |evaluator, part, _| {
        parts.push(match part.turn() {
            Some((mover, inner)) => {
                let mut own = evaluator.nested(|evaluator| normal_parts(evaluator, inner, Origin::Play))?;
                own.sort();
                Part::first(mover, own.into_iter().collect())?
            }
            None => part.clone(),
        });
        Ok(())
    })?;
    Ok(parts)
}

/// Takes the legal `position` through its hints from `start` on. Returns the hints that were applied.
pub(super) fn follow(
    evaluator: &mut Evaluator,
    position: &Position,
    start: Stage,
    origin: Origin,
    copies: Copies,
    arrive: &mut Arrival,
) -> Result<Vec<Applied>> {
    let (chain, own_stage) = match origin {
        Origin::Play => (SmallVec::new(), start),
        Origin::Hint(chain, stage) => (chain.into(), stage),
    };
    let mut trip = Trip { start, chain, copies, is_negated: false, arrive, applied: vec![] };
    trip.through_position(evaluator, position, own_stage)?;
    Ok(trip.applied)
}

/// One trip through the hints.
struct Trip<'a, 'b> {
    /// Where the parts of a game that is not in the chain start.
    start: Stage,
    /// The games whose hints have led here.
    chain: SmallVec<[DefId; 4]>,
    copies: Copies,
    /// Whether the part at hand stands under an odd number of minus signs.
    is_negated: bool,
    arrive: &'a mut Arrival<'b>,
    applied: Vec<Applied>,
}

impl Trip<'_, '_> {
    /// Follows each part of `position`. Those of the last game in the chain go on at `own_stage`.
    fn through_position(&mut self, evaluator: &mut Evaluator, position: &Position, own_stage: Stage) -> Result<()> {
        for part in position.parts() {
            evaluator.budget.tick(TICKS_PER_PART)?;
            if let Some(inner) = part.negative_of() {
                self.is_negated ^= true;
                self.through_position(evaluator, inner, own_stage)?;
                self.is_negated ^= true;
            } else if let Some((count, term)) = part.copies_of() {
                let followed = match self.copies {
                    Copies::OfTheSameValue if term.is_partizan() => {
                        self.arrive_at(evaluator, part)?;
                        continue;
                    }
                    Copies::All => Position::from(part.clone()).written_out(&evaluator.budget)?,
                    Copies::OfTheSameValue => {
                        (0..nim::fewest_copies(count)).flat_map(|_| term.parts()).cloned().collect()
                    }
                };
                self.through_position(evaluator, &followed, own_stage)?;
            } else if self.chain.last() == Some(&part.game.id) {
                self.through_part(evaluator, part, own_stage)?;
            } else if self.chain.contains(&part.game.id) {
                return Err(self.cycle_error(evaluator, part));
            } else {
                evaluator.nested(|evaluator| self.through_part(evaluator, part, self.start))?;
            }
        }
        Ok(())
    }

    fn through_part(&mut self, evaluator: &mut Evaluator, part: &Part, stage: Stage) -> Result<()> {
        let steps = [(HintKind::Worth, Stage::Worth, Stage::SameAs), (HintKind::SameAs, Stage::SameAs, Stage::Moves)];
        for (kind, its_stage, next_stage) in steps {
            if stage <= its_stage
                && let Some(applied) = first_applying(evaluator, part, kind)?
            {
                let to = applied.to.clone();
                let span = applied.span.clone();
                self.applied.push(applied);
                self.chain.push(part.game.id);
                self.through_position(evaluator, &to, next_stage)
                    .map_err(|error| if error.is_stop() { error } else { error.at(&span) })?;
                self.chain.pop();
                return Ok(());
            }
        }
        self.arrive_at(evaluator, part)
    }

    fn arrive_at(&mut self, evaluator: &mut Evaluator, part: &Part) -> Result<()> {
        if self.is_negated {
            (self.arrive)(evaluator, &part.negated()?, &self.chain)
        } else {
            (self.arrive)(evaluator, part, &self.chain)
        }
    }

    /// The error for a hint that leads back to the game of `part`.
    fn cycle_error(&self, evaluator: &Evaluator, part: &Part) -> Diagnostic {
        let mut games: Vec<&str> = self.chain.iter().map(|&id| evaluator.program.signature(id).name.as_str()).collect();
        games.dedup();
        Diagnostic::runtime(format!("hints lead round a cycle of games: {} → {}", games.join(" → "), part.game.name))
            .help("remove one of these hints, so that one game is solved by its moves")
    }
}
