//! The line editor: history, completion, signature hints, highlighting, and input over several lines.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hint, Hinter};
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Behavior, CompletionType, Config, Context, Editor, Helper};

use super::output::{Output, style_of};
use crate::Session;
use crate::base::{Diagnostic, ErrorKind, Result, io_reason};
use crate::lang::builtin::Builtin;
use crate::lang::check::Kind;
use crate::query::manual;
use crate::render::{Ink, Style, printable};
use crate::syntax::command::{CommandHelp, is_unfinished, leading_words};
use crate::syntax::keyword::{self, Role};
use crate::syntax::scan::{self, Scanner, Token};
use crate::syntax::text::normalise;

const HISTORY_LINES: usize = 5_000;

pub(super) struct LineEditor {
    editor: Editor<Assistant, FileHistory>,
    /// The file that keeps the history. `None` if there is none, or once it has proved unusable.
    history: Option<PathBuf>,
}

/// Completes, hints, highlights and validates the line that is being typed.
struct Assistant {
    /// Every name, with its signature if it can be called. Empty while a game is played.
    names: BTreeMap<String, Option<String>>,
    /// The names of the settings.
    settings: Vec<&'static str>,
    style: Style,
}

fn history_path() -> Option<PathBuf> {
    let state_folder = match std::env::var_os("XDG_STATE_HOME").map(PathBuf::from) {
        // The XDG Base Directory Specification says to ignore a relative path.
        Some(folder) if folder.is_absolute() => folder,
        _ => std::env::home_dir()?.join(".local/state"),
    };
    Some(state_folder.join("grundy/history"))
}

fn terminal_error(error: ReadlineError) -> Diagnostic {
    Diagnostic::new(ErrorKind::Io, format!("cannot read from the terminal: {error}"))
}

/// Every name that is visible at the prompt, with its signature if it can be called.
fn visible_names(session: &mut Session) -> Result<BTreeMap<String, Option<String>>> {
    let mut names = BTreeMap::new();
    for builtin in Builtin::all() {
        let signature = builtin.overloads[0].signature;
        names.insert(builtin.name().to_owned(), signature.contains('(').then(|| signature.to_owned()));
    }
    for definition in session.command(|project, _| manual::visible(&mut project.symbols))? {
        let is_callable = matches!(definition.kind(), Some(Kind::Game | Kind::Sum | Kind::Function));
        names.insert(definition.name.to_string(), is_callable.then(|| definition.heading()));
    }
    Ok(names)
}

impl LineEditor {
    pub fn new(output: &Output) -> Result<LineEditor> {
        // If the results go to a file or a pipe, the prompt and the line being typed stay on the terminal.
        let behaviour = if io::stdout().is_terminal() { Behavior::Stdio } else { Behavior::PreferTerm };
        let config = Config::builder()
            .behavior(behaviour)
            .completion_type(CompletionType::List)
            .max_history_size(HISTORY_LINES)
            .map_err(terminal_error)?;
        let mut editor = Editor::with_config(config.build()).map_err(terminal_error)?;
        editor.set_helper(Some(Assistant { names: BTreeMap::new(), settings: vec![], style: style_of(true) }));
        let mut prompt = LineEditor { editor, history: history_path() };
        if let Some(path) = &prompt.history
            && path.exists()
            && let Err(error) = prompt.editor.load_history(path)
        {
            prompt.give_up_history(&error, output);
        }
        Ok(prompt)
    }

    fn give_up_history(&mut self, error: &ReadlineError, output: &Output) {
        let reason = if let ReadlineError::Io(error) = error { io_reason(error) } else { error.to_string() };
        if let Some(path) = self.history.take() {
            output.note(&format!(
                "the history is kept only until you quit, since {} cannot be used: {reason}",
                path.display()
            ));
        }
    }

    /// Adds `line` to the history. It is appended to the file at once and under a lock, so that a crash loses nothing
    /// and two prompts do not overwrite each other.
    fn remember(&mut self, line: &str) -> rustyline::Result<()> {
        self.editor.add_history_entry(line)?;
        let Some(path) = &self.history else { return Ok(()) };
        if let Some(folder) = path.parent() {
            std::fs::create_dir_all(folder)?;
        }
        self.editor.append_history(path)
    }

