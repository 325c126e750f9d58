//! Parses one input at the prompt, from a pipe or from the shell.
//!
//! An input is a command, a declaration or a bare expression, and its first word decides which. The words of commands
//! are not reserved: `moves` and `graph` are also functions, and a user may call a value `line`. So the parser is told
//! what else the first word means.

use std::sync::Arc;

use super::ast::{Expr, File, Pattern, Query};
pub(crate) use super::command_table::{COMMANDS, CommandHelp, Verb};
use super::keyword::{self, Role};
use super::scan::{self, Scanner, Token};
use super::{Builder, Rule, parse_file};
use crate::base::{Diagnostic, Result, Source, Span};

/// The commands that take plain words or a path, in which a bracket or a final operator leaves nothing open.
const TAKE_PLAIN_TEXT: [&str; 4] = ["load", "set", "help", "source"];

/// The characters that cannot end an input, because an operand must follow.
const DANGLING_SYMBOLS: &str = "+-*/%<>=|&,;.→⊕≤≥≠−×∈";

pub(crate) enum Command {
    /// Only blanks and comments.
    Nothing,
    Query(Query),
    /// `plot losing …`, with the query from its second word on.
    PlotOfLosing(Query),
    Let(Pattern, Expr),
    Declare(File),
    Games,
    /// With the topic, if one is given.
    Help(Option<Span>),
    /// With the name of the definition.
    Source(Span),
    /// With the path.
    Load(Span),
    Reload,
    Stats,
    /// With the words after `set`.
    Set(Vec<String>),
    Quit,
}

/// What a word means as a name, apart from any command that it spells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum WordMeaning {
    Nothing,
    Value,
    Function,
    /// A `let` has taken the name of a function, which a call still reaches.
    Both,
}

/// Whether `word` is a command or a keyword that the first release lacked, so that a user's own name hides it.
pub(crate) fn is_late_word(word: &str) -> bool {
    word == "data"
        || matches!(
            Verb::named(&word.to_lowercase()),
            Some(Verb::Print | Verb::Show | Verb::Thermograph | Verb::Quotient)
        )
}

/// The length of a pasted `grundy>` at the start of `line`.
pub(crate) fn pasted_prompt(line: &str) -> usize {
    line.trim_start().strip_prefix("grundy>").map_or(0, |rest| line.len() - rest.len())
}

pub(crate) fn parse_command(source: &Arc<Source>, meaning_of: impl Fn(&str) -> WordMeaning) -> Result<Command> {
    let Some(input) = CommandLine::split(source) else { return Ok(Command::Nothing) };
    let meaning = meaning_of(input.word);
    if matches!(meaning, WordMeaning::Function | WordMeaning::Both) && input.rest.starts_with('(') {
        return input.parse_as_expression();
    }
    if meaning != WordMeaning::Nothing
        && is_late_word(input.word)
        && let Ok(expression) = input.parse_as_expression()
    {
        return Ok(expression);
    }
    if input.word == "plot"
        && scan::token_texts(input.rest).next() == Some("losing")
        && meaning_of("losing") == WordMeaning::Nothing
    {
        let mut builder = Builder::new(source, input.word_end() + scan::blank_prefix(input.rest));
        return builder.parse(Rule::whole_query).and_then(|pair| builder.query(pair)).map(Command::PlotOfLosing);
    }
    let may_be_expression = match meaning {
        WordMeaning::Nothing => false,
        WordMeaning::Value | WordMeaning::Both => true,
        WordMeaning::Function => !input.rest.trim().is_empty(),
    };
    match input.parse_as_command() {
        Some(Err(error)) if may_be_expression => input.parse_as_expression().or(Err(error)),
        Some(parsed) => parsed,
        None => match input.parse_as_expression() {
            Err(error) if meaning == WordMeaning::Nothing && input.looks_like_command(&error) => {
                Err(input.unknown_command())
            }
            parsed => parsed,
        },
    }
}

/// Parses a source that is to be one expression and nothing else.
#[cfg(feature = "python")]
pub(crate) fn parse_expression(source: &Arc<Source>) -> Result<super::ast::Expr> {
    let mut builder = Builder::new(source, 0);
    builder.expr(builder.parse(Rule::whole_expr)?)
}

/// An input, split after its first word.
struct CommandLine<'a> {
    source: &'a Arc<Source>,
    /// Where the input starts, after any pasted prompt. Comments from here on may be a declaration's help text.
    offset: usize,
    word_start: usize,
    /// Empty if the input starts with a symbol.
    word: &'a str,
    rest: &'a str,
}

