//! Reads the shape of a rule from its specialised valuing form, so that the spelling does not matter.
//!
//! Whatever is not understood is an obstacle, never a guess. Even so a reading is only a claim: the engine compares it
//! with the rule's own moves before any method relies on it.

mod heap;
mod linear;
mod lines;
mod shrinking;
mod stretches;

use super::{Expr, Head};
use crate::base::{Budget, Diagnostic, Span, stack};
use crate::lang::builtin::{Fold, ListOp, Op};
pub(crate) use heap::{HeapReading, heap_rule};
pub(crate) use lines::{Geometry, geometry};
pub(crate) use shrinking::shrinking_parameter;
pub(crate) use stretches::Stretches;

/// What keeps a rule from a method.
#[derive(Clone, Debug)]
pub(crate) struct Obstacle(pub String);

impl Obstacle {
    pub fn few_moves() -> Obstacle {
        Obstacle("it has so few moves that no other method would gain".to_owned())
    }

    fn at(span: &Span, problem: &str) -> Obstacle {
        Obstacle(format!("`{}` {problem}", span.brief()))
    }
}

/// A rule that takes more steps than this to read is left to the general search.
const MOST_STEPS: usize = 2_000_000;
/// A step of a reader costs about this many steps of a running rule.
const TICKS_PER_STEP: usize = 8;

/// Counts the steps of a reader, against the command's budget and against [`MOST_STEPS`].
struct Meter<'a> {
    budget: &'a Budget,
    steps: usize,
    /// The limit that has ended the reading, if one has.
    stop: Option<Diagnostic>,
}

impl Meter<'_> {
    fn step(&mut self, span: &Span) -> Result<(), Obstacle> {
        self.steps += 1;
        if self.stop.is_none() {
            self.stop = self.budget.tick(TICKS_PER_STEP).err();
        }
        if self.stop.is_some() || self.steps > MOST_STEPS || stack::is_short() {
            return Err(Obstacle::at(span, "has too many cases"));
        }
        Ok(())
    }
}

/// What a reader makes of a rule.
pub(crate) enum Reading<T> {
    Shape(T),
    Refused(Obstacle),
}

/// Runs a reader under the `budget`. A limit is an error and not an obstacle, since it says nothing about the rule.
fn metered<T>(
    budget: &Budget,
    read: impl FnOnce(&mut Meter) -> Result<T, Obstacle>,
) -> crate::base::Result<Reading<T>> {
    let mut meter = Meter { budget, steps: 0, stop: None };
    let reading = read(&mut meter).map_or_else(Reading::Refused, Reading::Shape);
    meter.stop.map_or(Ok(reading), Err)
}

/// What a `for` walks, with whatever only changes the order taken off.
enum Walk<'a> {
    /// The two ends, lesser first, each with what to add to it.
    Interval([(&'a Expr, i128); 2]),
    Items(Vec<Expr>),
    /// The loop of a comprehension, with the body in place of its item.
    Fused(Expr),
}

/// The longest loop that is read round by round. A longer one must grow with the state, and is read as a whole.
pub(crate) const MOST_ITEMS: usize = 1 << 14;

/// Reads the collection of the loop `flow`. The order of options changes no value, and nor do repeats.
fn walk<'a>(flow: &'a Expr, var: &super::Var) -> Result<Walk<'a>, Obstacle> {
    let mut collection = &flow.args[0];
    while let Head::Op(Op::Lists(ListOp::Reverse | ListOp::Sort | ListOp::ToList | ListOp::ToSet)) = collection.head {
        collection = &collection.args[0];
    }
    match (&collection.head, &collection.args[..]) {
        (&Head::Op(Op::Lists(ListOp::Range { inclusive })), [start, end, step])
            if matches!(step.as_int(), Some(1 | -1)) =>
        {
            let open = i128::from(!inclusive);
            Ok(Walk::Interval(if step.as_int() == Some(1) {
                [(start, 0), (end, -open)]
            } else {
                [(end, open), (start, 0)]
            }))
        }
        (Head::Literal(items), _) if items.len() <= MOST_ITEMS => {
            Ok(Walk::Items(items.items().map(|item| Expr::literal(item, var.ty.clone(), &collection.span)).collect()))
        }
        (Head::Fold(Fold::List | Fold::Set), [inner]) => Ok(Walk::Fused(
            inner.map_leaves(&mut |leaf| Expr::bind(var.clone(), leaf.args[0].clone(), flow.args[1].clone())),
        )),
        _ => Err(Obstacle::at(&collection.span, "is neither a range nor a list that is the same in every position")),
    }
}

/// `flow` with each long literal range in a loop written out as a range again, so that its ends can be read.
fn with_open_ranges(flow: &Expr) -> Expr {
    flow.rewrite(&mut |node| match node.as_literal() {
        Some(crate::lang::value::Value::Range(range)) if range.len > 1 && range.step.abs() == 1 => {
            let args = [range.start, range.at(range.len - 1), range.step].map(|part| Expr::int(part, &node.span));
            Some(Expr::op(Op::Lists(ListOp::Range { inclusive: true }), args.into(), node.ty.clone(), &node.span))
        }
        _ => None,
    })
}
