//! Everything that has been declared, and what each name means in each scope.
//!
//! A definition keeps its id for ever. A name that is defined again gets a new definition, and the old one stays behind
//! with nothing referring to it.
//!
//! # Looking up a name can check a file
//!
//! A shipped file is checked only when one of its names is first looked up, so [`SymbolTable::lookup`] takes
//! `&mut self`. Checking it looks up names in its turn. That ends because the shipped files do not depend on one
//! another in a cycle.

use std::collections::HashSet;
use std::sync::Arc;

use smol_str::SmolStr;

use super::definition::{Definition, Interface, Kind, Mention};
use super::library;
use super::scope::Scope;
use crate::base::{Budget, DefId, Diagnostic, ErrorKind, Limits, Result, ScopeId};
use crate::lang::builtin::Builtin;
use crate::lang::ir::{Checked, Program};
use crate::lang::value::{OUTCOME, Signature, Type, WINNER};
use crate::syntax::ast::Body;

/// Checks the shipped file with a path and a text, and returns its scope.
pub(crate) type CheckShipped = fn(&mut SymbolTable, &str, &str) -> Result<ScopeId>;

/// The scope of what is typed as a command.
pub(crate) const PROMPT: ScopeId = ScopeId::new(0);
/// The scope of `Outcome`, `Winner` and their members, which every other scope sees.
const PRELUDE: ScopeId = ScopeId::new(1);

/// What a name means.
#[derive(Clone, Copy)]
pub(crate) enum Referent {
    Defined(DefId),
    Builtin(&'static Builtin),
}

/// Whether the work of checking is charged to a budget.
enum Metering {
    Off,
    On(Box<Budget>),
    /// The budget has stopped the checking, for this reason.
    Stopped(Diagnostic),
}

pub(crate) struct SymbolTable {
    /// By `DefId`.
    definitions: Vec<Definition>,
    /// By `ScopeId`.
    scopes: Vec<Scope>,
    /// For each of [`library::FILES`], its scope once it has been checked.
    shipped: Vec<Option<ScopeId>>,
    check_shipped: CheckShipped,
    /// Every name that is or was among the mentions of a definition.
    mentioned: HashSet<SmolStr>,
    metering: Metering,
    /// Those of the running command.
    pub limits: Limits,
    /// What the checker has found suspect, until it is taken.
    warnings: Vec<Diagnostic>,
}

/// Definitions and scopes.
impl SymbolTable {
    pub fn new(check_shipped: CheckShipped) -> SymbolTable {
        let mut symbols = SymbolTable {
            definitions: vec![],
            // `PROMPT` and `PRELUDE`.
            scopes: vec![Scope::default(), Scope::default()],
            shipped: vec![None; library::FILES.len()],
            check_shipped,
            mentioned: HashSet::new(),
            metering: Metering::Off,
            limits: Limits::default(),
            warnings: vec![],
        };
        // These come first, because their signatures have fixed ids. No scope names them.
        for signature in Signature::all_built_in() {
            let interface = Interface::Callable {
                kind: Kind::Game,
                signature: signature.clone(),
                defaults: vec![None; signature.params.len()],
                result: Some(Type::Position),
            };
            symbols.add_unnamed(Definition::new(&signature.name, interface));
        }
        for state in [&OUTCOME, &WINNER] {
            for (index, member) in (0..).zip(&state.members) {
                symbols.define(PRELUDE, Definition::new(member, Interface::Member(Arc::clone(state), index)));
            }
            symbols.define(PRELUDE, Definition::new(&state.name, Interface::State(Arc::clone(state))));
        }
        symbols
    }

    /// The id that the next definition to be added will get.
    pub fn next_id(&self) -> DefId {
        DefId::new(self.definitions.len())
    }

    /// Adds `definition`, and makes its name mean it in `scope`.
    pub fn define(&mut self, scope: ScopeId, definition: Definition) -> DefId {
        let name = definition.name.clone();
        let is_data =
            definition.declaration.as_ref().is_some_and(|declaration| matches!(declaration.body, Body::Data(..)));
        let id = self.add_unnamed(definition);
        if is_data {
            self.scopes[scope.index()].data.push(id);
        }
        self.scopes[scope.index()].insert(name, id);
        id
    }

    /// Adds a definition that no scope names.
    pub(super) fn add_unnamed(&mut self, definition: Definition) -> DefId {
        let id = self.next_id();
        self.definitions.push(definition);
        id
    }

