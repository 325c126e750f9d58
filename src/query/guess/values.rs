//! Patterns for the values themselves: a small formula, or a period with a few exceptions.

use super::condition::Statement;
use super::evidence::{Observation, fitted};
use super::search::{Fit, FormulaSearch};
use super::wording::{in_prose, times, with_commas};
use crate::base::{Budget, Result};
use crate::theory::period::observe;

/// Longer lists than these are for `period` to show.
const LONGEST_PERIOD: usize = 40;
const MOST_EXCEPTIONS: usize = 16;

/// A formula for the values. With a single variable it may set the first case apart, as `dim(0)` needs.
pub(super) fn by_formula(
    search: &FormulaSearch,
    names: &[String],
    cases: &[Observation],
    constants: &[i64],
    budget: &Budget,
) -> Result<Option<Fit>> {
    if cases.iter().any(|case| case.value.is_none()) {
        return Ok(None);
    }
    let for_all = search.fit_values(usize::MAX, budget)?;
    if let ([name], Observation { point, value: Some(value) }) = (names, &cases[0]) {
        // Setting a case apart counts as one more operator, but is better than a trick.
        let below = for_all.as_ref().filter(|fit| fit.is_plain).map_or(usize::MAX, |fit| fit.size - 1);
        if let Some(for_rest) = FormulaSearch::new(names, &cases[1..], constants, budget)?.fit_values(below, budget)?
            && (for_rest.is_plain || for_all.is_none())
        {
            let statement = Statement::new(
                format!("if {name} == {} then {value} else {}", point[0], for_rest.statement.formula),
                format!("{}, except that it is {value} at {name} = {}", for_rest.statement.words, point[0]),
            );
            return Ok(Some(Fit { statement, ..for_rest }));
        }
    }
    Ok(for_all)
}

/// The values as a list that repeats, if the only variable, which has this `name`, runs through a range.
pub(super) fn by_period(name: &str, cases: &[Observation]) -> Option<Statement> {
    let first = cases[0].point[0];
    if first < 0 || !cases.is_sorted_by(|a, b| a.point[0].checked_add(1) == Some(b.point[0])) {
        return None;
    }
    let values: Vec<i64> = cases.iter().map(|case| case.value).collect::<Option<_>>()?;
    let period = observe(&values).filter(|period| period.start + period.length <= fitted(cases.len()))?;
    let exceptions: Vec<usize> = period.exceptions(|index| values[index]).collect();
    if period.length > LONGEST_PERIOD || exceptions.len() > MOST_EXCEPTIONS {
        return None;
    }
    let length = period.length as i64;
    let mut cycle = vec![0; period.length];
    for (case, value) in cases.iter().zip(&values).skip(period.start).take(period.length) {
        let number = case.point[0];
        cycle[(number % length) as usize] = value.checked_sub((number / length).checked_mul(period.gain)?)?;
    }
    let listed = with_commas(&cycle);
    let mut formula = if length == 1 { listed.clone() } else { format!("[{listed}][{name} % {length}]") };
    if period.gain != 0 {
        let rounds = if length == 1 { name.to_owned() } else { format!("({name} / {length})") };
        formula += &format!(" + {}", times(period.gain, &rounds));
    }
    let mut words = match (length, period.gain) {
        (1, _) => formula.clone(),
        (_, 0) => format!("{listed} in turn from {name} = 0, with the period {length}"),
        (_, gain) => format!("{listed} in turn from {name} = 0, and gains {gain} with each period of {length}"),
    };
    if !exceptions.is_empty() {
        let entries = exceptions.iter().map(|&index| format!("{}: {}", cases[index].point[0], values[index]));
        formula = format!("get({{{}}}, {name}, {formula})", with_commas(entries));
        let places = in_prose(exceptions.iter().map(|&index| cases[index].point[0]), "and");
        words += &format!(", except at {name} = {places}");
    }
    Some(Statement::new(formula, words))
}
