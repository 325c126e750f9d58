//! The line on standard error that shows how a long command is getting on.

use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use indicatif::{HumanCount, ProgressBar};

use crate::base::{Limits, size_text};

/// A command that is quicker than this shows nothing.
const SHOWN_AFTER: Duration = Duration::from_secs(1);
/// A command that is quicker than this tells nothing before its answer.
const TOLD_AFTER: Duration = Duration::from_millis(500);

#[derive(Default)]
struct Shown {
    /// `None` while nothing is shown.
    spinner: Option<ProgressBar>,
    /// What is to be told if the command goes on for long.
    held: Option<String>,
}

pub(super) struct ProgressLine {
    shown: Arc<Mutex<Shown>>,
}

impl Shown {
    fn erase(&mut self) {
        if let Some(spinner) = self.spinner.take() {
            spinner.finish_and_clear();
        }
    }
}

impl ProgressLine {
    /// Has every command under these `limits` show its progress, if standard error is a terminal.
    pub fn install(limits: &mut Limits) -> ProgressLine {
        let line = ProgressLine { shown: Arc::default() };
        let is_terminal = io::stderr().is_terminal();
        let shown = line.shown.clone();
        let memory = limits.platform.memory.clone();
        limits.progress = Some(Arc::new(move |spent, positions| {
            let Ok(mut shown) = shown.lock() else { return };
            if let Some(text) = shown.held.take_if(|_| spent >= TOLD_AFTER) {
                shown.erase();
                // The answer or the error says the same again, so nothing is lost if this fails.
                let _ = io::stderr().write_all(text.as_bytes());
            }
            if is_terminal && spent >= SHOWN_AFTER {
                let in_use = size_text(memory.in_use().resident);
                let message =
                    format!("{} s, {} positions, {in_use}; Ctrl-C stops", spent.as_secs(), HumanCount(positions));
                shown.spinner.get_or_insert_with(ProgressBar::new_spinner).set_message(message);
            }
        }));
        line
    }

    /// Writes `text` above the line, unless something else is written soon.
    pub fn tell_unless_quick(&self, text: String) {
        if let Ok(mut shown) = self.shown.lock() {
            shown.held = Some(text);
        }
    }

    /// Erases the line, which must be done before anything else is written.
    pub fn clear(&self) {
        if let Ok(mut shown) = self.shown.lock() {
            shown.erase();
            shown.held = None;
        }
    }
}
