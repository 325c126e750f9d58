//! Which option to try first. Nothing here knows a game, and no choice can change an answer.
//!
//! - In a grid, the longest jump, which keeps the path short.
//! - Where much lies below a position, the option that leaves the opponent the fewest replies. That takes a look at
//!   each, so it is done only at depths where the searches so far have been large.
//! - Otherwise the move that has most often decided other positions (Schaeffer's history heuristic, 1983). A move is
//!   known by the bits that it changes in the key.
//!
//! Among equals the written order holds. Before all these comes an option that an earlier run was working on.

use hashbrown::HashSet;

use super::look::Waiting;
use crate::graph::{Key, MOST_DIMENSIONS, Packing};

const HISTORY_SLOTS: usize = 1 << 12;
const NEUTRAL: u16 = 1 << 15;
/// The history of a move is about the mean of its last so many tries.
const MEMORY: u16 = 64;

/// Replies are counted only this near the root, so that a very long game does not pay for that at every move.
const DEEPEST_COUNT: usize = 128;

pub(super) struct MoveOrder {
    /// By the hash of a move: a running mean of whether it has decided its position, as a fraction of `u16::MAX`.
    history: Vec<u16>,
    /// By depth: a running mean of how many positions the search of one has expanded, or 0 before the first.
    sizes: [u32; DEEPEST_COUNT + 1],
}

/// The positions near the root that earlier runs had begun to search. What the cache holds lies below those, and a
/// search that chose other options would have no use for it.
#[derive(Default)]
pub(crate) struct Trail(pub HashSet<Key>);

impl Trail {
    /// The word of such a position in the cache. No bounds that are kept are 0.
    pub const WORD: u32 = 0;

    /// Gives the highest priority to those `options` of a position that lie on the trail.
    #[inline(always)]
    pub(super) fn put_first(&self, from: Key, options: &mut [Waiting]) {
        if !self.0.is_empty() && self.0.contains(&from) {
            options
                .iter_mut()
                .filter(|option| self.0.contains(&option.key))
                .for_each(|option| option.priority = u32::MAX);
        }
    }
}

/// The slot of the move `from` one state `to` another, for the player who moves at this `depth`.
#[inline(always)]
fn history_slot(from: Key, to: Key, depth: usize) -> usize {
    let changed = (from.low ^ to.low) ^ u64::from(from.high ^ to.high).rotate_right(29);
    (changed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - HISTORY_SLOTS.ilog2())) as usize ^ depth & 1
}

/// How far apart two states of a grid are.
#[inline(always)]
fn distance(packing: Packing, from: &[i64; MOST_DIMENSIONS], to: Key) -> u32 {
    let mut point = [0; MOST_DIMENSIONS];
    if !packing.unpack(to, &mut point) {
        return 0;
    }
    let total = from.iter().zip(point).fold(0u64, |total, (&from, to)| total.saturating_add(from.abs_diff(to)));
    total.min(u32::MAX.into()) as u32
}

/// Sorts `options`, which are in written order, so that the first to be tried comes last.
#[inline(always)]
pub(super) fn sort(options: &mut [Waiting]) {
    options.reverse();
    options.sort_by_key(|option| option.priority);
}

impl MoveOrder {
    pub fn new() -> MoveOrder {
        MoveOrder { history: vec![], sizes: [0; DEEPEST_COUNT + 1] }
    }

    #[inline(always)]
    pub fn by_distance(packing: Packing, from: Key, options: &mut [Waiting]) {
        let mut point = [0; MOST_DIMENSIONS];
        packing.unpack(from, &mut point);
        for option in options {
            option.priority = distance(packing, &point, option.key);
        }
    }

    #[inline(always)]
    pub fn by_history(&mut self, from: Key, depth: usize, options: &mut [Waiting]) {
        self.history.resize(HISTORY_SLOTS, NEUTRAL);
        for option in options.iter_mut().filter(|option| option.key.as_bits().is_some()) {
            option.priority = self.history[history_slot(from, option.key, depth)].into();
        }
    }

    /// The priority of an option that has so many `replies`, given that which it has by its history.
    pub fn with_replies(history: u32, replies: usize) -> u32 {
        u32::from(u16::MAX - replies.min(u16::MAX.into()) as u16) << u16::BITS | history
    }

    /// Notes whether the move `from` a position at this `depth` `to` an option `has_decided` that position.
    #[inline(always)]
    pub fn note_move(&mut self, from: Key, to: Key, depth: usize, has_decided: bool) {
        if let Some(mean) = self.history.get_mut(history_slot(from, to, depth)) {
            *mean = if has_decided { *mean + (u16::MAX - *mean) / MEMORY } else { *mean - *mean / MEMORY };
        }
    }

    /// Notes that the search of a position at this `depth` has expanded so many.
    #[inline(always)]
    pub fn note_size(&mut self, depth: usize, expanded: u32) {
        if let Some(mean) = self.sizes.get_mut(depth) {
            *mean = if *mean == 0 { expanded } else { (*mean - *mean / 8).saturating_add(expanded / 8) };
        }
    }

    /// Whether the search of a position at this `depth` is likely to expand at least so many.
    #[inline(always)]
    pub fn expects(&self, depth: usize, expansions: usize) -> bool {
        self.sizes.get(depth).is_some_and(|&mean| mean == 0 || mean as usize >= expansions)
    }

    /// As [`MoveOrder::expects`], and also true at a depth of which nothing is noted.
    #[inline(always)]
    pub fn may_expect(&self, depth: usize, expansions: usize) -> bool {
        depth >= self.sizes.len() || self.expects(depth, expansions)
    }
}
