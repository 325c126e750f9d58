//! The answers of commands, as data that each format of `render` can write.

mod misere;
mod partizan;
mod table;

use crate::analysis::picture::Storyboard;
use crate::analysis::{Basis, Verified};
use crate::base::cache::Inventory;
use crate::base::{Budget, Diagnostic, Limits, Span};
use crate::lang::value::{Position, Type, Value};
use crate::rules::Move;
use crate::rules::hints::Applied;
pub(crate) use crate::solver::Appraisal;
use crate::solver::report::{MethodReport, TableSummary};
use crate::theory::Outcome;
use crate::theory::partizan::Side;
pub(crate) use misere::*;
pub(crate) use partizan::*;
pub(crate) use table::{AnswerTable, Datum, LosingCount, TableEnd};

pub(crate) enum Answer {
    /// The answer to a blank line or a comment.
    Nothing,
    /// A command that changes the session has succeeded.
    Done {
        summary: String,
        notices: Vec<String>,
    },
    /// `eval` of anything but a position.
    Value {
        value: Value,
        ty: Type,
        /// The value as the language would write it.
        source: String,
    },
    Eval {
        subject: SubjectPosition,
        /// One for each part of a sum, and none for a single game.
        parts: Vec<Appraisal>,
    },
    Moves {
        subject: SubjectPosition,
        list: MoveList,
    },
    Strategy(Strategy),
    Solution {
        position: Position,
        /// As [`SubjectPosition::name`].
        name: Position,
        /// A shortest way to a goal, or `None` if no goal can be reached.
        moves: Option<Vec<Move>>,
    },
    Explanation(Box<Explanation>),
    Partizan(Box<PartizanReport>),
    Thermograph(ThermographReport),
    Quotient(Box<QuotientReport>),
    Line(LineOfPlay),
    Table(AnswerTable),
    Plot {
        title: String,
        table: AnswerTable,
        /// The integer in the table that stands for a losing position, if the subject is a question about one.
        losing: Option<i64>,
    },
    Graph(PositionGraph),
    Show(Shown),
    Period(PeriodReport),
    Guess(Guess),
    Check {
        cases: u64,
        counterexample: Option<Counterexample>,
    },
    Verify(Verified),
    Games(Vec<GameListing>),
    /// Help, or the source of a definition.
    Page(String),
    Stats {
        tables: Vec<TableSummary>,
        /// The bytes of memory in use.
        resident: u64,
        /// How many routines have run as machine code.
        compiled: usize,
        cache: Option<Inventory>,
    },
    Settings(Vec<(&'static str, String)>),
    /// The start of a game, which the front end is to play with the user.
    Play(Position),
    Quit,
}

impl Answer {
    /// The budget for writing this answer out, if it was found within these `limits`.
    pub fn writing_budget(&self, limits: &Limits) -> Budget {
        let cells = if let Answer::Table(table) = self { table.cells.len() } else { 0 };
        Budget::for_writing(limits).with_grace_for(cells)
    }

    /// The limit or Ctrl-C that has ended its work, if it holds only what was finished by then.
    pub fn stop(&self) -> Option<&Diagnostic> {
        match self {
            Answer::Table(table) => table.stop(),
            Answer::Quotient(report) => report.stop.as_ref(),
            _ => None,
        }
    }

    /// Whether the answer is a list of moves that stops before the last.
    pub fn is_cut(&self) -> bool {
        if let Answer::Partizan(report) = self {
            return report.is_cut();
        }
        matches!(
            self,
            Answer::Moves { list: MoveList { is_cut: true, .. }, .. }
                | Answer::Strategy(Strategy { is_cut: true, .. })
                | Answer::Line(LineOfPlay { end: LineEnd::Cut, .. })
        )
    }

    /// False for a `check` with a counterexample, and for a `verify` with a wrong hint.
    pub fn passed(&self) -> bool {
        !matches!(self, Answer::Check { counterexample: Some(_), .. } | Answer::Verify(Verified { wrong: Some(_), .. }))
    }
}

/// The position that a command is about.
#[derive(Clone)]
pub(crate) struct SubjectPosition {
    pub position: Position,
    /// What the user calls the position: the call of a named sum that it came from, or else the position itself.
    pub name: Position,
    pub appraisal: Appraisal,
    /// Whether the game has ended here.
    pub is_over: bool,
    /// Whether the appraisal is right only if a `worth` hint is.
    pub rests_on_worth: bool,
}

/// A move, with what the whole position that it leaves is worth.
pub(crate) struct Appraised {
    pub played: Move,
    pub appraisal: Appraisal,
}

/// The moves of one position, in written order.
pub(crate) struct MoveList {
    pub moves: Vec<Appraised>,
    /// The moves that the rules write, but whose target is not a legal position.
    pub dropped: Vec<Move>,
    /// Whether the position has more moves than these.
    pub is_cut: bool,
}

/// How to play in one position.
pub(crate) struct Strategy {
    pub subject: SubjectPosition,
    /// The winning moves.
    pub moves: Vec<Appraised>,
    /// If no move wins, a move that keeps the draw or puts off the loss.
    pub resistance: Option<Appraised>,
    pub basis: Basis,
    /// How many moves to a lost position make no progress, and so are left out.
    pub idle: usize,
    /// How many moves are neither proved to win nor proved not to.
    pub unsettled: usize,
    /// Whether there may be more winning moves than these.
    pub is_cut: bool,
}

/// The reasons for the value of a position.
pub(crate) struct Explanation {
    pub strategy: Strategy,
    pub parts: Vec<Appraisal>,
    pub options: MoveList,
    /// The appraisal of what the first winning move leaves of its part.
    pub left: Option<Appraisal>,
    pub misere: Option<MisereReason>,
    pub hints: Vec<Applied>,
    /// For each game, how its values are found.
    pub methods: Vec<MethodReport>,
}

/// Why a [`LineOfPlay`] has no more moves.
#[derive(Clone, Copy)]
pub(crate) enum LineEnd {
    /// The game is over, with this outcome for the player who is then to move.
    Over(Outcome),
    /// A drawn game has come back to an earlier position.
    Repeats,
    /// The game goes on, but the line is too long.
    Cut,
}

/// A game in which both players play their best.
pub(crate) struct LineOfPlay {
    pub subject: SubjectPosition,
    /// The two players' moves in turn. [`replay`] finds the positions between them.
    pub moves: Vec<Move>,
    pub end: LineEnd,
    pub basis: Basis,
    /// The start, and what each move leaves. `None` if they are not drawn.
    pub storyboard: Option<Storyboard>,
}

impl LineOfPlay {
    /// The storyboard, if it has more to show than the names of the positions.
    pub fn pictures(&self) -> Option<&Storyboard> {
        self.storyboard.as_ref().filter(|storyboard| storyboard.has_picture())
    }
}

/// Plays the `moves` in turn from `start`, and yields each with the position that it is made in.
///
/// Answers do not keep those positions, since in a long sum every one of them is as long as the sum.
pub(crate) fn replay<'a>(start: &Position, moves: &'a [Move]) -> impl Iterator<Item = (Position, &'a Move)> + use<'a> {
    moves.iter().scan(start.clone(), |at, played| {
        let next = played.after(at);
        Some((std::mem::replace(at, next), played))
    })
}

/// A position of a [`PositionGraph`].
pub(crate) struct GraphNode {
    pub position: Position,
    pub standing: Standing,
    /// Whether the position has moves that lie past the depth limit.
    pub is_cut: bool,
}

/// What is known of a position of either kind. All those of one graph are of the kind of its first.
pub(crate) enum Standing {
    Impartial(Appraisal),
    Partizan(Verdict),
}

impl Standing {
    /// The outcome for a `mover`, who need not be named in an impartial position.
    pub fn outcome(&self, mover: Option<Side>) -> Outcome {
        match self {
            Standing::Impartial(appraisal) => appraisal.outcome,
            Standing::Partizan(verdict) => verdict.outcomes[mover.unwrap_or(Side::Left) as usize],
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ArrowKind {
    Plain,
    Winning,
    /// The move reaches a lost position, but makes no progress.
    Idle,
}

/// A move of a [`PositionGraph`], whose ends are indexes into its vertices.
pub(crate) struct Arrow {
    pub from: usize,
    pub to: usize,
    pub label: Value,
    pub kind: ArrowKind,
    /// `None` in an impartial graph.
    pub mover: Option<Side>,
}

pub(crate) struct PositionGraph {
    /// Whether it is small enough for a picture.
    pub can_be_drawn: bool,
    pub name: Position,
    /// The first is the position that was asked about.
    pub vertices: Vec<GraphNode>,
    pub arrows: Vec<Arrow>,
    /// A scene for each vertex. `None` if they are not drawn.
    pub storyboard: Option<Storyboard>,
}

/// The answer to `show`.
pub(crate) struct Shown {
    /// As [`SubjectPosition::name`].
    pub name: Position,
    /// It has one scene.
    pub storyboard: Storyboard,
}

/// The answer to `period`.
pub(crate) struct PeriodReport {
    /// The name of the loop's variable, which runs from `first` to `last`.
    pub name: String,
    pub first: i64,
    pub last: i64,
    /// The type of the terms, which is a scalar.
    pub ty: Type,
    pub found: Option<FoundPeriod>,
}

/// `value(n + length) == value(n) + gain` for every `n` from `start` on, where `n` is the loop's variable.
pub(crate) struct FoundPeriod {
    pub start: i64,
    pub length: i64,
    pub gain: i64,
    /// The first few `n` before the start whose values do not follow the period.
    pub exceptions: Vec<i64>,
    pub exception_count: usize,
    /// The terms of one period, from its start.
    pub cycle: Vec<i64>,
    /// `None` if the period is only observed.
    pub proof: Option<PeriodProof>,
}

#[derive(Clone, Copy)]
pub(crate) struct PeriodProof {
    pub theorem: &'static str,
    /// The last `n` whose value the theorem needs.
    pub up_to: i64,
}

/// The answer to `guess`.
pub(crate) struct Guess {
    /// The best first. There is none if nothing fits.
    pub conjectures: Vec<Conjecture>,
    pub sought: Sought,
    /// How many of the `cases` a pattern was fitted on. The rest tested it.
    pub fitted: usize,
    pub cases: usize,
}

/// What `guess` looks for a pattern in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sought {
    Numbers,
    ValuesOrLosses,
    Losses,
}

pub(crate) struct Conjecture {
    pub formula: String,
    /// True if the formula is for the values, and false if it is a test for the losing positions.
    pub is_of_values: bool,
    /// The conjecture as a sentence, with no capital and no full stop.
    pub words: String,
    /// The formula as a condition for `check`.
    pub claim: String,
    /// The user's steps with longer ranges, on which to check the claim.
    pub further: String,
    /// False if it is about losing positions, and the cases that tested it hold none.
    pub is_confirmed: bool,
}

impl Conjecture {
    /// The command that tests it further.
    pub fn check(&self) -> String {
        format!("check {} {}", self.claim, self.further)
    }
}

/// The first case in which the condition of a `check` is false.
pub(crate) struct Counterexample {
    pub bindings: Vec<(String, Datum)>,
    /// The part of the condition that is false.
    pub span: Span,
    /// The values of the left and the right side, if that part is a comparison.
    pub sides: Vec<Datum>,
    pub difference: Option<ListDifference>,
}

/// The first place at which the two lists of a comparison differ.
pub(crate) struct ListDifference {
    pub index: i64,
    /// The item of each list there, or `None` for a list that has ended.
    pub items: [Option<Datum>; 2],
}

/// One game in the answer to `games`.
pub(crate) struct GameListing {
    pub name: String,
    pub heading: String,
    pub about: String,
    pub file: String,
}
