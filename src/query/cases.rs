//! Runs the steps of a command, one binding of its loops after another.

use super::Datum;
use crate::analysis::Analyst;
use crate::base::{Diagnostic, Result};
use crate::exec::{self, Mode};
use crate::lang::check::CheckedQuery;
use crate::lang::ir::{Expr, Var};
use crate::lang::value::{Type, Value, print};
use crate::rules::{Evaluates, Visit};

/// The values of the names that the loops bind, and after them those of the `let`s.
pub(super) struct Case<'a> {
    vars: &'a [Var],
    values: Value,
}

impl Case<'_> {
    pub fn data(&self) -> impl Iterator<Item = Datum> + '_ {
        self.values.items().zip(self.vars).map(|(value, var)| Datum::new(value, &var.ty))
    }

    pub fn named(&self) -> Vec<(String, Datum)> {
        self.vars.iter().map(|var| var.name.to_string()).zip(self.data()).collect()
    }

    fn blame(&self, error: Diagnostic) -> Diagnostic {
        let bound = self
            .values
            .items()
            .zip(self.vars)
            .map(|(value, var)| format!("{} = {}", var.name, print::brief(&value, &var.ty, 60)));
        if self.vars.is_empty() { error } else { error.note(format!("at {}", bound.collect::<Vec<_>>().join(", "))) }
    }
}

/// Visits what `flow` gives for each case, and returns the number of cases. `flow` is made from the subject.
pub(super) fn each_given(
    analyst: &mut Analyst,
    query: &CheckedQuery,
    flow: Expr,
    mut visit: impl FnMut(&mut Analyst, &Case, Value) -> Result<Visit>,
) -> Result<u64> {
    let span = &query.span;
    let vars: Vec<Var> = query.loops.iter().flatten().chain(&query.lets).cloned().collect();
    // Each case gives its bindings, then what `flow` gives, each in a list of one, and last a plain number.
    let wrapped = flow.map_leaves(&mut |leaf| {
        Expr::op(crate::lang::builtin::Op::List, leaf.args.clone(), Type::list(Type::Hole), span).yielded()
    });
    let bindings = Expr::tuple(vars.iter().map(|var| var.read(span)).collect(), span);
    let whole = query.flow.map_leaves(&mut |_| {
        Expr::each(vec![bindings.clone().yielded(), wrapped.clone(), Expr::int(0, span).yielded()], span)
    });
    let mut frame = analyst.evaluator().start(&whole, Mode::Flow);
    let mut cases = 0;
    while let Some(values) = exec::resume(&mut frame, analyst)? {
        let case = Case { vars: &vars, values };
        cases += 1;
        while let Some(given) =
            exec::resume(&mut frame, analyst).map_err(|error| case.blame(error))?.and_then(|list| list.get(0))
        {
            if visit(analyst, &case, given).map_err(|error| case.blame(error))? == Visit::Stop {
                return Ok(cases);
            }
        }
    }
    Ok(cases)
}

/// Visits the subject's value for each case.
pub(super) fn each_subject(
    analyst: &mut Analyst,
    query: &CheckedQuery,
    visit: impl FnMut(&mut Analyst, &Case, Value) -> Result<Visit>,
) -> Result<u64> {
    each_given(analyst, query, query.subject.clone().yielded(), visit)
}
