//! Writes results and errors. A result goes to the destination that the settings name, and the rest to standard error.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fs::{File, OpenOptions};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::destination::{Contents, Destination, ResultFiles, Sources};
use super::files::{Draft, unwritable};
use super::interrupt::Interrupts;
use super::progress::ProgressLine;
use crate::Session;
use crate::base::{Budget, Diagnostic, ErrorKind, Limits, Result, Winner, io_reason};
use crate::query::{Answer, Format, Settings};
use crate::render::{self, Page, Style, printable};

/// How much a pipe takes in one write. Each write that ends shows [`Interrupts`] that the reader is alive.
const PIPE_BYTES: usize = 4 << 10;
/// A narrower window is treated as if it had this many columns.
const LEAST_WIDTH: usize = 20;

pub(super) struct Output {
    style: Style,
    error_style: Style,
    progress: ProgressLine,
    interrupts: Arc<Interrupts>,
    files: ResultFiles,
    /// The streams that have been written to. Each stays open, since to close a pipe would end its reader.
    streams: HashMap<PathBuf, File>,
    /// The kind of the latest result that went to each destination other than a file.
    latest: HashMap<Destination, Contents>,
    is_closed: bool,
    /// Set when a table in JSON has put its `error` on standard output, where no second object may follow.
    has_written_failure: bool,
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

/// The style for a stream, which has colour only on a terminal that shows it and whose user wants it.
pub(super) fn style_of(is_terminal: bool) -> Style {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
    // A Windows console obeys escapes only once it has been told to. Elsewhere there is nothing to ask.
    let obeys_escapes = || anstyle_query::windows::enable_ansi_colors().unwrap_or(true);
    Style { colour: is_terminal && !is_set("NO_COLOR") && !is_dumb && obeys_escapes(), ..Style::PLAIN }
}

/// Whether `answer` belongs in the output file. The replies to `load`, `set` and the like do not.
fn is_result(answer: &Answer) -> bool {
    !matches!(answer, Answer::Nothing | Answer::Done { .. } | Answer::Settings(_) | Answer::Quit)
}

fn contents_of(answer: &Answer, format: Format, budget: &Budget) -> Result<Contents> {
    Ok(match render::format_of(answer, format) {
        Format::Markdown => Contents::Markdown,
        Format::Latex | Format::Tikz => Contents::Latex,
        Format::Svg => Contents::Picture,
        Format::Csv if is_result(answer) => Contents::Csv { columns: render::csv_width(answer, budget)? },
        Format::Text | Format::Json | Format::Csv | Format::Bfile | Format::Dot => Contents::Lines,
    })
}

impl Output {
    /// Also lets `limits` show progress, if there is a terminal to show it on.
    pub fn new(limits: &mut Limits, interrupts: Arc<Interrupts>) -> Output {
        Output {
            style: style_of(io::stdout().is_terminal()),
            error_style: style_of(io::stderr().is_terminal()),
            progress: ProgressLine::install(limits),
            interrupts,
            files: ResultFiles::default(),
            streams: HashMap::new(),
            latest: HashMap::new(),
            is_closed: false,
            has_written_failure: false,
        }
    }

