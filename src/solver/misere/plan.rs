//! When the theory answers a question about `misere(…)`, and when the general search does.
//!
//! The theory needs every follower of every part, and no cycle. The general search may need far fewer, so the two take
//! turns until the followers are listed.

use crate::base::{Budget, Metered, Result};
use crate::lang::ir::{Expr, Head};
use crate::lang::value::Position;
use crate::solver::clans::{Purpose, Reading};
use crate::solver::methods::misere_heaps::heap_size;
use crate::solver::values::Solver;
use crate::theory::misere::{Family, Tally, Term};
use crate::theory::{GrundyValue, Outcome};

const FIRST_TURN_TICKS: u64 = 400_000;

/// The sum inside the legal `position`, if that is played in misère and the theory may help. One game that stays one
/// game is better searched by its own compiled rules.
pub(in crate::solver) fn suited<'a>(solver: &mut Solver, position: &'a Position) -> Result<Option<&'a Position>> {
    let [part] = position.parts() else { return Ok(None) };
    let Some(inner) = part.misere_of() else { return Ok(None) };
    if solver.rules.evaluator.tuning.plain || inner.is_partizan() || inner.turn().is_some() {
        return Ok(None);
    }
    let [only] = inner.parts() else { return Ok(Some(inner)) };
    let Some(game) = solver.rules.evaluator.program.game(only.game.id).cloned() else { return Ok(Some(inner)) };
    let leaves_it =
        |node: &Expr| node.is_sum_of_positions() || matches!(&node.head, Head::Part(other) if other.id != only.game.id);
    if !game.exprs().any(|expr| expr.any(&leaves_it)) {
        return Ok(None);
    }
    if heap_size(only, &solver.rules).is_some()
        && let Some(id) = solver.rules.instance_of(only)?
        && let Some(reading) = solver.misere.heap_rule(&mut solver.rules, id)?
    {
        let rule = &reading.rule;
        let splits = !rule.breaks.is_empty() || rule.takes.iter().any(|take| !take.beside.is_empty());
        return Ok(splits.then_some(inner));
    }
    Ok(Some(inner))
}

/// Whether the theory has listed the followers of the legal `sum`, and so has seen that play ends.
pub(in crate::solver) fn has_listed(solver: &mut Solver, sum: &Position) -> Result<bool> {
    let Solver { rules, misere, .. } = solver;
    Ok(misere.choose_known(rules, sum, Purpose::Winners)?.is_some()
        || !misere.choose(rules, sum, Purpose::Winners)?.is_refused
            && misere.tally(rules, sum, Reading::Known)?.is_some())
}

/// What `ask` finds for the legal `sum`, unless the theory cannot deal with it.
fn by_theory<T>(
    solver: &mut Solver,
    (sum, purpose): (&Position, Purpose),
    ask: impl Fn(&mut Family, &Tally, &Budget) -> Result<Option<T>>,
) -> Result<Option<T>> {
    let Solver { rules, misere, .. } = solver;
    if misere.choose(rules, sum, purpose)?.is_refused {
        return Ok(None);
    }
    match misere.tally(rules, sum, Reading::Generous) {
        Ok(tally) => ask(&mut misere.current().clan.family, &tally.unwrap_or_default(), rules.budget()),
        Err(error) if error.is_stop() && rules.budget().check_limits().is_err() => Err(error),
        // The fault may lie in a follower that the general search can do without.
        Err(_) => {
            misere.current().is_refused = true;
            Ok(None)
        }
    }
}

/// What `ask` finds for the `sum` inside `position`, or else what is found `by_search`.
fn by_turns<T>(
    solver: &mut Solver,
    (position, sum, purpose): (&Position, &Position, Purpose),
    ask: impl Fn(&mut Family, &Tally, &Budget) -> Result<Option<T>>,
    by_search: impl Fn(&mut Solver) -> Result<T>,
) -> Result<T> {
    solver.rules.asked.note(position);
    if let Some(tally) = solver.misere.choose_known(&mut solver.rules, sum, purpose)?
        && let Some(answer) = ask(&mut solver.misere.current().clan.family, &tally, solver.rules.budget())?
    {
        return Ok(answer);
    }
    // The winner of one game seldom needs more than a small part of its followers.
    let share = if sum.is_single() && purpose == Purpose::Winners { 8 } else { 1 };
    let mut ticks = FIRST_TURN_TICKS;
    loop {
        match solver.turn(ticks, |solver| by_theory(solver, (sum, purpose), &ask))? {
            Some(Some(answer)) => return Ok(answer),
            Some(None) => return by_search(solver),
            None => {}
        }
        if needs_the_general_search(solver, sum)?
            && let Some(answer) = solver.turn(ticks.saturating_mul(share), &by_search)?
        {
            return Ok(answer);
        }
        ticks = ticks.saturating_mul(2);
    }
}

/// Whether the general search might answer before the current clan does: if the followers of the legal `sum` are not
/// all listed yet, or if it is of long heaps that never split.
fn needs_the_general_search(solver: &mut Solver, sum: &Position) -> Result<bool> {
    if sum.parts().iter().any(|part| part.copies_of().is_some()) {
        return Ok(false);
    }
    let Some(tally) = solver.misere.tally(&mut solver.rules, sum, Reading::Known)? else { return Ok(true) };
    let family = &solver.misere.current().clan.family;
    let splits =
        |term: Term| matches!(term, Term::Heap { game, .. } if !family.components.game(game).rule.breaks.is_empty());
    Ok(!family.is_within_search(&tally) && !tally.iter().any(|&(term, _)| splits(term) || is_huge(term)))
}

fn is_huge(term: Term) -> bool {
    matches!(term, Term::NimHeap(10_000_000..) | Term::Heap { size: 10_000_000.., .. })
}

/// Who wins the legal `position`, which is [`suited`] and is misère play of `sum`.
pub(in crate::solver) fn outcome(
    solver: &mut Solver,
    (position, sum): (&Position, &Position),
    by_search: impl Fn(&mut Solver) -> Result<Outcome>,
) -> Result<Outcome> {
    let ask = |family: &mut Family, tally: &Tally, budget: &Budget| {
        Ok(family.is_lost(tally, budget)?.map(|is_lost| if is_lost { Outcome::Lose } else { Outcome::Win }))
    };
    by_turns(solver, (position, sum, Purpose::Winners), ask, by_search)
}

fn misere_value(family: &mut Family, tally: &Tally, budget: &Budget) -> Result<Option<GrundyValue>> {
    Ok(family.value(tally, budget)?.map(GrundyValue::Finite))
}

/// The value of the legal `position`, as for [`outcome`].
pub(in crate::solver) fn value(
    solver: &mut Solver,
    (position, sum): (&Position, &Position),
    by_search: impl Fn(&mut Solver) -> Result<GrundyValue>,
) -> Result<GrundyValue> {
    if let Some(tally) = solver.misere.choose_known(&mut solver.rules, sum, Purpose::Winners)?
        && let Some(value) = solver.misere.current().clan.family.known_tame_value(&tally)
    {
        solver.rules.asked.note(position);
        return Ok(GrundyValue::Finite(value.misere()));
    }
    by_turns(solver, (position, sum, Purpose::Values), misere_value, by_search)
}

/// The value of misère play of the legal `sum`, unless the theory cannot deal with it.
pub(in crate::solver) fn value_by_theory(solver: &mut Solver, sum: &Position) -> Result<Option<GrundyValue>> {
    by_theory(solver, (sum, Purpose::Values), misere_value)
}
