//! What operators and built-ins do, once for every back end.

mod board;
mod choice;
mod graph;
pub(crate) mod integer;
mod list;
pub(crate) mod set;
mod text;

use crate::base::{Budget, Diagnostic, Result};
use crate::lang::builtin::{Op, PositionOp};
use crate::lang::value::{Part, Position, Value, print};
pub(crate) use list::push;

const VALUE_BYTES: usize = size_of::<Value>();

/// Applies any operation that needs no game's rules.
pub(crate) fn apply(op: &Op, args: &[&Value], budget: &Budget) -> Result<Value> {
    let owned = || args.iter().map(|&arg| arg.clone());
    Ok(match op {
        Op::Arith(op) => Value::Int(integer::arith(*op, args[0].int(), args[1].int())?),
        Op::Unary(op) => Value::Int(integer::unary(*op, args[0].int())?),
        Op::Compare(comparison) => Value::bool(comparison.holds(args[0].compare(args[1], budget)?)),
        Op::Subset => Value::bool(set::is_subset(args[0], args[1], budget)?),
        Op::Sets(op) => set::combine(*op, args[0], args[1], budget)?,
        Op::Tuple => Value::tuple(owned().collect()),
        Op::Field(index) => args[0].field(*index),
        Op::List => Value::list(owned()),
        Op::Set => Value::set_within(owned(), budget)?,
        Op::Print(ty) => {
            let text = print::source(args[0], ty, budget)?;
            budget.reserve(text.len())?;
            Value::str(text)
        }
        Op::Natural(ty) => Value::bool(args[0].is_natural(ty, budget)?),
        Op::Fail => {
            return Err(Diagnostic::runtime(crate::base::abridge(args[0].text(), 300)).help(args[1].text()));
        }
        Op::Number(op) => integer::apply(*op, args, budget)?,
        Op::Lists(op) => list::apply(*op, args, budget)?,
        Op::Choice(op) => choice::apply(*op, args, budget)?,
        Op::Text(op) => text::apply(*op, args, budget)?,
        Op::Board(op) => board::apply(*op, args, budget)?,
        Op::Graph(op) => graph::apply(*op, args, budget)?,
        Op::Position(op) => position(*op, args, budget)?,
        Op::Ask(_) => unreachable!("the engine answers questions"),
    })
}

/// Asks leave to build a collection of `count` values.
fn room_for(count: usize, budget: &Budget) -> Result<()> {
    budget.reserve_items(count as u128, VALUE_BYTES).map(drop)
}

fn repeat_count(count: &Value) -> Result<usize> {
    usize::try_from(count.int()).map_err(|_| {
        Diagnostic::runtime(format!("the repeat count {} is negative", count.int()))
            .help("write `max(0, n)` to repeat not at all")
    })
}

fn position(op: PositionOp, args: &[&Value], budget: &Budget) -> Result<Value> {
    let sum = |terms: &[&Value], times: usize| {
        budget.tick(terms.len())?;
        let parts = terms.iter().flat_map(|term| term.position().parts());
        let count = terms.iter().map(|term| term.position().parts().len() as u128).sum::<u128>() * times as u128;
        let count = budget.reserve_items(count, 2 * size_of::<Part>())?;
        Ok(Value::Position(parts.cycle().take(count).cloned().collect()))
    };
    match (op, args[0]) {
        (PositionOp::Plus, _) => sum(args, 1),
        (PositionOp::Sum, Value::List(terms)) => sum(&terms.iter().collect::<Vec<_>>(), 1),
        (PositionOp::Sum, _) => Ok(Value::Position(Position::default())),
        (PositionOp::Repeat, _) => sum(&args[..1], repeat_count(args[1])?),
        (PositionOp::Parts, whole) => {
            budget.reserve_items(whole.position().parts().len() as u128, 2 * size_of::<Part>())?;
            Ok(Value::list(whole.position().parts().iter().map(|part| Value::Position(part.clone().into()))))
        }
    }
}
