//! The operators, and how tightly each binds.

use super::ast::{BinaryOp, Relation};

/// The levels of precedence, from the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    /// Looser than every operator: the level of a whole expression.
    Loosest,
    Or,
    And,
    Not,
    Relation,
    Range,
    BitOr,
    Xor,
    BitAnd,
    Shift,
    Sum,
    Product,
    Negate,
    Power,
}

/// An operator that stands between two operands.
#[derive(Clone, Copy)]
pub(super) enum Infix {
    Binary(BinaryOp),
    Relation(Relation),
    Range {
        inclusive: bool,
    },
    /// The `by` that gives a range its step.
    By,
}

impl Infix {
    /// The operator for a `token` that the grammar's rule `infix` has matched.
    pub fn of(token: &str) -> Infix {
        match token {
            "or" => Infix::Binary(BinaryOp::Or),
            "and" => Infix::Binary(BinaryOp::And),
            "==" => Infix::Relation(Relation::Equal),
            "!=" | "≠" => Infix::Relation(Relation::NotEqual),
            "<" => Infix::Relation(Relation::Less),
            "<=" | "≤" => Infix::Relation(Relation::LessOrEqual),
            ">" => Infix::Relation(Relation::Greater),
            ">=" | "≥" => Infix::Relation(Relation::GreaterOrEqual),
            "in" | "∈" => Infix::Relation(Relation::In),
            ".." => Infix::Range { inclusive: true },
            "..<" => Infix::Range { inclusive: false },
            "by" => Infix::By,
            "|" => Infix::Binary(BinaryOp::BitOr),
            "xor" | "⊕" => Infix::Binary(BinaryOp::Xor),
            "&" => Infix::Binary(BinaryOp::BitAnd),
            "<<" => Infix::Binary(BinaryOp::ShiftLeft),
            ">>" => Infix::Binary(BinaryOp::ShiftRight),
            "+" => Infix::Binary(BinaryOp::Add),
            "-" | "−" => Infix::Binary(BinaryOp::Subtract),
            "*" | "×" => Infix::Binary(BinaryOp::Multiply),
            "/" => Infix::Binary(BinaryOp::Divide),
            "%" => Infix::Binary(BinaryOp::Remainder),
            "**" => Infix::Binary(BinaryOp::Power),
            // Any blanks and comments may stand between the two words of `not in`.
            _ if token == "∉" || token.starts_with("not") => Infix::Relation(Relation::NotIn),
            _ => unreachable!("`{token}` is not an operator"),
        }
    }

    pub fn precedence(self) -> Precedence {
        match self {
            Infix::Binary(BinaryOp::Or) => Precedence::Or,
            Infix::Binary(BinaryOp::And) => Precedence::And,
            Infix::Relation(_) => Precedence::Relation,
            Infix::Range { .. } | Infix::By => Precedence::Range,
            Infix::Binary(BinaryOp::BitOr) => Precedence::BitOr,
            Infix::Binary(BinaryOp::Xor) => Precedence::Xor,
            Infix::Binary(BinaryOp::BitAnd) => Precedence::BitAnd,
            Infix::Binary(BinaryOp::ShiftLeft | BinaryOp::ShiftRight) => Precedence::Shift,
            Infix::Binary(BinaryOp::Add | BinaryOp::Subtract) => Precedence::Sum,
            Infix::Binary(BinaryOp::Multiply | BinaryOp::Divide | BinaryOp::Remainder) => Precedence::Product,
            Infix::Binary(BinaryOp::Power) => Precedence::Power,
        }
    }

    /// The right operand takes in the operators that bind tighter than this level. That makes every operator group to
    /// the left, except `**`: `2 ** 3 ** 2` is `2 ** (3 ** 2)`.
    pub fn right_operand_level(self) -> Precedence {
        if let Infix::Binary(BinaryOp::Power) = self { Precedence::Negate } else { self.precedence() }
    }
}
