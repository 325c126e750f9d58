//! The table of values that the threads of a team share, with no lock. An entry is written once and never changes.
//!
//! A key is kept as its [`Tag`]. The top bits of its hash pick a bucket, which is one cache line of seven entries. A
//! full bucket spills into the next in the same half of the table, so the top bit need not be stored.
//!
//! ```text
//! stamps   | 0 | a byte for each entry, set last: 1, and bits 0..7 of the hash |
//! entry    | bits 7..63 of the hash | value + 1 |
//! ```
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

    /// 0x80 in each byte of `stamps` that is its own: only there does a subtraction from 0x80 not borrow.
    #[inline(always)]
    fn among(self, stamps: u64) -> u64 {
        let differences = (stamps ^ ((self.hash & 0x7f) * ONES)) & !TOPS;
        (TOPS - differences) & stamps & TOPS
    }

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

#[derive(Default)]
#[repr(align(32))]
struct Highs([AtomicU32; ENTRIES]);

/// In a cache line of its own, so that counting does not slow the readers.
#[derive(Default)]
#[repr(align(64))]
struct Count(AtomicUsize);

pub(super) struct TranspositionTable {
    /// A power of two long.
    buckets: Vec<Bucket>,
    /// From a hash to its bucket.
    shift: u32,
    /// The `high` of every key, as long as `highs` is empty.
    common: u32,
    highs: Vec<Highs>,
    count: Count,
}

/// Why an entry could not be added.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Refusal {
    Full,
    /// The key has this `high`, which is not the common one.
    Uncommon(u32),
}

impl TranspositionTable {
    pub fn new() -> TranspositionTable {
        TranspositionTable::empty(FEWEST_BUCKETS, Some(0))
    }

    fn empty(size: usize, common: Option<u32>) -> TranspositionTable {
        let (buckets, highs) = (pages::filled(size), pages::filled(if common.is_some() { 0 } else { size }));
        TranspositionTable {
            buckets,
            shift: 64 - size.ilog2(),
            common: common.unwrap_or(0),
            highs,
            count: Count::default(),
        }
    }

    /// How many entries have been reported by [`TranspositionTable::count`].
    pub fn len(&self) -> usize {
        self.count.0.load(Relaxed)
    }

    pub fn slots(&self) -> usize {
        ENTRIES * self.buckets.len()
    }

    pub fn bytes_held(&self) -> usize {
        size_of_val(&self.buckets[..]) + size_of_val(&self.highs[..])
    }

