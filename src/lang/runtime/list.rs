//! Lists, ranges, and what strings share with them.

use std::sync::Arc;

use super::{VALUE_BYTES, repeat_count, room_for};
use crate::base::{Budget, Diagnostic, Result, counted, limits};
use crate::lang::builtin::ListOp;
use crate::lang::value::{Range, Value, order};

/// Appends to a list in the making.
#[inline(always)]
pub(crate) fn push(list: &mut Value, item: Value, budget: &Budget) -> Result<()> {
    if let (Value::Short(short), &Value::Int(small)) = (&mut *list, &item)
        && short.push(small)
    {
        return Ok(());
    }
    push_long(list, item, budget)
}

fn push_long(list: &mut Value, item: Value, budget: &Budget) -> Result<()> {
    let Value::List(items) = list else {
        *list = Value::List(Arc::new(list.items().chain([item]).collect()));
        return Ok(());
    };
    if items.len() >= limits::VALUE_ITEMS {
        return room_for(items.len() + 1, budget);
    }
    Arc::make_mut(items).push(item);
    Ok(())
}

/// A string of `items` if `model` is one, and otherwise a list.
pub(super) fn like(model: &Value, items: impl Iterator<Item = Value>) -> Value {
    match model {
        Value::Str(_) => Value::str(items.fold(String::new(), |text, item| text + item.text())),
        _ => Value::list(items),
    }
}

fn range(start: i64, end: i64, step: i64, inclusive: bool) -> Result<Value> {
    if step == 0 {
        return Err(Diagnostic::runtime("a range cannot go `by 0`").help("step by a positive or a negative number"));
    }
    let reach = (i128::from(end) - i128::from(start)) * i128::from(step.signum()) - i128::from(!inclusive);
    let len = if reach < 0 { 0 } else { reach / i128::from(step).abs() + 1 };
    let len = len.try_into().map_err(|_| super::integer::overflow("the length of this range"))?;
    Ok(Value::Range(Range { start, step, len }))
}

/// `index` as a place in `of`, or up to `past` places after its last item.
fn place(of: &Value, index: i64, past: usize) -> Result<usize> {
    usize::try_from(index).ok().filter(|&index| index < of.len() + past).ok_or_else(|| {
        let (kind, item) = if matches!(of, Value::Str(_)) { ("string", "character") } else { ("list", "item") };
        let error =
            Diagnostic::runtime(format!("the index {index} is outside a {kind} of {}", counted(of.len(), item)));
        match of.len() + past {
            0 => error.help("it has no index at all"),
            _ if index < 0 => error.help("an index never counts from the end: write `last(xs)`, or `xs[len(xs) - k]`"),
            count => error.help(format!("the indexes run from 0 to {}", count - 1)),
        }
    })
}

fn slice(of: &Value, start: i64, end: i64, inclusive: bool, budget: &Budget) -> Result<Value> {
    let after = end.saturating_add(inclusive.into());
    if start < 0 || after < 0 {
        return Err(Diagnostic::runtime(format!(
            "the slice bound {} is negative",
            if start < 0 { start } else { end }
        ))
        .help("a bound never counts from the end: write `len(xs) - k`, or `max(0, i)`"));
    }
    let after = (after as usize).min(of.len());
    let start = (start as usize).min(after);
    room_for(if matches!(of, Value::Range(_)) { 0 } else { after - start }, budget)?;
    Ok(match of {
        Value::Range(range) => {
            Value::Range(Range { start: range.at(start as i64), len: (after - start) as i64, ..*range })
        }
        Value::Str(text) => Value::str(text.chars().take(after).skip(start).collect::<String>()),
        _ => Value::list((start..after).filter_map(|index| of.get(index))),
    })
}

/// A copy of `of` in which `new`, if any, stands for the `removed` items at `index`.
fn splice(of: &Value, index: i64, removed: usize, new: Option<&Value>, budget: &Budget) -> Result<Value> {
    let index = place(of, index, 1 - removed)?;
    if let Value::Str(text) = of {
        budget.reserve(text.len() * 8)?;
        let byte = |index| text.char_indices().nth(index).map_or(text.len(), |(byte, _)| byte);
        return Ok(Value::str(
            [&text[..byte(index)], new.map_or("", Value::text), &text[byte(index + removed)..]].concat(),
        ));
    }
    room_for(of.len(), budget)?;
    Ok(Value::list(of.items().take(index).chain(new.cloned()).chain(of.items().skip(index + removed))))
}

fn reversed(range: &Range) -> Option<Value> {
    Some(Value::Range(Range { start: range.at(range.len - 1), step: range.step.checked_neg()?, len: range.len }))
}

/// The items of `range`, whose step is 1 or -1, that lie in one of the `windows`, in the range's own order.
fn within(range: &Range, windows: &Value, budget: &Budget) -> Result<Value> {
    let end = range.at(range.len - 1);
    let (least, greatest) = (range.start.min(end), range.start.max(end));
    let mut items = Vec::new();
    for (first, last) in windows.items().map(|window| window.cell()) {
        let kept = first.max(least)..=last.min(greatest);
        room_for(kept.size_hint().0, budget)?;
        items.extend(kept);
    }
    if range.step < 0 {
        items.reverse();
    }
    Ok(Value::ints(items))
}

/// What can be answered about a range without walking it.
fn about_range(op: ListOp, range: &Range, args: &[&Value]) -> Option<Value> {
    match op {
        ListOp::Count => Some(Value::bool(range.index_of(args[1].int()).is_some())),
        ListOp::IndexOf => Some(Value::Int(range.index_of(args[1].int()).unwrap_or(-1))),
        ListOp::Sort if range.step > 0 => Some(args[0].clone()),
        ListOp::Sort | ListOp::Reverse => reversed(range),
        _ => None,
    }
}

