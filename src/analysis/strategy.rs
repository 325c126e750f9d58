//! Which winning moves to recommend, and which move perfect play makes.

use super::analyst::Analyst;
use super::own_tables::{self, TableSet, Visited};
use super::progress::{self, Basis, Candidates, REMOTENESS_TICKS};
use super::proved::{self, Proved, Wanted};
use super::winning::{self, Listing};
use super::{huge_heap, misere_moves};
use crate::base::{Diagnostic, Metered, Result, limits};
use crate::lang::ir::Labels;
use crate::lang::value::Position;
use crate::rules::{Move, Visit, moves};
use crate::solver::{Appraisal, Solver, appraise, appraise_winner, misere, outcomes};
use crate::theory::Outcome;

/// How many moves are compared when one has to be chosen.
const MOST_COMPARED: usize = 10_000;
/// Remoteness needs the winner of every option, so where no value is to be had it is tried only briefly.
const BRIEF_REMOTENESS_TICKS: u64 = REMOTENESS_TICKS / 16;
/// What a value may cost where only the winner is needed: under a second.
const VALUE_TICKS: u64 = 30_000_000;

pub(crate) struct Recommendation {
    pub moves: Vec<Move>,
    pub basis: Basis,
    /// How many moves to a lost position are left out, because they may go round a cycle for ever.
    pub idle: usize,
    /// How many moves may win or not. A value settles them all.
    pub unsettled: usize,
    /// Whether there may be more than are listed.
    pub is_cut: bool,
}

/// What the choices of one game may still spend on remoteness, and on values. Each halves whenever it proves too
/// little, so that a long game does not pay in full at every move.
pub(crate) struct Effort {
    ticks: u64,
    value_ticks: u64,
    visited: Visited,
}

impl Default for Effort {
    fn default() -> Effort {
        Effort { ticks: REMOTENESS_TICKS, value_ticks: VALUE_TICKS, visited: Visited::default() }
    }
}

impl Effort {
    /// The effort for a game from a position with this `appraisal`. Where no value was to be had, little is spent.
    pub fn starting_at(appraisal: &Appraisal) -> Effort {
        match appraisal.value {
            Some(_) => Effort::default(),
            None => Effort { ticks: BRIEF_REMOTENESS_TICKS, value_ticks: VALUE_TICKS / 16, ..Effort::default() },
        }
    }

    /// Notes that moves have been taken back, so that a position which comes again is no sign of a cycle.
    pub fn go_back(&mut self) {
        self.visited = Visited::default();
    }

    /// The winner of a legal position, and its value if that is still worth its cost.
    pub fn appraise(&mut self, solver: &mut Solver, position: &Position) -> Result<Appraisal> {
        let appraisal = appraise_winner(solver, position, self.value_ticks)?;
        if appraisal.value.is_none() {
            self.value_ticks /= 2;
        }
        Ok(appraisal)
    }
}

/// Whether the value of the solved `position` may rest on a `worth`, here or further down.
pub(crate) fn rests_on_worth(solver: &mut Solver, position: &Position) -> Result<bool> {
    if position.parts().iter().all(|part| part.misere_of().is_some()) {
        return Ok(false);
    }
    let resolved = solver.rules.resolve(position)?;
    Ok(solver.rules.rests_on_worth(&resolved))
}

/// Up to `most` winning moves, any of which may be played again and again and the game still ends.
pub(crate) fn recommend(
    analyst: &mut Analyst,
    position: &Position,
    appraisal: &Appraisal,
    most: usize,
) -> Result<Recommendation> {
    own_tables::choose(analyst, position, |analyst, tables| {
        match (tables, &appraisal.value) {
            (TableSet::Usual, _) => {}
            (TableSet::Own, Some(_)) => {
                appraise(&mut analyst.solver, position)?;
            }
            (TableSet::Own, None) => {
                outcomes::outcome(&mut analyst.solver, position)?;
            }
        }
        recommend_when_solved(analyst, position, appraisal, most)
    })
}

