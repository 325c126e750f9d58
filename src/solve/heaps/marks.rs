//! The set of the values of one heap's options.

/// Values stay below this, so that the xor of two fits 16 bits.
pub(super) const VALUE_LIMIT: usize = 1 << 15;

/// A 1 for each value that an option has. Any `u16` is an index of it, so no bound is checked.
pub(super) type HeapMarks = [u8; 1 << u16::BITS];

pub(super) fn no_marks() -> Box<HeapMarks> {
    Box::new([0; 1 << u16::BITS])
}
