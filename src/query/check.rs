//! `check`, which looks for a case that makes a condition false, and `verify`, which looks for a wrong hint.

use super::cases::{each_subject, each_yielded};
use super::{Answer, Counterexample, Datum, ListDifference};
use crate::analysis::{self, Analyst};
use crate::base::{Budget, Metered, Result};
use crate::lang::check::CheckedQuery;
use crate::lang::ir::refute::refutation;
use crate::lang::value::{Type, Value};
use crate::rules::legality::require_legal;
use crate::rules::{Evaluates, Visit};

pub(super) fn check(analyst: &mut Analyst, query: &CheckedQuery) -> Result<Answer> {
    let mut failures = Vec::new();
    let flow = refutation(&query.subject, &mut failures);
    let mut counterexample = None;
    let cases = each_yielded(analyst, query, flow, |analyst, case, report| {
        // The report is a tuple: an index into `failures`, and then the sides of the comparison, if any.
        let failure = &failures[report.field(0).int() as usize];
        let sides: Vec<(Value, &Type)> = report.items().zip(failure.ty.children()).skip(1).collect();
        counterexample = Some(Counterexample {
            bindings: case.named(),
            span: failure.span.clone(),
            sides: sides.iter().map(|(value, ty)| Datum::new(value.clone(), ty)).collect(),
            difference: first_difference(&sides, analyst.budget())?,
        });
        Ok(Visit::Stop)
    })?;
    Ok(Answer::Check { cases, counterexample })
}

/// `None` unless the `sides` are two different lists of one type.
fn first_difference(sides: &[(Value, &Type)], budget: &Budget) -> Result<Option<ListDifference>> {
    let [(left, Type::List(item_type)), (right, right_type)] = sides else { return Ok(None) };
    if right_type.item().as_ref() != Some(item_type) || left.compare(right, budget)?.is_eq() {
        return Ok(None);
    }
    let index = common_prefix(left, right, budget)?;
    let items = [left, right].map(|list| Some(Datum::new(list.item_at(index)?, item_type)));
    Ok(Some(ListDifference { index, items }))
}

/// How many items at the start of two lists are equal.
fn common_prefix(left: &Value, right: &Value, budget: &Budget) -> Result<i64> {
    // Two ranges may agree for far longer than they could be walked.
    if let (Value::Range(a), Value::Range(b)) = (left, right)
        && a.start == b.start
        && a.step == b.step
    {
        return Ok(a.len.min(b.len));
    }
    let mut length = 0;
    for (a, b) in left.items().zip(right.items()) {
        if a.compare(&b, budget)?.is_ne() {
            break;
        }
        length += 1;
    }
    Ok(length)
}

pub(super) fn verify(analyst: &mut Analyst, query: &CheckedQuery) -> Result<Answer> {
    let mut roots = Vec::new();
    each_subject(analyst, query, |analyst, _, subject| {
        require_legal(analyst.evaluator(), subject.position())?;
        roots.push(subject.position().clone());
        Ok(Visit::Next)
    })?;
    analysis::verify::verify(analyst, &roots).map(Answer::Verify)
}
