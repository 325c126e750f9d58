//! Building sums of positions, and taking them apart.

use super::repeat_count;
use crate::base::{Budget, Diagnostic, Result};
use crate::lang::builtin::PositionOp;
use crate::lang::value::{Part, Position, Value};

/// What is reserved for a part: itself, and as much again for what it points to.
const PART_BYTES: usize = 2 * size_of::<Part>();

pub(super) fn apply(op: PositionOp, args: &[&Value], budget: &Budget) -> Result<Value> {
    match op {
        PositionOp::Plus => sum(args, budget),
        PositionOp::Sum => {
            // A list of positions that has another form is empty.
            let Value::List(terms) = args[0] else { return Ok(Value::Position(Position::default())) };
            sum(&terms.iter().collect::<Vec<_>>(), budget)
        }
        PositionOp::Repeat => {
            let copies = args[0].position().times(repeat_count(args[1])?.cast_signed())?;
            budget.reserve(copies.parts().len() * PART_BYTES)?;
            if args[1].int() > 1 {
                refuse_turns(args[0].position())?;
            }
            Ok(Value::Position(copies))
        }
        PositionOp::Negate => {
            budget.reserve(2 * args[0].position().parts().len() * PART_BYTES)?;
            args[0].position().negated().map(Value::Position)
        }
        PositionOp::Parts => {
            let sum = args[0].position().written_out(budget)?;
            budget.reserve_items(sum.parts().len() as u128, PART_BYTES)?;
            Ok(Value::list(sum.parts().iter().map(|part| Value::Position(part.clone().into()))))
        }
    }
}

fn sum(terms: &[&Value], budget: &Budget) -> Result<Value> {
    budget.tick(terms.len())?;
    budget.reserve_items(terms.iter().map(|term| term.position().parts().len() as u128).sum(), PART_BYTES)?;
    let sum: Position = terms.iter().flat_map(|term| term.position().parts()).cloned().collect();
    if sum.parts().len() > 1 {
        refuse_turns(&sum)?;
    }
    Ok(Value::Position(sum))
}

/// Fails if one of these `parts` of a sum keeps a turn of its own, which would pass only when someone moved in it.
fn refuse_turns(parts: &Position) -> Result<()> {
    let Some(part) = parts
        .parts()
        .iter()
        .find(|part| part.turn().is_some() || part.misere_of().and_then(Position::turn_in_play).is_some())
    else {
        return Ok(());
    };
    Err(Diagnostic::runtime(format!(
        "{} cannot be a part of a sum, since turns alternate in the sum as a whole",
        part.brief()
    ))
    .help("add the parts first, as in `left_first(a + b)`"))
}
