//! Which winning moves to recommend, and which move perfect play makes.

use super::analyst::Analyst;
use super::huge_heap;
use super::progress::{self, Basis, Candidates, REMOTENESS_TICKS};
use super::winning::{self, Listing};
use crate::base::{Diagnostic, Metered, Result, limits};
use crate::lang::ir::Labels;
use crate::lang::value::Position;
use crate::rules::{Move, Visit, moves};
use crate::solver::{Solver, outcomes};
use crate::theory::Outcome;

/// How many moves are compared when one has to be chosen.
const MOST_COMPARED: usize = 10_000;

pub(crate) struct Recommendation {
    pub moves: Vec<Move>,
    pub basis: Basis,
    /// How many moves to a lost position are left out, because they may go round a cycle for ever.
    pub idle: usize,
    /// Whether there may be more than are listed.
    pub is_cut: bool,
}

/// What the choices of one game may still spend on remoteness. It halves each time that remoteness proves too
/// expensive, so that a long game does not pay in full at every move.
pub(crate) struct Effort {
    ticks: u64,
}

impl Default for Effort {
    fn default() -> Effort {
        Effort { ticks: REMOTENESS_TICKS }
    }
}

/// Whether the value of the solved `position` may rest on a `worth`, here or further down.
pub(crate) fn rests_on_worth(solver: &mut Solver, position: &Position) -> Result<bool> {
    let resolved = solver.rules.resolve(position)?;
    Ok(solver.rules.instances.rests_on_worth(&resolved))
}

/// Up to `most` winning moves, any of which may be played again and again and the game still ends.
pub(crate) fn recommend(analyst: &mut Analyst, position: &Position, most: usize) -> Result<Recommendation> {
    let solver = &mut analyst.solver;
    let appraisal = outcomes::appraise(solver, position)?;
    if appraisal.value.is_none() {
        return recommend_without_values(analyst, position, most);
    }
    let mut moves = winning::first(solver, position, Listing::Representative, most + 1)?;
    if moves.is_empty() && appraisal.outcome == Outcome::Win {
        let message = format!(
            "the hints say that {} is won, but none of its moves wins, so one of them is wrong",
            position.brief()
        );
        return Err(Diagnostic::runtime(message).help("`verify` finds it, and `--no-hints` answers without it"));
    }
    let candidates = if moves.len() > most { Candidates::Some } else { Candidates::All };
    let mut is_cut = candidates == Candidates::Some;
    for found in &moves {
        is_cut = is_cut || huge_heap::repeats_with_the_period(solver, position, found)?;
    }
    moves.truncate(most);

    let mut considered = moves.len();
    let mut basis = Basis::Exact;
    if rests_on_worth(solver, position)? {
        put_lowering_first(solver, position, &mut moves)?;
        basis = Basis::Hint;
    } else if progress::may_cycle(solver, position)? {
        basis = progress::keep_progress(analyst, position, &mut moves, candidates)?;
        if moves.is_empty() && candidates == Candidates::Some {
            // The moves that make progress come later in the list.
            moves = winning::first(&mut analyst.solver, position, Listing::Representative, limits::VALUE_ITEMS)?;
            considered = moves.len();
            basis = progress::keep_progress(analyst, position, &mut moves, Candidates::All)?;
        }
    }
    let idle = considered - moves.len();
    moves.truncate(most);
    Ok(Recommendation { moves, basis, idle, is_cut })
}

/// Ranks come with values. Where those are out of reach, only remoteness shows which of several wins make progress.
fn recommend_without_values(analyst: &mut Analyst, position: &Position, most: usize) -> Result<Recommendation> {
    let mut proved = winning::first(&mut analyst.solver, position, Listing::Provable, most + 1)?;
    proved.truncate(most);
    let considered = proved.len();
    if considered < 2 {
        return Ok(Recommendation { moves: proved, basis: Basis::Exact, idle: 0, is_cut: true });
    }
    let own = analyst.lengths.remoteness(&mut analyst.solver, position)?;
    let mut moves = Vec::new();
    for found in proved {
        if analyst.lengths.remoteness(&mut analyst.solver, &found.after(position))? < own {
            moves.push(found);
        }
    }
    Ok(Recommendation { idle: considered - moves.len(), moves, basis: Basis::Exact, is_cut: true })
}

