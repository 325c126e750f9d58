//! An answer or a diagnostic to text, in each format.

pub(crate) mod diagnostic;
pub(crate) mod json;
mod layout;
pub(crate) mod snapshot;
mod table;
pub(crate) mod text;

use crate::diagnostic::Result;
use crate::query::{Answer, Datum, Format};
use crate::value::print;
pub(crate) use layout::{Ink, Style, printable};

pub(crate) fn answer(answer: &Answer, format: Format, style: Style) -> Result<String> {
    Ok(match (format, answer) {
        (_, Answer::Nothing | Answer::Quit) => String::new(),
        (Format::Json, _) => json::line(&json::answer(answer)?),
        (Format::Text, _) => text::answer(answer, style),
    })
}

impl Datum {
    /// The exact source text.
    fn source(&self) -> Result<String> {
        match self {
            Datum::Other(other) => print::source(&other.0, &other.1),
            _ => Ok(self.brief(0)),
        }
    }

    /// A text for reading. A number is never cut.
    fn brief(&self, width: usize) -> String {
        match self {
            Datum::Int(number) => number.to_string(),
            Datum::Worth(value) => value.to_string(),
            Datum::Other(other) => print::brief(&other.0, &other.1, width),
        }
    }
}
