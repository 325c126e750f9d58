//! `check` and `verify`.

use super::cases::{each_given, each_subject};
use super::{Answer, Counterexample, Datum};
use crate::base::{Budget, Result};
use crate::engine::{Engine, Visit};
use crate::lang::check::CheckedQuery;
use crate::lang::ir::refute::refutation;
use crate::lang::value::{Type, Value};

pub(super) fn check(engine: &mut Engine, query: &CheckedQuery) -> Result<Answer> {
    let (mut failures, mut counterexample) = (Vec::new(), None);
    let flow = refutation(&query.subject, &mut failures);
    let cases = each_given(engine, query, flow, |engine, case, report| {
        let failure = &failures[report.field(0).int() as usize];
        let sides: Vec<(Value, &Type)> = report.items().zip(failure.ty.children()).skip(1).collect();
        let named =
            failure.sides.iter().zip(&sides).map(|(span, (value, ty))| (span.brief(), Datum::new(value.clone(), ty)));
        counterexample = Some(Counterexample {
            bindings: case.named(),
            span: failure.span.clone(),
            sides: named.collect(),
            difference: difference(&sides, &engine.budget)?,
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

pub(super) fn verify(engine: &mut Engine, query: &CheckedQuery) -> Result<Answer> {
    let mut roots = Vec::new();
    each_subject(engine, query, |engine, _, subject| {
        engine.require_legal(subject.position())?;
        roots.push(subject.position().clone());
        Ok(Visit::Next)
    })?;
    engine.verify(&roots).map(Answer::Verify)
}
