//! Everything that has been declared, and what each name means in each file.
//!
//! Definitions are only ever added. A failed load leaves some that nothing refers to, and so changes nothing.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexMap;
use smol_str::SmolStr;

use super::library;
use super::mention::Mentions;
use super::unit::check_file;
use crate::base::{Budget, DefId, Diagnostic, Result, ScopeId, Span};
use crate::lang::builtin::Builtin;
use crate::lang::ir::{Checked, Function, Game, Program};
use crate::lang::value::{OUTCOME, Signature, StateType, Type};
use crate::syntax::ast::{Declaration, Name};
use crate::syntax::{parse_file, text};

/// The scope of what is typed as a command.
pub(crate) const PROMPT: ScopeId = ScopeId::new(0);
/// The scope of `Outcome` and its members.
const PRELUDE: ScopeId = ScopeId::new(1);

/// A name in the text of a definition, and what it meant when that was checked.
pub(crate) type Mention = (SmolStr, Option<DefId>);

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
    /// The outside names in its text.
    pub mentions: Vec<Mention>,
}

#[derive(Clone, Default)]
pub(crate) struct Scope {
    pub names: IndexMap<SmolStr, DefId>,
    pub uses: Vec<ScopeId>,
}

#[derive(Clone, Copy)]
pub(crate) enum Referent {
    Defined(DefId),
    Builtin(&'static Builtin),
}

pub(crate) struct SymbolTable {
    pub(super) definitions: Vec<Definition>,
    pub scopes: Vec<Scope>,
    /// The scope of each shipped file that has been read.
    shipped: Vec<Option<ScopeId>>,

