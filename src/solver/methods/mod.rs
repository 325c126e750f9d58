//! The methods, one to a file. Each has an `offer`, which the planner calls, and wraps an algorithm of `solve`.

pub(super) mod coupled;
pub(super) mod lines;
pub(super) mod misere_heaps;
pub(super) mod outcome_search;
pub(super) mod parallel;
pub(super) mod retrograde;
pub(super) mod sieve;
pub(super) mod stencil;
pub(super) mod subtraction;
pub(super) mod take_and_break;
pub(super) mod windows;
