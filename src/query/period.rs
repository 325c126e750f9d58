//! `period`.

use super::cases::each_subject;
use super::{Answer, FoundPeriod, PeriodReport};
use crate::analysis::{self, Analyst};
use crate::base::{Diagnostic, Metered, Result};
use crate::lang::builtin::{Arith, Op};
use crate::lang::check::CheckedQuery;
use crate::lang::ir::simplify::simplify;
use crate::lang::ir::{Expr, Head};
use crate::lang::value::{Part, Position, Range, Type, Value};
use crate::rules::legality::require_legal;
use crate::rules::{Evaluates, Visit};
use crate::solve::HeapSweep;
use crate::theory::period::{self, Period};

const MOST_EXCEPTIONS: usize = 1_000;
const MOST_SHOWN_VALUES: usize = 80;

/// The integer that the subject is, or that it is worth.
pub(super) fn number_of(analyst: &mut Analyst, subject: &Value) -> Result<Option<i64>> {
    let Value::Position(position) = subject else { return Ok(Some(subject.int())) };
    require_legal(analyst.evaluator(), position)?;
    Ok(analyst.solver.value(position)?.finite().map(|value| value as i64))
}

fn found(
    period: Period,
    range: Range,
    value: impl Fn(usize) -> i64,
    proof: Option<(&'static str, i64)>,
) -> FoundPeriod {
    let mut exceptions = period.exceptions(&value).map(|index| range.at(index as i64));
    let listed: Vec<i64> = exceptions.by_ref().take(MOST_EXCEPTIONS).collect();
    let values = (period.start..period.start + period.length).take(MOST_SHOWN_VALUES).map(&value).collect();
    let (start, length) = (range.at(period.start as i64), period.length as i64 * range.step);
    FoundPeriod {
        start,
        length,
        gain: period.gain,
        is_cut: period.length > MOST_SHOWN_VALUES,
        exception_count: listed.len() + exceptions.count(),
        exceptions: listed,
        values,
        proof,
    }
}

/// If the subject is one game whose heap is the loop's variable plus a constant: that constant, and the game at the
/// start of the `range`.
fn heap_offset(analyst: &mut Analyst, query: &CheckedQuery, range: Range) -> Result<Option<(i64, Part)>> {
    let (var, subject) = (&query.loops[0][0], simplify(&query.subject, [], analyst.evaluator()));
    let Head::Part(signature) = &subject.head else { return Ok(None) };
    let Some(game) = analyst.evaluator().program.game(signature.id).cloned() else { return Ok(None) };
    let [heap] = game.state_of(&subject.args).collect::<Vec<_>>()[..] else { return Ok(None) };
    let offset = match heap.as_op(&Op::Arith(Arith::Add)) {
        Some([a, b]) if a.is(var) => b.as_int(),
        Some([a, b]) if b.is(var) => a.as_int(),
        _ => heap.is(var).then_some(0),
    };
    let Some(offset) = offset.filter(|_| !game.fixed_of(&subject.args).any(|arg| arg.mentions(var))) else {
        return Ok(None);
    };
    // A theorem never builds the positions that it speaks of. The heap grows with the variable, so they all exist if
    // the first and the last do.
    let mut position_at = |case: i64| {
        let bound = Expr::bind(var.clone(), Expr::int(case, &subject.span), subject.clone());
        let position =
            analysis::evaluate(analyst, &bound).map_err(|error| error.note(format!("at {} = {case}", var.name)))?;
        Ok(position.position().clone())
    };
    let first: Position = position_at(range.start)?;
    position_at(range.at(range.len - 1))?;
    require_legal(analyst.evaluator(), &first)?;
    // With a `require`, a later heap of the range might not be a position at all.
    Ok(game.requires_nothing_of_state().then(|| (offset, first.parts()[0].clone())))
}

/// Adds to a limit's `error` how many values of the `range` had been found.
fn note_progress(error: Diagnostic, name: &str, range: Range, count: usize) -> Diagnostic {
    if !error.is_stop() || count == 0 {
        return error;
    }
    let last = range.at((count as i64).min(range.len) - 1);
    error.note(format!("the values up to {name} = {last} were found, and no period was proved"))
}

/// The period by a theorem, if one applies and the range would show that period too.
fn proved(analyst: &mut Analyst, query: &CheckedQuery, range: Range) -> Result<Option<FoundPeriod>> {
    let Some((offset, part)) = heap_offset(analyst, query, range)?.filter(|_| range.step == 1) else {
        return Ok(None);
    };
    let Some((heaps, budget)) = analyst.solver.take_and_break(&part)? else { return Ok(None) };
    let sweep = &mut heaps.sweep;
    let Some(theorem) = sweep.rule.theorem() else { return Ok(None) };
    let first = (range.start + offset) as u64;
    // No period could be too long to show in more cases than this.
    let count = usize::try_from(range.len).unwrap_or(usize::MAX);
    let shown = |period: Period| {
        let start = (period.start as u64).saturating_sub(first) as usize;
        Some(Period { start, ..period }).filter(|period| period.shows_in(count))
    };
    let name = &query.loops[0][0].name;
    let sweep_to = |sweep: &mut HeapSweep, heap: u64| {
        let swept = sweep.value(heap, budget);
        swept.map_err(|error| note_progress(error, name, range, (sweep.len() as u64).saturating_sub(first) as usize))
    };
    sweep_to(sweep, first + (range.len - 1) as u64)?;
    if sweep.period().is_none() {
        let values: Vec<i64> =
            (first..sweep.len() as u64).filter_map(|heap| sweep.known(heap)).map(|value| value as i64).collect();
        // A period that the range shows may need a few more values for its proof.
        if period::observe(&values).is_some() {
            sweep_to(sweep, (sweep.len() + sweep.len() / 2 + sweep.rule.proof_length(first as usize, 1)) as u64)?;
        }
    }
    let Some((whole, period)) = sweep.period().and_then(|whole| Some((whole, shown(whole)?))) else { return Ok(None) };
    let last_heap = sweep.rule.proof_length(whole.start, whole.length) as i64 - 1;
    let Some(last) = last_heap.checked_sub(offset) else { return Ok(None) };
    Ok(Some(found(period, range, |index| sweep.known(first + index as u64).unwrap_or(0) as i64, Some((theorem, last)))))
}

pub(super) fn period(analyst: &mut Analyst, query: &CheckedQuery) -> Result<Answer> {
    let walked = &query.flow.args[0];
    let range = match (analysis::evaluate(analyst, walked)?, &query.loops[0][..]) {
        (Value::Range(range), [var]) if range.step > 0 && range.len > 0 && var.ty == Type::Int => range,
        _ => {
            return Err(Diagnostic::typing(&walked.span, "`period` needs a rising range that is not empty")
                .help("write `for n in 0..1000`"));
        }
    };
    let mut report = PeriodReport {
        name: query.loops[0][0].name.to_string(),
        first: range.start,
        last: range.at(range.len - 1),
        found: None,
    };
    report.found = proved(analyst, query, range)?;
    if report.found.is_none() {
        let mut values = Vec::new();
        let found_all = each_subject(analyst, query, |analyst, _, subject| {
            let infinite = || {
                Diagnostic::runtime("this position has no finite value, so there is no period of values")
                    .help("`table` shows them")
            };
            values.push(number_of(analyst, &subject)?.ok_or_else(infinite)?);
            analyst.budget().reserve_items(values.len() as u128, 0).map(|_| Visit::Next)
        });
        found_all
            .and_then(|_| analyst.budget().reserve(20 * values.len()))
            .map_err(|error| note_progress(error, &report.name, range, values.len()))?;
        report.found = period::observe(&values).map(|period| found(period, range, |index| values[index], None));
    }
    Ok(Answer::Period(report))
}
