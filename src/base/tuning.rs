//! The settings that change how an answer is found, and never what it is.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tuning {
    pub hints: bool,
    /// Whether to use the definition itself, interpreted, with no hint and no shortcut.
    pub plain: bool,
    pub native: Native,
    pub pruning: Pruning,
    /// Whether tables may start from the cache. A choice of move on a cycle needs tables that have not.
    pub recalls: bool,
}

/// Whether a search may leave out what its question does not need: the pruned search, the cut-off search and the sieve.
/// Only tests and measurements need more than `Auto`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pruning {
    Auto,
    Always,
    Never,
}

/// When code is translated to machine code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Native {
    Never,
    WhenHot,
    /// At once, so that tests reach machine code and threads with small games.
    Eager,
}

impl Default for Tuning {
    fn default() -> Tuning {
        let native = if cfg!(jit) { Native::WhenHot } else { Native::Never };
        Tuning { hints: true, plain: false, native, pruning: Pruning::Auto, recalls: true }
    }
}

impl Tuning {
    pub fn uses_hints(self) -> bool {
        self.hints && !self.plain
    }
}
