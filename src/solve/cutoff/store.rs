//! Where the cut-off search keeps what it has proved.

use super::bounds::Bounds;
use crate::base::{Budget, Result};
use crate::graph::{Key, Packing};
use crate::solve::cell::TableCell;
use crate::solve::grid::Grid;
use crate::solve::table::Table;

/// Where a lost position stands in the order of proof. Whatever the loser plays from there, some reply reaches a lost
/// position of a lower rank. So the winner ends the game by always moving to the least.
pub(crate) type ProofRank = u32;

/// Ranks stop here, where they no longer tell anything.
pub(super) const LAST_RANK: ProofRank = ProofRank::MAX >> Bounds::BITS;

#[derive(Clone, Copy, Default)]
pub(crate) struct Entry {
    pub bounds: Bounds,
    /// At least the rank of each lost position that the proof rests on. A thread goes on counting from there.
    pub(super) rank: ProofRank,
}

impl Entry {
    /// What the cache keeps of it: its bounds. Ranks from other runs could not be compared.
    #[inline(always)]
    pub(super) fn kept_word(self) -> u32 {
        self.bounds.0.into()
    }

    /// The entry for such a `word`. It has the least rank, so the proofs that are made from here on lead to it.
    #[inline(always)]
    pub(super) fn restored(word: u32) -> Entry {
        Entry { bounds: Bounds(word as u8), rank: 1 }
    }
}

pub(crate) trait Store {
    fn get(&self, key: Key) -> Entry;

    fn prefetch(&self, key: Key);

    /// Adds to what is known of `key`. Once that is an outcome, the rank stays as it is.
    fn record(&mut self, key: Key, entry: Entry, budget: &Budget) -> Result<()>;

    /// Whether the search must pause, before it records more than one further position.
    fn is_full(&self) -> bool {
        false
    }

    /// Its grid and how keys lie in that, if it has one. There a won position has the cell 1, and no other is positive.
    fn grid(&self) -> Option<(&Grid, Packing)> {
        None
    }
}

/// The store of one thread, for states that are a few small naturals.
pub(crate) struct DenseStore {
    packing: Packing,
    cells: Table,
    /// Of the lost positions.
    ranks: Table,
}

const WON_CELL: TableCell = 1;

impl DenseStore {
    pub fn new(packing: Packing) -> DenseStore {
        DenseStore { packing, cells: Table::new(packing), ranks: Table::new(packing) }
    }

    pub fn len(&self) -> usize {
        self.cells.positions
    }

    pub fn bytes_held(&self) -> usize {
        self.cells.bytes_held() + self.ranks.bytes_held()
    }

    /// Enters some words from the cache.
    pub fn restore(&mut self, entries: &[(Key, u32)], budget: &Budget) -> Result<()> {
        entries.iter().try_for_each(|&(key, word)| self.record(key, Entry::restored(word), budget))
    }

    pub fn rank(&self, key: Key) -> Option<ProofRank> {
        Some(self.ranks.get(key) as ProofRank).filter(|rank| (1..LAST_RANK).contains(rank))
    }
}

impl Store for DenseStore {
    /// One thread has counted every rank itself, so it need not be told them.
    #[inline(always)]
    fn get(&self, key: Key) -> Entry {
        let cell = self.cells.get(key);
        Entry { bounds: if cell == WON_CELL { Bounds::WON } else { Bounds(-cell as u8) }, rank: 0 }
    }

    #[inline(always)]
    fn prefetch(&self, key: Key) {
        self.cells.prefetch(key);
    }

    #[inline(always)]
    fn record(&mut self, key: Key, entry: Entry, budget: &Budget) -> Result<()> {
        if entry.bounds == Bounds::WON {
            return self.cells.set(key, WON_CELL, budget);
        }
        let known = self.get(key).bounds;
        if known.outcome().is_some() {
            return Ok(());
        }
        if entry.bounds == Bounds::LOST {
            self.ranks.set(key, entry.rank as TableCell, budget)?;
        }
        self.cells.set(key, -TableCell::from(known.and(entry.bounds).0), budget)
    }

    #[inline(always)]
    fn grid(&self) -> Option<(&Grid, Packing)> {
        Some((&self.cells.grid, self.packing))
    }
}
