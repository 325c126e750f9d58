//! The search for partizan values: depth first, with a stack of its own, and each component's canonical form made from
//! those of its options.
//!
//! Only components and sums of two values are remembered, never whole positions. Any number of threads may walk one
//! closed instance at once. They share what is finished, and each puts off what another is busy with.

mod tables;
mod terms;
mod walker;

pub(crate) use tables::{FormShare, FormTables};
pub(crate) use walker::{Means, Pause, Walker};
