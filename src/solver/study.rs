//! What a method looks at, to decide whether it suits an instance.

use std::sync::Arc;

use crate::base::{Journal, Result};
use crate::graph::FEW_DIMENSIONS;
use crate::lang::ir::generator::Endings;
use crate::lang::ir::{Routine, Stage};
use crate::lang::value::Type;
use crate::rules::{Evaluator, Instance, specialise};

pub(super) struct Study<'a> {
    pub evaluator: &'a mut Evaluator,
    /// `None` if the states are whole sums.
    pub instance: Option<Arc<Instance>>,
    /// See [`Study::numeric_rule`]. Several methods read it, and it is made once.
    routine: Option<Arc<Routine>>,
}

/// The rule of an instance whose state is a few `nat`s.
pub(super) struct NumericRule {
    pub instance: Arc<Instance>,

    /// Its option generator with no hint in it. The parameters are the state.
    pub routine: Arc<Routine>,
}

impl<'a> Study<'a> {
    pub fn new(evaluator: &'a mut Evaluator, instance: Option<Arc<Instance>>) -> Study<'a> {
        Study { evaluator, instance, routine: None }
    }

    /// The journal of its instance for this `topic`, if there is a cache.
    pub fn journal(&self, topic: &str) -> Result<Option<Journal>> {
        self.instance.as_ref().map_or(Ok(None), |instance| instance.journal(topic, self.evaluator))
    }

    /// How many parameters the state has, if it is that of one game, and they are `nat`s and few enough for a grid.
    pub fn dimensions(&self) -> Option<usize> {
        let game = self.instance.as_ref()?.joint.sole_game()?;
        let mut state = game.state_of(&game.signature.params);
        let count = state.clone().count();
        ((1..=FEW_DIMENSIONS).contains(&count) && state.all(|param| param.ty == Type::Nat)).then_some(count)
    }

    /// As [`Study::numeric_rule`], if the state is one heap.
    pub fn heap_rule(&mut self) -> Result<Option<NumericRule>> {
        if self.dimensions() == Some(1) { self.numeric_rule() } else { Ok(None) }
    }

    /// The rule, for a recogniser to read, if the state has [dimensions](Study::dimensions).
    pub fn numeric_rule(&mut self) -> Result<Option<NumericRule>> {
        let (Some(instance), Some(_)) = (self.instance.clone(), self.dimensions()) else { return Ok(None) };
        let routine = match &self.routine {
            Some(routine) => routine.clone(),
            None => Arc::new(specialise(
                self.evaluator,
                &instance.joint,
                &instance.fixed,
                Stage::Moves,
                Endings::AtTheSource,
            )?),
        };
        self.routine = Some(routine.clone());
        Ok(Some(NumericRule { instance, routine }))
    }
}
