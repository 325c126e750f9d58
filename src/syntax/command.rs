//! One input at the prompt, from a pipe or from the shell, and the table of commands.

use std::sync::Arc;

use super::ast::{Expr, File, Pattern, Query, Step};
use super::scan::{self, Scanner, Token};
use super::{Builder, Rule, parse_file};
use crate::base::{Diagnostic, Result, Source, Span};

/// A command that is about an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verb {
    Eval,
    Moves,
    Strategy,
    Line,
    Explain,
    Table,
    Losing,
    Period,
    Guess,
    Check,
    Verify,
    Solve,
    Play,
    Plot,
    Graph,
}

pub(crate) struct CommandHelp {
    pub usage: &'static str,
    pub about: &'static str,
    pub example: &'static str,
}

const fn command(usage: &'static str, about: &'static str, example: &'static str) -> CommandHelp {
    CommandHelp { usage, about, example }
}

/// The verbs in their order, then the commands for working at the prompt.
#[rustfmt::skip]
pub(crate) const COMMANDS: [CommandHelp; 24] = [
    command("eval EXPR", "A position's value and who wins; any other value as source text. The word may be left out.", "eval dim(16)"),
    command("moves POS", "Every move with its target's value, and the dropped ones with the reason.", "moves dim(6)"),
    command("strategy POS", "The winning moves; when there is none, a move that holds out.", "strategy ridinim(10, 10, 10)"),
    command("line POS", "A whole game of best play.", "line nim(1, 2, 4)"),
    command("explain POS", "Why it has its value: the mex, the nim-sum, the hints and the method.", "explain ridinim(10, 10, 10)"),
    command("table EXPR STEPS", "A row for one `for`, a grid for two, a list of rows for more.", "table dim(n) for n in 0..20"),
    command("losing POS STEPS", "The bindings for which the player to move loses, and how many.", "losing wythoff(a, b) for a in 0..20, b in a..20"),
    command("period POS for n in RANGE", "The least period and where it starts: proved by a theorem, or only observed.", "period kayles(n) for n in 0..1000"),
    command("guess POS STEPS", "The simplest formula that fits the values, or else the losing positions: a conjecture.", "guess dim(n) for n in 1..200"),
    command("check EXPR STEPS?", "That a condition holds, or the first counterexample.", "check grundy(heap(n)) == n for n in 0..99"),
    command("verify POS STEPS?", "That the hints agree with the plain rules on every position reachable from there.", "verify cram(3, 4)"),
    command("solve POS", "For one player: a shortest list of moves to a goal.", "solve buttons(3, 3)"),
    command("play POS", "A game against perfect play, with `hint`, `undo` and `quit`.", "play nim(3, 4, 5)"),
    command("plot EXPR STEPS", "A scatter plot for one `for`, a heat map for two: in the terminal, or as SVG.", "plot kayles(n) for n in 0..100"),
    command("graph POS", "The position graph with values and winning moves marked: DOT, or SVG.", "graph traffic(A)"),
    command("games", "The games that are loaded.", "games"),
    command("help NAME?", "Help on a command, a built-in or a game.", "help mex"),
    command("source NAME", "The text of a definition.", "source dim"),
    command("load PATH", "Reads a `.game` file.", "load my.game"),
    command("reload", "Reads every loaded file again.", "reload"),
    command("let NAME = EXPR", "Names a value. Any declaration may be typed too.", "let p = dim(12) + heap(3)"),
    command("stats", "The tables that are kept, and their sizes.", "stats"),
    command("set NAME VALUE", "Changes a setting; alone, lists them all.", "set timeout 10"),
    command("quit", "Leaves the prompt.", "quit"),
];

impl CommandHelp {
    pub fn word(&self) -> &'static str {
        scan::first_word(self.usage)
    }

    pub fn named(word: &str) -> Option<&'static CommandHelp> {
        COMMANDS.iter().find(|command| command.word() == word)
    }
}

impl Verb {
    pub const ALL: [Verb; 15] = {
        use Verb::*;
        [Eval, Moves, Strategy, Line, Explain, Table, Losing, Period, Guess, Check, Verify, Solve, Play, Plot, Graph]
    };

    pub fn word(self) -> &'static str {
        COMMANDS[self as usize].word()
    }

    pub fn named(word: &str) -> Option<Verb> {
        Verb::ALL.into_iter().find(|verb| verb.word() == word)
    }

    pub fn has_snapshot(self) -> bool {
        matches!(self, Verb::Eval | Verb::Moves | Verb::Strategy | Verb::Table | Verb::Losing | Verb::Period)
    }

    pub(super) fn check_steps(self, query: &Query) -> Result<()> {
        let loops = query.steps.iter().filter(|step| matches!(step, Step::For(..))).count();
        let mistake = match self {
            Verb::Check | Verb::Verify => None,
            Verb::Period => (loops != 1 || query.steps.len() != 1).then_some("needs one `for` and no other step"),
            Verb::Plot => (!(1..=2).contains(&loops)).then_some("needs one `for` or two"),
            Verb::Table | Verb::Losing | Verb::Guess => (loops == 0).then_some("needs a `for`"),
            _ => (!query.steps.is_empty()).then_some("takes no steps; `table` does"),
        };
        let Some(mistake) = mistake else { return Ok(()) };
        let error = Diagnostic::syntax(&query.span, format!("`{}` {mistake}", self.word()));
        if let [Step::If(_)] = query.steps[..] {
            return Err(error.help("a conditional expression is written `if c then a else b`"));
        }
        Err(error.help(format!("for example: {}", COMMANDS[self as usize].example)))
    }
}

pub(crate) enum Command {
    Nothing,
    Query(Query),
    Let(Pattern, Expr),
    Declare(File),
    Games,
    Help(Option<Span>),
    Source(Span),
    Load(Span),
    Reload,
    Stats,
    Set(Vec<String>),
    Quit,
}

