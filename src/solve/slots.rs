//! A hash table from keys to cells, by linear probing. A key and its cell share 16 bytes, so a look-up touches one
//! cache line. No key is ever removed but by a rebuild: a cell that is cleared keeps its slot.

use super::cell::TableCell;
use crate::base::{Budget, Result, pages};
use crate::graph::Key;

const FEWEST_SLOTS: usize = 8;

/// An empty slot has the default key, whose `high` is 0.
#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
struct KeyedCell {
    key: Key,
    cell: TableCell,
}

#[derive(Default)]
pub(super) struct Slots {
    /// Empty, or a power of two long and at most three fifths full.
    slots: Vec<KeyedCell>,
    used: usize,
}

/// How many slots so many `entries` need.
fn size_for(entries: usize) -> usize {
    (entries.saturating_mul(5) / 3 + 2).next_power_of_two()
}

impl Slots {
    pub fn bytes_held(&self) -> usize {
        size_of_val(&self.slots[..])
    }

    pub fn is_empty(&self) -> bool {
        self.used == 0
    }

    /// The slot of `key`, or the empty one where it would go, with its index. It is `None` only if there are no slots.
    #[inline(always)]
    fn find(&self, key: Key) -> Option<(usize, &KeyedCell)> {
        let mask = self.slots.len().wrapping_sub(1);
        let mut index = key.hash() as usize & mask;
        loop {
            let slot = self.slots.get(index)?;
            if slot.key == key || slot.key.high == 0 {
                return Some((index, slot));
            }
            index = (index + 1) & mask;
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, key: Key) {
        pages::prefetch(&self.slots, key.hash() as usize & self.slots.len().wrapping_sub(1));
    }

    #[inline(always)]
    pub fn get(&self, key: Key) -> TableCell {
        self.find(key).map_or(0, |(_, slot)| slot.cell)
    }

    /// Returns the cell that was there. Changing the cell of a known key never fails.
    #[inline]
    pub fn set(&mut self, key: Key, cell: TableCell, budget: &Budget) -> Result<TableCell> {
        match self.find(key) {
            Some((index, slot)) if slot.key == key || 5 * (self.used + 1) <= 3 * self.slots.len() => {
                self.used += usize::from(slot.key != key);
                Ok(std::mem::replace(&mut self.slots[index], KeyedCell { key, cell }).cell)
            }
            _ => {
                self.rebuild((2 * self.slots.len()).max(FEWEST_SLOTS), |_, _| true, budget)?;
                self.set(key, cell, budget)
            }
        }
    }

    #[inline]
    pub fn make_room(&mut self, more: usize, budget: &Budget) -> Result<()> {
        let size = size_for(self.used.saturating_add(more));
        if more > 0 && size > self.slots.len() { self.rebuild(size, |_, _| true, budget) } else { Ok(()) }
    }

    pub fn entries(&self) -> impl Iterator<Item = (Key, TableCell)> + '_ {
        self.slots.iter().filter(|slot| slot.cell != 0).map(|slot| (slot.key, slot.cell))
    }

    pub fn map_cells(&mut self, change: impl Fn(TableCell) -> TableCell) {
        for slot in &mut self.slots {
            slot.cell = change(slot.cell);
        }
    }

    /// Keeps the entries that `keep` accepts, in no more room than they need.
    pub fn retain(&mut self, keep: impl Fn(Key, TableCell) -> bool, budget: &Budget) -> Result<()> {
        let kept = self.entries().filter(|&(key, cell)| keep(key, cell)).count();
        let size = if kept == 0 { 0 } else { size_for(kept) };
        self.rebuild(size, keep, budget)
    }

    #[cold]
    fn rebuild(&mut self, size: usize, keep: impl Fn(Key, TableCell) -> bool, budget: &Budget) -> Result<()> {
        pages::reserve_array(size, size_of::<KeyedCell>(), budget)?;
        let old = std::mem::replace(self, Slots { slots: pages::filled(size), used: 0 });
        for (key, cell) in old.entries().filter(|&(key, cell)| keep(key, cell)) {
            if let Some((index, _)) = self.find(key) {
                self.slots[index] = KeyedCell { key, cell };
                self.used += 1;
            }
        }
        Ok(())
    }
}
