//! The outcome of every state of one `nat` up to some bound, by retrograde analysis over flat arrays.
//!
//! It suits a game with cycles whose play stays below the bound and visits much of what lies there. There are three
//! passes. The first lists the options of every state, and the second turns those lists around. The third works back
//! from the states that are decided: a lost one makes each of its predecessors won, and a won one takes one from each
//! predecessor's count of options, which is lost when that reaches 0. Whatever is never decided is a draw.

use std::hint::select_unpredictable;

use crate::base::pages::{prefer_huge, prefetch, reserve_array};
use crate::base::{Budget, InstanceId, Result, SequenceJournal};
use crate::graph::{Batch, BatchSink, Component, Demand, Key, Successors, Summand, Worth};
use crate::theory::Outcome;

/// How many of a state's options are not yet known to be won; or else [`WON`].
type OpenCount = u32;
const WON: OpenCount = u32::MAX;
const LOST: OpenCount = 0;

/// The most states, and the most moves. Their indexes must fit a `u32`, and their arrays the address space.
const LONGEST_ARRAY: usize = if usize::BITS < 64 { 1 << 26 } else { 1 << 31 };
/// Room is set aside in advance for no more than this many options to a state.
const MOST_GUESSED_OPTIONS: usize = 16;
/// States are taken from the queue this many at a time, while what the next strides need is fetched.
const STRIDE: usize = 16;
const TICKS_PER_STATE: usize = 4;

pub(crate) struct Retrograde {
    outcomes: Vec<Outcome>,
}

impl Retrograde {
    /// Covers the `least` first states and all that they reach. Returns `None` if they reach a state of `bound` or
    /// more, or a sum, or if the moves are too many.
    pub fn sweep(
        rules: &mut impl Successors,
        instance: InstanceId,
        least: usize,
        bound: usize,
    ) -> Result<Option<Retrograde>> {
        if bound > LONGEST_ARRAY {
            return Ok(None);
        }
        let Some(options) = OptionLists::list(rules, instance, least, bound)? else { return Ok(None) };
        let budget = rules.budget();
        let predecessors = PredecessorLists::reverse(&options, budget)?;
        let OptionLists { mut counts, targets } = options;
        work_back(&mut counts, predecessors, targets, budget)?;
        budget.count_positions(counts.len());
        let outcome = |&count: &OpenCount| match count {
            WON => Outcome::Win,
            LOST => Outcome::Lose,
            _ => Outcome::Draw,
        };
        Ok(Some(Retrograde { outcomes: counts.iter().map(outcome).collect() }))
    }

    /// The outcomes of the first few states, as far as the cache has them.
    pub fn restored(journal: &mut SequenceJournal, budget: &Budget) -> Result<Retrograde> {
        let outcome = |term: u32| Outcome::ALL[term as usize % Outcome::ALL.len()];
        let mut outcomes = Vec::new();
        journal.all(budget)?.append_to(&mut outcomes, outcome);
        Ok(Retrograde { outcomes })
    }

