//! The commands about one position: `eval`, `moves`, `strategy` and `solve`.

use super::{Answer, Appraisal, Appraised, Strategy, Subject};
use crate::base::Result;
use crate::engine::{Basis, Engine, Move, Visit};
use crate::lang::check::CheckedQuery;
use crate::lang::value::Position;
use crate::theory::{GrundyValue, Outcome};

/// Longer lists are cut, and say so.
const MOST_MOVES: usize = 100_000;
const MOST_WINNING_MOVES: usize = 1_000;

pub(crate) fn appraise(engine: &mut Engine, position: &Position) -> Result<Appraisal> {
    Ok(engine.value_or_outcome(position)?.map_or_else(|outcome| Appraisal { value: None, outcome }, Appraisal::from))
}

/// The legal position that `query` is about, after its name.
pub(super) fn named(engine: &mut Engine, query: &CheckedQuery) -> Result<(Position, Position)> {
    let position = engine.evaluate(&query.subject)?.position().clone();
    engine.require_legal(&position)?;
    let name = query.named_sum.as_ref().map(|call| engine.evaluate(call)).transpose()?;
    Ok((name.map_or_else(|| position.clone(), |name| name.position().clone()), position))
}

pub(crate) fn subject(engine: &mut Engine, name: Position, position: Position) -> Result<Subject> {
    let appraisal = appraise(engine, &position)?;
    Ok(Subject {
        appraisal,
        is_over: engine.is_over(&position)?,
        rests_on_worth: engine.rests_on_worth(&position)?,
        position,
        name,
    })
}

pub(super) fn subject_of(engine: &mut Engine, query: &CheckedQuery) -> Result<Subject> {
    let (name, position) = named(engine, query)?;
    subject(engine, name, position)
}

pub(super) fn appraise_parts(engine: &mut Engine, position: &Position) -> Result<Vec<Appraisal>> {
    position.parts().iter().map(|part| appraise(engine, &part.clone().into())).collect()
}

pub(super) fn eval(engine: &mut Engine, query: &CheckedQuery) -> Result<Answer> {
    let subject = subject_of(engine, query)?;
    let parts = if subject.position.parts().len() > 1 { appraise_parts(engine, &subject.position)? } else { vec![] };
    Ok(Answer::Eval { parts, subject })
}

/// The first `most` moves with what each leaves, the dropped ones among them, and whether there are more.
pub(super) fn appraised_moves(
    engine: &mut Engine,
    subject: &Subject,
    most: usize,
) -> Result<(Vec<Appraised>, Vec<Move>, bool)> {
    let (mut moves, mut dropped, position) = (Vec::new(), Vec::new(), &subject.position);
    let (parts, total) =
        (appraise_parts(engine, position)?, subject.appraisal.value.as_ref().and_then(GrundyValue::finite));
    let last = engine.each_move_and_dropped(position, true, &mut |engine, played| {
        if moves.len() + dropped.len() == most {
            return Ok(Visit::Stop);
        }
        if played.dropped.is_some() {
            dropped.push(played);
            return Ok(Visit::Next);
        }
        let appraisal = match total.zip(parts[played.part].value.as_ref().and_then(GrundyValue::finite)) {
            Some((total, own)) => engine.value(&played.left)?.plus(&GrundyValue::Finite(total ^ own)).into(),
            None => appraise(engine, &played.after(position))?,
        };
        moves.push(Appraised { played, appraisal });
        Ok(Visit::Next)
    })?;
    // The claim that ends a game is not listed.
    moves.retain(|_| !subject.is_over);
    Ok((moves, dropped, last == Visit::Stop))
}

pub(super) fn moves(engine: &mut Engine, query: &CheckedQuery) -> Result<Answer> {
    let subject = subject_of(engine, query)?;
    let (moves, dropped, is_cut) = appraised_moves(engine, &subject, MOST_MOVES)?;
    Ok(Answer::Moves { subject, moves, dropped, is_cut })
}

fn winning(subject: Subject, moves: Vec<Move>) -> Strategy {
    let moves = moves
        .into_iter()
        .filter(|_| !subject.is_over)
        .map(|played| Appraised { played, appraisal: GrundyValue::Finite(0).into() });
    Strategy { moves: moves.collect(), subject, resistance: None, basis: Basis::Exact, idle: 0, is_cut: false }
}

pub(crate) fn strategy_for(engine: &mut Engine, subject: Subject) -> Result<Strategy> {
    if subject.is_over {
        return Ok(winning(subject, vec![]));
    }
    if subject.appraisal.outcome == Outcome::Win {
        let choice = engine.strategy(&subject.position, MOST_WINNING_MOVES)?;
        return Ok(Strategy {
            basis: choice.basis,
            idle: choice.idle,
            is_cut: choice.is_cut,
            ..winning(subject, choice.moves)
        });
    }
    let mut strategy = winning(subject, vec![]);
    if let Some((played, basis)) = engine.best_move(&strategy.subject.position, &mut 0)? {
        let appraisal = appraise(engine, &played.after(&strategy.subject.position))?;
        (strategy.resistance, strategy.basis) = (Some(Appraised { played, appraisal }), basis);
    }
    Ok(strategy)
}

pub(super) fn strategy(engine: &mut Engine, query: &CheckedQuery) -> Result<Answer> {
    let subject = subject_of(engine, query)?;
    strategy_for(engine, subject).map(Answer::Strategy)
}

/// Every winning move in written order, with or without progress.
pub(super) fn winning_moves(engine: &mut Engine, query: &CheckedQuery) -> Result<Answer> {
    let subject = subject_of(engine, query)?;
    let moves = engine.all_winning_moves(&subject.position)?;
    Ok(Answer::Strategy(winning(subject, moves)))
}

pub(super) fn solve(engine: &mut Engine, query: &CheckedQuery) -> Result<Answer> {
    let (name, position) = named(engine, query)?;
    let moves = engine.solution(&position)?;
    Ok(Answer::Solution { position, name, moves })
}
