//! Combinations, products and partitions. Each is counted before it is built.

use super::{VALUE_BYTES, room_for, saturated};
use crate::base::limits::VALUE_ITEMS;
use crate::base::{Budget, Result};
use crate::lang::builtin::ChoiceOp;
use crate::lang::value::Value;

/// Any collection of this many items has far more subsets than a value may hold, and their number fits a `u128`.
const MOST_COUNTED_ITEMS: usize = 100;
/// Partitions are counted for sums and parts up to these. Past either there are more than a value may hold.
const MOST_COUNTED_SUM: i64 = 40_000;
const MOST_COUNTED_PART: i64 = 200;

pub(super) fn apply(op: ChoiceOp, args: &[&Value], budget: &Budget) -> Result<Value> {
    let mut all = Vec::new();
    match op {
        ChoiceOp::Choose => {
            let len = args[0].count().cast_unsigned();
            if let Ok(size) = u64::try_from(args[1].int())
                && size <= len
            {
                room_for_lists(binomial(len, size), size, budget)?;
                choose(args[0], saturated(size), &mut all, budget)?;
            }
        }
        ChoiceOp::Subsets => {
            let len = args[0].len();
            room_for_lists(1 << len.min(MOST_COUNTED_ITEMS), len as u64 / 2, budget)?;
            for size in 0..=len {
                choose(args[0], size, &mut all, budget)?;
            }
        }
        ChoiceOp::Cartesian => cartesian(args[0], &mut all, budget)?,
        ChoiceOp::Partitions => partitions(args[0].int(), args.get(1).map(|count| count.int()), &mut all, budget)?,
    }
    Ok(Value::list(all))
}

/// Reserves `count` lists of `size` items. Short lists need no memory of their own, so little is reserved for the items.
fn room_for_lists(count: u128, size: u64, budget: &Budget) -> Result<()> {
    budget.reserve_items(count, VALUE_BYTES)?;
    budget.reserve_items(count * u128::from(size) / 16, 1)?;
    Ok(())
}

/// The number of ways to choose `k` of `n`. If that is more than a value may hold, the result is only some such number.
fn binomial(n: u64, k: u64) -> u128 {
    let mut count = 1;
    for taken in 0..k.min(n - k) {
        count = count * u128::from(n - taken) / u128::from(taken + 1);
        if count > VALUE_ITEMS as u128 {
            break;
        }
    }
    count
}

/// Appends to `all` every choice of `size` items, in the lexicographic order of their indexes.
fn choose(from: &Value, size: usize, all: &mut Vec<Value>, budget: &Budget) -> Result<()> {
    // The one empty choice needs no items, and can be made from a range that is too long to list.
    let needed = if size == 0 { 0 } else { from.len() };
    room_for(needed, budget)?;
    let items: Vec<Value> = from.items().take(needed).collect();
    let mut chosen: Vec<usize> = (0..size).collect();
    loop {
        budget.tick(1 + size)?;
        all.push(collect_like(from, chosen.iter().map(|&index| items[index].clone()), budget)?);
        // Raise the last index that is not yet at its greatest, and put those after it right behind it.
        let Some(place) = (0..size).rfind(|&place| chosen[place] < items.len() - size + place) else { return Ok(()) };
        chosen[place] += 1;
        for later in place + 1..size {
            chosen[later] = chosen[later - 1] + 1;
        }
    }
}

/// Collects the `items` into a set, a string or a list, whichever `model` is.
fn collect_like(model: &Value, items: impl Iterator<Item = Value>, budget: &Budget) -> Result<Value> {
    if model.is_set() {
        Value::set_within(items, budget)
    } else if let Value::Str(_) = model {
        Ok(Value::str(items.fold(String::new(), |text, item| text + item.text())))
    } else {
        Ok(Value::list(items))
    }
}

/// Appends to `all` every way to take one item from each of the `lists`, with the last one changing fastest.
fn cartesian(lists: &Value, all: &mut Vec<Value>, budget: &Budget) -> Result<()> {
    budget.tick(lists.len())?;
    let count = lists.items().fold(1u128, |count, list| count.saturating_mul(list.len() as u128));
    room_for_lists(count, lists.len() as u64, budget)?;
    if count == 0 {
        return Ok(());
    }
    let lists: Vec<Vec<Value>> = lists.items().map(|list| list.items().collect()).collect();
    let mut chosen = vec![0; lists.len()];
    loop {
        budget.tick(1 + lists.len())?;
        all.push(Value::list(lists.iter().zip(&chosen).map(|(list, &index)| list[index].clone())));
        let Some(place) = (0..lists.len()).rfind(|&place| chosen[place] + 1 < lists[place].len()) else {
            return Ok(());
        };
        chosen[place] += 1;
        chosen[place + 1..].fill(0);
    }
}

/// The number of partitions of `n`, into so many `parts` if that is given. If it is more than a value may hold, the
/// result is only some such number.
fn count_partitions(n: i64, parts: Option<i64>) -> u128 {
    // Partitions of n into k parts match those of n - k into parts of at most k.
    let (rest, largest) = parts.map_or((n, n), |parts| (n - parts, parts));
    if largest <= 2 {
        return if largest == 2 { rest as u128 / 2 + 1 } else { 1 };
    }
    let rest = rest.min(MOST_COUNTED_SUM) as usize;
    // For each total, its partitions into the parts that have been allowed so far, beginning with 1 alone.
    let mut ways = vec![1u128; rest + 1];
    for part in 2..=rest.min(largest.min(MOST_COUNTED_PART) as usize) {
        for total in part..=rest {
            ways[total] = ways[total].saturating_add(ways[total - part]);
        }
    }
    ways[rest]
}

/// Appends to `all` the partitions of `n`, into `count` parts if that is given. The parts of each ascend, and the
/// partitions come in lexicographic order.
fn partitions(n: i64, count: Option<i64>, all: &mut Vec<Value>, budget: &Budget) -> Result<()> {
    if n == 0 && count.is_none_or(|count| count == 0) {
        all.push(Value::EMPTY_LIST);
        return Ok(());
    }
    if n <= 0 || count.is_some_and(|count| count < 1 || count > n) {
        return Ok(());
    }
    let size = count.unwrap_or(1).cast_unsigned();
    room_for_lists(count_partitions(n, count), size, budget)?;
    room_for(saturated(size), budget)?;
    // Every part but the last, which is the `rest`. The next part must be at least `least`.
    let mut parts = Vec::new();
    let mut rest = n;
    let mut least = 1;
    loop {
        // The least way to go on: repeat the least part for as long as the last can still be no smaller.
        while count.map_or(rest / 2 >= least, |count| parts.len() as i64 + 1 < count) {
            parts.push(least);
            rest -= least;
        }
        budget.tick(1 + parts.len())?;
        all.push(Value::ints(parts.iter().copied().chain([rest])));
        // Take parts back until one can be raised by 1 and still leave enough for those that must follow it.
        loop {
            let Some(last) = parts.pop() else { return Ok(()) };
            rest += last;
            least = last + 1;
            if count.is_none_or(|count| rest / (count - parts.len() as i64) >= least) {
                break;
            }
        }
    }
}
