//! Sources, and places in them.

use std::fmt;
use std::sync::Arc;

use super::words::abridge;

/// A file or a typed command. The text is in NFC and its lines end in `\n`.
#[derive(Debug)]
pub(crate) struct Source {
    pub name: String,
    pub text: String,
}

/// A stretch of a source, in bytes.
#[derive(Clone)]
pub(crate) struct Span {
    pub source: Arc<Source>,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(source: &Arc<Source>, start: usize, end: usize) -> Span {
        Span { source: source.clone(), start: start as u32, end: end as u32 }
    }

    pub fn text(&self) -> &str {
        &self.source.text[self.start as usize..self.end as usize]
    }

    /// The text with each run of white space as one blank, cut to fit in a message.
    pub fn brief(&self) -> String {
        abridge(&self.text().split_whitespace().take(80).collect::<Vec<_>>().join(" "), 80)
    }

    /// The span from the start of this one to the end of `last`.
    pub fn to(&self, last: &Span) -> Span {
        Span { source: self.source.clone(), start: self.start, end: last.end }
    }

    /// The number of the line on which the span starts, counted from 1.
    pub fn line(&self) -> usize {
        self.source.text[..self.start as usize].matches('\n').count() + 1
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.source.name, self.line())
    }
}
