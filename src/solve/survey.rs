//! What one run of a position's rules has found: the values among its options, and the options that have none yet.

use super::Node;
use crate::theory::Nimber;

/// Marks above this many are dearer to keep on the stack than to find again.
const MOST_SAVED_MARKS: usize = 1024;
/// Every value that fits a cell of 16 bits has a mark.
pub(crate) const LEAST_MARKS: usize = 1 << 15;

/// The least value that is not marked, or else the number of `marks`.
#[inline]
pub(super) fn first_unmarked(marks: &[u8]) -> usize {
    let (words, rest) = marks.as_chunks::<8>();
    let mut gaps = words.iter().map(|&word| u64::from_le_bytes(word) ^ u64::from_le_bytes([1; 8])).enumerate();
    match gaps.find(|&(_, gaps)| gaps != 0) {
        Some((index, gaps)) => 8 * index + gaps.trailing_zeros() as usize / 8,
        None => 8 * words.len() + rest.iter().take_while(|&&mark| mark == 1).count(),
    }
}

/// A part of an option whose value is not simply known.
#[derive(Clone, Copy)]
pub(super) struct Term {
    pub node: Node,
    /// On the last term of an option: the xor of its known parts.
    pub shift: Nimber,
    pub is_last: bool,
    /// On the last term: whether the option came through a `worth`.
    pub is_trusted: bool,
}

pub(crate) struct Survey {
    /// 1 for each value that an option has. A power of two long, and longer than any mex so far.
    marks: Vec<u8>,
    /// The bitwise or of the marked values, so at least the greatest.
    top: usize,
    /// Values past the end of `marks`.
    far: Vec<Nimber>,
    /// A stack, shared by all the positions on the path of the search.
    pub(super) terms: Vec<Term>,
    /// Options that would take `terms` past this height are left for a later run.
    pub(super) ceiling: usize,
    pub(super) overflowed: bool,
    /// Where the terms of the option in the making start.
    option_start: usize,
    shift: Nimber,
    is_trusted: bool,
}

impl Survey {
    pub(super) fn new() -> Survey {
        let (far, terms) = (vec![], vec![]);
        Survey {
            marks: vec![0; LEAST_MARKS],
            top: 0,
            far,
            terms,
            ceiling: 0,
            overflowed: false,
            option_start: 0,
            shift: 0,
            is_trusted: false,
        }
    }

    /// Starts on a position, with room for this many `terms`.
    #[inline]
    pub(super) fn begin(&mut self, terms: usize) {
        match self.marks.first_chunk_mut::<64>().filter(|_| self.top < 64) {
            Some(few) => *few = [0; 64],
            None => self.marks[..=self.top].fill(0),
        }
        self.far.clear();
        (self.top, self.shift, self.is_trusted, self.overflowed) = (0, 0, false, false);
        self.option_start = self.terms.len();
        self.ceiling = self.terms.len().saturating_add(terms);
    }

    #[inline(always)]
    pub fn mark(&mut self, value: Nimber) {
        match self.marks.get_mut(value as usize) {
            Some(mark) => {
                *mark = 1;
                self.top |= value as usize;
            }
            None => self.mark_far(value),
        }
    }

    /// For code that sets marks by itself. It must then call [`Survey::note_marked`].
    #[cfg(jit)]
    pub fn marks_mut(&mut self) -> &mut [u8] {
        &mut self.marks
    }

    /// Takes the bitwise or of the values that were marked.
    #[cfg(jit)]
    pub fn note_marked(&mut self, values: usize) {
        self.top |= values;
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

    #[inline(always)]
    pub fn add_value(&mut self, value: Nimber) {
        self.shift ^= value;
    }

    #[inline]
    pub(super) fn add_term(&mut self, node: Node) {
        self.terms.push(Term { node, shift: 0, is_last: false, is_trusted: false });
    }

    pub fn trust(&mut self) {
        self.is_trusted = true;
    }

    #[inline(always)]
    pub fn end_option(&mut self) {
        let (shift, is_trusted) = (std::mem::take(&mut self.shift), std::mem::take(&mut self.is_trusted));
        match &mut self.terms[self.option_start..] {
            [] => self.mark(shift),
            _ if self.option_start >= self.ceiling => {
                self.terms.truncate(self.option_start);
                self.overflowed = true;
            }
            [.., last] => {
                *last = Term { node: last.node, shift, is_last: true, is_trusted };
                self.option_start = self.terms.len();
            }
        }
    }

    #[inline]
    pub(super) fn mex(&mut self) -> Nimber {
        loop {
            let mex = first_unmarked(&self.marks);
            if mex < self.marks.len() {
                return mex as Nimber;
            }
            self.marks.resize(2 * self.marks.len(), 0);
            std::mem::take(&mut self.far).into_iter().for_each(|value| self.mark(value));
        }
    }

    /// The marked values below 64 as bits, and the others.
    pub(super) fn values(&self) -> (u64, impl Iterator<Item = Nimber>) {
        let high = (64..=self.top).filter(|&value| self.marks[value] != 0).map(|value| value as Nimber);
        (self.word(0), high.chain(self.far.iter().copied()))
    }

    #[inline]
    fn word(&self, index: usize) -> u64 {
        // The multiplication gathers the low bit of each of 8 bytes in the top byte.
        let gathered = |bytes: &[u8; 8]| u64::from_le_bytes(*bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        self.marks[64 * index..][..64].as_chunks::<8>().0.iter().rfold(0, |word, bytes| word << 8 | gathered(bytes))
    }

    /// Appends the marks to `saved` as bits, if they are few, and says whether it did.
    #[inline]
    pub(super) fn save(&self, saved: &mut Vec<u64>) -> bool {
        let few = self.top < MOST_SAVED_MARKS && self.far.is_empty();
        if few {
            saved.extend((0..=self.top / 64).map(|index| self.word(index)));
        }
        few
    }

    #[inline]
    pub(super) fn restore(&mut self, saved: &[u64]) {
        for (index, &word) in saved.iter().enumerate() {
            let mut rest = word;
            while rest != 0 {
                self.mark(64 * index as Nimber + Nimber::from(rest.trailing_zeros()));
                rest &= rest - 1;
            }
        }
    }
}
