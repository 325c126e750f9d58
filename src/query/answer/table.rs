//! The rows that `table`, `losing` and `plot` answer with.

use std::ops::Range;

use crate::base::{Budget, Diagnostic, Result};
use crate::lang::value::{OUTCOME, Type, Value, print};
use crate::theory::GrundyValue;
use crate::theory::partizan::Form;

/// One cell of a table.
#[derive(Clone, PartialEq)]
pub(crate) enum Datum {
    Int(i64),
    /// The Grundy value of a position.
    Grundy(GrundyValue),
    /// There is nothing to say here, as of a period that does not show.
    Missing,
    /// Boxed, so that the cells of a long table of numbers stay small.
    Other(Box<TypedValue>),
}

/// A value with its type, without which a boolean or a named state could not be printed.
#[derive(Clone, PartialEq)]
pub(crate) struct TypedValue {
    pub value: Value,
    pub ty: Type,
}

impl Datum {
    pub fn new(value: Value, ty: &Type) -> Datum {
        if *ty == Type::Int {
            Datum::Int(value.int())
        } else {
            Datum::Other(Box::new(TypedValue { value, ty: ty.clone() }))
        }
    }

    /// Whether the cell is a number, or the finite value of a position.
    pub fn is_integer(&self) -> bool {
        matches!(self, Datum::Int(_) | Datum::Grundy(GrundyValue::Finite(_)))
    }

    /// Whether the cell is the value of a losing position. The plain number 0 is not.
    pub fn is_losing(&self) -> bool {
        matches!(self, Datum::Grundy(GrundyValue::Finite(0)))
    }

    /// The partizan value in the cell, if it is one.
    pub fn form(&self) -> Option<&Form> {
        if let Datum::Other(other) = self
            && other.ty == Type::Form
        {
            Some(other.value.form())
        } else {
            None
        }
    }

    /// The exact text, however long.
    pub fn source(&self, budget: &Budget) -> Result<String> {
        if let Datum::Other(other) = self {
            return print::source(&other.value, &other.ty, budget);
        }
        let text = self.brief(0);
        budget.tick(4 + text.len() / 4)?;
        Ok(text)
    }

    /// A text for reading, cut to about `width` characters. A number is never cut.
    pub fn brief(&self, width: usize) -> String {
        match self {
            Datum::Int(number) => number.to_string(),
            Datum::Grundy(value) => value.to_string(),
            Datum::Missing => "none".to_owned(),
            Datum::Other(other) if other.ty == Type::Form => other.value.form().brief(width),
            Datum::Other(other) => print::brief(&other.value, &other.ty, width),
        }
    }
}

/// The answer to `table`, `print` or `losing`, or one chunk of that answer.
#[derive(Clone)]
pub(crate) struct AnswerTable {
    /// The names that the loops bind. For `table` a last column follows, named "value".
    pub columns: Vec<String>,
    /// How many of the columns each loop binds. With no loop, each row is shown by itself.
    pub loops: Vec<usize>,
    /// The cells, row after row.
    pub cells: Vec<Datum>,
    pub rows: usize,
    /// Whether its text is one bare line for each row, as `print` wants.
    pub is_bare: bool,
    /// `None` unless the command is `losing`.
    pub losing: Option<LosingCount>,
    /// Whether a reader is shown who wins in place of the values. Those of a game with `draw if` are mostly infinite.
    pub shows_outcomes: bool,
    /// How many rows the earlier chunks had.
    pub rows_before: usize,
    pub end: TableEnd,
}

/// How many positions `losing` has tried so far, and how many of them are lost.
#[derive(Clone, Copy, Default)]
pub(crate) struct LosingCount {
    pub lost: u64,
    pub tried: u64,
}

/// What comes after the rows of an [`AnswerTable`].
#[derive(Clone)]
pub(crate) enum TableEnd {
    /// A further chunk.
    More,
    Complete,
    /// A limit or Ctrl-C has ended the work. The rows are those that were finished.
    Stopped(Diagnostic),
}

