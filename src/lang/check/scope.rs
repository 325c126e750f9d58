//! The names that one file, or the prompt, defines.

use std::sync::Arc;

use indexmap::IndexMap;
use smol_str::SmolStr;

use crate::base::{DefId, ScopeId};
use crate::syntax::ast::Declaration;

#[derive(Clone, Default)]
pub(crate) struct Scope {
    /// In the order of their definition.
    names: IndexMap<SmolStr, DefId>,
    /// The files whose public names are visible here too: those that a file `use`s, or that the prompt has loaded.
    pub uses: Vec<ScopeId>,
    /// The `data` declarations that it has, or has had.
    pub data: Vec<DefId>,
    /// Declarations that a later change has broken, and that come back when they check again. Only the prompt has any.
    pub set_aside: Vec<Arc<Declaration>>,
}

/// Whether other scopes can see `name`.
fn is_public(name: &str) -> bool {
    !name.starts_with('_')
}

impl Scope {
    pub(super) fn using(uses: Vec<ScopeId>) -> Scope {
        Scope { uses, ..Scope::default() }
    }

    /// The number of names.
    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn defines(&self, name: &str) -> bool {
        self.names.contains_key(name)
    }

    pub fn get(&self, name: &str) -> Option<DefId> {
        self.names.get(name).copied()
    }

    pub(super) fn get_public(&self, name: &str) -> Option<DefId> {
        if is_public(name) { self.get(name) } else { None }
    }

    pub fn entries(&self) -> impl Iterator<Item = (&SmolStr, DefId)> {
        self.names.iter().map(|(name, &id)| (name, id))
    }

    pub fn public_entries(&self) -> impl Iterator<Item = (&SmolStr, DefId)> {
        self.entries().filter(|(name, _)| is_public(name))
    }

    pub(super) fn insert(&mut self, name: SmolStr, id: DefId) {
        self.names.insert(name, id);
    }

    pub fn remove(&mut self, name: &str) -> Option<DefId> {
        self.names.shift_remove(name)
    }

    /// Removes every name that `declaration` defines.
    pub fn remove_declared(&mut self, declaration: &Declaration) {
        self.names.retain(|name, _| !declaration.defines(name));
    }

    /// Removes all but the first `count` names.
    pub fn truncate(&mut self, count: usize) {
        self.names.truncate(count);
    }
}
