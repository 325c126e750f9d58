//! Expressions other than calls and operators, and the conversions between types.

use super::{Binding, Checker, a, bounded, ordered};
use crate::base::{Diagnostic, Result, Span};
use crate::lang::builtin::{Fold, ListOp, Op, Unary};
use crate::lang::ir::{Expr, Head};
use crate::lang::value::{Type, Value};
use crate::syntax::ast::{self, Brackets, ExprKind};

/// `expr` as a value of type `wanted`, if it is one, or would be with sets for some of its lists.
pub(super) fn convert(expr: Expr, wanted: &Type) -> Result<Expr, Box<Expr>> {
    fn can(from: &Type, to: &Type) -> bool {
        match (from, to) {
            (Type::List(from), Type::List(to) | Type::Set(to)) => can(from, to),
            (Type::Tuple(from), Type::Tuple(to)) => {
                from.len() == to.len() && from.iter().zip(to.iter()).all(|(a, b)| can(a, b))
            }
            _ => from.unify(to).is_some(),
        }
    }
    /// `from` with its holes filled from `to`.
    fn filled(from: &Type, to: &Type) -> Type {
        match (from, to) {
            (Type::List(from), Type::List(to) | Type::Set(to)) => Type::list(filled(from, to)),
            (Type::Tuple(from), Type::Tuple(to)) => {
                Type::Tuple(from.iter().zip(to.iter()).map(|(a, b)| filled(a, b)).collect())
            }
            _ => from.unify(to).unwrap_or_else(|| from.clone()),
        }
    }
    fn make(expr: Expr, wanted: &Type) -> Expr {
        if let Some(ty) = expr.ty.unify(wanted) {
            return Expr { ty, ..expr };
        }
        let expr = Expr { ty: filled(&expr.ty, wanted), ..expr };
        let (span, inner) = (expr.span.clone(), wanted.children());
        if let Type::Tuple(_) = wanted {
            let fields =
                |tuple: Expr| inner.iter().enumerate().map(|(i, ty)| make(tuple.clone().field(i), ty)).collect();
            return expr.share(|tuple| Expr::tuple(fields(tuple), &span));
        }
        let mut item = inner[0].clone();
        let flow = expr.into_flow().map_leaves(&mut |leaf| {
            let made = make(leaf.args[0].clone(), &inner[0]);
            item = made.ty.clone();
            made.yielded()
        });
        match wanted {
            Type::Set(_) => Expr::new(Head::Fold(Fold::Set), vec![flow], Type::set(item), &span),
            _ => Expr::new(Head::Fold(Fold::List), vec![flow], Type::list(item), &span),
        }
    }
    if can(&expr.ty, wanted) { Ok(make(expr, wanted)) } else { Err(Box::new(expr)) }
}

/// The list or the set of `items`, which are all of type `item`.
pub(super) fn collection(brackets: Brackets, items: Vec<Expr>, item: Type, span: &Span) -> Result<Expr> {
    let ty = collection_type(brackets, item, span)?;
    if items.iter().all(|item| item.as_literal().is_some()) {
        let values = items.iter().flat_map(|item| item.as_literal().cloned());
        return Ok(Expr::literal(
            if brackets == Brackets::List { Value::list(values) } else { Value::set(values) },
            ty,
            span,
        ));
    }
    Ok(Expr::op(if brackets == Brackets::List { Op::List } else { Op::Set }, items, ty, span))
}

fn collection_type(brackets: Brackets, item: Type, span: &Span) -> Result<Type> {
    match brackets {
        Brackets::List => bounded(Type::list(item), span),
        Brackets::Set => ordered(&item, span, "an item of a set").and_then(|()| bounded(Type::set(item), span)),
    }
}

/// The one type of all the `exprs`, each of which is called `what`.
pub(super) fn common_type(exprs: &[Expr], what: &str) -> Result<Type> {
    exprs.iter().try_fold(Type::Hole, |common, expr| {
        common.unify(&expr.ty).ok_or_else(|| {
            Diagnostic::typing(
                &expr.span,
                format!("this {what} is {}, but the one before is {}", a(&expr.ty), a(&common)),
            )
            .help(format!("every {what} must have the same type; a tuple `(a, b)` may mix types"))
        })
    })
}

