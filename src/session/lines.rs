//! Gathers lines into whole commands, for a pipe, for what is pasted at the prompt, and for a cell of a notebook.

use super::Session;
use crate::base::Result;
use crate::syntax::command::{CommandHelp, is_unfinished, pasted_prompt};
use crate::syntax::file::within_limit;
use crate::syntax::scan;

/// A command of more bytes than this is not scanned again at every line while it has a bracket open.
const LONG_COMMAND: usize = 4096;

pub(crate) trait Lines {
    /// `None` at the end of the input.
    fn next_line(&mut self) -> Result<Option<String>>;

    fn put_back_line(&mut self, line: String);

    /// The next line, if it has come together with the one before.
    fn next_pasted_line(&self) -> Option<&str>;
}

/// Whether `line` begins a command, even though the one before it is not finished.
fn starts_afresh(line: &str, session: &mut Session) -> bool {
    let word = scan::first_word(line);
    let is_command = CommandHelp::named(word).is_some()
        && word != "let"
        && !session.hides_command(word)
        && line[word.len()..].chars().next().is_none_or(|c| c == ' ');
    is_command || scan::starts_declaration(line) || pasted_prompt(line) > 0
}

/// How many more brackets `line` opens than it closes.
fn bracket_change(line: &str) -> isize {
    let symbols = scan::tokens(line).filter(|(token, _)| *token == scan::Token::Symbol).map(|(_, range)| &line[range]);
    symbols.map(|symbol| isize::from("([{".contains(symbol)) - isize::from(")]}".contains(symbol))).sum()
}

/// Whether the next line of what was pasted is indented, and so belongs to the command before it.
fn next_line_is_indented(lines: &impl Lines, session: &mut Session) -> bool {
    lines
        .next_pasted_line()
        .is_some_and(|line| line.starts_with([' ', '\t']) && !starts_afresh(line.trim_start(), session))
}

/// The next whole command, or `None` at the end of the input.
pub(crate) fn next_command(lines: &mut impl Lines, session: &mut Session) -> Result<Option<String>> {
    let Some(mut command) = lines.next_line()? else { return Ok(None) };
    let mut depth = bracket_change(&command);
    while (depth > 0 && command.len() > LONG_COMMAND)
        || is_unfinished(&command)
        || next_line_is_indented(lines, session)
    {
        let Some(line) = lines.next_line()? else { break };
        if starts_afresh(&line, session) && scan::tokens(&command).next().is_some() {
            lines.put_back_line(line);
            break;
        }
        depth += bracket_change(&line);
        command.extend(["\n", &line]);
        within_limit("this input", command.len())?;
    }
    Ok(Some(command))
}
