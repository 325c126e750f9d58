//! What operators and built-ins do, once for every back end.
//!
//! [`apply`] hands each operation to the file for its kind of value. The checker has passed the arguments, so their
//! number and types are not tested again. Whatever builds a large value first reserves it on the budget, so that an
//! impossible request fails before it takes the memory. Sizes that come from a user are reckoned in 64 bits or more,
//! or saturate, so that the errors are the same where `usize` has 32.

mod board;
mod choice;
mod form;
mod graph;
pub(crate) mod integer;
mod list;
mod map;
mod position;
mod range;
pub(crate) mod set;
mod text;

use crate::base::{Budget, Diagnostic, Result, abridge};
use crate::lang::builtin::Op;
use crate::lang::value::{Value, print};
pub(crate) use list::push;

const VALUE_BYTES: usize = size_of::<Value>();
/// The bytes of a string that one tick pays for passing over.
const TEXT_BYTES_PER_TICK: usize = 16;
/// The characters of a user's own error message that are shown.
const FAILURE_WIDTH: usize = 300;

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
            return Err(Diagnostic::runtime(abridge(args[0].text(), FAILURE_WIDTH)).help(args[1].text()));
        }
        Op::Number(op) => integer::apply(*op, args, budget)?,
        Op::Lists(op) => list::apply(*op, args, budget)?,
        Op::Map(op) => map::apply(*op, args, budget)?,
        Op::Lookup(key_type) => map::lookup(args[0].map(), args[1], key_type, budget)?,
        Op::Data(file) => file.value(budget)?,
        Op::Choice(op) => choice::apply(*op, args, budget)?,
        Op::Text(op) => text::apply(*op, args, budget)?,
        Op::Board(op) => board::apply(*op, args, budget)?,
        Op::Graph(op) => graph::apply(*op, args, budget)?,
        Op::Position(op) => position::apply(*op, args, budget)?,
        Op::Form(op) => form::apply(*op, args, budget)?,
        Op::Ask(_) => unreachable!("a question needs a game's rules"),
    })
}

/// Reserves the memory for a collection of `count` values. A count that has saturated fails as the true one would.
fn room_for(count: usize, budget: &Budget) -> Result<()> {
    budget.reserve_items(count as u128, VALUE_BYTES)?;
    Ok(())
}

/// A user's count as a `usize`, or `usize::MAX` if it is more than that.
fn saturated(count: u64) -> usize {
    usize::try_from(count).unwrap_or(usize::MAX)
}

/// The `n` of `xs * n`.
fn repeat_count(count: &Value) -> Result<u64> {
    u64::try_from(count.int()).map_err(|_| {
        Diagnostic::runtime(format!("the repeat count {} is negative", count.int()))
            .help("write `max(0, n)` to repeat not at all")
    })
}
