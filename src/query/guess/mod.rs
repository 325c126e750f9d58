//! `guess`: the simplest formula that fits the values, or else the losing positions. It knows nothing of the game.

mod formula;
mod search;

use super::cases::each_subject;
use super::period::number_of;
use super::{Answer, Conjecture, Datum};
use crate::analysis::Analyst;
use crate::base::{Diagnostic, Metered, Result};
use crate::lang::check::CheckedQuery;
use crate::lang::value::Type;
use crate::rules::Visit;
use crate::syntax::scan::{Scanner, Token};
use search::{Case, Search};

/// With fewer cases than this, some formula would fit by chance.
const LEAST_CASES: usize = 12;

/// The `steps` with the written end of each range pushed further out.
fn widened(steps: &str, factor: i64) -> String {
    let mut text = String::new();
    for (token, range) in Scanner::new(steps) {
        let is_end = token == Token::Number && text.trim_end().trim_end_matches('<').ends_with("..");
        match steps[range.clone()]
            .replace('_', "")
            .parse::<i64>()
            .ok()
            .filter(|_| is_end)
            .and_then(|end| end.checked_mul(factor))
        {
            Some(end) => text += &end.to_string(),
            None if matches!(token, Token::Blank | Token::Comment) => {
                text.extend((!text.ends_with(' ')).then_some(' '))
            }
            None => text += &steps[range],
        }
    }
    text
}

/// A formula for the values. That of a single variable may set its first value apart, as `dim(0)` needs.
fn for_values(
    search: &Search,
    names: &[String],
    cases: &[Case],
    constants: &[i64],
    analyst: &Analyst,
) -> Result<Option<String>> {
    if cases.iter().any(|case| case.value.is_none()) {
        return Ok(None);
    }
    let whole = search.values(usize::MAX, analyst.budget())?;
    let ([name], Case { point, value: Some(value) }) = (names, &cases[0]) else {
        return Ok(whole.map(|found| found.0));
    };
    // Setting a case apart counts as one more operator.
    let below = whole.as_ref().map_or(usize::MAX, |(_, size)| size - 1);
    let rest = Search::new(names, &cases[1..], constants, analyst.budget())?.values(below, analyst.budget())?;
    Ok(rest
        .map(|(formula, _)| format!("if {name} == {} then {value} else {formula}", point[0]))
        .or(whole.map(|found| found.0)))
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
    let mut cases = Vec::new();
    each_subject(analyst, query, |analyst, case, subject| {
        let point =
            case.data().take(vars.len()).map(|datum| if let Datum::Int(number) = datum { number } else { 0 }).collect();
        cases.push(Case { point, value: number_of(analyst, &subject)? });
        analyst.budget().reserve_items(cases.len() as u128, 0).map(|_| Visit::Next)
    })?;
    if cases.len() < LEAST_CASES {
        return Err(Diagnostic::runtime(format!("{} cases are too few to guess from", cases.len()))
            .help(format!("give at least {LEAST_CASES}; a hundred is better")));
    }
    let mut constants = Vec::new();
    query.subject.walk(&mut |node| constants.extend(node.as_int()));
    let names: Vec<String> = vars.iter().map(|var| var.name.to_string()).collect();
    let search = Search::new(&names, &cases, &constants, analyst.budget())?;
    let (subject, is_position) = (
        query.subject.span.text().split_whitespace().collect::<Vec<_>>().join(" "),
        query.subject.ty == Type::Position,
    );
    let values = for_values(&search, &names, &cases, &constants, analyst)?;
    let is_of_values = values.is_some() || !is_position;
    let formula = if is_of_values { values } else { search.losses(analyst.budget())? };
    let claim = formula.as_ref().map(|formula| match (is_position, is_of_values) {
        (true, true) => format!("grundy({subject}) == {formula}"),
        (true, false) => format!("loses({subject}) == ({formula})"),
        (false, _) => format!("({subject}) == {formula}"),
    });
    let further = widened(&query.steps, if vars.len() == 1 { 10 } else { 2 });
    Ok(Answer::Guess(Conjecture {
        formula,
        is_of_values,
        claim,
        further,
        fitted: search::fitted(cases.len()),
        cases: cases.len(),
    }))
}
