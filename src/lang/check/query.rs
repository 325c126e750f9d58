//! Commands and tests that are about an expression.

use smol_str::SmolStr;

use super::mention::Mentions;
use super::symbols::Mention;
use super::{Binding, Checker, Kind, PROMPT, SymbolTable};
use crate::base::{Result, ScopeId, Span};
use crate::lang::ir::{Expr, Head, Var};
use crate::lang::value::Type;
use crate::syntax::ast::{self, Pattern, Query, Step};
use crate::syntax::command::Verb;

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

/// A `let` command that is checked but not yet run.
pub(crate) struct CheckedLet {
    /// Gives a tuple with a value for each name.
    pub values: Expr,
    pub names: Vec<SmolStr>,
    pub mentions: Vec<Mention>,
}

pub(crate) fn check_query(symbols: &mut SymbolTable, scope: ScopeId, query: &Query) -> Result<CheckedQuery> {
    let role = format!("what `{}` is given", query.verb.word());
    let (mut subject, mut bound) = (None, vec![]);
    let flow = Checker::new(symbols, scope).steps(&query.steps, &mut |checker| {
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
        Ok(subject.insert(checked).clone().yielded())
    })?;
    let subject = subject.unwrap_or_else(|| unreachable!("the steps end in the subject"));
    let (mut loops, mut lets, mut bound) = (vec![], vec![], bound.into_iter());
    for step in &query.steps {
        let vars: Vec<Var> = bound.by_ref().take(step.pattern().map_or(0, |pattern| pattern.names().len())).collect();
        match step {
            Step::For(..) => loops.push(vars),
            _ => lets.extend(vars),
        }
    }
    let steps = query.span.source.text[query.subject.span.end as usize..query.span.end as usize].trim().to_owned();
    let named_sum = as_named_sum(symbols, &subject);
    Ok(CheckedQuery { verb: query.verb, flow, subject, loops, lets, named_sum, steps, span: query.span.clone() })
}

fn as_named_sum(symbols: &SymbolTable, expr: &Expr) -> Option<Expr> {
    match &expr.head {
        Head::Call(id) if symbols.definition(*id).kind() == Some(Kind::Sum) => {
            Some(Expr { head: Head::Part(symbols.signature(*id).clone()), ..expr.clone() })
        }
        Head::Let(_) => Some(expr.with_args(vec![expr.args[0].clone(), as_named_sum(symbols, &expr.args[1])?])),
        _ => None,
    }
}

pub(crate) fn check_let(symbols: &mut SymbolTable, pattern: &Pattern, value: &ast::Expr) -> Result<CheckedLet> {
    let mut mentions = Mentions::default();
    mentions.expr(value);
    let mentions = symbols.record(PROMPT, &mentions);
    let mut checker = Checker::new(symbols, PROMPT);
    let value = checker.expr(value)?;
    let binding = checker.bind(pattern, &value.ty)?;
    let all = Expr::tuple(checker.locals.iter().map(|var| var.read(&value.span)).collect(), &value.span);
    let values = Expr::bind(binding.whole, value, Binding::around(binding.fields, all));
    Ok(CheckedLet { values, names: checker.locals.iter().map(|var| var.name.clone()).collect(), mentions })
}
