//! Answers as rows and columns, for CSV, Markdown and LaTeX. A user's text stays text in each.

use super::explain::player;
use super::json::outcome_word;
use super::layout::width;
use super::table::Matrix;
use super::text::value_text;
use super::{Page, printable};
use crate::base::{Budget, Diagnostic, Result};
use crate::lang::value::{Position, Type};
use crate::query::{Answer, Appraisal, Appraised, Datum, Table, replay};
use crate::rules::Move;
use crate::theory::GrundyValue;

/// The widths and the alignment of the columns are taken from the first rows: this many, or this many bytes of them.
const MEASURED_ROWS: usize = 20_000;
const MEASURED_BYTES: usize = 4 << 20;

#[derive(Clone)]
pub(super) struct Entry {
    text: String,
    is_number: bool,
    is_losing: bool,
}

type Row = Vec<Entry>;

pub(super) struct Sheet<'a> {
    header: Row,
    /// False for a later piece of a table.
    has_header: bool,
    /// Each is made when it is written.
    rows: Box<dyn Iterator<Item = Result<Row>> + 'a>,
}

fn text(text: impl ToString) -> Entry {
    Entry { text: text.to_string(), is_number: false, is_losing: false }
}

fn number(number: impl ToString) -> Entry {
    Entry { is_number: true, ..text(number) }
}

fn users_text(own: &str, budget: &Budget) -> Result<Entry> {
    budget.reserve(4 * own.len())?;
    budget.tick(4 + own.len() / 4).map(|()| text(own))
}

fn entry(datum: &Datum, budget: &Budget) -> Result<Entry> {
    Ok(match datum {
        Datum::Other(other) if other.1 == Type::Str => users_text(other.0.text(), budget)?,
        Datum::Other(_) => text(datum.source(budget)?),
        _ => Entry { is_losing: *datum == Datum::Worth(GrundyValue::Finite(0)), ..number(datum.source(budget)?) },
    })
}

fn appraised(appraisal: &Appraisal) -> [Entry; 2] {
    [number(value_text(appraisal)), text(outcome_word(appraisal.outcome))]
}

fn step(position: &Position, played: &Move, budget: &Budget) -> Result<Row> {
    let (label, to) = (users_text(played.label.text(), budget)?, played.after(position).source(budget)?);
    Ok(vec![number(played.place(position) + 1), label, text(to)])
}

impl<'a> Sheet<'a> {
    fn new(header: &[&str], rows: impl Iterator<Item = Result<Row>> + 'a) -> Sheet<'a> {
        Sheet { header: header.iter().map(text).collect(), has_header: true, rows: Box::new(rows) }
    }

    fn of_moves(position: &'a Position, moves: &'a [Appraised], budget: &'a Budget) -> Sheet<'a> {
        let row = |found: &Appraised| {
            Ok([step(position, &found.played, budget)?, appraised(&found.appraisal).into()].concat())
        };
        Sheet::new(&["part", "label", "to", "grundy", "outcome"], moves.iter().map(row))
    }

    fn of_play(start: &Position, moves: &'a [Move], has_players: bool, budget: &'a Budget) -> Sheet<'a> {
        let row = move |(turn, (at, played)): (usize, (Position, &Move))| {
            let mut row = vec![number(turn + 1)];
            if has_players {
                row.push(text(player(turn)));
            }
            row.extend(step(&at, played, budget)?);
            Ok(row)
        };
        let header: &[&str] =
            if has_players { &["move", "player", "part", "label", "to"] } else { &["move", "part", "label", "to"] };
        Sheet::new(header, replay(start, moves).enumerate().map(row))
    }

    fn of_table(table: &'a Table, budget: &'a Budget) -> Sheet<'a> {
        let header: Vec<&str> = table.columns.iter().map(String::as_str).collect();
        let rows = table.rows().map(|row| row.iter().map(|datum| entry(datum, budget)).collect());
        Sheet { has_header: table.is_first(), ..Sheet::new(&header, rows) }
    }

