//! States as exact keys of 96 bits.
//!
//! ```text
//! 01 | 94 bits             the state itself: a few naturals, one mask, or a list of up to 22 nibbles and its length
//! 10 | length | 11 bytes   a packed state that is short
//! 11 | length | number     a packed state, in the table's interner
//! ```

use std::sync::Arc;

use super::Interner;
use crate::base::{Budget, DefId, Result};
use crate::lang::value::pack::{Unpacker, pack, room_to_unpack};
use crate::lang::value::{Mask, Short, Signature, Type, Value, bitboard};

const PAYLOAD_BITS: usize = 94;
const DIRECT: u32 = 1;
const INLINE: u32 = 2;
const INTERNED: u32 = 3;
const INLINE_BYTES: usize = 11;
const MOST_NIBBLES: usize = 22;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(C, packed(4))]
pub(crate) struct Key {
    pub low: u64,
    /// Never 0, but in the default key, which marks an empty slot.
    pub high: u32,
}

impl Key {
    /// The bit of `high` that marks the state itself.
    pub const DIRECT_HIGH: u32 = DIRECT << 30;
    /// The bits that a word of a list's items may have, and where in `high` its length goes.
    pub const NIBBLES: u64 = 0x0f0f_0f0f_0f0f_0f0f;
    pub const LENGTH_BIT: u32 = 24;

    #[inline(always)]
    fn new(form: u32, payload: u128) -> Key {
        Key { low: payload as u64, high: (payload >> 64) as u32 | form << 30 }
    }

    #[inline(always)]
    fn form(self) -> u32 {
        self.high >> 30
    }

    #[inline(always)]
    fn payload(self) -> u128 {
        u128::from(self.low) | u128::from(self.high & u32::MAX >> 2) << 64
    }

    /// Every bit of it depends on every bit of the key.
    #[inline(always)]
    pub(super) fn hash(self) -> u64 {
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
        (bits >> PAYLOAD_BITS == 0).then(|| Key::new(DIRECT, bits))
    }

    pub fn as_bits(self) -> Option<u128> {
        (self.form() == DIRECT).then(|| self.payload())
    }

    /// The state, if it is one natural number that needs no packing.
    #[inline(always)]
    pub fn as_natural(self) -> Option<i64> {
        (self.form() == DIRECT).then_some(self.low as i64)
    }

    /// Long `bytes` get the number that `intern` gives them.
    pub fn of_bytes(bytes: &[u8], intern: impl FnOnce(&[u8]) -> Result<u32>) -> Result<Key> {
        if bytes.len() > INLINE_BYTES {
            return Ok(Key::new(INTERNED, u128::from(intern(bytes)?) | u128::from(bytes.len() as u32) << 32));
        }
        let payload = bytes.iter().rfold(0, |payload, &byte| payload << 8 | u128::from(byte));
        Ok(Key::new(INLINE, payload | (bytes.len() as u128) << (8 * INLINE_BYTES)))
    }

    /// The bytes that [`Key::of_bytes`] was given.
    pub fn with_bytes<T>(self, interner: &Interner, read: impl FnOnce(&[u8]) -> T) -> T {
        let inline = self.payload().to_le_bytes();
        read(if self.form() == INTERNED {
            interner.get(self.low as u32)
        } else {
            &inline[..inline[INLINE_BYTES].into()]
        })
    }

    /// The key of a state that is this one value, if it needs no packing.
    #[inline(always)]
    pub fn of_value(value: &Value) -> Option<Key> {
        match value {
            Value::Bits(mask) | Value::Cells(mask) => Key::of_bits(mask.get()),
            Value::Short(short) => Key::of_short(short),
            Value::List(_) | Value::Range(_) if value.len() <= MOST_NIBBLES => Key::of_other_list(value),
            _ => None,
        }
    }

    #[inline(always)]
    fn of_short(short: &Short) -> Option<Key> {
        let [first, second, third] = short.words();
        let third = third & u64::MAX >> 8;
        if (first | second | third) & !Key::NIBBLES != 0 || usize::from(short.len) > MOST_NIBBLES {
            return None;
        }
        // Items 8 to 15 go between items 0 to 7, which costs one shift.
        let folded = (third | third >> 28) as u32 & 0xffff | ((third >> 16 & 0x0f | third >> 20 & 0xf0) as u32) << 16;
        Some(Key {
            low: first | second << 4,
            high: folded | u32::from(short.len) << Key::LENGTH_BIT | Key::DIRECT_HIGH,
        })
    }

    fn as_short(self) -> Short {
        let (low, high) = (self.low, u64::from(self.high));
        let third = high & 0x0f0f | (high & 0xf0f0) << 28 | high & 0x0f_0000 | (high & 0xf0_0000) << 4;
        Short::from_words([low & Key::NIBBLES, low >> 4 & Key::NIBBLES, third | (high >> Key::LENGTH_BIT & 31) << 56])
    }

    /// Equal lists must get equal keys, whatever their form.
    #[cold]
    fn of_other_list(list: &Value) -> Option<Key> {
        match Value::list(list.items()) {
            Value::Short(short) => Key::of_short(&short),
            _ => None,
        }
    }
}

/// A state with its tuples taken apart: first its scalars, then its other values.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    /// For each scalar, whether it is a `nat`.
    pub naturals: Vec<bool>,
    pub values: Vec<Type>,
    /// The bits of a key for each scalar, or 0 if the state is not scalars alone.
    width: usize,
}