/// What a word means apart from being a command.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Meaning {
    Nothing,
    Value,
    Function,
    /// A `let` has taken the name of a function, which a call still reaches.
    Both,
}

/// The length of a pasted prompt at the start of `line`.
pub(crate) fn pasted_prompt(line: &str) -> usize {
    line.trim_start().strip_prefix("grundy>").map_or(0, |rest| line.len() - rest.len())
}

pub(crate) fn parse_command(source: &Arc<Source>, meaning: impl Fn(&str) -> Meaning) -> Result<Command> {
    let offset = pasted_prompt(&source.text);
    let start = offset + scan::blank_prefix(&source.text[offset..]);
    if start == source.text.len() {
        return Ok(Command::Nothing);
    }
    let word = scan::first_word(&source.text[start..]);
    let rest = &source.text[start + word.len()..];
    let meaning = meaning(word);
    let as_expression = || {
        let mut builder = Builder::new(source, start);
        let subject = builder.expr(builder.parse(Rule::whole_expr)?)?;
        Ok(Command::Query(Query { verb: Verb::Eval, span: subject.span.clone(), subject, steps: vec![] }))
    };
    if matches!(meaning, Meaning::Function | Meaning::Both) && rest.starts_with('(') {
        return as_expression();
    }
    match parse_worded(source, offset, start, word) {
        Some(Err(error))
            if matches!(meaning, Meaning::Value | Meaning::Both)
                || meaning == Meaning::Function && !rest.trim().is_empty() =>
        {
            as_expression().or(Err(error))
        }
        Some(parsed) => parsed,
        None => as_expression().map_err(|error| {
            let then_operand = scan::tokens(rest).next().is_some_and(|(token, _)| token != Token::Symbol);
            let at_second = error.0.labels[0].0.start as usize == start + word.len() + scan::blank_prefix(rest);
            let is_name = word.starts_with(char::is_alphabetic)
                && !scan::RESERVED.contains(&word)
                && !rest.trim_start().starts_with("if ");
            if !is_name || meaning != Meaning::Nothing || !then_operand || !at_second {
                return error;
            }
            let commands = COMMANDS.iter().map(CommandHelp::word).chain(scan::DECLARATION_WORDS);
            Diagnostic::syntax(&Span::new(source, start, start + word.len()), format!("`{word}` is not a command"))
                .help("`help` lists the commands")
                .suggest(word, commands)
        }),
    }
}

/// Parses the input as the command that its first `word` names, if it names one.
fn parse_worded(source: &Arc<Source>, offset: usize, start: usize, word: &str) -> Option<Result<Command>> {
    let after = start + word.len();
    let rest = source.text[after..].trim_end();
    let argument = Span::new(source, after + rest.len() - rest.trim_start().len(), after + rest.len());
    let first = scan::tokens(rest).next().map(|(_, range)| Span::new(source, after + range.start, after + range.end));
    let lower = word.to_lowercase();
    let misused = || {
        let help =
            CommandHelp::named(&lower).map_or(String::new(), |c| format!("`{}`, as in `{}`", c.usage, c.example));
        let span = Span::new(source, start, after + rest.len());
        Diagnostic::syntax(&span, format!("this is not how `{lower}` is used")).help(format!("write {help}"))
    };
    let bare = |command| if first.is_none() { Ok(command) } else { Err(misused()) };
    let mut builder = Builder::new(source, start);
    Some(match lower.as_str() {
        "games" => bare(Command::Games),
        "reload" => bare(Command::Reload),
        "stats" => bare(Command::Stats),
        "quit" | "exit" => bare(Command::Quit),
        "help" => Ok(Command::Help(first)),
        "source" => first.map(Command::Source).ok_or_else(misused),
        "load" if !argument.text().is_empty() => Ok(Command::Load(argument)),
        "set" => {
            let words = rest.split('#').take(1).flat_map(str::split_whitespace);
            Ok(Command::Set(words.map(String::from).collect()))
        }
        "let" => match builder.parse(Rule::whole_let) {
            Ok(pair) => builder.binding(pair).map(|(pattern, value)| Command::Let(pattern, value)),
            Err(error) if !rest.contains(';') => Err(error),
            Err(_) => return None,
        },
        _ if CommandHelp::named(&lower).is_some() && first.is_none() => Err(misused()),
        _ if Verb::named(&lower).is_some() => {
            builder.parse(Rule::whole_query).and_then(|pair| builder.query(pair)).map(Command::Query)
        }
        _ if scan::DECLARATION_WORDS.contains(&word) => {
            let (file, errors) = parse_file(source, offset);
            Diagnostic::gather(errors).map(|()| Command::Declare(file))
        }
        _ => return None,
    })
}

/// Whether `text` is the beginning of an input that goes on in the next line.
pub(crate) fn is_unfinished(text: &str) -> bool {
    let text = &text[pasted_prompt(text)..];
    let tokens: Vec<&str> = scan::tokens(text).map(|(_, range)| &text[range]).collect();
    let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else {
        return text.lines().last().is_some_and(|line| line.trim_start().starts_with("##"));
    };
    if ["load", "set", "help", "source"].contains(&first.to_lowercase().as_str()) && tokens.get(1) != Some(&"(") {
        return false;
    }
    let dangles = last.chars().all(|c| "+-*/%<>=|&,;.→⊕≤≥≠−×∈".contains(c)) || scan::RESERVED[..10].contains(last);
    let bodiless =
        *first == "game" && tokens.len() > 1 && scan::first_word(tokens[1]) == tokens[1] && !text.contains('{');
    dangles || bodiless || !Scanner::left_open(text).is_empty()
}
