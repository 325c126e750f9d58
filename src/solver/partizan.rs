//! Partizan values: of a component by the search of `solve::partizan`, and of a position as the sum of those.
//!
//! An impartial component is worth the nimber that the Grundy solver finds, so all its methods serve here too.

use std::sync::Arc;

use super::growth::is_runaway;
use super::partizan_state::PartizanState;
use super::values::Solver;
use super::{partizan_threads, whereabouts};
use crate::base::cache::Marks;
use crate::base::{Cause, Diagnostic, ErrorKind, InstanceId, Metered, Native, Result};
use crate::graph::{Component, Successors, Topic};

use crate::lang::ir::{Expr, Game, Stage};
use crate::lang::value::{Part, Position};
use crate::rules::hints::Origin;
use crate::rules::{Instance, Resolved, Rules};
use crate::solve::partizan::{FormShare, Means, Pause, Walker};
use crate::syntax::ast::HintKind;
use crate::theory::partizan::{Form, FormId, Side, Triple};
use crate::theory::{GrundyValue, Outcome};

/// A search runs for so long before it looks for work to share with other threads.
const ALONE_TICKS: u64 = 4_000_000;
const ALONE_TICKS_WHEN_EAGER: u64 = 1;
/// The first turn of the search for a winner, and of the values beside it.
const FIRST_TURN_TICKS: u64 = 100_000;

fn resolve(solver: &mut Solver, position: &Position) -> Result<Resolved> {
    solver.rules.resolve_any(position, solver.rules.evaluator.first_stage())
}

/// The canonical form of a legal position. A cycle is an error with [`Cause::Cycle`].
pub(crate) fn value(solver: &mut Solver, position: &Position) -> Result<Form> {
    let resolved = resolve(solver, position)?;
    let terms = terms(solver, &resolved)?;
    let Solver { partizan, rules, .. } = solver;
    let sum = partizan.sum(terms, rules.budget())?;
    partizan.calculator(rules.budget()).export(sum)
}

/// As [`value`], with `None` if play can go round a cycle.
pub(crate) fn value_unless_cyclic(solver: &mut Solver, position: &Position) -> Result<Option<Form>> {
    match value(solver, position) {
        Err(error) if error.cause() == Cause::Cycle => Ok(None),
        other => other.map(Some),
    }
}

/// Whether the value of the legal `position`, as far as it has been found, may rest on a `worth`.
pub(crate) fn rests_on_worth(solver: &mut Solver, position: &Position) -> Result<bool> {
    let resolved = resolve(solver, position)?;
    Ok(solver.rules.rests_on_worth(&resolved))
}

/// The values of the components and of the Nim heap of a position.
fn terms(solver: &mut Solver, resolved: &Resolved) -> Result<Vec<FormId>> {
    let mut terms = vec![solver.partizan.store.triple(&Triple::infinitesimal(0, resolved.heap), solver.budget())?];
    for &component in &resolved.components {
        terms.push(match solver.partizan.tables.form(component) {
            Some(form) => form,
            None => search(solver, component)?,
        });
    }
    Ok(terms)
}

fn search(solver: &mut Solver, root: Component) -> Result<FormId> {
    let mut walker = Walker::new(root);
    walk(solver, &mut walker).map_err(|error| {
        if error.cause() == Cause::Cycle {
            solver.partizan.cyclic.insert(root.instance);
        }
        let mut latest: Vec<Component> = walker.path().rev().take(3).collect();
        latest.reverse();
        let solved = latest.last().and_then(|last| solver.partizan.tables.existing(last.instance));
        whereabouts::at_components(error, root, &latest, solved.map_or(0, |own| own.slots.len()), &solver.rules)
    })?;
    Ok(solver.partizan.tables.form(root).unwrap_or_else(|| unreachable!("a finished walk values its root")))
}

