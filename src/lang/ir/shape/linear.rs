//! Affine forms over a state's coordinates and one loop's counter.

use std::ops::{Add, Neg, Sub};

use crate::lang::builtin::Arith;

pub(super) const COORDINATES: usize = 4;
/// The index of the counter among the terms.
pub(super) const COUNTER: usize = COORDINATES;
/// The index of `m` among the terms, where the state is one heap of `2m` or `2m + 1`.
pub(super) const HALF: usize = 0;

/// Arithmetic keeps the terms and the constant of a form below these, so that no product of two forms overflows.
const TERM_LIMIT: i128 = 1 << 16;
const CONSTANT_LIMIT: i128 = 1 << 62;
const SHIFT_LIMIT: i128 = 32;

/// The `constant`, plus each variable times its term.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Linear {
    pub terms: [i128; COORDINATES + 1],
    pub constant: i128,
}

/// The integers from `first` to `last`, both included.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct LinearRange {
    pub first: Linear,
    pub last: Linear,
}

impl Linear {
    pub const ZERO: Linear = Linear { terms: [0; COORDINATES + 1], constant: 0 };

    pub fn constant(constant: i128) -> Linear {
        Linear { constant, ..Linear::ZERO }
    }

    pub fn variable(index: usize) -> Linear {
        Linear { terms: std::array::from_fn(|own| (own == index).into()), constant: 0 }
    }

    pub fn as_constant(self) -> Option<i128> {
        (self.terms == [0; COORDINATES + 1]).then_some(self.constant)
    }

    pub fn plus(self, constant: i128) -> Linear {
        self + Linear::constant(constant)
    }

    pub fn times(self, factor: i128) -> Linear {
        Linear { terms: self.terms.map(|term| term * factor), constant: self.constant * factor }
    }

    /// The quotient, rounded down, if the positive `divisor` divides every term.
    pub fn over(self, divisor: i128) -> Option<Linear> {
        let divides = divisor > 0 && self.terms.iter().all(|term| term % divisor == 0);
        divides.then(|| Linear {
            terms: self.terms.map(|term| term / divisor),
            constant: self.constant.div_euclid(divisor),
        })
    }

    /// This form with `value` in place of the variable at `index`.
    pub fn with(mut self, index: usize, value: Linear) -> Linear {
        let factor = std::mem::take(&mut self.terms[index]);
        self + value.times(factor)
    }

    /// This form with 0 in place of the variable at `index`.
    pub fn without(self, index: usize) -> Linear {
        self.with(index, Linear::ZERO)
    }

    /// The result of `op` on this form and `other`, or `None` if that is not affine or is too large.
    pub fn apply(self, op: Arith, other: Linear) -> Option<Linear> {
        let power = other.as_constant().filter(|shift| (0..SHIFT_LIMIT).contains(shift)).map(|shift| 1 << shift);
        let remainder = |divisor: i128| self.over(divisor).map(|quotient| self - quotient.times(divisor));
        let result = match op {
            Arith::Add => self + other,
            Arith::Subtract => self - other,
            Arith::Multiply => match other.as_constant() {
                Some(factor) => self.times(factor),
                None => other.times(self.as_constant()?),
            },
            Arith::Divide => self.over(other.as_constant()?)?,
            Arith::Remainder => remainder(other.as_constant()?)?,
            Arith::And if other.as_constant() == Some(1) => remainder(2)?,
            Arith::ShiftLeft => self.times(power?),
            Arith::ShiftRight => self.over(power?)?,
            _ => return None,
        };
        let is_small =
            result.terms.iter().all(|term| term.abs() < TERM_LIMIT) && result.constant.abs() < CONSTANT_LIMIT;
        is_small.then_some(result)
    }
}

impl Add for Linear {
    type Output = Linear;

    fn add(self, other: Linear) -> Linear {
        Linear {
            terms: std::array::from_fn(|index| self.terms[index] + other.terms[index]),
            constant: self.constant + other.constant,
        }
    }
}

impl Neg for Linear {
    type Output = Linear;

    fn neg(self) -> Linear {
        self.times(-1)
    }
}

impl Sub for Linear {
    type Output = Linear;

    fn sub(self, other: Linear) -> Linear {
        self + -other
    }
}

impl LinearRange {
    /// The values of `form` as the counter runs through its range, if there is one. Its slope is -1, 0 or 1.
    pub fn swept(form: Linear, counter: Option<LinearRange>) -> LinearRange {
        let counter = counter.unwrap_or_default();
        let [at_first, at_last] = [counter.first, counter.last].map(|end| form.with(COUNTER, end));
        if form.terms[COUNTER] < 0 {
            LinearRange { first: at_last, last: at_first }
        } else {
            LinearRange { first: at_first, last: at_last }
        }
    }
}
