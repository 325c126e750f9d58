//! The language's two implicit conversions: a list becomes a set where a set is wanted, and an integer a partizan value
//! where that is. Both work inside lists, maps and tuples too.

use super::types::with_article;
use crate::base::{Diagnostic, Result};
use crate::lang::builtin::{Fold, FormOp, MapOp, Op};
use crate::lang::ir::{Expr, Head};
use crate::lang::value::{Type, Value};
use crate::theory::partizan::Dyadic;

/// Whether a value of type `from` is a `to`, or would be with sets for some of its lists and values for some integers.
pub(super) fn is_convertible(from: &Type, to: &Type) -> bool {
    if let (Type::List(from), Type::List(to) | Type::Set(to)) = (from, to) {
        is_convertible(from, to)
    } else if let (Type::Map(from), Type::Map(to)) = (from, to) {
        is_convertible(from, to)
    } else if let (Type::Tuple(from), Type::Tuple(to)) = (from, to) {
        from.len() == to.len() && from.iter().zip(to.iter()).all(|(from, to)| is_convertible(from, to))
    } else if let (Type::Set(from), Type::Set(to)) = (from, to)
        && to.holds(&Type::Form)
    {
        is_convertible(from, to)
    } else {
        (from, to) == (&Type::Int, &Type::Form) || from.unify(to).is_some()
    }
}

/// The `exprs`, with each integer as a partizan value if one of them is such a value.
pub(super) fn beside_values(exprs: Vec<Expr>) -> Vec<Expr> {
    let has_value = exprs.iter().any(|expr| expr.ty == Type::Form);
    exprs
        .into_iter()
        .map(|expr| if has_value && expr.ty == Type::Int { convert(expr, &Type::Form) } else { expr })
        .collect()
}

/// `expr` as a value of type `wanted`, or `None` if it cannot be one.
pub(super) fn try_convert(expr: Expr, wanted: &Type) -> Option<Expr> {
    is_convertible(&expr.ty, wanted).then(|| convert(expr, wanted))
}

/// `expr` as a value of type `wanted`, or an error that says what its `role` needs.
pub(super) fn coerce(expr: Expr, wanted: &Type, role: &str) -> Result<Expr> {
    if is_convertible(&expr.ty, wanted) {
        return Ok(convert(expr, wanted));
    }
    let message = format!("{role} must be {}, but this is {}", with_article(wanted), with_article(&expr.ty));
    let error = Diagnostic::typing(&expr.span, message);
    Err(match explicit_conversion(&expr.span.brief(), &expr.ty, wanted) {
        Some(help) => error.help(help),
        None => error,
    })
}

/// Advice on how to turn the expression `text`, of type `found`, into a `wanted`.
fn explicit_conversion(text: &str, found: &Type, wanted: &Type) -> Option<String> {
    Some(match wanted {
        Type::Bool if *found == Type::Int => format!("compare it: `{text} != 0`"),
        Type::Bool if *found == Type::Position => format!("ask about it: `wins({text})`"),
        Type::Int if *found == Type::Bool => format!("write `if {text} then 1 else 0`"),
        Type::Int if *found == Type::Position => format!("its value is `grundy({text})`"),
        Type::Int if *found == Type::Str => format!("write `int({text})` to read its digits"),
        Type::Position if *found == Type::Form => format!("write `position({text})`"),
        Type::Form if matches!(found, Type::Position | Type::Str) => format!("write `value({text})`"),
        Type::Position if *found == Type::Int => format!("a Nim heap of that size is `star({text})`"),
        Type::List(_) if matches!(found, Type::Set(_)) => format!("write `list({text})`"),
        Type::State(state) if *found == Type::Str => format!("write it without quotes, as in `{}`", state.members[0]),
        Type::Set(_) if *found == Type::Str && *wanted == Type::board() => format!("write `cells({text})`"),
        Type::List(_) if matches!(found, Type::Map(_)) => {
            format!("write `list({text})` for its entries, or `values({text})`")
        }
        Type::Set(_) if matches!(found, Type::Map(_)) => format!("write `keys({text})`"),
        Type::Map(_) if *found == Type::set(Type::Hole) => "the empty map is written `{:}`".to_owned(),
        Type::Map(_) if found.item().is_some() => format!("of pairs, write `{{k: v for (k, v) in {text}}}`"),
        Type::Str => format!("write `str({text})`"),
        Type::Int
        | Type::Nat
        | Type::Form
        | Type::Bool
        | Type::Tuple(_)
        | Type::List(_)
        | Type::Set(_)
        | Type::Map(_)
        | Type::Graph
        | Type::Position
        | Type::State(_)
        | Type::Hole => return None,
    })
}

/// Converts an `expr` whose type [is convertible](is_convertible) to `wanted`.
fn convert(expr: Expr, wanted: &Type) -> Expr {
    if let Some(ty) = expr.ty.unify(wanted) {
        return Expr { ty, ..expr };
    }
    let span = expr.span.clone();
    if *wanted == Type::Form {
        return match expr.as_int() {
            Some(integer) => Expr::literal(Value::Form(Dyadic::from(integer).into()), Type::Form, &span),
            None => Expr::op(Op::Form(FormOp::FromInt), vec![expr], Type::Form, &span),
        };
    }
    let expr = Expr { ty: fill_holes(&expr.ty, wanted), ..expr };
    if let Type::Tuple(field_types) = wanted {
        return expr.share(|tuple| {
            let fields = field_types.iter().enumerate().map(|(index, ty)| convert(tuple.clone().field(index), ty));
            Expr::tuple(fields.collect(), &span)
        });
    }
    if let Type::Map(entry) = wanted {
        let entries = convert(expr.into_sequence(), &Type::List(entry.clone()));
        let ty = Type::Map(entries.ty.children()[0].clone().into());
        return Expr::op(Op::Map(MapOp::New), vec![entries], ty, &span);
    }
    // What is left is a list or a set. It is rebuilt by a comprehension that converts each item.
    let wanted_item = &wanted.children()[0];
    let mut item_type = wanted_item.clone();
    let flow = expr.into_flow().map_leaves(&mut |leaf| {
        let item = convert(leaf.args[0].clone(), wanted_item);
        item_type = item.ty.clone();
        item.yielded()
    });
    if matches!(wanted, Type::Set(_)) {
        Expr::new(Head::Fold(Fold::Set), vec![flow], Type::set(item_type), &span)
    } else {
        Expr::new(Head::Fold(Fold::List), vec![flow], Type::list(item_type), &span)
    }
}

/// `from` with its holes filled from `to`. Its lists stay lists.
fn fill_holes(from: &Type, to: &Type) -> Type {
    if let (Type::List(from), Type::List(to) | Type::Set(to)) = (from, to) {
        Type::list(fill_holes(from, to))
    } else if let (Type::Tuple(from), Type::Tuple(to)) = (from, to) {
        Type::Tuple(from.iter().zip(to.iter()).map(|(from, to)| fill_holes(from, to)).collect())
    } else {
        from.unify(to).unwrap_or_else(|| from.clone())
    }
}
