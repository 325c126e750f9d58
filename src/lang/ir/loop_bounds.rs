//! Makes a guard that bounds the counter of a loop into the bound of that loop.
//!
//! So `for k in 1..n if k * k <= n` takes as many rounds as `for k in 1..isqrt(n)`. A test of legality is such a guard
//! too. The rounds that are left out would have emitted nothing, though they might have met an overflow.

use std::collections::HashSet;

use super::polynomial::{CounterReader, Polynomial};
use super::ranges::with_open_ranges;
use super::{Emit, Expr, Head, Var, VarId};
use crate::lang::builtin::{Arith, Comparison, ListOp, Op, Unary};
use crate::lang::value::Type;

/// The least or the greatest value of a counter.
enum Bound {
    Least(Expr),
    Greatest(Expr),
}

/// The option generator `flow` with its loops tightened, or `None` if none can be. `naturals` tells for each scalar of
/// its state whether that is a `nat`.
pub(crate) fn tighten(flow: &Expr, naturals: &[bool]) -> Option<Expr> {
    let mut pass = Tightener { naturals, deferred: flow.deferred_vars(), has_changed: false };
    let tightened = pass.expr(flow);
    pass.has_changed.then_some(tightened)
}

struct Tightener<'a> {
    naturals: &'a [bool],
    deferred: HashSet<VarId>,
    has_changed: bool,
}

/// What has been read of one loop's body.
struct LoopReading {
    reader: CounterReader,
    /// Whether the counter is never negative.
    is_natural: bool,
    /// Whether every guard so far has become a bound, so that the next one is met in every round that is left.
    is_unguarded: bool,
    bounds: Vec<Bound>,
}

impl Tightener<'_> {
    fn expr(&mut self, expr: &Expr) -> Expr {
        let expr = expr.with_args(expr.args.iter().map(|arg| self.expr(arg)).collect());
        match (&expr.head, &expr.args[..]) {
            (Head::For(var), [collection, body]) => self.tightened(var, collection, body).unwrap_or(expr),
            _ => expr,
        }
    }

    fn tightened(&mut self, var: &Var, collection: &Expr, body: &Expr) -> Option<Expr> {
        let range = with_open_ranges(collection);
        let (&Head::Op(Op::Lists(ListOp::Range { inclusive })), [start, end, step]) = (&range.head, &range.args[..])
        else {
            return None;
        };
        if step.as_int() != Some(1) {
            return None;
        }
        let span = &range.span;
        let last = end.clone().minus(Expr::int((!inclusive).into(), span));
        let mut reading = LoopReading {
            reader: CounterReader::new(var, span),
            is_natural: start.as_int().is_some_and(|start| start >= 0),
            is_unguarded: true,
            bounds: vec![],
        };
        let (body, has_lost_guards) = self.without_bounding_guards(body, &mut reading);
        reading.bounds.retain(|bound| match bound {
            Bound::Least(least) => !start.is_surely_at_least(least),
            Bound::Greatest(greatest) => !greatest.is_surely_at_least(&last) && !greatest.is_surely_at_least(end),
        });
        if reading.bounds.is_empty() && !has_lost_guards {
            return None;
        }
        self.has_changed = true;
        Some(start.clone().share(|first| last.share(|last| self.bounded(var, first, last, &reading.bounds, &body))))
    }

    /// The loop from `first` to `last`, within the `bounds`. One that may fail is computed only if a round would have.
    fn bounded(&self, var: &Var, first: Expr, last: Expr, bounds: &[Bound], body: &Expr) -> Expr {
        let span = first.span.clone();
        let Some((bound, others)) = bounds.split_first() else {
            return Expr::for_each(var.clone(), Expr::range(first, last), body.clone());
        };
        let has_rounds = first.clone().compare(Comparison::LessOrEqual, last.clone());
        let (narrowed, limit) = match bound {
            Bound::Least(least) => {
                let first = Expr::arith(Arith::Max, first, least.clone(), &span);
                (first.share(|first| self.bounded(var, first, last, others, body)), least)
            }
            Bound::Greatest(greatest) => {
                let last = Expr::arith(Arith::Min, last, greatest.clone(), &span);
                (last.share(|last| self.bounded(var, first, last, others, body)), greatest)
            }
        };
        if self.is_plain_arithmetic(limit) { narrowed } else { has_rounds.guard(narrowed) }
    }

    fn is_plain_arithmetic(&self, expr: &Expr) -> bool {
        expr.is_plain_arithmetic(&self.deferred)
    }

    /// The `body` of a loop without the guards that have become bounds, and whether there were any.
    fn without_bounding_guards(&self, body: &Expr, reading: &mut LoopReading) -> (Expr, bool) {
        match (&body.head, &body.args[..]) {
            (Head::Let(var), [value, inner]) => {
                reading.reader.bind(var, value);
                let (inner, has_lost) = self.without_bounding_guards(inner, reading);
                (body.with_args(vec![value.clone(), inner]), has_lost)
            }
            (Head::If, [test, then, otherwise]) if otherwise.is_nothing() => {
                let all = test.conjuncts();
                let kept: Vec<&Expr> = all.iter().copied().filter(|test| !self.becomes_bounds(test, reading)).collect();
                let (then, has_lost) = self.without_bounding_guards(then, reading);
                (kept.iter().rfold(then, |then, &test| test.clone().guard(then)), has_lost || kept.len() < all.len())
            }
            (Head::Emit(Emit::Move), state) if state.len() == self.naturals.len() => {
                // A move to a negative `nat` is dropped.
                let are_scalars = state.iter().all(|arg| arg.ty.is_scalar());
                for (arg, _) in state.iter().zip(self.naturals).filter(|&(_, &is_natural)| is_natural && are_scalars) {
                    let natural = reading.reader.read(arg).filter(|form| self.is_plain_arithmetic(&form.rest));
                    reading.bounds.extend(natural.and_then(|form| bound_of(form, reading.is_natural)));
                }
                (body.clone(), false)
            }
            _ => (body.clone(), false),
        }
    }

    /// Adds the bounds that say just what `test` does, if there are such.
    fn becomes_bounds(&self, test: &Expr, reading: &mut LoopReading) -> bool {
        let may_move = |form: &Polynomial| reading.is_unguarded || self.is_plain_arithmetic(&form.rest);
        let bound = |form: Polynomial| bound_of(Some(form).filter(may_move)?, reading.is_natural);
        let bounds = naturals_of(test, &reading.reader).and_then(|forms| forms.into_iter().map(bound).collect());
        reading.is_unguarded &= bounds.is_some();
        bounds.map(|bounds: Vec<Bound>| reading.bounds.extend(bounds)).is_some()
    }
}

