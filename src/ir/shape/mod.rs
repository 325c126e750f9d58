//! Reads the shape of a rule from its specialised valuing form, so that the spelling does not matter.
//!
//! Whatever is not understood is an obstacle, never a guess.

mod heap;
mod linear;
mod lines;
mod shrinking;

use super::{Expr, Head};
use crate::builtin::{Fold, ListOp, Op};
use crate::diagnostic::Span;
pub(crate) use heap::heap_rule;
pub(crate) use lines::{Geometry, geometry};
pub(crate) use shrinking::always_ends;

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

/// What a `for` walks, with whatever only changes the order taken off.
enum Walk<'a> {
    /// The two ends, lesser first, each with what to add to it.
    Interval([(&'a Expr, i128); 2]),
    Items(Vec<Expr>),
    /// The loop of a comprehension, with the body in place of its item.
    Fused(Expr),
}

const MOST_ITEMS: usize = 1 << 14;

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
        Some(crate::value::Value::Range(range)) if range.len > 1 && range.step.abs() == 1 => {
            let args = [range.start, range.at(range.len - 1), range.step].map(|part| Expr::int(part, &node.span));
            Some(Expr::op(Op::Lists(ListOp::Range { inclusive: true }), args.into(), node.ty.clone(), &node.span))
        }
        _ => None,
    })
}
