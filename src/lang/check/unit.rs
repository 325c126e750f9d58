//! Checks a *unit*: a group of declarations that may refer to one another in any order, such as those of a file.
//!
//! 1. Every name is defined, with its signature (`declare.rs`).
//! 2. The names that each body mentions make a graph of dependencies.
//! 3. Sums, functions, constants and defaults are checked by strongly connected components, each after those that it
//!    needs. So the result of a function is inferred before its callers are checked, unless they are in a cycle with
//!    it.
//! 4. Games come last, when it is known which functions run the solver.
//! 5. Whatever leads to a clause for one player is marked as partizan (`partizan.rs`).

use std::collections::HashMap;
use std::sync::Arc;

use super::clause::find_question;
use super::components::components;
use super::convert::coerce;
use super::declare::{DeclarationError, PendingBody, TICKS_PER_EARLIER_PARAM, declare};
use super::definition::{Definition, Interface, Kind};
use super::mentions::FreeNames;
use super::query::{CheckedTest, check_query};
use super::symbols::SymbolTable;
use super::types::declared_type;
use super::{Checker, partizan};
use crate::base::{DefId, Diagnostic, Result, ScopeId};
use crate::lang::builtin::Op;
use crate::lang::data::DataFile;
use crate::lang::ir::{Expr, Function, Head, Routine, Var};
use crate::lang::value::{Signature, Type};
use crate::syntax::ast::{self, Argument, Body, Declaration, File};

/// The error for a cycle through a constant names at most this many of its members.
const MOST_NAMES_OF_CYCLE: usize = 8;

/// Checks a parsed file in a new scope, which sees the public names of the scopes that it `uses`. `errors` are those
/// that the parser has found.
pub(crate) fn check_file(
    symbols: &mut SymbolTable,
    file: File,
    mut errors: Vec<Diagnostic>,
    uses: Vec<ScopeId>,
) -> Result<(ScopeId, Vec<CheckedTest>)> {
    let scope = symbols.add_scope(uses);
    for name in file.broken {
        symbols.define(scope, Definition::new(&name, Interface::Broken));
    }
    let declarations: Vec<_> = file.declarations.into_iter().map(Arc::new).collect();
    errors.extend(check_declarations(symbols, scope, &declarations).into_iter().map(|failed| failed.error));
    let mut tests = Vec::new();
    for test in &file.tests {
        match check_query(symbols, scope, &test.query) {
            Ok(query) => tests.push(CheckedTest { query, snapshot: test.snapshot, slow: test.slow }),
            Err(error) => errors.push(error),
        }
    }
    Diagnostic::gather(errors)?;
    Ok((scope, tests))
}

/// Adds the `declarations` to `scope`, and returns their errors.
pub(crate) fn check_declarations(
    symbols: &mut SymbolTable,
    scope: ScopeId,
    declarations: &[Arc<Declaration>],
) -> Vec<DeclarationError> {
    let (bodies, errors) = declare(symbols, scope, declarations);
    let mut unit = Unit { symbols, scope, bodies: &bodies, errors };
    let mentioned = unit.link();
    let is_game: Vec<bool> =
        bodies.iter().map(|body| unit.symbols.definition(body.id).kind() == Some(Kind::Game)).collect();
    // Naming a game runs none of its clauses, so that is no recursion and sets no order.
    let needed: Vec<Vec<usize>> =
        mentioned.iter().map(|targets| targets.iter().copied().filter(|&target| !is_game[target]).collect()).collect();
    for group in components(&needed) {
        let first = group[0];
        if !is_game[first] {
            let is_recursive = group.len() > 1 || needed[first].contains(&first);
            unit.check_functions(&group, if is_recursive { Recursion::Recursive } else { Recursion::None });
        }
    }
    for group in components(&mentioned) {
        for &index in group.iter().filter(|&&index| is_game[index]) {
            unit.check_game(&bodies[index], &group);
        }
    }
    partizan::mark(unit.symbols, &Vec::from_iter(bodies.iter().map(|body| body.id)));
    unit.errors
}

/// Whether the bodies of a strongly connected component lead back to themselves.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Recursion {
    None,
    Recursive,
}

struct Unit<'a> {
    symbols: &'a mut SymbolTable,
    scope: ScopeId,
    /// The nodes of the graph of dependencies, which refers to them by index.
    bodies: &'a [PendingBody],
    errors: Vec<DeclarationError>,
}

