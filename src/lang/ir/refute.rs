//! Turns the condition of a `check` into a search for the comparison that fails, with the values of both its sides.

use super::{Expr, Head};
use crate::base::Span;
use crate::lang::builtin::Op;
use crate::lang::value::Type;

/// One way in which a condition can be false.
pub(crate) struct Failure {
    pub span: Span,
    /// The type of the tuple that the flow gives: this failure's index, and then the sides of its comparison, if any.
    pub ty: Type,
    pub sides: Vec<Span>,
}

/// A flow that gives nothing if `condition` holds, and otherwise first of all a tuple for one of the `failures`.
pub(crate) fn refutation(condition: &Expr, failures: &mut Vec<Failure>) -> Expr {
    let span = &condition.span;
    let (test, wanted) = match &condition.args[..] {
        [value, body] if matches!(condition.head, Head::Let(_)) => {
            return Expr::flow(condition.head.clone(), vec![value.clone(), refutation(body, failures)], span);
        }
        [test, then, otherwise] if matches!(condition.head, Head::If) => match (then.as_int(), otherwise.as_int()) {
            (Some(0), Some(1)) => (test, false),
            // The run stops at the first tuple, so the second half of an `and` is reached only if the first holds.
            (_, Some(0)) => return Expr::each(vec![refutation(test, failures), refutation(then, failures)], span),
            _ => (condition, true),
        },
        _ => (condition, true),
    };
    let index = Expr::int(failures.len() as i64, span);
    let is_relation =
        matches!(test.head, Head::Op(Op::Compare(_) | Op::Subset | Op::Lists(crate::lang::builtin::ListOp::Contains)));
    let sides = if is_relation { test.args.clone() } else { vec![] };
    let side_spans = sides.iter().map(|side| side.span.clone()).collect();
    Expr::bind_all(sides, |vars| {
        let sides: Vec<Expr> = vars.iter().map(|var| var.read(span)).collect();
        let test = if is_relation { test.with_args(sides.clone()) } else { test.clone() };
        let report = Expr::tuple([index].into_iter().chain(sides).collect(), span);
        failures.push(Failure { span: span.clone(), ty: report.ty.clone(), sides: side_spans });
        if wanted { test.negated() } else { test }.guard(report.yielded())
    })
}
