//! Joins rules to methods: finds values and winners, each by the best method that the planner has for it.
//!
//! The general search of `solve` serves every game. A *method* is a faster way for some of them. Each is one file in
//! `methods`, and one line in the list of the `planner`.

pub(crate) mod answers;
mod appraisal;
mod audit;
mod clans;
mod cutoff;
mod growth;
mod kept_answers;
mod method;
mod methods;
pub(crate) mod misere;
pub(crate) mod outcomes;
pub(crate) mod partizan;
mod partizan_state;
mod partizan_threads;
pub(crate) mod periods;
mod plan;
mod planner;
mod proofs;
pub(crate) mod report;
mod slowdowns;
mod small_heaps;
mod study;
mod sums;
mod valuation;
mod values;
mod walks;
mod whereabouts;

pub(crate) use appraisal::{appraise, appraise_winner, early_winner};
pub(crate) use proofs::Appraisal;
pub(crate) use values::Solver;