    fn of_matrix(matrix: Matrix<'a>, budget: &'a Budget) -> Sheet<'a> {
        let key = |key: &str| if key.parse::<i64>().is_ok() { number(key) } else { text(key) };
        let mut header = vec![text(matrix.names.join(" \\ "))];
        header.extend(matrix.columns.iter().map(|column| key(column)));
        let height = matrix.rows.len();
        let row = move |index: usize| {
            let cells =
                matrix.line(index).into_iter().map(|cell| cell.map_or(Ok(number("")), |datum| entry(datum, budget)));
            [Ok(key(&matrix.rows[index]))].into_iter().chain(cells).collect()
        };
        Sheet { header, has_header: true, rows: Box::new((0..height).map(row)) }
    }

    /// An answer that is prose has a row for each line.
    pub fn of(answer: &'a Answer, budget: &'a Budget) -> Result<Sheet<'a>> {
        let valued = |position: &Position, own: &Appraisal| {
            Ok([text(position.source(budget)?)].into_iter().chain(appraised(own)).collect())
        };
        Ok(match answer {
            Answer::Table(table) | Answer::Plot { table, .. } => Sheet::of_table(table, budget),
            Answer::Value { value, ty, .. } => {
                let row = move || Ok(vec![entry(&Datum::new(value.clone(), ty), budget)?]);
                Sheet::new(&["value"], std::iter::once_with(row))
            }
            Answer::Eval { subject, parts } => {
                let whole = valued(&subject.name, &subject.appraisal);
                let parts = subject.position.parts().iter().zip(parts).filter(|_| parts.len() > 1);
                let rows = parts.map(move |(part, own)| valued(&part.clone().into(), own));
                Sheet::new(&["position", "grundy", "outcome"], [whole].into_iter().chain(rows))
            }
            Answer::Moves { subject, moves, .. } => Sheet::of_moves(&subject.position, moves, budget),
            Answer::Strategy(strategy) => Sheet::of_moves(&strategy.subject.position, &strategy.moves, budget),
            Answer::Line(line) => Sheet::of_play(&line.subject.position, &line.moves, true, budget),
            Answer::Solution { position, moves: Some(moves), .. } => Sheet::of_play(position, moves, false, budget),
            Answer::Games(games) => Sheet::new(
                &["game", "about"],
                games.iter().map(|game| Ok(vec![text(&game.heading), text(&game.about)])),
            ),
            _ => {
                let prose = super::text::answer(answer, super::Style::PLAIN, budget)?;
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

    /// Makes the rows that the layout of the columns is taken from. They are still to be written.
    fn first_rows(&mut self) -> Vec<Row> {
        let (mut first, mut bytes, mut failure) = (Vec::new(), 0, None);
        while first.len() < MEASURED_ROWS && bytes < MEASURED_BYTES && failure.is_none() {
            match self.rows.next() {
                Some(Ok(row)) => {
                    bytes += row.iter().map(|entry| size_of::<Entry>() + entry.text.len()).sum::<usize>();
                    first.push(row);
                }
                Some(Err(error)) => failure = Some(Err(error)),
                None => break,
            }
        }
        let later = std::mem::replace(&mut self.rows, Box::new(std::iter::empty()));
        self.rows = Box::new(failure.into_iter().chain(later));
        first
    }

    /// Writes the `first` rows and then the others, each as the text that `line` makes of it.
    fn write_rows(self, first: Vec<Row>, page: &mut Page, line: impl Fn(&Row) -> Result<String>) -> Result<()> {
        first.into_iter().map(Ok).chain(self.rows).try_for_each(|row| page.put(&line(&row?)?))
    }

    pub fn csv(self, page: &mut Page) -> Result<()> {
        // A spreadsheet runs a cell that starts with one of these. An apostrophe in front makes it text.
        let is_formula = |entry: &Entry| {
            !entry.is_number && entry.text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        };
        let field = |entry: &Entry| {
            format!(
                "{}{}",
                if is_formula(entry) { "'" } else { "" },
                entry.text.split('\n').map(printable).collect::<Vec<_>>().join("\n")
            )
        };
        let failed = |error: &dyn std::error::Error| Diagnostic::runtime(format!("cannot make CSV: {error}"));
        let line = |row: &Row| {
            let mut writer = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
            writer.write_record(row.iter().map(field)).map_err(|error| failed(&error))?;
            Ok(String::from_utf8_lossy(&writer.into_inner().map_err(|error| failed(&error))?).into_owned())
        };
        if self.has_header {
            page.put(&line(&self.header)?)?;
        }
        self.write_rows(vec![], page, line)
    }

    pub fn markdown(mut self, page: &mut Page) -> Result<()> {
        let escape = |c: char| if "\\`*_[]<>|&~$!#".contains(c) { format!("\\{c}") } else { c.to_string() };
        let cell = |entry: &Entry| {
            if entry.is_losing { "**0**".to_owned() } else { printable(&entry.text).chars().map(escape).collect() }
        };
        let first = self.first_rows();
        let widest = |column: usize| {
            first.iter().chain([&self.header]).map(|row| width(&cell(&row[column]))).fold(3, usize::max)
        };
        let widths: Vec<usize> = (0..self.width()).map(|column| widest(column).min(40)).collect();
        let numeric = numeric_columns(self.width(), &first);
        let padded = |(column, cell): (usize, String)| {
            let gap = " ".repeat(widths[column].saturating_sub(width(&cell)));
            if numeric[column] { format!(" {gap}{cell} |") } else { format!(" {cell}{gap} |") }
        };
        let line = |row: &Row| Ok(format!("|{}\n", row.iter().map(cell).enumerate().map(padded).collect::<String>()));
        let rule = |column: usize| (column, "-".repeat(widths[column] - 1) + if numeric[column] { ":" } else { "-" });
        page.put(&line(&self.header)?)?;
        page.put(&format!("|{}\n", (0..self.width()).map(rule).map(padded).collect::<String>()))?;
        self.write_rows(first, page, line)
    }

    pub fn latex(mut self, page: &mut Page) -> Result<()> {
        let escape = |c: char| match c {
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{c}"),
            '\\' => "\\textbackslash{}".to_owned(),
            '~' => "\\textasciitilde{}".to_owned(),
            '^' => "\\textasciicircum{}".to_owned(),
            '<' | '>' | '|' => format!("${c}$"),
            '∞' => "$\\infty$".to_owned(),
            '×' => "$\\times$".to_owned(),
            // After the end of a row `[` and `*` would be read as its options, and the others join into ligatures.
            '[' | '*' | '`' | '-' => format!("{{{c}}}"),
            '"' => "\\texttt{\"}".to_owned(),
            _ => c.to_string(),
        };
        let cell = |entry: &Entry| match entry.text.strip_prefix('-') {
            _ if entry.is_losing => "\\textbf{0}".to_owned(),
            Some(digits) if entry.is_number => format!("$-{digits}$"),
            _ => printable(&entry.text).chars().map(escape).collect(),
        };
        let line = |row: &Row| Ok(format!("  {} \\\\\n", row.iter().map(cell).collect::<Vec<_>>().join(" & ")));
        let first = self.first_rows();
        let alignment: String = numeric_columns(self.width(), &first)
            .iter()
            .map(|&is_numeric| if is_numeric { 'r' } else { 'l' })
            .collect();
        page.put(&format!("\\begin{{tabular}}{{{alignment}}}\n{}  \\hline\n", line(&self.header)?))?;
        let written = self.write_rows(first, page, line);
        page.put("\\end{tabular}\n").and(written)
    }
}

/// For each of so many columns, whether the `rows` have only numbers in it.
fn numeric_columns(count: usize, rows: &[Row]) -> Vec<bool> {
    (0..count).map(|column| rows.iter().all(|row| row[column].is_number)).collect()
}
