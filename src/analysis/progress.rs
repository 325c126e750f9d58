//! Which winning moves really end a game that has cycles.
//!
//! A move that leaves its strongly connected set can never be undone, and one that lowers the remoteness comes
//! nearer to the end. Where remoteness is too expensive, the order in which Smith's rule has labelled the positions
//! serves, as Fraenkel's counter does. Whatever the loser plays, some reply leaves parts that were labelled before
//! those that they replace. So the winner ends the game by keeping the ranks of the parts least, compared from the
//! greatest down.

use std::cmp::Ordering;

use super::analyst::Analyst;
use crate::base::{Cause, InstanceId, Metered, Result};
use crate::lang::value::Position;
use crate::rules::{Evaluates, Move};
use crate::solve::Rank;
use crate::solver::Solver;
use crate::syntax::ast::HintKind;

/// What a choice by remoteness may cost: a few tenths of a second.
pub(super) const REMOTENESS_TICKS: u64 = 30_000_000;

/// What a recommendation rests on, from the strongest ground to the weakest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Basis {
    /// The winner hurries and the loser delays.
    Exact,
    /// Remoteness was too expensive, so the move is sound but need not be the quickest or the slowest.
    Sound,
    /// A `worth` gives no measure of progress, so that play ends rests on the order of the moves.
    Hint,
}

/// Which of a position's winning moves are being chosen from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Candidates {
    All,
    Some,
}

/// What one move does to the ranks. Each list has its greatest first, and leaves out the parts that lie on no cycle.
struct RankChange {
    before: Vec<Rank>,
    after: Vec<Rank>,
    /// Whether the part that is moved in has a finite value. An infinite one lies on a cycle, but has no rank.
    is_finite: bool,
}

fn greatest_first(mut ranks: Vec<Rank>) -> Vec<Rank> {
    ranks.sort_unstable_by(|a, b| b.cmp(a));
    ranks
}

impl RankChange {
    fn can_never_be_undone(&self) -> bool {
        let sets = |ranks: &[Rank]| ranks.iter().map(|rank| rank.strong_set).collect::<Vec<_>>();
        let leaves_its_set = self.before.is_empty() || sets(&self.after) < sets(&self.before);
        // The target of a winning move is finite, so with no rank it lies on no cycle.
        self.after.is_empty() || self.is_finite && leaves_its_set
    }

    /// Compares the whole positions that two moves leave. Each keeps the part that the other moves in.
    fn compare(&self, other: &RankChange) -> Ordering {
        let left = |own: &RankChange, other: &RankChange| greatest_first([&own.after[..], &other.before].concat());
        left(self, other).cmp(&left(other, self))
    }
}

/// The instances that play from the solved `position` may come to, ascending.
fn instances_reached(solver: &mut Solver, position: &Position) -> Result<Vec<InstanceId>> {
    let resolved = solver.rules.resolve(position)?;
    Ok(solver.rules.instances.reached_from(&resolved))
}

/// Whether play from the solved `position` may come round a cycle.
pub(super) fn may_cycle(solver: &mut Solver, position: &Position) -> Result<bool> {
    if solver.tables.has_cycles() {
        return Ok(true);
    }
    // A method may have met cycles in a search of its own.
    Ok(solver.any_method_has_cycles()
        && instances_reached(solver, position)?.into_iter().any(|id| solver.method_has_cycles(id)))
}

/// Keeps those of the winning `moves` that make progress. The least in rank is sure to do so only among all of them.
pub(super) fn keep_progress(
    analyst: &mut Analyst,
    position: &Position,
    moves: &mut Vec<Move>,
    candidates: Candidates,
) -> Result<Basis> {
    let changes = match unhinted_rank_changes(analyst, position, moves)? {
        Some(changes) => changes,
        None => rank_changes(&mut analyst.solver, position, moves)?,
    };
    let (mut kept, doubtful): (Vec<usize>, Vec<usize>) =
        (0..moves.len()).partition(|&index| changes[index].can_never_be_undone());
    let hurrying = analyst.optional(REMOTENESS_TICKS, |Analyst { solver, lengths, .. }| {
        let mut hurrying = Vec::new();
        for &index in &doubtful {
            if lengths.remoteness(solver, position)? > lengths.remoteness(solver, &moves[index].after(position))? {
                hurrying.push(index);
            }
        }
        Ok(hurrying)
    })?;
    let basis = if hurrying.is_some() { Basis::Exact } else { Basis::Sound };
    match hurrying {
        Some(hurrying) => kept.extend(hurrying),
        None if kept.is_empty() && candidates == Candidates::All => {
            kept.extend(doubtful.into_iter().min_by(|&a, &b| changes[a].compare(&changes[b])));
        }
        None => {}
    }
    kept.sort_unstable();
    *moves = kept.into_iter().map(|index| moves[index].clone()).collect();
    Ok(basis)
}

fn ranks(solver: &mut Solver, position: &Position) -> Result<Vec<Rank>> {
    let stage = solver.evaluator().stage_without_worth();
    let components = solver.rules.resolve_from(position, stage)?.components;
    Ok(greatest_first(components.into_iter().filter_map(|component| solver.tables.rank(component)).collect()))
}

fn rank_changes(solver: &mut Solver, position: &Position, moves: &[Move]) -> Result<Vec<RankChange>> {
    let change = |found: &Move| {
        let part = position.parts()[found.part].clone().into();
        let is_finite = solver.value(&part)?.finite().is_some();
        Ok(RankChange { before: ranks(solver, &part)?, after: ranks(solver, &found.left)?, is_finite })
    };
    moves.iter().map(change).collect()
}

/// Whether a `same as` may hide a cycle in the instances that are `reached`. It can send a position on one to its like
/// elsewhere, so that a move seems to leave the cycle while the players go round it.
fn may_hide_a_cycle(solver: &Solver, reached: &[InstanceId]) -> bool {
    let mut instances = reached.iter().filter_map(|&id| solver.rules.instances.get(id));
    if !solver.rules.evaluator.tuning.uses_hints()
        || !instances.any(|instance| instance.joint.has_hint(HintKind::SameAs))
    {
        return false;
    }
    reached.iter().any(|&id| solver.method_has_cycles(id))
        || solver.tables.on_cycles().iter().any(|component| reached.binary_search(&component.instance).is_ok())
}

/// The changes in the game as it is played, if hints may give other ones and it can be solved without them.
fn unhinted_rank_changes(
    analyst: &mut Analyst,
    position: &Position,
    moves: &[Move],
) -> Result<Option<Vec<RankChange>>> {
    let Analyst { solver, needing_hints, .. } = analyst;
    let reached = instances_reached(solver, position)?;
    if !may_hide_a_cycle(solver, &reached) || reached.iter().all(|id| needing_hints.contains(id)) {
        return Ok(None);
    }
    // The solver keeps its instances apart by whether they use hints, so nothing that it holds has to go.
    solver.evaluator().tuning.hints = false;
    let changes = solver.optional(REMOTENESS_TICKS, |solver| rank_changes(solver, position, moves));
    solver.evaluator().tuning.hints = true;
    match changes {
        Ok(Some(changes)) => Ok(Some(changes)),
        Err(error) if error.cause() != Cause::Overflow => Err(error),
        Ok(None) | Err(_) => {
            needing_hints.extend(reached);
            Ok(None)
        }
    }
}
