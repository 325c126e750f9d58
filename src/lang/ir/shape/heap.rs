//! Recognises take-and-break rules, by running them on a heap of unknown, large size.
//!
//! The heap is `2m` in one run and `2m + 1` in another, so that halving stays affine. A test that `m` alone decides
//! is settled for all large `m`, and raises the size from which the result holds. A test that depends on the counter
//! of a loop cuts the loop in two at that place.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use indexmap::IndexMap;

use super::linear::{COUNTER, Linear};
use super::{MOST_ITEMS, Meter, Obstacle, Reading, Stretches, Walk, metered, walk, with_open_ranges};
use crate::base::{Budget, Span};
use crate::lang::builtin::{Arith, Comparison, Op, Unary};
use crate::lang::ir::{Emit, Expr, Head, Routine, Var, VarId};
use crate::lang::value::Value;
use crate::theory::rule::{Break, HeapRule, Take};

/// The index of `m` among the terms.
pub(super) const HALF: usize = 0;
const LARGEST_THRESHOLD: i128 = 1 << 20;

enum Halt {
    /// The loop must be cut so that its second piece starts here.
    Cut(Linear),
    Obstacle(Obstacle),
}

/// The least part of the splits, and the least difference of their parts.
type Extent = (usize, usize);

/// By the amount that is taken.
type Splits = BTreeMap<usize, Extent>;

type Step<T> = Result<T, Halt>;

fn obstacle<T>(span: &Span, problem: &str) -> Step<T> {
    Err(Halt::Obstacle(Obstacle::at(span, problem)))
}

/// One option, or one for each value of the counter.
#[derive(PartialEq, Eq, Hash)]
struct Found {
    parts: Vec<Linear>,
    counter: Option<(Linear, Linear)>,
}

struct Reader<'a, 'b> {
    heap: Linear,
    known: HashMap<VarId, Linear>,
    /// The `let` clauses. Each is read when it is first needed, and is then among the `known`.
    deferred: HashMap<VarId, Expr>,
    /// The ends of the loop of growing length that is being read.
    counter: Option<(Linear, Linear)>,
    /// The least `m` for which all that has been settled holds.
    threshold: &'a mut i128,
    parts: Vec<Linear>,
    /// Each distinct option, with the first move that gives it.
    found: IndexMap<Found, Span>,
    stretches: &'a mut Stretches,
    meter: &'a mut Meter<'b>,
}

impl Reader<'_, '_> {
    /// Whether a form without the counter is at least 0 for all large `m`; otherwise it is negative for all large `m`.
    fn settles(&mut self, form: Linear) -> bool {
        let holds = if form.terms[HALF] == 0 { form.constant >= 0 } else { form.terms[HALF] > 0 };
        let form = if holds { form } else { (-form).plus(-1) };
        if form.terms[HALF] > 0 {
            *self.threshold = (-form.constant.div_euclid(form.terms[HALF])).max(*self.threshold);
        }
        holds
    }

    /// Whether `form` is at least 0.
    fn is_natural(&mut self, form: Linear, span: &Span) -> Step<bool> {
        let (slope, rest) = (form.terms[COUNTER], form.with(COUNTER, Linear::default()));
        let Some((low, high)) = self.counter.filter(|_| slope != 0) else { return Ok(self.settles(form)) };
        let (first, last) = (self.settles(form.with(COUNTER, low)), self.settles(form.with(COUNTER, high)));
        if first == last {
            return Ok(first);
        }
        match if slope > 0 { (-rest).plus(slope - 1).over(slope) } else { rest.over(-slope).map(|last| last.plus(1)) } {
            Some(place) => Err(Halt::Cut(place)),
            None => obstacle(span, "depends on more than the parity of the heap"),
        }
    }

