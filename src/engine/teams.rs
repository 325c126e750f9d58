//! Gives a hashed family to a team, and finds out from its small positions whether pruning or the full table suits it.

use std::sync::Arc;

use super::keyed::KeyedRules;
use super::{Engine, Native, Pruning};
use crate::base::{Metered, Result};
use crate::exec::vm::Code;
use crate::solve::team::{Found, Halt, Task, Team};
use crate::solve::{self, Node};
use crate::theory::{Nimber, Outcome};

/// The full search gets this long first. It finishes a small game, and for a large one it samples the endgames.
const PROBE_TICKS: u64 = 300_000;
/// Pruning asks about each value up to the true one in turn, so it pays only where values stay small.
const LARGEST_MEAN_VALUE: f64 = 3.0;
/// A search that has expanded this many positions is worth starting threads for.
const EXPANDED_ALONE: u64 = 4_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tactic {
    /// Full, until a question has been probed.
    Undecided,
    Full,
    Pruned,
    /// The team has given up, and only its table is of use.
    Retired,
}

/// What is known about whether all play of a family ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Termination {
    Unknown,
    /// The text of the rule shows that every move shrinks the parameter at this place.
    Claimed(usize),
    /// The rule's own moves have borne that out.
    Confirmed,
}

pub(super) struct Teamwork {
    pub team: Team,
    pub tactic: Tactic,
    code: Arc<Code>,
}

impl Teamwork {
    /// The `code` must tell of its options by keys alone.
    pub fn new(code: Arc<Code>) -> Box<Teamwork> {
        Box::new(Teamwork { team: Team::new(), tactic: Tactic::Undecided, code })
    }
}

impl Engine {
    /// How the team of the family of `node` searches, if it has one.
    pub(super) fn tactic(&self, node: Node) -> Option<Tactic> {
        Some(match (self.family(node.family).teamwork.as_ref()?.tactic, self.methods.pruning) {
            (own @ Tactic::Retired, _) | (own, Pruning::Auto) => own,
            (_, Pruning::Always) => Tactic::Pruned,
            (_, Pruning::Never) => Tactic::Full,
        })
    }

    /// One search on so many `threads`, which expands at `most` so many positions on this one.
    fn search(
        &mut self,
        work: &Teamwork,
        task: Task,
        node: Node,
        (threads, most): (usize, u64),
    ) -> Result<Found, Halt> {
        let is_over = Arc::default();
        let helper = |_| Engine { budget: self.budget.for_helper(&is_over), ..self.fork(self.methods) };
        let mut helpers: Vec<Engine> = (1..threads).map(helper).collect();
        self.with_keys(node.family, |engine, keys| {
            let others = helpers.iter_mut().map(|helper| KeyedRules::new(helper, keys, &work.code)).collect();
            work.team.search((task, node.key), (KeyedRules::new(engine, keys, &work.code), most), (others, &is_over))
        })
    }

