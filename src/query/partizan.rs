//! `eval`, `moves`, `strategy` and `explain` of a partizan position, and `thermograph`.

use super::Recipient;
use super::answer::*;
use super::position::{MOST_MOVES, legal_position, name_of, played_subject, strategy_for};
use crate::analysis::simplification::fates;
use crate::analysis::{self, Analyst};
use crate::base::{Cause, Metered, Result, Winner};
use crate::lang::check::CheckedQuery;
use crate::lang::ir::Labels;
use crate::lang::value::{Position, Type};
use crate::rules::{Evaluates, Move, Visit, hints, moves};
use crate::solver::{Solver, answers, outcomes, partizan, report};
use crate::syntax::command::Verb;
use crate::theory::Outcome;
use crate::theory::partizan::{Form, OutcomeClass, Side, Thermograph};

/// What a value may cost where only winners are needed: under a second.
const CHEAP_VALUE_TICKS: u64 = 60_000_000;
/// A value that takes no longer than this comes too soon for its winner to be worth a search of its own.
const QUICK_VALUE_TICKS: u64 = 200_000_000;
const VALUE_TICKS_PER_WINNER_TICK: u64 = 8;
/// `explain` lists at most so many options of each player.
const MOST_EXPLAINED: usize = 2_000;

/// The value of a legal position unless it has a cycle, and its outcomes.
pub(super) fn verdict(solver: &mut Solver, position: &Position) -> Result<Verdict> {
    let value = partizan::value_unless_cyclic(solver, position)?;
    with_outcomes(solver, position, value)
}

fn with_outcomes(solver: &mut Solver, position: &Position, value: Option<Form>) -> Result<Verdict> {
    let outcomes = match &value {
        Some(value) => value.outcomes(solver.budget())?,
        None => outcomes::for_each_side(solver, position)?,
    };
    Ok(Verdict { value, outcomes })
}

/// The outcomes of a legal position, if those are found long before its value. The two searches take turns.
fn early_outcomes(solver: &mut Solver, position: &Position) -> Result<Option<[Outcome; 2]>> {
    let mut ticks = QUICK_VALUE_TICKS;
    while solver.turn(ticks, |solver| partizan::value_unless_cyclic(solver, position))?.is_none() {
        match solver.turn(ticks / VALUE_TICKS_PER_WINNER_TICK, |solver| outcomes::for_each_side(solver, position)) {
            Ok(None) => ticks = ticks.saturating_mul(2),
            Err(error) if solver.budget().check_limits().is_ok() && error.cause() != Cause::Overflow => break,
            found => return found,
        }
    }
    Ok(None)
}

/// As [`verdict`]. If the winner is found long before the value, the `recipient` is told, and a limit does not lose it.
fn announced_verdict(
    analyst: &mut Analyst,
    name: &Position,
    position: &Position,
    recipient: &mut dyn Recipient,
) -> Result<Verdict> {
    let mut winner = None;
    let value = answers::form_by(&mut analyst.solver, position, |solver| {
        if let Some(outcomes) = early_outcomes(solver, position)? {
            recipient.announce(winner.insert(Winner {
                position: name.source(solver.budget())?,
                is_partizan: true,
                outcome: OutcomeClass::of(outcomes).map_or("draw", OutcomeClass::word),
                sentence: format!("{}: {}", name.brief(), Players::of(position).who_wins(outcomes)),
            }));
        }
        partizan::value_unless_cyclic(solver, position)
    });
    value.and_then(|value| with_outcomes(&mut analyst.solver, position, value)).map_err(|error| match winner {
        Some(winner) if error.is_stop() => error.beside(winner),
        _ => error,
    })
}

/// How much of its winning moves a `strategy` is to list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// Those that make progress, with values only if they are cheap.
    Advice,
    /// Every one, and whatever no choice of method can change.
    Snapshot,
}

/// Answers `query`, whose subject is the legal and partizan `position`.
pub(super) fn answer(
    analyst: &mut Analyst,
    query: &CheckedQuery,
    position: Position,
    purpose: Purpose,
    recipient: &mut dyn Recipient,
) -> Result<Answer> {
    let name = name_of(analyst, query, &position)?;
    let solver = &mut analyst.solver;
    let (verdict, has_cycle) = if query.verb == Verb::Strategy && purpose == Purpose::Advice {
        let outcomes = outcomes::for_each_side(solver, &position)?;
        let value =
            solver.if_within_reach(CHEAP_VALUE_TICKS, |solver| partizan::value_unless_cyclic(solver, &position));
        let value = value.or_else(|error| if error.cause() == Cause::Overflow { Ok(None) } else { Err(error) })?;
        (Verdict { value: value.clone().flatten(), outcomes }, value == Some(None))
    } else {
        let verdict = announced_verdict(analyst, &name, &position, recipient)?;
        let has_cycle = verdict.value.is_none();
        (verdict, has_cycle)
    };
    let mut report = PartizanReport {
        rests_on_worth: !has_cycle && partizan::rests_on_worth(&mut analyst.solver, &position)?,
        position,
        name,
        verdict,
        has_cycle,
        parts: vec![],
        moves: None,
        strategies: None,
        reasons: None,
    };
    match query.verb {
        Verb::Eval => report.parts = parts(analyst, &report.position)?,
        Verb::Moves => report.moves = Some(both_sides(|side| listed(analyst, &report, side, MOST_MOVES))?),
        Verb::Strategy if purpose == Purpose::Snapshot => {
            report.moves = Some(both_sides(|side| {
                let mut own = listed(analyst, &report, side, MOST_MOVES)?;
                own.moves.retain(|found| found.outcome == Outcome::Lose);
                Ok(own)
            })?);
        }
        Verb::Strategy => report.strategies = Some(both_sides(|side| strategy(analyst, &report.position, side))?),
        _ => explain(analyst, &mut report)?,
    }
    Ok(Answer::Partizan(Box::new(report)))
}