    fn number(&mut self, expr: &Expr) -> Step<Linear> {
        let span = &expr.span;
        self.meter.step(span).map_err(Halt::Obstacle)?;
        let form = match (&expr.head, &expr.args[..]) {
            (Head::Literal(Value::Int(value)), _) => Some(Linear::constant((*value).into())),
            (&Head::Local(id), _) => self.variable(id)?,
            (Head::Let(var) | Head::Defer(var), [_, body]) => {
                Some(self.bind(expr, var).and_then(|()| self.number(body))?)
            }
            (Head::If, [test, then, otherwise]) => {
                Some(if self.truth(test)? { self.number(then)? } else { self.number(otherwise)? })
            }
            (&Head::Op(Op::Arith(op)), [left, right]) => match (op, self.number(left)?, self.number(right)?) {
                (Arith::Min | Arith::Max, a, b) => {
                    Some(if self.is_natural(a - b, span)? == (op == Arith::Max) { a } else { b })
                }
                (_, a, b) => a.apply(op, b),
            },
            (&Head::Op(Op::Unary(op @ (Unary::Negate | Unary::Abs))), [operand]) => {
                let form = self.number(operand)?;
                Some(if op == Unary::Abs && self.is_natural(form, span)? { form } else { -form })
            }
            (&Head::Op(Op::Compare(comparison)), [left, right]) if left.ty.is_scalar() => {
                let difference = self.number(left)? - self.number(right)?;
                let holds = match comparison {
                    Comparison::Less | Comparison::GreaterOrEqual => {
                        self.is_natural(difference, span)? == (comparison != Comparison::Less)
                    }
                    Comparison::Greater | Comparison::LessOrEqual => {
                        self.is_natural(-difference, span)? == (comparison != Comparison::Greater)
                    }
                    _ => {
                        (self.is_natural(difference, span)? && self.is_natural(-difference, span)?)
                            == (comparison == Comparison::Equal)
                    }
                };
                Some(Linear::constant(holds.into()))
            }
            _ => None,
        };
        form.map_or_else(|| obstacle(span, "is not linear in the heap"), Ok)
    }

    fn variable(&mut self, id: VarId) -> Step<Option<Linear>> {
        if !self.known.contains_key(&id)
            && let Some(value) = self.deferred.get(&id).cloned()
        {
            let form = self.number(&value)?;
            self.known.insert(id, form);
        }
        Ok(self.known.get(&id).copied())
    }

    fn truth(&mut self, expr: &Expr) -> Step<bool> {
        Ok(self.number(expr)? != Linear::default())
    }

    fn bind(&mut self, binding: &Expr, var: &Var) -> Step<()> {
        if let Head::Defer(_) = binding.head {
            self.known.remove(&var.id);
            self.deferred.insert(var.id, binding.args[0].clone());
            return Ok(());
        }
        let value = self.number(&binding.args[0])?;
        self.known.insert(var.id, value);
        Ok(())
    }

    fn flow(&mut self, flow: &Expr) -> Step<()> {
        self.meter.step(&flow.span).map_err(Halt::Obstacle)?;
        match (&flow.head, &flow.args[..]) {
            (Head::Each, flows) => flows.iter().try_for_each(|flow| self.flow(flow)),
            (Head::Let(var) | Head::Defer(var), [_, body]) => self.bind(flow, var).and_then(|()| self.flow(body)),
            (Head::If, [test, then, otherwise]) => {
                self.truth(test).and_then(|holds| self.flow(if holds { then } else { otherwise }))
            }
            (Head::For(var), [_, body]) => match walk(flow, var).map_err(Halt::Obstacle)? {
                Walk::Fused(inner) => self.flow(&inner),
                Walk::Items(items) => {
                    items.iter().try_for_each(|item| self.number(item).and_then(|item| self.round(var, item, body)))
                }
                Walk::Interval([(low, above), (high, below)]) => {
                    let ends = (self.number(low)?.plus(above), self.number(high)?.plus(below));
                    self.interval(var, ends, body, &flow.span)
                }
            },
            (&Head::Emit(emit @ (Emit::Move | Emit::Split | Emit::Part | Emit::End)), args) => {
                for arg in args {
                    let part = self.number(arg)?;
                    match self.is_natural(part, &arg.span)? {
                        true => self.parts.push(part),
                        false if emit == Emit::Move => return Ok(()),
                        false => return obstacle(&arg.span, "can be negative"),
                    }
                }
                if emit != Emit::Part {
                    let found = Found { parts: std::mem::take(&mut self.parts), counter: self.counter };
                    self.found.entry(found).or_insert_with(|| flow.span.clone());
                }
                Ok(())
            }
            _ => obstacle(&flow.span, "is not a written sum of legal heaps of this game"),
        }
    }

