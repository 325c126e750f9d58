//! Translates the instructions that serve unboxed values of any layout, and those on boxed scalars and pairs.
//!
//! Machine code reads and writes a boxed value in the frame only if it owns no memory:
//!
//! ```text
//! byte   0     8          16         24       31
//! Int    tag   value
//! Pair   tag   first      second
//! Short  tag   items ........................ length
//! ```

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value as Word};

use super::translator::{ContextField, FastPath, MEMORY, NoFastPath, Translator};
use crate::exec::vm::index::{IntReg, Target, ValueReg};
use crate::exec::vm::words::WordLayout;
use crate::lang::builtin::SetOp;
use crate::lang::value::Value;

const INT_TAG: i64 = 0;
const PAIR_TAG: i64 = 1;
/// Values whose tag is below this own no memory.
const FIRST_OWNING_TAG: i64 = 7;

/// The byte offset of the tag of `register` in the frame's value bank.
fn tag_offset(register: ValueReg) -> i32 {
    (size_of::<Value>() * register.index()) as i32
}

/// The byte offset in the value bank of the word with this `index` after the tag of `register`.
pub(super) fn payload_offset(register: ValueReg, index: usize) -> i32 {
    tag_offset(register) + (size_of::<i64>() * (1 + index)) as i32
}

