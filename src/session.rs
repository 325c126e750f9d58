//! The one path that every input takes, from a file, the prompt, a pipe, the shell or another program.

use std::fmt;
use std::path::Path;

use crate::check::{CheckedTest, Kind, PROMPT, Referent};
use crate::diagnostic::{Diagnostic, Result, counted};
use crate::engine::{Engine, Loaded, within_limit};
use crate::query::{self, Answer, Settings, Stream, manual};
use crate::render::{self, Style};
use crate::syntax::command::{Command, Meaning, parse_command};
use crate::syntax::{ast, text};

/// The loaded definitions, and everything that has been solved so far. The shipped games are always there.
pub struct Session {
    pub(crate) engine: Engine,
    pub(crate) settings: Settings,
}

/// The answer to one command. `Display` gives it as plain text.
pub struct Report(pub(crate) Answer);

impl Default for Session {
    fn default() -> Session {
        Session::new()
    }
}

impl Session {
    /// A session with the default settings, which the command `set` changes.
    pub fn new() -> Session {
        Session { engine: Engine::new(), settings: Settings::default() }
    }

    /// Loads the text of a `.game` file. The `name` stands in errors, and a second load under it replaces the first.
    ///
    /// # Errors
    /// Every independent error in the text. The session is then unchanged.
    pub fn load(&mut self, name: &str, text: &str) -> Result<(), Diagnostic> {
        self.work(|engine| engine.load_text(name, text)).map(drop)
    }

    /// Loads a `.game` file.
    ///
    /// # Errors
    /// As for [`Session::load`], or if the file cannot be read.
    pub fn load_file(&mut self, path: impl AsRef<Path>) -> Result<(), Diagnostic> {
        self.work(|engine| engine.load_file(path.as_ref())).map(drop)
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
        match self.answer(command, None)? {
            Answer::Play(_) => {
                Err(Diagnostic::usage("`play` needs a player")
                    .help("use `line` or `strategy`, or the `grundy` program"))
            }
            answer => Ok(Report(answer)),
        }
    }

    /// The text that `grundy test` compares with `snapshots/NAME.snap`, for the file at `path`, which it loads.
    #[doc(hidden)]
    pub fn snapshot(&mut self, path: impl AsRef<Path>) -> Result<String, Diagnostic> {
        let tests = self.work(|engine| engine.load_file(path.as_ref()))?.tests;
        let entries = tests.iter().filter(|test| test.snapshot).map(|test| self.snapshot_entry(test));
        Ok(render::snapshot::body(&entries.collect::<Result<Vec<String>>>()?))
    }

    pub(crate) fn snapshot_entry(&mut self, test: &CheckedTest) -> Result<String> {
        let answer = self.work(|engine| query::facts(engine, &test.query))?;
        render::snapshot::entry(&test.query.span, &answer)
    }

    /// Runs `work` as one command, under the limits and methods that are set.
    pub(crate) fn work<T>(&mut self, work: impl FnOnce(&mut Engine) -> Result<T>) -> Result<T> {
        self.engine.command(self.settings.limits.clone(), self.settings.methods, work)
    }

    /// A long table goes to the `stream` piece by piece, if there is one, and the answer is then its last piece.
    pub(crate) fn answer(&mut self, input: &str, stream: Option<&mut Stream>) -> Result<Answer> {
        within_limit("this input", input.len())?;
        let source = text::source("input", input);
        let (limits, methods, settings) = (self.settings.limits.clone(), self.settings.methods, &mut self.settings);
        self.engine.command(limits, methods, |engine| {
            engine.room_to_parse(&source)?;
            let program = std::cell::RefCell::new(&mut engine.program);
            let command = parse_command(&source, |word| {
                let mut program = program.borrow_mut();
                if program.behind_let(PROMPT, word).is_some() {
                    return Meaning::Both;
                }
                match program.lookup(PROMPT, word) {
                    Ok(Some(Referent::Defined(id)))
                        if matches!(program.definition(id).kind(), None | Some(Kind::Constant)) =>
                    {
                        Meaning::Value
                    }
                    Ok(Some(_)) => Meaning::Function,
                    _ => Meaning::Nothing,
                }
            })?;
            perform(command, engine, settings, stream)
        })
    }
}

fn perform(
    command: Command,
    engine: &mut Engine,
    settings: &mut Settings,
    stream: Option<&mut Stream>,
) -> Result<Answer> {
    Ok(match command {
        Command::Nothing => Answer::Nothing,
        Command::Query(query) => {
            let query = engine.program.check_query(PROMPT, &query)?;
            query::run(engine, &query, settings, stream)?
        }
        Command::Let(pattern, value) => {
            let naming = engine.program.check_let(&pattern, &value)?;
            let values = engine.evaluate(&naming.values)?;
            Answer::Done { summary: String::new(), notices: engine.program.name_values(naming, &values)? }
        }
        Command::Declare(ast::File { tests, .. }) if !tests.is_empty() => {
            return Err(Diagnostic::syntax(
                &tests[0].query.span,
                "here a test is a command of its own, with no `slow` or `snapshot`",
            )
            .help("put it on a line by itself, or in a file for `grundy test`"));
        }
        Command::Declare(file) => Answer::Done { summary: String::new(), notices: engine.declare(file)? },
        Command::Games => manual::games(&mut engine.program)?,
        Command::Help(topic) => manual::help(&mut engine.program, topic.as_ref())?,
        Command::Source(name) => manual::source(&mut engine.program, &name)?,
        Command::Load(path) => {
            let written = unquoted(path.text());
            let Loaded { notices, scope, .. } =
                engine.load_file(&expand_home(written)).map_err(|error| error.at(&path))?;
            Answer::Done { summary: format!("loaded {written}: {}", manual::contents(&engine.program, scope)), notices }
        }
        Command::Reload => {
            let (paths, notices) = engine.reload()?;
            Answer::Done { summary: format!("reloaded {}", counted(paths.len(), "file")), notices }
        }
        Command::Stats => Answer::Stats { tables: engine.table_sizes(), resident: crate::limits::resident_bytes() },
        Command::Set(words) => match &words[..] {
            [] => Answer::Settings(settings.listed()),
            [name, value @ ..] => settings
                .set(name, unquoted(&value.join(" ")))
                .map(|()| Answer::Done { summary: String::new(), notices: vec![] })?,
        },
        Command::Quit => Answer::Quit,
    })
}

/// A path as typed: in quotes, or bare and perhaps followed by a comment.
fn unquoted(text: &str) -> &str {
    let is_quote = |c: char| crate::syntax::scan::is_quote(c) || c == '\'';
    match text.strip_prefix(is_quote).and_then(|rest| rest.rsplit_once(is_quote)) {
        Some((inside, _)) => inside,
        None if Path::new(text).exists() => text,
        None => text.split(" #").next().unwrap_or(text).trim_end(),
    }
}

fn expand_home(path: &str) -> std::path::PathBuf {
    path.strip_prefix("~/").zip(std::env::home_dir()).map_or_else(|| path.into(), |(rest, home)| home.join(rest))
}

impl Report {
    /// False for a `check` that has a counterexample, or a `verify` that has found a wrong hint.
    pub fn passed(&self) -> bool {
        self.0.passed()
    }

    /// One JSON object on one line, as `--format json` prints it.
    pub fn to_json(&self) -> String {
        render::json::answer(&self.0).unwrap_or_else(|error| render::json::failure(&error)).to_string()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&render::text::answer(&self.0, Style::PLAIN))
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
