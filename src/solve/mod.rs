//! The position graph and the methods over it. Games are seen only through [`Rules`] and [`Expander`].

mod frontier;
pub(crate) mod grid;
mod heaps;
mod interner;
mod key;
mod labelling;
mod lines;

pub(crate) mod paths;
mod piece;
mod retrograde;
mod search;
mod slots;
pub(crate) mod stencil;
mod store;
mod survey;
mod table;
pub(crate) mod team;

use crate::base::{Budget, InstanceId, Result};
use crate::theory::Nimber;
pub(crate) use frontier::Frontier;
pub(crate) use heaps::HeapSweep;
pub(crate) use interner::Interner;
pub(crate) use key::{Key, Layout};
pub(crate) use lines::LineSweep;
pub(crate) use piece::{Batch, Piece};
pub(crate) use retrograde::Retrograde;
pub(crate) use search::{solve, solve_within};
pub(crate) use store::Store;
#[cfg(jit)]
pub(crate) use survey::LEAST_MARKS;

/// A position that is not a sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Node {
    pub key: Key,
    pub family: InstanceId,
}

/// What a table holds for a position.
///
/// ```text
///  v + 1       the finite value v
///  0           nothing yet
///  -1 - 2 i    still being searched, at height i of Tarjan's stack
///  -2 - 2 i    entry i of the rare values: infinite, or too large for a cell
/// ```
pub(crate) type Cell = i32;

pub(crate) trait Rules {
    fn store(&mut self) -> &mut Store;

    fn store_and_budget(&mut self) -> (&mut Store, &Budget);

    /// Tells the store about every option of `node`, or else gives its value by some other method.
    /// Without `trust`, no option may go through a `worth`.
    fn expand(&mut self, node: Node, trust: bool) -> Result<Option<Nimber>>;
}

/// The rules of one family whose options are all its own, apart from any table.
pub(crate) trait Expander {
    fn budget(&self) -> &Budget;

    /// Hands the options of `key` to `take` in batches of this `size`, and may stop once that says `false`.
    fn expand(&mut self, key: Key, size: usize, take: &mut dyn FnMut(&[Piece]) -> bool) -> Result<()>;

    /// A rough measure of how much play there is in a state.
    fn size(&self, key: Key) -> usize;
}
