//! Names and types: the tree to IR.

mod call;
mod clause;
mod expr;
pub(crate) mod library;
mod locals;
mod mention;
mod operator;
mod symbols;

mod query;
mod unit;

use smol_str::SmolStr;

use crate::base::{Diagnostic, Result, ScopeId, Span, limits};
use crate::lang::ir::{Expr, Var};
use crate::lang::value::Type;
use crate::syntax::ast::{Name, Pattern, Step, TypeExpr};
use locals::Locals;
pub(crate) use query::{CheckedLet, CheckedQuery, CheckedTest, check_let, check_query};
pub(crate) use symbols::{Definition, Interface, Kind, PROMPT, Referent, Scope, SymbolTable};
pub(crate) use unit::{check_declarations, check_file, names_of};

/// Checks the expressions of one declaration or command.
struct Checker<'a> {
    symbols: &'a mut SymbolTable,
    scope: ScopeId,
    locals: Locals<Var>,
    /// The game whose clauses these are.
    game: Option<SmolStr>,
}

/// `an int`, `a [str]`: a type with its article.
fn a(ty: &Type) -> String {
    let text = ty.to_string();
    format!("{} `{text}`", if text.starts_with(['i', 'A', 'E', 'I', 'O']) { "an" } else { "a" })
}

/// Refuses a type that has grown too large to handle.
fn bounded(ty: Type, span: &Span) -> Result<Type> {
    if ty.size() <= limits::TYPE_SIZE {
        return Ok(ty);
    }
    Err(Diagnostic::typing(span, format!("the type of this has more than {} parts", limits::TYPE_SIZE))
        .help("use a list in place of a long or deeply nested tuple"))
}

/// Refuses to compare, sort, search or collect in a set what holds a position.
fn ordered(ty: &Type, span: &Span, deed: &str) -> Result<()> {
    if !ty.holds(&Type::Position) {
        return Ok(());
    }
    Err(Diagnostic::typing(span, format!("a position cannot be {deed}"))
        .help("compare values instead, as in `grundy(a) == grundy(b)`, and keep positions in lists"))
}

/// A pattern taken apart: the variable for the whole value, and a `let` for each name inside it.
struct Binding {
    whole: Var,
    fields: Vec<(Var, Expr)>,
}

impl Binding {
    fn around(fields: Vec<(Var, Expr)>, body: Expr) -> Expr {
        fields.into_iter().rfold(body, |body, (var, value)| Expr::bind(var, value, body))
    }
}

impl<'a> Checker<'a> {
    fn new(symbols: &'a mut SymbolTable, scope: ScopeId) -> Checker<'a> {
        Checker { symbols, scope, locals: Locals::default(), game: None }
    }

    fn bind_params(&mut self, params: &[Var]) {
        params.iter().for_each(|param| self.locals.push(&param.name, param.clone()));
    }

    /// Forgets the locals that `check` binds once it is done.
    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.locals.len();
        let checked = check(self);
        self.locals.truncate(outer);
        checked
    }

    fn bind(&mut self, pattern: &Pattern, ty: &Type) -> Result<Binding> {
        let names = pattern.names();
        if let Some(again) = repeated(&names) {
            return Err(Diagnostic::name(&again.span, format!("`{}` stands twice in this pattern", again.text))
                .help("use another name, or `_` to discard a value"));
        }
        let mut fields = Vec::new();
        let whole = self.take_apart(pattern, &ty.settled(), &mut fields)?;
        Ok(Binding { whole, fields })
    }

    fn take_apart(&mut self, pattern: &Pattern, ty: &Type, lets: &mut Vec<(Var, Expr)>) -> Result<Var> {
        match (pattern, ty) {
            (Pattern::Name(name), _) if name.text == "_" => Ok(Var::new("", ty.clone())),
            (Pattern::Name(name), _) => {
                let var = Var::new(&name.text, ty.clone());
                self.locals.push(&name.text, var.clone());
                Ok(var)
            }
            (Pattern::Tuple(patterns, span), Type::Tuple(types)) if patterns.len() == types.len() => {
                let whole = Var::new("", ty.clone());
                for (index, (pattern, ty)) in patterns.iter().zip(types.iter()).enumerate() {
                    let place = lets.len();
                    let var = self.take_apart(pattern, ty, lets)?;
                    lets.insert(place, (var, whole.read(span).field(index)));
                }
                Ok(whole)
            }
            (Pattern::Tuple(patterns, span), _) => {
                let message =
                    format!("this pattern takes apart a tuple of {}, but the value is {}", patterns.len(), a(ty));
                Err(Diagnostic::typing(span, message).help("bind one name, or walk `enumerate(xs)` or `zip(xs, ys)`"))
            }
        }
    }

    /// The flow that runs `leaf` for each way through the `steps`.
    fn steps(&mut self, steps: &[Step], leaf: &mut dyn FnMut(&mut Self) -> Result<Expr>) -> Result<Expr> {
        let Some((step, rest)) = steps.split_first() else { return leaf(self) };
        self.scoped(|this| match step {
            Step::If(condition) => {
                Ok(this.expect(condition, &Type::Bool, "a condition")?.guard(this.steps(rest, leaf)?))
            }
            Step::Let(pattern, value) => {
                let value = this.expr(value)?;
                let Binding { whole, fields } = this.bind(pattern, &value.ty)?;
                Ok(Expr::bind(whole, value, Binding::around(fields, this.steps(rest, leaf)?)))
            }
            Step::For(pattern, collection) => {
                let collection = this.expr(collection)?;
                let Some(item) = collection.ty.item() else {
                    let message = format!("`for` walks a list, a set or a string, but this is {}", a(&collection.ty));
                    return Err(Diagnostic::typing(&collection.span, message).help(match collection.ty {
                        Type::Graph => "walk `vertices(g)` or `edges(g)`".to_owned(),
                        Type::Position => "walk `options(p)`, `moves(p)` or `parts(p)`".to_owned(),
                        Type::Int => format!("to count, write a range such as `0..{}`", collection.span.brief()),
                        _ => "write the items in square brackets".to_owned(),
                    }));
                };
                let Binding { whole, fields } = this.bind(pattern, &item)?;
                Ok(Expr::for_each(whole, collection, Binding::around(fields, this.steps(rest, leaf)?)))
            }
        })
    }

    /// A declared type, in which `nat` is kept.
    fn declared(&mut self, ty: &TypeExpr) -> Result<Type> {
        match ty {
            TypeExpr::List(item) => Ok(Type::list(self.declared(item)?)),
            TypeExpr::Set(item, span) => {
                let item = self.declared(item)?;
                ordered(&item, span, "an item of a set").map(|()| Type::set(item))
            }
            TypeExpr::Tuple(fields, span) => {
                bounded(Type::Tuple(fields.iter().map(|field| self.declared(field)).collect::<Result<_>>()?), span)
            }
            TypeExpr::Named(name) => self.symbols.named_type(self.scope, name),
        }
    }
}

/// The first name that stands in `names` for the second time.
fn repeated<'n>(names: &[&'n Name]) -> Option<&'n Name> {
    let mut seen = std::collections::HashSet::new();
    names.iter().copied().find(|name| !seen.insert(&name.text))
}