    /// Notes those of its outcomes that the `journal` lacks.
    pub fn keep(&self, journal: &mut SequenceJournal, budget: &Budget) -> Result<()> {
        journal.exchange(self.len(), |state| self.outcomes[state] as u32, budget).map(drop)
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

/// The options of every state.
struct OptionLists {
    /// By state. One that can end the game at once is [`WON`], and its options are left out.
    counts: Vec<OpenCount>,
    /// The options of one state after those of another.
    targets: Vec<u32>,
}

impl OptionLists {
    /// Returns `None` unless each option is one state below `bound`, or the end of the game.
    fn list(
        rules: &mut impl Successors,
        instance: InstanceId,
        least: usize,
        bound: usize,
    ) -> Result<Option<OptionLists>> {
        let mut counts = Vec::new();
        let mut targets = Vec::new();
        let mut reached = least;
        make_room(&mut counts, bound);
        while counts.len() < reached {
            if targets.capacity() - targets.len() < Batch::LARGEST {
                let options_per_state = (targets.len() / (counts.len() + 1) + 1).min(MOST_GUESSED_OPTIONS);
                make_room(&mut targets, options_per_state * bound);
            }
            let start = targets.len();
            let mut is_won = false;
            let mut is_suitable = true;
            let mut take = |summands: &[Summand]| {
                for summand in summands {
                    let state = summand.key.low;
                    is_suitable &= summand.is_last() && state < bound as u64 && targets.len() < LONGEST_ARRAY;
                    match summand.as_heap() {
                        // The only heap that ends an option is the empty one, which is lost.
                        Some(_) => is_won = true,
                        None => targets.push(state as u32),
                    }
                    reached = reached.max(state.min(bound as u64) as usize + 1);
                }
                if is_suitable { Demand::More } else { Demand::Enough }
            };
            let component = Component { key: Key::of_natural(counts.len() as i64), instance };
            rules.options(component, Worth::Ignored, &mut BatchSink { size: Batch::LARGEST, take: &mut take })?;
            rules.budget().tick(TICKS_PER_STATE)?;
            if !is_suitable {
                return Ok(None);
            }
            if is_won {
                targets.truncate(start);
                counts.push(WON);
            } else {
                counts.push((targets.len() - start) as OpenCount);
            }
        }
        Ok(Some(OptionLists { counts, targets }))
    }
}

/// For every state, the states that have it as an option.
struct PredecessorLists {
    /// Where the list of each state starts in `sources`, and then where the last one ends.
    starts: Vec<u32>,
    sources: Vec<u32>,
}

impl PredecessorLists {
    /// A counting sort of the moves by their targets.
    fn reverse(options: &OptionLists, budget: &Budget) -> Result<PredecessorLists> {
        let mut starts = zeroed(options.counts.len() + 1, budget)?;
        let mut sources = zeroed(options.targets.len(), budget)?;
        for &target in &options.targets {
            starts[target as usize] += 1;
        }
        // Each start is first the end of its list, which is then filled backwards.
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut targets = options.targets.iter();
        for (source, &count) in (0..).zip(&options.counts) {
            if count == WON {
                continue;
            }
            budget.tick(1)?;
            for &target in targets.by_ref().take(count as usize) {
                starts[target as usize] -= 1;
                sources[starts[target as usize] as usize] = source;
            }
        }
        Ok(PredecessorLists { starts, sources })
    }

    #[inline(always)]
    fn of(&self, state: u32) -> &[u32] {
        &self.sources[self.starts[state as usize] as usize..self.starts[state as usize + 1] as usize]
    }
}

/// Decides every state that is won or lost. The `queue` is given only for its memory.
///
/// Outcomes follow no pattern that a branch could predict. So a state is always written to the end of the queue, and
/// the end moves past it only if it has just been decided.
fn work_back(
    counts: &mut [OpenCount],
    predecessors: PredecessorLists,
    mut queue: Vec<u32>,
    budget: &Budget,
) -> Result<()> {
    // Each state enters the queue once, and one more place takes the writes that are not kept.
    queue.resize(counts.len() + 1, 0);
    let mut end = 0;
    for (state, &count) in (0..).zip(counts.iter()) {
        queue[end] = state;
        end += usize::from(count == WON || count == LOST);
    }
    let mut next = 0;
    while next < end {
        // A state leads to its start, that to its list, and that to the counts. Each is fetched a stride before the
        // next.
        let ahead = |strides: usize| queue[..end].iter().skip(next + strides * STRIDE).take(STRIDE);
        ahead(3).for_each(|&state| prefetch(&predecessors.starts, state as usize));
        ahead(2).for_each(|&state| prefetch(&predecessors.sources, predecessors.starts[state as usize] as usize));
        ahead(1).flat_map(|&state| predecessors.of(state)).for_each(|&source| prefetch(counts, source as usize));

        let stride_end = end.min(next + STRIDE);
        for index in next..stride_end {
            let state = queue[index];
            let is_lost = counts[state as usize] == LOST;
            for &source in predecessors.of(state) {
                let before = counts[source as usize];
                let is_undecided = before != WON && before != LOST;
                let after = select_unpredictable(is_lost, WON, before.wrapping_sub(1));
                counts[source as usize] = select_unpredictable(is_undecided, after, before);
                queue[end] = source;
                end += usize::from(is_undecided & (is_lost | (before == 1)));
            }
        }
        budget.tick(TICKS_PER_STATE * STRIDE)?;
        next = stride_end;
    }
    Ok(())
}

fn zeroed(count: usize, budget: &Budget) -> Result<Vec<u32>> {
    reserve_array(count, size_of::<u32>(), budget)?;
    let items = vec![0; count];
    prefer_huge(&items);
    Ok(items)
}

/// Untouched pages cost nothing, so the `guess` may be generous. If the system refuses, the list grows as it must.
fn make_room(items: &mut Vec<u32>, guess: usize) {
    if items.try_reserve(guess).is_ok() {
        prefer_huge(items);
    }
}