    fn round(&mut self, var: &Var, item: Linear, body: &Expr) -> Step<()> {
        self.known.insert(var.id, item);
        self.flow(body)
    }

    fn interval(&mut self, var: &Var, (low, high): (Linear, Linear), body: &Expr, span: &Span) -> Step<()> {
        self.stretches.add(self.heap.constant as usize, low, high);
        if let Some(last) = (high - low).as_constant() {
            if last >= MOST_ITEMS as i128 {
                return obstacle(span, "has too many items");
            }
            return (0..=last).try_for_each(|offset| self.round(var, low.plus(offset), body));
        }
        if !self.is_natural(high - low, span)? {
            return Ok(());
        }
        if self.counter.is_some() {
            return obstacle(span, "is a second loop that grows with the heap");
        }
        let before = self.found.len();
        self.counter = Some((low, high));
        let result = self.round(var, Linear::variable(COUNTER), body);
        self.counter = None;
        let Err(Halt::Cut(place)) = result else { return result };
        self.found.truncate(before);
        self.parts.clear();
        self.interval(var, (low, place.plus(-1)), body, span)?;
        self.interval(var, (place, high), body, span)
    }

    /// The constant that `form` is, if it is a small natural number.
    fn small(form: Linear) -> Option<usize> {
        form.as_constant().filter(|size| (0..LARGEST_THRESHOLD).contains(size)).map(|size| size as usize)
    }

    fn take(&mut self, found: &Found) -> Option<Take> {
        let (fixed, growing): (Vec<Linear>, Vec<Linear>) =
            found.parts.iter().partition(|part| part.as_constant().is_some());
        let mut beside: Vec<usize> = fixed.into_iter().map(Reader::small).collect::<Option<_>>()?;
        beside.sort_unstable();
        *self.threshold = (*self.threshold).max(beside.last().map_or(0, |&largest| largest as i128 / 2 + 1));
        let taken = match growing[..] {
            [] => None,
            [rest] => Some(Reader::small(self.heap - rest).filter(|&taken| taken > 0)?),
            _ => return None,
        };
        Some(Take { taken, beside })
    }

    /// For two heaps whose sum is the heap less a constant: that constant, and the ends of the lesser heap's sizes.
    fn split(&mut self, found: &Found) -> Option<(usize, Linear, Linear)> {
        let [first, second] = found.parts[..] else { return None };
        let taken = Reader::small(self.heap - first - second).filter(|_| first.terms[COUNTER].abs() <= 1)?;
        let (total, (low, high)) = (first + second, found.counter.unwrap_or_default());
        let ends = [first.with(COUNTER, low), first.with(COUNTER, high)];
        let lesser = ends.map(|end| if self.settles(total - end - end) { end } else { total - end });
        let crosses = (lesser[0] == ends[0]) != (lesser[1] == ends[1]);
        let (least, greatest) =
            if self.settles(lesser[1] - lesser[0]) { (lesser[0], lesser[1]) } else { (lesser[1], lesser[0]) };
        Some((taken, least, if crosses { total.over(2)? } else { greatest }))
    }

