//! The heaps that are too small for the shape of a rule, which get their values from the definition.

use crate::base::{Metered, Result, Tuning};
use crate::lang::value::Part;
use crate::rules::legality::first_fault;
use crate::rules::{Evaluator, Rules};
use crate::solve::{NoShortcuts, Search, Tables};
use crate::theory::GrundyValue;

const MOST_TICKS: u64 = 300_000_000;

pub(super) const REFUSAL: &str = "its small heaps do not all have small finite values that are quick to find";

pub(super) struct SmallHeaps {
    /// An illegal heap is no option of any other, so the 0 that stands for it is never read.
    pub values: Vec<u32>,
    /// Whether the search has met a cycle. Every cycle passes through a small heap, so it has met them all.
    pub has_cycles: bool,
    /// If the state is one number: the first from which no heap lies on a cycle.
    pub acyclic_from: u64,
}

/// Values the `heaps` by the general search with no hint, if they all have finite values that are quick to find.
pub(super) fn small_heaps(
    evaluator: &Evaluator,
    heaps: impl Iterator<Item = Result<Part>>,
) -> Result<Option<SmallHeaps>> {
    // This may be called in the middle of a search, so it has rules and tables of its own.
    let mut rules = Rules::new(evaluator.sibling(evaluator.budget.apart(), Tuning { plain: true, ..evaluator.tuning }));
    match rules.optional(MOST_TICKS, |rules| search(rules, heaps)) {
        Ok(found) => Ok(found.flatten()),
        Err(error) if error.is_stop() => Err(error),
        // The error may be in a heap that no question will reach.
        Err(_) => Ok(None),
    }
}

fn search(rules: &mut Rules, heaps: impl Iterator<Item = Result<Part>>) -> Result<Option<SmallHeaps>> {
    let mut search = Search::new();
    let mut tables = Tables::default();
    let mut values = Vec::new();
    let mut own_instance = None;
    for heap in heaps {
        let position = heap?.into();
        if first_fault(&mut rules.evaluator, &position)?.is_some() {
            values.push(0);
            continue;
        }
        // With no hint, a part of a game is exactly one component.
        let component = rules.resolve(&position)?.components[0];
        own_instance = Some(component.instance);
        let value = match tables.value(component) {
            None => search.solve(component, usize::MAX, rules, &mut NoShortcuts, &mut tables)?,
            known => known,
        };
        let Some(value) = value.as_ref().and_then(GrundyValue::finite).and_then(|value| value.try_into().ok()) else {
            return Ok(None);
        };
        values.push(value);
    }
    let on_cycles = tables.on_cycles().iter().filter(|component| Some(component.instance) == own_instance);
    let largest = on_cycles.filter_map(|component| component.key.as_natural()).max();
    Ok(Some(SmallHeaps {
        values,
        has_cycles: tables.has_cycles(),
        acyclic_from: largest.map_or(0, |heap| heap as u64 + 1),
    }))
}
