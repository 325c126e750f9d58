//! Ranges such as `0..10**18`, which are lists that take no memory however long they are.

/// An arithmetic progression whose items all fit an `i64`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Range {
    pub start: i64,
    /// Never 0.
    pub step: i64,
    /// The number of items, which need not fit a `usize`.
    pub len: i64,
}

impl Range {
    /// The item at `index`. The product may overflow though the item fits, and then wrapping still gets it right.
    #[inline]
    pub fn at(&self, index: i64) -> i64 {
        self.start.wrapping_add(self.step.wrapping_mul(index))
    }

    /// The last item. For an empty range the result means nothing.
    #[inline]
    pub fn last(&self) -> i64 {
        self.at(self.len - 1)
    }

    pub fn index_of(&self, item: i64) -> Option<i64> {
        let offset = i128::from(item) - i128::from(self.start);
        let step = i128::from(self.step);
        if offset % step != 0 {
            return None;
        }
        i64::try_from(offset / step).ok().filter(|index| (0..self.len).contains(index))
    }
}
