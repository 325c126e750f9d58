//! Sparse space (Berlekamp; Gangolli and Plambeck, 1989).
//!
//! A heap is *common* if the parity of some bits of its value, and perhaps of its size, is odd, and otherwise *rare*.
//! Two common heaps never xor to a common value, so the few splits with a rare part show every common value.

use std::ops::Range;

use super::Marks;
use super::blocks::{BOUND, Block, TOTALS};
use crate::theory::rule::Break;

/// A rare heap costs a scalar mark, and this many splits cost as much when they are scanned.
const SPLITS_PER_MARK: usize = 6;

pub(super) struct SparseSpace {
    mask: u16,
    /// The parity that every break takes, if the size of a heap counts too.
    taken_parity: Option<usize>,
    /// The rare heaps, ascending, and their values.
    heaps: Vec<u32>,
    values: Vec<u16>,
    /// For each parity that makes a value common, all ones at the values that are not.
    uncommon: [Vec<u8>; 2],
    /// The latest ones, which breaks that take different amounts share.
    blocks: [Option<Block>; 4],
}

impl SparseSpace {
    /// The classing that leaves the fewest rare heaps so far, if it pays. Any choice gives the right values.
    pub fn choose(values: &[u16], breaks: &[Break], bound: usize) -> Option<SparseSpace> {
        let parity = breaks[0].taken % 2;
        let sizes_count = breaks.iter().all(|split| split.taken % 2 == parity);
        // After the Walsh–Hadamard transform each entry is, for that mask, the rare heaps less the common ones.
        let mut balance = vec![0i64; 2 * bound];
        values
            .iter()
            .enumerate()
            .for_each(|(heap, &value)| balance[usize::from(value) << 1 | (heap ^ parity) & 1] += 1);
        for step in (0..balance.len().ilog2()).map(|bit| 1 << bit) {
            for low in (0..balance.len()).filter(|index| index & step == 0) {
                (balance[low], balance[low + step]) =
                    (balance[low] + balance[low + step], balance[low] - balance[low + step]);
            }
        }
        let best = (0..balance.len()).filter(|mask| sizes_count || mask & 1 == 0).min_by_key(|&mask| balance[mask])?;
        let rare = (values.len() as i64 + balance[best]) as usize / 2;
        (rare * SPLITS_PER_MARK < values.len() / 2 && values.len() < 1 << 30).then_some(())?;
        let mask = (best >> 1) as u16;
        let uncommon = [0, 1].map(|odd| {
            (0..=u16::MAX).take(4 * bound).map(|value| u8::from((value & mask).count_ones() % 2 != odd)).collect()
        });
        let mut space = SparseSpace {
            mask,
            taken_parity: (best & 1 == 1).then_some(parity),
            heaps: vec![],
            values: vec![],
            uncommon,
            blocks: Default::default(),
        };
        values.iter().enumerate().for_each(|(heap, &value)| space.note(heap, value));
        Some(space)
    }

    pub fn len(&self) -> usize {
        self.heaps.len()
    }

    /// The parity of the masked bits that makes a value common for this heap.
    fn common_parity(&self, heap: usize) -> usize {
        1 ^ self.taken_parity.map_or(0, |parity| (heap ^ parity) & 1)
    }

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
        let (splits, slot) =
            ((total - total % TOTALS, split.least), &mut self.blocks[(total / TOTALS + 2 * split.least) % 4]);
        slot.take_if(|block| block.splits != splits);
        let block = slot.get_or_insert_with(|| Block::new(splits, (&self.heaps, &self.values), values, marks.len()));
        block.mark(total, marks);
        block.covered.clone()
    }

    /// Marks the splits with a rare part that is not `covered`. `backwards` holds the values from their total down to 0.
    #[inline(always)]
    pub fn mark_rare_splits(&self, backwards: &[u16], split: &Break, covered: Range<usize>, marks: &mut Marks) {
        let (total, count) = (backwards.len() - 1, self.heaps.len());
        // Rare heaps soon stop coming, so the bounds nearly always lie past the last or near the first.
        let below = |heap: usize| match self.heaps.last() {
            Some(&last) if heap > last as usize => count,
            _ if heap < 8 => self.heaps.iter().take_while(|&&rare| (rare as usize) < heap).count(),
            _ => self.heaps.partition_point(|&rare| (rare as usize) < heap),
        };
        let Some(lesser_end) = total.checked_sub(split.gap).map(|room| room / 2 + 1).filter(|&end| end > split.least)
        else {
            return;
        };
        let (first, end) = (below(split.least), below(total + 1 - split.least));
        let left_out =
            if covered.is_empty() { below(lesser_end)..below(lesser_end.max(total + 1 - lesser_end)) } else { covered };
        for range in [first..left_out.start, left_out.end..end] {
            let (heaps, values) = (&self.heaps[range.clone()], &self.values[range]);
            assert!(heaps.last().is_none_or(|&last| last as usize <= total));
            #[allow(unsafe_code)]
            // SAFETY: `note` is given heaps in ascending order, and the last of these has just been seen to be in range.
            let other = |heap: u32| unsafe { *backwards.get_unchecked(heap as usize) };
            let ((heap_groups, last_heaps), (value_groups, last_values)) =
                (heaps.as_chunks::<4>(), values.as_chunks::<4>());
            for (heaps, values) in heap_groups.iter().zip(value_groups) {
                for index in 0..4 {
                    marks[usize::from(other(heaps[index]) ^ values[index])] = 1;
                }
            }
            last_heaps.iter().zip(last_values).for_each(|(&heap, &value)| marks[usize::from(other(heap) ^ value)] = 1);
        }
    }

    /// The least value that is common for heap `n` and not marked, or else the number of `marks`.
    pub fn first_unmarked_common(&self, n: usize, marks: &[u8]) -> usize {
        let uncommon = &self.uncommon[self.common_parity(n)];
        let words = marks.as_chunks::<8>().0.iter().zip(uncommon.as_chunks::<8>().0);
        let mut gaps =
            words.map(|(&a, &b)| (u64::from_le_bytes(a) | u64::from_le_bytes(b)) ^ (u64::MAX / 0xff)).enumerate();
        gaps.find(|&(_, gaps)| gaps != 0)
            .map_or(marks.len(), |(index, gaps)| 8 * index + gaps.trailing_zeros() as usize / 8)
    }
}