impl<'a> CommandLine<'a> {
    /// Returns `None` if the source holds only blanks and comments.
    fn split(source: &'a Arc<Source>) -> Option<CommandLine<'a>> {
        let offset = pasted_prompt(&source.text);
        let word_start = offset + scan::blank_prefix(&source.text[offset..]);
        let text = &source.text[word_start..];
        if text.is_empty() {
            return None;
        }
        let word = scan::first_word(text);
        Some(CommandLine { source, offset, word_start, word, rest: &text[word.len()..] })
    }

    fn word_end(&self) -> usize {
        self.word_start + self.word.len()
    }

    /// The span of the bytes `start..end` of `rest`.
    fn span_in_rest(&self, start: usize, end: usize) -> Span {
        Span::new(self.source, self.word_end() + start, self.word_end() + end)
    }

    fn parse_as_expression(&self) -> Result<Command> {
        let mut builder = Builder::new(self.source, self.word_start);
        let subject = builder.expr(builder.parse(Rule::whole_expr)?)?;
        Ok(Command::Query(Query { verb: Verb::Eval, span: subject.span.clone(), subject, steps: vec![] }))
    }

    /// Returns `None` if the first word starts no command and no declaration.
    fn parse_as_command(&self) -> Option<Result<Command>> {
        let rest = self.rest.trim_end();
        let whole_argument = self.span_in_rest(rest.len() - rest.trim_start().len(), rest.len());
        let first_token = scan::tokens(rest).next().map(|(_, range)| self.span_in_rest(range.start, range.end));
        let word = self.word.to_lowercase();
        let without_argument = |command| if first_token.is_none() { Ok(command) } else { Err(self.misused(&word)) };
        let mut builder = Builder::new(self.source, self.word_start);
        Some(match word.as_str() {
            "games" => without_argument(Command::Games),
            "reload" => without_argument(Command::Reload),
            "stats" => without_argument(Command::Stats),
            "quit" | "exit" => without_argument(Command::Quit),
            "help" => Ok(Command::Help(first_token)),
            "source" => first_token.map(Command::Source).ok_or_else(|| self.misused(&word)),
            "load" if !whole_argument.text().is_empty() => Ok(Command::Load(whole_argument)),
            "set" => {
                let uncommented = rest.split_once('#').map_or(rest, |(before, _)| before);
                Ok(Command::Set(uncommented.split_whitespace().map(String::from).collect()))
            }
            "let" => match builder.parse(Rule::whole_let) {
                Ok(pair) => builder.binding(pair).map(|(pattern, value)| Command::Let(pattern, value)),
                // `let x = value; body` is an expression.
                Err(_) if rest.contains(';') => return None,
                Err(error) => Err(error),
            },
            _ if CommandHelp::named(&word).is_some() && first_token.is_none() => Err(self.misused(&word)),
            _ if Verb::named(&word).is_some() => {
                builder.parse(Rule::whole_query).and_then(|pair| builder.query(pair)).map(Command::Query)
            }
            _ if keyword::has_role(self.word, Role::Declaration) => self.parse_as_declarations(),
            _ => return None,
        })
    }

    fn parse_as_declarations(&self) -> Result<Command> {
        let (file, errors) = parse_file(self.source, self.offset);
        Diagnostic::gather(errors)?;
        Ok(Command::Declare(file))
    }

    /// The error for the command `word` with an argument too many or too few.
    fn misused(&self, word: &str) -> Diagnostic {
        let usage = match CommandHelp::named(word) {
            Some(command) => format!("`{}`, as in `{}`", command.usage, command.example),
            None => String::new(),
        };
        let span = Span::new(self.source, self.word_start, self.word_end() + self.rest.trim_end().len());
        Diagnostic::syntax(&span, format!("this is not how `{word}` is used")).help(format!("write {usage}"))
    }

    /// Whether the input failed as an expression only because an operand follows its first word, as in `tabel dim(n)`.
    fn looks_like_command(&self, error: &Diagnostic) -> bool {
        let starts_with_name = self.word.starts_with(char::is_alphabetic) && !keyword::is_reserved(self.word);
        let operand_follows = scan::tokens(self.rest).next().is_some_and(|(token, _)| token != Token::Symbol);
        let (failure, _) = &error.0.labels[0];
        let fails_at_operand = failure.start as usize == self.word_end() + scan::blank_prefix(self.rest);
        // `a if c else b` has a better error of its own.
        let is_conditional = self.rest.trim_start().starts_with("if ");
        starts_with_name && operand_follows && fails_at_operand && !is_conditional
    }

    fn unknown_command(&self) -> Diagnostic {
        let span = Span::new(self.source, self.word_start, self.word_end());
        Diagnostic::syntax(&span, format!("`{}` is not a command", self.word))
            .help("`help` lists the commands")
            .suggest(self.word, leading_words())
    }
}

/// The words that start a command or a declaration.
pub(crate) fn leading_words<'a>() -> impl Iterator<Item = &'a str> {
    COMMANDS.iter().map(|command| -> &str { command.word() }).chain(keyword::words(Role::Declaration))
}

/// Whether `text` is the beginning of an input that goes on in the next line.
pub(crate) fn is_unfinished(text: &str) -> bool {
    let text = &text[pasted_prompt(text)..];
    let tokens: Vec<&str> = scan::token_texts(text).collect();
    let (Some(&first), Some(&last)) = (tokens.first(), tokens.last()) else {
        // Help text waits for its declaration.
        return text.lines().last().is_some_and(|line| line.trim_start().starts_with("##"));
    };
    let second = tokens.get(1).copied();
    if TAKE_PLAIN_TEXT.contains(&first.to_lowercase().as_str()) && second != Some("(") {
        return false;
    }
    let lacks_operand = last.chars().all(|c| DANGLING_SYMBOLS.contains(c)) || keyword::has_role(last, Role::Connective);
    let names_game = first == "game" && second.is_some_and(|name| scan::first_word(name) == name);
    let lacks_clauses = names_game && !text.contains('{');
    lacks_operand || lacks_clauses || !Scanner::left_open(text).is_empty()
}
