//! A hash table from keys to words that are not 0, which threads share with no lock. It is probed linearly, and a slot
//! is two words of 64 bits:
//!
//! ```text
//! head   | high half of the key | the word |
//! low    | low word of the key |
//! ```
//! A thread claims an empty slot by writing the key's high half, and publishes it by writing the word. Two threads that
//! enter one key at once may get a slot each, which loses some knowledge and does no harm.
//!
//! The table cannot grow while threads use it. So each has a quota of new entries, and pauses when that is used up.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};

use crate::base::{Budget, Result, pages};
use crate::graph::Key;

const FEWEST_SLOTS: usize = 1 << 6;
const BUSY_MARKS: usize = 1 << 12;

#[derive(Default)]
#[repr(C, align(16))]
struct Slot {
    head: AtomicU64,
    low: AtomicU64,
}

#[inline(always)]
fn head_of(key: Key, word: u32) -> u64 {
    u64::from(key.high) << 32 | u64::from(word)
}

impl Slot {
    /// Whether this slot, whose first word is `head`, has been published for `key`.
    #[inline(always)]
    fn holds(&self, head: u64, key: Key) -> bool {
        (head >> 32) as u32 == key.high && self.low.load(Relaxed) == key.low && head as u32 != 0
    }
}

pub(crate) struct SharedSlots {
    /// A power of two long.
    slots: Vec<Slot>,
    /// A hash that is shifted right by this much is the index of its slot. So the table grows in one pass in order.
    shift: u32,
    len: usize,
}

impl Default for SharedSlots {
    fn default() -> SharedSlots {
        SharedSlots::empty(FEWEST_SLOTS)
    }
}

impl SharedSlots {
    /// A table of this `size`, which is a power of two.
    pub(super) fn empty(size: usize) -> SharedSlots {
        SharedSlots { slots: pages::filled(size), shift: u64::BITS - size.ilog2(), len: 0 }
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
    pub(super) fn prefetch(&self, key: Key) {
        pages::prefetch(&self.slots, self.home(key));
    }

    /// The word of `key`, or 0 if it has none.
    #[inline(always)]
    pub(super) fn get(&self, key: Key) -> u32 {
        let mut index = self.home(key);
        loop {
            let slot = &self.slots[index];
            let head = slot.head.load(Acquire);
            if head == 0 || slot.holds(head, key) {
                return head as u32;
            }
            index = (index + 1) & (self.slots.len() - 1);
        }
    }

    /// Enters a `word` for `key`, and returns true, if the key is new. Otherwise `merged` is given the word that is
    /// there, and may give one to replace it.
    #[inline(always)]
    pub(super) fn record(&self, key: Key, word: u32, merged: impl Fn(u32) -> Option<u32>) -> bool {
        let mut index = self.home(key);
        loop {
            let slot = &self.slots[index];
            let head = slot.head.load(Acquire);
            if head == 0 {
                if slot.head.compare_exchange(0, head_of(key, 0), Relaxed, Relaxed).is_ok() {
                    slot.low.store(key.low, Relaxed);
                    slot.head.store(head_of(key, word), Release);
                    return true;
                }
            } else if slot.holds(head, key) {
                let replace = |more| slot.head.compare_exchange(head, head_of(key, more), Release, Relaxed).is_ok();
                if merged(head as u32).is_none_or(replace) {
                    return false;
                }
            } else {
                index = (index + 1) & (self.slots.len() - 1);
            }
        }
    }

    /// Grows the table if it is more than half full.
    #[inline]
    pub fn make_room(&mut self, budget: &Budget) -> Result<()> {
        self.make_room_for(0, budget)
    }

    /// The same, as if it had so many `more` entries.
    #[inline]
    pub fn make_room_for(&mut self, more: usize, budget: &Budget) -> Result<()> {
        let needed = self.len.saturating_add(more).saturating_mul(2);
        if needed <= self.slots.len() { Ok(()) } else { self.grow(needed, budget) }
    }

    /// Enters some words from the cache, with room for so many `more`. `merged` is as for [`SharedSlots::record`], and
    /// is given the new word too.
    pub(super) fn restore(
        &mut self,
        entries: impl ExactSizeIterator<Item = (Key, u32)> + Clone,
        more: usize,
        merged: impl Fn(u32, u32) -> Option<u32>,
        budget: &Budget,
    ) -> Result<()> {
        self.make_room_for(more.max(entries.len()), budget)?;
        entries.clone().for_each(|(key, _)| self.prefetch(key));
        for (key, word) in entries {
            self.len += usize::from(self.record(key, word, |known| merged(known, word)));
        }
        Ok(())
    }

    #[cold]
    fn grow(&mut self, needed: usize, budget: &Budget) -> Result<()> {
        pages::check_addressable(needed, size_of::<Slot>())?;
        let size = needed.next_power_of_two();
        pages::reserve_array(size, size_of::<Slot>(), budget)?;
        let mut grown = SharedSlots::empty(size);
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

    /// How many entries each of so many `threads` may add. Together they leave a third of the table empty.
    pub(super) fn quota(&self, threads: usize) -> usize {
        (self.slots.len() / 3 * 2).saturating_sub(self.len) / threads
    }

    /// Counts the entries that have been `added`.
    pub fn count(&mut self, added: usize) {
        self.len += added;
    }
}

/// Bits of the hashes of the positions that some thread is searching. Positions may share a mark, since a wrong one
/// changes only the order of the search.
pub(crate) struct BusyMarks(Vec<AtomicU32>);

impl BusyMarks {
    pub fn new() -> BusyMarks {
        BusyMarks((0..BUSY_MARKS).map(|_| AtomicU32::new(0)).collect())
    }

    /// The place of the mark of `key`, and what that holds while it is busy.
    pub(super) fn mark_of(&self, key: Key) -> (&AtomicU32, u32) {
        (&self.0[key.hash() as usize % BUSY_MARKS], (key.hash() >> 32) as u32 | 1)
    }
}
