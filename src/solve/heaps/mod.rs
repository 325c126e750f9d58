//! Take-and-break games: one sweep from the small heaps up, which stops for good once a period is proved.

mod blocks;
mod scan;
mod sparse;

use std::cell::RefCell;

use super::mex_set::first_unmarked;
use crate::base::{Budget, Result};
use crate::theory::Nimber;
use crate::theory::period::{self, Period};
use crate::theory::rule::{Break, HeapRule};
use scan::Scanner;
use sparse::SparseSpace;

/// 1 for each value that an option has. Any 16 bits index it, so no bound is checked.
type Marks = [u8; 1 << 16];

/// Values stay below this, so that the xor of two fits 16 bits.
const VALUE_LIMIT: usize = 1 << 15;
/// The first splits show most of the values that any will, so they are marked without a look at what is wanted.
const MARKED_BLINDLY: usize = 64;

pub(crate) struct HeapSweep {
    pub rule: HeapRule,
    /// For each take: how many stones, or 0 if none is left; and the xor of the heaps beside.
    takes: Vec<(usize, u16)>,
    values: Vec<u16>,
    /// The values from the far end backwards, so that both parts of the splits can be read forwards.
    mirror: Vec<u16>,
    /// A power of two above every value, and so above the xor of any two.
    bound: usize,
    sparse: Option<SparseSpace>,
    scanner: Scanner,
    proved: Option<Period>,
    /// The lengths at which to look for a period, and for a sparse space, again.
    next_proof: usize,
    next_sparse_choice: usize,
}

impl HeapSweep {
    /// `None` if one of the `first` values, those of the heaps below [`HeapRule::from`], is too large.
    pub fn new(rule: HeapRule, first: &[Nimber]) -> Option<HeapSweep> {
        let values: Vec<u16> = first
            .iter()
            .map(|&value| (value < VALUE_LIMIT as Nimber).then_some(value as u16))
            .collect::<Option<_>>()?;
        let takes = rule
            .takes
            .iter()
            .map(|take| (take.taken.unwrap_or(0), take.beside.iter().fold(0, |all, &heap| all ^ values[heap])));
        Some(HeapSweep {
            takes: takes.collect(),
            bound: (usize::from(values.iter().fold(63, |all, value| all | value)) + 1).next_power_of_two(),
            next_proof: if rule.theorem().is_some() { 0 } else { usize::MAX },
            rule,
            values,
            mirror: vec![],
            sparse: None,
            scanner: Scanner::detect(),
            proved: None,
            next_sparse_choice: 512,
        })
    }

