//! Who wins. This is where the solver chooses between a value and a winner.
//!
//! 1. A game with a sweep gets its value, and so does any game for as long as its values are cheap.
//! 2. Any other gets the cut-off search, and beside that the sieve if it is invariant.
//! 3. Where that meets a cycle, a sum or no end, the search for a value and the outcome methods take turns, each four
//!    times as long as before. So whichever would have been the faster alone, the other costs a constant factor at
//!    most.

use super::cutoff::{Obstacle, Question};
use super::growth::is_runaway;
use super::method::Turn;
use super::proofs::{self, FIRST_TURN, Wanted, appraise_sum};
use super::sums::{self, Reduced, lone_component, sole_component};
use super::values::{DEEP, Solver, VERY_DEEP};
use super::{misere, partizan, walks, whereabouts};
use crate::base::{ErrorKind, Metered, Pruning, Result};
use crate::graph::Component;
use crate::lang::value::Position;
use crate::solve::cutoff::{CompoundOption, ProofRank};
use crate::theory::partizan::Side;
use crate::theory::{Convention, GrundyValue, Nimber, Outcome};

/// An instance answers with values until they have taken this long. So a small game never needs a second search.
const SAMPLE_TICKS: u64 = 300_000;
/// A value that takes no longer than this is not counted, since a cut-off search could not be quicker.
const CHEAP_VALUE_TICKS: u64 = 48;
/// The first turn of a search for a value is this long for each position that it may have open.
const TICKS_PER_OPEN_POSITION: u64 = 200;
/// How long a short proof is looked for, before a breadth-first search and after a limit.
const SHORT_PROOF_TICKS: u64 = 1_000_000;
/// After so many questions without a value, the search for one is let go no deeper. It may be on its way to infinity.
const MOST_DEEPENING: usize = 32;

/// Who wins a legal position.
pub(crate) fn outcome(solver: &mut Solver, position: &Position) -> Result<Outcome> {
    if solver.rules.evaluator.tuning.plain {
        return Ok(solver.value(position)?.outcome());
    }
    if let Some(sum) = misere::suited(solver, position)? {
        return misere::outcome(solver, (position, sum), |solver| of_impartial(solver, position));
    }
    if let Some(simpler) = solver.with_misere_parts_valued(position)? {
        return of_impartial(solver, &simpler);
    }
    match position.turn() {
        Some((mover, inner)) if inner.is_partizan() => match known(solver, position)? {
            Some(outcome) => Ok(outcome),
            None => partizan::outcome(solver, mover, inner, |solver| of_impartial(solver, position)),
        },
        _ => of_impartial(solver, position),
    }
}

/// The outcome of a legal position for Left moving first, and for Right.
pub(crate) fn for_each_side(solver: &mut Solver, position: &Position) -> Result<[Outcome; 2]> {
    Ok([outcome(solver, &position.with_turn(Side::Left)?)?, outcome(solver, &position.with_turn(Side::Right)?)?])
}

fn of_impartial(solver: &mut Solver, position: &Position) -> Result<Outcome> {
    let resolved = solver.rules.resolve(position)?;
    if let Some(component) = sole_component(solver, &resolved) {
        return of_component(solver, component);
    }
    if !resolved.is_trusted
        && let Some(outcome) = of_sum(solver, &resolved.components, resolved.heap)?
    {
        return Ok(outcome);
    }
    Ok(appraise_sum(solver, position, Wanted::Outcome)?.outcome)
}

/// Who wins a legal position, if it is no sum and that takes no search.
pub(crate) fn known(solver: &mut Solver, position: &Position) -> Result<Option<Outcome>> {
    let Some(component) = lone_component(solver, position)? else { return Ok(None) };
    match known_of(solver, component) {
        None => Ok(own_misere(solver, component)?.and_then(|question| solver.cutoffs.known(question))),
        known => Ok(known),
    }
}

/// The rank of a legal position, if the cut-off search has proved it lost.
pub(crate) fn proof_rank(solver: &mut Solver, position: &Position) -> Result<Option<ProofRank>> {
    let Some(component) = lone_component(solver, position)? else { return Ok(None) };
    let questions = own_misere(solver, component)?.into_iter().chain([Question::normal(component)]);
    Ok(questions.filter_map(|question| solver.cutoffs.rank(question)).next())
}

