//! The numbers that a person would look at in a case: a heap, the sum or the difference of two, its binary digits.

use std::rc::Rc;

use super::wording::{added, in_prose};
use crate::theory::primes::{factors, gcd};

/// A function of the loops' variables. It gives `None` where the language would fail.
pub(super) type OfPoint<T> = Rc<dyn Fn(&[i64]) -> Option<T>>;

#[derive(Clone)]
pub(super) struct Quantity {
    /// Source text, which needs no parentheses beside a comparison.
    pub formula: String,
    /// Whether the formula is a name or a call, which needs none anywhere.
    is_closed: bool,
    pub words: String,
    /// How much it adds to the cost of a [condition](super::condition::Condition::cost).
    pub cost: usize,
    value: OfPoint<i64>,
}

impl Quantity {
    fn call(formula: String, words: String, cost: usize, value: impl Fn(&[i64]) -> Option<i64> + 'static) -> Quantity {
        Quantity { formula, is_closed: true, words, cost, value: Rc::new(value) }
    }

    pub fn variable(names: &[String], index: usize) -> Quantity {
        Quantity::call(names[index].clone(), names[index].clone(), 0, move |point| Some(point[index]))
    }

    pub fn least(names: &[String]) -> Quantity {
        let word = if names.len() == 2 { "smaller" } else { "least" };
        let words = format!("the {word} of {}", in_prose(names, "and"));
        Quantity::call(format!("min({})", names.join(", ")), words, 1, |point| point.iter().copied().min())
    }

    pub fn greatest(names: &[String]) -> Quantity {
        let word = if names.len() == 2 { "larger" } else { "greatest" };
        let words = format!("the {word} of {}", in_prose(names, "and"));
        Quantity::call(format!("max({})", names.join(", ")), words, 1, |point| point.iter().copied().max())
    }

    /// How far apart the two variables are.
    pub fn difference(a: &str, b: &str) -> Quantity {
        let words = format!("the difference of {a} and {b}");
        Quantity::call(format!("abs({a} - {b})"), words, 2, |point| point[0].checked_sub(point[1])?.checked_abs())
    }

    /// Every quantity that is tried for variables with these `names`.
    pub fn all(names: &[String]) -> Vec<Quantity> {
        let mut all: Vec<Quantity> = (0..names.len()).map(|index| Quantity::variable(names, index)).collect();
        if let [name] = names {
            all.extend(Quantity::of_digits_and_factors(name));
            return all;
        }
        let listed = in_prose(names, "and");
        let sum = |point: &[i64]| point.iter().try_fold(0i64, |sum, &number| sum.checked_add(number));
        all.push(Quantity { is_closed: false, ..Quantity::call(names.join(" + "), names.join(" + "), 1, sum) });
        let nim_sum = |point: &[i64]| Some(point.iter().fold(0, |sum, number| sum ^ number));
        let words = format!("the nim-sum of {listed}");
        all.push(Quantity { is_closed: false, ..Quantity::call(names.join(" xor "), words, 2, nim_sum) });
        let divisor = |point: &[i64]| point.iter().fold(0, |all, one| gcd(all, one.unsigned_abs())).try_into().ok();
        let words = format!("the greatest common divisor of {listed}");
        all.push(Quantity::call(format!("gcd({})", names.join(", ")), words, 2, divisor));
        all.extend([Quantity::least(names), Quantity::greatest(names)]);
        if let [a, b] = names {
            all.push(Quantity::difference(a, b));
        }
        all
    }

    fn of_digits_and_factors(name: &str) -> Vec<Quantity> {
        let of_natural = |formula: String, words: String, value: fn(u64) -> Option<u32>| {
            Quantity::call(formula, words, 3, move |point| Some(value(point[0].try_into().ok()?)?.into()))
        };
        vec![
            of_natural(format!("popcount({name})"), format!("the number of ones in {name} in binary"), |n| {
                Some(n.count_ones())
            }),
            of_natural(format!("trailing_zeros({name})"), format!("the number of times that 2 divides {name}"), |n| {
                (n > 0).then(|| n.trailing_zeros())
            }),
            of_natural(format!("bit_length({name})"), format!("the number of binary digits of {name}"), |n| {
                Some(u64::BITS - n.leading_zeros())
            }),
            of_natural(format!("isqrt({name})"), format!("the whole part of √{name}"), |n| n.isqrt().try_into().ok()),
            of_natural(format!("sum(digits({name}))"), format!("the sum of the digits of {name}"), |n| {
                Some(n.to_string().bytes().map(|digit| u32::from(digit - b'0')).sum())
            }),
            of_natural(
                format!("len(factors({name}))"),
                format!("the number of prime factors of {name}, with repeats,"),
                |n| factors(n.max(1)).len().try_into().ok(),
            ),
        ]
    }

    pub fn at(&self, point: &[i64]) -> Option<i64> {
        (self.value)(point)
    }

    /// The formula as the operand of any operator.
    pub fn operand(&self) -> String {
        if self.is_closed { self.formula.clone() } else { format!("({})", self.formula) }
    }

    pub fn plus(&self, shift: i64) -> Quantity {
        if shift == 0 {
            return self.clone();
        }
        let value = self.value.clone();
        Quantity {
            formula: self.operand() + &added(shift),
            is_closed: false,
            words: match shift {
                _ if self.words == self.formula => self.words.clone() + &added(shift),
                1.. => format!("{shift} more than {}", self.words),
                _ => format!("{} less than {}", -shift, self.words),
            },
            cost: self.cost + 1 + shift.unsigned_abs() as usize / 2,
            value: Rc::new(move |point| value(point)?.checked_add(shift)),
        }
    }
}
