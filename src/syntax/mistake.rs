//! Words the error for a failed parse.
//!
//! pest reports only where it got furthest, and which rules it would have accepted there. Three explanations are tried
//! in turn: a mistake inside a string, a habit from another language, and a plain "expected …, but found …".

use std::ops::Range;
use std::sync::Arc;

use pest::error::{Error, ErrorVariant, InputLocation};

use super::keyword::{self, Role};
use super::scan::{self, Scanner, Token};
use super::{Rule, too_deep};
use crate::base::{Diagnostic, Source, Span};

/// A token that other languages have and this one lacks.
struct ForeignToken {
    token: &'static str,
    message: &'static str,
    help: &'static str,
}

const fn foreign(token: &'static str, message: &'static str, help: &'static str) -> ForeignToken {
    ForeignToken { token, message, help }
}

/// The first that matches is taken, so `=>` stands before `=`.
#[rustfmt::skip]
const FOREIGN: [ForeignToken; 14] = [
    foreign("^", "`^` could mean a power or a xor, so it means neither", "write `**` for a power, or `xor`"),
    foreign("&&", "`&&` is not an operator", "write `and`"),
    foreign("||", "`||` is not an operator", "write `or`"),
    foreign("//", "`//` is not an operator", "`/` already rounds down, and a comment starts with `#`"),
    foreign("=>", "`=>` is not an operator", "a move's target follows `->`"),
    foreign("=", "`=` gives a name; it does not compare", "write `==`"),
    foreign("!", "`!` is not an operator", "write `not`, or `!=` for unequal"),
    foreign("~", "`~` is not an operator", "write `not`, or `-1 - x` for the bitwise complement"),
    foreign("'", "a string stands in double quotes", "write \"like this\""),
    foreign("‘", "a string stands in double quotes", "write \"like this\""),
    foreign("–", "this is a dash, not a minus sign", "write `-`"),
    foreign("—", "this is a dash, not a minus sign", "write `-`, or `--` before a flag"),
    foreign("…", "`…` is not an operator", "a range is written `a..b`"),
    foreign(".", "there are no fractions and no methods", "numbers are integers, a call is `len(xs)`, and a range is `a..b`"),
];

/// What to call each rule in "expected …", the most informative first.
const WANTED: [(&[Rule], &str); 18] = [
    (&[Rule::ty], "a type"),
    (&[Rule::expr, Rule::prefix, Rule::argument], "an expression"),
    (&[Rule::clause_word], "a clause such as `move`"),
    (&[Rule::pattern, Rule::for_step, Rule::name, Rule::param], "a name"),
    (&[Rule::query], "a command"),
    (&[Rule::kw_move], "`move`"),
    (&[Rule::kw_wins], "`wins if`"),
    (&[Rule::kw_then], "`then`"),
    (&[Rule::kw_in], "`in`"),
    (&[Rule::kw_as], "`as`"),
    (&[Rule::arrow], "`->`"),
    (&[Rule::assign], "`=`"),
    (&[Rule::semicolon], "`;`"),
    (&[Rule::rparen], "`)`"),
    (&[Rule::rbracket], "`]`"),
    (&[Rule::rbrace], "`}`"),
    (&[Rule::kw_else], "`else`"),
    (&[Rule::declaration_word, Rule::test_decl], "a declaration"),
];

/// An error names at most this many of the things that were expected.
const MOST_WANTED: usize = 2;

/// What to call the rules that are named only if none of [`WANTED`] was expected.
const FALLBACK: [(Rule, &str); 6] = [
    (Rule::lbrace, "`{`"),
    (Rule::params, "`(`"),
    (Rule::lparen, "`(`"),
    (Rule::kw_if, "`if`"),
    (Rule::string, "a string"),
    (Rule::test_word, "`check`, `verify` or `snapshot`"),
];

/// A failed parse.
struct Mistake<'a> {
    source: &'a Arc<Source>,
    /// Where in the source the parse started.
    offset: usize,
    /// The text from `offset` to the failure.
    before: &'a str,
    /// The text from the failure on.
    rest: &'a str,
    /// The rules that would have been accepted at the failure.
    wanted: &'a [Rule],
    /// The token that was met, or the last one if the text ended.
    span: Span,
}

