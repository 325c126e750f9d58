//! Finding the `nat`s or the positions inside a value, in a time that is in proportion to its memory.
//!
//! One list may stand in very many places of a value. It has the same insides in each, so it is visited only once.

use std::sync::Arc;

use hashbrown::HashSet;

use super::{Position, Type, Value};
use crate::base::{Budget, Result};

/// A walk this short is cheaper than keeping track of where it has been.
const UNTRACKED_STEPS: u64 = 1 << 12;

/// Visits the values at the places where a type says `leaf`.
struct LeafWalk<'a, F> {
    leaf: &'a Type,
    /// Returns false to end the walk.
    visit: F,
    /// The collections that have been visited, each with the type that its items were taken for.
    seen: HashSet<(*const (), *const Type)>,
    steps: u64,
}

impl<'a, F: FnMut(&Value) -> bool> LeafWalk<'a, F> {
    fn new(leaf: &'a Type, visit: F) -> Self {
        LeafWalk { leaf, visit, seen: HashSet::new(), steps: 0 }
    }

    /// Whether every visit within `value`, of type `ty`, returned true.
    fn all(&mut self, value: &Value, ty: &Type) -> bool {
        self.steps += 1;
        if ty == self.leaf {
            return (self.visit)(value);
        }
        match ty {
            Type::Tuple(fields) => value.items().zip(fields.iter()).all(|(field, ty)| self.all(&field, ty)),
            Type::List(item) | Type::Set(item) | Type::Map(item) => {
                !item.holds(self.leaf) || self.all_items(value, item)
            }
            Type::Int
            | Type::Nat
            | Type::Form
            | Type::Bool
            | Type::State(_)
            | Type::Hole
            | Type::Str
            | Type::Graph
            | Type::Position => true,
        }
    }

    /// Whether the collection at this `address` has been visited before, with items of this type.
    fn is_repeat(&mut self, address: *const (), item: &Type) -> bool {
        self.steps > UNTRACKED_STEPS && !self.seen.insert((address, std::ptr::from_ref(item)))
    }

    /// As [`LeafWalk::all`], for a collection whose items have the type `item`.
    fn all_items(&mut self, collection: &Value, item: &Type) -> bool {
        match collection {
            // A progression lies between its ends, so they alone decide whether it has a negative item.
            Value::Range(range) => {
                let ends = [range.start, range.last()].map(Value::Int);
                range.len == 0 || ends.iter().all(&mut self.visit)
            }
            Value::List(items) | Value::Set(items) => {
                self.is_repeat(Arc::as_ptr(items).cast(), item) || items.iter().all(|one| self.all(one, item))
            }
            Value::Map(map) => {
                self.is_repeat(map.address(), item) || collection.items().all(|entry| self.all(&entry, item))
            }
            Value::Short(_) | Value::Bits(_) | Value::Cells(_) | Value::Board(_) => {
                collection.items().all(|one| self.all(&one, item))
            }
            Value::Int(_)
            | Value::Pair(..)
            | Value::Tuple(_)
            | Value::Str(_)
            | Value::Form(_)
            | Value::Graph(_)
            | Value::Position(_) => {
                unreachable!("the checker passed a collection")
            }
        }
    }
}

impl Value {
    /// Whether this value has no negative number where the `declared` type says `nat`.
    #[inline]
    pub fn is_natural(&self, declared: &Type, budget: &Budget) -> Result<bool> {
        // These forms cannot hold a negative number.
        if let Value::Short(_) | Value::Bits(_) | Value::Cells(_) = self {
            return Ok(true);
        }
        if let Value::Int(number) = self {
            return Ok(*number >= 0 || *declared != Type::Nat);
        }
        let mut walk = LeafWalk::new(&Type::Nat, |number: &Value| number.int() >= 0);
        let is_natural = walk.all(self, declared);
        budget.tick(usize::try_from(walk.steps / 4).unwrap_or(usize::MAX))?;
        Ok(is_natural)
    }

    /// Whether this value of type `ty` holds a partizan position.
    pub fn holds_partizan(&self, ty: &Type) -> bool {
        let mut is_found = false;
        self.each_position(ty, |position| is_found = is_found || position.is_partizan());
        is_found
    }

    /// Visits the positions in this value of type `ty`, but not those inside their arguments.
    pub(super) fn each_position(&self, ty: &Type, mut visit: impl FnMut(&Position)) {
        if ty.holds(&Type::Position) {
            let visit = |position: &Value| {
                visit(position.position());
                true
            };
            LeafWalk::new(&Type::Position, visit).all(self, ty);
        }
    }
}
