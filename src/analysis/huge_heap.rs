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
use crate::lang::value::{Part, Position, Value};
use crate::rules::moves::{self, Visitor};
use crate::rules::{Move, Visit};
use crate::solve::PeriodicSweep;
use crate::solver::Solver;
use crate::theory::Nimber;
use crate::theory::period::Period;

/// A smaller heap has its moves listed in full.
const LEAST_HUGE_HEAP: i64 = 1_000_000;
/// Rounds beyond those that show every value, so that a list that is cut is still a long one.
const SPARE_ROUNDS: usize = 2_000;

pub(super) struct HugeHeap {
    size: i64,
    period: Period,
    /// The ranges of loop counters to visit, as a list of pairs.
    windows: Value,
}

/// The size of the legal `part`, if its state is one number.
fn heap_size(solver: &Solver, part: &Part) -> Option<i64> {
    let mut state = solver.rules.evaluator.program.game(part.game.id)?.state_of(&part.args);
    match (state.next(), state.next()) {
        (Some(&Value::Int(size)), None) => Some(size),
        _ => None,
    }
}

/// `None` unless the legal `part` is a huge heap whose period has been proved.
pub(super) fn huge_heap(solver: &mut Solver, part: &Part) -> Result<Option<HugeHeap>> {
    let Some(size) = heap_size(solver, part).filter(|&size| size >= LEAST_HUGE_HEAP) else { return Ok(None) };
    let Some((method, _)) = solver.take_and_break(part)? else { return Ok(None) };
    let Some(period) = method.sweep.period() else { return Ok(None) };
    let rounds = period.start + period.length + 2 * method.sweep.rule.from + SPARE_ROUNDS;
    if size <= 4 * rounds as i64 {
        return Ok(None);
    }
    let windows = Value::list(method.stretches.windows(size, rounds).into_iter().map(Value::from));
    Ok(Some(HugeHeap { size, period, windows }))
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
            Some(heap) => moves::each_within_windows(solver, part, &heap.windows, &mut keep)?,
            None => moves::each(solver, &part.clone().into(), labels, &mut keep)?,
        };
        if last == Visit::Stop {
            break;
        }
    }
    Ok(moves)
}

/// The sizes of the heaps of an option, ascending.
fn heap_sizes(solver: &Solver, option: &Position) -> Vec<i64> {
    let mut sizes: Vec<i64> = option.parts().iter().filter_map(|part| heap_size(solver, part)).collect();
    sizes.sort_unstable();
    sizes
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
    let mut seen = BTreeSet::new();
    let last = moves::each_within_windows(solver, part, &heap.windows, &mut |solver, found| {
        if solver.value(&found.left)?.finite() != Some(wanted) {
            return Ok(Visit::Next);
        }
        seen.insert(heap_sizes(solver, &found.left));
        visit(solver, found)
    })?;
    if last == Visit::Stop || predicted_options(solver, part, heap, wanted)?.is_subset(&seen) {
        return Ok(last);
    }
    // The windows have missed an option that the sweep knows of, so only the whole list can be trusted.
    moves::each(solver, &part.clone().into(), Labels::With, &mut |solver, found| {
        let is_new = !seen.contains(&heap_sizes(solver, &found.left));
        if is_new && solver.value(&found.left)?.finite() == Some(wanted) {
            visit(solver, found)
        } else {
            Ok(Visit::Next)
        }
    })
}

/// The options of value `wanted` that the rule's shape gives, up to one period of each kind of split.
fn predicted_options(solver: &mut Solver, part: &Part, heap: &HugeHeap, wanted: Nimber) -> Result<BTreeSet<Vec<i64>>> {
    let mut predicted = BTreeSet::new();
    let Some((method, budget)) = solver.take_and_break(part)? else { return Ok(predicted) };
    let sweep = &method.sweep;
    for option in sweep.rule.options(heap.size, (heap.period.start + heap.period.length) as i64) {
        budget.tick(8)?;
        let values = option.iter().filter_map(|&size| sweep.known(size as u64));
        if values.fold(0, |total, value| total ^ value) == wanted {
            predicted.insert(option);
        }
    }
    Ok(predicted)
}

/// Whether `found` splits a huge heap of `position` into two periodic ones. If so, a move to the same value comes
/// again with every period.
pub(super) fn repeats_with_the_period(solver: &mut Solver, position: &Position, found: &Move) -> Result<bool> {
    if found.left.parts().len() != 2 {
        return Ok(false);
    }
    let Some(heap) = huge_heap(solver, &position.parts()[found.part])? else { return Ok(false) };
    let lesser = heap_sizes(solver, &found.left)[0];
    let Some((method, _)) = solver.take_and_break(&position.parts()[found.part])? else { return Ok(false) };
    Ok(!method.sweep.rule.breaks.is_empty() && lesser >= heap.period.start as i64)
}
