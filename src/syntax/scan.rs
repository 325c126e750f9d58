//! A tokeniser that accepts any text, for work that cannot rely on a successful parse: highlighting, recognising
//! unfinished input, and wording and recovering from syntax errors.

use std::ops::Range;

use super::keyword::{self, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Token {
    Word,
    Number,
    /// A stretch of a string, with its quotes and the braces of its insertions.
    Text,
    Comment,
    Blank,
    /// Any other single character.
    Symbol,
}

/// A bracket or a quote that has not been closed.
#[derive(Clone, Copy)]
pub(crate) struct Opener {
    /// Its byte offset in the scanned text.
    pub at: usize,
    pub symbol: char,
}

/// Yields every token of a text with its byte range. The ranges cover the text without gaps.
pub(crate) struct Scanner<'a> {
    text: &'a str,
    at: usize,
    /// The brackets and quotes that are open at `at`, outermost first.
    open: Vec<Opener>,
}

/// Whether `c` can be part of a word or a number.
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

    /// The brackets and quotes that `text` leaves open, outermost first.
    pub fn left_open(text: &'a str) -> Vec<Opener> {
        let mut scanner = Scanner::new(text);
        scanner.by_ref().for_each(drop);
        scanner.open
    }

    fn skip_while(&mut self, accept: impl Fn(char) -> bool) {
        self.at = self.text.len() - self.text[self.at..].trim_start_matches(accept).len();
    }

    fn peek(&self) -> Option<char> {
        self.text[self.at..].chars().next()
    }

    fn advance(&mut self) -> Option<char> {
        let c = self.peek()?;
        self.at += c.len_utf8();
        Some(c)
    }

    /// Moves past the end of the string that `quote` opened, or past the `{` of its next insertion.
    fn skip_text(&mut self, quote: char) {
        while let Some(c) = self.advance() {
            match c {
                '\\' => {
                    let escaped = self.advance();
                    // The brace of `\u{1b}` starts no insertion.
                    if escaped == Some('u') && self.peek() == Some('{') {
                        self.advance();
                    }
                }
                '{' if self.peek() == Some('{') => {
                    self.advance();
                }
                '{' => {
                    self.open.push(Opener { at: self.at - 1, symbol: c });
                    return;
                }
                // A straight quote closes only a straight one, and a curly quote only a curly one.
                _ if is_quote(c) && (c == '"') == (quote == '"') => {
                    self.open.pop();
                    return;
                }
                _ => {}
            }
        }
    }
}

impl Iterator for Scanner<'_> {
    type Item = (Token, Range<usize>);

    fn next(&mut self) -> Option<Self::Item> {
        let start = self.at;
        let mut token = match self.advance()? {
            '#' => {
                self.skip_while(|c| c != '\n');
                Token::Comment
            }
            c if is_blank(c) => {
                self.skip_while(is_blank);
                Token::Blank
            }
            c if is_letter(c) => {
                self.skip_while(is_letter);
                if c.is_ascii_digit() { Token::Number } else { Token::Word }
            }
            ')' | ']' | '}' => {
                self.open.pop();
                Token::Symbol
            }
            c if is_quote(c) && last_word(&self.text[..start]) == "value" => {
                self.skip_while(|c| !is_quote(c) && c != '\n');
                self.at += self.peek().filter(|&c| is_quote(c)).map_or(0, char::len_utf8);
                Token::Text
            }
            c if is_quote(c) || matches!(c, '(' | '[' | '{') => {
                self.open.push(Opener { at: start, symbol: c });
                Token::Symbol
            }
            _ => Token::Symbol,
        };
        // If a quote is now innermost, that character opened a string or closed an insertion, and text follows.
        if let Some(&innermost) = self.open.last()
            && is_quote(innermost.symbol)
        {
            self.skip_text(innermost.symbol);
            token = Token::Text;
        }
        Some((token, start..self.at))
    }
}

/// The tokens of `text` that are not blanks or comments.
pub(crate) fn tokens(text: &str) -> impl Iterator<Item = (Token, Range<usize>)> {
    Scanner::new(text).filter(|(token, _)| !matches!(token, Token::Blank | Token::Comment))
}

/// The text of each of the [`tokens`].
pub(super) fn token_texts(text: &str) -> impl Iterator<Item = &str> {
    tokens(text).map(|(_, range)| &text[range])
}

/// The length of the blanks and comments that `text` starts with.
pub(crate) fn blank_prefix(text: &str) -> usize {
    tokens(text).next().map_or(text.len(), |(_, range)| range.start)
}

/// The word at the very start of `text`, which may be empty.
pub(crate) fn first_word(text: &str) -> &str {
    &text[..text.len() - text.trim_start_matches(is_letter).len()]
}

/// The word at the very end of `text`, which may be empty.
pub(super) fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(is_letter).len()..]
}

pub(crate) fn starts_declaration(text: &str) -> bool {
    let word = first_word(text);
    let rest = &text[word.len()..];
    // `data` is a common name for a value. In an expression, no other name ever follows it.
    let is_name = |word: &str| !word.is_empty() && word != "by" && !keyword::is_reserved(word);
    let is_value = word == "data" && !is_name(first_word(rest.trim_start()));
    keyword::has_role(word, Role::Declaration) && rest.starts_with(' ') && !is_value
}

/// The names that the declaration at the start of `text` seems to define, even if it does not parse.
pub(crate) fn declared_names(text: &str) -> impl Iterator<Item = &str> {
    let count = match first_word(text) {
        "state" => usize::MAX,
        "game" | "sum" | "fn" | "const" | "data" => 1,
        _ => 0,
    };
    tokens(text).skip(1).filter(|(token, _)| *token == Token::Word).map(|(_, range)| &text[range]).take(count)
}
