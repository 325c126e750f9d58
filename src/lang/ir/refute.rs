//! Turns the condition of a `check` into a search for the comparison that fails, with the values of both its sides.

use super::{Expr, Head};
use crate::base::Span;
use crate::lang::builtin::{ListOp, Op};
use crate::lang::value::Type;

/// One way in which a condition can be false.
pub(crate) struct Failure {
    pub span: Span,
    /// The type of the tuple that the flow yields: this failure's index, and then the sides of its comparison, if any.
    pub ty: Type,
}

/// A flow that yields nothing if `condition` holds, and otherwise first of all a tuple for one of the `failures`.
pub(crate) fn refutation(condition: &Expr, failures: &mut Vec<Failure>) -> Expr {
    let span = &condition.span;
    match (&condition.head, &condition.args[..]) {
        (Head::Let(_), [value, body]) => {
            Expr::flow(condition.head.clone(), vec![value.clone(), refutation(body, failures)], span)
        }
        // This is `not test`, which fails if `test` holds.
        _ if let Some(test) = condition.as_negation() => report(test, std::convert::identity, span, failures),
        // This is `first and second`. The run stops at the first tuple, so `second` is reached only if `first` holds.
        (Head::If, [first, second, otherwise]) if otherwise.as_int() == Some(0) => {
            Expr::each(vec![refutation(first, failures), refutation(second, failures)], span)
        }
        _ => report(condition, Expr::negated, span, failures),
    }
}

/// Adds one to the `failures`, and returns the flow that yields its tuple if `has_failed` holds of `test`.
fn report(test: &Expr, has_failed: fn(Expr) -> Expr, span: &Span, failures: &mut Vec<Failure>) -> Expr {
    let index = Expr::int(failures.len() as i64, span);
    let is_relation = matches!(test.head, Head::Op(Op::Compare(_) | Op::Subset | Op::Lists(ListOp::Contains)));
    let sides = if is_relation { test.args.clone() } else { vec![] };

    Expr::bind_all(sides, |vars| {
        let sides: Vec<Expr> = vars.iter().map(|var| var.read(span)).collect();
        let test = if is_relation { test.with_args(sides.clone()) } else { test.clone() };
        let tuple = Expr::tuple([index].into_iter().chain(sides).collect(), span);
        failures.push(Failure { span: span.clone(), ty: tuple.ty.clone() });
        has_failed(test).guard(tuple.yielded())
    })
}
