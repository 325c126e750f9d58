//! Answers as rows and columns. It writes them as CSV and Markdown, and `latex` as LaTeX.
//!
//! Each format escapes a user's text, so that it is never read as markup, or run as a spreadsheet's formula.

use std::iter::Peekable;

use super::explain::player;
use super::layout::width;
use super::matrix::Matrix;
use super::moves::value_text;
use super::{Page, Style, printable};
use crate::base::{Budget, Diagnostic, Result};
use crate::lang::value::{Position, Type};
use crate::query::{
    Answer, AnswerTable, Appraisal, Appraised, Datum, PartizanReport, QuotientReport, SideMove, Verdict, replay,
};
use crate::rules::Move;
use crate::theory::Outcome;
use crate::theory::partizan::{Dyadic, Form, OutcomeClass, Side, Thermograph};

/// The widths and the alignment of the columns are taken from the first rows: this many, or this many bytes of them.
const MEASURED_ROWS: usize = 20_000;
const MEASURED_BYTES: usize = 4 << 20;
/// The least and the most columns that a Markdown cell is padded to. The rule under the header needs three.
const NARROWEST_MARKDOWN: usize = 3;
const WIDEST_MARKDOWN: usize = 40;

#[derive(Clone)]
pub(super) struct SheetCell {
    pub text: String,
    pub is_number: bool,
    pub is_losing: bool,
    /// Whether the text is the notation of a partizan value.
    pub is_value: bool,
}

impl SheetCell {
    /// The cell for a `text` of which nothing else is known.
    pub fn read(text: &str) -> SheetCell {
        SheetCell {
            text: text.to_owned(),
            is_number: text.trim_end_matches('.').parse::<i64>().is_ok(),
            is_losing: false,
            is_value: false,
        }
    }

    pub fn is_negative(&self) -> bool {
        self.is_number && self.text.starts_with('-')
    }
}

pub(super) type Row = Vec<SheetCell>;

pub(super) struct Sheet<'a> {
    pub header: Row,
    /// Whether the header and the first column are the values of two loops.
    pub is_grid: bool,
    /// False for a later chunk of a table.
    has_header: bool,
    /// Each row is made only when it is written, so that a long table takes little memory.
    rows: Peekable<Box<dyn Iterator<Item = Result<Row>> + 'a>>,
}

fn text(text: impl ToString) -> SheetCell {
    SheetCell { text: text.to_string(), is_number: false, is_losing: false, is_value: false }
}

fn number(number: impl ToString) -> SheetCell {
    SheetCell { is_number: true, ..text(number) }
}

/// As [`text`], for a string of the user's, which may be long enough to count against the `budget`.
fn users_text(string: &str, budget: &Budget) -> Result<SheetCell> {
    budget.reserve(string.len().saturating_mul(4))?;
    budget.tick(4 + string.len() / 4)?;
    Ok(text(string))
}

/// It is empty if there is no value.
fn value_cell(form: Option<&Form>, budget: &Budget) -> Result<SheetCell> {
    let Some(form) = form else { return Ok(text("")) };
    let notation = form.exact(budget)?;
    Ok(if notation.parse::<i64>().is_ok() { number(notation) } else { SheetCell { is_value: true, ..text(notation) } })
}

fn datum_cell(datum: &Datum, budget: &Budget) -> Result<SheetCell> {
    Ok(match datum {
        Datum::Other(other) if other.ty == Type::Str => users_text(other.value.text(), budget)?,
        _ if let Some(form) = datum.form() => value_cell(Some(form), budget)?,
        Datum::Missing => number(""),
        Datum::Other(_) => text(datum.source(budget)?),
        _ => SheetCell { is_losing: datum.is_losing(), ..number(datum.source(budget)?) },
    })
}

/// The columns "grundy" and "outcome".
fn appraised(appraisal: &Appraisal) -> [SheetCell; 2] {
    [number(value_text(appraisal)), text(appraisal.outcome.word())]
}

/// The columns "part", "label" and "to".
fn move_cells(position: &Position, played: &Move, budget: &Budget) -> Result<Row> {
    let label = users_text(played.label.text(), budget)?;
    let to = played.after(position).source(budget)?;
    Ok(vec![number(played.place(position) + 1), label, text(to)])
}

