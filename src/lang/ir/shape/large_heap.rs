//! Runs a rule on a heap of unknown, large size, and collects its options as affine forms.
//!
//! The heap is `2m` in one run and `2m + 1` in another, so that halving stays affine. A test that `m` alone decides
//! is settled for all large `m`, and raises the size from which the result holds. A test that depends on the counter
//! of a loop cuts the loop in two at that place.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::linear::{COUNTER, HALF, Linear, LinearRange};
use super::loops::{LoopItems, loop_items};
use super::reading::{Obstacle, StepCounter};
use super::stretches::Stretches;
use crate::base::Span;
use crate::lang::builtin::{Arith, Comparison, Fold, ListOp, Op, Unary};
use crate::lang::ir::game::LONGEST_SHORT_LOOP;
use crate::lang::ir::{Emit, Expr, Head, Var, VarId};
use crate::lang::value::Value;

/// The heap `2m + parity`.
pub(super) fn heap_of(parity: usize) -> Linear {
    Linear::variable(HALF).times(2).plus(parity as i128)
}

/// The least `m` for which all that has been settled holds.
pub(super) struct Threshold(pub i128);

impl Threshold {
    pub fn raise_to(&mut self, least: i128) {
        self.0 = self.0.max(least);
    }

    /// The one range that the `ranges` make together for all large `m`, if they leave no hole.
    pub fn union(&mut self, mut ranges: Vec<LinearRange>) -> Option<LinearRange> {
        ranges.sort_by_key(|range| range.first);
        let (&first, later) = ranges.split_first()?;
        let mut joined = first;
        for range in later {
            // The order of the ranges is that of large heaps, so the threshold must rise to where it holds.
            if !self.is_natural(range.first - joined.first) || !self.is_natural(joined.last.plus(1) - range.first) {
                return None;
            }
            if self.is_natural(range.last - joined.last) {
                joined.last = range.last;
            }
        }
        Some(joined)
    }

    /// Returns true if a `form` without the counter is at least 0 for all large `m`, and false if it is negative for
    /// those. The threshold rises to where that is so.
    pub fn is_natural(&mut self, form: Linear) -> bool {
        let is_natural = if form.terms[HALF] == 0 { form.constant >= 0 } else { form.terms[HALF] > 0 };
        let natural = if is_natural { form } else { (-form).plus(-1) };
        if natural.terms[HALF] > 0 {
            self.raise_to(-natural.constant.div_euclid(natural.terms[HALF]));
        }
        is_natural
    }
}

/// One option, or one for each value of the counter.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct SymbolicOption {
    /// The sizes of its heaps. Where a state has more numbers than its heap, each part has all of those.
    pub parts: Vec<Linear>,
    pub counter: Option<LinearRange>,
}

/// Each distinct option, with the first move that makes it.
pub(super) type SymbolicOptions = IndexMap<SymbolicOption, Span>;

/// The options that the flow `body` emits when its parameter `heap` is large and has this `parity`.
pub(super) fn options(
    body: &Expr,
    heap: &Var,
    parity: usize,
    threshold: &mut Threshold,
    stretches: &mut Stretches,
    steps: &mut StepCounter,
) -> Result<SymbolicOptions, Obstacle> {
    let mut reader = HeapReader {
        parity,
        known: HashMap::from([(heap.id, heap_of(parity))]),
        deferred: HashMap::new(),
        counter: None,
        parts: vec![],
        options: IndexMap::new(),
        threshold,
        stretches,
        steps,
    };
    match reader.flow(body) {
        Ok(()) => Ok(reader.options),
        Err(Unreadable::Obstacle(obstacle)) => Err(obstacle),
        Err(Unreadable::Uncut(_)) => unreachable!("only a loop has a counter, and it makes the cut"),
    }
}

/// Why some code cannot be read as it stands.
enum Unreadable {
    /// The loop around it must be cut in two, so that the second stretch starts at this counter.
    Uncut(Linear),
    Obstacle(Obstacle),
}

impl From<Obstacle> for Unreadable {
    fn from(obstacle: Obstacle) -> Unreadable {
        Unreadable::Obstacle(obstacle)
    }
}

fn obstacle<T>(span: &Span, problem: &str) -> Result<T, Unreadable> {
    Err(Obstacle::at(span, problem).into())
}

struct HeapReader<'a, 'b> {
    parity: usize,
    known: HashMap<VarId, Linear>,
    /// The `let` clauses. Each is read when it is first needed, and is then among the `known`.
    deferred: HashMap<VarId, Expr>,
    /// The range of the counter, inside a loop whose length grows with the heap.
    counter: Option<LinearRange>,
    /// The heaps of the option in the making.
    parts: Vec<Linear>,
    options: SymbolicOptions,
    threshold: &'a mut Threshold,
    stretches: &'a mut Stretches,
    steps: &'a mut StepCounter<'b>,
}

