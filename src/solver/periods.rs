//! The periods that the methods prove, for those who ask about a game's heaps and not about one position.

use std::any::Any;
use std::ops::RangeInclusive;

pub(crate) use super::method::ProvedHeap;
use super::method::ValueMethod;
use super::methods::misere_heaps::MisereHeaps;
use super::values::Solver;
use crate::base::{Budget, Diagnostic, Metered, Result};
use crate::lang::ir::JointGame;
use crate::lang::value::{Part, Position};
use crate::rules::SumPlay;
use crate::rules::hints::Origin;
use crate::solve::PeriodicSweep;
use crate::theory::period::{self, Period};
use crate::theory::subtraction::Terms;
use crate::theory::{Convention, Nimber};

/// A period that a range shows is given at least so many heaps for its proof.
const LEAST_HEAPS_FOR_A_PROOF: u64 = 4_096;

/// The positions of one game that differ only in one parameter, and what is asked of each.
pub(crate) struct HeapSequence {
    /// One of them, which is legal.
    pub part: Part,
    /// The index of that parameter.
    pub heap_param: usize,
    pub convention: Convention,
    pub terms: Terms,
}

/// The least period of a sequence from some heap on. Its indexes count from that heap.
pub(crate) struct ProvedPeriod {
    pub period: Period,
    /// The terms up to the end of its first round. For winners they are 0 and 1.
    pub terms: Vec<i64>,
    pub theorem: &'static str,
    /// The last heap whose term the theorem needs.
    pub last_heap: u64,
}

/// The index among the numbers of the state that a parameter of `part` has, unless it is fixed.
fn place_in_state(joint: &JointGame, part: &Part, param: usize) -> Option<usize> {
    let slot = joint.members[joint.member_of(part.game.id)?].slots[param];
    (!joint.slots[slot].is_fixed).then(|| joint.state_of(&joint.slots[..slot]).count())
}

/// The state of `part`, if it is a position of `joint` and that is all scalars.
fn numbers_of(joint: &JointGame, part: &Part) -> Option<Vec<i64>> {
    joint.state_of(&joint.slots).all(|slot| slot.ty.is_scalar()).then(|| joint.numbers_of(part))?
}

impl Solver {
    /// The period of a `sequence` from the first of the `heaps` on, if a theorem proves it from about so many terms.
    /// `stopped` is given a limit, and how many of those heaps had their terms by then.
    pub fn prove_period(
        &mut self,
        sequence: &HeapSequence,
        heaps: RangeInclusive<u64>,
        stopped: &dyn Fn(Diagnostic, usize) -> Diagnostic,
    ) -> Result<Option<ProvedPeriod>> {
        let HeapSequence { part, heap_param, convention, terms } = sequence;
        let Solver { rules, planner, .. } = self;
        let Some(id) = rules.instance_of(part)? else { return Ok(None) };
        let Some(joint) = rules.instances.get(id).map(|instance| instance.joint.clone()) else { return Ok(None) };
        let (Some(state), Some(place)) = (numbers_of(&joint, part), place_in_state(&joint, part, *heap_param)) else {
            return Ok(None);
        };
        let prove = |sweep: &mut dyn PeriodicSweep, budget: &Budget| {
            let proved = prove(sweep, *terms, heaps.clone(), budget);
            proved.map_err(|error| stopped(error, (sweep.len() as u64).saturating_sub(*heaps.start()) as usize))
        };

        if *convention == Convention::Misere {
            let sums = rules
                .instances
                .whole_sum(&mut rules.evaluator, &Position::default(), SumPlay::Misere, Origin::Play)?
                .instance;
            let Some(chosen) = &mut planner.plan(sums, rules)?.for_values else { return Ok(None) };
            let Some(method) = (&mut *chosen.method as &mut dyn Any).downcast_mut::<MisereHeaps>() else {
                return Ok(None);
            };
            let Some(sweep) = method.sweep(part, *terms, rules)? else { return Ok(None) };
            chosen.has_answered = true;
            return prove(sweep, rules.budget());
        }
        let plan = planner.plan(id, rules)?;
        if let Some(chosen) = &mut plan.coupled {
            let Some(mut sweep) = chosen.method.sweep(&state, place, &mut rules.evaluator)? else { return Ok(None) };
            chosen.has_answered = true;
            return prove(&mut sweep, rules.budget());
        }
        let Some(chosen) = &mut plan.for_values else { return Ok(None) };
        let Some(sweep) = chosen.method.periodic_sweep(*terms) else { return Ok(None) };
        chosen.has_answered = true;
        prove(sweep, rules.budget())
    }