    /// Takes note of `added` entries, and says whether the table is now too full to be fast.
    pub fn count(&self, added: usize) -> bool {
        4 * (self.count.0.fetch_add(added, Relaxed) + added) > 3 * self.slots()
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

    /// For each of the `summands`, writes its value plus 1 if that is in the first place that it could be, and otherwise 0.
    /// With no branch to wait for, the cache misses overlap.
    #[inline(always)]
    pub fn glance(&self, summands: &[Summand], hashes: &mut [u64], cells: &mut [u8]) {
        if self.highs.is_empty() {
            self.glance_by(summands, hashes, cells, |_, _| self.common);
        } else {
            summands.iter().for_each(|summand| pages::prefetch(&self.highs, self.home(Tag::of(summand.key))));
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
        let (buckets, shift, count) = (&self.buckets[..], self.shift, summands.len());
        let (hashes, cells) = (&mut hashes[..count], &mut cells[..count]);
        for at in 0..count {
            hashes[at] = Tag::of(summands[at].key).hash;
            pages::prefetch(buckets, (hashes[at] >> shift) as usize);
        }
        for at in 0..count {
            let (tag, index) = (Tag { hash: hashes[at], high: summands[at].key.high }, (hashes[at] >> shift) as usize);
            let same = tag.among(buckets[index].stamps.load(Acquire));
            let place = (same | 0x80 << (8 * (ENTRIES - 1))).trailing_zeros() as usize / 8;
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
            let mut same = tag.among(stamps);
            while same != 0 {
                let place = same.trailing_zeros() as usize / 8;
                let cell = bucket.entries[place].load(Relaxed) ^ tag.entry(0);
                if cell <= 0xff && self.high_at(index, place) == tag.high {
                    return Some((cell as u8).wrapping_sub(1));
                }
                same &= same - 1;
            }
            index = self.next(index);
            if stamps >> (8 * (ENTRIES - 1)) == 0 || index == self.home(tag) {
                return None;
            }
        }
    }

    /// Says whether the entry is new. Two threads that enter one key at once may both be told so, which does no harm.
    #[inline]
    pub fn insert(&self, tag: Tag, value: u8) -> Result<bool, Refusal> {
        if self.highs.is_empty() && self.common != tag.high {
            return Err(Refusal::Uncommon(tag.high));
        } else if self.get(tag).is_some() {
            return Ok(false);
        }
        let mut index = self.home(tag);
        for _ in 0..self.buckets.len() / 2 {
            let bucket = &self.buckets[index];
            let is_taken = |place: &usize| {
                bucket.entries[*place].compare_exchange(0, tag.entry(value + 1), Relaxed, Relaxed).is_ok()
            };
            if let Some(place) = (used(bucket.stamps.load(Relaxed))..ENTRIES).find(is_taken) {
                self.highs.get(index).inspect(|highs| highs.0[place].store(tag.high, Relaxed));
                bucket.stamps.fetch_or(tag.stamp() << (8 * place), Release);
                return Ok(true);
            }
            index = self.next(index);
        }
        Err(Refusal::Full)
    }

    /// No thread may be writing.
    pub fn entries(&self) -> impl Iterator<Item = (Tag, u8)> + '_ {
        self.buckets.iter().enumerate().flat_map(move |(index, bucket)| {
            let (stamps, half) = (bucket.stamps.load(Relaxed), (index as u64) << self.shift & 1 << 63);
            (0..used(stamps)).map(move |place| {
                let entry = bucket.entries[place].load(Relaxed);
                let hash = half | (entry & !0xff) >> 1 | stamps >> (8 * place) & 0x7f;
                (Tag { hash, high: self.high_at(index, place) }, entry as u8 - 1)
            })
        })
    }

    /// The same entries in a table that mends the `refusal`. No thread may be writing.
    pub fn rebuilt(&self, refusal: Refusal, budget: &Budget) -> Result<TranspositionTable> {
        let (mut size, common) = match refusal {
            Refusal::Full => (2 * self.buckets.len(), self.highs.is_empty().then_some(self.common)),
            Refusal::Uncommon(high) => (self.buckets.len(), self.entries().next().is_none().then_some(high)),
        };
        loop {
            budget.reserve(size * (size_of::<Bucket>() + common.map_or(size_of::<Highs>(), |_| 0)))?;
            let mut new = TranspositionTable::empty(size, common);
            if self.entries().all(|(tag, value)| new.append(tag, value)) {
                return Ok(new);
            }
            size *= 2;
        }
    }

    /// As [`TranspositionTable::insert`] for a key that is new, with no other thread to mind.
    #[inline(always)]
    fn append(&mut self, tag: Tag, value: u8) -> bool {
        *self.count.0.get_mut() += 1;
        let mut index = self.home(tag);
        for _ in 0..self.buckets.len() / 2 {
            let bucket = &mut self.buckets[index];
            let place = used(*bucket.stamps.get_mut());
            if place < ENTRIES {
                *bucket.entries[place].get_mut() = tag.entry(value + 1);
                *bucket.stamps.get_mut() |= tag.stamp() << (8 * place);
                self.highs.get(index).inspect(|highs| highs.0[place].store(tag.high, Relaxed));
                return true;
            }
            index = self.next(index);
        }
        false
    }
}

/// How many entries of a bucket are taken, at least.
#[inline(always)]
fn used(stamps: u64) -> usize {
    8 - stamps.leading_zeros() as usize / 8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_survive_growing_and_widening() {
        let (mut values, budget, mut widths) = (TranspositionTable::new(), Budget::unlimited(), vec![]);
        let tag = |n: u64| Tag {
            high: 1 + u32::from(n >= 70_000),
            hash: if n < 4 { n << 62 } else { Tag::of(Key { low: n, high: 1 }).hash },
        };
        for n in 0..90_000 {
            assert_eq!(values.get(tag(n)), None);
            while let Err(refusal) = values.insert(tag(n), (n % 255) as u8) {
                values = values.rebuilt(refusal, &budget).unwrap();
            }
            if values.count(1) {
                values = values.rebuilt(Refusal::Full, &budget).unwrap();
            }
            assert_eq!(values.get(tag(n / 2)), Some((n / 2 % 255) as u8));
            widths.push(values.common);
        }
        widths.dedup();
        assert_eq!((widths, values.len()), (vec![1, 0], 90_000));
        assert!((0..90_000).all(|n| values.get(tag(n)) == Some((n % 255) as u8)));
    }
}
