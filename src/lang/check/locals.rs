//! The local bindings that are in scope, in which a later one hides an earlier of its name.

use hashbrown::{HashMap, HashSet};
use smol_str::SmolStr;

use crate::syntax::ast::Name;

pub(super) struct Locals<T> {
    /// Innermost last.
    bindings: Vec<LocalBinding<T>>,
    /// The index of the innermost binding of each name.
    innermost: HashMap<SmolStr, usize>,
}

struct LocalBinding<T> {
    name: SmolStr,
    meaning: T,
    /// The index of the binding of the same name that this one hides.
    hidden: Option<usize>,
}

impl<T> Default for Locals<T> {
    fn default() -> Locals<T> {
        Locals { bindings: vec![], innermost: HashMap::new() }
    }
}

impl<T> Locals<T> {
    pub fn len(&self) -> usize {
        self.bindings.len()
    }

    pub fn push(&mut self, name: &SmolStr, meaning: T) {
        let hidden = self.innermost.insert(name.clone(), self.bindings.len());
        self.bindings.push(LocalBinding { name: name.clone(), meaning, hidden });
    }

    /// Forgets all but the first `count` bindings.
    pub fn truncate(&mut self, count: usize) {
        for LocalBinding { name, hidden, .. } in self.bindings.drain(count..).rev() {
            match hidden {
                Some(index) => self.innermost.insert(name, index),
                None => self.innermost.remove(&name),
            };
        }
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        self.innermost.get(name).map(|&index| &self.bindings[index].meaning)
    }

    /// The meanings of all the bindings, hidden ones too, outermost first.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.bindings.iter().map(|binding| &binding.meaning)
    }
}

/// The first of `names` that repeats an earlier one.
pub(super) fn first_repeated<'a>(names: impl IntoIterator<Item = &'a Name>) -> Option<&'a Name> {
    let mut seen = HashSet::new();
    names.into_iter().find(|name| !seen.insert(&name.text))
}
