//! Gives each distinct string of bytes a number.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::base::{Budget, Diagnostic, Result};

#[derive(Default)]
pub(crate) struct Interner {
    /// A number, with the hash of its bytes.
    index: HashTable<(u32, u32)>,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    hasher: DefaultHashBuilder,
}

/// The table wants its bits at both ends of a word.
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

    /// Numbers count up from 0, so `bytes` are new exactly when theirs is the former [`Interner::len`].
    pub fn intern(&mut self, bytes: &[u8], budget: &Budget) -> Result<u32> {
        let hash = self.hasher.hash_one(bytes) as u32;
        if let Some(&(id, _)) = self.index.find(spread(hash), |&(id, own)| own == hash && self.get(id) == bytes) {
            return Ok(id);
        }
        let grows = self.index.len() == self.index.capacity();
        budget.reserve(bytes.len() + if grows { 2 * self.index.allocation_size() } else { 0 })?;
        let id = u32::try_from(self.len())
            .map_err(|_| Diagnostic::limit("limit reached: one table holds 2**32 positions"))?;
        self.bytes.extend_from_slice(bytes);
        self.ends.push(self.bytes.len());
        self.index.insert_unique(spread(hash), (id, hash), |&(_, hash)| spread(hash));
        Ok(id)
    }
}
