//! The Grundy value of a whole position, which for misère play may come from its theory.

use super::misere;
use super::values::Solver;
use crate::base::{Metered, Result};
use crate::lang::value::{Part, Position};
use crate::theory::GrundyValue;

/// What the theory may spend on the value of a part of a sum, before the general search has the whole.
const TICKS_PER_MISERE_PART: u64 = 30_000_000;

impl Solver {
    /// The value of a legal position.
    pub fn value(&mut self, position: &Position) -> Result<GrundyValue> {
        match misere::suited(self, position)? {
            Some(sum) => misere::value(self, (position, sum), |solver| solver.searched_value(position)),
            None => {
                let simpler = self.with_misere_parts_valued(position)?;
                self.searched_value(simpler.as_ref().unwrap_or(position))
            }
        }
    }

    /// The legal `sum` with a Nim heap for each `misere(…)` among its parts that the theory can value, if there is one.
    pub(super) fn with_misere_parts_valued(&mut self, sum: &Position) -> Result<Option<Position>> {
        if sum.is_single() || sum.parts().iter().all(|part| part.misere_of().is_none()) {
            return Ok(None);
        }
        let mut simpler = None;
        for (index, part) in sum.parts().iter().enumerate() {
            let alone = part.clone().into();
            if let Some(inner) = misere::suited(self, &alone)?
                && let Some(Some(GrundyValue::Finite(value))) =
                    self.if_within_reach(TICKS_PER_MISERE_PART, |solver| misere::value_by_theory(solver, inner))?
            {
                self.rules.asked.note(&alone);
                simpler = Some(simpler.as_ref().unwrap_or(sum).replacing(index, &Part::star(value as i64).into()));
            }
        }
        Ok(simpler)
    }
}
