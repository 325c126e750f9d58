//! The transposition table: the values that the threads of a search share, with no lock. An entry is written once and
//! never changes.
//!
//! A key is kept as its [`Tag`]. The top bits of its hash pick a bucket, which is one cache line of seven entries. A
//! full bucket spills into the next in the same half of the table, so the top bit need not be stored.
//!
//! ```text
//! stamps   | 0 | a byte for each entry, set last: 1, and bits 0..7 of the hash |
//! entry    | bits 7..63 of the hash | value + 1 |
//! ```
//! A look-up compares all the stamps of a bucket at once, and reads only the entries whose stamp matches.
//!
//! While all keys have the same `high` it is stored once, and after that in a second array.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};

use crate::base::{Budget, Result, pages};
use crate::graph::{Key, Summand};

/// Values stay below this.
pub(super) const VALUES: usize = 255;
const ENTRIES: usize = 7;
const FEWEST_BUCKETS: usize = 64;
/// The lowest and the highest bit of each byte.
const ONES: u64 = u64::MAX / 0xff;
const TOPS: u64 = ONES << 7;
/// Where the stamp of a bucket's last entry lies.
const LAST_STAMP_SHIFT: usize = 8 * (ENTRIES - 1);

/// A key with its low word scrambled. Each step of that can be undone, so different keys have different tags.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Tag {
    pub hash: u64,
    pub high: u32,
}

impl Tag {
    #[inline(always)]
    pub fn of(key: Key) -> Tag {
        let mixed =
            (key.low ^ u64::from(key.high).wrapping_mul(0xd6e8_feb8_6659_fd93)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Tag { hash: (mixed ^ mixed >> 32).wrapping_mul(0xbf58_476d_1ce4_e5b9), high: key.high }
    }

    #[inline(always)]
    fn stamp(self) -> u64 {
        self.hash & 0x7f | 0x80
    }

    /// 0x80 in each byte of `stamps` that equals this tag's stamp. Only where the difference is 0 does its subtraction
    /// from 0x80 leave the top bit set.
    #[inline(always)]
    fn matching_stamps(self, stamps: u64) -> u64 {
        let differences = (stamps ^ ((self.hash & 0x7f) * ONES)) & !TOPS;
        (TOPS - differences) & stamps & TOPS
    }

    /// The entry for this tag and a `cell`, which is a value plus 1. The xor of a stored entry with `entry(0)` is its
    /// cell if the hashes agree, and otherwise more than a byte.
    #[inline(always)]
    fn entry(self, cell: u8) -> u64 {
        self.hash << 1 & !0xff | u64::from(cell)
    }
}

#[derive(Default)]
#[repr(C, align(64))]
struct Bucket {
    stamps: AtomicU64,
    entries: [AtomicU64; ENTRIES],
}

/// The `high` of each key in one bucket.
#[derive(Default)]
#[repr(align(32))]
struct Highs([AtomicU32; ENTRIES]);

/// The count has a cache line of its own, so that counting does not slow the readers.
#[derive(Default)]
#[repr(align(64))]
struct EntryCount(AtomicUsize);

pub(super) struct TranspositionTable {
    /// A power of two long.
    buckets: Vec<Bucket>,
    /// A hash that is shifted right by this much is the index of its bucket.
    shift: u32,
    /// The `high` of every key, as long as `highs` is empty.
    common: u32,
    highs: Vec<Highs>,
    count: EntryCount,
}

/// Why the table must be rebuilt before it can take another entry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RebuildCause {
    Full,
    /// The key has this `high`, which is not the common one.
    UncommonHigh(u32),
}

impl TranspositionTable {
    pub fn new() -> TranspositionTable {
        TranspositionTable::empty(FEWEST_BUCKETS, Some(0))
    }

    /// A table of `size` buckets, for keys that all have a `common` high word or else for any keys.
    fn empty(size: usize, common: Option<u32>) -> TranspositionTable {
        let buckets = pages::filled(size);
        let highs = if common.is_some() { vec![] } else { pages::filled(size) };
        TranspositionTable {
            buckets,
            shift: 64 - size.ilog2(),
            common: common.unwrap_or(0),
            highs,
            count: EntryCount::default(),
        }
    }

    /// How many entries have been reported by [`TranspositionTable::count_entries`].
    pub fn len(&self) -> usize {
        self.count.0.load(Relaxed)
    }

    pub fn slots(&self) -> usize {
        ENTRIES * self.buckets.len()
    }

    pub fn bytes_held(&self) -> usize {
        size_of_val(&self.buckets[..]) + size_of_val(&self.highs[..])
    }

    pub fn count_entries(&self, added: usize) {
        self.count.0.fetch_add(added, Relaxed);
    }

    /// Whether the table is too full to be fast.
    pub fn is_crowded(&self) -> bool {
        4 * self.len() > 3 * self.slots()
    }

