//! The prompt's own scope, in which names may be given again.
//!
//! A declaration typed at the prompt always means what its names mean now, so it is checked anew when one changes.

use std::collections::HashSet;
use std::sync::Arc;

use smol_str::SmolStr;

use super::mention::Mentions;
use super::unit::{Unit, names_of};
use super::{Checker, Definition, Interface, Kind, PROMPT, Program, Referent, ScopeId};
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::{DefId, Expr, Function, Routine};
use crate::syntax::ast::{self, Declaration, Name, Pattern};
use crate::value::{Signature, Type, Value};

/// A `let` command that is checked but not yet run.
pub(crate) struct Naming {
    /// Gives a tuple with a value for each name.
    pub values: Expr,
    names: Vec<SmolStr>,
    mentions: Vec<(SmolStr, Option<DefId>)>,
}

fn gives(declaration: &Declaration, name: &str) -> bool {
    names_of(declaration).iter().any(|own| own.text == name)
}

fn has_identity(ty: &Type) -> bool {
    matches!(ty, Type::Position | Type::State(_)) || ty.children().iter().any(has_identity)
}

impl Program {
    fn meaning(&mut self, scope: ScopeId, name: &str) -> Option<DefId> {
        if let Ok(Some(Referent::Defined(id))) = self.lookup(scope, name) { Some(id) } else { None }
    }

    pub(super) fn record(&mut self, scope: ScopeId, mentions: &Mentions) -> Vec<(SmolStr, Option<DefId>)> {
        let names = mentions.values.iter().map(|(name, _)| *name).chain(mentions.types.iter().copied());
        // Only the prompt's names can change their meaning.
        names.filter(|_| scope == PROMPT).map(|name| (name.text.clone(), self.meaning(scope, &name.text))).collect()
    }

    pub(super) fn add_mentions(&mut self, id: DefId, mentions: Vec<(SmolStr, Option<DefId>)>) {
        self.mentioned.extend(mentions.iter().map(|(name, _)| name.clone()));
        self.definitions[id as usize].mentions.extend(mentions);
    }

    /// Whether to give `name` could change anything that was typed before. If not, the cost of doing so does not grow
    /// with how much that is.
    fn disturbs(&self, name: &str) -> bool {
        let is_declared =
            self.scopes[PROMPT].names.get(name).is_some_and(|&id| self.definition(id).declaration.is_some());
        is_declared || self.mentioned.contains(name) || !self.set_aside.is_empty()
    }

    /// Whether a declaration has lost its name since the last call, so that a table may be of a game that is gone.
    pub fn take_has_withdrawn(&mut self) -> bool {
        std::mem::take(&mut self.has_withdrawn)
    }

    /// Adds or replaces declarations, and returns notices about those that depended on them. An error changes nothing.
    pub fn declare(&mut self, declarations: Vec<Declaration>) -> Result<Vec<String>> {
        let declarations: Vec<_> = declarations.into_iter().map(Arc::new).collect();
        let is_new = |name: &Name| !self.disturbs(&name.text) && !self.scopes[PROMPT].names.contains_key(&name.text);
        if declarations.iter().flat_map(|new| names_of(new)).all(is_new) {
            let count = self.scopes[PROMPT].names.len();
            let errors = Unit::check(self, PROMPT, &declarations).into_iter().map(|(_, error)| error);
            let checked = Diagnostic::gather(errors.filter(|error| !error.0.message.is_empty()).collect());
            return checked.map(|()| vec![]).inspect_err(|_| self.scopes[PROMPT].names.truncate(count));
        }
        let before = (self.scopes[PROMPT].clone(), self.set_aside.clone());
        declarations.iter().flat_map(|new| names_of(new)).for_each(|name| self.withdraw(&name.text));
        self.settle(&declarations).inspect_err(|_| (self.scopes[PROMPT], self.set_aside) = before)
    }

    /// Makes the names of these files visible at the prompt, the later ones first.
    pub fn expose(&mut self, files: Vec<ScopeId>) -> Result<Vec<String>> {
        let mut notices = Vec::new();
        let fresh: Vec<ScopeId> =
            files.iter().copied().filter(|file| !self.scopes[PROMPT].uses.contains(file)).collect();
        for (place, file) in files.iter().enumerate().filter(|(_, file)| fresh.contains(file)) {
            for name in self.scopes[*file].names.keys().filter(|name| !name.starts_with('_')) {
                if self.scopes[PROMPT].names.contains_key(name) {
                    notices.push(format!("`{name}` still means what was typed at the prompt, not what the file says"));
                } else if files[..place].iter().any(|&earlier| self.scopes[earlier].names.contains_key(name)) {
                    notices.push(format!("`{name}` now hides the `{name}` of a file that was loaded earlier"));
                }
            }
        }
        self.scopes[PROMPT].uses = files;
        notices.extend(self.settle(&[])?);
        Ok(notices)
    }

    pub fn check_let(&mut self, pattern: &Pattern, value: &ast::Expr) -> Result<Naming> {
        let mut mentions = Mentions::default();
        mentions.expr(value);
        let mentions = self.record(PROMPT, &mentions);
        let mut checker = Checker::new(self, PROMPT);
        let value = checker.expr(value)?;
        let binding = checker.bind(pattern, &value.ty)?;
        let all = Expr::tuple(checker.locals.iter().map(|var| var.read(&value.span)).collect(), &value.span);
        let values = Expr::bind(binding.whole, value, super::Binding::around(binding.fields, all));
        Ok(Naming { values, names: checker.locals.iter().map(|var| var.name.clone()).collect(), mentions })
    }

