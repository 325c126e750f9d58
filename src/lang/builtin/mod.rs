//! The built-in functions: one table of names, signatures and help, which drives the checker, `help` and completion.

mod op;
mod signature;
mod table;

pub(crate) use op::*;
pub(crate) use signature::Bindings;
pub(crate) use table::GROUPS;

pub(crate) struct Builtin {
    /// Each way to call it. The first that fits is taken.
    pub forms: &'static [Form],
    pub about: &'static str,
    /// An expression and what it prints.
    pub example: (&'static str, &'static str),
}

/// A signature such as `put(xs: [T], i: int, x: T) -> [T]`, and what a call of it means.
///
/// `T` and `U` are any types, `seq<T>` is a list, a set or a string, and `...` marks items that may be given bare.
pub(crate) struct Form(pub &'static str, pub Meaning);

pub(crate) enum Meaning {
    Op(Op),
    /// Folds the first argument; a second is the answer when it has no items.
    Fold(Fold),
    Indices,
    Str,
    Zero,
    Star,
    Misere,
}

impl Builtin {
    pub fn all() -> impl Iterator<Item = &'static Builtin> {
        GROUPS.iter().flat_map(|group| group.1)
    }

    pub fn named(name: &str) -> Option<&'static Builtin> {
        Builtin::all().find(|builtin| builtin.forms[0].0.starts_with(name) && builtin.name() == name)
    }

    pub fn name(&self) -> &'static str {
        let signature = self.forms[0].0;
        signature.split(['(', ':']).next().unwrap_or(signature)
    }
}
