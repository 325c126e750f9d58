//! What the Python package asks of the library. Nothing here knows Python: values travel as JSON, and `python/binding`
//! only hands the calls on.

mod cell;
mod files;
mod host;
mod memory;
mod positions;
mod values;

use std::ffi::OsString;

pub use files::CarriedFile;
pub use host::{Failure, HostedReport, HostedSession};

/// Runs the `grundy` program on some `words`, of which the first is its name, and returns its exit status.
pub fn run_program(words: Vec<OsString>) -> u8 {
    crate::cli::run(words.into_iter())
}