impl HeapReader<'_, '_> {
    /// Whether `form` is at least 0. That must be the same all through the loop, or else the loop must be cut.
    fn is_natural(&mut self, form: Linear, span: &Span) -> Result<bool, Unreadable> {
        let slope = form.terms[COUNTER];
        let counter = match self.counter {
            Some(counter) if slope != 0 => counter,
            _ => return Ok(self.threshold.is_natural(form)),
        };
        let at_first = self.threshold.is_natural(form.with(COUNTER, counter.first));
        let at_last = self.threshold.is_natural(form.with(COUNTER, counter.last));
        if at_first == at_last {
            return Ok(at_first);
        }
        let rest = form.without(COUNTER);
        let first_past_change = if slope > 0 {
            (-rest).plus(slope - 1).over(slope)
        } else {
            rest.over(-slope).map(|last_natural| last_natural.plus(1))
        };
        match first_past_change {
            Some(place) => Err(Unreadable::Uncut(place)),
            None => obstacle(span, "depends on more than the parity of the heap"),
        }
    }

    /// The value of `expr`. A truth value is 1 or 0.
    fn number(&mut self, expr: &Expr) -> Result<Linear, Unreadable> {
        let span = &expr.span;
        self.steps.step(span)?;
        let form = match (&expr.head, &expr.args[..]) {
            (Head::Literal(Value::Int(value)), _) => Some(Linear::constant((*value).into())),
            (&Head::Local(id), _) => self.variable(id)?,
            (Head::Let(var) | Head::Defer(var), [_, body]) => {
                self.bind(expr, var)?;
                Some(self.number(body)?)
            }
            (Head::If, [test, then, otherwise]) => {
                let branch = if self.truth(test)? { then } else { otherwise };
                Some(self.number(branch)?)
            }
            (&Head::Op(Op::Arith(op)), [left, right]) => {
                let left = self.number(left)?;
                let right = self.number(right)?;
                match op {
                    Arith::Max => Some(if self.is_natural(left - right, span)? { left } else { right }),
                    Arith::Min => Some(if self.is_natural(left - right, span)? { right } else { left }),
                    _ => left.apply(op, right),
                }
            }
            (Head::Op(Op::Unary(Unary::Negate)), [operand]) => Some(-self.number(operand)?),
            (Head::Op(Op::Unary(Unary::Abs)), [operand]) => {
                let form = self.number(operand)?;
                Some(if self.is_natural(form, span)? { form } else { -form })
            }
            (&Head::Op(Op::Compare(comparison)), [left, right]) if left.ty.is_scalar() => {
                let difference = self.number(left)? - self.number(right)?;
                Some(Linear::constant(self.compare_with_zero(difference, comparison, span)?.into()))
            }
            (&Head::Fold(fold @ (Fold::All | Fold::Any)), [flow]) => {
                let deciding = fold == Fold::Any;
                Some(Linear::constant((self.yields(flow, deciding)? == deciding).into()))
            }
            (Head::Op(Op::Lists(ListOp::Contains)), [item, items])
                if item.ty.is_scalar()
                    && let Some(items) = items.as_literal() =>
            {
                let item = self.number(item)?;
                Some(Linear::constant(self.is_among(item, items, span)?.into()))
            }
            _ => None,
        };
        match form {
            Some(form) => Ok(form),
            None => obstacle(span, "is not linear in the heap"),
        }
    }

