//! Expressions as polynomials in the counter of one loop, up to the second degree.

use std::collections::HashMap;

use super::{Expr, Head, Var, VarId};
use crate::base::Span;
use crate::lang::builtin::{Arith, Op, Unary};

/// A greater factor is left alone, so that none of this arithmetic overflows.
const LARGEST_FACTOR: i64 = 1 << 20;
/// So is a greater number, such as one that stands for "no cap", since a rest may be subtracted from another.
const LARGEST_NUMBER: u64 = 1 << 61;
/// A `let` may be read twice by the next, and so on, so a larger rest than this is left alone.
const LARGEST_REST: usize = 200;

/// `square × k² + linear × k + rest`, where `rest` does not depend on the counter `k`.
#[derive(Clone)]
pub(super) struct Polynomial {
    pub square: i64,
    pub linear: i64,
    pub rest: Expr,
}

impl Polynomial {
    pub fn constant(rest: Expr) -> Polynomial {
        Polynomial { square: 0, linear: 0, rest }
    }

    pub fn plus(self, other: Polynomial) -> Polynomial {
        Polynomial {
            square: self.square + other.square,
            linear: self.linear + other.linear,
            rest: self.rest.plus(other.rest),
        }
    }

    pub fn minus(self, other: Polynomial) -> Polynomial {
        Polynomial {
            square: self.square - other.square,
            linear: self.linear - other.linear,
            rest: self.rest.minus(other.rest),
        }
    }

    pub fn raised_by(self, amount: i64) -> Polynomial {
        let amount = Expr::int(amount, &self.rest.span);
        self.plus(Polynomial::constant(amount))
    }

    fn times(self, factor: i64) -> Option<Polynomial> {
        let span = self.rest.span.clone();
        let rest = match self.rest.as_int() {
            Some(rest) => Expr::int(rest.checked_mul(factor)?, &span),
            None => Expr::arith(Arith::Multiply, self.rest, Expr::int(factor, &span), &span),
        };
        Some(Polynomial { square: self.square.checked_mul(factor)?, linear: self.linear.checked_mul(factor)?, rest })
    }

    fn product(self, other: Polynomial) -> Option<Polynomial> {
        let as_number = |of: &Polynomial| of.rest.as_int().filter(|_| of.square == 0 && of.linear == 0);
        let is_multiple = |of: &Polynomial| of.square == 0 && of.rest.as_int() == Some(0);
        match (as_number(&self), as_number(&other)) {
            (_, Some(factor)) => self.times(factor),
            (Some(factor), _) => other.times(factor),
            _ if is_multiple(&self) && is_multiple(&other) => {
                Some(Polynomial { square: self.linear * other.linear, linear: 0, ..self })
            }
            _ => None,
        }
    }

    /// Its value for this `counter`. It must be linear.
    pub fn at(&self, counter: Expr) -> Expr {
        let span = counter.span.clone();
        match self.linear {
            0 => self.rest.clone(),
            1 => self.rest.clone().plus(counter),
            -1 => self.rest.clone().minus(counter),
            factor => self.rest.clone().plus(Expr::arith(Arith::Multiply, counter, Expr::int(factor, &span), &span)),
        }
    }

    /// Its factor of the counter, if that is 1 or -1 and it is linear.
    pub fn unit_slope(&self) -> Option<i64> {
        (self.square == 0 && self.linear.abs() == 1).then_some(self.linear)
    }
}

/// Reads the expressions in the body of one loop.
pub(super) struct CounterReader {
    /// The counter, and the variables that are bound inside the loop. One that is no polynomial has `None`.
    inner: HashMap<VarId, Option<Polynomial>>,
}

impl CounterReader {
    pub fn new(counter: &Var, span: &Span) -> CounterReader {
        let itself = Polynomial { square: 0, linear: 1, rest: Expr::int(0, span) };
        CounterReader { inner: HashMap::from([(counter.id, Some(itself))]) }
    }

    /// Takes in a `let` inside the loop.
    pub fn bind(&mut self, var: &Var, value: &Expr) {
        self.inner.insert(var.id, self.read(value));
    }

    /// Whether `expr` could stand before the loop as it is.
    pub fn is_outside(&self, expr: &Expr) -> bool {
        !expr.any(&|node| matches!(node.head, Head::Local(id) if self.inner.contains_key(&id)))
    }

    pub fn read(&self, expr: &Expr) -> Option<Polynomial> {
        let read = match (&expr.head, &expr.args[..]) {
            _ if !expr.ty.is_scalar() => return None,
            _ if self.is_outside(expr) => {
                let is_huge = |node: &Expr| node.as_int().is_some_and(|number| number.unsigned_abs() > LARGEST_NUMBER);
                return (!expr.any(&is_huge)).then(|| Polynomial::constant(expr.clone()));
            }
            (Head::Local(id), _) => self.inner.get(id)?.clone()?,
            (Head::Op(Op::Unary(Unary::Negate)), [operand]) => self.read(operand)?.times(-1)?,
            (Head::Op(Op::Arith(Arith::Add)), [left, right]) => self.read(left)?.plus(self.read(right)?),
            (Head::Op(Op::Arith(Arith::Subtract)), [left, right]) => self.read(left)?.minus(self.read(right)?),
            (Head::Op(Op::Arith(Arith::Multiply)), [left, right]) => self.read(left)?.product(self.read(right)?)?,
            (Head::Op(Op::Arith(Arith::Power)), [base, exponent]) if exponent.as_int() == Some(2) => {
                let base = self.read(base)?;
                base.clone().product(base)?
            }
            _ => return None,
        };
        let is_small = |factor: i64| (-LARGEST_FACTOR..=LARGEST_FACTOR).contains(&factor);
        (is_small(read.square) && is_small(read.linear) && read.rest.size() <= LARGEST_REST).then_some(read)
    }
}
