//! What each operator means for each pair of types.

use std::cmp::Ordering;

use super::Checker;
use super::convert::{coerce, is_convertible, try_convert};
use super::types::{require_comparable, with_article};
use crate::base::{Diagnostic, Result, Span};
use crate::lang::builtin::{Arith, Comparison, FormOp, GraphOp, ListOp, MapOp, Op, PositionOp, SetOp, Unary};
use crate::lang::ir::Expr;
use crate::lang::value::Type;
use crate::syntax::ast::{self, BinaryOp, Relation};

impl Checker<'_> {
    pub(super) fn binary(&mut self, op: BinaryOp, [left, right]: &[ast::Expr; 2], span: &Span) -> Result<Expr> {
        let spelling = describe(op).spelling;
        if let BinaryOp::And | BinaryOp::Or = op {
            let role = format!("each side of `{spelling}`");
            let left = self.expect(left, &Type::Bool, &role)?;
            let right = self.expect(right, &Type::Bool, &role)?;
            return Ok(if op == BinaryOp::And { left.and(right) } else { left.or(right) });
        }
        let left = self.expr(left)?;
        let right = self.expr(right)?;
        let left_type = left.ty.clone();
        let right_type = right.ty.clone();
        apply(op, left, right, span).ok_or_else(|| {
            let operands = format!("{} and {}", with_article(&left_type), with_article(&right_type));
            let error = Diagnostic::typing(span, format!("`{spelling}` does not work on {operands}"));
            match repair(op, &left_type, &right_type) {
                Some(help) => error.help(help),
                None => error,
            }
        })
    }

    /// Checks a chain of relations after its first operand. `a < b < c` is `a < b and b < c`, with `b` computed once.
    pub(super) fn chain(&mut self, left: Expr, links: &[(Relation, ast::Expr)]) -> Result<Expr> {
        let ((relation, right), rest) = links.split_first().unwrap_or_else(|| unreachable!("a chain has a link"));
        let right = self.expr(right)?;
        if rest.is_empty() {
            return relate(*relation, left, right);
        }
        // The closure of `share` cannot fail, so it leaves an error here and returns any expression.
        let mut failure = None;
        let whole = left.share(|left| {
            right.share(|middle| {
                let both = relate(*relation, left, middle.clone())
                    .and_then(|first| Ok(first.and(self.chain(middle.clone(), rest)?)));
                both.unwrap_or_else(|error| {
                    failure = Some(error);
                    middle
                })
            })
        });
        failure.map_or(Ok(whole), Err)
    }
}

/// How an operator is written, and what it means on integers and on sets.
struct Operator {
    spelling: &'static str,
    on_integers: Option<Arith>,
    on_sets: Option<SetOp>,
}

fn describe(op: BinaryOp) -> Operator {
    let (spelling, on_integers, on_sets) = match op {
        BinaryOp::Or => ("or", None, None),
        BinaryOp::And => ("and", None, None),
        BinaryOp::BitOr => ("|", Some(Arith::Or), Some(SetOp::Union)),
        BinaryOp::Xor => ("xor", Some(Arith::Xor), Some(SetOp::SymmetricDifference)),
        BinaryOp::BitAnd => ("&", Some(Arith::And), Some(SetOp::Intersection)),
        BinaryOp::ShiftLeft => ("<<", Some(Arith::ShiftLeft), None),
        BinaryOp::ShiftRight => (">>", Some(Arith::ShiftRight), None),
        BinaryOp::Add => ("+", Some(Arith::Add), None),
        BinaryOp::Subtract => ("-", Some(Arith::Subtract), Some(SetOp::Difference)),
        BinaryOp::Multiply => ("*", Some(Arith::Multiply), None),
        BinaryOp::Divide => ("/", Some(Arith::Divide), None),
        BinaryOp::Remainder => ("%", Some(Arith::Remainder), None),
        BinaryOp::Power => ("**", Some(Arith::Power), None),
    };
    Operator { spelling, on_integers, on_sets }
}

