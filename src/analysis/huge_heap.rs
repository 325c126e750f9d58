//! The moves of a heap that is far into a proved period, and has too many to list them all.
//!
//! Past the preperiod the value of a split depends only on its lesser part modulo the period. So the splits whose
//! lesser part is below `start + length` show every value, and those lie near the ends of the [stretches] of the rule's
//! loops.
//!
//! [stretches]: crate::lang::ir::shape::Stretches

use std::collections::BTreeSet;

use crate::base::Result;
use crate::lang::ir::Labels;
use crate::lang::ir::shape::Stretches;
use crate::lang::value::{Part, Position, Value};
use crate::rules::moves::{self, Visitor};
use crate::rules::{Move, Visit};
use crate::solver::Solver;
use crate::solver::periods::ProvedHeap;
use crate::theory::Nimber;
use crate::theory::period::Period;

/// A smaller heap has its moves listed in full.
const LEAST_HUGE_HEAP: i64 = 1_000_000;
/// Rounds beyond those that show every value, so that a list that is cut is still a long one.
const SPARE_ROUNDS: usize = 2_000;

pub(super) struct HugeHeap {
    size: i64,
    /// The index of that size among the numbers of its state.
    place: usize,
    period: Period,
    has_splits: bool,
    stretches: Stretches,
    /// How many rounds to visit at each place of a loop.
    rounds: usize,
}

impl HugeHeap {
    /// The ranges of loop counters to visit, as a list of pairs. They reach the heaps of the `landmark` sizes too.
    fn windows(&self, landmarks: &[i64]) -> Value {
        Value::list(self.stretches.windows(self.size, self.rounds, landmarks).into_iter().map(Value::from))
    }

    /// The sizes of the heaps of an `option` of this heap at `part`, ascending.
    fn sizes(&self, solver: &mut Solver, part: &Part, option: &Position) -> Result<Vec<i64>> {
        solver.heap_sizes(part, self.place, option).map(ascending)
    }
}

fn ascending(mut sizes: Vec<i64>) -> Vec<i64> {
    sizes.sort_unstable();
    sizes
}

/// `None` unless the legal `part` is a huge heap whose period has been proved.
pub(super) fn huge_heap(solver: &mut Solver, part: &Part) -> Result<Option<HugeHeap>> {
    if !part.args.iter().any(|arg| matches!(arg, Value::Int(LEAST_HUGE_HEAP..))) {
        return Ok(None);
    }
    let heap =
        solver.with_proved_heap(part, |ProvedHeap { place, period, from, has_splits, stretches, .. }, size| {
            let rounds = period.start + period.length + 2 * from + SPARE_ROUNDS;
            HugeHeap { size, place, period, has_splits, stretches: stretches.clone(), rounds }
        })?;
    Ok(heap.filter(|heap| heap.size >= LEAST_HUGE_HEAP.max(4 * heap.rounds as i64 + 1)))
}

/// The first `most` moves, which must be few. The loops of a huge heap may pass through very many rounds before
/// their guards let a move through, and those are skipped.
pub(super) fn opening_moves(
    solver: &mut Solver,
    position: &Position,
    labels: Labels,
    most: usize,
) -> Result<Vec<Move>> {
    let mut moves = Vec::new();
    for (index, part) in position.parts().iter().enumerate() {
        let mut keep = |_: &mut Solver, found: Move| moves::keep(&mut moves, Move { part: index, ..found }, most);
        let last = match huge_heap(solver, part)? {
            Some(heap) => moves::each_within_windows(solver, part, &heap.windows(&[]), &mut keep)?,
            None => moves::each(solver, &part.clone().into(), labels, &mut keep)?,
        };
        if last == Visit::Stop {
            break;
        }
    }
    Ok(moves)
}

/// Visits the moves of the huge `heap` at `part` to the value `wanted`: all of them, but for splits that only
/// repeat an earlier one by whole periods.
pub(super) fn each_move_to(
    solver: &mut Solver,
    part: &Part,
    heap: &HugeHeap,
    wanted: Nimber,
    visit: &mut Visitor<Solver>,
) -> Result<Visit> {
    let predicted = solver.with_proved_heap(part, |proved, _| (proved.options_of_value)(wanted))?.unwrap_or_default();
    // With a gain, the few heaps of one value may lie anywhere in a loop.
    let landmarks = if heap.period.gain > 0 { predicted.concat() } else { vec![] };
    let mut seen = BTreeSet::new();
    let last = moves::each_within_windows(solver, part, &heap.windows(&landmarks), &mut |solver, found| {
        if solver.value(&found.left)?.finite() != Some(wanted) {
            return Ok(Visit::Next);
        }
        seen.insert(heap.sizes(solver, part, &found.left)?);
        visit(solver, found)
    })?;
    if last == Visit::Stop || predicted.into_iter().all(|option| seen.contains(&ascending(option))) {
        return Ok(last);
    }
    // The windows have missed an option that the sweep knows of, so only the whole list can be trusted.
    moves::each(solver, &part.clone().into(), Labels::With, &mut |solver, found| {
        let is_new = !seen.contains(&heap.sizes(solver, part, &found.left)?);
        if is_new && solver.value(&found.left)?.finite() == Some(wanted) {
            visit(solver, found)
        } else {
            Ok(Visit::Next)
        }
    })
}

/// Whether `found` splits a huge heap of `position` into two periodic ones. If so, a move to the same value comes
/// again with every period.
pub(super) fn repeats_with_the_period(solver: &mut Solver, position: &Position, found: &Move) -> Result<bool> {
    if found.left.parts().len() != 2 {
        return Ok(false);
    }
    let part = &position.parts()[found.part];
    let Some(heap) = huge_heap(solver, part)? else { return Ok(false) };
    let lesser = heap.sizes(solver, part, &found.left)?.first().copied();
    Ok(heap.has_splits && lesser >= Some(heap.period.start as i64))
}