fn walk(solver: &mut Solver, walker: &mut Walker) -> Result<()> {
    let is_eager = solver.rules.evaluator.tuning.native == Native::Eager;
    let mut alone = if is_eager { ALONE_TICKS_WHEN_EAGER } else { ALONE_TICKS };
    let mut may_share = solver.budget().threads() > 1;
    loop {
        // A pause is also the time to read the cache.
        let pauses = may_share || solver.partizan.has_unread_values;
        let pause = solver.turn(if pauses { alone } else { u64::MAX }, |Solver { rules, partizan, .. }| {
            let mut means = Means { store: &partizan.store, memo: &mut partizan.memo, busy: None };
            walker.walk(rules, &mut partizan.tables, &mut means)
        })?;
        match pause {
            Some(Pause::Done) => return Ok(()),
            Some(Pause::Needs(component)) => supply(solver, walker, component)?,
            Some(Pause::Cycle(cycle)) => return Err(cycle_error(&cycle, &solver.rules)?),
            Some(Pause::TableIsFull) => unreachable!("on one thread a table grows as it fills"),
            None if solver.partizan.restore_what_is_due(solver.rules.budget())? || !may_share => {
                alone = alone.saturating_mul(2)
            }
            None => match share(solver, walker)? {
                Some(shared) => may_share = solver.partizan.tables.form(shared).is_some(),
                // One step may take longer than a turn, and must be given the time to end.
                None => alone = alone.saturating_mul(2),
            },
        }
    }
}

/// Lets all threads work on the first open component of a closed instance, if there is one, and returns that.
fn share(solver: &mut Solver, walker: &Walker) -> Result<Option<Component>> {
    let Solver { rules, partizan, .. } = solver;
    let threads = rules.budget().threads();
    let closed = |component: Component| -> Option<(Component, Arc<Instance>)> {
        let instance = rules.instances.get(component.instance)?;
        let table = partizan.tables.existing(component.instance)?;
        let is_ready = table.is_followed && FormShare::has_room(&table.slots, threads);
        let is_open = partizan.tables.form(component).is_none();
        (is_ready && is_open && instance.compiled(instance.delivery())?.is_closed)
            .then(|| (component, instance.clone()))
    };
    let Some((root, instance)) = walker.path().find_map(closed) else { return Ok(None) };
    let generator = instance.generator(instance.delivery(), &mut rules.evaluator)?;
    partizan_threads::search(partizan, root, (&instance, generator), &mut rules.evaluator, threads)?;
    Ok(Some(root))
}

/// Gives a `component` that the `walker` needs its value, or opens it there.
fn supply(solver: &mut Solver, walker: &mut Walker, component: Component) -> Result<()> {
    let instance = solver.rules.instances.get(component.instance);
    if instance.is_some_and(|instance| instance.joint.is_partizan() || instance.is_plain) {
        let PartizanState { store, tables, has_unread_values, .. } = &mut solver.partizan;
        let table = tables.of(component.instance);
        if !table.is_followed {
            table.journal = solver.rules.journal(component.instance, Topic::Forms)?;
            table.is_followed = true;
            table.restore_if_due(store, solver.rules.budget())?;
            *has_unread_values |= table.has_unread_values();
        }
        walker.open(component);
        return Ok(());
    }
    let part = solver.rules.part(component)?;
    let known = match part.form() {
        Some(form) => Some(solver.partizan.calculator(solver.rules.budget()).import(form)?),
        None if part.is_partizan() => None,
        None => nimber(solver, component)?,
    };
    if let Some(form) = known {
        return solver.partizan.tables.insert(component, form, solver.rules.budget());
    }
    // What stands under a minus has been through its hints already.
    let Rules { evaluator, instances, .. } = &mut solver.rules;
    let (count, term, stage) = match (part.negative_of(), part.copies_of()) {
        (Some(positive), _) => (-1, positive, Stage::Moves),
        (_, Some((count, term))) => (count, term, evaluator.first_stage()),
        (None, None) => {
            walker.open(component);
            return Ok(());
        }
    };
    let resolved = instances.resolve(evaluator, term, stage, Origin::Play)?;
    instances.note_option(component.instance, &resolved, evaluator);
    walker.open_multiple(component, count, &resolved.components, resolved.heap);
    Ok(())
}

