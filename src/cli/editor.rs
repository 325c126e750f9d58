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
use crate::base::{Diagnostic, ErrorKind, Result};
use crate::lang::builtin::Builtin;
use crate::lang::check::Kind;
use crate::query::manual;
use crate::render::{Ink, Style, printable};
use crate::syntax::command::{COMMANDS, CommandHelp, is_unfinished};
use crate::syntax::scan::{self, CLAUSE_WORDS, DECLARATION_WORDS, RESERVED, Scanner, Token};

const HISTORY_LINES: usize = 5_000;

pub(super) struct Prompt {
    editor: Editor<Assistant, FileHistory>,
    /// `None` once it has proved unusable.
    history: Option<PathBuf>,
}

struct Assistant {
    /// Every name, with its signature if it can be called. Empty while a game is played.
    names: BTreeMap<String, Option<String>>,
    settings: Vec<&'static str>,
    style: Style,
}

/// The XDG Base Directory Specification has a relative path ignored.
fn history_path() -> Option<PathBuf> {
    let state = std::env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    Some(state.or_else(|| Some(std::env::home_dir()?.join(".local/state")))?.join("grundy/history"))
}

fn broken(error: &ReadlineError) -> Diagnostic {
    Diagnostic::new(ErrorKind::Io, format!("cannot read from the terminal: {error}"))
}

impl Prompt {
    pub fn new(output: &Output) -> Result<Prompt> {
        // If the results go to a file or a pipe, the prompt and the line being typed stay on the terminal.
        let behaviour = if io::stdout().is_terminal() { Behavior::Stdio } else { Behavior::PreferTerm };
        let config =
            Config::builder().behavior(behaviour).completion_type(CompletionType::List).max_history_size(HISTORY_LINES);
        let mut editor =
            config.and_then(|config| Editor::with_config(config.build())).map_err(|error| broken(&error))?;
        editor.set_helper(Some(Assistant { names: BTreeMap::new(), settings: vec![], style: style_of(true) }));
        let mut prompt = Prompt { editor, history: history_path() };
        if let Some(Err(error)) =
            prompt.history.as_ref().filter(|path| path.exists()).map(|path| prompt.editor.load_history(path))
        {
            prompt.give_up_history(&error, output);
        }
        Ok(prompt)
    }

    fn give_up_history(&mut self, error: &ReadlineError, output: &Output) {
        let reason =
            if let ReadlineError::Io(error) = error { crate::base::io_reason(error) } else { error.to_string() };
        if let Some(path) = self.history.take() {
            output.warn(&format!(
                "the history is kept only until you quit, since {} cannot be used: {reason}",
                path.display()
            ));
        }
    }

    /// Appends under a lock, so that a crash loses nothing and two prompts do not overwrite each other.
    fn remember(&mut self, line: &str, output: &Output) {
        let kept = self.editor.add_history_entry(line).and_then(|_| {
            let Some(path) = &self.history else { return Ok(()) };
            path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
            self.editor.append_history(path)
        });
        if let Err(error) = kept {
            self.give_up_history(&error, output);
        }
    }

