//! How a state of several small values lies in its key: each in a field of its own, the scalars lowest.
//!
//! A layout is chosen once for an instance, from the types and from the first state that is met. A state that does not
//! fit is packed as bytes instead, so the choice matters for speed alone.

use std::sync::Arc;

use super::key::Key;
use super::squeeze::{Alphabet, bits_of_list, list_bits, list_of_bits};
use crate::base::cache::Writer;
use crate::lang::value::{BoardFrame, Mask, Short, Type, Value, bitboard};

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
    /// A set of cells, as its bits in this frame.
    Cells(BoardFrame),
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

/// How the keys of an instance are made, as far as its code may rely on that.
#[derive(Clone, Default)]
pub(crate) enum KeyScheme {
    /// The code serves many instances, or no state is its own key.
    #[default]
    Unknown,
    /// The state is one set or list, for [`Key::of_value`].
    OneValue,
    Fields(#[cfg_attr(not(jit), expect(dead_code, reason = "the interpreter asks its host"))] Arc<KeyLayout>),
}

/// What the collections in the states of an instance are expected to be like.
pub(crate) struct Expectations {
    pub alphabet: Arc<Alphabet>,
    pub frame: BoardFrame,
    /// The cells that a board may have, as bits in the frame.
    pub cells: u128,
    /// Whether those fill a rectangle. They are then taken for all that there are, so that the keys stay short.
    pub has_whole_board: bool,
}

impl KeyField {
    /// The field for values of type `ty`, just wide enough for the `first` of them.
    fn fitting(ty: &Type, first: &Value, expected: &Expectations) -> Option<KeyField> {
        let alphabet = &expected.alphabet;
        let bits_of = |number: u128| u128::BITS - number.leading_zeros();
        let natural = FieldKind::Scalar { bias: 0 };
        let (kind, width) = match ty {
            Type::Bool => (natural, 1),
            Type::State(state) => (natural, bits_of(state.members.len() as u128 - 1)),
            Type::Nat | Type::Int | Type::Hole => (natural, 1 + bits_of(first.int().unsigned_abs().into())),
            Type::Set(item) if item.is_scalar() => {
                (FieldKind::Bits, if let Value::Bits(mask) = first { bits_of(mask.get()) } else { 0 })
            }
            Type::Set(item) if item.settled() == Type::cell() => {
                (FieldKind::Cells(expected.frame), bits_of(expected.cells))
            }
            Type::List(item) if item.is_scalar() => {
                (FieldKind::List, bits_of_list(&first.as_short().unwrap_or(Short::EMPTY)))
            }
            Type::Str => {
                let len = Short::of_text(first.text()).map_or(0, |text| text.len);
                (FieldKind::Text(alphabet.clone()), alphabet.bits_of_text(len))
            }
            Type::Set(_)
            | Type::List(_)
            | Type::Tuple(_)
            | Type::Map(_)
            | Type::Form
            | Type::Graph
            | Type::Position => return None,
        };
        Some(KeyField { kind, shift: 0, width: width.max(1) })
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
            FieldKind::List => self.bits_of_words(value.as_short()?.words()),
            FieldKind::Text(_) => self.bits_of_words(Short::of_text(value.text())?.words()),
            FieldKind::Cells(frame) => frame.bits_of(value),
            FieldKind::Bits | FieldKind::Scalar { .. } => {
                if let Value::Bits(mask) = value {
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
    pub fn fitting(first: &[(&Type, &Value)], expected: &Expectations) -> Option<KeyLayout> {
        let fields = first.iter().map(|(ty, value)| KeyField::fitting(ty, value, expected));
        let mut fields: Vec<KeyField> = fields.collect::<Option<_>>()?;
        let mut spare = (Key::DIRECT_BITS as u32).checked_sub(fields.iter().map(|field| field.width).sum())?;

        // The spare bits go one at a time to the narrowest field of a kind, in this order of need.
        let is_number: fn(&Type) -> bool = |ty| matches!(ty, Type::Nat | Type::Int | Type::Hole);
        let may_grow: fn(&Type) -> bool = |ty| !ty.is_scalar() && ty.settled() != Type::board();
        let is_collection = if expected.has_whole_board { may_grow } else { |ty: &Type| !ty.is_scalar() };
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

    /// Writes all that tells it from another layout of the same types.
    pub fn describe(&self, out: &mut Writer) {
        for KeyField { kind, width, .. } in &self.fields {
            out.number((*width).into());
            if let FieldKind::Text(alphabet) = kind {
                out.chunk(alphabet.letters());
            }
        }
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
                FieldKind::Cells(frame) => frame.board(own),
                FieldKind::Bits => Value::Bits(Mask::new(own)),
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
            FieldKind::Cells(frame) if self.fields.len() == 1 => bitboard::weight(bits, frame.stride.into()),
            FieldKind::Bits | FieldKind::Cells(_) => field.within(bits).count_ones() as usize,
            FieldKind::List => list_of_bits(field.within(bits)).items().iter().map(|&item| usize::from(item)).sum(),
            FieldKind::Text(alphabet) => alphabet.text_of_bits(field.within(bits)).len.into(),
        };
        self.fields.iter().map(size_of).sum()
    }
}
