//! The remembered results of constants and of recursive functions.

use hashbrown::HashMap;

use crate::base::{Budget, DefId, Result};
use crate::lang::value::Value;

/// By definition, and then by packed arguments.
#[derive(Default)]
pub(super) struct Memos(HashMap<DefId, HashMap<Box<[u8]>, Value>>);

impl Memos {
    pub fn get(&self, function: DefId, args: &[u8]) -> Option<&Value> {
        self.0.get(&function)?.get(args)
    }

    pub fn insert(&mut self, function: DefId, args: Box<[u8]>, result: Value, budget: &Budget) -> Result<()> {
        let memo = self.0.entry(function).or_default();
        if memo.len() == memo.capacity() {
            budget.reserve(2 * memo.allocation_size())?;
        }
        memo.insert(args, result);
        Ok(())
    }

    /// The definitions that have a result here.
    pub fn definitions(&self) -> impl Iterator<Item = DefId> + '_ {
        self.0.keys().copied()
    }

    pub fn retain(&mut self, keep: impl Fn(DefId) -> bool) {
        self.0.retain(|&id, _| keep(id));
    }

    /// A copy of the results of those definitions that are `wanted`.
    pub fn copy_of(&self, wanted: impl Fn(DefId) -> bool) -> Memos {
        Memos(self.0.iter().filter(|(id, _)| wanted(**id)).map(|(id, memo)| (*id, memo.clone())).collect())
    }
}
