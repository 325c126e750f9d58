//! The winning moves of a position that has no value: those that can be proved to win, in a time that is fair.
//!
//! The moves take turns, each four times as long as before, so that none waits on one whose search runs away.

use super::endings::is_over;
use crate::base::{ErrorKind, Metered, Result};
use crate::lang::ir::Labels;
use crate::lang::value::Position;
use crate::rules::{Move, Visit, moves};
use crate::solve::cutoff::ProofRank;
use crate::solver::{Solver, outcomes};
use crate::theory::Outcome;

/// No more moves than this are searched.
const MOST_SEARCHED: usize = 100_000;
const FIRST_TURN_TICKS: u64 = 50_000;
/// Once one move is proved, the others get this long in all, or so many times as long as the command has taken so far.
const FINITE_GAME_TICKS: u64 = 150_000_000;
const TIMES_THE_WORK_SO_FAR: u64 = 8;
/// They get only this long if play seems to go on for ever.
const ENDLESS_GAME_TICKS: u64 = 4_000_000;

/// How many of the winning moves are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    /// Those that are known, or else the first to be proved.
    Any,
    All,
}

pub(super) struct Proved {
    /// In written order.
    pub moves: Vec<Move>,
    /// How many moves are neither proved to win nor proved not to.
    pub unsettled: usize,
    /// Whether the position has further moves, which were not looked at.
    pub is_cut: bool,
    /// Whether a limit has ended the work.
    pub has_run_out: bool,
}

/// The moves of one position, each with its place in written order.
#[derive(Default)]
struct Sorted {
    winning: Vec<(usize, Move)>,
    open: Vec<(usize, Move)>,
    /// How many moves no further turn could settle.
    hopeless: usize,
}

impl Sorted {
    fn add(&mut self, numbered: (usize, Move), outcome: Option<Outcome>) {
        match outcome {
            Some(Outcome::Lose) => self.winning.push(numbered),
            Some(Outcome::Win | Outcome::Draw) => {}
            None if self.open.len() < MOST_SEARCHED => self.open.push(numbered),
            None => self.hopeless += 1,
        }
    }
}

/// The moves that are proved to win the legal `position`, which is won.
pub(super) fn winning_moves(solver: &mut Solver, position: &Position, wanted: Wanted) -> Result<Proved> {
    let mut sorted = Sorted::default();
    let mut count = 0;
    let last = moves::each(solver, position, Labels::With, &mut |solver, found| {
        if count >= MOST_SEARCHED && !sorted.winning.is_empty() {
            return Ok(Visit::Stop);
        }
        let after = found.after(position);
        let outcome = match outcomes::known(solver, &after)? {
            None if is_over(solver, &after)? => Some(outcomes::outcome(solver, &after)?),
            known => known,
        };
        sorted.add((count, found), outcome);
        count += 1;
        Ok(Visit::Next)
    })?;

    let has_run_out = match search_by_turns(solver, position, wanted, &mut sorted) {
        Err(error) if error.kind() == ErrorKind::Limit && !sorted.winning.is_empty() => true,
        other => other.map(|()| false)?,
    };
    sorted.winning.sort_by_key(|&(place, _)| place);
    Ok(Proved {
        unsettled: sorted.open.len() + sorted.hopeless,
        moves: sorted.winning.into_iter().map(|(_, found)| found).collect(),
        is_cut: last == Visit::Stop,
        has_run_out,
    })
}

/// Settles open moves, until none is left or enough has been done. After an error those that are not settled are open.
fn search_by_turns(solver: &mut Solver, position: &Position, wanted: Wanted, sorted: &mut Sorted) -> Result<()> {
    let started = solver.budget().ticks();
    let ticks_left = |solver: &mut Solver| {
        let fair = match wanted {
            Wanted::Any => 0,
            Wanted::All if outcomes::sighting(solver, position)?.has_runaway => ENDLESS_GAME_TICKS,
            Wanted::All => FINITE_GAME_TICKS.max(started.saturating_mul(TIMES_THE_WORK_SO_FAR)),
        };
        Ok(fair.saturating_sub(solver.budget().ticks() - started))
    };
    let mut ticks = FIRST_TURN_TICKS;
    while !sorted.open.is_empty() {
        let mut waiting = std::mem::take(&mut sorted.open).into_iter();
        while let Some(numbered) = waiting.next() {
            let turn =
                if sorted.winning.is_empty() { Ok(ticks) } else { ticks_left(solver).map(|left| left.min(ticks)) };
            let after = numbered.1.after(position);
            let ended = match turn {
                Err(error) => Err(error),
                Ok(0) => Ok(()),
                Ok(turn) => match solver.turn(turn, |solver| outcomes::outcome(solver, &after)) {
                    Ok(outcome) => {
                        sorted.add(numbered, outcome);
                        continue;
                    }
                    // A search can meet a limit of its own, as one does that has no proof.
                    Err(error) if error.kind() == ErrorKind::Limit && solver.budget().check_limits().is_ok() => {
                        sorted.hopeless += 1;
                        continue;
                    }
                    Err(error) => Err(error),
                },
            };
            sorted.open.extend([numbered].into_iter().chain(waiting));
            return ended;
        }
        ticks = ticks.saturating_mul(4);
    }
    Ok(())
}

/// Of the winning `moves` that are known in `position`, one with which play is sure to end, if the proofs show one.
///
/// The cut-off search ranks the lost positions in the order of their proofs, so the least in rank makes progress. One
/// that is over comes before them all.
pub(super) fn surest(solver: &mut Solver, position: &Position, moves: &[Move]) -> Result<Option<usize>> {
    let mut least: Option<(ProofRank, usize)> = None;
    for (index, found) in moves.iter().enumerate() {
        let after = found.after(position);
        if is_over(solver, &after)? {
            return Ok(Some(index));
        }
        // A position with no rank was proved by other means, and cannot be compared.
        let Some(rank) = outcomes::proof_rank(solver, &after)? else { return Ok(None) };
        least = Some(least.map_or((rank, index), |least| least.min((rank, index))));
    }
    Ok(least.map(|(_, index)| index))
}
