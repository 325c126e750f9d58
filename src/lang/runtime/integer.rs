//! Integer arithmetic, and the built-ins of number theory. Overflow is an error, and division rounds down.
//!
//! Each operator has a `try_` function that only computes, for hot loops, and one that also words the error.

use super::{room_for, saturated};
use crate::base::{Budget, Cause, Diagnostic, Result};
use crate::lang::builtin::{Arith, NumberOp, Unary};
use crate::lang::value::pack::{unzigzag, zigzag};
use crate::lang::value::{Range, Value};
use crate::theory::{self, nim, primes};
use smallvec::SmallVec;

/// The result, or `None` where [`arith`] gives an error.
#[inline(always)]
pub(crate) fn try_arith(op: Arith, a: i64, b: i64) -> Option<i64> {
    let gcd = || primes::gcd(a.unsigned_abs(), b.unsigned_abs());
    match op {
        Arith::Add => a.checked_add(b),
        Arith::Subtract => a.checked_sub(b),
        Arith::Multiply => a.checked_mul(b),
        Arith::Divide => {
            // Rust rounds towards zero, which is one too high if the signs differ and something is left over.
            let quotient = a.checked_div(b)?;
            Some(quotient - i64::from((a ^ b) < 0 && quotient * b != a))
        }
        Arith::Remainder if b == 0 => None,
        Arith::Remainder => {
            // The remainder has the sign of the divisor.
            let rest = a.wrapping_rem(b);
            Some(if rest != 0 && (rest ^ b) < 0 { rest + b } else { rest })
        }
        Arith::Power if b < 0 => None,
        Arith::Power => {
            // Past 64 only the powers of -1, 0 and 1 fit, and for those only the exponent's parity matters.
            let exponent = if b > 64 { 64 + (b & 1) } else { b };
            a.checked_pow(exponent as u32)
        }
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
        Arith::NimMultiply => overflow(&format!("nim_mul({a}, {b})")),
        Arith::Remainder | Arith::ShiftRight | Arith::And | Arith::Or | Arith::Xor | Arith::Min | Arith::Max => {
            unreachable!("this operator cannot overflow")
        }
    }
}

pub(super) fn overflow(what: &str) -> Diagnostic {
    Diagnostic::runtime(format!("overflow: {what} does not fit in 64 bits"))
        .because(Cause::Overflow)
        .help(format!("integers end at ±{}", i64::MAX))
}

/// The error for a negative argument `n` of the built-in `function`.
pub(super) fn negative(function: &str, n: i64) -> Diagnostic {
    Diagnostic::runtime(format!("`{function}` cannot take the negative number {n}"))
        .help("guard it with an `if`, or write `max(0, n)`")
}

/// An `argument` of the built-in `function` that must not be negative.
pub(super) fn natural(function: &str, argument: &Value) -> Result<i64> {
    let n = argument.int();
    if n < 0 { Err(negative(function, n)) } else { Ok(n) }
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
        Unary::Zigzag => Some(zigzag(n)),
        Unary::Unzigzag => Some(unzigzag(n)),
    }
}

pub(crate) fn unary(op: Unary, n: i64) -> Result<i64> {
    try_unary(op, n).ok_or_else(|| match op {
        Unary::Isqrt => negative("isqrt", n),
        Unary::TrailingZeros => {
            Diagnostic::runtime("`trailing_zeros(0)` has no value").help("treat 0 apart, with an `if`")
        }
        Unary::Negate | Unary::Abs => overflow(&format!("-({n})")),
        Unary::Sign
        | Unary::IsSquare
        | Unary::IsPrime
        | Unary::Popcount
        | Unary::BitLength
        | Unary::Zigzag
        | Unary::Unzigzag => {
            unreachable!("this function has a value for every integer")
        }
    })
}

pub(super) fn apply(op: NumberOp, args: &[&Value], budget: &Budget) -> Result<Value> {
    match op {
        NumberOp::Divisors => by_factoring(natural("divisors", args[0])?, primes::divisors, budget),
        NumberOp::Factors => by_factoring(natural("factors", args[0])?, primes::factors, budget),
        NumberOp::Primes => sieve(args[0].int().max(1).cast_unsigned(), budget),
        NumberOp::Digits => digits(natural("digits", args[0])?, args.get(1).map_or(10, |base| base.int())),
        NumberOp::Mex => {
            if let Value::Range(range) = args[0] {
                return Ok(Value::Int(mex_of_range(range)));
            }
            budget.tick(args[0].len())?;
            let naturals = args[0].items().filter_map(|item| item.int().try_into().ok());
            Ok(Value::Int(theory::mex(naturals) as i64))
        }
    }
}

/// The list that `find` makes by factoring the natural `n`. For 0 it is empty.
fn by_factoring(n: i64, find: fn(u64) -> Vec<u64>, budget: &Budget) -> Result<Value> {
    let n = n.cast_unsigned();
    // Pollard's rho takes about the fourth root of n in steps.
    budget.tick(16 * n.isqrt().isqrt() as usize)?;
    if n == 0 {
        return Ok(Value::EMPTY_LIST);
    }
    Ok(Value::ints(find(n).into_iter().map(u64::cast_signed)))
}

/// The digits of the natural `n`, highest first.
fn digits(mut n: i64, base: i64) -> Result<Value> {
    if base < 2 {
        let error = Diagnostic::runtime(format!("there are no digits in base {base}"));
        return Err(error.help("the base must be 2 or more"));
    }
    let mut digits = SmallVec::<[i64; 20]>::new();
    loop {
        // A division by a constant is several times as quick.
        let rest = if base == 10 { n / 10 } else { n / base };
        digits.push(n - rest * base);
        if rest == 0 {
            return Ok(Value::ints(digits.into_iter().rev()));
        }
        n = rest;
    }
}

fn mex_of_range(range: &Range) -> i64 {
    let Some(index_of_zero) = range.index_of(0) else { return 0 };
    match range.step {
        1 => range.len - index_of_zero,
        -1 => index_of_zero + 1,
        _ => 1,
    }
}

/// The primes up to and with `most`, by the sieve of Eratosthenes.
fn sieve(most: u64, budget: &Budget) -> Result<Value> {
    // Fewer than 1.26 n / ln n numbers up to n are prime (Rosser and Schoenfeld).
    let prime_count = 1.26 * most as f64 / (most as f64).ln().max(1.0);
    room_for(prime_count as usize, budget)?;
    // A value may hold the primes only up to a number below 2**31, so this is exact.
    let most = saturated(most);
    budget.reserve(most)?;
    let mut composite = vec![false; most + 1];
    for prime in 2..=most.isqrt() {
        if !composite[prime] {
            budget.tick(most / prime)?;
            for is_composite in composite[prime * prime..].iter_mut().step_by(prime) {
                *is_composite = true;
            }
        }
    }
    Ok(Value::ints((2..=most).filter(|&n| !composite[n]).map(|n| n as i64)))
}
