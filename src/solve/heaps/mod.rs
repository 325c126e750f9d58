//! Take-and-break games: one sweep from the small heaps up, which stops for good once a period is proved.
//!
//! A heap of `n` has about `n / 2` splits, so nearly all the work is to find the mex over those. [`sparse`] bounds the
//! mex from a few of them, and [`scan`] looks through the rest only until every value below that bound has turned up.

mod blocks;
mod marks;
mod scan;
mod sparse;

use std::cell::RefCell;

use super::mex_set::first_unmarked;
use super::periodic::{PeriodicSweep, next_look};
use crate::base::pages::reserve_array;
use crate::base::{Budget, Result, SequenceJournal};
use crate::theory::Nimber;
use crate::theory::period::{self, Period};
use crate::theory::rule::{Break, HeapRule};
use marks::{HeapMarks, VALUE_LIMIT, no_marks};
use scan::SplitScanner;
use sparse::SparseSpace;

/// Marks are read a word of bits at a time, so there are always at least this many.
const LEAST_BOUND: usize = 64;
/// The first splits show most of the values that any will, so they are marked without a look at what is wanted.
const MARKED_BLINDLY: usize = 64;
/// Those are marked in groups of this many, so that the loop is unrolled.
const GROUP: usize = 8;
/// With fewer heaps than this, no sparse space is looked for.
const FIRST_SPARSE_CHOICE: usize = 512;
/// Only this many of a rule's breaks have their rare splits marked by blocks.
const BREAKS_WITH_BLOCKS: usize = 4;

/// What a heap costs in ticks before its options, and how much of each kind of work makes one more tick.
const TICKS_PER_HEAP: usize = 4;
const RARE_SPLITS_PER_TICK: usize = 4;
const BLIND_SPLITS_PER_TICK: usize = 8;
const SCANNED_SPLITS_PER_TICK: usize = 16;

/// A take of the rule, with the heaps beside it valued once and for all.
struct ValuedTake {
    /// How many stones it takes, or 0 if it leaves nothing of the heap.
    taken: usize,
    /// The xor of the values of the heaps beside.
    beside: u16,
}

/// The value of a heap, and about how much work it was.
struct HeapValue {
    value: usize,
    ticks: usize,
}

pub(crate) struct HeapSweep {
    pub rule: HeapRule,
    takes: Vec<ValuedTake>,
    values: Vec<u16>,
    /// The values from the far end backwards, so that both parts of the splits can be read forwards.
    mirror: Vec<u16>,
    /// A power of two above every value, and so above the xor of any two.
    bound: usize,
    sparse: Option<SparseSpace>,
    scanner: SplitScanner,
    proved: Option<Period>,
    /// The lengths at which to look for a period, and for a sparse space, again.
    next_proof: usize,
    next_sparse_choice: usize,
    pub journal: SequenceJournal,
}

impl HeapSweep {
    /// Returns `None` if one of the `first` values, those of the heaps below [`HeapRule::from`], is too large.
    pub fn new(rule: HeapRule, first: &[u32]) -> Option<HeapSweep> {
        if first.iter().any(|&value| value as usize >= VALUE_LIMIT) {
            return None;
        }
        let values: Vec<u16> = first.iter().map(|&value| value as u16).collect();
        let greatest = values.iter().copied().max().unwrap_or(0);
        let takes = rule.takes.iter().map(|take| ValuedTake {
            taken: take.taken.unwrap_or(0),
            beside: take.beside.iter().fold(0, |all, &heap| all ^ values[heap]),
        });
        Some(HeapSweep {
            takes: takes.collect(),
            bound: (usize::from(greatest) + 1).next_power_of_two().max(LEAST_BOUND),
            next_proof: if rule.theorem().is_some() { 0 } else { usize::MAX },
            rule,
            values,
            mirror: vec![],
            sparse: None,
            scanner: SplitScanner::detect(),
            proved: None,
            next_sparse_choice: FIRST_SPARSE_CHOICE,
            journal: SequenceJournal::default(),
        })
    }

    pub fn bytes_held(&self) -> usize {
        size_of_val(&self.values[..]) + size_of_val(&self.mirror[..])
    }

