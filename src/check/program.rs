//! Everything that has been declared, and what each name means in each file.
//!
//! Definitions are only ever added. A failed load leaves some that nothing refers to, and so changes nothing.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexMap;
use smol_str::SmolStr;

use super::{already_reported, library};
use crate::builtin::Builtin;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::ir::{DefId, Function, Game};
use crate::limits::Budget;
use crate::syntax::ast::{Declaration, Name};
use crate::syntax::{parse_file, text};
use crate::value::{OUTCOME, Signature, StateType, Type};

pub(crate) type ScopeId = usize;

/// The scope of what is typed as a command.
pub(crate) const PROMPT: ScopeId = 0;

const TYPE_NAMES: [&str; 7] = ["int", "nat", "bool", "str", "board", "graph", "position"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Game,
    Sum,
    Function,
    Constant,
}

/// What a use of a definition needs to know.
#[derive(Clone, Debug)]
pub(crate) enum Interface {
    Callable {
        kind: Kind,
        signature: Arc<Signature>,
        /// For each parameter, a function of the earlier ones that gives its default.
        defaults: Vec<Option<DefId>>,
        /// `None` until it has been inferred.
        result: Option<Type>,
    },
    State(Arc<StateType>),
    Member(Arc<StateType>, i64),
    /// Its declaration has an error.
    Broken,
}

#[derive(Clone)]
pub(crate) struct Definition {
    pub name: SmolStr,
    pub interface: Interface,
    /// `None` for what is built in, hidden, or named by `let`.
    pub declaration: Option<Arc<Declaration>>,
    pub game: Option<Arc<Game>>,
    pub function: Option<Arc<Function>>,
    /// The outside names in its text, and what each meant when it was checked.
    pub(super) mentions: Vec<(SmolStr, Option<DefId>)>,
}

#[derive(Clone, Default)]
pub(super) struct Scope {
    pub names: IndexMap<SmolStr, DefId>,
    pub uses: Vec<ScopeId>,
}

#[derive(Clone, Copy)]
pub(crate) enum Referent {
    Defined(DefId),
    Builtin(&'static Builtin),
}

#[derive(Clone)]
pub(crate) struct Program {
    pub(super) definitions: Vec<Definition>,
    pub(super) scopes: Vec<Scope>,
    /// The scope of each shipped file that has been read.
    shipped: Vec<Option<ScopeId>>,
    /// The scope of `Outcome` and its members.
    prelude: ScopeId,
    /// Declarations typed at the prompt that a later change has broken. They come back when they check again.
    pub(super) set_aside: Vec<Arc<Declaration>>,
    /// Every name that something typed at the prompt has depended on. To give any other name outdates nothing.
    pub(super) mentioned: HashSet<SmolStr>,
    /// Set when a name of the prompt's loses its meaning; see [`Program::take_has_withdrawn`].
    pub(super) has_withdrawn: bool,
    /// While a file is being checked within limits: the budget, or what has stopped the checking.
    meter: Option<Result<Budget>>,
}

impl Definition {
    pub(super) fn new(name: &str, interface: Interface) -> Definition {
        Definition { name: name.into(), interface, declaration: None, game: None, function: None, mentions: vec![] }
    }

    pub fn kind(&self) -> Option<Kind> {
        if let Interface::Callable { kind, .. } = self.interface { Some(kind) } else { None }
    }

    /// The declaration up to its body: `bachet(n, t = 3)`.
    pub fn heading(&self) -> String {
        let Some(declaration) = self.declaration.as_ref().filter(|d| !d.params.is_empty()) else {
            return format!("{}{}", self.name, if self.kind() == Some(Kind::Function) { "()" } else { "" });
        };
        let types = match &self.interface {
            Interface::Callable { signature, .. } => &signature.params[..],
            _ => &[],
        };
        let params = declaration.params.iter().zip(types).map(|(param, declared)| {
            let ty = param.ty.as_ref().map_or(String::new(), |_| format!(": {}", declared.ty));
            let default = param.default.as_ref().map_or(String::new(), |value| format!(" = {}", value.span.brief()));
            format!("{}{ty}{default}", param.name.text)
        });
        format!("{}({})", self.name, params.collect::<Vec<_>>().join(", "))
    }
}

impl Program {
    pub fn new() -> Program {
        let scopes = vec![Scope::default(), Scope::default()];
        let shipped = vec![None; library::FILES.len()];
        let mut program = Program {
            definitions: vec![],
            scopes,
            shipped,
            prelude: 1,
            set_aside: vec![],
            mentioned: HashSet::new(),
            has_withdrawn: false,
            meter: None,
        };
        for signature in [Signature::star(), Signature::misere()] {
            let (signature, result) = (signature.clone(), Some(Type::Position));
            let name = signature.name.clone();
            program.add(Definition::new(
                &name,
                Interface::Callable { kind: Kind::Game, signature, defaults: vec![None], result },
            ));
        }
        let members =
            (0..).zip(&OUTCOME.members).map(|(index, name)| (name, Interface::Member(OUTCOME.clone(), index)));
        for (name, interface) in members.chain([(&OUTCOME.name, Interface::State(OUTCOME.clone()))]) {
            let id = program.add(Definition::new(name, interface));
            program.scopes[1].names.insert(name.into(), id);
        }
        program
    }

