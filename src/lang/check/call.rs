//! Checks names, and calls of what the user or a shipped file has defined.

use super::Checker;
use super::convert::{coerce, is_convertible};
use super::definition::{Interface, Kind};
use super::expr::collection;
use super::symbols::Referent;
use super::undefined::undefined_name;
use crate::base::{Cause, DefId, Diagnostic, ErrorKind, Result, Span, counted};
use crate::lang::builtin::Lowering;
use crate::lang::ir::{Expr, Head, Var};
use crate::lang::value::{Param, Range, Signature, Type, Value};
use crate::syntax::ast::{Argument, Brackets, Name};

impl Checker<'_> {
    /// What `name` means apart from the locals, or the error for its meaning nothing.
    fn resolve(&mut self, name: &Name) -> Result<Referent> {
        match self.symbols.lookup(self.scope, &name.text).map_err(|error| error.at(&name.span))? {
            Some(Referent::Defined(id)) if matches!(self.symbols.definition(id).interface, Interface::Broken) => {
                Err(Diagnostic::already_reported())
            }
            Some(referent) => Ok(referent),
            None => {
                let locals: Vec<&str> = self.locals.iter().map(|var| var.name.as_str()).collect();
                Err(undefined_name(self.symbols, self.scope, &name.span, &locals))
            }
        }
    }

    fn local(&self, name: &Name) -> Option<&Var> {
        if name.is_discard() { None } else { self.locals.get(&name.text) }
    }

    /// Checks a name that stands without parentheses.
    pub(super) fn name(&mut self, name: &Name) -> Result<Expr> {
        let span = &name.span;
        if let Some(var) = self.local(name) {
            return Ok(var.read(span));
        }
        let uncalled = |heading: &str| {
            Diagnostic::typing(span, format!("`{}` must be called with its arguments", name.text))
                .help(format!("write `{heading}`"))
        };
        let id = match self.resolve(name)? {
            Referent::Builtin(builtin) if matches!(builtin.overloads[0].lowering, Lowering::Zero) => {
                return self.call_builtin(builtin, &[], span);
            }
            Referent::Builtin(builtin) => return Err(uncalled(builtin.example.input)),
            Referent::Defined(id) => id,
        };
        let definition = self.symbols.definition(id);
        match &definition.interface {
            Interface::Member(state, index) => Ok(Expr::literal(Value::Int(*index), Type::State(state.clone()), span)),
            // The name of a state is the list of its members.
            Interface::State(state) => {
                let all = Range { start: 0, step: 1, len: state.members.len() as i64 };
                Ok(Expr::literal(Value::Range(all), Type::list(Type::State(state.clone())), span))
            }
            // A constant needs no parentheses, and nor does a game or a sum that needs no arguments.
            Interface::Callable { kind, defaults, .. }
                if *kind != Kind::Function && defaults.iter().all(Option::is_some) =>
            {
                self.call_defined(id, &[], span)
            }
            Interface::Callable { .. } | Interface::Broken => Err(uncalled(&definition.heading())),
        }
    }

    /// Checks `name(args)`. A local of that name hides nothing here, since no value can be called.
    pub(super) fn call(&mut self, name: &Name, args: &[Argument], span: &Span) -> Result<Expr> {
        let not_callable = || {
            Diagnostic::typing(&name.span, format!("`{}` is a value, so it cannot be called", name.text))
                .help(format!("write `{0}[i]` for an item, or `{0} * (…)` for a product", name.text))
        };
        let callee = match self.symbols.behind_let(self.scope, &name.text) {
            Some(hidden) => Ok(hidden),
            None => self.resolve(name),
        };
        match callee {
            Ok(Referent::Builtin(builtin)) => self.call_builtin(builtin, args, span),
            Ok(Referent::Defined(id)) => match self.symbols.definition(id).kind() {
                Some(Kind::Game | Kind::Sum | Kind::Function) => self.call_defined(id, args, span),
                Some(Kind::Constant) | None => Err(not_callable()),
            },
            Err(_) if self.local(name).is_some() => Err(not_callable()),
            Err(error) => Err(error),
        }
    }

    /// Checks the `args`, and matches them to parameters. Returns the argument of each parameter, if it is given one.
    fn match_arguments(&mut self, signature: &Signature, args: &[Argument], span: &Span) -> Result<Vec<Option<Expr>>> {
        let Signature { name: callee, params, .. } = signature;
        let unnamed = args.iter().filter(|arg| arg.name.is_none());
        let mut positional: Vec<Expr> = unnamed.map(|arg| self.expr(&arg.value)).collect::<Result<_>>()?;
        gather_bare_items(params, &mut positional)?;
        if positional.len() > params.len() {
            let takes = counted(params.len(), "argument");
            return Err(Diagnostic::typing(
                span,
                format!("`{callee}` takes {takes}, but is given {}", positional.len()),
            ));
        }
        let mut given: Vec<Option<Expr>> = positional.into_iter().map(Some).collect();
        given.resize(params.len(), None);
        for arg in args {
            let Some(name) = &arg.name else { continue };
            let Some(index) = params.iter().position(|param| param.name == name.text) else {
                return Err(Diagnostic::name(&name.span, format!("`{callee}` has no parameter `{}`", name.text))
                    .because(Cause::UnknownParameter)
                    .suggest(&name.text, params.iter().map(|param| param.name.as_str())));
            };
            if given[index].replace(self.expr(&arg.value)?).is_some() {
                return Err(Diagnostic::typing(&name.span, format!("`{}` is given twice", name.text)));
            }
        }
        Ok(given)
    }

    fn call_defined(&mut self, id: DefId, args: &[Argument], span: &Span) -> Result<Expr> {
        let definition = self.symbols.definition(id);
        let Interface::Callable { kind, signature, defaults, result: Some(result) } = definition.interface.clone()
        else {
            return Err(Diagnostic::already_reported());
        };
        let usage = format!("it is declared as `{}`", definition.heading());
        let with_usage = |error: Diagnostic| if lacks_usage(&error, span) { error.help(&usage) } else { error };
        let given = self.match_arguments(&signature, args, span).map_err(with_usage)?;
        let is_own_game = kind == Kind::Game && self.game.as_deref() == Some(&signature.name);
        let all_given = given.iter().all(Option::is_some);

        // A default and a test of sign read the arguments again, so each value has a variable to be kept in.
        let mut values = Vec::new();
        let mut vars: Vec<Var> = Vec::new();
        for (index, (argument, param)) in given.into_iter().zip(&signature.params).enumerate() {
            let ty = param.ty.settled();
            let is_last = index + 1 == signature.params.len();
            let missing =
                || Diagnostic::typing(span, format!("`{}` needs an argument for `{}`", signature.name, param.name));
            values.push(match (argument, defaults[index]) {
                (Some(value), _) => coerce(value, &ty, &format!("`{}`", param.name)).map_err(with_usage)?,
                (None, Some(_)) if is_own_game => {
                    let help = "inside its own clauses a game takes no default, which would silently reset the state";
                    return Err(missing().help(help));
                }
                (None, Some(default)) => Expr::new(Head::Call(default), read_all(&vars, span), ty.clone(), span),
                // A last parameter that takes bare items may be given none.
                (None, None) => match empty_collection(&ty) {
                    Some(empty) if is_last && !is_own_game => Expr::literal(empty, ty.clone(), span),
                    _ => return Err(missing().help(&usage)),
                },
            });
            vars.push(Var::new("", ty));
        }

        // A negative `nat` is an error only for a function. For a game or a sum it makes an illegal position.
        let needs_sign_test = |param: &Param| kind == Kind::Function && param.ty.holds(&Type::Nat);
        let head = if kind == Kind::Game { Head::Part(signature.clone()) } else { Head::Call(id) };
        if all_given && !signature.params.iter().any(needs_sign_test) {
            return Ok(Expr::new(head, values, result, span));
        }
        let mut call = Expr::new(head, read_all(&vars, span), result, span);
        for (var, param) in vars.iter().zip(&signature.params).rev() {
            if needs_sign_test(param) {
                call = fail_if_negative(var, param, &signature.name, call, span);
            }
        }
        Ok(vars.into_iter().zip(values).rfold(call, |body, (var, value)| Expr::bind(var, value, body)))
    }
}

