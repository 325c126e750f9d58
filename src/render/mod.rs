//! An answer or a diagnostic to text, in each format.

mod bfile;
mod chart;
pub(crate) mod diagnostic;
mod drawing;
mod explain;
mod graph;
mod graph_svg;
pub(crate) mod json;
mod layers;
mod layout;
mod page;
mod pattern;
mod plot_svg;
mod plot_text;
mod sheet;
pub(crate) mod snapshot;
mod state;
mod table;
pub(crate) mod text;

use crate::base::{Budget, Diagnostic, Result};
use crate::lang::value::print;
use crate::query::{Answer, Datum, Format};
use crate::syntax::command::Verb;
pub(crate) use bfile::has_consecutive_indices;
pub(crate) use layout::{Ink, Style, printable};
pub(crate) use page::Page;
use sheet::Sheet;
pub(crate) use state::state;

/// Fails if the answers of `verb` have no form in this `format`.
pub(crate) fn check_format(format: Format, verb: Verb) -> Result<()> {
    let fits = match format {
        Format::Svg => matches!(verb, Verb::Plot | Verb::Graph),
        Format::Dot => verb == Verb::Graph,
        Format::Bfile => matches!(verb, Verb::Table | Verb::Losing | Verb::Plot),
        Format::Text | Format::Json | Format::Csv | Format::Markdown | Format::Latex => true,
    };
    if fits || verb == Verb::Play { Ok(()) } else { Err(wrong_format(format)) }
}

fn wrong_format(format: Format) -> Diagnostic {
    let commands = match format {
        Format::Svg => "`plot` and `graph`",
        Format::Dot => "`graph`",
        _ => "`table` and `losing`",
    };
    Diagnostic::usage(format!("the format `{}` is for {commands} only", format.name()))
        .help("choose `text` or `json`, which every command has")
}

/// The format that `answer` is written in when this one is `chosen`. What is only talk has no other than text and JSON.
pub(crate) fn format_of(answer: &Answer, chosen: Format) -> Format {
    let is_talk = matches!(answer, Answer::Done { .. } | Answer::Page(_) | Answer::Settings(_) | Answer::Stats { .. });
    if is_talk && chosen != Format::Json { Format::Text } else { chosen }
}

/// How many columns `answer` has as CSV.
pub(crate) fn csv_width(answer: &Answer, budget: &Budget) -> Result<usize> {
    Sheet::of(answer, budget).map(|sheet| sheet.width())
}

/// Writes `answer` to the `page`.
///
/// # Errors
/// The stop of a table that was stopped, or a limit that is reached on the way. Either leaves the rows so far on the page
/// as a well-formed document.
pub(crate) fn answer(answer: &Answer, format: Format, page: &mut Page) -> Result<()> {
    let written = write(answer, format_of(answer, format), page);
    if written.as_ref().err().is_none_or(Diagnostic::is_stop) {
        page.flush()?;
    }
    match answer {
        Answer::Table(table) => table.stop().cloned().map_or(written, Err),
        _ => written,
    }
}

fn write(answer: &Answer, format: Format, page: &mut Page) -> Result<()> {
    let budget = page.budget;
    match (format, answer) {
        (_, Answer::Nothing | Answer::Quit) => Ok(()),
        (Format::Json, _) => json::write(answer, page),
        (_, Answer::Table(table)) if table.stop().is_some() && table.rows == 0 && table.is_first() => Ok(()),
        (Format::Text, Answer::Table(table)) => table::write(table, page),
        (Format::Text, Answer::Value { source, .. }) => page.put(source).and_then(|()| page.put("\n")),
        (Format::Text, Answer::Plot { title, table, losing }) => {
            page.put(&plot_text::plot(title, table, *losing, page.style, budget)?)
        }
        (Format::Svg, Answer::Plot { title, table, losing }) => {
            page.put(&plot_svg::plot(title, table, *losing, budget)?)
        }
        (Format::Svg, Answer::Graph(own)) => page.put(&graph_svg::svg(own, budget)?),
        (Format::Text, _) | (Format::Dot, Answer::Graph(_)) => page.put(&text::answer(answer, page.style, budget)?),
        (Format::Bfile, Answer::Table(table) | Answer::Plot { table, .. }) => bfile::write(table, page),
        (Format::Svg | Format::Dot | Format::Bfile, _) => Err(wrong_format(format)),
        (Format::Csv, _) => Sheet::of(answer, budget)?.csv(page),
        (Format::Markdown, _) => Sheet::for_reading(answer, budget)?.markdown(page),
        (Format::Latex, _) => Sheet::for_reading(answer, budget)?.latex(page),
    }
}

impl Datum {
    /// The exact source text.
    fn source(&self, budget: &Budget) -> Result<String> {
        match self {
            Datum::Other(other) => print::source(&other.0, &other.1, budget),
            _ => {
                let text = self.brief(0);
                budget.tick(4 + text.len() / 4).map(|()| text)
            }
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
