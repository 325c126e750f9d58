//! The parts whose moves a command has listed last. They tell where a search over whole positions had got to, when a
//! limit stops it.

use crate::lang::value::Part;

const KEPT: usize = 3;
/// A command that has listed the moves of no more parts than this, and finished them, was no search.
const LEAST_FOR_A_SEARCH: usize = 100;

#[derive(Default)]
pub(crate) struct Listed {
    /// A ring, in which `count` is the next place to be written.
    parts: [Option<Part>; KEPT],
    count: usize,
    /// Whether the latest listing to end was stopped by an error.
    pub(super) was_stopped: bool,
}

impl Listed {
    pub(super) fn add(&mut self, part: &Part) {
        self.parts[self.count % KEPT] = Some(part.clone());
        self.count += 1;
    }

    /// The parts, latest last, if they are those of a search.
    pub fn latest(mut self) -> Vec<Part> {
        if !self.was_stopped && self.count <= LEAST_FOR_A_SEARCH {
            return vec![];
        }
        self.parts.rotate_left(self.count % KEPT);
        self.parts.into_iter().flatten().collect()
    }
}
