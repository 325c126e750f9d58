//! The take-and-break rules of the games that have been met in misère play.

use std::sync::Arc;

use hashbrown::HashMap;

use crate::base::{InstanceId, Result};
use crate::lang::ir::shape::{self, HeapReading, ShapeReading};
use crate::rules::Rules;
use crate::solver::audit::{ShapeClaim, audit};
use crate::solver::study::{NumericRule, Study};

/// By instance. One that has not the shape has `None`.
#[derive(Default)]
pub(super) struct HeapRules(HashMap<InstanceId, Option<Arc<HeapReading>>>);

impl HeapRules {
    pub fn of(&mut self, rules: &mut Rules, id: InstanceId) -> Result<Option<Arc<HeapReading>>> {
        if let Some(known) = self.0.get(&id) {
            return Ok(known.clone());
        }
        let study = &mut Study::new(&mut rules.evaluator, rules.instances.get(id).cloned());
        let reading = if study.evaluator.tuning.plain { None } else { read(study)?.map(Arc::new) };
        self.0.insert(id, reading.clone());
        Ok(reading)
    }
}

fn read(study: &mut Study) -> Result<Option<HeapReading>> {
    let Some(NumericRule { instance, routine }) = study.heap_rule()? else { return Ok(None) };
    let ShapeReading::Shape(reading) = shape::heap_rule(&routine, &study.evaluator.budget)? else { return Ok(None) };
    let obstacle = audit(study.evaluator, &instance.joint, &instance.fixed, &routine, ShapeClaim::Heap(&reading.rule))?;
    Ok(obstacle.is_none().then_some(reading))
}
