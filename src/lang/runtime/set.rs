//! The set operators: on bits where both sides are bits, and otherwise item by item.

use std::sync::Arc;

use super::room_for;
use crate::base::{Budget, Result};
use crate::lang::builtin::SetOp;
use crate::lang::value::{Board, Mask, Value, order};

/// A set that is being built keeps its repeats until it has this many items.
const LEAST_ITEMS_TO_DEDUPLICATE: usize = 1024;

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
    if let (Value::Bits(a), Value::Bits(b)) = (left, right) {
        return Ok(Value::Bits(Mask::new(on_bits(op, a.get(), b.get()))));
    }
    // Beside a set of cells, `Bits` can only be the empty set.
    if let (Value::Cells(a) | Value::Bits(a), Value::Cells(b) | Value::Bits(b)) = (left, right) {
        let bits = on_bits(op, a.get(), b.get());
        return Ok(if bits == 0 { Value::EMPTY_SET } else { Value::Cells(Mask::new(bits)) });
    }
    combine_large(op, left, right, budget)
}

/// The rest of [`combine`], kept apart so that only the case of two masks is inlined.
fn combine_large(op: SetOp, left: &Value, right: &Value, budget: &Budget) -> Result<Value> {
    let stays_within_left = matches!(op, SetOp::Intersection | SetOp::Difference);
    if let (Some(a), Some(b)) = (Board::of(left), Board::of(right)) {
        let operation = |a, b| on_bits(op, a, b);
        if stays_within_left {
            return Ok(a.combine_within(b, operation));
        }
        if let Some(result) = a.combine(b, operation) {
            return Ok(result);
        }
    }
    let most_items = if stays_within_left { left.len() } else { left.len() + right.len() };
    room_for(most_items, budget)?;
    let mut items = Vec::new();
    for item in left.items() {
        // The operation on single bits is its truth table.
        let is_in_right = right.has(&item, budget)?;
        if on_bits(op, 1, is_in_right.into()) == 1 {
            items.push(item);
        }
    }
    if !stays_within_left {
        for item in right.items() {
            if !left.has(&item, budget)? {
                items.push(item);
            }
        }
    }
    Value::set_within(items, budget)
}

pub(super) fn is_subset(lesser: &Value, greater: &Value, budget: &Budget) -> Result<bool> {
    Ok(combine(SetOp::Difference, lesser, greater, budget)?.len() == 0)
}

/// Adds `item` to a set that is being built. That is bits while it can be, and then a list that [`finish`] sorts.
#[inline(always)]
pub(crate) fn add(set: &mut Value, item: Value, budget: &Budget) -> Result<()> {
    if set.try_add(&item) { Ok(()) } else { add_large(set, item, budget) }
}

/// The rest of [`add`], kept apart so that only the case of a mask is inlined.
fn add_large(set: &mut Value, item: Value, budget: &Budget) -> Result<()> {
    if let (Some(board), &Value::Pair(row, column)) = (Board::of(set), &item)
        && let Some(more) = board.with_cell((row, column))
    {
        *set = more;
        return Ok(());
    }
    if let Value::List(items) = set {
        // Repeats are dropped before the list grows, so that its size follows that of the set.
        if items.len() == items.capacity() && items.len() >= LEAST_ITEMS_TO_DEDUPLICATE {
            let items = Arc::make_mut(items);
            order::sort_distinct(items, budget)?;
            room_for(items.len(), budget)?;
            items.reserve(items.len());
        }
    } else {
        *set = Value::List(Arc::new(set.items().collect()));
    }
    super::push(set, item, budget)
}

/// Turns what [`add`] has built into a proper set.
#[inline(always)]
pub(crate) fn finish(set: &mut Value, budget: &Budget) -> Result<()> {
    if let Value::List(items) = set {
        *set = Value::set_within(std::mem::take(Arc::make_mut(items)), budget)?;
    }
    Ok(())
}
