//! The shapes of rule that have a method of their own: take-and-break rules, and runs along lines.

pub(crate) const SUBTRACTION_THEOREM: &str = "the periodicity theorem for subtraction games";

/// An option of a heap of `n`: what is left after `taken` stones, if anything, beside some heaps of fixed sizes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Take {
    /// `None` if the option has no heap whose size depends on `n`.
    pub taken: Option<usize>,
    pub beside: Vec<usize>,
}

/// The options `a + b` of a heap of `n` with `a + b = n - taken`, `a >= least` and `b - a >= gap`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Break {
    pub taken: usize,
    pub least: usize,
    pub gap: usize,
}

/// A take-and-break game, as it is for every heap from `from` on. Every option is of smaller heaps.
#[derive(Clone, Debug)]
pub(crate) struct HeapRule {
    pub from: usize,
    pub takes: Vec<Take>,
    pub breaks: Vec<Break>,
}

impl HeapRule {
    /// The options of a `heap` of at least `from`, each as its heaps in ascending order. Splits whose lesser part is
    /// above `largest_lesser` are left out.
    pub fn options(&self, heap: i64, largest_lesser: i64) -> impl Iterator<Item = Vec<i64>> {
        let takes = self.takes.iter().map(move |take| {
            let mut heaps: Vec<i64> = take.beside.iter().map(|&size| size as i64).collect();
            heaps.extend(take.taken.map(|taken| heap - taken as i64));
            heaps.sort_unstable();
            heaps
        });
        let splits = self.breaks.iter().flat_map(move |split| {
            let total = heap - split.taken as i64;
            let last = (total - split.gap as i64).div_euclid(2).min(largest_lesser);
            (split.least as i64..=last).map(move |lesser| vec![lesser, total - lesser])
        });
        takes.chain(splits)
    }

    /// The theorem that can prove a period, if the rule meets the conditions of one.
    pub fn theorem(&self) -> Option<&'static str> {
        if self.breaks.is_empty() {
            Some(SUBTRACTION_THEOREM)
        } else if self.breaks.iter().all(|split| split.gap == 0) {
            Some("the Guy–Smith theorem")
        } else {
            None
        }
    }

    /// See [`proof_length`].
    pub fn proof_length(&self, start: usize, period: usize) -> usize {
        let by_takes = self.takes.iter().filter_map(|take| take.taken);
        let taken = by_takes.chain(self.breaks.iter().map(|split| split.taken));
        proof_length(self.from, taken, self.breaks.iter().map(|split| split.least), start, period)
    }
}

/// How many values from heap 0 on must show `period` from `start` for it to hold for ever, in a rule that holds `from`
/// some heap on, whose moves have `taken` these amounts, and whose splits have these `least_parts`.
///
/// With `t` the most that a move takes: a subtraction game's last `t` values fix the next. With splits, a heap of
/// `2 start + 2 period + t` or more has in each split a part that can lose one period (Guy and Smith, 1956).
pub(super) fn proof_length(
    from: usize,
    taken: impl Iterator<Item = usize>,
    least_parts: impl Iterator<Item = usize>,
    start: usize,
    period: usize,
) -> usize {
    let most_taken = taken.max().unwrap_or(0).max(1);
    // From this heap on, the period of a heap follows from that of the smaller ones.
    let induction_start = match least_parts.max() {
        Some(least_part) => 2 * start.max(least_part).max(1) + period + most_taken,
        None => start + most_taken,
    };
    induction_start.max(from) + period
}

/// The options `state - k × direction` for `k` from `nearest` to `farthest`, as far as no coordinate is negative.
#[derive(Clone, Debug)]
pub(crate) struct LineRun {
    pub direction: Vec<u64>,
    pub nearest: u64,
    /// `i64::MAX` if only the edge of the board ends the run.
    pub farthest: u64,
}

impl LineRun {
    /// The states that this run reaches from `state`, nearest first.
    pub fn options(&self, state: &[i64]) -> impl Iterator<Item = Vec<i64>> {
        (self.nearest..=self.farthest).map_while(move |distance| {
            let coordinate = |(&at, &step): (&i64, &u64)| {
                let moved = i64::try_from(step.checked_mul(distance)?).ok()?;
                (moved <= at).then_some(at - moved)
            };
            state.iter().zip(&self.direction).map(coordinate).collect()
        })
    }
}
