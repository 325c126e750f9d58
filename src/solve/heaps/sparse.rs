//! Sparse space (Berlekamp; Gangolli and Plambeck, 1989).
//!
//! A heap is *common* if the parity of some bits of its value, and perhaps of its size, is odd, and otherwise *rare*.
//! Two common heaps never xor to a common value, so the few splits with a rare part show every common value.

use std::ops::Range;

use super::blocks::{BOUND, Block, RareHeaps, TOTALS};
use super::marks::HeapMarks;
use crate::solve::mex_set::ALL_MARKED;
use crate::theory::rule::Break;

/// A rare heap costs a scalar mark, and this many splits cost as much when they are scanned.
const SPLITS_PER_MARK: usize = 6;
/// A rare heap is kept in 32 bits, and this leaves room for those that come before the next choice of a space.
const MOST_HEAPS: usize = 1 << 30;
/// The tables of uncommon values reach this many times as far as the values do when the space is chosen.
const BOUND_GROWTH: usize = 4;
const KEPT_BLOCKS: usize = 4;
/// Below this size, a walk from the first rare heap is quicker than a binary search.
const SMALL_HEAP: usize = 8;
/// Rare splits are marked in groups of this many, so that the loop is unrolled.
const GROUP: usize = 4;

pub(super) struct SparseSpace {
    /// The bits of a value whose parity counts.
    mask: u16,
    /// The parity of the stones that every break takes, if the size of a heap counts too.
    taken_parity: Option<usize>,
    /// The rare heaps, ascending, and their values.
    heaps: Vec<u32>,
    values: Vec<u16>,
    /// For each parity that makes a value common, a 1 for each value that is then not common.
    uncommon: [Vec<u8>; 2],
    /// The latest blocks. Breaks that take different amounts share them.
    blocks: [Option<Block>; KEPT_BLOCKS],
}

/// The Walsh–Hadamard transform, in place. Entry `mask` becomes the sum of the `counts`, each negated if its index has
/// an odd number of bits in common with `mask`.
fn walsh_hadamard(counts: &mut [i64]) {
    for step in (0..counts.len().ilog2()).map(|bit| 1 << bit) {
        for low in (0..counts.len()).filter(|index| index & step == 0) {
            let sum = counts[low] + counts[low + step];
            counts[low + step] = counts[low] - counts[low + step];
            counts[low] = sum;
        }
    }
}

impl SparseSpace {
    /// The space that leaves the fewest rare heaps so far, if it pays. Any choice gives the right values.
    pub fn choose(values: &[u16], breaks: &[Break], bound: usize) -> Option<SparseSpace> {
        let parity = breaks[0].taken % 2;
        let size_may_count = breaks.iter().all(|split| split.taken % 2 == parity);
        // The lowest bit of an index stands for the size of a heap, and the others for its value.
        let mut balance = vec![0i64; 2 * bound];
        for (heap, &value) in values.iter().enumerate() {
            balance[usize::from(value) << 1 | (heap ^ parity) & 1] += 1;
        }
        // After this each entry is, for that mask, the rare heaps less the common ones.
        walsh_hadamard(&mut balance);
        let masks = (0..balance.len()).filter(|mask| size_may_count || mask & 1 == 0);
        let best = masks.min_by_key(|&mask| balance[mask])?;
        let rare = (values.len() as i64 + balance[best]) as usize / 2;
        if rare.saturating_mul(SPLITS_PER_MARK) >= values.len() / 2 || values.len() >= MOST_HEAPS {
            return None;
        }
        let mask = (best >> 1) as u16;
        let uncommon = [0, 1].map(|common_parity| {
            let is_uncommon = |value: u16| (value & mask).count_ones() % 2 != common_parity;
            (0..=u16::MAX).take(BOUND_GROWTH * bound).map(|value| u8::from(is_uncommon(value))).collect()
        });
        let mut space = SparseSpace {
            mask,
            taken_parity: (best & 1 == 1).then_some(parity),
            heaps: vec![],
            values: vec![],
            uncommon,
            blocks: Default::default(),
        };
        for (heap, &value) in values.iter().enumerate() {
            space.note(heap, value);
        }
        Some(space)
    }

    /// How many heaps are rare.
    pub fn len(&self) -> usize {
        self.heaps.len()
    }

