//! Checks declarations that may refer to one another in any order.

use std::collections::HashMap;
use std::sync::Arc;

use super::clause::question_in;
use super::mention::{Mentions, components};
use super::symbols::Scope;
use super::{CheckedTest, Checker, Definition, Interface, Kind, Referent, SymbolTable, check_query, repeated};
use crate::base::{DefId, Diagnostic, Result, ScopeId, Span};
use crate::lang::ir::{Expr, Function, Head, Routine, Var};
use crate::lang::value::{Param, Signature, StateType, Type};
use crate::syntax::ast::{Body, Declaration, File, Name};

/// A body to be checked: that of a declaration, or the default of one of its parameters.
struct Member {
    id: DefId,
    declaration: Arc<Declaration>,
    default: Option<usize>,
}

struct Unit<'a> {
    symbols: &'a mut SymbolTable,
    scope: ScopeId,
    members: Vec<Member>,
    /// Each with the declaration that it is in.
    errors: Vec<(Arc<Declaration>, Diagnostic)>,
}

/// Checks a parsed file, which sees the names of the scopes that it `uses`. `errors` are those found so far.
pub(crate) fn check_file(
    symbols: &mut SymbolTable,
    file: File,
    mut errors: Vec<Diagnostic>,
    uses: Vec<ScopeId>,
) -> Result<(ScopeId, Vec<CheckedTest>)> {
    symbols.scopes.push(Scope { uses, ..Scope::default() });
    let scope = ScopeId::new(symbols.scopes.len() - 1);
    for name in file.broken {
        let id = symbols.add(Definition::new(&name, Interface::Broken));
        symbols.scopes[scope.index()].names.insert(name, id);
    }
    let declarations: Vec<_> = file.declarations.into_iter().map(Arc::new).collect();
    errors.extend(check_declarations(symbols, scope, &declarations).into_iter().map(|(_, error)| error));
    let mut tests = Vec::new();
    for test in &file.tests {
        match check_query(symbols, scope, &test.query) {
            Ok(query) => tests.push(CheckedTest { query, snapshot: test.snapshot, slow: test.slow }),
            Err(error) => errors.push(error),
        }
    }
    Diagnostic::gather(errors).map(|()| (scope, tests))
}

/// Adds the `declarations` to `scope`, and returns their errors.
pub(crate) fn check_declarations(
    symbols: &mut SymbolTable,
    scope: ScopeId,
    declarations: &[Arc<Declaration>],
) -> Vec<(Arc<Declaration>, Diagnostic)> {
    let mut unit = Unit { symbols, scope, members: vec![], errors: vec![] };
    for (id, declaration) in unit.declare(declarations) {
        if let Err(error) = unit.sign(id, &declaration) {
            unit.errors.push((declaration, error));
        }
    }
    let mentioned: Vec<Vec<usize>> = unit.link();
    let is_game = |index: usize| unit.symbols.definition(unit.members[index].id).kind() == Some(Kind::Game);
    // Naming a game runs none of its clauses, so that is no recursion and sets no order.
    let needed: Vec<Vec<usize>> =
        mentioned.iter().map(|all| all.iter().copied().filter(|&to| !is_game(to)).collect()).collect();
    let games: Vec<bool> = (0..unit.members.len()).map(is_game).collect();
    for group in components(&needed).iter().filter(|group| !games[group[0]]) {
        unit.check_functions(group, group.len() > 1 || needed[group[0]].contains(&group[0]));
    }
    for group in components(&mentioned) {
        for &index in group.iter().filter(|&&index| games[index]) {
            unit.check_game(index, group.len() == 1);
        }
    }
    unit.errors
}

/// The names that a declaration gives.
pub(crate) fn names_of(declaration: &Declaration) -> Vec<&Name> {
    let members = if let Body::State(members) = &declaration.body { &members[..] } else { &[] };
    [&declaration.name].into_iter().chain(members).collect()
}

