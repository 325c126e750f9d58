//! Answers questions about games of scalars, such as `grundy(g(n))` in a loop, without building a position for each.
//!
//! For each such game the instance of the last question is kept. If the next has the same fixed arguments, its other
//! arguments are a state of that instance.

use crate::base::{DefId, InstanceId, Result};
use crate::exec::MOST_SCALAR_ARGUMENTS;
use crate::graph::{Component, Packing};
use crate::lang::builtin::Ask;
use crate::lang::value::Part;
use crate::rules::Rules;
use crate::solver::{Solver, outcomes};
use crate::theory::{GrundyValue, Nimber, Outcome};

struct LastInstance {
    id: InstanceId,
    packing: Packing,
    /// For each parameter, its argument if it is fixed.
    fixed: [Option<i64>; MOST_SCALAR_ARGUMENTS],
    has_fixed: bool,
}

impl LastInstance {
    /// Those of the `args` that are the state, if the others are this instance's.
    #[inline(always)]
    fn state<'a>(&self, args: &'a [i64], buffer: &'a mut [i64; MOST_SCALAR_ARGUMENTS]) -> Option<&'a [i64]> {
        if !self.has_fixed {
            return Some(args);
        }
        let mut count = 0;
        for (&arg, &fixed) in args.iter().zip(&self.fixed) {
            match fixed {
                Some(value) if value == arg => {}
                Some(_) => return None,
                None => {
                    buffer[count] = arg;
                    count += 1;
                }
            }
        }
        Some(&buffer[..count])
    }
}

/// By game.
#[derive(Default)]
pub(super) struct ScalarGames(Vec<Option<LastInstance>>);

impl ScalarGames {
    /// The answer to `ask` about `game` with these `args`, unless the position has to be built for that.
    #[inline(always)]
    pub fn answer(&self, ask: Ask, game: DefId, args: &[i64], solver: &mut Solver) -> Result<Option<i64>> {
        let Some(Some(last)) = self.0.get(game.index()) else { return Ok(None) };
        let mut buffer = [0; MOST_SCALAR_ARGUMENTS];
        let Some(state) = last.state(args, &mut buffer) else { return Ok(None) };
        if let Some(value) = solver.known_by_method(last.id, state) {
            return Ok(Some(from_nimber(ask, value)));
        }
        let Some(key) = last.packing.key(state) else { return Ok(None) };
        let component = Component { key, instance: last.id };
        if matches!(ask, Ask::Outcome | Ask::Wins | Ask::Loses) {
            return Ok(Some(from_outcome(ask, outcomes::of_component(solver, component)?)));
        }
        Ok(solver.component_value(component)?.finite().map(|value| from_nimber(ask, value)))
    }

    /// Keeps the instance of the legal `part`, if its states need no test and no hint. A state that has a direct key is
    /// not negative, so with no `require` on it, it is legal.
    pub fn remember(&mut self, part: &Part, rules: &mut Rules) -> Result<()> {
        let Rules { evaluator, instances, .. } = rules;
        let Some(game) = evaluator.program.game(part.game.id) else { return Ok(()) };
        let has_hints = !game.hints.is_empty() && evaluator.tuning.uses_hints();
        if evaluator.tuning.plain || has_hints || !game.requires_nothing_of_state() {
            return Ok(());
        }
        let instance = instances.instance_of(evaluator, game, &part.args)?;
        let mut fixed = [None; MOST_SCALAR_ARGUMENTS];
        for ((slot, arg), &is_fixed) in fixed.iter_mut().zip(&part.args).zip(&game.fixed) {
            *slot = is_fixed.then(|| arg.int());
        }
        let index = part.game.id.index();
        if self.0.len() <= index {
            self.0.resize_with(index + 1, || None);
        }
        let has_fixed = !instance.fixed.is_empty();
        self.0[index] = Some(LastInstance { id: instance.id, packing: instance.codec.packing, fixed, has_fixed });
        Ok(())
    }
}

/// The answer to a question whose subject has this finite `value`.
#[inline(always)]
fn from_nimber(ask: Ask, value: Nimber) -> i64 {
    match ask {
        Ask::Grundy => value as i64,
        Ask::Finite => true.into(),
        _ => from_outcome(ask, GrundyValue::Finite(value).outcome()),
    }
}

/// The answer to `wins`, `loses` or `outcome`.
#[inline(always)]
pub(super) fn from_outcome(ask: Ask, outcome: Outcome) -> i64 {
    match ask {
        Ask::Wins => (outcome == Outcome::Win).into(),
        Ask::Loses => (outcome == Outcome::Lose).into(),
        _ => outcome as i64,
    }
}