impl AnswerTable {
    /// A table with these `columns`, and no row yet.
    pub fn new(columns: Vec<String>, loops: Vec<usize>) -> AnswerTable {
        AnswerTable {
            columns,
            loops,
            cells: vec![],
            rows: 0,
            is_bare: false,
            losing: None,
            rows_before: 0,
            shows_outcomes: false,
            end: TableEnd::More,
        }
    }

    /// A table with more rows is laid out in chunks, so that the layout takes bounded memory.
    pub const CHUNK_ROWS: usize = 100_000;

    /// Whether the table has a value for each case of two loops, with one name each.
    pub fn is_array(&self) -> bool {
        self.loops == [1, 1] && self.losing.is_none()
    }

    /// Whether the table is over one name or two, and holds only integers, as a b-file does.
    pub fn is_sequence(&self) -> bool {
        (self.loops == [1] || self.is_array()) && self.cells.iter().all(Datum::is_integer)
    }

    /// Whether no chunk has come before this one.
    pub fn is_first(&self) -> bool {
        self.rows_before == 0
    }

    /// The limit or Ctrl-C that has kept the table from being complete, if any.
    pub fn stop(&self) -> Option<&Diagnostic> {
        if let TableEnd::Stopped(stop) = &self.end { Some(stop) } else { None }
    }

    /// Adds a row, whose `cells` are left empty.
    pub fn add_row(&mut self, cells: &mut Vec<Datum>) {
        self.cells.append(cells);
        self.rows += 1;
    }

    pub fn row(&self, index: usize) -> &[Datum] {
        &self.cells[index * self.columns.len()..][..self.columns.len()]
    }

    pub fn rows(&self) -> impl Iterator<Item = &[Datum]> + Clone {
        (0..self.rows).map(|index| self.row(index))
    }

    /// Whether a chunk cannot end until the row after it is known. Only that row shows where a line of a grid ends, or
    /// that a losing position needs a comma after it.
    pub fn needs_next_row(&self) -> bool {
        self.loops.len() == 2 || self.losing.is_some()
    }

    /// Whether a chunk may end before the row `next`, which has this `index`.
    ///
    /// A table over two loops is shown as a grid, so its chunks end only where the outer loop moves on.
    pub fn may_end_before(&self, index: usize, next: &[Datum]) -> bool {
        match (&self.loops[..], self.losing) {
            (&[outer, _], None) if outer > 0 => self.row(index - 1)[..outer] != next[..outer],
            _ => true,
        }
    }

    /// A copy of these `rows`, as a chunk.
    pub fn chunk(&self, rows: Range<usize>) -> AnswerTable {
        let width = self.columns.len();
        AnswerTable {
            columns: self.columns.clone(),
            loops: self.loops.clone(),
            cells: self.cells[rows.start * width..rows.end * width].to_vec(),
            rows: rows.len(),
            is_bare: self.is_bare,
            losing: self.losing,
            shows_outcomes: self.shows_outcomes,
            rows_before: self.rows_before + rows.start,
            end: if rows.end == self.rows { self.end.clone() } else { TableEnd::More },
        }
    }

    pub fn without_last_column(mut self) -> AnswerTable {
        self.cells = self.rows().flat_map(|row| &row[..row.len() - 1]).cloned().collect();
        self.columns.pop();
        self
    }

    /// A copy with the outcome of each position in place of its value.
    pub fn of_outcomes(&self, budget: &Budget) -> Result<AnswerTable> {
        budget.reserve(self.cells.len().saturating_mul(size_of::<Datum>() + size_of::<TypedValue>()))?;
        let mut table = AnswerTable { shows_outcomes: false, ..self.clone() };
        for cell in &mut table.cells {
            if let Datum::Grundy(value) = cell {
                *cell = Datum::new(Value::Int(value.outcome() as i64), &Type::State(OUTCOME.clone()));
            }
        }
        Ok(table)
    }

    /// Moves all the rows out, as a chunk. Rows that are added afterwards make the next chunk.
    pub fn take_chunk(&mut self) -> AnswerTable {
        let cells = std::mem::take(&mut self.cells);
        let chunk = AnswerTable { cells, ..self.clone() };
        self.rows_before += self.rows;
        self.rows = 0;
        chunk
    }
}
