//! The operations on sequences: lists, and sets and strings as far as they act like lists.

use std::sync::Arc;

use super::{TEXT_BYTES_PER_TICK, VALUE_BYTES, range, repeat_count, room_for, saturated};
use crate::base::{Budget, Diagnostic, Result, counted, limits};
use crate::lang::builtin::ListOp;
use crate::lang::value::{Range, Value, order};

/// Appends `item` to a list that is being built.
#[inline(always)]
pub(crate) fn push(list: &mut Value, item: Value, budget: &Budget) -> Result<()> {
    if let (Value::Short(short), &Value::Int(small)) = (&mut *list, &item)
        && short.push(small)
    {
        return Ok(());
    }
    push_long(list, item, budget)
}

/// The rest of [`push`], kept apart so that only the case of a short list is inlined.
fn push_long(list: &mut Value, item: Value, budget: &Budget) -> Result<()> {
    let Value::List(items) = list else {
        *list = Value::List(Arc::new(list.items().chain([item]).collect()));
        return Ok(());
    };
    if items.len() >= limits::VALUE_ITEMS {
        // This fails, with the error for too many items.
        return room_for(items.len() + 1, budget);
    }
    Arc::make_mut(items).push(item);
    Ok(())
}

pub(super) fn apply(op: ListOp, args: &[&Value], budget: &Budget) -> Result<Value> {
    let of = args[0];
    if let Value::Range(range) = of
        && let Some(answer) = range::by_formula(op, range, args)
    {
        return Ok(answer);
    }
    // A string has no index, so whatever is asked of it takes a pass over its bytes.
    if let Value::Str(text) = of {
        budget.tick(text.len() / TEXT_BYTES_PER_TICK)?;
    }
    Ok(match op {
        ListOp::Range { inclusive } => {
            let end = i128::from(args[1].int());
            let step = args[2].int();
            let limit = if inclusive { end } else { end - i128::from(step.signum()) };
            range::up_to(of.int(), limit, step)?
        }
        ListOp::Index => {
            let index = args[1].int();
            of.item_at(index).ok_or_else(|| index_error(of, index, of.count().cast_unsigned()))?
        }
        ListOp::Slice { inclusive } => {
            let start = args[1].int();
            let end = args[2].int();
            let after = if inclusive { end.saturating_add(1) } else { end };
            if start < 0 || after < 0 {
                return Err(negative_bound(if start < 0 { start } else { end }));
            }
            slice(of, start, after, budget)?
        }
        ListOp::Join => concatenate(of, args[1], budget)?,
        ListOp::Repeat => repeat(of, repeat_count(args[1])?, budget)?,
        ListOp::Within { whole_up_to } => {
            if let Value::Range(range) = of
                && of.len() > whole_up_to
                && range.step.abs() == 1
            {
                range::within(range, args[1], budget)?
            } else {
                of.clone()
            }
        }
        ListOp::Len => Value::Int(of.count()),
        ListOp::Contains => Value::bool(args[1].has(of, budget)?),
        ListOp::Count => Value::Int(count(of, args[1], budget)?),
        ListOp::IndexOf => Value::Int(index_of(of, args[1], budget)?.map_or(-1, |index| index as i64)),
        // The items of these forms are in order, one way or the other.
        ListOp::Extremes if matches!(of, Value::Range(_) | Value::Set(_)) => {
            Value::list([of.get(0), of.last_item()].into_iter().flatten())
        }
        ListOp::Extremes => of.clone(),
        ListOp::Tail => Value::list(of.last_item()),
        ListOp::ToList if matches!(of, Value::Range(_) | Value::Short(_) | Value::List(_)) => of.clone(),
        ListOp::ToList => {
            room_for_copies(of, 1, budget)?;
            Value::list(of.items())
        }
        ListOp::ToSet if of.is_set() => of.clone(),
        ListOp::ToSet => {
            room_for_copies(of, 2, budget)?;
            Value::set_within(of.items(), budget)?
        }
        ListOp::Sort => sort(of, budget)?,
        ListOp::Reverse => reverse(of, budget)?,
        ListOp::Flatten => {
            budget.tick(of.len())?;
            budget.reserve_items(of.items().map(|inner| inner.len() as u128).sum(), VALUE_BYTES)?;
            Value::list(of.items().flat_map(|inner| inner.items().collect::<Vec<_>>()))
        }
        ListOp::Enumerate => {
            room_for_copies(of, 3, budget)?;
            Value::list(of.items().zip(0..).map(|(item, index)| Value::tuple(vec![Value::Int(index), item])))
        }
        ListOp::Zip => {
            budget.reserve_items(of.len().min(args[1].len()) as u128, 3 * VALUE_BYTES)?;
            Value::list(of.items().zip(args[1].items()).map(|(a, b)| Value::tuple(vec![a, b])))
        }
        ListOp::Put => put(of, args[1].int(), args[2], budget)?,
        ListOp::RemoveAt => splice(of, args[1].int(), 1, None, budget)?,
        ListOp::Insert => splice(of, args[1].int(), 0, Some(args[2]), budget)?,
    })
}

