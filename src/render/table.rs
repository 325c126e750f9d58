//! Tables as aligned text, wrapped to the terminal, with losing positions marked.

use indexmap::IndexMap;

use super::layout::{Cell, columns, width, wrap};
use super::{Ink, Page, Style};
use crate::base::{Budget, Result, counted};
use crate::query::{Datum, Table, TableEnd};
use crate::theory::GrundyValue;

const WIDEST_CELL: usize = 200;
/// About what a cell takes while it is being laid out, with its text.
const BYTES_PER_CELL: usize = 96;

/// The values of a table over two loops, by row and column.
pub(super) struct Matrix<'a> {
    /// The names of the two loops.
    pub names: [String; 2],
    pub rows: Vec<String>,
    pub columns: Vec<String>,
    /// Row, column and value, row by row.
    pub entries: Vec<(usize, usize, &'a Datum)>,
}

/// One text for the several names or values of a tuple pattern.
pub(super) fn together(texts: impl Iterator<Item = String>) -> String {
    let texts: Vec<String> = texts.collect();
    if texts.len() == 1 { texts.concat() } else { format!("({})", texts.join(", ")) }
}

pub(super) fn key(data: &[Datum]) -> String {
    together(data.iter().map(|datum| datum.brief(WIDEST_CELL)))
}

impl<'a> Matrix<'a> {
    /// `None` unless the table has two loops and each row of it has a cell of its own.
    pub fn of(table: &'a Table, budget: &Budget) -> Result<Option<Matrix<'a>>> {
        let (&[outer, inner], None) = (&table.loops[..], table.losing) else { return Ok(None) };
        budget.reserve(table.rows * size_of::<(usize, usize, &Datum)>())?;
        let (mut rows, mut columns) = (IndexMap::new(), IndexMap::new());
        let mut entries = Vec::with_capacity(table.rows);
        for row in table.rows() {
            budget.tick(32)?;
            let place =
                |keys: &mut IndexMap<String, &'a [Datum]>, data: &'a [Datum]| keys.insert_full(key(data), data).0;
            entries.push((
                place(&mut rows, &row[..outer]),
                place(&mut columns, &row[outer..outer + inner]),
                &row[outer + inner],
            ));
        }
        // Where the inner range depends on the outer, later rows may bring columns that belong further left.
        let number = |data: &[Datum]| if let [Datum::Int(number)] = data { Some(*number) } else { None };
        let mut order: Vec<usize> = (0..columns.len()).collect();
        if entries.windows(2).all(|two| two[0].0 != two[1].0 || number(columns[two[0].1]) < number(columns[two[1].1])) {
            order.sort_by_key(|&column| number(columns[column]));
        }
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &column)| places[column] = place);
        entries.iter_mut().for_each(|entry| entry.1 = places[entry.1]);
        entries.sort_unstable_by_key(|entry| (entry.0, entry.1));
        let is_dense = rows.len().saturating_mul(columns.len()) <= 16 * entries.len() + 4096;
        if !is_dense || entries.windows(2).any(|two| (two[0].0, two[0].1) == (two[1].0, two[1].1)) {
            return Ok(None);
        }
        let names = [&table.columns[..outer], &table.columns[outer..outer + inner]]
            .map(|names| together(names.iter().cloned()));
        let columns = order.iter().filter_map(|&column| Some(columns.get_index(column)?.0.clone())).collect();
        Ok(Some(Matrix { names, rows: rows.into_keys().collect(), columns, entries }))
    }

    /// The cells of the row at `index`.
    pub fn line(&self, index: usize) -> Vec<Option<&'a Datum>> {
        let start = self.entries.partition_point(|entry| entry.0 < index);
        let mut cells = vec![None; self.columns.len()];
        for &(_, column, value) in self.entries[start..].iter().take_while(|entry| entry.0 == index) {
            cells[column] = Some(value);
        }
        cells
    }
}

fn value_cell(value: &Datum) -> Cell {
    Cell::right(value.brief(WIDEST_CELL)).inked(if *value == Datum::Worth(GrundyValue::Finite(0)) {
        Ink::Marked
    } else {
        Ink::Plain
    })
}

