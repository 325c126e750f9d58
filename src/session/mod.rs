//! The one path that every input takes, from a file, the prompt, a pipe, the shell or another program.

#[cfg(test)]
mod chunk_tests;
mod commands;
pub(crate) mod lines;
mod report;
pub(crate) mod testing;
mod typed_path;
mod warnings;

use std::cell::RefCell;
use std::path::Path;

use crate::analysis::Analyst;
use crate::analysis::scrutiny::Scrutiny;
use crate::base::{Budget, Diagnostic, Metered, Platform, Result};
use crate::lang::check::CheckedTest;
use crate::project::{Loaded, Project, reserve_for_parsing};
use crate::query::{self, Answer, AnswerTable, Recipient, Settings, TableEnd, Whole};
use crate::render;
use crate::syntax::command::{Command, WordMeaning, is_late_word, parse_command};
use crate::syntax::file::within_limit;
use crate::syntax::text;
use commands::{meaning, perform};
pub use report::Report;
use warnings::Warnings;

/// The loaded definitions, and everything that has been solved so far. The shipped games are always there.
pub struct Session {
    pub(crate) project: Project,
    analyst: Analyst,
    pub(crate) settings: Settings,
    finished_rows: Option<Report>,
    warnings: Warnings,
    scrutiny: Scrutiny,
}

/// The platform of this target. WebAssembly has no clock, file or thread of its own.
fn native_platform() -> Platform {
    #[cfg(not(target_family = "wasm"))]
    return crate::os::platform();
    #[cfg(target_family = "wasm")]
    Platform::default()
}

impl Default for Session {
    fn default() -> Session {
        Session::new()
    }
}

impl Session {
    /// A session with the default settings, which the command `set` changes.
    pub fn new() -> Session {
        let mut settings = Settings::default();
        settings.limits.platform = native_platform();
        Session::with_settings(settings)
    }

    pub(crate) fn with_settings(settings: Settings) -> Session {
        Session {
            project: Project::new(),
            analyst: Analyst::new(),
            settings,
            finished_rows: None,
            warnings: Warnings::default(),
            scrutiny: Scrutiny::default(),
        }
    }

    /// Loads the text of a `.game` file. The `name` stands in errors, and a second load under it replaces the first.
    ///
    /// # Errors
    /// Every independent error in the text. The session is then unchanged.
    pub fn load(&mut self, name: &str, text: &str) -> Result<(), Diagnostic> {
        self.command(|project, analyst| project.load_text(name, text, analyst.budget())).map(drop)
    }

    /// Loads a `.game` file.
    ///
    /// # Errors
    /// As for [`Session::load`], or if the file cannot be read.
    pub fn load_file(&mut self, path: impl AsRef<Path>) -> Result<(), Diagnostic> {
        self.load_path(path.as_ref()).map(drop)
    }

    /// As [`Session::load_file`], and returns the file's notices and tests.
    pub(crate) fn load_path(&mut self, path: &Path) -> Result<Loaded> {
        self.command(|project, analyst| project.load_file(path, analyst.budget()))
    }

    /// Runs one command, as typed at the prompt.
    ///
    /// ```
    /// let mut session = grundy::Session::new();
    /// session.run("set timeout 5")?;
    /// assert!(session.run("check grundy(heap(n)) == n for n in 0..50")?.passed());
    /// assert!(!session.run("check wins(heap(n)) for n in 0..50")?.passed());
    /// # Ok::<(), grundy::Diagnostic>(())
    /// ```
    ///
    /// # Errors
    /// If the command is wrong, a rule fails, or a limit is reached. What was solved before stays right.
    pub fn run(&mut self, command: &str) -> Result<Report, Diagnostic> {
        self.finished_rows = None;
        let answer = self.answer(command, &mut Whole::default())?;
        let report = Report { answer, limits: self.settings.limits.clone() };
        match &report.answer {
            Answer::Play(_) => {
                Err(Diagnostic::usage("`play` needs a player")
                    .help("use `line` or `strategy`, or the `grundy` program"))
            }
            answer if let Some(stop) = answer.stop() => {
                let stop = stop.clone();
                self.finished_rows = Some(report);
                Err(stop)
            }
            _ => Ok(report),
        }
    }

    /// The rows that the last command had finished, if it was a `table` or `losing` that a limit stopped; or the
    /// last that a stopped `quotient` had verified.
    ///
    /// ```
    /// let mut session = grundy::Session::new();
    /// assert!(session.run("table len([0] * n) for n in [1, 2, 1e12]").is_err());
    /// let json = session.finished_rows().map(grundy::Report::to_json).unwrap_or_default();
    /// assert!(json.starts_with(r#"{"columns":["n","value"],"rows":[[1,1],[2,2]],"error":{"kind":"limit""#));
    /// ```
    pub fn finished_rows(&self) -> Option<&Report> {
        self.finished_rows.as_ref()
    }

