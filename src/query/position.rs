//! The commands about one position: `eval`, `moves`, `strategy` and `solve`.

use super::{Answer, Appraisal, Appraised, Strategy, Subject};
use crate::analysis::endings::is_over;
use crate::analysis::strategy::{self, Effort};
use crate::analysis::{self, Analyst, Basis, winning};
use crate::base::Result;
use crate::lang::check::CheckedQuery;
use crate::lang::ir::Labels;
use crate::lang::value::Position;
use crate::rules::legality::require_legal;
use crate::rules::{Evaluates, Move, Visit, moves};
use crate::solver::outcomes;
use crate::theory::{GrundyValue, Outcome};

/// Longer lists are cut, and say so.
const MOST_MOVES: usize = 100_000;
const MOST_WINNING_MOVES: usize = 1_000;

/// The legal position that `query` is about, after its name.
pub(super) fn named(analyst: &mut Analyst, query: &CheckedQuery) -> Result<(Position, Position)> {
    let position = analysis::evaluate(analyst, &query.subject)?.position().clone();
    require_legal(analyst.evaluator(), &position)?;
    let name = query.named_sum.as_ref().map(|call| analysis::evaluate(analyst, call)).transpose()?;
    Ok((name.map_or_else(|| position.clone(), |name| name.position().clone()), position))
}

pub(crate) fn subject(analyst: &mut Analyst, name: Position, position: Position) -> Result<Subject> {
    let appraisal = outcomes::appraise(&mut analyst.solver, &position)?;
    Ok(Subject {
        appraisal,
        is_over: is_over(&mut analyst.solver, &position)?,
        rests_on_worth: strategy::rests_on_worth(&mut analyst.solver, &position)?,
        position,
        name,
    })
}

pub(super) fn subject_of(analyst: &mut Analyst, query: &CheckedQuery) -> Result<Subject> {
    let (name, position) = named(analyst, query)?;
    subject(analyst, name, position)
}

pub(super) fn appraise_parts(analyst: &mut Analyst, position: &Position) -> Result<Vec<Appraisal>> {
    position.parts().iter().map(|part| outcomes::appraise(&mut analyst.solver, &part.clone().into())).collect()
}

pub(super) fn eval(analyst: &mut Analyst, query: &CheckedQuery) -> Result<Answer> {
    let subject = subject_of(analyst, query)?;
    let parts = if subject.position.parts().len() > 1 { appraise_parts(analyst, &subject.position)? } else { vec![] };
    Ok(Answer::Eval { parts, subject })
}

/// The first `most` moves with what each leaves, the dropped ones among them, and whether there are more.
pub(super) fn appraised_moves(
    analyst: &mut Analyst,
    subject: &Subject,
    most: usize,
) -> Result<(Vec<Appraised>, Vec<Move>, bool)> {
    let (mut moves, mut dropped, position) = (Vec::new(), Vec::new(), &subject.position);
    let (parts, total) =
        (appraise_parts(analyst, position)?, subject.appraisal.value.as_ref().and_then(GrundyValue::finite));
    let last = moves::each_with_dropped(analyst, position, Labels::With, &mut |analyst, played| {
        if moves.len() + dropped.len() == most {
            return Ok(Visit::Stop);
        }
        if played.dropped.is_some() {
            dropped.push(played);
            return Ok(Visit::Next);
        }
        let appraisal = match total.zip(parts[played.part].value.as_ref().and_then(GrundyValue::finite)) {
            Some((total, own)) => analyst.solver.value(&played.left)?.plus(&GrundyValue::Finite(total ^ own)).into(),
            None => outcomes::appraise(&mut analyst.solver, &played.after(position))?,
        };
        moves.push(Appraised { played, appraisal });
        Ok(Visit::Next)
    })?;
    // The claim that ends a game is not listed.
    moves.retain(|_| !subject.is_over);
    Ok((moves, dropped, last == Visit::Stop))
}

pub(super) fn moves(analyst: &mut Analyst, query: &CheckedQuery) -> Result<Answer> {
    let subject = subject_of(analyst, query)?;
    let (moves, dropped, is_cut) = appraised_moves(analyst, &subject, MOST_MOVES)?;
    Ok(Answer::Moves { subject, moves, dropped, is_cut })
}

fn winning(subject: Subject, moves: Vec<Move>) -> Strategy {
    let moves = moves
        .into_iter()
        .filter(|_| !subject.is_over)
        .map(|played| Appraised { played, appraisal: GrundyValue::Finite(0).into() });
    Strategy { moves: moves.collect(), subject, resistance: None, basis: Basis::Exact, idle: 0, is_cut: false }
}

pub(crate) fn strategy_for(analyst: &mut Analyst, subject: Subject) -> Result<Strategy> {
    if subject.is_over {
        return Ok(winning(subject, vec![]));
    }
    if subject.appraisal.outcome == Outcome::Win {
        let choice = strategy::recommend(analyst, &subject.position, MOST_WINNING_MOVES)?;
        return Ok(Strategy {
            basis: choice.basis,
            idle: choice.idle,
            is_cut: choice.is_cut,
            ..winning(subject, choice.moves)
        });
    }
    let mut strategy = winning(subject, vec![]);
    if let Some((played, basis)) = strategy::best_move(analyst, &strategy.subject.position, &mut Effort::default())? {
        let appraisal = outcomes::appraise(&mut analyst.solver, &played.after(&strategy.subject.position))?;
        (strategy.resistance, strategy.basis) = (Some(Appraised { played, appraisal }), basis);
    }
    Ok(strategy)
}

pub(super) fn strategy(analyst: &mut Analyst, query: &CheckedQuery) -> Result<Answer> {
    let subject = subject_of(analyst, query)?;
    strategy_for(analyst, subject).map(Answer::Strategy)
}

/// Every winning move in written order, with or without progress.
pub(super) fn winning_moves(analyst: &mut Analyst, query: &CheckedQuery) -> Result<Answer> {
    let subject = subject_of(analyst, query)?;
    let moves = winning::all(&mut analyst.solver, &subject.position)?;
    Ok(Answer::Strategy(winning(subject, moves)))
}

pub(super) fn solve(analyst: &mut Analyst, query: &CheckedQuery) -> Result<Answer> {
    let (name, position) = named(analyst, query)?;
    let moves = analyst.lengths.solution(&mut analyst.solver, &position)?;
    Ok(Answer::Solution { position, name, moves })
}
