//! Cuts a table into `tabular`s that each fit on a page. Lengths are in points, at a font size of 10.
//!
//! Long text is wrapped onto further rows here, and not by LaTeX, which could not break a page inside a cell.

use crate::base::abridge;
use crate::render::layout::{VALUE_MARKS, marked_as_value, printable};
use crate::render::sheet::{Row, SheetCell};
use crate::render::tex::{self, LINE_WIDTH};

/// How many lines a `tabular` may have. That leaves room on a page of the standard classes at 12 points.
const MOST_LINES: usize = 34;
/// The space that comes with each column: as LaTeX has it, and in a table that would not fit with that.
const USUAL_GAP: f64 = 12.0;
const TIGHT_GAP: f64 = 6.0;
/// No line has room for so many characters.
const LONGEST_LINE: usize = 200;
/// Text is not wrapped to less than this.
const NARROWEST_WRAPPED: f64 = 64.0;
/// A table may go across the page if it has no more columns than this, and no wider cell.
const MOST_ACROSS: usize = 3;
const WIDEST_ACROSS: f64 = 40.0;
/// A block with room for more than this many columns ends at a multiple of it.
const ROUND_COLUMNS: usize = 5;

/// The printable text of a cell, with marks around it if it is a partizan value.
fn text_of(cell: &SheetCell) -> String {
    if cell.is_value { marked_as_value(&cell.text) } else { printable(&cell.text) }
}

fn width(cell: &SheetCell) -> f64 {
    // Bold figures and the minus sign are wider.
    tex::width(&text_of(cell))
        + if cell.is_losing {
            1.0
        } else if cell.is_negative() {
            4.0
        } else {
            0.0
        }
}

fn latex(cell: &SheetCell) -> String {
    if cell.is_losing {
        "\\textbf{0}".to_owned()
    } else if cell.is_negative() {
        format!("${}$", cell.text)
    } else {
        tex::escaped(&text_of(cell))
    }
}

/// The lines of a `cell` that has only so much `room`. They break after a blank where they can.
fn wrapped(cell: &SheetCell, room: f64) -> Vec<String> {
    if width(cell) <= room || cell.is_negative() {
        return vec![latex(cell)];
    }
    let text = text_of(cell);
    let mut lines = Vec::new();
    let mut rest = text.as_str();
    // The mark that a line starts with, if the one before has ended inside a value.
    let mut lead = String::new();
    while !rest.is_empty() {
        let mut used = 0.0;
        let ahead = lead.clone() + &abridge(rest, LONGEST_LINE);
        let widths = tex::widths(&ahead).skip(lead.chars().count());
        let too_far = rest.char_indices().zip(widths).find(|&((at, _), width)| {
            used += width;
            at > 0 && used > room
        });
        let end = too_far.map_or(rest.floor_char_boundary(ahead.len()), |((at, _), _)| {
            let is_break = |c: char| c == ' ' || ahead.contains(VALUE_MARKS[0]) && ",|".contains(c);
            rest[..at].rfind(is_break).filter(|&before| 3 * before > at).map_or(at, |before| before + 1)
        });
        let line = lead + rest[..end].trim_end();
        lines.push(tex::escaped(&line));
        lead = line
            .chars()
            .rfind(|c| VALUE_MARKS.contains(c))
            .filter(|&mark| mark == VALUE_MARKS[0])
            .into_iter()
            .collect();
        rest = &rest[end..];
    }
    lines
}

fn line(cells: impl Iterator<Item = String>) -> String {
    format!("  {} \\\\\n", cells.collect::<Vec<_>>().join(" & "))
}

fn tabular(alignment: &str, gap: f64, body: &str) -> String {
    let table = format!("\\begin{{tabular}}{{{alignment}}}\n{body}\\end{{tabular}}");
    if gap == USUAL_GAP {
        table + "\n"
    } else {
        format!("{{\\setlength{{\\tabcolsep}}{{{}pt}}%\n{table}}}\n", gap / 2.0)
    }
}

/// How many of the columns with these `widths` fit beside a first one.
fn fitting_beside(first: f64, widths: impl IntoIterator<Item = f64>) -> usize {
    let mut used = first + TIGHT_GAP;
    let fits = |width: &f64| {
        used += width + TIGHT_GAP;
        used <= LINE_WIDTH
    };
    widths.into_iter().take_while(fits).count().max(1)
}

fn rounded(count: usize) -> usize {
    if count > ROUND_COLUMNS { count - count % ROUND_COLUMNS } else { count }
}