    fn summary(&mut self) -> Result<(BTreeSet<Take>, Splits), Obstacle> {
        let (mut takes, mut pieces) = (BTreeSet::new(), BTreeMap::<usize, Vec<(Linear, Linear, Span)>>::new());
        for (found, span) in std::mem::take(&mut self.found) {
            if let Some(take) = self.take(&found) {
                takes.insert(take);
                continue;
            }
            let odd = || Obstacle::at(&span, "neither takes a bounded number of stones nor splits what is left");
            let (taken, least, greatest) = self.split(&found).ok_or_else(odd)?;
            pieces.entry(taken).or_default().push((least, greatest, span));
        }
        let mut breaks = BTreeMap::new();
        for (taken, mut pieces) in pieces {
            pieces.sort_by_key(|piece| piece.0);
            let (least, mut greatest, span) = pieces[0].clone();
            let partial = || Obstacle::at(&span, "allows only some of the splits");
            for &(low, high, _) in &pieces[1..] {
                // The order of the pieces is that of large heaps, so the threshold must rise to where it holds.
                if !self.settles(low - least) || !self.settles(greatest.plus(1) - low) {
                    return Err(partial());
                }
                greatest = if self.settles(high - greatest) { high } else { greatest };
            }
            let gap = Reader::small(self.heap.plus(-(taken as i128)) - greatest - greatest);
            breaks.insert(taken, Reader::small(least).filter(|least| least + taken > 0).zip(gap).ok_or_else(partial)?);
        }
        Ok((takes, breaks))
    }
}

/// A take-and-break rule, as read from its text.
pub(crate) struct HeapReading {
    pub rule: HeapRule,
    pub stretches: Stretches,
}

/// The rule that `routine`, over one `nat`, follows for all large heaps.
pub(crate) fn heap_rule(routine: &Routine, budget: &Budget) -> crate::base::Result<Reading<HeapReading>> {
    metered(budget, |meter| read_both_parities(routine, meter))
}

fn read_both_parities(routine: &Routine, meter: &mut Meter) -> Result<HeapReading, Obstacle> {
    let body = with_open_ranges(&routine.body);
    let mut threshold = 1;
    let mut stretches = Stretches::default();
    let mut read = |parity: i128| {
        let heap = Linear::variable(HALF).times(2).plus(parity);
        let mut reader = Reader {
            heap,
            known: HashMap::from([(routine.params[0].id, heap)]),
            deferred: HashMap::new(),
            counter: None,
            threshold: &mut threshold,
            parts: vec![],
            found: IndexMap::new(),
            stretches: &mut stretches,
            meter,
        };
        match reader.flow(&body) {
            Ok(()) => reader.summary(),
            Err(Halt::Obstacle(obstacle)) => Err(obstacle),
            Err(Halt::Cut(_)) => unreachable!("only a loop has a counter, and it makes the cut"),
        }
    };
    let ((takes, even), (odd_takes, odd)) = (read(0)?, read(1)?);
    let uneven = || Obstacle("odd and even heaps follow different rules".to_owned());
    (takes == odd_takes && even.keys().eq(odd.keys())).then_some(()).ok_or_else(uneven)?;
    // The parts' difference has the parity of their sum, so one bound on it shows as two neighbours.
    let joined = |((&taken, even), odd): ((&usize, &Extent), &Extent)| {
        (even.0 == odd.0 && even.1.abs_diff(odd.1) == 1)
            .then_some(Break { taken, least: even.0, gap: even.1.min(odd.1) })
            .ok_or_else(uneven)
    };
    let breaks = even.iter().zip(odd.values()).map(joined).collect::<Result<_, _>>()?;
    if threshold > LARGEST_THRESHOLD {
        return Err(Obstacle(format!("the rule changes at a heap as large as {}", 2 * threshold)));
    }
    let rule = HeapRule { from: 2 * threshold as usize, takes: takes.into_iter().collect(), breaks };
    Ok(HeapReading { rule, stretches })
}