    /// What `read` makes of the legal `part` and its size, if that is a heap of a game whose period has been proved.
    pub fn with_proved_heap<T>(&mut self, part: &Part, read: impl FnOnce(ProvedHeap, i64) -> T) -> Result<Option<T>> {
        let Some(id) = self.rules.instance_of(part)? else { return Ok(None) };
        let Some(state) = self.rules.instances.get(id).and_then(|instance| numbers_of(&instance.joint, part)) else {
            return Ok(None);
        };
        let methods: Vec<&mut dyn ValueMethod> = self.planner.plan(id, &mut self.rules)?.value_methods().collect();
        Ok(methods.iter().find_map(|method| method.proved_heap(&state)).map(|heap| {
            let size = state[heap.place];
            read(heap, size)
        }))
    }

    /// The sizes of the parts of an `option` of the heap `part`, which has its own size at this `place` of its state.
    pub fn heap_sizes(&mut self, part: &Part, place: usize, option: &Position) -> Result<Vec<i64>> {
        let id = self.rules.instance_of(part)?;
        let Some(instance) = id.and_then(|id| self.rules.instances.get(id)) else { return Ok(vec![]) };
        Ok(option.parts().iter().filter_map(|part| Some(instance.joint.numbers_of(part)?[place])).collect())
    }
}

fn prove(
    sweep: &mut dyn PeriodicSweep,
    terms: Terms,
    heaps: RangeInclusive<u64>,
    budget: &Budget,
) -> Result<Option<ProvedPeriod>> {
    let Some(theorem) = sweep.theorem() else { return Ok(None) };
    let term_of = |value: Nimber| if terms == Terms::Winners { value.min(1) as i64 } else { value as i64 };
    let first = *heaps.start();
    sweep.value(*heaps.end(), budget)?;
    if sweep.period().is_none() {
        let swept = sweep.len() as u64;
        let shown: Vec<i64> = (first..swept).filter_map(|heap| sweep.known(heap)).map(term_of).collect();
        // A period that the range shows may need a few more terms for its proof.
        if period::observe(&shown).is_some() {
            // There are terms, so the first heap is an index into the sweep, and fits a `usize`.
            let margin = sweep.proof_length(first as usize, 1) as u64;
            sweep.value((swept + swept / 2 + margin).max(LEAST_HEAPS_FOR_A_PROOF), budget)?;
        }
    }
    let Some(of_sweep) = sweep.period() else { return Ok(None) };

    let known = match of_sweep {
        // After one round with a gain, no value is 0 again.
        Period { start, length, gain: 1.. } if terms == Terms::Winners => {
            Period { start: start + length, length: 1, gain: 0 }
        }
        _ => of_sweep,
    };
    let known = Period { start: (known.start as u64).saturating_sub(first) as usize, ..known };
    budget.reserve((known.start + known.length).saturating_mul(size_of::<i64>()))?;
    let term = |index: usize| sweep.known(first + index as u64).map_or(0, term_of);
    let period = known.least(term);
    let last_heap = sweep.proof_length(of_sweep.start, of_sweep.length) as u64 - 1;
    Ok(Some(ProvedPeriod { period, terms: (0..period.start + period.length).map(term).collect(), theorem, last_heap }))
}
