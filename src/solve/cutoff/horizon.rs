//! The depth limit of a search for a short proof. It starts at one move, and moves out each time that no proof lies
//! within it (iterative deepening).

use hashbrown::HashMap;

use super::bounds::Question;
use crate::base::{Budget, Result};
use crate::graph::Key;

/// How many options of one position may wait in the first round. A position may have more than could ever be listed.
const FIRST_ROOM: usize = 1 << 12;
const MOST_ROOM: usize = 1 << 22;
/// No path that long fits a memory.
const DEEPEST: usize = 1 << 29;

pub(super) struct Horizon {
    /// How many moves from the root a position may be, and have its options searched.
    pub depth: usize,
    /// How far it has last moved out.
    stride: usize,
    pub room: usize,
    /// For each question that is open or was left unanswered, how many moves its search could look ahead. To ask it
    /// again with no more would be of little use, and that is also what keeps a search from going round a cycle.
    tried: HashMap<(Key, Question), u32>,
    /// Whether this round has left anything out that a later one might not.
    pub has_left_out: bool,
    /// How many positions this round has expanded, and the one before.
    pub expanded: u64,
    expanded_before: u64,
}

impl Horizon {
    pub fn new() -> Horizon {
        Horizon {
            depth: 1,
            stride: 1,
            room: FIRST_ROOM,
            tried: HashMap::new(),
            has_left_out: false,
            expanded: 0,
            expanded_before: 0,
        }
    }

    fn moves_left(&self, depth: usize) -> u32 {
        self.depth.saturating_sub(depth) as u32
    }

    /// Whether a `question` about `key` at this `depth` has been tried as far ahead already.
    pub fn has_tried(&self, key: Key, question: Question, depth: usize) -> bool {
        self.tried.get(&(key, question)).is_some_and(|&ahead| ahead >= self.moves_left(depth))
    }

    pub fn note_try(&mut self, key: Key, question: Question, depth: usize, budget: &Budget) -> Result<()> {
        if self.tried.len() == self.tried.capacity() {
            budget.reserve(2 * self.tried.allocation_size())?;
        }
        self.tried.insert((key, question), self.moves_left(depth));
        Ok(())
    }

    /// Begins the next round. Returns false if that could find nothing new.
    pub fn move_out(&mut self) -> bool {
        // The rounds must grow geometrically in cost, or else their repeats would be most of the work.
        self.stride = if self.expanded < 2 * self.expanded_before { 2 * self.stride } else { self.stride.div_ceil(2) };
        self.stride = self.stride.min(DEEPEST);
        self.depth = (self.depth + self.stride).min(DEEPEST);
        self.room = (2 * self.room).min(MOST_ROOM);
        self.expanded_before = std::mem::take(&mut self.expanded);
        self.tried.clear();
        std::mem::take(&mut self.has_left_out)
    }
}