/// Words the `error` that pest returned for the `parsed` bytes of `source` and the entry point `entry`.
pub(super) fn diagnose(source: &Arc<Source>, parsed: Range<usize>, entry: Rule, error: &Error<Rule>) -> Diagnostic {
    let offset = parsed.start;
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
    let (before, rest) = source.text[parsed].split_at(at);
    let range = match Scanner::new(rest).next() {
        Some((_, range)) => at + range.start..at + range.end,
        None => scan::tokens(before).last().map_or(at..at, |(_, range)| range),
    };
    let span = Span::new(source, offset + range.start, offset + range.end);
    // pest's only other error is that it has run out of stack.
    let ErrorVariant::ParsingError { positives, .. } = &error.variant else { return too_deep(&span) };
    let mistake = Mistake { source, offset, before, rest, wanted: positives, span };
    mistake
        .in_value_literal()
        .or_else(|| mistake.in_string())
        .or_else(|| mistake.foreign_habit())
        .unwrap_or_else(|| mistake.unexpected(entry))
}

impl Mistake<'_> {
    /// The span of `len` bytes from `start`, which is relative to the start of the parse.
    fn span_at(&self, start: usize, len: usize) -> Span {
        Span::new(self.source, self.offset + start, self.offset + start + len)
    }

    fn wants(&self, rule: Rule) -> bool {
        self.wanted.contains(&rule)
    }

    fn wants_any(&self, rules: &[Rule]) -> bool {
        rules.iter().any(|&rule| self.wants(rule))
    }

    fn is_after_operand(&self) -> bool {
        self.wants(Rule::infix)
    }

    /// The error for a `value"` that its line does not close. The parser has taken its word for a name.
    fn in_value_literal(&self) -> Option<Diagnostic> {
        let is_literal = self.rest.starts_with(scan::is_quote) && scan::last_word(self.before) == "value";
        is_literal.then(|| {
            Diagnostic::syntax(&self.span, "this value is never closed").help("end it with `\"` on the same line")
        })
    }

    /// The error for a failure inside a string, or `None` if no string is open there.
    fn in_string(&self) -> Option<Diagnostic> {
        let open = Scanner::left_open(self.before);
        let depth = open.iter().rposition(|opener| scan::is_quote(opener.symbol))?;
        let quote = open[depth];
        // A string may span lines, but one that fails on a later line has most likely lost its closing quote.
        let is_on_one_line = !self.before[quote.at..].contains('\n');
        let insertion = open.get(depth + 1);
        if insertion.is_some() && self.before[..quote.at].strip_suffix('(').map(scan::last_word) == Some("value") {
            let error = Diagnostic::syntax(
                &self.span_at(quote.at, quote.symbol.len_utf8()),
                "in a string, `{` starts an insertion",
            );
            return Some(error.help("write the literal with no parentheses, as in `value\"{2|0}\"`"));
        }
        Some(match insertion {
            Some(brace) if is_on_one_line => self.foreign_habit().unwrap_or_else(|| {
                let message = "this `{` starts an insertion, which must be an expression and then `}`";
                Diagnostic::syntax(&self.span_at(brace.at, 1), message).help("write `{{` for a brace in a string")
            }),
            None if is_on_one_line && self.rest.starts_with('}') => {
                Diagnostic::syntax(&self.span, "this `}` closes nothing").help("write `}}` for a brace in a string")
            }
            _ => Diagnostic::syntax(&self.span_at(quote.at, quote.symbol.len_utf8()), "this string is never closed")
                .help("end it with `\"`"),
        })
    }

    /// The error for a spelling that another language has taught the user, or `None` if this is no such spelling.
    fn foreign_habit(&self) -> Option<Diagnostic> {
        if let Some(foreign) = FOREIGN.iter().find(|foreign| self.rest.starts_with(foreign.token))
            && !self.rest.starts_with("==")
            && (foreign.token != "=" || self.is_after_operand())
        {
            let span = self.span_at(self.before.len(), foreign.token.len());
            return Some(Diagnostic::syntax(&span, foreign.message).help(foreign.help));
        }
        if self.rest.is_empty() {
            return None;
        }
        let met = self.span.text();
        let error = |message: &str, help: &str| Some(Diagnostic::syntax(&self.span, message).help(help));
        if self.is_conditional_without_then() {
            return error("a condition comes first, and needs `then`", "write `if c then a else b`");
        }
        if met == "," && self.wants(Rule::kw_in) {
            return error("several names need parentheses", "write `for (i, x) in enumerate(xs)`");
        }
        if met == "," && self.wants(Rule::assign) && !self.is_after_operand() {
            return error("several names need parentheses", "write `let (a, b) = …`");
        }
        if met == ":" && self.wants(Rule::rbracket) {
            return error("a slice is written with dots", "write `xs[a..<b]`, `xs[a..]` or `xs[..<b]`");
        }
        if met == "mod" || met == "div" {
            let message = format!("`{met}` is not an operator");
            return error(&message, "write `%` for the remainder and `/` for the quotient");
        }
        let wants_name = self.wants_any(&[Rule::name, Rule::pattern, Rule::param, Rule::for_step]);
        if keyword::is_reserved(met) && wants_name && !self.wants(Rule::expr) {
            return error(&format!("`{met}` is a reserved word, so it cannot be a name"), "choose another name");
        }
        None
    }

    /// Whether the failure is in Python's `a if c else b`. The parser stops at its `if`, or, where an `if` step may
    /// follow an expression, at its `else`.
    fn is_conditional_without_then(&self) -> bool {
        if !self.is_after_operand() {
            return false;
        }
        match self.span.text() {
            "if" => {
                let line = self.rest.lines().next().unwrap_or_default();
                scan::token_texts(line).find(|&word| word == "then" || word == "else") == Some("else")
            }
            // An `else` may also belong to a `require`.
            "else" => {
                scan::token_texts(self.before).filter(|&word| word == "if" || word == "require").last() == Some("if")
            }
            _ => false,
        }
    }

    /// What was expected, in words: "a name", "`)` or `else`".
    fn describe_wanted(&self) -> String {
        // After a bare name, `=` would only have made it the name of an argument.
        let is_worth_naming = |&rule: &Rule| self.wants(rule) && !(self.is_after_operand() && rule == Rule::assign);
        let named = WANTED.iter().filter(|(rules, _)| rules.iter().any(is_worth_naming));
        let wanted: Vec<&str> = named.map(|&(_, words)| words).take(MOST_WANTED).collect();
        match wanted[..] {
            [first @ ("a type" | "an expression"), ..] => first.to_owned(),
            [] if self.is_after_operand() => "an operator".to_owned(),
            [] => {
                FALLBACK.iter().find(|&&(rule, _)| self.wants(rule)).map_or("the end", |&(_, words)| words).to_owned()
            }
            _ => wanted.join(" or "),
        }
    }

    /// The general error, which says what was expected and what was found.
    fn unexpected(&self, entry: Rule) -> Diagnostic {
        let wanted = self.describe_wanted();
        let met = self.span.brief();
        let message = if self.rest.is_empty() {
            format!("expected {wanted} after `{met}`")
        } else {
            format!("expected {wanted}, but found `{met}`")
        };
        let mut error = Diagnostic::syntax(&self.span, message);
        let is_word = Scanner::new(self.rest).next().is_some_and(|(token, _)| token == Token::Word);
        if self.wants(Rule::clause_word) && is_word && !scan::starts_declaration(self.rest) {
            let all = "the clauses are `move`, `let`, `require`, `lose if`, `win if`, `draw if`, `goal`, `same as`, `worth` and `show`, and `left move`, `right move`, `left wins if`, `right wins if` and `players`";
            return error.help(all).suggest(&met, keyword::words(Role::Clause));
        }
        if let Some(bracket) = Scanner::left_open(self.before).last()
            && self.wants_any(&[Rule::rparen, Rule::rbracket, Rule::rbrace])
            && self.offset + bracket.at != self.span.start as usize
        {
            error = error.label(&self.span_at(bracket.at, 1), format!("this `{}` is still open", bracket.symbol));
        }
        if entry == Rule::next_declaration && wanted == "a declaration" {
            let all = "a declaration starts with `game`, `sum`, `state`, `fn`, `const`, `data`, `use`, `check`, `verify` or `snapshot`";
            return error.help(all).suggest(&met, keyword::words(Role::Declaration));
        }
        match wanted.as_str() {
            "`else`" => error.help("an `if` in an expression needs both branches: `if c then a else b`"),
            "`;`" => error.help("write `let x = value; expression`"),
            "`->`" => error.help("write `move \"label\" for k in 1..n -> position`"),
            _ if met == "for" => error.help("steps follow `table`, `check` or `losing`, or stand in `[x for …]`"),
            _ => error,
        }
    }
}