pub(super) fn apply(op: ListOp, args: &[&Value], budget: &Budget) -> Result<Value> {
    let of = args[0];
    if let Value::Range(range) = of
        && let Some(answer) = about_range(op, range, args)
    {
        return Ok(answer);
    }
    // A string has no index, so whatever is asked of it takes a pass over its bytes.
    if let Value::Str(text) = of {
        budget.tick(text.len() / 16)?;
    }
    let last = || of.len().checked_sub(1).and_then(|index| of.get(index));
    let copy = |size: usize| budget.reserve_items(of.len() as u128, size * VALUE_BYTES).map(|_| of.items());
    let search = || budget.tick(of.len()).map(|()| of.items());
    Ok(match (op, of) {
        (ListOp::Range { inclusive }, _) => range(of.int(), args[1].int(), args[2].int(), inclusive)?,
        (ListOp::Index, _) => match usize::try_from(args[1].int()).ok().and_then(|index| of.get(index)) {
            Some(item) => item,
            None => of.field(place(of, args[1].int(), 0)?),
        },
        (ListOp::Slice { inclusive }, _) => slice(of, args[1].int(), args[2].int(), inclusive, budget)?,
        (ListOp::Join, Value::Str(text)) => {
            budget.reserve_items((text.len() + args[1].text().len()) as u128, 2)?;
            Value::str([text, args[1].text()].concat())
        }
        (ListOp::Join, _) => {
            room_for(of.len() + args[1].len(), budget).map(|()| Value::list(of.items().chain(args[1].items())))?
        }
        (ListOp::Repeat, Value::Str(text)) => {
            budget.reserve_items(text.len() as u128 * repeat_count(args[1])? as u128, 2)?;
            Value::str(text.repeat(repeat_count(args[1])?))
        }
        (ListOp::Repeat, _) => {
            let count = budget.reserve_items(of.len() as u128 * repeat_count(args[1])? as u128, VALUE_BYTES)?;
            Value::list(of.items().cycle().take(count))
        }
        (ListOp::Within { whole_up_to }, Value::Range(range)) if of.len() > whole_up_to && range.step.abs() == 1 => {
            within(range, args[1], budget)?
        }
        (ListOp::Within { .. }, _) => of.clone(),
        (ListOp::Len, _) => Value::Int(of.len() as i64),
        (ListOp::Contains, _) => Value::bool(args[1].has(of, budget)?),
        (ListOp::Count, Value::Str(text)) if !args[1].text().is_empty() => {
            Value::Int(text.matches(args[1].text()).count() as i64)
        }
        (ListOp::Count, _) => {
            let mut count = 0;
            for item in search()? {
                count += i64::from(item.compare(args[1], budget)?.is_eq());
            }
            Value::Int(count)
        }
        (ListOp::IndexOf, Value::Str(text)) => {
            Value::Int(text.find(args[1].text()).map_or(-1, |at| text[..at].chars().count() as i64))
        }
        (ListOp::IndexOf, Value::List(items) | Value::Set(items)) => {
            Value::Int(order::position(items, args[1], budget)?.map_or(-1, |at| at as i64))
        }
        (ListOp::IndexOf, _) => Value::Int(search()?.position(|item| item == *args[1]).map_or(-1, |at| at as i64)),
        (ListOp::Extremes, Value::Range(_) | Value::Set(_)) => Value::list(of.get(0).into_iter().chain(last())),
        (ListOp::Extremes, _) | (ListOp::ToList, Value::Range(_) | Value::Short(_) | Value::List(_)) => of.clone(),
        (ListOp::Tail, _) => Value::list(last()),
        (ListOp::ToList, _) => Value::list(copy(1)?),
        (ListOp::ToSet, _) if of.is_set() => of.clone(),
        (ListOp::ToSet, _) => Value::set_within(copy(2)?, budget)?,
        (ListOp::Sort, &Value::Short(mut short)) => {
            short.bytes[..usize::from(short.len)].sort_unstable();
            Value::Short(short)
        }
        (ListOp::Sort, _) => {
            let mut items: Vec<Value> = copy(2)?.collect();
            order::sort(&mut items, budget)?;
            Value::list(items)
        }
        (ListOp::Reverse, Value::Str(text)) => {
            budget.reserve(text.len()).map(|()| Value::str(text.chars().rev().collect::<String>()))?
        }
        (ListOp::Reverse, _) => Value::list(copy(2)?.collect::<Vec<_>>().into_iter().rev()),
        (ListOp::Flatten, _) => {
            budget.reserve_items(search()?.map(|inner| inner.len() as u128).sum(), VALUE_BYTES)?;
            Value::list(of.items().flat_map(|inner| inner.items().collect::<Vec<_>>()))
        }
        (ListOp::Enumerate, _) => {
            Value::list(copy(3)?.zip(0..).map(|(item, index)| Value::tuple(vec![Value::Int(index), item])))
        }
        (ListOp::Zip, _) => {
            budget.reserve_items(of.len().min(args[1].len()) as u128, 3 * VALUE_BYTES)?;
            Value::list(of.items().zip(args[1].items()).map(|(a, b)| Value::tuple(vec![a, b])))
        }
        (ListOp::Put, &Value::Short(mut short)) if matches!(args[2], Value::Int(0..256)) => {
            short.bytes[place(of, args[1].int(), 0)?] = args[2].int() as u8;
            Value::Short(short)
        }
        (ListOp::Put, _) => splice(of, args[1].int(), 1, Some(args[2]), budget)?,
        (ListOp::RemoveAt, _) => splice(of, args[1].int(), 1, None, budget)?,
        (ListOp::Insert, _) => splice(of, args[1].int(), 0, Some(args[2]), budget)?,
    })
}
