//! The 128 bits in which small sets, boards and graphs are held.

/// A `u128` that is aligned like a `u64`, which keeps a value at 32 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub(crate) struct Mask([u64; 2]);

impl Mask {
    #[inline(always)]
    pub const fn new(bits: u128) -> Mask {
        Mask([bits as u64, (bits >> 64) as u64])
    }

    /// The low word, and then the high one.
    #[inline(always)]
    pub fn words(self) -> [u64; 2] {
        self.0
    }

    #[inline(always)]
    pub fn get(self) -> u128 {
        u128::from(self.0[0]) | u128::from(self.0[1]) << 64
    }
}
