//! What each operator means for each pair of types.

use super::expr::convert;
use super::{Checker, a, ordered};
use crate::base::{Diagnostic, Result, Span};
use crate::lang::builtin::{Arith, Comparison, GraphOp, ListOp, Op, PositionOp, SetOp};
use crate::lang::ir::Expr;
use crate::lang::value::Type;
use crate::syntax::ast::{self, BinaryOp, Relation};

/// An operator's spelling, and its meaning on integers and on sets.
fn meanings(op: BinaryOp) -> (&'static str, Arith, Option<SetOp>) {
    match op {
        BinaryOp::Or => ("or", Arith::Or, None),
        BinaryOp::And => ("and", Arith::And, None),
        BinaryOp::BitOr => ("|", Arith::Or, Some(SetOp::Union)),
        BinaryOp::Xor => ("xor", Arith::Xor, Some(SetOp::SymmetricDifference)),
        BinaryOp::BitAnd => ("&", Arith::And, Some(SetOp::Intersection)),
        BinaryOp::ShiftLeft => ("<<", Arith::ShiftLeft, None),
        BinaryOp::ShiftRight => (">>", Arith::ShiftRight, None),
        BinaryOp::Add => ("+", Arith::Add, None),
        BinaryOp::Subtract => ("-", Arith::Subtract, Some(SetOp::Difference)),
        BinaryOp::Multiply => ("*", Arith::Multiply, None),
        BinaryOp::Divide => ("/", Arith::Divide, None),
        BinaryOp::Remainder => ("%", Arith::Remainder, None),
        BinaryOp::Power => ("**", Arith::Power, None),
    }
}

/// The two operands under one type. A list opposite a set becomes a set.
fn alike(left: Expr, right: Expr) -> Option<(Expr, Expr)> {
    let (left, right) = match (&left.ty, &right.ty) {
        (Type::Set(_), Type::List(_)) => (left.clone(), convert(right, &left.ty).ok()?),
        (Type::List(_), Type::Set(_)) => (convert(left, &right.ty).ok()?, right),
        _ => (left, right),
    };
    let ty = left.ty.unify(&right.ty)?;
    Some((Expr { ty: ty.clone(), ..left }, Expr { ty, ..right }))
}

fn apply(op: BinaryOp, left: Expr, right: Expr, span: &Span) -> Option<Expr> {
    use BinaryOp::{Add, Multiply, Subtract, Xor};
    let (_, arith, on_sets) = meanings(op);
    let (types, swapped) = ((left.ty.clone(), right.ty.clone()), left.ty == Type::Int);
    let make = |op: Op, left: Expr, right: Expr| {
        let ty = left.ty.clone();
        Some(Expr::op(op, vec![left, right], ty, span))
    };
    match (op, types) {
        (_, (Type::Int, Type::Int)) => make(Op::Arith(arith), left, right),
        (Xor, (Type::Bool, Type::Bool)) => Some(left.compare(Comparison::NotEqual, right)),
        (Add | Xor, (Type::Position, Type::Position)) => make(Op::Position(PositionOp::Plus), left, right),
        (Add, (Type::List(_), Type::List(_)) | (Type::Str, Type::Str)) => {
            alike(left, right).and_then(|(left, right)| make(Op::Lists(ListOp::Join), left, right))
        }
        (Add | Subtract, (Type::Tuple(fields), other))
            if left.ty == other && fields.iter().all(|ty| *ty == Type::Int) =>
        {
            let field =
                |left: &Expr, right: &Expr, i| Expr::arith(arith, left.clone().field(i), right.clone().field(i), span);
            Some(left.share(|left| {
                right.share(|right| Expr::tuple((0..fields.len()).map(|i| field(&left, &right, i)).collect(), span))
            }))
        }
        (Multiply, (Type::Int, repeated) | (repeated, Type::Int)) => {
            let op = match repeated {
                Type::List(_) | Type::Str => Op::Lists(ListOp::Repeat),
                Type::Position => Op::Position(PositionOp::Repeat),
                _ => return None,
            };
            if swapped { make(op, right, left) } else { make(op, left, right) }
        }
        (Subtract, (Type::Graph, _)) => {
            make(Op::Graph(GraphOp::Without), left, convert(right, &Type::set(Type::Int)).ok()?)
        }
        (_, (Type::Set(_), _) | (_, Type::Set(_))) => {
            alike(left, right).and_then(|(left, right)| make(Op::Sets(on_sets?), left, right))
        }
        _ => None,
    }
}