impl<'a> Sheet<'a> {
    fn new(header: &[&str], rows: impl Iterator<Item = Result<Row>> + 'a) -> Sheet<'a> {
        let rows: Box<dyn Iterator<Item = _>> = Box::new(rows);
        Sheet { header: header.iter().map(text).collect(), is_grid: false, has_header: true, rows: rows.peekable() }
    }

    fn of_moves(position: &'a Position, moves: &'a [Appraised], budget: &'a Budget) -> Sheet<'a> {
        let row = |found: &Appraised| {
            Ok([move_cells(position, &found.played, budget)?, appraised(&found.appraisal).into()].concat())
        };
        Sheet::new(&["part", "label", "to", "grundy", "outcome"], moves.iter().map(row))
    }

    /// A game between two players, who make the `moves` in turn.
    fn of_line(start: &Position, moves: &'a [Move], budget: &'a Budget) -> Sheet<'a> {
        let rows = replay(start, moves).enumerate().map(|(turn, (at, played))| {
            Ok([vec![number(turn + 1), text(player(turn))], move_cells(&at, played, budget)?].concat())
        });
        Sheet::new(&["move", "player", "part", "label", "to"], rows)
    }

    /// The `moves` that solve a puzzle, which has one player.
    fn of_solution(start: &Position, moves: &'a [Move], budget: &'a Budget) -> Sheet<'a> {
        let rows = replay(start, moves)
            .enumerate()
            .map(|(turn, (at, played))| Ok([vec![number(turn + 1)], move_cells(&at, played, budget)?].concat()));
        Sheet::new(&["move", "part", "label", "to"], rows)
    }

