//! Games whose options are runs along lines toward the origin, such as Nim and Wythoff's game.

use crate::base::{Metered, Result};
use crate::graph::{Component, MOST_DIMENSIONS, Packing};
use crate::lang::ir::shape::{self, Geometry, Obstacle, ShapeReading};
use crate::rules::Rules;
use crate::solve::{LineSweep, Tables};
use crate::solver::audit::{ShapeClaim, audit};
use crate::solver::method::{Method, Offer, ValueMethod};
use crate::solver::study::{NumericRule, Study};
use crate::theory::Nimber;

struct Lines {
    sweep: LineSweep,
    packing: Packing,
}

pub(in crate::solver) fn offer(study: &mut Study) -> Result<Offer> {
    let Some(NumericRule { instance, game, routine }) = study.numeric_rule()? else {
        return Ok(Offer::Hindered("its state is not one to four `nat`s".to_owned()));
    };
    let runs = match shape::geometry(&routine, &study.evaluator.budget)? {
        ShapeReading::Shape(Geometry::Runs(runs)) => runs,
        ShapeReading::Shape(Geometry::Steps(_)) => return Ok(Offer::Unsuited("its moves are single steps")),
        ShapeReading::Refused(Obstacle(reason)) => return Ok(Offer::Hindered(reason)),
    };
    Ok(match audit(study.evaluator, &game, &instance.fixed, &routine, ShapeClaim::Runs(&runs))? {
        Some(Obstacle(reason)) => Offer::Hindered(reason),
        None => Offer::Values(Box::new(Lines { sweep: LineSweep::new(runs), packing: instance.codec.packing })),
    })
}

impl Method for Lines {
    fn bytes_held(&self) -> usize {
        self.sweep.bytes_held()
    }
}

impl ValueMethod for Lines {
    fn describe(&self, _: &str) -> Option<String> {
        Some("runs along lines, with the set of values on each line in place of its moves".to_owned())
    }

    fn value(&mut self, component: Component, rules: &mut Rules, _: &Tables) -> Result<Option<Nimber>> {
        let mut state = [0; MOST_DIMENSIONS];
        if !self.packing.unpack(component.key, &mut state) {
            return Ok(None);
        }
        self.sweep.value(&state[..self.packing.dimensions()], rules.budget())
    }
}