    /// How the splits are being looked at, if there are any.
    pub fn technique(&self) -> Option<String> {
        if self.rule.breaks.is_empty() {
            return None;
        }
        let scan = self.scanner.name();
        Some(match &self.sparse {
            Some(sparse) => format!("{scan} and a sparse space of {} rare heaps", sparse.len()),
            None => scan.to_owned(),
        })
    }

    fn sweep(&mut self, heap: u64, marks: &mut HeapMarks, budget: &Budget) -> Result<Option<Nimber>> {
        while self.values.len() as u64 <= heap && self.proved.is_none() {
            let n = self.values.len();
            if n >= self.mirror.len() && !self.rule.breaks.is_empty() {
                self.grow_mirror(budget)?;
            }
            if n >= self.next_sparse_choice && !self.rule.breaks.is_empty() {
                self.sparse = SparseSpace::choose(&self.values, &self.rule.breaks, self.bound);
                self.next_sparse_choice = n + n / 2;
            }
            let HeapValue { value, ticks } = self.mex(n, marks);
            if value >= VALUE_LIMIT {
                return Ok(None);
            }
            budget.tick(ticks)?;
            budget.count_positions(1);
            self.push(value);
            if self.journal.is_due(self.values.len()) {
                self.exchange(budget)?;
            }
            if self.values.len() >= self.next_proof {
                self.try_proof(budget)?;
            }
        }
        Ok(self.known(heap))
    }

    /// Notes its new values in the cache, and takes any further ones from there.
    #[cold]
    fn exchange(&mut self, budget: &Budget) -> Result<()> {
        let further = self.journal.exchange(self.values.len(), |heap| self.values[heap].into(), budget)?;
        if !further.is_empty() {
            let greatest = further.append_to(&mut self.values, |value| value as u16);
            self.bound = self.bound.max((greatest as usize + 1).next_power_of_two());
            // These are made again if the sweep goes on.
            self.mirror = Vec::new();
            self.sparse = None;
            self.next_sparse_choice = FIRST_SPARSE_CHOICE;
        }
        Ok(())
    }

    fn grow_mirror(&mut self, budget: &Budget) -> Result<()> {
        const SPARE: usize = 64;
        let doubled = 2 * self.values.len();
        reserve_array(doubled, size_of::<u16>(), budget)?;
        self.mirror = vec![0; doubled + SPARE];
        for (slot, &value) in self.mirror.iter_mut().rev().zip(&self.values) {
            *slot = value;
        }
        Ok(())
    }

    fn push(&mut self, value: usize) {
        let n = self.values.len();
        self.values.push(value as u16);
        if let Some(slot) = self.mirror.iter_mut().nth_back(n) {
            *slot = value as u16;
        }
        if let Some(sparse) = &mut self.sparse {
            sparse.note(n, value as u16);
        }
        self.bound = self.bound.max((value + 1).next_power_of_two());
    }

    /// Looks for a period that the values so far prove, and decides when to look again.
    fn try_proof(&mut self, budget: &Budget) -> Result<()> {
        let count = self.values.len();
        reserve_array(count, size_of::<u16>(), budget)?;
        let needs = |period: &Period| self.rule.proof_length(period.start, period.length);
        let longest = if self.rule.breaks.is_empty() { count } else { count / 2 };

        let nearest = period::nearest(&self.values, longest);
        self.proved = nearest.filter(|period| needs(period) <= count);
        self.next_proof = next_look(count, nearest.map(|period| needs(&period)));
        Ok(())
    }

    /// The values of the lesser and of the greater part of each split of `n` by this break, in step.
    fn split_values(&self, n: usize, split: &Break) -> (&[u16], &[u16]) {
        let total = n - split.taken;
        let count = total.checked_sub(split.gap).map_or(0, |room| (room / 2 + 1).saturating_sub(split.least));
        if count == 0 {
            return (&[], &[]);
        }
        (&self.values[split.least..][..count], &backwards_from(total - split.least, &self.mirror)[..count])
    }

