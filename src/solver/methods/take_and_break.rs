//! Subtraction and take-and-break games: one sweep from the small heaps up, which ends once a period is proved.

use super::subtraction::{self, is_beyond_values, outcome_by, winners_in_words};
use crate::base::{Journal, Metered, Result, SequenceJournal};
use crate::graph::Component;
use crate::lang::ir::shape::{self, Geometry, HeapReading, Obstacle, ShapeReading, Stretches};
use crate::rules::Rules;
use crate::solve::{HeapSweep, PeriodicSweep, SubtractionSweep, Tables};
use crate::solver::audit::{ShapeClaim, audit};
use crate::solver::method::{Method, Offer, ProvedHeap, ValueMethod};
use crate::solver::small_heaps::{self, SmallHeaps, small_heaps};
use crate::solver::study::{NumericRule, Study};
use crate::theory::subtraction::{SubtractionRule, Terms};
use crate::theory::{Convention, Nimber, Outcome};

/// A subtraction game with so many takes in a row is left to the method of lines, where they cost as much as one.
const WIDE_RUN: u64 = 128;

struct TakeAndBreak {
    sweep: HeapSweep,
    /// It is made when it is first wanted.
    winners: Option<SubtractionSweep>,
    journal_of_winners: Option<Journal>,
    stretches: Stretches,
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
    let Some(NumericRule { instance, routine }) = study.heap_rule()? else {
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
    if let Some(Obstacle(reason)) =
        audit(study.evaluator, &instance.joint, &instance.fixed, &routine, ShapeClaim::Heap(&rule))?
    {
        return Ok(hindered(reason));
    }
    let heaps = (0..rule.from as i64).map(|heap| instance.joint.part_of_numbers(&instance.fixed, &[heap]));
    if let Some(SmallHeaps { values, acyclic_from, .. }) = small_heaps(study.evaluator, heaps)?
        && let Some(mut sweep) = HeapSweep::new(rule, &values)
    {
        sweep.journal = SequenceJournal::new(study.journal("take and break")?);
        let journal_of_winners = if sweep.rule.breaks.is_empty() { study.journal(subtraction::TOPIC)? } else { None };
        return Ok(Offer::Values(Box::new(TakeAndBreak {
            sweep,
            winners: None,
            journal_of_winners,
            stretches,
            acyclic_from,
        })));
    }
    Ok(hindered(small_heaps::REFUSAL.to_owned()))
}

impl TakeAndBreak {
    /// The sweep of its winners alone, if it is a subtraction game.
    fn winners(&mut self) -> Option<&mut SubtractionSweep> {
        if self.winners.is_none() {
            let rule = SubtractionRule::of_heap_rule(&self.sweep.rule)?;
            let first: Vec<u32> =
                (0..rule.from).filter_map(|heap| self.sweep.swept(heap)).map(|value| value as u32).collect();
            let winners = SubtractionSweep::new(rule, &first, Convention::Normal, Terms::Winners);
            self.winners = Some(winners.kept_in(self.journal_of_winners.as_ref(), Terms::Winners));
        }
        self.winners.as_mut()
    }
}

impl Method for TakeAndBreak {
    fn bytes_held(&self) -> usize {
        self.sweep.bytes_held() + self.winners.as_ref().map_or(0, SubtractionSweep::bytes_held)
    }
}

impl ValueMethod for TakeAndBreak {
    fn describe(&self, _: &str) -> Option<String> {
        let text = match self.sweep.technique() {
            Some(technique) => format!("a take-and-break game, by {technique}"),
            None => "a subtraction game".to_owned(),
        };
        Some(text + &self.sweep.proof_in_words() + &winners_in_words(self.winners.as_ref()))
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

    fn outcome(&mut self, root: Component, heap: Nimber, rules: &mut Rules, _: &Tables) -> Result<Option<Outcome>> {
        let Some(size) = root.key.as_natural().filter(|_| heap == 0 && self.sweep.rule.breaks.is_empty()) else {
            return Ok(None);
        };
        if !is_beyond_values(size as u64, &mut self.sweep, rules.budget())? {
            return Ok(None);
        }
        self.winners().map_or(Ok(None), |winners| outcome_by(winners, size as u64, rules.budget()))
    }

    fn periodic_sweep(&mut self, terms: Terms) -> Option<&mut dyn PeriodicSweep> {
        if terms == Terms::Winners && self.winners().is_some() {
            return self.winners.as_mut().map(|winners| winners as _);
        }
        Some(&mut self.sweep)
    }

    fn proved_heap(&self, state: &[i64]) -> Option<ProvedHeap<'_>> {
        let (sweep, size) = (&self.sweep, state[0]);
        let period = sweep.period()?;
        let options_of_value = move |wanted| {
            sweep
                .rule
                .options(size, (period.start + period.length) as i64)
                .filter(|option| sweep.value_of_sum(option) == wanted)
                .collect()
        };
        Some(ProvedHeap {
            place: 0,
            period,
            from: sweep.rule.from,
            has_splits: !sweep.rule.breaks.is_empty(),
            stretches: &self.stretches,
            options_of_value: Box::new(options_of_value),
        })
    }

    fn has_cycles(&self) -> bool {
        self.acyclic_from > 0
    }
}
