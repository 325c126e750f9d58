//! Names and calls: of the user's definitions, and of built-ins.

use super::expr::{collection, common_type, convert};
use super::{Checker, Interface, Kind, Referent, a, bounded, ordered};
use crate::base::{Cause, DefId, Diagnostic, Result, Span, counted};
use crate::lang::builtin::{Arith, Bindings, Builtin, Fold, Form, ListOp, Meaning, Op};
use crate::lang::ir::{Expr, Head, Var};
use crate::lang::value::{Position, Range, Signature, Type, Value};
use crate::syntax::ast::{Argument, Brackets, Name};
use crate::syntax::scan;

impl Checker<'_> {
    fn resolve(&mut self, name: &Name) -> Result<Referent> {
        self.symbols.resolve(self.scope, name, self.locals.iter().map(|var| var.name.as_str()))
    }

    fn local(&self, name: &Name) -> Option<&Var> {
        self.locals.get(&name.text).filter(|_| name.text != "_")
    }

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
            Referent::Builtin(builtin) if matches!(builtin.forms[0].1, Meaning::Zero) => {
                return self.builtin(builtin, &[], span);
            }
            Referent::Builtin(builtin) => return Err(uncalled(builtin.example.0)),
            Referent::Defined(id) => id,
        };
        let definition = self.symbols.definition(id);
        match &definition.interface {
            Interface::Member(state, index) => Ok(Expr::literal(Value::Int(*index), Type::State(state.clone()), span)),
            Interface::State(state) => {
                let all = Range { start: 0, step: 1, len: state.members.len() as i64 };
                Ok(Expr::literal(Value::Range(all), Type::list(Type::State(state.clone())), span))
            }
            Interface::Callable { kind, defaults, .. }
                if *kind != Kind::Function && defaults.iter().all(Option::is_some) =>
            {
                self.call_defined(id, &[], span)
            }
            _ => Err(uncalled(&definition.heading())),
        }
    }

    pub(super) fn call(&mut self, name: &Name, args: &[Argument], span: &Span) -> Result<Expr> {
        let not_callable = || {
            Diagnostic::typing(&name.span, format!("`{}` is a value, so it cannot be called", name.text))
                .help(format!("write `{0}[i]` for an item, or `{0} * (…)` for a product", name.text))
        };
        match self.symbols.behind_let(self.scope, &name.text).map_or_else(|| self.resolve(name), Ok) {
            Ok(Referent::Builtin(builtin)) => self.builtin(builtin, args, span),
            Ok(Referent::Defined(id)) => match self.symbols.definition(id).kind() {
                None | Some(Kind::Constant) => Err(not_callable()),
                Some(_) => self.call_defined(id, args, span),
            },
            Err(_) if self.local(name).is_some() => Err(not_callable()),
            Err(error) => Err(error),
        }
    }

    /// One argument for each parameter that is given one.
    fn arrange(&mut self, signature: &Signature, args: &[Argument], span: &Span) -> Result<Vec<Option<Expr>>> {
        let params = &signature.params;
        let mut given: Vec<Expr> =
            args.iter().filter(|arg| arg.name.is_none()).map(|arg| self.expr(&arg.value)).collect::<Result<_>>()?;
        if let Some(last) = params.last().filter(|_| given.len() >= params.len())
            && let Type::List(item) | Type::Set(item) = &last.ty.settled()
        {
            let mut items = given.split_off(params.len() - 1);
            let is_whole = |only: &Expr| {
                convert(only.clone(), &last.ty.settled()).is_ok()
                    || only.ty.item().is_some() && only.ty != Type::Str && item.item().is_none()
            };
            if !matches!(&items[..], [only] if is_whole(only)) {
                let role = format!("each item of `{}`", last.name);
                let span = items[0].span.to(&items[items.len() - 1].span);
                let checked = items.into_iter().map(|bare| self.coerce(bare, item, &role)).collect::<Result<_>>()?;
                items = vec![collection(Brackets::List, checked, Type::clone(item), &span)?];
            }
            given.extend(items);
        }
        if given.len() > params.len() {
            let message = format!(
                "`{}` takes {}, but is given {}",
                signature.name,
                counted(params.len(), "argument"),
                given.len()
            );
            return Err(Diagnostic::typing(span, message));
        }
        let mut slots: Vec<Option<Expr>> = given.into_iter().map(Some).collect();
        slots.resize(params.len(), None);
        for (name, value) in args.iter().filter_map(|arg| Some((arg.name.as_ref()?, &arg.value))) {
            let Some(index) = params.iter().position(|param| param.name == name.text) else {
                return Err(Diagnostic::name(
                    &name.span,
                    format!("`{}` has no parameter `{}`", signature.name, name.text),
                )
                .because(Cause::UnknownParameter)
                .suggest(&name.text, params.iter().map(|param| param.name.as_str())));
            };
            if slots[index].replace(self.expr(value)?).is_some() {
                return Err(Diagnostic::typing(&name.span, format!("`{}` is given twice", name.text)));
            }
        }
        Ok(slots)
    }

    fn call_defined(&mut self, id: DefId, args: &[Argument], span: &Span) -> Result<Expr> {
        let Interface::Callable { kind, signature, defaults, result: Some(result) } =
            self.symbols.definition(id).interface.clone()
        else {
            return Err(Diagnostic::already_reported());
        };
        let usage = format!("it is declared as `{}`", self.symbols.definition(id).heading());
        let with_usage = |error: Diagnostic| match error.0.help.is_none()
            && error.0.labels.first().is_some_and(|l| l.0.start >= span.start)
        {
            true if error.kind() != crate::base::ErrorKind::Name || error.cause() == Cause::UnknownParameter => {
                error.help(&usage)
            }
            _ => error,
        };
        let slots = self.arrange(&signature, args, span).map_err(with_usage)?;
        let is_own = kind == Kind::Game && self.game.as_deref() == Some(&signature.name);
        let needs_vars = slots.iter().any(Option::is_none)
            || kind == Kind::Function && signature.params.iter().any(|p| p.ty.holds(&Type::Nat));
        let (mut values, mut vars) = (Vec::new(), Vec::<Var>::new());
        for (index, (slot, param)) in slots.into_iter().zip(&signature.params).enumerate() {
            let ty = param.ty.settled();
            let missing =
                || Diagnostic::typing(span, format!("`{}` needs an argument for `{}`", signature.name, param.name));
            let value = match (slot, defaults[index], &ty) {
                (Some(value), ..) => self.coerce(value, &ty, &format!("`{}`", param.name)).map_err(with_usage)?,
                (None, Some(_), _) if is_own => {
                    return Err(missing()
                        .help("inside its own clauses a game takes no default, which would silently reset the state"));
                }
                (None, Some(default), _) => {
                    Expr::new(Head::Call(default), vars.iter().map(|var| var.read(span)).collect(), ty.clone(), span)
                }
                (None, None, Type::List(_) | Type::Set(_)) if index + 1 == defaults.len() && !is_own => Expr::literal(
                    if matches!(ty, Type::Set(_)) { Value::EMPTY_SET } else { Value::EMPTY_LIST },
                    ty.clone(),
                    span,
                ),
                _ => return Err(missing().help(&usage)),
            };
            values.push(value);
            vars.push(Var::new("", ty));
        }
        let head = if kind == Kind::Game { Head::Part(signature.clone()) } else { Head::Call(id) };
        if !needs_vars {
            return Ok(Expr::new(head, values, result, span));
        }
        let mut call = Expr::new(head, vars.iter().map(|var| var.read(span)).collect(), result.clone(), span);
        for (var, param) in
            vars.iter().zip(&signature.params).rev().filter(|(_, p)| kind == Kind::Function && p.ty.holds(&Type::Nat))
        {
            let start = format!(
                "`{}` of `{}` is declared `{}` and may not be negative, but it is ",
                param.name, signature.name, param.ty
            );
            let message = Expr::joined(vec![Expr::text(&start, span), var.read(span).printed()], span);
            call = var
                .read(span)
                .natural_test(&param.ty)
                .choose(call, Expr::fail(message, "guard the call with an `if`", result.clone()));
        }
        Ok(vars.into_iter().zip(values).rfold(call, |body, (var, value)| Expr::bind(var, value, body)))
    }

    fn builtin(&mut self, builtin: &Builtin, args: &[Argument], span: &Span) -> Result<Expr> {
        let mut values: Vec<Expr> = args.iter().map(|arg| self.expr(&arg.value)).collect::<Result<_>>()?;
        let found: Vec<String> = values.iter().map(|value| format!("`{}`", value.ty)).collect();
        let is_bare = builtin.forms[0].takes_bare_items() && !matches!(&values[..], [only] if only.ty.item().is_some());
        if is_bare {
            let item = common_type(&values, "argument")?;
            values = vec![Expr::op(Op::List, values, Type::list(item), span)];
        }
        for form in builtin.forms {
            let (params, mut bindings) = (form.params(), Bindings::new());
            let named_alike =
                args.iter().zip(&params).all(|(arg, param)| arg.name.as_ref().is_none_or(|name| name.text == param.0));
            if params.len() != values.len()
                || !named_alike
                || !params.iter().zip(&values).all(|(p, value)| bindings.fit(p.1, &value.ty))
            {
                continue;
            }
            let converted = params.iter().zip(values).map(|((_, pattern), value)| {
                let wanted = bindings.resolve(pattern, &value.ty);
                self.coerce(value, &wanted, "this argument")
            });
            let values = converted.collect::<Result<_>>()?;
            return lower(form, values, bounded(bindings.resolve(form.result(), &Type::Hole), span)?, span);
        }
        let forms: Vec<&str> = builtin.forms.iter().map(|form| form.0).collect();
        let message = match &values[..] {
            _ if found.is_empty() => format!("`{}` needs an argument", builtin.name()),
            [only] if !is_bare => format!("`{}` cannot take {}", builtin.name(), a(&only.ty)),
            _ => format!("`{}` cannot take {}", builtin.name(), found.join(" and ")),
        };
        Err(Diagnostic::typing(span, message).help(format!("it is `{}`", forms.join("`, or `"))))
    }
}

