//! Runs a game's rules. Nothing here has a value or a winner.
//!
//! A rule is compiled twice. Its *option generator* has no labels and builds no positions: it emits keys into a
//! solver's sink, which is what [`Rules`] offers. Its *labelled move generator* gives labels and the user's own
//! coordinates, which is what [`moves`] offers. When the first fails, the second is replayed to find the words for the
//! error.

mod asked;
mod codec;
mod component_graph;
mod evaluator;
mod expectations;
mod generation;
pub(crate) mod hints;
pub(crate) mod inquiry;
mod instance;
mod instances;
mod keeper;
pub(crate) mod legality;
mod listed;
mod memos;
pub(crate) mod moves;
mod numbers;
mod partizan_parts;
mod recoding;
mod routines;
mod specialisation;
mod staircase;
mod successors;
mod whole_sums;

pub(crate) use component_graph::ComponentGraph;
pub(crate) use evaluator::{Evaluates, Evaluator};
pub(crate) use generation::ClosedRules;
pub(crate) use instance::Instance;
pub(crate) use specialisation::{Generator, Technique, specialise};

pub(crate) use instances::Resolved;
pub(crate) use keeper::KeptRule;
pub(crate) use moves::{Move, Visit};
pub(crate) use numbers::NumberRoutine;
pub(crate) use routines::{Delivery, Purpose};
pub(crate) use successors::Rules;

pub(crate) use whole_sums::SumPlay;
