//! Finds a linear recurrence with small coefficients for a rising sequence, and continues the sequence by it.

use super::wording::added;

/// How many terms back a recurrence may look.
const LONGEST_LAG: usize = 6;
/// So many first terms need not follow it, beyond those that it starts from.
const MOST_SKIPPED: usize = 2;
/// The coefficient of a recurrence that has only one.
const GREATEST_FACTOR: i64 = 100;
/// It must give so many more terms than it has numbers to choose, or it would be chance.
const SPARE_TERMS: usize = 2;

/// `x(k)` is the `constant` plus `coefficient * x(k - lag)` for each of the `summands`.
pub(super) struct Recurrence {
    /// Each lag with its coefficient.
    summands: Vec<(usize, i64)>,
    constant: i64,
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
        let mut fitting = Vec::new();
        for summands in forms() {
            let order = summands[summands.len() - 1].0;
            for given in (order..=order + MOST_SKIPPED).take_while(|&given| given < fitted) {
                let mut recurrence = Recurrence { summands: summands.clone(), constant: 0, given };
                let Some(constant) = recurrence.next(&terms[..given]).and_then(|sum| terms[given].checked_sub(sum))
                else {
                    continue;
                };
                recurrence.constant = constant;
                if given + recurrence.choices() <= fitted
                    && given + recurrence.choices() + SPARE_TERMS <= terms.len()
                    && (given..terms.len()).all(|index| recurrence.next(&terms[..index]) == Some(terms[index]))
                {
                    fitting.push(recurrence);
                }
            }
        }
        fitting.into_iter().min_by_key(Recurrence::cost)
    }

    /// How many numbers were chosen to make it fit.
    fn choices(&self) -> usize {
        self.summands.len() + usize::from(self.constant != 0)
    }

    pub fn cost(&self) -> usize {
        5 + self.given + self.choices()
    }

    /// The term after the `earlier` ones, unless it overflows.
    pub fn next(&self, earlier: &[i64]) -> Option<i64> {
        self.summands.iter().try_fold(self.constant, |sum, &(lag, coefficient)| {
            sum.checked_add(earlier[earlier.len() - lag].checked_mul(coefficient)?)
        })
    }

    /// `x(k) = 2x(k - 1) + 1`.
    pub fn words(&self) -> String {
        let mut words = "x(k) =".to_owned();
        for (index, &(lag, coefficient)) in self.summands.iter().enumerate() {
            if index > 0 {
                words += if coefficient < 0 { " -" } else { " +" };
            }
            let factor = if coefficient.abs() == 1 { String::new() } else { coefficient.abs().to_string() };
            words += &format!(" {factor}x(k - {lag})");
        }
        words + &added(self.constant)
    }
}
