//! Questions about the length of play, on a graph of whole positions that is explored as far as they need.

use std::collections::VecDeque;

use hashbrown::HashMap;

use crate::base::{PositionId, Result};
use crate::theory::Outcome;

/// Whole positions, sums included, by number.
pub(crate) trait GameGraph {
    /// The options that matter for remoteness: all of a lost position's, and the lost ones of a won position's.
    /// `None` if the position is over.
    fn decisive_options(&mut self, position: PositionId) -> Result<(Outcome, Option<Vec<PositionId>>)>;

    fn is_goal(&mut self, position: PositionId) -> Result<bool>;

    /// The options that are not claims.
    fn steps(&mut self, position: PositionId) -> Result<Vec<PositionId>>;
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
    struct Entry {
        waiting: usize,
        predecessors: Vec<PositionId>,
    }
    let mut entries: HashMap<PositionId, Entry> = HashMap::from([(root, Entry { waiting: 0, predecessors: vec![] })]);
    let (mut unexplored, mut finished) = (vec![root], std::collections::BinaryHeap::new());
    while let Some(position) = unexplored.pop() {
        let (outcome, options) =
            if known.contains_key(&position) { (Outcome::Lose, None) } else { graph.decisive_options(position)? };
        let Some(mut options) = options else {
            finished.push(std::cmp::Reverse((known.get(&position).copied().unwrap_or(0), position)));
            continue;
        };
        options.sort_unstable();
        options.dedup();
        entries
            .entry(position)
            .and_modify(|entry| entry.waiting = if outcome == Outcome::Win { 1 } else { options.len() });
        for option in options {
            let entry = entries.entry(option).or_insert_with(|| {
                unexplored.push(option);
                Entry { waiting: 0, predecessors: vec![] }
            });
            entry.predecessors.push(position);
        }
    }
    while let Some(std::cmp::Reverse((moves, position))) = finished.pop() {
        known.insert(position, moves);
        for predecessor in entries.remove(&position).into_iter().flat_map(|entry| entry.predecessors) {
            if let Some(entry) = entries.get_mut(&predecessor).filter(|entry| entry.waiting > 0) {
                entry.waiting -= 1;
                finished.extend((entry.waiting == 0).then_some(std::cmp::Reverse((moves + 1, predecessor))));
            }
        }
    }
    known.get(&root).copied().ok_or_else(|| {
        crate::base::Diagnostic::runtime("the outcomes of these positions contradict their moves")
            .help("a hint may be wrong: run `verify`")
    })
}

/// A shortest path from `root` to a goal, both included, if there is one. Among several, the first in written order.
pub(crate) fn shortest_path(graph: &mut impl GameGraph, root: PositionId) -> Result<Option<Vec<PositionId>>> {
    let mut parents: HashMap<PositionId, PositionId> = HashMap::from([(root, root)]);
    let (mut queue, mut found) = (VecDeque::new(), vec![root]);
    loop {
        for position in found {
            if graph.is_goal(position)? {
                let mut path: Vec<PositionId> =
                    std::iter::successors(Some(position), |at| Some(parents[at]).filter(|_| *at != root)).collect();
                path.reverse();
                return Ok(Some(path));
            }
            queue.push_back(position);
        }
        let Some(position) = queue.pop_front() else { return Ok(None) };
        found = graph.steps(position)?;
        found.retain(|&step| parents.try_insert(step, position).is_ok());
    }
}