    /// Gives the names of `naming` the fields of `values`, and returns notices as [`Program::declare`] does.
    pub fn name_values(&mut self, naming: Naming, values: &Value) -> Result<Vec<String>> {
        let disturbs = naming.names.iter().any(|name| self.disturbs(name));
        for ((name, value), ty) in naming.names.iter().zip(values.items()).zip(naming.values.ty.children()) {
            let signature = Arc::new(Signature { id: self.len() as DefId, name: name.to_string(), params: vec![] });
            let interface =
                Interface::Callable { kind: Kind::Constant, signature, defaults: vec![], result: Some(ty.clone()) };
            let routine = Routine { params: vec![], body: Expr::literal(value, ty.clone(), &naming.values.span) };
            let mut definition = Definition::new(name, interface);
            definition.function = Some(Arc::new(Function { routine, memoized: true, asks: None }));
            // A number stays what it is. A position of a game that has since been redefined would only mislead.
            if has_identity(ty) {
                let is_value = |id: DefId| {
                    self.definition(id).kind() == Some(Kind::Constant) && self.definition(id).declaration.is_none()
                };
                for (name, id) in &naming.mentions {
                    match id.filter(|&id| is_value(id)) {
                        Some(id) => definition.mentions.extend(self.definition(id).mentions.iter().cloned()),
                        None => definition.mentions.push((name.clone(), *id)),
                    }
                }
                definition.mentions.retain(|(name, _)| !naming.names.contains(name));
                definition.mentions.sort();
                definition.mentions.dedup();
            }
            if disturbs {
                self.withdraw(name);
            }
            let mentions = std::mem::take(&mut definition.mentions);
            let id = self.add(definition);
            self.add_mentions(id, mentions);
            self.scopes[PROMPT].names.insert(name.clone(), id);
        }
        if disturbs { self.settle(&[]) } else { Ok(vec![]) }
    }

    /// Removes `name` from the prompt's scope, with all that was declared together with it.
    fn withdraw(&mut self, name: &str) {
        self.set_aside.retain(|old| !gives(old, name));
        let Some(id) = self.scopes[PROMPT].names.shift_remove(name) else { return };
        self.has_withdrawn = true;
        if let Some(declaration) = self.definition(id).declaration.clone() {
            self.scopes[PROMPT].names.retain(|name, _| !gives(&declaration, name));
        }
    }

    /// Takes out of the prompt's scope whatever mentions a name that has changed, or that one of `new` will give.
    fn take_stale(&mut self, new: &[Arc<Declaration>], notices: &mut Vec<String>) -> Vec<Arc<Declaration>> {
        let mut coming: HashSet<SmolStr> =
            new.iter().flat_map(|new| names_of(new)).map(|name| name.text.clone()).collect();
        let mut stale = Vec::new();
        loop {
            let count = self.scopes[PROMPT].names.len();
            for (name, id) in self.scopes[PROMPT].names.clone() {
                let Definition { mentions, declaration, .. } = self.definition(id).clone();
                if mentions.iter().any(|(name, meant)| coming.contains(name) || self.meaning(PROMPT, name) != *meant) {
                    self.withdraw(&name);
                    match declaration {
                        Some(declaration) => stale.push(declaration),
                        None => notices.push(format!("`{name}` is forgotten, since what it was made of has changed")),
                    }
                    coming.insert(name);
                }
            }
            if self.scopes[PROMPT].names.len() == count {
                return stale;
            }
        }
    }

    /// Checks `new` together with everything stale or set aside. Of those, what fails is set aside.
    fn settle(&mut self, new: &[Arc<Declaration>]) -> Result<Vec<String>> {
        let mut notices = Vec::new();
        let waiting = std::mem::take(&mut self.set_aside);
        let mut again = self.take_stale(new, &mut notices);
        again.extend(waiting.iter().cloned());
        let clean = self.scopes[PROMPT].names.clone();
        let among = |all: &[Arc<Declaration>], one: &Arc<Declaration>| all.iter().any(|other| Arc::ptr_eq(other, one));
        loop {
            let mut errors = Unit::check(self, PROMPT, &[new, &again].concat());
            errors.retain(|(_, error)| !error.0.message.is_empty());
            let Some((broken, error)) = errors.iter().find(|(declaration, _)| among(&again, declaration)) else {
                return Diagnostic::gather(errors.into_iter().map(|(_, error)| error).collect()).map(|()| notices);
            };
            if !among(&waiting, broken) {
                notices.push(format!("`{}` is set aside until it checks again: {error}", broken.name.text));
            }
            again.retain(|other| !Arc::ptr_eq(other, broken));
            self.set_aside.push(broken.clone());
            self.scopes[PROMPT].names = clean.clone();
        }
    }

    /// Whether a position of the game `id` can still be named at the prompt, directly or through a loaded file.
    pub fn is_current(&self, id: DefId, retired: &[ScopeId]) -> bool {
        let name = &self.definition(id).name;
        let scopes = self.scopes.iter().enumerate().filter(|(scope, _)| !retired.contains(scope));
        id <= Signature::MISERE || scopes.into_iter().any(|(_, scope)| scope.names.get(name) == Some(&id))
    }
}
