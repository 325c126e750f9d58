//! The value of a position together with its winner, or the winner alone where the value is out of reach.

use super::growth::{is_runaway, runs_away};
use super::misere;
use super::outcomes::{self, of_component};
use super::proofs::{Appraisal, BESIDE_A_VALUE, Wanted, appraise_sum, prove};
use super::sums::{lone_component, sum_value_within};
use super::values::{DEEP, Solver, VERY_DEEP};
use crate::base::{ErrorKind, Metered, Result};
use crate::lang::value::Position;
use crate::theory::{GrundyValue, Outcome};

/// A value that takes no longer than this comes too soon for its winner to be worth a search of its own.
const QUICK_VALUE_TICKS: u64 = 4_000_000;
/// A value costs a few times as much as a winner that has taken the whole of a game with cycles.
const VALUE_PER_CYCLIC_WINNER: u64 = 4;
const TICKS_PER_OPEN_POSITION: u64 = 10;
/// So much of the work on each misère value is not counted, so that any number of cheap ones can be found.
const FREE_MISERE_VALUE_TICKS: u64 = 100_000;

/// The value of a legal position, or only its outcome if that has a short proof and the value is out of reach.
pub(crate) fn appraise(solver: &mut Solver, position: &Position) -> Result<Appraisal> {
    if has_turn(solver, position) {
        return appraise_turn(solver, position);
    }
    if let Some(appraisal) = appraise_misere(solver, position, u64::MAX)? {
        return Ok(appraisal);
    }
    if let Some(simpler) = solver.with_misere_parts_valued(position)? {
        return appraise_sum(solver, &simpler, Wanted::Value);
    }
    let Some(component) = lone_component(solver, position)? else {
        return appraise_sum(solver, position, Wanted::Value);
    };
    solver.prepare(component)?;
    let runaway = match solver.value_within(component, VERY_DEEP) {
        Ok(Some(value)) => return Ok(value.into()),
        Ok(None) => None,
        Err(error) if is_runaway(&error) => Some(error),
        Err(error) => return Err(error),
    };
    let outcome = prove(solver, component, BESIDE_A_VALUE)?;
    let value = match runaway {
        Some(error) => Err(error),
        None => solver.component_value(component),
    };
    match (value, outcome) {
        (Ok(value), _) => Ok(value.into()),
        (Err(error), Some(outcome)) if is_runaway(&error) || error.kind() == ErrorKind::Limit => Ok(outcome.into()),
        (Err(error), None) if is_runaway(&error) => of_component(solver, component).map(Appraisal::from),
        (Err(error), _) => Err(error),
    }
}

/// The winner of a legal position, and its value too if that takes no more than so many `ticks`, or than the winner.
pub(crate) fn appraise_winner(solver: &mut Solver, position: &Position, ticks: u64) -> Result<Appraisal> {
    if has_turn(solver, position) {
        return appraise_turn(solver, position);
    }
    if let Some(appraisal) = appraise_misere(solver, position, ticks)? {
        return Ok(appraisal);
    }
    let simpler = solver.with_misere_parts_valued(position)?;
    let position = simpler.as_ref().unwrap_or(position);
    let started = solver.budget().ticks();
    let outcome = outcomes::outcome(solver, position)?;
    let factor = if outcomes::sighting(solver, position)?.has_cycle { VALUE_PER_CYCLIC_WINNER } else { 1 };
    let earned = (solver.budget().ticks() - started).saturating_mul(factor);
    let depth = VERY_DEEP.max(usize::try_from(earned / TICKS_PER_OPEN_POSITION).unwrap_or(usize::MAX));
    match solver.optional(ticks.max(earned), |solver| value_unless_endless(solver, position, depth)) {
        Ok(Some(Some(value))) => Ok(value.into()),
        Err(error) if !is_runaway(&error) && error.kind() != ErrorKind::Limit => Err(error),
        Ok(_) | Err(_) => Ok(outcome.into()),
    }
}

/// Who wins the legal `position`, if it is played in misère and the theory has taken it on.
fn misere_winner(solver: &mut Solver, position: &Position) -> Result<Option<Outcome>> {
    let Some(sum) = misere::suited(solver, position)? else { return Ok(None) };
    let outcome = outcomes::outcome(solver, position)?;
    Ok(misere::has_listed(solver, sum)?.then_some(outcome))
}

