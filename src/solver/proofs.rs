//! Finite proofs of who wins, by the outcome methods, where the search for a value runs too deep or never ends.

use super::growth::{self, is_runaway};
use super::method::{Proof, Turn};
use super::sums::{lone_component, sum_value_within};
use super::values::{DEEP, Solver, VERY_DEEP};
use crate::base::cache::Marks;
use crate::base::{Diagnostic, ErrorKind, Result};
use crate::graph::{Component, Successors};
use crate::lang::value::{Part, Position};
use crate::rules::hints::Origin;
use crate::rules::{Rules, SumPlay};
use crate::theory::{GrundyValue, Outcome};

/// The breadth of the outcome methods' first turn, and of a turn beside a value that is being sought or has failed.
pub(super) const FIRST_TURN: usize = 8_000_000;
pub(super) const BESIDE_A_VALUE: usize = 200_000;
/// A position of a whole sum costs about this many of one game.
const PER_WHOLE_SUM: usize = 32;

/// What is known about who wins.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Appraisal {
    /// `None` if only the outcome was found.
    pub value: Option<GrundyValue>,
    pub outcome: Outcome,
}

impl From<GrundyValue> for Appraisal {
    fn from(value: GrundyValue) -> Appraisal {
        Appraisal { outcome: value.outcome(), value: Some(value) }
    }
}

impl From<Outcome> for Appraisal {
    fn from(outcome: Outcome) -> Appraisal {
        Appraisal { value: None, outcome }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    Value,
    Outcome,
}

fn no_proof(positions: usize, runaway: &Diagnostic) -> Diagnostic {
    Diagnostic::limit(format!("limit reached: no proof of a win or a loss among the nearest {positions} positions"))
        .note(format!("further out, the rules fail with {runaway}"))
}

/// The outcome of `root`, the search for whose value has just climbed to the overflow `runaway`.
pub(super) fn after_runaway(solver: &mut Solver, root: Component, runaway: &Diagnostic) -> Result<Outcome> {
    let advice = solver.search.last_stand.latest.last().and_then(|&last| growth::advice(root, last, &solver.rules));
    let outcome = prove(solver, root, FIRST_TURN)?;
    outcome.ok_or_else(|| advice.into_iter().fold(no_proof(FIRST_TURN, runaway), Diagnostic::note))
}

/// The outcome of `root`, if it has a proof among the nearest `breadth` positions.
pub(super) fn prove(solver: &mut Solver, root: Component, breadth: usize) -> Result<Option<Outcome>> {
    give_turns(solver, root, Turn { breadth, farthest: None })
}

/// Gives each outcome method of the instance of `root` one turn, until one has a proof.
pub(super) fn give_turns(solver: &mut Solver, root: Component, turn: Turn) -> Result<Option<Outcome>> {
    // These methods are for play that has a cycle or no end.
    solver.rules.mark(root.instance, Marks::RUNAWAY);
    let count = solver.planner.plan(root.instance, &mut solver.rules)?.for_outcomes.len();
    for index in 0..count {
        let plan = solver.planner.plan(root.instance, &mut solver.rules)?;
        let outcome = match plan.give_turn(index, root, turn, &mut solver.rules, &mut solver.tables)? {
            Proof::Found(outcome) => Some(outcome),
            Proof::Blocked { breadth } if solver.rules.instances.get(root.instance).is_some() => {
                let position = solver.rules.part(root)?.into();
                prove_as_whole_sum(solver, &position, breadth)?
            }
            Proof::Blocked { .. } | Proof::NotYet => None,
        };
        if outcome.is_some() {
            return Ok(outcome);
        }
    }
    Ok(None)
}

/// Among whole sums every option can be followed, also one that splits or is of another game.
fn prove_as_whole_sum(solver: &mut Solver, sum: &Position, breadth: usize) -> Result<Option<Outcome>> {
    let Rules { evaluator, instances, .. } = &mut solver.rules;
    let whole = instances.whole_sum(evaluator, sum, SumPlay::Normal, Origin::Play)?;
    prove(solver, whole, breadth / PER_WHOLE_SUM)
}

/// The outcome of a sum by a finite proof. Its parts that have a value make one Nim heap, and a lost one adds nothing.
fn prove_sum(solver: &mut Solver, sum: &Position, breadth: usize) -> Result<Option<Outcome>> {
    let mut heap = 0;
    let mut unvalued = Vec::new();
    for part in sum.parts() {
        let alone = part.clone().into();
        match sum_value_within(solver, &alone, DEEP) {
            Ok(Some(GrundyValue::Finite(value))) => heap ^= value,
            Err(error) if !is_runaway(&error) => return Err(error),
            Ok(_) | Err(_) => {
                let outcome = match lone_component(solver, &alone)? {
                    Some(component) => prove(solver, component, breadth)?,
                    None => None,
                };
                if outcome != Some(Outcome::Lose) {
                    unvalued.push((part.clone(), outcome));
                }
            }
        }
    }
    match unvalued[..] {
        [] => Ok(Some(GrundyValue::Finite(heap).outcome())),
        [(_, Some(outcome))] if heap == 0 => Ok(Some(outcome)),
        _ => {
            let rest = unvalued.into_iter().map(|(part, _)| part).chain([Part::star(heap as i64)]).collect();
            prove_as_whole_sum(solver, &rest, breadth)
        }
    }
}

/// The value of a legal `sum`, or else its outcome by a proof. An outcome that is found early is enough, unless
/// the value is `wanted`.
pub(super) fn appraise_sum(solver: &mut Solver, sum: &Position, wanted: Wanted) -> Result<Appraisal> {
    if solver.rules.evaluator.tuning.plain {
        return solver.value(sum).map(Appraisal::from);
    }
    let (runaway, breadth) = match sum_value_within(solver, sum, VERY_DEEP) {
        Ok(Some(value)) => return Ok(value.into()),
        Ok(None) if wanted == Wanted::Value => (None, BESIDE_A_VALUE),
        Ok(None) => (None, FIRST_TURN / 8),
        Err(error) if is_runaway(&error) => (Some(error), FIRST_TURN),
        Err(error) => return Err(error),
    };
    let outcome = prove_sum(solver, sum, breadth)?;
    if let (Some(outcome), Wanted::Outcome) = (outcome, wanted) {
        return Ok(outcome.into());
    }
    let value = match runaway {
        Some(error) => Err(error),
        None => solver.value(sum),
    };
    match (value, outcome) {
        (Ok(value), _) => Ok(value.into()),
        (Err(error), Some(outcome)) if is_runaway(&error) || error.kind() == ErrorKind::Limit => Ok(outcome.into()),
        (Err(error), None) if is_runaway(&error) => Err(no_proof(FIRST_TURN / PER_WHOLE_SUM, &error)),
        (Err(error), _) => Err(error),
    }
}
