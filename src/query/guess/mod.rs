//! `guess`: the simplest formula that fits the values, or else the losing positions. It knows nothing of the game.

mod formula;
mod search;

use super::cases::each_yielded;
use super::period::number_of;
use super::{Answer, Conjecture, Datum};
use crate::analysis::Analyst;
use crate::base::{Budget, Diagnostic, Metered, Result};
use crate::exec::Host;
use crate::lang::builtin::Ask;
use crate::lang::check::CheckedQuery;
use crate::lang::value::Type;
use crate::rules::Visit;
use crate::syntax::scan::{Scanner, Token};
use search::{FormulaSearch, Observation};

/// With fewer cases than this, some formula would fit by chance.
const LEAST_CASES: usize = 12;

/// The `steps` on one line, with each number that ends a range multiplied by `factor`.
fn widened(steps: &str, factor: i64) -> String {
    let mut text = String::new();
    for (token, range) in Scanner::new(steps) {
        let written = &steps[range];
        let ends_range = token == Token::Number && text.trim_end().trim_end_matches('<').ends_with("..");
        if ends_range
            && let Ok(end) = written.replace('_', "").parse::<i64>()
            && let Some(further) = end.checked_mul(factor)
        {
            text += &further.to_string();
        } else if !matches!(token, Token::Blank | Token::Comment) {
            text += written;
        } else if !text.ends_with(' ') {
            text.push(' ');
        }
    }
    text
}

/// A formula for the values. With a single variable it may set the first case apart, as `dim(0)` needs.
fn formula_for_values(
    search: &FormulaSearch,
    names: &[String],
    cases: &[Observation],
    constants: &[i64],
    budget: &Budget,
) -> Result<Option<String>> {
    if cases.iter().any(|case| case.value.is_none()) {
        return Ok(None);
    }
    let for_all = search.fit_values(usize::MAX, budget)?;
    if let ([name], Observation { point, value: Some(value) }) = (names, &cases[0]) {
        // Setting a case apart counts as one more operator.
        let below = for_all.as_ref().map_or(usize::MAX, |fit| fit.size - 1);
        if let Some(for_rest) = FormulaSearch::new(names, &cases[1..], constants, budget)?.fit_values(below, budget)? {
            return Ok(Some(format!("if {name} == {} then {value} else {}", point[0], for_rest.text)));
        }
    }
    Ok(for_all.map(|fit| fit.text))
}

/// Computes the subject in every case. The loops bind so many `variables`, which are all integers.
fn observe(analyst: &mut Analyst, query: &CheckedQuery, variables: usize) -> Result<Vec<Observation>> {
    let mut cases = Vec::new();
    let winner_of = query.subject.winner_question().map(|(_, position)| position);
    each_yielded(analyst, query, winner_of.unwrap_or(&query.subject).clone().yielded(), |analyst, case, subject| {
        let number = |datum| if let Datum::Int(number) = datum { number } else { 0 };
        let point = case.data().take(variables).map(number).collect();
        let value = match winner_of {
            // A formula for the losing positions asks only which values are 0.
            Some(_) => Some(analyst.ask(Ask::Loses, subject.position())?.int() ^ 1),
            None => number_of(analyst, &subject)?,
        };
        cases.push(Observation { point, value });
        analyst.budget().reserve_items(cases.len() as u128, 0)?;
        Ok(Visit::Next)
    })?;
    Ok(cases)
}

pub(super) fn guess(analyst: &mut Analyst, query: &CheckedQuery) -> Result<Answer> {
    let vars: Vec<_> = query.loops.iter().flatten().collect();
    if let Some(other) = vars.iter().find(|var| var.ty != Type::Int) {
        return Err(Diagnostic::typing(
            &query.span,
            format!("`guess` looks for formulas in integers, but `{}` is a `{}`", other.name, other.ty),
        )
        .help("loop over numbers, and build the rest with a `let` step"));
    }
    let cases = observe(analyst, query, vars.len())?;
    if cases.len() < LEAST_CASES {
        return Err(Diagnostic::runtime(format!("{} cases are too few to guess from", cases.len()))
            .help(format!("give at least {LEAST_CASES}; a hundred is better")));
    }
    let mut constants = Vec::new();
    query.subject.walk(&mut |node| {
        if let Some(constant) = node.as_int() {
            constants.push(constant);
        }
    });
    let names: Vec<String> = vars.iter().map(|var| var.name.to_string()).collect();
    let budget = analyst.budget();
    let search = FormulaSearch::new(&names, &cases, &constants, budget)?;
    let winner_of = query.subject.winner_question().map(|(_, position)| position);
    let for_values =
        if winner_of.is_some() { None } else { formula_for_values(&search, &names, &cases, &constants, budget)? };
    let subject = winner_of.unwrap_or(&query.subject);
    let is_position = subject.ty == Type::Position;
    let is_of_values = for_values.is_some() || !is_position;
    let formula = if is_of_values { for_values } else { search.fit_losses(budget)? };

    let subject = subject.span.text().split_whitespace().collect::<Vec<_>>().join(" ");
    let claim = formula.as_ref().map(|formula| match (is_position, is_of_values) {
        (true, true) => format!("grundy({subject}) == {formula}"),
        (true, false) => format!("loses({subject}) == ({formula})"),
        (false, _) => format!("({subject}) == {formula}"),
    });
    // The cases of several loops multiply, so each of those ranges grows less.
    let further = widened(&query.steps, if vars.len() == 1 { 10 } else { 2 });
    Ok(Answer::Guess(Conjecture {
        formula,
        is_of_values,
        has_tried_values: winner_of.is_none(),
        claim,
        further,
        fitted: search::fitted(cases.len()),
        cases: cases.len(),
    }))
}
