//! Building ranges, and what can be answered about one without walking it.

use super::integer::overflow;
use super::room_for;
use crate::base::{Budget, Diagnostic, Result};
use crate::lang::builtin::ListOp;
use crate::lang::value::{Range, Value};

/// The range from `start` by `step` that goes no further than `limit`. A limit that an exclusive end has moved by one
/// may lie outside `i64`.
pub(super) fn up_to(start: i64, limit: i128, step: i64) -> Result<Value> {
    if step == 0 {
        return Err(Diagnostic::runtime("a range cannot go `by 0`").help("step by a positive or a negative number"));
    }
    let reach = (limit - i128::from(start)) * i128::from(step.signum());
    let len = if reach < 0 { 0 } else { reach / i128::from(step).abs() + 1 };
    let len = len.try_into().map_err(|_| overflow("the length of this range"))?;
    Ok(Value::Range(Range { start, step, len }))
}

/// The result of `op` on `range`, which is `args[0]`, if there is a formula for it.
pub(super) fn by_formula(op: ListOp, range: &Range, args: &[&Value]) -> Option<Value> {
    match op {
        ListOp::Count => Some(Value::Int(range.index_of(args[1].int()).is_some().into())),
        ListOp::IndexOf => Some(Value::Int(range.index_of(args[1].int()).unwrap_or(-1))),
        ListOp::Sort if range.step > 0 => Some(Value::Range(*range)),
        ListOp::Sort | ListOp::Reverse => {
            Some(Value::Range(Range { start: range.last(), step: range.step.checked_neg()?, len: range.len }))
        }
        _ => None,
    }
}

/// The items of `range`, whose step is 1 or -1, that lie in one of the `windows`, in the range's own order. The
/// windows are an ascending list of pairs `(first, last)`.
pub(super) fn within(range: &Range, windows: &Value, budget: &Budget) -> Result<Value> {
    let least = range.start.min(range.last());
    let greatest = range.start.max(range.last());
    let mut items = Vec::new();
    for (first, last) in windows.items().map(|window| window.cell()) {
        let kept = first.max(least)..=last.min(greatest);
        let (saturated_count, _) = kept.size_hint();
        room_for(saturated_count, budget)?;
        items.extend(kept);
    }
    if range.step < 0 {
        items.reverse();
    }
    Ok(Value::ints(items))
}
