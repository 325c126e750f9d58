//! Turns an answer or a diagnostic into text, in each format. Nothing here prints: the text goes to a [`Page`].
//!
//! | Format | Files |
//! |---|---|
//! | text | `text`, with a file for each kind of answer; `table_text`, `bare`, `plot_text`, `diagnostic` |
//! | JSON | `json` |
//! | CSV, Markdown | `sheet` |
//! | LaTeX | `latex`, from a `sheet` or from `prose`; on `tex` |
//! | b-file | `bfile` |
//! | DOT | `graph` |
//! | SVG, TikZ | `plot_drawing`, and `graph_drawing` with `layers`; both on `drawing` |
//! | the web page | `view` |
//! | snapshot | `snapshot` |
//!
//! These serve more than one format: `scene` draws positions and `thermograph` values, `matrix` arranges a table over
//! two loops as a grid, and `chart` prepares a plot.

mod bare;
pub(crate) mod bfile;
mod chart;
mod colour;
pub(crate) mod diagnostic;
mod drawing;
mod explain;
mod graph;
mod graph_drawing;
pub(crate) mod json;
mod latex;
mod layers;
mod layout;
mod matrix;
mod misere;
pub(crate) mod moves;
mod naming;
mod page;
mod partizan;
mod pattern;
pub(crate) mod play;
mod plot_drawing;
mod plot_text;
mod prose;
pub(crate) mod scene;
mod sheet;
pub(crate) mod snapshot;
mod table_text;
mod tex;
pub(crate) mod text;
mod thermograph;
#[cfg(any(feature = "page", feature = "python"))]
pub(crate) mod view;

use crate::base::{Budget, Diagnostic, Result};
use crate::query::{Answer, Format, LineOfPlay, Shown};
use crate::syntax::command::Verb;
use crate::theory::Outcome;

use drawing::{Drawing, Medium};
pub(crate) use layout::{Ink, Style, printable};
pub(crate) use page::Page;
use scene::{Painter, strip};
use sheet::Sheet;

/// Fails if the answers of `verb` have no form in this `format`.
pub(crate) fn check_format(format: Format, verb: Verb) -> Result<()> {
    let has_form = match format {
        Format::Svg | Format::Tikz => {
            matches!(verb, Verb::Show | Verb::Plot | Verb::Graph | Verb::Losing | Verb::Line | Verb::Thermograph)
        }
        Format::Dot => verb == Verb::Graph,
        Format::Bfile => matches!(verb, Verb::Table | Verb::Losing | Verb::Plot),
        Format::Text | Format::Json | Format::Csv | Format::Markdown | Format::Latex => true,
    };
    // `play` is a dialogue in text, whatever format is set for results.
    if has_form || verb == Verb::Play { Ok(()) } else { Err(wrong_format(format)) }
}

fn wrong_format(format: Format) -> Diagnostic {
    let commands = match format {
        Format::Svg | Format::Tikz => "`show`, `line`, `graph`, `plot`, `losing` and `thermograph`",
        Format::Dot => "`graph`",
        _ => "`table` and `losing`",
    };
    Diagnostic::usage(format!("the format `{}` is for {commands} only", format.name()))
        .help("choose `text` or `json`, which every command has")
}

/// The format that `answer` is written in when this one is `chosen`. A mere message has only text, JSON and LaTeX.
pub(crate) fn format_of(answer: &Answer, chosen: Format) -> Format {
    let is_message =
        matches!(answer, Answer::Done { .. } | Answer::Page(_) | Answer::Settings(_) | Answer::Stats { .. });
    if is_message && !matches!(chosen, Format::Json | Format::Latex) { Format::Text } else { chosen }
}

/// How many columns `answer` has as CSV.
pub(crate) fn csv_width(answer: &Answer, budget: &Budget) -> Result<usize> {
    Sheet::of(answer, budget).map(|sheet| sheet.width())
}

