//! The built-in functions: one table of names, signatures and help, which drives the checker, `help` and completion.
//!
//! To add one, give it a row in `table.rs`, an operation in `op.rs`, and that operation's meaning in `lang::runtime`.

mod op;
mod signature;
mod table;

pub(crate) use op::*;
pub(crate) use signature::{TypePattern, TypeVariables};
pub(crate) use table::GROUPS;

use crate::base::DefId;

/// The built-ins that `help` and the manual list under one title.
pub(crate) struct Group {
    pub title: &'static str,
    pub builtins: &'static [Builtin],
}

pub(crate) struct Builtin {
    /// Each way to call it. The first that fits the arguments is taken.
    pub overloads: &'static [Overload],
    pub about: &'static str,
    pub example: Example,
}

/// An expression and what it prints. A test runs every example.
pub(crate) struct Example {
    pub input: &'static str,
    pub output: &'static str,
}

/// One way to call a built-in.
pub(crate) struct Overload {
    /// Such as `put(xs: [T], i: int, x: T) -> [T]`. `help` shows this text, and the checker parses it.
    ///
    /// `T`, `U`, `K` and `V` are any types, `seq<T>` is a list, a set, a map or a string, and `...` marks a collection
    /// whose items may be given bare, as separate arguments.
    pub signature: &'static str,
    pub lowering: Lowering,
}

/// The IR that a call becomes.
pub(crate) enum Lowering {
    /// This operation on the arguments.
    Op(Op),
    /// A fold over the first argument. A second argument is the answer when the first has no items.
    Fold(Fold),
    /// The range `0..<len(xs)`.
    Indices,
    /// A string itself, and the printed form of anything else.
    Str,
    /// The empty sum. It is a value, so it is named without parentheses.
    Zero,
    /// A position of the built-in game with this id.
    Game(DefId),
}

impl Builtin {
    pub fn all() -> impl Iterator<Item = &'static Builtin> {
        GROUPS.iter().flat_map(|group| group.builtins)
    }

    pub fn named(name: &str) -> Option<&'static Builtin> {
        // The test of the prefix rules out most built-ins without searching for the end of their names.
        Builtin::all().find(|builtin| builtin.overloads[0].signature.starts_with(name) && builtin.name() == name)
    }

    pub fn name(&self) -> &'static str {
        let signature = self.overloads[0].signature;
        signature.split(['(', ':']).next().unwrap_or(signature)
    }
}

impl Overload {
    /// The name and the type of each parameter.
    pub fn params(&self) -> Vec<(&'static str, TypePattern)> {
        signature::params(self.signature)
    }

    pub fn result(&self) -> TypePattern {
        signature::result(self.signature)
    }

    pub fn takes_bare_items(&self) -> bool {
        self.signature.contains("(...")
    }
}

#[cfg(test)]
mod tests {
    use super::Builtin;

    #[test]
    fn every_signature_parses() {
        for overload in Builtin::all().flat_map(|builtin| builtin.overloads) {
            // Both calls panic at a type that they do not know.
            overload.result();
            let params = overload.params();
            let colons = |text: &str| text.matches(':').count() - text.matches("{K:").count();
            let written = overload.signature.split_once('(').map_or(0, |(_, rest)| colons(rest));
            assert_eq!(params.len(), written, "{}", overload.signature);
        }
    }
}