    /// The moves or the winning moves of each player, or else the position and its parts.
    fn of_partizan(report: &'a PartizanReport, budget: &'a Budget) -> Sheet<'a> {
        let position = &report.position;
        let lists: [&[SideMove]; 2] = match (&report.moves, &report.strategies) {
            (Some(both), _) => both.each_ref().map(|own| &own.moves[..]),
            (_, Some(both)) => both.each_ref().map(|own| &own.winning[..]),
            (None, None) => {
                let row = |position: &Position, verdict: &Verdict| {
                    let winner = verdict.winner().map_or("", OutcomeClass::word);
                    Ok(vec![text(position.source(budget)?), value_cell(verdict.value.as_ref(), budget)?, text(winner)])
                };
                let parts = position
                    .parts()
                    .iter()
                    .zip(&report.parts)
                    .map(move |(part, own)| row(&part.clone().into(), &own.verdict));
                return Sheet::new(
                    &["position", "value", "winner"],
                    [row(&report.name, &report.verdict)].into_iter().chain(parts),
                );
            }
        };
        let row = move |side: Side, found: &SideMove| {
            let leaves = vec![value_cell(found.value.as_ref(), budget)?, text(found.outcome.word())];
            Ok([vec![text(side.word())], move_cells(position, &found.played, budget)?, leaves].concat())
        };
        let rows = Side::BOTH
            .into_iter()
            .zip(lists)
            .flat_map(move |(side, moves)| moves.iter().map(move |found| row(side, found)));
        Sheet::new(&["player", "part", "label", "to", "value", "outcome"], rows)
    }

    /// The corners of the two walls.
    fn of_thermograph(thermograph: &'a Thermograph, budget: &'a Budget) -> Sheet<'a> {
        let row = move |t: Dyadic| {
            let stops = Side::BOTH.map(|side| thermograph.wall_at(side, &t));
            [t].into_iter().chain(stops).map(|number| value_cell(Some(&number.into()), budget)).collect()
        };
        Sheet::new(&["t", "left", "right"], thermograph.turning_points().into_iter().map(row))
    }

    /// The pretending function.
    fn of_quotient(report: &'a QuotientReport, budget: &'a Budget) -> Sheet<'a> {
        let header: Vec<&str> = report.columns.iter().map(String::as_str).chain(["element", "outcome"]).collect();
        let rows = report.pretending.iter().map(move |(bindings, element)| {
            let outcome = if report.quotient.losing.contains(element) { Outcome::Lose } else { Outcome::Win };
            let bindings = bindings.iter().map(|datum| datum_cell(datum, budget));
            bindings.chain([Ok(text(element)), Ok(text(outcome.word()))]).collect()
        });
        Sheet::new(&header, rows)
    }

    fn of_table(table: &'a AnswerTable, budget: &'a Budget) -> Sheet<'a> {
        let header: Vec<&str> = table.columns.iter().map(String::as_str).collect();
        let rows = table.rows().map(|row| row.iter().map(|datum| datum_cell(datum, budget)).collect());
        Sheet { has_header: table.is_first(), ..Sheet::new(&header, rows) }
    }

    fn of_matrix(matrix: Matrix<'a>, budget: &'a Budget) -> Sheet<'a> {
        let key = |key: &str| if key.parse::<i64>().is_ok() { number(key) } else { text(key) };
        let mut header = vec![text(matrix.names.join(" \\ "))];
        header.extend(matrix.columns.iter().map(|column| key(column)));
        let height = matrix.rows.len();
        let row = move |index: usize| {
            let cells = matrix
                .row(index)
                .into_iter()
                .map(|cell| cell.map_or(Ok(number("")), |datum| datum_cell(datum, budget)));
            [Ok(key(&matrix.rows[index]))].into_iter().chain(cells).collect()
        };
        Sheet { header, is_grid: true, ..Sheet::new(&[], (0..height).map(row)) }
    }

    /// The rows of `answer`. One that is only prose has a row for each line of its text.
    pub fn of(answer: &'a Answer, budget: &'a Budget) -> Result<Sheet<'a>> {
        let valued = |position: &Position, appraisal: &Appraisal| {
            Ok([text(position.source(budget)?)].into_iter().chain(appraised(appraisal)).collect())
        };
        Ok(match answer {
            Answer::Table(table) | Answer::Plot { table, .. } => Sheet::of_table(table, budget),
            Answer::Value { value, ty, .. } => {
                let row = move || Ok(vec![datum_cell(&Datum::new(value.clone(), ty), budget)?]);
                Sheet::new(&["value"], std::iter::once_with(row))
            }
            Answer::Eval { subject, parts } => {
                let whole = valued(&subject.name, &subject.appraisal);
                let parts = subject.position.parts().iter().zip(parts);
                let rows = parts.map(move |(part, appraisal)| valued(&part.clone().into(), appraisal));
                Sheet::new(&["position", "grundy", "outcome"], [whole].into_iter().chain(rows))
            }
            Answer::Moves { subject, list } => Sheet::of_moves(&subject.position, &list.moves, budget),
            Answer::Strategy(strategy) => Sheet::of_moves(&strategy.subject.position, &strategy.moves, budget),
            Answer::Partizan(report) if report.reasons.is_none() => Sheet::of_partizan(report, budget),
            Answer::Thermograph(report) => Sheet::of_thermograph(&report.thermograph, budget),
            Answer::Quotient(report) => Sheet::of_quotient(report, budget),
            Answer::Line(line) => Sheet::of_line(&line.subject.position, &line.moves, budget),
            Answer::Solution { position, moves: Some(moves), .. } => Sheet::of_solution(position, moves, budget),
            Answer::Games(games) => Sheet::new(
                &["game", "about"],
                games.iter().map(|game| Ok(vec![text(&game.heading), text(&game.about)])),
            ),
            _ => {
                let prose = super::text::answer(answer, Style::PLAIN, budget)?;
                let rows: Vec<Result<Row>> = prose.lines().map(|line| Ok(vec![text(line)])).collect();
                Sheet::new(&["answer"], rows.into_iter())
            }
        })
    }

    /// As [`Sheet::of`], but a table over two loops is a grid, if there is room to arrange it as one.
    pub fn for_reading(answer: &'a Answer, budget: &'a Budget) -> Result<Sheet<'a>> {
        if let Answer::Table(table) | Answer::Plot { table, .. } = answer
            && let Ok(Some(matrix)) = Matrix::of(table, budget)
        {
            return Ok(Sheet::of_matrix(matrix, budget));
        }
        Sheet::of(answer, budget)
    }

    pub fn width(&self) -> usize {
        self.header.len()
    }

    /// Takes out the `most` rows that are to be laid out together, or fewer if they are long.
    ///
    /// It stops before an error, which so comes up only after the rows before it are written.
    pub fn next_rows(&mut self, most: usize) -> Vec<Row> {
        let mut first = Vec::new();
        let mut bytes = 0;
        while first.len() < most
            && bytes < MEASURED_BYTES
            && let Some(Ok(row)) = self.rows.next_if(Result::is_ok)
        {
            bytes += row.iter().map(|cell| size_of::<SheetCell>() + cell.text.len()).sum::<usize>();
            first.push(row);
        }
        first
    }

    /// Writes the `first` rows and then the others, each as the text that `line` makes of it.
    fn write_rows(self, first: Vec<Row>, page: &mut Page, line: impl Fn(&Row) -> Result<String>) -> Result<()> {
        for row in first.into_iter().map(Ok).chain(self.rows) {
            page.put(&line(&row?)?)?;
        }
        Ok(())
    }

    pub fn csv(self, page: &mut Page) -> Result<()> {
        if self.has_header {
            page.put(&csv_line(&self.header)?)?;
        }
        self.write_rows(vec![], page, csv_line)
    }

    pub fn markdown(mut self, page: &mut Page) -> Result<()> {
        let first = self.next_rows(MEASURED_ROWS);
        let widest = |column: usize| {
            let widths = first.iter().chain([&self.header]).map(|row| width(&markdown_text(&row[column])));
            widths.max().unwrap_or(0).clamp(NARROWEST_MARKDOWN, WIDEST_MARKDOWN)
        };
        let widths: Vec<usize> = (0..self.width()).map(widest).collect();
        let numeric = numeric_columns(self.width(), &first);
        let padded = |(column, cell): (usize, String)| {
            let gap = " ".repeat(widths[column].saturating_sub(width(&cell)));
            if numeric[column] { format!(" {gap}{cell} |") } else { format!(" {cell}{gap} |") }
        };
        let line =
            |row: &Row| Ok(format!("|{}\n", row.iter().map(markdown_text).enumerate().map(padded).collect::<String>()));
        let rule = |column: usize| (column, "-".repeat(widths[column] - 1) + if numeric[column] { ":" } else { "-" });
        page.put(&line(&self.header)?)?;
        page.put(&format!("|{}\n", (0..self.width()).map(rule).map(padded).collect::<String>()))?;
        self.write_rows(first, page, line)
    }

    /// Whether every row could be made. It is asked once [`Sheet::next_rows`] gives no more.
    pub fn finish(mut self) -> Result<()> {
        self.rows.next().transpose().map(drop)
    }
}