    /// The editor gives up on a line at a byte that is not UTF-8. That says nothing of the next line, so it asks again.
    fn read_line(&mut self, prompt: &str, output: &Output) -> rustyline::Result<String> {
        loop {
            match self.editor.readline(prompt) {
                Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                    output.warn(
                        "that line has a byte that is not UTF-8, and was dropped; set the terminal's encoding to UTF-8",
                    );
                }
                line => return line,
            }
        }
    }

    /// One line that is no command, or `None` after Ctrl-C or Ctrl-D.
    pub fn reply(&mut self, question: &str, output: &Output) -> Result<Option<String>> {
        self.editor.helper_mut().into_iter().for_each(|assistant| assistant.names.clear());
        match self.read_line(question, output) {
            Err(ReadlineError::Interrupted | ReadlineError::Eof) => Ok(None),
            line => line.map(|line| Some(crate::syntax::text::normalise(&line))).map_err(|error| broken(&error)),
        }
    }

    /// What is typed at `grundy> `, or `None` after Ctrl-D.
    pub fn command(&mut self, session: &mut Session, output: &Output) -> Result<Option<String>> {
        let definitions = session.command(|project, _| manual::visible(&mut project.symbols))?;
        if let Some(assistant) = self.editor.helper_mut() {
            let builtins = Builtin::all().map(|builtin| {
                (builtin.name().to_owned(), Some(builtin.forms[0].0.to_owned()).filter(|form| form.contains('(')))
            });
            let defined = definitions
                .iter()
                .map(|d| (d.name.to_string(), d.kind().filter(|&kind| kind != Kind::Constant).map(|_| d.heading())));
            assistant.names = builtins.chain(defined).collect();
            assistant.settings = session.settings.listed().into_iter().map(|(name, _)| name).collect();
        }
        match self.read_line("grundy> ", output) {
            Ok(line) => {
                self.remember(line.trim_end(), output);
                Ok(Some(line))
            }
            Err(ReadlineError::Interrupted) => Ok(Some(String::new())),
            Err(ReadlineError::Eof) => Ok(None),
            Err(error) => Err(broken(&error)),
        }
    }
}

impl Helper for Assistant {}

impl Validator for Assistant {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        // Two empty lines hand in whatever is there, so that a missing bracket cannot trap anyone.
        let goes_on = !self.names.is_empty() && is_unfinished(context.input()) && !context.input().ends_with("\n\n");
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
        let (word, is_first) = (&line[start..at], line[..start].trim().is_empty());
        let mut words: Vec<&str> =
            if is_setting { self.settings.clone() } else { self.names.keys().map(String::as_str).collect() };
        if is_first || before.starts_with("help ") {
            let starts = COMMANDS.iter().map(CommandHelp::word).chain(DECLARATION_WORDS);
            words.extend(starts.filter(|_| !self.names.is_empty()).map(|word| -> &str { word }));
        }
        words.retain(|other| other.starts_with(word));
        words.sort_unstable();
        words.dedup();
        Ok((
            start,
            words.into_iter().map(|word| Pair { display: word.to_owned(), replacement: word.to_owned() }).collect(),
        ))
    }
}

/// A hint that is only shown, and never taken into the line.
struct Signature(String);

impl Hint for Signature {
    fn display(&self) -> &str {
        &self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for Assistant {
    type Hint = Signature;

    fn hint(&self, line: &str, at: usize, _: &Context) -> Option<Signature> {
        (at == line.len() && !self.names.is_empty()).then_some(())?;
        let called = Scanner::left_open(line).into_iter().rev().filter(|open| open.1 == '(').find_map(|(start, _)| {
            self.names.get(&line[line[..start].trim_end_matches(scan::is_letter).len()..start])?.as_deref()
        });
        let usage = || Some(CommandHelp::named(line.strip_suffix(' ')?)?.usage.split_once(' ')?.1.to_owned());
        called.map(|signature| format!("    {}", printable(signature))).or_else(usage).map(Signature)
    }
}

impl Highlighter for Assistant {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        let first = scan::blank_prefix(line);
        let is_game = line[first..].starts_with("game ");
        let painted = Scanner::new(line).map(|(token, range)| {
            let text = &line[range.clone()];
            let leads =
                range.start == first && (CommandHelp::named(text).is_some() || DECLARATION_WORDS.contains(&text));
            let ink = match token {
                Token::Word if leads || RESERVED.contains(&text) || is_game && CLAUSE_WORDS.contains(&text) => {
                    Ink::Keyword
                }
                Token::Number => Ink::Number,
                Token::Text => Ink::Text,
                Token::Comment => Ink::Faint,
                _ => Ink::Plain,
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
