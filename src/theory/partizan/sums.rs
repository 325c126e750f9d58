//! Sums, negatives and multiples of canonical forms.

use super::calculator::Calculator;
use super::canonical::OptionList;
use super::side::Side;
use super::store::{FormId, Kind};
use crate::base::Result;

const TICKS_PER_SUM: usize = 12;

impl Calculator<'_> {
    #[inline]
    pub fn add(&mut self, first: FormId, second: FormId) -> Result<FormId> {
        let terms = [first.min(second), first.max(second)];
        if terms[0] == FormId::ZERO {
            return Ok(terms[1]);
        }
        if let Some(known) = self.memo.sums.get(terms) {
            return Ok(FormId::new(known as usize));
        }
        self.budget.tick(TICKS_PER_SUM)?;
        let sum = match (self.node(first).triple(), self.node(second).triple()) {
            (Some(first), Some(second)) => self.triple(&first.plus(&second)?)?,
            _ if let Some(known) = self.store.known_sum(terms) => known,
            _ => {
                let sum = self.deeper(|this| this.add_by_options(terms))?;
                self.store.remember_sum(terms, sum);
                sum
            }
        };
        self.memo.sums.insert(terms, sum.index() as u32, self.budget)?;
        Ok(sum)
    }

    /// The sum of two `terms`, of which one at least is no triple.
    fn add_by_options(&mut self, terms: [FormId; 2]) -> Result<FormId> {
        let is_number = terms.map(|term| self.node(term).kind == Kind::Number);
        let mut options = [OptionList::new(), OptionList::new()];
        for side in Side::BOTH {
            for moved in (0..2).filter(|&moved| !is_number[moved]) {
                for &option in self.options(terms[moved], side)? {
                    options[side as usize].push(self.add(option, terms[1 - moved])?);
                }
            }
        }
        let [lefts, rights] = &mut options;
        // By the translation theorem, a number added to each option of a canonical form leaves it canonical.
        if is_number.contains(&true) {
            self.store.general([lefts, rights], self.budget)
        } else {
            self.form([lefts, rights])
        }
    }

    pub fn sum(&mut self, terms: impl IntoIterator<Item = FormId>) -> Result<FormId> {
        terms.into_iter().try_fold(FormId::ZERO, |sum, term| self.add(sum, term))
    }

    pub fn negate(&mut self, form: FormId) -> Result<FormId> {
        if let Some(triple) = self.node(form).triple() {
            return self.triple(&triple.negated());
        }
        if let Some(&known) = self.memo.negatives.get(&form) {
            return Ok(known);
        }
        let [mut rights, mut lefts] = self.map_options(form, |this, _, option| this.negate(option))?;
        let negative = self.store.general([&mut lefts, &mut rights], self.budget)?;
        self.memo.negatives.extend([(form, negative), (negative, form)]);
        Ok(negative)
    }

    pub fn subtract(&mut self, first: FormId, second: FormId) -> Result<FormId> {
        let negative = self.negate(second)?;
        self.add(first, negative)
    }

    /// The sum of so many copies, by doubling. A negative `count` takes copies of the negative.
    pub fn times(&mut self, form: FormId, count: i64) -> Result<FormId> {
        let term = if count < 0 { self.negate(form)? } else { form };
        let count = count.unsigned_abs();
        let mut sum = FormId::ZERO;
        for bit in (0..u64::BITS - count.leading_zeros()).rev() {
            sum = self.add(sum, sum)?;
            if count >> bit & 1 == 1 {
                sum = self.add(sum, term)?;
            }
        }
        Ok(sum)
    }

    /// What `change` makes of each option of Left, and of each of Right.
    pub(super) fn map_options(
        &mut self,
        form: FormId,
        mut change: impl FnMut(&mut Self, Side, FormId) -> Result<FormId>,
    ) -> Result<[OptionList; 2]> {
        let mut changed = [OptionList::new(), OptionList::new()];
        for side in Side::BOTH {
            for &option in self.options(form, side)? {
                self.budget.tick(4)?;
                changed[side as usize].push(self.deeper(|this| change(this, side, option))?);
            }
        }
        Ok(changed)
    }
}
