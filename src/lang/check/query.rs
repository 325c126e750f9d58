//! Checks queries, which are the commands and tests that are about an expression, and the `let` command.

use smol_str::SmolStr;

use super::Checker;
use super::convert::coerce;
use super::definition::{Kind, Mention};
use super::mentions::FreeNames;
use super::symbols::{PROMPT, SymbolTable};
use crate::base::{Result, ScopeId, Span};
use crate::lang::ir::{Expr, Head, Var};
use crate::lang::value::Type;
use crate::syntax::ast::{self, Pattern, Query, Step};
use crate::syntax::command::Verb;

#[derive(Clone)]
pub(crate) struct CheckedQuery {
    pub verb: Verb,
    /// Whether the command is `plot losing`, whose verb is the second word.
    pub is_plotted: bool,
    /// A flow that yields the subject for each way through the steps.
    pub flow: Expr,
    /// The expression that the query is about. It may read the variables of the steps.
    pub subject: Expr,
    /// The names that each `for` binds.
    pub loops: Vec<Vec<Var>>,
    /// The names that the `let` steps bind.
    pub lets: Vec<Var>,
    /// If the subject is a call of a named sum, that call unexpanded, so that an answer can show it as it was written.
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
    /// Evaluates to a tuple with a value for each name.
    pub values: Expr,
    pub names: Vec<SmolStr>,
    pub mentions: Vec<Mention>,
}

pub(crate) fn check_query(symbols: &mut SymbolTable, scope: ScopeId, query: &Query) -> Result<CheckedQuery> {
    let mut subject = None;
    // The variables of all the steps, in the order in which they are bound.
    let mut bound = Vec::new();
    let flow = Checker::new(symbols, scope).steps(&query.steps, &mut |checker| {
        let checked = coerce_subject(query.verb, checker.expr(&query.subject)?)?;
        bound = checker.locals.iter().cloned().collect();
        subject = Some(checked.clone());
        Ok(checked.yielded())
    })?;
    let subject = subject.unwrap_or_else(|| unreachable!("the steps end in the subject"));
    let mut loops = Vec::new();
    let mut lets = Vec::new();
    let mut bound = bound.into_iter();
    for step in &query.steps {
        match step {
            Step::For(pattern, _) => loops.push(bound.by_ref().take(pattern.names().len()).collect()),
            Step::Let(pattern, _) => lets.extend(bound.by_ref().take(pattern.names().len())),
            Step::If(_) => {}
        }
    }
    let steps = query.span.source.text[query.subject.span.end as usize..query.span.end as usize].trim().to_owned();
    let named_sum = as_named_sum(symbols, &subject);
    Ok(CheckedQuery {
        verb: query.verb,
        is_plotted: false,
        flow,
        subject,
        loops,
        lets,
        named_sum,
        steps,
        span: query.span.clone(),
    })
}

/// Holds the `subject` of a query to the types that its `verb` works on.
fn coerce_subject(verb: Verb, subject: Expr) -> Result<Expr> {
    let wanted = match verb {
        Verb::Eval | Verb::Table | Verb::Print => return Ok(subject),
        Verb::Plot | Verb::Period if subject.ty.is_scalar() => return Ok(subject),
        Verb::Guess if subject.ty == Type::Int || subject.winner_question().is_some() => return Ok(subject),
        Verb::Check => Type::Bool,
        Verb::Thermograph if subject.ty == Type::Position => return Ok(subject),
        Verb::Thermograph => Type::Form,
        Verb::Moves
        | Verb::Strategy
        | Verb::Line
        | Verb::Explain
        | Verb::Losing
        | Verb::Period
        | Verb::Guess
        | Verb::Verify
        | Verb::Quotient
        | Verb::Solve
        | Verb::Play
        | Verb::Plot
        | Verb::Show
        | Verb::Graph => Type::Position,
    };
    coerce(subject, &wanted, &format!("what `{}` is given", verb.word()))
}

/// If `expr` calls a named sum, the same call as one unexpanded part.
fn as_named_sum(symbols: &SymbolTable, expr: &Expr) -> Option<Expr> {
    match &expr.head {
        Head::Call(id) if symbols.definition(*id).kind() == Some(Kind::Sum) => {
            Some(Expr { head: Head::Part(symbols.signature(*id).clone()), ..expr.clone() })
        }
        // A call that takes a default stands inside a `let` for each argument.
        Head::Let(_) => Some(expr.with_args(vec![expr.args[0].clone(), as_named_sum(symbols, &expr.args[1])?])),
        _ => None,
    }
}

/// Checks the command `let pattern = value`.
pub(crate) fn check_let(symbols: &mut SymbolTable, pattern: &Pattern, value: &ast::Expr) -> Result<CheckedLet> {
    let mentions = FreeNames::of_expr(value).to_mentions(symbols, PROMPT);
    let mut checker = Checker::new(symbols, PROMPT);
    let value = checker.expr(value)?;
    let bound = checker.bind(pattern, &value.ty)?;
    let names = checker.locals.iter().map(|var| var.name.clone()).collect();
    let tuple = Expr::tuple(checker.locals.iter().map(|var| var.read(&value.span)).collect(), &value.span);
    Ok(CheckedLet { values: bound.into_let(value, tuple), names, mentions })
}

/// Checks an expression in which some names stand for given values.
#[cfg(feature = "python")]
pub(crate) fn check_with_names(symbols: &mut SymbolTable, expr: &ast::Expr, names: Vec<(Var, Expr)>) -> Result<Expr> {
    let mut checker = Checker::new(symbols, PROMPT);
    for (var, _) in &names {
        checker.locals.push(&var.name, var.clone());
    }
    let bind = |body: Expr, (var, value): (Var, Expr)| {
        let (ty, span) = (body.ty.clone(), body.span.clone());
        Expr::new(Head::Let(var), vec![value, body], ty, &span)
    };
    Ok(names.into_iter().fold(checker.expr(expr)?, bind))
}
