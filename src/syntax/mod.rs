//! Text to a tree with spans.

pub(crate) mod ast;
pub(crate) mod command;
mod declaration;
mod expr;
mod mistake;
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

/// A token that lies no deeper in a pair than this is cheaper to find again than to remember.
const SHALLOW: usize = 32;

/// Turns the pairs parsed from `source` at `offset` into a tree.
struct Builder<'a> {
    source: &'a Arc<Source>,
    offset: usize,
    depth: usize,
    /// Where the last token ends, by the end of a pair in which it lies deep. All the `let`s or `if`s of a chain end in
    /// one token, and to go down to it from each would take quadratic time.
    deep_ends: RefCell<HashMap<usize, usize>>,
}

/// The children of a pair, without the punctuation.
struct Children<'a>(std::iter::Peekable<std::vec::IntoIter<Pair<'a>>>);

impl<'a> Children<'a> {
    fn of(pair: Pair<'a>) -> Children<'a> {
        use Rule::*;
        let meaningful = |pair: &Pair| {
            let rule = pair.as_rule();
            !matches!(rule, kw_as | kw_else | kw_for | kw_if | kw_in | kw_let | kw_then | arrow | assign | bar | colon)
                && !matches!(rule, comma | semicolon | lparen | rparen | lbracket | rbracket | lbrace | rbrace)
        };
        Children(pair.into_inner().filter(meaningful).collect::<Vec<_>>().into_iter().peekable())
    }

    fn required(&mut self) -> Pair<'a> {
        self.0.next().unwrap_or_else(|| unreachable!("the grammar requires this child"))
    }

    fn optional(&mut self, rule: Rule) -> Option<Pair<'a>> {
        self.0.next_if(|pair| pair.as_rule() == rule)
    }
}

impl<'a> Builder<'a> {
    fn new(source: &'a Arc<Source>, offset: usize) -> Builder<'a> {
        Builder { source, offset, depth: 0, deep_ends: RefCell::default() }
    }

    /// The first pair of the entry point `rule`.
    fn parse(&self, rule: Rule) -> Result<Pair<'a>> {
        self.parse_until(rule, self.source.text.len())
    }

    fn parse_until(&self, rule: Rule, end: usize) -> Result<Pair<'a>> {
        let mut pairs = Grammar::parse(rule, &self.source.text[self.offset..end])
            .map_err(|error| mistake::diagnose(self.source, self.offset..end, rule, &error))?;
        Ok(pairs.next().unwrap_or_else(|| unreachable!("every entry point yields a pair")))
    }

    /// A pair that ends in an optional part also covers the blanks and comments after it; the span does not.
    fn span(&self, pair: &Pair) -> Span {
        let (start, loose_end) = (pair.as_span().start(), pair.as_span().end());
        let known = self.deep_ends.borrow().get(&loose_end).copied().filter(|&end| end > start);
        let end = known.unwrap_or_else(|| {
            let (mut last, mut depth) = (pair.clone(), 0);
            while let Some(inner) = last.clone().into_inner().next_back() {
                last = inner;
                depth += 1;
            }
            if depth > SHALLOW {
                self.deep_ends.borrow_mut().insert(loose_end, last.as_span().end());
            }
            last.as_span().end()
        });
        Span::new(self.source, self.offset + start, self.offset + end)
    }

    fn name(&self, pair: &Pair) -> ast::Name {
        ast::Name { text: pair.as_str().into(), span: self.span(pair) }
    }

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
