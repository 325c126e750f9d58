//! Where input comes from: the line editor on a terminal, and otherwise a pipe that is read as it arrives.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, IsTerminal, Read, Stdin};
use std::sync::Arc;

use super::editor::LineEditor;
use super::interrupt::Interrupts;
use super::output::Output;
use crate::Session;
use crate::base::limits::FILE_BYTES;
use crate::base::{Diagnostic, ErrorKind, Result, io_reason};
use crate::session::lines::{Lines, next_command};

use crate::syntax::file::within_limit;
use crate::syntax::text;

pub(super) struct Console {
    is_terminal: bool,
    /// The line editor. It is made when it is first needed, so that one command from the shell does not pay for it.
    prompt: Option<LineEditor>,
    /// Lines that have been read and not yet used.
    waiting: VecDeque<String>,
    has_ended: bool,
    /// The pipe. It has a buffer of its own, which shows whether more has arrived than has been read.
    pipe: BufReader<Stdin>,
    gives_commands: bool,
    /// A command that has been read and put back.
    next_command: Option<String>,
    interrupts: Arc<Interrupts>,
}

impl Console {
    pub fn new(interrupts: Arc<Interrupts>) -> Console {
        Console {
            is_terminal: io::stdin().is_terminal(),
            prompt: None,
            waiting: VecDeque::new(),
            has_ended: false,
            pipe: BufReader::new(io::stdin()),
            gives_commands: false,
            next_command: None,
            interrupts,
        }
    }

    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    /// Whether no more input can come.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    fn prompt(&mut self, output: &Output) -> Result<&mut LineEditor> {
        let prompt = match self.prompt.take() {
            Some(prompt) => prompt,
            None => LineEditor::new(output).inspect_err(|_| self.has_ended = true)?,
        };
        Ok(self.prompt.insert(prompt))
    }

    /// Reads on to the next line break of the pipe.
    fn fill(&mut self) -> Result<()> {
        let mut bytes = Vec::new();
        let mut input = (&mut self.pipe).take(FILE_BYTES as u64 + 1);
        let read = self.interrupts.while_reading(|| {
            input.read_until(b'\n', &mut bytes)?;
            // UTF-16 cannot be cut at the byte of a line break, so it is read whole.
            if text::utf16_order(&bytes).is_some() {
                input.read_to_end(&mut bytes)?;
            }
            io::Result::Ok(())
        });
        self.has_ended = read.is_err() || bytes.is_empty() || bytes.len() > FILE_BYTES;
        read.map_err(|error| Diagnostic::new(ErrorKind::Io, format!("cannot read the input: {}", io_reason(&error))))?;
        within_limit("a line of the input", bytes.len())?;
        // After a zero byte nothing that follows can be trusted to be a command.
        self.has_ended |= bytes.contains(&0);
        self.waiting.extend(text::normalise(&text::decode("the input", &bytes)?).lines().map(String::from));
        Ok(())
    }

    /// One line in answer to `question`, or `None` if the user has left.
    pub fn reply(&mut self, question: &str, output: &Output) -> Result<Option<String>> {
        if self.is_terminal && self.waiting.is_empty() {
            self.prompt(output)?.reply(question, output)
        } else {
            self.next_line()
        }
    }

    /// Whether commands come from here, and not only the replies in a game.
    pub fn gives_commands(&self) -> bool {
        self.gives_commands
    }

    /// Whether a reply can be had with no wait for a program that may never send one.
    pub fn has_reply(&self) -> bool {
        self.is_terminal || !self.waiting.is_empty() || !self.pipe.buffer().is_empty()
    }

    /// Makes `command` the next one to be read, or else the end of the input.
    pub fn put_back(&mut self, command: Option<String>) {
        self.has_ended |= command.is_none();
        self.next_command = command;
    }

    /// The next whole command, or `None` at the end of the input.
    pub fn command(&mut self, session: &mut Session, output: &Output) -> Result<Option<String>> {
        self.gives_commands = true;
        if let Some(command) = self.next_command.take() {
            return Ok(Some(command));
        }
        if self.is_terminal && self.waiting.is_empty() && !self.has_ended {
            // Several commands may be pasted at once.
            let typed = self.prompt(output)?.command(session, output).inspect_err(|_| self.has_ended = true)?;
            if let Some(typed) = typed {
                self.waiting.extend(typed.split('\n').map(String::from));
            }
        }
        next_command(self, session)
    }
}

impl Lines for Console {
    fn next_line(&mut self) -> Result<Option<String>> {
        while self.waiting.is_empty() && !self.has_ended && !self.is_terminal {
            self.fill()?;
        }
        Ok(self.waiting.pop_front())
    }

    fn put_back_line(&mut self, line: String) {
        self.waiting.push_front(line);
    }

    fn next_pasted_line(&self) -> Option<&str> {
        self.waiting.front().filter(|_| self.is_terminal).map(String::as_str)
    }
}
