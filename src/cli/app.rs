//! One run of the program: loads the files that the arguments name, and then runs commands and writes their answers.

use std::io::{self, IsTerminal};
use std::sync::Arc;

use super::arguments::{self, Action, Arguments};
use super::console::Console;
use super::data_input::{FreeForData, TakenByCommands};
use super::destination::{Destination, Sources};
use super::interrupt::Interrupts;
use super::output::Output;
use super::status::Status;
use super::{play, runner};
use crate::base::{Diagnostic, Result, Winner};
use crate::query::{Answer, AnswerTable, Format, Recipient, Settings};
use crate::syntax::command::Verb;
use crate::{Session, render};

pub(super) struct App {
    session: Session,
    output: Output,
    console: Console,
    interrupts: Arc<Interrupts>,
    has_quit: bool,
}

impl App {
    pub fn new() -> App {
        let mut session = Session::new();
        let interrupts = Interrupts::install(session.settings.limits.interrupt.clone());
        let output = Output::new(&mut session.settings.limits, interrupts.clone());
        App { session, output, console: Console::new(interrupts.clone()), interrupts, has_quit: false }
    }

    /// Does all that the `arguments` ask for, and reports any error.
    pub fn run(&mut self, arguments: &Arguments) -> Status {
        let status = self.try_run(arguments).unwrap_or_else(|error| self.report_error(&error));
        self.session.flush_cache();
        self.output.warn_of(&mut self.session);
        status
    }

    fn try_run(&mut self, arguments: &Arguments) -> Result<Status> {
        arguments.apply(&mut self.session.settings)?;
        let (files, action) = arguments.files_and_action()?;
        let is_prompt = matches!(action, Action::ReadCommands) && self.console.is_terminal();
        let input = &mut self.session.settings.limits.platform.input;
        *input = match action {
            Action::ReadCommands => Arc::new(TakenByCommands),
            _ => Arc::new(FreeForData { system: input.clone(), interrupts: self.interrupts.clone() }),
        };
        self.check_output()?;
        if is_prompt {
            self.interrupts.enter_prompt();
            self.greet()?;
        }
        for file in files {
            match self.session.load_path(&file) {
                Ok(loaded) => {
                    for notice in &loaded.notices {
                        self.output.note(notice);
                    }
                }
                // At the prompt the file can be mended and loaded again.
                Err(error) if is_prompt => {
                    self.report_error(&error);
                }
                Err(error) => return Err(error),
            }
        }
        self.output.warn_of(&mut self.session);
        // The output may turn out to be one of the files that have just been loaded.
        self.check_output()?;
        match action {
            Action::Command(command) => Ok(self.run_command(&command)),
            Action::ReadCommands => Ok(self.read_commands()),
            Action::Completions(shell) => {
                self.output.result(&arguments::completions(shell), &self.session)?;
                Ok(Status::Done)
            }
            Action::Test(paths, flags) => runner::test(&self.session, &mut self.output, &paths, flags),
        }
    }

    /// Fails if results could not be written where the settings say.
    fn check_output(&self) -> Result<()> {
        Destination::of(self.session.settings.output.as_deref(), &self.session.project.sources())?;
        Ok(())
    }

    /// Shows the banner, and keeps it out of a file or a pipe that takes the results.
    fn greet(&mut self) -> Result<()> {
        let banner = format!("grundy {}. Try `eval dim(16)`, `games` or `help`.\n", env!("CARGO_PKG_VERSION"));
        if io::stdout().is_terminal() {
            return self.output.print(&banner);
        }
        self.output.print_to_stderr(&banner);
        Ok(())
    }

    /// Runs commands from the prompt or a pipe until they end.
    fn read_commands(&mut self) -> Status {
        let mut status = Status::Done;
        while !self.has_quit && !self.output.is_closed() {
            if self.console.is_terminal() {
                self.interrupts.clear();
            }
            let next = match self.console.command(&mut self.session, &self.output) {
                Ok(Some(command)) => self.run_command(&command),
                Ok(None) => break,
                Err(error) => self.report_error(&error),
            };
            // At the prompt the user sees a failure and mends it, so only one of the terminal itself sets the status.
            if !self.console.is_terminal() || self.console.has_ended() {
                status = status.then(next);
                self.has_quit |= next == Status::Interrupted;
            }
        }
        status
    }

    fn run_command(&mut self, command: &str) -> Status {
        self.try_command(command).unwrap_or_else(|error| self.report_error(&error))
    }

    fn try_command(&mut self, command: &str) -> Result<Status> {
        let earlier_output = self.session.settings.output.clone();
        let mut chunks = ChunkWriter::new(&mut self.output, &self.session);
        let answer = self.session.answer(command, &mut chunks);
        self.output.warn_of(&mut self.session);
        let answer = answer?;
        // A `set output` that could not be obeyed is taken back.
        if self.session.settings.output != earlier_output
            && let Err(error) = self.check_output()
        {
            self.session.settings.output = earlier_output;
            return Err(error);
        }
        if let Answer::Play(start) = answer {
            play::play(&mut self.session, &mut self.output, &mut self.console, start)?;
            return Ok(Status::Done);
        }
        self.has_quit = matches!(answer, Answer::Quit);
        let written = self.output.answer(&answer, &self.session.settings, &self.session.project.sources());
        match written {
            Err(error) if !self.output.is_closed_pipe(&error) => Err(error),
            _ => Ok(if answer.passed() { Status::Done } else { Status::Failed }),
        }
    }

    fn report_error(&mut self, error: &Diagnostic) -> Status {
        if self.output.is_closed_pipe(error) {
            return Status::Done;
        }
        self.output.error(error, self.session.settings.format());
        Status::of(error)
    }
}

/// Writes the chunks of a long table while its command is still running.
///
/// The session is borrowed during that time, so this has copies of what it needs from it.
struct ChunkWriter<'a> {
    output: &'a mut Output,
    settings: Settings,
    sources: Arc<Sources>,
    finished: Option<AnswerTable>,
    /// Set if a chunk was cut short. No later row may follow it.
    is_cut: bool,
}

impl<'a> ChunkWriter<'a> {
    fn new(output: &'a mut Output, session: &Session) -> ChunkWriter<'a> {
        let settings = session.settings.clone();
        ChunkWriter { output, settings, sources: session.project.sources(), finished: None, is_cut: false }
    }
}

impl Recipient for ChunkWriter<'_> {
    fn prepare(&mut self, verb: Verb) -> Result<()> {
        render::check_format(self.settings.format(), verb)?;
        Destination::of(self.settings.output.as_deref(), &self.sources)?;
        Ok(())
    }

    fn announce(&mut self, winner: &Winner) {
        self.output.announce(winner);
    }

    fn show_warnings(&mut self, warnings: &mut Vec<Diagnostic>) {
        for warning in warnings.drain(..) {
            self.output.warning(&warning);
        }
    }

    fn takes_chunks(&self, table: &AnswerTable) -> bool {
        let format = self.settings.format();
        // An antidiagonal needs all the rows.
        let is_sequence = format == Format::Bfile && table.loops.len() == 1;
        self.settings.output.is_none() && (is_sequence || matches!(format, Format::Text | Format::Csv))
    }

    fn receive_chunk(&mut self, chunk: &Answer) -> Result<()> {
        let written = self.output.answer(chunk, &self.settings, &self.sources);
        self.is_cut |= written.is_err();
        written
    }

    fn keep_finished(&mut self, rows: AnswerTable) {
        self.finished = if self.is_cut { None } else { Some(rows) };
    }

    fn take_finished(&mut self) -> Option<AnswerTable> {
        self.finished.take()
    }
}
