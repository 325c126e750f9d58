//! Answers questions about games of scalars, such as `grundy(g(n))` in a loop, without building a position for each.
//!
//! For each such game the instance of the last question is kept. If the next has the same fixed arguments, its other
//! arguments are a state of that instance.

use smallvec::SmallVec;

use crate::base::{DefId, InstanceId, Result};
use crate::exec::MOST_SCALAR_ARGUMENTS;
use crate::graph::{Component, Packing};
use crate::lang::builtin::Ask;
use crate::lang::value::pack::zigzag;
use crate::lang::value::{Part, Type, Value};
use crate::rules::Rules;
use crate::rules::legality::LegalityTest;
use crate::solver::{Solver, outcomes};
use crate::theory::{GrundyValue, Nimber, Outcome};

struct LastInstance {
    id: InstanceId,
    packing: Packing,
    /// What each argument is to the instance.
    roles: [Role; MOST_SCALAR_ARGUMENTS],
    /// The state, with the tag and the blanks of a joint game in their places. `None` if the arguments are the state.
    template: Option<SmallVec<[i64; MOST_SCALAR_ARGUMENTS]>>,
    /// Present if a state may be illegal though it has no negative number.
    legality: Option<LegalityTest>,
}

#[derive(Clone, Copy)]
enum Role {
    /// It is fixed, and this is its value.
    Fixed(i64),
    /// It has this place in the state.
    State(usize),
    /// It has this place in the state, in zigzag code.
    Signed(usize),
}

impl LastInstance {
    /// The state that the `args` come to, if the fixed ones are this instance's.
    #[inline(always)]
    fn state<'a>(&'a mut self, args: &'a [i64]) -> Option<&'a [i64]> {
        let Some(state) = &mut self.template else { return Some(args) };
        for (&arg, &role) in args.iter().zip(&self.roles) {
            match role {
                Role::Fixed(value) if value == arg => {}
                Role::Fixed(_) => return None,
                Role::State(place) => state[place] = arg,
                Role::Signed(place) => state[place] = zigzag(arg),
            }
        }
        Some(state)
    }
}

/// By game.
#[derive(Default)]
pub(super) struct ScalarGames(Vec<Option<LastInstance>>);

impl ScalarGames {
    /// As [`ScalarGames::answer`], in the commonest case of all: the `args` are the state, and a sweep has its value.
    #[inline(always)]
    pub fn swept_answer(&self, ask: Ask, game: DefId, args: &[i64], solver: &Solver) -> Option<i64> {
        let last = self.0.get(game.index())?.as_ref()?;
        if ask != Ask::Grundy || last.legality.is_some() || last.template.is_some() {
            return None;
        }
        solver.known_by_method(last.id, args).map(|value| value as i64)
    }

    /// The answer to `ask` about `game` with these `args`, unless the position has to be built for that.
    #[inline(always)]
    pub fn answer(&mut self, ask: Ask, game: DefId, args: &[i64], solver: &mut Solver) -> Result<Option<i64>> {
        let Some(Some(last)) = self.0.get_mut(game.index()) else { return Ok(None) };
        let LastInstance { id, packing, .. } = *last;
        if let Some(test) = &mut last.legality
            && !test.passes(args, &mut solver.rules.evaluator)?
        {
            return Ok(None);
        }
        let Some(state) = last.state(args) else { return Ok(None) };
        let wants_winner = matches!(ask, Ask::Outcome | Ask::Wins | Ask::Loses);
        if wants_winner && let Some(outcome) = solver.known_by_sieve(id, state) {
            return Ok(Some(from_outcome(ask, outcome)));
        }
        if let Some(value) = solver.known_by_method(id, state) {
            return Ok(Some(from_nimber(ask, value)));
        }
        let Some(key) = packing.key(state) else { return Ok(None) };
        let component = Component { key, instance: id };
        if wants_winner {
            return Ok(Some(from_outcome(ask, outcomes::of_component(solver, component)?)));
        }
        Ok(solver.component_value(component)?.finite().map(|value| from_nimber(ask, value)))
    }

    /// Keeps the instance of the legal `part`, if its states need no hint.
    pub fn remember(&mut self, part: &Part, rules: &mut Rules) -> Result<()> {
        let Rules { evaluator, instances, .. } = rules;
        let Some(game) = evaluator.program.game(part.game.id).cloned() else { return Ok(()) };
        if evaluator.tuning.plain || !game.hints.is_empty() && evaluator.tuning.uses_hints() {
            return Ok(());
        }
        let (component, values) = instances.component_of(evaluator, &game, &part.args)?;
        let Some(instance) = instances.get(component.instance) else { return Ok(()) };
        let joint = &instance.joint;
        let Some(member) = joint.member_of(part.game.id).filter(|_| joint.slots.iter().all(|slot| slot.ty.is_scalar()))
        else {
            return Ok(());
        };
        // What is fixed in one game alone may be state among several.
        let has_requirements =
            !game.requirements.is_empty() && (joint.members.len() > 1 || !game.requires_nothing_of_state());
        let mut roles = [Role::Fixed(0); MOST_SCALAR_ARGUMENTS];
        for (role, &slot) in roles.iter_mut().zip(&joint.members[member].slots) {
            let place = joint.state_of(&joint.slots[..slot]).count();
            *role = match &joint.slots[slot] {
                own if own.is_fixed => Role::Fixed(values[slot].int()),
                own if own.ty == Type::Int && instance.is_in_zigzag() => Role::Signed(place),
                _ => Role::State(place),
            };
        }
        let is_the_state = instance.fixed.is_empty() && joint.members.len() == 1 && !instance.is_recoded();
        let template = (!is_the_state).then(|| joint.state_of(&values).map(Value::int).collect());
        let index = part.game.id.index();
        if self.0.len() <= index {
            self.0.resize_with(index + 1, || None);
        }

        let legality = has_requirements.then(|| LegalityTest::of(part.game.id, evaluator));
        self.0[index] =
            Some(LastInstance { id: instance.id, packing: instance.codec.packing, roles, template, legality });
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
pub(crate) fn from_outcome(ask: Ask, outcome: Outcome) -> i64 {
    match ask {
        Ask::Wins => (outcome == Outcome::Win).into(),
        Ask::Loses => (outcome == Outcome::Lose).into(),
        _ => outcome as i64,
    }
}
