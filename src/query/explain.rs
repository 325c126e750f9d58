//! `explain`, which gathers the reasons for a position's value, and `line`, which plays a game out.

use std::collections::BTreeSet;

use super::position::{appraise_parts, appraised_moves, legal_position, played_subject_of, strategy_for, subject_of};
use super::settings::Settings;
use super::{Answer, Explanation, LineEnd, LineOfPlay, show};
use crate::analysis::endings::is_over;
use crate::analysis::strategy::{self, Effort};
use crate::analysis::{Analyst, Basis};
use crate::base::{Metered, Result};
use crate::lang::check::CheckedQuery;
use crate::lang::value::Position;
use crate::rules::{Evaluates, hints};
use crate::solver::{appraise, outcomes, report};
use crate::theory::Outcome;

/// `explain` lists at most this many options. If there are more, it does not work out their mex.
const MOST_EXPLAINED: usize = 2_000;
/// What the values of the options of a misère sum may cost, where the explanation does not rest on them.
const TICKS_BESIDE_A_FORMULA: u64 = 30_000_000;
/// `line` is cut after this many moves, and draws its positions if it has no more than these.
const LONGEST_LINE: usize = 2_000;
const LONGEST_DRAWN: usize = 60;

pub(super) fn explain(analyst: &mut Analyst, query: &CheckedQuery, position: Position) -> Result<Answer> {
    let subject = subject_of(analyst, query, position.clone())?;
    let misere = super::misere::reason(&mut analyst.solver, &position)?;
    if misere.is_some() {
        analyst.solver.misere_value_ticks = analyst.solver.misere_value_ticks.min(TICKS_BESIDE_A_FORMULA);
    }
    let options = appraised_moves(analyst, &subject, MOST_EXPLAINED)?;
    let parts = appraise_parts(analyst, &position)?;
    let hints = hints::applied_to(analyst.evaluator(), &position)?;
    let methods = report::methods_used(&mut analyst.solver, &position)?;

    let strategy = strategy_for(analyst, subject)?;
    let left = match strategy.moves.first() {
        Some(winning) => Some(appraise(&mut analyst.solver, &winning.played.left)?),
        None => None,
    };
    Ok(Answer::Explanation(Box::new(Explanation { strategy, parts, options, left, misere, hints, methods })))
}

pub(super) fn line(analyst: &mut Analyst, query: &CheckedQuery, settings: &Settings) -> Result<Answer> {
    let position = legal_position(analyst, query)?;
    let subject = played_subject_of(analyst, query, position)?;
    let mut at = subject.position.clone();
    let mut moves = Vec::new();
    let mut basis = Basis::Exact;
    let mut effort = Effort::starting_at(&subject.appraisal);
    let mut seen = BTreeSet::new();
    let end = loop {
        if is_over(&mut analyst.solver, &at)? {
            break LineEnd::Over(outcomes::outcome(&mut analyst.solver, &at)?);
        }
        // A won game ends, unless a `worth` has led it astray; the length limit catches that.
        if subject.appraisal.outcome == Outcome::Draw && !seen.insert(at.packed(analyst.budget())?) {
            break LineEnd::Repeats;
        }
        let Some((played, basis_of_move)) = strategy::best_move(analyst, &at, &mut effort)? else { break LineEnd::Cut };
        if moves.len() == LONGEST_LINE {
            break LineEnd::Cut;
        }
        at = played.after(&at);
        basis = basis.max(basis_of_move);
        moves.push(played);
    };
    let storyboard = if moves.len() <= LONGEST_DRAWN {
        show::storyboard(analyst, settings, &subject.position, moves.iter().enumerate())?
    } else {
        None
    };
    Ok(Answer::Line(LineOfPlay { subject, moves, end, basis, storyboard }))
}
