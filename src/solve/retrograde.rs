//! The outcome of every state of one `nat` up to some bound, by retrograde analysis over flat arrays.
//!
//! It suits a game with cycles whose play stays below the bound and visits much of what lies there.

use crate::base::pages::{prefer_huge, prefetch};
use crate::base::{Budget, InstanceId, Result};
use crate::graph::{Batch, BatchSink, Component, Demand, Key, Successors, Summand, Worth};
use crate::theory::Outcome;

/// In place of the number of a state's options that are not yet won.
const WON: u32 = u32::MAX;
const LOST: u32 = 0;
const MOST_EDGES: usize = 1 << 31;
/// States are taken from the queue this many at a time, while what the next strides need is fetched.
const STRIDE: usize = 16;

pub(crate) struct Retrograde {
    outcomes: Vec<Outcome>,
}

fn zeroed(count: usize, budget: &Budget) -> Result<Vec<u32>> {
    budget.reserve(4 * count)?;
    let items = vec![0; count];
    prefer_huge(&items);
    Ok(items)
}

/// Untouched pages cost nothing, so the guess may be generous. If the system refuses, the list grows as it must.
fn make_room(items: &mut Vec<u32>, guess: usize) {
    if items.try_reserve(guess).is_ok() {
        prefer_huge(items);
    }
}

/// How many options each state has, and all of those in order. `None` unless each is one state below `bound`.
fn forward(
    rules: &mut impl Successors,
    instance: InstanceId,
    least: usize,
    bound: usize,
) -> Result<Option<(Vec<u32>, Vec<u32>)>> {
    let (mut open, mut targets, mut end) = (Vec::new(), Vec::new(), least);
    make_room(&mut open, bound);
    while open.len() < end {
        if targets.capacity() - targets.len() < Batch::LARGEST {
            let guess = (targets.len() / (open.len() + 1) + 1).min(16) * bound;
            make_room(&mut targets, guess);
        }
        let (start, mut is_won, mut is_simple) = (targets.len(), false, true);
        let mut take = |summands: &[Summand]| {
            for summand in summands {
                is_simple &= summand.is_last() && summand.key.low < bound as u64 && targets.len() < MOST_EDGES;
                match summand.as_heap() {
                    Some(_) => is_won = true,
                    None => targets.push(summand.key.low as u32),
                }
                end = end.max(summand.key.low.min(bound as u64) as usize + 1);
            }
            if is_simple { Demand::More } else { Demand::Enough }
        };
        let component = Component { key: Key::of_natural(open.len() as i64), instance };
        rules.options(component, Worth::Ignored, &mut BatchSink { size: Batch::LARGEST, take: &mut take })?;
        rules.budget().tick(4)?;
        if !is_simple {
            return Ok(None);
        }
        targets.truncate(if is_won { start } else { targets.len() });
        open.push(if is_won { WON } else { (targets.len() - start) as u32 });
    }
    Ok(Some((open, targets)))
}

/// Where the list of each state starts, and the lists: the states that have it as an option.
fn backward(open: &[u32], targets: &[u32], budget: &Budget) -> Result<(Vec<u32>, Vec<u32>)> {
    let (mut starts, mut sources) = (zeroed(open.len() + 1, budget)?, zeroed(targets.len(), budget)?);
    targets.iter().for_each(|&target| starts[target as usize] += 1);
    starts.iter_mut().fold(0, |total, start| {
        *start += total;
        *start
    });
    let mut targets = targets.iter();
    for (source, &count) in (0..).zip(open).filter(|&(_, &count)| count != WON) {
        budget.tick(1)?;
        for &target in targets.by_ref().take(count as usize) {
            starts[target as usize] -= 1;
            sources[starts[target as usize] as usize] = source;
        }
    }
    Ok((starts, sources))
}

impl Retrograde {
    /// Covers the `least` first states and all that they reach, unless that is `bound` or more, or a sum.
    pub fn sweep(
        rules: &mut impl Successors,
        instance: InstanceId,
        least: usize,
        bound: usize,
    ) -> Result<Option<Retrograde>> {
        let Some((mut open, targets)) = forward(rules, instance, least, bound)? else { return Ok(None) };
        let budget = rules.budget();
        let (starts, sources) = backward(&open, &targets, budget)?;
        let sources_of = |state: u32| &sources[starts[state as usize] as usize..starts[state as usize + 1] as usize];
        // Each state enters the queue once, and one more place takes the writes that are not kept.
        let (mut queue, mut next, mut end) = (targets, 0, 0);
        queue.resize(open.len() + 1, 0);
        for (state, &count) in (0..).zip(&open) {
            queue[end] = state;
            end += usize::from(count == WON || count == LOST);
        }
        while next < end {
            let stride = next..end.min(next + STRIDE);
            let ahead = |strides: usize| queue[..end].iter().skip(next + strides * STRIDE).take(STRIDE);
            ahead(3).for_each(|&state| prefetch(&starts, state as usize));
            ahead(2).for_each(|&state| prefetch(&sources, starts[state as usize] as usize));
            ahead(1).flat_map(|&state| sources_of(state)).for_each(|&source| prefetch(&open, source as usize));
            for index in stride.clone() {
                let is_lost = open[queue[index] as usize] == LOST;
                for &source in sources_of(queue[index]) {
                    let before = open[source as usize];
                    let is_open = before != WON && before != LOST;
                    let after = std::hint::select_unpredictable(is_lost, WON, before.wrapping_sub(1));
                    open[source as usize] = std::hint::select_unpredictable(is_open, after, before);
                    queue[end] = source;
                    end += usize::from(is_open & (is_lost | (before == 1)));
                }
            }
            budget.tick(4 * STRIDE)?;
            next = stride.end;
        }
        budget.count_positions(open.len());
        let outcome = |&count: &u32| match count {
            WON => Outcome::Win,
            LOST => Outcome::Lose,
            _ => Outcome::Draw,
        };
        drop((queue, sources, starts));
        Ok(Some(Retrograde { outcomes: open.iter().map(outcome).collect() }))
    }

    #[inline(always)]
    pub fn outcome(&self, key: Key) -> Option<Outcome> {
        self.outcomes.get(usize::try_from(key.as_natural()?).ok()?).copied()
    }

    /// How many states have an outcome. Each takes a byte.
    pub fn len(&self) -> usize {
        self.outcomes.len()
    }
}
