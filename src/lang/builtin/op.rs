//! The operations that operators and built-ins stand for.

use crate::lang::value::Type;

/// Two integers to one.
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

/// One integer to another, or to a truth.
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

/// What is made of the items of a comprehension, as they come.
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

/// What needs the rules of a game, and so the engine.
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
}

impl Ask {
    /// Whether it runs the solver, which a game's clauses may not.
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
    /// From its start, end and step.
    Range {
        inclusive: bool,
    },
    Index,
    /// From the list, the start and the end.
    Slice {
        inclusive: bool,
    },
    Join,
    Repeat,
    Len,
    Contains,
    Count,
    /// The items that could be the least or the greatest.
    Extremes,
    /// The last item alone, or none.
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
    /// Of a range of consecutive integers that is longer than this, only the items in some ascending windows.
    /// Any other collection stays whole.
    Within {
        whole_up_to: usize,
    },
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GraphOp {
    New,
    FromAdjacency,
    Vertices,
    Neighbors,
    Edges,
    Degree,
    Bridges,
    Cut,
    Without,
    Component,
    Components,
    Canonical,
    Path,
    Cycle,
    Complete,
    Grid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PositionOp {
    /// Of the arguments.
    Plus,
    /// Of the items of a list.
    Sum,
    Repeat,
    Parts,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Op {
    Arith(Arith),
    Unary(Unary),
    /// In the order of `sort`.
    Compare(Comparison),
    /// Whether the first set lies within the second.
    Subset,
    Sets(SetOp),
    Tuple,
    Field(usize),
    List,
    Set,
    /// A value of this type as source text.
    Print(Type),
    /// Whether a value has no negative number where this type says `nat`.
    Natural(Type),
    /// Raises an error, with a message and a repair.
    Fail,
    Number(NumberOp),
    Lists(ListOp),
    Choice(ChoiceOp),
    Text(TextOp),
    Board(BoardOp),
    Graph(GraphOp),
    Position(PositionOp),
    Ask(Ask),
}