    /// The warnings since the last call, each of which comes once. They are about what is no error, but is likely to
    /// make an answer differ from the one that was meant.
    ///
    /// ```
    /// let mut session = grundy::Session::new();
    /// assert_eq!(session.run("[1, 2, 3][..-1]")?.to_string(), "[]\n");
    /// assert!(session.take_warnings()[0].render().contains("[..<len([1, 2, 3]) - 1]"));
    /// assert!(session.take_warnings().is_empty());
    /// # Ok::<(), grundy::Diagnostic>(())
    /// ```
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.warnings.waiting)
    }

    #[cfg(feature = "python")]
    pub(crate) fn warn_of_changes_on_disk(&mut self) {
        self.warnings.add(self.project.changes_on_disk(&*self.settings.limits.platform.files));
    }

    /// Writes what quick commands have left waiting for the cache. Dropping the session does that too, but cannot warn.
    pub(crate) fn flush_cache(&mut self) {
        if let Some(cache) = &self.settings.limits.cache {
            cache.flush();
            self.warnings.add(cache.take_warnings());
        }
    }

    /// The text that `grundy test` compares with `snapshots/NAME.snap`, for the file at `path`, which it loads.
    #[doc(hidden)]
    pub fn snapshot(&mut self, path: impl AsRef<Path>) -> Result<String, Diagnostic> {
        let tests = self.load_path(path.as_ref())?.tests;
        let mut entries = Vec::new();
        for test in tests.iter().filter(|test| test.snapshot) {
            entries.push(self.snapshot_entry(test)?);
        }
        Ok(render::snapshot::body(&entries))
    }

    /// Runs a `snapshot` test, and returns its entry for the snapshot file.
    pub(crate) fn snapshot_entry(&mut self, test: &CheckedTest) -> Result<String> {
        let answer = self.work(|analyst| query::facts(analyst, &test.query))?;
        render::snapshot::entry(&test.query.span, &answer, &Budget::for_writing(&self.settings.limits))
    }

    /// Runs `work` as one command, under the limits and the tuning that are set.
    ///
    /// Whether or not it succeeds, the analyst then gets any new definitions, and drops what it knew of replaced ones.
    pub(crate) fn command<T>(&mut self, work: impl FnOnce(&mut Project, &mut Analyst) -> Result<T>) -> Result<T> {
        self.command_with_warnings(|project, analyst, _| work(project, analyst))
    }

    /// As [`Session::command`], for `work` that has warnings of its own.
    fn command_with_warnings<T>(
        &mut self,
        work: impl FnOnce(&mut Project, &mut Analyst, &mut Warnings) -> Result<T>,
    ) -> Result<T> {
        let Session { project, analyst, settings, warnings, scrutiny, .. } = self;
        analyst.begin_command(settings.limits.clone(), settings.tuning);
        let result = settings.limits.platform.on_command_stack(|| {
            let result = work(project, analyst, warnings);
            warnings.add(project.symbols.take_warnings());
            warnings.add(project.doubts_about_data());
            // A command that has been stopped has no time left for this.
            if !result.as_ref().is_err_and(Diagnostic::is_stop) {
                // The tests of the shipped games have verified their hints.
                warnings.add(scrutiny.after_command(analyst, &|game| !project.symbols.is_shipped(game)));
            }
            result
        });
        let result = result.map_err(|error| analyst.fail_command(error));
        analyst.budget().end_command();
        warnings.add(settings.limits.cache.iter().flat_map(|cache| cache.take_warnings()));
        project.symbols.publish(analyst.program_mut());
        if project.take_has_retired() {
            analyst.drop_outdated(|id| project.is_current(id));
        }
        result
    }

    /// As [`Session::command`], for `work` that reads and defines nothing.
    pub(crate) fn work<T>(&mut self, work: impl FnOnce(&mut Analyst) -> Result<T>) -> Result<T> {
        self.command(|_, analyst| work(analyst))
    }

    /// Whether `word` is a command that a name of the user's own hides.
    pub(crate) fn hides_command(&mut self, word: &str) -> bool {
        is_late_word(word) && self.has_name(word)
    }

    /// Whether `word` names anything at the prompt.
    pub(crate) fn has_name(&mut self, word: &str) -> bool {
        meaning(&mut self.project.symbols, word) != WordMeaning::Nothing
    }

    /// Parses and runs one `input`.
    ///
    /// A long table may go to the `recipient` chunk by chunk, and the answer is then its last chunk. A table that was
    /// stopped is an answer too, which holds what stopped it.
    pub(crate) fn answer(&mut self, input: &str, recipient: &mut dyn Recipient) -> Result<Answer> {
        within_limit("this input", input.len())?;
        let source = text::source("input", input);
        // `set` changes a copy, since the command itself runs under the old settings.
        let mut settings = self.settings.clone();
        let answer = self.command_with_warnings(|project, analyst, warnings| {
            reserve_for_parsing(&source, analyst.budget())?;
            let symbols = RefCell::new(&mut project.symbols);
            let command = parse_command(&source, |word| meaning(&mut symbols.borrow_mut(), word))?;
            if matches!(command, Command::Query(_) | Command::PlotOfLosing(_) | Command::Let(..) | Command::Source(_)) {
                warnings.add(project.changes_on_disk(&*settings.limits.platform.files));
                recipient.show_warnings(&mut warnings.waiting);
            }
            perform(command, project, analyst, &mut settings, recipient)
        });
        self.settings = settings;
        match (answer, recipient.take_finished()) {
            (Err(stop), Some(rows)) => Ok(Answer::Table(AnswerTable { end: TableEnd::Stopped(stop), ..rows })),
            (answer, _) => answer,
        }
    }
}
