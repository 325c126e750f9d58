//! A number plus a multiple of up plus a nimber. Such values add and compare by their three parts, so their options are
//! needed only beside a game of another kind.

use std::fmt;

use super::dyadic::Dyadic;
use super::side::Side;
use crate::base::{Cause, Diagnostic, Result};
use crate::theory::Nimber;

/// Its derived order is one fixed order, and not that of games.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Triple {
    pub number: Dyadic,
    /// Negative for downs. It is never `i64::MIN`.
    pub ups: i64,
    pub star: Nimber,
}

pub(super) fn overflow(what: &str) -> Diagnostic {
    Diagnostic::runtime(format!("overflow: {what} does not fit 64 bits")).because(Cause::Overflow)
}

/// A count of ups that was computed with a check for overflow.
pub(super) fn checked_ups(ups: Option<i64>) -> Result<i64> {
    ups.filter(|&ups| ups != i64::MIN).ok_or_else(|| overflow("the number of ups in this value"))
}

/// Whether so many `ups` and a nimber of this size are together at least 0. Only ↑* is confused with 0 despite an up.
#[inline(always)]
pub(super) fn is_at_least_zero(ups: i64, star: Nimber) -> bool {
    ups > 1 || ups == 1 && star != 1 || ups == 0 && star == 0
}

impl From<Dyadic> for Triple {
    fn from(number: Dyadic) -> Triple {
        Triple { number, ups: 0, star: 0 }
    }
}

impl Triple {
    pub fn infinitesimal(ups: i64, star: Nimber) -> Triple {
        Triple { number: Dyadic::ZERO, ups, star }
    }

    pub fn is_number(&self) -> bool {
        self.ups == 0 && self.star == 0
    }

    pub fn negated(&self) -> Triple {
        Triple { number: -&self.number, ups: -self.ups, star: self.star }
    }

    pub fn plus(&self, other: &Triple) -> Result<Triple> {
        let ups = checked_ups(self.ups.checked_add(other.ups))?;
        Ok(Triple { number: &self.number + &other.number, ups, star: self.star ^ other.star })
    }

    /// The same number with another infinitesimal.
    pub(super) fn with(&self, ups: i64, star: Nimber) -> Triple {
        Triple { number: self.number.clone(), ups, star }
    }

    /// The options of its canonical form for one `side`.
    pub fn options(&self, side: Side) -> Box<dyn Iterator<Item = Triple> + '_> {
        let favour = if side == Side::Left { 1 } else { -1 };
        let options = match (self.ups * favour, self.star) {
            (0, 0) if self.number.is_integer() && self.number.times(favour) <= Dyadic::ZERO => vec![],
            (0, 0) => vec![(&self.number - &Dyadic::unit(self.number.exponent()).times(favour)).into()],
            (0, star) => return Box::new((0..star).map(|less| self.with(0, less))),
            // ↑* is {0, *|0}, and any other k↑ + *m is {0|(k - 1)↑ + *m + *}.
            (1, 1) => vec![self.with(0, 0), self.with(0, 1)],
            (1.., _) => vec![self.with(0, 0)],
            (..0, star) => vec![self.with(self.ups + favour, star ^ 1)],
        };
        Box::new(options.into_iter())
    }

    pub fn birthday(&self) -> Dyadic {
        let whole = self.number.abs().floor();
        let of_number = if self.number.is_integer() { 0 } else { 1 + self.number.exponent() };
        // Each move of the player whom the ups do not favour takes one away, and adds a star.
        let ups = self.ups.unsigned_abs();
        let last_star = if ups == 0 { self.star } else { (self.star ^ (ups & 1)).max(1) };
        &whole + &Dyadic::new((u128::from(of_number) + u128::from(ups) + u128::from(last_star)).into(), 0)
    }
}

/// `0`, `1*`, `^^`, `73/16v9*8`.
impl fmt::Display for Triple {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_number() || self.number != Dyadic::ZERO {
            write!(f, "{}", self.number)?;
        }
        let arrow = if self.ups > 0 { "^" } else { "v" };
        match self.ups.unsigned_abs() {
            few @ ..=2 => f.write_str(&arrow.repeat(few as usize))?,
            many => write!(f, "{arrow}{many}")?,
        }
        match self.star {
            0 => Ok(()),
            1 => f.write_str("*"),
            size => write!(f, "*{size}"),
        }
    }
}