/// The polynomials that are all at least 0 just if `test` holds.
fn naturals_of(test: &Expr, reader: &CounterReader) -> Option<Vec<Polynomial>> {
    let (comparison, left, right) = test.as_comparison()?;
    let (left, right) = (reader.read(left)?, reader.read(right)?);
    Some(match comparison {
        Comparison::Less => vec![right.minus(left).raised_by(-1)],
        Comparison::LessOrEqual => vec![right.minus(left)],
        Comparison::Greater => vec![left.minus(right).raised_by(-1)],
        Comparison::GreaterOrEqual => vec![left.minus(right)],
        Comparison::Equal => vec![right.clone().minus(left.clone()), left.minus(right)],
        Comparison::NotEqual => return None,
    })
}

/// The bound on the counter within which `form` is at least 0. A square needs a counter that `is_natural`.
fn bound_of(form: Polynomial, is_natural: bool) -> Option<Bound> {
    let span = form.rest.span.clone();
    let int = |number: i64| Expr::int(number, &span);
    let over = |divisor: i64| match divisor {
        1 => form.rest.clone(),
        _ => Expr::arith(Arith::Divide, form.rest.clone(), int(divisor), &span),
    };
    match (form.square, form.linear) {
        (0, 1..) => Some(Bound::Least(int(0).minus(over(form.linear)))),
        (0, ..=-1) => Some(Bound::Greatest(over(-form.linear))),
        (..0, 0) if is_natural => Some(Bound::Greatest(over(-form.square).share(|square| {
            let root = Expr::op(Op::Unary(Unary::Isqrt), vec![square.clone()], Type::Int, &span);
            square.compare(Comparison::Less, int(0)).choose(int(-1), root)
        }))),
        _ => None,
    }
}
