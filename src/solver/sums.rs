//! Who wins a sum. The smaller parts are valued, and of the largest it is only asked whether it has their nim-sum.

use super::growth::is_runaway;
use super::outcomes;
use super::values::{DEEP, Solver, VERY_DEEP};
use crate::base::{Metered, Result};
use crate::graph::{Component, Successors};
use crate::lang::value::Position;
use crate::solve::cutoff::CompoundOption;
use crate::theory::{GrundyValue, Nimber, Outcome};

/// The parts take turns at their values, each four times as long as before, until only one is left.
const FIRST_TURN_TICKS: u64 = 300_000;

/// How a turn at the value of one part has ended.
enum Valued {
    Finite(Nimber),
    NotYet,
    /// The value is infinite, or its search runs too deep.
    Otherwise,
}

/// Who wins the sum of the `components` and a Nim `heap`, unless that needs the value of every part, or a proof.
pub(super) fn outcome(solver: &mut Solver, components: &[Component], mut heap: Nimber) -> Result<Option<Outcome>> {
    let mut open = components.to_vec();
    open.sort_by_key(|&component| solver.rules.size(component));
    let mut ticks = FIRST_TURN_TICKS;
    while open.len() > 1 {
        let mut left = Vec::new();
        for (index, &component) in open.iter().enumerate() {
            let is_the_last_one = left.is_empty() && index + 1 == open.len();
            match if is_the_last_one { Valued::NotYet } else { value_in_turn(solver, component, ticks)? } {
                Valued::Finite(value) => heap ^= value,
                Valued::NotYet => left.push(component),
                Valued::Otherwise => return Ok(None),
            }
        }
        open = left;
        ticks = ticks.saturating_mul(4);
    }
    match open.first() {
        None => Ok(Some(GrundyValue::Finite(heap).outcome())),
        Some(&largest) if outcomes::needs_its_value(solver, largest) => Ok(None),
        Some(&largest) if heap == 0 => outcomes::of_component(solver, largest).map(Some),
        Some(&largest) => outcomes::beside_heap(solver, largest, heap),
    }
}

fn value_in_turn(solver: &mut Solver, component: Component, ticks: u64) -> Result<Valued> {
    solver.prepare(component)?;
    let ticks = if solver.planner.would_sweep(component, &mut solver.rules)? { u64::MAX } else { ticks };
    match solver.turn(ticks, |solver| solver.value_within(component, DEEP)) {
        Ok(Some(Some(GrundyValue::Finite(value)))) => Ok(Valued::Finite(value)),
        Ok(None) => Ok(Valued::NotYet),
        Err(error) if !is_runaway(&error) => Err(error),
        Ok(Some(_)) | Err(_) => Ok(Valued::Otherwise),
    }
}

/// Who wins an `option` that a cut-off search cannot follow, unless that is for a more general method to find.
pub(super) fn of_option(solver: &mut Solver, option: &CompoundOption) -> Result<Option<Outcome>> {
    if !option.is_trusted
        && let Some(outcome) = outcome(solver, &option.components, option.heap)?
    {
        return Ok(Some(outcome));
    }
    let mut total = GrundyValue::Finite(option.heap);
    for &component in &option.components {
        solver.prepare(component)?;
        let Some(value) = solver.value_within(component, VERY_DEEP)? else { return Ok(None) };
        total = total.plus(&value);
    }
    // A `worth` promises a finite value, and is of no use if it has run into a cycle.
    Ok((!option.is_trusted || total.finite().is_some()).then(|| total.outcome()))
}

/// The value of a legal position, unless the search for that of a component has more than `depth` positions open.
pub(super) fn sum_value_within(solver: &mut Solver, position: &Position, depth: usize) -> Result<Option<GrundyValue>> {
    for component in solver.rules.resolve(position)?.components {
        solver.prepare(component)?;
        if solver.value_within(component, depth)?.is_none() {
            return Ok(None);
        }
    }
    solver.value(position).map(Some)
}