/// For each of so many columns, whether the `rows` have only numbers in it.
fn numeric_columns(count: usize, rows: &[Row]) -> Vec<bool> {
    (0..count).map(|column| rows.iter().all(|row| row[column].is_number)).collect()
}

fn csv_field(cell: &SheetCell) -> String {
    // A spreadsheet runs a cell that starts with one of these. An apostrophe in front makes it text.
    const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    let text = cell.text.split('\n').map(printable).collect::<Vec<_>>().join("\n");
    if !cell.is_number && cell.text.trim_start().starts_with(FORMULA_STARTS) { format!("'{text}") } else { text }
}

fn csv_line(row: &Row) -> Result<String> {
    let failed = |error: &dyn std::error::Error| Diagnostic::runtime(format!("cannot make CSV: {error}"));
    // A writer serves one row, so its default buffer would be far too large.
    let mut writer = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
    writer.write_record(row.iter().map(csv_field)).map_err(|error| failed(&error))?;
    let bytes = writer.into_inner().map_err(|error| failed(&error))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn markdown_text(cell: &SheetCell) -> String {
    if cell.is_losing {
        return "**0**".to_owned();
    }
    let mut text = String::new();
    for c in printable(&cell.text).chars() {
        if "\\`*_[]<>|&~$!#".contains(c) {
            text.push('\\');
        }
        text.push(c);
    }
    text
}
