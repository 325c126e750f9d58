//! Games whose options are runs along lines toward the origin, such as Nim and Wythoff's game.

use super::subtraction::Subtraction;
use crate::base::{Metered, Result};
use crate::graph::{Component, FEW_DIMENSIONS, Packing};
use crate::lang::ir::shape::{self, Geometry, Obstacle, ShapeReading};
use crate::rules::Rules;
use crate::solve::{LineSweep, Tables};
use crate::solver::audit::{ShapeClaim, audit};
use crate::solver::method::{Method, Offer, ValueMethod};
use crate::solver::study::{NumericRule, Study};
use crate::theory::subtraction::SubtractionRule;
use crate::theory::{Convention, Nimber};

const DESCRIPTION: &str = "runs along lines, with the set of values on each line in place of its moves";
/// A run that starts farther out than this has as many lost states on each line, which slows a sieve.
const NEAREST_FOR_A_SIEVE: u64 = 4;

struct Lines {
    sweep: LineSweep,
    packing: Packing,
    is_slower_than_a_sieve: bool,
}

fn hindered(reason: String) -> Offer {
    let rewrite = "write each move as an unbroken run along one line, \
        as in `for k in 1..a -> g(a - k, b - 2 * k)`";
    Offer::Hindered { reason, rewrite }
}

pub(in crate::solver) fn offer(study: &mut Study) -> Result<Offer> {
    let Some(NumericRule { instance, routine }) = study.numeric_rule()? else {
        return Ok(Offer::Unsuited("its state is not one to four `nat`s"));
    };
    if routine.body.emits_sums() {
        return Ok(Offer::Unsuited("its moves split it"));
    }
    let runs = match shape::geometry(&routine, &study.evaluator.budget)? {
        ShapeReading::Shape(Geometry::Runs(runs)) => runs,
        ShapeReading::Shape(Geometry::Steps(_)) => return Ok(Offer::Unsuited("its moves are single steps")),
        // The method of windows takes all that this one would, and says what is in its way.
        ShapeReading::Refused(_) if routine.params.len() == 1 => {
            return Ok(Offer::Unsuited("its moves are not runs with fixed ends"));
        }
        ShapeReading::Refused(Obstacle(reason)) => return Ok(hindered(reason)),
    };
    Ok(match audit(study.evaluator, &instance.joint, &instance.fixed, &routine, ShapeClaim::Runs(&runs))? {
        Some(Obstacle(reason)) => hindered(reason),
        None if routine.params.len() == 1 => Offer::Values(Box::new(Subtraction::new(
            DESCRIPTION,
            SubtractionRule::of_runs(&runs),
            vec![],
            Convention::Normal,
            None,
            study,
        )?)),
        None => Offer::Values(Box::new(Lines {
            is_slower_than_a_sieve: runs.iter().all(|run| run.nearest <= NEAREST_FOR_A_SIEVE),
            sweep: LineSweep::new(runs, study.journal("lines")?),
            packing: instance.codec.packing,
        })),
    })
}

impl Method for Lines {
    fn bytes_held(&self) -> usize {
        self.sweep.bytes_held()
    }
}

impl ValueMethod for Lines {
    fn describe(&self, _: &str) -> Option<String> {
        Some(DESCRIPTION.to_owned())
    }

    fn is_slower_than_a_sieve(&self) -> bool {
        self.is_slower_than_a_sieve
    }

    fn value(&mut self, component: Component, rules: &mut Rules, _: &Tables) -> Result<Option<Nimber>> {
        let mut state = [0; FEW_DIMENSIONS];
        if !self.packing.unpack(component.key, &mut state) {
            return Ok(None);
        }
        self.sweep.value(&state[..self.packing.dimensions()], rules.budget())
    }
}
