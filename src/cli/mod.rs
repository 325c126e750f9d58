//! Arguments, the prompt, pipes and the test runner: the only room that prints.

mod arguments;
mod console;
mod editor;
mod files;
mod output;
mod play;
mod runner;

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::Session;
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::query::Answer;
use arguments::{Arguments, Task};
use console::Console;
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
    /// Whether Ctrl-C should only raise the session's flag. While a pipe is being read it ends the program.
    is_stoppable: Arc<AtomicBool>,
    has_quit: bool,
}

/// Runs the `grundy` program on the process's arguments.
pub fn main() -> ExitCode {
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
        let output = Output::new(&mut session.settings.limits);
        let (interrupt, is_stoppable) = (session.settings.limits.interrupt.clone(), Arc::new(AtomicBool::new(true)));
        let stoppable = is_stoppable.clone();
        // Without a handler Ctrl-C still ends the program, which is all that can be done then.
        let _ = ctrlc::set_handler(move || match stoppable.load(Ordering::Relaxed) {
            true => interrupt.store(true, Ordering::Relaxed),
            false => std::process::exit(Status::Interrupted as i32),
        });
        App { session, output, console: Console::new(is_stoppable.clone()), is_stoppable, has_quit: false }
    }

    fn start(&mut self, arguments: &Arguments) -> Result<Status> {
        arguments.apply(&mut self.session.settings)?;
        let (files, task) = arguments.task()?;
        let is_prompt = matches!(task, Task::Listen) && self.console.is_terminal();
        if is_prompt {
            self.output
                .say(&format!("grundy {}. Try `eval dim(16)`, `games` or `help`.\n", env!("CARGO_PKG_VERSION")))?;
        }
        for file in files {
            match self.session.work(|engine| engine.load_file(&file)) {
                Ok(loaded) => loaded.notices.iter().for_each(|notice| self.output.warn(notice)),
                // At the prompt the file can be mended and loaded again.
                Err(error) if is_prompt => drop(self.fail(&error)),
                Err(error) => return Err(error),
            }
        }
        match task {
            Task::Command(command) => Ok(self.run(&command)),
            Task::Listen => Ok(self.listen()),
            Task::Completions(shell) => self.output.say(&arguments::completions(shell)).map(|()| Status::Done),
            Task::Test(paths) => self.test(&paths, arguments.update, arguments.slow),
        }
    }

    /// Runs commands from the prompt or a pipe until they end.
    fn listen(&mut self) -> Status {
        let mut status = Status::Done;
        while !self.has_quit && !self.output.is_closed() {
            let next = match self.console.command(&mut self.session, &self.output) {
                Ok(Some(command)) => self.run(&command),
                Ok(None) => break,
                Err(error) => self.fail(&error),
            };
            if !self.console.is_terminal() {
                status = status.then(next);
                self.has_quit |= next == Status::Interrupted;
            }
        }
        status
    }

    fn run(&mut self, command: &str) -> Status {
        self.session.settings.limits.interrupt.store(false, Ordering::Relaxed);
        self.is_stoppable.store(true, Ordering::Relaxed);
        self.try_run(command).unwrap_or_else(|error| self.fail(&error))
    }

    fn try_run(&mut self, command: &str) -> Result<Status> {
        let (settings, output) = (self.session.settings.clone(), &mut self.output);
        let can_stream = output.can_stream(&settings);
        let mut stream = |piece: &Answer| output.answer(piece, &settings);
        let answer = self.session.answer(command, if can_stream { Some(&mut stream) } else { None })?;
        if let Answer::Play(subject) = answer {
            return self.play(subject);
        }
        self.has_quit = matches!(answer, Answer::Quit);
        self.output.answer(&answer, &self.session.settings)?;
        Ok(if answer.passed() { Status::Done } else { Status::Failed })
    }

    fn fail(&mut self, error: &Diagnostic) -> Status {
        // Whoever closed the pipe has all that they wanted.
        if self.output.is_closed() {
            return Status::Done;
        }
        self.output.error(error, self.session.settings.format());
        Status::of(error)
    }
}
