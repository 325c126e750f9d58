//! Building sums of positions, and taking them apart.

use super::repeat_count;
use crate::base::{Budget, Result};
use crate::lang::builtin::PositionOp;
use crate::lang::value::{Part, Position, Value};

/// What is reserved for a part: itself, and as much again for what it points to.
const PART_BYTES: usize = 2 * size_of::<Part>();

pub(super) fn apply(op: PositionOp, args: &[&Value], budget: &Budget) -> Result<Value> {
    match op {
        PositionOp::Plus => sum(args, 1, budget),
        PositionOp::Sum => {
            // A list of positions that has another form is empty.
            let Value::List(terms) = args[0] else { return Ok(Value::Position(Position::default())) };
            sum(&terms.iter().collect::<Vec<_>>(), 1, budget)
        }
        PositionOp::Repeat => sum(&args[..1], repeat_count(args[1])?, budget),
        PositionOp::Parts => {
            let parts = args[0].position().parts();
            budget.reserve_items(parts.len() as u128, PART_BYTES)?;
            Ok(Value::list(parts.iter().map(|part| Value::Position(part.clone().into()))))
        }
    }
}

/// The sum of the `terms`, taken so many `times`.
fn sum(terms: &[&Value], times: u64, budget: &Budget) -> Result<Value> {
    budget.tick(terms.len())?;
    let count_once: u128 = terms.iter().map(|term| term.position().parts().len() as u128).sum();
    let count = budget.reserve_items(count_once * u128::from(times), PART_BYTES)?;
    let parts = terms.iter().flat_map(|term| term.position().parts());
    Ok(Value::Position(parts.cycle().take(count).cloned().collect()))
}
