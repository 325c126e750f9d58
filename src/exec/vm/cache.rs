//! Caches of small values by a few small scalars, which last from one run of a frame to the next.
//!
//! ```text
//! entry   | tag | the words of each value |
//! ```
//! A cache is direct-mapped. The low bits of the keys are the index of their entry, so small keys never meet there.
//! The tag holds the whole of each key, and is never 0, so an entry that has not been written matches none.

use super::words::{MOST_WORDS, WordLayout};
use crate::lang::value::Value;

/// The most keys and values that an entry has.
pub(crate) const MOST_KEYS: usize = crate::lang::ir::MOST_CACHE_KEYS;
pub(crate) const MOST_VALUES: usize = 2;

/// The keys have equal shares of so many bits of the tag, and of the index.
const TAG_BITS: usize = 60;
const INDEX_BITS: usize = 12;
/// One key is most often an item of a small set, and needs fewer entries.
const INDEX_BITS_OF_ONE_KEY: usize = 8;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cache {
    /// Where its entries start among a frame's cached words.
    pub start: usize,
    pub keys: usize,
    pub values: usize,
    pub layout: WordLayout,
}

impl Cache {
    /// The bit that every tag has.
    pub const IN_USE: i64 = 1 << TAG_BITS;

    pub fn tag_bits_per_key(&self) -> usize {
        TAG_BITS / self.keys.max(1)
    }

    pub fn index_bits_per_key(&self) -> usize {
        if self.keys <= 1 { INDEX_BITS_OF_ONE_KEY } else { INDEX_BITS / self.keys }
    }

    pub fn entries(&self) -> usize {
        1 << (self.keys * self.index_bits_per_key())
    }

    pub fn entry_words(&self) -> usize {
        1 + self.values * self.layout.word_count()
    }

    /// Where the next cache starts.
    pub fn end(&self) -> usize {
        self.start + self.entries() * self.entry_words()
    }

    /// The tag of the `keys` and their entry among the `words`, unless one is too large for its share of a tag.
    #[inline(always)]
    fn entry<'a>(&self, keys: impl Iterator<Item = i64>, words: &'a mut [i64]) -> Option<(i64, &'a mut [i64])> {
        let width = self.tag_bits_per_key();
        let mut tag = Cache::IN_USE;
        let mut index = 0usize;
        for (place, key) in keys.enumerate() {
            let raised = key.wrapping_add(1 << (width - 1));
            if raised >> width != 0 {
                return None;
            }
            tag |= raised << (place * width);
            index = index.wrapping_add((key as usize) << (place * self.index_bits_per_key()));
        }
        let start = self.start + index % self.entries() * self.entry_words();
        Some((tag, &mut words[start..][..self.entry_words()]))
    }

    /// Hands each value that is kept for the `keys` to `take`, with its place. Returns false if there are none, and
    /// then hands over values whose words are 0: zeros, and empty collections.
    #[inline(always)]
    pub fn recall(
        &self,
        keys: impl Iterator<Item = i64>,
        words: &mut [i64],
        mut take: impl FnMut(usize, Value),
    ) -> bool {
        let found = self.entry(keys, words).filter(|(tag, entry)| entry[0] == *tag);
        let payload = found.as_ref().map_or(&[0; MOST_VALUES * MOST_WORDS][..], |(_, entry)| &entry[1..]);
        for place in 0..self.values {
            take(place, self.layout.boxed(&payload[place * self.layout.word_count()..]));
        }
        found.is_some()
    }

    /// Keeps the `values` for the `keys`, if they all have the layout.
    pub fn remember(&self, keys: impl Iterator<Item = i64>, values: &[&Value], words: &mut [i64]) {
        let Some((tag, entry)) = self.entry(keys, words) else { return };
        let mut payload = [0; MOST_VALUES * MOST_WORDS];
        let mut slots = payload.chunks_mut(self.layout.word_count()).zip(values);
        if slots.all(|(slots, value)| self.layout.unbox(value, slots)) {
            entry[0] = tag;
            entry[1..].copy_from_slice(&payload[..self.entry_words() - 1]);
        }
    }
}
