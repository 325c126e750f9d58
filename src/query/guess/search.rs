//! Enumerates formulas bottom up, by size, until one fits.
//!
//! The size of a formula is its number of names, numbers and operators. Each small formula is evaluated on a sample of
//! the cases, and of those that agree there only the first is kept in the bank, as an operand for larger ones. A
//! candidate is tested on the sample first, which takes one operation for each case, and only then on every case.

use std::ops::Range;

use hashbrown::HashSet;

use super::condition::Statement;
use super::evidence::{Observation, fitted};
use super::formula::{BINARY, Formula, UNARY};
use crate::base::{Budget, Result};
use crate::lang::builtin::Arith;
use crate::lang::runtime::integer::{try_arith, try_unary};

/// How many cases the sample has, and how many of those are spread over the range. The rest are the first cases.
const SAMPLE: usize = 24;
const SPREAD: usize = 20;
const INVERSE_GOLDEN_RATIO: f64 = 0.618_033_988_75;
const MOST_CONSTANTS: usize = 24;
/// The sizes of the largest formulas that are kept in the bank, and that are tried.
const LARGEST_KEPT: usize = 5;
const LARGEST_TRIED: usize = 7;
/// A larger formula in one variable is a puzzle to read.
const LARGEST_PLAIN: usize = 5;
/// These bound the search by its work, so that its answer does not depend on the machine.
const MOST_KEPT: usize = 400_000;
const MOST_TRIED: usize = 40_000_000;

/// The values of one formula on the sample. A formula with a value too wide for this is not kept.
type SampleValues = [i32; SAMPLE];

/// A comparison's spelling, its words, and its meaning.
type Comparator = (&'static str, &'static str, fn(i64, i64) -> bool);

const COMPARATORS: [Comparator; 4] = [
    ("==", "is", |a, b| a == b),
    ("!=", "is not", |a, b| a != b),
    ("<", "is less than", |a, b| a < b),
    (">", "is more than", |a, b| a > b),
];

/// A formula that fits every case.
pub(super) struct Fit {
    pub statement: Statement,
    pub size: usize,
    /// Whether a person might have written it.
    pub is_plain: bool,
}

pub(super) struct FormulaSearch<'a> {
    names: &'a [String],
    cases: &'a [Observation],
    sample: [&'a Observation; SAMPLE],
    /// The formulas that are kept as operands, in order of size.
    bank: Vec<Formula>,
    /// The values of each formula of the bank.
    results: Vec<SampleValues>,
    /// The formulas of size `s` are `bank[starts[s]..starts[s + 1]]`.
    starts: Vec<usize>,
}

/// Picks the sample from the cases that are fitted on.
fn sample_of(cases: &[Observation]) -> [&Observation; SAMPLE] {
    let count = fitted(cases.len());
    // Steps of the golden ratio fall in with no period of the game. The large cases refute most, so they come first.
    let place = |index: usize| {
        if count <= SAMPLE {
            index % count
        } else if index < SPREAD {
            ((index + 1) as f64 * INVERSE_GOLDEN_RATIO % 1.0 * count as f64) as usize
        } else {
            index - SPREAD
        }
    };
    std::array::from_fn(|index| &cases[place(index)])
}

/// The formulas of size 1, likeliest first: the variables, small numbers, and numbers that the question suggests.
fn leaves(variables: usize, cases: &[Observation], constants: &[i64]) -> Vec<Formula> {
    let greatest_value = cases.iter().filter_map(|case| case.value).max();
    let suggested = constants.iter().copied().chain(greatest_value).flat_map(|c| [c, c.saturating_add(1)]);
    let numbers = [1, 2, 3, 4, 0].into_iter().chain(suggested).chain(5..=10).filter(|&c| c >= 0).take(MOST_CONSTANTS);
    (0..variables).map(Formula::Variable).chain(numbers.map(Formula::Constant)).collect()
}

impl<'a> FormulaSearch<'a> {
    /// Fills the bank. The `constants` are the numbers that stand in the question.
    pub fn new(names: &'a [String], cases: &'a [Observation], constants: &[i64], budget: &Budget) -> Result<Self> {
        let sample = sample_of(cases);
        let mut search = FormulaSearch { names, cases, sample, bank: vec![], results: vec![], starts: vec![0, 0] };
        let mut seen = HashSet::new();
        for size in 1..=LARGEST_KEPT {
            let mut fresh = Vec::new();
            let mut keep_if_new = |formula: Formula| {
                if let Some(values) = search.on_sample(formula) {
                    // Only a leaf may be constant.
                    let is_useful = size == 1 || values.iter().any(|value| *value != values[0]);
                    if is_useful && seen.len() < MOST_KEPT && seen.insert(values) {
                        fresh.push((formula, values));
                    }
                }
                budget.tick(SAMPLE)
            };
            if size == 1 {
                for leaf in leaves(names.len(), cases, constants) {
                    keep_if_new(leaf)?;
                }
            } else {
                // Accepting none visits them all.
                search.find_of_size(size, &mut |formula| {
                    keep_if_new(formula)?;
                    Ok(false)
                })?;
            }
            search.bank.extend(fresh.iter().map(|(formula, _)| formula));
            search.results.extend(fresh.iter().map(|(_, values)| values));
            search.starts.push(search.bank.len());
        }
        Ok(search)
    }

