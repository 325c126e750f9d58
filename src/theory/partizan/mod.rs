//! The values of short partizan games, as in Siegel's *Combinatorial Game Theory* (2013), chapter II.
//!
//! A value has two representations. In a [`FormStore`] it is a small id, so that a search can hold millions and
//! equality is `==`; a [`Calculator`] compares, adds and simplifies those. A [`Form`] stands by itself, and is what the
//! language and the answers hold.

mod calculator;
mod canonical;
mod dyadic;
mod form;
mod order;
mod reader;
mod record;
mod side;
mod store;
mod sums;
mod thermograph;
mod transforms;
mod triple;
mod writer;

pub(crate) use calculator::{Calculator, Memo};
pub(crate) use dyadic::Dyadic;
pub(crate) use form::Form;
pub(crate) use reader::{Misreading, read};
pub(crate) use side::{OutcomeClass, Side};
pub(crate) use store::{FormId, FormStore};
pub(crate) use thermograph::Thermograph;
pub(crate) use triple::Triple;