/// As [`misere_winner`], with the value too if that takes no more than so many `ticks`. The value may need an infinite
/// quotient where the winner does not, so each that is missed leaves the command far less for the next.
fn appraise_misere(solver: &mut Solver, position: &Position, ticks: u64) -> Result<Option<Appraisal>> {
    let Some(outcome) = misere_winner(solver, position)? else { return Ok(None) };
    if outcome == Outcome::Lose {
        return Ok(Some(GrundyValue::Finite(0).into()));
    }
    let mut ticks = ticks.min(solver.misere_value_ticks);
    if solver.misere_value_ticks == u64::MAX && ticks == u64::MAX {
        return solver.value(position).map(|value| Some(value.into()));
    }
    if misere::is_beyond_search(solver, position)? {
        ticks = ticks.min(QUICK_VALUE_TICKS);
    }
    let started = solver.budget().ticks();
    let value = if ticks == 0 { None } else { solver.if_within_reach(ticks, |solver| solver.value(position))? };
    let cost = (solver.budget().ticks() - started).saturating_sub(FREE_MISERE_VALUE_TICKS);
    solver.misere_value_ticks =
        if value.is_some() { solver.misere_value_ticks.saturating_sub(cost) } else { ticks / 64 };
    Ok(Some(value.map_or(outcome.into(), Appraisal::from)))
}

/// Whether `position` is a partizan one with a player to move, whose winner need not come from its Grundy value.
fn has_turn(solver: &Solver, position: &Position) -> bool {
    !solver.rules.evaluator.tuning.plain && position.turn_in_play().is_some_and(|(_, inner)| inner.is_partizan())
}

/// The winner of a position with a turn. It cannot be a part of a sum, so it gets its Grundy value only if that is
/// cheap.
fn appraise_turn(solver: &mut Solver, position: &Position) -> Result<Appraisal> {
    let outcome = outcomes::outcome(solver, position)?;
    if solver.turn_value_ticks == 0 {
        return Ok(outcome.into());
    }
    let started = solver.budget().ticks();
    let value =
        solver.if_within_reach(solver.turn_value_ticks, |solver| value_unless_endless(solver, position, VERY_DEEP));
    solver.turn_value_ticks = solver.turn_value_ticks.saturating_sub(solver.budget().ticks() - started);
    match value {
        Ok(Some(Some(value))) => Ok(value.into()),
        Err(error) if error.is_stop() => Err(error),
        Ok(_) | Err(_) => Ok(outcome.into()),
    }
}

/// As [`sum_value_within`], and also `None` as soon as the search seems to run away.
fn value_unless_endless(solver: &mut Solver, position: &Position, depth: usize) -> Result<Option<GrundyValue>> {
    for root in solver.rules.resolve(position)?.components {
        solver.prepare(root)?;
        let has_run_away = solver.runaways.contains(&root.instance);
        if solver.value_within(root, if has_run_away { DEEP / 16 } else { DEEP })?.is_some() {
            continue;
        }
        let last = solver.search.last_stand.latest.last().copied().unwrap_or(root);
        if has_run_away || runs_away(root, last, &mut solver.rules)? {
            solver.note_runaway(root.instance);
            return Ok(None);
        }
    }
    sum_value_within(solver, position, depth)
}

/// The winner of a legal position, if that is found well before its value. The two searches take turns, the winner's
/// half as long, so this adds half to the cost of the value at the most.
pub(crate) fn early_winner(solver: &mut Solver, position: &Position) -> Result<Option<Outcome>> {
    if solver.rules.evaluator.tuning.plain || has_turn(solver, position) {
        return Ok(None);
    }
    if let Some(outcome) = misere_winner(solver, position)? {
        let is_quick = outcome == Outcome::Lose
            || misere::is_beyond_search(solver, position)?
            || solver.if_within_reach(QUICK_VALUE_TICKS, |solver| solver.value(position))?.is_some();
        return Ok((!is_quick).then_some(outcome));
    }
    let simpler = solver.with_misere_parts_valued(position)?;
    let position = simpler.as_ref().unwrap_or(position);
    let mut ticks = QUICK_VALUE_TICKS;
    loop {
        let is_deep = match solver.turn(ticks, |solver| sum_value_within(solver, position, DEEP)) {
            Ok(Some(Some(_))) => return Ok(None),
            Ok(Some(None)) => true,
            Ok(None) => false,
            Err(error) if is_runaway(&error) => return Ok(None),
            Err(error) => return Err(error),
        };
        let winner = match solver.turn(ticks / 2, |solver| outcomes::outcome(solver, position)) {
            Err(error) if error.kind() != ErrorKind::Interrupted && solver.budget().check_limits().is_ok() => {
                return Ok(None);
            }
            other => other?,
        };
        // A search that is deep loses its work at the end of a turn, and so does a sweep.
        let mut is_swept = true;
        for component in solver.rules.resolve(position)?.components {
            is_swept = is_swept && solver.planner.would_sweep(component, &mut solver.rules)?;
        }
        if winner.is_some() || is_deep || is_swept {
            return Ok(winner);
        }
        ticks = ticks.saturating_mul(2);
    }
}
