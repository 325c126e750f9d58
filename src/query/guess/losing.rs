//! Finds the simplest thing that a person could say about the losing positions.
//!
//! The other files of this folder offer conditions. Here each is tried alone, with a few exceptions, joined with a
//! second, and after an edge or the diagonal has been set aside. The cheapest that fits every case wins.

use super::condition::{Condition, Connective, Statement, Support};
use super::evidence::{Evidence, Observation, information};
use super::quantity::Quantity;
use super::wording::in_prose;
use super::{numbers, ratios, residues, runs};
use crate::base::{Budget, Result, tuple_text};

/// How many exceptions a condition may have, on one variable and on more.
const MOST_EXCEPTIONS: [usize; 2] = [12, 8];
/// So many lost cases and so many others must fit a condition, and one more of each for every exception.
const LEAST_FITTING: usize = 3;
/// How much the cases must tell for each unit of the cost of a condition.
const BITS_PER_COST: f64 = 2.2;
/// Two conditions are joined only if each is this cheap. So many are tried on each side.
const DEAREST_JOINED: usize = 6;
const MOST_JOINED: usize = 40;
/// On how many cases it is judged whether a condition is worth joining.
const JOINING_SAMPLE: usize = 2_000;
/// How many edges and diagonals may be set aside.
const MOST_SET_ASIDE: usize = 2;
const TICKS_PER_TEST: usize = 8;

struct PatternSearch<'a> {
    names: &'a [String],
    quantities: Vec<Quantity>,
    /// The conditions that need no fitting, and their opposites, cheapest first.
    fixed: Vec<Condition>,
    /// The kinds of case that often go their own way.
    borders: Vec<Condition>,
    budget: &'a Budget,
}

/// The cheapest condition that holds in just the lost `cases`, which are in order of size.
pub(super) fn pattern(names: &[String], cases: &[Observation], budget: &Budget) -> Result<Option<Condition>> {
    let quantities = Quantity::all(names);
    let mut fixed = residues::fixed(names, &quantities);
    for quantity in &quantities {
        budget.tick(1_000)?;
        fixed.extend([0, 1].map(|number| Condition::among(quantity, vec![number])));
        fixed.extend(numbers::conditions(quantity));
    }
    fixed.extend(ratios::conditions(names));
    if names.len() > 2 {
        fixed.push(all_equal(names));
    }
    let opposites: Vec<Condition> = fixed.iter().map(Condition::negated).collect();
    fixed.extend(opposites);
    fixed.sort_by_key(|condition| condition.cost);
    let search = PatternSearch { names, quantities, fixed, borders: borders(names), budget };
    search.best(&Evidence::new(cases), MOST_SET_ASIDE)
}

/// An empty heap, and two equal ones.
fn borders(names: &[String]) -> Vec<Condition> {
    let is_zero = |index: usize| Condition::among(&Quantity::variable(names, index), vec![0]);
    match names {
        [_] => vec![is_zero(0)],
        [a, b] => {
            let has_zero = [
                Statement::new(format!("0 in [{a}, {b}]"), format!("{a} or {b} is 0")),
                Statement::new(format!("0 not in [{a}, {b}]"), format!("neither {a} nor {b} is 0")),
            ];
            let are_equal = [
                Statement::new(format!("{a} == {b}"), format!("{a} equals {b}")),
                Statement::new(format!("{a} != {b}"), format!("{a} differs from {b}")),
            ];
            vec![
                is_zero(0),
                is_zero(1),
                Condition::new(has_zero, 2, |point| Some(point.contains(&0))),
                Condition::new(are_equal, 2, |point| Some(point[0] == point[1])),
            ]
        }
        _ => vec![],
    }
}

fn all_equal(names: &[String]) -> Condition {
    let chain = names.join(" == ");
    let statements = [
        Statement::new(chain.clone(), format!("{} are all equal", in_prose(names, "and"))),
        Statement::new(format!("not ({chain})"), format!("{} are not all equal", in_prose(names, "and"))),
    ];
    Condition::new(statements, 3, |point| Some(point.iter().all(|number| *number == point[0])))
}

/// Keeps the cheaper of the two, or the earlier.
fn keep_cheaper(best: &mut Option<Condition>, found: Option<Condition>) {
    if found.as_ref().is_some_and(|found| is_cheaper(found.cost, best)) {
        *best = found;
    }
}

fn is_cheaper(cost: usize, best: &Option<Condition>) -> bool {
    best.as_ref().is_none_or(|best| cost < best.cost)
}

