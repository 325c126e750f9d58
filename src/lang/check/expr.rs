//! Checks expressions. Calls and operators have modules of their own.

use super::Checker;
use super::convert::{beside_values, coerce};
use super::operator::negation;
use super::types::{common_type, map_of, set_of, with_article, within_size_limit};
use crate::base::{Diagnostic, Result, Span};
use crate::lang::builtin::{Fold, ListOp, MapOp, Op};
use crate::lang::ir::{Expr, Head};
use crate::lang::value::{Type, Value};
use crate::syntax::ast::{self, Brackets, ExprKind};
use crate::theory::partizan::{self, Form, Misreading};

/// Checking one node of an expression costs about this many steps of a rule.
const TICKS_PER_NODE: usize = 32;

/// The list or the set of `items`, which are all of type `item`. If they are all literals, so is the result.
pub(super) fn collection(brackets: Brackets, items: Vec<Expr>, item: Type, span: &Span) -> Result<Expr> {
    let ty = collection_type(brackets, item.clone(), span)?;
    let is_constant = items.iter().all(|item| item.as_literal().is_some());
    let values = items.iter().filter_map(|item| item.as_literal().cloned());
    Ok(match brackets {
        Brackets::List if is_constant => Expr::literal(Value::list(values), ty, span),
        Brackets::Set if is_constant => Expr::literal(Value::set(values), ty, span),
        Brackets::List => Expr::op(Op::List, items, ty, span),
        Brackets::Set => Expr::op(Op::Set, items, ty, span),
        Brackets::Map => Expr::op(Op::Map(MapOp::New), vec![collection(Brackets::List, items, item, span)?], ty, span),
    })
}

fn collection_type(brackets: Brackets, item: Type, span: &Span) -> Result<Type> {
    let ty = match brackets {
        Brackets::List => Type::list(item),
        Brackets::Set => set_of(item, span)?,
        Brackets::Map => match item.children() {
            [key, value] => map_of(key.clone(), value.clone(), span)?,
            _ => Type::map(Type::Hole, Type::Hole),
        },
    };
    within_size_limit(ty, span)
}

/// Fails unless `of` is a list or a string. `usage` is "indexed" or "sliced".
fn require_indexable(of: &Expr, usage: &str) -> Result<()> {
    let help = match of.ty {
        Type::List(_) | Type::Str => return Ok(()),
        Type::Set(_) => format!("write `list({})` for its items in order, or test with `in`", of.span.brief()),
        Type::Int
        | Type::Nat
        | Type::Form
        | Type::Bool
        | Type::Tuple(_)
        | Type::Map(_)
        | Type::Graph
        | Type::Position
        | Type::State(_)
        | Type::Hole => format!("only a list or a string can be {usage}"),
    };
    Err(Diagnostic::typing(&of.span, format!("{} cannot be {usage}", with_article(&of.ty))).help(help))
}

/// The warning for `of[start..-1]`. It cannot be an error, since `xs[..i - 1]` must be empty where `i` is 0.
fn empty_slice(of: &Expr, start: &Expr, span: &Span) -> Diagnostic {
    let of = of.span.brief();
    let start = if start.as_int() == Some(0) { String::new() } else { start.span.brief() };
    Diagnostic::warning("this slice is always empty, since a bound never counts from the end")
        .at(span)
        .help(format!("to leave out the last item, write `{of}[{start}..<len({of}) - 1]`"))
}

/// `tuple[index]`. The index must be a literal, since the type of the result depends on it.
fn tuple_field(tuple: Expr, index: &Expr) -> Result<Expr> {
    let Some(number) = index.as_int() else {
        return Err(Diagnostic::typing(&index.span, "the index of a tuple must be a literal number")
            .help("use a list to choose an item by a computed index"));
    };
    let count = tuple.ty.children().len();
    match usize::try_from(number) {
        Ok(field) if field < count => Ok(tuple.field(field)),
        _ => Err(Diagnostic::typing(&index.span, format!("this tuple has the fields 0 to {}", count - 1))),
    }
}

