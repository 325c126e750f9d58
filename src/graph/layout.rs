//! How a state of several small values lies in its key: each in a field of its own, the scalars lowest.
//!
//! A layout is chosen once for an instance, from the types and from the first state that is met. A state that does not
//! fit is packed as bytes instead, so the choice matters for speed alone.

use std::sync::Arc;

use super::key::Key;
use super::squeeze::{Alphabet, bits_of_list, list_bits, list_of_bits};
use crate::lang::value::{Mask, Short, Type, Value};

/// A number beside collections gets at least this many bits if there is room, so that it may grow.
const ROOM_FOR_A_NUMBER: u32 = 7;
const WIDEST_NUMBER: u32 = 62;
/// Numbers get more only out of what is left once each collection has this many.
const ROOM_FOR_A_COLLECTION: u32 = 64;

#[derive(Clone, Debug)]
pub(crate) enum FieldKind {
    /// A scalar, to which this is added so that an `int` may be negative.
    Scalar {
        bias: i64,
    },
    /// A set of integers, as its mask.
    Bits,
    /// A set of cells, as its mask.
    Cells,
    List,
    Text(Arc<Alphabet>),
}

#[derive(Clone, Debug)]
pub(crate) struct KeyField {
    pub kind: FieldKind,
    /// The place of its lowest bit in the key.
    pub shift: u32,
    pub width: u32,
}

/// A field for each scalar of a state, and then one for each of its other values.
#[derive(Debug)]
pub(crate) struct KeyLayout {
    pub fields: Vec<KeyField>,
}

/// The items of a `list` of any form, if they fit a [`Short`].
#[inline(always)]
fn as_short(list: &Value) -> Option<Short> {
    if let Value::Short(short) = list {
        return Some(*short);
    }
    let mut short = Short::EMPTY;
    list.items().all(|item| short.push(item.int())).then_some(short)
}

impl KeyField {
    /// The field for values of type `ty`, just wide enough for the `first` of them.
    fn fitting(ty: &Type, first: &Value, alphabet: &Arc<Alphabet>) -> Option<KeyField> {
        let bits_of = |number: u128| u128::BITS - number.leading_zeros();
        let natural = FieldKind::Scalar { bias: 0 };
        let (kind, width) = match ty {
            Type::Bool => (natural, 1),
            Type::State(state) => (natural, bits_of(state.members.len() as u128 - 1)),
            Type::Nat | Type::Int | Type::Hole => (natural, 1 + bits_of(first.int().unsigned_abs().into())),
            Type::Set(item) if item.is_scalar() || item.settled() == Type::cell() => {
                let kind = if item.is_scalar() { FieldKind::Bits } else { FieldKind::Cells };
                let (Value::Bits(mask) | Value::Cells(mask)) = first else { return Some(KeyField::empty(kind)) };
                (kind, bits_of(mask.get()))
            }
            Type::List(item) if item.is_scalar() => {
                (FieldKind::List, bits_of_list(&as_short(first).unwrap_or(Short::EMPTY)))
            }
            Type::Str => {
                let len = Short::of_text(first.text()).map_or(0, |text| text.len);
                (FieldKind::Text(alphabet.clone()), alphabet.bits_of_text(len))
            }
            Type::Set(_) | Type::List(_) | Type::Tuple(_) | Type::Graph | Type::Position => return None,
        };
        Some(KeyField { kind, shift: 0, width: width.max(1) })
    }

    fn empty(kind: FieldKind) -> KeyField {
        KeyField { kind, shift: 0, width: 1 }
    }

    /// The bits of the list or the string with these [`Short::words`], if they fit this field.
    #[inline(always)]
    pub fn bits_of_words(&self, words: [u64; 3]) -> Option<u128> {
        match &self.kind {
            FieldKind::Text(alphabet) => alphabet.text_bits(words, self.width),
            _ => list_bits(words, self.width),
        }
    }

    /// The bits of a `value` that is no scalar, if it has a small form. They may be too many for this field.
    #[inline(always)]
    fn bits_of(&self, value: &Value) -> Option<u128> {
        match self.kind {
            FieldKind::List => self.bits_of_words(as_short(value)?.words()),
            FieldKind::Text(_) => self.bits_of_words(Short::of_text(value.text())?.words()),
            _ => {
                if let Value::Bits(mask) | Value::Cells(mask) = value {
                    Some(mask.get())
                } else {
                    None
                }
            }
        }
    }

    #[inline(always)]
    fn bias(&self) -> i64 {
        if let FieldKind::Scalar { bias } = self.kind { bias } else { 0 }
    }

