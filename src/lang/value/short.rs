//! Short lists of small integers, such as the heaps of Nim, which are held with no allocation. Keys and machine code
//! hold short strings the same way.

use bytemuck::{Pod, Zeroable};

/// A list of a few integers in `0..256`. The bytes past `len` are zero.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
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
        bytemuck::cast::<Short, [u64; 3]>(*self).map(u64::from_le)
    }

    /// The reverse of [`Short::words`].
    #[inline]
    pub fn from_words(words: [u64; 3]) -> Short {
        bytemuck::cast(words.map(u64::to_le))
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
        let kept = self.as_number().lowest_bytes(after);
        kept.shifted_down(start).into_short(after - start)
    }

    /// These items and then those of `other`, if they fit.
    #[inline(always)]
    pub fn join(&self, other: &Short) -> Option<Short> {
        let len = usize::from(self.len) + usize::from(other.len);
        (len <= Short::CAPACITY).then(|| {
            let (own, moved) = (self.as_number(), other.as_number().shifted_up(self.len.into()));
            ItemBytes { low: own.low | moved.low, high: own.high | moved.high }.into_short(len)
        })
    }

    #[inline(always)]
    fn as_number(&self) -> ItemBytes {
        let [first, second, last] = self.words();
        ItemBytes { low: u128::from(first) | u128::from(second) << 64, high: last & u64::MAX >> 8 }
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

/// The items of a [`Short`] as one number of 192 bits. To shift that is quicker than to copy bytes that are read again
/// at once as words.
#[derive(Clone, Copy)]
struct ItemBytes {
    low: u128,
    high: u64,
}

impl ItemBytes {
    #[inline(always)]
    fn lowest_bytes(self, count: usize) -> ItemBytes {
        let bits = 8 * count as u32;
        ItemBytes {
            low: self.low & !u128::MAX.unbounded_shl(bits),
            high: self.high & !(u64::MAX << bits.saturating_sub(128)),
        }
    }

    #[inline(always)]
    fn shifted_down(self, bytes: usize) -> ItemBytes {
        match 8 * bytes as u32 {
            bits @ ..128 => ItemBytes {
                low: self.low >> bits | u128::from(self.high).unbounded_shl(128 - bits),
                high: self.high.unbounded_shr(bits),
            },
            bits => ItemBytes { low: (self.high >> (bits - 128)).into(), high: 0 },
        }
    }

    #[inline(always)]
    fn shifted_up(self, bytes: usize) -> ItemBytes {
        match 8 * bytes as u32 {
            bits @ ..128 => ItemBytes {
                low: self.low << bits,
                high: self.high.unbounded_shl(bits) | self.low.unbounded_shr(128 - bits) as u64,
            },
            bits => ItemBytes { low: 0, high: (self.low as u64) << (bits - 128) },
        }
    }

    #[inline(always)]
    fn into_short(self, len: usize) -> Short {
        Short::from_words([self.low as u64, (self.low >> 64) as u64, self.high | (len as u64) << 56])
    }
}