/// What the searches so far have seen of the play from a position. They need not have seen all of it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sighting {
    /// A cycle other than the claim of a draw.
    pub has_cycle: bool,
    /// Play that seems to go on for ever with no repeat.
    pub has_runaway: bool,
}

pub(crate) fn sighting(solver: &mut Solver, position: &Position) -> Result<Sighting> {
    let mut instances = Vec::new();
    for component in solver.rules.resolve(position)?.components {
        instances.push(component.instance);
        instances.extend(own_misere(solver, component)?.map(|question| question.root.instance));
    }
    let mut seen = Sighting::default();
    for id in solver.rules.instances.reached_from_any(instances) {
        seen.has_runaway |= solver.runaways.contains(&id);
        seen.has_cycle |= solver.cutoffs.has_met(id, Obstacle::Cycle)
            || solver.tables.has_played_cycle(id)
            || solver.method_has_cycles(id)
            || solver.planner.existing(id).is_some_and(|plan| plan.has_proof_under_way());
    }
    Ok(seen)
}

#[inline(always)]
fn known_of(solver: &Solver, component: Component) -> Option<Outcome> {
    let by_method = solver.planner.existing(component.instance).and_then(|plan| plan.known_outcome(component.key));
    by_method
        .or_else(|| solver.tables.value(component).map(|value| value.outcome()))
        .or_else(|| solver.cutoffs.known(Question::normal(component)))
}

/// Who wins one component.
#[inline(always)]
pub(crate) fn of_component(solver: &mut Solver, component: Component) -> Result<Outcome> {
    match known_of(solver, component) {
        Some(outcome) => Ok(outcome),
        None => search(solver, component),
    }
}

fn search(solver: &mut Solver, root: Component) -> Result<Outcome> {
    solver.prepare(root)?;
    let pruning = solver.rules.evaluator.tuning.pruning;
    let is_swept = |solver: &mut Solver| -> Result<bool> {
        Ok(pruning != Pruning::Always && solver.planner.would_sweep(root, &mut solver.rules)?)
    };
    if !is_swept(solver)?
        && let Some(value) = sample(solver, root)?
    {
        return Ok(value.outcome());
    }
    solver.planner.plan(root.instance, &mut solver.rules)?;
    let outcome = match is_swept(solver)? {
        _ if pruning == Pruning::Never => None,
        true => by_sieve_alone(solver, root)?,
        false => by_sieve_or_cutoff(solver, root)?,
    };
    outcome.map_or_else(|| by_values_and_proofs(solver, root), Ok)
}

/// Who wins `root` by the sieve, if that beats the sweep that its instance has.
fn by_sieve_alone(solver: &mut Solver, root: Component) -> Result<Option<Outcome>> {
    let plan = solver.planner.plan(root.instance, &mut solver.rules)?;
    if !plan.for_values.as_ref().is_some_and(|chosen| chosen.method.is_slower_than_a_sieve()) {
        return Ok(None);
    }
    sieve_turn(solver, root, u64::MAX)
}

/// Gives the sieve of the instance of `root` a turn, and with that so many more `ticks` of credit.
fn sieve_turn(solver: &mut Solver, root: Component, ticks: u64) -> Result<Option<Outcome>> {
    let Some(chosen) = &mut solver.planner.plan(root.instance, &mut solver.rules)?.sieve else { return Ok(None) };
    chosen.method.credit = chosen.method.credit.saturating_add(ticks);
    let outcome = chosen.method.take_turn(root.key, &mut solver.rules.evaluator);
    let outcome = outcome.map_err(|error| whereabouts::at_components(error, root, &[root], 0, &solver.rules))?;
    chosen.has_answered |= outcome.is_some();
    Ok(outcome)
}