    /// Reads one line. rustyline fails at a byte that is not UTF-8; then the line is dropped and the user is asked
    /// again.
    fn read_line(&mut self, prompt: &str, output: &Output) -> rustyline::Result<String> {
        loop {
            match self.editor.readline(prompt) {
                Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                    output.note(
                        "that line has a byte that is not UTF-8, and was dropped; set the terminal's encoding to UTF-8",
                    );
                }
                line => return line,
            }
        }
    }

    /// Reads the reply to a `question` during a game. Returns `None` after Ctrl-C or Ctrl-D.
    pub fn reply(&mut self, question: &str, output: &Output) -> Result<Option<String>> {
        if let Some(assistant) = self.editor.helper_mut() {
            assistant.names.clear();
        }
        match self.read_line(question, output) {
            Ok(line) => Ok(Some(normalise(&line))),
            Err(ReadlineError::Interrupted | ReadlineError::Eof) => Ok(None),
            Err(error) => Err(terminal_error(error)),
        }
    }

    /// Reads what is typed at `grundy> `. Returns an empty input after Ctrl-C, and `None` after Ctrl-D.
    pub fn command(&mut self, session: &mut Session, output: &Output) -> Result<Option<String>> {
        let names = visible_names(session)?;
        if let Some(assistant) = self.editor.helper_mut() {
            assistant.names = names;
            assistant.settings = session.settings.listed().into_iter().map(|(name, _)| name).collect();
        }
        match self.read_line("grundy> ", output) {
            Ok(line) => {
                if let Err(error) = self.remember(line.trim_end()) {
                    self.give_up_history(&error, output);
                }
                Ok(Some(line))
            }
            Err(ReadlineError::Interrupted) => Ok(Some(String::new())),
            Err(ReadlineError::Eof) => Ok(None),
            Err(error) => Err(terminal_error(error)),
        }
    }
}

impl Assistant {
    /// Whether the line is a command, and not a reply during a game.
    fn reads_command(&self) -> bool {
        !self.names.is_empty()
    }

    /// The signature of the innermost call that `line` leaves open.
    fn open_call(&self, line: &str) -> Option<&str> {
        let mut parentheses = Scanner::left_open(line).into_iter().rev().filter(|opener| opener.symbol == '(');
        parentheses.find_map(|opener| {
            let name_start = line[..opener.at].trim_end_matches(scan::is_letter).len();
            self.names.get(&line[name_start..opener.at])?.as_deref()
        })
    }
}

impl Helper for Assistant {}

impl Validator for Assistant {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        // Two empty lines hand in whatever is there, so that a missing bracket cannot trap anyone.
        let goes_on = self.reads_command() && is_unfinished(context.input()) && !context.input().ends_with("\n\n");
        Ok(if goes_on { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(&self, line: &str, at: usize, _: &Context) -> rustyline::Result<(usize, Vec<Pair>)> {
        let before = line[..at].trim_start();
        if ["load ", "use ", "set output "].iter().any(|start| before.starts_with(start)) {
            return FilenameCompleter::new().complete_path(line, at);
        }
        let is_setting = before.starts_with("set ");
        let start = line[..at].trim_end_matches(|c| scan::is_letter(c) || is_setting && c == '-').len();
        let word = &line[start..at];
        let is_first = line[..start].trim().is_empty();
        let mut words: Vec<&str> =
            if is_setting { self.settings.clone() } else { self.names.keys().map(String::as_str).collect() };
        if self.reads_command() && (is_first || before.starts_with("help ")) {
            words.extend(leading_words());
        }
        words.retain(|other| other.starts_with(word));
        words.sort_unstable();
        words.dedup();
        let pairs = words.into_iter().map(|word| Pair { display: word.to_owned(), replacement: word.to_owned() });
        Ok((start, pairs.collect()))
    }
}

/// A hint that is only shown, and never taken into the line.
struct UsageHint(String);

impl Hint for UsageHint {
    fn display(&self) -> &str {
        &self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for Assistant {
    type Hint = UsageHint;

    fn hint(&self, line: &str, at: usize, _: &Context) -> Option<UsageHint> {
        if at != line.len() || !self.reads_command() {
            return None;
        }
        if let Some(signature) = self.open_call(line) {
            return Some(UsageHint(format!("    {}", printable(signature))));
        }
        // After a command's word and a blank, the hint is the rest of its usage.
        let command = CommandHelp::named(line.strip_suffix(' ')?)?;
        let (_, arguments) = command.usage.split_once(' ')?;
        Some(UsageHint(arguments.to_owned()))
    }
}

impl Highlighter for Assistant {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        let first = scan::blank_prefix(line);
        let is_game = line[first..].starts_with("game ");
        let painted = Scanner::new(line).map(|(token, range)| {
            let text = &line[range.clone()];
            let is_keyword = || {
                keyword::is_reserved(text)
                    || range.start == first && leading_words().any(|word| word == text)
                    || is_game && keyword::has_role(text, Role::Clause)
            };
            let ink = match token {
                Token::Word if is_keyword() => Ink::Keyword,
                Token::Number => Ink::Number,
                Token::Text => Ink::Text,
                Token::Comment => Ink::Faint,
                Token::Word | Token::Blank | Token::Symbol => Ink::Plain,
            };
            self.style.paint(ink, text)
        });
        Cow::Owned(painted.collect())
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        Cow::Owned(self.style.paint(Ink::Faint, hint))
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        self.style.colour && kind != CmdKind::MoveCursor
    }
}
