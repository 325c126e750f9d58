//! The commands about one position: `eval`, `moves`, `strategy` and `solve`.

use super::settings::{Opponent, Settings};
use super::{Answer, Appraisal, Appraised, MoveList, Recipient, Strategy, SubjectPosition};
use crate::analysis::endings::is_over;
use crate::analysis::strategy::{self, Effort};
use crate::analysis::{self, Analyst, Basis, winning};
use crate::base::{Diagnostic, Metered, Result, Winner};
use crate::lang::check::CheckedQuery;
use crate::lang::ir::Labels;
use crate::lang::value::Position;
use crate::rules::legality::{require_impartial, require_legal};
use crate::rules::{Evaluates, Move, Visit, moves};
use crate::solver::{Solver, answers, appraise, early_winner, partizan};
use crate::theory::partizan::Side;
use crate::theory::{GrundyValue, Outcome};

/// Longer lists are cut, and say so.
pub(super) const MOST_MOVES: usize = 100_000;
const MOST_WINNING_MOVES: usize = 1_000;

/// The position that `query` is about, which must be legal.
pub(super) fn legal_position(analyst: &mut Analyst, query: &CheckedQuery) -> Result<Position> {
    let position = analysis::evaluate(analyst, &query.subject)?.position().clone();
    require_legal(analyst.evaluator(), &position)?;
    Ok(position)
}

/// What the user calls the `position` of `query`. See [`SubjectPosition::name`].
pub(super) fn name_of(analyst: &mut Analyst, query: &CheckedQuery, position: &Position) -> Result<Position> {
    match &query.named_sum {
        Some(call) => Ok(analysis::evaluate(analyst, call)?.position().clone()),
        None => Ok(position.clone()),
    }
}

/// The facts that head every answer about `position`, with what `appraisal` finds.
fn subject(
    analyst: &mut Analyst,
    name: Position,
    position: Position,
    appraisal: impl FnOnce(&mut Solver, &Position) -> Result<Appraisal>,
) -> Result<SubjectPosition> {
    let appraisal = appraisal(&mut analyst.solver, &position)?;
    Ok(SubjectPosition {
        appraisal,
        is_over: is_over(&mut analyst.solver, &position)?,
        rests_on_worth: match position.turn() {
            Some((_, inner)) if inner.is_partizan() => partizan::rests_on_worth(&mut analyst.solver, inner)?,
            _ => strategy::rests_on_worth(&mut analyst.solver, &position)?,
        },
        position,
        name,
    })
}

/// The subject of `query`, which is this `position`, with its value wherever that can be found.
pub(super) fn subject_of(analyst: &mut Analyst, query: &CheckedQuery, position: Position) -> Result<SubjectPosition> {
    let name = name_of(analyst, query, &position)?;
    subject(analyst, name, position, appraise)
}

/// A position to be played, which needs its winner. It gets its value only if that is cheap.
pub(crate) fn played_subject(analyst: &mut Analyst, name: Position, position: Position) -> Result<SubjectPosition> {
    subject(analyst, name, position, |solver, position| Effort::default().appraise(solver, position))
}

pub(super) fn played_subject_of(
    analyst: &mut Analyst,
    query: &CheckedQuery,
    position: Position,
) -> Result<SubjectPosition> {
    let name = name_of(analyst, query, &position)?;
    played_subject(analyst, name, position)
}

pub(super) fn appraise_parts(analyst: &mut Analyst, position: &Position) -> Result<Vec<Appraisal>> {
    position
        .parts()
        .iter()
        .map(|part| answers::appraisal(&mut analyst.solver, &part.clone().into(), |_| Ok(())))
        .collect()
}

/// If the winner is found long before the value, the `recipient` is told at once, and a limit does not lose it.
pub(super) fn eval(
    analyst: &mut Analyst,
    query: &CheckedQuery,
    position: Position,
    recipient: &mut dyn Recipient,
) -> Result<Answer> {
    let name = name_of(analyst, query, &position)?;
    let mut winner = None;
    let mut announce = |solver: &mut Solver| {
        if let Some(outcome) = early_winner(solver, &position)? {
            recipient.announce(winner.insert(Winner {
                position: name.source(solver.budget())?,
                is_partizan: false,
                outcome: outcome.word(),
                sentence: format!("{}: {}", name.brief(), outcome.who_wins()),
            }));
        }
        Ok(())
    };
    let mut answer = || {
        let appraisal = |solver: &mut Solver, position: &Position| answers::appraisal(solver, position, &mut announce);
        let subject = subject(analyst, name.clone(), position.clone(), appraisal)?;
        let parts = if position.parts().len() > 1 { appraise_parts(analyst, &position)? } else { vec![] };
        Ok(Answer::Eval { parts, subject })
    };
    answer().map_err(|error: Diagnostic| match winner {
        Some(winner) if error.is_stop() => error.beside(winner),
        _ => error,
    })
}

