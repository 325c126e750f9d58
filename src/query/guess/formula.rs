//! Small integer expressions of the language. They refer to their operands by index, so that they share them.

use crate::lang::builtin::{Arith, Unary};
use crate::lang::runtime::integer::{try_arith, try_unary};

/// How a binary operator is written, as far as that decides where parentheses go.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Notation {
    Call,
    Bitwise,
    Additive,
    Multiplicative,
}

pub(super) struct BinaryOperator {
    pub arith: Arith,
    spelling: &'static str,
    notation: Notation,
}

pub(super) struct UnaryOperator {
    pub unary: Unary,
    spelling: &'static str,
}

/// The plainer operators come first, since the first formula that fits wins.
pub(super) const BINARY: [BinaryOperator; 11] = [
    BinaryOperator { arith: Arith::Add, spelling: "+", notation: Notation::Additive },
    BinaryOperator { arith: Arith::Subtract, spelling: "-", notation: Notation::Additive },
    BinaryOperator { arith: Arith::Remainder, spelling: "%", notation: Notation::Multiplicative },
    BinaryOperator { arith: Arith::Xor, spelling: "xor", notation: Notation::Bitwise },
    BinaryOperator { arith: Arith::Multiply, spelling: "*", notation: Notation::Multiplicative },
    BinaryOperator { arith: Arith::Divide, spelling: "/", notation: Notation::Multiplicative },
    BinaryOperator { arith: Arith::Min, spelling: "min", notation: Notation::Call },
    BinaryOperator { arith: Arith::Max, spelling: "max", notation: Notation::Call },
    BinaryOperator { arith: Arith::Or, spelling: "|", notation: Notation::Bitwise },
    BinaryOperator { arith: Arith::And, spelling: "&", notation: Notation::Bitwise },
    BinaryOperator { arith: Arith::Gcd, spelling: "gcd", notation: Notation::Call },
];

pub(super) const UNARY: [UnaryOperator; 5] = [
    UnaryOperator { unary: Unary::TrailingZeros, spelling: "trailing_zeros" },
    UnaryOperator { unary: Unary::Popcount, spelling: "popcount" },
    UnaryOperator { unary: Unary::BitLength, spelling: "bit_length" },
    UnaryOperator { unary: Unary::Isqrt, spelling: "isqrt" },
    UnaryOperator { unary: Unary::Abs, spelling: "abs" },
];

/// An `op` is an index into [`UNARY`] or [`BINARY`]. An operand is an index into the bank: the formulas kept so far.
#[derive(Clone, Copy)]
pub(super) enum Formula {
    /// The loops' variable with this index.
    Variable(usize),
    Constant(i64),
    Unary {
        op: usize,
        operand: usize,
    },
    Binary {
        op: usize,
        left: usize,
        right: usize,
    },
}

impl Formula {
    /// The value when the variables have the values of `point`, or `None` if an operation fails there.
    pub fn at(self, point: &[i64], bank: &[Formula]) -> Option<i64> {
        match self {
            Formula::Variable(index) => Some(point[index]),
            Formula::Constant(value) => Some(value),
            Formula::Unary { op, operand } => try_unary(UNARY[op].unary, bank[operand].at(point, bank)?),
            Formula::Binary { op, left, right } => {
                try_arith(BINARY[op].arith, bank[left].at(point, bank)?, bank[right].at(point, bank)?)
            }
        }
    }

    /// The source text, with these `names` for the variables.
    pub fn text(self, names: &[String], bank: &[Formula]) -> String {
        match self {
            Formula::Variable(index) => names[index].clone(),
            Formula::Constant(value) => value.to_string(),
            Formula::Unary { op, operand } => format!("{}({})", UNARY[op].spelling, bank[operand].text(names, bank)),
            Formula::Binary { op, left, right } => {
                let BinaryOperator { spelling, notation, .. } = BINARY[op];
                let mut left_text = bank[left].text(names, bank);
                let mut right_text = bank[right].text(names, bank);
                if notation == Notation::Call {
                    return format!("{spelling}({left_text}, {right_text})");
                }
                // Operators group to the left, so `a - b - c` needs no parentheses.
                let is_chain = matches!(bank[left], Formula::Binary { op: inner, .. } if inner == op);
                if !is_chain && bank[left].needs_parentheses_under(notation) {
                    left_text = format!("({left_text})");
                }
                if bank[right].needs_parentheses_under(notation) {
                    right_text = format!("({right_text})");
                }
                format!("{left_text} {spelling} {right_text}")
            }
        }
    }

    /// Few readers know how the bitwise operators rank, so only a product inside a sum relies on precedence.
    fn needs_parentheses_under(self, outer: Notation) -> bool {
        let Formula::Binary { op, .. } = self else { return false };
        match BINARY[op].notation {
            Notation::Call => false,
            Notation::Multiplicative => outer != Notation::Additive,
            Notation::Additive | Notation::Bitwise => true,
        }
    }
}
