//! Small expressions of the language, which share their parts.

use crate::lang::builtin::{Arith, Unary};
use crate::lang::runtime::integer::{try_arith, try_unary};

/// Each with its spelling and precedence, or 0 for a call. The plainer come first, since the first that fits wins.
pub(super) const BINARY: [(Arith, &str, u8); 11] = [
    (Arith::Add, "+", 5),
    (Arith::Subtract, "-", 5),
    (Arith::Remainder, "%", 6),
    (Arith::Xor, "xor", 2),
    (Arith::Multiply, "*", 6),
    (Arith::Divide, "/", 6),
    (Arith::Min, "min", 0),
    (Arith::Max, "max", 0),
    (Arith::Or, "|", 1),
    (Arith::And, "&", 3),
    (Arith::Gcd, "gcd", 0),
];

pub(super) const UNARY: [(Unary, &str); 5] = [
    (Unary::TrailingZeros, "trailing_zeros"),
    (Unary::Popcount, "popcount"),
    (Unary::BitLength, "bit_length"),
    (Unary::Isqrt, "isqrt"),
    (Unary::Abs, "abs"),
];

/// An operator is its index in the tables above, and an operand its index in the bank of formulas.
#[derive(Clone, Copy)]
pub(super) enum Formula {
    Variable(usize),
    Constant(i64),
    Unary(usize, usize),
    Binary(usize, usize, usize),
}

impl Formula {
    pub fn at(self, point: &[i64], bank: &[Formula]) -> Option<i64> {
        match self {
            Formula::Variable(index) => Some(point[index]),
            Formula::Constant(value) => Some(value),
            Formula::Unary(op, a) => try_unary(UNARY[op].0, bank[a].at(point, bank)?),
            Formula::Binary(op, a, b) => try_arith(BINARY[op].0, bank[a].at(point, bank)?, bank[b].at(point, bank)?),
        }
    }

    pub fn text(self, names: &[String], bank: &[Formula]) -> String {
        match self {
            Formula::Variable(index) => names[index].clone(),
            Formula::Constant(value) => value.to_string(),
            Formula::Unary(op, a) => format!("{}({})", UNARY[op].1, bank[a].text(names, bank)),
            Formula::Binary(op, a, b) => {
                let (_, word, level) = BINARY[op];
                // Few readers know how the bitwise operators rank, so there everything else gets parentheses.
                let operand = |index: usize, is_left: bool| match bank[index] {
                    Formula::Binary(inner, ..)
                        if level > 0
                            && BINARY[inner].2 > 0
                            && !(inner == op && is_left || level == 5 && BINARY[inner].2 == 6) =>
                    {
                        format!("({})", bank[index].text(names, bank))
                    }
                    formula => formula.text(names, bank),
                };
                let (left, right) = (operand(a, true), operand(b, false));
                if level == 0 { format!("{word}({left}, {right})") } else { format!("{left} {word} {right}") }
            }
        }
    }
}
