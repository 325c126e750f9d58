//! The operations that operators and built-ins are lowered to. `lang::runtime` implements them.
//!
//! A variant that has no comment does what the built-in or the operator of its name does.

use std::sync::Arc;

use crate::lang::data::DataFile;
use crate::lang::value::Type;
use crate::theory::partizan::Side;

/// An operation from two integers to an integer. `And`, `Or` and `Xor` are bitwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Arith {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    Min,
    Max,
    Gcd,
    Lcm,
    NimMultiply,
}

/// An operation from one integer to an integer or a `bool`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Unary {
    Negate,
    Abs,
    Sign,
    Isqrt,
    IsSquare,
    IsPrime,
    Popcount,
    BitLength,
    TrailingZeros,
    /// Numbers 0, -1, 1, -2, … as 0, 1, 2, 3, …, so that they can index a grid. It wraps around, and is one to one.
    Zigzag,
    Unzigzag,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Comparison {
    /// Whether the comparison is true of two values that stand in this `order`.
    pub fn holds(self, order: std::cmp::Ordering) -> bool {
        match self {
            Comparison::Equal => order.is_eq(),
            Comparison::NotEqual => order.is_ne(),
            Comparison::Less => order.is_lt(),
            Comparison::LessOrEqual => order.is_le(),
            Comparison::Greater => order.is_gt(),
            Comparison::GreaterOrEqual => order.is_ge(),
        }
    }

    pub fn negated(self) -> Comparison {
        match self {
            Comparison::Equal => Comparison::NotEqual,
            Comparison::NotEqual => Comparison::Equal,
            Comparison::Less => Comparison::GreaterOrEqual,
            Comparison::LessOrEqual => Comparison::Greater,
            Comparison::Greater => Comparison::LessOrEqual,
            Comparison::GreaterOrEqual => Comparison::Less,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SetOp {
    Union,
    Intersection,
    Difference,
    SymmetricDifference,
}

/// How the items of a comprehension are combined into one value, one at a time as they are yielded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fold {
    List,
    Set,
    /// Combines integers, starting from the given one.
    Reduce(Arith, i64),
    All,
    Any,
    First,
    Last,
    Min,
    Max,
}

impl Fold {
    /// Whether one item can decide it, so that the later ones are not computed.
    pub fn may_stop_early(self) -> bool {
        matches!(self, Fold::All | Fold::Any | Fold::First)
    }
}

/// An operation on a position that needs the rules of its game, so the interpreter hands it to its host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Ask {
    Options,
    Moves,
    Over,
    /// Why the position is illegal, or `""`.
    Fault,
    Grundy,
    Finite,
    Outcome,
    Wins,
    Loses,
    WinningMoves,
    Remoteness,
    Solvable,
    Distance,
    Value,
    Winner,
    Genus,
    MisereForm,
    Tame,
    /// As `Loses`, for the command `losing`. It counts the positions that are not lost, and is true if it has failed.
    Screen,
}

impl Ask {
    /// Whether the operation runs the solver, which a game's clauses may not do.
    pub fn is_question(self) -> bool {
        !matches!(self, Ask::Options | Ask::Moves | Ask::Over | Ask::Fault)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NumberOp {
    Divisors,
    Factors,
    Primes,
    Digits,
    Mex,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ListOp {
    /// Makes a range from its start, end and step.
    Range {
        inclusive: bool,
    },
    Index,
    /// Takes the list, the start and the end.
    Slice {
        inclusive: bool,
    },
    /// `xs + ys`.
    Join,
    /// `xs * n`.
    Repeat,
    Len,
    Contains,
    Count,
    /// Narrows a collection to the items that could be its least or its greatest.
    Extremes,
    /// Narrows a collection to its last item, if it has one.
    Tail,
    ToList,
    ToSet,
    Sort,
    Reverse,
    Flatten,
    Enumerate,
    Zip,
    Put,
    RemoveAt,
    Insert,
    IndexOf,
    /// Narrows a range of consecutive integers to its items in some ascending windows, if it is longer than
    /// `whole_up_to`. Any other collection stays whole.
    Within {
        whole_up_to: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MapOp {
    /// Makes a map of a list of pairs.
    New,
    /// The list of its pairs, which is how a map is walked.
    Entries,
    Len,
    /// `k in m`, with the map first.
    Has,
    /// With the value for a key that is missing.
    Get,
    Put,
    /// `m - keys`.
    Without,
    Keys,
    Values,
    Group,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ChoiceOp {
    Choose,
    Subsets,
    Cartesian,
    Partitions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TextOp {
    /// `int(s)`.
    Parse,
    Join,
    Split,
    Replace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BoardOp {
    Rect,
    Cells,
    Shift,
    Transpose,
    Trim,
    Components,
    Canonical,
    CanonicalUpright,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GraphOp {
    /// `graph(…)`.
    New,
    FromAdjacency,
    Vertices,
    Neighbors,
    Edges,
    Degree,
    Bridges,
    Cut,
    /// `g - vertices`.
    Without,
    Component,
    Components,
    Canonical,
    /// `canonical(g, marks)`.
    CanonicalMarked,
    FromGraph6,
    ToGraph6,
    Path,
    Cycle,
    Complete,
    Grid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PositionOp {
    /// The sum of the arguments.
    Plus,
    /// The sum of the items of a list.
    Sum,
    /// `p * n`.
    Repeat,
    Parts,
    Negate,
}

/// An operation that takes or gives partizan values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FormOp {
    FromInt,
    /// `value(text)`.
    Parse,
    /// `str(v)`.
    Text,
    Add,
    Subtract,
    Negate,
    /// `v * n`.
    Times,
    /// The sum of the items of a collection.
    Sum,
    /// `a <= b`, in the order of games.
    AtMost,
    /// The item of a collection that this side likes at least as much as every other.
    Best(Side),
    /// `form(lefts, rights)`.
    New,
    Options(Side),
    Confused,
    IsNumber,
    Birthday,
    Stop(Side),
    Mean,
    Temperature,
    Cool,
    Heat,
    Reduced,
    AtomicWeight,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Op {
    Arith(Arith),
    Unary(Unary),
    /// Compares two values in the order of `sort`.
    Compare(Comparison),
    /// Whether the first set lies within the second.
    Subset,
    Sets(SetOp),
    /// Makes a tuple of the arguments.
    Tuple,
    /// Reads this field of a tuple.
    Field(usize),
    /// Makes a list of the arguments.
    List,
    /// Makes a set of the arguments.
    Set,
    /// Prints a value of this type as source text.
    Print(Type),
    /// Whether a value has no negative number where this type says `nat`.
    Natural(Type),
    /// Raises an error, with a message and a repair.
    Fail,
    Number(NumberOp),
    Lists(ListOp),
    Map(MapOp),
    /// `m[k]`, with the type of the keys for its error.
    Lookup(Type),
    /// The value in the file of a `data` declaration.
    Data(Arc<DataFile>),
    Choice(ChoiceOp),
    Text(TextOp),
    Board(BoardOp),
    Graph(GraphOp),
    Position(PositionOp),
    Form(FormOp),
    Ask(Ask),
}
