//! Integer arithmetic. Overflow is an error, and division rounds down.

use super::room_for;
use crate::base::{Budget, Cause, Diagnostic, Result};
use crate::lang::builtin::{Arith, NumberOp, Unary};
use crate::lang::value::Value;
use crate::theory::{self, nim, primes};

/// The result, or `None` where [`arith`] gives an error.
#[inline(always)]
pub(crate) fn try_arith(op: Arith, a: i64, b: i64) -> Option<i64> {
    let gcd = || primes::gcd(a.unsigned_abs(), b.unsigned_abs());
    match op {
        Arith::Add => a.checked_add(b),
        Arith::Subtract => a.checked_sub(b),
        Arith::Multiply => a.checked_mul(b),
        Arith::Divide => a.checked_div(b).map(|quotient| quotient - i64::from((a ^ b) < 0 && quotient * b != a)),
        Arith::Remainder if b == 0 => None,
        Arith::Remainder => {
            Some(a.wrapping_rem(b)).map(|rest| if rest != 0 && (rest ^ b) < 0 { rest + b } else { rest })
        }
        Arith::Power if b < 0 => None,
        Arith::Power => a.checked_pow(if b > 64 { 64 + (b & 1) } else { b } as u32),
        Arith::ShiftLeft | Arith::ShiftRight if b < 0 => None,
        Arith::ShiftLeft => i64::try_from(i128::from(a) << b.min(64)).ok(),
        Arith::ShiftRight => Some(a >> b.min(63)),
        Arith::And => Some(a & b),
        Arith::Or => Some(a | b),
        Arith::Xor => Some(a ^ b),
        Arith::Min => Some(a.min(b)),
        Arith::Max => Some(a.max(b)),
        Arith::Gcd => gcd().try_into().ok(),
        Arith::Lcm => a.unsigned_abs().checked_div(gcd()).unwrap_or(0).checked_mul(b.unsigned_abs())?.try_into().ok(),
        Arith::NimMultiply => nim::multiply(a.try_into().ok()?, b.try_into().ok()?).try_into().ok(),
    }
}

#[inline(always)]
pub(crate) fn arith(op: Arith, a: i64, b: i64) -> Result<i64> {
    try_arith(op, a, b).ok_or_else(|| arith_error(op, a, b))
}

#[cold]
#[inline(never)]
fn arith_error(op: Arith, a: i64, b: i64) -> Diagnostic {
    let infix = |sign: &str| overflow(&format!("{a} {sign} {b}"));
    match op {
        Arith::Divide | Arith::Remainder if b == 0 => {
            Diagnostic::runtime("division by zero").help("guard it with an `if`")
        }
        Arith::Power if b < 0 => {
            Diagnostic::runtime(format!("the exponent {b} is negative")).help("there are no fractions; divide with `/`")
        }
        Arith::ShiftLeft | Arith::ShiftRight if b < 0 => {
            Diagnostic::runtime(format!("the shift {b} is negative")).help("shift the other way")
        }
        Arith::NimMultiply if a < 0 || b < 0 => negative("nim_mul", a.min(b)),
        Arith::Add => infix("+"),
        Arith::Subtract => infix("-"),
        Arith::Multiply => infix("*"),
        Arith::Divide => infix("/"),
        Arith::Power => infix("**"),
        Arith::ShiftLeft => infix("<<"),
        Arith::Gcd => overflow(&format!("gcd({a}, {b})")),
        Arith::Lcm => overflow(&format!("lcm({a}, {b})")),
        _ => overflow(&format!("nim_mul({a}, {b})")),
    }
}

pub(super) fn overflow(what: &str) -> Diagnostic {
    Diagnostic::runtime(format!("overflow: {what} does not fit in 64 bits"))
        .because(Cause::Overflow)
        .help(format!("integers end at ±{}", i64::MAX))
}

