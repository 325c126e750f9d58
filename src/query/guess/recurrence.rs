//! Finds a linear recurrence with small coefficients for a rising sequence, and continues the sequence by it.

use super::wording::added;
use crate::theory::primes::gcd;

/// How many terms back a recurrence may look.
const LONGEST_LAG: usize = 6;
/// So many first terms need not follow it, beyond those that it starts from.
const MOST_SKIPPED: usize = 2;
/// The coefficient of a recurrence that has only one.
const GREATEST_FACTOR: i64 = 100;
const GREATEST_DIVISOR: i64 = 6;
/// It must give so many more terms than it has numbers to choose, or it would be chance.
const SPARE_TERMS: usize = 2;

/// `x(k)` is the `constant` plus `coefficient * x(k - lag)` for each of the `summands`, all over the `divisor` and
/// rounded down.
pub(super) struct Recurrence {
    /// Each lag with its coefficient.
    summands: Vec<(usize, i64)>,
    constant: i64,
    divisor: i64,
    /// How many terms are given, before the first that follows from the others.
    pub given: usize,
}

/// The lags and coefficients that are tried.
fn forms() -> Vec<Vec<(usize, i64)>> {
    let mut forms = Vec::new();
    for lag in 1..=LONGEST_LAG {
        forms.extend((2..=GREATEST_FACTOR).map(|factor| vec![(lag, factor)]));
        for nearer in 1..lag {
            for first in 1..=6 {
                forms.extend([1, 2, 3, -1, -2, -3].map(|second| vec![(nearer, first), (lag, second)]));
            }
        }
    }
    for first in 1..=3 {
        for second in [1, 2, -1, -2, -3] {
            forms.extend([1, 2, -1, -2].map(|third| vec![(1, first), (2, second), (3, third)]));
        }
    }
    forms
}

impl Recurrence {
    /// The cheapest recurrence that all the `terms` follow. The first `fitted` of them must suffice to settle it.
    pub fn of(terms: &[i64], fitted: usize) -> Option<Recurrence> {
        let mut candidates = Vec::new();
        for summands in forms() {
            let order = summands[summands.len() - 1].0;
            for given in (order..=order + MOST_SKIPPED).take_while(|&given| given < fitted) {
                let mut recurrence = Recurrence { summands: summands.clone(), constant: 0, divisor: 1, given };
                let Some(constant) = recurrence.next(&terms[..given]).and_then(|sum| terms[given].checked_sub(sum))
                else {
                    continue;
                };
                recurrence.constant = constant;
                candidates.push(recurrence);
            }
        }
        // Taking up to a share of a heap makes each losing position a fraction of the one before.
        for divisor in 2..=GREATEST_DIVISOR {
            for factor in (divisor + 1..3 * divisor).filter(|&factor| gcd(factor as u64, divisor as u64) == 1) {
                for (constant, given) in (-divisor..=2 * divisor).flat_map(|constant| [(constant, 1), (constant, 2)]) {
                    candidates.push(Recurrence { summands: vec![(1, factor)], constant, divisor, given });
                }
            }
        }
        candidates.into_iter().filter(|recurrence| recurrence.fits(terms, fitted)).min_by_key(Recurrence::cost)
    }

    fn fits(&self, terms: &[i64], fitted: usize) -> bool {
        self.given + self.choices() <= fitted
            && self.given + self.choices() + SPARE_TERMS <= terms.len()
            && (self.given..terms.len()).all(|index| self.next(&terms[..index]) == Some(terms[index]))
    }

    /// How many numbers were chosen to make it fit.
    fn choices(&self) -> usize {
        self.summands.len() + usize::from(self.constant != 0) + usize::from(self.divisor != 1)
    }

    pub fn cost(&self) -> usize {
        5 + self.given + self.choices()
    }

    /// The term after the `earlier` ones, unless it overflows.
    pub fn next(&self, earlier: &[i64]) -> Option<i64> {
        let sum = self.summands.iter().try_fold(self.constant, |sum, &(lag, coefficient)| {
            sum.checked_add(earlier[earlier.len() - lag].checked_mul(coefficient)?)
        });
        Some(sum?.div_euclid(self.divisor))
    }

    /// `x(k) = 2x(k - 1) + 1`, with this `counter` for `k`.
    pub fn words(&self, counter: &str) -> String {
        let mut sum = String::new();
        for (index, &(lag, coefficient)) in self.summands.iter().enumerate() {
            if index > 0 {
                sum += if coefficient < 0 { " - " } else { " + " };
            }
            let factor = if coefficient.abs() == 1 { String::new() } else { coefficient.abs().to_string() };
            sum += &format!("{factor}x({counter} - {lag})");
        }
        sum += &added(self.constant);
        match self.divisor {
            1 => format!("x({counter}) = {sum}"),
            divisor => format!("x({counter}) = ({sum})/{divisor}, rounded down"),
        }
    }
}
