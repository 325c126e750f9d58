//! Recognises take-and-break rules.
//!
//! [`large_heap`] finds the options of a large even heap, and of a large odd one. Each option must be a take, or some
//! of the splits of what is left. The splits that take the same amount must join up to one break, and the two parities
//! must agree.

use std::collections::{BTreeMap, BTreeSet};

use super::large_heap::{self, SymbolicOption, SymbolicOptions, Threshold, heap_of};
use super::linear::{COUNTER, Linear, LinearRange};
use super::reading::{Obstacle, ShapeReading, StepCounter, metered};
use super::stretches::Stretches;
use crate::base::{Budget, Result, Span};
use crate::lang::ir::ranges::with_open_ranges;
use crate::lang::ir::{Routine, Var};
use crate::theory::rule::{Break, HeapRule, Take};

/// The bound on the numbers in a rule, and on half the heap from which it holds.
const LARGEST_THRESHOLD: i128 = 1 << 20;

/// A take-and-break rule, as read from its text.
pub(crate) struct HeapReading {
    pub rule: HeapRule,
    pub stretches: Stretches,
}

/// The rule that `routine`, over one `nat`, follows for all large heaps.
pub(crate) fn heap_rule(routine: &Routine, budget: &Budget) -> Result<ShapeReading<HeapReading>> {
    metered(budget, |steps| read_both_parities(routine, steps))
}

fn read_both_parities(routine: &Routine, steps: &mut StepCounter) -> Result<HeapReading, Obstacle> {
    let (reading, [even, odd]) = LargeHeapReading::of(routine, &routine.params[0], steps, classify)?;
    let Some(ParityRule { takes, breaks }) = join_parities(even, &odd) else {
        return Err(Obstacle::parities());
    };
    let rule = HeapRule { from: reading.from, takes: takes.into_iter().collect(), breaks };
    Ok(HeapReading { rule, stretches: reading.stretches })
}

/// What every reading of the large heaps of a rule finds, beside its moves.
pub(super) struct LargeHeapReading {
    /// The heap from which it holds.
    pub from: usize,
    pub stretches: Stretches,
}

impl LargeHeapReading {
    /// Reads `routine` for large values of its parameter `heap`. Returns also what `classify` makes of the options of
    /// the even ones, and of the odd ones.
    pub fn of<T>(
        routine: &Routine,
        heap: &Var,
        steps: &mut StepCounter,
        mut classify: impl FnMut(SymbolicOptions, Linear, &mut Threshold) -> Result<T, Obstacle>,
    ) -> Result<(LargeHeapReading, [T; 2]), Obstacle> {
        let body = with_open_ranges(&routine.body);
        let mut threshold = Threshold(1);
        let mut stretches = Stretches::default();
        let mut read = |parity: usize| {
            let options = large_heap::options(&body, heap, parity, &mut threshold, &mut stretches, steps)?;
            classify(options, heap_of(parity), &mut threshold)
        };
        let by_parity = [read(0)?, read(1)?];
        let Threshold(half) = threshold;
        if half > LARGEST_THRESHOLD {
            return Err(Obstacle(format!("the rule changes at a heap as large as {}", 2 * half)));
        }
        Ok((LargeHeapReading { from: 2 * half as usize, stretches }, by_parity))
    }
}

/// The moves of the large heaps of one parity, or of both.
struct ParityRule {
    takes: BTreeSet<Take>,
    /// In order of the amount that they take.
    breaks: Vec<Break>,
}

/// The one rule that both `even` and `odd` heaps follow, if there is one.
fn join_parities(even: ParityRule, odd: &ParityRule) -> Option<ParityRule> {
    if even.takes != odd.takes || even.breaks.len() != odd.breaks.len() {
        return None;
    }
    let mut breaks = Vec::new();
    for (even, odd) in even.breaks.iter().zip(&odd.breaks) {
        // The parts' difference has the parity of their sum, so one bound on it shows as two neighbours.
        if even.taken != odd.taken || even.least != odd.least || even.gap.abs_diff(odd.gap) != 1 {
            return None;
        }
        breaks.push(Break { gap: even.gap.min(odd.gap), ..*even });
    }
    Some(ParityRule { takes: even.takes, breaks })
}