    /// Values `n`, which is the next heap.
    fn mex(&mut self, n: usize, marks: &mut HeapMarks) -> HeapValue {
        marks[..self.bound].fill(0);
        let mut ticks = TICKS_PER_HEAP + self.takes.len();
        // The rare splits come first, since their blocks write whole words, which is slow right after single marks.
        self.mark_rare_splits(n, marks);
        for &ValuedTake { taken, beside } in &self.takes {
            marks[usize::from(if taken == 0 { beside } else { self.values[n - taken] ^ beside })] = 1;
        }
        // No split of two common heaps has a common value, so the least one that is unmarked now bounds the mex.
        let mut ceiling = self.bound;
        if let Some(sparse) = &self.sparse {
            ceiling = sparse.first_unmarked_common(n, &marks[..self.bound]);
            ticks += sparse.len() * self.rule.breaks.len() / RARE_SPLITS_PER_TICK;
        }

        let blind = MARKED_BLINDLY.max(ceiling) / self.rule.breaks.len().max(1);
        let mut mex = first_unmarked(&marks[..ceiling]);
        for split in &self.rule.breaks {
            if mex == ceiling {
                return HeapValue { value: mex, ticks };
            }
            let (lesser, greater) = self.split_values(n, split);
            mark_groups(&lesser[..blind.min(lesser.len())], greater, marks);
            mex = first_unmarked(&marks[..ceiling]);
            ticks += blind / BLIND_SPLITS_PER_TICK;
        }

        // The least values are looked for first, and the next only if every one of those is there.
        let values_per_pass = self.scanner.values_per_pass(self.bound);
        let mut end = 0;
        while end <= mex && mex < ceiling {
            end = (mex + 1).next_multiple_of(values_per_pass).min(ceiling);
            for split in &self.rule.breaks {
                if mex < end {
                    let (lesser, greater) = self.split_values(n, split);
                    let marked = blind.min(lesser.len()) / GROUP * GROUP;
                    let scanned = self.scanner.find(&lesser[marked..], &greater[marked..], marks, end, self.bound);
                    ticks += scanned / SCANNED_SPLITS_PER_TICK;
                    mex = first_unmarked(&marks[..ceiling]);
                }
            }
        }
        HeapValue { value: mex, ticks }
    }

    /// Marks the splits of `n` that have a rare part, if there is a sparse space.
    #[inline(always)]
    fn mark_rare_splits(&mut self, n: usize, marks: &mut HeapMarks) {
        let Some(sparse) = &mut self.sparse else { return };
        let mut covered = [const { 0..0 }; BREAKS_WITH_BLOCKS];
        for (covered, split) in covered.iter_mut().zip(&self.rule.breaks) {
            *covered = sparse.mark_block(n - split.taken, split, &self.values, &mut marks[..self.bound]);
        }
        for (index, split) in self.rule.breaks.iter().enumerate() {
            let backwards = backwards_from(n - split.taken, &self.mirror);
            sparse.mark_rare_splits(backwards, split, covered.get(index).cloned().unwrap_or(0..0), marks);
        }
    }
}

impl PeriodicSweep for HeapSweep {
    fn theorem(&self) -> Option<&'static str> {
        self.rule.theorem()
    }

    fn proof_length(&self, start: usize, period: usize) -> usize {
        self.rule.proof_length(start, period)
    }

    fn period(&self) -> Option<Period> {
        self.proved
    }

    fn len(&self) -> usize {
        self.values.len()
    }

    fn swept(&self, heap: usize) -> Option<Nimber> {
        self.values.get(heap).map(|&value| value.into())
    }

    fn value(&mut self, heap: u64, budget: &Budget) -> Result<Option<Nimber>> {
        // A game may have thousands of instances, so their sweeps share one large array of marks.
        thread_local!(static MARKS: RefCell<Box<HeapMarks>> = RefCell::new(no_marks()));
        MARKS.with_borrow_mut(|marks| self.sweep(heap, marks, budget))
    }
}

/// The values from that of `heap` down to that of 0.
#[inline(always)]
fn backwards_from(heap: usize, mirror: &[u16]) -> &[u16] {
    &mirror[mirror.len() - 1 - heap..]
}

/// Marks the xors of the pairs of values, as far as they make whole groups.
#[inline(always)]
fn mark_groups(lesser: &[u16], greater: &[u16], marks: &mut HeapMarks) {
    for (lesser, greater) in lesser.as_chunks::<GROUP>().0.iter().zip(greater.as_chunks::<GROUP>().0) {
        for index in 0..GROUP {
            marks[usize::from(lesser[index] ^ greater[index])] = 1;
        }
    }
}
