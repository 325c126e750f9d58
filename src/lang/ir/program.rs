//! The checked definitions, with no names and no scopes: all that running code needs.

use std::sync::Arc;

use super::{Function, Game, Routine};
use crate::base::DefId;
use crate::lang::value::Signature;

/// What there is to run of one definition. A `state` declaration has nothing, and nor has a declaration with an error.
#[derive(Clone)]
pub(crate) struct Checked {
    pub signature: Option<Arc<Signature>>,
    pub game: Option<Arc<Game>>,
    pub function: Option<Arc<Function>>,
}

/// Every thread shares one of these. It grows between commands, and a definition in it never changes.
#[derive(Clone, Default)]
pub(crate) struct Program {
    definitions: Vec<Checked>,
}

impl Program {
    pub fn len(&self) -> usize {
        self.definitions.len()
    }

    pub fn push(&mut self, definition: Checked) {
        self.definitions.push(definition);
    }

    pub fn signature(&self, id: DefId) -> &Arc<Signature> {
        let signature = self.definitions[id.index()].signature.as_ref();
        signature.unwrap_or_else(|| unreachable!("only what can be called has positions"))
    }

    pub fn function(&self, id: DefId) -> &Arc<Function> {
        let function = self.definitions[id.index()].function.as_ref();
        function.unwrap_or_else(|| unreachable!("only checked functions are called"))
    }

    /// The body of a function, a constant or a named sum.
    pub fn routine(&self, id: DefId) -> Option<&Routine> {
        self.definitions[id.index()].function.as_ref().map(|function| &function.routine)
    }

    /// The rules of a game. `star`, `misere` and named sums have none.
    pub fn game(&self, id: DefId) -> Option<&Arc<Game>> {
        self.definitions[id.index()].game.as_ref()
    }
}
