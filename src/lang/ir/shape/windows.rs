//! Recognises rules over one heap whose moves reach *windows*: stretches of consecutive heaps, but for a few holes.
//!
//! The ends of a window may be any expressions, so the reading is a routine that computes them. For each heap in a
//! range it emits [`WindowRecord`]s of three numbers each, and no loop over a window is left in it.

use super::loops::{LoopItems, loop_items};
use super::reading::{Obstacle, ShapeReading, StepCounter, metered};
use crate::base::{Budget, Result, Span};
use crate::lang::builtin::{Arith, Comparison, ListOp, Op};
use crate::lang::ir::loop_bounds::tighten;
use crate::lang::ir::polynomial::{CounterReader, Polynomial};
use crate::lang::ir::ranges::with_open_ranges;
use crate::lang::ir::{Emit, Expr, Head, Routine, Var};
use crate::lang::value::Type;

/// The first number of each kind of record. That of a window is [`FIRST_WINDOW`] and its own number.
const END: u64 = 0;
const ZERO: u64 = 1;
const SINGLE: u64 = 2;
const HOLE: u64 = 3;
const FIRST_WINDOW: u64 = 4;

/// What the routine says about the options of a heap.
#[derive(Clone, Copy)]
pub(crate) enum WindowRecord {
    /// The window with this `number` has the heaps from `first` to `last`. One that has no record is empty.
    Window { number: usize, first: u64, last: u64 },
    /// This heap is left out of the latest window, if it lies in that.
    Hole(u64),
    /// One move to this heap.
    Single(u64),
    /// A move that leaves nothing.
    Zero,
    /// The next record is of the next heap.
    End,
}

impl WindowRecord {
    #[inline(always)]
    pub fn all(numbers: &[u64]) -> impl Iterator<Item = WindowRecord> {
        numbers.as_chunks().0.iter().map(|&[kind, first, last]| match kind {
            END => WindowRecord::End,
            ZERO => WindowRecord::Zero,
            SINGLE => WindowRecord::Single(first),
            HOLE => WindowRecord::Hole(first),
            _ => WindowRecord::Window { number: (kind - FIRST_WINDOW) as usize, first, last },
        })
    }
}

/// A rule as its windows.
pub(crate) struct WindowReading {
    /// A routine of numbers. Its parameters are the first and the last heap.
    pub routine: Routine,
    pub windows: usize,
}

/// The windows of `routine`, which is over one `nat`.
pub(crate) fn windows(routine: &Routine, budget: &Budget) -> Result<ShapeReading<WindowReading>> {
    metered(budget, |steps| {
        let span = &routine.body.span;
        let tightened = tighten(&routine.body, &[true]);
        let mut reader = WindowReader { steps, windows: 0, is_in_loop: false, obstacle: None };
        let records = reader.flow(&with_open_ranges(tightened.as_ref().unwrap_or(&routine.body)))?;
        if let (0, Some(obstacle)) = (reader.windows, reader.obstacle) {
            return Err(obstacle);
        }
        let ends = [Var::new("", Type::Int), Var::new("", Type::Int)];
        let heaps = Expr::range(ends[0].read(span), ends[1].read(span));
        let round = Expr::each(vec![records, record(END, Expr::int(0, span))], span);
        let body = Expr::for_each(routine.params[0].clone(), heaps, round);
        Ok(WindowReading { routine: Routine { params: ends.into(), body }, windows: reader.windows })
    })
}

/// The flow that emits a record about one `heap`, unless that is negative.
fn record(kind: u64, heap: Expr) -> Expr {
    let span = heap.span.clone();
    heap.share(|heap| {
        let numbers = Expr::numbers([Expr::int(kind as i64, &span), heap.clone(), heap.clone()], &span);
        heap.compare(Comparison::GreaterOrEqual, Expr::int(0, &span)).guard(numbers)
    })
}

struct WindowReader<'a, 'b> {
    steps: &'a mut StepCounter<'b>,
    windows: usize,
    /// Whether it is inside a loop that stays one. A window there would be a different one in each round.
    is_in_loop: bool,
    /// Why the first loop over a range is no window.
    obstacle: Option<Obstacle>,
}

/// A guard that leaves some rounds out: those in which `form` is 0, or is among the items of a collection.
struct Gap<'a> {
    form: Polynomial,
    among: Option<&'a Expr>,
}

