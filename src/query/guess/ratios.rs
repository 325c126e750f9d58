//! Conditions with a real factor in them: ratios as in Euclid's game, and Beatty sequences as in Wythoff's.

use super::condition::{Condition, Connective, Statement};
use super::quantity::Quantity;
use super::wording::{added, free_letter, times};
use crate::theory::primes::gcd;

/// The square roots that are tried in a factor.
const RADICANDS: [i64; 8] = [5, 2, 3, 6, 7, 10, 13, 17];
const GREATEST_FACTOR: i64 = 6;
const GREATEST_DENOMINATOR: i64 = 4;
/// The greatest step from the difference of one Beatty pair to that of the next.
const WIDEST_STEP: i64 = 8;

/// The irrational number `(whole + √radicand) / denominator`.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Surd {
    whole: i64,
    radicand: i64,
    denominator: i64,
}

impl Surd {
    const GOLDEN_RATIO: Surd = Surd { whole: 1, radicand: 5, denominator: 2 };

    /// Those that are tried, which are all greater than 1.
    fn all() -> Vec<Surd> {
        let mut all = Vec::new();
        for radicand in RADICANDS {
            for denominator in [1, 2] {
                all.extend((-3..=3).map(|whole| Surd { whole, radicand, denominator }));
            }
        }
        all.retain(|surd| surd.times(1).is_some_and(|floor| (1..GREATEST_FACTOR).contains(&floor)));
        all
    }

    /// The α for which the `⌊kα⌋` and the `⌊kα⌋ + step * k` together hold each positive number once. By Rayleigh's
    /// theorem that is when 1/α + 1/(α + step) = 1.
    fn of_complementary_pairs(step: i64) -> Surd {
        if step % 2 == 0 {
            Surd { whole: 1 - step / 2, radicand: step * step / 4 + 1, denominator: 1 }
        } else {
            Surd { whole: 2 - step, radicand: step * step + 4, denominator: 2 }
        }
    }

    fn cost(self) -> usize {
        if self == Surd::GOLDEN_RATIO { 0 } else { (self.radicand / 5 + self.whole.abs() + self.denominator) as usize }
    }

    /// The product with a natural number, rounded down. It is exact, since rounding the root down first changes
    /// nothing.
    fn times(self, natural: i64) -> Option<i64> {
        let root = natural.checked_mul(natural)?.checked_mul(self.radicand)?.isqrt();
        (natural >= 0).then(|| (self.whole * natural + root).div_euclid(self.denominator))
    }

    /// The source text of [`Surd::times`], for this `operand`.
    fn times_formula(self, operand: &str) -> String {
        let root = format!("isqrt({} * {operand} ** 2)", self.radicand);
        let sum = match self.whole {
            0 => root,
            1.. => format!("{} + {root}", times(self.whole, operand)),
            _ => format!("{root} - {}", times(-self.whole, operand)),
        };
        if self.denominator == 1 { sum } else { format!("({sum}) / {}", self.denominator) }
    }

    fn words(self) -> String {
        let sum = format!("√{}{}", self.radicand, added(self.whole));
        let sum = if self.whole == 0 { sum } else { format!("({sum})") };
        match self.denominator {
            _ if self == Surd::GOLDEN_RATIO => "the golden ratio".to_owned(),
            1 => sum,
            denominator => format!("{sum}/{denominator}"),
        }
    }
}

/// That `number` is one of the `⌊kα⌋`.
fn beatty_sequence(number: &Quantity, factor: Surd) -> Condition {
    let counter = free_letter(std::slice::from_ref(&number.formula));
    let any = format!("any({0} == {1} for {counter} in 0..{0})", number.formula, factor.times_formula(counter));
    let words = |not: &str| {
        format!("{} is {not}a multiple of {}, rounded down (a Beatty sequence)", number.words, factor.words())
    };
    let statements = [Statement::new(any.clone(), words("")), Statement::new(format!("not {any}"), words("not "))];
    let real = (factor.whole as f64 + (factor.radicand as f64).sqrt()) / factor.denominator as f64;
    Condition::on(number, statements, 12 + factor.cost(), move |number| {
        let near = (number as f64 / real) as i64;
        (near.saturating_sub(1)..=near.saturating_add(2)).any(|counter| factor.times(counter) == Some(number))
    })
}

