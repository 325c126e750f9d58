//! What every other folder stands on: errors, ids, limits, the platform as a value, and the cache.

mod box_journals;
mod budget;
pub(crate) mod cache;
mod diagnostic;
mod ids;
mod journal;
pub(crate) mod limits;
pub(crate) mod pages;
pub(crate) mod platform;
mod sequence_journal;
mod span;
pub(crate) mod stack;
mod sync;
mod tuning;
mod words;

pub(crate) use box_journals::BoxJournals;
pub(crate) use budget::{Budget, Limits, Metered, SHORTEST_TURN_TICKS};
pub(crate) use diagnostic::{Cause, Result, Winner};
pub use diagnostic::{Diagnostic, ErrorKind};
pub(crate) use ids::{ComponentId, DefId, InstanceId, PositionId, ScopeId, id_type};
pub(crate) use journal::Journal;
pub(crate) use platform::Platform;
pub(crate) use sequence_journal::SequenceJournal;
pub(crate) use span::{Source, Span};
pub(crate) use sync::lock;
pub(crate) use tuning::{Native, Pruning, Tuning};
pub(crate) use words::{abridge, counted, io_reason, nearest, size_text, tuple_text};

/// The indexes of the set bits, ascending.
#[inline(always)]
pub(crate) fn ones(mut bits: u128) -> impl Iterator<Item = u32> + Clone {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros())?;
        bits &= bits - 1;
        Some(lowest)
    })
}
