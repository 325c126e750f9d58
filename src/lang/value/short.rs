//! Short lists of small integers, such as the heaps of Nim, which are held with no allocation. Keys and machine code
//! hold short strings the same way.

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
    pub const EMPTY: Short = Short { bytes: [0; Short::CAPACITY], len: 0 };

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

    /// The bytes of `text`, if it is short and each of its characters is ASCII other than NUL.
    #[inline]
    pub fn of_text(text: &str) -> Option<Short> {
        let mut short = Short { len: text.len() as u8, ..Short::EMPTY };
        for (slot, &byte) in short.bytes.get_mut(..text.len())?.iter_mut().zip(text.as_bytes()) {
            if !(1..=127).contains(&byte) {
                return None;
            }
            *slot = byte;
        }
        Some(short)
    }

    /// The reverse of [`Short::of_text`].
    #[inline]
    pub fn text(&self) -> &str {
        str::from_utf8(self.items()).unwrap_or_else(|_| unreachable!("the bytes of a short string are ASCII"))
    }

    /// The items from the index `start` up to, and without, the index `after`. Either may lie past the end.
    #[inline(always)]
    pub fn slice(&self, start: usize, after: usize) -> Short {
        let after = after.min(self.len.into());
        let start = start.min(after);
        // Every copy has a fixed length, so that none is a call.
        let mut padded = [0; 2 * Short::CAPACITY];
        padded[..Short::CAPACITY].copy_from_slice(&self.bytes);
        padded[after..][..Short::CAPACITY].fill(0);
        let mut slice = Short { len: (after - start) as u8, ..Short::EMPTY };
        slice.bytes.copy_from_slice(&padded[start..][..Short::CAPACITY]);
        slice
    }

    /// These items and then those of `other`, if they fit.
    #[inline(always)]
    pub fn join(&self, other: &Short) -> Option<Short> {
        if usize::from(self.len) + usize::from(other.len) > Short::CAPACITY {
            return None;
        }
        let mut padded = [0; 2 * Short::CAPACITY];
        padded[..Short::CAPACITY].copy_from_slice(&self.bytes);
        padded[self.len.into()..][..Short::CAPACITY].copy_from_slice(&other.bytes);
        let mut joined = Short { len: self.len + other.len, ..Short::EMPTY };
        joined.bytes.copy_from_slice(&padded[..Short::CAPACITY]);
        Some(joined)
    }

    /// The items in ascending order. It sorts by insertion, since a move leaves a sorted list nearly sorted.
    #[inline(always)]
    pub fn sorted(mut self) -> Short {
        let items = &mut self.bytes[..self.len.into()];
        for next in 1..items.len() {
            let item = items[next];
            let mut place = next;
            while place > 0 && items[place - 1] > item {
                items[place] = items[place - 1];
                place -= 1;
            }
            items[place] = item;
        }
        self
    }

    #[inline(always)]
    pub fn reversed(mut self) -> Short {
        self.bytes[..self.len.into()].reverse();
        self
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
