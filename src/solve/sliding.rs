//! The values of one heap after another, where the options of each are windows of earlier heaps.
//!
//! A count is kept for each value among the options. From one heap to the next only the heaps that enter or leave a
//! window change that, so a window costs the same however wide it is.

use std::ops::Range;

use crate::base::pages::reserve_array;
use crate::base::{Budget, Result, SequenceJournal};

/// The most heaps that are valued. A value must fit a `u32`, and all the values the address space.
pub(crate) const MOST_HEAPS: u64 = if usize::BITS < 64 { 1 << 27 } else { u32::MAX as u64 };
const WORD_BITS: usize = u64::BITS as usize;
const TICKS_PER_HEAP: usize = 4;

/// A multiset of values, whose mex takes a few steps.
#[derive(Default)]
struct CountedValues {
    /// By value. The length is a power of two, and more than any mex so far.
    counts: Vec<u32>,
    /// The first has a bit for each value that is there, and each other a bit for each full word of the one before.
    /// The last is one word.
    levels: Vec<Vec<u64>>,
}

impl CountedValues {
    #[inline(always)]
    fn add(&mut self, value: u32) {
        let mut index = value as usize;
        self.counts[index] += 1;
        for level in &mut self.levels {
            let word = &mut level[index / WORD_BITS];
            *word |= 1 << (index % WORD_BITS);
            if *word != u64::MAX {
                break;
            }
            index /= WORD_BITS;
        }
    }

    #[inline(always)]
    fn remove(&mut self, value: u32) {
        let mut index = value as usize;
        self.counts[index] -= 1;
        if self.counts[index] > 0 {
            return;
        }
        for level in &mut self.levels {
            let word = &mut level[index / WORD_BITS];
            let was_full = *word == u64::MAX;
            *word &= !(1 << (index % WORD_BITS));
            if !was_full {
                break;
            }
            index /= WORD_BITS;
        }
    }

    #[inline(always)]
    fn mex(&self) -> usize {
        self.levels.iter().rfold(0, |word, level| word * WORD_BITS + level[word].trailing_ones() as usize)
    }

    /// The mex without the holes of these `options`, and with their other moves.
    fn mex_with(&mut self, options: &NextOptions, values: &[u32]) -> usize {
        let loose = || options.singles.iter().map(|&heap| values[heap]).chain(options.has_zero.then_some(0));
        options.holes.iter().for_each(|&heap| self.remove(values[heap]));
        loose().for_each(|value| self.add(value));
        let mex = self.mex();
        loose().for_each(|value| self.remove(value));
        options.holes.iter().for_each(|&heap| self.add(values[heap]));
        mex
    }

    /// Makes sure that `value` can be added, and that a greater one is then still missing.
    #[inline(always)]
    fn make_room_for(&mut self, value: usize) {
        while value + 1 >= self.counts.len() {
            self.grow();
        }
    }

    #[cold]
    fn grow(&mut self) {
        self.counts.resize((2 * self.counts.len()).max(WORD_BITS), 0);
        let bits =
            |flags: &mut dyn DoubleEndedIterator<Item = bool>| flags.rfold(0, |word, flag| word << 1 | u64::from(flag));
        let mut level: Vec<u64> =
            self.counts.chunks(WORD_BITS).map(|counts| bits(&mut counts.iter().map(|&count| count > 0))).collect();
        self.levels.clear();
        while level.len() > 1 {
            let above =
                level.chunks(WORD_BITS).map(|words| bits(&mut words.iter().map(|&word| word == u64::MAX))).collect();
            self.levels.push(std::mem::replace(&mut level, above));
        }
        self.levels.push(level);
    }
}

/// The options of the next heap. Every heap that they name must have its value.
pub(crate) struct NextOptions {
    /// One for each window of the rule.
    pub windows: Vec<Range<usize>>,
    /// The heaps that are left out of a window which holds them, once for each such window.
    pub holes: Vec<usize>,
    pub singles: Vec<usize>,
    pub has_zero: bool,
}