/// Who wins `root` by the sieve and the cut-off search, which share the time evenly while both may answer.
#[inline]
fn by_sieve_or_cutoff(solver: &mut Solver, root: Component) -> Result<Option<Outcome>> {
    let may_sieve = |solver: &Solver| {
        let sieve = solver.planner.existing(root.instance).and_then(|plan| plan.sieve.as_ref());
        sieve.is_some_and(|chosen| chosen.method.may_answer(root.key))
    };
    let mut ticks = SHORT_PROOF_TICKS;
    while may_sieve(solver) {
        if let Some(outcome) = sieve_turn(solver, root, 0)? {
            return Ok(Some(outcome));
        }
        let started = solver.budget().ticks();
        let ended = solver.turn(ticks, |solver| walks::search(solver, Question::normal(root), of_option))?;
        let spent = solver.budget().ticks() - started;
        if let Some(chosen) = &mut solver.planner.plan(root.instance, &mut solver.rules)?.sieve {
            chosen.method.credit = chosen.method.credit.saturating_add(spent);
        }
        if let Some(outcome) = ended {
            return Ok(outcome);
        }
        ticks = ticks.saturating_mul(2);
    }
    for question in own_misere(solver, root)?.into_iter().chain([Question::normal(root)]) {
        if let Some(outcome) = walks::search(solver, question, of_option)? {
            return Ok(Some(outcome));
        }
    }
    Ok(None)
}

/// Who wins the sum of the `components` and a Nim `heap`, unless that needs the value of every part, or a proof.
fn of_sum(solver: &mut Solver, components: &[Component], heap: Nimber) -> Result<Option<Outcome>> {
    let Some(Reduced { heap, largest }) = sums::reduce(solver, components, heap)? else { return Ok(None) };
    match largest {
        None => Ok(Some(GrundyValue::Finite(heap).outcome())),
        Some(largest) if sums::needs_its_value(solver, largest) => Ok(None),
        Some(largest) if heap == 0 => of_component(solver, largest).map(Some),
        Some(largest) => beside_heap(solver, largest, heap),
    }
}

/// Who wins an `option` that a cut-off search cannot follow, unless that is for a more general method to find.
fn of_option(solver: &mut Solver, option: &CompoundOption) -> Result<Option<Outcome>> {
    if !option.is_trusted
        && let Some(outcome) = of_sum(solver, &option.components, option.heap)?
    {
        return Ok(Some(outcome));
    }
    let mut total = GrundyValue::Finite(option.heap);
    for &component in &option.components {
        solver.prepare(component)?;
        let Some(value) = solver.value_within(component, VERY_DEEP)? else { return Ok(None) };
        total = total.plus(&value);
    }
    // A `worth` promises a finite value, and is of no use if it has run into a cycle.
    Ok((!option.is_trusted || total.finite().is_some()).then(|| total.outcome()))
}

/// Who wins `root` beside a Nim `heap`, if that can be had for less than its value.
fn beside_heap(solver: &mut Solver, root: Component, heap: Nimber) -> Result<Option<Outcome>> {
    solver.prepare(root)?;
    if let Some(value) = sample(solver, root)? {
        return Ok(Some(value.plus(&GrundyValue::Finite(heap)).outcome()));
    }
    let plan = solver.planner.plan(root.instance, &mut solver.rules)?;
    plan.outcome_by_value_method(root, heap, &mut solver.rules, &solver.tables)
}

/// The value of `root`, if it is known or the values of its instance are still cheap.
#[inline]
fn sample(solver: &mut Solver, root: Component) -> Result<Option<GrundyValue>> {
    let index = root.instance.index();
    if solver.sampled.len() <= index {
        solver.sampled.resize(index + 1, 0);
    }
    let left = SAMPLE_TICKS.saturating_sub(solver.sampled[index]);
    if left == 0 || solver.rules.evaluator.tuning.pruning != Pruning::Auto {
        return Ok(solver.tables.value(root));
    }
    let started = solver.budget().ticks();
    let value = match solver.optional(left, |solver| solver.value_within(root, DEEP)) {
        Err(error) if is_runaway(&error) => None,
        other => other?.flatten(),
    };
    let cost = (solver.budget().ticks() - started).saturating_sub(CHEAP_VALUE_TICKS);
    solver.sampled[index] += if value.is_some() { cost } else { left };
    Ok(value)
}

/// If `root` is `misere` of one game, the same question on that game's own rules, which are far faster than whole sums.
#[inline]
fn own_misere(solver: &mut Solver, root: Component) -> Result<Option<Question>> {
    if solver.rules.instances.get(root.instance).is_some() {
        return Ok(None);
    }
    let part = solver.rules.part(root)?;
    let Some(inner) = part.misere_of().filter(|inner| inner.parts().len() == 1) else { return Ok(None) };
    let resolved = solver.rules.resolve_from(inner, solver.rules.evaluator.stage_without_worth())?;
    // A Nim heap is resolved to its normal value, so two of them could pass for none.
    let is_itself = |own: &Component| {
        solver.rules.part(*own).and_then(|own| own.as_written()).is_ok_and(|own| own == inner.parts()[0])
    };
    let own = sole_component(solver, &resolved).filter(is_itself);
    Ok(own.map(|root| Question { root, convention: Convention::Misere }))
}

