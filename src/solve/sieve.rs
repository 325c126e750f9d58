//! The losing positions of an invariant game within a box, by a sieve.
//!
//! The states are walked upward. One that is not marked by then has no move to a lost state, so it is lost, and marks
//! all the states that move to it. So the work is for the lost states alone, which are few where the moves are many.

use std::ops::Range;

use crate::base::pages::reserve_array;
use crate::base::{Budget, Result, SequenceJournal, ones};
use crate::graph::FEW_DIMENSIONS;

const WORD_BITS: usize = u64::BITS as usize;
const MARKS_PER_TICK: usize = 2;

/// A state, an offset or the sides of a box. Coordinates that are unused are 0, and such sides 1.
pub(crate) type Coordinates = [u32; FEW_DIMENSIONS];

/// Up to 64 offsets that differ only along the fastest axis.
struct OffsetWord {
    /// The first of them.
    by: Coordinates,
    /// How far apart that puts two states in the order of the walk.
    distance: usize,
    /// A bit for each, by how much farther it goes.
    bits: u64,
}

/// A state whose moves do not decide it.
pub(crate) struct Exception {
    /// Its place in the order of the walk.
    pub index: usize,
    /// If not, it is won or illegal.
    pub is_lost: bool,
}

#[derive(Default)]
pub(crate) struct Sieve {
    sides: Coordinates,
    /// Ascending.
    offsets: Vec<OffsetWord>,
    /// The last axis along which the box has more than one state.
    fastest: usize,
    /// A bit for each state that is not lost, with the last coordinate running fastest.
    marks: Vec<u64>,
    /// How many states have been walked past.
    walked: usize,
    /// States that have come from the cache, of which the lost ones have still to mark those beyond.
    restored: Range<usize>,
    /// Its terms are the halves of the words that have been walked past.
    pub journal: SequenceJournal,
}

impl Sieve {
    /// The sieve of a box with these `sides`. The `offsets` are ascending, lie within the box, and are not 0.
    pub fn new(sides: Coordinates, offsets: &[Coordinates], budget: &Budget) -> Result<Sieve> {
        let fastest = sides.iter().rposition(|&side| side > 1).unwrap_or(0);
        let mut sieve = Sieve { sides, fastest, ..Sieve::default() };
        // A word of offsets may reach into the word after the last.
        let words = sieve.volume().div_ceil(WORD_BITS) + 1;
        reserve_array(words, size_of::<u64>(), budget)?;
        reserve_array(offsets.len(), size_of::<OffsetWord>(), budget)?;
        sieve.marks = vec![0; words];
        let distance =
            |by: Coordinates| by.iter().zip(sides).fold(0, |index, (&at, side)| index * side as usize + at as usize);
        for &by in offsets {
            match sieve.offsets.last_mut() {
                Some(word) if word.by[..fastest] == by[..fastest] && by[fastest] - word.by[fastest] < u64::BITS => {
                    word.bits |= 1 << (by[fastest] - word.by[fastest]);
                }
                _ => sieve.offsets.push(OffsetWord { by, distance: distance(by), bits: 1 }),
            }
        }
        Ok(sieve)
    }

    pub fn sides(&self) -> Coordinates {
        self.sides
    }

    pub fn volume(&self) -> usize {
        self.sides.iter().map(|&side| side as usize).product()
    }

    pub fn walked(&self) -> usize {
        self.walked
    }

    pub fn bytes_held(&self) -> usize {
        size_of_val(&self.marks[..]) + size_of_val(&self.offsets[..])
    }

    /// The place of `state` in the order of the walk, if it is in the box.
    #[inline(always)]
    pub fn index(&self, state: &[i64]) -> Option<usize> {
        let mut index = 0;
        for (&at, &side) in state.iter().zip(&self.sides) {
            // A negative coordinate becomes too large here.
            if at as u64 >= side.into() {
                return None;
            }
            index = index * side as usize + at as usize;
        }
        Some(index)
    }

    /// The state at this place in the order of the walk.
    pub fn state(&self, mut index: usize) -> Coordinates {
        let mut state = [0; FEW_DIMENSIONS];
        for (at, &side) in state.iter_mut().zip(&self.sides).rev().filter(|&(_, &side)| side > 1) {
            *at = (index % side as usize) as u32;
            index /= side as usize;
        }
        state
    }

    /// Whether the legal `state` is lost, if it has been walked past.
    #[inline(always)]
    pub fn is_lost(&self, state: &[i64]) -> Option<bool> {
        let index = self.index(state).filter(|&index| index < self.walked)?;
        Some(self.marks[index / WORD_BITS] >> (index % WORD_BITS) & 1 == 0)
    }

