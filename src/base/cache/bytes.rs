//! Numbers and text as bytes, for the pages of the cache and for its fingerprints.

use std::fmt;

use twox_hash::XxHash3_128;

/// In a byte of a number, the bit that says that another byte follows.
const CONTINUES: u8 = 0x80;

/// XXH3 of some bytes, in 128 bits. Two are equal by accident far less often than a machine errs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Fingerprint(u128);

impl Fingerprint {
    pub fn halves(self) -> [u64; 2] {
        [self.0 as u64, (self.0 >> u64::BITS) as u64]
    }

    pub fn of(bytes: &[u8]) -> Fingerprint {
        Fingerprint(XxHash3_128::oneshot(bytes))
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Writer {
    pub bytes: Vec<u8>,
}

impl Writer {
    /// Writes an unsigned LEB128 number.
    #[inline]
    pub fn number(&mut self, mut number: u64) -> &mut Writer {
        while number >= CONTINUES.into() {
            self.bytes.push(number as u8 | CONTINUES);
            number >>= 7;
        }
        self.bytes.push(number as u8);
        self
    }

    #[inline]
    pub fn count(&mut self, count: usize) -> &mut Writer {
        self.number(count as u64)
    }

    /// Writes 0, -1, 1, -2, … as the numbers 0, 1, 2, 3, ….
    #[inline]
    pub fn signed(&mut self, number: i64) -> &mut Writer {
        self.number((number << 1 ^ number >> 63).cast_unsigned())
    }

    pub fn flag(&mut self, flag: bool) -> &mut Writer {
        self.number(flag.into())
    }

    /// Writes how many `numbers` there are, and then each.
    pub fn list(&mut self, numbers: impl ExactSizeIterator<Item = u64>) -> &mut Writer {
        self.count(numbers.len());
        numbers.fold(self, Writer::number)
    }

    /// Writes how many `bytes` there are, and then those.
    #[inline]
    pub fn chunk(&mut self, bytes: &[u8]) -> &mut Writer {
        self.count(bytes.len()).bytes.extend_from_slice(bytes);
        self
    }

    pub fn text(&mut self, text: &str) -> &mut Writer {
        self.chunk(text.as_bytes())
    }

    /// Writes the lowest `width` bytes of a `word`, the least first. Copying them all needs no branch.
    #[inline(always)]
    pub fn low_bytes(&mut self, word: u64, width: usize) {
        let end = self.bytes.len() + width;
        self.bytes.extend_from_slice(&word.to_le_bytes());
        self.bytes.truncate(end);
    }

    pub fn fingerprint(&mut self, fingerprint: Fingerprint) -> &mut Writer {
        self.bytes.extend_from_slice(&fingerprint.0.to_le_bytes());
        self
    }

    /// The fingerprint of all that has been written.
    pub fn digest(&self) -> Fingerprint {
        Fingerprint::of(&self.bytes)
    }
}

/// Reads back what a [`Writer`] wrote. Its bytes have passed a checksum, so it reports no errors: past their end it
/// reads zeros.
pub(crate) struct Reader<'a> {
    /// The bytes that are still to be read.
    pub bytes: &'a [u8],
}

impl<'a> Reader<'a> {
    #[inline(always)]
    pub fn is_finished(&self) -> bool {
        self.bytes.is_empty()
    }

    #[inline(always)]
    pub fn take(&mut self, count: usize) -> &'a [u8] {
        let (taken, rest) = self.bytes.split_at(count.min(self.bytes.len()));
        self.bytes = rest;
        taken
    }

    #[inline]
    pub fn number(&mut self) -> u64 {
        let length = self.bytes.iter().take_while(|&&byte| byte >= CONTINUES).count() + 1;
        self.take(length).iter().rfold(0, |number, &digit| number << 7 | u64::from(digit & !CONTINUES))
    }

    #[inline]
    pub fn count(&mut self) -> usize {
        self.number().try_into().unwrap_or(usize::MAX)
    }

    #[inline]
    pub fn signed(&mut self) -> i64 {
        let code = self.number();
        (code >> 1).cast_signed() ^ -(code & 1).cast_signed()
    }

    pub fn flag(&mut self) -> bool {
        self.number() != 0
    }

    pub fn list(&mut self) -> impl Iterator<Item = u64> {
        let count = self.count().min(self.bytes.len());
        (0..count).map(|_| self.number())
    }

    #[inline]
    pub fn chunk(&mut self) -> &'a [u8] {
        let count = self.count();
        self.take(count)
    }

    pub fn text(&mut self) -> String {
        String::from_utf8_lossy(self.chunk()).into_owned()
    }

    /// Reads a word of up to eight bytes.
    #[inline(always)]
    pub fn low_bytes(&mut self, width: usize) -> u64 {
        let Some(&eight) = self.bytes.first_chunk() else {
            return self.take(width).iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
        };
        self.take(width);
        u64::from_le_bytes(eight) & !u64::MAX.unbounded_shl(8 * width as u32)
    }

    pub fn fingerprint(&mut self) -> Fingerprint {
        Fingerprint(self.take(size_of::<u128>()).try_into().map_or(0, u128::from_le_bytes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_written_is_read_back() {
        let numbers = [0, 1, 127, 128, 300, u32::MAX.into(), u64::MAX];
        let mut writer = Writer::default();
        writer.list(numbers.into_iter()).signed(i64::MIN).signed(-1).signed(i64::MAX).text("misère");
        for width in (0..=8).rev() {
            writer.low_bytes(u64::MAX, width);
        }
        let mut reader = Reader { bytes: &writer.bytes };
        assert!(reader.list().eq(numbers));
        assert_eq!([reader.signed(), reader.signed(), reader.signed()], [i64::MIN, -1, i64::MAX]);
        assert_eq!(reader.text(), "misère");
        for width in (0..=8).rev() {
            assert_eq!(u128::from(reader.low_bytes(width)), (1 << (8 * width)) - 1);
        }
        assert!(reader.is_finished());
    }
}
