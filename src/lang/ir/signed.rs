//! Holds the `int`s of a state in zigzag code, so that a state with negative numbers is its own key and indexes a grid.

use super::{Emit, Expr, Head, Routine, Var};
use crate::lang::builtin::{Op, Unary};
use crate::lang::value::Type;

/// `value` with `op` applied to each part of it that is `declared` to be an `int`.
fn recoded(value: Expr, declared: &Type, op: Unary) -> Expr {
    let span = value.span.clone();
    if let Type::Tuple(fields) = declared {
        return value.share(|tuple| {
            let field = |(index, declared)| recoded(tuple.clone().field(index), declared, op);
            Expr::tuple(fields.iter().enumerate().map(field).collect(), &span)
        });
    }
    if *declared == Type::Int { Expr::op(Op::Unary(op), vec![value], Type::Int, &span) } else { value }
}

/// The option `generator`, which takes and emits states in that code. Its parameters have these `declared` types.
pub(crate) fn in_zigzag(generator: Routine, declared: &[&Type]) -> Routine {
    let emitting_code = generator.body.rewrite(&mut |node| {
        let encoded = |(value, declared): (&Expr, &&Type)| recoded(value.clone(), declared, Unary::Zigzag);
        matches!(node.head, Head::Emit(Emit::Move | Emit::Part | Emit::Split(_)))
            .then(|| node.with_args(node.args.iter().zip(declared.iter().cycle()).map(encoded).collect()))
    });
    let span = &generator.body.span;
    let params: Vec<Var> = generator.params.iter().map(|param| Var::new("", param.ty.clone())).collect();
    let decoded =
        params.iter().zip(declared).map(|(param, declared)| recoded(param.read(span), declared, Unary::Unzigzag));
    let body = Expr::bind_each(generator.params.clone(), decoded.collect(), emitting_code);
    Routine { params, body }
}
