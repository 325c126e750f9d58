//! The integration tests: one binary, and a file for each feature.

mod brute;
mod cases;
mod commands;
mod errors;
mod hints;
mod limits;
mod loading;
#[cfg(unix)]
mod prompt;
mod runner;
mod shipped;
mod solver;
mod support;