impl Unit<'_> {
    /// Gives every name a definition, and returns those that can be called.
    fn declare(&mut self, declarations: &[Arc<Declaration>]) -> Vec<(DefId, Arc<Declaration>)> {
        let mut first: HashMap<&str, &Span> = HashMap::new();
        let mut callables = Vec::new();
        for declaration in declarations {
            let names = names_of(declaration);
            let members = names[1..].iter().map(|member| member.text.to_string()).collect();
            let state = Arc::new(StateType { name: declaration.name.text.to_string(), members });
            for (index, name) in (-1..).zip(names) {
                if let Some(earlier) = first.insert(&name.text, &name.span).filter(|_| name.text != "_") {
                    let error = Diagnostic::name(&name.span, format!("`{}` is defined twice", name.text));
                    self.errors
                        .push((declaration.clone(), error.label(earlier, "first here").help("rename one of the two")));
                    continue;
                }
                let interface = match declaration.body {
                    Body::State(_) if index < 0 => Interface::State(state.clone()),
                    Body::State(_) => Interface::Member(state.clone(), index),
                    _ => Interface::Broken,
                };
                let definition =
                    Definition { declaration: Some(declaration.clone()), ..Definition::new(&name.text, interface) };
                let id = self.symbols.add(definition);
                self.symbols.scopes[self.scope.index()].names.insert(name.text.clone(), id);
                if !matches!(declaration.body, Body::State(_)) {
                    callables.push((id, declaration.clone()));
                }
            }
        }
        callables
    }

    /// Works out the types of the parameters, and that of the result if it is declared.
    fn sign(&mut self, id: DefId, declaration: &Arc<Declaration>) -> Result<()> {
        let mut checker = Checker::new(self.symbols, self.scope);
        let (kind, result) = match &declaration.body {
            Body::Game(_) => (Kind::Game, Some(Type::Position)),
            Body::Sum(_) => (Kind::Sum, Some(Type::Position)),
            Body::Fn(ty, _) => (Kind::Function, ty.as_ref().map(|ty| checker.declared(ty)).transpose()?),
            Body::Const(ty, _) => (Kind::Constant, ty.as_ref().map(|ty| checker.declared(ty)).transpose()?),
            Body::State(_) => return Ok(()),
        };
        let names: Vec<&Name> =
            declaration.params.iter().map(|param| &param.name).filter(|name| name.text != "_").collect();
        if let Some(again) = repeated(&names) {
            return Err(
                Diagnostic::name(&again.span, format!("two parameters are called `{}`", again.text)).help("rename one")
            );
        }
        let mut params = Vec::new();
        for param in &declaration.params {
            let plain = if kind == Kind::Function { Type::Int } else { Type::Nat };
            let ty = param.ty.as_ref().map_or(Ok(plain), |ty| checker.declared(ty))?;
            params.push(Param { name: param.name.text.to_string(), ty: super::bounded(ty, &param.name.span)? });
        }
        let name = declaration.name.text.to_string();
        let mut defaults = vec![None; params.len()];
        for index in (0..params.len()).filter(|&index| declaration.params[index].default.is_some()) {
            // A default is a function of all the earlier parameters.
            self.symbols.spend(16 * index)?;
            let own = self.symbols.next_id();
            let signature = Arc::new(Signature { id: own, name: name.clone(), params: params[..index].to_vec() });
            let result = Some(params[index].ty.settled());
            self.symbols.add(Definition::new(
                &name,
                Interface::Callable { kind: Kind::Function, signature, defaults: vec![], result },
            ));
            self.members.push(Member { id: own, declaration: declaration.clone(), default: Some(index) });
            defaults[index] = Some(own);
        }
        let (signature, result) = (Arc::new(Signature { id, name, params }), result.as_ref().map(Type::settled));
        self.symbols.definitions[id.index()].interface = Interface::Callable { kind, signature, defaults, result };
        self.members.push(Member { id, declaration: declaration.clone(), default: None });
        Ok(())
    }

    /// For each member, the members that it mentions.
    fn link(&mut self) -> Vec<Vec<usize>> {
        let index_of: HashMap<DefId, usize> =
            self.members.iter().enumerate().map(|(i, member)| (member.id, i)).collect();
        let mut edges = Vec::new();
        for member in &self.members {
            let mentions = Mentions::of(&member.declaration, member.default);
            let mut used = Vec::new();
            for (name, args) in &mentions.values {
                let Ok(Some(Referent::Defined(id))) = self.symbols.lookup(self.scope, &name.text) else { continue };
                used.push(id);
                if let Interface::Callable { signature, defaults, .. } = &self.symbols.definition(id).interface {
                    let named =
                        |param: &Param| args.iter().flat_map(|arg| &arg.name).any(|name| name.text == param.name);
                    let later = signature
                        .params
                        .iter()
                        .zip(defaults)
                        .skip(args.iter().filter(|arg| arg.name.is_none()).count());
                    used.extend(later.filter(|(param, _)| !named(param)).flat_map(|(_, default)| *default));
                }
            }
            edges.push(used.iter().filter_map(|id| index_of.get(id).copied()).collect());
            let recorded = self.symbols.record(self.scope, &mentions);
            let owner = self.symbols.scopes[self.scope.index()].names[&member.declaration.name.text];
            self.symbols.add_mentions(owner, recorded);
        }
        edges
    }

    fn set_result(&mut self, id: DefId, ty: Type) {
        if let Interface::Callable { result, .. } = &mut self.symbols.definitions[id.index()].interface {
            result.get_or_insert(ty);
        }
    }

    fn fail(&mut self, index: usize, error: Diagnostic) {
        let member = &self.members[index];
        let definition = &mut self.symbols.definitions[member.id.index()];
        if let Interface::Callable { result: None, .. } = definition.interface {
            definition.interface = Interface::Broken;
        }
        self.errors.push((member.declaration.clone(), error));
    }

    /// Checks functions, sums, constants and defaults that need one another, or a single one.
    fn check_functions(&mut self, group: &[usize], recursive: bool) {
        let is_constant = |index: &&usize| matches!(self.members[**index].declaration.body, Body::Const(..));
        if let Some(&constant) = group.iter().find(is_constant).filter(|_| recursive) {
            let name = |index: usize| &self.members[index].declaration.name;
            let cycle: Vec<&str> = group.iter().take(8).map(|&index| name(index).text.as_str()).collect();
            let error = Diagnostic::name(
                &name(constant).span,
                format!("the constant `{}` depends on itself", name(constant).text),
            )
            .help(format!("break the cycle among `{}`", cycle.join("`, `")));
            group.iter().for_each(|&index| self.fail(index, Diagnostic::already_reported()));
            return self.fail(constant, error);
        }
        if recursive {
            group.iter().for_each(|&index| self.set_result(self.members[index].id, Type::Int));
        }
        let mut routines = Vec::new();
        for &index in group {
            match self.routine(index, recursive) {
                Ok(routine) => routines.push((self.members[index].id, routine)),
                Err(error) => self.fail(index, error),
            }
        }
        let asks =
            routines.iter().find_map(|(_, routine)| question_in(self.symbols, &routine.body)).map(|found| found.0);
        for (id, routine) in routines {
            self.set_result(id, routine.body.ty.settled());
            let definition = &mut self.symbols.definitions[id.index()];
            let memoized = recursive || definition.kind() == Some(Kind::Constant);
            definition.function = Some(Arc::new(Function { routine, memoized, asks: asks.clone() }));
        }
    }

    fn routine(&mut self, index: usize, recursive: bool) -> Result<Routine> {
        self.symbols.spend(16 * self.members[index].default.unwrap_or(0))?;
        let Member { id, declaration, default } = &self.members[index];
        let Interface::Callable { kind, signature, result, .. } = self.symbols.definition(*id).interface.clone() else {
            return Err(Diagnostic::already_reported());
        };
        let params: Vec<Var> = signature.params.iter().map(|param| Var::new(&param.name, param.ty.settled())).collect();
        let mut checker = Checker::new(self.symbols, self.scope);
        checker.bind_params(&params);
        let name = &declaration.name.text;
        let (body, role) = match (default.map(|index| &declaration.params[index]), &declaration.body) {
            (Some(crate::syntax::ast::Param { default: Some(value), name, .. }), _) => {
                (value, format!("the default of `{}`", name.text))
            }
            (_, Body::Sum(body) | Body::Fn(_, body) | Body::Const(_, body)) => (body, format!("the value of `{name}`")),
            _ => return Err(Diagnostic::already_reported()),
        };
        let mut body = checker.expr(body)?;
        if let Some(result) = &result {
            let found = body.ty.clone();
            body = checker.coerce(body, result, &role).map_err(|error| match (&declaration.body, default) {
                (Body::Fn(None, _), None) if recursive => {
                    error.help(format!("a recursive function returns `int` unless it says otherwise: add `-> {found}`"))
                }
                (_, Some(_)) => error.help(format!("give the parameter a type, as in `: {found}`")),
                _ => error,
            })?;
        }
        if kind == Kind::Sum {
            // A sum with a negative `nat` is illegal, so it stays one part, under its own name.
            let reads = || params.iter().map(|param| param.read(&body.span));
            let tests = reads().zip(&signature.params).map(|(arg, param)| arg.natural_test(&param.ty));
            let illegal = Expr::new(Head::Part(signature.clone()), reads().collect(), Type::Position, &body.span);
            body = tests.fold(Expr::bool(true, &body.span), Expr::and).choose(body, illegal);
        }
        Ok(Routine { params, body })
    }

    /// A game is `alone` if nothing that it uses leads back to it.
    fn check_game(&mut self, index: usize, alone: bool) {
        let Member { id, declaration, .. } = &self.members[index];
        let Body::Game(clauses) = &declaration.body else { return };
        let signature = self.symbols.signature(*id).clone();
        match Checker::new(self.symbols, self.scope).game(signature, &declaration.name.span, clauses) {
            Ok(mut game) => {
                if alone {
                    game.fixed = game.unchanged_params();
                }
                self.symbols.definitions[id.index()].game = Some(Arc::new(game));
            }
            Err(errors) => self.errors.extend(errors.into_iter().map(|error| (declaration.clone(), error))),
        }
    }
}
