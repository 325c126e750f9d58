//! An answer or a diagnostic to text, in each format.

mod chart;
pub(crate) mod diagnostic;
mod drawing;
mod explain;
mod graph;
pub(crate) mod json;
mod layout;
mod pattern;
mod plot_svg;
mod plot_text;
mod sheet;
pub(crate) mod snapshot;
mod state;
mod table;
pub(crate) mod text;

use crate::diagnostic::{Diagnostic, Result};
use crate::query::{Answer, Datum, Format};
use crate::value::print;
pub(crate) use layout::{Ink, Style, printable};
use sheet::Sheet;
pub(crate) use state::state;

pub(crate) fn answer(answer: &Answer, format: Format, style: Style) -> Result<String> {
    let only = |commands: &str| {
        Err(Diagnostic::usage(format!("the format `{}` is for {commands} only", format.name()))
            .help("choose `text` or `json`, which every command has"))
    };
    match (format, answer) {
        (_, Answer::Nothing | Answer::Quit) => Ok(String::new()),
        (Format::Json, _) => Ok(json::line(&json::answer(answer)?)),
        (Format::Svg, Answer::Plot { title, table }) => plot_svg::plot(title, table),
        (Format::Text, Answer::Plot { title, table }) => plot_text::plot(title, table, style),
        (Format::Svg, Answer::Graph(own)) => Ok(graph::svg(own)),
        (Format::Text, _) | (Format::Dot, Answer::Graph(_)) => Ok(text::answer(answer, style)),
        (_, Answer::Done { .. } | Answer::Page(_) | Answer::Settings(_) | Answer::Stats { .. }) => {
            Ok(text::answer(answer, style))
        }
        (Format::Svg, _) => only("`plot` and `graph`"),
        (Format::Dot, _) => only("`graph`"),
        (Format::Bfile, Answer::Table(table) | Answer::Plot { table, .. }) => sheet::bfile(table),
        (Format::Bfile, _) => only("`table` and `losing`"),
        (Format::Csv, _) => Sheet::of(answer, false)?.csv(),
        (Format::Markdown, _) => Ok(Sheet::of(answer, true)?.markdown()),
        (Format::Latex, _) => Ok(Sheet::of(answer, true)?.latex()),
    }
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