    /// Whether `form` is one of the integers of a constant collection.
    fn is_among(&mut self, form: Linear, items: &Value, span: &Span) -> Result<bool, Unreadable> {
        for item in items.items() {
            self.steps.step(span)?;
            if self.compare_with_zero(form.plus(-i128::from(item.int())), Comparison::Equal, span)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether a `flow` of truth values yields the `wanted` one.
    fn yields(&mut self, flow: &Expr, wanted: bool) -> Result<bool, Unreadable> {
        self.steps.step(&flow.span)?;
        match (&flow.head, &flow.args[..]) {
            (Head::Yield, [truth]) => Ok(self.truth(truth)? == wanted),
            (Head::Each, flows) => {
                for flow in flows {
                    if self.yields(flow, wanted)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
            (Head::Let(var) | Head::Defer(var), [_, body]) => {
                self.bind(flow, var)?;
                self.yields(body, wanted)
            }
            _ => obstacle(&flow.span, "is not a test of a few constants"),
        }
    }

    fn compare_with_zero(&mut self, form: Linear, comparison: Comparison, span: &Span) -> Result<bool, Unreadable> {
        Ok(match comparison {
            Comparison::GreaterOrEqual => self.is_natural(form, span)?,
            Comparison::Less => !self.is_natural(form, span)?,
            Comparison::LessOrEqual => self.is_natural(-form, span)?,
            Comparison::Greater => !self.is_natural(-form, span)?,
            Comparison::Equal => self.is_natural(form, span)? && self.is_natural(-form, span)?,
            Comparison::NotEqual => !self.compare_with_zero(form, Comparison::Equal, span)?,
        })
    }

    fn variable(&mut self, id: VarId) -> Result<Option<Linear>, Unreadable> {
        if !self.known.contains_key(&id)
            && let Some(value) = self.deferred.get(&id).cloned()
        {
            let form = self.number(&value)?;
            self.known.insert(id, form);
        }
        Ok(self.known.get(&id).copied())
    }

    fn truth(&mut self, expr: &Expr) -> Result<bool, Unreadable> {
        Ok(self.number(expr)? != Linear::ZERO)
    }

    /// Takes in the variable of a `binding`, which is a `Let` or a `Defer`.
    fn bind(&mut self, binding: &Expr, var: &Var) -> Result<(), Unreadable> {
        if let Head::Defer(_) = binding.head {
            self.known.remove(&var.id);
            self.deferred.insert(var.id, binding.args[0].clone());
        } else {
            let value = self.number(&binding.args[0])?;
            self.known.insert(var.id, value);
        }
        Ok(())
    }

    fn flow(&mut self, flow: &Expr) -> Result<(), Unreadable> {
        self.steps.step(&flow.span)?;
        match (&flow.head, &flow.args[..]) {
            (Head::Each, flows) => flows.iter().try_for_each(|flow| self.flow(flow)),
            (Head::Let(var) | Head::Defer(var), [_, body]) => {
                self.bind(flow, var)?;
                self.flow(body)
            }
            (Head::If, [test, then, otherwise]) => {
                let branch = if self.truth(test)? { then } else { otherwise };
                self.flow(branch)
            }
            (Head::For(var), [_, body]) => match loop_items(flow, var)? {
                LoopItems::Fused(inner) => self.flow(&inner),
                LoopItems::Literals(items) => items.iter().try_for_each(|item| {
                    let item = self.number(item)?;
                    self.round(var, item, body)
                }),
                LoopItems::Interval { low, high } => {
                    let first = self.number(low.expr)?.plus(low.offset);
                    let last = self.number(high.expr)?.plus(high.offset);
                    self.stretch(var, LinearRange { first, last }, body, &flow.span)
                }
            },
            (&Head::Emit(emit @ (Emit::Move | Emit::Split(_) | Emit::Part | Emit::End)), heaps) => {
                self.emit(emit, heaps, &flow.span)
            }
            _ => obstacle(&flow.span, "is not a written sum of legal heaps of this game"),
        }
    }

    fn emit(&mut self, emit: Emit, heaps: &[Expr], span: &Span) -> Result<(), Unreadable> {
        for heap in heaps {
            let size = self.number(heap)?;
            if !self.is_natural(size, &heap.span)? {
                // A move to one negative heap is simply no move.
                return if emit == Emit::Move { Ok(()) } else { obstacle(&heap.span, "can be negative") };
            }
            self.parts.push(size);
        }
        if emit != Emit::Part {
            let option = SymbolicOption { parts: std::mem::take(&mut self.parts), counter: self.counter };
            self.options.entry(option).or_insert_with(|| span.clone());
        }
        Ok(())
    }

    /// Reads the `body` of a loop for one `item`.
    fn round(&mut self, var: &Var, item: Linear, body: &Expr) -> Result<(), Unreadable> {
        self.known.insert(var.id, item);
        self.flow(body)
    }

    /// Reads the `body` of a loop over a `range`: round by round if its length is fixed, and otherwise once for all.
    fn stretch(&mut self, var: &Var, range: LinearRange, body: &Expr, span: &Span) -> Result<(), Unreadable> {
        self.stretches.add(self.parity, range);
        let LinearRange { first, last } = range;
        if let Some(last_offset) = (last - first).as_constant() {
            if last_offset >= LONGEST_SHORT_LOOP as i128 {
                return obstacle(span, "has too many items");
            }
            return (0..=last_offset).try_for_each(|offset| self.round(var, first.plus(offset), body));
        }
        if !self.is_natural(last - first, span)? {
            return Ok(());
        }
        if self.counter.is_some() {
            return obstacle(span, "is a second loop that grows with the heap");
        }
        let options_before = self.options.len();
        self.counter = Some(range);
        let result = self.round(var, Linear::variable(COUNTER), body);
        self.counter = None;
        let Err(Unreadable::Uncut(place)) = result else { return result };
        self.options.truncate(options_before);
        self.parts.clear();
        self.stretch(var, LinearRange { first, last: place.plus(-1) }, body, span)?;
        self.stretch(var, LinearRange { first: place, last }, body, span)
    }
}
