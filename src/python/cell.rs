//! A cell of a notebook, which holds rules and commands.

use std::collections::VecDeque;

use crate::Session;
use crate::base::Result;
use crate::session::lines::{Lines, next_command};
use crate::syntax::{scan, text};

struct CellLines(VecDeque<String>);

impl Lines for CellLines {
    fn next_line(&mut self) -> Result<Option<String>> {
        Ok(self.0.pop_front())
    }

    fn put_back_line(&mut self, line: String) {
        self.0.push_front(line);
    }

    fn next_pasted_line(&self) -> Option<&str> {
        self.0.front().map(String::as_str)
    }
}

/// The commands of a `cell`. Declarations that follow one another are one command, so that they may call one another.
pub(super) fn commands(cell: &str, session: &mut Session) -> Result<Vec<String>> {
    let mut lines = CellLines(text::normalise(cell).lines().map(String::from).collect());
    let mut commands: Vec<String> = Vec::new();
    let mut follows_declaration = false;
    while let Some(command) = next_command(&mut lines, session)? {
        let is_blank = scan::tokens(&command).next().is_none();
        let is_declaration = scan::starts_declaration(&command[scan::blank_prefix(&command)..]);
        match commands.last_mut() {
            Some(last) if follows_declaration && (is_blank || is_declaration) => last.extend(["\n", &command]),
            _ if is_blank => {}
            _ => {
                commands.push(command);
                follows_declaration = is_declaration;
            }
        }
    }
    Ok(commands)
}