/// Gives the two operands one type, or returns `None` if they have none in common. A list opposite a set becomes a set,
/// and an integer opposite a partizan value a value.
fn unify_operands(mut left: Expr, mut right: Expr) -> Option<(Expr, Expr)> {
    match [&left.ty, &right.ty].map(|ty| ty.holds(&Type::Form)) {
        [true, false] if is_convertible(&right.ty, &left.ty) => right = try_convert(right, &left.ty)?,
        [false, true] if is_convertible(&left.ty, &right.ty) => left = try_convert(left, &right.ty)?,
        _ => {}
    }
    if let (Type::Set(_), Type::List(_)) = (&left.ty, &right.ty) {
        right = try_convert(right, &left.ty)?;
    } else if let (Type::List(_), Type::Set(_)) = (&left.ty, &right.ty) {
        left = try_convert(left, &right.ty)?;
    }
    let ty = left.ty.unify(&right.ty)?;
    Some((Expr { ty: ty.clone(), ..left }, Expr { ty, ..right }))
}

/// The IR for `left op right`, or `None` if the operator does not work on their types.
fn apply(op: BinaryOp, left: Expr, right: Expr, span: &Span) -> Option<Expr> {
    use BinaryOp::{Add, Multiply, Subtract, Xor};
    let Operator { on_integers, on_sets, .. } = describe(op);
    // In every operation, the result has the type of the first argument.
    let operation = |op: Op, first: Expr, second: Expr| {
        let ty = first.ty.clone();
        Some(Expr::op(op, vec![first, second], ty, span))
    };
    let are_alike = left.ty == right.ty;
    if op == Multiply && !are_alike {
        let (repeated, count) = if left.ty == Type::Int { (right, left) } else { (left, right) };
        if count.ty != Type::Int {
            return None;
        }
        if is_vector(&repeated.ty) {
            return Some(count.share(|count| {
                each_field(repeated, span, |field| Expr::arith(Arith::Multiply, count.clone(), field, span))
            }));
        }
        return operation(repetition(&repeated.ty)?, repeated, count);
    }
    let has_set = matches!(left.ty, Type::Set(_)) || matches!(right.ty, Type::Set(_));
    if left.ty == Type::Form || right.ty == Type::Form {
        let (left, right) = unify_operands(left, right)?;
        return match op {
            Add => operation(Op::Form(FormOp::Add), left, right),
            Subtract => operation(Op::Form(FormOp::Subtract), left, right),
            _ => None,
        };
    }
    match left.ty.clone() {
        Type::Position if are_alike && op == Subtract => {
            let negative = Expr::op(Op::Position(PositionOp::Negate), vec![right], Type::Position, span);
            operation(Op::Position(PositionOp::Plus), left, negative)
        }
        Type::Int if are_alike => operation(Op::Arith(on_integers?), left, right),
        Type::Bool if are_alike && op == Xor => Some(left.compare(Comparison::NotEqual, right)),
        Type::Position if are_alike && matches!(op, Add | Xor) => {
            operation(Op::Position(PositionOp::Plus), left, right)
        }
        Type::Str if are_alike && op == Add => operation(Op::Lists(ListOp::Join), left, right),
        Type::List(_) if op == Add && matches!(right.ty, Type::List(_)) => {
            let (left, right) = unify_operands(left, right)?;
            operation(Op::Lists(ListOp::Join), left, right)
        }
        Type::Tuple(_) if are_alike && matches!(op, Add | Subtract) && is_vector(&left.ty) => {
            Some(fieldwise(on_integers?, left, right, span))
        }
        Type::Graph if op == Subtract => {
            let vertices = try_convert(right, &Type::set(Type::Int))?;
            operation(Op::Graph(GraphOp::Without), left, vertices)
        }
        Type::Map(entry) if op == Subtract => {
            let keys = try_convert(right, &Type::set(entry.children()[0].clone()))?;
            operation(Op::Map(MapOp::Without), left, keys)
        }
        Type::Set(_) | Type::List(_) | Type::Hole if has_set => {
            let (left, right) = unify_operands(left, right)?;
            operation(Op::Sets(on_sets?), left, right)
        }
        Type::Int
        | Type::Nat
        | Type::Form
        | Type::Bool
        | Type::Str
        | Type::Tuple(_)
        | Type::List(_)
        | Type::Set(_)
        | Type::Map(_)
        | Type::Graph
        | Type::Position
        | Type::State(_)
        | Type::Hole => None,
    }
}

