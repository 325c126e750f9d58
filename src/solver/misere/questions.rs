//! `genus`, `tame` and `misere_form`, which all come from the canonical form of a position.

use crate::base::{Metered, Result};
use crate::lang::value::Position;
use crate::solver::clans::{Entry, Purpose, Reading};
use crate::solver::values::Solver;
use crate::theory::misere::{FormId, Genus, Tally};

/// Chooses the clan of the legal `position`, and gives that in its terms.
fn read(solver: &mut Solver, position: &Position) -> Result<Tally> {
    let Solver { rules, misere, .. } = solver;
    rules.asked.note(position);
    misere.choose(rules, position, Purpose::Forms)?;
    Ok(misere.tally(rules, position, Reading::Generous)?.unwrap_or_default())
}

fn form_of(solver: &mut Solver, tally: &Tally) -> Result<FormId> {
    let Entry { clan, forms: (forms, known), .. } = solver.misere.current();
    clan.family.form(tally, (forms, known), solver.rules.budget())
}

pub(crate) fn canonical_form(solver: &mut Solver, position: &Position) -> Result<String> {
    let tally = read(solver, position)?;
    let form = form_of(solver, &tally)?;
    solver.misere.current().forms.0.text(form, solver.rules.budget())
}

/// The genus of the legal `position`, and whether it is tame.
fn genus_and_tameness(solver: &mut Solver, position: &Position) -> Result<(Genus, bool)> {
    let tally = read(solver, position)?;
    if !solver.rules.evaluator.tuning.plain
        && let Some(value) = solver.misere.current().clan.family.tame_value(&tally, solver.rules.budget())?
    {
        return Ok((value.into(), true));
    }
    let form = form_of(solver, &tally)?;
    Genus::of_form(&solver.misere.current().forms.0, form, solver.rules.budget())
}

pub(crate) fn genus(solver: &mut Solver, position: &Position) -> Result<String> {
    Ok(genus_and_tameness(solver, position)?.0.to_string())
}

pub(crate) fn is_tame(solver: &mut Solver, position: &Position) -> Result<bool> {
    Ok(genus_and_tameness(solver, position)?.1)
}
