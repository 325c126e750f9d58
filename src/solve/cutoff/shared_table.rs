//! The hashed store, which threads share. The word of a position holds its rank above its bounds, which are never 0.

use super::bounds::Bounds;
use super::store::{Entry, LAST_RANK, ProofRank, Store};
use crate::base::{Budget, Result};
use crate::graph::Key;
use crate::solve::shared_slots::SharedSlots;

const FEWEST_SLOTS: usize = 1 << 10;

#[inline(always)]
fn word_of(entry: Entry) -> u32 {
    entry.rank << Bounds::BITS | u32::from(entry.bounds.0)
}

#[inline(always)]
fn entry_of(word: u32) -> Entry {
    Entry { bounds: Bounds(word as u8 & ((1 << Bounds::BITS) - 1)), rank: word >> Bounds::BITS }
}

/// The word to put in place of a `known` one when there is a new `entry`, unless that is an outcome already.
#[inline(always)]
fn merged(known: u32, entry: Entry) -> Option<u32> {
    let known = entry_of(known).bounds;
    known.outcome().is_none().then(|| word_of(Entry { bounds: known.and(entry.bounds), ..entry }))
}

pub(crate) struct SharedTable {
    pub slots: SharedSlots,
}

/// One thread's use of the table, between two pauses.
pub(crate) struct TableShare<'a> {
    table: &'a SharedTable,
    quota: usize,
    pub added: usize,
}

impl SharedTable {
    pub fn new() -> SharedTable {
        SharedTable { slots: SharedSlots::empty(FEWEST_SLOTS) }
    }

    #[inline(always)]
    pub fn get(&self, key: Key) -> Entry {
        entry_of(self.slots.get(key))
    }

    pub fn rank(&self, key: Key) -> Option<ProofRank> {
        let entry = self.get(key);
        (entry.bounds == Bounds::LOST && entry.rank < LAST_RANK).then_some(entry.rank)
    }

    /// Enters some words from the cache, with room for so many `more`.
    pub fn restore(&mut self, entries: &[(Key, u32)], more: usize, budget: &Budget) -> Result<()> {
        let entries = entries.iter().map(|&(key, word)| (key, word_of(Entry::restored(word))));
        self.slots.restore(entries, more, |known, new| merged(known, entry_of(new)), budget)
    }

    /// The share of one among so many `threads`.
    pub fn share(&self, threads: usize) -> TableShare<'_> {
        TableShare { table: self, quota: self.slots.quota(threads), added: 0 }
    }
}

impl Store for TableShare<'_> {
    #[inline(always)]
    fn get(&self, key: Key) -> Entry {
        self.table.get(key)
    }

    #[inline(always)]
    fn prefetch(&self, key: Key) {
        self.table.slots.prefetch(key);
    }

    #[inline(always)]
    fn record(&mut self, key: Key, entry: Entry, _: &Budget) -> Result<()> {
        self.added += usize::from(self.table.slots.record(key, word_of(entry), |known| merged(known, entry)));
        Ok(())
    }

    #[inline(always)]
    fn is_full(&self) -> bool {
        self.added >= self.quota
    }
}