fn lower(form: &Form, mut args: Vec<Expr>, ty: Type, span: &Span) -> Result<Expr> {
    let part = |game: &std::sync::Arc<Signature>, args| Expr::new(Head::Part(game.clone()), args, Type::Position, span);
    if let Meaning::Fold(Fold::Min | Fold::Max)
    | Meaning::Op(Op::Lists(ListOp::Sort | ListOp::ToSet | ListOp::Count | ListOp::IndexOf)) = form.1
    {
        ordered(&args[0].ty, span, "compared, sorted, searched for or put in a set")?;
    }
    Ok(match &form.1 {
        Meaning::Op(Op::Lists(ListOp::ToSet)) if matches!(args[0].head, Head::Fold(Fold::List)) => {
            Expr::new(Head::Fold(Fold::Set), args.remove(0).args, ty, span)
        }
        Meaning::Op(Op::Lists(ListOp::Len)) if matches!(args[0].head, Head::Fold(Fold::List)) => {
            let ones =
                args[0].args[0].map_leaves(&mut |leaf| leaf.args[0].clone().share(|_| Expr::int(1, span).yielded()));
            Expr::new(Head::Fold(Fold::Reduce(Arith::Add, 0)), vec![ones], ty, span)
        }
        Meaning::Op(op) => Expr::op(op.clone(), args, ty, span),
        Meaning::Fold(fold) => total(scan::first_word(form.0), *fold, args, ty, span),
        Meaning::Indices => {
            let bounds = vec![Expr::int(0, span), args.remove(0).len(), Expr::int(1, span)];
            Expr::op(Op::Lists(ListOp::Range { inclusive: false }), bounds, ty, span)
        }
        Meaning::Str => args.remove(0).shown(),
        Meaning::Zero => Expr::literal(Value::Position(Position::default()), ty, span),
        Meaning::Star => part(Signature::star(), args),
        Meaning::Misere => part(Signature::misere(), args),
    })
}

