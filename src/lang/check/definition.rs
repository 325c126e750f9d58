//! What the symbol table keeps about one game, sum, function, constant, state or member of a state.

use std::sync::Arc;

use smol_str::SmolStr;

use crate::base::DefId;
use crate::lang::builtin::Op;
use crate::lang::data::DataFile;
use crate::lang::ir::{Function, Game, Head};
use crate::lang::value::{Signature, StateType, Type};
use crate::syntax::ast::Declaration;

#[derive(Clone)]
pub(crate) struct Definition {
    pub name: SmolStr,
    pub interface: Interface,
    /// `None` for what is built in, named by `let` or did not parse, and for the default of a parameter.
    pub declaration: Option<Arc<Declaration>>,
    /// The rules of a game, once they are checked.
    pub game: Option<Arc<Game>>,
    /// The body of a sum, a function or a constant, once it is checked.
    pub function: Option<Arc<Function>>,
    /// The names that it depends on. They are kept only at the prompt, where a name can change its meaning.
    pub mentions: Vec<Mention>,
}

/// What a use of a definition needs to know.
#[derive(Clone, Debug)]
pub(crate) enum Interface {
    /// A constant counts as a function without parameters.
    Callable {
        kind: Kind,
        signature: Arc<Signature>,
        /// For each parameter with a default, the function of the earlier parameters that computes it.
        defaults: Vec<Option<DefId>>,
        /// `None` until it has been inferred.
        result: Option<Type>,
    },
    State(Arc<StateType>),
    /// A member of a state, with its index.
    Member(Arc<StateType>, i64),
    /// The declaration has an error, or its signature has not been checked yet.
    Broken,
}

/// The kinds of callable definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Game,
    Sum,
    Function,
    Constant,
}

/// A name in the text of a definition.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Mention {
    pub name: SmolStr,
    /// The definition that the name meant when the text was checked. `None` if it was built in or meant nothing.
    pub meant: Option<DefId>,
}

impl Definition {
    pub fn new(name: &str, interface: Interface) -> Definition {
        Definition { name: name.into(), interface, declaration: None, game: None, function: None, mentions: vec![] }
    }

    /// `None` if the definition is not callable.
    pub fn kind(&self) -> Option<Kind> {
        if let Interface::Callable { kind, .. } = self.interface { Some(kind) } else { None }
    }

    /// Whether this is a value that a `let` command has named.
    pub fn is_let_value(&self) -> bool {
        self.kind() == Some(Kind::Constant) && self.declaration.is_none()
    }

    /// The file that it is read from, if it is a `data` declaration.
    pub fn data_file(&self) -> Option<&DataFile> {
        if let Head::Op(Op::Data(file)) = &self.function.as_ref()?.routine.body.head { Some(file) } else { None }
    }

    /// The name and the parameters, as they were declared: `bachet(n, t = 3)`.
    pub fn heading(&self) -> String {
        let written = self.declaration.as_ref().map_or(&[][..], |declaration| &declaration.params);
        if written.is_empty() && self.kind() != Some(Kind::Function) {
            return self.name.to_string();
        }
        let checked =
            if let Interface::Callable { signature, .. } = &self.interface { &signature.params[..] } else { &[] };
        let params = written.iter().zip(checked).map(|(written, checked)| {
            let mut text = written.name.text.to_string();
            if written.ty.is_some() {
                text += &format!(": {}", checked.ty);
            }
            if let Some(default) = &written.default {
                text += &format!(" = {}", default.span.brief());
            }
            text
        });
        format!("{}({})", self.name, params.collect::<Vec<_>>().join(", "))
    }
}
