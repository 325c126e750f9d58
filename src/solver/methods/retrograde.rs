//! The winners of all the states of one `nat` up to some bound at once, for a game with cycles that visits many of
//! them.
//!
//! The bound is how far the search for a value had got when it was given up. A scouting search goes first, and the
//! sweep is made only once that has met a fair share of the states below the bound.

use std::sync::Arc;

use super::outcome_search::KeptSearch;
use crate::base::{Metered, Result, SequenceJournal};
use crate::graph::{Component, Key};
use crate::rules::{ClosedRules, Delivery, Evaluator, Instance};
use crate::solve::Retrograde;
use crate::solver::method::{Method, Offer, OutcomeMethod, Proof, Resources, Turn};
use crate::solver::study::Study;
use crate::theory::Outcome;

/// The sweep is tried once the scout has met one in this many of the states.
const SWEPT_PER_EXPLORED: usize = 64;
const MOST_SWEPT: u64 = 1 << 28;
/// What a state may cost on average. Those that play never reaches could cost anything.
const TICKS_PER_STATE: u64 = 200;

enum Phase {
    /// No search for a value has been given up yet.
    Waiting,
    /// Play seems to stay below `range`.
    Scouting {
        range: usize,
        scout: KeptSearch,
    },
    Swept(Retrograde),
    GivenUp,
}

struct RetrogradeSweep {
    instance: Arc<Instance>,
    phase: Phase,
    journal: SequenceJournal,
}

#[allow(clippy::unnecessary_wraps, reason = "every method's offer has this type")]
pub(in crate::solver) fn offer(study: &mut Study) -> Result<Offer> {
    Ok(
        match study
            .instance
            .clone()
            .filter(|instance| instance.codec.values.is_empty() && instance.codec.naturals == [true])
        {
            Some(instance) => Offer::Outcomes(Box::new(RetrogradeSweep {
                instance,
                phase: Phase::Waiting,
                journal: SequenceJournal::default(),
            })),
            None => Offer::Unsuited("its state is not one `nat`"),
        },
    )
}

/// Sweeps the states below `range` and all that they reach, if that stays below twice the range and is cheap enough.
fn sweep(instance: &Instance, range: usize, evaluator: &mut Evaluator) -> Result<Option<Retrograde>> {
    let generator = instance.generator(Delivery::Batches, evaluator)?;
    if !generator.is_closed {
        return Ok(None);
    }
    let mut rules = ClosedRules::new(evaluator, instance, generator);
    let swept =
        rules.optional(TICKS_PER_STATE * range as u64, |rules| Retrograde::sweep(rules, instance.id, range, 2 * range));
    // An error may be in a state that play never reaches, and the outcome search may need less memory.
    Ok(swept.unwrap_or(None).flatten())
}

impl Method for RetrogradeSweep {
    fn bytes_held(&self) -> usize {
        match &self.phase {
            Phase::Scouting { scout, .. } => scout.bytes_held(),
            Phase::Swept(swept) => swept.len(),
            Phase::Waiting | Phase::GivenUp => 0,
        }
    }

    /// Whatever was answered with no sweep was answered by the scout.
    fn variant(&self) -> Option<&'static str> {
        (!matches!(self.phase, Phase::Swept(_))).then_some("outcome search")
    }
}

impl OutcomeMethod for RetrogradeSweep {
    fn known(&self, key: Key) -> Option<Outcome> {
        match &self.phase {
            Phase::Swept(swept) => swept.outcome(key),
            Phase::Scouting { scout, .. } => scout.known(key),
            Phase::Waiting | Phase::GivenUp => None,
        }
    }

    fn is_under_way(&self) -> bool {
        matches!(&self.phase, Phase::Scouting { scout, .. } if scout.is_under_way())
    }

    fn take_turn(&mut self, root: Component, turn: Turn, resources: &mut Resources) -> Result<Proof> {
        let Some(farthest) = turn.farthest else { return Ok(Proof::NotYet) };
        if let Phase::Waiting = self.phase {
            let evaluator = &resources.rules.evaluator;
            self.journal = SequenceJournal::new(self.instance.journal("retrograde", evaluator)?);
            let restored = Retrograde::restored(&mut self.journal, &evaluator.budget)?;
            if let Some(outcome) = restored.outcome(root.key)
                && restored.len() as u64 > farthest
            {
                self.phase = Phase::Swept(restored);
                return Ok(Proof::Found(outcome));
            }
            self.phase = if farthest < MOST_SWEPT {
                Phase::Scouting { range: farthest as usize + 1, scout: KeptSearch::default() }
            } else {
                Phase::GivenUp
            };
        }
        let Phase::Scouting { range, ref mut scout } = self.phase else { return Ok(Proof::NotYet) };
        let breadth = range / SWEPT_PER_EXPLORED;
        if scout.explored() < breadth {
            match scout.prove(root, breadth, resources)? {
                Proof::NotYet => {}
                found @ Proof::Found(_) => return Ok(found),
                // The sweep could not follow those options either.
                blocked @ Proof::Blocked { .. } => {
                    self.phase = Phase::GivenUp;
                    return Ok(blocked);
                }
            }
        }
        self.phase = sweep(&self.instance, range, &mut resources.rules.evaluator)?.map_or(Phase::GivenUp, Phase::Swept);
        if let Phase::Swept(swept) = &self.phase {
            swept.keep(&mut self.journal, resources.rules.budget())?;
        }
        Ok(self.known(root.key).map_or(Proof::NotYet, Proof::Found))
    }
}