    /// Walks on up to the state at `end`. The `exceptions` are those on the way, ascending.
    pub fn walk(&mut self, end: usize, exceptions: &[Exception], budget: &Budget) -> Result<()> {
        self.mark_from_restored(budget)?;
        budget.tick((end - self.walked) / WORD_BITS + exceptions.len())?;
        for &Exception { index, .. } in exceptions.iter().filter(|exception| !exception.is_lost) {
            self.marks[index / WORD_BITS] |= 1 << (index % WORD_BITS);
        }
        let mut ended = exceptions.iter().filter(|exception| exception.is_lost).map(|lost| lost.index).peekable();
        loop {
            let lost = self.next_unmarked(ended.peek().copied().unwrap_or(end));
            if lost == end {
                self.walked = end;
                return self.exchange_if_due(budget);
            }
            ended.next_if_eq(&lost);
            self.marks[lost / WORD_BITS] &= !(1 << (lost % WORD_BITS));
            let marked = self.mark_moves_to(lost, 0);
            self.walked = lost + 1;
            budget.tick(1 + marked / MARKS_PER_TICK)?;
        }
    }

    /// Notes its new marks in the cache and takes any further ones from there, if it is time for that.
    fn exchange_if_due(&mut self, budget: &Budget) -> Result<()> {
        let words = self.walked / WORD_BITS;
        if !self.journal.is_due(2 * words) {
            return Ok(());
        }
        let further =
            self.journal.exchange(2 * words, |half| (self.marks[half / 2] >> (half % 2 * 32)) as u32, budget)?;
        let end = (words + further.len() / 2) * WORD_BITS;
        let mut unfilled = self.marks[words..].iter_mut();
        // Every run has whole words.
        further.each_run(|halves| {
            for (&[low, high], word) in halves.as_chunks().0.iter().zip(&mut unfilled) {
                *word = u64::from(low) | u64::from(high) << 32;
            }
        });
        if end > self.walked {
            self.restored = self.walked..end;
            self.walked = end;
        }
        Ok(())
    }

    /// Lets the lost states that have come from the cache mark those that are not walked past yet.
    fn mark_from_restored(&mut self, budget: &Budget) -> Result<()> {
        let Range { start, end } = self.restored;
        for index in start / WORD_BITS..end / WORD_BITS {
            let last_word = self.marks[end / WORD_BITS - 1];
            let mut marked = 0;
            for bit in ones((!self.marks[index]).into()) {
                let lost = index * WORD_BITS + bit as usize;
                marked += self.mark_moves_to(lost, (end - lost).saturating_sub(WORD_BITS));
            }
            // Marks may have fallen just short of the end, where an exception can be lost in spite of its moves.
            self.marks[end / WORD_BITS - 1] = last_word;
            self.restored.start = (index + 1) * WORD_BITS;
            budget.tick(1 + marked / MARKS_PER_TICK)?;
        }
        Ok(())
    }

    /// The first state that is not marked and not walked past, or else `end`.
    fn next_unmarked(&self, end: usize) -> usize {
        let mut at = self.walked;
        while at < end {
            let unmarked = !self.marks[at / WORD_BITS] >> (at % WORD_BITS);
            if unmarked != 0 {
                return end.min(at + unmarked.trailing_zeros() as usize);
            }
            at = (at / WORD_BITS + 1) * WORD_BITS;
        }
        end
    }

    /// Marks the states that move to the one at `index`, by the words of offsets with at least this `least_distance`.
    /// Returns how many it has looked at.
    fn mark_moves_to(&mut self, index: usize, least_distance: usize) -> usize {
        let state = self.state(index);
        let room: Coordinates = std::array::from_fn(|axis| self.sides[axis] - state[axis]);
        let count = self.offsets.partition_point(|offset| offset.by[0] < room[0]);
        let first = if least_distance == 0 {
            0
        } else {
            self.offsets[..count].partition_point(|offset| offset.distance < least_distance)
        };
        for &OffsetWord { ref by, distance, bits } in &self.offsets[first..count] {
            if (by[1] >= room[1]) | (by[2] >= room[2]) | (by[3] >= room[3]) {
                continue;
            }
            let (word, shift) = ((index + distance) / WORD_BITS, (index + distance) % WORD_BITS);
            if bits == 1 {
                self.marks[word] |= 1 << shift;
                continue;
            }
            let in_row = (room[self.fastest] - by[self.fastest]).min(u64::BITS);
            let shifted = u128::from(bits & u64::MAX >> (u64::BITS - in_row)) << shift;
            self.marks[word] |= shifted as u64;
            self.marks[word + 1] |= (shifted >> u64::BITS) as u64;
        }
        count - first
    }
}
