//! Options as a stream of summands. Rules hand them over a batch at a time, so that the cache misses of their look-ups
//! overlap.

use super::key::Key;
use crate::theory::Nimber;
use crate::theory::partizan::Side;

/// One part of an option: a state of the instance that is being expanded, or a Nim heap.
///
/// Machine code writes these, so the layout is fixed.
#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
pub(crate) struct Summand {
    /// With `high` 0, which no state has, `low` is the size of a heap.
    pub key: Key,
    /// 1 if the summand ends its option, and otherwise 0.
    last: u32,
}

impl Summand {
    /// Ends an option and adds nothing to it.
    pub const END: Summand = Summand { key: Key { low: 0, high: 0 }, last: 1 };

    #[inline(always)]
    pub fn state(key: Key, is_last: bool) -> Summand {
        Summand { key, last: is_last.into() }
    }

    pub fn heap(size: Nimber) -> Summand {
        Summand { key: Key { low: size, high: 0 }, last: 0 }
    }

    /// No part of an option: it says that the options after it are for this `owner`. Only the rules of a partizan
    /// component emit one, and until they do, its options are for both players.
    pub fn signal(owner: Option<Side>) -> Summand {
        Summand::heap(Side::signal(owner).cast_unsigned())
    }

    #[inline(always)]
    pub fn as_heap(self) -> Option<Nimber> {
        (self.key.high == 0).then_some(self.key.low)
    }

    #[inline(always)]
    pub fn is_last(self) -> bool {
        self.last != 0
    }
}

/// The summands that have not been handed over yet. Machine code appends to it, so the layout is fixed.
#[repr(C)]
pub(crate) struct Batch {
    /// Below `size`, except between the option that fills the batch and its being taken.
    pub len: usize,
    /// How many make a batch, from 1 to [`Batch::LARGEST`].
    pub size: usize,
    pub summands: [Summand; Batch::LARGEST],
}

impl Batch {
    pub const LARGEST: usize = 192;

    pub fn new() -> Box<Batch> {
        Box::new(Batch { len: 0, size: Batch::LARGEST, summands: [Summand::END; Batch::LARGEST] })
    }

    /// Starts again, with batches of `size`.
    #[inline(always)]
    pub fn reset(&mut self, size: usize) {
        self.len = 0;
        self.size = size.clamp(1, Batch::LARGEST);
    }

    /// Returns true if the `summand` has filled the batch, which must then be taken.
    #[inline(always)]
    pub fn push(&mut self, summand: Summand) -> bool {
        self.summands[self.len] = summand;
        self.len += 1;
        self.len == self.size
    }

    /// Empties the batch, and returns what it held.
    #[inline(always)]
    pub fn take(&mut self) -> &[Summand] {
        &self.summands[..std::mem::take(&mut self.len)]
    }
}