/// The first `most` moves of the `subject`, counting those that are dropped, each with the value that it leaves.
pub(super) fn appraised_moves(analyst: &mut Analyst, subject: &SubjectPosition, most: usize) -> Result<MoveList> {
    let finite = |appraisal: &Appraisal| appraisal.value.as_ref().and_then(GrundyValue::finite);
    let position = &subject.position;
    let parts = appraise_parts(analyst, position)?;
    let total = finite(&subject.appraisal);
    let mut moves = Vec::new();
    let mut dropped = Vec::new();
    let last = moves::each_with_dropped(analyst, position, None, Labels::With, &mut |analyst, played| {
        if moves.len() + dropped.len() == most {
            return Ok(Visit::Stop);
        }
        if played.dropped.is_some() {
            dropped.push(played);
            return Ok(Visit::Next);
        }
        let appraisal = match (total, finite(&parts[played.part])) {
            (Some(total), Some(part)) if position.parts()[played.part].misere_of().is_none() => {
                // A move changes one part, so the others need not be added up again.
                let other_parts = GrundyValue::Finite(total ^ part);
                analyst.solver.value(&played.left)?.plus(&other_parts).into()
            }
            _ => appraise(&mut analyst.solver, &played.after(position))?,
        };
        moves.push(Appraised { played, appraisal });
        Ok(Visit::Next)
    })?;
    if subject.is_over {
        // The only move is the claim of a win or a draw, which is not listed.
        moves.clear();
    }
    Ok(MoveList { moves, dropped, is_cut: last == Visit::Stop })
}

pub(super) fn moves(analyst: &mut Analyst, query: &CheckedQuery, position: Position) -> Result<Answer> {
    let subject = subject_of(analyst, query, position)?;
    let list = appraised_moves(analyst, &subject, MOST_MOVES)?;
    Ok(Answer::Moves { subject, list })
}

/// A strategy that lists these winning `moves` and says no more.
fn strategy_of_moves(subject: SubjectPosition, mut moves: Vec<Move>) -> Strategy {
    if subject.is_over {
        // The only move is the claim of a win, which is not listed.
        moves.clear();
    }

    let moves = moves.into_iter().map(|played| Appraised { played, appraisal: GrundyValue::Finite(0).into() });
    Strategy {
        moves: moves.collect(),
        subject,
        resistance: None,
        basis: Basis::Exact,
        idle: 0,
        unsettled: 0,
        is_cut: false,
    }
}

/// The winning moves that make progress or, if no move wins, the best defence.
pub(crate) fn strategy_for(analyst: &mut Analyst, subject: SubjectPosition) -> Result<Strategy> {
    if subject.is_over {
        return Ok(strategy_of_moves(subject, vec![]));
    }
    if subject.appraisal.outcome == Outcome::Win {
        let choice = strategy::recommend(analyst, &subject.position, &subject.appraisal, MOST_WINNING_MOVES)?;
        return Ok(Strategy {
            basis: choice.basis,
            idle: choice.idle,
            unsettled: choice.unsettled,
            is_cut: choice.is_cut,
            ..strategy_of_moves(subject, choice.moves)
        });
    }
    let mut strategy = strategy_of_moves(subject, vec![]);
    let SubjectPosition { position, appraisal, .. } = &strategy.subject;
    let mut effort = Effort::starting_at(appraisal);
    if let Some((played, basis)) = strategy::best_move(analyst, position, &mut effort)? {
        let appraisal = match appraisal.value {
            Some(_) => appraise(&mut analyst.solver, &played.after(position))?,
            None => effort.appraise(&mut analyst.solver, &played.after(position))?,
        };
        strategy.resistance = Some(Appraised { played, appraisal });
        strategy.basis = basis;
    }
    Ok(strategy)
}

pub(super) fn strategy(analyst: &mut Analyst, query: &CheckedQuery, position: Position) -> Result<Answer> {
    let subject = played_subject_of(analyst, query, position)?;
    strategy_for(analyst, subject).map(Answer::Strategy)
}

/// Every winning move in written order, with or without progress.
pub(super) fn winning_moves(analyst: &mut Analyst, query: &CheckedQuery, position: Position) -> Result<Answer> {
    let subject = subject_of(analyst, query, position)?;
    let moves = winning::all(&mut analyst.solver, &subject.position)?;
    Ok(Answer::Strategy(strategy_of_moves(subject, moves)))
}

/// The start of a game. If the machine is to play and cannot solve it, that is said at once.
pub(super) fn play(analyst: &mut Analyst, query: &CheckedQuery, settings: &Settings) -> Result<Answer> {
    let position = with_a_turn(legal_position(analyst, query)?)?;
    Ok(Answer::Play(match settings.opponent {
        Opponent::Machine => played_subject_of(analyst, query, position)?.position,
        Opponent::Human => position,
    }))
}

/// The `position` with Left to move, if it is partizan.
fn with_a_turn(position: Position) -> Result<Position> {
    if position.is_partizan() { position.with_turn(Side::Left) } else { Ok(position) }
}

pub(super) fn solve(analyst: &mut Analyst, query: &CheckedQuery) -> Result<Answer> {
    let position = legal_position(analyst, query)?;
    let name = name_of(analyst, query, &position)?;
    require_impartial(&position)?;
    let moves = analyst.lengths.solution(&mut analyst.solver, &position)?;
    Ok(Answer::Solution { position, name, moves })
}
