//! Where results, errors and progress go.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use indicatif::{HumanCount, ProgressBar};

use super::files::write_atomically;
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::engine::io_reason;
use crate::limits::{Limits, resident_bytes, size_text};
use crate::query::{Answer, Format, Settings};
use crate::render::{self, Style, printable};

const PROGRESS_AFTER: Duration = Duration::from_secs(1);

pub(super) struct Output {
    pub style: Style,
    error_style: Style,
    spinner: Arc<Mutex<Option<ProgressBar>>>,
    /// The file that results go to, with all that this run has put there.
    written: Option<(PathBuf, String)>,
    is_closed: bool,
}

fn style_of(is_terminal: bool) -> Style {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
    Style { colour: is_terminal && !is_set("NO_COLOR") && !is_dumb, ..Style::PLAIN }
}

impl Output {
    /// Also lets `limits` show progress, if there is a terminal to show it on.
    pub fn new(limits: &mut Limits) -> Output {
        let spinner = Arc::new(Mutex::new(None));
        if io::stderr().is_terminal() {
            let spinner = spinner.clone();
            limits.progress = Some(Arc::new(move |spent, positions| {
                if let (true, Ok(mut spinner)) = (spent >= PROGRESS_AFTER, spinner.lock()) {
                    let (seconds, memory) = (spent.as_secs(), size_text(resident_bytes()));
                    let message = format!("{seconds} s, {} positions, {memory}; Ctrl-C stops", HumanCount(positions));
                    let spinner = spinner.get_or_insert_with(ProgressBar::new_spinner);
                    spinner.set_message(message);
                }
            }));
        }
        let (style, error_style) = (style_of(io::stdout().is_terminal()), style_of(io::stderr().is_terminal()));
        Output { style, error_style, spinner, written: None, is_closed: false }
    }

    /// The style for standard output as it is now, since a window can be resized.
    pub fn terminal(&self) -> Style {
        let width = terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0).max(20));
        Style { width: width.unwrap_or(self.style.width), ..self.style }
    }

    /// Whether the reader of standard output has gone.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    pub fn can_stream(&self, settings: &Settings) -> bool {
        settings.output.is_none() && matches!(settings.format(), Format::Text | Format::Csv | Format::Bfile)
    }

    fn clear_progress(&self) {
        if let Some(spinner) = self.spinner.lock().ok().and_then(|mut spinner| spinner.take()) {
            spinner.finish_and_clear();
        }
    }

    /// Writes to standard output.
    pub fn say(&mut self, text: &str) -> Result<()> {
        self.clear_progress();
        let mut stdout = io::stdout().lock();
        stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).map_err(|error| {
            self.is_closed = error.kind() == io::ErrorKind::BrokenPipe;
            Diagnostic::new(ErrorKind::Io, format!("cannot write the result: {}", io_reason(&error)))
        })
    }

    pub fn complain(&self, text: &str) {
        self.clear_progress();
        // If even this fails there is nobody left to tell.
        let _ = io::stderr().write_all(text.as_bytes());
    }

    pub fn warn(&self, notice: &str) {
        self.complain(&format!("note: {}\n", printable(notice)));
    }

    pub fn answer(&mut self, answer: &Answer, settings: &Settings) -> Result<()> {
        let format = settings.format();
        if answer.is_cut() && !matches!(format, Format::Text | Format::Json) {
            self.warn("the list is cut; `table … for (label, to) in moves(p)` or `winning_moves(p)` has no such limit");
        }
        let is_result = !matches!(answer, Answer::Nothing | Answer::Done { .. } | Answer::Settings(_) | Answer::Quit);
        let Some(path) = settings.output.as_ref().filter(|_| is_result) else {
            let format = if settings.output.is_some() { Format::Text } else { format };
            return self.say(&render::answer(answer, format, self.terminal())?);
        };
        let text = render::answer(answer, format, Style::PLAIN)?;
        // Results add up in one file, but a picture is a file by itself.
        let earlier =
            self.written.as_ref().filter(|(own, _)| own == path && format != Format::Svg).map_or("", |(_, text)| text);
        let whole = format!("{earlier}{text}");
        self.clear_progress();
        write_atomically(path, &whole)?;
        self.written = Some((path.clone(), whole));
        Ok(())
    }

    pub fn error(&mut self, error: &Diagnostic, format: Format) {
        self.complain(&render::diagnostic::text(error, self.error_style));
        if format == Format::Json {
            // The diagnostic is out already, and may be about this very stream.
            let _ = self.say(&render::json::line(&render::json::failure(error)));
        }
    }
}
