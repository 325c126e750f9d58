//! Answers as rows and columns, for CSV, Markdown, LaTeX and b-files. A user's text stays text in each.

use super::explain::player;
use super::json::outcome_word;
use super::layout::width;
use super::printable;
use super::table::Matrix;
use super::text::value_text;
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::Move;
use crate::query::{Answer, Appraisal, Appraised, Datum, Table};
use crate::theory::GameValue;
use crate::value::{Position, Type};

#[derive(Clone)]
pub(super) struct Entry {
    text: String,
    is_number: bool,
    is_losing: bool,
}

pub(super) struct Sheet {
    /// Empty on a later piece of a table.
    header: Vec<Entry>,
    rows: Vec<Vec<Entry>>,
}

fn text(text: impl ToString) -> Entry {
    Entry { text: text.to_string(), is_number: false, is_losing: false }
}

fn number(number: impl ToString) -> Entry {
    Entry { is_number: true, ..text(number) }
}

fn entry(datum: &Datum) -> Result<Entry> {
    Ok(match datum {
        Datum::Other(other) if other.1 == Type::Str => text(other.0.text()),
        Datum::Other(_) => text(datum.source()?),
        _ => Entry { is_losing: *datum == Datum::Worth(GameValue::Finite(0)), ..number(datum.source()?) },
    })
}

fn appraised(appraisal: &Appraisal) -> [Entry; 2] {
    [number(value_text(appraisal)), text(outcome_word(appraisal.outcome))]
}

fn step(position: &Position, played: &Move) -> Result<Vec<Entry>> {
    Ok(vec![number(played.part + 1), text(played.label.text()), text(played.after(position).source()?)])
}

impl Sheet {
    fn new(header: &[&str], rows: impl IntoIterator<Item = Result<Vec<Entry>>>) -> Result<Sheet> {
        Ok(Sheet { header: header.iter().map(text).collect(), rows: rows.into_iter().collect::<Result<_>>()? })
    }

    fn of_moves(position: &Position, moves: &[Appraised]) -> Result<Sheet> {
        let row = |found: &Appraised| Ok([step(position, &found.played)?, appraised(&found.appraisal).into()].concat());
        Sheet::new(&["part", "label", "to", "grundy", "outcome"], moves.iter().map(row))
    }

    fn of_play(start: &Position, moves: &[(Move, Position)], has_players: bool) -> Result<Sheet> {
        let starts = [start].into_iter().chain(moves.iter().map(|(_, to)| to));
        let row = |(turn, (at, (played, _))): (usize, (&Position, &(Move, Position)))| {
            Ok([number(turn + 1)]
                .into_iter()
                .chain(has_players.then(|| text(player(turn))))
                .chain(step(at, played)?)
                .collect())
        };
        let header: &[&str] =
            if has_players { &["move", "player", "part", "label", "to"] } else { &["move", "part", "label", "to"] };
        Sheet::new(header, starts.zip(moves).enumerate().map(row))
    }

    fn of_table(table: &Table, as_grid: bool) -> Result<Sheet> {
        let Some(matrix) = as_grid.then(|| Matrix::of(table)).flatten() else {
            let header: Vec<&str> = table.columns.iter().filter(|_| table.is_first).map(String::as_str).collect();
            return Sheet::new(&header, table.rows().map(|row| row.iter().map(entry).collect()));
        };
        let key = |key: &str| if key.parse::<i64>().is_ok() { number(key) } else { text(key) };
        let row = |(name, cells): (&str, Vec<Option<&Datum>>)| {
            [Ok(key(name))]
                .into_iter()
                .chain(cells.into_iter().map(|cell| cell.map_or(Ok(number("")), entry)))
                .collect()
        };
        let header = [text(matrix.names.join(" \\ "))]
            .into_iter()
            .chain(matrix.columns.iter().map(|column| key(column)))
            .collect();
        Ok(Sheet { header, rows: matrix.lines().map(row).collect::<Result<_>>()? })
    }

