//! Values as source text that gives them back.

use std::fmt::Write;

use super::{Part, Position, Type, Value};
use crate::base::{Budget, Cause, Diagnostic, Result, abridge, limits};

/// Ranges longer than this print as ranges.
const LONGEST_LISTED_RANGE: i64 = 10_000;

/// The budget is asked each time that the text has grown by this much.
const BYTES_PER_REQUEST: usize = 1 << 16;

struct Printer<'a> {
    out: String,
    /// Printing stops soon after this many bytes.
    room: usize,
    /// Whether a large board may print as a picture.
    pictures: bool,
    /// There for a text that may be long, with the length up to which it has given leave.
    budget: Option<(&'a Budget, usize)>,
    /// The limit that has ended the printing, if one has.
    stop: Option<Diagnostic>,
}

/// The exact text.
pub(crate) fn source(value: &Value, ty: &Type, budget: &Budget) -> Result<String> {
    let mut printer = Printer {
        out: String::new(),
        room: limits::OUTPUT_BYTES,
        pictures: false,
        budget: Some((budget, 0)),
        stop: None,
    };
    printer.value(value, ty);
    if let Some(stop) = printer.stop {
        return Err(stop);
    }
    if printer.out.len() > printer.room {
        let limit = crate::base::size_text(printer.room as u64);
        return Err(Diagnostic::limit(format!("limit reached: this value is more than {limit} of text"))
            .because(Cause::ValueTooLarge)
            .help("ask for its `len`, or for a slice of it"));
    }
    budget.tick(1 + printer.out.len() % BYTES_PER_REQUEST / 4).map(|()| printer.out)
}

/// A text for reading, cut to at most `width` characters.
pub(crate) fn brief(value: &Value, ty: &Type, width: usize) -> String {
    let mut printer = Printer { out: String::new(), room: 4 * width, pictures: true, budget: None, stop: None };
    printer.value(value, ty);
    abridge(&printer.out, width)
}

impl Position {
    pub fn source(&self, budget: &Budget) -> Result<String> {
        source(&Value::Position(self.clone()), &Type::Position, budget)
    }

    /// A text for messages.
    pub fn brief(&self) -> String {
        brief(&Value::Position(self.clone()), &Type::Position, 200)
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

/// The rows of `cells("…")`, if the board lies near the origin and fills a fair share of its picture.
fn picture(board: &Value) -> Option<String> {
    let cells = board.items().map(|cell| cell.cell());
    cells.clone().all(|(row, column)| (0..64).contains(&row) && (0..64).contains(&column)).then_some(())?;
    let (bottom, right) = (cells.clone().map(|cell| cell.0).max()?, cells.map(|cell| cell.1).max()?);
    let row = |row| (0..=right).map(|c| if board.contains(&Value::Pair(row, c)) { '#' } else { '.' }).collect();
    ((bottom + 1) * (right + 2) + 9 < 8 * board.len() as i64)
        .then(|| (0..=bottom).map(row).collect::<Vec<String>>().join("|"))
}

impl Printer<'_> {
    /// Whether printing must end here.
    fn is_full(&mut self) -> bool {
        if let Some((budget, granted)) = &mut self.budget
            && self.out.len() > *granted + BYTES_PER_REQUEST
            && self.stop.is_none()
        {
            self.stop = budget.tick((self.out.len() - *granted) / 4).err();
            *granted = self.out.len();
        }
        self.stop.is_some() || self.out.len() > self.room
    }

    fn put(&mut self, text: impl std::fmt::Display) {
        // Writing to a string cannot fail.
        let _ = write!(self.out, "{text}");
    }

    fn joined<T>(&mut self, ends: [&str; 3], items: impl Iterator<Item = T>, mut each: impl FnMut(&mut Self, T)) {
        let [open, between, close] = ends;
        self.put(open);
        for (index, item) in items.enumerate() {
            if self.is_full() {
                return;
            }
            self.put(if index == 0 { "" } else { between });
            each(self, item);
        }
        self.put(close);
    }

    fn value(&mut self, value: &Value, ty: &Type) {
        match (ty, value) {
            (Type::Bool, _) => self.put(value.int() != 0),
            (Type::State(state), _) => self.put(&state.members[value.int() as usize]),
            // The digits of the least integer are not themselves an integer.
            (_, Value::Int(i64::MIN)) => self.put(format_args!("{} - 1", i64::MIN + 1)),
            (_, Value::Int(number)) => self.put(number),
            (_, Value::Str(text)) => self.string(text),
            (Type::Tuple(fields), _) => {
                self.joined(["(", ", ", ")"], value.items().zip(fields.iter()), |p, (field, ty)| p.value(&field, ty));
            }
            (Type::List(item), Value::Range(range))
                if range.len > LONGEST_LISTED_RANGE && item.settled() == Type::Int =>
            {
                self.put(format_args!("{}..{}", range.start, range.at(range.len - 1)));
                if range.step != 1 {
                    self.put(format_args!(" by {}", range.step));
                }
            }
            (Type::List(item), _) => self.joined(["[", ", ", "]"], value.items(), |p, member| p.value(&member, item)),
            (Type::Set(item), _) => {
                match (self.pictures && item.settled() == Type::cell()).then(|| picture(value)).flatten() {
                    Some(rows) => self.put(format_args!("cells(\"{rows}\")")),
                    None => self.joined(["{", ", ", "}"], value.items(), |p, member| p.value(&member, item)),
                }
            }
            (_, Value::Graph(graph)) => {
                self.put("graph(");
                if graph.vertices().any(|vertex| graph.ends(vertex).next().is_none()) {
                    self.joined(["[", ", ", "], "], graph.vertices(), |p, v| p.value(&Value::Int(v), &Type::Int));
                }
                let cell = Type::cell();
                self.joined(["[", ", ", "])"], graph.edges(), |p, edge| p.value(&edge.into(), &cell));
            }
            _ if value.position().parts().is_empty() => self.put("zero"),
            _ => self.joined(["", " + ", ""], value.position().parts().iter(), Printer::part),
        }
    }

    fn part(&mut self, part: &Part) {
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
