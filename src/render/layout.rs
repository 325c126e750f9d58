//! Colour, columns and wrapping, for text on a terminal.

use unicode_width::UnicodeWidthStr;

use crate::lang::value::print::is_unprintable;

#[derive(Clone, Copy)]
pub(crate) struct Style {
    pub colour: bool,
    pub width: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ink {
    Plain,
    Strong,
    Faint,
    /// Losing positions, and the moves to them.
    Marked,
    Keyword,
    Number,
    Text,
}

impl Style {
    /// For files and pipes.
    pub const PLAIN: Style = Style { colour: false, width: 100 };

    pub fn paint(self, ink: Ink, text: &str) -> String {
        let code = match ink {
            _ if !self.colour || text.is_empty() => return text.to_owned(),
            Ink::Plain => return text.to_owned(),
            Ink::Strong => "1",
            Ink::Faint => "2",
            Ink::Marked => "1;7",
            Ink::Keyword => "1;35",
            Ink::Number => "36",
            Ink::Text => "32",
        };
        format!("\x1b[{code}m{text}\x1b[0m")
    }
}

/// A user's text on one line, with whatever would steer a terminal written as an escape.
pub(crate) fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unprintable(c) { safe.extend(c.escape_default()) } else { safe.push(c) }
    }
    safe
}

/// As [`printable`], but line by line. Every line ends in a line break.
pub(super) fn printable_lines(text: &str) -> String {
    text.lines().map(|line| printable(&line.replace('\t', "    ")) + "\n").collect()
}

pub(super) fn width(text: &str) -> usize {
    text.width()
}

pub(super) struct Cell {
    pub text: String,
    pub ink: Ink,
    pub is_right: bool,
}

impl Cell {
    pub fn left(text: impl Into<String>) -> Cell {
        Cell { text: text.into(), ink: Ink::Plain, is_right: false }
    }

    pub fn right(text: impl Into<String>) -> Cell {
        Cell { is_right: true, ..Cell::left(text) }
    }

    pub fn inked(self, ink: Ink) -> Cell {
        Cell { ink, ..self }
    }

    pub fn padded(&self, room: usize, style: Style) -> String {
        let (gap, text) = (" ".repeat(room.saturating_sub(width(&self.text))), style.paint(self.ink, &self.text));
        if self.is_right { gap + &text } else { text + &gap }
    }
}

/// Indented rows with their cells in columns. A column that is empty throughout takes no room.
pub(super) fn columns(rows: &[Vec<Cell>], style: Style) -> String {
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in rows {
        widths.iter_mut().zip(row).for_each(|(room, cell)| *room = width(&cell.text).max(*room));
    }
    let line = |row: &Vec<Cell>| {
        let cells = row
            .iter()
            .zip(&widths)
            .filter(|(_, room)| **room > 0)
            .map(|(cell, &room)| format!("  {}", cell.padded(room, style)));
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

/// `words`, separated by blanks, on lines of at most `room` columns that start with `indent` blanks after the first.
pub(super) fn wrap<S: AsRef<str>>(words: impl IntoIterator<Item = S>, indent: usize, room: usize) -> String {
    let (mut text, mut used) = (String::new(), indent);
    for (index, word) in words.into_iter().enumerate() {
        let word = word.as_ref();
        if index > 0 && used + 1 + width(word) > room {
            text += &format!("\n{}", " ".repeat(indent));
            used = indent;
        } else if index > 0 {
            text.push(' ');
            used += 1;
        }
        text += word;
        used += width(word);
    }
    text
}

/// A sentence or two, wrapped.
pub(super) fn paragraph(text: &str, style: Style) -> String {
    wrap(text.split(' '), 0, style.width) + "\n"
}
