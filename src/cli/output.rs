//! Where results, errors and progress go.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fs::{File, OpenOptions};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use indicatif::{HumanCount, ProgressBar};

use super::destination::{Contents, Destination, ResultFiles, Sources};
use super::files::{Draft, unwritable};
use super::interrupt::Interrupts;
use crate::base::{Diagnostic, ErrorKind, Limits, Result, io_reason, size_text};
use crate::query::{Answer, Format, Settings};
use crate::render::{self, Page, Style, printable};

const PROGRESS_AFTER: Duration = Duration::from_secs(1);
/// What a pipe takes in one piece. Each piece that it takes is a sign that its reader is alive.
const PIPE_BYTES: usize = 4 << 10;

pub(super) struct Output {
    style: Style,
    error_style: Style,
    spinner: Arc<Mutex<Option<ProgressBar>>>,
    interrupts: Arc<Interrupts>,
    files: ResultFiles,
    /// Each stays open, since to close a pipe would end its reader.
    streams: HashMap<PathBuf, File>,
    /// The latest result that went to each destination that is no file.
    latest: HashMap<Destination, Contents>,
    is_closed: bool,
    /// Set when a table in JSON has put its `error` on standard output, where no second object may follow.
    has_told_failure: bool,
}

/// Writes a result, a stretch at a time, through the function that it is given.
type Writing<'a> = dyn FnMut(&mut dyn FnMut(&str) -> Result<()>) -> Result<()> + 'a;

/// One result on its way out.
struct Delivery<'a> {
    contents: Contents,
    /// Whether what is written before a limit or Ctrl-C is of use by itself.
    is_useful_in_part: bool,
    write: &'a mut Writing<'a>,
}

pub(super) fn style_of(is_terminal: bool) -> Style {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
    // A Windows console obeys escapes only once it has been told to. Elsewhere there is nothing to ask.
    let obeys_escapes = || anstyle_query::windows::enable_ansi_colors().unwrap_or(true);
    Style { colour: is_terminal && !is_set("NO_COLOR") && !is_dumb && obeys_escapes(), ..Style::PLAIN }
}

impl Output {
    /// Also lets `limits` show progress, if there is a terminal to show it on.
    pub fn new(limits: &mut Limits, interrupts: Arc<Interrupts>) -> Output {
        let spinner = Arc::new(Mutex::new(None));
        if io::stderr().is_terminal() {
            let spinner = spinner.clone();
            let memory = limits.platform.memory.clone();
            limits.progress = Some(Arc::new(move |spent, positions| {
                if let (true, Ok(mut spinner)) = (spent >= PROGRESS_AFTER, spinner.lock()) {
                    let (seconds, memory) = (spent.as_secs(), size_text(memory.in_use().resident));
                    let message = format!("{seconds} s, {} positions, {memory}; Ctrl-C stops", HumanCount(positions));
                    let spinner = spinner.get_or_insert_with(ProgressBar::new_spinner);
                    spinner.set_message(message);
                }
            }));
        }
        Output {
            style: style_of(io::stdout().is_terminal()),
            error_style: style_of(io::stderr().is_terminal()),
            spinner,
            interrupts,
            files: ResultFiles::default(),
            streams: HashMap::new(),
            latest: HashMap::new(),
            is_closed: false,
            has_told_failure: false,
        }
    }

