//! Where an answer is written to, a stretch at a time, so that a long one never stands in memory whole.

use super::Style;
use crate::base::{Budget, Result};

const BUFFER_BYTES: usize = 64 << 10;

/// A buffer in front of the function `out`, with all that a format needs to know about where its text goes.
pub(crate) struct Page<'a> {
    out: &'a mut dyn FnMut(&str) -> Result<()>,
    buffer: String,
    pub style: Style,
    pub budget: &'a Budget,
    /// The first index of a b-file, if the user has chosen one.
    pub offset: Option<i64>,
}

impl<'a> Page<'a> {
    pub fn new(out: &'a mut dyn FnMut(&str) -> Result<()>, style: Style, budget: &'a Budget) -> Page<'a> {
        Page { out, buffer: String::new(), style, budget, offset: None }
    }

    /// Adds `text`. This counts no work, so that a document can still be closed properly once a limit has been reached.
    pub(super) fn put(&mut self, text: &str) -> Result<()> {
        if self.buffer.len() + text.len() > BUFFER_BYTES {
            self.flush()?;
        }
        if text.len() > BUFFER_BYTES {
            return (self.out)(text);
        }
        self.buffer += text;
        Ok(())
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        let written = if self.buffer.is_empty() { Ok(()) } else { (self.out)(&self.buffer) };
        self.buffer.clear();
        written
    }
}