fn both_sides<T>(mut of_side: impl FnMut(Side) -> Result<T>) -> Result<[T; 2]> {
    Ok([of_side(Side::Left)?, of_side(Side::Right)?])
}

fn thermograph_of(analyst: &Analyst, value: Option<&Form>) -> Result<Option<Thermograph>> {
    value.map(|value| Thermograph::of(value, analyst.budget())).transpose()
}

/// The value of each part, if `position` is a sum.
fn parts(analyst: &mut Analyst, position: &Position) -> Result<Vec<PartValue>> {
    let mut parts = Vec::new();
    for part in position.parts().iter().filter(|_| position.parts().len() > 1) {
        let verdict = verdict(&mut analyst.solver, &part.clone().into())?;
        parts.push(PartValue { thermograph: thermograph_of(analyst, verdict.value.as_ref())?, verdict });
    }
    Ok(parts)
}

/// The first `most` moves of a `side`, counting those that are dropped.
fn listed(analyst: &mut Analyst, report: &PartizanReport, side: Side, most: usize) -> Result<SideMoves> {
    let position = &report.position;
    let mut own = SideMoves::default();
    let last = moves::each_with_dropped(analyst, position, Some(side), Labels::With, &mut |analyst, played| {
        if own.moves.len() + own.dropped.len() == most {
            return Ok(Visit::Stop);
        }
        if played.dropped.is_some() {
            own.dropped.push(played);
            return Ok(Visit::Next);
        }
        let after = played.after(position);
        let value = partizan::value_unless_cyclic(&mut analyst.solver, &after)?;
        let outcome = outcomes::outcome(&mut analyst.solver, &after.with_turn(side.opponent())?)?;
        own.moves.push(SideMove { played, value, outcome, fate: None });
        Ok(Visit::Next)
    })?;
    own.is_cut = last == Visit::Stop;
    Ok(own)
}

/// What `strategy` says of `position` with this `side` to move.
fn strategy(analyst: &mut Analyst, position: &Position, side: Side) -> Result<SideStrategy> {
    let with_turn = position.with_turn(side)?;
    let subject = played_subject(analyst, with_turn.clone(), with_turn)?;
    let is_over = subject.is_over;
    let Strategy { moves, resistance, unsettled, idle, is_cut, subject, .. } = strategy_for(analyst, subject)?;
    let own = |played: Move, outcome| SideMove { played, value: None, outcome, fate: None };
    let inside = |found: Appraised| own(found.played.without_turn(position), found.appraisal.outcome);
    let mut winning: Vec<SideMove> = moves.into_iter().map(inside).collect();
    if is_over && subject.appraisal.outcome == Outcome::Win {
        moves::each_of(analyst, position, Some(side), Labels::With, &mut |_, claim| {
            winning.push(own(claim, Outcome::Lose));
            Ok(Visit::Stop)
        })?;
    }
    Ok(SideStrategy { winning, resistance: resistance.map(inside), unsettled, idle, is_cut })
}

fn explain(analyst: &mut Analyst, report: &mut PartizanReport) -> Result<()> {
    report.parts = parts(analyst, &report.position)?;
    if report.parts.is_empty() {
        let mut moves = both_sides(|side| listed(analyst, report, side, MOST_EXPLAINED))?;
        for (side, own) in Side::BOTH.into_iter().zip(&mut moves) {
            let values: Option<Vec<Form>> = own.moves.iter().map(|found| found.value.clone()).collect();
            let (Some(game), Some(values), false) = (&report.verdict.value, values, own.is_cut) else { continue };
            for (found, fate) in own.moves.iter_mut().zip(fates(game, side, &values, analyst.budget())?) {
                found.fate = Some(fate);
            }
        }
        report.moves = Some(moves);
    }
    report.strategies = Some(both_sides(|side| strategy(analyst, &report.position, side))?);
    report.reasons = Some(Reasons {
        thermograph: thermograph_of(analyst, report.verdict.value.as_ref())?,
        hints: hints::applied_to(analyst.evaluator(), &report.position)?,
        methods: report::partizan_methods(&mut analyst.solver, &report.position)?,
    });
    Ok(())
}

pub(super) fn thermograph(analyst: &mut Analyst, query: &CheckedQuery) -> Result<Answer> {
    let (value, players) = if query.subject.ty == Type::Position {
        let position = legal_position(analyst, query)?;
        (partizan::value(&mut analyst.solver, &position)?, Players::of(&position))
    } else {
        (analysis::evaluate(analyst, &query.subject)?.form().clone(), Players(None))
    };
    let title = query.subject.as_literal().is_none().then(|| query.subject.span.brief());
    let thermograph = Thermograph::of(&value, analyst.budget())?;
    Ok(Answer::Thermograph(ThermographReport { title, value, thermograph, players }))
}