    pub fn definition(&self, id: DefId) -> &Definition {
        &self.definitions[id.index()]
    }

    pub(super) fn definition_mut(&mut self, id: DefId) -> &mut Definition {
        &mut self.definitions[id.index()]
    }

    pub(super) fn definition_count(&self) -> usize {
        self.definitions.len()
    }

    /// The signature of a definition that is known to be callable.
    pub(super) fn signature(&self, id: DefId) -> &Arc<Signature> {
        let Interface::Callable { signature, .. } = &self.definition(id).interface else {
            unreachable!("only what can be called has a signature")
        };
        signature
    }

    pub(super) fn add_scope(&mut self, uses: Vec<ScopeId>) -> ScopeId {
        self.scopes.push(Scope::using(uses));
        ScopeId::new(self.scopes.len() - 1)
    }

    pub fn scope(&self, id: ScopeId) -> &Scope {
        &self.scopes[id.index()]
    }

    /// The prompt's scope, which is the only one that changes after it has been checked.
    pub fn prompt_scope_mut(&mut self) -> &mut Scope {
        &mut self.scopes[PROMPT.index()]
    }

    /// The scope that has `id` under its name. `None` if it has lost its name, or never had one.
    pub fn home_scope(&self, id: DefId) -> Option<ScopeId> {
        let name = &self.definition(id).name;
        self.scopes.iter().position(|scope| scope.get(name) == Some(id)).map(ScopeId::new)
    }

    /// Notes that the definition `id` depends on what these names mean.
    pub fn add_mentions(&mut self, id: DefId, mentions: Vec<Mention>) {
        self.mentioned.extend(mentions.iter().map(|mention| mention.name.clone()));
        self.definition_mut(id).mentions.extend(mentions);
    }

    /// Whether any definition has ever depended on `name`. If none has, defining it outdates nothing.
    pub fn was_mentioned(&self, name: &str) -> bool {
        self.mentioned.contains(name)
    }

    pub(super) fn warn(&mut self, warning: Diagnostic) {
        self.warnings.push(warning);
    }

    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.warnings)
    }

    /// Adds to `program` the definitions that it lacks.
    pub fn publish(&self, program: &mut Arc<Program>) {
        for Definition { interface, game, function, .. } in &self.definitions[program.len()..] {
            let signature = match interface {
                Interface::Callable { signature, .. } => Some(signature.clone()),
                Interface::State(_) | Interface::Member(..) | Interface::Broken => None,
            };
            // Helper threads end with their search, so nothing shares the program now and it is not copied.
            Arc::make_mut(program).push(Checked { signature, game: game.clone(), function: function.clone() });
        }
    }

    /// Adds definitions by `check`, which the `budget` can stop. If it fails, none of them is kept.
    pub fn within_budget<T>(
        &mut self,
        budget: &Budget,
        check: impl FnOnce(&mut SymbolTable) -> Result<T>,
    ) -> Result<T> {
        let definition_count = self.definitions.len();
        let scope_count = self.scopes.len();
        self.metering = Metering::On(Box::new(budget.clone()));
        self.limits = budget.limits.clone();
        let mut checked = check(self);
        if let Metering::Stopped(stop) = std::mem::replace(&mut self.metering, Metering::Off) {
            checked = Err(stop);
        }
        if checked.is_err() {
            self.definitions.truncate(definition_count);
            self.scopes.truncate(scope_count);
            for shipped in &mut self.shipped {
                shipped.take_if(|scope| scope.index() >= scope_count);
            }
        }
        checked
    }

    /// The budget for computing one literal.
    pub(super) fn budget(&self) -> Budget {
        Budget::new(self.limits.clone())
    }

    /// Charges `ticks` to the budget of [`SymbolTable::within_budget`], if there is one. Once that has stopped the
    /// work, every call fails as already reported, and `within` returns the reason once.
    pub(super) fn spend(&mut self, ticks: usize) -> Result<()> {
        if let Metering::On(budget) = &self.metering
            && let Err(stop) = budget.tick(ticks)
        {
            self.metering = Metering::Stopped(stop);
        }
        if let Metering::Stopped(_) = self.metering { Err(Diagnostic::already_reported()) } else { Ok(()) }
    }
}

