//! The shapes of rule that have a method of their own.

/// An option of a heap of `n`: what is left after `taken` stones, if anything, beside some heaps of fixed sizes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Take {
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
    /// The theorem that can prove a period, if the rule meets the conditions of one.
    pub fn theorem(&self) -> Option<&'static str> {
        match &self.breaks[..] {
            [] => Some("the periodicity theorem for subtraction games"),
            breaks => breaks.iter().all(|split| split.gap == 0).then_some("the Guy–Smith theorem"),
        }
    }

    /// How many values from heap 0 on must show `period` from `start` for it to hold for ever.
    ///
    /// With `t` the most that a move takes: a subtraction game's last `t` values fix the next. With splits, a heap of
    /// `2 start + 2 period + t` or more has in each split a part that can lose one period (Guy and Smith, 1956).
    pub fn proof_length(&self, start: usize, period: usize) -> usize {
        let most =
            self.takes.iter().filter_map(|take| take.taken).chain(self.breaks.iter().map(|split| split.taken)).max();
        let least = self.breaks.iter().map(|split| split.least.max(1)).max();
        let reach = least.map_or(start, |least| 2 * start.max(least) + period) + most.unwrap_or(0).max(1);
        reach.max(self.from) + period
    }
}

/// The options `state - k × direction` for `k` from `nearest` to `farthest`, as far as no coordinate is negative.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub direction: Vec<usize>,
    pub nearest: usize,
    pub farthest: usize,
}