fn read_all(vars: &[Var], span: &Span) -> Vec<Expr> {
    vars.iter().map(|var| var.read(span)).collect()
}

/// The empty value of a list or a set type.
fn empty_collection(ty: &Type) -> Option<Value> {
    match ty {
        Type::List(_) => Some(Value::EMPTY_LIST),
        Type::Set(_) => Some(Value::EMPTY_SET),
        Type::Map(_)
        | Type::Int
        | Type::Nat
        | Type::Form
        | Type::Bool
        | Type::Str
        | Type::Tuple(_)
        | Type::Graph
        | Type::Position
        | Type::State(_)
        | Type::Hole => None,
    }
}

/// If the last parameter is a list or a set, its items may be given bare: `nim(1, 2, 3)` is `nim([1, 2, 3])`. Replaces
/// such items at the end of `positional` by one list.
fn gather_bare_items(params: &[Param], positional: &mut Vec<Expr>) -> Result<()> {
    let Some(last) = params.last() else { return Ok(()) };
    let wanted = last.ty.settled();
    let (Type::List(item) | Type::Set(item)) = &wanted else { return Ok(()) };
    let start = params.len() - 1;
    let span = match positional.get(start..).unwrap_or_default() {
        [] => return Ok(()),
        [only] if is_whole_collection(&only.ty, &wanted, item) => return Ok(()),
        [only] => only.span.clone(),
        [first, .., last] => first.span.to(&last.span),
    };
    let role = format!("each item of `{}`", last.name);
    let items = positional.drain(start..).map(|bare| coerce(bare, item, &role)).collect::<Result<_>>()?;
    positional.push(collection(Brackets::List, items, Type::clone(item), &span)?);
    Ok(())
}

/// Whether a lone argument of type `found` is meant as the whole of a `wanted` collection, and not as its one `item`.
fn is_whole_collection(found: &Type, wanted: &Type, item: &Type) -> bool {
    // A list or a set that does not fit still cannot be an item unless items are collections. Taking it as the whole
    // gives the better error.
    is_convertible(found, wanted) || matches!(found, Type::List(_) | Type::Set(_)) && item.item().is_none()
}

/// Whether an `error` in the arguments of the call at `span` is best helped by showing the callee's declaration.
fn lacks_usage(error: &Diagnostic, span: &Span) -> bool {
    let is_in_call = error.0.labels.first().is_some_and(|(place, _)| place.start >= span.start);
    let is_about_other_name = error.kind() == ErrorKind::Name && error.cause() != Cause::UnknownParameter;
    error.0.help.is_none() && is_in_call && !is_about_other_name
}

/// Wraps `call` in a test that the argument in `var` has no negative number where `param` says `nat`.
fn fail_if_negative(var: &Var, param: &Param, callee: &str, call: Expr, span: &Span) -> Expr {
    let start =
        format!("`{}` of `{callee}` is declared `{}` and may not be negative, but it is ", param.name, param.ty);
    let message = Expr::joined(vec![Expr::text(&start, span), var.read(span).printed()], span);
    let failure = Expr::fail(message, "guard the call with an `if`", call.ty.clone());
    var.read(span).natural_test(&param.ty).choose(call, failure)
}
