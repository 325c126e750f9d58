//! Dyadic rationals of any size, which are the numbers among short games. No operation on them overflows or rounds.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Neg, Sub};
use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};

use crate::base::cache::{Reader, Writer};

/// How many bits of a small number lie after the point.
const POINT: u64 = 32;

/// A number is small whenever it can be, so equal numbers have equal representations.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Dyadic(Digits);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Digits {
    /// The number times `2 ** POINT`.
    Small(i64),
    Large(Arc<Fraction>),
}

/// `numerator / 2 ** exponent`, in lowest terms.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Fraction {
    numerator: BigInt,
    exponent: u64,
}

impl Dyadic {
    pub const ZERO: Dyadic = Dyadic(Digits::Small(0));
    pub const ONE: Dyadic = Dyadic(Digits::Small(1 << POINT));

    /// `numerator / 2 ** exponent`.
    pub fn new(numerator: BigInt, exponent: u64) -> Dyadic {
        let common = numerator.trailing_zeros().map_or(exponent, |zeros| zeros.min(exponent));
        let fraction = Fraction { numerator: numerator >> common, exponent: exponent - common };
        let scaled = POINT.checked_sub(fraction.exponent).and_then(|shift| (&fraction.numerator << shift).to_i64());
        Dyadic(scaled.map_or_else(|| Digits::Large(Arc::new(fraction)), Digits::Small))
    }

    /// Writes it for the cache.
    pub fn write(&self, out: &mut Writer) {
        match &self.0 {
            Digits::Small(scaled) => out.flag(true).signed(*scaled),
            Digits::Large(own) => out.flag(false).chunk(&own.numerator.to_signed_bytes_le()).number(own.exponent),
        };
    }

    pub fn read(page: &mut Reader) -> Dyadic {
        if page.flag() {
            Dyadic(Digits::Small(page.signed()))
        } else {
            Dyadic::new(BigInt::from_signed_bytes_le(page.chunk()), page.number())
        }
    }

    fn fraction(&self) -> Fraction {
        match &self.0 {
            Digits::Small(scaled) => {
                let exponent = self.exponent();
                Fraction { numerator: (scaled >> (POINT - exponent)).into(), exponent }
            }
            Digits::Large(fraction) => Fraction::clone(fraction),
        }
    }

    /// The `k` of its least denominator `2 ** k`.
    pub fn exponent(&self) -> u64 {
        match &self.0 {
            Digits::Small(scaled) => POINT.saturating_sub(scaled.trailing_zeros().into()),
            Digits::Large(fraction) => fraction.exponent,
        }
    }

    /// `1 / 2 ** exponent`.
    pub fn unit(exponent: u64) -> Dyadic {
        match POINT.checked_sub(exponent) {
            Some(shift) => Dyadic(Digits::Small(1 << shift)),
            None => Dyadic::new(1.into(), exponent),
        }
    }

    /// About what one operation on it costs, in ticks.
    #[inline]
    pub fn cost(&self) -> usize {
        match &self.0 {
            Digits::Small(_) => 0,
            Digits::Large(large) => 32 + (large.numerator.bits().max(large.exponent) / 64) as usize,
        }
    }

    pub fn is_integer(&self) -> bool {
        self.exponent() == 0
    }

    pub fn as_i64(&self) -> Option<i64> {
        self.is_integer().then(|| self.fraction().numerator.to_i64())?
    }

    pub fn floor(&self) -> Dyadic {
        match &self.0 {
            Digits::Small(scaled) => Dyadic(Digits::Small(scaled >> POINT << POINT)),
            Digits::Large(large) => Dyadic::new(&large.numerator >> large.exponent, 0),
        }
    }

    pub fn abs(&self) -> Dyadic {
        if *self < Dyadic::ZERO { -self } else { self.clone() }
    }

    pub fn half(&self) -> Dyadic {
        if let Digits::Small(scaled) = self.0
            && scaled % 2 == 0
        {
            return Dyadic(Digits::Small(scaled / 2));
        }
        let Fraction { numerator, exponent } = self.fraction();
        Dyadic::new(numerator, exponent + 1)
    }

    pub fn times(&self, factor: i64) -> Dyadic {
        if let Digits::Small(scaled) = self.0
            && let Some(product) = scaled.checked_mul(factor)
        {
            return Dyadic(Digits::Small(product));
        }
        let Fraction { numerator, exponent } = self.fraction();
        Dyadic::new(numerator * factor, exponent)
    }

