//! Gives each distinct string of bytes a number.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::base::{Budget, Diagnostic, Result};

/// The number of a string, with its hash, so that the index can grow without a look at the bytes.
#[derive(Clone, Copy)]
struct HashedId {
    id: u32,
    hash: u32,
}

#[derive(Default)]
pub(crate) struct Interner {
    index: HashTable<HashedId>,
    /// All the strings one after another, and where each ends.
    bytes: Vec<u8>,
    ends: Vec<usize>,
    hasher: DefaultHashBuilder,
}

/// Widens a hash for `HashTable`, which uses both the lowest and the highest bits of a word.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Interner {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn bytes_held(&self) -> usize {
        self.index.allocation_size() + self.bytes.len() + self.ends.len() * size_of::<usize>()
    }

    pub fn get(&self, id: u32) -> &[u8] {
        let start = id.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.bytes[start..self.ends[id as usize]]
    }

    /// The number of `bytes`. Numbers count up from 0, so a string is new exactly when its number is the former
    /// [`Interner::len`].
    pub fn intern(&mut self, bytes: &[u8], budget: &Budget) -> Result<u32> {
        let hash = self.hasher.hash_one(bytes) as u32;
        if let Some(known) = self.index.find(spread(hash), |entry| entry.hash == hash && self.get(entry.id) == bytes) {
            return Ok(known.id);
        }
        let index_is_full = self.index.len() == self.index.capacity();
        let new_index_bytes = if index_is_full { 2 * self.index.allocation_size() } else { 0 };
        budget.reserve(bytes.len().saturating_add(new_index_bytes))?;
        let id = u32::try_from(self.len())
            .map_err(|_| Diagnostic::limit("limit reached: one table holds 2**32 positions"))?;
        self.bytes.extend_from_slice(bytes);
        self.ends.push(self.bytes.len());
        self.index.insert_unique(spread(hash), HashedId { id, hash }, |entry| spread(entry.hash));
        Ok(id)
    }
}