    #[inline(always)]
    fn within(&self, key_bits: u128) -> u128 {
        key_bits >> self.shift & ((1 << self.width) - 1)
    }
}

impl KeyLayout {
    /// The layout for states like the `first`, whose scalars and then whose other values are given with their types.
    /// There is none if a type has no small form, or if the first state is too large already.
    pub fn fitting(first: &[(&Type, &Value)], alphabet: Alphabet) -> Option<KeyLayout> {
        let alphabet = Arc::new(alphabet);
        let fields = first.iter().map(|(ty, value)| KeyField::fitting(ty, value, &alphabet));
        let mut fields: Vec<KeyField> = fields.collect::<Option<_>>()?;
        let mut spare = (Key::DIRECT_BITS as u32).checked_sub(fields.iter().map(|field| field.width).sum())?;

        // The spare bits go one at a time to the narrowest field of a kind, in this order of need.
        let is_number: fn(&Type) -> bool = |ty| matches!(ty, Type::Nat | Type::Int | Type::Hole);
        let is_collection: fn(&Type) -> bool = |ty| !ty.is_scalar();
        let needs = [
            (is_number, ROOM_FOR_A_NUMBER),
            (is_collection, ROOM_FOR_A_COLLECTION),
            (is_number, WIDEST_NUMBER),
            (is_collection, u32::MAX),
        ];
        for (is_of_kind, enough) in needs {
            while spare > 0 {
                let wanting =
                    fields.iter_mut().zip(first).filter(|(field, (ty, _))| is_of_kind(ty) && field.width < enough);
                let Some((narrowest, _)) = wanting.min_by_key(|(field, _)| field.width) else { break };
                narrowest.width += 1;
                spare -= 1;
            }
        }

        let mut shift = 0;
        for (field, (ty, _)) in fields.iter_mut().zip(first) {
            if ty.is_scalar() && field.width > WIDEST_NUMBER {
                return None;
            }
            if **ty == Type::Int {
                field.kind = FieldKind::Scalar { bias: 1 << (field.width - 1) };
            }
            field.shift = shift;
            shift += field.width;
        }
        Some(KeyLayout { fields })
    }

    /// The key of a state, if it fits. Then no `nat` of it is negative.
    #[inline]
    pub fn key(&self, ints: &[i64], values: &[&Value]) -> Option<Key> {
        let (int_fields, value_fields) = self.fields.split_at(ints.len());
        let mut all = 0;
        let mut put = |field: &KeyField, bits: u128| {
            all |= bits << field.shift;
            (bits >> field.width == 0).then_some(())
        };
        for (field, &int) in int_fields.iter().zip(ints) {
            put(field, int.wrapping_add(field.bias()).cast_unsigned().into())?;
        }
        for (field, value) in value_fields.iter().zip(values) {
            put(field, field.bits_of(value)?)?;
        }
        Key::of_bits(all)
    }

    /// Writes the state whose key has these `bits` to the start of `ints` and of `values`.
    #[inline]
    pub fn unpack(&self, bits: u128, ints: &mut [i64], values: &mut [Value]) {
        let mut ints = ints.iter_mut();
        let mut values = values.iter_mut();
        for field in &self.fields {
            let own = field.within(bits);
            let value = match &field.kind {
                FieldKind::Scalar { bias } => {
                    if let Some(slot) = ints.next() {
                        *slot = own as i64 - bias;
                    }
                    continue;
                }
                FieldKind::Cells if own != 0 => Value::Cells(Mask::new(own)),
                FieldKind::Bits | FieldKind::Cells => Value::Bits(Mask::new(own)),
                FieldKind::List => Value::Short(list_of_bits(own)),
                FieldKind::Text(alphabet) => Value::str(alphabet.text_of_bits(own).text()),
            };
            if let Some(slot) = values.next() {
                *slot = value;
            }
        }
    }

    /// A rough measure of how much play there is in the state whose key has these `bits`.
    pub fn size(&self, bits: u128) -> usize {
        let size_of = |field: &KeyField| match &field.kind {
            FieldKind::Scalar { .. } => 0,
            FieldKind::Bits | FieldKind::Cells => field.within(bits).count_ones() as usize,
            FieldKind::List => list_of_bits(field.within(bits)).items().iter().map(|&item| usize::from(item)).sum(),
            FieldKind::Text(alphabet) => alphabet.text_of_bits(field.within(bits)).len.into(),
        };
        self.fields.iter().map(size_of).sum()
    }
}
