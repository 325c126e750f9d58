//! What the solver keeps of partizan values, and how it compares a long sum of them with 0.

use hashbrown::HashSet;

use crate::base::{Budget, InstanceId, Result};
use crate::solve::partizan::FormTables;
use crate::theory::Outcome;
use crate::theory::partizan::{Calculator, FormId, FormStore, Memo, Side};

/// A sum is had from the last one if it lacks no more terms of that than this, and keeps more.
const MOST_REMOVED_TERMS: usize = 2;

#[derive(Default)]
pub(super) struct PartizanState {
    pub store: FormStore,
    pub memo: Memo,
    pub tables: FormTables,
    /// The instances from which the search for a value has met a cycle.
    pub cyclic: HashSet<InstanceId>,
    /// Whether the cache may have values for some table that have not been read yet.
    pub has_unread_values: bool,
    /// The terms of the last long sum, ascending, and its value. The positions after each move differ little from it.
    last_sum: Option<(Vec<FormId>, FormId)>,
}

/// The ascending `terms` without one copy of each of the ascending `others`.
fn without(terms: &[FormId], others: &[FormId]) -> Vec<FormId> {
    let mut others = others.iter().peekable();
    let is_left = |term: &FormId| {
        while others.next_if(|&other| other < term).is_some() {}
        others.next_if_eq(&term).is_none()
    };
    terms.iter().copied().filter(is_left).collect()
}

impl PartizanState {
    pub fn calculator<'a>(&'a mut self, budget: &'a Budget) -> Calculator<'a> {
        Calculator::new(&self.store, &mut self.memo, budget)
    }

    /// Fills from the cache each table for which that is due. Returns true if the last that was waiting has been
    /// filled.
    pub fn restore_what_is_due(&mut self, budget: &Budget) -> Result<bool> {
        if !self.has_unread_values {
            return Ok(false);
        }
        self.tables.iter_mut().try_for_each(|table| table.restore_if_due(&self.store, budget))?;
        self.has_unread_values = self.tables.iter_mut().any(|table| table.has_unread_values());
        Ok(!self.has_unread_values)
    }

    /// Two values whose sum is that of the `terms`. The second is small, and the first is quick to find again.
    fn in_two(&mut self, mut terms: Vec<FormId>, budget: &Budget) -> Result<[FormId; 2]> {
        budget.tick(terms.len())?;
        terms.retain(|&term| term != FormId::ZERO);
        terms.sort_unstable();
        let mut calculator = Calculator::new(&self.store, &mut self.memo, budget);
        if terms.len() <= 2 {
            return Ok([0, 1].map(|index| terms.get(index).copied().unwrap_or(FormId::ZERO)));
        }
        if let Some((last_terms, total)) = &self.last_sum {
            let removed = without(last_terms, &terms);
            if removed.len() <= MOST_REMOVED_TERMS && 2 * removed.len() < last_terms.len() {
                let rest = removed.into_iter().try_fold(*total, |rest, term| calculator.subtract(rest, term))?;
                return Ok([rest, calculator.sum(without(&terms, last_terms))?]);
            }
        }
        let total = calculator.sum(terms.iter().copied())?;
        self.last_sum = Some((terms, total));
        Ok([total, FormId::ZERO])
    }

    pub fn sum(&mut self, terms: Vec<FormId>, budget: &Budget) -> Result<FormId> {
        let [first, second] = self.in_two(terms, budget)?;
        self.calculator(budget).add(first, second)
    }

    /// The outcome of the sum of the `terms` for the side that moves first.
    pub fn outcome(&mut self, mover: Side, terms: Vec<FormId>, budget: &Budget) -> Result<Outcome> {
        let [first, second] = self.in_two(terms, budget)?;
        let mut calculator = self.calculator(budget);
        let negative = calculator.negate(second)?;
        calculator.outcome_against(mover, first, negative)
    }
}
