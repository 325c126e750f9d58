//! Checks a call of a built-in: picks the overload that fits the arguments, and lowers the call to the IR.

use std::ops::RangeInclusive;

use super::Checker;
use super::convert::{beside_values, coerce};
use super::types::{common_type, require_comparable, with_article, within_size_limit};
use crate::base::{Diagnostic, Result, Span};
use crate::lang::builtin::{
    Arith, Builtin, Comparison, Fold, FormOp, ListOp, Lowering, Op, TypePattern, TypeVariables,
};
use crate::lang::ir::{Expr, Head};
use crate::lang::value::{Position, Signature, Type, Value};
use crate::syntax::ast::{self, Argument, ExprKind};
use crate::theory::partizan::Side;

/// A fold over so many integers that are written out becomes a chain of operations, and builds no list.
const UNROLLED_ITEMS: RangeInclusive<usize> = 2..=16;

impl Checker<'_> {
    pub(super) fn call_builtin(&mut self, builtin: &Builtin, args: &[Argument], span: &Span) -> Result<Expr> {
        let mut values: Vec<Expr> = args.iter().map(|arg| self.expr(&arg.value)).collect::<Result<_>>()?;
        refuse_inserted_value(builtin, args)?;
        let written_types: Vec<Type> = values.iter().map(|value| value.ty.clone()).collect();
        let is_one_collection =
            matches!(&values[..], [only] if only.ty.item().is_some() || matches!(only.ty, Type::Map(_)));
        let has_bare_items = builtin.overloads[0].takes_bare_items() && !is_one_collection;
        if has_bare_items {
            values = beside_values(values);
            let item = common_type(&values, "argument")?;
            values = vec![Expr::op(Op::List, values, Type::list(item), span)];
        }
        for overload in builtin.overloads {
            let params = overload.params();
            let mut variables = TypeVariables::new();
            // An argument may be named, but must stand in its parameter's place all the same.
            let names_agree = args
                .iter()
                .zip(&params)
                .all(|(arg, (param, _))| arg.name.as_ref().is_none_or(|name| name.text == *param));
            let fits = params.len() == values.len()
                && names_agree
                && params
                    .iter()
                    .zip(&values)
                    .all(|((_, pattern), value)| variables.fit(pattern, &type_as_passed(pattern, &value.ty)));
            if !fits {
                continue;
            }
            let mut converted = Vec::new();
            for ((_, pattern), value) in params.iter().zip(values) {
                let value = if let TypePattern::Sequence(_) = pattern { value.into_sequence() } else { value };
                let wanted = variables.resolve(pattern, &value.ty);
                converted.push(coerce(value, &wanted, "this argument")?);
            }
            let result = within_size_limit(variables.resolve(&overload.result(), &Type::Hole), span)?;
            return lower(builtin.name(), &overload.lowering, converted, result, span);
        }
        let name = builtin.name();
        let message = match &written_types[..] {
            [] => format!("`{name}` needs an argument"),
            [only] if !has_bare_items => format!("`{name}` cannot take {}", with_article(only)),
            types => {
                let quoted: Vec<String> = types.iter().map(|ty| format!("`{ty}`")).collect();
                format!("`{name}` cannot take {}", quoted.join(" and "))
            }
        };
        let signatures: Vec<&str> = builtin.overloads.iter().map(|overload| overload.signature).collect();
        let mut help = format!("it is `{}`", signatures.join("`, or `"));
        if written_types.contains(&Type::Position) && signatures[0].contains(": value") {
            help += "; `value(p)` is the value of a position";
        }
        Err(Diagnostic::typing(span, message).help(help))
    }
}

/// Fails on `value("{2|0}")`, whose string is `"2"`.
fn refuse_inserted_value(builtin: &Builtin, args: &[Argument]) -> Result<()> {
    let reads_a_value =
        builtin.overloads.iter().any(|own| matches!(own.lowering, Lowering::Op(Op::Form(FormOp::Parse))));
    match args {
        [Argument { value: ast::Expr { kind: ExprKind::Template(_), span, .. }, .. }] if reads_a_value => {
            Err(Diagnostic::typing(span, "in a string, `{…}` is an insertion, and not a game").help(format!(
                "write the literal `value{}`, or build the value with `form(lefts, rights)`",
                span.brief()
            )))
        }
        _ => Ok(()),
    }
}

/// The type of an argument for a parameter with this `pattern`. For a `seq`, a map is the list of its entries.
fn type_as_passed(pattern: &TypePattern, ty: &Type) -> Type {
    if let (TypePattern::Sequence(_), Type::Map(entry)) = (pattern, ty) {
        Type::List(entry.clone())
    } else {
        ty.clone()
    }
}

