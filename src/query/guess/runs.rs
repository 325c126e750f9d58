//! Conditions that list the losing positions or their runs: a finite list, or one that a recurrence continues.

use std::collections::BTreeMap;

use super::condition::{Condition, Connective, Statement, Support};
use super::evidence::{Evidence, Observation};
use super::quantity::Quantity;
use super::recurrence::Recurrence;
use super::wording::{free_letter, in_prose, with_commas};
use crate::base::{Budget, Result, tuple_text};

/// The most runs, or single positions, in a finite list.
const MOST_RUNS: usize = 8;
/// So many numbers in a row are given by their ends.
const SHORTEST_RUN: i64 = 3;
/// A recurrence is continued past this many times the largest case, as the suggested check is, but for no more terms
/// than these.
const FURTHER: i64 = 100;
const MOST_TERMS: usize = 60;
/// How many terms are given in words.
const TERMS_IN_WORDS: usize = 6;

/// That the `quantity` lies in one of the `runs`, each from its first number to its last. None lies below `least`.
fn within(quantity: &Quantity, runs: Vec<(i64, i64)>, least: i64) -> Condition {
    let Quantity { formula, words, .. } = quantity;
    let (long, short): (Vec<_>, Vec<_>) =
        runs.iter().partition(|(first, last)| last.abs_diff(*first) >= SHORTEST_RUN as u64 - 1);
    let singles: Vec<i64> = short.into_iter().flat_map(|(first, last)| first..=last).collect();
    let run = |(first, last): (i64, i64)| {
        let statements = if first == least {
            [
                Statement::new(format!("{formula} <= {last}"), format!("{words} is at most {last}")),
                Statement::new(format!("{formula} > {last}"), format!("{words} is more than {last}")),
            ]
        } else {
            ["", "not "].map(|not| {
                Statement::new(
                    format!("{formula} {not}in {first}..{last}"),
                    format!("{words} is {not}from {first} to {last}"),
                )
            })
        };
        let from = if first == least { i64::MIN } else { first };
        Condition::on(quantity, statements, 3, move |number| (from..=last).contains(&number))
    };
    let mut pieces: Vec<Condition> = long.into_iter().map(run).collect();
    if !singles.is_empty() {
        pieces.push(Condition::among(quantity, singles));
    }
    let first = pieces.remove(0);
    pieces.iter().fold(first, |all, piece| all.joined(Connective::Or, piece))
}

/// The runs of the `quantity` before the outcome settles for good, if it does so early.
pub(super) fn finite(quantity: &Quantity, evidence: &Evidence, budget: &Budget) -> Result<Option<Condition>> {
    let mut is_lost = BTreeMap::new();
    for case in evidence.fitted() {
        budget.tick(8)?;
        let Some(number) = quantity.at(&case.point) else { return Ok(None) };
        if *is_lost.entry(number).or_insert(case.is_lost()) != case.is_lost() {
            return Ok(None);
        }
    }
    let outcomes: Vec<(i64, bool)> = is_lost.into_iter().collect();
    let stretches: Vec<&[(i64, bool)]> = outcomes.chunk_by(|a, b| a.1 == b.1).collect();
    let [earlier @ .., settled] = &stretches[..] else { return Ok(None) };
    let ends_lost = settled[0].1;
    let runs: Vec<(i64, i64)> =
        earlier.iter().filter(|run| run[0].1 != ends_lost).map(|run| (run[0].0, run[run.len() - 1].0)).collect();
    // The more often the outcome has changed, the longer it must have stood still since.
    let settled_share = if runs.len() > 2 { 2 } else { 4 };
    if !(1..=MOST_RUNS).contains(&runs.len()) || settled.len() * settled_share < outcomes.len() {
        return Ok(None);
    }
    let condition = within(quantity, runs, outcomes[0].0).with_support(Support::Settled);
    Ok(Some(if ends_lost { condition.negated() } else { condition }))
}

/// That a case is one of these few.
pub(super) fn one_of(names: &[String], cases: &[&Observation]) -> Condition {
    let points: Vec<Vec<i64>> = cases.iter().map(|case| case.point.clone()).collect();
    let members: Vec<String> = points.iter().map(tuple_text).collect();
    let statements = Statement::membership(&tuple_text(names), &tuple_text(names), &members);
    Condition::new(statements, 2 * points.len(), move |point| Some(points.iter().any(|own| own == point)))
}

/// The lost cases of several variables, if they are few and all small.
pub(super) fn few_points(names: &[String], evidence: &Evidence) -> Option<Condition> {
    let small = &evidence.fitted()[..evidence.fitted().len() / 3];
    let lost: Vec<&Observation> = small.iter().copied().filter(|case| case.is_lost()).collect();
    (1..=MOST_RUNS).contains(&lost.len()).then(|| one_of(names, &lost).with_support(Support::Settled))
}

