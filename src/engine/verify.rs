//! Tests hints against their definitions, by the rules alone.

use std::collections::VecDeque;

use hashbrown::{HashMap, HashSet};
use indexmap::IndexMap;

use super::hints::Applied;
use super::{Engine, Tuning, Visit};
use crate::base::Result;
use crate::lang::value::{Part, Position};
use crate::syntax::ast::HintKind;
use crate::theory::GrundyValue;

pub(crate) struct WrongHint {
    pub hint: Applied,
    /// Of the position and of what the hint gives, by the plain rules.
    pub values: [GrundyValue; 2],
}

/// How much a `verify` has looked at.
#[derive(Default)]
pub(crate) struct Verified {
    pub positions: usize,
    pub hints: usize,
    pub wrong: Option<WrongHint>,
}

/// What sameness looks at in a position: whether it is a goal, and its options, with whether each is a claim.
type Profile = (bool, Vec<(bool, u32)>);

impl Engine {
    /// Tests every hint that applies to a part reachable from the legal `roots`.
    pub fn verify(&mut self, roots: &[Position]) -> Result<Verified> {
        let outer = self.methods;
        self.set_methods(Tuning { hints: false, ..outer });
        let verified = self.verify_unhinted(roots);
        self.set_methods(outer);
        verified
    }

    fn verify_unhinted(&mut self, roots: &[Position]) -> Result<Verified> {
        let reachable = self.reachable_parts(roots)?;
        let mut claims = Vec::new();
        for &number in reachable.keys() {
            let part = self.numbered(number)?.parts()[0].clone();
            for kind in [HintKind::Worth, HintKind::SameAs] {
                claims.extend(self.hint_for(&part, kind)?.map(|hint| (number, hint)));
            }
        }
        let mut pairs = Vec::new();
        for (_, hint) in claims.iter().filter(|(_, hint)| hint.kind == HintKind::SameAs) {
            for side in [hint.from.clone().into(), hint.to.clone()] {
                let parts = self.live_parts(&side, true)?;
                pairs.push(self.number(parts)?);
            }
        }
        let classes = self.sameness(&pairs)?;
        let (mut pairs, mut wrong, hints) = (pairs.chunks(2), Vec::new(), claims.len());
        for (number, hint) in claims {
            let differs = match hint.kind {
                HintKind::SameAs => pairs.next().is_some_and(|pair| classes[&pair[0]] != classes[&pair[1]]),
                HintKind::Worth => self.value(&hint.from.clone().into())? != self.value(&hint.to)?,
            };
            wrong.extend(differs.then_some((number, hint)));
        }
        let heights = if wrong.is_empty() { HashMap::new() } else { heights(&reachable) };
        let smallest = wrong.into_iter().min_by(|a, b| (heights[&a.0], &a.1.from).cmp(&(heights[&b.0], &b.1.from)));
        let mut verified = Verified { positions: reachable.len(), hints, wrong: None };
        if let Some((_, hint)) = smallest {
            verified.wrong =
                Some(WrongHint { values: [self.value(&hint.from.clone().into())?, self.value(&hint.to)?], hint });
        }
        Ok(verified)
    }

    /// The numbers of the parts of `position`, and of those inside a `misere`, whose hints serve it too.
    fn part_numbers(&mut self, position: &Position, numbers: &mut Vec<u32>) -> Result<()> {
        position.parts().iter().filter(|part| part.star_size().is_none()).try_for_each(|part: &Part| {
            match part.misere_of() {
                Some(inner) => self.part_numbers(inner, numbers),
                None => self.number(vec![part.clone()]).map(|number| numbers.push(number)),
            }
        })
    }

    /// Every part that moves can reach, with the parts that its own moves reach.
    fn reachable_parts(&mut self, roots: &[Position]) -> Result<IndexMap<u32, Vec<u32>>> {
        let mut waiting = Vec::new();
        roots.iter().try_for_each(|root| self.part_numbers(root, &mut waiting))?;
        let mut reachable = IndexMap::new();
        while let Some(number) = waiting.pop() {
            if reachable.contains_key(&number) {
                continue;
            }
            let mut next = Vec::new();
            self.each_move(&self.numbered(number)?, false, &mut |engine, found| {
                engine.part_numbers(&found.left, &mut next).map(|()| Visit::Next)
            })?;
            next.sort_unstable();
            next.dedup();
            waiting.extend(next.iter().filter(|&other| !reachable.contains_key(other)));
            reachable.insert(number, next);
        }
        Ok(reachable)
    }