    /// What the team finds for `node`, or `None` if the general search must do it.
    fn ask_team(&mut self, node: Node, is_value_wanted: bool) -> Result<Option<Found>> {
        let (tactic, family) = (self.tactic(node), &mut self.families.all[node.family.index()]);
        let known = family.teamwork.as_mut().and_then(|work| work.team.known(node.key));
        let Some(mut work) = family.teamwork.take_if(|_| known.is_none() && tactic != Some(Tactic::Retired)) else {
            return Ok(known.map(Some));
        };
        let is_pruned = tactic == Some(Tactic::Pruned);
        let ends = family.termination == Termination::Confirmed;
        let task = if is_pruned { Task::Pruned { ends, is_value_wanted } } else { Task::Full };
        let (threads, alone) =
            (self.budget.threads(), if self.methods.native == Native::Eager { 2 } else { EXPANDED_ALONE });
        let mut found = self.search(&work, task, node, (1, if threads > 1 { alone } else { u64::MAX }));
        if let Err(Halt::Spent) = found {
            found = self.search(&work, task, node, (threads, u64::MAX));
            // Among threads a pruned search takes other branches, so an error counts only if one alone meets it.
            if matches!(&found, Err(Halt::Failed(error, _)) if is_pruned && !error.is_stop()) {
                found = self.search(&work, task, node, (1, u64::MAX));
            }
        }
        // The general search meets an error of the full one again, and may find an outcome in spite of it.
        let failure = match &found {
            Err(Halt::Failed(error, path)) if is_pruned || error.is_stop() => Some((error.clone(), path)),
            _ => None,
        };
        work.tactic = if found.is_ok() || failure.is_some() { work.tactic } else { Tactic::Retired };
        self.families.all[node.family.index()].teamwork = Some(work);
        let Some((error, path)) = failure else { return Ok(found.ok()) };
        self.store.latest = path.iter().map(|&key| Node { key, ..node }).collect();
        Err(self.replay(self.store.latest.last().copied().unwrap_or(node), true, error))
    }

    /// The value of `node` by its family's team, if that can find it.
    #[inline]
    pub(super) fn value_by_team(&mut self, node: Node) -> Result<Option<Nimber>> {
        if self.family(node.family).teamwork.is_none() {
            Ok(None)
        } else {
            self.ask_team(node, true).map(Option::flatten)
        }
    }

    /// Whether all play of the family of `node` ends. A claim to that effect is first tried on plays from `node`.
    fn confirm_termination(&mut self, node: Node) -> Result<bool> {
        if let Termination::Claimed(place) = self.family(node.family).termination {
            let holds = self.audit_shrinking(&self.part_of(node)?, place)?;
            self.families.all[node.family.index()].termination =
                if holds { Termination::Confirmed } else { Termination::Unknown };
        }
        Ok(self.family(node.family).termination == Termination::Confirmed)
    }

    /// Whether `node` is to be left to the pruned search. It may be solved on the way.
    fn prunes(&mut self, node: Node) -> Result<bool> {
        let (family, pruning) = (self.family(node.family), self.methods.pruning);
        let is_candidate =
            pruning == Pruning::Always || pruning == Pruning::Auto && family.termination != Termination::Unknown;
        if !is_candidate || family.is_plain || self.store.value(node).is_some() {
            return Ok(false);
        }
        if pruning == Pruning::Always {
            self.specialise_family(node.family)?;
            self.confirm_termination(node)?;
        } else if matches!(self.tactic(node), None | Some(Tactic::Undecided)) && !family.is_probed {
            if self.optional(PROBE_TICKS, |engine| solve::solve(engine, node))?.is_some() {
                return Ok(false);
            }
            let ends = self.confirm_termination(node)?;
            let family = &mut self.families.all[node.family.index()];
            family.is_probed = true;
            if let Some(work) = family.teamwork.as_mut().filter(|work| work.tactic == Tactic::Undecided) {
                let values_stay_small = work.team.mean_value() <= LARGEST_MEAN_VALUE;
                work.tactic = if ends && values_stay_small { Tactic::Pruned } else { Tactic::Full };
            }
        }
        Ok(self.tactic(node) == Some(Tactic::Pruned))
    }

    /// Has the team find the value of `node`, if pruning is the way to it.
    #[inline]
    pub(super) fn try_pruned_value(&mut self, node: Node) -> Result<()> {
        if self.prunes(node)? { self.ask_team(node, true).map(drop) } else { Ok(()) }
    }

    /// The outcome of `node`, if pruning is the way to it.
    #[inline]
    pub(super) fn pruned_outcome(&mut self, node: Node) -> Result<Option<Outcome>> {
        let found = if self.prunes(node)? { self.ask_team(node, false)? } else { None };
        Ok(found.map(|value| if value == Some(0) { Outcome::Lose } else { Outcome::Win }))
    }
}
