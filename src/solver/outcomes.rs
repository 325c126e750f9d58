//! Who wins, also in games whose search for a value runs too deep or never ends.
//!
//! The search for a value and the outcome methods take turns, each four times as long as before. So whichever would
//! have been the faster alone, the other costs a constant factor at most.

use super::method::{Proof, Turn};
use super::values::Solver;
use crate::base::{Cause, Diagnostic, ErrorKind, Result};
use crate::graph::Component;
use crate::lang::ir::Stage;
use crate::lang::value::{Part, Position};
use crate::rules::Rules;
use crate::rules::hints::Origin;
use crate::syntax::ast::HintKind;
use crate::theory::{Convention, GrundyValue, Outcome};

/// A search for a value that has this many positions open at once may be on its way to infinity.
const DEEP: usize = 50_000;
/// How deep it may go where the value is wanted, before a proof of the outcome is looked for beside it.
const VERY_DEEP: usize = 20 * DEEP;
/// The breadth of the outcome methods' first turn, and of a turn beside a value that is being sought or has failed.
const FIRST_TURN: usize = 8_000_000;
const BESIDE_A_VALUE: usize = 200_000;
/// A position of a whole sum costs about this many of one game.
const PER_WHOLE_SUM: usize = 32;

/// What is known about who wins.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Appraisal {
    /// `None` if only the outcome was found.
    pub value: Option<GrundyValue>,
    pub outcome: Outcome,
}

impl From<GrundyValue> for Appraisal {
    fn from(value: GrundyValue) -> Appraisal {
        Appraisal { outcome: value.outcome(), value: Some(value) }
    }
}

