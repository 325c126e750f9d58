//! Ranges whose ends can be read.

use super::Expr;
use crate::lang::builtin::{ListOp, Op};
use crate::lang::value::Value;

/// `flow` with each literal range of consecutive integers written out as a range again, so that its ends can be read.
pub(super) fn with_open_ranges(flow: &Expr) -> Expr {
    flow.rewrite(&mut |node| {
        let Some(Value::Range(range)) = node.as_literal() else { return None };
        if range.len <= 1 || range.step.abs() != 1 {
            return None;
        }
        let args = [range.start, range.at(range.len - 1), range.step].map(|part| Expr::int(part, &node.span));
        Some(Expr::op(Op::Lists(ListOp::Range { inclusive: true }), args.into(), node.ty.clone(), &node.span))
    })
}