/// `lines` of cells whose first is a heading, in as many blocks as it takes to fit the width.
fn blocks(lines: &[Vec<Cell>], style: Style) -> String {
    let widths: Vec<usize> = (0..lines[0].len())
        .map(|column| lines.iter().map(|line| width(&line[column].text)).max().unwrap_or(0))
        .collect();
    // Narrow columns share one width, so that the blocks line up and a period shows.
    let common = widths[1..].iter().copied().max().filter(|&widest| widest <= 9);
    let room = |column: usize| common.unwrap_or(widths[column]);
    let (mut blocks, mut start) = (Vec::new(), 1);
    while start < widths.len() {
        let mut used = widths[0] + 2;
        let fitting = (start..widths.len()).take_while(|&column| {
            used += 1 + room(column);
            used <= style.width
        });
        let count = fitting.count().max(1);
        let end = start + if start + count < widths.len() && count > 10 { count / 5 * 5 } else { count };
        let mut block = String::new();
        for (index, line) in
            lines.iter().enumerate().filter(|(_, line)| line[start..end].iter().any(|cell| !cell.text.is_empty()))
        {
            let cells: String =
                (start..end).map(|column| format!(" {}", line[column].padded(room(column), style))).collect();
            block += &format!("{} │{}\n", line[0].padded(widths[0], style), cells.trim_end());
            if index == 0 && lines.len() > 2 {
                block += &format!(
                    "{}┼{}\n",
                    "─".repeat(widths[0] + 1),
                    "─".repeat((start..end).map(|column| 1 + room(column)).sum())
                );
            }
        }
        blocks.push(block);
        start = end;
    }
    blocks.join("\n")
}

fn heading(text: impl Into<String>) -> Cell {
    Cell::right(text).inked(Ink::Faint)
}

fn losing(table: &Table, (count, tried): (u64, u64), style: Style) -> String {
    let mut text = String::new();
    if table.rows > 0 {
        let name = format!("{} = ", together(table.columns.iter().cloned()));
        let keys = table.rows().enumerate().map(|(index, row)| {
            key(row) + if index + 1 < table.rows || matches!(table.end, TableEnd::More) { "," } else { "" }
        });
        let lead = if table.is_first() { name.clone() } else { " ".repeat(width(&name)) };
        text = format!("{lead}{}\n", wrap(keys, width(&name), style.width));
    }
    let count = counted(count, "losing position");
    match table.end {
        TableEnd::More => text,
        TableEnd::Complete => format!("{text}{count} of {tried}\n"),
        TableEnd::Stopped(_) => format!("{text}{count} of the first {tried}; the others were not reached\n"),
    }
}

/// Writes `table` in as many pieces as its length takes.
pub(super) fn write(table: &Table, page: &mut Page) -> Result<()> {
    let mut start = 0;
    loop {
        let least = start + Table::PIECE_ROWS.min(table.rows - start);
        let most = table.rows.min(least + Table::PIECE_ROWS);
        let end = (least..most).find(|&end| table.may_end_before(end, table.row(end))).unwrap_or(most);
        let piece = table.piece(start..end);
        page.budget.reserve(piece.cells.len() * BYTES_PER_CELL)?;
        page.put(&laid_out(&piece, page.style, page.budget)?)?;
        if end == table.rows {
            return Ok(());
        }
        start = end;
    }
}

fn laid_out(table: &Table, style: Style, budget: &Budget) -> Result<String> {
    if let Some(counts) = table.losing {
        return Ok(losing(table, counts, style));
    }
    if table.rows == 0 {
        return Ok(if table.stop().is_some() { "" } else { "the steps give no row\n" }.to_owned());
    }
    let (bound, gap) = (table.columns.len() - 1, if table.is_first() { "" } else { "\n" });
    let is_narrow =
        table.rows().all(|row| !matches!(&row[bound], Datum::Other(_)) || width(&row[bound].brief(WIDEST_CELL)) <= 16);
    if table.loops.len() == 1 && is_narrow {
        let keys = [heading(together(table.columns[..bound].iter().cloned()))]
            .into_iter()
            .chain(table.rows().map(|row| heading(key(&row[..bound]))));
        let values = [Cell::right("value")].into_iter().chain(table.rows().map(|row| value_cell(&row[bound])));
        return Ok(format!("{gap}{}", blocks(&[keys.collect(), values.collect()], style)));
    }
    if is_narrow && let Some(matrix) = Matrix::of(table, budget)? {
        let top = [matrix.names.join(" \\ ")].into_iter().chain(matrix.columns.iter().cloned()).map(heading).collect();
        let body = matrix.rows.iter().enumerate().map(|(index, name)| {
            [heading(name)]
                .into_iter()
                .chain(matrix.line(index).into_iter().map(|cell| cell.map_or(Cell::right(""), value_cell)))
                .collect()
        });
        return Ok(format!("{gap}{}", blocks(&[top].into_iter().chain(body).collect::<Vec<_>>(), style)));
    }
    let aligned = |column: usize, cell: Cell| Cell { is_right: is_narrow || column < bound, ..cell };
    let top = table.columns.iter().enumerate().map(|(column, name)| aligned(column, heading(name))).collect();
    let body = table
        .rows()
        .map(|row| row.iter().enumerate().map(|(column, value)| aligned(column, value_cell(value))).collect());
    Ok(format!("{gap}{}", columns(&[top].into_iter().chain(body).collect::<Vec<_>>(), style)))
}
