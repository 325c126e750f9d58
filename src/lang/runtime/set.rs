//! The set operators: on bits where both sides are bits, and otherwise item by item.

use std::sync::Arc;

use super::room_for;
use crate::base::{Budget, Result};
use crate::lang::builtin::SetOp;
use crate::lang::value::{Board, Mask, Value, order};

#[inline(always)]
fn on_bits(op: SetOp, a: u128, b: u128) -> u128 {
    match op {
        SetOp::Union => a | b,
        SetOp::Intersection => a & b,
        SetOp::Difference => a & !b,
        SetOp::SymmetricDifference => a ^ b,
    }
}

#[inline(always)]
pub(crate) fn combine(op: SetOp, left: &Value, right: &Value, budget: &Budget) -> Result<Value> {
    match (left, right) {
        (Value::Bits(a), Value::Bits(b)) => Ok(Value::Bits(Mask::new(on_bits(op, a.get(), b.get())))),
        (Value::Cells(a) | Value::Bits(a), Value::Cells(b) | Value::Bits(b)) => {
            Ok(match on_bits(op, a.get(), b.get()) {
                0 => Value::EMPTY_SET,
                bits => Value::Cells(Mask::new(bits)),
            })
        }
        _ => combine_large(op, left, right, budget),
    }
}

fn combine_large(op: SetOp, left: &Value, right: &Value, budget: &Budget) -> Result<Value> {
    let shrinks = matches!(op, SetOp::Intersection | SetOp::Difference);
    if let (Some(a), Some(b)) = (Board::of(left), Board::of(right)) {
        let bits = |a, b| on_bits(op, a, b);
        if let Some(result) = if shrinks { Some(a.within(b, bits)) } else { a.across(b, bits) } {
            return Ok(result);
        }
    }
    room_for(left.len() + if shrinks { 0 } else { right.len() }, budget)?;
    let mut items = Vec::new();
    for item in left.items() {
        if on_bits(op, 1, right.has(&item, budget)?.into()) == 1 {
            items.push(item);
        }
    }
    for item in right.items().take_while(|_| !shrinks) {
        if !left.has(&item, budget)? {
            items.push(item);
        }
    }
    Value::set_within(items, budget)
}

pub(super) fn is_subset(lesser: &Value, greater: &Value, budget: &Budget) -> Result<bool> {
    Ok(combine(SetOp::Difference, lesser, greater, budget)?.len() == 0)
}

/// Adds `item` to a set in the making, which is bits while it can be, and then a list that [`finish`] sorts.
#[inline(always)]
pub(crate) fn add(making: &mut Value, item: Value, budget: &Budget) -> Result<()> {
    if making.try_add(&item) { Ok(()) } else { add_to_list(making, item, budget) }
}

fn add_to_list(making: &mut Value, item: Value, budget: &Budget) -> Result<()> {
    if let (Some(board), &Value::Pair(row, column)) = (Board::of(making), &item)
        && let Some(more) = board.and((row, column))
    {
        *making = more;
        return Ok(());
    }
    match making {
        // Repeats are shed before the list grows, so that its size follows that of the set.
        Value::List(items) if items.len() == items.capacity() && items.len() >= 1024 => {
            let items = Arc::make_mut(items);
            order::sort_distinct(items, budget)?;
            room_for(items.len(), budget)?;
            items.reserve(items.len());
        }
        Value::List(_) => {}
        _ => *making = Value::List(Arc::new(making.items().collect())),
    }
    super::push(making, item, budget)
}

#[inline(always)]
pub(crate) fn finish(making: &mut Value, budget: &Budget) -> Result<()> {
    if let Value::List(items) = making {
        *making = Value::set_within(std::mem::take(Arc::make_mut(items)), budget)?;
    }
    Ok(())
}
