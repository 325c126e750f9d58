//! `period`.

use super::cases::each_subject;
use super::{Answer, FoundPeriod, PeriodReport};
use crate::base::{Diagnostic, Result};
use crate::engine::{Engine, Visit};
use crate::lang::builtin::{Arith, Op};
use crate::lang::check::CheckedQuery;
use crate::lang::ir::simplify::simplify;
use crate::lang::ir::{Expr, Head};
use crate::lang::value::{Part, Position, Range, Type, Value};
use crate::solve::HeapSweep;
use crate::theory::period::{self, Period};

const MOST_EXCEPTIONS: usize = 1_000;
const MOST_SHOWN_VALUES: usize = 80;

/// The integer that the subject is, or that it is worth.
pub(super) fn number_of(engine: &mut Engine, subject: &Value) -> Result<Option<i64>> {
    let Value::Position(position) = subject else { return Ok(Some(subject.int())) };
    engine.require_legal(position)?;
    Ok(engine.value(position)?.finite().map(|value| value as i64))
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
fn heap_offset(engine: &mut Engine, query: &CheckedQuery, range: Range) -> Result<Option<(i64, Part)>> {
    let (var, subject) = (&query.loops[0][0], simplify(&query.subject, [], engine));
    let Head::Part(signature) = &subject.head else { return Ok(None) };
    let Some(game) = engine.program.game(signature.id).cloned() else { return Ok(None) };
    let [heap] = game.select(false, &subject.args).collect::<Vec<_>>()[..] else { return Ok(None) };
    let offset = match heap.as_op(&Op::Arith(Arith::Add)) {
        Some([a, b]) if a.is(var) => b.as_int(),
        Some([a, b]) if b.is(var) => a.as_int(),
        _ => heap.is(var).then_some(0),
    };
    let Some(offset) = offset.filter(|_| !game.select(true, &subject.args).any(|arg| arg.mentions(var))) else {
        return Ok(None);
    };
    // A theorem never builds the positions that it speaks of. The heap grows with the variable, so they all exist if
    // the first and the last do.
    let mut position_at = |case: i64| {
        let bound = Expr::bind(var.clone(), Expr::int(case, &subject.span), subject.clone());
        let position = engine.evaluate(&bound).map_err(|error| error.note(format!("at {} = {case}", var.name)))?;
        Ok(position.position().clone())
    };
    let first: Position = position_at(range.start)?;
    position_at(range.at(range.len - 1))?;
    engine.require_legal(&first)?;
    // With a `require`, a later heap of the range might not be a position at all.
    Ok(game.requires_nothing_of_state().then(|| (offset, first.parts()[0].clone())))
}

/// Adds to a limit's `error` how many values of the `range` had been found.
fn tell_progress(error: Diagnostic, name: &str, range: Range, count: usize) -> Diagnostic {
    if !error.is_stop() || count == 0 {
        return error;
    }
    let last = range.at((count as i64).min(range.len) - 1);
    error.note(format!("the values up to {name} = {last} were found, and no period was proved"))
}

/// The period by a theorem, if one applies and the range would show that period too.
fn proved(engine: &mut Engine, query: &CheckedQuery, range: Range) -> Result<Option<FoundPeriod>> {
    let Some((offset, part)) = heap_offset(engine, query, range)?.filter(|_| range.step == 1) else {
        return Ok(None);
    };
    let Some((heaps, budget)) = engine.heaps(&part)? else { return Ok(None) };
    let sweep = &mut heaps.sweep;
    let Some(theorem) = sweep.rule.theorem() else { return Ok(None) };
    let (first, count) = ((range.start + offset) as usize, range.len as usize);
    let shown = |period: Period| {
        Some(Period { start: period.start.saturating_sub(first), ..period }).filter(|period| period.shows_in(count))
    };
    let name = &query.loops[0][0].name;
    let sweep_to = |sweep: &mut HeapSweep, heap: usize| {
        sweep.value(heap, budget).map_err(|error| tell_progress(error, name, range, sweep.len().saturating_sub(first)))
    };
    sweep_to(sweep, first + (count - 1))?;
    // A period that the range shows may need a few more values for its proof.
    if sweep.period().is_none()
        && period::observe(
            &(first..sweep.len()).flat_map(|heap| sweep.known(heap)).map(|v| v as i64).collect::<Vec<_>>(),
        )
        .is_some()
    {
        sweep_to(sweep, sweep.len() + sweep.len() / 2 + sweep.rule.proof_length(first, 1))?;
    }
    let Some((whole, period)) = sweep.period().and_then(|whole| Some((whole, shown(whole)?))) else { return Ok(None) };
    let last_heap = sweep.rule.proof_length(whole.start, whole.length) as i64 - 1;
    let Some(last) = last_heap.checked_sub(offset) else { return Ok(None) };
    Ok(Some(found(period, range, |index| sweep.known(first + index).unwrap_or(0) as i64, Some((theorem, last)))))
}

pub(super) fn period(engine: &mut Engine, query: &CheckedQuery) -> Result<Answer> {
    let walked = &query.flow.args[0];
    let range = match (engine.evaluate(walked)?, &query.loops[0][..]) {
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
    report.found = proved(engine, query, range)?;
    if report.found.is_none() {
        let mut values = Vec::new();
        let found_all = each_subject(engine, query, |engine, _, subject| {
            let infinite = || {
                Diagnostic::runtime("this position has no finite value, so there is no period of values")
                    .help("`table` shows them")
            };
            values.push(number_of(engine, &subject)?.ok_or_else(infinite)?);
            engine.budget.reserve_items(values.len() as u128, 0).map(|_| Visit::Next)
        });
        found_all
            .and_then(|_| engine.budget.reserve(20 * values.len()))
            .map_err(|error| tell_progress(error, &report.name, range, values.len()))?;
        report.found = period::observe(&values).map(|period| found(period, range, |index| values[index], None));
    }
    Ok(Answer::Period(report))
}
