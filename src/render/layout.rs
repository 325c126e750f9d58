//! Colour, columns and wrapping, for text on a terminal.

use unicode_width::UnicodeWidthStr;

use crate::base::{abridge, counted};
use crate::lang::value::print::is_unprintable;
use crate::query::Players;

/// Two of the code points that Unicode keeps for a program's own use.
pub(super) const VALUE_MARKS: [char; 2] = ['\u{fdd0}', '\u{fdd1}'];

/// How many parts of a sum an explanation lists, and how many characters of each.
pub(super) const MOST_PARTS: usize = 200;
pub(super) const WIDEST_PART: usize = 50;

/// What the place that text goes to can show.
#[derive(Clone, Copy)]
pub(crate) struct Style {
    pub colour: bool,
    /// The columns that a line may fill.
    pub width: usize,
    /// Whether [`columns`] puts a tab before each cell, and leaves the layout to a format that has tables of its own.
    pub has_tabs: bool,
    /// Whether each partizan value stands between two [marks](VALUE_MARKS), for a format that sets it as mathematics.
    pub marks_values: bool,
}

/// The role of a stretch of text, which picks its colour. The last three are for the syntax of the language.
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
    pub const PLAIN: Style = Style { colour: false, width: 100, has_tabs: false, marks_values: false };
    /// For text that is to be set anew. A user's own tabs never reach it, as they are not [`printable`].
    pub const UNSET: Style = Style { colour: false, width: usize::MAX, has_tabs: true, marks_values: false };

    /// The `notation` of a partizan value, as it stands in text of this style.
    pub(super) fn value(self, notation: &str) -> String {
        if self.marks_values { marked_as_value(notation) } else { notation.to_owned() }
    }

    /// `text` between the ANSI escapes for `ink`, if this style has colour.
    pub fn paint(self, ink: Ink, text: &str) -> String {
        if !self.colour || text.is_empty() {
            return text.to_owned();
        }
        let code = match ink {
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

pub(super) fn marked_as_value(notation: &str) -> String {
    format!("{}{notation}{}", VALUE_MARKS[0], VALUE_MARKS[1])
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

/// How many columns of a terminal `text` fills.
pub(super) fn width(text: &str) -> usize {
    text.width()
}

#[derive(Clone, Copy)]
pub(super) enum Align {
    Left,
    Right,
}

/// One cell of text that is laid out in columns. It is painted last, since escapes would spoil its width.
pub(super) struct TextCell {
    pub text: String,
    pub ink: Ink,
    pub align: Align,
}

impl TextCell {
    pub fn left(text: impl Into<String>) -> TextCell {
        TextCell { text: text.into(), ink: Ink::Plain, align: Align::Left }
    }

    pub fn right(text: impl Into<String>) -> TextCell {
        TextCell { align: Align::Right, ..TextCell::left(text) }
    }

    pub fn inked(self, ink: Ink) -> TextCell {
        TextCell { ink, ..self }
    }

    /// The painted text, with blanks to fill `room` columns.
    pub fn padded(&self, room: usize, style: Style) -> String {
        let gap = " ".repeat(room.saturating_sub(width(&self.text)));
        let text = style.paint(self.ink, &self.text);
        match self.align {
            Align::Left => text + &gap,
            Align::Right => gap + &text,
        }
    }
}

/// The row that stands for the parts that are not listed, if a sum of so many `parts` has any.
pub(super) fn further_parts(parts: usize) -> Option<Vec<TextCell>> {
    (parts > MOST_PARTS).then(|| vec![TextCell::left(format!("and {}", counted(parts - MOST_PARTS, "more part")))])
}

/// Indented rows with their cells in columns. A column that is empty throughout takes no room.
pub(super) fn columns(rows: &[Vec<TextCell>], style: Style) -> String {
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in rows {
        for (room, cell) in widths.iter_mut().zip(row) {
            *room = width(&cell.text).max(*room);
        }
    }
    let mut text = String::new();
    for row in rows {
        let mut line = String::new();
        for (cell, &room) in row.iter().zip(&widths) {
            if room > 0 && style.has_tabs {
                line += &format!("\t{}", cell.text);
            } else if room > 0 {
                line += "  ";
                line += &cell.padded(room, style);
            }
        }
        text += line.trim_end();
        text.push('\n');
    }
    text
}

/// Joins `words` with blanks, on lines of at most `room` columns.
///
/// Later lines start with `indent` blanks. The caller is to put that many columns before the first.
pub(super) fn wrap<S: AsRef<str>>(words: impl IntoIterator<Item = S>, indent: usize, room: usize) -> String {
    let mut text = String::new();
    let mut used = indent;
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

/// The `players`, with names that are fit to print.
pub(super) fn printable_players(players: &Players) -> Players {
    const WIDEST_NAME: usize = 40;
    Players(players.0.as_ref().map(|names| names.each_ref().map(|name| abridge(&printable(name), WIDEST_NAME))))
}
