//! The integration tests: one binary, and a file for each feature.
#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    clippy::disallowed_macros,
    reason = "the tests run the real program"
)]

mod architecture;
mod brute;
mod cache;
#[cfg(unix)]
mod cache_faults;
mod cases;
mod commands;
mod data;
mod errors;
mod formats;
mod game_trees;
mod generator;
mod guesses;
mod hints;
mod install;
mod latex;
mod limits;
mod loading;
mod manual;
mod means;
mod misere;
mod mutants;
mod native;
mod near_misses;
mod near_rules;
mod output;
mod partizan;
mod periods;
mod pictures;
mod play;
#[cfg(unix)]
mod prompt;
mod pruning;
mod runner;
mod shapes;
mod shipped;
mod sieve;
#[cfg(unix)]
mod signals;
mod slowdowns;
mod solver;
mod support;
mod techniques;
mod values;
mod warnings;
mod windows;
mod winners;
