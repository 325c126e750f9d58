//! What is worked out from values and moves: winning moves and strategies, remoteness, solutions, and tests of hints.

mod analyst;
mod distance;
pub(crate) mod endings;
mod huge_heap;
mod misere_moves;
mod own_tables;
pub(crate) mod picture;
pub(crate) mod play;
mod positions;
mod progress;
mod proved;
mod questions;
mod sameness;
mod scalar_games;
mod screening;
pub(crate) mod scrutiny;
pub(crate) mod simplification;
pub(crate) mod strategy;
pub(crate) mod verify;
pub(crate) mod winning;

pub(crate) use analyst::Analyst;
pub(crate) use progress::Basis;
pub(crate) use questions::evaluate;
pub(crate) use scalar_games::from_outcome;
pub(crate) use verify::Verified;
