//! Finds the loops whose options lie evenly spaced in a grid, and has the known ones marked all at once.
//!
//! That is so where every number of the target is linear in the counter, as in `for k in 1..n -> g(k) + g(n - k)`. The
//! loop itself takes over at an option that is not known, for a stretch that is longer each time. One whose numbers are
//! linear piece by piece, as with `min(k, c)`, is first cut into those pieces.

use super::loop_bounds::tighten;
use super::polynomial::{CounterReader, Polynomial};
use super::ranges::with_open_ranges;
use super::{Emit, Expr, Head, MOST_RUN_PARTS, Var};
use crate::lang::builtin::{Arith, Comparison, ListOp, Op, Unary};
use crate::lang::value::Type;

/// A loop is cut at no more places than this, since each may double its copies.
const MOST_CUTS: usize = 3;
const LARGEST_CUT_BODY: usize = 300;
/// The most options in one round.
const MOST_RUNS: usize = 8;
/// Fewer options than this are quicker to mark one by one.
const SHORTEST_RUN: i64 = 6;
/// No grid reaches this far.
const FARTHEST: i64 = 1 << 40;
/// Each stretch of single options is this many times as long as the one before.
const STRETCH_GROWTH: i64 = 4;

/// The option generator `flow` with its runs marked at once. `naturals` tells for each scalar of its state whether that
/// is a `nat`.
pub(crate) fn with_runs(flow: &Expr, naturals: &[bool]) -> Expr {
    let deferred = flow.deferred_vars();
    let is_plain = |expr: &Expr| expr.is_plain_arithmetic(&deferred);
    flow.rewrite(&mut |node| RunFinder { naturals, is_plain: &is_plain }.runs(node, MOST_CUTS))
}

/// A loop over consecutive integers.
struct CountedLoop<'a> {
    counter: &'a Var,
    first: Expr,
    last: Expr,
    /// 1 or -1.
    step: i64,
    body: &'a Expr,
}

impl<'a> CountedLoop<'a> {
    fn of(flow: &'a Expr) -> Option<CountedLoop<'a>> {
        let (Head::For(counter), [collection, body]) = (&flow.head, &flow.args[..]) else { return None };
        let range = with_open_ranges(collection);
        let Head::Op(Op::Lists(ListOp::Range { inclusive })) = range.head else { return None };
        let [first, end, step] = <[Expr; 3]>::try_from(range.args).ok()?;
        let step = step.as_int().filter(|step| step.abs() == 1)?;
        let last = end.minus(Expr::int(if inclusive { 0 } else { step }, &flow.span));
        Some(CountedLoop { counter, first, last, step, body })
    }
}

/// One option of each round of a loop.
#[derive(Clone, Default)]
struct Run {
    parts: usize,
    scalars: Vec<Polynomial>,
    /// Unless all these hold, which are the same in every round, the option is never emitted.
    needed: Vec<Expr>,
    /// With those, it is surely emitted in each round in which all these are at least 0.
    enough: Vec<Polynomial>,
}

/// A place in the body of a loop whose value is one thing up to some round, and another after it.
struct Corner<'a> {
    node: &'a Expr,
    /// The node is the first of these where `difference` is at least 0, and otherwise the second.
    cases: [Expr; 2],
    difference: Polynomial,
}

struct RunFinder<'a> {
    naturals: &'a [bool],
    /// Whether an expression may be computed before a loop, since it is cheap and cannot fail.
    is_plain: &'a dyn Fn(&Expr) -> bool,
}

