//! Printing a value as source text that evaluates to it.
//!
//! [`source`] makes the whole text, under a budget. [`brief`] makes a short one for messages, and cannot fail.

use std::fmt::Write;

use super::{Graph, Part, Position, Type, Value};
use crate::base::{Budget, Cause, Diagnostic, Result, abridge, limits, size_text};
use crate::theory::partizan::Form;

/// Ranges longer than this print as ranges.
const LONGEST_LISTED_RANGE: i64 = 10_000;
/// The work is counted each time that the text has grown by this much.
const BYTES_PER_COUNT: usize = 1 << 16;
const BYTES_PER_TICK: usize = 4;
/// The characters that a position may take in a message.
const POSITION_WIDTH: usize = 200;
/// A picture has at most this many rows, and this many columns.
const PICTURE_SIDE: i64 = 64;
/// The characters that a cell takes in a set that is written out, as in `(1, 2), `.
const LISTED_CELL_WIDTH: i64 = 8;

#[derive(Clone, Copy)]
enum TextKind<'a> {
    /// The exact text, which may be so long that the work must be counted.
    Source(&'a Budget),
    /// A short text for reading, in which a large board may print as a picture.
    Brief,
}

struct Printer<'a> {
    kind: TextKind<'a>,
    out: String,
    /// Printing stops soon after this many bytes.
    room: usize,
    /// How many bytes of `out` have been counted on the budget.
    counted: usize,
    /// The limit that has ended the printing, if one has.
    stop: Option<Diagnostic>,
}

/// The exact text of `value`, of type `ty`.
pub(crate) fn source(value: &Value, ty: &Type, budget: &Budget) -> Result<String> {
    let mut printer = Printer::new(TextKind::Source(budget), limits::OUTPUT_BYTES);
    printer.value(value, ty);
    if let Some(stop) = printer.stop {
        return Err(stop);
    }
    if printer.out.len() > printer.room {
        let limit = size_text(printer.room as u64);
        return Err(Diagnostic::limit(format!("limit reached: this value is more than {limit} of text"))
            .because(Cause::ValueTooLarge)
            .help("ask for its `len`, or for a slice of it"));
    }
    budget.tick(1 + printer.out.len() % BYTES_PER_COUNT / BYTES_PER_TICK)?;
    Ok(printer.out)
}

/// A text for reading, cut to at most `width` characters.
pub(crate) fn brief(value: &Value, ty: &Type, width: usize) -> String {
    let mut printer = Printer::new(TextKind::Brief, width.saturating_mul(char::MAX.len_utf8()));
    printer.value(value, ty);
    abridge(&printer.out, width)
}

impl Position {
    pub fn source(&self, budget: &Budget) -> Result<String> {
        source(&Value::Position(self.clone()), &Type::Position, budget)
    }

    /// A text for messages.
    pub fn brief(&self) -> String {
        brief(&Value::Position(self.clone()), &Type::Position, POSITION_WIDTH)
    }
}

impl Part {
    pub fn brief(&self) -> String {
        Position::from(self.clone()).brief()
    }
}

/// Whether printing `c` could move the cursor or reorder the text around it.
pub(crate) fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text `cells("…")`, if the board lies near the origin and that is shorter than a list of its cells.
fn picture(board: &Value) -> Option<String> {
    let cells = board.items().map(|cell| cell.cell());
    if !cells.clone().all(|(row, column)| (0..PICTURE_SIDE).contains(&row) && (0..PICTURE_SIDE).contains(&column)) {
        return None;
    }
    let height = cells.clone().map(|(row, _)| row).max()? + 1;
    let width = cells.map(|(_, column)| column).max()? + 1;
    if height * (width + 1) + r#"cells("")"#.len() as i64 >= LISTED_CELL_WIDTH * board.count() {
        return None;
    }
    let mark = |row, column| if board.contains(&Value::Pair(row, column)) { '#' } else { '.' };
    let rows: Vec<String> = (0..height).map(|row| (0..width).map(|column| mark(row, column)).collect()).collect();
    Some(format!("cells(\"{}\")", rows.join("|")))
}