impl PatternSearch<'_> {
    /// The cheapest condition that fits, for which so many borders may still be set aside.
    fn best(&self, evidence: &Evidence, borders_left: usize) -> Result<Option<Condition>> {
        if evidence.fitted().len() < 2 * LEAST_FITTING {
            return Ok(None);
        }
        let mut best = None;
        for condition in self.fixed.iter().chain(&self.fitted(evidence)?).chain(&self.joined(evidence)?) {
            if is_cheaper(condition.cost, &best) {
                keep_cheaper(&mut best, self.with_exceptions(condition, evidence)?);
            }
        }
        if borders_left > 0 {
            for border in &self.borders {
                if is_cheaper(border.cost + 1 + self.fixed[0].cost, &best) {
                    keep_cheaper(&mut best, self.beside(border, evidence, borders_left - 1)?);
                }
            }
        }
        Ok(best)
    }

    /// The best condition for the cases off the `border`, if those on it all have one outcome.
    fn beside(&self, border: &Condition, evidence: &Evidence, borders_left: usize) -> Result<Option<Condition>> {
        self.budget.tick(TICKS_PER_TEST * evidence.cases.len())?;
        let is_on_border = |case: &Observation| border.at(&case.point) == Some(true);
        let mut outcomes = evidence.cases.iter().filter(|case| is_on_border(case)).map(|case| case.is_lost());
        let Some(is_lost) = outcomes.next().filter(|&first| outcomes.all(|other| other == first)) else {
            return Ok(None);
        };
        let Some(rest) = self.best(&evidence.without(is_on_border), borders_left)? else { return Ok(None) };
        Ok(Some(if is_lost {
            border.joined(Connective::Or, &rest)
        } else {
            border.negated().joined(Connective::And, &rest)
        }))
    }

    /// The conditions whose numbers are read from the fitted cases.
    fn fitted(&self, evidence: &Evidence) -> Result<Vec<Condition>> {
        let mut all = Vec::new();
        for quantity in &self.quantities {
            all.extend(residues::fitted(quantity, evidence, self.budget)?);
            all.extend(runs::finite(quantity, evidence, self.budget)?);
        }
        if self.names.len() == 1 {
            all.extend(runs::recurring(&self.quantities[0], evidence));
        } else {
            all.extend(residues::fitted_jointly(self.names, evidence, self.budget)?);
            all.extend(runs::few_points(self.names, evidence));
        }
        Ok(all)
    }

    /// Pairs of cheap conditions: with `and` those that every lost case meets, and with `or` those that only lost do.
    fn joined(&self, evidence: &Evidence) -> Result<Vec<Condition>> {
        let sample = &evidence.fitted()[..evidence.fitted().len().min(JOINING_SAMPLE)];
        let mut all = Vec::new();
        for (connective, is_lost) in [(Connective::And, true), (Connective::Or, false)] {
            let (bound, free): (Vec<&Observation>, Vec<_>) = sample.iter().partition(|case| case.is_lost() == is_lost);
            let mut sides = Vec::new();
            for condition in self.fixed.iter().take_while(|condition| condition.cost <= DEAREST_JOINED) {
                let agreeing = bound.iter().take_while(|case| condition.at(&case.point) == Some(is_lost)).count();
                self.budget.tick(TICKS_PER_TEST * agreeing)?;
                // A side that decides only a case or two would be an exception in disguise.
                let deciding = free.iter().filter(|case| condition.at(&case.point) == Some(!is_lost));
                if sides.len() < MOST_JOINED
                    && agreeing == bound.len()
                    && deciding.take(LEAST_FITTING).count() == LEAST_FITTING
                {
                    sides.push(condition);
                }
            }
            for (index, second) in sides.iter().enumerate() {
                let pairs = sides[..index].iter().map(|first| first.joined(connective, second));
                all.extend(pairs.map(|pair| pair.with_support(Support::Cases(evidence.cases.len()))));
            }
        }
        Ok(all)
    }

    /// The `condition` with the exceptions that make it fit, if they are few and lie in the smaller half of the cases.
    fn with_exceptions(&self, condition: &Condition, evidence: &Evidence) -> Result<Option<Condition>> {
        let cases = &evidence.cases;
        let (most, least_after) = match condition.support {
            Support::Cases(least) => (MOST_EXCEPTIONS[usize::from(self.names.len() > 1)], least.max(cases.len() / 2)),
            Support::Settled => (0, 0),
        };
        let Some(exceptions_end) = cases.len().checked_sub(least_after) else { return Ok(None) };
        let mut exceptions = Vec::new();
        // How many cases that are not lost fit, and how many that are.
        let mut fitting = [0, 0];
        for (index, &case) in cases.iter().enumerate() {
            self.budget.tick(TICKS_PER_TEST)?;
            match condition.at(&case.point) {
                Some(truth) if truth == case.is_lost() => fitting[usize::from(truth)] += 1,
                Some(_) if index < exceptions_end && exceptions.len() < most => exceptions.push(case),
                _ => return Ok(None),
            }
        }
        let is_chance = fitting.iter().any(|&count| count < LEAST_FITTING + exceptions.len())
            || information(fitting[1], cases.len()) < BITS_PER_COST * (condition.cost + 2 * exceptions.len()) as f64;
        if is_chance && condition.support != Support::Settled {
            return Ok(None);
        }
        Ok(Some(self.except(condition, &exceptions)))
    }

    fn except(&self, condition: &Condition, exceptions: &[&Observation]) -> Condition {
        let (lost, others): (Vec<&Observation>, Vec<_>) = exceptions.iter().partition(|case| case.is_lost());
        let mut whole = condition.clone();
        let mut remarks = Vec::new();
        let listed = |cases: &[&Observation]| {
            let verb = if cases.len() == 1 { "is" } else { "are" };
            format!("{} {verb}", in_prose(cases.iter().map(|case| tuple_text(&case.point)), "and"))
        };
        if !others.is_empty() {
            whole = whole.joined(Connective::And, &runs::one_of(self.names, &others).negated());
            remarks.push(format!("{} not lost", listed(&others)));
        }
        if !lost.is_empty() {
            whole = whole.joined(Connective::Or, &runs::one_of(self.names, &lost));
            remarks.insert(0, format!("{} lost too", listed(&lost)));
        }
        if !exceptions.is_empty() {
            whole.holds.words = format!("{}, except that {}", condition.holds.words, remarks.join(", and "));
            whole.cost = condition.cost + 2 * exceptions.len();
        }
        whole
    }
}