impl RunFinder<'_> {
    /// The loop `flow` as runs, if it comes to those with no more than so many `cuts`.
    fn runs(&self, flow: &Expr, cuts: usize) -> Option<Expr> {
        let counted = CountedLoop::of(flow)?;
        let mut runs = Vec::new();
        if self
            .read_runs(counted.body, &mut CounterReader::new(counted.counter, &flow.span), Run::default(), &mut runs)
            .is_some()
        {
            return (1..=MOST_RUNS).contains(&runs.len()).then(|| marked_at_once(&counted, &runs));
        }
        let may_cut = cuts > 0 && counted.step == 1 && counted.body.size() <= LARGEST_CUT_BODY;
        let corner =
            self.corner(counted.body, &mut CounterReader::new(counted.counter, &flow.span)).filter(|_| may_cut)?;
        let span = &flow.span;
        let mut pieces = Vec::new();
        for (case, comparison) in corner.cases.iter().zip([Comparison::GreaterOrEqual, Comparison::Less]) {
            let body = counted.body.rewrite(&mut |node| std::ptr::eq(node, corner.node).then(|| case.clone()));
            let holds = corner.difference.at(counted.counter.read(span)).compare(comparison, Expr::int(0, span));
            let piece =
                tighten(&flow.with_args(vec![flow.args[0].clone(), holds.guard(body)]).copied(), self.naturals)?;
            let mut are_all_runs = true;
            pieces.push(piece.rewrite(&mut |node| {
                matches!(node.head, Head::For(_)).then(|| {
                    self.runs(node, cuts - 1).unwrap_or_else(|| {
                        are_all_runs = false;
                        node.clone()
                    })
                })
            }));
            if !are_all_runs {
                return None;
            }
        }
        if corner.difference.linear > 0 {
            pieces.reverse();
        }
        Some(Expr::each(pieces, span))
    }

    fn linear(&self, expr: &Expr, reader: &CounterReader) -> Option<Polynomial> {
        reader.read(expr).filter(|form| form.square == 0 && (self.is_plain)(&form.rest))
    }

    /// The polynomial that is at least 0 just where an ordering `test` holds.
    fn margin(&self, test: &Expr, reader: &CounterReader) -> Option<Polynomial> {
        let difference = |left, right| Some(self.linear(left, reader)?.minus(self.linear(right, reader)?));
        match test.as_comparison()? {
            (Comparison::GreaterOrEqual, left, right) | (Comparison::LessOrEqual, right, left) => {
                difference(left, right)
            }
            (Comparison::Greater, left, right) | (Comparison::Less, right, left) => {
                Some(difference(left, right)?.raised_by(-1))
            }
            (Comparison::Equal | Comparison::NotEqual, ..) => None,
        }
    }

    /// A `test` as it can stand before the loop, if it does not depend on the round.
    fn invariant(&self, test: &Expr, reader: &CounterReader) -> Option<Expr> {
        if let Some((comparison, left, right)) = test.as_comparison() {
            let (left, right) = (self.linear(left, reader)?, self.linear(right, reader)?);
            return (left.linear == right.linear).then(|| left.rest.compare(comparison, right.rest));
        }
        match test.head {
            Head::If => {
                Some(test.with_args(test.args.iter().map(|part| self.invariant(part, reader)).collect::<Option<_>>()?))
            }
            _ => self.linear(test, reader).filter(|truth| truth.linear == 0).map(|truth| truth.rest),
        }
    }

    /// Polynomials that make `test` hold wherever they are all at least 0, for a stretch of rounds at least.
    fn enough_for(&self, test: &Expr, reader: &CounterReader) -> Option<Vec<Polynomial>> {
        if let Some(truth) = self.invariant(test, reader) {
            let margin = truth.choose(Expr::int(0, &test.span), Expr::int(-1, &test.span));
            return Some(vec![Polynomial::constant(margin)]);
        }
        if let Some(margin) = self.margin(test, reader) {
            return Some(vec![margin]);
        }
        let (Head::If, [first, then, otherwise]) = (&test.head, &test.args[..]) else { return None };
        // `or` needs only its first side, and `and` both.
        match (then.as_int(), otherwise.as_int()) {
            (Some(1), _) => self.enough_for(first, reader),
            (_, Some(0)) => Some([self.enough_for(first, reader)?, self.enough_for(then, reader)?].concat()),
            _ => None,
        }
    }

    /// Adds a run for each option that the `body` of a loop emits, under the conditions that `around` has.
    fn read_runs(&self, body: &Expr, reader: &mut CounterReader, mut around: Run, runs: &mut Vec<Run>) -> Option<()> {
        match (&body.head, &body.args[..]) {
            (Head::Let(var), [value, rest]) => {
                self.linear(value, reader)?;
                reader.bind(var, value);
                self.read_runs(rest, reader, around, runs)
            }
            (Head::If, [test, then, otherwise])
                if otherwise.is_nothing() || matches!(otherwise.head, Head::Emit(Emit::IllegalMove)) =>
            {
                for test in test.conjuncts() {
                    match self.invariant(test, reader).filter(|_| otherwise.is_nothing() && around.enough.is_empty()) {
                        Some(needed) => around.needed.push(needed),
                        None => around.enough.extend(self.enough_for(test, reader)?),
                    }
                }
                self.read_runs(then, reader, around, runs)
            }
            (Head::Each, flows) => flows.iter().try_for_each(|flow| self.read_runs(flow, reader, around.clone(), runs)),
            (&Head::Emit(emit @ (Emit::Move | Emit::Split(..=MOST_RUN_PARTS))), scalars) => {
                let parts = if let Emit::Split(parts) = emit { parts } else { 1 };
                let scalars = scalars.iter().map(|scalar| self.linear(scalar, reader)).collect::<Option<_>>()?;
                runs.push(Run { parts, scalars, ..around });
                Some(())
            }
            _ => None,
        }
    }

    /// The first corner in `code`, in the order in which it runs.
    fn corner<'a>(&self, code: &'a Expr, reader: &mut CounterReader) -> Option<Corner<'a>> {
        for (index, arg) in code.args.iter().enumerate() {
            if let Some(corner) = self.corner(arg, reader) {
                return Some(corner);
            }
            match &code.head {
                Head::Let(var) if index == 0 => reader.bind(var, arg),
                Head::For(_) | Head::Loop(_) | Head::Defer(_) | Head::Fold(_) => return None,
                _ => {}
            }
        }
        let difference = |left, right| Some(self.linear(left, reader)?.minus(self.linear(right, reader)?));
        let (difference, cases) = match (&code.head, &code.args[..]) {
            (Head::Op(Op::Arith(Arith::Min)), [left, right]) => {
                (difference(right, left)?, [left.clone(), right.clone()])
            }
            (Head::Op(Op::Arith(Arith::Max)), [left, right]) => {
                (difference(left, right)?, [left.clone(), right.clone()])
            }
            (Head::Op(Op::Unary(Unary::Abs)), [operand]) => {
                (self.linear(operand, reader)?, [operand.clone(), Expr::int(0, &code.span).minus(operand.clone())])
            }
            (Head::If, [test, then, otherwise]) if code.ty == Type::Int => {
                (self.margin(test, reader)?, [then.clone(), otherwise.clone()])
            }
            _ => return None,
        };
        (difference.linear != 0).then_some(Corner { node: code, cases, difference })
    }
}