    #[inline(always)]
    fn home(&self, tag: Tag) -> usize {
        (tag.hash >> self.shift) as usize
    }

    /// The bucket that the one at `index` spills into.
    #[inline(always)]
    fn next(&self, index: usize) -> usize {
        let half = self.buckets.len() / 2;
        index & half | (index + 1) & (half - 1)
    }

    #[inline(always)]
    fn high_at(&self, index: usize, place: usize) -> u32 {
        self.highs.get(index).map_or(self.common, |highs| highs.0[place].load(Relaxed))
    }

    #[inline(always)]
    fn set_high(&self, index: usize, place: usize, high: u32) {
        if let Some(highs) = self.highs.get(index) {
            highs.0[place].store(high, Relaxed);
        }
    }

    /// For each of the `summands`, writes its hash and a cell: its value plus 1 if that is in the first place where it
    /// could be, and otherwise 0. With no branch to wait for, the cache misses overlap.
    #[inline(always)]
    pub fn glance(&self, summands: &[Summand], hashes: &mut [u64], cells: &mut [u8]) {
        if self.highs.is_empty() {
            self.glance_by(summands, hashes, cells, |_, _| self.common);
        } else {
            for summand in summands {
                pages::prefetch(&self.highs, self.home(Tag::of(summand.key)));
            }
            self.glance_by(summands, hashes, cells, |index, place| self.highs[index].0[place].load(Relaxed));
        }
    }

    #[inline(always)]
    fn glance_by(
        &self,
        summands: &[Summand],
        hashes: &mut [u64],
        cells: &mut [u8],
        high_at: impl Fn(usize, usize) -> u32,
    ) {
        // With the fields in locals and the slices cut to one length, the loops neither reload nor check them.
        let buckets = &self.buckets[..];
        let shift = self.shift;
        let count = summands.len();
        let hashes = &mut hashes[..count];
        let cells = &mut cells[..count];
        for at in 0..count {
            hashes[at] = Tag::of(summands[at].key).hash;
            pages::prefetch(buckets, (hashes[at] >> shift) as usize);
        }
        for at in 0..count {
            let tag = Tag { hash: hashes[at], high: summands[at].key.high };
            let index = (tag.hash >> shift) as usize;
            let same = tag.matching_stamps(buckets[index].stamps.load(Acquire));
            // With no matching stamp the last entry is read, and then ignored.
            let place = (same | 0x80 << LAST_STAMP_SHIFT).trailing_zeros() as usize / 8;
            let cell = buckets[index].entries[place].load(Relaxed) ^ tag.entry(0);
            let differs = cell >> 8 | u64::from(high_at(index, place) ^ tag.high) | u64::from(same == 0);
            cells[at] = std::hint::select_unpredictable(differs == 0, cell as u8, 0);
        }
    }

    #[inline(always)]
    pub fn get(&self, tag: Tag) -> Option<u8> {
        let mut index = self.home(tag);
        loop {
            let bucket = &self.buckets[index];
            let stamps = bucket.stamps.load(Acquire);
            let mut same = tag.matching_stamps(stamps);
            while same != 0 {
                let place = same.trailing_zeros() as usize / 8;
                let cell = bucket.entries[place].load(Relaxed) ^ tag.entry(0);
                if cell <= 0xff && self.high_at(index, place) == tag.high {
                    return Some((cell as u8).wrapping_sub(1));
                }
                same &= same - 1;
            }
            index = self.next(index);
            let has_room = stamps >> LAST_STAMP_SHIFT == 0;
            if has_room || index == self.home(tag) {
                return None;
            }
        }
    }

    /// Returns true if the entry is new. Two threads that enter one key at once may both get true, which does no harm.
    #[inline]
    pub fn insert(&self, tag: Tag, value: u8) -> Result<bool, RebuildCause> {
        if self.highs.is_empty() && self.common != tag.high {
            return Err(RebuildCause::UncommonHigh(tag.high));
        }
        if self.get(tag).is_some() {
            return Ok(false);
        }
        let mut index = self.home(tag);
        for _ in 0..self.buckets.len() / 2 {
            let bucket = &self.buckets[index];
            for place in taken_entries(bucket.stamps.load(Relaxed))..ENTRIES {
                if bucket.entries[place].compare_exchange(0, tag.entry(value + 1), Relaxed, Relaxed).is_ok() {
                    self.set_high(index, place, tag.high);
                    bucket.stamps.fetch_or(tag.stamp() << (8 * place), Release);
                    return Ok(true);
                }
            }
            index = self.next(index);
        }
        Err(RebuildCause::Full)
    }

