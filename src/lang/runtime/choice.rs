//! Combinations, products and partitions. Each is counted before it is built.

use super::{VALUE_BYTES, list, room_for};
use crate::base::limits::VALUE_ITEMS;
use crate::base::{Budget, Result};
use crate::lang::builtin::ChoiceOp;
use crate::lang::value::Value;

pub(super) fn apply(op: ChoiceOp, args: &[&Value], budget: &Budget) -> Result<Value> {
    let mut all = Vec::new();
    match op {
        ChoiceOp::Choose => {
            if let Some(size) = usize::try_from(args[1].int()).ok().filter(|&size| size <= args[0].len()) {
                room_for_lists(binomial(args[0].len(), size), size, budget)?;
                choose(args[0], size, &mut all, budget)?;
            }
        }
        ChoiceOp::Subsets => {
            room_for_lists(1 << args[0].len().min(100), args[0].len() / 2, budget)?;
            (0..=args[0].len()).try_for_each(|size| choose(args[0], size, &mut all, budget))?;
        }
        ChoiceOp::Cartesian => cartesian(args[0], &mut all, budget)?,
        ChoiceOp::Partitions => partitions(args[0].int(), args.get(1).map(|count| count.int()), &mut all, budget)?,
    }
    Ok(Value::list(all))
}

/// Asks leave for `count` lists of `size` items, which may be small enough to need no memory of their own.
fn room_for_lists(count: u128, size: usize, budget: &Budget) -> Result<()> {
    budget.reserve_items(count, VALUE_BYTES)?;
    budget.reserve_items(count * size as u128 / 16, 1).map(drop)
}

/// Exact, or else more than any value may hold.
fn binomial(n: usize, k: usize) -> u128 {
    let mut count = 1;
    for taken in 0..k.min(n - k) {
        count = count * (n - taken) as u128 / (taken as u128 + 1);
        if count > VALUE_ITEMS as u128 {
            break;
        }
    }
    count
}

fn choose(from: &Value, size: usize, all: &mut Vec<Value>, budget: &Budget) -> Result<()> {
    room_for(if size == 0 { 0 } else { from.len() }, budget)?;
    let items: Vec<Value> = from.items().take_while(|_| size > 0).collect();
    let mut chosen: Vec<usize> = (0..size).collect();
    loop {
        budget.tick(1 + size)?;
        let picks = chosen.iter().map(|&index| items[index].clone());
        all.push(if from.is_set() { Value::set_within(picks, budget)? } else { list::like(from, picks) });
        let Some(place) = (0..size).rfind(|&place| chosen[place] < items.len() - size + place) else { return Ok(()) };
        let first = chosen[place] + 1;
        chosen[place..].iter_mut().zip(first..).for_each(|(slot, index)| *slot = index);
    }
}

fn cartesian(lists: &Value, all: &mut Vec<Value>, budget: &Budget) -> Result<()> {
    budget.tick(lists.len())?;
    let count = lists.items().fold(1u128, |count, list| count.saturating_mul(list.len() as u128));
    room_for_lists(count, lists.len(), budget)?;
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

/// At least this many partitions exist: exactly, where the count is small enough to matter.
fn count_partitions(n: i64, parts: Option<i64>) -> u128 {
    // Partitions of n into k parts match those of n - k into parts of at most k.
    let (rest, largest) = parts.map_or((n, n), |parts| (n - parts, parts));
    if largest <= 2 {
        return if largest == 2 { rest as u128 / 2 + 1 } else { 1 };
    }
    let rest = rest.min(40_000) as usize;
    let mut ways = vec![1u128; rest + 1];
    for part in 2..=rest.min(largest.min(200) as usize) {
        (part..=rest).for_each(|total| ways[total] = ways[total].saturating_add(ways[total - part]));
    }
    ways[rest]
}

fn partitions(n: i64, count: Option<i64>, all: &mut Vec<Value>, budget: &Budget) -> Result<()> {
    if n <= 0 || count.is_some_and(|count| count < 1 || count > n) {
        all.extend((n == 0 && count.unwrap_or(0) == 0).then_some(Value::EMPTY_LIST));
        return Ok(());
    }
    room_for_lists(count_partitions(n, count), count.unwrap_or(1) as usize, budget)?;
    room_for(count.unwrap_or(1) as usize, budget)?;
    let (mut parts, mut rest, mut least) = (Vec::new(), n, 1);
    loop {
        // The least way to go on: repeat the least part for as long as the last can still be no smaller.
        while count.map_or(rest / 2 >= least, |count| parts.len() as i64 + 1 < count) {
            parts.push(least);
            rest -= least;
        }
        budget.tick(1 + parts.len())?;
        all.push(Value::ints(parts.iter().copied().chain([rest])));
        loop {
            let Some(last) = parts.pop() else { return Ok(()) };
            (rest, least) = (rest + last, last + 1);
            if count.is_none_or(|count| rest / (count - parts.len() as i64) >= least) {
                break;
            }
        }
    }
}
