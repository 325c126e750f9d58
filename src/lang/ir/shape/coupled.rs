//! Recognises coupled games: rules over one heap and a few other numbers that stay small, such as the tag of a joint
//! game.
//!
//! Those other numbers are the *kind* of the heap. Each kind is read by itself, with its numbers as constants.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;

use super::heap::{LargeHeapReading, as_small};
use super::large_heap::{SymbolicOption, SymbolicOptions, Threshold};
use super::linear::{COUNTER, Linear, LinearRange};
use super::reading::{Obstacle, ShapeReading, metered};
use super::stretches::Stretches;
use crate::base::{Budget, Result};
use crate::lang::ir::Routine;
use crate::theory::coupled::{KindHeap, KindRule, KindSplit, KindTake, Rest};

/// The kinds that have been met, in their order.
pub(crate) struct Kinds {
    /// The index of the heap among the numbers of a state.
    pub place: usize,
    /// The state of an empty heap of each kind.
    pub empty_heaps: IndexSet<Vec<i64>>,
}

pub(crate) struct KindReading {
    pub rule: KindRule,
    pub from: usize,
    pub stretches: Stretches,
}

impl Kinds {
    pub fn state(&self, heap: KindHeap<i64>) -> Vec<i64> {
        let mut state = self.empty_heaps[heap.kind].clone();
        state[self.place] = heap.size;
        state
    }

    /// The heap that a `state` is, if its kind has been met.
    pub fn heap(&self, state: &[i64]) -> Option<KindHeap<i64>> {
        let is_alike =
            |empty: &Vec<i64>| (0..state.len()).all(|index| index == self.place || state[index] == empty[index]);
        Some(KindHeap { kind: self.empty_heaps.iter().position(is_alike)?, size: state[self.place] })
    }

    /// Reads the rule of one kind from a `routine` in which its numbers are constants, and adds the kinds that it leads
    /// to.
    pub fn read(&mut self, routine: &Routine, budget: &Budget) -> Result<ShapeReading<KindReading>> {
        metered(budget, |steps| {
            let heap = &routine.params[self.place];
            let classify = |options, heap, threshold: &mut Threshold| self.classify(options, heap, threshold);
            let (LargeHeapReading { from, stretches }, [even, odd]) =
                LargeHeapReading::of(routine, heap, steps, classify)?;
            if even == odd { Ok(KindReading { rule: even, from, stretches }) } else { Err(Obstacle::parities()) }
        })
    }

    /// The parts of an `option`, by ascending kinds, unless a kind depends on the heap.
    fn parts(&mut self, option: &SymbolicOption) -> Option<Vec<KindHeap<Linear>>> {
        let mut parts = Vec::new();
        for state in option.parts.chunks(self.empty_heaps[0].len()) {
            let number =
                |(index, &form)| if index == self.place { Some(0) } else { as_small(form).map(|small| small as i64) };
            let empty = state.iter().enumerate().map(number).collect::<Option<_>>()?;
            parts.push(KindHeap { kind: self.empty_heaps.insert_full(empty).0, size: state[self.place] });
        }
        parts.sort_by_key(|part| part.kind);
        Some(parts)
    }

    fn classify(
        &mut self,
        options: SymbolicOptions,
        heap: Linear,
        threshold: &mut Threshold,
    ) -> Result<KindRule, Obstacle> {
        let mut takes = BTreeSet::new();
        // The sizes that the first part of a split can have, by the amount that is taken and the kinds of the two.
        let mut sizes: BTreeMap<(usize, [usize; 2]), Vec<LinearRange>> = BTreeMap::new();
        for (option, span) in options {
            let parts = self
                .parts(&option)
                .ok_or_else(|| Obstacle::at(&span, "has a second number that grows with the heap"))?;
            if let Some(take) = as_take(&parts, heap, threshold) {
                takes.insert(take);
            } else if let [left, right] = parts[..]
                && left.size.terms[COUNTER].abs() <= 1
                && let Some(taken) = as_small(heap - left.size - right.size)
            {
                let ranges = sizes.entry((taken, [left.kind, right.kind])).or_default();
                ranges.push(LinearRange::swept(left.size, option.counter));
                if left.kind == right.kind {
                    ranges.push(LinearRange::swept(right.size, option.counter));
                }
            } else {
                return Err(Obstacle::at(&span, "neither takes a bounded number of stones nor splits what is left"));
            }
        }

        let mut splits = Vec::new();
        for ((taken, kinds), ranges) in sizes {
            let least = threshold.union(ranges).and_then(|LinearRange { first, last }| {
                let sizes = [as_small(first)?, as_small(heap.plus(-(taken as i128)) - last)?];
                Some([0, 1].map(|side| KindHeap { kind: kinds[side], size: sizes[side] }))
            });
            splits.push(KindSplit {
                taken,
                least: least.ok_or_else(|| Obstacle("it allows only some of the splits".to_owned()))?,
            });
        }
        Ok(KindRule { takes: takes.into_iter().collect(), splits })
    }
}

/// Reads `parts` that all have fixed sizes, but for at most one that is `heap` or a little less.
fn as_take(parts: &[KindHeap<Linear>], heap: Linear, threshold: &mut Threshold) -> Option<KindTake> {
    let mut take = KindTake { rest: None, beside: vec![] };
    for &KindHeap { kind, size } in parts {
        match as_small(size) {
            Some(size) => take.beside.push(KindHeap { kind, size }),
            None if take.rest.is_none() => take.rest = Some(Rest { kind, taken: as_small(heap - size)? }),
            None => return None,
        }
    }
    take.beside.sort_unstable();
    // The heaps beside must be among the small ones, which are valued before the rule is used.
    for heap in &take.beside {
        threshold.raise_to(heap.size as i128 / 2 + 1);
    }
    Some(take)
}
