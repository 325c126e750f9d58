//! The first pass over a group of declarations: defines their names, and then works out their signatures.
//!
//! All names are defined before any signature is read, because a parameter's type may be a `state` from further down.

use std::collections::HashMap;
use std::sync::Arc;

use super::definition::{Definition, Interface, Kind};
use super::locals::first_repeated;
use super::symbols::SymbolTable;
use super::types::{declared_type, within_size_limit};
use crate::base::{DefId, Diagnostic, Result, ScopeId, Span};
use crate::lang::value::{Param, Signature, StateType, Type};
use crate::syntax::ast::{Body, Declaration};

/// A default is a function of all the earlier parameters, and costs this many ticks for each of them.
pub(super) const TICKS_PER_EARLIER_PARAM: usize = 16;

/// An error, with the declaration that it is in.
pub(crate) struct DeclarationError {
    pub declaration: Arc<Declaration>,
    pub error: Diagnostic,
}

/// A body that is still to be checked: that of a declaration, or the default of one of its parameters.
pub(super) struct PendingBody {
    /// The definition that the body belongs to. A default has one of its own.
    pub id: DefId,
    pub declaration: Arc<Declaration>,
    /// The index of the parameter, if the body is a default.
    pub default_of: Option<usize>,
}

/// Defines the `declarations` in `scope`, with their signatures. Returns the bodies to be checked, and the errors.
pub(super) fn declare(
    symbols: &mut SymbolTable,
    scope: ScopeId,
    declarations: &[Arc<Declaration>],
) -> (Vec<PendingBody>, Vec<DeclarationError>) {
    let mut declarer = Declarer { symbols, scope, bodies: vec![], errors: vec![] };
    for (id, declaration) in declarer.define_names(declarations) {
        if let Err(error) = declarer.define_signature(id, &declaration) {
            declarer.errors.push(DeclarationError { declaration, error });
        }
    }
    (declarer.bodies, declarer.errors)
}

/// The first interface of each of the [names](Declaration::names) of `declaration`.
fn initial_interfaces(declaration: &Declaration) -> Vec<Interface> {
    let Body::State(members) = &declaration.body else { return vec![Interface::Broken] };
    let state = Arc::new(StateType {
        name: declaration.name.text.to_string(),
        members: members.iter().map(|member| member.text.to_string()).collect(),
    });
    let mut interfaces = vec![Interface::State(state.clone())];
    interfaces.extend((0..members.len() as i64).map(|index| Interface::Member(state.clone(), index)));
    interfaces
}

struct Declarer<'a> {
    symbols: &'a mut SymbolTable,
    scope: ScopeId,
    bodies: Vec<PendingBody>,
    errors: Vec<DeclarationError>,
}

impl Declarer<'_> {
    /// Gives every name a definition. Returns the callable ones, which stay `Broken` until they have a signature.
    fn define_names(&mut self, declarations: &[Arc<Declaration>]) -> Vec<(DefId, Arc<Declaration>)> {
        let mut seen: HashMap<&str, &Span> = HashMap::new();
        let mut callables = Vec::new();
        for declaration in declarations {
            for (name, interface) in declaration.names().zip(initial_interfaces(declaration)) {
                if let Some(earlier) = seen.insert(&name.text, &name.span)
                    && !name.is_discard()
                {
                    let error = Diagnostic::name(&name.span, format!("`{}` is defined twice", name.text))
                        .label(earlier, "first here")
                        .help("rename one of the two");
                    self.errors.push(DeclarationError { declaration: declaration.clone(), error });
                    continue;
                }
                let mut definition = Definition::new(&name.text, interface);
                definition.declaration = Some(declaration.clone());
                let id = self.symbols.define(self.scope, definition);
                if !matches!(declaration.body, Body::State(_)) {
                    callables.push((id, declaration.clone()));
                }
            }
        }
        callables
    }

    /// Works out the types of the parameters, and that of the result unless it has to be inferred.
    fn define_signature(&mut self, id: DefId, declaration: &Arc<Declaration>) -> Result<()> {
        let mut result_type = |written: &Option<_>| match written {
            Some(ty) => declared_type(self.symbols, self.scope, ty).map(|ty| Some(ty.settled())),
            None => Ok(None),
        };
        let (kind, result) = match &declaration.body {
            Body::Game(_) => (Kind::Game, Some(Type::Position)),
            Body::Sum(_) => (Kind::Sum, Some(Type::Position)),
            Body::Fn(written, _) => (Kind::Function, result_type(written)?),
            Body::Const(written, _) => (Kind::Constant, result_type(written)?),
            Body::Data(written, _) => {
                (Kind::Constant, Some(declared_type(self.symbols, self.scope, written)?.settled()))
            }
            Body::State(_) => unreachable!("a state is not callable"),
        };
        let params = self.params(declaration, kind)?;
        let mut defaults = vec![None; params.len()];
        for (index, param) in declaration.params.iter().enumerate() {
            if param.default.is_some() {
                defaults[index] = Some(self.define_default(declaration, &params, index)?);
            }
        }
        let signature = Arc::new(Signature::new(id, &declaration.name.text, params));
        self.symbols.definition_mut(id).interface = Interface::Callable { kind, signature, defaults, result };
        self.bodies.push(PendingBody { id, declaration: declaration.clone(), default_of: None });
        Ok(())
    }

    fn params(&mut self, declaration: &Declaration, kind: Kind) -> Result<Vec<Param>> {
        let names = declaration.params.iter().map(|param| &param.name).filter(|name| !name.is_discard());
        if let Some(again) = first_repeated(names) {
            let message = format!("two parameters are called `{}`", again.text);
            return Err(Diagnostic::name(&again.span, message).help("rename one"));
        }
        let mut params = Vec::new();
        for param in &declaration.params {
            let ty = match &param.ty {
                Some(written) => declared_type(self.symbols, self.scope, written)?,
                None if kind == Kind::Function => Type::Int,
                None => Type::Nat,
            };
            params.push(Param { name: param.name.text.to_string(), ty: within_size_limit(ty, &param.name.span)? });
        }
        Ok(params)
    }

    /// Adds the function that computes the default of `params[index]` from the parameters before it.
    fn define_default(&mut self, declaration: &Arc<Declaration>, params: &[Param], index: usize) -> Result<DefId> {
        self.symbols.spend(TICKS_PER_EARLIER_PARAM * index)?;
        let id = self.symbols.next_id();
        let name = &declaration.name.text;
        let interface = Interface::Callable {
            kind: Kind::Function,
            signature: Arc::new(Signature::new(id, name, params[..index].to_vec())),
            defaults: vec![],
            result: Some(params[index].ty.settled()),
        };
        self.symbols.add_unnamed(Definition::new(name, interface));
        self.bodies.push(PendingBody { id, declaration: declaration.clone(), default_of: Some(index) });
        Ok(id)
    }
}
