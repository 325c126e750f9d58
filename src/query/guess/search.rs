//! Enumerates formulas by size. Of those that agree on a sample of the cases, only the first is built on.

use hashbrown::HashSet;

use super::formula::{BINARY, Formula, UNARY};
use crate::base::{Budget, Result};
use crate::lang::builtin::Arith;
use crate::lang::runtime::integer::{try_arith, try_unary};

const SAMPLE: usize = 24;
/// The largest formulas that are kept as parts, and that are tried, counted in names, numbers and operators.
const LARGEST_KEPT: usize = 5;
const LARGEST_TRIED: usize = 7;
/// These bound the search by its work, so that its answer does not depend on the machine.
const MOST_KEPT: usize = 400_000;
const MOST_TRIED: usize = 40_000_000;

type Sample = [i32; SAMPLE];

pub(super) struct Case {
    pub point: Vec<i64>,
    /// `None` for an infinite value.
    pub value: Option<i64>,
}

pub(super) struct Search<'a> {
    names: &'a [String],
    cases: &'a [Case],
    sample: [&'a Case; SAMPLE],
    bank: Vec<Formula>,
    results: Vec<Sample>,
    /// Where the formulas of each size start in the bank, and where the last end.
    starts: Vec<usize>,
}

/// How many of the cases a formula is fitted on. The rest only confirm it.
pub(super) fn fitted(cases: usize) -> usize {
    cases * 2 / 3
}

