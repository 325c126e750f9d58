//! Affine forms over a state's coordinates and one loop's counter.

use std::ops::{Add, Neg, Sub};

use crate::lang::builtin::Arith;

pub(super) const COORDINATES: usize = 4;
/// The index of the counter among the terms.
pub(super) const COUNTER: usize = COORDINATES;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Linear {
    pub terms: [i128; COORDINATES + 1],
    pub constant: i128,
}

impl Linear {
    pub fn constant(constant: i128) -> Linear {
        Linear { constant, ..Linear::default() }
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

    /// Rounded down, if the positive `divisor` divides every term.
    pub fn over(self, divisor: i128) -> Option<Linear> {
        let divides = divisor > 0 && self.terms.iter().all(|term| term % divisor == 0);
        divides.then(|| Linear {
            terms: self.terms.map(|term| term / divisor),
            constant: self.constant.div_euclid(divisor),
        })
    }

    /// With `value` in place of the variable at `index`.
    pub fn with(mut self, index: usize, value: Linear) -> Linear {
        let factor = std::mem::take(&mut self.terms[index]);
        self + value.times(factor)
    }

    /// `None` if the result is not affine, or is so large that products of two could overflow.
    pub fn apply(self, op: Arith, other: Linear) -> Option<Linear> {
        let power = other.as_constant().filter(|shift| (0..32).contains(shift)).map(|shift| 1 << shift);
        let remainder = |divisor: i128| self.over(divisor).map(|quotient| self - quotient.times(divisor));
        let result = match op {
            Arith::Add => self + other,
            Arith::Subtract => self - other,
            Arith::Multiply => other
                .as_constant()
                .map(|factor| self.times(factor))
                .or_else(|| Some(other.times(self.as_constant()?)))?,
            Arith::Divide => self.over(other.as_constant()?)?,
            Arith::Remainder => remainder(other.as_constant()?)?,
            Arith::And if other.as_constant() == Some(1) => remainder(2)?,
            Arith::ShiftLeft => self.times(power?),
            Arith::ShiftRight => self.over(power?)?,
            _ => return None,
        };
        (result.terms.iter().all(|term| term.abs() < 1 << 16) && result.constant.abs() < 1 << 62).then_some(result)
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