impl Checker<'_> {
    /// Checks an expression that stands as `role` and so must be of type `wanted`.
    pub(super) fn expect(&mut self, expr: &ast::Expr, wanted: &Type, role: &str) -> Result<Expr> {
        let checked = self.expr(expr)?;
        self.coerce(checked, wanted, role)
    }

    pub(super) fn coerce(&self, expr: Expr, wanted: &Type, role: &str) -> Result<Expr> {
        convert(expr, wanted).map_err(|expr| {
            let error =
                Diagnostic::typing(&expr.span, format!("{role} must be {}, but this is {}", a(wanted), a(&expr.ty)));
            let text = expr.span.brief();
            match (&expr.ty, wanted) {
                (Type::Int, Type::Bool) => error.help(format!("compare it: `{text} != 0`")),
                (Type::Bool, Type::Int) => error.help(format!("write `if {text} then 1 else 0`")),
                (Type::Position, Type::Int) => error.help(format!("its value is `grundy({text})`")),
                (Type::Position, Type::Bool) => error.help(format!("ask about it: `wins({text})`")),
                (Type::Int, Type::Position) => error.help(format!("a Nim heap of that size is `star({text})`")),
                (Type::Set(_), Type::List(_)) => error.help(format!("write `list({text})`")),
                (Type::Str, Type::Int) => error.help(format!("write `int({text})` to read its digits")),
                (Type::Str, Type::State(state)) => {
                    error.help(format!("write it without quotes, as in `{}`", state.members[0]))
                }
                (Type::Str, _) if *wanted == Type::board() => error.help(format!("write `cells({text})`")),
                (_, Type::Str) => error.help(format!("write `str({text})`")),
                _ => error,
            }
        })
    }

    pub(super) fn exprs(&mut self, exprs: &[ast::Expr]) -> Result<Vec<Expr>> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    pub(super) fn expr(&mut self, expr: &ast::Expr) -> Result<Expr> {
        self.symbols.tick()?;
        let span = &expr.span;
        let checked = match &expr.kind {
            ExprKind::Int(value) => Expr::int(*value, span),
            ExprKind::Bool(truth) => Expr::bool(*truth, span),
            ExprKind::Text(text) => Expr::text(text, span),
            ExprKind::Template(pieces) => {
                Expr::joined(self.exprs(pieces)?.into_iter().map(Expr::shown).collect(), span)
            }
            ExprKind::Name(name) => self.name(name)?,
            ExprKind::Call(name, args) => self.call(name, args, span)?,
            ExprKind::Tuple(fields) => self.tuple(fields, span)?,
            ExprKind::Collection(brackets, items) => {
                let items = self.exprs(items)?;
                let item = common_type(&items, "item")?;
                collection(*brackets, items, item, span)?
            }
            ExprKind::Comprehension(brackets, item, steps) => self.comprehension(*brackets, item, steps, span)?,
            ExprKind::Negate(operand) => {
                let operand = self.expect(operand, &Type::Int, "what follows `-`")?;
                match operand.as_int().and_then(i64::checked_neg) {
                    Some(value) => Expr::int(value, span),
                    None => Expr::op(Op::Unary(Unary::Negate), vec![operand], Type::Int, span),
                }
            }
            ExprKind::Not(operand) => self.expect(operand, &Type::Bool, "what follows `not`")?.negated(),
            ExprKind::Binary(op, operands) => self.binary(*op, operands, span)?,
            ExprKind::Chain(first, links) => {
                let first = self.expr(first)?;
                self.chain(first, links)?
            }
            ExprKind::Range { ends, inclusive, step } => {
                let bounds =
                    ends.iter().chain(step.as_deref()).map(|end| self.expect(end, &Type::Int, "each part of a range"));
                let mut args: Vec<Expr> = bounds.collect::<Result<_>>()?;
                args.resize(3, Expr::int(1, span));
                Expr::op(Op::Lists(ListOp::Range { inclusive: *inclusive }), args, Type::list(Type::Int), span)
            }
            ExprKind::Index(parts) => self.index(&parts[0], &parts[1], span)?,
            ExprKind::Slice { of, start, end, inclusive } => {
                self.slice(of, [start.as_deref(), end.as_deref()], *inclusive, span)?
            }
            ExprKind::If(parts) => {
                let mut args = vec![self.expect(&parts[0], &Type::Bool, "a condition")?];
                args.extend(self.exprs(&parts[1..])?);
                let ty = common_type(&args[1..], "branch")?;
                Expr::new(Head::If, args, ty, span)
            }
            ExprKind::Let(pattern, parts) => self.scoped(|this| {
                let value = this.expr(&parts[0])?;
                let Binding { whole, fields } = this.bind(pattern, &value.ty)?;
                Ok(Expr::bind(whole, value, Binding::around(fields, this.expr(&parts[1])?)))
            })?,
        };
        Ok(Expr { span: span.clone(), ..checked })
    }

    fn tuple(&mut self, fields: &[ast::Expr], span: &Span) -> Result<Expr> {
        let tuple = Expr::tuple(self.exprs(fields)?, span);
        let ty = bounded(tuple.ty.clone(), span)?;
        let values: Option<Vec<Value>> = tuple.args.iter().map(|field| field.as_literal().cloned()).collect();
        Ok(values.map_or(tuple, |values| Expr::literal(Value::tuple(values), ty, span)))
    }

    fn comprehension(
        &mut self,
        brackets: Brackets,
        item: &ast::Expr,
        steps: &[ast::Step],
        span: &Span,
    ) -> Result<Expr> {
        let mut ty = Type::Hole;
        let flow = self.steps(steps, &mut |this| {
            let item = this.expr(item)?;
            ty = item.ty.clone();
            Ok(item.yielded())
        })?;
        let fold = if brackets == Brackets::List { Fold::List } else { Fold::Set };
        Ok(Expr::new(Head::Fold(fold), vec![flow], collection_type(brackets, ty, span)?, span))
    }

    /// Checks a list or a string, which is about to be `deed`.
    fn sequence(&self, of: Expr, deed: &str) -> Result<Expr> {
        let error = || Diagnostic::typing(&of.span, format!("{} cannot be {deed}", a(&of.ty)));
        match of.ty {
            Type::List(_) | Type::Str => Ok(of),
            Type::Set(_) => {
                Err(error()
                    .help(format!("write `list({})` for its items in order, or test with `in`", of.span.brief())))
            }
            _ => Err(error().help(format!("only a list or a string can be {deed}"))),
        }
    }

    fn index(&mut self, of: &ast::Expr, index: &ast::Expr, span: &Span) -> Result<Expr> {
        let (of, index) = (self.expr(of)?, self.expect(index, &Type::Int, "an index")?);
        if let Type::Tuple(fields) = &of.ty {
            return match index.as_int().map(usize::try_from) {
                Some(Ok(field)) if field < fields.len() => Ok(of.field(field)),
                Some(_) => {
                    Err(Diagnostic::typing(&index.span, format!("this tuple has the fields 0 to {}", fields.len() - 1)))
                }
                None => Err(Diagnostic::typing(&index.span, "the index of a tuple must be a literal number")
                    .help("use a list to choose an item by a computed index")),
            };
        }
        let of = self.sequence(of, "indexed")?;
        let ty = of.ty.item().unwrap_or(Type::Int).settled();
        Ok(Expr::op(Op::Lists(ListOp::Index), vec![of, index], ty, span))
    }

    fn slice(&mut self, of: &ast::Expr, bounds: [Option<&ast::Expr>; 2], inclusive: bool, span: &Span) -> Result<Expr> {
        let of = self.expr(of)?;
        let mut args = vec![self.sequence(of, "sliced")?];
        for (bound, open) in bounds.into_iter().zip([0, i64::MAX]) {
            args.push(
                bound
                    .map_or(Ok(Expr::int(open, span)), |bound| self.expect(bound, &Type::Int, "a bound of a slice"))?,
            );
        }
        let ty = args[0].ty.clone();
        Ok(Expr::op(Op::Lists(ListOp::Slice { inclusive }), args, ty, span))
    }
}