    pub(super) fn add(&mut self, definition: Definition) -> DefId {
        self.definitions.push(definition);
        self.definitions.len() as DefId - 1
    }

    /// Adds definitions by `check`, which the `budget` can stop. If it fails, none of them is kept.
    pub fn within<T>(&mut self, budget: &Budget, check: impl FnOnce(&mut Program) -> Result<T>) -> Result<T> {
        let (definitions, scopes) = (self.definitions.len(), self.scopes.len());
        self.meter = Some(Ok(budget.clone()));
        let checked = check(self);
        self.meter.take().transpose().and(checked).inspect_err(|_| {
            self.definitions.truncate(definitions);
            self.scopes.truncate(scopes);
            self.shipped.iter_mut().for_each(|shipped| *shipped = shipped.filter(|&scope| scope < scopes));
        })
    }

    /// Counts the checking of one expression.
    pub(super) fn tick(&mut self) -> Result<()> {
        self.spend(32)
    }

    /// Counts so many `ticks` of checking.
    pub(super) fn spend(&mut self, ticks: usize) -> Result<()> {
        if let Some(Ok(budget)) = &self.meter
            && let Err(stop) = budget.tick(ticks)
        {
            self.meter = Some(Err(stop));
        }
        if let Some(Err(_)) = self.meter { Err(already_reported()) } else { Ok(()) }
    }

    pub fn len(&self) -> usize {
        self.definitions.len()
    }

    pub fn definition(&self, id: DefId) -> &Definition {
        &self.definitions[id as usize]
    }

    pub fn signature(&self, id: DefId) -> &Arc<Signature> {
        match &self.definition(id).interface {
            Interface::Callable { signature, .. } => signature,
            _ => unreachable!("only what can be called has positions"),
        }
    }

    pub fn function(&self, id: DefId) -> &Arc<Function> {
        self.definition(id).function.as_ref().unwrap_or_else(|| unreachable!("only checked functions are called"))
    }

    /// The rules of a game. `star`, `misere` and named sums have none.
    pub fn game(&self, id: DefId) -> Option<&Arc<Game>> {
        self.definition(id).game.as_ref()
    }

    fn exported(&self, scope: ScopeId, name: &str) -> Option<DefId> {
        self.scopes[scope].names.get(name).copied().filter(|_| !name.starts_with('_'))
    }

    /// What `name` means in `scope`, apart from local bindings.
    pub fn lookup(&mut self, scope: ScopeId, name: &str) -> Result<Option<Referent>> {
        if let Some(&id) = self.scopes[scope].names.get(name) {
            return Ok(Some(Referent::Defined(id)));
        }
        self.lookup_outside(scope, name)
    }

    /// What a call of `name` reaches behind a value that `let` has named at the prompt, which is like a local binding.
    pub fn behind_let(&mut self, scope: ScopeId, name: &str) -> Option<Referent> {
        self.scopes[scope]
            .names
            .get(name)
            .filter(|&&id| scope == PROMPT && self.definition(id).declaration.is_none())?;
        self.lookup_outside(scope, name).ok().flatten()
    }

    fn lookup_outside(&mut self, scope: ScopeId, name: &str) -> Result<Option<Referent>> {
        let mut used = self.scopes[scope].uses.iter().rev().filter_map(|&used| self.exported(used, name));
        if let Some(id) = used.next() {
            // At the prompt the latest `load` wins; a file must mean the same whatever the order of its `use`s.
            let Some(other) = used.find(|&other| other != id && scope != PROMPT) else {
                return Ok(Some(Referent::Defined(id)));
            };
            let file = |id| self.definition(id).declaration.as_ref().map_or("?", |d| &d.span.source.name);
            let message = format!("`{name}` is defined by both {} and {}", file(other), file(id));
            return Err(Diagnostic::new(crate::diagnostic::ErrorKind::Name, message)
                .help("rename one of the two, or start its name with `_` to keep it private"));
        }
        if let Some(builtin) = Builtin::named(name) {
            return Ok(Some(Referent::Builtin(builtin)));
        }
        let home = match library::PUBLIC.get(name) {
            Some(&file) => self.shipped_scope(file)?,
            None => self.prelude,
        };
        Ok(self.exported(home, name).map(Referent::Defined))
    }