/// Reserves so many values for each item of `of`: for the result, and for what is needed on the way to it.
fn room_for_copies(of: &Value, copies: usize, budget: &Budget) -> Result<()> {
    budget.reserve_items(of.len() as u128, copies * VALUE_BYTES)?;
    Ok(())
}

/// Checks that `index` is one of the first `places` indexes. The result saturates only for a range that is too long to
/// be copied.
fn checked_index(of: &Value, index: i64, places: u64) -> Result<usize> {
    match u64::try_from(index) {
        Ok(index) if index < places => Ok(saturated(index)),
        _ => Err(index_error(of, index, places)),
    }
}

/// The error for an `index` into `of` that is not one of the first `places`.
#[cold]
fn index_error(of: &Value, index: i64, places: u64) -> Diagnostic {
    let (kind, item) = if matches!(of, Value::Str(_)) { ("string", "character") } else { ("list", "item") };
    let error = Diagnostic::runtime(format!("the index {index} is outside a {kind} of {}", counted(of.count(), item)));
    if places == 0 {
        error.help("it has no index at all")
    } else if index < 0 {
        error.help("an index never counts from the end: write `last(xs)`, or `xs[len(xs) - k]`")
    } else {
        error.help(format!("the indexes run from 0 to {}", places - 1))
    }
}

fn negative_bound(bound: i64) -> Diagnostic {
    Diagnostic::runtime(format!("the slice bound {bound} is negative"))
        .help("a bound never counts from the end: write `len(xs) - k`, or `max(0, i)`")
}

/// The items from the index `start` up to, and without, the index `after`. Both are natural, and may lie past the end.
fn slice(of: &Value, start: i64, after: i64, budget: &Budget) -> Result<Value> {
    let after = after.min(of.count());
    let start = start.min(after);
    if let Value::Range(range) = of {
        // A range takes no memory, but reserving is also where a budget that has run out is noticed.
        room_for(0, budget)?;
        return Ok(Value::Range(Range { start: range.at(start), step: range.step, len: after - start }));
    }
    if let Value::Short(short) = of {
        return Ok(Value::Short(short.slice(start as usize, after as usize)));
    }
    // Every other form holds its items in memory, so its indexes fit a `usize`.
    let start = start as usize;
    let after = after as usize;
    room_for(after - start, budget)?;
    if let Value::Str(text) = of {
        return Ok(Value::str(text.chars().take(after).skip(start).collect::<String>()));
    }
    Ok(Value::list((start..after).filter_map(|index| of.get(index))))
}

fn concatenate(left: &Value, right: &Value, budget: &Budget) -> Result<Value> {
    if let Value::Str(text) = left {
        budget.reserve_items(text.len() as u128 + right.text().len() as u128, 2)?;
        return Ok(Value::str([text, right.text()].concat()));
    }
    if let (Value::Short(left), Value::Short(right)) = (left, right)
        && let Some(joined) = left.join(right)
    {
        return Ok(Value::Short(joined));
    }
    room_for(left.len().saturating_add(right.len()), budget)?;
    Ok(Value::list(left.items().chain(right.items())))
}