    /// An answer that is prose has a row for each line. A table over two loops becomes a grid if `as_grid`.
    pub fn of(answer: &Answer, as_grid: bool) -> Result<Sheet> {
        let valued = |position: &Position, own: &Appraisal| {
            Ok([text(position.source()?)].into_iter().chain(appraised(own)).collect())
        };
        match answer {
            Answer::Table(table) | Answer::Plot { table, .. } => Sheet::of_table(table, as_grid),
            Answer::Value { value, ty, .. } => {
                Sheet::new(&["value"], [entry(&Datum::new(value.clone(), ty)).map(|one| vec![one])])
            }
            Answer::Eval { subject, parts } => {
                let parts = subject.position.parts().iter().zip(parts).filter(|_| parts.len() > 1);
                let rows = parts.map(|(part, own)| valued(&part.clone().into(), own));
                Sheet::new(
                    &["position", "grundy", "outcome"],
                    [valued(&subject.name, &subject.appraisal)].into_iter().chain(rows),
                )
            }
            Answer::Moves { subject, moves, .. } => Sheet::of_moves(&subject.position, moves),
            Answer::Strategy(strategy) => Sheet::of_moves(&strategy.subject.position, &strategy.moves),
            Answer::Line(line) => Sheet::of_play(&line.subject.position, &line.moves, true),
            Answer::Solution { position, moves: Some(moves), .. } => Sheet::of_play(position, moves, false),
            Answer::Games(games) => Sheet::new(
                &["game", "about"],
                games.iter().map(|game| Ok(vec![text(&game.heading), text(&game.about)])),
            ),
            _ => Sheet::new(
                &["answer"],
                super::text::answer(answer, super::Style::PLAIN).lines().map(|line| Ok(vec![text(line)])),
            ),
        }
    }

    fn lines(&self) -> impl Iterator<Item = &Vec<Entry>> {
        [&self.header].into_iter().filter(|header| !header.is_empty()).chain(&self.rows)
    }

    fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().all(|row| row[column].is_number)
    }

    pub fn csv(&self) -> Result<String> {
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
        let mut writer = csv::Writer::from_writer(Vec::new());
        let failed = |error: &dyn std::error::Error| Diagnostic::runtime(format!("cannot make CSV: {error}"));
        self.lines()
            .try_for_each(|line| writer.write_record(line.iter().map(field)))
            .map_err(|error| failed(&error))?;
        Ok(String::from_utf8_lossy(&writer.into_inner().map_err(|error| failed(&error))?).into_owned())
    }

    pub fn markdown(&self) -> String {
        let escape = |c: char| if "\\`*_[]<>|&~$!#".contains(c) { format!("\\{c}") } else { c.to_string() };
        let cell = |entry: &Entry| {
            if entry.is_losing { "**0**".to_owned() } else { printable(&entry.text).chars().map(escape).collect() }
        };
        let mut lines: Vec<Vec<String>> = self.lines().map(|line| line.iter().map(cell).collect()).collect();
        let widths: Vec<usize> = (0..self.header.len())
            .map(|column| lines.iter().map(|line| width(&line[column])).fold(3, usize::max).min(40))
            .collect();
        let numeric: Vec<bool> = (0..widths.len()).map(|column| self.is_numeric(column)).collect();
        lines.insert(
            1.min(lines.len()),
            widths
                .iter()
                .zip(&numeric)
                .map(|(&room, &right)| "-".repeat(room - 1) + if right { ":" } else { "-" })
                .collect(),
        );
        let padded = |(column, cell): (usize, &String)| {
            let gap = " ".repeat(widths[column].saturating_sub(width(cell)));
            if numeric[column] { format!(" {gap}{cell} |") } else { format!(" {cell}{gap} |") }
        };
        lines.iter().map(|line| format!("|{}\n", line.iter().enumerate().map(padded).collect::<String>())).collect()
    }

    pub fn latex(&self) -> String {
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
        let line = |line: &Vec<Entry>| format!("  {} \\\\\n", line.iter().map(cell).collect::<Vec<_>>().join(" & "));
        let alignment: String =
            (0..self.header.len()).map(|column| if self.is_numeric(column) { 'r' } else { 'l' }).collect();
        format!(
            "\\begin{{tabular}}{{{alignment}}}\n{}  \\hline\n{}\\end{{tabular}}\n",
            line(&self.header),
            self.rows.iter().map(line).collect::<String>()
        )
    }
}

/// The OEIS form: an index and an integer a line. The losing positions of one variable are numbered from 1.
pub(super) fn bfile(table: &Table) -> Result<String> {
    let integer = |datum: &Datum| match datum {
        Datum::Int(_) | Datum::Worth(GameValue::Finite(_)) => Ok(datum.brief(0)),
        other => Err(Diagnostic::usage(format!("a b-file holds integers, and {} is not one", other.brief(60)))
            .help("use `--format csv`")),
    };
    let first = table.losing.map_or(0, |(count, _)| count - table.rows as u64);
    let line =
        |(index, row): (u64, &[Datum])| match (row, table.losing) {
            ([n, value], None) => Ok(format!("{} {}\n", integer(n)?, integer(value)?)),
            ([n], Some(_)) => Ok(format!("{} {}\n", index + 1, integer(n)?)),
            _ => Err(Diagnostic::usage("a b-file is a sequence, so it takes one `for` with one name")
                .help("use `--format csv`")),
        };
    (first..).zip(table.rows()).map(line).collect()
}
