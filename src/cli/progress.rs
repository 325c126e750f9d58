//! The line on standard error that shows how a long command is getting on.

use std::io::{self, IsTerminal};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use indicatif::{HumanCount, ProgressBar};

use crate::base::{Limits, size_text};

/// A command that is quicker than this shows nothing.
const SHOWN_AFTER: Duration = Duration::from_secs(1);

pub(super) struct ProgressLine {
    /// `None` while nothing is shown.
    spinner: Arc<Mutex<Option<ProgressBar>>>,
}

impl ProgressLine {
    /// Has every command under these `limits` show its progress, if standard error is a terminal.
    pub fn install(limits: &mut Limits) -> ProgressLine {
        let line = ProgressLine { spinner: Arc::default() };
        if io::stderr().is_terminal() {
            let spinner = line.spinner.clone();
            let memory = limits.platform.memory.clone();
            limits.progress = Some(Arc::new(move |spent, positions| {
                if spent >= SHOWN_AFTER
                    && let Ok(mut spinner) = spinner.lock()
                {
                    let in_use = size_text(memory.in_use().resident);
                    let message =
                        format!("{} s, {} positions, {in_use}; Ctrl-C stops", spent.as_secs(), HumanCount(positions));
                    spinner.get_or_insert_with(ProgressBar::new_spinner).set_message(message);
                }
            }));
        }
        line
    }

    /// Erases the line, which must be done before anything else is written.
    pub fn clear(&self) {
        if let Some(spinner) = self.spinner.lock().ok().and_then(|mut spinner| spinner.take()) {
            spinner.finish_and_clear();
        }
    }
}
