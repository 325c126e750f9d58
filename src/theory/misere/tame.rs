//! Tame games, whose sums are played as Nim is (Conway, *On Numbers and Games*, chapter 12).
//!
//! A game is tame if it and all its followers have the normal and the misère value of some Nim position. Those are
//! equal in a *firm* position, and are 0 and 1 in a *fickle* one, which has only heaps of one.

use super::components::{Components, Index};
use crate::base::{Budget, Result};
use crate::theory::{Nimber, mex};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct TameValue {
    pub normal: Nimber,
    pub is_fickle: bool,
}

impl TameValue {
    pub const ZERO: TameValue = TameValue::of_nim_heap(0);

    pub const fn of_nim_heap(size: Nimber) -> TameValue {
        TameValue { normal: size, is_fickle: size < 2 }
    }

    /// The size of the one Nim heap beside which the game is lost in misère play.
    pub fn misere(self) -> Nimber {
        self.normal ^ Nimber::from(self.is_fickle)
    }

    pub fn plus(self, other: TameValue) -> TameValue {
        TameValue { normal: self.normal ^ other.normal, is_fickle: self.is_fickle && other.is_fickle }
    }

    /// The value of so many copies, of which there is at least one.
    pub fn times(self, count: u64) -> TameValue {
        TameValue { normal: self.normal * (count % 2), ..self }
    }
}

/// By component, as far as they have been found: its value if it is tame.
#[derive(Default)]
pub(super) struct TameValues(Vec<Option<TameValue>>);

impl TameValues {
    /// The value of a `component`, if that has been found to be tame.
    #[inline]
    pub fn known(&self, component: Index) -> Option<TameValue> {
        *self.0.get(component as usize)?
    }

    /// Finds those of all the `components`.
    pub fn cover(&mut self, components: &Components, budget: &Budget) -> Result<()> {
        for component in self.0.len() as Index..components.len() as Index {
            let value = match components.nim_size(component) {
                Some(size) => Some(TameValue::of_nim_heap(size as Nimber)),
                None => self.by_options(components, component, budget)?,
            };
            self.0.push(value);
        }
        Ok(())
    }

    fn by_options(&self, components: &Components, component: Index, budget: &Budget) -> Result<Option<TameValue>> {
        let mut options = Vec::new();
        let has_wild_option = components.any_option(component, |option| {
            let value = option.iter().try_fold(TameValue::ZERO, |sum, &part| Some(sum.plus(self.known(part)?)));
            options.extend(value);
            value.is_none()
        });
        budget.tick(4 + options.len() / 2)?;
        let normal = mex(options.iter().map(|option| option.normal));
        let misere = if options.is_empty() { 1 } else { mex(options.iter().map(|option| option.misere())) };
        let is_fickle = normal + misere == 1;
        Ok((!has_wild_option && (is_fickle || normal == misere)).then_some(TameValue { normal, is_fickle }))
    }
}
