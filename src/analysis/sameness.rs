//! Which positions of a finite graph are the very same game: the coarsest bisimulation.
//!
//! Two positions are the same if both or neither are goals, and each option of one is the same as an option of the
//! other.

use std::collections::VecDeque;

use hashbrown::{HashMap, HashSet};
use indexmap::IndexMap;

use crate::base::{Budget, PositionId, Result};
use crate::theory::partizan::Side;

/// What sameness looks at in a position, with its options as positions or as classes.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Profile<T> {
    pub is_goal: bool,
    pub options: Vec<(T, MoveKind)>,
}

/// What two moves must have in common to match.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct MoveKind {
    /// `None` if the players are not told apart.
    pub mover: Option<Side>,
    pub is_claim: bool,
}

/// Equal exactly for positions that are the same game.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Class {
    /// Of positions from which all play ends.
    Ending(u32),
    Endless(u32),
}

/// The class of each position. Every option in the `profiles` must have a profile too.
pub(super) fn classes(
    profiles: &IndexMap<PositionId, Profile<PositionId>>,
    budget: &Budget,
) -> Result<HashMap<PositionId, Class>> {
    let edges = profiles
        .iter()
        .map(|(&id, profile)| (id, profile.options.iter().map(|&(option, _)| option).collect()))
        .collect();
    let heights = heights(&edges);
    let (mut ending, endless): (Vec<PositionId>, Vec<PositionId>) =
        profiles.keys().partition(|&id| heights.contains_key(id));
    let by_class = |id: &PositionId, classes: &HashMap<PositionId, Class>| {
        let mut options: Vec<_> = profiles[id].options.iter().map(|&(option, kind)| (classes[&option], kind)).collect();
        options.sort_unstable();
        options.dedup();
        Profile { is_goal: profiles[id].is_goal, options }
    };

    // A position from which play must end has its class as soon as its options have theirs.
    let mut classes = HashMap::new();
    let mut known = HashMap::new();
    ending.sort_by_key(|id| heights[id]);
    for id in ending {
        let fresh = Class::Ending(known.len() as u32);
        let class = *known.entry(by_class(&id, &classes)).or_insert(fresh);
        classes.insert(id, class);
    }

    // The others start in one class, which is split until nothing splits any more.
    classes.extend(endless.iter().map(|&id| (id, Class::Endless(0))));
    let mut count = 1;
    loop {
        let mut split = HashMap::new();
        let mut refined = Vec::new();
        for id in &endless {
            budget.tick(8 + 4 * profiles[id].options.len())?;
            let fresh = Class::Endless(split.len() as u32);
            refined.push((*id, *split.entry(by_class(id, &classes)).or_insert(fresh)));
        }
        classes.extend(refined);
        if split.len() <= count {
            return Ok(classes);
        }
        count = split.len();
    }
}

/// The length of the longest play from each position. One from which a cycle can be reached has none.
pub(super) fn heights(edges: &IndexMap<PositionId, Vec<PositionId>>) -> HashMap<PositionId, usize> {
    let mut predecessors: HashMap<PositionId, Vec<PositionId>> = HashMap::new();
    let mut options_left = HashMap::new();
    let mut ready = VecDeque::new();
    for (&id, options) in edges {
        let distinct: HashSet<PositionId> = options.iter().copied().collect();
        if distinct.is_empty() {
            ready.push_back((id, 0));
        }
        options_left.insert(id, distinct.len());
        for option in distinct {
            predecessors.entry(option).or_default().push(id);
        }
    }
    // Positions are finished in order of height, so the last option to finish is the highest.
    let mut heights = HashMap::new();
    while let Some((id, height)) = ready.pop_front() {
        heights.insert(id, height);
        for &predecessor in predecessors.get(&id).into_iter().flatten() {
            let left = options_left.entry(predecessor).or_default();
            *left -= 1;
            if *left == 0 {
                ready.push_back((predecessor, height + 1));
            }
        }
    }
    heights
}
