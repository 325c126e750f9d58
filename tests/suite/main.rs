//! The integration tests: one binary, and a file for each feature.

mod brute;
mod cases;
mod commands;
mod errors;
mod formats;
mod generator;
mod hints;
mod install;
mod limits;
mod loading;
mod manual;
mod mutants;
mod native;
mod near_misses;
mod near_rules;
mod output;
mod play;
#[cfg(unix)]
mod prompt;
mod pruning;
mod runner;
mod shapes;
mod shipped;
#[cfg(unix)]
mod signals;
mod solver;
mod support;
mod values;