    /// The style for standard output as it is now, since a window can be resized.
    pub fn terminal(&self) -> Style {
        let width = terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0).max(20));
        Style { width: width.unwrap_or(self.style.width), ..self.style }
    }

    /// Whether the reader of the results has gone.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    fn clear_progress(&self) {
        if let Some(spinner) = self.spinner.lock().ok().and_then(|mut spinner| spinner.take()) {
            spinner.finish_and_clear();
        }
    }

    /// Writes to standard output.
    pub fn say(&mut self, text: &str) -> Result<()> {
        self.send(&Destination::Stdout, text)
    }

    /// Writes to a destination that is no file.
    fn send(&mut self, destination: &Destination, text: &str) -> Result<()> {
        self.clear_progress();
        let (interrupts, streams) = (&self.interrupts, &mut self.streams);
        let pour = |stream: &mut dyn Write| {
            let mut pieces = text.as_bytes().chunks(PIPE_BYTES);
            pieces.try_for_each(|piece| {
                interrupts.while_writing(|| stream.write_all(piece).and_then(|()| stream.flush()))
            })
        };
        let written = match destination {
            Destination::Stdout => pour(&mut io::stdout().lock()),
            Destination::Stderr => pour(&mut io::stderr().lock()),
            Destination::Stream(path) | Destination::File(path) => match streams.entry(path.clone()) {
                Entry::Occupied(stream) => pour(stream.into_mut()),
                // A named pipe opens only once it has a reader.
                Entry::Vacant(place) => interrupts
                    .while_writing(|| OpenOptions::new().append(true).open(path))
                    .and_then(|stream| pour(place.insert(stream))),
            },
        };
        written.map_err(|error| {
            self.is_closed = error.kind() == io::ErrorKind::BrokenPipe;
            let name = if let Destination::Stream(path) = destination {
                path.display().to_string()
            } else {
                "the result".to_owned()
            };
            Diagnostic::new(ErrorKind::Io, format!("cannot write {name}: {}", io_reason(&error)))
        })
    }

    pub fn complain(&self, text: &str) {
        self.clear_progress();
        // If even this fails there is nobody left to tell.
        let _ = self.interrupts.while_writing(|| io::stderr().write_all(text.as_bytes()));
    }

    pub fn warn(&self, notice: &str) {
        self.complain(&format!("note: {}\n", printable(notice)));
    }

    fn warn_about(&self, answer: &Answer, format: Format, settings: &Settings) {
        match (answer, format) {
            (_, Format::Text | Format::Json) => {}
            _ if answer.is_cut() => self
                .warn("the list is cut; `table … for (label, to) in moves(p)` or `winning_moves(p)` has no such limit"),
            (Answer::Table(table) | Answer::Plot { table, .. }, Format::Bfile)
                if table.is_first()
                    && table.is_sequence()
                    && settings.offset.is_none()
                    && !render::has_consecutive_indices(table) =>
            {
                self.warn(
                    "the OEIS takes only a b-file whose indices are consecutive; `--offset N` counts the rows from N",
                );
            }
            _ => {}
        }
    }

    /// Writes an answer where the `settings` say, which may not be one of the `sources`.
    ///
    /// # Errors
    /// If it cannot be written, and after the rows of a table that was stopped.
    pub fn answer(&mut self, answer: &Answer, settings: &Settings, sources: &Sources) -> Result<()> {
        let is_result = !matches!(answer, Answer::Nothing | Answer::Done { .. } | Answer::Settings(_) | Answer::Quit);
        let path = settings.output.as_deref().filter(|_| is_result);
        let format = if is_result || settings.output.is_none() { settings.format_for(answer) } else { Format::Text };
        let destination = Destination::of(path, sources)?;
        self.warn_about(answer, format, settings);

        let is_table = matches!(answer, Answer::Table(_));
        let mut limits = settings.limits.clone();
        if let Answer::Table(table) = answer
            && (table.stop().is_some() || matches!(destination, Destination::File(_)))
        {
            // Ctrl-C asks for no more rows. Those that are finished are still wanted, unless a second one comes.
            limits.interrupt = Arc::default();
        }
        let budget = answer.writing_budget(&limits);
        let contents = match render::format_of(answer, format) {
            Format::Markdown => Contents::Markdown,
            Format::Svg => Contents::Picture,
            Format::Csv if is_result => Contents::Csv { columns: render::csv_width(answer, &budget)? },
            Format::Text | Format::Json | Format::Csv | Format::Latex | Format::Bfile | Format::Dot => Contents::Lines,
        };
        let style = if path.is_none() { self.terminal() } else { Style::PLAIN };
        let mut write = |out: &mut dyn FnMut(&str) -> Result<()>| {
            let mut page = Page::new(out, style, &budget);
            page.offset = settings.offset;
            render::answer(answer, format, &mut page)
        };
        let delivered =
            self.deliver(&destination, Delivery { contents, is_useful_in_part: is_table, write: &mut write }, sources);
        let holds_rows = is_table || matches!(answer, Answer::Plot { .. });
        self.has_told_failure = holds_rows
            && format == Format::Json
            && destination == Destination::Stdout
            && delivered.as_ref().is_err_and(Diagnostic::is_stop);
        delivered
    }

    /// As [`Output::answer`] for a result that is text already. With a `stop` it is only the beginning of one.
    pub fn text(&mut self, text: &str, stop: Option<Diagnostic>, path: Option<&Path>, sources: &Sources) -> Result<()> {
        let mut write = |out: &mut dyn FnMut(&str) -> Result<()>| out(text).and(stop.clone().map_or(Ok(()), Err));
        let delivery = Delivery { contents: Contents::Lines, is_useful_in_part: true, write: &mut write };
        self.deliver(&Destination::of(path, sources)?, delivery, sources)
    }

    fn deliver(&mut self, destination: &Destination, delivery: Delivery, sources: &Sources) -> Result<()> {
        if let Destination::File(path) = destination {
            return self.deliver_to_file(path, delivery, sources);
        }
        let mut is_first = true;
        (delivery.write)(&mut |text| {
            if std::mem::take(&mut is_first) {
                let earlier = self.latest.insert(destination.clone(), delivery.contents);
                self.send(destination, delivery.contents.separator(earlier))?;
            }
            self.send(destination, text)
        })
    }

    fn deliver_to_file(&mut self, path: &Path, delivery: Delivery, sources: &Sources) -> Result<()> {
        self.clear_progress();
        let mut draft = Draft::new(path).map_err(|error| unwritable(path, &error))?;
        let mut is_empty = true;
        let written = (delivery.write)(&mut |text| {
            is_empty &= text.is_empty();
            draft.write(text).map_err(|error| unwritable(path, &error))
        });
        match written {
            Ok(()) => {
                let taken = self.files.add(draft, path, delivery.contents)?;
                if taken != path {
                    self.warn(&format!(
                        "{} holds an earlier result that this one cannot follow, so it is in {}",
                        path.display(),
                        taken.display()
                    ));
                }
                Ok(())
            }
            Err(stop) if stop.is_stop() && delivery.is_useful_in_part && !is_empty => {
                Err(stop.note(match self.files.add_partial(draft, path, delivery.contents, sources) {
                    Ok(taken) => format!("what could be written is in {}", taken.display()),
                    Err(error) => format!("what was finished is lost: {error}"),
                }))
            }
            Err(error) => Err(error),
        }
    }

    pub fn error(&mut self, error: &Diagnostic, format: Format) {
        self.complain(&render::diagnostic::text(error, self.error_style));
        if !std::mem::take(&mut self.has_told_failure) && format == Format::Json {
            // The diagnostic is out already, and may be about this very stream.
            let _ = self.say(&render::json::line(&render::json::failure(error)));
        }
    }
}