fn is_list_comprehension(expr: &Expr) -> bool {
    matches!(expr.head, Head::Fold(Fold::List))
}

/// The IR for a call of the built-in `name`, whose `args` have been converted and whose result has the type `ty`.
fn lower(name: &str, lowering: &Lowering, mut args: Vec<Expr>, ty: Type, span: &Span) -> Result<Expr> {
    let compares_items = matches!(
        lowering,
        Lowering::Fold(Fold::Min | Fold::Max)
            | Lowering::Op(Op::Lists(ListOp::Sort | ListOp::ToSet | ListOp::Count | ListOp::IndexOf))
    );
    if compares_items {
        require_comparable(&args[0].ty, span, "compared, sorted, searched for or put in a set")?;
    }
    if let Some((key, _)) = ty.key_and_value() {
        require_comparable(key, span, "a key of a map")?;
    }
    Ok(match lowering {
        // The set and the length of a comprehension are found without building the list.
        Lowering::Op(Op::Lists(ListOp::ToSet)) if is_list_comprehension(&args[0]) => {
            Expr::new(Head::Fold(Fold::Set), args.remove(0).args, ty, span)
        }
        Lowering::Op(Op::Lists(ListOp::Len)) if is_list_comprehension(&args[0]) => {
            // Each item is still computed, since that may be an error.
            let flow = &args[0].args[0];
            let ones = flow.map_leaves(&mut |leaf| leaf.args[0].clone().share(|_| Expr::int(1, span).yielded()));
            Expr::new(Head::Fold(Fold::Reduce(Arith::Add, 0)), vec![ones], ty, span)
        }
        Lowering::Op(op) => Expr::op(op.clone(), args, ty, span),
        Lowering::Fold(fold) => lower_fold(name, *fold, args, ty, span),
        Lowering::Indices => {
            let bounds = vec![Expr::int(0, span), args.remove(0).len(), Expr::int(1, span)];
            Expr::op(Op::Lists(ListOp::Range { inclusive: false }), bounds, ty, span)
        }
        Lowering::Str => args.remove(0).shown(),
        Lowering::Zero => Expr::literal(Value::Position(Position::default()), ty, span),
        Lowering::Game(id) => Expr::new(Head::Part(Signature::built_in(*id).clone()), args, Type::Position, span),
    })
}

/// The operation by which `fold` combines two integers, if it has one.
fn pairwise(fold: Fold) -> Option<Arith> {
    match fold {
        Fold::Reduce(op, _) => Some(op),
        Fold::Min => Some(Arith::Min),
        Fold::Max => Some(Arith::Max),
        Fold::List | Fold::Set | Fold::All | Fold::Any | Fold::First | Fold::Last => None,
    }
}

/// `args` are the collection, and for a built-in such as `min_or` the answer if that is empty.
fn lower_fold(name: &str, fold: Fold, mut args: Vec<Expr>, ty: Type, span: &Span) -> Expr {
    let mut items = args.remove(0);
    if let Some(op) = pairwise(fold)
        && ty == Type::Int
        && items.as_op(&Op::List).is_some_and(|written| UNROLLED_ITEMS.contains(&written.len()))
    {
        let first = items.args.remove(0);
        return items.args.into_iter().fold(first, |left, right| Expr::arith(op, left, right, span));
    }
    let is_of_values = ty == Type::Form && matches!(fold, Fold::Min | Fold::Max);
    // A collection is first narrowed to the items that can be the answer, so that `max(1..1e18)` walks only its ends.
    if matches!(fold, Fold::Min | Fold::Max | Fold::Last) && !is_list_comprehension(&items) && !is_of_values {
        let narrow = if fold == Fold::Last { ListOp::Tail } else { ListOp::Extremes };
        items = Expr::op(Op::Lists(narrow), vec![items], Type::list(ty.clone()), span);
    }
    if args.is_empty() && matches!(fold, Fold::Min | Fold::Max | Fold::First | Fold::Last) {
        let help = if fold == Fold::Last {
            "test for an empty list first, or write `first_or(reverse(xs), default)`".to_owned()
        } else {
            format!("write `{name}_or(xs, default)` if there may be no items")
        };
        args.push(Expr::fail(Expr::text(&format!("`{name}` of nothing has no value"), span), &help, ty.clone()));
    }
    if is_of_values {
        let best = Op::Form(FormOp::Best(if fold == Fold::Max { Side::Left } else { Side::Right }));
        return items.share(|items| {
            let has_items = items.clone().len().compare(Comparison::Greater, Expr::int(0, span));
            has_items.choose(Expr::op(best, vec![items], ty, span), args.remove(0))
        });
    }
    args.insert(0, items.into_flow());
    Expr::new(Head::Fold(fold), args, ty, span)
}