impl Checker<'_> {
    /// Checks an expression that stands as `role` and so must be of type `wanted`.
    pub(super) fn expect(&mut self, expr: &ast::Expr, wanted: &Type, role: &str) -> Result<Expr> {
        coerce(self.expr(expr)?, wanted, role)
    }

    pub(super) fn condition(&mut self, condition: &ast::Expr) -> Result<Expr> {
        self.expect(condition, &Type::Bool, "a condition")
    }

    fn exprs(&mut self, exprs: &[ast::Expr]) -> Result<Vec<Expr>> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    /// Infers the type of `expr`, and lowers it to the IR.
    pub(super) fn expr(&mut self, expr: &ast::Expr) -> Result<Expr> {
        self.symbols.spend(TICKS_PER_NODE)?;
        let span = &expr.span;
        let checked = match &expr.kind {
            ExprKind::Int(value) => Expr::int(*value, span),
            ExprKind::Bool(truth) => Expr::bool(*truth, span),
            ExprKind::Text(text) => Expr::text(text, span),
            ExprKind::ValueLiteral(notation) => {
                Expr::literal(Value::Form(self.value_literal(notation)?), Type::Form, span)
            }
            ExprKind::Template(segments) => {
                Expr::joined(self.exprs(segments)?.into_iter().map(Expr::shown).collect(), span)
            }
            ExprKind::Name(name) => self.name(name)?,
            ExprKind::Call(name, args) => self.call(name, args, span)?,
            ExprKind::Tuple(fields) => self.tuple(fields, span)?,
            ExprKind::Collection(brackets, items) => {
                let items = beside_values(self.exprs(items)?);
                let item = common_type(&items, if *brackets == Brackets::Map { "entry" } else { "item" })?;
                collection(*brackets, items, item, span)?
            }
            ExprKind::Comprehension(brackets, item, steps) => self.comprehension(*brackets, item, steps, span)?,
            ExprKind::Negate(operand) => negation(self.expr(operand)?, span)?,
            ExprKind::Not(operand) => self.expect(operand, &Type::Bool, "what follows `not`")?.negated(),
            ExprKind::Binary(op, operands) => self.binary(*op, operands, span)?,
            ExprKind::Chain(first, links) => {
                let first = self.expr(first)?;
                self.chain(first, links)?
            }
            ExprKind::Range { ends, inclusive, step } => {
                let mut check_part = |part| self.expect(part, &Type::Int, "each part of a range");
                let mut args = vec![check_part(&ends[0])?, check_part(&ends[1])?];
                args.push(match step {
                    Some(step) => check_part(step)?,
                    None => Expr::int(1, span),
                });
                Expr::op(Op::Lists(ListOp::Range { inclusive: *inclusive }), args, Type::list(Type::Int), span)
            }
            ExprKind::Index(parts) => self.index(&parts[0], &parts[1], span)?,
            ExprKind::Slice { of, start, end, inclusive } => {
                let of = self.expr(of)?;
                require_indexable(&of, "sliced")?;
                let ty = of.ty.clone();
                let start = self.slice_bound(start.as_deref(), 0, span)?;
                let end = self.slice_bound(end.as_deref(), i64::MAX, span)?;
                if *inclusive && end.as_int() == Some(-1) {
                    self.symbols.warn(empty_slice(&of, &start, span));
                }
                Expr::op(Op::Lists(ListOp::Slice { inclusive: *inclusive }), vec![of, start, end], ty, span)
            }
            ExprKind::If(parts) => {
                let mut args = vec![self.condition(&parts[0])?];
                args.extend(beside_values(self.exprs(&parts[1..])?));
                let ty = common_type(&args[1..], "branch")?;
                Expr::new(Head::If, args, ty, span)
            }
            ExprKind::Let(pattern, parts) => self.scoped(|this| {
                let value = this.expr(&parts[0])?;
                let bound = this.bind(pattern, &value.ty)?;
                Ok(bound.into_let(value, this.expr(&parts[1])?))
            })?,
        };
        Ok(Expr { span: span.clone(), ..checked })
    }

    fn value_literal(&mut self, notation: &Span) -> Result<Form> {
        partizan::read(notation.text(), &self.symbols.budget()).map_err(|misreading| match misreading {
            Misreading::Mistake { at, problem, help } => {
                let start = notation.start as usize + at;
                let length = notation.source.text[start..].chars().next().map_or(0, char::len_utf8);
                Diagnostic::syntax(&Span::new(&notation.source, start, start + length), problem).help(help)
            }
            Misreading::Failure(error) => error.at(notation),
        })
    }

    fn tuple(&mut self, fields: &[ast::Expr], span: &Span) -> Result<Expr> {
        let tuple = Expr::tuple(self.exprs(fields)?, span);
        let ty = within_size_limit(tuple.ty.clone(), span)?;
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
        let whole = collection_type(brackets, ty.clone(), span)?;
        Ok(match brackets {
            Brackets::List => Expr::new(Head::Fold(Fold::List), vec![flow], whole, span),
            Brackets::Set => Expr::new(Head::Fold(Fold::Set), vec![flow], whole, span),
            Brackets::Map => Expr::op(Op::Map(MapOp::New), vec![flow.folded(Fold::List, Type::list(ty))], whole, span),
        })
    }

    fn index(&mut self, of: &ast::Expr, index: &ast::Expr, span: &Span) -> Result<Expr> {
        let of = self.expr(of)?;
        if let Some((key_type, value_type)) = of.ty.key_and_value() {
            let key = self.expect(index, key_type, "a key of this map")?;
            let (op, ty) = (Op::Lookup(key.ty.settled()), value_type.settled());
            return Ok(Expr::op(op, vec![of, key], ty, span));
        }
        let index = self.expect(index, &Type::Int, "an index")?;
        if let Type::Tuple(_) = of.ty {
            return tuple_field(of, &index);
        }
        require_indexable(&of, "indexed")?;
        let ty = of.ty.item().unwrap_or(Type::Int).settled();
        Ok(Expr::op(Op::Lists(ListOp::Index), vec![of, index], ty, span))
    }

    fn slice_bound(&mut self, bound: Option<&ast::Expr>, if_left_out: i64, span: &Span) -> Result<Expr> {
        match bound {
            Some(bound) => self.expect(bound, &Type::Int, "a bound of a slice"),
            None => Ok(Expr::int(if_left_out, span)),
        }
    }
}
