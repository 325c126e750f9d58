//! The journal of a table from keys to words.
//!
//! Keys that are finished in turn are much alike, so each is written as its xor with the one before, without the bytes
//! that are then 0 at the top:
//!
//! ```text
//! | widths: 4 bits for the low word, 2 for the high half, 2 for the word | low | high | word |
//! ```
//! The number in an interned key means nothing to another process. So it is written as 0, and its bytes follow.

use std::sync::{Arc, Mutex};

use super::interner::Interner;
use super::key::Key;
use crate::base::cache::{Page, Reader};
use crate::base::{Budget, Journal, Result, lock};

/// The widths that the high half of a key may be written in.
const HIGH_WIDTHS: [usize; 4] = [0, 1, 2, 4];

/// What a table of an instance holds.
#[derive(Clone, Copy)]
pub(crate) enum Topic {
    /// The values of the general search.
    Values,
    /// The values of the full and the pruned search.
    SmallValues,
    Winners,
    MisereWinners,
    Forms,
}

impl Topic {
    /// Its name in the cache.
    pub fn name(self) -> &'static str {
        match self {
            Topic::Values => "values",
            Topic::SmallValues => "small values",
            Topic::Winners => "winners",
            Topic::MisereWinners => "misere winners",
            Topic::Forms => "forms",
        }
    }
}

pub(crate) struct KeyJournal {
    pub journal: Journal,
    keys: KeySpelling,
}

/// Writes the keys of one instance and reads them back.
struct KeySpelling(Arc<Mutex<Interner>>);

#[inline(always)]
fn width_of(word: u64) -> usize {
    (u64::BITS - word.leading_zeros()).div_ceil(8) as usize
}

impl KeySpelling {
    #[inline(always)]
    fn write(&self, key: Key, word: u32, page: &mut Page) {
        let own = [if key.is_interned() { 0 } else { key.low }, key.high.into()];
        let [low, high] = [own[0] ^ page.last[0], own[1] ^ page.last[1]];
        page.last = own;
        let (low_width, high_code, word_width) = (width_of(low), width_of(high).min(3), width_of(u64::from(word) | 1));
        page.writer.bytes.push((low_width << 4 | high_code << 2 | (word_width - 1)) as u8);
        page.writer.low_bytes(low, low_width);
        page.writer.low_bytes(high, HIGH_WIDTHS[high_code]);
        page.writer.low_bytes(word.into(), word_width);
        if key.is_interned() {
            key.with_bytes(|| lock(&self.0), |bytes| page.writer.chunk(bytes));
        }
    }

    /// `last` is the key before, as it was written.
    #[inline(always)]
    fn read(&self, page: &mut Reader, last: &mut Key, budget: &Budget) -> Result<(Key, u32)> {
        let widths = page.low_bytes(1) as usize;
        let low = last.low ^ page.low_bytes(widths >> 4);
        *last = Key { low, high: last.high ^ page.low_bytes(HIGH_WIDTHS[widths >> 2 & 3]) as u32 };
        let word = page.low_bytes((widths & 3) + 1) as u32;
        if !last.is_interned() {
            return Ok((*last, word));
        }
        let intern = |bytes: &[u8]| lock(&self.0).intern(bytes, budget);
        Ok((Key::of_bytes(page.chunk(), intern)?, word))
    }
}

impl KeyJournal {
    /// `interner` is that of the instance.
    pub fn new(journal: Journal, interner: Arc<Mutex<Interner>>) -> KeyJournal {
        KeyJournal { journal, keys: KeySpelling(interner) }
    }

    #[inline(never)]
    pub fn note(&self, key: Key, word: u32, budget: &Budget) {
        self.note_after(key, budget, |_| word);
    }

    /// Notes the word that `preface` gives, after whatever that writes.
    #[inline(always)]
    pub fn note_after(&self, key: Key, budget: &Budget, preface: impl FnOnce(&mut Page) -> u32) {
        self.journal.note(1, budget, |page| self.keys.write(key, preface(page), page));
    }

    /// Hands the unread entries to `enter` a few at a time, as [`Journal::restore`] does.
    pub fn restore(
        &mut self,
        budget: &Budget,
        mut enter: impl FnMut(&[(Key, u32)], &Budget) -> Result<()>,
    ) -> Result<()> {
        self.restore_after(budget, |_, (), _| Ok(()), |entries, (), budget| enter(entries, budget))
    }

    /// The same for entries that each follow a preface. What `read_preface` gathers from one page goes to `enter` too.
    pub fn restore_after<T: Default>(
        &mut self,
        budget: &Budget,
        mut read_preface: impl FnMut(&mut Reader, &mut T, &Budget) -> Result<()>,
        mut enter: impl FnMut(&[(Key, u32)], &T, &Budget) -> Result<()>,
    ) -> Result<()> {
        /// A table can prefetch the places of so many entries, and then enter them.
        const BATCH: usize = 64;
        let mut entries = Vec::with_capacity(BATCH);
        self.journal.restore(budget, |mut page, budget| {
            let mut last = Key::default();
            let mut gathered = T::default();
            while !page.is_finished() {
                entries.clear();
                while entries.len() < BATCH && !page.is_finished() {
                    read_preface(&mut page, &mut gathered, budget)?;
                    entries.push(self.keys.read(&mut page, &mut last, budget)?);
                }
                enter(&entries, &gathered, budget)?;
            }
            Ok(())
        })
    }
}
