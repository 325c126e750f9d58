//! Makes the keys of states, as their low and their high word. A state whose key is not the state itself takes the
//! slow path.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value as Word};

use super::lists::LENGTH_BIT;
use super::sequences::sequence_offset;
use super::translator::{FastPath, MEMORY, NoFastPath, Translator};
use crate::exec::jit::context::RunContext;
use crate::exec::jit::helpers;
use crate::exec::jit::unboxing::Unboxed;
use crate::exec::vm::index::{IntReg, ValueReg};
use crate::exec::vm::words::WordLayout;
use crate::graph::{FieldKind, Key, KeyField, KeyLayout, KeyScheme};

const WORD_BITS: u32 = u64::BITS;
/// The key of a list of nibbles is written out only for the items of its first two words.
const MOST_KEY_ITEMS: i64 = 16;
const NIBBLE_BITS: i64 = 4;

/// Where a list that is a whole state lies in its key, unless its items are nibbles.
static SQUEEZED_LIST: KeyField = KeyField { kind: FieldKind::List, shift: 0, width: Key::SQUEEZED_BIT };

impl Translator<'_> {
    /// The `values` of a state that also has so many `scalars`, if they are unboxed as its key needs them.
    pub(super) fn unboxed_state(&self, scalars: usize, values: &[ValueReg]) -> FastPath<Vec<Unboxed>> {
        match (&self.code.keys, values) {
            (KeyScheme::OneValue, &[only]) if scalars == 0 => {
                Ok(vec![self.unboxed_as(only, WordLayout::Short).or_else(|_| self.unboxed_mask(only))?])
            }
            (KeyScheme::Fields(layout), _) if layout.fields.len() == scalars + values.len() => {
                let unboxed = |(&register, field): (&ValueReg, &KeyField)| match field.kind {
                    FieldKind::Bits => self.unboxed_as(register, WordLayout::Bits),
                    FieldKind::Cells(frame) => self.unboxed_as(register, WordLayout::Cells(frame)),
                    FieldKind::List => self.unboxed_as(register, WordLayout::Short),
                    FieldKind::Text(_) => self.unboxed_as(register, WordLayout::Text),
                    FieldKind::Scalar { .. } => Err(NoFastPath),
                };
                values.iter().zip(&layout.fields[scalars..]).map(unboxed).collect()
            }
            _ => Err(NoFastPath),
        }
    }

    /// The key of a state, whose `values` are from [`Translator::unboxed_state`].
    pub(super) fn key(&mut self, ints: &[IntReg], values: &[Unboxed]) -> [Word; 2] {
        match &self.code.keys {
            KeyScheme::Fields(layout) => self.key_by_layout(layout, ints, values),
            KeyScheme::OneValue | KeyScheme::Unknown => self.key_of_value(values[0]),
        }
    }

    /// [`Key::of_value`] for a `state` that is one set or list.
    fn key_of_value(&mut self, state: Unboxed) -> [Word; 2] {
        let [low, high] = if state.layout().is_sequence() {
            self.key_of_list(state)
        } else {
            let [low, high] = self.words(state);
            self.require_that(IntCC::UnsignedLessThan, high, Key::DIRECT_HIGH.into());
            [low, high]
        };
        [low, self.builder.ins().bor_imm_s(high, i64::from(Key::DIRECT_HIGH))]
    }

    fn key_of_list(&mut self, list: Unboxed) -> [Word; 2] {
        let [first, second, last] = self.words(list);
        self.require_that(IntCC::UnsignedLessThan, last, (MOST_KEY_ITEMS + 1) << LENGTH_BIT);
        let key = [self.builder.declare_var(I64), self.builder.declare_var(I64)];
        let squeezing = self.builder.create_block();
        let after = self.builder.create_block();
        let all_items = self.builder.ins().bor(first, second);
        let upper_nibbles = self.builder.ins().band_imm_s(all_items, !Key::NIBBLES as i64);
        let are_nibbles = self.test(IntCC::Equal, upper_nibbles, 0);
        let are_few = self.test(IntCC::UnsignedLessThan, last, (i64::from(Key::MOST_BYTES) + 1) << LENGTH_BIT);
        let fits = self.builder.ins().bor(are_nibbles, are_few);
        self.continue_if(fits, squeezing);

        // The items of the second word go in the upper nibbles.
        let raised = self.builder.ins().ishl_imm_s(second, NIBBLE_BITS);
        let low = self.builder.ins().bor(first, raised);
        let len = self.list_len(list);
        let high = self.builder.ins().ishl_imm_s(len, i64::from(Key::LENGTH_BIT));
        self.builder.def_var(key[0], low);
        self.builder.def_var(key[1], high);
        self.builder.ins().jump(after, &[]);

        self.builder.switch_to_block(squeezing);
        self.builder.set_cold_block(squeezing);
        let [low, high] = self.squeezed(list, &SQUEEZED_LIST);
        let high = self.builder.ins().bor_imm_s(high, 1 << (Key::SQUEEZED_BIT - WORD_BITS));
        self.builder.def_var(key[0], low);
        self.builder.def_var(key[1], high);
        self.builder.ins().jump(after, &[]);

        self.builder.switch_to_block(after);
        key.map(|variable| self.builder.use_var(variable))
    }

    /// The bits of a list or a string in its `field`, which must outlive the machine code.
    fn squeezed(&mut self, sequence: Unboxed, field: &KeyField) -> [Word; 2] {
        let high_offset = offset_of!(RunContext, high_word) as i32;
        self.pass_sequence(sequence, 0);
        let helper = self.number(helpers::field_bits as *const () as i64);
        let field = self.number(std::ptr::from_ref(field) as i64);
        let words = self.builder.ins().iadd_imm_s(self.context, i64::from(sequence_offset(0, 0)));
        let high_address = self.builder.ins().iadd_imm_s(self.context, i64::from(high_offset));
        let low = self.call_pure(helper, [field, words, high_address]);
        let high = self.builder.ins().load(I64, MEMORY, self.context, high_offset);
        self.require_that(IntCC::SignedGreaterThanOrEqual, high, 0);
        [low, high]
    }

    fn key_by_layout(&mut self, layout: &KeyLayout, ints: &[IntReg], values: &[Unboxed]) -> [Word; 2] {
        let (int_fields, value_fields) = layout.fields.split_at(ints.len());
        let zero = self.number(0);
        let mut key = [zero, self.number(Key::DIRECT_HIGH.into())];
        for (&register, field) in ints.iter().zip(int_fields) {
            let mut scalar = self.get(register);
            if let FieldKind::Scalar { bias: bias @ 1.. } = field.kind {
                scalar = self.builder.ins().iadd_imm_s(scalar, bias);
            }
            self.put_field(&mut key, field, [scalar, zero]);
        }
        for (&value, field) in values.iter().zip(value_fields) {
            let bits = if value.layout().is_sequence() { self.squeezed(value, field) } else { self.words(value) };
            self.put_field(&mut key, field, bits);
        }
        key
    }

    /// Adds the `bits` of one `field` to a `key`. Bits that are too many for the field take the slow path.
    fn put_field(&mut self, key: &mut [Word; 2], field: &KeyField, [low, high]: [Word; 2]) {
        let KeyField { shift, width, .. } = *field;
        let excess = if width < WORD_BITS {
            let in_low = self.builder.ins().ushr_imm_s(low, i64::from(width));
            self.builder.ins().bor(in_low, high)
        } else {
            self.builder.ins().ushr_imm_s(high, i64::from(width - WORD_BITS))
        };
        self.require_that(IntCC::Equal, excess, 0);

        // A shift takes its count modulo 64.
        let shifted = self.builder.ins().ishl_imm_s(low, i64::from(shift));
        let word = (shift / WORD_BITS) as usize;
        key[word] = self.builder.ins().bor(key[word], shifted);
        if 0 < shift && shift < WORD_BITS && shift + width > WORD_BITS {
            let carried = self.builder.ins().ushr_imm_s(low, i64::from(WORD_BITS - shift));
            key[1] = self.builder.ins().bor(key[1], carried);
        }
        if width > WORD_BITS {
            let shifted = self.builder.ins().ishl_imm_s(high, i64::from(shift));
            key[1] = self.builder.ins().bor(key[1], shifted);
        }
    }
}
