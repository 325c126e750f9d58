//! `period`: whether the values repeat as the loop's variable grows.
//!
//! If the subject is one heap of a take-and-break game, the sweep of that game may prove a period by a theorem.
//! Otherwise every value of the range is computed, and a period that shows among them is reported as only observed.

use super::cases::each_subject;
use super::{Answer, FoundPeriod, PeriodProof, PeriodReport};
use crate::analysis::{self, Analyst};
use crate::base::{Diagnostic, Metered, Result};
use crate::lang::builtin::{Arith, Op};
use crate::lang::check::CheckedQuery;
use crate::lang::ir::simplify::{Order, simplify};
use crate::lang::ir::{Expr, Head};
use crate::lang::value::{Part, Position, Range, Type, Value};
use crate::rules::legality::require_legal;
use crate::rules::{Evaluates, Visit};
use crate::solve::PeriodicSweep;
use crate::theory::period::{self, Period};

const MOST_EXCEPTIONS: usize = 1_000;
const MOST_SHOWN_VALUES: usize = 80;
/// About how much memory the search for a period takes for each value.
const BYTES_PER_VALUE: usize = 20;

/// The subject if it is an integer, and its Grundy value if it is a position. `None` if that value is infinite.
pub(super) fn number_of(analyst: &mut Analyst, subject: &Value) -> Result<Option<i64>> {
    let Value::Position(position) = subject else { return Ok(Some(subject.int())) };
    require_legal(analyst.evaluator(), position)?;
    Ok(analyst.solver.value(position)?.finite().map(|value| value as i64))
}

/// Restates a `period`, which counts indexes into the `range`, in terms of the loop's variable.
fn describe(period: Period, range: Range, value: impl Fn(usize) -> i64, proof: Option<PeriodProof>) -> FoundPeriod {
    let mut exceptions = period.exceptions(&value).map(|index| range.at(index as i64));
    let listed: Vec<i64> = exceptions.by_ref().take(MOST_EXCEPTIONS).collect();
    FoundPeriod {
        start: range.at(period.start as i64),
        length: period.length as i64 * range.step,
        gain: period.gain,
        exception_count: listed.len() + exceptions.count(),
        exceptions: listed,
        values: (period.start..period.start + period.length).take(MOST_SHOWN_VALUES).map(&value).collect(),
        is_cut: period.length > MOST_SHOWN_VALUES,
        proof,
    }
}

/// A subject that is one game, whose only state is a heap of the loop's variable plus a constant.
struct GrowingHeap {
    offset: i64,
    /// The game at the start of the range.
    first: Part,
}

