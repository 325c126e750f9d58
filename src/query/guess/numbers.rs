//! Conditions by well-known kinds of number: squares, primes, powers, and Fibonacci and triangular numbers.

use super::condition::{Condition, Connective, Statement};
use super::quantity::Quantity;
use crate::theory::primes::is_prime;

/// A quantity is also tried with so much added or taken away, which finds "one less than a power of 2".
const WIDEST_SHIFT: i64 = 2;
const BASES: [i64; 7] = [2, 3, 4, 5, 6, 7, 10];

fn is_square(number: i128) -> bool {
    number >= 0 && number.isqrt().pow(2) == number
}

/// A natural number is a Fibonacci number just if one of 5n² ± 4 is a square (Gessel, 1972).
fn is_fibonacci(number: i64) -> bool {
    let fivefold = i128::from(number).pow(2).checked_mul(5);
    fivefold.is_some_and(|fivefold| is_square(fivefold + 4) || is_square(fivefold - 4))
}

fn statements(quantity: &Quantity, kind: &str, formula: String) -> [Statement; 2] {
    [
        Statement::new(formula.clone(), format!("{} is {kind}", quantity.words)),
        Statement::new(format!("not {formula}"), format!("{} is not {kind}", quantity.words)),
    ]
}

fn fibonacci(quantity: &Quantity) -> Condition {
    let squares = ["+", "-"].map(|sign| format!("is_square(5 * {} ** 2 {sign} 4)", quantity.operand()));
    let no_squares = squares.clone().map(|square| format!("not {square}"));
    let statements = [
        Statement::of_several(&squares, Connective::Or, format!("{} is a Fibonacci number", quantity.words)),
        Statement::of_several(&no_squares, Connective::And, format!("{} is no Fibonacci number", quantity.words)),
    ];
    Condition::on(quantity, statements, 4, is_fibonacci)
}

fn power(quantity: &Quantity, base: i64) -> Condition {
    let highest = i64::MAX.ilog(base);
    let statement = |not: &str| {
        Statement::new(
            format!("{} {not}in [{base} ** k for k in 0..{highest}]", quantity.formula),
            format!("{} is {not}a power of {base}", quantity.words),
        )
    };
    let is_power = move |number: i64| number > 0 && base.pow(number.ilog(base)) == number;
    Condition::on(quantity, [statement(""), statement("not ")], if base == 2 { 3 } else { 4 }, is_power)
}

fn odd_power_of_two(quantity: &Quantity) -> Condition {
    let statement = |not: &str| {
        Statement::new(
            format!("{} {not}in [2 ** k for k in 1..61 by 2]", quantity.formula),
            format!("{} is {not}an odd power of 2", quantity.words),
        )
    };
    Condition::on(quantity, [statement(""), statement("not ")], 4, |number| {
        number > 0 && number.count_ones() == 1 && number.ilog2() % 2 == 1
    })
}

/// Every such condition on the `quantity`.
pub(super) fn conditions(quantity: &Quantity) -> Vec<Condition> {
    let mut all = Vec::new();
    for shift in -WIDEST_SHIFT..=WIDEST_SHIFT {
        let shifted = &quantity.plus(shift);
        let square = statements(shifted, "a square", format!("is_square({})", shifted.formula));
        all.push(Condition::on(shifted, square, 3, |number| is_square(number.into())));
        let prime = statements(shifted, "prime", format!("is_prime({})", shifted.formula));
        all.push(Condition::on(shifted, prime, 3, |number| number.try_into().is_ok_and(is_prime)));
        let triangular =
            statements(shifted, "a triangular number", format!("is_square(8 * {} + 1)", shifted.operand()));
        all.push(Condition::on(shifted, triangular, 4, |number| is_square(8 * i128::from(number) + 1)));
        all.extend([fibonacci(shifted), odd_power_of_two(shifted)]);
        all.extend(BASES.map(|base| power(shifted, base)));
    }
    all
}
