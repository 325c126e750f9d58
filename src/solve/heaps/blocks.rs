//! The splits with a rare part, for a block of consecutive totals at once.
//!
//! The other parts of those splits are consecutive heaps, so one read serves the whole block. While a set of values is
//! one or two words, a vector also holds the sets of several totals.

use std::ops::Range;

/// How many totals make a block. A rare heap must be at least this large to be covered, so that its other parts are all
/// known when the block begins.
pub(super) const TOTALS: usize = 16;
/// Values must be below this, so that the marks of a block have indexes of 16 bits.
pub(super) const BOUND: usize = (1 << 16) / TOTALS;
/// The most words that a set of values may take as bits.
const MOST_WORDS: usize = 2;
/// For how many rare heaps the places of the marks are worked out before any is used.
const HEAPS_PER_ROUND: usize = 32;

/// For each word of a set of values, that word of the set of each total.
type BitSets = [[u64; TOTALS]; MOST_WORDS];

/// Some rare heaps, ascending, and their values.
#[derive(Clone, Copy)]
pub(super) struct RareHeaps<'a> {
    pub heaps: &'a [u32],
    pub values: &'a [u16],
}

/// The values of the splits of each total.
enum SplitValues {
    Bits(Box<BitSets>),
    /// A row of marks for each total.
    MarkRows(Vec<u8>),
}

pub(super) struct Block {
    pub first_total: usize,
    /// The least part that a split may have.
    pub least_part: usize,
    /// Which of the rare heaps it covers.
    pub covered: Range<usize>,
    splits: SplitValues,
}

impl Block {
    /// The block of the splits that have one of the `rare` heaps as a part. The `values` of all heaps are below
    /// `bound`, a power of two.
    pub fn new(first_total: usize, least_part: usize, rare: RareHeaps, values: &[u16], bound: usize) -> Block {
        let count_below = |heap: usize| rare.heaps.partition_point(|&rare| (rare as usize) < heap);
        let start = count_below(least_part.max(TOTALS));
        let covered = start..count_below((first_total + 1).saturating_sub(least_part)).max(start);
        let rare = RareHeaps { heaps: &rare.heaps[covered.clone()], values: &rare.values[covered.clone()] };
        let splits = if bound > 64 * MOST_WORDS {
            SplitValues::MarkRows(mark_rows(bound, first_total, rare, values))
        } else {
            SplitValues::Bits(Box::new(bit_sets(bound, first_total, rare, values)))
        };
        Block { first_total, least_part, covered, splits }
    }

    /// Marks the values of the splits of `total`.
    #[inline(always)]
    pub fn mark(&self, total: usize, marks: &mut [u8]) {
        match &self.splits {
            SplitValues::Bits(sets) => {
                for (words, marks) in sets.iter().zip(marks.as_chunks_mut::<64>().0) {
                    mark_bits(words[total % TOTALS], marks);
                }
            }
            SplitValues::MarkRows(rows) => {
                let width = rows.len() / TOTALS;
                for (mark, found) in marks.iter_mut().zip(&rows[width * (total % TOTALS)..][..width]) {
                    *mark |= found;
                }
            }
        }
    }
}

/// For each byte, its bits as eight bytes.
static SPREAD: [u64; 256] = {
    let mut spread = [0; 256];
    let mut byte = 1;
    while byte < 256 {
        spread[byte] = spread[byte / 2] << 8 | byte as u64 & 1;
        byte += 1;
    }
    spread
};

/// Sets the mark of each of the `bits`, eight at a time.
#[inline(always)]
fn mark_bits(bits: u64, marks: &mut [u8; 64]) {
    let bytes = bits.to_le_bytes();
    let marks = marks.as_chunks_mut::<8>().0;
    for index in 0..8 {
        marks[index] = (u64::from_le_bytes(marks[index]) | SPREAD[usize::from(bytes[index])]).to_le_bytes();
    }
}

/// The values of the splits as a row of `bound` marks for each total.
fn mark_rows(bound: usize, first_total: usize, rare: RareHeaps, values: &[u16]) -> Vec<u8> {
    let mut marks = vec![0; TOTALS * bound];
    let row_starts: [u16; TOTALS] = std::array::from_fn(|total| (total * bound) as u16);
    let last = marks.len() - 1;
    let all = &mut marks[..=last];
    // Many places are worked out before any is used, since to read a vector back just after it was written is slow.
    let mut places = [[0; TOTALS]; HEAPS_PER_ROUND];
    for (heaps, rare_values) in rare.heaps.chunks(HEAPS_PER_ROUND).zip(rare.values.chunks(HEAPS_PER_ROUND)) {
        for ((places, &heap), &value) in places.iter_mut().zip(heaps).zip(rare_values) {
            let others = &values[first_total - heap as usize..][..TOTALS];
            *places = std::array::from_fn(|total| (others[total] ^ value ^ row_starts[total]) & last as u16);
        }
        for &place in places[..heaps.len()].as_flattened() {
            #[allow(unsafe_code)]
            // SAFETY: the place has no bit that `last` lacks, so it is at most `last`, which is the last index.
            unsafe {
                *all.get_unchecked_mut(usize::from(place)) = 1;
            }
        }
    }
    marks
}

/// The values of the splits as bits, by the best instructions that the processor has.
#[inline(always)]
fn bit_sets(bound: usize, first_total: usize, rare: RareHeaps, values: &[u16]) -> BitSets {
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has just been seen to have AVX2.
        return unsafe { bit_sets_avx2(bound, first_total, rare, values) };
    }
    portable_bit_sets(bound, first_total, rare, values)
}

/// [`portable_bit_sets`], compiled with vector shifts.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn bit_sets_avx2(bound: usize, first_total: usize, rare: RareHeaps, values: &[u16]) -> BitSets {
    portable_bit_sets(bound, first_total, rare, values)
}

#[inline(always)]
fn portable_bit_sets(bound: usize, first_total: usize, rare: RareHeaps, values: &[u16]) -> BitSets {
    if bound <= 64 {
        first_words::<1>(first_total, rare, values)
    } else {
        first_words::<MOST_WORDS>(first_total, rare, values)
    }
}

/// Fills in the first `WORDS` words of each set.
#[inline(always)]
fn first_words<const WORDS: usize>(first_total: usize, rare: RareHeaps, values: &[u16]) -> BitSets {
    let mut sets = [[0; TOTALS]; MOST_WORDS];
    for (word, sets) in sets.iter_mut().enumerate().take(WORDS) {
        for (&heap, &value) in rare.heaps.iter().zip(rare.values) {
            let others = &values[first_total - heap as usize..][..TOTALS];
            for total in 0..TOTALS {
                // A value of another word comes out as 64 or more, for which a vector shift yields 0 by itself.
                let bit = u64::from(others[total] ^ value ^ (64 * word as u16));
                sets[total] |= if bit < 64 { 1 << bit } else { 0 };
            }
        }
    }
    sets
}
