//! How the value of an expression changes as the coordinates of a state grow. A truth counts as 0 or 1.

use std::collections::HashMap;

use super::linear::COORDINATES;
use crate::lang::builtin::{Arith, Comparison, Op, Unary};
use crate::lang::ir::{Expr, Head, VarId};
use crate::lang::value::Type;

/// The ways in which a value may go.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Trend {
    may_rise: bool,
    may_fall: bool,
}

impl Trend {
    const UNKNOWN: Trend = Trend { may_rise: true, may_fall: true };

    fn or(self, other: Trend) -> Trend {
        Trend { may_rise: self.may_rise || other.may_rise, may_fall: self.may_fall || other.may_fall }
    }

    fn opposite(self) -> Trend {
        Trend { may_rise: self.may_fall, may_fall: self.may_rise }
    }
}

/// A value as a multiple of each coordinate, and a rest of which only the trend is known.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Dependence {
    factors: [i64; COORDINATES],
    rest: Trend,
}

impl From<Trend> for Dependence {
    fn from(rest: Trend) -> Dependence {
        Dependence { factors: [0; COORDINATES], rest }
    }
}

impl Dependence {
    /// That of the coordinate on this `axis`, plus any constant.
    pub fn on(axis: usize) -> Dependence {
        Dependence { factors: std::array::from_fn(|own| (own == axis).into()), rest: Trend::default() }
    }

    pub fn is_none(self) -> bool {
        self == Dependence::default()
    }

    pub fn never_falls(self) -> bool {
        !self.trend().may_fall
    }

    fn trend(self) -> Trend {
        let of_factor = |factor: i64| Trend { may_rise: factor > 0, may_fall: factor < 0 };
        self.factors.into_iter().map(of_factor).fold(self.rest, Trend::or)
    }

    /// That of this value plus `times` the `other`.
    fn plus(mut self, times: i64, other: Dependence) -> Dependence {
        for (own, factor) in self.factors.iter_mut().zip(other.factors) {
            let Some(sum) = factor.checked_mul(times).and_then(|term| own.checked_add(term)) else {
                return Trend::UNKNOWN.into();
            };
            *own = sum;
        }
        Dependence { rest: self.rest.or(if times < 0 { other.rest.opposite() } else { other.rest }), ..self }
    }

    /// That of the lesser or the greater of two values.
    fn either(self, other: Dependence) -> Dependence {
        if self.factors == other.factors {
            Dependence { rest: self.rest.or(other.rest), ..self }
        } else {
            self.trend().or(other.trend()).into()
        }
    }

    /// That of `expr`, given that of each variable that has one. The variables that `expr` binds are added.
    pub fn of(expr: &Expr, known: &mut HashMap<VarId, Dependence>) -> Dependence {
        let none = Dependence::default();
        match (&expr.head, &expr.args[..]) {
            (Head::Local(id), _) => return known.get(id).copied().unwrap_or(none),
            (Head::Let(var) | Head::Defer(var), [value, body]) => {
                let bound = Dependence::of(value, known);
                known.insert(var.id, bound);
                return Dependence::of(body, known);
            }
            _ => {}
        }
        let args: Vec<Dependence> = expr.args.iter().map(|arg| Dependence::of(arg, known)).collect();
        let literal = |index: usize| expr.args[index].as_int();
        match (&expr.head, &args[..]) {
            _ if args.iter().all(|arg| arg.is_none()) => none,
            (Head::Op(Op::Arith(Arith::Add)), &[left, right]) => left.plus(1, right),
            (Head::Op(Op::Arith(Arith::Subtract)), &[left, right]) => left.plus(-1, right),
            (Head::Op(Op::Unary(Unary::Negate)), &[operand]) => none.plus(-1, operand),
            (Head::Op(Op::Arith(Arith::Multiply)), &[left, _]) if let Some(times) = literal(1) => {
                none.plus(times, left)
            }
            (Head::Op(Op::Arith(Arith::Multiply)), &[_, right]) if let Some(times) = literal(0) => {
                none.plus(times, right)
            }
            (Head::Op(Op::Arith(Arith::Min | Arith::Max)), &[left, right]) => left.either(right),
            (Head::Op(Op::Arith(Arith::Divide)), &[left, _]) if literal(1) > Some(0) => left.trend().into(),
            (Head::Op(Op::Unary(Unary::Isqrt)), &[operand]) => operand.trend().into(),
            (&Head::Op(Op::Compare(comparison)), &[left, right]) if expr.args[0].ty.is_scalar() => {
                let difference = left.plus(-1, right).trend();
                match comparison {
                    Comparison::Greater | Comparison::GreaterOrEqual => difference.into(),
                    Comparison::Less | Comparison::LessOrEqual => difference.opposite().into(),
                    Comparison::Equal | Comparison::NotEqual => difference.or(difference.opposite()).into(),
                }
            }
            (Head::If, &[test, then, otherwise]) if expr.ty == Type::Bool => match (literal(1), literal(2)) {
                // These are `and` and `or`, and then the same with the first test negated.
                (_, Some(0)) | (Some(1), _) => test.trend().or(then.trend()).or(otherwise.trend()).into(),
                (Some(0), _) | (_, Some(1)) => test.trend().opposite().or(then.trend()).or(otherwise.trend()).into(),
                _ => Trend::UNKNOWN.into(),
            },
            _ => Trend::UNKNOWN.into(),
        }
    }
}
