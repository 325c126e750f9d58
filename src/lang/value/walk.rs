//! Walks over the insides of a value that take time in proportion to its memory.
//!
//! One list may stand in very many places of a value. It has the same insides in each, so it is visited only once.

use std::sync::Arc;

use hashbrown::HashSet;

use super::{Position, Type, Value};
use crate::base::{Budget, Result};

/// A walk this short is cheaper than keeping track of where it has been.
const UNTRACKED_STEPS: usize = 1 << 12;

/// Visits the values at the places where a type says `leaf`.
struct Walk<'a, F> {
    leaf: &'a Type,
    /// Returns false to end the walk.
    visit: F,
    /// The collections that have been visited, each with the type that its items were taken for.
    seen: HashSet<(*const Vec<Value>, *const Type)>,
    steps: usize,
}

impl<'a, F: FnMut(&Value) -> bool> Walk<'a, F> {
    fn new(leaf: &'a Type, visit: F) -> Self {
        Walk { leaf, visit, seen: HashSet::new(), steps: 0 }
    }

    /// Whether every visit within `value`, of type `ty`, returned true.
    fn all(&mut self, value: &Value, ty: &Type) -> bool {
        self.steps += 1;
        match ty {
            _ if ty == self.leaf => (self.visit)(value),
            Type::Tuple(fields) => value.items().zip(fields.iter()).all(|(field, ty)| self.all(&field, ty)),
            Type::List(item) | Type::Set(item) if item.holds(self.leaf) => self.all_items(value, item),
            _ => true,
        }
    }

    fn all_items(&mut self, collection: &Value, item: &Type) -> bool {
        match collection {
            // A progression lies between its ends.
            Value::Range(range) => {
                let ends = [range.start, range.at(range.len - 1)].map(Value::Int);
                range.len == 0 || ends.iter().all(&mut self.visit)
            }
            Value::List(items) | Value::Set(items) => {
                let place = (Arc::as_ptr(items), std::ptr::from_ref(item));
                let is_repeat = self.steps > UNTRACKED_STEPS && !self.seen.insert(place);
                is_repeat || items.iter().all(|one| self.all(one, item))
            }
            _ => collection.items().all(|one| self.all(&one, item)),
        }
    }
}

impl Value {
    /// Whether it has no negative number where the `declared` type says `nat`.
    #[inline]
    pub fn is_natural(&self, declared: &Type, budget: &Budget) -> Result<bool> {
        match self {
            Value::Short(_) | Value::Bits(_) | Value::Cells(_) => Ok(true),
            Value::Int(number) => Ok(*number >= 0 || *declared != Type::Nat),
            _ => {
                let mut walk = Walk::new(&Type::Nat, |number: &Value| number.int() >= 0);
                let is_natural = walk.all(self, declared);
                budget.tick(walk.steps / 4).map(|()| is_natural)
            }
        }
    }

    /// Visits the positions in this value of type `ty`, but not those inside their arguments.
    pub(super) fn each_position(&self, ty: &Type, mut visit: impl FnMut(&Position)) {
        if ty.holds(&Type::Position) {
            let visit = |position: &Value| {
                visit(position.position());
                true
            };
            Walk::new(&Type::Position, visit).all(self, ty);
        }
    }
}