impl NextOptions {
    pub fn none(windows: usize) -> NextOptions {
        NextOptions { windows: vec![0..0; windows], holes: vec![], singles: vec![], has_zero: false }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.windows.fill(0..0);
        self.holes.clear();
        self.singles.clear();
        self.has_zero = false;
    }
}

pub(crate) struct SlidingSweep {
    values: Vec<u32>,
    /// The values within the `windows`, which are those of the last heap.
    counted: CountedValues,
    windows: Vec<Range<usize>>,
    /// A greater mex is entered as this.
    ceiling: usize,
    pub journal: SequenceJournal,
}

impl SlidingSweep {
    pub fn new(windows: usize) -> SlidingSweep {
        let mut counted = CountedValues::default();
        counted.make_room_for(0);
        SlidingSweep {
            values: vec![],
            counted,
            windows: vec![0..0; windows],
            ceiling: usize::MAX,
            journal: SequenceJournal::default(),
        }
    }

    /// The same sweep, with 1 in place of every greater value. Only the 0s of its options tell who wins a heap.
    pub fn of_winners(self) -> SlidingSweep {
        SlidingSweep { ceiling: 1, ..self }
    }

    /// Gives every later heap an option of this `value`.
    pub fn add_constant(&mut self, value: u32) {
        let value = self.admit(value as usize);
        self.counted.add(value);
    }

    /// Gives the next heap a `value` that has been found in another way.
    pub fn push_known(&mut self, value: u32) {
        let value = self.admit(value as usize);
        self.values.push(value);
    }

    /// The term that stands for `value`, which may be counted from now on.
    #[inline(always)]
    fn admit(&mut self, value: usize) -> u32 {
        let term = value.min(self.ceiling);
        self.counted.make_room_for(term);
        term as u32
    }

    /// The values of the heaps from 0 on.
    #[inline(always)]
    pub fn values(&self) -> &[u32] {
        &self.values
    }

    pub fn bytes_held(&self) -> usize {
        size_of_val(&self.values[..]) + size_of_val(&self.counted.counts[..])
    }

    /// Fails if so many `more` values would not fit the memory.
    pub fn reserve(&self, more: usize, budget: &Budget) -> Result<()> {
        reserve_array(more, size_of::<u32>(), budget)
    }

    /// Notes its new values in the cache and takes any further ones from there, if it is time for that.
    #[inline(always)]
    pub fn exchange_if_due(&mut self, budget: &Budget) -> Result<()> {
        if self.journal.is_due(self.values.len()) {
            let further = self.journal.exchange(self.values.len(), |heap| self.values[heap], budget)?;
            self.counted.make_room_for(further.append_to(&mut self.values, |value| value) as usize);
        }
        Ok(())
    }

    /// Values the next heap. An error comes after that.
    #[inline]
    pub fn push(&mut self, options: &NextOptions, budget: &Budget) -> Result<()> {
        let SlidingSweep { values, counted, windows, .. } = self;
        let mut ticks = TICKS_PER_HEAP + options.holes.len() + options.singles.len();
        for (old, new) in windows.iter_mut().zip(&options.windows) {
            // What enters is counted before what leaves, so that a value which does both is never missing.
            for entering in without(new, old) {
                ticks += entering.len();
                values[entering].iter().for_each(|&value| counted.add(value));
            }
            for leaving in without(old, new) {
                ticks += leaving.len();
                values[leaving].iter().for_each(|&value| counted.remove(value));
            }
            old.clone_from(new);
        }
        let is_windows_alone = options.holes.is_empty() && options.singles.is_empty() && !options.has_zero;
        let mex = if is_windows_alone { counted.mex() } else { counted.mex_with(options, values) };
        let value = self.admit(mex);
        self.values.push(value);
        budget.count_positions(1);
        budget.tick(ticks)
    }
}

/// The parts of `range` below and above the `other`.
#[inline(always)]
fn without(range: &Range<usize>, other: &Range<usize>) -> [Range<usize>; 2] {
    let within = |at: usize| at.max(range.start).min(range.end);
    [range.start..within(other.start), within(other.end)..range.end]
}