impl<'a> Printer<'a> {
    fn new(kind: TextKind<'a>, room: usize) -> Printer<'a> {
        Printer { kind, out: String::new(), room, counted: 0, stop: None }
    }

    /// Counts the work so far, and returns true if a limit is reached or the room is used up.
    fn must_stop(&mut self) -> bool {
        if let TextKind::Source(budget) = self.kind
            && self.out.len() > self.counted + BYTES_PER_COUNT
            && self.stop.is_none()
        {
            self.stop = budget.tick((self.out.len() - self.counted) / BYTES_PER_TICK).err();
            self.counted = self.out.len();
        }
        self.stop.is_some() || self.out.len() > self.room
    }

    fn put(&mut self, text: impl std::fmt::Display) {
        // Writing to a string cannot fail.
        let _ = write!(self.out, "{text}");
    }

    /// Prints `each` of the `items`, with an opening, a separator and a closing. Every long text is made by this loop,
    /// so it is the one place that looks at the limits.
    fn joined<T>(
        &mut self,
        [open, separator, close]: [&str; 3],
        items: impl Iterator<Item = T>,
        mut each: impl FnMut(&mut Self, T),
    ) {
        self.put(open);
        for (index, item) in items.enumerate() {
            if self.must_stop() {
                return;
            }
            if index > 0 {
                self.put(separator);
            }
            each(self, item);
        }
        self.put(close);
    }

    fn value(&mut self, value: &Value, ty: &Type) {
        match ty {
            Type::Bool => self.put(value.int() != 0),
            Type::State(state) => self.put(&state.members[value.int() as usize]),
            Type::Tuple(fields) => {
                self.joined(["(", ", ", ")"], value.items().zip(fields.iter()), |p, (field, ty)| p.value(&field, ty));
            }
            Type::List(item) => self.list(value, item),
            Type::Set(item) => self.set(value, item),
            Type::Map(_) if value.len() == 0 => self.put("{:}"),
            Type::Map(entry) => self.joined(["{", ", ", "}"], value.map().entries().iter(), |p, (key, value)| {
                p.value(key, &entry.children()[0]);
                p.put(": ");
                p.value(value, &entry.children()[1]);
            }),
            Type::Int | Type::Nat | Type::Hole | Type::Str | Type::Form | Type::Graph | Type::Position => {
                self.untyped(value)
            }
        }
    }

    /// Prints a value whose text does not depend on its type.
    fn untyped(&mut self, value: &Value) {
        match value {
            Value::Int(number) => self.int(*number),
            Value::Str(text) => self.string(text),
            Value::Graph(graph) => self.graph(graph),
            Value::Form(form) => self.form(form),
            Value::Position(position) if position.parts().is_empty() => self.put("zero"),
            Value::Position(position) => self.joined(["", " + ", ""], position.parts().iter(), Printer::part),
            Value::Pair(..)
            | Value::Tuple(_)
            | Value::Range(_)
            | Value::Short(_)
            | Value::List(_)
            | Value::Bits(_)
            | Value::Cells(_)
            | Value::Board(_)
            | Value::Set(_)
            | Value::Map(_) => unreachable!("a tuple or a collection is printed by its type"),
        }
    }

    fn int(&mut self, number: i64) {
        if number == i64::MIN {
            // Without its sign the least integer is too large for a literal.
            self.put(format_args!("{} - 1", i64::MIN + 1));
        } else {
            self.put(number);
        }
    }

    fn list(&mut self, list: &Value, item: &Type) {
        if let Value::Range(range) = list
            && range.len > LONGEST_LISTED_RANGE
            && item.settled() == Type::Int
        {
            self.put(format_args!("{}..{}", range.start, range.last()));
            if range.step != 1 {
                self.put(format_args!(" by {}", range.step));
            }
        } else {
            self.joined(["[", ", ", "]"], list.items(), |p, member| p.value(&member, item));
        }
    }

    fn set(&mut self, set: &Value, item: &Type) {
        if let TextKind::Brief = self.kind
            && item.settled() == Type::cell()
            && let Some(picture) = picture(set)
        {
            self.put(picture);
        } else {
            self.joined(["{", ", ", "}"], set.items(), |p, member| p.value(&member, item));
        }
    }

    fn form(&mut self, form: &Form) {
        let text = match self.kind {
            TextKind::Source(budget) => form.exact(budget),
            TextKind::Brief => Ok(form.brief(self.room)),
        };
        match text {
            Ok(text) => self.put(format_args!("value\"{text}\"")),
            Err(stop) => self.stop = Some(stop),
        }
    }

    fn graph(&mut self, graph: &Graph) {
        self.put("graph(");
        // The edges name every vertex that is not isolated.
        if graph.vertices().any(|vertex| graph.ends(vertex).next().is_none()) {
            self.joined(["[", ", ", "], "], graph.vertices(), Printer::int);
        }
        let edge_type = Type::cell();
        self.joined(["[", ", ", "])"], graph.edges(), |p, edge| p.value(&edge.into(), &edge_type));
    }

    fn part(&mut self, part: &Part) {
        if let Some((count, term)) = part.copies_of() {
            self.put(format_args!("{count} * "));
            let brackets = if term.is_single() { ["", "", ""] } else { ["(", " + ", ")"] };
            return self.joined(brackets, term.parts().iter(), Printer::part);
        }
        if let Some(inner) = part.negative_of() {
            return self.joined(["-", "", ""], inner.parts().iter(), Printer::part);
        }
        if part.game.turn_of.is_some()
            && let Ok(written) = part.as_written()
        {
            return self.part(&written);
        }
        self.put(&part.game.name);
        if !part.args.is_empty() {
            let args = part.args.iter().zip(&part.game.params);
            self.joined(["(", ", ", ")"], args, |p, (arg, param)| p.value(arg, &param.ty));
        }
    }

    fn string(&mut self, text: &str) {
        self.joined(["\"", "", "\""], text.chars(), |p, c| match c {
            '"' => p.put("\\\""),
            '\\' => p.put("\\\\"),
            '\n' => p.put("\\n"),
            '\t' => p.put("\\t"),
            '{' => p.put("{{"),
            '}' => p.put("}}"),
            c if is_unprintable(c) => p.put(c.escape_unicode()),
            c => p.out.push(c),
        });
    }
}
