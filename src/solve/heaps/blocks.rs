//! The splits with a rare part, for a block of consecutive totals at once.
//!
//! The other parts of those splits are consecutive heaps, so one read serves the whole block. While a set of values is
//! one or two words, a vector also holds the sets of several totals.

/// A rare heap must be at least this large to take part, so that its other parts are all known when the block begins.
pub(super) const TOTALS: usize = 16;
/// Values must be below this, so that the marks of a block have indexes of 16 bits.
pub(super) const BOUND: usize = (1 << 16) / TOTALS;
const LARGEST_SET: usize = 128;

/// The values of the splits of each total.
#[derive(Clone)]
enum Found {
    /// Those below 64, and the others.
    Sets(Box<[[u64; TOTALS]; 2]>),
    /// A row of marks for each.
    Marks(Vec<u8>),
}

#[derive(Clone)]
pub(super) struct Block {
    /// Its first total, and the least part of a split.
    pub splits: (usize, usize),
    /// Which of the rare heaps it covers.
    pub covered: std::ops::Range<usize>,
    found: Found,
}

/// The `bound` is a power of two.
fn scatter(bound: usize, first: usize, rare: (&[u32], &[u16]), values: &[u16]) -> Vec<u8> {
    let mut marks = vec![0; TOTALS * bound];
    let (rows, last): ([u16; TOTALS], _) = (std::array::from_fn(|total| (total * bound) as u16), marks.len() - 1);
    let all = &mut marks[..=last];
    // Many places are worked out before any is used, since to read a vector back just after it was written is slow.
    let mut places = [[0; TOTALS]; 32];
    for (heaps, rare_values) in rare.0.chunks(places.len()).zip(rare.1.chunks(places.len())) {
        for ((places, &heap), &value) in places.iter_mut().zip(heaps).zip(rare_values) {
            let others = &values[first - heap as usize..][..TOTALS];
            *places = std::array::from_fn(|total| (others[total] ^ value ^ rows[total]) & last as u16);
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
        let found = match bound {
            _ if bound > LARGEST_SET => Found::Marks(scatter(bound, first, rare, values)),
            #[cfg(target_arch = "x86_64")]
            #[allow(unsafe_code)]
            _ if is_x86_feature_detected!("avx2") => {
                // SAFETY: the processor has just been seen to have AVX2.
                Found::Sets(Box::new(unsafe { gather_avx2(bound, first, rare, values) }))
            }
            _ => Found::Sets(Box::new(gather_below(bound, first, rare, values))),
        };
        Block { splits: (first, least), covered, found }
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
        let sets = match &self.found {
            Found::Sets(sets) => sets,
            Found::Marks(rows) => {
                let row = &rows[rows.len() / TOTALS * (total % TOTALS)..][..rows.len() / TOTALS];
                return marks.iter_mut().zip(row).for_each(|(mark, found)| *mark |= found);
            }
        };
        for (sets, marks) in sets.iter().zip(marks.as_chunks_mut::<64>().0) {
            let (bytes, marks) = (sets[total % TOTALS].to_le_bytes(), marks.as_chunks_mut::<8>().0);
            for index in 0..8 {
                marks[index] = (u64::from_le_bytes(marks[index]) | SPREAD[usize::from(bytes[index])]).to_le_bytes();
            }
        }
    }
}
