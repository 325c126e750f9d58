//! Words for a failed parse: what was met, what was wanted, and the spelling that other languages taught the user.

use std::sync::Arc;

use pest::error::{Error, ErrorVariant, InputLocation};

use super::scan::{self, Scanner, Token};
use super::{Rule, too_deep};
use crate::base::{Diagnostic, Source, Span};

/// A token from another language, what is wrong with it, and the repair.
const FOREIGN: [(&str, &str, &str); 14] = [
    ("^", "`^` could mean a power or a xor, so it means neither", "write `**` for a power, or `xor`"),
    ("&&", "`&&` is not an operator", "write `and`"),
    ("||", "`||` is not an operator", "write `or`"),
    ("//", "`//` is not an operator", "`/` already rounds down, and a comment starts with `#`"),
    ("=>", "`=>` is not an operator", "a move's target follows `->`"),
    ("=", "`=` gives a name; it does not compare", "write `==`"),
    ("!", "`!` is not an operator", "write `not`, or `!=` for unequal"),
    ("~", "`~` is not an operator", "write `not`, or `-1 - x` for the bitwise complement"),
    ("'", "a string stands in double quotes", "write \"like this\""),
    ("‘", "a string stands in double quotes", "write \"like this\""),
    ("–", "this is a dash, not a minus sign", "write `-`"),
    ("—", "this is a dash, not a minus sign", "write `-`, or `--` before a flag"),
    ("…", "`…` is not an operator", "a range is written `a..b`"),
    (".", "there are no fractions and no methods", "numbers are integers, a call is `len(xs)`, and a range is `a..b`"),
];

/// What to call each rule in "expected …", most telling first.
const WANTED: [(&[Rule], &str); 16] = [
    (&[Rule::ty], "a type"),
    (&[Rule::expr, Rule::prefix, Rule::argument], "an expression"),
    (&[Rule::clause_word], "a clause such as `move`"),
    (&[Rule::pattern, Rule::for_step, Rule::name, Rule::param], "a name"),
    (&[Rule::query], "a command"),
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
const FALLBACK: [(Rule, &str); 6] = [
    (Rule::lbrace, "`{`"),
    (Rule::params, "`(`"),
    (Rule::lparen, "`(`"),
    (Rule::kw_if, "`if`"),
    (Rule::string, "a string"),
    (Rule::test_word, "`check`, `verify` or `snapshot`"),
];

struct Mistake<'a> {
    source: &'a Arc<Source>,
    offset: usize,
    /// The text from `offset` to the failure, and the text from the failure on.
    before: &'a str,
    rest: &'a str,
    wanted: &'a [Rule],
    /// The token that was met, or the last one if the text ended.
    span: Span,
}

pub(super) fn diagnose(
    source: &Arc<Source>,
    read: std::ops::Range<usize>,
    entry: Rule,
    error: &Error<Rule>,
) -> Diagnostic {
    let offset = read.start;
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
    let (before, rest) = source.text[read].split_at(at);
    let range = match Scanner::new(rest).next() {
        Some((_, range)) => at + range.start..at + range.end,
        None => scan::tokens(before).last().map_or(at..at, |(_, range)| range),
    };
    let span = Span::new(source, offset + range.start, offset + range.end);
    let ErrorVariant::ParsingError { positives, .. } = &error.variant else { return too_deep(&span) };
    let mistake = Mistake { source, offset, before, rest, wanted: positives, span };
    mistake.in_string().or_else(|| mistake.foreign()).unwrap_or_else(|| mistake.unexpected(entry))
}

