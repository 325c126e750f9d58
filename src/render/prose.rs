//! The text of an answer as paragraphs, tables and code, for the formats that lay those out themselves.

use super::layout::Style;
use crate::base::{Budget, Result};
use crate::query::Answer;

pub(super) enum Block {
    Paragraph(String),
    /// Rows of cells, all of one length.
    Rows(Vec<Vec<String>>),
    /// A line that is to be typed, or whose blanks matter.
    Code(String),
}

/// The `style` must have tabs.
pub(super) fn blocks(answer: &Answer, style: Style, budget: &Budget) -> Result<Vec<Block>> {
    let text = super::text::answer(answer, style, budget)?;
    let lines: Vec<&str> = text.lines().collect();
    let mut blocks = Vec::new();
    for group in lines.chunk_by(|a, b| a.starts_with('\t') && b.starts_with('\t')) {
        budget.tick(group.iter().map(|line| line.len()).sum())?;
        if group[0].starts_with('\t') {
            let mut rows: Vec<Vec<String>> =
                group.iter().map(|line| line.split('\t').skip(1).map(String::from).collect()).collect();
            let width = rows.iter().map(Vec::len).max().unwrap_or(0);
            rows.iter_mut().for_each(|row| row.resize(width, String::new()));
            blocks.push(Block::Rows(rows));
        } else if group[0].starts_with(' ') || matches!(answer, Answer::Page(_)) {
            blocks.push(Block::Code(group[0].to_owned()));
        } else if !group[0].is_empty() {
            blocks.push(Block::Paragraph(group[0].to_owned()));
        }
    }
    Ok(blocks)
}
