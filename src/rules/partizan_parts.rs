//! The partizan parts that are of no game: a negative, many copies, `position(v)` and `misere`. They are the states of
//! one instance, so that they can be components like any other.

use crate::base::{Budget, Result};
use crate::graph::{Interner, Key};
use crate::lang::ir::Program;
use crate::lang::value::Part;
use crate::lang::value::pack::{Unpacker, pack_part};

#[derive(Default)]
pub(super) struct PartizanParts(Interner);

impl PartizanParts {
    pub fn bytes_held(&self) -> usize {
        self.0.bytes_held()
    }

    pub fn key(&mut self, part: &Part, budget: &Budget) -> Result<Key> {
        let mut bytes = Vec::new();
        pack_part(part, &mut bytes, budget)?;
        Key::of_bytes(&bytes, |bytes| self.0.intern(bytes, budget))
    }

    pub fn part(&self, key: Key, program: &Program) -> Result<Part> {
        key.with_bytes(|| &self.0, |bytes| Unpacker { bytes, games: &|id| program.signature(id).clone() }.part())
    }
}