/// Looking up names.
impl SymbolTable {
    /// What `name` means in `scope`, apart from local bindings. The scope's own names come first, then those of the
    /// files that it uses, the built-ins, the shipped files and the prelude.
    ///
    /// Fails if two used files define the name, or if the checking of a shipped file is stopped.
    pub fn lookup(&mut self, scope: ScopeId, name: &str) -> Result<Option<Referent>> {
        match self.scope(scope).get(name) {
            Some(id) => Ok(Some(Referent::Defined(id))),
            None => self.lookup_outside(scope, name),
        }
    }

    /// The definition that `name` means in `scope`. `None` if it is a built-in, ambiguous or unknown.
    pub fn lookup_definition(&mut self, scope: ScopeId, name: &str) -> Option<DefId> {
        if let Ok(Some(Referent::Defined(id))) = self.lookup(scope, name) { Some(id) } else { None }
    }

    /// If a `let` at the prompt has taken `name`, what the name would mean without it. Like a local binding, such a
    /// value hides nothing from a call: `len(xs)` still works after `let len = 3`.
    pub fn behind_let(&mut self, scope: ScopeId, name: &str) -> Option<Referent> {
        let id = self.scope(scope).get(name)?;
        if scope != PROMPT || self.definition(id).declaration.is_some() {
            return None;
        }
        self.lookup_outside(scope, name).unwrap_or(None)
    }

    /// As [`SymbolTable::lookup`], without the names that `scope` itself defines.
    fn lookup_outside(&mut self, scope: ScopeId, name: &str) -> Result<Option<Referent>> {
        if let Some(id) = self.lookup_in_used_files(scope, name)? {
            return Ok(Some(Referent::Defined(id)));
        }
        if let Some(builtin) = Builtin::named(name) {
            return Ok(Some(Referent::Builtin(builtin)));
        }
        let home = match library::PUBLIC.get(name) {
            Some(&file) => self.shipped_scope(file)?,
            None => PRELUDE,
        };
        Ok(self.scope(home).get_public(name).map(Referent::Defined))
    }

    fn lookup_in_used_files(&self, scope: ScopeId, name: &str) -> Result<Option<DefId>> {
        let mut found = self.scope(scope).uses.iter().rev().filter_map(|&used| self.scope(used).get_public(name));
        let Some(latest) = found.next() else { return Ok(None) };
        // At the prompt the latest `load` wins. A file must mean the same whatever the order of its `use`s.
        if scope != PROMPT
            && let Some(earlier) = found.find(|&other| other != latest)
        {
            let file = |id| self.definition(id).declaration.as_ref().map_or("?", |own| &own.span.source.name);
            let message = format!("`{name}` is defined by both {} and {}", file(earlier), file(latest));
            return Err(Diagnostic::new(ErrorKind::Name, message)
                .help("rename one of the two, or start its name with `_` to keep it private"));
        }
        Ok(Some(latest))
    }

    /// Whether the definition `id` is one of a shipped file.
    pub fn is_shipped(&self, id: DefId) -> bool {
        let name = &self.definition(id).name;
        self.shipped.iter().flatten().any(|&scope| self.scope(scope).get(name) == Some(id))
    }

    /// The scope of the shipped file with this `index`, which is checked now if it has not been before.
    fn shipped_scope(&mut self, index: usize) -> Result<ScopeId> {
        if let Some(scope) = self.shipped[index] {
            return Ok(scope);
        }
        let (path, source) = library::FILES[index];
        let scope = (self.check_shipped)(self, path, source)?;
        self.shipped[index] = Some(scope);
        Ok(scope)
    }

    /// The names that `scope` defines or has from the files that it uses, in the order of lookup.
    pub(super) fn own_names(&self, scope: ScopeId) -> impl Iterator<Item = &str> {
        let scope = self.scope(scope);
        let used = scope.uses.iter().rev().flat_map(|&used| self.scope(used).public_entries());
        scope.entries().chain(used).map(|(name, _)| name.as_str())
    }

    /// Every name that means something in `scope`, in the order of lookup. A name that hides another comes twice.
    pub fn visible_names(&self, scope: ScopeId) -> impl Iterator<Item = &str> {
        let everywhere = Builtin::all().map(Builtin::name).chain(library::PUBLIC.keys().copied());
        // The closure shortens `'static` to the lifetime of the other names.
        self.own_names(scope).chain(everywhere.map(|name| -> &str { name })).chain(self.own_names(PRELUDE))
    }
}