/// The value of an impartial `component`, unless play from it may have a cycle.
fn nimber(solver: &mut Solver, component: Component) -> Result<Option<FormId>> {
    solver.prepare(component)?;
    let GrundyValue::Finite(size) = solver.component_value(component)? else { return Ok(None) };
    let may_cycle = |id: InstanceId| {
        let can_draw = solver.rules.instances.get(id).is_some_and(|own| own.joint.games().any(|game| game.can_draw()));
        can_draw || solver.tables.has_played_cycle(id) || solver.method_has_cycles(id)
    };
    let reached = solver.rules.instances.reached_from_any([component.instance]);
    if solver.rules.has_recalled(&reached, Marks::PLAYED_CYCLE | Marks::CLAIM) || reached.into_iter().any(may_cycle) {
        return Ok(None);
    }
    solver.partizan.store.triple(&Triple::infinitesimal(0, size), solver.budget()).map(Some)
}

fn cycle_error(cycle: &[Component], rules: &Rules) -> Result<Diagnostic> {
    let parts: Vec<Part> = cycle.iter().map(|&component| rules.part(component)).collect::<Result<_>>()?;
    Ok(Diagnostic::runtime("play can go round a cycle, so there is no canonical form")
        .because(Cause::Cycle)
        .note(whereabouts::round_a_cycle(parts.iter().map(Part::brief)))
        .help("`winner(p)`, `outcome(left_first(p))` and `strategy` work with cycles"))
}

/// Whether values can tell its winners for less than a search can. They can if it falls into parts, or has a `worth`.
fn gains_by_values(game: &Arc<Game>) -> bool {
    game.hints_of(HintKind::Worth).next().is_some() || game.exprs().any(|expr| expr.any(&Expr::is_sum_of_positions))
}

fn by_values(solver: &mut Solver, mover: Side, resolved: &Resolved) -> Result<Outcome> {
    let terms = terms(solver, resolved)?;
    solver.partizan.outcome(mover, terms, solver.rules.budget())
}

/// Who wins the legal `position` with this `mover` to move: by the values of its parts, or `by_search` of the whole.
/// Either may be far the quicker, so they take turns.
pub(super) fn outcome(
    solver: &mut Solver,
    mover: Side,
    position: &Position,
    by_search: impl Fn(&mut Solver) -> Result<Outcome>,
) -> Result<Outcome> {
    let resolved = resolve(solver, position)?;
    let unvalued = || resolved.components.iter().filter(|&&part| solver.partizan.tables.form(part).is_none());
    let is_one_game = position.is_single() && resolved.components.len() == 1 && resolved.heap == 0;
    let may_gain = |part: &Component| {
        solver.rules.instances.get(part.instance).is_none_or(|own| own.joint.games().any(gains_by_values))
    };
    if unvalued().any(|part| solver.partizan.cyclic.contains(&part.instance))
        || is_one_game && unvalued().any(|part| !may_gain(part))
    {
        return by_search(solver);
    }
    // A sum is searched by listing its moves, which is slow.
    let search_share = |ticks: u64| if position.is_single() { ticks.saturating_mul(2) } else { ticks / 16 };
    let mut ticks = FIRST_TURN_TICKS;
    loop {
        match solver.turn(ticks, |solver| by_values(solver, mover, &resolved)) {
            Ok(Some(outcome)) => return Ok(outcome),
            Ok(None) => {}
            Err(error) if error.cause() == Cause::Cycle || is_runaway(&error) => return by_search(solver),
            Err(error) if error.kind() == ErrorKind::Limit && solver.budget().check_limits().is_ok() => {
                return by_search(solver);
            }
            Err(error) => return Err(error),
        }
        if let Some(outcome) = solver.turn(search_share(ticks), &by_search)? {
            return Ok(outcome);
        }
        ticks = ticks.saturating_mul(2);
    }
}
