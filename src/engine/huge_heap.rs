//! The moves of a heap that is far into a proved period, and has too many to list them all.
//!
//! Past the preperiod the value of a split depends only on its lesser part modulo the period. So the splits whose lesser
//! part is below `start + length` show every value, and those lie near the ends of the [stretches] of the rule's loops.
//!
//! [stretches]: crate::lang::ir::shape::Stretches

use std::collections::BTreeSet;

use super::moves::Visitor;
use super::routines::Purpose;
use super::{Engine, Move, Visit};
use crate::base::Result;
use crate::lang::value::{Part, Position, Value};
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

impl Engine {
    /// The size of the legal `part`, if its state is one number.
    pub(super) fn heap_size(&self, part: &Part) -> Option<i64> {
        let mut state = self.program.game(part.game.id)?.select(false, &part.args);
        match (state.next(), state.next()) {
            (Some(&Value::Int(size)), None) => Some(size),
            _ => None,
        }
    }

    /// `None` unless the legal `part` is a huge heap whose period has been proved.
    pub(super) fn huge_heap(&mut self, part: &Part) -> Result<Option<HugeHeap>> {
        let Some(size) = self.heap_size(part).filter(|&size| size >= LEAST_HUGE_HEAP) else { return Ok(None) };
        let Some((heaps, _)) = self.heaps(part)? else { return Ok(None) };
        let Some(period) = heaps.sweep.period() else { return Ok(None) };
        let rounds = period.start + period.length + 2 * heaps.sweep.rule.from + SPARE_ROUNDS;
        if size <= 4 * rounds as i64 {
            return Ok(None);
        }
        let windows = Value::list(heaps.stretches.windows(size, rounds).into_iter().map(Value::from));
        Ok(Some(HugeHeap { size, period, windows }))
    }

    fn each_windowed_move(&mut self, part: &Part, heap: &HugeHeap, visit: &mut Visitor) -> Result<Visit> {
        self.each_move_by(part, Purpose::WindowedListing, Some(&heap.windows), &mut |engine, found| {
            if found.dropped.is_some() { Ok(Visit::Next) } else { visit(engine, found) }
        })
    }

    /// The first `most` moves, which must be few. The loops of a huge heap may pass through very many rounds before
    /// their guards let a move through, and those are skipped.
    pub(super) fn opening_moves(&mut self, position: &Position, labelled: bool, most: usize) -> Result<Vec<Move>> {
        let mut moves = Vec::new();
        for (index, part) in position.parts().iter().enumerate() {
            let mut keep = |_: &mut Engine, found: Move| {
                moves.push(Move { part: index, ..found });
                Ok(if moves.len() < most { Visit::Next } else { Visit::Stop })
            };
            let last = match self.huge_heap(part)? {
                Some(heap) => self.each_windowed_move(part, &heap, &mut keep)?,
                None => self.each_move(&part.clone().into(), labelled, &mut keep)?,
            };
            if last == Visit::Stop {
                break;
            }
        }
        Ok(moves)
    }

    /// The sizes of the heaps of an option, ascending.
    fn heap_sizes(&self, option: &Position) -> Vec<i64> {
        let mut sizes: Vec<i64> = option.parts().iter().filter_map(|part| self.heap_size(part)).collect();
        sizes.sort_unstable();
        sizes
    }

    /// Visits the moves of the huge `heap` at `part` to the value `wanted`: all of them, but for splits that only
    /// repeat an earlier one by whole periods.
    pub(super) fn each_huge_move_to(
        &mut self,
        part: &Part,
        heap: &HugeHeap,
        wanted: Nimber,
        visit: &mut Visitor,
    ) -> Result<Visit> {
        let mut seen = BTreeSet::new();
        let last = self.each_windowed_move(part, heap, &mut |engine, found| {
            if engine.value(&found.left)?.finite() != Some(wanted) {
                return Ok(Visit::Next);
            }
            seen.insert(engine.heap_sizes(&found.left));
            visit(engine, found)
        })?;
        if last == Visit::Stop || self.predicted_options(part, heap, wanted)?.is_subset(&seen) {
            return Ok(last);
        }
        // The windows have missed an option that the sweep knows of, so only the whole list can be trusted.
        self.each_move(&part.clone().into(), true, &mut |engine, found| {
            let is_new = !seen.contains(&engine.heap_sizes(&found.left));
            if is_new && engine.value(&found.left)?.finite() == Some(wanted) {
                visit(engine, found)
            } else {
                Ok(Visit::Next)
            }
        })
    }

    /// The options of value `wanted` that the rule's shape gives, up to one period of each kind of split.
    fn predicted_options(&mut self, part: &Part, heap: &HugeHeap, wanted: Nimber) -> Result<BTreeSet<Vec<i64>>> {
        let mut predicted = BTreeSet::new();
        let Some((heaps, budget)) = self.heaps(part)? else { return Ok(predicted) };
        let sweep = &heaps.sweep;
        for option in sweep.rule.options(heap.size, (heap.period.start + heap.period.length) as i64) {
            budget.tick(8)?;
            let values = option.iter().filter_map(|&size| sweep.known(size as usize));
            if values.fold(0, |total, value| total ^ value) == wanted {
                predicted.insert(option);
            }
        }
        Ok(predicted)
    }

    /// Whether `found` splits a huge heap of `position` into two periodic ones. If so, a move to the same value comes
    /// again with every period.
    pub(super) fn repeats_with_the_period(&mut self, position: &Position, found: &Move) -> Result<bool> {
        if found.left.parts().len() != 2 {
            return Ok(false);
        }
        let Some(heap) = self.huge_heap(&position.parts()[found.part])? else { return Ok(false) };
        let lesser = self.heap_sizes(&found.left)[0];
        let Some((heaps, _)) = self.heaps(&position.parts()[found.part])? else { return Ok(false) };
        Ok(!heaps.sweep.rule.breaks.is_empty() && lesser >= heap.period.start as i64)
    }
}
