//! Answers as LaTeX for a handout, which fits the page. Pictures need the package `tikz`, and nothing else needs any.

mod tabular;

use super::drawing::Medium;
use super::layout::{Style, VALUE_MARKS};
use super::page::Page;
use super::prose::{self, Block};
use super::scene::strip;
use super::sheet::{Row, Sheet, SheetCell};
use super::tex;
use crate::base::Result;
use crate::query::Answer;

/// A line may break after so many characters with no blank.
const LONGEST_WORD: usize = 16;
/// What stands between two tables or pictures of one answer. A page may end there.
const GAP: &str = "\n\\smallskip\n";
/// A table of up to this many rows goes down the page, even if it could go across.
const SHORT_TABLE: usize = 12;
/// How many rows are laid out together, if they go across the page. Many round numbers divide it.
const ROWS_ACROSS: usize = 120;

pub(super) fn write(answer: &Answer, page: &mut Page) -> Result<()> {
    match answer {
        Answer::Table(_) | Answer::Value { .. } | Answer::Eval { .. } | Answer::Games(_) => {
            sheet(Sheet::for_reading(answer, page.budget)?, page)
        }
        // What `load` and its like have to say is no part of a handout.
        Answer::Done { .. } => {
            let said = super::text::answer(answer, Style::PLAIN, page.budget)?;
            page.put(&said.lines().map(|line| format!("% {line}\n")).collect::<String>())
        }
        _ => text(answer, page),
    }
}

/// Writes the rows a page at a time. Those that are finished stand as whole tables, even if a limit cuts them short.
fn sheet(mut sheet: Sheet, page: &mut Page) -> Result<()> {
    let mut rows = sheet.next_rows(ROWS_ACROSS);
    let may_go_across = !sheet.is_grid && rows.len() > SHORT_TABLE;
    let mut separator = "";
    loop {
        let tables = match tabular::across(&sheet.header, &rows).filter(|_| may_go_across) {
            Some(tables) => tables,
            None => tabular::down(Some(&sheet.header), &rows, sheet.is_grid),
        };
        for table in tables {
            page.put(std::mem::replace(&mut separator, GAP))?;
            page.put(&tex::with_definitions(table))?;
        }
        rows = sheet.next_rows(ROWS_ACROSS);
        if rows.is_empty() {
            return sheet.finish();
        }
    }
}

/// A `line` of running text, which may also break inside a long word.
fn breakable(line: &str) -> String {
    let word = |word: &str| {
        // A value may break after its own commas and bars.
        if word.contains(VALUE_MARKS[0]) {
            return tex::escaped(word);
        }
        let letters: Vec<char> = word.chars().collect();
        let is_long = letters.len() > LONGEST_WORD || tex::width(word) > tex::LINE_WIDTH / 3.0;
        let pieces = letters.chunks(if is_long { 4 } else { LONGEST_WORD });
        pieces.map(|piece| tex::escaped(&String::from_iter(piece))).collect::<Vec<_>>().join("\\allowbreak{}")
    };
    line.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

fn text(answer: &Answer, page: &mut Page) -> Result<()> {
    let mut pieces = Vec::new();
    for block in prose::blocks(answer, Style { marks_values: true, ..Style::UNSET }, page.budget)? {
        match block {
            Block::Paragraph(line) => pieces.push(breakable(&line) + "\n"),
            Block::Code(line) => {
                pieces
                    .push(format!("{{\\ttfamily\\small\\leavevmode {}\\par}}\n", breakable(&line).replace(' ', "\\ ")));
            }
            Block::Rows(rows) => {
                let rows: Vec<Row> =
                    rows.iter().map(|row| row.iter().map(|cell| SheetCell::read(cell)).collect()).collect();
                pieces.extend(tabular::down(None, &rows, false));
            }
        }
    }
    if let Answer::Line(line) = answer
        && let Some(storyboard) = line.pictures()
    {
        let rows = strip::as_rows(storyboard, Medium::Paper, page.budget)?;
        pieces.extend(rows.into_iter().map(|row| row.written_for(Medium::Paper)));
    }
    page.put(&tex::with_definitions(format!("\\begin{{flushleft}}\n{}\\end{{flushleft}}\n", pieces.join(GAP))))
}
