//! The prompt's own scope, in which names may be given again.
//!
//! A declaration typed at the prompt always means what its names mean now, so it is checked anew when one changes.

use std::collections::HashSet;
use std::sync::Arc;

use smol_str::SmolStr;

use crate::base::{Cause, DefId, Diagnostic, Result, ScopeId};
use crate::lang::check::{
    CheckedLet, Definition, Interface, Kind, PROMPT, Scope, SymbolTable, check_declarations, names_of,
};
use crate::lang::ir::{Expr, Function, Routine};
use crate::lang::value::{Signature, Type, Value};
use crate::syntax::ast::{Declaration, Name};

fn gives(declaration: &Declaration, name: &str) -> bool {
    names_of(declaration).iter().any(|own| own.text == name)
}

fn has_identity(ty: &Type) -> bool {
    matches!(ty, Type::Position | Type::State(_)) || ty.children().iter().any(has_identity)
}

/// The prompt's scope, while it is being changed.
pub(super) struct Prompt<'a> {
    pub symbols: &'a mut SymbolTable,
    /// Set when a name loses its meaning, so that a table may be of a game that is gone.
    pub has_retired: &'a mut bool,
}

impl Prompt<'_> {
    fn scope(&self) -> &Scope {
        &self.symbols.scopes[PROMPT.index()]
    }

    fn scope_mut(&mut self) -> &mut Scope {
        &mut self.symbols.scopes[PROMPT.index()]
    }

    /// Whether to give `name` could change anything that was typed before. If not, the cost of doing so does not grow
    /// with how much that is.
    fn disturbs(&self, name: &str) -> bool {
        let is_declared =
            self.scope().names.get(name).is_some_and(|&id| self.symbols.definition(id).declaration.is_some());
        is_declared || self.symbols.mentioned.contains(name) || !self.symbols.set_aside.is_empty()
    }

    /// Adds or replaces declarations, and returns notices about those that depended on them. An error changes nothing.
    pub fn declare(&mut self, declarations: Vec<Declaration>) -> Result<Vec<String>> {
        let declarations: Vec<_> = declarations.into_iter().map(Arc::new).collect();
        let is_new = |name: &Name| !self.disturbs(&name.text) && !self.scope().names.contains_key(&name.text);
        if declarations.iter().flat_map(|new| names_of(new)).all(is_new) {
            let count = self.scope().names.len();
            let errors = check_declarations(self.symbols, PROMPT, &declarations).into_iter().map(|(_, error)| error);
            let checked = Diagnostic::gather(errors.collect());
            return checked.map(|()| vec![]).inspect_err(|_| self.scope_mut().names.truncate(count));
        }
        let scope_before = self.scope().clone();
        let set_aside_before = self.symbols.set_aside.clone();
        for name in declarations.iter().flat_map(|new| names_of(new)) {
            self.withdraw(&name.text);
        }
        let settled = self.settle(&declarations);
        if settled.is_err() {
            *self.scope_mut() = scope_before;
            self.symbols.set_aside = set_aside_before;
        }
        settled
    }

    /// Makes the names of these files visible at the prompt, the later ones first.
    pub fn expose(&mut self, files: Vec<ScopeId>) -> Result<Vec<String>> {
        let mut notices = Vec::new();
        let fresh: Vec<ScopeId> = files.iter().copied().filter(|file| !self.scope().uses.contains(file)).collect();
        for (place, file) in files.iter().enumerate().filter(|(_, file)| fresh.contains(file)) {
            for name in self.symbols.scopes[file.index()].names.keys().filter(|name| !name.starts_with('_')) {
                if self.scope().names.contains_key(name) {
                    notices.push(format!("`{name}` still means what was typed at the prompt, not what the file says"));
                } else if files[..place]
                    .iter()
                    .any(|&earlier| self.symbols.scopes[earlier.index()].names.contains_key(name))
                {
                    notices.push(format!("`{name}` now hides the `{name}` of a file that was loaded earlier"));
                }
            }
        }
        self.scope_mut().uses = files;
        notices.extend(self.settle(&[])?);
        Ok(notices)
    }

    /// Gives the names of `checked` the fields of `values`, and returns notices as [`Prompt::declare`] does.
    pub fn name_values(&mut self, checked: CheckedLet, values: &Value) -> Result<Vec<String>> {
        let disturbs = checked.names.iter().any(|name| self.disturbs(name));
        for ((name, value), ty) in checked.names.iter().zip(values.items()).zip(checked.values.ty.children()) {
            let signature = Arc::new(Signature { id: self.symbols.next_id(), name: name.to_string(), params: vec![] });
            let interface =
                Interface::Callable { kind: Kind::Constant, signature, defaults: vec![], result: Some(ty.clone()) };
            let routine = Routine { params: vec![], body: Expr::literal(value, ty.clone(), &checked.values.span) };
            let mut definition = Definition::new(name, interface);
            definition.function = Some(Arc::new(Function { routine, memoized: true, asks: None }));
            // A number stays what it is. A position of a game that has since been redefined would only mislead.
            if has_identity(ty) {
                let is_value = |id: DefId| {
                    self.symbols.definition(id).kind() == Some(Kind::Constant)
                        && self.symbols.definition(id).declaration.is_none()
                };
                for (name, id) in &checked.mentions {
                    match id.filter(|&id| is_value(id)) {
                        Some(id) => definition.mentions.extend(self.symbols.definition(id).mentions.iter().cloned()),
                        None => definition.mentions.push((name.clone(), *id)),
                    }
                }
                definition.mentions.retain(|(name, _)| !checked.names.contains(name));
                definition.mentions.sort();
                definition.mentions.dedup();
            }
            if disturbs {
                self.withdraw(name);
            }
            let mentions = std::mem::take(&mut definition.mentions);
            let id = self.symbols.add(definition);
            self.symbols.add_mentions(id, mentions);
            self.scope_mut().names.insert(name.clone(), id);
        }
        if disturbs { self.settle(&[]) } else { Ok(vec![]) }
    }

    /// Removes `name` from the prompt's scope, with all that was declared together with it.
    fn withdraw(&mut self, name: &str) {
        self.symbols.set_aside.retain(|old| !gives(old, name));
        let Some(id) = self.scope_mut().names.shift_remove(name) else { return };
        *self.has_retired = true;
        if let Some(declaration) = self.symbols.definition(id).declaration.clone() {
            self.scope_mut().names.retain(|name, _| !gives(&declaration, name));
        }
    }

    /// Takes out of the prompt's scope whatever mentions a name that has changed, or that one of `new` will give.
    fn take_stale(&mut self, new: &[Arc<Declaration>], notices: &mut Vec<String>) -> Vec<Arc<Declaration>> {
        let mut coming: HashSet<SmolStr> =
            new.iter().flat_map(|new| names_of(new)).map(|name| name.text.clone()).collect();
        let mut stale = Vec::new();
        loop {
            let count = self.scope().names.len();
            for (name, id) in self.scope().names.clone() {
                let Definition { mentions, declaration, .. } = self.symbols.definition(id).clone();
                if mentions
                    .iter()
                    .any(|(name, meant)| coming.contains(name) || self.symbols.meaning(PROMPT, name) != *meant)
                {
                    self.withdraw(&name);
                    match declaration {
                        Some(declaration) => stale.push(declaration),
                        None => notices.push(format!("`{name}` is forgotten, since what it was made of has changed")),
                    }
                    coming.insert(name);
                }
            }
            if self.scope().names.len() == count {
                return stale;
            }
        }
    }

    /// Checks `new` together with everything stale or set aside. Of those, what fails is set aside.
    fn settle(&mut self, new: &[Arc<Declaration>]) -> Result<Vec<String>> {
        let mut notices = Vec::new();
        let waiting = std::mem::take(&mut self.symbols.set_aside);
        let mut again = self.take_stale(new, &mut notices);
        again.extend(waiting.iter().cloned());
        let clean = self.scope().names.clone();
        let among = |all: &[Arc<Declaration>], one: &Arc<Declaration>| all.iter().any(|other| Arc::ptr_eq(other, one));
        loop {
            let mut errors = check_declarations(self.symbols, PROMPT, &[new, &again].concat());
            errors.retain(|(_, error)| error.cause() != Cause::AlreadyReported);
            let Some((broken, error)) = errors.iter().find(|(declaration, _)| among(&again, declaration)) else {
                return Diagnostic::gather(errors.into_iter().map(|(_, error)| error).collect()).map(|()| notices);
            };
            if !among(&waiting, broken) {
                notices.push(format!("`{}` is set aside until it checks again: {error}", broken.name.text));
            }
            again.retain(|other| !Arc::ptr_eq(other, broken));
            self.symbols.set_aside.push(broken.clone());
            self.scope_mut().names = clean.clone();
        }
    }
}
