//! Positions in misère play as the families of `theory::misere` see them, and the families that the solver keeps.

mod clan;
mod heap_rules;
mod kept;

pub(crate) use clan::{Clan, Reading, Stamp};
pub(crate) use kept::Clans;
pub(super) use kept::{Entry, Purpose};