/// The operation that multiplies a value of type `repeated` by an integer, if there is one.
fn repetition(repeated: &Type) -> Option<Op> {
    match repeated {
        Type::List(_) | Type::Str => Some(Op::Lists(ListOp::Repeat)),
        Type::Position => Some(Op::Position(PositionOp::Repeat)),
        Type::Form => Some(Op::Form(FormOp::Times)),
        Type::Int
        | Type::Nat
        | Type::Bool
        | Type::Tuple(_)
        | Type::Set(_)
        | Type::Map(_)
        | Type::Graph
        | Type::State(_)
        | Type::Hole => None,
    }
}

/// Whether `ty` is a tuple of integers, on which arithmetic works field by field.
fn is_vector(ty: &Type) -> bool {
    matches!(ty, Type::Tuple(fields) if fields.iter().all(|field| *field == Type::Int))
}

/// The tuple of what `change` makes of each field of `tuple`.
fn each_field(tuple: Expr, span: &Span, change: impl Fn(Expr) -> Expr) -> Expr {
    let count = tuple.ty.children().len();
    tuple.share(|tuple| Expr::tuple((0..count).map(|index| change(tuple.clone().field(index))).collect(), span))
}

/// `-operand`.
pub(super) fn negation(operand: Expr, span: &Span) -> Result<Expr> {
    let negate = |number: Expr| match number.as_int().and_then(i64::checked_neg) {
        Some(value) => Expr::int(value, span),
        None => Expr::op(Op::Unary(Unary::Negate), vec![number], Type::Int, span),
    };
    if is_vector(&operand.ty) {
        return Ok(each_field(operand, span, negate));
    }
    if operand.ty == Type::Position {
        return Ok(Expr::op(Op::Position(PositionOp::Negate), vec![operand], Type::Position, span));
    }
    if operand.ty == Type::Form {
        return Ok(Expr::op(Op::Form(FormOp::Negate), vec![operand], Type::Form, span));
    }
    coerce(operand, &Type::Int, "what follows `-`").map(negate)
}

/// Applies `op` to two tuples of integers, field by field.
fn fieldwise(op: Arith, left: Expr, right: Expr, span: &Span) -> Expr {
    let count = left.ty.children().len();
    left.share(|left| {
        right.share(|right| {
            let field = |index| Expr::arith(op, left.clone().field(index), right.clone().field(index), span);
            Expr::tuple((0..count).map(field).collect(), span)
        })
    })
}

/// Advice for an operator that does not work on these types. The first that applies is given.
fn repair(op: BinaryOp, left: &Type, right: &Type) -> Option<&'static str> {
    let either_is = |ty: Type| *left == ty || *right == ty;
    let is_list = |ty: &Type| matches!(ty, Type::List(_));
    Some(match op {
        BinaryOp::BitOr | BinaryOp::BitAnd if either_is(Type::Bool) => "on truths, write `or` and `and`",
        _ if either_is(Type::Bool) => "a truth is not a number: write `if c then 1 else 0`, or use `count`",
        _ if either_is(Type::Form) && either_is(Type::Position) => {
            "`value(p)` is the value of a position, and `position(v)` the position of a value"
        }
        _ if either_is(Type::Form) => {
            "values add and subtract, and `k * v` repeats one; a fraction is written `value\"3/4\"`"
        }
        _ if either_is(Type::Position) => {
            "`grundy(p)` is the value of a position, and `star(n)` the position of a value"
        }
        BinaryOp::Add | BinaryOp::BitOr if matches!(left, Type::Map(_)) => "write `put(m, k, v)` to add an entry",
        BinaryOp::Add if matches!(left, Type::Set(_)) => "write `a | b` for a union, and `a | {x}` to add one item",
        BinaryOp::Add if either_is(Type::Str) => "write `str(x)`, or insert it: \"{x}\"",
        BinaryOp::Add if is_list(left) || is_list(right) => "to add one item to a list, write `xs + [x]`",
        BinaryOp::Subtract if is_list(left) => "use `remove_at(xs, i)`, or make it a set with `set(xs)`",
        _ if matches!(left, Type::Set(_) | Type::Map(_) | Type::Graph) => "put a single item in braces: `{x}`",
        _ => return None,
    })
}