pub(super) fn negative(function: &str, n: i64) -> Diagnostic {
    Diagnostic::runtime(format!("`{function}` cannot take the negative number {n}"))
        .help("guard it with an `if`, or write `max(0, n)`")
}

/// The result, or `None` where [`unary`] gives an error.
#[inline]
pub(crate) fn try_unary(op: Unary, n: i64) -> Option<i64> {
    match op {
        Unary::Negate => n.checked_neg(),
        Unary::Abs => n.checked_abs(),
        Unary::Sign => Some(n.signum()),
        Unary::Isqrt => n.checked_isqrt(),
        Unary::IsSquare => Some(n.checked_isqrt().is_some_and(|root| root * root == n).into()),
        Unary::IsPrime => Some(u64::try_from(n).is_ok_and(primes::is_prime).into()),
        Unary::Popcount => Some(n.unsigned_abs().count_ones().into()),
        Unary::BitLength => Some((64 - n.unsigned_abs().leading_zeros()).into()),
        Unary::TrailingZeros => (n != 0).then(|| n.trailing_zeros().into()),
    }
}

pub(crate) fn unary(op: Unary, n: i64) -> Result<i64> {
    try_unary(op, n).ok_or_else(|| match op {
        Unary::Isqrt => negative("isqrt", n),
        Unary::TrailingZeros => {
            Diagnostic::runtime("`trailing_zeros(0)` has no value").help("treat 0 apart, with an `if`")
        }
        _ => overflow(&format!("-({n})")),
    })
}

pub(super) fn apply(op: NumberOp, args: &[&Value], budget: &Budget) -> Result<Value> {
    let natural = |name| u64::try_from(args[0].int()).map_err(|_| negative(name, args[0].int()));
    // Factoring takes about the fourth root in steps.
    let factored = |name, split: fn(u64) -> Vec<u64>| {
        let n = natural(name)?;
        budget.tick(16 * n.isqrt().isqrt() as usize)?;
        Ok(Value::ints(if n == 0 { vec![] } else { split(n) }.into_iter().map(|item| item as i64)))
    };
    match op {
        NumberOp::Divisors => factored("divisors", primes::divisors),
        NumberOp::Factors => factored("factors", primes::factors),
        NumberOp::Primes => sieve(args[0].int().max(1) as usize, budget),
        NumberOp::Digits => {
            let (n, base) = (natural("digits")? as i64, args.get(1).map_or(10, |base| base.int()));
            if base < 2 {
                return Err(Diagnostic::runtime(format!("there are no digits in base {base}"))
                    .help("the base must be 2 or more"));
            }
            let digits: Vec<i64> =
                std::iter::successors(Some(n), |n| Some(n / base).filter(|&n| n > 0)).map(|n| n % base).collect();
            Ok(Value::ints(digits.into_iter().rev()))
        }
        NumberOp::Mex => {
            if let Value::Range(range) = args[0] {
                let run = range.index_of(0).map_or(0, |zero| match range.step {
                    1 => range.len - zero,
                    -1 => zero + 1,
                    _ => 1,
                });
                return Ok(Value::Int(run));
            }
            budget.tick(args[0].len())?;
            Ok(Value::Int(theory::mex(args[0].items().filter_map(|item| item.int().try_into().ok())) as i64))
        }
    }
}

fn sieve(most: usize, budget: &Budget) -> Result<Value> {
    // Fewer than 1.26 n / ln n numbers up to n are prime (Rosser and Schoenfeld).
    room_for((1.26 * most as f64 / (most as f64).ln().max(1.0)) as usize, budget)?;
    budget.reserve(most)?;
    let mut composite = vec![false; most + 1];
    for prime in 2..=most.isqrt() {
        if !composite[prime] {
            budget.tick(most / prime)?;
            (prime * prime..=most).step_by(prime).for_each(|multiple| composite[multiple] = true);
        }
    }
    Ok(Value::ints((2..=most).filter(|&n| !composite[n]).map(|n| n as i64)))
}
