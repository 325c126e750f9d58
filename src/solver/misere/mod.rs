//! Questions about misère play, answered by its own theory where that serves.

mod formula;
mod plan;
mod questions;

pub(crate) use super::clans::Clan;
pub(crate) use formula::{Formula, formula, is_beyond_search};
pub(super) use plan::{has_listed, outcome, suited, value, value_by_theory};
pub(crate) use questions::{canonical_form, genus, is_tame};