fn repair(op: BinaryOp, left: &Type, right: &Type) -> Option<&'static str> {
    Some(match (op, left, right) {
        (BinaryOp::BitOr | BinaryOp::BitAnd, Type::Bool, _) | (BinaryOp::BitOr | BinaryOp::BitAnd, _, Type::Bool) => {
            "on truths, write `or` and `and`"
        }
        (_, Type::Bool, _) | (_, _, Type::Bool) => {
            "a truth is not a number: write `if c then 1 else 0`, or use `count`"
        }
        (_, Type::Position, _) | (_, _, Type::Position) => {
            "`grundy(p)` is the value of a position, and `star(n)` the position of a value"
        }
        (BinaryOp::Add, Type::Set(_), _) => "write `a | b` for a union, and `a | {x}` to add one item",
        (BinaryOp::Add, Type::Str, _) | (BinaryOp::Add, _, Type::Str) => "write `str(x)`, or insert it: \"{x}\"",
        (BinaryOp::Add, Type::List(_), _) | (BinaryOp::Add, _, Type::List(_)) => {
            "to add one item to a list, write `xs + [x]`"
        }
        (BinaryOp::Subtract, Type::List(_), _) => "use `remove_at(xs, i)`, or make it a set with `set(xs)`",
        (_, Type::Set(_) | Type::Graph, _) => "put a single item in braces: `{x}`",
        _ => return None,
    })
}

impl Checker<'_> {
    pub(super) fn binary(&mut self, op: BinaryOp, [left, right]: &[ast::Expr; 2], span: &Span) -> Result<Expr> {
        let word = meanings(op).0;
        if let BinaryOp::And | BinaryOp::Or = op {
            let role = format!("each side of `{word}`");
            let (left, right) = (self.expect(left, &Type::Bool, &role)?, self.expect(right, &Type::Bool, &role)?);
            return Ok(if op == BinaryOp::And { left.and(right) } else { left.or(right) });
        }
        let (left, right) = (self.expr(left)?, self.expr(right)?);
        let types = (left.ty.clone(), right.ty.clone());
        apply(op, left, right, span).ok_or_else(|| {
            let error =
                Diagnostic::typing(span, format!("`{word}` does not work on {} and {}", a(&types.0), a(&types.1)));
            repair(op, &types.0, &types.1).into_iter().fold(error, Diagnostic::help)
        })
    }

    /// `a < b < c` is `a < b and b < c`, with `b` computed once.
    pub(super) fn chain(&mut self, left: Expr, links: &[(Relation, ast::Expr)]) -> Result<Expr> {
        let (relation, right) = (links[0].0, self.expr(&links[0].1)?);
        if links.len() == 1 {
            return relate(relation, left, right);
        }
        let mut checked = Ok(());
        let whole = left.share(|left| {
            right.share(|right| {
                let both = relate(relation, left, right.clone())
                    .and_then(|first| Ok(first.and(self.chain(right.clone(), &links[1..])?)));
                both.map_err(|error| checked = Err(error)).unwrap_or(right)
            })
        });
        checked.map(|()| whole)
    }
}

fn relate(relation: Relation, left: Expr, right: Expr) -> Result<Expr> {
    let span = left.span.to(&right.span);
    let types = (left.ty.clone(), right.ty.clone());
    let test = |op, first, second| Expr::op(op, vec![first, second], Type::Bool, &span);
    let comparison = match relation {
        Relation::Equal => Comparison::Equal,
        Relation::NotEqual => Comparison::NotEqual,
        Relation::Less => Comparison::Less,
        Relation::LessOrEqual => Comparison::LessOrEqual,
        Relation::Greater => Comparison::Greater,
        Relation::GreaterOrEqual => Comparison::GreaterOrEqual,
        Relation::In | Relation::NotIn => {
            ordered(&left.ty, &span, "searched for")?;
            let Some(item) = right.ty.item().and_then(|item| convert(left, &item).ok()) else {
                return Err(Diagnostic::typing(
                    &span,
                    format!("`in` cannot look for {} in {}", a(&types.0), a(&types.1)),
                )
                .help("the right side must be a list, a set or a string of such items; for a subset, write `a <= b`"));
            };
            let found = test(Op::Lists(ListOp::Contains), item, right);
            return Ok(if relation == Relation::In { found } else { found.negated() });
        }
    };
    ordered(&types.0, &span, "compared").and_then(|()| ordered(&types.1, &span, "compared"))?;
    let Some((left, right)) = alike(left, right) else {
        return Err(Diagnostic::typing(&span, format!("{} cannot be compared with {}", a(&types.0), a(&types.1)))
            .help("both sides must have the same type"));
    };
    if !matches!(left.ty, Type::Set(_)) || matches!(comparison, Comparison::Equal | Comparison::NotEqual) {
        return Ok(test(Op::Compare(comparison), left, right));
    }
    let (lesser, greater) = if comparison.holds(std::cmp::Ordering::Less) { (left, right) } else { (right, left) };
    if comparison.holds(std::cmp::Ordering::Equal) {
        return Ok(test(Op::Subset, lesser, greater));
    }
    Ok(lesser.share(|a| {
        greater.share(|b| test(Op::Subset, a.clone(), b.clone()).and(test(Op::Compare(Comparison::NotEqual), a, b)))
    }))
}
