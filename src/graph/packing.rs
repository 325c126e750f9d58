//! How a state that is scalars alone lies in its key: each in an equal share of the bits, the first one lowest.

use super::key::Key;
use super::layout::{FieldKind, KeyField, KeyLayout};

/// A state of up to this many scalars can index a grid.
pub(crate) const MOST_DIMENSIONS: usize = 6;
/// One of up to this many always may. The methods for shapes read no others.
pub(crate) const FEW_DIMENSIONS: usize = 4;
/// More scalars index a grid only if the box up to the first state has no more cells than this. Play often fills only a
/// thin part of such a box, and is then quicker in a hashed table.
const LARGEST_BOX_OF_MANY_DIMENSIONS: u64 = 1 << 24;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Packing {
    count: usize,
    /// The bits for each scalar, or 0 if no state is packed this way.
    width: usize,
    dimensions: usize,
}

impl Packing {
    /// The packing of states that are not scalars alone. It accepts none.
    pub const NONE: Packing = Packing { count: 0, width: 0, dimensions: 0 };

    /// The packing of states like the `first`.
    pub fn of_scalars(first: &[i64]) -> Packing {
        let count = first.len();
        let volume = first.iter().fold(1, |volume: u64, &scalar| volume.saturating_mul(scalar.unsigned_abs() + 1));
        let has_grid = count <= FEW_DIMENSIONS || count <= MOST_DIMENSIONS && volume <= LARGEST_BOX_OF_MANY_DIMENSIONS;
        Packing {
            count,
            width: (Key::DIRECT_BITS / count.max(1)).min(63),
            dimensions: if has_grid { count } else { 0 },
        }
    }

    /// How many coordinates its states have in a grid, or 0 if they have no place in one.
    pub fn dimensions(self) -> usize {
        self.dimensions
    }

    /// The same as a layout, unless it accepts no state.
    pub fn as_layout(self) -> Option<KeyLayout> {
        let width = self.width as u32;
        let field = |index: u32| KeyField { kind: FieldKind::Scalar { bias: 0 }, shift: index * width, width };
        (width > 0).then(|| KeyLayout { fields: (0..self.count as u32).map(field).collect() })
    }

    /// The key of the state `scalars`, unless one of them is negative or too large for its share.
    #[inline(always)]
    pub fn key(self, scalars: &[i64]) -> Option<Key> {
        if let (&[natural @ 0..=i64::MAX], 63) = (scalars, self.width) {
            return Some(Key::of_natural(natural));
        }
        let all_bits = scalars.iter().fold(0, |all, &scalar| all | scalar as u64);
        if self.width == 0 || all_bits >> self.width != 0 {
            return None;
        }
        Key::of_bits(scalars.iter().rfold(0, |bits, &scalar| bits << self.width | scalar as u128))
    }

    /// The bits of which a key has one just if one of its scalars is at least `least`, which is a power of two.
    pub fn bits_from(self, least: i64) -> u128 {
        let of_one = (1u128 << self.width).saturating_sub(least as u128);
        (0..self.count).fold(0, |bits, _| bits << self.width | of_one)
    }

    /// The index of the state of `key` in a grid with these sides, whose last coordinate runs fastest, if it lies
    /// there.
    #[inline(always)]
    pub fn index(self, key: Key, sides: &[usize; MOST_DIMENSIONS]) -> Option<usize> {
        let mut bits = key.as_bits().filter(|_| self.dimensions > 0)?;
        let mut index = 0;
        for &side in sides.iter().take(self.dimensions) {
            let at = bits as u64 & u64::MAX >> (64 - self.width);
            if at >= side as u64 {
                return None;
            }
            index = index * side + at as usize;
            bits >>= self.width & 63;
        }
        Some(index)
    }

    /// Writes the state of `key` to the start of `scalars`. Returns false if the key was not made by [`Packing::key`].
    #[inline(always)]
    pub fn unpack(self, key: Key, scalars: &mut [i64]) -> bool {
        let Some(mut bits) = key.as_bits().filter(|_| self.width > 0) else { return false };
        for scalar in scalars.iter_mut().take(self.count) {
            *scalar = (bits as u64 & u64::MAX >> (64 - self.width)) as i64;
            // The mask changes nothing, but lets the shift be a short one.
            bits >>= self.width & 63;
        }
        true
    }
}