impl<'a> Search<'a> {
    pub fn new(names: &'a [String], cases: &'a [Case], constants: &[i64], budget: &Budget) -> Result<Search<'a>> {
        // Steps of the golden ratio fall in with no period of the game. The large cases, which tell most, come first.
        let count = fitted(cases.len());
        let place = |index: usize| match index {
            _ if count <= SAMPLE => index % count,
            20.. => index - 20,
            _ => ((index + 1) as f64 * 0.618_033_988_75 % 1.0 * count as f64) as usize,
        };
        let sample = std::array::from_fn(|index| &cases[place(index)]);
        let mut search = Search { names, cases, sample, bank: vec![], results: vec![], starts: vec![0, 0] };
        let top = cases.iter().filter_map(|case| case.value).max();
        let numbers = (1..=4)
            .chain([0])
            .chain(constants.iter().copied().chain(top).flat_map(|c| [c, c.saturating_add(1)]))
            .chain(5..=10);
        let leaves: Vec<Formula> = (0..names.len())
            .map(Formula::Variable)
            .chain(numbers.filter(|&c| c >= 0).take(24).map(Formula::Constant))
            .collect();
        let mut seen = HashSet::new();
        for size in 1..=LARGEST_KEPT {
            let mut fresh = Vec::new();
            let mut keep = |formula: Formula| {
                let result = search
                    .sampled(formula)
                    .filter(|result| size == 1 || result.iter().any(|value| *value != result[0]));
                fresh.extend(
                    result
                        .filter(|result| seen.len() < MOST_KEPT && seen.insert(*result))
                        .map(|result| (formula, result)),
                );
                budget.tick(SAMPLE).map(|()| false)
            };
            if size == 1 {
                leaves.iter().try_for_each(|&leaf| keep(leaf).map(drop))?
            } else {
                search.each_of_size(size, &mut keep).map(drop)?
            }
            search.bank.extend(fresh.iter().map(|own| own.0));
            search.results.extend(fresh.iter().map(|own| own.1));
            search.starts.push(search.bank.len());
        }
        Ok(search)
    }

    #[inline]
    fn at_sample(&self, formula: Formula, index: usize) -> Option<i64> {
        match formula {
            Formula::Unary(op, a) => try_unary(UNARY[op].0, self.results[a][index].into()),
            Formula::Binary(op, a, b) => {
                try_arith(BINARY[op].0, self.results[a][index].into(), self.results[b][index].into())
            }
            leaf => leaf.at(&self.sample[index].point, &[]),
        }
    }

    fn sampled(&self, formula: Formula) -> Option<Sample> {
        let mut result = [0; SAMPLE];
        for (index, slot) in result.iter_mut().enumerate() {
            *slot = self.at_sample(formula, index)?.try_into().ok()?;
        }
        Some(result)
    }

    fn of_size(&self, size: usize) -> std::ops::Range<usize> {
        self.starts.get(size + 1).map_or(0..0, |&end| self.starts[size]..end)
    }

    /// Visits the formulas of this `size` whose parts are in the bank, until `visit` accepts one.
    fn each_of_size(&self, size: usize, visit: &mut impl FnMut(Formula) -> Result<bool>) -> Result<Option<Formula>> {
        let mut tried = 0;
        for (left, op) in (1..size - 1).rev().flat_map(|left| (0..BINARY.len()).map(move |op| (left, op))) {
            let commutes = !matches!(BINARY[op].0, Arith::Subtract | Arith::Divide | Arith::Remainder);
            let rights = self.of_size(size - 1 - left);
            for a in self.of_size(left).filter(|_| !commutes || 2 * left >= size - 1) {
                for b in rights.clone().filter(|&b| !commutes || 2 * left > size - 1 || a <= b) {
                    if visit(Formula::Binary(op, a, b))? {
                        return Ok(Some(Formula::Binary(op, a, b)));
                    }
                }
                tried += rights.len();
                if tried > MOST_TRIED {
                    return Ok(None);
                }
            }
        }
        for formula in (0..UNARY.len()).flat_map(|op| self.of_size(size - 1).map(move |a| Formula::Unary(op, a))) {
            if visit(formula)? {
                return Ok(Some(formula));
            }
        }
        Ok(None)
    }

    fn holds(&self, budget: &Budget, agrees: impl Fn(&Case) -> bool) -> Result<bool> {
        let agreeing = self.cases.iter().take_while(|case| agrees(case)).count();
        budget.tick(4 * agreeing).map(|()| agreeing == self.cases.len())
    }

    /// The first formula that gives every case's value, if it is smaller than `below`, and its size.
    pub fn values(&self, below: usize, budget: &Budget) -> Result<Option<(String, usize)>> {
        let mut fits = |formula: Formula| {
            budget.tick(1)?;
            let suits_sample = (0..SAMPLE).all(|index| self.at_sample(formula, index) == self.sample[index].value);
            Ok(suits_sample && self.holds(budget, |case| formula.at(&case.point, &self.bank) == case.value)?)
        };
        for size in 1..below.min(LARGEST_TRIED + 1) {
            let mut found = if size > 1 { self.each_of_size(size, &mut fits)? } else { None };
            for leaf in self.of_size(1).filter(|_| size == 1) {
                found = found.or(fits(self.bank[leaf])?.then_some(self.bank[leaf]));
            }
            if let Some(formula) = found {
                return Ok(Some((formula.text(self.names, &self.bank), size)));
            }
        }
        Ok(None)
    }

    /// The first comparison of two formulas that holds just in the cases of value 0.
    pub fn losses(&self, budget: &Budget) -> Result<Option<String>> {
        type Relation = (&'static str, fn(i64, i64) -> bool);
        const RELATIONS: [Relation; 4] =
            [("==", |a, b| a == b), ("!=", |a, b| a != b), ("<", |a, b| a < b), (">", |a, b| a > b)];
        let is_lost = |case: &Case| case.value == Some(0);
        if let Some(all) = [true, false].into_iter().find(|&all| self.cases.iter().all(|case| is_lost(case) == all)) {
            return Ok(Some(all.to_string()));
        }
        let sizes = (2..=LARGEST_KEPT + 1).flat_map(|total| (1..=total / 2).map(move |right| (total - right, right)));
        for ((left, right), (word, relation)) in sizes.flat_map(|sizes| RELATIONS.map(|relation| (sizes, relation))) {
            for (a, b) in self.of_size(left).flat_map(|a| self.of_size(right).map(move |b| (a, b))) {
                budget.tick(1)?;
                let at = |case: &Case| {
                    Some(relation(self.bank[a].at(&case.point, &self.bank)?, self.bank[b].at(&case.point, &self.bank)?))
                };
                let suits_sample = (0..SAMPLE)
                    .all(|i| relation(self.results[a][i].into(), self.results[b][i].into()) == is_lost(self.sample[i]));
                if suits_sample && self.holds(budget, |case| at(case) == Some(is_lost(case)))? {
                    let [left, right] = [a, b].map(|side| self.bank[side].text(self.names, &self.bank));
                    return Ok(Some(format!("{left} {word} {right}")));
                }
            }
        }
        Ok(None)
    }
}