    /// A class for each of `roots`, equal exactly for those that are the same game: the coarsest bisimulation.
    fn sameness(&mut self, roots: &[u32]) -> Result<HashMap<u32, u32>> {
        let mut profiles: IndexMap<u32, Profile> = IndexMap::new();
        let mut waiting = roots.to_vec();
        while let Some(number) = waiting.pop() {
            if profiles.contains_key(&number) {
                continue;
            }
            let (position, mut options) = (self.numbered(number)?, Vec::new());
            self.each_move(&position, false, &mut |engine, found| {
                options.push((found.is_claim, engine.number_after(&position, &found, true)?));
                Ok(Visit::Next)
            })?;
            waiting.extend(options.iter().map(|option| option.1).filter(|other| !profiles.contains_key(other)));
            profiles.insert(number, (self.is_goal(&position)?, options));
        }
        // A position from which play must end has its class as soon as its options have theirs.
        let edges = profiles
            .iter()
            .map(|(&number, (_, options))| (number, options.iter().map(|option| option.1).collect()))
            .collect();
        let heights = heights(&edges);
        let mut order: Vec<u32> = profiles.keys().copied().collect();
        order.sort_by_key(|number| heights[number]);
        let (ending, endless) = order.split_at(order.partition_point(|number| heights[number] < usize::MAX));
        let mut classes: HashMap<u32, u32> = endless.iter().map(|&number| (number, u32::MAX)).collect();
        let class_profile = |number: &u32, classes: &HashMap<u32, u32>| {
            let mut options: Vec<(bool, u32)> =
                profiles[number].1.iter().map(|&(claim, option)| (claim, classes[&option])).collect();
            options.sort_unstable();
            options.dedup();
            (profiles[number].0, options)
        };
        let mut known: HashMap<Profile, u32> = HashMap::new();
        for number in ending {
            let next = known.len() as u32;
            let class = *known.entry(class_profile(number, &classes)).or_insert(next);
            classes.insert(*number, class);
        }
        // The others start in one class, which is split until no more splits.
        let mut count = 1;
        loop {
            let mut split: HashMap<Profile, u32> = HashMap::new();
            let mut next = Vec::new();
            for number in endless {
                self.budget.tick(8 + 4 * profiles[number].1.len())?;
                let fresh = u32::MAX - split.len() as u32;
                next.push(*split.entry(class_profile(number, &classes)).or_insert(fresh));
            }
            classes.extend(endless.iter().copied().zip(next));
            if split.len() <= std::mem::replace(&mut count, split.len()) {
                return Ok(classes);
            }
        }
    }
}

/// The length of the longest play from each position, or `usize::MAX` where a cycle can be reached.
fn heights(edges: &IndexMap<u32, Vec<u32>>) -> HashMap<u32, usize> {
    let mut predecessors: HashMap<u32, Vec<u32>> = HashMap::new();
    let mut waiting: HashMap<u32, usize> = HashMap::new();
    for (&number, options) in edges {
        let distinct: HashSet<u32> = options.iter().copied().collect();
        waiting.insert(number, distinct.len());
        distinct.into_iter().for_each(|option| predecessors.entry(option).or_default().push(number));
    }
    let mut heights: HashMap<u32, usize> = edges.keys().map(|&number| (number, usize::MAX)).collect();
    let mut ready: VecDeque<(u32, usize)> =
        edges.iter().filter(|(_, options)| options.is_empty()).map(|(&number, _)| (number, 0)).collect();
    while let Some((number, height)) = ready.pop_front() {
        heights.insert(number, height);
        for &predecessor in predecessors.get(&number).into_iter().flatten() {
            let left = waiting.entry(predecessor).and_modify(|left| *left -= 1).or_default();
            ready.extend((*left == 0).then_some((predecessor, height + 1)));
        }
    }
    heights
}
