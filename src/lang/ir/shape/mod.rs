//! Reads the shape of a rule from its specialised option generator, so that the spelling does not matter.
//!
//! Whatever is not understood is an obstacle, never a guess. Even so a reading is only a claim: the solver audits it
//! against the rule's own moves before any method relies on it.

mod coupled;
mod heap;
mod large_heap;
mod linear;
mod lines;
mod loops;
mod offsets;
mod reading;
mod shrinking;
mod stretches;
mod subtraction;
mod trend;
mod windows;

pub(crate) use coupled::{KindReading, Kinds};
pub(crate) use heap::{HeapReading, heap_rule};
pub(crate) use lines::{Geometry, geometry};
pub(crate) use subtraction::subtraction_rule;

pub(crate) use offsets::{OffsetReading, offsets};
pub(crate) use reading::{Obstacle, ShapeReading};
pub(crate) use shrinking::shrinking_parameter;
pub(crate) use stretches::Stretches;
pub(crate) use windows::{WindowReading, WindowRecord, windows};