fn recommend_when_solved(
    analyst: &mut Analyst,
    position: &Position,
    appraisal: &Appraisal,
    most: usize,
) -> Result<Recommendation> {
    let solver = &mut analyst.solver;
    if misere::formula(solver, position)?.is_some() {
        // It has no cycle, so every winning move makes progress.
        let mut moves = winning::first(solver, position, Listing::Representative, most + 1)?;
        let is_cut = moves.len() > most || misere_moves::skips_moves(solver, position, &moves)?;
        moves.truncate(most);
        return Ok(Recommendation { moves, basis: Basis::Exact, idle: 0, unsettled: 0, is_cut });
    }
    if appraisal.value.is_none() && appraisal.outcome == Outcome::Win {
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
    Ok(Recommendation { moves, basis, idle, unsettled: 0, is_cut })
}

/// The moves that are proved to win. If a search has met a cycle or no end, only those that make progress are kept.
fn recommend_without_values(analyst: &mut Analyst, position: &Position, most: usize) -> Result<Recommendation> {
    let Proved { mut moves, unsettled, is_cut, has_run_out } =
        proved::winning_moves(&mut analyst.solver, position, Wanted::All)?;
    let considered = moves.len();
    let mut basis = Basis::Exact;
    let seen = outcomes::sighting(&mut analyst.solver, position)?;
    if considered > 1 && (seen.has_cycle || seen.has_runaway) {
        let surest = proved::surest(&mut analyst.solver, position, &moves)?;
        let hurrying = match surest {
            Some(_) if has_run_out => None,
            Some(_) => {
                analyst.if_within_reach(BRIEF_REMOTENESS_TICKS, |analyst| hurrying_moves(analyst, position, &moves))?
            }
            None => Some(hurrying_moves(analyst, position, &moves)?),
        };
        moves = hurrying.unwrap_or_else(|| {
            basis = Basis::Sound;
            surest.map(|index| moves[index].clone()).into_iter().collect()
        });
    }
    let idle = considered - moves.len();
    let is_cut = is_cut || unsettled > 0 || moves.len() > most;
    moves.truncate(most);
    Ok(Recommendation { moves, basis, idle, unsettled, is_cut })
}

/// Those of the winning `moves` that lower the remoteness.
fn hurrying_moves(analyst: &mut Analyst, position: &Position, moves: &[Move]) -> Result<Vec<Move>> {
    let own = analyst.lengths.remoteness(&mut analyst.solver, position)?;
    let mut hurrying = Vec::new();
    for found in moves {
        if analyst.lengths.remoteness(&mut analyst.solver, &found.after(position))? < own {
            hurrying.push(found.clone());
        }
    }
    Ok(hurrying)
}

/// A winning move with which play is sure to end, in a position that has no value.
fn sound_move_without_values(analyst: &mut Analyst, position: &Position) -> Result<Option<Move>> {
    let mut moves = proved::winning_moves(&mut analyst.solver, position, Wanted::Any)?.moves;
    match proved::surest(&mut analyst.solver, position, &moves)? {
        Some(index) => Ok(Some(moves.swap_remove(index))),
        None => Ok(recommend_without_values(analyst, position, 1)?.moves.pop()),
    }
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
    if effort.visited.has_gone_round(analyst, position)? {
        return own_tables::afresh(analyst, |analyst| best_move_in_tables(analyst, position, effort));
    }
    own_tables::choose(analyst, position, |analyst, _| best_move_in_tables(analyst, position, effort))
}

fn best_move_in_tables(
    analyst: &mut Analyst,
    position: &Position,
    effort: &mut Effort,
) -> Result<Option<(Move, Basis)>> {
    let outcome = outcomes::outcome(&mut analyst.solver, position)?;
    let mut sound_move = None;
    let mut basis = Basis::Sound;
    let is_within_search = misere::formula(&mut analyst.solver, position)?.map(|formula| formula.is_within_search);
    match outcome {
        Outcome::Draw => return Ok(drawing_move(&mut analyst.solver, position)?.map(|found| (found, Basis::Exact))),
        Outcome::Lose => {}
        Outcome::Win if is_within_search.is_some() => {
            sound_move = winning::first(&mut analyst.solver, position, Listing::Representative, 1)?.pop();
        }
        Outcome::Win => {
            let appraisal = effort.appraise(&mut analyst.solver, position)?;
            if appraisal.value.is_none() {
                sound_move = sound_move_without_values(analyst, position)?;
            } else {
                let most = if any_win_is_sound(&mut analyst.solver, position)? { 1 } else { MOST_COMPARED };
                let recommendation = recommend(analyst, position, &appraisal, most)?;
                sound_move = recommendation.moves.into_iter().next();
                basis = basis.max(recommendation.basis);
            }
        }
    }
    let exact = if basis == Basis::Hint || is_within_search == Some(false) {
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
    Ok(!progress::may_cycle(solver, position)? && !rests_on_worth(solver, position)?)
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
