//! Tables as aligned text, wrapped to the terminal, with losing positions marked.
//!
//! Narrow values over one loop run across the page, and those over two loops make a grid. Any other table has a line
//! for each row.

use std::iter::once;

use super::layout::{Align, TextCell, columns, width, wrap};
use super::matrix::{Matrix, WIDEST_CELL, key};
use super::{Ink, Page, Style};
use crate::base::{Budget, Result, counted, tuple_text};
use crate::query::{AnswerTable, Datum, LosingCount, TableEnd};

/// About what a cell takes while it is being laid out, with its text.
const BYTES_PER_CELL: usize = 96;
/// A value that is not a number counts as narrow up to this width.
const WIDEST_NARROW: usize = 16;
/// If no column is wider than this, they all get one width, so that the blocks line up and a period shows.
const WIDEST_SHARED: usize = 9;
/// A block with room for more than twice this many columns ends at a multiple of it.
const ROUND_COLUMNS: usize = 5;
/// So many losing positions in a row are shown as a range.
const SHORTEST_RUN: usize = 3;

/// Writes `table` chunk by chunk.
pub(super) fn write(table: &AnswerTable, page: &mut Page) -> Result<()> {
    let mut start = 0;
    loop {
        // A chunk may grow to twice its usual length in search of a good place to end.
        let least = start + AnswerTable::CHUNK_ROWS.min(table.rows - start);
        let most = table.rows.min(least + AnswerTable::CHUNK_ROWS);
        let end = (least..most).find(|&end| table.may_end_before(end, table.row(end))).unwrap_or(most);
        let chunk = table.chunk(start..end);
        page.budget.reserve(chunk.cells.len().saturating_mul(BYTES_PER_CELL))?;
        page.put(&chunk_text(&chunk, page.style, page.budget)?)?;
        if end == table.rows {
            return Ok(());
        }
        start = end;
    }
}

fn chunk_text(table: &AnswerTable, style: Style, budget: &Budget) -> Result<String> {
    if let Some(count) = table.losing {
        return Ok(losing_positions(table, count, style));
    }
    if table.rows == 0 {
        return Ok(if table.stop().is_some() || !table.is_first() { "" } else { "the steps give no row\n" }.to_owned());
    }
    let last = table.columns.len() - 1;
    let is_narrow = table
        .rows()
        .all(|row| !matches!(&row[last], Datum::Other(_)) || width(&row[last].brief(WIDEST_CELL)) <= WIDEST_NARROW);
    let text = if is_narrow && table.loops.len() == 1 {
        across(table, style)
    } else if is_narrow && let Some(matrix) = Matrix::of(table, budget)? {
        grid(&matrix, style)
    } else {
        line_by_line(table, if is_narrow { Align::Right } else { Align::Left }, style)
    };
    Ok(if table.is_first() { text } else { format!("\n{text}") })
}

fn heading(text: impl Into<String>) -> TextCell {
    TextCell::right(text).inked(Ink::Faint)
}

fn value_cell(value: &Datum) -> TextCell {
    let ink = if value.is_losing() { Ink::Marked } else { Ink::Plain };
    TextCell::right(value.brief(WIDEST_CELL)).inked(ink)
}

/// A table of one loop, as a line of its keys above a line of its values.
fn across(table: &AnswerTable, style: Style) -> String {
    let last = table.columns.len() - 1;
    let mut keys = vec![heading(tuple_text(table.columns[..last].iter().cloned()))];
    let mut values = vec![TextCell::right("value")];
    keys.extend(table.rows().map(|row| heading(key(&row[..last]))));
    values.extend(table.rows().map(|row| value_cell(&row[last])));
    blocks(&[keys, values], style)
}

fn grid(matrix: &Matrix, style: Style) -> String {
    let corner = heading(matrix.names.join(" \\ "));
    let mut lines = vec![once(corner).chain(matrix.columns.iter().map(heading)).collect()];
    for (index, name) in matrix.rows.iter().enumerate() {
        let cells = matrix.row(index).into_iter().map(|cell| cell.map_or(TextCell::right(""), value_cell));
        lines.push(once(heading(name)).chain(cells).collect());
    }
    blocks(&lines, style)
}

