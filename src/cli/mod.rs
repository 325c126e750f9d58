//! The `grundy` program: arguments, the prompt, pipes, `play` and the test runner. No other folder prints.
//!
//! `app` ties a session to its input (`console`, `editor`) and its output (`output`, `destination`, `files`).
#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    clippy::disallowed_macros,
    reason = "a terminal program"
)]

mod app;
mod arguments;
mod console;
mod data_input;
mod destination;
mod editor;
mod files;
mod interrupt;
mod output;
mod play;
mod progress;
mod runner;
mod status;

use std::ffi::OsString;
use std::process::ExitCode;

use crate::os;
use app::App;
use arguments::Arguments;

/// Runs the `grundy` program on the process's arguments.
pub fn main() -> ExitCode {
    ExitCode::from(run(std::env::args_os()))
}

/// Runs the program on some `words`, of which the first is its name, and returns its exit status. The process must end
/// then.
pub(crate) fn run(words: impl Iterator<Item = OsString>) -> u8 {
    os::share_one_arena();
    let arguments = Arguments::read(words);
    let mut app = App::new();
    let status = app.run(&arguments);
    // Freeing gigabytes of tables would only delay the exit.
    std::mem::forget(app);
    status as u8
}