    /// Every tag with its value. No thread may be writing.
    pub fn entries(&self) -> impl Iterator<Item = (Tag, u8)> + '_ {
        self.buckets.iter().enumerate().flat_map(move |(index, bucket)| {
            let stamps = bucket.stamps.load(Relaxed);
            let top_bit = (index as u64) << self.shift & 1 << 63;
            (0..taken_entries(stamps)).map(move |place| {
                let entry = bucket.entries[place].load(Relaxed);
                let hash = top_bit | (entry & !0xff) >> 1 | stamps >> (8 * place) & 0x7f;
                (Tag { hash, high: self.high_at(index, place) }, entry as u8 - 1)
            })
        })
    }

    /// The same entries in a table that removes the `cause`. No thread may be writing.
    pub fn rebuilt(&self, cause: RebuildCause, budget: &Budget) -> Result<TranspositionTable> {
        let (size, common) = match cause {
            RebuildCause::Full => (2 * self.buckets.len(), self.common_high()),
            RebuildCause::UncommonHigh(high) => (self.buckets.len(), self.entries().next().is_none().then_some(high)),
        };
        self.copied(size, common, budget)
    }

    fn common_high(&self) -> Option<u32> {
        self.highs.is_empty().then_some(self.common)
    }

    /// Enters some values from the cache, with room for so many `more`. No other thread may have the table.
    pub fn restore(&mut self, entries: &[(Key, u32)], more: usize, budget: &Budget) -> Result<()> {
        let size = (self.len().saturating_add(more.max(entries.len())) / 3 * 4 / ENTRIES + 1).next_power_of_two();
        let mut common = self.common_high();
        if let (0, Some(_), Some((first, _))) = (self.len(), common, entries.first()) {
            common = Some(first.high);
        }
        common = common.filter(|&high| entries.iter().all(|(key, _)| key.high == high));
        if size > self.buckets.len() || common != self.common_high() {
            *self = self.copied(size.max(self.buckets.len()), common, budget)?;
        }
        for &(key, _) in entries {
            let home = self.home(Tag::of(key));
            pages::prefetch(&self.buckets, home);
            pages::prefetch(&self.highs, home);
        }
        for &(key, value) in entries {
            let tag = Tag::of(key);
            while self.get(tag).is_none() && !self.append(tag, value as u8) {
                *self = self.rebuilt(RebuildCause::Full, budget)?;
            }
        }
        Ok(())
    }

    /// The same entries in a table of at least this `size`.
    fn copied(&self, mut size: usize, common: Option<u32>, budget: &Budget) -> Result<TranspositionTable> {
        let bucket_bytes = size_of::<Bucket>() + if common.is_some() { 0 } else { size_of::<Highs>() };
        loop {
            pages::reserve_array(size, bucket_bytes, budget)?;
            let mut new = TranspositionTable::empty(size, common);
            if self.entries().all(|(tag, value)| new.append(tag, value)) {
                return Ok(new);
            }
            size *= 2;
        }
    }

    /// As [`TranspositionTable::insert`] for a key that is new, with no other thread to mind. Returns false if its
    /// half of the table is full.
    #[inline(always)]
    fn append(&mut self, tag: Tag, value: u8) -> bool {
        *self.count.0.get_mut() += 1;
        let mut index = self.home(tag);
        for _ in 0..self.buckets.len() / 2 {
            let bucket = &mut self.buckets[index];
            let place = taken_entries(*bucket.stamps.get_mut());
            if place < ENTRIES {
                *bucket.entries[place].get_mut() = tag.entry(value + 1);
                *bucket.stamps.get_mut() |= tag.stamp() << (8 * place);
                self.set_high(index, place, tag.high);
                return true;
            }
            index = self.next(index);
        }
        false
    }
}

/// How many entries of a bucket with these `stamps` are taken, at least. Another may be taken and not yet stamped.
#[inline(always)]
fn taken_entries(stamps: u64) -> usize {
    8 - stamps.leading_zeros() as usize / 8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_survive_growing_and_widening() {
        let mut values = TranspositionTable::new();
        let budget = Budget::unlimited();
        let mut common_highs = vec![];
        let tag = |n: u64| Tag {
            high: 1 + u32::from(n >= 70_000),
            hash: if n < 4 { n << 62 } else { Tag::of(Key { low: n, high: 1 }).hash },
        };
        for n in 0..90_000 {
            assert_eq!(values.get(tag(n)), None);
            while let Err(cause) = values.insert(tag(n), (n % 255) as u8) {
                values = values.rebuilt(cause, &budget).unwrap();
            }
            values.count_entries(1);
            if values.is_crowded() {
                values = values.rebuilt(RebuildCause::Full, &budget).unwrap();
            }
            assert_eq!(values.get(tag(n / 2)), Some((n / 2 % 255) as u8));
            common_highs.push(values.common);
        }
        common_highs.dedup();
        assert_eq!(common_highs, [1, 0]);
        assert_eq!(values.len(), 90_000);
        assert!((0..90_000).all(|n| values.get(tag(n)) == Some((n % 255) as u8)));
    }
}
