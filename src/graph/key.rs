//! States as exact keys of 96 bits.
//!
//! ```text
//! 01 | 94 bits             the state itself: a few naturals, one mask, one short list, or the fields of a layout
//! 10 | length | 11 bytes   a packed state that is short
//! 11 | length | number     a packed state, in the table's interner
//! ```
//! The cache stores keys, so a change to how one is made is a change to its format.

use std::ops::Deref;

use super::interner::Interner;
use super::squeeze::{list_bits, list_of_bits};
use crate::base::{InstanceId, Result};
use crate::lang::value::{Short, Value};

/// The forms of a key, and where they stand in `high`.
const DIRECT: u32 = 1;
const INLINE: u32 = 2;
const INTERNED: u32 = 3;
const FORM_SHIFT: u32 = 30;

const INLINE_BYTES: usize = 11;
const MOST_NIBBLES: usize = 22;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(C, packed(4))]
pub(crate) struct Key {
    pub low: u64,
    /// Never 0, except in the default key, which marks an empty slot.
    pub high: u32,
}

/// A position that is not a sum: one state of one instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Component {
    pub key: Key,
    pub instance: InstanceId,
}

/// What a key holds.
#[derive(Clone, Copy)]
pub(crate) enum KeyForm {
    /// The state itself, as these bits.
    Direct(u128),
    /// A packed state of so many bytes.
    Packed(usize),
}

impl Key {
    /// How many bits a state may have and be its own key.
    pub const DIRECT_BITS: usize = 94;
    /// The bit of `high` that marks the state itself.
    pub const DIRECT_HIGH: u32 = DIRECT << FORM_SHIFT;
    /// A short list of up to this many items is its own key, whatever they are.
    pub const MOST_BYTES: u8 = 8;
    /// The bits that a word of the items of a longer one may have, if it is to be its own key.
    pub const NIBBLES: u64 = 0x0f0f_0f0f_0f0f_0f0f;
    /// Where the length of such a list starts in `high`.
    pub const LENGTH_BIT: u32 = 24;
    /// The bit that is set in the key of any other short list, which is [squeezed](super::squeeze) into those below.
    pub const SQUEEZED_BIT: u32 = 93;

    #[inline(always)]
    fn new(form: u32, payload: u128) -> Key {
        Key { low: payload as u64, high: (payload >> 64) as u32 | form << FORM_SHIFT }
    }

    #[inline(always)]
    fn form(self) -> u32 {
        self.high >> FORM_SHIFT
    }

    #[inline(always)]
    fn payload(self) -> u128 {
        u128::from(self.low) | u128::from(self.high & ((1 << FORM_SHIFT) - 1)) << 64
    }

    /// A hash, every bit of which depends on every bit of the key.
    #[inline(always)]
    pub fn hash(self) -> u64 {
        let product = u128::from(self.low ^ 0x2545_f491_4f6c_dd1d)
            * u128::from(0x9e37_79b9_7f4a_7c15 ^ u64::from(self.high) << 16);
        ((product >> 64) as u64 ^ product as u64).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_right(24)
    }

    #[inline(always)]
    pub fn of_natural(natural: i64) -> Key {
        Key::new(DIRECT, natural as u128)
    }

    #[inline(always)]
    pub fn of_bits(bits: u128) -> Option<Key> {
        (bits >> Key::DIRECT_BITS == 0).then(|| Key::new(DIRECT, bits))
    }

    #[inline(always)]
    pub fn contents(self) -> KeyForm {
        match self.form() {
            INTERNED => KeyForm::Packed((self.low >> 32) as usize),
            INLINE => KeyForm::Packed((self.payload() >> (8 * INLINE_BYTES)) as usize),
            _ => KeyForm::Direct(self.payload()),
        }
    }

    #[inline(always)]
    pub fn is_interned(self) -> bool {
        self.form() == INTERNED
    }

    #[inline(always)]
    pub fn as_bits(self) -> Option<u128> {
        (self.form() == DIRECT).then(|| self.payload())
    }

    /// The state, if it is one natural number that needs no packing.
    #[inline(always)]
    pub fn as_natural(self) -> Option<i64> {
        (self.form() == DIRECT).then_some(self.low as i64)
    }

