//! Misère play of one heap of a subtraction game. No move splits it, so its values are a sweep like any other, in
//! which a heap with no move is worth 1.

use hashbrown::HashMap;

use super::subtraction::Subtraction;
use crate::base::{InstanceId, Metered, Result};
use crate::graph::Component;
use crate::lang::ir::shape::{self, Geometry, ShapeReading};
use crate::lang::value::{Part, Value};
use crate::rules::Rules;
use crate::solve::{PeriodicSweep, SubtractionSweep, Tables};
use crate::solver::audit::{ShapeClaim, audit};
use crate::solver::method::{Method, Offer, ValueMethod};
use crate::solver::study::{NumericRule, Study};
use crate::theory::subtraction::{SubtractionRule, Terms};
use crate::theory::{Convention, Nimber, Outcome};

/// The search of a smaller heap is over before its rule could be read.
const LEAST_HEAP: u64 = 48;

/// The method of the instance whose states are whole sums in misère play.
#[derive(Default)]
pub(in crate::solver) struct MisereHeaps {
    /// By the instance of the heap's own game. One that has not the shape has `None`.
    sweeps: HashMap<InstanceId, Option<Subtraction>>,
}

pub(in crate::solver) fn offer(study: &mut Study) -> Result<Offer> {
    Ok(match study.instance {
        Some(_) => Offer::Unsuited("it is not played in misère"),
        None => Offer::Values(Box::<MisereHeaps>::default()),
    })
}

/// The sweeps of an instance in misère play, if it is a subtraction game.
fn read(study: &mut Study) -> Result<Option<Subtraction>> {
    let Some(numeric) = study.heap_rule()? else { return Ok(None) };
    let NumericRule { instance, routine } = &numeric;
    if !routine.body.emits_sums()
        && let ShapeReading::Shape(Geometry::Runs(runs)) = shape::geometry(routine, &study.evaluator.budget)?
        && audit(study.evaluator, &instance.joint, &instance.fixed, routine, ShapeClaim::Runs(&runs))?.is_none()
    {
        return Ok(Some(Subtraction::new(
            "a subtraction game",
            SubtractionRule::of_runs(&runs),
            vec![],
            Convention::Misere,
            None,
            study,
        )?));
    }
    Subtraction::read(study, &numeric, Convention::Misere, |rule| rule.fixed.iter().all(|sum| sum.len() <= 1))
}

/// The size of `part`, if its state is one natural number.
pub(in crate::solver) fn heap_size(part: &Part, rules: &Rules) -> Option<u64> {
    let mut state = rules.evaluator.program.game(part.game.id)?.state_of(&part.args);
    if let (Some(&Value::Int(size)), None) = (state.next(), state.next()) { size.try_into().ok() } else { None }
}

impl MisereHeaps {
    /// The sweeps of the game of the legal `part`, if that is a subtraction game.
    fn of_game(&mut self, part: &Part, rules: &mut Rules) -> Result<Option<&mut Subtraction>> {
        let Some(id) = rules.instance_of(part)? else { return Ok(None) };
        let Rules { evaluator, instances, .. } = rules;
        if !self.sweeps.contains_key(&id) {
            self.sweeps.insert(id, read(&mut Study::new(evaluator, instances.get(id).cloned()))?);
        }
        Ok(self.sweeps.get_mut(&id).and_then(Option::as_mut))
    }

    /// The sweep of these `terms` for the game of the legal `part`, if that is a subtraction game.
    pub fn sweep(&mut self, part: &Part, terms: Terms, rules: &mut Rules) -> Result<Option<&mut SubtractionSweep>> {
        Ok(self.of_game(part, rules)?.map(|sweeps| sweeps.sweep(terms)))
    }

    /// The sweeps and the heap, if `component` is one large heap of a subtraction game.
    fn of_component(&mut self, component: Component, rules: &mut Rules) -> Result<Option<(&mut Subtraction, u64)>> {
        let Some(part) = rules.instances.lone_in_misere(component) else { return Ok(None) };
        let Some(size) = heap_size(part, rules).filter(|&size| size >= LEAST_HEAP) else { return Ok(None) };
        Ok(self.of_game(&part.clone(), rules)?.map(|sweeps| (sweeps, size)))
    }
}

impl Method for MisereHeaps {
    fn bytes_held(&self) -> usize {
        self.sweeps.values().flatten().map(Subtraction::bytes_held).sum()
    }
}

impl ValueMethod for MisereHeaps {
    fn describe(&self, _: &str) -> Option<String> {
        None
    }

    fn describe_at(&mut self, component: Component, rules: &mut Rules) -> Result<Option<String>> {
        let described = self.of_component(component, rules)?.and_then(|(sweeps, _)| sweeps.describe(""));
        Ok(described.map(|text| format!("misère play of {text}")))
    }

    fn value(&mut self, component: Component, rules: &mut Rules, _: &Tables) -> Result<Option<Nimber>> {
        let Some((sweeps, heap)) = self.of_component(component, rules)? else { return Ok(None) };
        sweeps.sweep(Terms::Values).value(heap, rules.budget())
    }

    fn outcome(&mut self, root: Component, heap: Nimber, rules: &mut Rules, _: &Tables) -> Result<Option<Outcome>> {
        match self.of_component(root, rules)? {
            Some((sweeps, size)) if heap == 0 => sweeps.winner(size, rules.budget()),
            _ => Ok(None),
        }
    }

    fn would_sweep(&mut self, root: Component, rules: &mut Rules) -> Result<bool> {
        Ok(self.of_component(root, rules)?.is_some())
    }
}