/// That the two variables are `(⌊kα⌋ + origin, ⌊kα⌋ + origin + step * k)` in either order, for some natural `k`.
fn beatty_pair(names: &[String], step: i64, origin: i64) -> Condition {
    let factor = Surd::of_complementary_pairs(step);
    let least = Quantity::least(names);
    let difference = Quantity::difference(&names[0], &names[1]);
    let counter = if step == 1 { difference.formula.clone() } else { format!("({} / {step})", difference.formula) };
    let product = factor.times_formula(&counter) + &added(origin);
    let mut holds = vec![format!("{} == {product}", least.formula)];
    let mut fails = vec![format!("{} != {product}", least.formula)];
    let mut multiple = format!("their difference times {}", factor.words());
    if step > 1 {
        holds.insert(0, format!("{} % {step} == 0", difference.formula));
        fails.insert(0, format!("{} % {step} != 0", difference.formula));
        multiple = format!("{0} times {1}, where their difference is {step}{0}", free_letter(names), factor.words());
    }
    let rounded = if origin == 0 { "rounded down".to_owned() } else { format!("rounded down, plus {origin}") };
    let words = |not: &str| format!("{} is {not}{multiple}, {rounded} (a Beatty pair)", least.words);
    let statements = [
        Statement::of_several(&holds, Connective::And, words("")),
        Statement::of_several(&fails, Connective::Or, words("not ")),
    ];
    Condition::new(statements, 6 + (step + origin) as usize, move |point| {
        let difference = difference.at(point)?;
        Some(difference % step == 0 && least.at(point)? == factor.times(difference / step)? + origin)
    })
}

/// That `upper` is less than `lower` times the `factor`.
fn below_surd(lower: &Quantity, upper: &Quantity, factor: Surd) -> Condition {
    let bound = factor.times_formula(&lower.operand());
    let statement = |comparison: &str, words: &str| {
        Statement::new(
            format!("{} {comparison} {bound}", upper.formula),
            format!("{} is {words} {} times {}", upper.words, factor.words(), lower.words),
        )
    };
    let statements = [statement("<=", "at most"), statement(">", "more than")];
    let cost = 4 + factor.cost() + lower.cost;
    let (lower, upper) = (lower.clone(), upper.clone());
    Condition::new(statements, cost, move |point| Some(upper.at(point)? <= factor.times(lower.at(point)?)?))
}

/// That `upper` is less than, at most, or just `lower` times a fraction.
fn beside_fraction(lower: &Quantity, upper: &Quantity, numerator: i64, denominator: i64) -> Vec<Condition> {
    type Relation = ([&'static str; 2], [&'static str; 2], fn(&i128, &i128) -> bool);
    const RELATIONS: [Relation; 3] = [
        (["<", ">="], ["is less than", "is at least"], i128::lt),
        (["<=", ">"], ["is at most", "is more than"], i128::le),
        (["==", "!="], ["equals", "differs from"], i128::eq),
    ];
    let factor = match (numerator, denominator) {
        (1, 1) => String::new(),
        (_, 1) => format!("{numerator} times "),
        _ => format!("{numerator}/{denominator} times "),
    };
    let condition = |(comparisons, verbs, test): Relation| {
        let statements = [0, 1].map(|side| {
            let (left, right) = (times(denominator, &upper.operand()), times(numerator, &lower.operand()));
            Statement::new(
                format!("{left} {} {right}", comparisons[side]),
                format!("{} {} {factor}{}", upper.words, verbs[side], lower.words),
            )
        });
        let cost = lower.cost + (numerator + denominator) as usize;
        let (lower, upper) = (lower.clone(), upper.clone());
        Condition::new(statements, cost, move |point| {
            let left = i128::from(upper.at(point)?) * i128::from(denominator);
            Some(test(&left, &(i128::from(lower.at(point)?) * i128::from(numerator))))
        })
    };
    RELATIONS.map(condition).into()
}

/// Every such condition on one variable, or on two.
pub(super) fn conditions(names: &[String]) -> Vec<Condition> {
    let variable = |index: usize| Quantity::variable(names, index);
    let surds = Surd::all();
    match names.len() {
        1 => return surds.iter().map(|&factor| beatty_sequence(&variable(0), factor)).collect(),
        2 => {}
        _ => return vec![],
    }
    let mut all = Vec::new();
    let orders =
        [(variable(1), variable(0)), (variable(0), variable(1)), (Quantity::least(names), Quantity::greatest(names))];
    for (lower, upper) in &orders {
        for denominator in 1..=GREATEST_DENOMINATOR {
            for numerator in denominator..=GREATEST_FACTOR * denominator {
                if gcd(numerator as u64, denominator as u64) == 1 {
                    all.extend(beside_fraction(lower, upper, numerator, denominator));
                }
            }
        }
        all.extend(surds.iter().map(|&factor| below_surd(lower, upper, factor)));
    }
    for step in 1..=WIDEST_STEP {
        all.extend([0, 1].map(|origin| beatty_pair(names, step, origin)));
    }
    all
}
