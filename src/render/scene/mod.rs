//! Draws positions by their games' `show` clauses: as `text`, or by the `painter` as shapes.

mod painter;
mod stress;
pub(crate) mod strip;
pub(crate) mod text;

pub(super) use painter::Painter;

#[cfg(feature = "page")]
pub(crate) use stress::places;
