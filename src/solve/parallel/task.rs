//! What a parallel search is asked, and how it can end.

use crate::base::Diagnostic;
use crate::graph::Key;
use crate::theory::Nimber;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SearchTask {
    /// The value, by the definition.
    Full,
    /// The value, or only whether it is a given one. With `ends`, no cycle can be reached, even one that the search
    /// never meets.
    Pruned { ends: bool, goal: Goal },
}

/// What a pruned search is to find out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Goal {
    Value,
    /// Only whether it has this value, which is whether it is lost beside a Nim heap of that size.
    Is(u8),
}

/// The answer of a search.
#[derive(Clone, Copy)]
pub(crate) enum Finding {
    Value(Nimber),
    /// It is won beside the Nim heap that [`Goal::Is`] names.
    NotThat,
}

/// Why a search has no answer.
pub(crate) enum Halt {
    /// An error or a limit, with the last positions on the path of the search, latest last.
    Failed(Diagnostic, Vec<Key>),
    /// Play is too long, a value too large or the options too many, so the general search must take over.
    OutOfReach,
    /// The thread has expanded as many positions as it was given, or another has finished the search.
    Spent,
    /// Another thread has answered the question at this depth of the path. It never leaves the pruned search.
    Overtaken(usize),
}
