//! The one path that every input takes, from a file, the prompt, a pipe, the shell or another program.

use std::cell::RefCell;
use std::fmt;
use std::path::Path;

use crate::analysis::{self, Analyst};
use crate::base::platform::Files;
use crate::base::{Budget, Diagnostic, Limits, Metered, Platform, Result, counted};
use crate::lang::check::{CheckedTest, Kind, PROMPT, Referent, SymbolTable, check_let, check_query};
use crate::project::{Loaded, Project, expand_home, reserve_for_parsing, within_limit};
use crate::query::{self, Answer, Format, Recipient, Settings, Table, TableEnd, Whole, manual};
use crate::render::{self, Page, Style};
use crate::rules::Evaluates;
use crate::solver::report;
use crate::syntax::command::{Command, Meaning, parse_command};
use crate::syntax::{ast, text};

/// The loaded definitions, and everything that has been solved so far. The shipped games are always there.
pub struct Session {
    pub(crate) project: Project,
    analyst: Analyst,
    pub(crate) settings: Settings,
    finished_rows: Option<Report>,
}

/// The answer to one command. `Display` gives it as plain text.
pub struct Report {
    pub(crate) answer: Answer,
    /// Those of its command, which also hold while it is written out.
    pub(crate) limits: Limits,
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
        Session { project: Project::new(), analyst: Analyst::new(), settings, finished_rows: None }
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
            Answer::Table(Table { end: TableEnd::Stopped(stop), .. }) => {
                let stop = stop.clone();
                self.finished_rows = Some(report);
                Err(stop)
            }
            _ => Ok(report),
        }
    }

    /// The rows that the last command had finished, if it was a `table` or `losing` that a limit stopped.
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

    /// The text that `grundy test` compares with `snapshots/NAME.snap`, for the file at `path`, which it loads.
    #[doc(hidden)]
    pub fn snapshot(&mut self, path: impl AsRef<Path>) -> Result<String, Diagnostic> {
        let tests = self.load_path(path.as_ref())?.tests;
        let entries = tests.iter().filter(|test| test.snapshot).map(|test| self.snapshot_entry(test));
        Ok(render::snapshot::body(&entries.collect::<Result<Vec<String>>>()?))
    }

    pub(crate) fn snapshot_entry(&mut self, test: &CheckedTest) -> Result<String> {
        let answer = self.work(|analyst| query::facts(analyst, &test.query))?;
        render::snapshot::entry(&test.query.span, &answer, &Budget::for_writing(&self.settings.limits))
    }

    /// Runs `work` as one command, under the limits and the tuning that are set.
    pub(crate) fn command<T>(&mut self, work: impl FnOnce(&mut Project, &mut Analyst) -> Result<T>) -> Result<T> {
        let Session { project, analyst, settings, .. } = self;
        analyst.begin_command(settings.limits.clone(), settings.tuning);
        let result = settings.limits.platform.on_command_stack(|| work(project, analyst));
        let result = result.map_err(|error| analyst.fail_command(error));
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

    /// A long table may go to the `recipient` piece by piece, and the answer is then its last piece. A table that was
    /// stopped is an answer too, which holds what stopped it.
    pub(crate) fn answer(&mut self, input: &str, recipient: &mut dyn Recipient) -> Result<Answer> {
        within_limit("this input", input.len())?;
        let source = text::source("input", input);
        let mut settings = self.settings.clone();
        let answer = self.command(|project, analyst| {
            reserve_for_parsing(&source, analyst.budget())?;
            let symbols = RefCell::new(&mut project.symbols);
            let command = parse_command(&source, |word| meaning(&mut symbols.borrow_mut(), word))?;
            perform(command, project, analyst, &mut settings, recipient)
        });
        self.settings = settings;
        match (answer, recipient.take_finished()) {
            (Err(stop), Some(rows)) => Ok(Answer::Table(Table { end: TableEnd::Stopped(stop), ..rows })),
            (answer, _) => answer,
        }
    }
}

/// What a `word` means at the prompt, which decides whether a line that starts with it is a command.
fn meaning(symbols: &mut SymbolTable, word: &str) -> Meaning {
    if symbols.behind_let(PROMPT, word).is_some() {
        return Meaning::Both;
    }
    match symbols.lookup(PROMPT, word) {
        Ok(Some(Referent::Defined(id))) if matches!(symbols.definition(id).kind(), None | Some(Kind::Constant)) => {
            Meaning::Value
        }
        Ok(Some(_)) => Meaning::Function,
        Ok(None) | Err(_) => Meaning::Nothing,
    }
}