/// The `terms` and those that follow them, with their recurrence. The cases end at `greatest`, the fitted at `fitted`.
fn continued(mut terms: Vec<i64>, fitted: i64, greatest: i64) -> Option<(Vec<i64>, Recurrence)> {
    if terms.len() >= MOST_TERMS {
        return None;
    }
    let recurrence = Recurrence::of(&terms, terms.partition_point(|&term| term <= fitted))?;
    while terms.len() < MOST_TERMS && terms[terms.len() - 1] < greatest.saturating_mul(FURTHER) {
        match recurrence.next(&terms) {
            Some(next) if next > terms[terms.len() - 1] => terms.push(next),
            Some(_) => return None,
            None => break,
        }
    }
    (terms[terms.len() - 1] > greatest).then_some((terms, recurrence))
}

/// A condition whose formula holds as far as the `terms` go.
fn listed(
    variable: &Quantity,
    statements: [Statement; 2],
    cost: usize,
    last: i64,
    test: impl Fn(i64) -> bool + 'static,
) -> Condition {
    let mut condition = Condition::on(variable, statements, cost, test).with_support(Support::Settled);
    condition.reach = Some(format!("{} <= {last}", variable.formula));
    condition
}

/// That the `variable` is a term of a sequence.
fn term_of(variable: &Quantity, terms: Vec<i64>, recurrence: &Recurrence) -> Condition {
    let first = with_commas(terms.iter().take(TERMS_IN_WORDS.max(recurrence.given)));
    let statements = ["", "not "].map(|not| {
        Statement::new(
            format!("{} {not}in [{}]", variable.formula, with_commas(&terms)),
            format!(
                "{} is {not}in the sequence {first}, …, which goes on by {}",
                variable.words,
                recurrence.words(free_letter(std::slice::from_ref(&variable.formula)))
            ),
        )
    });
    let last = terms[terms.len() - 1];
    listed(variable, statements, recurrence.cost(), last, move |number| terms.binary_search(&number).is_ok())
}

/// That the `variable` lies in a lost run. The outcome changes after each of the `ends`, and only there.
fn in_runs(variable: &Quantity, first_case: &Observation, ends: Vec<i64>, recurrence: &Recurrence) -> Condition {
    let starts = [first_case.point[0]].into_iter().chain(ends.iter().map(|end| end.saturating_add(1)));
    let all_runs = starts.zip(ends.iter().copied());
    let runs: Vec<(i64, i64)> = all_runs.skip(usize::from(!first_case.is_lost())).step_by(2).collect();
    let name = &variable.formula;
    // A loop's name would hide the variable.
    let run = if name == "run" { "stretch" } else { "run" };
    let ranges: Vec<String> = runs.iter().map(|(first, last)| format!("{first}..{last}")).collect();
    let any = format!("any({name} in {run} for {run} in [{}])", ranges.join(", "));
    let words = |not: &str| {
        format!(
            "{name} is {not}in one of the runs {}, …: the winner changes after {}, which go on by {}",
            with_commas(ranges.iter().take(TERMS_IN_WORDS / 2)),
            in_prose(ends.iter().take(TERMS_IN_WORDS.max(recurrence.given)), "and"),
            recurrence.words(free_letter(std::slice::from_ref(&variable.formula)))
        )
    };
    let statements = [Statement::new(any.clone(), words("")), Statement::new(format!("not {any}"), words("not "))];
    let test = move |number: i64| runs.iter().any(|&(first, last)| (first..=last).contains(&number));
    listed(variable, statements, 2 + recurrence.cost(), ends[ends.len() - 1], test)
}

/// For the only `variable`: recurrences among the lost cases, among the others, and among the ends of their runs.
pub(super) fn recurring(variable: &Quantity, evidence: &Evidence) -> Vec<Condition> {
    let cases = &evidence.cases;
    let (Some(last_fitted), Some(last)) = (evidence.fitted().last(), cases.last()) else { return vec![] };
    if !cases.is_sorted_by(|a, b| a.point[0] < b.point[0]) {
        return vec![];
    }
    let continued = |terms: Vec<i64>| continued(terms, last_fitted.point[0], last.point[0]);
    let numbers =
        |is_lost: bool| cases.iter().filter(|case| case.is_lost() == is_lost).map(|case| case.point[0]).collect();
    let ends = cases.windows(2).filter(|two| two[0].is_lost() != two[1].is_lost()).map(|two| two[0].point[0]);
    let mut all = Vec::new();
    if let Some((terms, recurrence)) = continued(numbers(true)) {
        all.push(term_of(variable, terms, &recurrence));
    }
    if let Some((terms, recurrence)) = continued(numbers(false)) {
        all.push(term_of(variable, terms, &recurrence).negated());
    }
    if let Some((ends, recurrence)) = continued(ends.collect()) {
        all.push(in_runs(variable, cases[0], ends, &recurrence));
    }
    all
}
