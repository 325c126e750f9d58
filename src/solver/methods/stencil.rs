//! Games on two naturals whose moves are a few fixed steps, such as a knight's toward a corner.

use crate::base::{Metered, Result};
use crate::graph::{Component, Packing};
use crate::lang::ir::shape::{self, Geometry, Obstacle, ShapeReading};
use crate::rules::Rules;
use crate::solve::Tables;
use crate::solve::stencil::{MOST_STEPS, StencilSweep};
use crate::solver::audit::{ShapeClaim, audit};
use crate::solver::method::{Method, Offer, ValueMethod};
use crate::solver::study::{NumericRule, Study};
use crate::theory::Nimber;

struct Stencil {
    sweep: StencilSweep,
    packing: Packing,
}

fn hindered(reason: String) -> Offer {
    let rewrite = "give it at most seven moves, each a fixed step that lowers the sum of the two numbers, \
        as in `move -> g(a - 2, b + 1)`";
    Offer::Hindered { reason, rewrite }
}

pub(in crate::solver) fn offer(study: &mut Study) -> Result<Offer> {
    let rule = if study.dimensions() == Some(2) { study.numeric_rule()? } else { None };
    let Some(NumericRule { instance, routine }) = rule else {
        return Ok(Offer::Unsuited("its state is not two `nat`s"));
    };
    let steps = match shape::geometry(&routine, &study.evaluator.budget)? {
        ShapeReading::Shape(Geometry::Steps(steps)) if steps.len() <= MOST_STEPS => steps,
        ShapeReading::Shape(Geometry::Steps(_)) => return Ok(hindered(Obstacle::few_moves().0)),
        ShapeReading::Shape(Geometry::Runs(_)) => return Ok(Offer::Unsuited("its moves are not single steps")),
        ShapeReading::Refused(_) if routine.body.has_growing_loop() => {
            return Ok(Offer::Unsuited("its moves are not single steps"));
        }
        ShapeReading::Refused(Obstacle(reason)) => return Ok(hindered(reason)),
    };
    Ok(match audit(study.evaluator, &instance.joint, &instance.fixed, &routine, ShapeClaim::Steps(&steps))? {
        Some(Obstacle(reason)) => hindered(reason),
        None => Offer::Values(Box::new(Stencil { sweep: StencilSweep::new(&steps), packing: instance.codec.packing })),
    })
}

/// The row and the column of `state`, if both can be indexes.
#[inline(always)]
fn place(state: &[i64]) -> Option<(usize, usize)> {
    let &[row, column] = state else { return None };
    Some((usize::try_from(row).ok()?, usize::try_from(column).ok()?))
}

impl Method for Stencil {
    fn bytes_held(&self) -> usize {
        self.sweep.bytes_held()
    }
}

impl ValueMethod for Stencil {
    fn describe(&self, _: &str) -> Option<String> {
        Some("fixed steps, swept a whole anti-diagonal at a time once the positions asked about are dense".to_owned())
    }

    fn value(&mut self, component: Component, rules: &mut Rules, tables: &Tables) -> Result<Option<Nimber>> {
        let mut state = [0; 2];
        if !self.packing.unpack(component.key, &mut state) {
            return Ok(None);
        }
        let Some((row, column)) = place(&state) else { return Ok(None) };
        self.sweep.value(row, column, tables.positions(component.instance), rules.budget())
    }

    fn known(&self, state: &[i64]) -> Option<Nimber> {
        let (row, column) = place(state)?;
        self.sweep.known(row, column)
    }
}