/// The rows as columns, in blocks that each repeat the `header`. `None` unless they are short and narrow.
pub(super) fn across(header: &Row, rows: &[Row]) -> Option<Vec<String>> {
    let widest = rows.iter().flatten().map(width).fold(0.0, f64::max);
    let heading_width = header.iter().map(width).fold(0.0, f64::max);
    if header.len() > MOST_ACROSS || widest > WIDEST_ACROSS || heading_width > LINE_WIDTH / 3.0 {
        return None;
    }
    let count = rounded(fitting_beside(heading_width, std::iter::repeat(widest)).min(ROUND_COLUMNS * 4));
    let block = |rows: &[Row]| -> String {
        let of_column = |(column, heading)| {
            line([latex(heading)].into_iter().chain(rows.iter().map(|row: &Row| latex(&row[column]))))
        };
        header.iter().enumerate().map(of_column).collect()
    };
    let blocks: Vec<String> = rows.chunks(count).map(block).collect();
    let alignment = format!("r|{}", "r".repeat(count.min(rows.len())));
    let pages = blocks.chunks(MOST_LINES / (header.len() + 1));
    Some(pages.map(|blocks| tabular(&alignment, TIGHT_GAP, &blocks.join("  \\hline\n"))).collect())
}

/// The room that each column gets, and the gap between them. If even that is too wide, the columns must be split.
fn fitted(natural: &[f64], is_numeric: &[bool]) -> (Vec<f64>, f64) {
    let capped = |cap: f64| -> Vec<f64> {
        let room =
            |(&width, &is_numeric): (&f64, &bool)| width.min(if is_numeric { cap.max(LINE_WIDTH / 2.5) } else { cap });
        natural.iter().zip(is_numeric).map(room).collect()
    };
    let fits = |widths: &[f64], gap: f64| widths.iter().map(|width| width + gap).sum::<f64>() <= LINE_WIDTH;
    if fits(natural, USUAL_GAP) {
        return (natural.to_vec(), USUAL_GAP);
    }
    let mut cap = LINE_WIDTH;
    while cap > NARROWEST_WRAPPED && !fits(&capped(cap), TIGHT_GAP) {
        cap -= 2.0;
    }
    (capped(cap), TIGHT_GAP)
}

/// The rows one below the other. Columns that do not fit go to further tables, which repeat the first.
pub(super) fn down(header: Option<&Row>, rows: &[Row], is_grid: bool) -> Vec<String> {
    let count = header.or(rows.first()).map_or(0, Vec::len);
    let natural: Vec<f64> =
        (0..count).map(|column| rows.iter().chain(header).map(|row| width(&row[column])).fold(0.0, f64::max)).collect();
    let is_numeric: Vec<bool> =
        (0..count).map(|column| rows.iter().all(|row| row[column].is_number || row[column].text.is_empty())).collect();
    let (widths, gap) = fitted(&natural, &is_numeric);
    let mut tables = Vec::new();
    let mut start = 1;
    while start < count || (tables.is_empty() && count > 0) {
        let fitting = fitting_beside(widths[0], widths[start..].iter().copied());
        let end = if start + fitting < count { start + rounded(fitting) } else { count };
        let columns: Vec<usize> = [0].into_iter().chain(start..end).collect();
        let lines_of = |row: &Row| -> Vec<String> {
            if row.iter().any(|cell| cell.text.starts_with('─')) && header.is_none() {
                return vec!["  \\hline\n".to_owned()];
            }
            let cells: Vec<Vec<String>> = columns.iter().map(|&column| wrapped(&row[column], widths[column])).collect();
            let height = cells.iter().map(Vec::len).max().unwrap_or(0);
            (0..height)
                .map(|index| line(cells.iter().map(|lines| lines.get(index).cloned().unwrap_or_default())))
                .collect()
        };
        let mut alignment: String = columns.iter().map(|&column| if is_numeric[column] { 'r' } else { 'l' }).collect();
        if is_grid {
            alignment.insert(1, '|');
        }
        let mut heading = header.map_or(vec![], lines_of);
        heading.truncate(MOST_LINES / 2);
        let rule = if header.is_some() { "  \\hline\n" } else { "" };
        let lines: Vec<String> = rows.iter().flat_map(lines_of).collect();
        let mut pages: Vec<&[String]> = lines.chunks(MOST_LINES - heading.len()).collect();
        if pages.is_empty() {
            pages.push(&[]);
        }
        tables.extend(
            pages
                .iter()
                .map(|lines| tabular(&alignment, gap, &format!("{}{rule}{}", heading.concat(), lines.concat()))),
        );
        start = end;
    }
    tables
}