impl Unit<'_> {
    /// Returns, for each body, the bodies that it mentions. Also records the mentions in the symbol table.
    fn link(&mut self) -> Vec<Vec<usize>> {
        let index_of: HashMap<DefId, usize> =
            self.bodies.iter().enumerate().map(|(index, body)| (body.id, index)).collect();
        let mut edges = Vec::new();
        for PendingBody { declaration, default_of, .. } in self.bodies {
            let free = match default_of {
                Some(index) => FreeNames::of_default(declaration, *index),
                None => FreeNames::of_declaration(declaration),
            };
            let mut used = Vec::new();
            for (name, args) in &free.values {
                if let Some(id) = self.symbols.lookup_definition(self.scope, &name.text) {
                    used.push(id);
                    used.extend(defaults_taken(self.symbols.definition(id), args));
                }
            }
            edges.push(used.iter().filter_map(|id| index_of.get(id).copied()).collect());
            // What a default mentions counts for the declaration that it is in.
            let mentions = free.to_mentions(self.symbols, self.scope);
            if let Some(owner) = self.symbols.scope(self.scope).get(&declaration.name.text) {
                self.symbols.add_mentions(owner, mentions);
            }
        }
        edges
    }

    /// Gives the definition `id` the result type `ty`, unless it has one.
    fn infer_result(&mut self, id: DefId, ty: Type) {
        if let Interface::Callable { result, .. } = &mut self.symbols.definition_mut(id).interface {
            result.get_or_insert(ty);
        }
    }

    /// Records an error in `body`. If the type of its result is known all the same, its callers can still be checked.
    fn fail(&mut self, body: &PendingBody, error: Diagnostic) {
        let definition = self.symbols.definition_mut(body.id);
        if let Interface::Callable { result: None, .. } = definition.interface {
            definition.interface = Interface::Broken;
        }
        self.errors.push(DeclarationError { declaration: body.declaration.clone(), error });
    }

    /// Checks one strongly connected `group` of functions, sums, constants and defaults.
    fn check_functions(&mut self, group: &[usize], recursion: Recursion) {
        let group: Vec<&PendingBody> = group.iter().map(|&index| &self.bodies[index]).collect();
        if recursion == Recursion::Recursive {
            if let Some(constant) = group.iter().find(|body| matches!(body.declaration.body, Body::Const(..))) {
                for body in &group {
                    self.fail(body, Diagnostic::already_reported());
                }
                self.fail(constant, cyclic_constant(constant, &group));
                return;
            }
            // A recursive call is checked before the result could be inferred, so the result is `int` unless declared.
            for body in &group {
                self.infer_result(body.id, Type::Int);
            }
        }
        let mut routines = Vec::new();
        for body in group {
            match self.check_routine(body, recursion) {
                Ok(routine) => routines.push((body.id, routine)),
                Err(error) => self.fail(body, error),
            }
        }
        // The members of a group all reach one another, so if one asks a question, they all do.
        let question = routines.iter().find_map(|(_, routine)| find_question(self.symbols, &routine.body));
        let asks = question.map(|question| question.asked);
        let reads_data = routines.iter().any(|(_, routine)| reads_data(self.symbols, &routine.body));
        for (id, routine) in routines {
            self.infer_result(id, routine.body.ty.settled());
            let definition = self.symbols.definition_mut(id);
            let memoized = recursion == Recursion::Recursive || definition.kind() == Some(Kind::Constant);
            definition.function = Some(Arc::new(Function { routine, memoized, asks: asks.clone(), reads_data }));
        }
    }

    fn check_routine(&mut self, pending: &PendingBody, recursion: Recursion) -> Result<Routine> {
        self.symbols.spend(TICKS_PER_EARLIER_PARAM * pending.default_of.unwrap_or(0))?;
        let Interface::Callable { kind, signature, result, .. } = self.symbols.definition(pending.id).interface.clone()
        else {
            return Err(Diagnostic::already_reported());
        };
        if let Body::Data(written, path) = &pending.declaration.body {
            let declared = declared_type(self.symbols, self.scope, written)?;
            let file = DataFile::new(path, &declared).map_err(|error| error.at(&pending.declaration.name.span))?;
            return Ok(Routine {
                params: vec![],
                body: Expr::op(Op::Data(Arc::new(file)), vec![], declared.settled(), &path.span),
            });
        }
        let Some((written, role)) = expression_and_role(pending) else { return Err(Diagnostic::already_reported()) };
        let params: Vec<Var> = signature.params.iter().map(|param| Var::new(&param.name, param.ty.settled())).collect();
        let mut checker = Checker::new(self.symbols, self.scope);
        checker.bind_params(&params);
        let mut body = checker.expr(written)?;
        if let Some(result) = &result {
            let found = body.ty.clone();
            body = coerce(body, result, &role).map_err(|error| {
                if pending.default_of.is_some() {
                    error.help(format!("give the parameter a type, as in `: {found}`"))
                } else if recursion == Recursion::Recursive && matches!(pending.declaration.body, Body::Fn(None, _)) {
                    error.help(format!("a recursive function returns `int` unless it says otherwise: add `-> {found}`"))
                } else {
                    error
                }
            })?;
        }
        if kind == Kind::Sum {
            body = guard_sum(&signature, &params, body);
        }
        Ok(Routine { params, body })
    }

    /// Checks a game. `group` is its strongly connected component in the graph of all mentions.
    fn check_game(&mut self, pending: &PendingBody, group: &[usize]) {
        let PendingBody { id, declaration, .. } = pending;
        let Body::Game(clauses) = &declaration.body else { return };
        let signature = self.symbols.signature(*id).clone();
        match Checker::new(self.symbols, self.scope).game(signature, &declaration.name.span, clauses) {
            Ok(mut game) => {
                // If something else leads back to this game, it could change a parameter that the game's own clauses
                // keep.
                if group.len() == 1 {
                    game.fixed = game.unchanged_params();
                }
                self.symbols.definition_mut(*id).game = Some(Arc::new(game));
            }
            Err(errors) => {
                for error in errors {
                    self.errors.push(DeclarationError { declaration: declaration.clone(), error });
                }
            }
        }
    }
}