impl Translator<'_> {
    pub(super) fn box_int(&mut self, v: ValueReg, a: IntReg) {
        let word = self.get(a);
        self.store_int(v, word);
    }

    pub(super) fn box_pair(&mut self, v: ValueReg, a: IntReg, b: IntReg) {
        let words = [self.get(a), self.get(b)];
        self.store_boxed(v, PAIR_TAG, &words);
    }

    pub(super) fn unbox_int(&mut self, d: IntReg, x: ValueReg) {
        let scalar = self.boxed_int(x);
        self.set(d, scalar);
    }

    pub(super) fn unbox_pair(&mut self, d: IntReg, x: ValueReg) {
        self.load_boxed(x, PAIR_TAG, &[d, d.next()]);
    }

    fn require_tag(&mut self, register: ValueReg, condition: IntCC, tag: i64) {
        let values = self.field(ContextField::Values);
        let actual = self.builder.ins().uload8(I64, MEMORY, values, tag_offset(register));
        self.require_that(condition, actual, tag);
    }

    /// Loads the payload of `x`, which must have this `tag`, into `registers`.
    fn load_boxed(&mut self, x: ValueReg, tag: i64, registers: &[IntReg]) {
        self.require_tag(x, IntCC::Equal, tag);
        for (index, &register) in registers.iter().enumerate() {
            let values = self.field(ContextField::Values);
            let word = self.builder.ins().load(I64, MEMORY, values, payload_offset(x, index));
            self.set(register, word);
        }
    }

    /// The scalar in the value register `x`.
    pub(super) fn boxed_int(&mut self, x: ValueReg) -> Word {
        if let (true, &Value::Int(constant)) = (self.code.constant_values.contains(&x), &self.code.values[x.index()]) {
            return self.number(constant);
        }
        if let Ok(unboxed) = self.unboxed_as(x, WordLayout::Scalar) {
            return self.get(unboxed.words.first);
        }
        self.require_tag(x, IntCC::Equal, INT_TAG);
        let values = self.field(ContextField::Values);
        self.builder.ins().load(I64, MEMORY, values, payload_offset(x, 0))
    }

    pub(super) fn store_int(&mut self, v: ValueReg, word: Word) {
        match self.unboxed_as(v, WordLayout::Scalar) {
            Ok(unboxed) => self.set_words(unboxed, &[word]),
            Err(NoFastPath) => self.store_boxed(v, INT_TAG, &[word]),
        }
    }

    /// Boxes in `v` whether `word` meets this `condition` against 0.
    pub(super) fn store_truth(&mut self, v: ValueReg, condition: IntCC, word: Word) {
        let holds = self.test(condition, word, 0);
        let truth = self.builder.ins().uextend(I64, holds);
        self.store_int(v, truth);
    }

    /// Overwrites `v` in the frame, or takes the slow path if its old value needs a destructor.
    fn store_boxed(&mut self, v: ValueReg, tag: i64, payload: &[Word]) {
        self.require_tag(v, IntCC::UnsignedLessThan, FIRST_OWNING_TAG);
        let values = self.field(ContextField::Values);
        let tag = self.number(tag);
        self.builder.ins().istore8(MEMORY, tag, values, tag_offset(v));
        for (index, &word) in payload.iter().enumerate() {
            self.builder.ins().store(MEMORY, word, values, payload_offset(v, index));
        }
    }

    pub(super) fn copy_value(&mut self, v: ValueReg, x: ValueReg) -> FastPath {
        let x = self.unboxed(x)?;
        let v = self.unboxed_as(v, x.layout())?;
        let words = self.all_words(x);
        self.set_words(v, &words);
        Ok(())
    }

    pub(super) fn len(&mut self, d: IntReg, x: ValueReg) -> FastPath {
        let x = self.unboxed(x)?;
        let len = match x.layout() {
            WordLayout::Short | WordLayout::Text => self.list_len(x),
            WordLayout::Bits | WordLayout::Cells(_) => self.set_len(x),
            WordLayout::Scalar => return Err(NoFastPath),
        };
        self.set(d, len);
        Ok(())
    }

    pub(super) fn next_int(&mut self, d: IntReg, x: ValueReg, cursor: IntReg, to: Target) -> FastPath {
        let x = self.unboxed(x)?;
        let item = match x.layout() {
            WordLayout::Short | WordLayout::Text => self.next_list_item(x, cursor),
            WordLayout::Bits | WordLayout::Cells(_) => self.next_bit(x, cursor),
            WordLayout::Scalar => return Err(NoFastPath),
        };
        self.set(d, item);
        self.repeat(to);
        Ok(())
    }

    /// Few layouts can hold a negative number, so an unboxed collection `x` as a rule passes the test for `nat`s.
    pub(super) fn is_natural(&mut self, result: IntReg, x: ValueReg) -> FastPath {
        match self.unboxed(x)?.layout() {
            WordLayout::Scalar => return Err(NoFastPath),
            WordLayout::Cells(frame) if frame.top < 0 || frame.left < 0 => return Err(NoFastPath),
            WordLayout::Cells(_) | WordLayout::Bits | WordLayout::Short | WordLayout::Text => {}
        }
        let truth = self.number(1);
        self.set(result, truth);
        Ok(())
    }

    /// Takes the `difference` of two `operands` word by word, and writes the truth of `condition` between that and 0.
    ///
    /// Unused bits are 0 in every layout, so two lists too are equal exactly if their words are.
    pub(super) fn test_difference(
        &mut self,
        difference: SetOp,
        condition: IntCC,
        result: ValueReg,
        operands: &[ValueReg],
    ) -> FastPath {
        let x = self.unboxed(operands[0])?;
        let y = self.unboxed_as(operands[1], x.layout())?;
        let words = self.combine_words(difference, x, y);
        let any_bits = words[1..].iter().fold(words[0], |all, &word| self.builder.ins().bor(all, word));
        self.store_truth(result, condition, any_bits);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::value::Mask;

    #[test]
    fn the_layout_is_the_one_that_is_drawn_above() {
        let byte = |value: &Value, offset: usize| {
            // SAFETY: a `repr(u8)` enum starts with its tag, and each offset that is read is within a field.
            i64::from(unsafe { *std::ptr::from_ref(value).cast::<u8>().add(offset) })
        };
        let values =
            [Value::Int(6), Value::Pair(6, 5), Value::str(""), Value::ints([7, 8]), Value::Cells(Mask::new(5))];
        assert_eq!([0, 1, 2].map(|index| byte(&values[index], 0)), [INT_TAG, PAIR_TAG, FIRST_OWNING_TAG]);
        assert!(values.iter().all(|value| value.is_plain() == (byte(value, 0) < FIRST_OWNING_TAG)));
        assert_eq!([byte(&values[1], 16), byte(&values[3], 9)], [5, 8]);
        assert_eq!(size_of::<Value>(), 32);
    }
}