fn by_values_and_proofs(solver: &mut Solver, root: Component) -> Result<Outcome> {
    // In a large graph with cycles each question may have a short proof, though one deep search would answer them all.
    // So that search may go deeper each time that the questions which it has failed have doubled.
    let failed = solver.unvalued.get(&root.instance).copied().unwrap_or(0);
    let is_due = failed.is_power_of_two() && failed <= MOST_DEEPENING && !solver.runaways.contains(&root.instance);
    let outcome = values_beside_proofs(solver, root, if is_due { 2 * failed * DEEP } else { DEEP })?;
    if solver.tables.value(root).is_none() {
        solver.unvalued.insert(root.instance, failed + 1);
    }
    Ok(outcome)
}

/// Who wins `root`, by turns of the search for its value, which at first goes to this `depth`, and of the proofs.
fn values_beside_proofs(solver: &mut Solver, root: Component, mut depth: usize) -> Result<Outcome> {
    let mut skips_values = solver.planner.plan(root.instance, &mut solver.rules)?.has_proof_under_way();

    let mut breadth = FIRST_TURN;
    loop {
        if !skips_values {
            let by_value = match value_turns(solver, root, depth) {
                Ok(Some(outcome)) => return Ok(outcome),
                Err(error) if !is_runaway(&error) && error.kind() != ErrorKind::Limit => return Err(error),
                unfinished => unfinished,
            };
            match (short_proof(solver, root, SHORT_PROOF_TICKS), by_value) {
                (Ok(Some(outcome)), _) => return Ok(outcome),
                (_, Err(error)) if !is_runaway(&error) => return Err(error),
                (Err(error), _) => return Err(error),
                (Ok(None), Err(runaway)) => return proofs::after_runaway(solver, root, &runaway),
                (Ok(None), Ok(_)) => {}
            }
        }
        let farthest = Some(solver.search.last_stand.farthest);
        if let Some(outcome) = proofs::give_turns(solver, root, Turn { breadth, farthest })? {
            return Ok(outcome);
        }
        skips_values = false;
        depth = breadth.saturating_mul(2);
        breadth = breadth.saturating_mul(4);
    }
}

/// Who wins `root` by its value, with a look for a short proof now and then. It is `None` once the search for the value
/// has more than `depth` positions open.
#[inline]
fn value_turns(solver: &mut Solver, root: Component, depth: usize) -> Result<Option<Outcome>> {
    let by_value = |solver: &mut Solver| {
        let plan = solver.planner.plan(root.instance, &mut solver.rules)?;
        match plan.outcome_by_value_method(root, 0, &mut solver.rules, &solver.tables)? {
            None => Ok(solver.value_within(root, depth)?.map(|value| value.outcome())),
            found => Ok(found),
        }
    };
    let mut ticks = TICKS_PER_OPEN_POSITION.saturating_mul(depth as u64);
    loop {
        // A sweep may lose its work at the end of a turn, so it earns the deepening walk no more of them.
        let earning = if solver.planner.would_sweep(root, &mut solver.rules)? { 0 } else { ticks };
        let turn = if solver.cutoffs.would_deepen(Question::normal(root), earning) { ticks } else { u64::MAX };
        if let Some(ended) = solver.turn(turn, by_value)? {
            return Ok(ended);
        }
        if let Some(outcome) = short_proof(solver, root, ticks)? {
            return Ok(Some(outcome));
        }
        ticks = ticks.saturating_mul(4);
    }
}

/// Who wins `root`, if the deepening walk finds that in the turn that so many `ticks` of other work have earned.
fn short_proof(solver: &mut Solver, root: Component, ticks: u64) -> Result<Option<Outcome>> {
    if solver.rules.evaluator.tuning.pruning == Pruning::Never {
        return Ok(None);
    }
    walks::deepen(solver, Question::normal(root), ticks, of_option)
}
