//! What a `for` walks, as the readers of shapes see it. The order of options changes no value, and nor do repeats.

use super::reading::Obstacle;
use crate::lang::builtin::{Fold, ListOp, Op};
use crate::lang::ir::game::LONGEST_SHORT_LOOP;
use crate::lang::ir::{Expr, Head, Var};

/// The least or the greatest item of an interval: the value of `expr` plus `offset`.
pub(super) struct IntervalEnd<'a> {
    pub expr: &'a Expr,
    pub offset: i128,
}

impl IntervalEnd<'_> {
    /// The item itself.
    pub fn item(&self) -> Expr {
        self.expr.clone().plus(Expr::int(self.offset as i64, &self.expr.span))
    }
}

/// The collection of a loop, with whatever only changes its order taken off.
pub(super) enum LoopItems<'a> {
    /// Consecutive integers.
    Interval { low: IntervalEnd<'a>, high: IntervalEnd<'a> },
    /// Items that are the same in every position.
    Literals(Vec<Expr>),
    /// A comprehension. This is its own loop, with the body of the outer one in place of its item.
    Fused(Expr),
}

/// Reads the collection of the loop `flow`, whose variable is `var`.
pub(super) fn loop_items<'a>(flow: &'a Expr, var: &Var) -> Result<LoopItems<'a>, Obstacle> {
    let mut collection = &flow.args[0];
    while let Head::Op(Op::Lists(ListOp::Reverse | ListOp::Sort | ListOp::ToList | ListOp::ToSet)) = collection.head {
        collection = &collection.args[0];
    }
    match (&collection.head, &collection.args[..]) {
        (&Head::Op(Op::Lists(ListOp::Range { inclusive })), [start, end, step])
            if let Some(step @ (1 | -1)) = step.as_int() =>
        {
            let first = IntervalEnd { expr: start, offset: 0 };
            let last = IntervalEnd { expr: end, offset: if inclusive { 0 } else { -i128::from(step) } };
            Ok(if step == 1 {
                LoopItems::Interval { low: first, high: last }
            } else {
                LoopItems::Interval { low: last, high: first }
            })
        }
        (Head::Literal(items), _) if items.len() <= LONGEST_SHORT_LOOP => {
            let literal = |item| Expr::literal(item, var.ty.clone(), &collection.span);
            Ok(LoopItems::Literals(items.items().map(literal).collect()))
        }
        (Head::Fold(Fold::List | Fold::Set), [inner]) => {
            let body = &flow.args[1];
            let fused = inner.map_leaves(&mut |leaf| Expr::bind(var.clone(), leaf.args[0].clone(), body.clone()));
            Ok(LoopItems::Fused(fused))
        }
        _ => Err(Obstacle::at(&collection.span, "is neither a range nor a list that is the same in every position")),
    }
}