/// The splits that one option makes.
struct SplitRange {
    taken: usize,
    /// The sizes of the lesser heap.
    lesser: LinearRange,
    /// The move that makes them.
    span: Span,
}

/// Sorts the `options` of `heap` into takes and breaks.
fn classify(options: SymbolicOptions, heap: Linear, threshold: &mut Threshold) -> Result<ParityRule, Obstacle> {
    let mut takes = BTreeSet::new();
    let mut splits_by_taken: BTreeMap<usize, Vec<SplitRange>> = BTreeMap::new();
    for (option, span) in options {
        if let Some(take) = as_take(&option, heap, threshold) {
            takes.insert(take);
        } else if let Some(splits) = as_splits(&option, &span, heap, threshold) {
            splits_by_taken.entry(splits.taken).or_default().push(splits);
        } else {
            return Err(Obstacle::at(&span, "neither takes a bounded number of stones nor splits what is left"));
        }
    }
    let mut breaks = Vec::new();
    for mut ranges in splits_by_taken.into_values() {
        ranges.sort_by_key(|range| range.lesser.first);
        match as_break(&ranges, heap, threshold) {
            Some(split) => breaks.push(split),
            None => return Err(Obstacle::at(&ranges[0].span, "allows only some of the splits")),
        }
    }
    Ok(ParityRule { takes, breaks })
}

/// The constant that `form` is, if it is a small natural number.
pub(super) fn as_small(form: Linear) -> Option<usize> {
    form.as_constant().filter(|size| (0..LARGEST_THRESHOLD).contains(size)).map(|size| size as usize)
}

/// Reads an `option` whose heaps all have fixed sizes, but for at most one that is a little less than `heap`.
pub(super) fn as_take(option: &SymbolicOption, heap: Linear, threshold: &mut Threshold) -> Option<Take> {
    let (fixed, growing): (Vec<Linear>, Vec<Linear>) =
        option.parts.iter().partition(|part| part.as_constant().is_some());
    let mut beside: Vec<usize> = fixed.into_iter().map(as_small).collect::<Option<_>>()?;
    beside.sort_unstable();
    // The heaps beside must be among the small ones, which are valued before the rule is used.
    if let Some(&largest) = beside.last() {
        threshold.raise_to(largest as i128 / 2 + 1);
    }
    let taken = match growing[..] {
        [] => None,
        [rest] => Some(as_small(heap - rest).filter(|&taken| taken > 0)?),
        _ => return None,
    };
    Some(Take { taken, beside })
}

/// Reads an `option` of two heaps whose sum is `heap` less a constant, and whose sizes change by one at a time.
fn as_splits(option: &SymbolicOption, span: &Span, heap: Linear, threshold: &mut Threshold) -> Option<SplitRange> {
    let [left, right] = option.parts[..] else { return None };
    let total = left + right;
    let taken = as_small(heap - total)?;
    if left.terms[COUNTER].abs() > 1 {
        return None;
    }
    let counter = option.counter.unwrap_or_default();
    let left_ends = [counter.first, counter.last].map(|end| left.with(COUNTER, end));
    let lesser_ends = left_ends.map(|left| if threshold.is_natural(total - left - left) { left } else { total - left });
    let mut lesser = LinearRange { first: lesser_ends[0], last: lesser_ends[1] };
    if !threshold.is_natural(lesser.last - lesser.first) {
        std::mem::swap(&mut lesser.first, &mut lesser.last);
    }
    // If the left heap is the lesser at only one end of the loop, it passes half the total on the way.
    let passes_half = (lesser_ends[0] == left_ends[0]) != (lesser_ends[1] == left_ends[1]);
    if passes_half {
        lesser.last = total.over(2)?;
    }
    Some(SplitRange { taken, lesser, span: span.clone() })
}

/// Joins sorted `ranges` that take the same amount. They must leave no hole from a small part to about half the total.
fn as_break(ranges: &[SplitRange], heap: Linear, threshold: &mut Threshold) -> Option<Break> {
    let taken = ranges[0].taken;
    let joined = threshold.union(ranges.iter().map(|range| range.lesser).collect())?;
    let gap = as_small(heap.plus(-(taken as i128)) - joined.last - joined.last)?;
    let least = as_small(joined.first)?;
    // To take nothing and split off nothing would be a move to the same heap.
    (least + taken > 0).then_some(Break { taken, least, gap })
}
