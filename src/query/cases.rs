//! Runs the steps of a command. Each way through its `for`, `if` and `let` steps is one case.

use super::Datum;
use crate::analysis::Analyst;
use crate::base::{Diagnostic, Result};
use crate::exec::{self, Mode};
use crate::lang::builtin::Op;
use crate::lang::check::CheckedQuery;
use crate::lang::ir::{Expr, Var};
use crate::lang::value::{Type, Value, print};
use crate::rules::{Evaluates, Visit};

/// How many characters of a value an error shows.
const WIDEST_VALUE: usize = 60;

/// The values of the names that the loops bind, followed by those of the `let`s.
pub(super) struct Case<'a> {
    vars: &'a [Var],
    /// A tuple with a field for each of the `vars`.
    values: Value,
}

impl Case<'_> {
    pub fn data(&self) -> impl Iterator<Item = Datum> + '_ {
        self.values.items().zip(self.vars).map(|(value, var)| Datum::new(value, &var.ty))
    }

    pub fn named(&self) -> Vec<(String, Datum)> {
        self.vars.iter().map(|var| var.name.to_string()).zip(self.data()).collect()
    }

    /// `expr` with the value that each name has in this case.
    pub fn put_into(&self, expr: &Expr) -> Expr {
        expr.rewrite(&mut |node| {
            let index = self.vars.iter().position(|var| node.is(var))?;
            Some(Expr::literal(self.values.field(index), node.ty.clone(), &node.span))
        })
    }

    /// Adds a note to `error` that says in which case it arose.
    fn locate(&self, error: Diagnostic) -> Diagnostic {
        if self.vars.is_empty() {
            return error;
        }
        let binding =
            |(value, var): (Value, &Var)| format!("{} = {}", var.name, print::brief(&value, &var.ty, WIDEST_VALUE));
        let bindings: Vec<String> = self.values.items().zip(self.vars).map(binding).collect();
        error.note(format!("at {}", bindings.join(", ")))
    }
}

/// The steps of `query` and the `flow` as one flow, so that a single frame runs all the cases.
///
/// For each case it yields a tuple of the `vars`, then each value of `flow` in a list of one, and last a plain number.
/// That number has no first item, and so marks the end of the case.
fn flow_of_cases(query: &CheckedQuery, vars: &[Var], flow: &Expr) -> Expr {
    let span = &query.span;
    let bindings = Expr::tuple(vars.iter().map(|var| var.read(span)).collect(), span);
    let values =
        flow.map_leaves(&mut |leaf| Expr::op(Op::List, leaf.args.clone(), Type::list(Type::Hole), span).yielded());
    query.flow.map_leaves(&mut |_| {
        Expr::each(vec![bindings.clone().yielded(), values.clone(), Expr::int(0, span).yielded()], span)
    })
}

/// Runs `flow` in each case, and visits what it yields. Returns how many cases were begun.
pub(super) fn each_yielded(
    analyst: &mut Analyst,
    query: &CheckedQuery,
    flow: Expr,
    mut visit: impl FnMut(&mut Analyst, &Case, Value) -> Result<Visit>,
) -> Result<u64> {
    let vars: Vec<Var> = query.loops.iter().flatten().chain(&query.lets).cloned().collect();
    let mut frame = analyst.evaluator().start(&flow_of_cases(query, &vars, &flow), Mode::Flow);
    let mut cases = 0;
    while let Some(values) = exec::resume(&mut frame, analyst)? {
        let case = Case { vars: &vars, values };
        cases += 1;
        while let Some(wrapped) = exec::resume(&mut frame, analyst).map_err(|error| case.locate(error))? {
            let Some(value) = wrapped.get(0) else { break };

            if visit(analyst, &case, value).map_err(|error| case.locate(error))? == Visit::Stop {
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
    each_yielded(analyst, query, query.subject.clone().yielded(), visit)
}
