//! Recognises rules over one heap that never split it: each move takes a bounded amount, or leaves a bounded heap, or
//! is one of a tail that reaches every heap between those.

use std::collections::BTreeSet;

use super::heap::{LargeHeapReading, as_small, as_take};
use super::large_heap::{SymbolicOptions, Threshold};
use super::linear::{COUNTER, Linear, LinearRange};
use super::reading::{Obstacle, ShapeReading, metered};
use super::stretches::Stretches;
use crate::base::{Budget, Result};
use crate::lang::ir::Routine;
use crate::theory::rule::HeapRule;
use crate::theory::subtraction::{SubtractionRule, Tail};

/// The rule that `routine`, over one `nat`, follows for all large heaps.
pub(crate) fn subtraction_rule(
    routine: &Routine,
    budget: &Budget,
) -> Result<ShapeReading<(SubtractionRule, Stretches)>> {
    metered(budget, |steps| {
        let (reading, [even, odd]) = LargeHeapReading::of(routine, &routine.params[0], steps, classify)?;
        if even != odd {
            return Err(Obstacle::parities());
        }
        Ok((SubtractionRule { from: reading.from, ..even }, reading.stretches))
    })
}

fn classify(options: SymbolicOptions, heap: Linear, threshold: &mut Threshold) -> Result<SubtractionRule, Obstacle> {
    let mut takes = BTreeSet::new();
    let mut reached = Vec::new();
    for (option, span) in options {
        match (as_take(&option, heap, threshold), &option.parts[..]) {
            (Some(take), _) => {
                takes.insert(take);
            }
            (None, &[part]) if part.terms[COUNTER].abs() <= 1 => reached.push(LinearRange::swept(part, option.counter)),
            (None, _) => return Err(Obstacle::at(&span, "does not lead to consecutive heaps")),
        }
    }
    let bounded = HeapRule { from: 0, takes: takes.into_iter().collect(), breaks: vec![] };
    let rule = SubtractionRule::of_heap_rule(&bounded).ok_or_else(|| Obstacle("its moves split it".to_owned()))?;
    if reached.is_empty() {
        return Ok(rule);
    }
    let tail = threshold.union(reached).and_then(|LinearRange { first, last }| {
        Some(Tail { least_left: as_small(first)?, least_taken: as_small(heap - last).filter(|&taken| taken > 0)? })
    });
    let tail = tail
        .ok_or_else(|| Obstacle("its moves reach neither a bounded number of heaps nor all but so many".to_owned()))?;
    Ok(SubtractionRule { tail: Some(tail), ..rule })
}
