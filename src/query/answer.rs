//! What commands answer.

use std::ops::Range;

use crate::analysis::{Basis, Verified};
use crate::base::{Budget, Diagnostic, Limits, Span};
use crate::lang::value::{Position, Type, Value};
use crate::rules::Move;
use crate::rules::hints::Applied;
pub(crate) use crate::solver::Appraisal;
use crate::solver::report::{MethodReport, TableSummary};
use crate::theory::{GrundyValue, Outcome};

pub(crate) enum Answer {
    /// To a blank line or a comment.
    Nothing,
    Done {
        summary: String,
        notices: Vec<String>,
    },
    Value {
        value: Value,
        ty: Type,
        source: String,
    },
    Eval {
        subject: Subject,
        parts: Vec<Appraisal>,
    },
    Moves {
        subject: Subject,
        moves: Vec<Appraised>,
        dropped: Vec<Move>,
        is_cut: bool,
    },
    Strategy(Strategy),
    Solution {
        position: Position,
        name: Position,
        moves: Option<Vec<Move>>,
    },
    Explanation(Box<Explanation>),
    Line(Line),
    Table(Table),
    Plot {
        title: String,
        table: Table,
        /// The integer in the table that stands for a losing position, if the subject is a question about one.
        losing: Option<i64>,
    },
    Graph(PositionGraph),
    Period(PeriodReport),
    Guess(Conjecture),
    Check {
        cases: u64,
        counterexample: Option<Counterexample>,
    },
    Verify(Verified),
    Games(Vec<Listed>),
    /// Help, or the source of a definition.
    Page(String),
    Stats {
        tables: Vec<TableSummary>,
        resident: u64,
        /// How many routines have run as machine code.
        compiled: usize,
    },
    Settings(Vec<(&'static str, String)>),
    /// For the front end to carry out.
    Play(Subject),
    Quit,
}

impl Answer {
    /// The budget for writing it out, if it was found within these `limits`.
    pub fn writing_budget(&self, limits: &Limits) -> Budget {
        let cells = if let Answer::Table(table) = self { table.cells.len() } else { 0 };
        Budget::for_writing(limits).with_grace_for(cells)
    }

    /// Whether it is a list of moves that stops before the last.
    pub fn is_cut(&self) -> bool {
        matches!(
            self,
            Answer::Moves { is_cut: true, .. }
                | Answer::Strategy(Strategy { is_cut: true, .. })
                | Answer::Line(Line { end: LineEnd::Cut, .. })
        )
    }

    pub fn passed(&self) -> bool {
        !matches!(self, Answer::Check { counterexample: Some(_), .. } | Answer::Verify(Verified { wrong: Some(_), .. }))
    }
}

/// The position that a command is about.
#[derive(Clone)]
pub(crate) struct Subject {
    pub position: Position,
    /// The call of a named sum that it came from, or else the position itself.
    pub name: Position,
    pub appraisal: Appraisal,
    pub is_over: bool,
    pub rests_on_worth: bool,
}

/// A move, with what the whole position that it leaves is worth.
pub(crate) struct Appraised {
    pub played: Move,
    pub appraisal: Appraisal,
}

pub(crate) struct Strategy {
    pub subject: Subject,
    pub moves: Vec<Appraised>,
    /// When there is no winning move: one that holds out.
    pub resistance: Option<Appraised>,
    pub basis: Basis,
    /// How many moves to a lost position make no progress, and so are left out.
    pub idle: usize,
    pub is_cut: bool,
}

pub(crate) struct Explanation {
    pub strategy: Strategy,
    pub parts: Vec<Appraisal>,
    pub moves: Vec<Appraised>,
    pub dropped: Vec<Move>,
    pub is_cut: bool,
    /// What the first winning move leaves of its part.
    pub left: Option<Appraisal>,
    pub hints: Vec<Applied>,
    /// For each game, how its values are found.
    pub methods: Vec<MethodReport>,
}

#[derive(Clone, Copy)]
pub(crate) enum LineEnd {
    /// With the outcome for the player who is then to move.
    Over(Outcome),
    Repeats,
    Cut,
}

pub(crate) struct Line {
    pub subject: Subject,
    /// In turn; see [`replay`].
    pub moves: Vec<Move>,
    pub end: LineEnd,
    pub basis: Basis,
}

/// Each of the `moves`, which are made in turn from `start`, after the position that it is made in. Those positions are
/// not kept, since every one of a long sum is as long.
pub(crate) fn replay<'a>(start: &Position, moves: &'a [Move]) -> impl Iterator<Item = (Position, &'a Move)> + use<'a> {
    moves.iter().scan(start.clone(), |at, played| {
        let next = played.after(at);
        Some((std::mem::replace(at, next), played))
    })
}

pub(crate) struct Vertex {
    pub position: Position,
    pub appraisal: Appraisal,
    /// Whether it has moves that lie past the depth limit.
    pub is_cut: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ArrowKind {
    Plain,
    Winning,
    /// It reaches a lost position, but makes no progress.
    Idle,
}

pub(crate) struct Arrow {
    pub from: usize,
    pub to: usize,
    pub label: Value,
    pub kind: ArrowKind,
}

pub(crate) struct PositionGraph {
    pub name: Position,
    /// The root first.
    pub vertices: Vec<Vertex>,
    pub arrows: Vec<Arrow>,
}

/// One cell of a table.
#[derive(Clone, PartialEq)]
pub(crate) enum Datum {
    Int(i64),
    /// That of a position.
    Worth(GrundyValue),
    Other(Box<(Value, Type)>),
}

impl Datum {
    /// Whether it is a number, or the finite value of a position.
    pub fn is_integer(&self) -> bool {
        matches!(self, Datum::Int(_) | Datum::Worth(GrundyValue::Finite(_)))
    }

    pub fn new(value: Value, ty: &Type) -> Datum {
        if *ty == Type::Int { Datum::Int(value.int()) } else { Datum::Other(Box::new((value, ty.clone()))) }
    }
}

/// The answer to `table` or `losing`, or one piece of it.
#[derive(Clone)]
pub(crate) struct Table {
    /// The names that the loops bind, and then for `table` "value".
    pub columns: Vec<String>,
    /// How many of the columns each loop binds.
    pub loops: Vec<usize>,
    /// Row after row.
    pub cells: Vec<Datum>,
    pub rows: usize,
    /// For `losing`: how many bindings lose, and how many were tried.
    pub losing: Option<(u64, u64)>,
    /// How many rows the earlier pieces had.
    pub rows_before: usize,
    pub end: TableEnd,
}

/// What comes after the rows of a [`Table`].
#[derive(Clone)]
pub(crate) enum TableEnd {
    /// A further piece.
    More,
    Complete,
    /// A limit or Ctrl-C has ended the work. The rows are those that it had finished.
    Stopped(Diagnostic),
}

impl Table {
    /// A longer table is laid out in pieces, so that this takes bounded memory.
    pub const PIECE_ROWS: usize = 100_000;

    /// Whether it is over one name, and holds only integers.
    pub fn is_sequence(&self) -> bool {
        self.loops == [1] && self.cells.iter().all(Datum::is_integer)
    }

    pub fn is_first(&self) -> bool {
        self.rows_before == 0
    }

    /// What has kept it from being complete, if anything has.
    pub fn stop(&self) -> Option<&Diagnostic> {
        if let TableEnd::Stopped(stop) = &self.end { Some(stop) } else { None }
    }

    pub fn row(&self, index: usize) -> &[Datum] {
        &self.cells[index * self.columns.len()..][..self.columns.len()]
    }

    /// Whether a piece may end before the row `next`, at this `index`. That of a grid ends where a line of it does.
    pub fn may_end_before(&self, index: usize, next: &[Datum]) -> bool {
        match (&self.loops[..], self.losing) {
            (&[outer, _], None) if outer > 0 => self.row(index - 1)[..outer] != next[..outer],
            _ => true,
        }
    }

    /// The piece with these `rows`.
    pub fn piece(&self, rows: Range<usize>) -> Table {
        let width = self.columns.len();
        Table {
            columns: self.columns.clone(),
            loops: self.loops.clone(),
            cells: self.cells[rows.start * width..rows.end * width].to_vec(),
            rows: rows.len(),
            losing: self.losing,
            rows_before: self.rows_before + rows.start,
            end: if rows.end == self.rows { self.end.clone() } else { TableEnd::More },
        }
    }

    pub fn rows(&self) -> impl Iterator<Item = &[Datum]> + Clone {
        (0..self.rows).map(|index| self.row(index))
    }
}

pub(crate) struct PeriodReport {
    /// The loop's variable, and the ends of its range.
    pub name: String,
    pub first: i64,
    pub last: i64,
    pub found: Option<FoundPeriod>,
}

pub(crate) struct FoundPeriod {
    pub start: i64,
    pub length: i64,
    pub gain: i64,
    /// The first few exceptions, and the first few values of one period.
    pub exceptions: Vec<i64>,
    pub values: Vec<i64>,
    pub is_cut: bool,
    pub exception_count: usize,
    /// The theorem, and the last value that it needs. `None` if the period is only observed.
    pub proof: Option<(&'static str, i64)>,
}

pub(crate) struct Conjecture {
    pub formula: Option<String>,
    /// Whether it is for the values, or only for the losing positions.
    pub is_of_values: bool,
    /// The formula as a condition, and steps that go further than those that were given.
    pub claim: Option<String>,
    pub further: String,
    pub fitted: usize,
    pub cases: usize,
}

pub(crate) struct Counterexample {
    pub bindings: Vec<(String, Datum)>,
    /// The part of the condition that is false.
    pub span: Span,
    /// The text and the value of each side of the comparison, if it is one.
    pub sides: Vec<(String, Datum)>,
    /// For two lists: the first index at which they differ, and the item of each there, if it has one.
    pub difference: Option<(usize, [Option<Datum>; 2])>,
}

/// A game, for `games`.
pub(crate) struct Listed {
    pub name: String,
    pub heading: String,
    pub about: String,
    pub file: String,
}