    pub fn period(&self) -> Option<Period> {
        self.proved
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn bytes_held(&self) -> usize {
        2 * (self.values.len() + self.mirror.len())
    }

    /// How the splits are being looked at, if there are any.
    pub fn technique(&self) -> Option<String> {
        let sparse = self
            .sparse
            .as_ref()
            .map_or(String::new(), |sparse| format!(" and a sparse space of {} rare heaps", sparse.len()));
        (!self.rule.breaks.is_empty()).then(|| format!("{}{sparse}", self.scanner.name()))
    }

    /// The value of a heap that has been swept, or of any once a period is proved.
    #[inline]
    pub fn known(&self, heap: u64) -> Option<Nimber> {
        let index = match self.proved {
            Some(period) => period.fold(heap),
            None => usize::try_from(heap).ok()?,
        };
        self.values.get(index).map(|&value| value.into())
    }

    /// `None` if the values outgrow the sweep before they reach this heap.
    pub fn value(&mut self, heap: u64, budget: &Budget) -> Result<Option<Nimber>> {
        thread_local!(static MARKS: RefCell<Box<Marks>> = RefCell::new(Box::new([0; 1 << 16])));
        MARKS.with_borrow_mut(|marks| self.sweep(heap, marks, budget))
    }

    fn sweep(&mut self, heap: u64, marks: &mut Marks, budget: &Budget) -> Result<Option<Nimber>> {
        while self.values.len() as u64 <= heap && self.proved.is_none() {
            let n = self.values.len();
            if n >= self.mirror.len() && !self.rule.breaks.is_empty() {
                budget.reserve(4 * n)?;
                self.mirror = vec![0; 2 * n + 64];
                self.mirror.iter_mut().rev().zip(&self.values).for_each(|(slot, &value)| *slot = value);
            }
            if n >= self.next_sparse_choice && !self.rule.breaks.is_empty() {
                (self.sparse, self.next_sparse_choice) =
                    (SparseSpace::choose(&self.values, &self.rule.breaks, self.bound), n + n / 2);
            }
            let (value, work) = self.mex(n, marks);
            if value >= VALUE_LIMIT {
                return Ok(None);
            }
            budget.tick(work)?;
            budget.count_positions(1);
            self.push(value);
            if self.values.len() >= self.next_proof {
                self.try_proof(budget)?;
            }
        }
        Ok(self.known(heap))
    }

    fn push(&mut self, value: usize) {
        let n = self.values.len();
        self.values.push(value as u16);
        self.mirror.iter_mut().nth_back(n).into_iter().for_each(|slot| *slot = value as u16);
        self.sparse.iter_mut().for_each(|sparse| sparse.note(n, value as u16));
        self.bound = self.bound.max((value + 1).next_power_of_two());
    }

    fn try_proof(&mut self, budget: &Budget) -> Result<()> {
        let count = self.values.len();
        budget.reserve(2 * count)?;
        let needs = |period: &Period| self.rule.proof_length(period.start, period.length);
        let longest = if self.rule.breaks.is_empty() { count } else { count / 2 };
        // A multiple of the least period starts where it does and needs more, so the least comes first.
        let nearest = period::candidates(&self.values, longest).min_by_key(|period| period.start + period.length);
        self.proved = nearest.filter(|period| needs(period) <= count);
        self.next_proof =
            nearest.map_or(usize::MAX, |period| needs(&period)).clamp(count + count / 32 + 1, count + count / 4 + 1);
        Ok(())
    }

    /// The two parts of each split of `n` by this break, in step.
    fn halves(&self, n: usize, split: &Break) -> (&[u16], &[u16]) {
        let total = n - split.taken;
        let count = total.checked_sub(split.gap).map_or(0, |room| (room / 2 + 1).saturating_sub(split.least));
        if count == 0 {
            return (&[], &[]);
        }
        (&self.values[split.least..][..count], &self.mirror[self.mirror.len() - 1 - (total - split.least)..][..count])
    }

    /// The value of the next heap, and about how much work it was.
    fn mex(&mut self, n: usize, marks: &mut Marks) -> (usize, usize) {
        marks[..self.bound].fill(0);
        let mut work = 4 + self.takes.len();
        // No split of two common heaps has a common value, so the least that is unmarked now bounds the mex.
        let mut ceiling = self.bound;
        if let Some(sparse) = &mut self.sparse {
            // The blocks write whole words, which is slow right after single marks.
            let mut covered = [const { 0..0 }; 4];
            for (covered, split) in covered.iter_mut().zip(&self.rule.breaks) {
                *covered = sparse.mark_block(n - split.taken, split, &self.values, &mut marks[..self.bound]);
            }
            for (index, split) in self.rule.breaks.iter().enumerate() {
                let backwards = &self.mirror[self.mirror.len() - 1 - (n - split.taken)..];
                sparse.mark_rare_splits(backwards, split, covered.get(index).cloned().unwrap_or(0..0), marks);
            }
        }
        for &(taken, beside) in &self.takes {
            marks[usize::from(if taken == 0 { beside } else { self.values[n - taken] ^ beside })] = 1;
        }
        if let Some(sparse) = &self.sparse {
            ceiling = sparse.first_unmarked_common(n, &marks[..self.bound]);
            work += sparse.len() * self.rule.breaks.len() / 4;
        }
        let blind = MARKED_BLINDLY.max(ceiling) / self.rule.breaks.len().max(1);
        let mut mex = first_unmarked(&marks[..ceiling]);
        for split in &self.rule.breaks {
            if mex == ceiling {
                return (mex, work);
            }
            let (lesser, greater) = self.halves(n, split);
            for (lesser, greater) in
                lesser[..blind.min(lesser.len())].as_chunks::<8>().0.iter().zip(greater.as_chunks::<8>().0)
            {
                (0..8).for_each(|index| marks[usize::from(lesser[index] ^ greater[index])] = 1);
            }
            (mex, work) = (first_unmarked(&marks[..ceiling]), work + blind / 8);
        }
        // The least values are looked for first, and the next only if every one of those is there.
        let (reach, mut end) = (self.scanner.reach(self.bound), 0);
        while end <= mex && mex < ceiling {
            end = (mex + 1).next_multiple_of(reach).min(ceiling);
            for split in &self.rule.breaks {
                if mex < end {
                    let (lesser, greater) = self.halves(n, split);
                    let blind = blind.min(lesser.len()) / 8 * 8;
                    work += self.scanner.find(&lesser[blind..], &greater[blind..], marks, end, self.bound) / 16;
                    mex = first_unmarked(&marks[..ceiling]);
                }
            }
        }
        (mex, work)
    }
}