    /// Declarations typed at the prompt that a later change has broken. They come back when they check again.
    pub set_aside: Vec<Arc<Declaration>>,
    /// Every name that something typed at the prompt has depended on. To give any other name outdates nothing.
    pub mentioned: HashSet<SmolStr>,
    /// While a file is being checked within limits: the budget, or what has stopped the checking.
    meter: Option<Result<Budget>>,
}

impl Definition {
    pub fn new(name: &str, interface: Interface) -> Definition {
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

impl SymbolTable {
    pub fn new() -> SymbolTable {
        let scopes = vec![Scope::default(), Scope::default()];
        let shipped = vec![None; library::FILES.len()];
        let mut symbols = SymbolTable {
            definitions: vec![],
            scopes,
            shipped,

            set_aside: vec![],
            mentioned: HashSet::new(),

            meter: None,
        };
        for signature in [Signature::star(), Signature::misere()] {
            let (signature, result) = (signature.clone(), Some(Type::Position));
            let name = signature.name.clone();
            symbols.add(Definition::new(
                &name,
                Interface::Callable { kind: Kind::Game, signature, defaults: vec![None], result },
            ));
        }
        let members =
            (0..).zip(&OUTCOME.members).map(|(index, name)| (name, Interface::Member(OUTCOME.clone(), index)));
        for (name, interface) in members.chain([(&OUTCOME.name, Interface::State(OUTCOME.clone()))]) {
            let id = symbols.add(Definition::new(name, interface));
            symbols.scopes[PRELUDE.index()].names.insert(name.into(), id);
        }
        symbols
    }

    pub fn add(&mut self, definition: Definition) -> DefId {
        let id = self.next_id();
        self.definitions.push(definition);
        id
    }

    /// Adds definitions by `check`, which the `budget` can stop. If it fails, none of them is kept.
    pub fn within<T>(&mut self, budget: &Budget, check: impl FnOnce(&mut SymbolTable) -> Result<T>) -> Result<T> {
        let (definitions, scopes) = (self.definitions.len(), self.scopes.len());
        self.meter = Some(Ok(budget.clone()));
        let checked = check(self);
        self.meter.take().transpose().and(checked).inspect_err(|_| {
            self.definitions.truncate(definitions);
            self.scopes.truncate(scopes);
            self.shipped.iter_mut().for_each(|shipped| *shipped = shipped.filter(|&scope| scope.index() < scopes));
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
        if let Some(Err(_)) = self.meter { Err(Diagnostic::already_reported()) } else { Ok(()) }
    }

    /// The id that the next definition to be added will get.
    pub fn next_id(&self) -> DefId {
        DefId::new(self.definitions.len())
    }

    pub fn definition(&self, id: DefId) -> &Definition {
        &self.definitions[id.index()]
    }

    pub fn signature(&self, id: DefId) -> &Arc<Signature> {
        match &self.definition(id).interface {
            Interface::Callable { signature, .. } => signature,
            _ => unreachable!("only what can be called has positions"),
        }
    }

    /// The definition that `name` means in `scope`, if it means one.
    pub fn meaning(&mut self, scope: ScopeId, name: &str) -> Option<DefId> {
        if let Ok(Some(Referent::Defined(id))) = self.lookup(scope, name) { Some(id) } else { None }
    }

    /// What each of the `mentions` means at present.
    pub(super) fn record(&mut self, scope: ScopeId, mentions: &Mentions) -> Vec<Mention> {
        let names = mentions.values.iter().map(|(name, _)| *name).chain(mentions.types.iter().copied());
        // Only the prompt's names can change their meaning.
        names.filter(|_| scope == PROMPT).map(|name| (name.text.clone(), self.meaning(scope, &name.text))).collect()
    }

    pub fn add_mentions(&mut self, id: DefId, mentions: Vec<Mention>) {
        self.mentioned.extend(mentions.iter().map(|(name, _)| name.clone()));
        self.definitions[id.index()].mentions.extend(mentions);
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

    fn exported(&self, scope: ScopeId, name: &str) -> Option<DefId> {
        self.scopes[scope.index()].names.get(name).copied().filter(|_| !name.starts_with('_'))
    }

    /// What `name` means in `scope`, apart from local bindings.
    pub fn lookup(&mut self, scope: ScopeId, name: &str) -> Result<Option<Referent>> {
        if let Some(&id) = self.scopes[scope.index()].names.get(name) {
            return Ok(Some(Referent::Defined(id)));
        }
        self.lookup_outside(scope, name)
    }

    /// What a call of `name` reaches behind a value that `let` has named at the prompt, which is like a local binding.
    pub fn behind_let(&mut self, scope: ScopeId, name: &str) -> Option<Referent> {
        self.scopes[scope.index()]
            .names
            .get(name)
            .filter(|&&id| scope == PROMPT && self.definition(id).declaration.is_none())?;
        self.lookup_outside(scope, name).ok().flatten()
    }

    fn lookup_outside(&mut self, scope: ScopeId, name: &str) -> Result<Option<Referent>> {
        let mut used = self.scopes[scope.index()].uses.iter().rev().filter_map(|&used| self.exported(used, name));
        if let Some(id) = used.next() {
            // At the prompt the latest `load` wins; a file must mean the same whatever the order of its `use`s.
            let Some(other) = used.find(|&other| other != id && scope != PROMPT) else {
                return Ok(Some(Referent::Defined(id)));
            };
            let file = |id| self.definition(id).declaration.as_ref().map_or("?", |d| &d.span.source.name);
            let message = format!("`{name}` is defined by both {} and {}", file(other), file(id));
            return Err(Diagnostic::new(crate::base::ErrorKind::Name, message)
                .help("rename one of the two, or start its name with `_` to keep it private"));
        }
        if let Some(builtin) = Builtin::named(name) {
            return Ok(Some(Referent::Builtin(builtin)));
        }
        let home = match library::PUBLIC.get(name) {
            Some(&file) => self.shipped_scope(file)?,
            None => PRELUDE,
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
        let (scope, _) = check_file(self, file, errors, vec![])?;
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
                Err(Diagnostic::already_reported())
            }
            Some(referent) => Ok(referent),
            None => Err(self.unknown(scope, &name.text, &name.span, &locals.collect::<Vec<_>>())),
        }
    }

    /// The error for a `name` that means nothing.
    pub fn unknown(&mut self, scope: ScopeId, name: &str, span: &Span, others: &[&str]) -> Diagnostic {
        // The search for a near name compares this one with every other.
        if let Err(stopped) = self.spend((self.definitions.len() + others.len()) * name.len()) {
            return stopped;
        }
        let error = Diagnostic::name(span, format!("`{name}` is not defined"));
        if name == "_" {
            return error.help("`_` discards a value; give the value a name to use it");
        }
        if self.scopes[scope.index()].uses.iter().any(|&used| self.scopes[used.index()].names.contains_key(name)) {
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
        let used =
            self.scopes[scope.index()].uses.iter().rev().flat_map(|&used| self.scopes[used.index()].names.keys());
        self.scopes[scope.index()].names.keys().chain(used.filter(|name| !name.starts_with('_'))).map(SmolStr::as_str)
    }

    /// The public definitions of one file.
    pub fn declared_in(&self, scope: ScopeId) -> impl Iterator<Item = &Definition> {
        self.scopes[scope.index()]
            .names
            .iter()
            .filter(|(name, _)| !name.starts_with('_'))
            .map(|(_, &id)| self.definition(id))
    }

    pub fn visible_names(&self, scope: ScopeId) -> impl Iterator<Item = &str> {
        let everywhere = Builtin::all().map(Builtin::name).chain(library::PUBLIC.keys().copied());
        self.own_names(scope).chain(everywhere.map(|name| -> &str { name })).chain(self.own_names(PRELUDE))
    }

    pub(super) fn named_type(&mut self, scope: ScopeId, name: &Name) -> Result<Type> {
        if let Some(Referent::Defined(id)) = self.lookup(scope, &name.text).map_err(|error| error.at(&name.span))? {
            match &self.definition(id).interface {
                Interface::State(state) => return Ok(Type::State(state.clone())),
                // Only a declaration that did not parse could have been a state; functions are still unsigned here.
                Interface::Broken
                    if self.definition(id).declaration.is_none() && !TYPE_NAMES.contains(&name.text.as_str()) =>
                {
                    return Err(Diagnostic::already_reported());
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