impl Run {
    /// Marks the known options of up to `length` rounds, from the one at `from` on in steps of `step`. Gives for how
    /// many of those rounds that has left nothing to do.
    fn marked(&self, from: &Expr, step: i64, length: Expr) -> Expr {
        let span = &from.span;
        let int = |number| Expr::int(number, span);
        let shortened = |length: Expr, margin: &Polynomial| {
            let loss = -margin.linear * step;
            margin.at(from.clone()).share(|at_first| {
                let rounds = Expr::arith(Arith::Divide, at_first.clone(), int(loss.max(1)), span).plus(int(1));
                let length = if loss > 0 { Expr::arith(Arith::Min, length, rounds, span) } else { length };
                at_first.natural_test(&Type::Nat).choose(length, int(0))
            })
        };
        let marked = self.enough.iter().fold(length.clone(), shortened).share(|length| {
            let starts = self.scalars.iter().map(|scalar| scalar.at(from.clone()));
            let steps = self.scalars.iter().map(|scalar| int(scalar.linear * step));
            let args = [length.clone()].into_iter().chain(starts).chain(steps).collect();
            let has_rounds = length.compare(Comparison::Greater, int(0));
            has_rounds.choose(Expr::new(Head::MarkRun { parts: self.parts }, args, Type::Int, span), int(0))
        });
        self.needed.iter().rfold(marked, |marked, test| test.clone().choose(marked, length.clone()))
    }
}

/// The `counted` loop, which has as much of its `runs` marked at once as is known.
fn marked_at_once(counted: &CountedLoop, runs: &[Run]) -> Expr {
    let CountedLoop { counter, step, body, .. } = *counted;
    let span = &body.span;
    let int = |number| Expr::int(number, span);
    let ahead = |from: Expr, rounds: Expr| if step > 0 { from.plus(rounds) } else { from.minus(rounds) };
    // The number of rounds after the one at `from`. It is kept within the reach of a grid, so that nothing overflows.
    let rounds_after = |from: &Expr, last: &Expr| {
        let (low, high) = if step > 0 { (from, last) } else { (last, from) };
        let is_near = int(-FARTHEST)
            .compare(Comparison::Less, low.clone())
            .and(high.clone().compare(Comparison::Less, int(FARTHEST)));
        is_near
            .and(low.clone().compare(Comparison::LessOrEqual, high.clone()))
            .choose(high.clone().minus(low.clone()), int(-1))
    };
    let stretch = |from: Expr, last: Expr, rounds: Expr| {
        rounds_after(&from, &last).share(|left| {
            let marked = runs
                .iter()
                .fold(left.clone().plus(int(1)), |length, run| length.share(|length| run.marked(&from, step, length)));
            left.clone().compare(Comparison::GreaterOrEqual, int(SHORTEST_RUN)).choose(marked, int(0)).share(|done| {
                let next = ahead(from, done.clone());
                let has_more = left.minus(done).compare(Comparison::Greater, rounds.clone().plus(int(SHORTEST_RUN)));
                has_more.choose(ahead(next.clone(), rounds.clone()), last.clone()).share(|end| {
                    let range = Expr::op(
                        Op::Lists(ListOp::Range { inclusive: true }),
                        vec![next, end.clone(), int(step)],
                        Type::list(Type::Int),
                        span,
                    );
                    let longer = Expr::arith(Arith::Multiply, rounds, int(STRETCH_GROWTH), span);
                    let again = Expr::tuple(vec![ahead(end.clone(), int(1)), longer], span)
                        .again(u64::BITS as usize, Expr::each(vec![], span));
                    let rest = end.compare(Comparison::NotEqual, last).guard(again);
                    Expr::each(vec![Expr::for_each(counter.clone(), range, body.clone()), rest], span)
                })
            })
        })
    };
    counted.first.clone().share(|first| {
        counted.last.clone().share(|last| {
            Expr::tuple(vec![first, int(1)], span)
                .looping(|state| stretch(state.clone().field(0), last, state.field(1)))
        })
    })
}