/// `None` unless the subject has that form, and is a legal position all along the `range`.
fn growing_heap(analyst: &mut Analyst, query: &CheckedQuery, range: Range) -> Result<Option<GrowingHeap>> {
    let var = &query.loops[0][0];
    let subject = simplify(&query.subject, [], Order::AsWritten, analyst.evaluator());
    let Head::Part(signature) = &subject.head else { return Ok(None) };
    let Some(game) = analyst.evaluator().program.game(signature.id).cloned() else { return Ok(None) };
    let [heap] = game.state_of(&subject.args).collect::<Vec<_>>()[..] else { return Ok(None) };
    let offset = match heap.as_op(&Op::Arith(Arith::Add)) {
        Some([a, b]) if a.is(var) => b.as_int(),
        Some([a, b]) if b.is(var) => a.as_int(),
        _ => heap.is(var).then_some(0),
    };
    let Some(offset) = offset else { return Ok(None) };
    if game.fixed_of(&subject.args).any(|arg| arg.mentions(var)) {
        return Ok(None);
    }
    // A theorem never builds the positions that it speaks of. The heap grows with the variable, so they all exist if
    // the first and the last do.
    let mut position_at = |case: i64| -> Result<Position> {
        let bound = Expr::bind(var.clone(), Expr::int(case, &subject.span), subject.clone());
        let position =
            analysis::evaluate(analyst, &bound).map_err(|error| error.note(format!("at {} = {case}", var.name)))?;
        Ok(position.position().clone())
    };
    let first = position_at(range.start)?;
    position_at(range.at(range.len - 1))?;
    require_legal(analyst.evaluator(), &first)?;
    // With a `require`, a later heap of the range might not be a position at all.
    Ok(game.requires_nothing_of_state().then(|| GrowingHeap { offset, first: first.parts()[0].clone() }))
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
    let Some(heap) = growing_heap(analyst, query, range)? else { return Ok(None) };
    if range.step != 1 {
        return Ok(None);
    }
    let Some((sweep, budget)) = analyst.solver.periodic_sweep(&heap.first)? else { return Ok(None) };
    let Some(theorem) = sweep.theorem() else { return Ok(None) };

    let first_heap = (range.start + heap.offset) as u64;
    let heaps_since_first = |heaps: usize| (heaps as u64).saturating_sub(first_heap) as usize;
    let name = &query.loops[0][0].name;
    let sweep_to = |sweep: &mut dyn PeriodicSweep, heap: u64| {
        let swept = sweep.value(heap, budget);
        swept.map_err(|error| note_progress(error, name, range, heaps_since_first(sweep.len())))
    };
    sweep_to(sweep, first_heap + (range.len - 1) as u64)?;
    if sweep.period().is_none() {
        let swept = sweep.len() as u64;
        let values: Vec<i64> =
            (first_heap..swept).filter_map(|heap| sweep.known(heap)).map(|value| value as i64).collect();
        // A period that the range shows may need a few more values for its proof.
        if period::observe(&values).is_some() {
            // There are values, so the first heap is an index into the sweep, and fits a `usize`.
            let margin = sweep.proof_length(first_heap as usize, 1) as u64;
            sweep_to(sweep, swept + swept / 2 + margin)?;
        }
    }

    let Some(of_heaps) = sweep.period() else { return Ok(None) };
    let of_range = Period { start: heaps_since_first(of_heaps.start), ..of_heaps };
    // Saturating is safe: any period that fits in memory shows in `usize::MAX` cases.
    if !of_range.shows_in(usize::try_from(range.len).unwrap_or(usize::MAX)) {
        return Ok(None);
    }
    let last_heap = sweep.proof_length(of_heaps.start, of_heaps.length) as i64 - 1;
    let Some(up_to) = last_heap.checked_sub(heap.offset) else { return Ok(None) };
    let value = |index: usize| sweep.known(first_heap + index as u64).unwrap_or(0) as i64;
    Ok(Some(describe(of_range, range, value, Some(PeriodProof { theorem, up_to }))))
}

/// The period that the values of the `range` show, if they show one.
fn observed(analyst: &mut Analyst, query: &CheckedQuery, range: Range) -> Result<Option<FoundPeriod>> {
    let mut values = Vec::new();
    let computed = each_subject(analyst, query, |analyst, _, subject| {
        let Some(value) = number_of(analyst, &subject)? else {
            return Err(Diagnostic::runtime("this position has no finite value, so there is no period of values")
                .help("`table` shows them"));
        };
        values.push(value);
        analyst.budget().reserve_items(values.len() as u128, 0)?;
        Ok(Visit::Next)
    });
    let with_progress = |error| note_progress(error, &query.loops[0][0].name, range, values.len());
    computed.map_err(with_progress)?;
    analyst.budget().reserve(values.len().saturating_mul(BYTES_PER_VALUE)).map_err(with_progress)?;
    Ok(period::observe(&values).map(|period| describe(period, range, |index| values[index], None)))
}

/// The range that the one loop of `query` walks.
fn rising_range(analyst: &mut Analyst, query: &CheckedQuery) -> Result<Range> {
    let walked = &query.flow.args[0];
    if let Value::Range(range) = analysis::evaluate(analyst, walked)?
        && range.step > 0
        && range.len > 0
        && matches!(&query.loops[0][..], [var] if var.ty == Type::Int)
    {
        return Ok(range);
    }
    Err(Diagnostic::typing(&walked.span, "`period` needs a rising range that is not empty")
        .help("write `for n in 0..1000`"))
}

pub(super) fn period(analyst: &mut Analyst, query: &CheckedQuery) -> Result<Answer> {
    let range = rising_range(analyst, query)?;
    let found = match proved(analyst, query, range)? {
        Some(found) => Some(found),
        None => observed(analyst, query, range)?,
    };
    let name = query.loops[0][0].name.to_string();
    Ok(Answer::Period(PeriodReport { name, first: range.start, last: range.at(range.len - 1), found }))
}
