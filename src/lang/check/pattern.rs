//! Checks what binds local names: patterns, and the `for`, `if` and `let` steps.

use super::Checker;
use super::locals::first_repeated;
use super::types::with_article;
use crate::base::{Diagnostic, Result, counted};
use crate::lang::builtin::Comparison;
use crate::lang::ir::{Expr, Var};
use crate::lang::value::Type;
use crate::syntax::ast::{Pattern, Step};

/// A checked pattern. The IR binds only single variables, so `(a, b)` becomes a variable for the tuple, with a `let`
/// for each field.
pub(super) struct Destructuring {
    pub whole: Var,
    /// Each variable inside the pattern with the field that it reads, a tuple before its own fields.
    pub fields: Vec<(Var, Expr)>,
}

impl Destructuring {
    /// `let pattern = value; body`.
    pub fn into_let(self, value: Expr, body: Expr) -> Expr {
        Expr::bind(self.whole, value, bind_fields(self.fields, body))
    }

    /// `for pattern in collection`, around the flow `body`.
    fn into_loop(self, collection: Expr, body: Expr) -> Expr {
        Expr::for_each(self.whole, collection, bind_fields(self.fields, body))
    }
}

fn bind_fields(fields: Vec<(Var, Expr)>, body: Expr) -> Expr {
    fields.into_iter().rfold(body, |body, (var, value)| Expr::bind(var, value, body))
}

/// The `list` in a variable, which fails unless it has `count` items.
fn of_length(list: Expr, count: usize) -> Expr {
    let span = &list.span.clone();
    let start = format!("this pattern takes a list of {}, but the list has ", counted(count, "item"));
    let message = Expr::joined(vec![Expr::text(&start, span), list.clone().len().printed()], span);
    let failure = Expr::fail(message, "bind one name, and test its `len` or slice it", list.ty.clone());
    list.clone().len().compare(Comparison::Equal, Expr::int(count as i64, span)).choose(list, failure)
}

/// The error for a `for` over a value that has no items.
fn not_a_collection(value: &Expr) -> Diagnostic {
    let message = format!("`for` walks a list, a set, a map or a string, but this is {}", with_article(&value.ty));
    let error = Diagnostic::typing(&value.span, message);
    match value.ty {
        Type::Graph => error.help("walk `vertices(g)` or `edges(g)`"),
        Type::Position => error.help("walk `options(p)`, `moves(p)` or `parts(p)`"),
        Type::Int => error.help(format!("to count, write a range such as `0..{}`", value.span.brief())),
        Type::Nat | Type::Form | Type::Bool | Type::Tuple(_) | Type::State(_) | Type::Hole => {
            error.help("write the items in square brackets")
        }
        Type::List(_) | Type::Set(_) | Type::Map(_) | Type::Str => unreachable!("these have items"),
    }
}

impl Checker<'_> {
    /// Matches `pattern` to a value of type `ty`, and adds its names to the locals.
    pub(super) fn bind(&mut self, pattern: &Pattern, ty: &Type) -> Result<Destructuring> {
        if let Some(again) = first_repeated(pattern.names()) {
            return Err(Diagnostic::name(&again.span, format!("`{}` stands twice in this pattern", again.text))
                .help("use another name, or `_` to discard a value"));
        }
        let mut fields = Vec::new();
        let whole = self.destructure(pattern, &ty.settled(), &mut fields)?;
        Ok(Destructuring { whole, fields })
    }

    /// Returns the variable for the whole of `pattern`, and adds those inside it to `fields`.
    fn destructure(&mut self, pattern: &Pattern, ty: &Type, fields: &mut Vec<(Var, Expr)>) -> Result<Var> {
        match pattern {
            Pattern::Name(name) if name.is_discard() => Ok(Var::new("", ty.clone())),
            Pattern::Name(name) => {
                let var = Var::new(&name.text, ty.clone());
                self.locals.push(&name.text, var.clone());
                Ok(var)
            }
            Pattern::List(patterns, span) => {
                let Type::List(item_type) = ty else {
                    let message = format!("this pattern takes apart a list, but the value is {}", with_article(ty));
                    let help = if let Type::Tuple(_) = ty {
                        "write it with parentheses"
                    } else {
                        "bind one name, or make the value a list with `list(…)`"
                    };
                    return Err(Diagnostic::typing(span, message).help(help));
                };
                let whole = Var::new("", ty.clone());
                let checked = Var::new("", ty.clone());
                fields.push((checked.clone(), of_length(whole.read(span), patterns.len())));
                for (index, pattern) in (0..).zip(patterns) {
                    let before_inner = fields.len();
                    let var = self.destructure(pattern, item_type, fields)?;
                    fields.insert(before_inner, (var, checked.read(span).index(Expr::int(index, span))));
                }
                Ok(whole)
            }
            Pattern::Tuple(patterns, span) => {
                let count = patterns.len();
                if !matches!(ty, Type::Tuple(types) if types.len() == count) {
                    let found = with_article(ty);
                    let message = format!("this pattern takes apart a tuple of {count}, but the value is {found}");
                    let help = if let Type::List(_) = ty {
                        "a list is taken apart by square brackets, as in `[a, b]`"
                    } else {
                        "bind one name, or walk `enumerate(xs)` or `zip(xs, ys)`"
                    };
                    return Err(Diagnostic::typing(span, message).help(help));
                }
                let whole = Var::new("", ty.clone());
                for (index, (pattern, ty)) in patterns.iter().zip(ty.children()).enumerate() {
                    let before_inner = fields.len();
                    let var = self.destructure(pattern, ty, fields)?;
                    fields.insert(before_inner, (var, whole.read(span).field(index)));
                }
                Ok(whole)
            }
        }
    }

    /// Nests the `steps` around the flow that `leaf` checks. `leaf` is called once, with all their names in scope.
    pub(super) fn steps(&mut self, steps: &[Step], leaf: &mut dyn FnMut(&mut Self) -> Result<Expr>) -> Result<Expr> {
        let Some((step, rest)) = steps.split_first() else { return leaf(self) };
        self.scoped(|this| match step {
            Step::If(condition) => Ok(this.condition(condition)?.guard(this.steps(rest, leaf)?)),
            Step::Let(pattern, value) => {
                let value = this.expr(value)?;
                let bound = this.bind(pattern, &value.ty)?;
                Ok(bound.into_let(value, this.steps(rest, leaf)?))
            }
            Step::For(pattern, collection) => {
                let collection = this.expr(collection)?.into_sequence();
                let item = collection.ty.item().ok_or_else(|| not_a_collection(&collection))?;
                let bound = this.bind(pattern, &item)?;
                Ok(bound.into_loop(collection, this.steps(rest, leaf)?))
            }
        })
    }
}
