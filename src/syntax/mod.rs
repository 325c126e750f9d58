//! Parses text into a syntax tree with spans.
//!
//! Parsing has two stages. The parser that pest generates from `grammar/grundy.pest` matches the text and returns
//! nested *pairs*, each a rule with the stretch of text that it matched. A [`Builder`] then turns the pairs into the
//! tree of [`ast`], and checks what the grammar leaves open: precedence, literals and depth.
//!
//! The entry points are [`parse_file`] and [`command::parse_command`].

pub(crate) mod ast;
pub(crate) mod command;
mod command_table;
mod declaration;
mod expr;
pub(crate) mod file;
pub(crate) mod keyword;
mod literal;
mod mistake;
mod precedence;
pub(crate) mod scan;
pub(crate) mod text;

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use pest::Parser;

use crate::base::{Diagnostic, Result, Source, Span, limits, stack};
pub(crate) use declaration::parse_file;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/grundy.pest"]
struct Grammar;

type Pair<'a> = pest::iterators::Pair<'a, Rule>;

/// A last token that is nested no deeper than this in its pair is cheaper to find again than to remember.
const SHALLOW: usize = 32;

/// Turns the pairs of one parse into a tree. Its methods are in `declaration.rs` and `expr.rs`.
struct Builder<'a> {
    source: &'a Arc<Source>,
    /// Where in the source the parse starts. The positions in pairs are relative to this.
    offset: usize,
    /// How many calls of [`Builder::nested`] are under way.
    depth: usize,
    /// Maps the end of a pair to the end of its last token, where that token is deeply nested. All the `let`s or `if`s
    /// of a chain end in the same token, and to descend to it from each would take quadratic time.
    deep_ends: RefCell<HashMap<usize, usize>>,
}

/// The children of a pair, without the punctuation.
struct Children<'a>(std::vec::IntoIter<Pair<'a>>);

/// Whether `rule` is a token that the grammar names only so that an error can say that it is missing.
fn is_punctuation(rule: Rule) -> bool {
    use Rule::*;
    matches!(rule, kw_as | kw_else | kw_for | kw_if | kw_in | kw_let | kw_move | kw_then | kw_wins)
        || matches!(rule, any_quote | arrow | assign | bar | colon | comma | semicolon)
        || matches!(rule, lparen | rparen | lbracket | rbracket | lbrace | rbrace)
}

impl<'a> Children<'a> {
    fn of(pair: Pair<'a>) -> Children<'a> {
        let children: Vec<Pair> = pair.into_inner().filter(|child| !is_punctuation(child.as_rule())).collect();
        Children(children.into_iter())
    }

    /// Takes the next child, which the grammar guarantees.
    fn required(&mut self) -> Pair<'a> {
        self.next().unwrap_or_else(|| unreachable!("the grammar requires this child"))
    }

    /// Takes the next child if it is a match of `rule`.
    fn optional(&mut self, rule: Rule) -> Option<Pair<'a>> {
        self.next_if(|pair| pair.as_rule() == rule)
    }

    fn next_if(&mut self, accept: impl FnOnce(&Pair<'a>) -> bool) -> Option<Pair<'a>> {
        if accept(self.peek()?) { self.next() } else { None }
    }

    fn peek(&self) -> Option<&Pair<'a>> {
        self.0.as_slice().first()
    }

    /// Whether one of the remaining children is a match of `rule`.
    fn has(&self, rule: Rule) -> bool {
        self.0.as_slice().iter().any(|pair| pair.as_rule() == rule)
    }
}

impl<'a> Iterator for Children<'a> {
    type Item = Pair<'a>;

    fn next(&mut self) -> Option<Pair<'a>> {
        self.0.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<'a> Builder<'a> {
    fn new(source: &'a Arc<Source>, offset: usize) -> Builder<'a> {
        Builder { source, offset, depth: 0, deep_ends: RefCell::default() }
    }

    /// Parses the rest of the source by the entry point `rule`, and returns the first pair.
    fn parse(&self, rule: Rule) -> Result<Pair<'a>> {
        self.parse_until(rule, self.source.text.len())
    }

    /// As [`Builder::parse`], as if the source stopped at `end`.
    fn parse_until(&self, rule: Rule, end: usize) -> Result<Pair<'a>> {
        let mut pairs = Grammar::parse(rule, &self.source.text[self.offset..end])
            .map_err(|error| mistake::diagnose(self.source, self.offset..end, rule, &error))?;
        Ok(pairs.next().unwrap_or_else(|| unreachable!("every entry point yields a pair")))
    }

    /// The span of `pair`, up to the end of its last token. A pair that ends in an optional part also covers the blanks
    /// and comments after it, which an error should not underline.
    fn span(&self, pair: &Pair) -> Span {
        Span::new(self.source, self.offset + pair.as_span().start(), self.offset + self.last_token_end(pair))
    }

    fn last_token_end(&self, pair: &Pair) -> usize {
        let whole = pair.as_span();
        if let Some(&end) = self.deep_ends.borrow().get(&whole.end())
            && end > whole.start()
        {
            return end;
        }
        let mut last = pair.clone();
        let mut depth = 0;
        while let Some(inner) = last.clone().into_inner().next_back() {
            last = inner;
            depth += 1;
        }
        let end = last.as_span().end();
        if depth > SHALLOW {
            self.deep_ends.borrow_mut().insert(whole.end(), end);
        }
        end
    }

    fn name(&self, pair: &Pair) -> ast::Name {
        ast::Name { text: pair.as_str().into(), span: self.span(pair) }
    }

    /// Runs `build` on `pair` one level deeper. Every recursion of the builder passes through here, so that no input
    /// can overflow the stack.
    fn nested<T>(&mut self, pair: Pair<'a>, build: impl FnOnce(&mut Self, Pair<'a>) -> Result<T>) -> Result<T> {
        if self.depth >= limits::EXPRESSION_HEIGHT || stack::is_short() {
            return Err(too_deep(&self.span(&pair)));
        }
        self.depth += 1;
        let built = build(self, pair);
        self.depth -= 1;
        built
    }
}

fn too_deep(span: &Span) -> Diagnostic {
    let most = limits::EXPRESSION_HEIGHT;
    Diagnostic::syntax(span, format!("this expression is more than {most} operators, steps or brackets deep"))
        .help("name parts of it with `const` or `fn`, or put the items in a list and use `sum`, `all` or `any`")
}
