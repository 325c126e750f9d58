//! Subtraction and take-and-break games: one sweep from the small heaps up, which ends once a period is proved.

use crate::base::{Metered, Result, Tuning};
use crate::graph::Component;
use crate::lang::ir::Game;
use crate::lang::ir::shape::{self, Geometry, HeapReading, Obstacle, ShapeReading, Stretches};
use crate::lang::value::Value;
use crate::rules::legality::first_fault;
use crate::rules::{Evaluator, Rules};
use crate::solve::{HeapSweep, NoShortcuts, PeriodicSweep, Search, Tables};
use crate::solver::audit::{ShapeClaim, audit};
use crate::solver::method::{Method, Offer, ValueMethod};
use crate::solver::study::{NumericRule, Study};
use crate::theory::{GrundyValue, Nimber};

/// What the heaps below the start of a rule may cost.
const SMALL_HEAPS_TICKS: u64 = 300_000_000;
/// A subtraction game with so many takes in a row is left to the method of lines, where they cost as much as one.
const WIDE_RUN: u64 = 128;

pub(crate) struct TakeAndBreak {
    pub sweep: HeapSweep,
    pub stretches: Stretches,
    /// No heap from this one on lies on a cycle. The general search values the smaller ones, since a strategy that
    /// really ends the game needs the order in which it labels their cycles.
    acyclic_from: u64,
}

fn hindered(reason: String) -> Offer {
    let rewrite = "let each move take a fixed number of stones, and perhaps split the rest in every way, \
        as in `for i in 0..n - 2 -> g(i) + g(n - 2 - i)`";
    Offer::Hindered { reason, rewrite }
}

pub(in crate::solver) fn offer(study: &mut Study) -> Result<Offer> {
    let rule = if study.dimensions() == Some(1) { study.numeric_rule()? } else { None };
    let Some(NumericRule { instance, game, routine }) = rule else {
        return Ok(Offer::Unsuited("its state is not one `nat`"));
    };
    if let ShapeReading::Shape(Geometry::Runs(runs)) = shape::geometry(&routine, &study.evaluator.budget)?
        && runs.iter().any(|run| (WIDE_RUN..u32::MAX.into()).contains(&(run.farthest - run.nearest)))
    {
        return Ok(Offer::Unsuited("it takes from ranges that are too wide to list"));
    }
    let HeapReading { rule, stretches } = match shape::heap_rule(&routine, &study.evaluator.budget)? {
        ShapeReading::Shape(reading) => reading,
        ShapeReading::Refused(_) if routine.body.has_growing_loop() && !routine.body.emits_sums() => {
            return Ok(Offer::Unsuited("it neither splits nor takes from a fixed list"));
        }
        ShapeReading::Refused(Obstacle(reason)) => return Ok(hindered(reason)),
    };
    if let Some(Obstacle(reason)) = audit(study.evaluator, &game, &instance.fixed, &routine, ShapeClaim::Heap(&rule))? {
        return Ok(hindered(reason));
    }
    if let Some(SmallHeaps { values, acyclic_from }) = small_heaps(study.evaluator, &game, &instance.fixed, rule.from)?
        && let Some(sweep) = HeapSweep::new(rule, &values)
    {
        return Ok(Offer::Values(Box::new(TakeAndBreak { sweep, stretches, acyclic_from })));
    }
    Ok(hindered("its small heaps do not all have small finite values that are quick to find".to_owned()))
}

/// The heaps that the shape of a rule does not cover.
struct SmallHeaps {
    values: Vec<Nimber>,
    /// See [`TakeAndBreak::acyclic_from`]. Every cycle passes through a small heap, so their search has met them all.
    acyclic_from: u64,
}

/// Values the heaps below `count` by the definition, if they all have finite values that are quick to find.
fn small_heaps(evaluator: &Evaluator, game: &Game, fixed: &[Value], count: usize) -> Result<Option<SmallHeaps>> {
    // This may be called in the middle of a search, so it has rules and tables of its own.
    let mut rules = Rules::new(evaluator.sibling(evaluator.budget.clone(), Tuning { plain: true, ..evaluator.tuning }));
    match rules.optional(SMALL_HEAPS_TICKS, |rules| search_small_heaps(rules, game, fixed, count)) {
        Ok(found) => Ok(found.flatten()),
        Err(error) if error.is_stop() => Err(error),
        // The error may be in a heap that no question will reach.
        Err(_) => Ok(None),
    }
}

fn search_small_heaps(rules: &mut Rules, game: &Game, fixed: &[Value], count: usize) -> Result<Option<SmallHeaps>> {
    let mut search = Search::new();
    let mut tables = Tables::default();
    // An illegal heap is no option of any other, so the 0 that stands for it is never read.
    let mut values = vec![0; count];
    let mut own_instance = None;
    for (heap, slot) in (0..).zip(&mut values) {
        let position = game.part(fixed, &[heap])?.into();
        if first_fault(&mut rules.evaluator, &position)?.is_some() {
            continue;
        }
        // With no hint, a part of a game is exactly one component.
        let component = rules.resolve(&position)?.components[0];
        own_instance = Some(component.instance);
        let value = match tables.value(component) {
            None => search.solve(component, usize::MAX, rules, &mut NoShortcuts, &mut tables)?,
            known => known,
        };
        let Some(GrundyValue::Finite(value)) = value else { return Ok(None) };
        *slot = value;
    }
    let on_cycles = tables.on_cycles().iter().filter(|component| Some(component.instance) == own_instance);
    let largest = on_cycles.filter_map(|component| component.key.as_natural()).max();
    Ok(Some(SmallHeaps { values, acyclic_from: largest.map_or(0, |heap| heap as u64 + 1) }))
}

impl Method for TakeAndBreak {
    fn bytes_held(&self) -> usize {
        self.sweep.bytes_held()
    }
}

impl ValueMethod for TakeAndBreak {
    fn describe(&self, _: &str) -> Option<String> {
        let text = match self.sweep.technique() {
            Some(technique) => format!("a take-and-break game, by {technique}"),
            None => "a subtraction game".to_owned(),
        };
        Some(text + &self.sweep.proof_in_words())
    }

    fn value(&mut self, component: Component, rules: &mut Rules, _: &Tables) -> Result<Option<Nimber>> {
        match component.key.as_natural() {
            Some(heap) if heap as u64 >= self.acyclic_from => self.sweep.value(heap as u64, rules.budget()),
            _ => Ok(None),
        }
    }

    fn known(&self, state: &[i64]) -> Option<Nimber> {
        self.sweep.known(u64::try_from(*state.first()?).ok()?)
    }

    fn periodic_sweep(&mut self) -> Option<&mut dyn PeriodicSweep> {
        Some(&mut self.sweep)
    }

    fn has_cycles(&self) -> bool {
        self.acyclic_from > 0
    }
}
