//! Keeps the warnings of a session, so that each is given once.

use std::collections::HashSet;
use std::sync::Arc;

use crate::base::{Diagnostic, Source};

#[derive(Default)]
pub(super) struct Warnings {
    /// Those that the user has not seen yet.
    pub waiting: Vec<Diagnostic>,
    /// The place of each warning so far: its source, by address, and its start and end there.
    given: HashSet<(usize, u32, u32)>,
    /// Holds those sources, so that no other gets one of their addresses.
    sources: Vec<Arc<Source>>,
}

impl Warnings {
    /// Whether this is the first warning about its place. A file that is read anew has new places.
    fn is_new(&mut self, warning: &Diagnostic) -> bool {
        let Some((place, _)) = warning.0.labels.first() else { return true };
        let is_new = self.given.insert((Arc::as_ptr(&place.source).addr(), place.start, place.end));
        if is_new {
            self.sources.push(place.source.clone());
        }
        is_new
    }

    /// Keeps those of the `warnings` that are new.
    pub fn add(&mut self, warnings: impl IntoIterator<Item = Diagnostic>) {
        for warning in warnings {
            if self.is_new(&warning) {
                self.waiting.push(warning);
            }
        }
    }
}
