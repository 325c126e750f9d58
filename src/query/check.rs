//! `check` and `verify`.

use super::cases::{each_given, each_subject};
use super::{Answer, Counterexample, Datum};
use crate::analysis::{self, Analyst};
use crate::base::{Budget, Metered, Result};
use crate::lang::check::CheckedQuery;
use crate::lang::ir::refute::refutation;
use crate::lang::value::{Type, Value};
use crate::rules::legality::require_legal;
use crate::rules::{Evaluates, Visit};

pub(super) fn check(analyst: &mut Analyst, query: &CheckedQuery) -> Result<Answer> {
    let (mut failures, mut counterexample) = (Vec::new(), None);
    let flow = refutation(&query.subject, &mut failures);
    let cases = each_given(analyst, query, flow, |analyst, case, report| {
        let failure = &failures[report.field(0).int() as usize];
        let sides: Vec<(Value, &Type)> = report.items().zip(failure.ty.children()).skip(1).collect();
        let named =
            failure.sides.iter().zip(&sides).map(|(span, (value, ty))| (span.brief(), Datum::new(value.clone(), ty)));
        counterexample = Some(Counterexample {
            bindings: case.named(),
            span: failure.span.clone(),
            sides: named.collect(),
            difference: difference(&sides, analyst.budget())?,
        });
        Ok(Visit::Stop)
    })?;
    Ok(Answer::Check { cases, counterexample })
}

fn difference(sides: &[(Value, &Type)], budget: &Budget) -> Result<Option<(usize, [Option<Datum>; 2])>> {
    let [(left, Type::List(item)), (right, other)] = sides else { return Ok(None) };
    if other.item().as_ref() != Some(item) || left.compare(right, budget)?.is_eq() {
        return Ok(None);
    }
    let index = match (left, right) {
        (Value::Range(a), Value::Range(b)) if (a.start, a.step) == (b.start, b.step) => left.len().min(right.len()),
        _ => {
            let mut agreeing = 0;
            for (a, b) in left.items().zip(right.items()) {
                if a.compare(&b, budget)?.is_ne() {
                    break;
                }
                agreeing += 1;
            }
            agreeing
        }
    };
    Ok(Some((index, [left, right].map(|list| list.get(index).map(|value| Datum::new(value, item))))))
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
