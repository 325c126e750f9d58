//! `explain` and `line`.

use super::position::{appraise_parts, appraised_moves, strategy_for, subject_of};
use super::{Answer, Explanation, Line, LineEnd};
use crate::base::Result;
use crate::engine::{Basis, Engine};
use crate::lang::check::CheckedQuery;
use crate::theory::Outcome;

/// Past this many options, the mex is not worked out before the reader's eyes.
const MOST_EXPLAINED: usize = 2_000;
const LONGEST_LINE: usize = 2_000;

pub(super) fn explain(engine: &mut Engine, query: &CheckedQuery) -> Result<Answer> {
    let subject = subject_of(engine, query)?;
    let position = subject.position.clone();
    let (moves, dropped, is_cut) = appraised_moves(engine, &subject, MOST_EXPLAINED)?;
    let (parts, hints, methods) =
        (appraise_parts(engine, &position)?, engine.hints_applied(&position)?, engine.methods_used(&position)?);
    let strategy = strategy_for(engine, subject)?;
    let left = strategy.moves.first().map(|found| super::appraise(engine, &found.played.left)).transpose()?;
    Ok(Answer::Explanation(Box::new(Explanation { strategy, parts, moves, dropped, is_cut, left, hints, methods })))
}

pub(super) fn line(engine: &mut Engine, query: &CheckedQuery) -> Result<Answer> {
    let subject = subject_of(engine, query)?;
    let (mut at, mut moves, mut basis, mut effort) = (subject.position.clone(), Vec::new(), Basis::Exact, 0);
    let mut seen = std::collections::BTreeSet::new();
    let end = loop {
        if engine.is_over(&at)? {
            break LineEnd::Over(engine.outcome(&at)?);
        }
        // A won game ends, unless a `worth` has led it astray; the length limit catches that.
        if subject.appraisal.outcome == Outcome::Draw && !seen.insert(at.packed(&engine.budget)?) {
            break LineEnd::Repeats;
        }
        let Some((played, own)) = engine.best_move(&at, &mut effort)?.filter(|_| moves.len() < LONGEST_LINE) else {
            break LineEnd::Cut;
        };
        (at, basis) = (played.after(&at), basis.max(own));
        moves.push(played);
    };
    Ok(Answer::Line(Line { subject, moves, end, basis }))
}