    /// The parity of the masked bits that makes a value common for this heap.
    fn common_parity(&self, heap: usize) -> usize {
        1 ^ self.taken_parity.map_or(0, |parity| (heap ^ parity) & 1)
    }

    /// Takes in the next heap, which is kept if it is rare.
    pub fn note(&mut self, heap: usize, value: u16) {
        if (value & self.mask).count_ones() as usize % 2 != self.common_parity(heap) {
            self.heaps.push(heap as u32);
            self.values.push(value);
        }
    }

    /// Marks at once most of the splits of `total` that have a rare part, and returns which rare heaps that covered.
    #[inline(always)]
    pub fn mark_block(&mut self, total: usize, split: &Break, values: &[u16], marks: &mut [u8]) -> Range<usize> {
        if split.gap > 0 || marks.len() > BOUND {
            return 0..0;
        }
        let first_total = total - total % TOTALS;
        let slot = &mut self.blocks[(total / TOTALS + 2 * split.least) % KEPT_BLOCKS];
        slot.take_if(|block| block.first_total != first_total || block.least_part != split.least);
        let rare = RareHeaps { heaps: &self.heaps, values: &self.values };
        let block = slot.get_or_insert_with(|| Block::new(first_total, split.least, rare, values, marks.len()));
        block.mark(total, marks);
        block.covered.clone()
    }

    /// Marks the splits with a rare part that is not `covered`. `backwards` holds the values from their total down to
    /// 0.
    #[inline(always)]
    pub fn mark_rare_splits(&self, backwards: &[u16], split: &Break, covered: Range<usize>, marks: &mut HeapMarks) {
        let total = backwards.len() - 1;
        let Some(room) = total.checked_sub(split.gap) else { return };
        // The lesser part of a split is below this.
        let lesser_end = room / 2 + 1;
        if lesser_end <= split.least {
            return;
        }
        // Rare heaps soon stop coming, so the bounds nearly always lie past the last or near the first.
        let count_below = |heap: usize| match self.heaps.last() {
            Some(&last) if heap > last as usize => self.heaps.len(),
            _ if heap < SMALL_HEAP => self.heaps.iter().take_while(|&&rare| (rare as usize) < heap).count(),
            _ => self.heaps.partition_point(|&rare| (rare as usize) < heap),
        };
        let first = count_below(split.least);
        let end = count_below(total + 1 - split.least);
        // Only a break with no gap has blocks. With a gap, the heaps near half the total are no part of any split.
        let left_out = if covered.is_empty() {
            count_below(lesser_end)..count_below(lesser_end.max(total + 1 - lesser_end))
        } else {
            covered
        };
        for range in [first..left_out.start, left_out.end..end] {
            let heaps = &self.heaps[range.clone()];
            let values = &self.values[range];
            assert!(heaps.last().is_none_or(|&last| last as usize <= total));
            #[allow(unsafe_code)]
            // SAFETY: `note` is given heaps in ascending order, and the last of these has just been seen to be in
            // range.
            let other_part = |heap: u32| unsafe { *backwards.get_unchecked(heap as usize) };
            let (heap_groups, last_heaps) = heaps.as_chunks::<GROUP>();
            let (value_groups, last_values) = values.as_chunks::<GROUP>();
            for (heaps, values) in heap_groups.iter().zip(value_groups) {
                for index in 0..GROUP {
                    marks[usize::from(other_part(heaps[index]) ^ values[index])] = 1;
                }
            }
            for (&heap, &value) in last_heaps.iter().zip(last_values) {
                marks[usize::from(other_part(heap) ^ value)] = 1;
            }
        }
    }

    /// The least value that is common for heap `n` and not marked, or else the number of `marks`.
    pub fn first_unmarked_common(&self, n: usize, marks: &[u8]) -> usize {
        let uncommon = &self.uncommon[self.common_parity(n)];
        let words = marks.as_chunks::<8>().0.iter().zip(uncommon.as_chunks::<8>().0);
        let mut gaps = words.map(|(&a, &b)| (u64::from_le_bytes(a) | u64::from_le_bytes(b)) ^ ALL_MARKED).enumerate();
        gaps.find(|&(_, gaps)| gaps != 0)
            .map_or(marks.len(), |(index, gaps)| 8 * index + gaps.trailing_zeros() as usize / 8)
    }
}