/// Writes `answer` to the `page`.
///
/// # Errors
/// The limit or Ctrl-C that stopped a table, or one that is reached while writing. Either leaves the rows so far on the
/// page as a well-formed document.
pub(crate) fn answer(answer: &Answer, format: Format, page: &mut Page) -> Result<()> {
    let written = write(answer, format_of(answer, format), page);
    if written.is_ok() || written.as_ref().is_err_and(Diagnostic::is_stop) {
        page.flush()?;
    }
    if let Some(stop) = answer.stop() {
        return Err(stop.clone());
    }
    written
}

fn write(answer: &Answer, format: Format, page: &mut Page) -> Result<()> {
    let budget = page.budget;
    match (format, answer) {
        (_, Answer::Nothing | Answer::Quit) => Ok(()),
        (Format::Json, _) => json::write(answer, page),
        (Format::Text | Format::Markdown | Format::Latex, Answer::Table(table)) if table.shows_outcomes => {
            write(&Answer::Table(table.of_outcomes(budget)?), format, page)
        }
        (
            Format::Text | Format::Markdown | Format::Latex | Format::Svg | Format::Tikz,
            Answer::Plot { title, table, .. },
        ) if table.shows_outcomes => {
            let losing = Some(Outcome::Lose as i64);
            write(&Answer::Plot { title: title.clone(), table: table.of_outcomes(budget)?, losing }, format, page)
        }
        (_, Answer::Table(table)) if table.stop().is_some() && table.rows == 0 && table.is_first() => Ok(()),
        (Format::Text, Answer::Table(table)) if table.is_bare => bare::write(table, page),
        (Format::Text, Answer::Table(table)) => table_text::write(table, page),
        (Format::Text, Answer::Value { source, .. }) => {
            page.put(source)?;
            page.put("\n")
        }
        (Format::Text, Answer::Plot { title, table, losing }) => {
            page.put(&plot_text::plot(title, table, *losing, page.style, budget)?)
        }
        (Format::Svg, _) => page.put(&drawing(answer, format, Medium::Screen, budget)?.written_for(Medium::Screen)),
        (Format::Tikz, _)
        | (Format::Latex, Answer::Show(_) | Answer::Graph(_) | Answer::Plot { .. } | Answer::Thermograph(_)) => {
            page.put(&drawing(answer, format, Medium::Paper, budget)?.written_for(Medium::Paper))
        }
        (Format::Text, _) | (Format::Dot, Answer::Graph(_)) => page.put(&text::answer(answer, page.style, budget)?),
        (Format::Bfile, Answer::Table(table) | Answer::Plot { table, .. }) => bfile::write(table, page),
        (Format::Dot | Format::Bfile, _) => Err(wrong_format(format)),
        (Format::Csv, _) => Sheet::of(answer, budget)?.csv(page),
        (Format::Markdown, _) => Sheet::for_reading(answer, budget)?.markdown(page),
        (Format::Latex, _) => latex::write(answer, page),
    }
}

fn drawing(answer: &Answer, format: Format, medium: Medium, budget: &Budget) -> Result<Drawing> {
    match answer {
        Answer::Plot { title, table, losing } => plot_drawing::plot(title, table, *losing, medium, budget),
        Answer::Table(table) if table.losing.is_some() => {
            plot_drawing::plot("losing positions", table, None, medium, budget)
        }
        Answer::Thermograph(report) => Ok(thermograph::drawing(report, medium)),
        Answer::Graph(graph) if graph.can_be_drawn => graph_drawing::drawing(graph, budget),
        Answer::Show(Shown { storyboard, .. }) => Painter::full(storyboard, budget).scene(&storyboard.scenes[0]),
        Answer::Line(LineOfPlay { storyboard: Some(storyboard), .. }) => strip::as_drawing(storyboard, medium, budget),
        Answer::Line(_) => Err(Diagnostic::runtime("this game is too long to draw, or its `show` clause fails")
            .help("start from a smaller position; `show` draws one, or says why it cannot")),
        _ => Err(wrong_format(format)),
    }
}