    fn shipped_scope(&mut self, index: usize) -> Result<ScopeId> {
        if let Some(scope) = self.shipped[index] {
            return Ok(scope);
        }
        let (path, source) = library::FILES[index];
        let (mut file, errors) = parse_file(&text::source(path, source), 0);
        file.tests.clear();
        let (scope, _) = self.add_file(file, errors, vec![])?;
        Ok(*self.shipped[index].insert(scope))
    }

    pub(super) fn resolve<'a>(
        &mut self,
        scope: ScopeId,
        name: &Name,
        locals: impl Iterator<Item = &'a str>,
    ) -> Result<Referent> {
        match self.lookup(scope, &name.text).map_err(|error| error.at(&name.span))? {
            Some(Referent::Defined(id)) if matches!(self.definition(id).interface, Interface::Broken) => {
                Err(already_reported())
            }
            Some(referent) => Ok(referent),
            None => Err(self.unknown(scope, &name.text, &name.span, &locals.collect::<Vec<_>>())),
        }
    }

    /// The error for a `name` that means nothing.
    pub fn unknown(&mut self, scope: ScopeId, name: &str, span: &Span, others: &[&str]) -> Diagnostic {
        // The search for a near name compares this one with every other.
        if let Err(stopped) = self.spend((self.len() + others.len()) * name.len()) {
            return stopped;
        }
        let error = Diagnostic::name(span, format!("`{name}` is not defined"));
        if name == "_" {
            return error.help("`_` discards a value; give the value a name to use it");
        }
        if self.scopes[scope].uses.iter().any(|&used| self.scopes[used].names.contains_key(name)) {
            return error.help("a name that starts with `_` is private to its file");
        }
        if scope == PROMPT && self.set_aside.iter().any(|declaration| declaration.name.text == name) {
            return error.help("it was set aside when something that it uses changed; declare it again");
        }
        let foreign = [
            ("range", "write a range as `a..b` or `a..<b`"),
            ("pow", "write `a ** b`"),
            ("sqrt", "did you mean `isqrt`?"),
        ];
        match foreign.iter().find(|(word, _)| *word == name) {
            Some((_, help)) => error.help(*help),
            None => {
                error.suggest(name, self.visible_names(scope).chain(others.iter().copied()).chain(["true", "false"]))
            }
        }
    }

    /// The names that the user has declared or loaded, with the one that wins first.
    pub fn own_names(&self, scope: ScopeId) -> impl Iterator<Item = &str> {
        let used = self.scopes[scope].uses.iter().rev().flat_map(|&used| self.scopes[used].names.keys());
        self.scopes[scope].names.keys().chain(used.filter(|name| !name.starts_with('_'))).map(SmolStr::as_str)
    }

    /// The public definitions of one file.
    pub fn declared_in(&self, scope: ScopeId) -> impl Iterator<Item = &Definition> {
        self.scopes[scope].names.iter().filter(|(name, _)| !name.starts_with('_')).map(|(_, &id)| self.definition(id))
    }

    pub fn visible_names(&self, scope: ScopeId) -> impl Iterator<Item = &str> {
        let everywhere = Builtin::all().map(Builtin::name).chain(library::PUBLIC.keys().copied());
        self.own_names(scope).chain(everywhere.map(|name| -> &str { name })).chain(self.own_names(self.prelude))
    }

    pub(super) fn named_type(&mut self, scope: ScopeId, name: &Name) -> Result<Type> {
        if let Some(Referent::Defined(id)) = self.lookup(scope, &name.text).map_err(|error| error.at(&name.span))? {
            match &self.definition(id).interface {
                Interface::State(state) => return Ok(Type::State(state.clone())),
                // Only a declaration that did not parse could have been a state; functions are still unsigned here.
                Interface::Broken
                    if self.definition(id).declaration.is_none() && !TYPE_NAMES.contains(&name.text.as_str()) =>
                {
                    return Err(already_reported());
                }
                _ => {}
            }
        }
        let types = [Type::Int, Type::Nat, Type::Bool, Type::Str, Type::board(), Type::Graph, Type::Position];
        TYPE_NAMES.iter().zip(types).find(|(own, _)| **own == name.text).map(|(_, ty)| ty).ok_or_else(|| {
            Diagnostic::name(&name.span, format!("`{}` is not a type", name.text))
                .help("the types are int, nat, bool, str, board, graph, position, [T], {T}, (A, B) and each `state`")
                .suggest(&name.text, TYPE_NAMES.into_iter().chain(self.own_names(scope)))
        })
    }
}
