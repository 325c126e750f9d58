//! The small values that positions have been shown not to have. Most are cheap to find again, so a newer entry simply
//! takes the place of an older, and memory stays bounded. Keys are exact.
//!
//! ```text
//! | hash |   | high | version, 24 bits | a bit for each value below 8 |
//! ```
//! A writer first sets `high` to 0, and gives the entry a new version. So a reader that sees the second word unchanged
//! around the first has read one entry. A slot that runs out of versions is left as it is.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, fence};

use super::transposition::Tag;
use crate::base::pages;

const VERSION: u64 = 0xffff_ff00;

#[derive(Default)]
#[repr(align(16))]
struct Slot(AtomicU64, AtomicU64);

impl Slot {
    /// The second word, and the values that it denies to `tag`.
    #[inline(always)]
    fn read(&self, tag: Tag) -> (u64, u8) {
        let (second, hash) = (self.1.load(Acquire), self.0.load(Relaxed));
        fence(Acquire);
        let is_own = hash == tag.hash && second >> 32 == u64::from(tag.high) && self.1.load(Relaxed) == second;
        (second, if is_own { second as u8 } else { 0 })
    }
}

#[derive(Default)]
pub(super) struct ExcludedNimbers {
    /// Empty, or a power of two long.
    slots: Vec<Slot>,
}

impl ExcludedNimbers {
    pub const SLOT_BYTES: usize = size_of::<Slot>();

    pub fn slots(&self) -> usize {
        self.slots.len()
    }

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
        value < 8 && self.slots.get(self.index(tag)).is_some_and(|slot| slot.read(tag).1 >> value & 1 == 1)
    }

    pub fn add(&self, tag: Tag, values: u8) {
        let Some(slot) = self.slots.get(self.index(tag)) else { return };
        let (old, known) = slot.read(tag);
        let (is_free, version) = ((old == 0 || old >> 32 != 0) && old & VERSION != VERSION, (old & VERSION) + 0x100);
        if is_free && slot.1.compare_exchange(old, version, Acquire, Relaxed).is_ok() {
            fence(Release);
            slot.0.store(tag.hash, Relaxed);
            slot.1.store(u64::from(tag.high) << 32 | version | u64::from(known | values), Release);
        }
    }

    pub fn resize(&mut self, size: usize) {
        let old = std::mem::replace(&mut self.slots, pages::filled(size));
        for (hash, second) in
            old.into_iter().map(|slot| (slot.0.into_inner(), slot.1.into_inner())).filter(|old| old.1 != 0)
        {
            let index = self.index(Tag { hash, high: 0 });
            self.slots[index] = Slot(hash.into(), (second & !VERSION).into());
        }
    }
}
