//! The hashed store, which threads share with no lock. It is probed linearly, and a slot is two words:
//!
//! ```text
//! head   | high half of the key | rank: 29 bits | bounds: 3 bits |
//! low    | low word of the key |
//! ```
//! A thread claims an empty slot by writing the key's high half, and publishes it by writing the bounds, which are
//! never 0. Two threads that enter one key at once may get a slot each, which loses some knowledge and does no harm.
//!
//! The table cannot grow while threads use it. So each has a quota of new entries, and pauses when that is used up.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::bounds::Bounds;
use super::store::{Entry, LAST_RANK, ProofRank, Store};
use crate::base::{Budget, Result, pages};
use crate::graph::Key;

const FEWEST_SLOTS: usize = 1 << 10;

#[derive(Default)]
#[repr(C, align(16))]
struct Slot {
    head: AtomicU64,
    low: AtomicU64,
}

#[inline(always)]
fn head_of(key: Key, entry: Entry) -> u64 {
    u64::from(key.high) << 32 | u64::from(entry.rank << Bounds::BITS) | u64::from(entry.bounds.0)
}

#[inline(always)]
fn entry_of(head: u64) -> Entry {
    Entry { bounds: Bounds(head as u8 & ((1 << Bounds::BITS) - 1)), rank: head as u32 >> Bounds::BITS }
}

impl Slot {
    /// Whether this slot, whose first word is `head`, has been published for `key`.
    #[inline(always)]
    fn holds(&self, head: u64, key: Key) -> bool {
        (head >> 32) as u32 == key.high && self.low.load(Relaxed) == key.low && head as u32 != 0
    }
}

pub(crate) struct SharedTable {
    /// A power of two long.
    slots: Vec<Slot>,
    /// A hash that is shifted right by this much is the index of its slot. So the table grows in one pass in order.
    shift: u32,
    len: usize,
}

/// One thread's use of the table, between two pauses.
pub(crate) struct TableShare<'a> {
    table: &'a SharedTable,
    quota: usize,
    pub added: usize,
}

impl SharedTable {
    pub fn new() -> SharedTable {
        SharedTable::empty(FEWEST_SLOTS)
    }

    fn empty(size: usize) -> SharedTable {
        SharedTable { slots: pages::filled(size), shift: u64::BITS - size.ilog2(), len: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn bytes_held(&self) -> usize {
        size_of_val(&self.slots[..])
    }

    #[inline(always)]
    fn home(&self, key: Key) -> usize {
        (key.hash() >> self.shift) as usize
    }

    #[inline(always)]
    pub fn get(&self, key: Key) -> Entry {
        let mut index = self.home(key);
        loop {
            let slot = &self.slots[index];
            let head = slot.head.load(Acquire);
            if head == 0 || slot.holds(head, key) {
                return entry_of(head);
            }
            index = (index + 1) & (self.slots.len() - 1);
        }
    }

    pub fn rank(&self, key: Key) -> Option<ProofRank> {
        let entry = self.get(key);
        (entry.bounds == Bounds::LOST && entry.rank < LAST_RANK).then_some(entry.rank)
    }

    /// Doubles the table if it is more than half full.
    pub fn make_room(&mut self, budget: &Budget) -> Result<()> {
        if 2 * self.len <= self.slots.len() {
            return Ok(());
        }
        pages::reserve_array(2 * self.slots.len(), size_of::<Slot>(), budget)?;
        let mut grown = SharedTable::empty(2 * self.slots.len());
        for slot in &mut self.slots {
            let head = *slot.head.get_mut();
            if head != 0 {
                grown.append(Key { low: *slot.low.get_mut(), high: (head >> 32) as u32 }, head);
            }
        }
        *self = grown;
        Ok(())
    }

    #[inline(always)]
    fn append(&mut self, key: Key, head: u64) {
        let mut index = self.home(key);
        while *self.slots[index].head.get_mut() != 0 {
            index = (index + 1) & (self.slots.len() - 1);
        }
        self.slots[index] = Slot { head: head.into(), low: key.low.into() };
        self.len += 1;
    }

    /// The share of one among so many `threads`. Together they leave a third of the table empty.
    pub fn share(&self, threads: usize) -> TableShare<'_> {
        TableShare { table: self, quota: (self.slots.len() / 3 * 2).saturating_sub(self.len) / threads, added: 0 }
    }

    /// Counts the entries that the shares have `added`.
    pub fn count(&mut self, added: usize) {
        self.len += added;
    }
}

impl Store for TableShare<'_> {
    #[inline(always)]
    fn get(&self, key: Key) -> Entry {
        self.table.get(key)
    }

    #[inline(always)]
    fn prefetch(&self, key: Key) {
        pages::prefetch(&self.table.slots, self.table.home(key));
    }

    #[inline(always)]
    fn record(&mut self, key: Key, entry: Entry, _: &Budget) -> Result<()> {
        let slots = &self.table.slots;
        let mut index = self.table.home(key);
        loop {
            let slot = &slots[index];
            let head = slot.head.load(Acquire);
            if head == 0 {
                if slot.head.compare_exchange(0, head_of(key, Entry::default()), Relaxed, Relaxed).is_ok() {
                    slot.low.store(key.low, Relaxed);
                    slot.head.store(head_of(key, entry), Release);
                    self.added += 1;
                    return Ok(());
                }
            } else if slot.holds(head, key) {
                let known = entry_of(head).bounds;
                let more = head_of(key, Entry { bounds: known.and(entry.bounds), ..entry });
                if known.outcome().is_some() || slot.head.compare_exchange(head, more, Release, Relaxed).is_ok() {
                    return Ok(());
                }
            } else {
                index = (index + 1) & (slots.len() - 1);
            }
        }
    }

    #[inline(always)]
    fn is_full(&self) -> bool {
        self.added >= self.quota
    }
}
