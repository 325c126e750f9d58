//! Short lists and strings in as few bits as their items need, so that they can be part of a key.
//!
//! ```text
//! list     | items, the first one lowest | bits of an item, less 1: 3 bits | length: 5 bits |
//! string   | the code of each character, the first one lowest |
//! ```
//! A list's items have as many bits as the greatest of them, so equal lists have equal bits. No code is 0, so a string
//! needs no length.

use crate::lang::value::Short;
use crate::lang::value::bitboard::squeeze_word;

const LENGTH_BITS: u32 = 5;
const HEADER_BITS: u32 = LENGTH_BITS + 3;

/// Stands for a character that is not in an alphabet. No code has this bit.
const FOREIGN: u8 = 0x80;

/// The items of a list, given as [`Short::words`] with no length, at so many `bits` each. They must fit 128 bits.
#[inline(always)]
fn squeeze([first, second, third]: [u64; 3], bits: u32) -> u128 {
    let low = u128::from(squeeze_word(first, bits));
    if second | third == 0 {
        return low;
    }
    let high = u128::from(squeeze_word(second, bits)) | u128::from(squeeze_word(third, bits)) << (8 * bits);
    low | high << (8 * bits)
}

/// The [`Short::words`] of a list without its length.
#[inline(always)]
fn item_words([first, second, third]: [u64; 3]) -> [u64; 3] {
    [first, second, third & u64::MAX >> 8]
}

/// The bits of the list with these [`Short::words`], if it needs no more than `width`.
#[inline(always)]
pub(crate) fn list_bits(words: [u64; 3], width: u32) -> Option<u128> {
    let len = (words[2] >> 56) as u32;
    let items = item_words(words);
    let mut all = items[0] | items[1] | items[2];
    all |= all >> 32;
    all |= all >> 16;
    let bits = ((all | all >> 8) as u8 | 1).ilog2() + 1;
    if HEADER_BITS + len * bits > width {
        return None;
    }
    Some(squeeze(items, bits) << HEADER_BITS | u128::from((bits - 1) << LENGTH_BITS | len))
}

/// How many bits [`list_bits`] needs for `list`.
pub(super) fn bits_of_list(list: &Short) -> u32 {
    let greatest = list.items().iter().fold(1, |all, item| all | item);
    HEADER_BITS + u32::from(list.len) * (greatest.ilog2() + 1)
}

/// The reverse of [`list_bits`].
#[inline]
pub(super) fn list_of_bits(squeezed: u128) -> Short {
    let bits = (squeezed as u32 & ((1 << HEADER_BITS) - 1)) / (1 << LENGTH_BITS) + 1;
    let mut list = Short { len: squeezed as u8 & ((1 << LENGTH_BITS) - 1), ..Short::EMPTY };
    let mut items = squeezed >> HEADER_BITS;
    for item in &mut list.bytes[..list.len.into()] {
        *item = (items as u32 & ((1 << bits) - 1)) as u8;
        items >>= bits;
    }
    list
}

/// The characters that the strings of one game are expected to have.
#[derive(Debug)]
pub(crate) struct Alphabet {
    /// By character: its place among the `letters`, or [`FOREIGN`].
    codes: [u8; 256],
    /// NUL comes first, and stands for no character.
    letters: Vec<u8>,
    bits: u32,
}

impl Alphabet {
    pub fn letters(&self) -> &[u8] {
        &self.letters
    }

    /// The alphabet of those of the `characters` that a [`Short`] can hold.
    pub fn new(characters: impl IntoIterator<Item = u8>) -> Alphabet {
        let mut letters: Vec<u8> = characters.into_iter().filter(u8::is_ascii).chain([0]).collect();
        letters.sort_unstable();
        letters.dedup();
        let mut codes = [FOREIGN; 256];
        for (code, &letter) in (0..).zip(&letters) {
            codes[usize::from(letter)] = code;
        }
        Alphabet { codes, bits: letters.len().max(2).next_power_of_two().ilog2(), letters }
    }

    /// How many bits a string of so many characters needs.
    pub(super) fn bits_of_text(&self, len: u8) -> u32 {
        u32::from(len) * self.bits
    }

    /// The bits of the string with these [`Short::words`], if it is over this alphabet and needs no more than `width`.
    #[inline(always)]
    pub fn text_bits(&self, words: [u64; 3], width: u32) -> Option<u128> {
        let coded = item_words(words).map(|word| match word {
            0 => 0,
            _ => u64::from_le_bytes(word.to_le_bytes().map(|letter| self.codes[usize::from(letter)])),
        });
        let has_foreign = (coded[0] | coded[1] | coded[2]) & u64::from_le_bytes([FOREIGN; 8]) != 0;
        if has_foreign || self.bits_of_text((words[2] >> 56) as u8) > width {
            return None;
        }
        Some(squeeze(coded, self.bits))
    }

    /// The reverse of [`Alphabet::text_bits`].
    #[inline]
    pub(super) fn text_of_bits(&self, mut squeezed: u128) -> Short {
        let mut text = Short::EMPTY;
        while squeezed != 0 {
            text.push(self.letters[squeezed as usize & ((1 << self.bits) - 1)].into());
            squeezed >>= self.bits;
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_comes_back_from_its_bits_whenever_it_fits() {
        for len in 0..=Short::CAPACITY {
            for (greatest, place) in (0..=8).flat_map(|bits| (0..len.max(1)).map(move |at| ((1 << bits) - 1, at))) {
                let mut list = Short::EMPTY;
                for at in 0..len {
                    list.push(if at == place { greatest } else { at as i64 * 37 % (greatest + 1) });
                }
                let back = list_bits(list.words(), 93).map(|bits| list_of_bits(bits).words());
                assert_eq!(back, (bits_of_list(&list) <= 93).then_some(list.words()));
            }
        }
    }

    #[test]
    fn a_string_comes_back_from_its_bits_unless_it_is_foreign_or_long() {
        let alphabet = Alphabet::new(*b"XO.X");
        let bits = |text: &str, width| alphabet.text_bits(Short::of_text(text).unwrap().words(), width);
        for text in ["", ".", "XO.", "........X", "OXOXOXOX.OXOXOXO.OXOXO."] {
            assert_eq!(alphabet.text_of_bits(bits(text, 46).unwrap()).text(), text);
        }
        assert_eq!([bits("XOx", 46), bits("................-", 46), bits("XOX", 5)], [None; 3]);
    }
}