impl Mistake<'_> {
    fn place(&self, start: usize, len: usize) -> Span {
        Span::new(self.source, self.offset + start, self.offset + start + len)
    }

    fn wants(&self, rule: Rule) -> bool {
        self.wanted.contains(&rule)
    }

    fn in_string(&self) -> Option<Diagnostic> {
        let open = Scanner::left_open(self.before);
        let &(start, quote) = open.iter().rfind(|open| scan::is_quote(open.1))?;
        let opening = self.place(start, quote.len_utf8());
        let inserting = open.last().is_some_and(|open| open.0 != start);
        if !inserting && self.rest.starts_with('}') && !self.before[start..].contains('\n') {
            return Some(
                Diagnostic::syntax(&self.span, "this `}` closes nothing").help("write `}}` for a brace in a string"),
            );
        }
        if !inserting || self.before[start..].contains('\n') {
            return Some(Diagnostic::syntax(&opening, "this string is never closed").help("end it with `\"`"));
        }
        let brace = self.place(open.iter().find(|open| open.0 > start)?.0, 1);
        self.foreign().or_else(|| {
            let message = "this `{` starts an insertion, which must be an expression and then `}`";
            Some(Diagnostic::syntax(&brace, message).help("write `{{` for a brace in a string"))
        })
    }

    fn foreign(&self) -> Option<Diagnostic> {
        let met = self.span.text();
        let error = |message: &str, help: &str| Some(Diagnostic::syntax(&self.span, message).help(help));
        if let Some((token, message, help)) = FOREIGN.iter().find(|foreign| self.rest.starts_with(foreign.0))
            && !self.rest.starts_with("==")
            && (*token != "=" || self.wants(Rule::infix))
        {
            return Some(Diagnostic::syntax(&self.place(self.before.len(), token.len()), *message).help(*help));
        }
        let line = self.rest.lines().next()?;
        let next_word = |words: &[&str]| scan::tokens(line).map(|t| &line[t.1]).find(|word| words.contains(word));
        let after_operand = self.wants(Rule::infix);
        if after_operand && matches!(met, "if" | "else") && next_word(&["then", "else"]) == Some("else") {
            let last = scan::tokens(self.before).map(|t| &self.before[t.1]).filter(|w| matches!(*w, "if" | "require"));
            if met == "if" || last.last() == Some("if") {
                return error("a condition comes first, and needs `then`", "write `if c then a else b`");
            }
        }
        if met == "," && self.wants(Rule::kw_in) {
            return error("several names need parentheses", "write `for (i, x) in enumerate(xs)`");
        }
        if met == "," && self.wants(Rule::assign) && !after_operand {
            return error("several names need parentheses", "write `let (a, b) = …`");
        }
        if met == ":" && self.wants(Rule::rbracket) {
            return error("a slice is written with dots", "write `xs[a..<b]`, `xs[a..]` or `xs[..<b]`");
        }
        if met == "mod" || met == "div" {
            return error(
                &format!("`{met}` is not an operator"),
                "write `%` for the remainder and `/` for the quotient",
            );
        }
        let names_one = self.wants(Rule::name) || self.wants(Rule::pattern) || self.wants(Rule::param);
        if scan::RESERVED.contains(&met) && (names_one || self.wants(Rule::for_step)) && !self.wants(Rule::expr) {
            return error(&format!("`{met}` is a reserved word, so it cannot be a name"), "choose another name");
        }
        None
    }

    fn unexpected(&self, entry: Rule) -> Diagnostic {
        let after_operand = self.wants(Rule::infix);
        // After a bare name, `=` would only have made it the name of an argument.
        let telling = |rule: &Rule| self.wants(*rule) && !(after_operand && *rule == Rule::assign);
        let mut wanted: Vec<&str> = WANTED.iter().filter(|w| w.0.iter().any(telling)).map(|w| w.1).take(2).collect();
        if wanted.first().is_some_and(|first| ["a type", "an expression"].contains(first)) {
            wanted.truncate(1);
        }
        if after_operand && wanted.is_empty() {
            wanted.push("an operator");
        }
        let fallback = FALLBACK.iter().find(|(rule, _)| self.wants(*rule)).map_or("the end", |w| w.1);
        let wanted = if wanted.is_empty() { fallback.to_owned() } else { wanted.join(" or ") };
        let met = self.span.brief();
        let mut error = match self.rest.is_empty() {
            true => Diagnostic::syntax(&self.span, format!("expected {wanted} after `{met}`")),
            false => Diagnostic::syntax(&self.span, format!("expected {wanted}, but found `{met}`")),
        };
        let is_word = Scanner::new(self.rest).next().is_some_and(|(token, _)| token == Token::Word);
        if self.wants(Rule::clause_word) && is_word && !scan::starts_declaration(self.rest) {
            let all = "the clauses are `move`, `let`, `require`, `lose if`, `win if`, `draw if`, `goal`, `same as`, `worth` and `show`";
            return error.help(all).suggest(&met, scan::CLAUSE_WORDS);
        }
        if let Some(&(at, bracket)) = Scanner::left_open(self.before).last()
            && [Rule::rparen, Rule::rbracket, Rule::rbrace].iter().any(|&close| self.wants(close))
            && at + self.offset != self.span.start as usize
        {
            error = error.label(&self.place(at, 1), format!("this `{bracket}` is still open"));
        }
        if entry == Rule::next_declaration && wanted == "a declaration" {
            let all = "a declaration starts with `game`, `sum`, `state`, `fn`, `const`, `use`, `check`, `verify` or `snapshot`";
            return error.help(all).suggest(&met, scan::DECLARATION_WORDS);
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
