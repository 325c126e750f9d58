//! Lets `losing` pass over the positions that are not lost inside its own loop, with no case made of each.

use crate::base::{Diagnostic, Result};

/// What [`Ask::Screen`](crate::lang::builtin::Ask::Screen) has found, besides the positions that it has let through.
#[derive(Default)]
pub(crate) struct Screening {
    pub not_lost: u64,
    /// The error of the last position. It is kept for the command, which can tell the case that it arose in.
    pub error: Option<Diagnostic>,
}

impl Screening {
    /// Notes whether a position `is_lost`, and returns 1 if it is to be let through.
    #[inline(always)]
    pub(super) fn note(&mut self, is_lost: Result<i64>) -> i64 {
        self.not_lost += u64::from(matches!(is_lost, Ok(0)));
        is_lost.unwrap_or_else(|error| {
            self.error = Some(error);
            1
        })
    }
}