impl From<Outcome> for Appraisal {
    fn from(outcome: Outcome) -> Appraisal {
        Appraisal { value: None, outcome }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    Value,
    Outcome,
}

/// An endless climb ends in an overflow, long before it runs out of memory.
fn is_runaway(error: &Diagnostic) -> bool {
    error.cause() == Cause::Overflow
}

fn no_proof(positions: usize, runaway: &Diagnostic) -> Diagnostic {
    Diagnostic::limit(format!("limit reached: no proof of a win or a loss among the nearest {positions} positions"))
        .note(format!("further out, the rules fail with {runaway}"))
}

/// Who wins a legal position.
pub(crate) fn outcome(solver: &mut Solver, position: &Position) -> Result<Outcome> {
    match lone_component(solver, position)? {
        Some(component) => of_component(solver, component),
        None => Ok(appraise_sum(solver, position, Wanted::Outcome)?.outcome),
    }
}

/// The value of a legal position, or only its outcome if that has a short proof and the value is out of reach.
pub(crate) fn appraise(solver: &mut Solver, position: &Position) -> Result<Appraisal> {
    let Some(component) = lone_component(solver, position)? else {
        return appraise_sum(solver, position, Wanted::Value);
    };
    solver.prepare(component)?;
    let runaway = match solver.value_within(component, VERY_DEEP) {
        Ok(Some(value)) => return Ok(value.into()),
        Ok(None) => None,
        Err(error) if is_runaway(&error) => Some(error),
        Err(error) => return Err(error),
    };
    let outcome = prove(solver, component, BESIDE_A_VALUE)?;
    let value = match runaway {
        Some(error) => Err(error),
        None => solver.component_value(component),
    };
    match (value, outcome) {
        (Ok(value), _) => Ok(value.into()),
        (Err(error), Some(outcome)) if is_runaway(&error) || error.kind() == ErrorKind::Limit => Ok(outcome.into()),
        (Err(error), None) if is_runaway(&error) => of_component(solver, component).map(Appraisal::from),
        (Err(error), _) => Err(error),
    }
}

/// Who wins one component.
#[inline(always)]
pub(crate) fn of_component(solver: &mut Solver, component: Component) -> Result<Outcome> {
    match solver.planner.existing(component.instance).and_then(|plan| plan.known_outcome(component.key)) {
        Some(outcome) => Ok(outcome),
        None => search_by_turns(solver, component),
    }
}

fn search_by_turns(solver: &mut Solver, root: Component) -> Result<Outcome> {
    solver.prepare(root)?;
    if let Some(value) = solver.tables.value(root) {
        return Ok(value.outcome());
    }
    let mut skips_values = false;
    if let Some(plan) = solver.planner.plan_if_earned(root, &mut solver.rules)? {
        if let Some(outcome) = plan.outcome_by_value_method(root, &mut solver.rules, &solver.tables)? {
            return Ok(outcome);
        }
        skips_values = plan.for_outcomes.iter().any(|chosen| chosen.method.is_under_way());
    }
    let mut depth = DEEP;
    let mut breadth = FIRST_TURN;
    loop {
        if !skips_values {
            match solver.value_within(root, depth) {
                Ok(Some(value)) => return Ok(value.outcome()),
                Ok(None) => {}
                Err(error) if is_runaway(&error) => {
                    return prove(solver, root, FIRST_TURN)?.ok_or_else(|| no_proof(FIRST_TURN, &error));
                }
                Err(error) => return Err(error),
            }
        }
        let farthest = Some(solver.search.last_stand.farthest);
        if let Some(outcome) = give_turns(solver, root, Turn { breadth, farthest })? {
            return Ok(outcome);
        }
        skips_values = false;
        depth = breadth.saturating_mul(2);
        breadth = breadth.saturating_mul(4);
    }
}

/// The outcome of `root`, if it has a proof among the nearest `breadth` positions.
fn prove(solver: &mut Solver, root: Component, breadth: usize) -> Result<Option<Outcome>> {
    give_turns(solver, root, Turn { breadth, farthest: None })
}

/// Gives each outcome method of the instance of `root` one turn, until one has a proof.
fn give_turns(solver: &mut Solver, root: Component, turn: Turn) -> Result<Option<Outcome>> {
    let count = solver.planner.plan(root.instance, &mut solver.rules)?.for_outcomes.len();
    for index in 0..count {
        let plan = solver.planner.plan(root.instance, &mut solver.rules)?;
        let outcome = match plan.give_turn(index, root, turn, &mut solver.rules, &mut solver.tables)? {
            Proof::Found(outcome) => Some(outcome),
            Proof::Blocked { breadth } if solver.rules.instances.get(root.instance).is_some() => {
                let position = solver.rules.part(root)?.into();
                prove_as_whole_sum(solver, &position, breadth)?
            }
            Proof::Blocked { .. } | Proof::NotYet => None,
        };
        if outcome.is_some() {
            return Ok(outcome);
        }
    }
    Ok(None)
}

/// Among whole sums every option can be followed, also one that splits or is of another game.
fn prove_as_whole_sum(solver: &mut Solver, sum: &Position, breadth: usize) -> Result<Option<Outcome>> {
    let Rules { evaluator, instances, .. } = &mut solver.rules;
    let whole = instances.whole_sum(evaluator, sum, Convention::Normal, Origin::Play)?;
    prove(solver, whole, breadth / PER_WHOLE_SUM)
}

/// The one component of `position`, if it is no sum and the outcome methods may be used on it. They know no `worth`.
fn lone_component(solver: &mut Solver, position: &Position) -> Result<Option<Component>> {
    let resolved = solver.rules.resolve(position)?;
    let evaluator = &solver.rules.evaluator;
    let [component] = resolved.components[..] else { return Ok(None) };
    if resolved.heap != 0 || resolved.is_trusted || evaluator.tuning.plain {
        return Ok(None);
    }
    let instance = solver.rules.instances.get(component.instance);
    let has_worth = instance.is_some_and(|instance| instance.has_hint(HintKind::Worth));
    Ok(if has_worth && evaluator.first_stage() == Stage::Worth { None } else { Some(component) })
}

/// The value of a legal position, unless the search for that of a component has more than `depth` positions open.
fn sum_value_within(solver: &mut Solver, position: &Position, depth: usize) -> Result<Option<GrundyValue>> {
    for component in solver.rules.resolve(position)?.components {
        solver.prepare(component)?;
        if solver.value_within(component, depth)?.is_none() {
            return Ok(None);
        }
    }
    solver.value(position).map(Some)
}

/// As [`appraise`] for a sum. An outcome that is found early is enough, unless the value is `wanted`.
fn appraise_sum(solver: &mut Solver, sum: &Position, wanted: Wanted) -> Result<Appraisal> {
    if solver.rules.evaluator.tuning.plain {
        return solver.value(sum).map(Appraisal::from);
    }
    let (runaway, breadth) = match sum_value_within(solver, sum, VERY_DEEP) {
        Ok(Some(value)) => return Ok(value.into()),
        Ok(None) if wanted == Wanted::Value => (None, BESIDE_A_VALUE),
        Ok(None) => (None, FIRST_TURN / 8),
        Err(error) if is_runaway(&error) => (Some(error), FIRST_TURN),
        Err(error) => return Err(error),
    };
    let outcome = prove_sum(solver, sum, breadth)?;
    if let (Some(outcome), Wanted::Outcome) = (outcome, wanted) {
        return Ok(outcome.into());
    }
    let value = match runaway {
        Some(error) => Err(error),
        None => solver.value(sum),
    };
    match (value, outcome) {
        (Ok(value), _) => Ok(value.into()),
        (Err(error), Some(outcome)) if is_runaway(&error) || error.kind() == ErrorKind::Limit => Ok(outcome.into()),
        (Err(error), None) if is_runaway(&error) => Err(no_proof(FIRST_TURN / PER_WHOLE_SUM, &error)),
        (Err(error), _) => Err(error),
    }
}

/// The outcome of a sum by a finite proof. Its parts that have a value make one Nim heap, and a lost one adds nothing.
fn prove_sum(solver: &mut Solver, sum: &Position, breadth: usize) -> Result<Option<Outcome>> {
    let mut heap = 0;
    let mut unvalued = Vec::new();
    for part in sum.parts() {
        let alone = part.clone().into();
        match sum_value_within(solver, &alone, DEEP) {
            Ok(Some(GrundyValue::Finite(value))) => heap ^= value,
            Err(error) if !is_runaway(&error) => return Err(error),
            Ok(_) | Err(_) => {
                let outcome = match lone_component(solver, &alone)? {
                    Some(component) => prove(solver, component, breadth)?,
                    None => None,
                };
                if outcome != Some(Outcome::Lose) {
                    unvalued.push((part.clone(), outcome));
                }
            }
        }
    }
    match unvalued[..] {
        [] => Ok(Some(GrundyValue::Finite(heap).outcome())),
        [(_, Some(outcome))] if heap == 0 => Ok(Some(outcome)),
        _ => {
            let rest = unvalued.into_iter().map(|(part, _)| part).chain([Part::star(heap as i64)]).collect();
            prove_as_whole_sum(solver, &rest, breadth)
        }
    }
}
