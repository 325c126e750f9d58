//! Short lists of small integers, such as the heaps of Nim, which are held with no allocation.

/// A list of a few integers in `0..256`. The bytes past `len` are zero.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(8))]
pub(crate) struct Short {
    pub bytes: [u8; Short::CAPACITY],
    pub len: u8,
}

impl Short {
    /// The bytes of three words, less one for the length.
    pub const CAPACITY: usize = 23;
    pub(super) const EMPTY: Short = Short { bytes: [0; Short::CAPACITY], len: 0 };

    #[inline]
    pub fn items(&self) -> &[u8] {
        &self.bytes[..usize::from(self.len)]
    }

    /// The bytes and then the length, as little-endian words.
    #[inline(always)]
    pub fn words(&self) -> [u64; 3] {
        let (whole, rest) = self.bytes.as_chunks::<8>();
        let last = [rest[0], rest[1], rest[2], rest[3], rest[4], rest[5], rest[6], self.len];
        [u64::from_le_bytes(whole[0]), u64::from_le_bytes(whole[1]), u64::from_le_bytes(last)]
    }

    /// The reverse of [`Short::words`].
    #[inline]
    pub fn from_words(words: [u64; 3]) -> Short {
        let all = [words[0].to_le_bytes(), words[1].to_le_bytes(), words[2].to_le_bytes()];
        let mut bytes = [0; Short::CAPACITY];
        bytes.copy_from_slice(&all.as_flattened()[..Short::CAPACITY]);
        Short { bytes, len: all[2][7] }
    }

    /// Appends `item`. Returns false, and changes nothing, if it is not a byte or the list is full.
    #[inline(always)]
    pub fn push(&mut self, item: i64) -> bool {
        let (Ok(item), Some(slot)) = (u8::try_from(item), self.bytes.get_mut(usize::from(self.len))) else {
            return false;
        };
        *slot = item;
        self.len += 1;
        true
    }
}
