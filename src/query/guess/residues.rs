//! Conditions on remainders: parities, multiples and periods.

use std::collections::{BTreeMap, BTreeSet};

use super::condition::{Condition, Connective, Statement, Support};
use super::evidence::Evidence;
use super::quantity::Quantity;
use super::wording::in_prose;
use crate::base::{Budget, Result, tuple_text};

/// The greatest modulus for the only variable, for any other quantity, and for several variables at once.
const LONGEST_PERIOD: usize = 1_000;
const GREATEST_MODULUS: usize = 16;
const GREATEST_JOINT_MODULUS: i64 = 8;
/// A longer list of remainders is nothing that a person would say.
const MOST_REMAINDERS: usize = 40;
const MOST_JOINT_REMAINDERS: usize = 16;
/// So many remainders in a row are given by their ends.
const SHORTEST_RUN: usize = 4;
/// Each class is read from the largest of the fitted cases: this many for each class.
const CASES_PER_CLASS: usize = 64;

/// That the `quantity` leaves one of the ascending `remainders`.
fn leaving(quantity: &Quantity, modulus: i64, remainders: Vec<i64>) -> Condition {
    let Quantity { words, .. } = quantity;
    let remainder = format!("{} % {modulus}", quantity.operand());
    let leaves = |listed: String| {
        ["leaves", "does not leave"].map(|verb| format!("{words} {verb} {listed} when divided by {modulus}"))
    };
    let texts: Vec<String> = remainders.iter().map(i64::to_string).collect();
    let mut statements = Statement::membership(&remainder, words, &texts);
    let mut cost = 2 + remainders.len() + modulus as usize / 8;
    [statements[0].words, statements[1].words] = leaves(in_prose(&texts, "or"));
    match remainders[..] {
        [parity] if modulus == 2 => {
            cost = 2;
            let has = |parity: i64| {
                Statement::new(
                    format!("{remainder} == {parity}"),
                    format!("{words} is {}", ["even", "odd"][parity as usize]),
                )
            };
            statements = [has(parity), has(1 - parity)];
        }
        [0] => {
            [statements[0].words, statements[1].words] =
                ["", "not "].map(|not| format!("{words} is {not}a multiple of {modulus}"));
        }
        [first, .., last] if remainders.len() >= SHORTEST_RUN && last - first < remainders.len() as i64 => {
            cost = 5 + modulus as usize / 8;
            let [within, outside] = leaves(format!("from {first} to {last}"));
            statements = [
                Statement::new(format!("{remainder} in {first}..{last}"), within),
                Statement::new(format!("{remainder} not in {first}..{last}"), outside),
            ];
        }
        _ => {}
    }
    let test = move |number: i64| remainders.contains(&number.rem_euclid(modulus));
    Condition::on(quantity, statements, cost, test).with_support(Support::Cases(2 * modulus as usize))
}

/// That all the variables have this `parity`.
fn all_of_parity(names: &[String], parity: i64) -> Condition {
    let tests = |parity: i64| names.iter().map(|name| format!("{name} % 2 == {parity}")).collect::<Vec<_>>();
    let word = |parity: i64| ["even", "odd"][parity as usize];
    let listed = in_prose(names, "and");
    let all = if names.len() == 2 { "both" } else { "all" };
    let statements = [
        Statement::of_several(&tests(parity), Connective::And, format!("{listed} are {all} {}", word(parity))),
        Statement::of_several(
            &tests(1 - parity),
            Connective::Or,
            format!("at least one of {listed} is {}", word(1 - parity)),
        ),
    ];
    Condition::new(statements, 3, move |point| Some(point.iter().all(|number| number.rem_euclid(2) == parity)))
}

/// That the `number` leaves this `remainder` when divided by the `divisor`, which is a quantity too.
fn divided_by(number: &Quantity, divisor: &Quantity, remainder: i64) -> Condition {
    let formula = |comparison: &str| format!("{} % {} {comparison} {remainder}", number.operand(), divisor.operand());
    let words = |not: &str| match (remainder, not) {
        (0, _) => format!("{} is {not}a multiple of {}", number.words, divisor.words),
        (_, "") => format!("{} leaves {remainder} when divided by {}", number.words, divisor.words),
        _ => format!("{} does not leave {remainder} when divided by {}", number.words, divisor.words),
    };
    let statements = [Statement::new(formula("=="), words("")), Statement::new(formula("!="), words("not "))];
    let cost = 4 + divisor.cost + remainder as usize;
    let (number, divisor) = (number.clone(), divisor.clone());
    Condition::new(statements, cost, move |point| {
        let divisor = divisor.at(point).filter(|&divisor| divisor > 0)?;
        Some(number.at(point)?.rem_euclid(divisor) == remainder)
    })
}

