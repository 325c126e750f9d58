//! Questions about the length of play, on a graph of whole positions that is explored as far as they need.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use hashbrown::HashMap;

use crate::base::{Diagnostic, PositionId, Result};
use crate::theory::Outcome;

/// Whole positions, sums included, by number.
pub(crate) trait GameGraph {
    /// The outcome, and the options that matter for remoteness: all of a lost position's, and the lost ones of a won
    /// position's. They are `None` if the position is over.
    fn decisive_options(&mut self, position: PositionId) -> Result<(Outcome, Option<Vec<PositionId>>)>;

    fn is_goal(&mut self, position: PositionId) -> Result<bool>;

    /// The options, without the move that only claims the win or the draw at an ending.
    fn steps(&mut self, position: PositionId) -> Result<Vec<PositionId>>;
}

/// A position whose remoteness is not known yet.
#[derive(Default)]
struct UnfinishedPosition {
    /// How many more of its options must finish before it does.
    waiting_for: usize,
    predecessors: Vec<PositionId>,
}

/// Fills in the remoteness of `root`, which must not be drawn, and of all that best play could reach from it.
///
/// Positions are finished in order of remoteness, so the first lost option to finish is the winner's quickest, and
/// the last won one is the loser's slowest. That holds on cycles too.
pub(crate) fn remoteness(
    graph: &mut impl GameGraph,
    root: PositionId,
    known: &mut HashMap<PositionId, u64>,
) -> Result<u64> {
    let mut unfinished: HashMap<PositionId, UnfinishedPosition> =
        HashMap::from([(root, UnfinishedPosition::default())]);
    let mut unexplored = vec![root];
    let mut finished = BinaryHeap::new();
    while let Some(position) = unexplored.pop() {
        if let Some(&moves) = known.get(&position) {
            finished.push(Reverse((moves, position)));
            continue;
        }
        let (outcome, Some(mut options)) = graph.decisive_options(position)? else {
            finished.push(Reverse((0, position)));
            continue;
        };
        options.sort_unstable();
        options.dedup();
        unfinished.entry(position).or_default().waiting_for = if outcome == Outcome::Win { 1 } else { options.len() };
        for option in options {
            let entry = unfinished.entry(option).or_insert_with(|| {
                unexplored.push(option);
                UnfinishedPosition::default()
            });
            entry.predecessors.push(position);
        }
    }
    while let Some(Reverse((moves, position))) = finished.pop() {
        known.insert(position, moves);
        let Some(UnfinishedPosition { predecessors, .. }) = unfinished.remove(&position) else { continue };
        for predecessor in predecessors {
            if let Some(entry) = unfinished.get_mut(&predecessor)
                && entry.waiting_for > 0
            {
                entry.waiting_for -= 1;
                if entry.waiting_for == 0 {
                    finished.push(Reverse((moves + 1, predecessor)));
                }
            }
        }
    }
    known.get(&root).copied().ok_or_else(|| {
        Diagnostic::runtime("the outcomes of these positions contradict their moves")
            .help("a hint may be wrong: run `verify`")
    })
}

/// A shortest path from `root` to a goal, both included, if there is one. Among several, the first in written order.
pub(crate) fn shortest_path(graph: &mut impl GameGraph, root: PositionId) -> Result<Option<Vec<PositionId>>> {
    let mut parents: HashMap<PositionId, PositionId> = HashMap::from([(root, root)]);
    let mut queue = VecDeque::new();
    let mut newly_met = vec![root];
    loop {
        for position in newly_met {
            if graph.is_goal(position)? {
                return Ok(Some(path_to(position, root, &parents)));
            }
            queue.push_back(position);
        }
        let Some(position) = queue.pop_front() else { return Ok(None) };
        newly_met = graph.steps(position)?;
        newly_met.retain(|&step| parents.try_insert(step, position).is_ok());
    }
}

fn path_to(goal: PositionId, root: PositionId, parents: &HashMap<PositionId, PositionId>) -> Vec<PositionId> {
    let mut path = vec![goal];
    let mut at = goal;
    while at != root {
        at = parents[&at];
        path.push(at);
    }
    path.reverse();
    path
}