    /// The key of a packed state. If its `bytes` are too long to stand in the key, `intern` gives them a number.
    pub fn of_bytes(bytes: &[u8], intern: impl FnOnce(&[u8]) -> Result<u32>) -> Result<Key> {
        if bytes.len() > INLINE_BYTES {
            return Ok(Key::new(INTERNED, u128::from(intern(bytes)?) | u128::from(bytes.len() as u32) << 32));
        }
        let payload = bytes.iter().rfold(0, |payload, &byte| payload << 8 | u128::from(byte));
        Ok(Key::new(INLINE, payload | (bytes.len() as u128) << (8 * INLINE_BYTES)))
    }

    /// Reads the bytes that [`Key::of_bytes`] was given. The `interner` is asked for only if they are long.
    pub fn with_bytes<T, I: Deref<Target = Interner>>(
        self,
        interner: impl FnOnce() -> I,
        read: impl FnOnce(&[u8]) -> T,
    ) -> T {
        if self.form() == INTERNED {
            return read(interner().get(self.low as u32));
        }
        let inline = self.payload().to_le_bytes();
        read(&inline[..inline[INLINE_BYTES].into()])
    }

    /// The key of a state that is this one value, if it needs no packing.
    #[inline(always)]
    pub fn of_value(value: &Value) -> Option<Key> {
        match value {
            Value::Bits(mask) | Value::Cells(mask) => Key::of_bits(mask.get()),
            Value::Short(short) => Key::of_short(short),
            // Equal lists must get equal keys, whatever their form.
            Value::List(_) | Value::Range(_) => Key::of_short(&value.as_short()?),
            Value::Int(_)
            | Value::Pair(..)
            | Value::Board(_)
            | Value::Str(_)
            | Value::Tuple(_)
            | Value::Set(_)
            | Value::Map(_)
            | Value::Form(_)
            | Value::Graph(_)
            | Value::Position(_) => None,
        }
    }

    /// The key of a short list. Up to eight items are its low word. More are interleaved if they are all below 16,
    /// which takes fewer shifts than to keep their order. From the lowest nibble up:
    ///
    /// ```text
    /// low     items 0, 8, 1, 9, ... 7, 15
    /// high    items 16, 20, 17, 21, 18, 19, and then the length
    /// ```
    #[inline(always)]
    fn of_short(short: &Short) -> Option<Key> {
        let [first, second, third] = short.words();
        // The top byte of the third word is the length.
        let third = third & u64::MAX >> 8;
        let are_nibbles = (first | second | third) & !Key::NIBBLES == 0 && usize::from(short.len) <= MOST_NIBBLES;
        if short.len > Key::MOST_BYTES && !are_nibbles {
            return Key::of_bits(list_bits(short.words(), Key::SQUEEZED_BIT)? | 1 << Key::SQUEEZED_BIT);
        }
        let folded = (third | third >> 28) as u32 & 0xffff | ((third >> 16 & 0x0f | third >> 20 & 0xf0) as u32) << 16;
        Some(Key {
            low: first | second << 4,
            high: folded | u32::from(short.len) << Key::LENGTH_BIT | Key::DIRECT_HIGH,
        })
    }

    /// The list whose key this is. It undoes [`Key::of_short`].
    #[inline]
    pub fn as_short(self) -> Short {
        if self.payload() >> Key::SQUEEZED_BIT != 0 {
            return list_of_bits(self.payload() ^ 1 << Key::SQUEEZED_BIT);
        }
        let low = self.low;
        let high = u64::from(self.high);
        let len = high >> Key::LENGTH_BIT & 31;
        if len <= Key::MOST_BYTES.into() {
            return Short::from_words([low, 0, len << 56]);
        }
        let third = high & 0x0f0f | (high & 0xf0f0) << 28 | high & 0x0f_0000 | (high & 0xf0_0000) << 4;
        Short::from_words([low & Key::NIBBLES, low >> 4 & Key::NIBBLES, third | len << 56])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_nibble_of_a_short_list_survives_its_key() {
        for len in 0..=MOST_NIBBLES {
            for place in 0..len {
                let list = Value::ints(
                    (0..len).map(|at| if at == place { if len <= 8 { 255 } else { 15 } } else { at as i64 % 7 }),
                );
                assert_eq!(Value::Short(Key::of_value(&list).unwrap().as_short()), list);
            }
        }
    }
}