/// A line for each row, under the names of the columns. The last column is aligned as `values` says.
fn line_by_line(table: &AnswerTable, values: Align, style: Style) -> String {
    let mut lines: Vec<Vec<TextCell>> = vec![table.columns.iter().map(heading).collect()];
    lines.extend(table.rows().map(|row| row.iter().map(value_cell).collect()));
    for line in &mut lines {
        line[table.columns.len() - 1].align = values;
    }
    columns(&lines, style)
}

/// Cuts `lines` into as many blocks of columns as it takes to fit the width. Each block repeats the first column.
fn blocks(lines: &[Vec<TextCell>], style: Style) -> String {
    let widest_in = |column: usize| lines.iter().map(|line| width(&line[column].text)).max().unwrap_or(0);
    let mut widths: Vec<usize> = (0..lines[0].len()).map(widest_in).collect();
    if let Some(&widest) = widths[1..].iter().max()
        && widest <= WIDEST_SHARED
    {
        widths[1..].fill(widest);
    }
    let mut blocks = Vec::new();
    let mut start = 1;
    while start < widths.len() {
        let end = start + columns_in_block(widths[0], &widths[start..], style.width);
        let mut block = String::new();
        for (index, line) in lines.iter().enumerate() {
            if line[start..end].iter().all(|cell| cell.text.is_empty()) {
                continue;
            }
            let cells: String =
                (start..end).map(|column| format!(" {}", line[column].padded(widths[column], style))).collect();
            block += &format!("{} │{}\n", line[0].padded(widths[0], style), cells.trim_end());
            if index == 0 && lines.len() > 2 {
                let body_width = widths[start..end].iter().map(|room| 1 + room).sum();
                block += &format!("{}┼{}\n", "─".repeat(widths[0] + 1), "─".repeat(body_width));
            }
        }
        blocks.push(block);
        start = end;
    }
    blocks.join("\n")
}

/// How many of the columns with the `remaining` widths go into the next block. It is at least one.
fn columns_in_block(heading_width: usize, remaining: &[usize], page_width: usize) -> usize {
    // A blank and a bar follow the heading, and a blank comes before each cell.
    let mut used = heading_width + 2;
    let mut count = 0;
    for room in remaining {
        used += 1 + room;
        if used > page_width {
            break;
        }
        count += 1;
    }
    if count < remaining.len() && count > 2 * ROUND_COLUMNS { count - count % ROUND_COLUMNS } else { count.max(1) }
}

/// Whether two rows differ only in that the last number of the `next` is one more.
fn is_followed_by(row: &[Datum], next: &[Datum]) -> bool {
    match (row, next) {
        ([same @ .., Datum::Int(last)], [others @ .., Datum::Int(next)]) => {
            same == others && last.checked_add(1) == Some(*next)
        }
        _ => false,
    }
}

/// A long `run` of rows as one range, such as `5..12` or `(3, 0..9)`, and a short one row by row.
fn run_texts(run: &[&[Datum]]) -> Vec<String> {
    match run {
        [[same @ .., first], .., [.., last]] if run.len() >= SHORTEST_RUN => {
            let range = format!("{}..{}", first.brief(0), last.brief(0));
            vec![tuple_text(same.iter().map(|datum| datum.brief(WIDEST_CELL)).chain([range]))]
        }
        _ => run.iter().map(|row| key(row)).collect(),
    }
}

/// The answer to `losing`: the keys as running text, and after the last chunk their count.
fn losing_positions(table: &AnswerTable, LosingCount { lost, tried }: LosingCount, style: Style) -> String {
    let mut text = String::new();
    if table.rows > 0 {
        let name = format!("{} = ", tuple_text(table.columns.iter().cloned()));
        let rows: Vec<&[Datum]> = table.rows().collect();
        let items: Vec<String> = rows.chunk_by(|row, next| is_followed_by(row, next)).flat_map(run_texts).collect();
        let keys = items.iter().enumerate().map(|(index, item)| {
            let has_successor = index + 1 < items.len() || matches!(table.end, TableEnd::More);
            format!("{item}{}", if has_successor { "," } else { "" })
        });
        let lead = if table.is_first() { name.clone() } else { " ".repeat(width(&name)) };
        text = format!("{lead}{}\n", wrap(keys, width(&name), style.width));
    }
    let count = counted(lost, "losing position");
    match table.end {
        TableEnd::More => text,
        TableEnd::Complete => format!("{text}{count} of {tried}\n"),
        TableEnd::Stopped(_) => format!("{text}{count} of the first {tried}; the others were not reached\n"),
    }
}
