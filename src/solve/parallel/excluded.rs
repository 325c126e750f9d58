//! Excluded nimbers: the values below 8 that positions have been shown not to have. Most are cheap to find again, so a
//! newer entry simply takes the place of an older, and memory stays bounded. Keys are exact.
//!
//! ```text
//! hash    | the tag's hash |
//! state   | the tag's high, 32 bits | version, 24 bits | a bit for each excluded value |
//! ```
//! Each slot is a sequence lock. A writer first sets `high` to 0, which no key has, and gives the slot a new version.
//! So a reader that sees the state unchanged around its read of the hash has read one entry. A slot that runs out of
//! versions is left as it is.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, fence};

use super::transposition::Tag;
use crate::base::pages;

/// The bits of a state that are its version, and the lowest of those.
const VERSION: u64 = 0xffff_ff00;
const ONE_VERSION: u64 = 0x100;
const HIGH_SHIFT: u32 = 32;
/// The state of a slot that has never been written.
const EMPTY: u64 = 0;

#[derive(Default)]
#[repr(align(16))]
struct ExclusionSlot {
    hash: AtomicU64,
    state: AtomicU64,
}

impl ExclusionSlot {
    /// The state, and as bits the values that the slot excludes for `tag`.
    #[inline(always)]
    fn read(&self, tag: Tag) -> (u64, u8) {
        let state = self.state.load(Acquire);
        let hash = self.hash.load(Relaxed);
        fence(Acquire);
        let is_own =
            hash == tag.hash && state >> HIGH_SHIFT == u64::from(tag.high) && self.state.load(Relaxed) == state;
        (state, if is_own { state as u8 } else { 0 })
    }
}

#[derive(Default)]
pub(super) struct ExcludedNimbers {
    slots: Vec<ExclusionSlot>,
}

impl ExcludedNimbers {
    pub const SLOT_BYTES: usize = size_of::<ExclusionSlot>();

    pub fn slots(&self) -> usize {
        self.slots.len()
    }

    /// Scales the hash to the number of slots, which need not be a power of two.
    #[inline(always)]
    fn index(&self, tag: Tag) -> usize {
        ((u128::from(tag.hash) * self.slots.len() as u128) >> 64) as usize
    }

    #[inline(always)]
    pub fn prefetch(&self, tag: Tag) {
        pages::prefetch(&self.slots, self.index(tag));
    }

    #[inline(always)]
    pub fn excludes(&self, tag: Tag, value: u8) -> bool {
        if u32::from(value) >= u8::BITS {
            return false;
        }
        let Some(slot) = self.slots.get(self.index(tag)) else { return false };
        let (_, excluded) = slot.read(tag);
        excluded >> value & 1 == 1
    }

    /// Excludes the `values`, given as bits. If another thread is writing the slot, they are simply forgotten.
    pub fn add(&self, tag: Tag, values: u8) {
        let Some(slot) = self.slots.get(self.index(tag)) else { return };
        let (old, excluded) = slot.read(tag);
        let is_being_written = old != EMPTY && old >> HIGH_SHIFT == 0;
        if is_being_written || old & VERSION == VERSION {
            return;
        }
        let version = (old & VERSION) + ONE_VERSION;
        if slot.state.compare_exchange(old, version, Acquire, Relaxed).is_ok() {
            fence(Release);
            slot.hash.store(tag.hash, Relaxed);
            slot.state.store(u64::from(tag.high) << HIGH_SHIFT | version | u64::from(excluded | values), Release);
        }
    }

    /// Moves the entries to a table of `size` slots, where their versions start again.
    pub fn resize(&mut self, size: usize) {
        for slot in std::mem::replace(&mut self.slots, pages::filled(size)) {
            let hash = slot.hash.into_inner();
            let state = slot.state.into_inner();
            if state != EMPTY {
                let index = self.index(Tag { hash, high: 0 });
                self.slots[index] = ExclusionSlot { hash: hash.into(), state: (state & !VERSION).into() };
            }
        }
    }
}