impl Layout {
    pub fn new<'a>(types: impl IntoIterator<Item = &'a Type>) -> Layout {
        let mut layout = Layout::default();
        types.into_iter().for_each(|ty| layout.add(ty));
        if layout.values.is_empty() {
            layout.width = (PAYLOAD_BITS / layout.naturals.len().max(1)).min(63);
        }
        layout
    }

    fn add(&mut self, ty: &Type) {
        match ty {
            Type::Tuple(fields) => fields.iter().for_each(|field| self.add(field)),
            _ if ty.is_scalar() => self.naturals.push(*ty == Type::Nat),
            _ => self.values.push(ty.clone()),
        }
    }

    /// Whether its states have no place in a grid.
    pub fn is_hashed(&self) -> bool {
        !self.values.is_empty() || !(1..=super::grid::MOST_DIMENSIONS).contains(&self.naturals.len())
    }

    #[inline]
    pub fn is_legal(&self, ints: &[i64]) -> bool {
        ints.iter().zip(&self.naturals).all(|(&int, &natural)| int >= 0 || !natural)
    }

    /// The key of a state of scalars alone, if it needs no packing.
    #[inline(always)]
    pub fn key_of_ints(&self, ints: &[i64]) -> Option<Key> {
        if let (&[natural @ 0..=i64::MAX], 63) = (ints, self.width) {
            return Some(Key::of_natural(natural));
        }
        let fits = self.width > 0 && ints.iter().fold(0, |all, &int| all | int as u64) >> self.width == 0;
        fits.then(|| Key::new(DIRECT, ints.iter().rfold(0, |payload, &int| payload << self.width | int as u128)))
    }

    /// Writes the scalars of a key that [`Layout::key_of_ints`] made, and says whether it was one.
    #[inline(always)]
    pub fn ints_of_key(&self, key: Key, ints: &mut [i64]) -> bool {
        let direct = key.form() == DIRECT && self.width > 0;
        if direct {
            let mut payload = key.payload();
            for int in ints.iter_mut().take(self.naturals.len()) {
                *int = (payload as u64 & u64::MAX >> (64 - self.width)) as i64;
                payload >>= self.width & 63;
            }
        }
        direct
    }

    pub fn key(
        &self,
        ints: &[i64],
        values: &[&Value],
        scratch: &mut Vec<u8>,
        intern: impl FnOnce(&[u8]) -> Result<u32>,
        budget: &Budget,
    ) -> Result<Key> {
        let direct = if let ([], [only]) = (ints, values) { Key::of_value(only) } else { self.key_of_ints(ints) };
        if let Some(key) = direct {
            return Ok(key);
        }
        scratch.clear();
        for &int in ints {
            pack(&Value::Int(int), &Type::Int, scratch, budget)?;
        }
        for (value, ty) in values.iter().zip(&self.values) {
            pack(value, ty, scratch, budget)?;
        }
        budget.tick(scratch.len() / 8)?;
        room_to_unpack(scratch, budget)?;
        Key::of_bytes(scratch, intern)
    }

    /// A rough measure of how much play there is in a state.
    #[inline]
    pub fn size(&self, key: Key) -> usize {
        match (key.form(), self.values.first()) {
            (INTERNED, _) => (key.low >> 32) as usize,
            (INLINE, _) => (key.payload() >> (8 * INLINE_BYTES)) as usize,
            (_, Some(Type::Set(item))) if !item.is_scalar() => bitboard::weight(key.payload()),
            (_, Some(Type::List(_))) => key.as_short().items().iter().map(|&item| usize::from(item)).sum(),
            _ => key.payload().count_ones() as usize,
        }
    }

    /// As [`Layout::state`] for a state that is its own key, and says whether it is one.
    #[inline(always)]
    pub fn direct_state(&self, key: Key, (ints, values): (&mut [i64], &mut [Value])) -> bool {
        let (Some(ty), DIRECT) = (self.values.first(), key.form()) else { return self.ints_of_key(key, ints) };
        values[0] = match ty {
            Type::Set(item) if item.is_scalar() || key.payload() == 0 => Value::Bits(Mask::new(key.payload())),
            Type::Set(_) => Value::Cells(Mask::new(key.payload())),
            _ => Value::Short(key.as_short()),
        };
        true
    }

    /// Writes the state of `key` to the start of `ints` and of `values`.
    #[inline]
    pub fn state(
        &self,
        key: Key,
        (ints, values): (&mut [i64], &mut [Value]),
        interner: &Interner,
        games: &dyn Fn(DefId) -> Arc<Signature>,
    ) -> Result<()> {
        if self.direct_state(key, (ints, values)) {
            return Ok(());
        }
        key.with_bytes(interner, |bytes| {
            let mut unpacker = Unpacker { bytes, games };
            for int in &mut ints[..self.naturals.len()] {
                *int = unpacker.value(&Type::Int)?.int();
            }
            values.iter_mut().zip(&self.values).try_for_each(|(value, ty)| unpacker.value(ty).map(|read| *value = read))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_nibble_of_a_short_list_survives_its_key() {
        for len in 0..=MOST_NIBBLES {
            for place in 0..len {
                let list = Value::ints((0..len).map(|at| if at == place { 15 } else { at as i64 % 7 }));
                assert_eq!(Value::Short(Key::of_value(&list).unwrap().as_short()), list);
            }
        }
    }
}
