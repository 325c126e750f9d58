//! Coupled games: several kinds of heap, whose moves take from one and break it into others.

use super::rule::{SUBTRACTION_THEOREM, proof_length};

/// A heap of one of the kinds, which are numbered from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct KindHeap<Size = usize> {
    pub kind: usize,
    pub size: Size,
}

/// An option of a heap of `n`: what is left of it, if anything, beside some heaps of fixed sizes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct KindTake {
    pub rest: Option<Rest>,
    pub beside: Vec<KindHeap>,
}

/// A heap of `n - taken`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rest {
    pub kind: usize,
    pub taken: usize,
}

/// Every split of `n - taken` into two heaps of the kinds of the `least`, and no smaller than those.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct KindSplit {
    pub taken: usize,
    pub least: [KindHeap; 2],
}

/// The moves of the large heaps of one kind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct KindRule {
    pub takes: Vec<KindTake>,
    pub splits: Vec<KindSplit>,
}

/// Coupled games, as they are for every heap from `from` on.
#[derive(Clone, Debug)]
pub(crate) struct CoupledRule {
    pub from: usize,
    pub kinds: Vec<KindRule>,
}

impl KindRule {
    /// The options of a `heap`. Splits whose lesser part is above `largest_lesser` are left out.
    pub fn options(&self, heap: i64, largest_lesser: i64) -> impl Iterator<Item = Vec<KindHeap<i64>>> {
        let takes = self.takes.iter().map(move |take| {
            let rest = take.rest.map(|Rest { kind, taken }| KindHeap { kind, size: heap - taken as i64 });
            take.beside
                .iter()
                .map(|&KindHeap { kind, size }| KindHeap { kind, size: size as i64 })
                .chain(rest)
                .collect()
        });
        let sides = self
            .splits
            .iter()
            .flat_map(|split| [(split.taken, split.least), (split.taken, [split.least[1], split.least[0]])]);
        let splits = sides.flat_map(move |(taken, [lesser, greater])| {
            let total = heap - taken as i64;
            let last = (total / 2).min(total - greater.size as i64).min(largest_lesser);
            (lesser.size as i64..=last).map(move |size| {
                vec![KindHeap { kind: lesser.kind, size }, KindHeap { kind: greater.kind, size: total - size }]
            })
        });
        takes.chain(splits)
    }

    /// The kinds to which it can move with no stone lost.
    fn of_equal_size(&self) -> impl Iterator<Item = usize> {
        let by_takes =
            self.takes.iter().filter_map(|take| take.rest).filter(|rest| rest.taken == 0).map(|rest| rest.kind);
        let whole = self.splits.iter().filter(|split| split.taken == 0).map(|split| split.least);
        let by_splits =
            whole.flat_map(|[a, b]| [[a, b], [b, a]]).filter(|[other, _]| other.size == 0).map(|[_, own]| own.kind);
        by_takes.chain(by_splits)
    }
}

impl CoupledRule {
    /// The kinds in an order in which each heap comes after its options of the same size, unless those form a cycle.
    pub fn order(&self) -> Option<Vec<usize>> {
        let mut order = Vec::new();
        let mut is_placed = vec![false; self.kinds.len()];
        while order.len() < self.kinds.len() {
            let is_ready =
                |&kind: &usize| !is_placed[kind] && self.kinds[kind].of_equal_size().all(|other| is_placed[other]);
            let next = (0..self.kinds.len()).find(is_ready)?;
            is_placed[next] = true;
            order.push(next);
        }
        Some(order)
    }

    pub fn has_splits(&self) -> bool {
        self.kinds.iter().any(|kind| !kind.splits.is_empty())
    }

    pub fn theorem(&self) -> &'static str {
        if self.has_splits() { "the Guy–Smith theorem for coupled games" } else { SUBTRACTION_THEOREM }
    }

    /// How many heaps of every kind must show one `period` from `start` for it to hold for ever.
    ///
    /// It is the bound for one game. That argument only lets a part lose or gain one period, which keeps its value
    /// whatever its kind, if all the kinds have the period.
    pub fn proof_length(&self, start: usize, period: usize) -> usize {
        let splits = || self.kinds.iter().flat_map(|kind| &kind.splits);
        let by_takes = self.kinds.iter().flat_map(|kind| &kind.takes).filter_map(|take| Some(take.rest?.taken));
        let taken = by_takes.chain(splits().map(|split| split.taken));
        proof_length(self.from, taken, splits().flat_map(|split| split.least).map(|part| part.size), start, period)
    }
}