    /// The value of `formula` in one case of the sample, from the known values of its operands.
    #[inline]
    fn at_sample(&self, formula: Formula, index: usize) -> Option<i64> {
        match formula {
            Formula::Unary { op, operand } => try_unary(UNARY[op].unary, self.results[operand][index].into()),
            Formula::Binary { op, left, right } => {
                try_arith(BINARY[op].arith, self.results[left][index].into(), self.results[right][index].into())
            }
            Formula::Variable(_) | Formula::Constant(_) => formula.at(&self.sample[index].point, &[]),
        }
    }

    fn on_sample(&self, formula: Formula) -> Option<SampleValues> {
        let mut values = [0; SAMPLE];
        for (index, value) in values.iter_mut().enumerate() {
            *value = self.at_sample(formula, index)?.try_into().ok()?;
        }
        Some(values)
    }

    /// Where the formulas of this `size` lie in the bank.
    fn of_size(&self, size: usize) -> Range<usize> {
        self.starts.get(size + 1).map_or(0..0, |&end| self.starts[size]..end)
    }

    /// The first formula that `accepts`, among those of this `size`, at least 2, whose operands are in the bank.
    fn find_of_size(&self, size: usize, accepts: &mut impl FnMut(Formula) -> Result<bool>) -> Result<Option<Formula>> {
        let mut tried = 0;
        for left_size in (1..size - 1).rev() {
            let right_size = size - 1 - left_size;
            let rights = self.of_size(right_size);
            for (op, operator) in BINARY.iter().enumerate() {
                // Of `a + b` and `b + a`, only one is tried: the larger operand first, or else the earlier.
                let commutes = !matches!(operator.arith, Arith::Subtract | Arith::Divide | Arith::Remainder);
                if commutes && left_size < right_size {
                    continue;
                }
                let is_symmetric = commutes && left_size == right_size;
                for left in self.of_size(left_size) {
                    let first_right = if is_symmetric { left } else { rights.start };
                    for right in first_right..rights.end {
                        let formula = Formula::Binary { op, left, right };
                        if accepts(formula)? {
                            return Ok(Some(formula));
                        }
                    }
                    tried += rights.len();
                    if tried > MOST_TRIED {
                        return Ok(None);
                    }
                }
            }
        }
        for op in 0..UNARY.len() {
            for operand in self.of_size(size - 1) {
                let formula = Formula::Unary { op, operand };
                if accepts(formula)? {
                    return Ok(Some(formula));
                }
            }
        }
        Ok(None)
    }

    fn holds_everywhere(&self, budget: &Budget, agrees: impl Fn(&Observation) -> bool) -> Result<bool> {
        let agreeing = self.cases.iter().take_while(|case| agrees(case)).count();
        budget.tick(4 * agreeing)?;
        Ok(agreeing == self.cases.len())
    }

    /// The first formula that has the value of every case, if its size is less than `below`.
    pub fn fit_values(&self, below: usize, budget: &Budget) -> Result<Option<Fit>> {
        let mut fits = |formula: Formula| {
            budget.tick(1)?;
            let suits_sample = (0..SAMPLE).all(|index| self.at_sample(formula, index) == self.sample[index].value);
            Ok(suits_sample
                && self.holds_everywhere(budget, |case| formula.at(&case.point, &self.bank) == case.value)?)
        };
        for size in 1..below.min(LARGEST_TRIED + 1) {
            let mut found = None;
            if size == 1 {
                for &leaf in &self.bank[self.of_size(1)] {
                    if fits(leaf)? && found.is_none() {
                        found = Some(leaf);
                    }
                }
            } else {
                found = self.find_of_size(size, &mut fits)?;
            }
            if let Some(formula) = found {
                let statement =
                    Statement::new(formula.text(self.names, &self.bank), formula.words(self.names, &self.bank));
                let is_plain = size <= LARGEST_PLAIN + 2 * (self.names.len() - 1) && formula.is_plain(&self.bank);
                return Ok(Some(Fit { statement, size, is_plain }));
            }
        }
        Ok(None)
    }

    /// The first comparison of two formulas that holds in the cases of value 0, and in no others.
    pub fn fit_losses(&self, budget: &Budget) -> Result<Option<Statement>> {
        for total_size in 2..=LARGEST_KEPT + 1 {
            for right_size in 1..=total_size / 2 {
                for comparator in COMPARATORS {
                    if let Some(text) = self.find_comparison(total_size - right_size, comparator, right_size, budget)? {
                        return Ok(Some(text));
                    }
                }
            }
        }
        Ok(None)
    }

    /// As [`FormulaSearch::fit_losses`], for one comparator between formulas of these sizes.
    fn find_comparison(
        &self,
        left_size: usize,
        (spelling, verb, compare): Comparator,
        right_size: usize,
        budget: &Budget,
    ) -> Result<Option<Statement>> {
        for left in self.of_size(left_size) {
            for right in self.of_size(right_size) {
                budget.tick(1)?;
                let suits_sample = (0..SAMPLE).all(|index| {
                    compare(self.results[left][index].into(), self.results[right][index].into())
                        == self.sample[index].is_lost()
                });
                let truth = |case: &Observation| {
                    Some(compare(
                        self.bank[left].at(&case.point, &self.bank)?,
                        self.bank[right].at(&case.point, &self.bank)?,
                    ))
                };
                if suits_sample && self.holds_everywhere(budget, |case| truth(case) == Some(case.is_lost()))? {
                    let [left_words, right_words] =
                        [left, right].map(|side| self.bank[side].words(self.names, &self.bank));
                    let [left, right] = [left, right].map(|side| self.bank[side].text(self.names, &self.bank));
                    let words = format!("{left_words} {verb} {right_words}");
                    return Ok(Some(Statement::new(format!("{left} {spelling} {right}"), words)));
                }
            }
        }
        Ok(None)
    }
}
