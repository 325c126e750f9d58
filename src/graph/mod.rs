//! The contract between rules and solvers: rules make options, and solvers consume them.
//!
//! A solver sees a game as a graph of [`Component`]s. It asks [`Successors`] for the options of one, and they arrive in
//! its own [`OptionSink`], each as a sum of components and Nim heaps. What to make of them, be it a mex or a winner, is
//! the solver's business alone. So any solver can use any rule, interpreted or compiled.

mod dense;
mod interner;
mod journal;
mod key;
mod layout;
mod packing;
mod runs;
mod sink;
pub(crate) mod squeeze;
mod summand;

use crate::base::cache::Marks;
use crate::base::{InstanceId, Metered, Result};
pub(crate) use dense::{DenseCells, DenseView, LEAST_MARKS};
pub(crate) use interner::Interner;
pub(crate) use journal::{KeyJournal, Topic};
pub(crate) use key::{Component, Key, KeyForm};
pub(crate) use layout::{Expectations, KeyLayout, KeyScheme};
#[cfg(jit)]
pub(crate) use layout::{FieldKind, KeyField};
pub(crate) use packing::{FEW_DIMENSIONS, MOST_DIMENSIONS, Packing};
pub(crate) use runs::GridLine;
pub(crate) use sink::{BatchSink, Demand, OptionSink};
pub(crate) use summand::{Batch, Summand};

/// Whether an option may be replaced by what a `worth` says of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Worth {
    Trusted,
    /// A `worth` promises a finite value and keeps nothing else, so it is of no use on a cycle or for a proof of who
    /// wins.
    Ignored,
}

/// The rules of some instances, as a solver sees them.
pub(crate) trait Successors: Metered {
    /// How the keys of an instance hold the coordinates of its states, if they do.
    fn packing(&self, instance: InstanceId) -> Packing;

    /// Emits the options of `component` into `sink`, in written order. It may stop once the sink has had enough.
    fn options(&mut self, component: Component, worth: Worth, sink: &mut impl OptionSink) -> Result<()>;

    /// A rough measure of how much play there is in a component.
    fn size(&self, component: Component) -> usize;

    /// The journal in which a table of an instance is kept, if there is a cache.
    fn journal(&self, _: InstanceId, _: Topic) -> Result<Option<KeyJournal>> {
        Ok(None)
    }

    /// Tells the cache what has been met in the play of an instance.
    fn mark(&self, _: InstanceId, _: Marks) {}
}
