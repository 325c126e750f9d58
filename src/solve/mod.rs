//! Tables, and the algorithms that fill them. They know nothing of the language: a game is [`Successors`], or else the
//! numbers that describe a shape of rule.
//!
//! [`Successors`]: crate::graph::Successors

mod cell;
mod coupled;
pub(crate) mod cutoff;
mod expansion;
mod grid;
mod heaps;
mod kept_values;
mod labelling;
mod lines;
mod mex_set;
mod outcome_search;
pub(crate) mod parallel;
pub(crate) mod partizan;
pub(crate) mod paths;
mod periodic;
mod proof_graph;
mod retrograde;
mod search;
mod shared_slots;
pub(crate) mod sieve;
pub(crate) mod sliding;
mod slots;
pub(crate) mod stencil;
mod subtraction;
mod table;
mod tables;

pub(crate) use coupled::{CoupledSweep, KindSweep};
pub(crate) use expansion::{NoShortcuts, Shortcuts};
pub(crate) use heaps::HeapSweep;
pub(crate) use lines::LineSweep;
pub(crate) use outcome_search::OutcomeSearch;
pub(crate) use periodic::PeriodicSweep;
pub(crate) use retrograde::Retrograde;
pub(crate) use search::Search;
pub(crate) use shared_slots::BusyMarks;
pub(crate) use subtraction::SubtractionSweep;
pub(crate) use tables::{Rank, Tables};
