//! The local bindings that are in scope, in which a later one hides an earlier of its name.

use hashbrown::HashMap;
use smol_str::SmolStr;

pub(super) struct Locals<T> {
    /// Innermost last, each with the index of the binding that it hides.
    bindings: Vec<(SmolStr, T, Option<usize>)>,
    /// The index of the innermost binding of each name.
    innermost: HashMap<SmolStr, usize>,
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
        self.bindings.push((name.clone(), meaning, hidden));
    }

    /// Forgets all but the first `count` bindings.
    pub fn truncate(&mut self, count: usize) {
        for (name, _, hidden) in self.bindings.drain(count..).rev() {
            match hidden {
                Some(index) => self.innermost.insert(name, index),
                None => self.innermost.remove(&name),
            };
        }
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        self.innermost.get(name).map(|&index| &self.bindings[index].1)
    }

    /// Outermost first.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.bindings.iter().map(|(_, meaning, _)| meaning)
    }
}

impl<T> FromIterator<(SmolStr, T)> for Locals<T> {
    fn from_iter<I: IntoIterator<Item = (SmolStr, T)>>(bindings: I) -> Locals<T> {
        let mut locals = Locals::default();
        bindings.into_iter().for_each(|(name, meaning)| locals.push(&name, meaning));
        locals
    }
}