/// The IR for one link of a chain.
fn relate(relation: Relation, left: Expr, right: Expr) -> Result<Expr> {
    match relation {
        Relation::Equal => compare(Comparison::Equal, left, right),
        Relation::NotEqual => compare(Comparison::NotEqual, left, right),
        Relation::Less => compare(Comparison::Less, left, right),
        Relation::LessOrEqual => compare(Comparison::LessOrEqual, left, right),
        Relation::Greater => compare(Comparison::Greater, left, right),
        Relation::GreaterOrEqual => compare(Comparison::GreaterOrEqual, left, right),
        Relation::In => membership(left, right),
        Relation::NotIn => Ok(membership(left, right)?.negated()),
    }
}

fn membership(item: Expr, collection: Expr) -> Result<Expr> {
    let span = item.span.to(&collection.span);
    let item_type = item.ty.clone();
    require_comparable(&item_type, &span, "searched for")?;
    if let Some((key_type, _)) = collection.ty.key_and_value() {
        let key = coerce(item, key_type, "a key of this map")?;
        return Ok(Expr::op(Op::Map(MapOp::Has), vec![collection, key], Type::Bool, &span));
    }
    let Some(item) = collection.ty.item().and_then(|wanted| try_convert(item, &wanted)) else {
        let message = format!("`in` cannot look for {} in {}", with_article(&item_type), with_article(&collection.ty));
        let help = "the right side must be a list, a set or a string of such items; for a subset, write `a <= b`";
        return Err(Diagnostic::typing(&span, message).help(help));
    };
    Ok(Expr::op(Op::Lists(ListOp::Contains), vec![item, collection], Type::Bool, &span))
}

fn compare(comparison: Comparison, left: Expr, right: Expr) -> Result<Expr> {
    let span = left.span.to(&right.span);
    let left_type = left.ty.clone();
    let right_type = right.ty.clone();
    require_comparable(&left_type, &span, "compared")?;
    require_comparable(&right_type, &span, "compared")?;
    let Some((left, right)) = unify_operands(left, right) else {
        let message = format!("{} cannot be compared with {}", with_article(&left_type), with_article(&right_type));
        return Err(Diagnostic::typing(&span, message).help("both sides must have the same type"));
    };
    let test = |op, first, second| Expr::op(op, vec![first, second], Type::Bool, &span);
    // Sets are ordered by inclusion, and partizan values as games.
    let at_most = if matches!(comparison, Comparison::Equal | Comparison::NotEqual) {
        return Ok(test(Op::Compare(comparison), left, right));
    } else if matches!(left.ty, Type::Set(_)) {
        Op::Subset
    } else if left.ty == Type::Form {
        Op::Form(FormOp::AtMost)
    } else if left.ty.holds(&Type::Form) {
        let message = format!("{} has no order, since two values may be confused", with_article(&left.ty));
        return Err(Diagnostic::typing(&span, message).help("compare the values one by one"));
    } else {
        return Ok(test(Op::Compare(comparison), left, right));
    };
    let (lesser, greater) = if comparison.holds(Ordering::Less) { (left, right) } else { (right, left) };
    if comparison.holds(Ordering::Equal) {
        return Ok(test(at_most, lesser, greater));
    }
    Ok(lesser.share(|lesser| {
        greater.share(|greater| {
            test(at_most, lesser.clone(), greater.clone()).and(test(Op::Compare(Comparison::NotEqual), lesser, greater))
        })
    }))
}
