//! A forgiving split of text into tokens, for what cannot wait for a parse: highlighting, unfinished input, recovery.

use std::ops::Range;

pub(crate) const RESERVED: [&str; 12] =
    ["and", "or", "not", "xor", "in", "if", "then", "else", "for", "let", "true", "false"];
pub(crate) const DECLARATION_WORDS: [&str; 10] =
    ["game", "sum", "state", "fn", "const", "use", "check", "verify", "snapshot", "slow"];
pub(crate) const CLAUSE_WORDS: [&str; 9] = ["move", "require", "lose", "win", "draw", "goal", "same", "worth", "show"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Token {
    Word,
    Number,
    /// A stretch of a string, with its quotes and the braces of its insertions.
    Text,
    Comment,
    Blank,
    Symbol,
}

pub(crate) struct Scanner<'a> {
    text: &'a str,
    at: usize,
    /// The brackets and quotes that are open so far, with their places.
    pub open: Vec<(usize, char)>,
}

pub(crate) fn is_letter(c: char) -> bool {
    c == '_' || c.is_alphanumeric() || unicode_normalization::char::is_combining_mark(c)
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')
}

pub(crate) fn is_quote(c: char) -> bool {
    matches!(c, '"' | '“' | '”' | '„')
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Scanner<'a> {
        Scanner { text, at: 0, open: vec![] }
    }

    /// The brackets and quotes that `text` leaves open.
    pub fn left_open(text: &'a str) -> Vec<(usize, char)> {
        let mut scanner = Scanner::new(text);
        scanner.by_ref().for_each(drop);
        scanner.open
    }

    fn skip_while(&mut self, accept: impl Fn(char) -> bool) {
        self.at = self.text.len() - self.text[self.at..].trim_start_matches(accept).len();
    }

    /// Goes on to the end of the string that `quote` opened, or to an insertion.
    fn skip_text(&mut self, quote: char) {
        while let Some(c) = self.text[self.at..].chars().next() {
            let start = self.at;
            self.at += c.len_utf8();
            let next = self.text[self.at..].chars().next();
            if c == '\\' || c == '{' && next == Some('{') {
                self.at += next.map_or(0, char::len_utf8);
                if c == '\\' && self.text[self.at..].starts_with('{') && next == Some('u') {
                    self.at += 1;
                }
            } else if c == '{' {
                return self.open.push((start, c));
            } else if is_quote(c) && (c == '"') == (quote == '"') {
                self.open.pop();
                return;
            }
        }
    }
}

impl Iterator for Scanner<'_> {
    type Item = (Token, Range<usize>);

    fn next(&mut self) -> Option<Self::Item> {
        let start = self.at;
        let c = self.text[start..].chars().next()?;
        self.at += c.len_utf8();
        let mut token = Token::Symbol;
        match c {
            '#' => {
                self.skip_while(|c| c != '\n');
                token = Token::Comment;
            }
            c if is_blank(c) => {
                self.skip_while(is_blank);
                token = Token::Blank;
            }
            c if is_letter(c) => {
                self.skip_while(is_letter);
                token = if c.is_ascii_digit() { Token::Number } else { Token::Word };
            }
            ')' | ']' | '}' => drop(self.open.pop()),
            c if is_quote(c) || matches!(c, '(' | '[' | '{') => self.open.push((start, c)),
            _ => {}
        }
        if let Some(&(_, quote)) = self.open.last().filter(|open| is_quote(open.1)) {
            self.skip_text(quote);
            token = Token::Text;
        }
        Some((token, start..self.at))
    }
}

/// The tokens of `text` that are not blanks or comments.
pub(crate) fn tokens(text: &str) -> impl Iterator<Item = (Token, Range<usize>)> {
    Scanner::new(text).filter(|(token, _)| !matches!(token, Token::Blank | Token::Comment))
}

/// The length of the blanks and comments that `text` starts with.
pub(crate) fn blank_prefix(text: &str) -> usize {
    tokens(text).next().map_or(text.len(), |(_, range)| range.start)
}

pub(crate) fn first_word(text: &str) -> &str {
    &text[..text.len() - text.trim_start_matches(is_letter).len()]
}

pub(crate) fn starts_declaration(text: &str) -> bool {
    let word = first_word(text);
    DECLARATION_WORDS.contains(&word) && text[word.len()..].starts_with(' ')
}

/// The names that the declaration at the start of `text` seems to give.
pub(crate) fn declared_names(text: &str) -> impl Iterator<Item = &str> {
    let count = match first_word(text) {
        "state" => usize::MAX,
        "game" | "sum" | "fn" | "const" => 1,
        _ => 0,
    };
    tokens(text).skip(1).filter(|(token, _)| *token == Token::Word).map(|(_, range)| &text[range]).take(count)
}
