//! Commands and tests that are about an expression.

use super::{Checker, Kind, Program, ScopeId};
use crate::diagnostic::{Result, Span};
use crate::ir::{Expr, Head, Var};
use crate::syntax::ast::{Query, Step};
use crate::syntax::command::Verb;
use crate::value::Type;

pub(crate) struct CheckedQuery {
    pub verb: Verb,
    /// A flow that gives the subject for each way through the steps.
    pub flow: Expr,
    pub subject: Expr,
    /// The names that each `for` binds.
    pub loops: Vec<Vec<Var>>,
    /// The names that the `let` steps bind.
    pub lets: Vec<Var>,
    /// If the subject is a call of a named sum, that call as one part: how the user would know it.
    pub named_sum: Option<Expr>,
    /// The source text of the steps.
    pub steps: String,
    pub span: Span,
}

pub(crate) struct CheckedTest {
    pub query: CheckedQuery,
    pub snapshot: bool,
    pub slow: bool,
}

impl Program {
    pub fn check_query(&mut self, scope: ScopeId, query: &Query) -> Result<CheckedQuery> {
        let role = format!("what `{}` is given", query.verb.word());
        let (mut subject, mut bound) = (None, vec![]);
        let flow = Checker::new(self, scope).steps(&query.steps, &mut |checker| {
            let checked = checker.expr(&query.subject)?;
            let numeric = checked.ty == Type::Int;
            let checked = match query.verb {
                Verb::Eval | Verb::Table => checked,
                Verb::Check => checker.coerce(checked, &Type::Bool, &role)?,
                Verb::Plot if checked.ty.is_scalar() => checked,
                Verb::Period | Verb::Guess if numeric => checked,
                _ => checker.coerce(checked, &Type::Position, &role)?,
            };
            bound = checker.locals.iter().cloned().collect();
            Ok(subject.insert(checked).clone().give())
        })?;
        let subject = subject.unwrap_or_else(|| unreachable!("the steps end in the subject"));
        let (mut loops, mut lets, mut bound) = (vec![], vec![], bound.into_iter());
        for step in &query.steps {
            let vars: Vec<Var> =
                bound.by_ref().take(step.pattern().map_or(0, |pattern| pattern.names().len())).collect();
            match step {
                Step::For(..) => loops.push(vars),
                _ => lets.extend(vars),
            }
        }
        let steps = query.span.source.text[query.subject.span.end as usize..query.span.end as usize].trim().to_owned();
        let named_sum = self.as_named_sum(&subject);
        Ok(CheckedQuery { verb: query.verb, flow, subject, loops, lets, named_sum, steps, span: query.span.clone() })
    }

    fn as_named_sum(&self, expr: &Expr) -> Option<Expr> {
        match &expr.head {
            Head::Call(id) if self.definition(*id).kind() == Some(Kind::Sum) => {
                Some(Expr { head: Head::Part(self.signature(*id).clone()), ..expr.clone() })
            }
            Head::Let(_) => Some(expr.with_args(vec![expr.args[0].clone(), self.as_named_sum(&expr.args[1])?])),
            _ => None,
        }
    }
}