impl WindowReader<'_, '_> {
    fn flow(&mut self, flow: &Expr) -> Result<Expr, Obstacle> {
        self.steps.step(&flow.span)?;
        match (&flow.head, &flow.args[..]) {
            (Head::Each, flows) => Ok(flow.with_args(self.flows(flows)?)),
            (Head::If | Head::Let(_) | Head::Defer(_), [value, flows @ ..]) => {
                Ok(flow.with_args([vec![value.clone()], self.flows(flows)?].concat()))
            }
            (Head::For(var), [collection, body]) => {
                match loop_items(flow, var) {
                    Ok(LoopItems::Fused(inner)) => return self.flow(&inner),
                    Ok(LoopItems::Interval { low, high }) if !self.is_in_loop => {
                        let ends = [low, high].map(|end| end.item());
                        match self.window(var, ends, body) {
                            Ok(window) => return Ok(window),
                            Err(obstacle) => self.obstacle = self.obstacle.take().or(Some(obstacle)),
                        }
                    }
                    Ok(_) | Err(_) => {}
                }
                let was_in_loop = std::mem::replace(&mut self.is_in_loop, true);
                let body = self.flow(body)?;
                self.is_in_loop = was_in_loop;
                Ok(flow.with_args(vec![collection.clone(), body]))
            }
            (Head::Emit(Emit::Move), [heap]) => Ok(record(SINGLE, heap.clone())),
            (Head::Emit(Emit::End), _) => Ok(record(ZERO, Expr::int(0, &flow.span))),
            _ => Err(Obstacle::at(&flow.span, "is not a move to one heap")),
        }
    }

    fn flows(&mut self, flows: &[Expr]) -> Result<Vec<Expr>, Obstacle> {
        flows.iter().map(|flow| self.flow(flow)).collect()
    }

    /// The records of a loop from the first of its `ends` to the last, if its `body` makes that a window.
    fn window(&mut self, counter: &Var, ends: [Expr; 2], mut body: &Expr) -> Result<Expr, Obstacle> {
        let span = &body.span.clone();
        let mut reader = CounterReader::new(counter, span);
        let mut gaps = Vec::new();
        let target = loop {
            match (&body.head, &body.args[..]) {
                (Head::Let(var), [value, inner]) if reader.read(value).is_some() => {
                    reader.bind(var, value);
                    body = inner;
                }
                (Head::If, [test, then, otherwise]) if otherwise.is_nothing() => {
                    for test in test.conjuncts() {
                        gaps.push(
                            gap(test, &reader)
                                .ok_or_else(|| Obstacle::at(&test.span, "leaves gaps in a run of moves"))?,
                        );
                    }
                    body = then;
                }
                (Head::Emit(Emit::Move), [heap])
                    if let Some(form) = reader.read(heap).filter(|form| form.unit_slope().is_some()) =>
                {
                    break form;
                }
                _ => return Err(Obstacle::at(&body.span, "does not reach consecutive heaps")),
            }
        };
        self.windows += 1;
        let kind = FIRST_WINDOW + self.windows as u64 - 1;
        Ok(Expr::bind_all(ends.into(), |ends| {
            let [first, last] = [0, 1].map(|end| ends[end].read(span));
            let has_rounds = first.clone().compare(Comparison::LessOrEqual, last.clone());
            has_rounds.guard(window_records(kind, [first, last], &target, &gaps, span))
        }))
    }
}

/// Reads a guard of the form `a != b` or `a not in items`.
fn gap<'a>(test: &'a Expr, reader: &CounterReader) -> Option<Gap<'a>> {
    let gap = match test.as_comparison() {
        Some((Comparison::NotEqual, left, right)) => {
            Gap { form: reader.read(left)?.minus(reader.read(right)?), among: None }
        }
        Some(_) => return None,
        None => {
            let [item, items] = test.as_negation()?.as_op(&Op::Lists(ListOp::Contains))? else { return None };
            Gap { form: reader.read(item)?, among: Some(Some(items).filter(|items| reader.is_outside(items))?) }
        }
    };
    gap.form.unit_slope().map(|_| gap)
}

/// The flow that emits the window which the `target` sweeps between the `ends` of a counter, and then its holes.
fn window_records(kind: u64, [first, last]: [Expr; 2], target: &Polynomial, gaps: &[Gap], span: &Span) -> Expr {
    let zero = || Expr::int(0, span);
    let heap_at = |counter: Expr| {
        if target.linear == 1 { target.rest.clone().plus(counter) } else { target.rest.clone().minus(counter) }
    };
    let holes = gaps.iter().map(|Gap { form, among }| {
        let hole = |item: Expr| {
            let counter = if form.linear == 1 { item.minus(form.rest.clone()) } else { form.rest.clone().minus(item) };
            record(HOLE, heap_at(counter))
        };
        among.map_or_else(|| hole(zero()), |items| items.clone().walking(hole))
    });
    let [least, greatest] = if target.linear == 1 { [first, last] } else { [last, first] }.map(heap_at);
    Expr::bind_all(vec![Expr::arith(Arith::Max, least, zero(), span), greatest], |heaps| {
        let [least, greatest] = [0, 1].map(|end| heaps[end].read(span));
        let window = Expr::numbers([Expr::int(kind as i64, span), least.clone(), greatest.clone()], span);
        least
            .compare(Comparison::LessOrEqual, greatest)
            .guard(Expr::each([window].into_iter().chain(holes).collect(), span))
    })
}
