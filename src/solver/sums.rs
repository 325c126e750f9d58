//! Takes a sum apart for a question about its winner. The smaller parts are valued, so that of the largest it need only
//! be asked whether it has their nim-sum.

use super::growth::is_runaway;
use super::values::{DEEP, Solver};
use crate::base::{Metered, Result};
use crate::graph::{Component, Successors};
use crate::lang::ir::Stage;
use crate::lang::value::Position;
use crate::rules::Resolved;
use crate::syntax::ast::HintKind;
use crate::theory::{GrundyValue, Nimber};

/// The parts take turns at their values, each four times as long as before, until only one is left.
const FIRST_TURN_TICKS: u64 = 300_000;

/// How a turn at the value of one part has ended.
enum Valued {
    Finite(Nimber),
    NotYet,
    /// The value is infinite, or its search runs too deep.
    Otherwise,
}

/// A sum as one Nim heap, and the part that is left unvalued, if any.
pub(super) struct Reduced {
    pub heap: Nimber,
    pub largest: Option<Component>,
}

/// Values all but one of the `components`, which stand beside a Nim `heap`. It is `None` if one has no finite value.
pub(super) fn reduce(solver: &mut Solver, components: &[Component], mut heap: Nimber) -> Result<Option<Reduced>> {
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
    Ok(Some(Reduced { heap, largest: open.pop() }))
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

/// The one component of `position`, if it is no sum and can do without its value.
pub(super) fn lone_component(solver: &mut Solver, position: &Position) -> Result<Option<Component>> {
    let resolved = solver.rules.resolve(position)?;
    Ok(sole_component(solver, &resolved))
}

pub(super) fn sole_component(solver: &Solver, resolved: &Resolved) -> Option<Component> {
    let [component] = resolved.components[..] else { return None };
    (resolved.heap == 0 && !resolved.is_trusted && !needs_its_value(solver, component)).then_some(component)
}

/// Whether only its value can tell who wins `component`. The other methods know no `worth`.
pub(super) fn needs_its_value(solver: &Solver, component: Component) -> bool {
    let evaluator = &solver.rules.evaluator;
    let has_worth =
        solver.rules.instances.get(component.instance).is_some_and(|own| own.joint.has_hint(HintKind::Worth));
    evaluator.tuning.plain || has_worth && evaluator.first_stage() == Stage::Worth
}