fn total(name: &str, fold: Fold, mut args: Vec<Expr>, ty: Type, span: &Span) -> Expr {
    let mut items = args.remove(0);
    let pairwise = match fold {
        Fold::Reduce(op, _) => Some(op),
        Fold::Min => Some(Arith::Min),
        Fold::Max => Some(Arith::Max),
        _ => None,
    };
    if let Some(op) =
        pairwise.filter(|_| ty == Type::Int && items.as_op(&Op::List).is_some_and(|few| (2..=16).contains(&few.len())))
    {
        let first = items.args.remove(0);
        return items.args.into_iter().fold(first, |left, right| Expr::arith(op, left, right, span));
    }
    if let (Fold::Min | Fold::Max | Fold::Last, false) = (fold, matches!(items.head, Head::Fold(Fold::List))) {
        let narrow = if fold == Fold::Last { ListOp::Tail } else { ListOp::Extremes };
        items = Expr::op(Op::Lists(narrow), vec![items], Type::list(ty.clone()), span);
    }
    if args.is_empty() && matches!(fold, Fold::Min | Fold::Max | Fold::First | Fold::Last) {
        let help = match fold {
            Fold::Last => "test for an empty list first, or write `first_or(reverse(xs), default)`".to_owned(),
            _ => format!("write `{name}_or(xs, default)` if there may be no items"),
        };
        args.push(Expr::fail(Expr::text(&format!("`{name}` of nothing has no value"), span), &help, ty.clone()));
    }
    args.insert(0, items.into_flow());
    Expr::new(Head::Fold(fold), args, ty, span)
}
