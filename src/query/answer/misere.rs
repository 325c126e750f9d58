//! What the commands tell of misère theory.

use super::table::Datum;
use crate::base::Diagnostic;
use crate::lang::value::Position;
use crate::theory::misere::TameValue;

/// A misère quotient, with each element by its name.
pub(crate) struct NamedQuotient {
    pub order: usize,
    /// Each with a position that pretends to be it.
    pub generators: Vec<(String, Position)>,
    pub relations: Vec<[String; 2]>,
    pub losing: Vec<String>,
}

/// From the heap `start` on, the heaps of one game pretend to be the same elements again after `length`.
#[derive(Clone, Copy)]
pub(crate) struct PretendingPeriod {
    pub start: usize,
    pub length: usize,
    pub theorem: &'static str,
}

/// The answer to `quotient`.
pub(crate) struct QuotientReport {
    pub quotient: NamedQuotient,
    /// The names that the loops bind.
    pub columns: Vec<String>,
    /// The cases that it covers: the values of those names, and the element that the position pretends to be.
    pub pretending: Vec<(Vec<Datum>, String)>,
    /// How many different games with a move it covers, followers and all.
    pub games: usize,
    /// The greatest heap, if the cases are heaps of one game and it covers every smaller one.
    pub last_heap: Option<usize>,
    pub period: Option<PretendingPeriod>,
    /// Whether further cases were left out, once the period was proved.
    pub is_cut: bool,
    /// The limit or Ctrl-C that has ended the work. The quotient is then the last that was verified.
    pub stop: Option<Diagnostic>,
}

/// Why a misère sum has its outcome, where that needs no search.
pub(crate) enum MisereReason {
    Tame { parts: Vec<TameValue>, total: TameValue },
    Product { quotient: NamedQuotient, parts: Vec<String>, product: String },
}