    /// `self / whole` to about nine digits, for a positive `whole` of at least the same size. It is for drawing.
    pub fn share_of(&self, whole: &Dyadic) -> f64 {
        let (part, whole, _) = self.aligned_with(whole);
        ((part << POINT) / whole).to_f64().unwrap_or(0.0) / (1u64 << POINT) as f64
    }

    /// The greatest power of two that is at most this positive number.
    pub fn leading_bit(&self) -> Dyadic {
        let Fraction { numerator, exponent } = self.fraction();
        Dyadic::new(BigInt::from(1) << numerator.bits().saturating_sub(1), exponent)
    }

    /// The two numerators over their common denominator, and its exponent.
    #[cold]
    fn aligned_with(&self, other: &Dyadic) -> (BigInt, BigInt, u64) {
        let (first, second) = (self.fraction(), other.fraction());
        let exponent = first.exponent.max(second.exponent);
        (first.numerator << (exponent - first.exponent), second.numerator << (exponent - second.exponent), exponent)
    }

    /// The simplest number strictly between two, of which the first is the less: the integer nearest to 0, or else the
    /// one with the least denominator. `None` is no bound.
    pub fn simplest_between(low: Option<&Dyadic>, high: Option<&Dyadic>) -> Dyadic {
        let (low, high) = match (low, high) {
            (_, Some(high)) if *high <= Dyadic::ZERO => {
                return -&Dyadic::simplest_between(Some(&-high), low.map(|low| -low).as_ref());
            }
            (Some(low), high) if *low >= Dyadic::ZERO => (low, high),
            _ => return Dyadic::ZERO,
        };
        let next_integer = &low.floor() + &Dyadic::ONE;
        let Some(high) = high.filter(|&high| *high <= next_integer) else { return next_integer };
        // With one more binary place, the candidates are the integers in `low + 1 ..= high - 1`. The one with the most
        // trailing zeros is the last, cut off below the first bit in which it differs from `low`.
        let simplest = |low: BigInt, last: BigInt| {
            let shift = (&low ^ &last).bits() - 1;
            last >> shift << shift
        };
        if let (&Digits::Small(low), &Digits::Small(high)) = (&low.0, &high.0)
            && high - low > 1
        {
            let shift = (low ^ (high - 1)).ilog2();
            return Dyadic(Digits::Small((high - 1) >> shift << shift));
        }
        let (low, high, exponent) = low.aligned_with(high);
        Dyadic::new(simplest(low * 2, high * 2 - 1), exponent + 1)
    }

    /// Whether this number is born before `other`.
    pub fn is_simpler_than(&self, other: &Dyadic) -> bool {
        (self.exponent(), self.abs()) < (other.exponent(), other.abs())
    }
}

impl From<i64> for Dyadic {
    fn from(integer: i64) -> Dyadic {
        Dyadic::ONE.times(integer)
    }
}

impl Ord for Dyadic {
    #[inline(always)]
    fn cmp(&self, other: &Dyadic) -> Ordering {
        if let (Digits::Small(first), Digits::Small(second)) = (&self.0, &other.0) {
            return first.cmp(second);
        }
        compare_large(self, other)
    }
}

#[cold]
fn compare_large(first: &Dyadic, second: &Dyadic) -> Ordering {
    let (first, second, _) = first.aligned_with(second);
    first.cmp(&second)
}

impl PartialOrd for Dyadic {
    #[inline(always)]
    fn partial_cmp(&self, other: &Dyadic) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Add for &Dyadic {
    type Output = Dyadic;

    #[inline]
    fn add(self, other: &Dyadic) -> Dyadic {
        if let (Digits::Small(first), Digits::Small(second)) = (&self.0, &other.0)
            && let Some(sum) = first.checked_add(*second)
        {
            return Dyadic(Digits::Small(sum));
        }
        let (first, second, exponent) = self.aligned_with(other);
        Dyadic::new(first + second, exponent)
    }
}

impl Neg for &Dyadic {
    type Output = Dyadic;

    fn neg(self) -> Dyadic {
        self.times(-1)
    }
}

impl Sub for &Dyadic {
    type Output = Dyadic;

    fn sub(self, other: &Dyadic) -> Dyadic {
        self + &-other
    }
}

/// `3`, `-3/4`.
impl fmt::Display for Dyadic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Fraction { numerator, exponent } = self.fraction();
        write!(f, "{}{}", if numerator.is_negative() { "-" } else { "" }, numerator.magnitude())?;
        if exponent > 0 { write!(f, "/{}", BigInt::from(1) << exponent) } else { Ok(()) }
    }
}
