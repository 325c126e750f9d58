//! A multiset of small numbers as bits: in ascending order, its item number `i` is the bit `i + item`.
//!
//! ```text
//! {0, 2, 2, 3}  ->  bits 0, 3, 4, 6
//! ```
//! So each 0 bit below an item's bit is one step of its size, and an item can be added by a shift.

use smallvec::SmallVec;

use crate::base::{ComponentId, ones};

/// The bits of the ascending `items`, if 128 are enough.
pub(super) fn encode(items: &[ComponentId]) -> Option<u128> {
    let mut bits = 0;
    for (index, item) in items.iter().enumerate() {
        let place = index + item.index();
        if place >= 128 {
            return None;
        }
        bits |= 1 << place;
    }
    Some(bits)
}

pub(super) fn decode(bits: u128) -> Vec<ComponentId> {
    ones(bits).enumerate().map(|(index, bit)| ComponentId::new(bit as usize - index)).collect()
}

/// A multiset that is ready to take more items.
pub(super) struct Staircase {
    bits: u128,
    /// For each number, the bit that it would be given.
    places: SmallVec<[u8; 128]>,
}

impl Staircase {
    pub fn new(items: &[ComponentId]) -> Option<Staircase> {
        encode(items).map(|bits| Staircase { bits, places: ones(!bits).map(|bit| bit as u8).collect() })
    }

    /// The bits with `more` ascending items added. The greatest goes in first, which moves no lesser one's place.
    #[inline]
    pub fn with(&self, more: &[ComponentId]) -> Option<u128> {
        more.iter().try_rfold(self.bits, |bits, item| {
            let place = *self.places.get(item.index()).filter(|_| bits >> 127 == 0)?;
            // Adding the bits from `place` up to themselves shifts them by one.
            Some(bits + (bits >> place << place) + (1 << place))
        })
    }
}