/// The conditions on remainders that need no fitting.
pub(super) fn fixed(names: &[String], quantities: &[Quantity]) -> Vec<Condition> {
    let mut all = Vec::new();
    for quantity in quantities {
        for modulus in 2..=4 {
            all.extend((0..modulus).map(|remainder| leaving(quantity, modulus, vec![remainder])));
        }
    }
    if names.len() == 1 {
        return all;
    }
    all.extend([all_of_parity(names, 0), all_of_parity(names, 1)]);
    let variables = &quantities[..names.len()];
    for number in variables {
        for divisor in variables.iter().filter(|divisor| divisor.formula != number.formula) {
            for (shift, remainder) in [(0, 0), (1, 0), (2, 0), (0, 1), (1, 1)] {
                all.push(divided_by(number, &divisor.plus(shift), remainder));
            }
        }
    }
    all
}

/// The classes whose largest fitted case is lost, and the others. So exceptions among the small cases do no harm.
fn classes<C: Ord>(
    evidence: &Evidence,
    count: usize,
    class_of: impl Fn(&[i64]) -> Option<C>,
    budget: &Budget,
) -> Result<[Vec<C>; 2]> {
    let mut is_lost = BTreeMap::new();
    for case in evidence.fitted().iter().rev().take(count.saturating_mul(CASES_PER_CLASS)) {
        budget.tick(4)?;
        if let Some(class) = class_of(&case.point) {
            is_lost.entry(class).or_insert(case.is_lost());
        }
        if is_lost.len() == count {
            break;
        }
    }
    let mut sorted = [Vec::new(), Vec::new()];
    for (class, is_lost) in is_lost {
        sorted[usize::from(!is_lost)].push(class);
    }
    Ok(sorted)
}

/// For each modulus, the remainders of the `quantity` that are lost.
pub(super) fn fitted(quantity: &Quantity, evidence: &Evidence, budget: &Budget) -> Result<Vec<Condition>> {
    let is_only_variable = quantity.cost == 0 && evidence.cases[0].point.len() == 1;
    let greatest = if is_only_variable { LONGEST_PERIOD } else { GREATEST_MODULUS };
    // Each remainder must come round twice. The digits of a number, say, take only a few values.
    let mut values = BTreeSet::new();
    for case in evidence.cases.iter().rev().take(2 * greatest * CASES_PER_CLASS) {
        budget.tick(8)?;
        values.extend(quantity.at(&case.point));
    }
    let mut all = Vec::new();
    for count in 2..=greatest.min(values.len() / 2) {
        let modulus = count as i64;
        let [lost, others] = classes(evidence, count, |point| Some(quantity.at(point)?.rem_euclid(modulus)), budget)?;
        if (1..=MOST_REMAINDERS).contains(&lost.len()) {
            all.push(leaving(quantity, modulus, lost));
        }
        if (1..=MOST_REMAINDERS).contains(&others.len()) {
            all.push(leaving(quantity, modulus, others).negated());
        }
    }
    Ok(all)
}

/// The lost combinations of the variables' remainders, each variable having its own of these `moduli`.
fn jointly(names: &[String], moduli: Vec<i64>, evidence: &Evidence, budget: &Budget) -> Result<Option<Condition>> {
    let count = moduli.iter().fold(1usize, |count, &modulus| count.saturating_mul(modulus as usize));
    if count > evidence.cases.len() / 3 {
        return Ok(None);
    }
    let formulas: Vec<String> =
        names.iter().zip(&moduli).map(|(name, modulus)| format!("{name} % {modulus}")).collect();
    let divisors =
        if moduli.iter().all(|modulus| *modulus == moduli[0]) { tuple_text(&moduli[..1]) } else { tuple_text(&moduli) };
    let words = format!("{} modulo {divisors}", tuple_text(names));
    let class_of = move |point: &[i64]| -> Option<Vec<i64>> {
        Some(point.iter().zip(&moduli).map(|(number, &modulus)| number.rem_euclid(modulus)).collect())
    };
    let [lost, _] = classes(evidence, count, &class_of, budget)?;
    if !(1..=MOST_JOINT_REMAINDERS).contains(&lost.len()) {
        return Ok(None);
    }
    let members: Vec<String> = lost.iter().map(tuple_text).collect();
    let statements = Statement::membership(&tuple_text(&formulas), &words, &members);
    let condition = Condition::new(statements, 7 + 2 * lost.len(), move |point| Some(lost.contains(&class_of(point)?)));
    Ok(Some(condition.with_support(Support::Cases(3 * count))))
}

/// Patterns that repeat in every variable at once, as the squares of a board do.
pub(super) fn fitted_jointly(names: &[String], evidence: &Evidence, budget: &Budget) -> Result<Vec<Condition>> {
    let mut all = Vec::new();
    for first in 2..=GREATEST_JOINT_MODULUS {
        for later in (2..=GREATEST_JOINT_MODULUS).filter(|&later| names.len() == 2 || later == first) {
            let mut moduli = vec![later; names.len()];
            moduli[0] = first;
            all.extend(jointly(names, moduli, evidence, budget)?);
        }
    }
    Ok(all)
}