fn reads_data(symbols: &SymbolTable, body: &Expr) -> bool {
    body.any(&|node| match node.head {
        Head::Op(Op::Data(_)) => true,
        Head::Call(id) => symbols.definition(id).function.as_ref().is_some_and(|function| function.reads_data),
        _ => false,
    })
}

/// The defaults that a call of `callee` with these `args` falls back on.
fn defaults_taken(callee: &Definition, args: &[Argument]) -> Vec<DefId> {
    let Interface::Callable { signature, defaults, .. } = &callee.interface else { return vec![] };
    let positional = args.iter().filter(|arg| arg.name.is_none()).count();
    let is_named = |param: &str| args.iter().any(|arg| arg.name.as_ref().is_some_and(|name| name.text == param));
    let later = signature.params.iter().zip(defaults).skip(positional);
    later.filter(|(param, _)| !is_named(&param.name)).filter_map(|(_, default)| *default).collect()
}

fn cyclic_constant(constant: &PendingBody, cycle: &[&PendingBody]) -> Diagnostic {
    let name = &constant.declaration.name;
    let names: Vec<&str> =
        cycle.iter().take(MOST_NAMES_OF_CYCLE).map(|body| body.declaration.name.text.as_str()).collect();
    Diagnostic::name(&name.span, format!("the constant `{}` depends on itself", name.text))
        .help(format!("break the cycle among `{}`", names.join("`, `")))
}

/// The expression of a body, and what an error calls it. The clauses of a game are no expression.
fn expression_and_role(pending: &PendingBody) -> Option<(&ast::Expr, String)> {
    let declaration = &pending.declaration;
    if let Some(index) = pending.default_of {
        let param = &declaration.params[index];
        return Some((param.default.as_ref()?, format!("the default of `{}`", param.name.text)));
    }
    match &declaration.body {
        Body::Sum(body) | Body::Fn(_, body) | Body::Const(_, body) => {
            Some((body, format!("the value of `{}`", declaration.name.text)))
        }
        Body::Game(_) | Body::State(_) | Body::Data(..) => None,
    }
}

/// Wraps the `body` of a named sum in a test of its `nat` parameters. With a negative one the sum is an illegal
/// position, so it is not expanded, and stays one part under its own name.
fn guard_sum(signature: &Arc<Signature>, params: &[Var], body: Expr) -> Expr {
    let span = body.span.clone();
    let args = || params.iter().map(|param| param.read(&span));
    let tests = args().zip(&signature.params).map(|(arg, param)| arg.natural_test(&param.ty));
    let is_legal = tests.fold(Expr::bool(true, &span), Expr::and);
    let unexpanded = Expr::new(Head::Part(signature.clone()), args().collect(), Type::Position, &span);
    is_legal.choose(body, unexpanded)
}
