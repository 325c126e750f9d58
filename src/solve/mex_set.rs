//! The set of the values of a position's options, kept so that its mex is quick to find: one byte for each value.

use crate::graph::LEAST_MARKS;
use crate::theory::Nimber;

/// Marks above this many cost more to keep on the stack than to find again.
const MOST_SAVED_MARKS: usize = 1024;

/// Eight marks that are all set, read as one word.
pub(super) const ALL_MARKED: u64 = u64::from_le_bytes([1; 8]);

/// The least value that is not marked, or else the number of `marks`. Each mark is 0 or 1, and eight are read at once.
#[inline]
pub(super) fn first_unmarked(marks: &[u8]) -> usize {
    let (words, rest) = marks.as_chunks::<8>();
    let mut gaps = words.iter().map(|&word| u64::from_le_bytes(word) ^ ALL_MARKED).enumerate();
    match gaps.find(|&(_, gaps)| gaps != 0) {
        Some((index, gaps)) => 8 * index + gaps.trailing_zeros() as usize / 8,
        None => 8 * words.len() + rest.iter().take_while(|&&mark| mark == 1).count(),
    }
}

pub(super) struct MexSet {
    /// A 1 for each value in the set. The length is a power of two, and more than any mex so far.
    marks: Vec<u8>,
    /// The bitwise or of the marked values, so at least the greatest.
    top: usize,
    /// The values that lie past the end of `marks`.
    far: Vec<Nimber>,
}

impl MexSet {
    pub fn new() -> MexSet {
        MexSet { marks: vec![0; LEAST_MARKS], top: 0, far: vec![] }
    }

    #[inline]
    pub fn clear(&mut self) {
        // A fill of a fixed length needs no call.
        match self.marks.first_chunk_mut::<64>() {
            Some(few) if self.top < 64 => *few = [0; 64],
            _ => self.marks[..=self.top].fill(0),
        }
        self.far.clear();
        self.top = 0;
    }

    #[inline(always)]
    pub fn mark(&mut self, value: Nimber) {
        match usize::try_from(value).ok().and_then(|index| self.marks.get_mut(index)) {
            Some(mark) => {
                *mark = 1;
                self.top |= value as usize;
            }
            None => self.mark_far(value),
        }
    }

    /// The first marks and their bound, for a dense view.
    #[inline(always)]
    pub fn lend(&mut self) -> Option<(&mut [u8; LEAST_MARKS], &mut usize)> {
        Some((self.marks.first_chunk_mut()?, &mut self.top))
    }

    #[cold]
    fn mark_far(&mut self, value: Nimber) {
        // Repeats are shed before the list grows.
        if self.far.len() == self.far.capacity() {
            self.far.sort_unstable();
            self.far.dedup();
            self.far.reserve(self.far.len());
        }
        self.far.push(value);
    }

    #[inline]
    pub fn mex(&mut self) -> Nimber {
        loop {
            let mex = first_unmarked(&self.marks);
            if mex < self.marks.len() {
                return mex as Nimber;
            }
            self.marks.resize(2 * self.marks.len(), 0);
            for value in std::mem::take(&mut self.far) {
                self.mark(value);
            }
        }
    }

    /// The marked values below 64 as bits, and the others.
    pub fn values(&self) -> (u64, impl Iterator<Item = Nimber>) {
        let high = (64..=self.top).filter(|&value| self.marks[value] != 0).map(|value| value as Nimber);
        (self.word(0), high.chain(self.far.iter().copied()))
    }

    /// The marks of the 64 values from `64 * index` on, as bits.
    #[inline]
    fn word(&self, index: usize) -> u64 {
        // The multiplication gathers the low bit of each of 8 bytes in the top byte.
        let gathered = |bytes: &[u8; 8]| u64::from_le_bytes(*bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        self.marks[64 * index..][..64].as_chunks::<8>().0.iter().rfold(0, |word, bytes| word << 8 | gathered(bytes))
    }

    /// Appends the marks to `saved` as bits. Returns false, and appends nothing, if they are too many.
    #[inline]
    pub fn save(&self, saved: &mut Vec<u64>) -> bool {
        if self.top >= MOST_SAVED_MARKS || !self.far.is_empty() {
            return false;
        }
        saved.extend((0..=self.top / 64).map(|index| self.word(index)));
        true
    }

    /// Marks the values that [`MexSet::save`] has `saved`.
    #[inline]
    pub fn restore(&mut self, saved: &[u64]) {
        for (index, &word) in saved.iter().enumerate() {
            let mut rest = word;
            while rest != 0 {
                self.mark(64 * index as Nimber + Nimber::from(rest.trailing_zeros()));
                rest &= rest - 1;
            }
        }
    }
}
