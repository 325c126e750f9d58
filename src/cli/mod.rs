//! Arguments, the prompt, pipes and the test runner: the only folder that prints.
#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    clippy::disallowed_macros,
    reason = "a terminal program"
)]

mod arguments;
mod console;
mod destination;
mod editor;
mod files;
mod interrupt;
mod output;
mod play;
mod runner;

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::Arc;

use crate::base::{Diagnostic, ErrorKind, Result};
use crate::query::{Answer, Format, Recipient, Settings, Table};
use crate::syntax::command::Verb;
use crate::{Session, os, render};
use arguments::{Arguments, Task};
use console::Console;
use destination::{Destination, Sources};
use interrupt::Interrupts;
use output::Output;

/// The exit status.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Done = 0,
    Failed = 1,
    Usage = 2,
    Limit = 3,
    Interrupted = 130,
}

impl Status {
    fn of(error: &Diagnostic) -> Status {
        match error.kind() {
            ErrorKind::Usage => Status::Usage,
            ErrorKind::Limit => Status::Limit,
            ErrorKind::Interrupted => Status::Interrupted,
            _ => Status::Failed,
        }
    }

    /// The first failure stands, unless the run is then interrupted.
    fn then(self, next: Status) -> Status {
        if self == Status::Done || next == Status::Interrupted { next } else { self }
    }
}

struct App {
    session: Session,
    output: Output,
    console: Console,
    interrupts: Arc<Interrupts>,
    has_quit: bool,
}

/// Takes the answer of one command to the output.
struct Courier<'a> {
    output: &'a mut Output,
    settings: Settings,
    sources: Arc<Sources>,
    finished: Option<Table>,
    /// Set if a piece of a table was cut short. No later row may follow it.
    is_cut: bool,
}

impl Recipient for Courier<'_> {
    fn prepare(&mut self, verb: Verb) -> Result<()> {
        render::check_format(self.settings.format(), verb)?;
        Destination::of(self.settings.output.as_deref(), &self.sources).map(drop)
    }

    fn takes_pieces(&self) -> bool {
        self.settings.output.is_none() && matches!(self.settings.format(), Format::Text | Format::Csv | Format::Bfile)
    }

    fn piece(&mut self, piece: &Answer) -> Result<()> {
        self.output.answer(piece, &self.settings, &self.sources).inspect_err(|_| self.is_cut = true)
    }

    fn keep_finished(&mut self, rows: Table) {
        self.finished = Some(rows).filter(|_| !self.is_cut);
    }

    fn take_finished(&mut self) -> Option<Table> {
        self.finished.take()
    }
}

/// Runs the `grundy` program on the process's arguments.
pub fn main() -> ExitCode {
    os::share_one_arena();
    let arguments = Arguments::read();
    let mut app = App::new();
    let status = app.start(&arguments).unwrap_or_else(|error| app.fail(&error));
    // Giving back gigabytes of tables piece by piece would only delay the exit.
    std::mem::forget(app);
    ExitCode::from(status as u8)
}

impl App {
    fn new() -> App {
        let mut session = Session::new();
        let interrupts = Interrupts::install(session.settings.limits.interrupt.clone());
        let output = Output::new(&mut session.settings.limits, interrupts.clone());
        App { session, output, console: Console::new(interrupts.clone()), interrupts, has_quit: false }
    }

    /// Fails if results could not be written where the settings say.
    fn check_output(&self) -> Result<()> {
        Destination::of(self.session.settings.output.as_deref(), &self.session.project.sources()).map(drop)
    }

    /// Writes a result that is text already.
    fn put_result(&mut self, text: &str) -> Result<()> {
        self.output.text(text, None, self.session.settings.output.as_deref(), &self.session.project.sources())
    }

    fn start(&mut self, arguments: &Arguments) -> Result<Status> {
        arguments.apply(&mut self.session.settings)?;
        let (files, task) = arguments.task()?;
        let is_prompt = matches!(task, Task::Listen) && self.console.is_terminal();
        self.check_output()?;
        if is_prompt {
            self.interrupts.enter_prompt();
            let banner = format!("grundy {}. Try `eval dim(16)`, `games` or `help`.\n", env!("CARGO_PKG_VERSION"));
            if io::stdout().is_terminal() { self.output.say(&banner)? } else { self.output.complain(&banner) }
        }
        for file in files {
            match self.session.load_path(&file) {
                Ok(loaded) => loaded.notices.iter().for_each(|notice| self.output.warn(notice)),
                // At the prompt the file can be mended and loaded again.
                Err(error) if is_prompt => drop(self.fail(&error)),
                Err(error) => return Err(error),
            }
        }
        self.check_output()?;
        match task {
            Task::Command(command) => Ok(self.run(&command)),
            Task::Listen => Ok(self.listen()),
            Task::Completions(shell) => self.put_result(&arguments::completions(shell)).map(|()| Status::Done),
            Task::Test(paths) => self.test(&paths, arguments.update, arguments.slow),
        }
    }

    /// Runs commands from the prompt or a pipe until they end.
    fn listen(&mut self) -> Status {
        let mut status = Status::Done;
        while !self.has_quit && !self.output.is_closed() {
            if self.console.is_terminal() {
                self.interrupts.clear();
            }
            let next = match self.console.command(&mut self.session, &self.output) {
                Ok(Some(command)) => self.run(&command),
                Ok(None) => break,
                Err(error) => self.fail(&error),
            };
            // At the prompt a failure is seen and mended, unless it is the terminal's own.
            if !self.console.is_terminal() || self.console.has_ended() {
                status = status.then(next);
                self.has_quit |= next == Status::Interrupted;
            }
        }
        status
    }

    fn run(&mut self, command: &str) -> Status {
        self.try_run(command).unwrap_or_else(|error| self.fail(&error))
    }

    fn try_run(&mut self, command: &str) -> Result<Status> {
        let (settings, sources) = (self.session.settings.clone(), self.session.project.sources());
        let mut courier = Courier { output: &mut self.output, settings, sources, finished: None, is_cut: false };
        let answer = self.session.answer(command, &mut courier)?;
        let earlier_output = courier.settings.output;
        if self.session.settings.output != earlier_output {
            self.check_output().inspect_err(|_| self.session.settings.output = earlier_output)?;
        }
        if let Answer::Play(subject) = answer {
            return self.play(subject);
        }
        self.has_quit = matches!(answer, Answer::Quit);
        match self.output.answer(&answer, &self.session.settings, &self.session.project.sources()) {
            Err(error) if !self.is_closed_pipe(&error) => Err(error),
            _ => Ok(if answer.passed() { Status::Done } else { Status::Failed }),
        }
    }

    /// Whoever closes the pipe has all that they wanted, so that is no failure. It hides none either.
    fn is_closed_pipe(&self, error: &Diagnostic) -> bool {
        self.output.is_closed() && error.kind() == ErrorKind::Io
    }

    fn fail(&mut self, error: &Diagnostic) -> Status {
        if self.is_closed_pipe(error) {
            return Status::Done;
        }
        self.output.error(error, self.session.settings.format());
        Status::of(error)
    }
}
