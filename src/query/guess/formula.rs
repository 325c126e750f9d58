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
    /// What a sentence says, with `_` for the operand.
    words: &'static str,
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
    UnaryOperator {
        unary: Unary::TrailingZeros,
        spelling: "trailing_zeros",
        words: "the number of times that 2 divides _",
    },
    UnaryOperator { unary: Unary::Popcount, spelling: "popcount", words: "the number of ones in _ in binary" },
    UnaryOperator { unary: Unary::BitLength, spelling: "bit_length", words: "the number of binary digits of _" },
    UnaryOperator { unary: Unary::Isqrt, spelling: "isqrt", words: "the whole part of the square root of _" },
    UnaryOperator { unary: Unary::Abs, spelling: "abs", words: "the absolute value of _" },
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

    /// The formula as a sentence would have it. Words have no parentheses, so inner arithmetic stays in symbols.
    pub fn words(self, names: &[String], bank: &[Formula]) -> String {
        let (op, left, right) = match self {
            Formula::Variable(_) | Formula::Constant(_) => return self.text(names, bank),
            Formula::Unary { op, operand } => return UNARY[op].words.replace('_', &bank[operand].text(names, bank)),
            Formula::Binary { op, left, right } => (op, bank[left], bank[right]),
        };
        let (first, second) = (left.text(names, bank), right.text(names, bank));
        match BINARY[op].arith {
            Arith::Remainder => format!("the remainder when {first} is divided by {second}"),
            Arith::Divide => format!("the quotient of {first} by {second}, rounded down"),
            Arith::Xor => format!("the nim-sum of {} and {second}", left.nim_summands(names, bank)),
            Arith::Min => format!("the smaller of {first} and {second}"),
            Arith::Max => format!("the larger of {first} and {second}"),
            Arith::Gcd => format!("the greatest common divisor of {first} and {second}"),
            Arith::Add if matches!(right, Formula::Constant(_)) => {
                format!("{second} more than {}", left.words(names, bank))
            }
            Arith::Subtract if matches!(right, Formula::Constant(_)) => {
                format!("{second} less than {}", left.words(names, bank))
            }
            _ => self.text(names, bank),
        }
    }

    /// `a, b` for `a xor b`, and any other formula as it is.
    fn nim_summands(self, names: &[String], bank: &[Formula]) -> String {
        match self {
            Formula::Binary { op, left, right } if BINARY[op].arith == Arith::Xor => {
                format!("{}, {}", bank[left].nim_summands(names, bank), bank[right].text(names, bank))
            }
            _ => self.text(names, bank),
        }
    }

    /// Whether it is free of the tricks that make a formula short and hide its meaning: masks of bits, a function of
    /// another formula, and an operator that is only there to make a number such as `gcd(n, 4)` or `5 % n`.
    pub fn is_plain(self, bank: &[Formula]) -> bool {
        let is_constant = |operand: usize| matches!(bank[operand], Formula::Constant(_));
        match self {
            Formula::Variable(_) | Formula::Constant(_) => true,
            Formula::Unary { operand, .. } => match bank[operand] {
                Formula::Binary { op, .. } => BINARY[op].notation == Notation::Additive && bank[operand].is_plain(bank),
                inner => matches!(inner, Formula::Variable(_)),
            },
            Formula::Binary { op, left, right } => {
                let is_trick = match BINARY[op].arith {
                    Arith::Or | Arith::And => true,
                    Arith::Xor | Arith::Gcd => is_constant(left) || is_constant(right),
                    Arith::Remainder | Arith::Divide => is_constant(left),
                    _ => false,
                };
                !is_trick && bank[left].is_plain(bank) && bank[right].is_plain(bank)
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