/// Moves the `moves` that raise the value of their part to the end. The opponent can undo those, as in Nim.
fn put_lowering_first(solver: &mut Solver, position: &Position, moves: &mut Vec<Move>) -> Result<()> {
    let mut raising = Vec::new();
    for found in std::mem::take(moves) {
        let before = solver.value(&position.parts()[found.part].clone().into())?.finite().unwrap_or(u64::MAX);
        if solver.value(&found.left)?.finite() > Some(before) { raising.push(found) } else { moves.push(found) }
    }
    moves.append(&mut raising);
    Ok(())
}

/// The move of perfect play in a legal position that is not over.
pub(crate) fn best_move(
    analyst: &mut Analyst,
    position: &Position,
    effort: &mut Effort,
) -> Result<Option<(Move, Basis)>> {
    let outcome = outcomes::outcome(&mut analyst.solver, position)?;
    let mut sound_move = None;
    let mut basis = Basis::Sound;
    match outcome {
        Outcome::Draw => return Ok(drawing_move(&mut analyst.solver, position)?.map(|found| (found, Basis::Exact))),
        Outcome::Lose => {}
        Outcome::Win => {
            let most = if any_win_is_sound(&mut analyst.solver, position)? { 1 } else { MOST_COMPARED };
            let recommendation = recommend(analyst, position, most)?;
            sound_move = recommendation.moves.into_iter().next();
            basis = basis.max(recommendation.basis);
        }
    }
    let exact = if basis == Basis::Hint {
        None
    } else {
        analyst.if_within_reach(effort.ticks, |analyst| exact_move(analyst, position, outcome))?
    };
    match exact {
        Some(Some(found)) => return Ok(Some((found, Basis::Exact))),
        Some(None) => {}
        None => effort.ticks /= 2,
    }
    if outcome == Outcome::Lose {
        sound_move = huge_heap::opening_moves(&mut analyst.solver, position, Labels::With, 1)?.pop();
    }
    Ok(sound_move.map(|found| (found, basis)))
}

/// With values, and neither a cycle nor a `worth`, every winning move brings the end nearer.
fn any_win_is_sound(solver: &mut Solver, position: &Position) -> Result<bool> {
    Ok(outcomes::appraise(solver, position)?.value.is_some()
        && !progress::may_cycle(solver, position)?
        && !rests_on_worth(solver, position)?)
}

/// The first move that keeps the draw.
fn drawing_move(solver: &mut Solver, position: &Position) -> Result<Option<Move>> {
    let mut chosen = None;
    moves::each(solver, position, Labels::With, &mut |solver, found| {
        if outcomes::outcome(solver, &found.after(position))? != Outcome::Draw {
            return Ok(Visit::Next);
        }
        chosen = Some(found);
        Ok(Visit::Stop)
    })?;
    Ok(chosen)
}

/// The first move that wins soonest, or loses latest.
fn exact_move(analyst: &mut Analyst, position: &Position, outcome: Outcome) -> Result<Option<Move>> {
    let wanted = analyst.lengths.remoteness(&mut analyst.solver, position)?.saturating_sub(1);
    let mut chosen = None;
    let mut choose = |solver: &mut Solver, found: Move| {
        if analyst.lengths.remoteness(solver, &found.after(position))? != wanted {
            return Ok(Visit::Next);
        }
        chosen = Some(found);
        Ok(Visit::Stop)
    };
    match outcome {
        Outcome::Win => winning::each(&mut analyst.solver, position, Listing::Labelled, &mut choose)?,
        Outcome::Lose | Outcome::Draw => moves::each(&mut analyst.solver, position, Labels::With, &mut choose)?,
    };
    Ok(chosen)
}