fn perform(
    command: Command,
    project: &mut Project,
    analyst: &mut Analyst,
    settings: &mut Settings,
    recipient: &mut dyn Recipient,
) -> Result<Answer> {
    let Platform { files, memory, .. } = settings.limits.platform.clone();
    Ok(match command {
        Command::Nothing => Answer::Nothing,
        Command::Query(query) => {
            let query = check_query(&mut project.symbols, PROMPT, &query)?;
            project.symbols.publish(analyst.program_mut());
            query::run(analyst, &query, settings, recipient)?
        }
        Command::Let(pattern, value) => {
            let checked = check_let(&mut project.symbols, &pattern, &value)?;
            project.symbols.publish(analyst.program_mut());
            let values = analysis::evaluate(analyst, &checked.values)?;
            Answer::Done { summary: String::new(), notices: project.name_values(checked, &values)? }
        }
        Command::Declare(ast::File { tests, .. }) if !tests.is_empty() => {
            return Err(Diagnostic::syntax(
                &tests[0].query.span,
                "here a test is a command of its own, with no `slow` or `snapshot`",
            )
            .help("put it on a line by itself, or in a file for `grundy test`"));
        }
        Command::Declare(file) => {
            Answer::Done { summary: String::new(), notices: project.declare(file, analyst.budget())? }
        }
        Command::Games => manual::games(&mut project.symbols)?,
        Command::Help(topic) => manual::help(&mut project.symbols, topic.as_ref())?,
        Command::Source(name) => manual::source(&mut project.symbols, &name)?,
        Command::Load(path) => {
            let written = typed_path(&*files, path.text());
            let Loaded { notices, scope, .. } = project
                .load_file(&expand_home(&*files, &written), analyst.budget())
                .map_err(|error| error.at(&path))?;
            Answer::Done {
                summary: format!("loaded {written}: {}", manual::contents(&project.symbols, scope)),
                notices,
            }
        }
        Command::Reload => {
            let (count, notices) = project.reload(analyst.budget())?;
            Answer::Done { summary: format!("reloaded {}", counted(count, "file")), notices }
        }
        Command::Stats => Answer::Stats {
            tables: report::tables(&analyst.solver),
            compiled: analyst.evaluator().count_machine_code(),
            resident: memory.in_use().resident,
        },
        Command::Set(words) => match &words[..] {
            [] => Answer::Settings(settings.listed()),
            [name, value @ ..] => settings
                .set(name, &typed_path(&*files, &value.join(" ")))
                .map(|()| Answer::Done { summary: String::new(), notices: vec![] })?,
        },
        Command::Quit => Answer::Quit,
    })
}

/// A path as typed: in quotes, or bare and perhaps followed by a comment.
fn unquoted<'a>(files: &dyn Files, text: &'a str) -> &'a str {
    let is_quote = |c: char| crate::syntax::scan::is_quote(c) || c == '\'';
    match text.strip_prefix(is_quote).and_then(|rest| rest.rsplit_once(is_quote)) {
        Some((inside, _)) => inside,
        None if files.kind(Path::new(text)).is_some() => text,
        None => text.split(" #").next().unwrap_or(text).trim_end(),
    }
}

/// As [`unquoted`], and without the backslashes that completion puts before some characters.
fn typed_path(files: &dyn Files, text: &str) -> String {
    const ESCAPED: &str = " \t\"\\'`@$><=;|&{(";
    let text = unquoted(files, text);
    // On Windows a backslash parts folders, and completion uses quotes instead.
    if cfg!(windows) || files.kind(Path::new(text)).is_some() {
        return text.to_owned();
    }
    let mut path = String::new();
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let escaped = chars.next_if(|next| c == '\\' && ESCAPED.contains(*next));
        path.push(escaped.unwrap_or(c));
    }
    path
}

impl Report {
    /// False for a `check` that has a counterexample, or a `verify` that has found a wrong hint.
    pub fn passed(&self) -> bool {
        self.answer.passed()
    }

    /// One JSON object on one line, as `--format json` prints it.
    pub fn to_json(&self) -> String {
        let (text, failure) = self.written(Format::Json);
        match failure {
            // A table that is cut short says so itself.
            Some(error) if text.is_empty() => render::json::failure(&error).to_string(),
            _ => text.trim_end().to_owned(),
        }
    }

    /// As much as could be written, and what kept that from being all.
    fn written(&self, format: Format) -> (String, Option<Diagnostic>) {
        let (mut text, budget) = (String::new(), self.answer.writing_budget(&self.limits));
        let mut append = |more: &str| {
            text += more;
            Ok(())
        };
        let failure = render::answer(&self.answer, format, &mut Page::new(&mut append, Style::PLAIN, &budget)).err();
        (text, failure)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (text, failure) = self.written(Format::Text);
        f.write_str(&text)?;
        failure.map_or(Ok(()), |error| writeln!(f, "{error}"))
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Report({})", self.to_json())
    }
}

impl Diagnostic {
    /// The whole report as plain text: every error, each with its source line, notes and repair.
    pub fn render(&self) -> String {
        render::diagnostic::text(self, Style::PLAIN)
    }
}