    /// The style for standard output as it is now, since a window can be resized.
    pub fn terminal(&self) -> Style {
        let width =
            terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0).max(LEAST_WIDTH));
        Style { width: width.unwrap_or(self.style.width), ..self.style }
    }

    /// Whether the reader of the results has gone.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// Whether `error` only says that the reader has closed the pipe. They have all they wanted, so it is no failure.
    pub fn is_closed_pipe(&self, error: &Diagnostic) -> bool {
        self.is_closed && error.kind() == ErrorKind::Io
    }

    /// Writes to standard output.
    pub fn print(&mut self, text: &str) -> Result<()> {
        self.send(&Destination::Stdout, text)
    }

    /// Writes straight to a destination, with no draft.
    fn send(&mut self, destination: &Destination, text: &str) -> Result<()> {
        self.progress.clear();
        let Err(error) = self.write_stream(destination, text) else { return Ok(()) };
        self.is_closed = error.kind() == io::ErrorKind::BrokenPipe;
        let name = match destination {
            Destination::Stream(path) => path.display().to_string(),
            Destination::Stdout | Destination::Stderr | Destination::File(_) => "the result".to_owned(),
        };
        Err(Diagnostic::new(ErrorKind::Io, format!("cannot write {name}: {}", io_reason(&error))))
    }

    fn write_stream(&mut self, destination: &Destination, text: &str) -> io::Result<()> {
        let stream: &mut dyn Write = match destination {
            Destination::Stdout => &mut io::stdout().lock(),
            Destination::Stderr => &mut io::stderr().lock(),
            Destination::Stream(path) | Destination::File(path) => match self.streams.entry(path.clone()) {
                Entry::Occupied(stream) => stream.into_mut(),
                // Opening a named pipe waits for its reader, and so can be stuck as a write can.
                Entry::Vacant(place) => {
                    place.insert(self.interrupts.while_writing(|| OpenOptions::new().append(true).open(path))?)
                }
            },
        };
        for chunk in text.as_bytes().chunks(PIPE_BYTES) {
            self.interrupts.while_writing(|| {
                stream.write_all(chunk)?;
                stream.flush()
            })?;
        }
        Ok(())
    }

    pub fn print_to_stderr(&self, text: &str) {
        self.progress.clear();
        // If even this fails there is nowhere left to report it.
        let _ = self.interrupts.while_writing(|| io::stderr().write_all(text.as_bytes()));
    }

    pub fn note(&self, notice: &str) {
        self.print_to_stderr(&format!("note: {}\n", printable(notice)));
    }

    pub fn warning(&self, warning: &Diagnostic) {
        self.print_to_stderr(&render::diagnostic::warning(warning, self.error_style));
    }

    /// Shows the warnings that the `session` has gathered.
    pub fn warn_of(&self, session: &mut Session) {
        for warning in session.take_warnings() {
            self.warning(&warning);
        }
    }

    /// Tells who wins, if the value that is still being sought is long in coming.
    pub fn announce(&self, winner: &Winner) {
        let sentence = printable(&winner.sentence);
        self.progress.tell_unless_quick(format!("note: {sentence}; the search for the value goes on\n"));
    }

    /// Notes what a `format` that holds only data has no way to say about the `answer`.
    fn note_what_is_unsaid(&self, answer: &Answer, format: Format, settings: &Settings) {
        if matches!(format, Format::Text | Format::Json) {
            return;
        }
        if answer.is_cut() {
            self.note("the list is cut; `table … for (label, to) in moves(p)` or `winning_moves(p)` has no such limit");
        }
        if let Answer::Table(table) | Answer::Plot { table, .. } = answer
            && format == Format::Bfile
            && let Some(remark) =
                render::bfile::remark(table, settings.offset, &answer.writing_budget(&settings.limits))
        {
            self.note(&remark);
        }
    }

    /// Writes an answer where the `settings` say, which may not be one of the `sources`.
    ///
    /// # Errors
    /// If it cannot be written, and after the rows of a table that was stopped.
    pub fn answer(&mut self, answer: &Answer, settings: &Settings, sources: &Sources) -> Result<()> {
        // What is not a result goes to standard output, and as text if the chosen format is meant for a file.
        let path = if is_result(answer) { settings.output.as_deref() } else { None };
        let format =
            if is_result(answer) || settings.output.is_none() { settings.format_for(answer) } else { Format::Text };
        let destination = Destination::of(path, sources)?;
        self.note_what_is_unsaid(answer, format, settings);

        let is_table = matches!(answer, Answer::Table(_)) || answer.stop().is_some();
        let mut limits = settings.limits.clone();
        if answer.stop().is_some() || is_table && matches!(destination, Destination::File(_)) {
            // Ctrl-C asks for no more rows. Those that are finished are still wanted, unless a second one comes.
            limits.interrupt = Arc::default();
        }
        let budget = answer.writing_budget(&limits);
        let contents = contents_of(answer, format, &budget)?;
        let style = if path.is_none() { self.terminal() } else { Style::PLAIN };
        let mut write = |out: &mut dyn FnMut(&str) -> Result<()>| {
            let mut page = Page::new(out, style, &budget);
            page.offset = settings.offset;
            render::answer(answer, format, &mut page)
        };
        let delivered =
            self.deliver(&destination, Delivery { contents, is_useful_in_part: is_table, write: &mut write }, sources);
        let holds_rows = is_table || matches!(answer, Answer::Plot { .. });
        self.has_written_failure = holds_rows
            && format == Format::Json
            && destination == Destination::Stdout
            && delivered.as_ref().is_err_and(Diagnostic::is_stop);
        delivered
    }

    /// Writes a result that is text already, where the settings of the `session` say.
    pub fn result(&mut self, text: &str, session: &Session) -> Result<()> {
        self.text(text, None, session.settings.output.as_deref(), &session.project.sources())
    }

    /// Writes a result that is text already to `path`, or to standard output.
    ///
    /// With a `stop` the text is only the beginning of a result, and that error is returned after it is written.
    pub fn text(&mut self, text: &str, stop: Option<Diagnostic>, path: Option<&Path>, sources: &Sources) -> Result<()> {
        let mut write = |out: &mut dyn FnMut(&str) -> Result<()>| {
            out(text)?;
            match &stop {
                Some(stop) => Err(stop.clone()),
                None => Ok(()),
            }
        };
        let delivery = Delivery { contents: Contents::Lines, is_useful_in_part: true, write: &mut write };
        self.deliver(&Destination::of(path, sources)?, delivery, sources)
    }

    fn deliver(&mut self, destination: &Destination, delivery: Delivery, sources: &Sources) -> Result<()> {
        if let Destination::File(path) = destination {
            return self.deliver_to_file(path, delivery, sources);
        }
        let mut is_first = true;
        (delivery.write)(&mut |text| {
            if is_first {
                is_first = false;
                let earlier = self.latest.insert(destination.clone(), delivery.contents);
                self.send(destination, delivery.contents.separator(earlier))?;
            }
            self.send(destination, text)
        })
    }

    fn deliver_to_file(&mut self, path: &Path, delivery: Delivery, sources: &Sources) -> Result<()> {
        self.progress.clear();
        let mut draft = Draft::new(path).map_err(|error| unwritable(path, &error))?;
        let mut is_empty = true;
        let written = (delivery.write)(&mut |text| {
            is_empty &= text.is_empty();
            draft.write(text).map_err(|error| unwritable(path, &error))
        });
        match written {
            Ok(()) => {
                let actual = self.files.add(draft, path, delivery.contents)?;
                if actual != path {
                    self.note(&format!(
                        "{} holds an earlier result that this one cannot follow, so it is in {}",
                        path.display(),
                        actual.display()
                    ));
                }
                Ok(())
            }
            Err(stop) if stop.is_stop() && delivery.is_useful_in_part && !is_empty => {
                let note = match self.files.add_partial(draft, path, delivery.contents, sources) {
                    Ok(actual) => format!("what could be written is in {}", actual.display()),
                    Err(error) => format!("what was finished is lost: {error}"),
                };
                Err(stop.note(note))
            }
            Err(error) => Err(error),
        }
    }

    /// Shows `error` on standard error. With JSON, a program that reads standard output gets it there too.
    pub fn error(&mut self, error: &Diagnostic, format: Format) {
        self.print_to_stderr(&render::diagnostic::text(error, self.error_style));
        if !std::mem::take(&mut self.has_written_failure) && format == Format::Json {
            // The diagnostic is out already, and may be about this very stream.
            let _ = self.print(&render::json::line(&render::json::failure(error)));
        }
    }
}
