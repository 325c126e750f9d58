//! Misère play of sums of impartial games, as in Siegel's *Combinatorial Game Theory* (2013), chapter V.
//!
//! There is no one value that adds, so a [`Family`] of components has three ways to the outcome of their sums: tame
//! ones are played as Nim is; a finite quotient multiplies their images; and failing both they are searched, with each
//! part replaced by the simplest of the same canonical form.

mod checker;
mod components;
mod extension;
mod family;
mod forms;
mod genus;
mod kept_sums;
mod monoid;
mod presentation;
mod refinement;
mod steps;
mod sum_search;
mod tame;

pub(crate) use components::{Components, Index, Sum};
pub(crate) use family::{Family, Gist, Tally, Term};
pub(crate) use forms::{FormId, Forms};
pub(crate) use genus::Genus;
pub(crate) use monoid::{IDENTITY, Monoid};
pub(crate) use presentation::Presentation;
pub(crate) use tame::TameValue;
