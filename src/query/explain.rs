//! `explain` and `line`.

use super::position::{appraise_parts, appraised_moves, strategy_for, subject_of};
use super::{Answer, Explanation, Line, LineEnd};
use crate::analysis::endings::is_over;
use crate::analysis::strategy::{self, Effort};
use crate::analysis::{Analyst, Basis};
use crate::base::{Metered, Result};
use crate::lang::check::CheckedQuery;
use crate::rules::{Evaluates, hints};
use crate::solver::{outcomes, report};
use crate::theory::Outcome;

/// Past this many options, the mex is not worked out before the reader's eyes.
const MOST_EXPLAINED: usize = 2_000;
const LONGEST_LINE: usize = 2_000;

pub(super) fn explain(analyst: &mut Analyst, query: &CheckedQuery) -> Result<Answer> {
    let subject = subject_of(analyst, query)?;
    let position = subject.position.clone();
    let (moves, dropped, is_cut) = appraised_moves(analyst, &subject, MOST_EXPLAINED)?;
    let (parts, hints, methods) = (
        appraise_parts(analyst, &position)?,
        hints::applied_to(analyst.evaluator(), &position)?,
        report::methods_used(&mut analyst.solver, &position)?,
    );
    let strategy = strategy_for(analyst, subject)?;
    let left =
        strategy.moves.first().map(|found| outcomes::appraise(&mut analyst.solver, &found.played.left)).transpose()?;
    Ok(Answer::Explanation(Box::new(Explanation { strategy, parts, moves, dropped, is_cut, left, hints, methods })))
}

pub(super) fn line(analyst: &mut Analyst, query: &CheckedQuery) -> Result<Answer> {
    let subject = subject_of(analyst, query)?;
    let (mut at, mut moves, mut basis, mut effort) =
        (subject.position.clone(), Vec::new(), Basis::Exact, Effort::default());
    let mut seen = std::collections::BTreeSet::new();
    let end = loop {
        if is_over(&mut analyst.solver, &at)? {
            break LineEnd::Over(outcomes::outcome(&mut analyst.solver, &at)?);
        }
        // A won game ends, unless a `worth` has led it astray; the length limit catches that.
        if subject.appraisal.outcome == Outcome::Draw && !seen.insert(at.packed(analyst.budget())?) {
            break LineEnd::Repeats;
        }
        let Some((played, own)) =
            strategy::best_move(analyst, &at, &mut effort)?.filter(|_| moves.len() < LONGEST_LINE)
        else {
            break LineEnd::Cut;
        };
        (at, basis) = (played.after(&at), basis.max(own));
        moves.push(played);
    };
    Ok(Answer::Line(Line { subject, moves, end, basis }))
}
