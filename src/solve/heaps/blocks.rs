//! The splits with a rare part, for a block of consecutive totals at once.
//!
//! The other parts of those splits are consecutive heaps, so while a set of values is one or two words, a vector holds
//! the sets of several totals.

/// A rare heap must be at least this large to take part, so that its other parts are all known when the block begins.
pub(super) const TOTALS: usize = 16;
/// Values must be below this.
pub(super) const BOUND: usize = 128;

#[derive(Clone, Default)]
pub(super) struct Block {
    /// Its first total, and the least part of a split.
    pub splits: (usize, usize),
    /// Which of the rare heaps it covers.
    pub covered: std::ops::Range<usize>,
    /// The values below 64 and the others, for each total.
    sets: [[u64; TOTALS]; 2],
}

#[inline(always)]
fn gather<const WORDS: usize>(first: usize, rare: (&[u32], &[u16]), values: &[u16]) -> [[u64; TOTALS]; 2] {
    let mut sets = [[0; TOTALS]; 2];
    for (word, sets) in sets.iter_mut().enumerate().take(WORDS) {
        for (&heap, &value) in rare.0.iter().zip(rare.1) {
            let others = &values[first - heap as usize..][..TOTALS];
            for total in 0..TOTALS {
                let bit = u64::from(others[total] ^ value ^ (64 * word as u16));
                sets[total] |= if bit < 64 { 1 << bit } else { 0 };
            }
        }
    }
    sets
}

#[inline(always)]
fn gather_below(bound: usize, first: usize, rare: (&[u32], &[u16]), values: &[u16]) -> [[u64; TOTALS]; 2] {
    if bound <= 64 { gather::<1>(first, rare, values) } else { gather::<2>(first, rare, values) }
}

/// The same code, with leave to use vector shifts.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn gather_avx2(bound: usize, first: usize, rare: (&[u32], &[u16]), values: &[u16]) -> [[u64; TOTALS]; 2] {
    gather_below(bound, first, rare, values)
}

impl Block {
    /// The block from the total `first`, of all splits whose parts are `least` or more. The `values` are below `bound`.
    pub fn new(
        (first, least): (usize, usize),
        (heaps, rare_values): (&[u32], &[u16]),
        values: &[u16],
        bound: usize,
    ) -> Block {
        let below = |heap: usize| heaps.partition_point(|&rare| (rare as usize) < heap);
        let start = below(least.max(TOTALS));
        let covered = start..below((first + 1).saturating_sub(least)).max(start);
        let rare = (&heaps[covered.clone()], &rare_values[covered.clone()]);
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            #[allow(unsafe_code)]
            // SAFETY: the processor has just been seen to have AVX2.
            return Block { splits: (first, least), covered, sets: unsafe { gather_avx2(bound, first, rare, values) } };
        }
        Block { splits: (first, least), covered, sets: gather_below(bound, first, rare, values) }
    }

    /// Marks the values of the splits of `total`.
    #[inline(always)]
    pub fn mark(&self, total: usize, marks: &mut [u8]) {
        /// For each byte, its bits as eight bytes.
        static SPREAD: [u64; 256] = {
            let (mut spread, mut byte) = ([0; 256], 1);
            while byte < 256 {
                spread[byte] = spread[byte / 2] << 8 | byte as u64 & 1;
                byte += 1;
            }
            spread
        };
        for (sets, marks) in self.sets.iter().zip(marks.as_chunks_mut::<64>().0) {
            let (bytes, marks) = (sets[total % TOTALS].to_le_bytes(), marks.as_chunks_mut::<8>().0);
            for index in 0..8 {
                marks[index] = (u64::from_le_bytes(marks[index]) | SPREAD[usize::from(bytes[index])]).to_le_bytes();
            }
        }
    }
}