fn repeat(of: &Value, times: u64, budget: &Budget) -> Result<Value> {
    if let Value::Str(text) = of {
        budget.reserve_items(text.len() as u128 * u128::from(times), 2)?;
        // Only the empty string comes this far with a count that saturates.
        return Ok(Value::str(text.repeat(saturated(times))));
    }
    let count = budget.reserve_items(of.len() as u128 * u128::from(times), VALUE_BYTES)?;
    Ok(Value::list(of.items().cycle().take(count)))
}

/// How many items equal `wanted`; in a string, how often it occurs without overlap.
fn count(of: &Value, wanted: &Value, budget: &Budget) -> Result<i64> {
    if let Value::Str(text) = of
        && !wanted.text().is_empty()
    {
        return Ok(text.matches(wanted.text()).count() as i64);
    }
    budget.tick(of.len())?;
    let mut count = 0;
    for item in of.items() {
        count += i64::from(item.compare(wanted, budget)?.is_eq());
    }
    Ok(count)
}

/// The first index of `wanted`; in a string, the index of the character at which it first occurs.
fn index_of(of: &Value, wanted: &Value, budget: &Budget) -> Result<Option<usize>> {
    if let Value::Str(text) = of {
        return Ok(text.find(wanted.text()).map(|byte| text[..byte].chars().count()));
    }
    if let Value::List(items) = of {
        return order::index_of(items, wanted, budget);
    }
    if let Value::Set(items) = of {
        return order::binary_search(items, wanted, budget);
    }
    budget.tick(of.len())?;
    Ok(of.items().position(|item| item == *wanted))
}

fn sort(of: &Value, budget: &Budget) -> Result<Value> {
    if let Value::Short(short) = of {
        return Ok(Value::Short(short.sorted()));
    }
    room_for_copies(of, 2, budget)?;
    let mut items: Vec<Value> = of.items().collect();
    order::sort(&mut items, budget)?;
    Ok(Value::list(items))
}

fn reverse(of: &Value, budget: &Budget) -> Result<Value> {
    if let Value::Str(text) = of {
        budget.reserve(text.len())?;
        return Ok(Value::str(text.chars().rev().collect::<String>()));
    }
    if let Value::Short(short) = of {
        return Ok(Value::Short(short.reversed()));
    }
    room_for_copies(of, 2, budget)?;
    let items: Vec<Value> = of.items().collect();
    Ok(Value::list(items.into_iter().rev()))
}

#[inline]
fn put(of: &Value, index: i64, new: &Value, budget: &Budget) -> Result<Value> {
    if let (&Value::Short(mut short), &Value::Int(byte @ 0..256)) = (of, new) {
        short.bytes[checked_index(of, index, short.len.into())?] = byte as u8;
        return Ok(Value::Short(short));
    }
    splice(of, index, 1, Some(new), budget)
}

/// A copy of `of` in which `new`, if any, stands for the `removed` items at `index`, which are 0 or 1.
fn splice(of: &Value, index: i64, removed: usize, new: Option<&Value>, budget: &Budget) -> Result<Value> {
    // An insertion may also be made after the last item.
    let places = of.count().cast_unsigned() + 1 - removed as u64;
    let index = checked_index(of, index, places)?;
    if let Value::Str(text) = of {
        budget.reserve(text.len().saturating_mul(8))?;
        let byte_of = |index| text.char_indices().nth(index).map_or(text.len(), |(byte, _)| byte);
        let before = &text[..byte_of(index)];
        let after = &text[byte_of(index + removed)..];
        return Ok(Value::str([before, new.map_or("", Value::text), after].concat()));
    }
    room_for(of.len(), budget)?;
    Ok(Value::list(of.items().take(index).chain(new.cloned()).chain(of.items().skip(index + removed))))
}
