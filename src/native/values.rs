//! The values that own no memory, read and written in their registers.
//!
//! ```text
//! byte   0     8          16         24       31
//! Pair   tag   first      second
//! Short  tag   items ........................ length
//! Bits   tag   low word   high word                     Cells likewise
//! ```

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value as Word};

use super::translate::{Field, MEMORY, Translator};
use crate::builtin::SetOp;
use crate::value::{Short, Value};
use crate::vm::code::{Instr, Reg};

const INT: i64 = 0;
const PAIR: i64 = 1;
const SHORT: i64 = 3;
const BITS: i64 = 4;
const CELLS: i64 = 5;
/// The tags below this own no memory.
const OWNING: i64 = 7;
const LENGTH: i32 = 8 + Short::CAPACITY as i32;

fn at(register: Reg, offset: i32) -> i32 {
    size_of::<Value>() as i32 * register as i32 + offset
}

impl Translator<'_> {
    fn byte(&mut self, register: Reg, offset: i32) -> Word {
        let values = self.field(Field::Values);
        self.f.ins().uload8(I64, MEMORY, values, at(register, offset))
    }

    fn words(&mut self, register: Reg) -> [Word; 2] {
        let values = self.field(Field::Values);
        [8, 16].map(|offset| self.f.ins().load(I64, MEMORY, values, at(register, offset)))
    }

    fn require_tag(&mut self, register: Reg, condition: IntCC, tag: i64) {
        let own = self.byte(register, 0);
        self.require_that(condition, own, tag);
    }

    /// The tag of a register that must hold `Bits` or `Cells`.
    fn require_mask(&mut self, register: Reg) -> Word {
        let tag = self.byte(register, 0);
        let kind = self.f.ins().band_imm_s(tag, !1);
        self.require_that(IntCC::Equal, kind, BITS);
        tag
    }

    /// Overwrites a register, if what it holds needs no destructor. It must be the last thing that can go slow.
    fn put(&mut self, register: Reg, tag: Word, words: &[Word]) {
        let values = self.field(Field::Values);
        self.require_tag(register, IntCC::UnsignedLessThan, OWNING);
        self.f.ins().istore8(MEMORY, tag, values, at(register, 0));
        for (offset, &word) in (8..).step_by(8).zip(words) {
            self.f.ins().store(MEMORY, word, values, at(register, offset));
        }
    }

    /// The index of a cell's bit, and whether the cell is within the frame of `Cells`.
    fn cell_bit(&mut self, row: Reg, column: Reg) -> (Word, Word) {
        let (row, column) = (self.get(row), self.get(column));
        let (in_rows, in_columns) =
            (self.test(IntCC::UnsignedLessThan, row, 16), self.test(IntCC::UnsignedLessThan, column, 8));
        let start = self.f.ins().ishl_imm_s(row, 3);
        (self.f.ins().iadd(start, column), self.f.ins().band(in_rows, in_columns))
    }

    fn int_bit(&mut self, register: Reg) -> (Word, Word) {
        let bit = self.get(register);
        (bit, self.test(IntCC::UnsignedLessThan, bit, 128))
    }

    fn has(&mut self, d: Reg, x: Reg, (bit, is_inside): (Word, Word)) {
        self.require_mask(x);
        let ([low, high], is_high, none) = (self.words(x), self.f.ins().band_imm_s(bit, 64), self.number(0));
        let word = self.f.ins().select(is_high, high, low);
        let word = self.f.ins().select(is_inside, word, none);
        let shifted = self.f.ins().ushr(word, bit);
        let found = self.f.ins().band_imm_s(shifted, 1);
        self.set(d, found);
    }

    fn add(&mut self, v: Reg, tag: i64, (bit, is_inside): (Word, Word)) {
        self.require_mask(v);
        self.require(is_inside);
        let ([low, high], is_high, none, one) =
            (self.words(v), self.f.ins().band_imm_s(bit, 64), self.number(0), self.number(1));
        let (single, tag) = (self.f.ins().ishl(one, bit), self.number(tag));
        let parts = [self.f.ins().select(is_high, none, single), self.f.ins().select(is_high, single, none)];
        let words = [self.f.ins().bor(low, parts[0]), self.f.ins().bor(high, parts[1])];
        self.put(v, tag, &words);
    }

    fn sets(&mut self, op: SetOp, v: Reg, x: Reg, y: Reg) {
        let (tags, left, right) = ([self.require_mask(x), self.require_mask(y)], self.words(x), self.words(y));
        let words = [0, 1].map(|half| match op {
            SetOp::Union => self.f.ins().bor(left[half], right[half]),
            SetOp::Intersection => self.f.ins().band(left[half], right[half]),
            SetOp::Difference => self.f.ins().band_not(left[half], right[half]),
            SetOp::SymmetricDifference => self.f.ins().bxor(left[half], right[half]),
        });
        // The empty set is always `Bits`.
        let (any, tag, empty) =
            (self.f.ins().bor(words[0], words[1]), self.f.ins().bor(tags[0], tags[1]), self.number(BITS));
        let tag = self.f.ins().select(any, tag, empty);
        self.put(v, tag, &words);
    }

    /// Goes on with the next set bit of `x` from `cursor`, and moves that on; or leaves the loop.
    fn next_bit(&mut self, x: Reg, cursor: Reg) -> Word {
        self.require_mask(x);
        let ([low, high], from, none, all) = (self.words(x), self.get(cursor), self.number(0), self.number(-1));
        let (in_low, in_either) =
            (self.test(IntCC::UnsignedLessThan, from, 64), self.test(IntCC::UnsignedLessThan, from, 128));
        let ahead = self.f.ins().ishl(all, from);
        let (low_mask, high_mask) =
            (self.f.ins().select(in_low, ahead, none), self.f.ins().select(in_either, ahead, none));
        let high_mask = self.f.ins().select(in_low, all, high_mask);
        let (low, high) = (self.f.ins().band(low, low_mask), self.f.ins().band(high, high_mask));
        let any = self.f.ins().bor(low, high);
        self.unless(any, self.blocks[self.pc + 1]);
        let (first_low, first_high) = (self.f.ins().ctz(low), self.f.ins().ctz(high));
        let first_high = self.f.ins().iadd_imm_s(first_high, 64);
        let bit = self.f.ins().select(low, first_low, first_high);
        let after = self.f.ins().iadd_imm_s(bit, 1);
        self.set(cursor, after);
        bit
    }

    fn short_item(&mut self, x: Reg, index: Word) -> Word {
        let values = self.field(Field::Values);
        let address = self.f.ins().iadd(values, index);
        self.f.ins().uload8(I64, MEMORY, address, at(x, 8))
    }

    /// Goes on if `x` is `Short`, and gives the block for when it is not.
    fn if_short(&mut self, x: Reg) -> cranelift_codegen::ir::Block {
        let tag = self.byte(x, 0);
        let is_short = self.test(IntCC::Equal, tag, SHORT);
        let (short, other) = self.fork(is_short);
        self.f.switch_to_block(short);
        other
    }

    fn next_int(&mut self, d: Reg, x: Reg, cursor: Reg, to: u32) {
        let (other, index, length) = (self.if_short(x), self.get(cursor), self.byte(x, LENGTH));
        let has_more = self.f.ins().icmp(IntCC::UnsignedLessThan, index, length);
        self.unless(has_more, self.blocks[self.pc + 1]);
        let (item, after) = (self.short_item(x, index), self.f.ins().iadd_imm_s(index, 1));
        self.set(d, item);
        self.set(cursor, after);
        self.repeat(to);
        self.f.switch_to_block(other);
        let bit = self.next_bit(x, cursor);
        self.set(d, bit);
        self.repeat(to);
    }

    /// The forms that own no memory hold no negative number, but for a range and a board far from the origin.
    pub(super) fn natural(&mut self, d: Reg, x: Reg) {
        let tag = self.byte(x, 0);
        let above = self.f.ins().iadd_imm_s(tag, -SHORT);
        self.require_that(IntCC::UnsignedLessThanOrEqual, above, CELLS - SHORT);
        let yes = self.number(1);
        self.set(d, yes);
    }

    pub(super) fn on_values(&mut self, instr: Instr) -> bool {
        let values = self.field(Field::Values);
        match instr {
            Instr::NextInt { d, x, cursor, to } => {
                self.next_int(d, x, cursor, to);
                return true;
            }
            Instr::NextPair { d, x, cursor, to } => {
                let bit = self.next_bit(x, cursor);
                let (row, column) = (self.f.ins().ushr_imm_s(bit, 3), self.f.ins().band_imm_s(bit, 7));
                self.set(d, row);
                self.set(d + 1, column);
                self.repeat(to);
                return true;
            }
            // A small board is its own start for a walk over its components.
            Instr::CopyValue { v, x } | Instr::Components { v, x } => {
                self.require_tag(x, IntCC::UnsignedLessThan, OWNING);
                let (tag, words) =
                    (self.byte(x, 0), [8, 16, 24].map(|offset| self.f.ins().load(I64, MEMORY, values, at(x, offset))));
                self.put(v, tag, &words);
            }
            Instr::BoxInt { v, a } => {
                let (tag, word) = (self.number(INT), self.get(a));
                self.put(v, tag, &[word]);
            }
            Instr::BoxPair { v, a, b } => {
                let (tag, words) = (self.number(PAIR), [self.get(a), self.get(b)]);
                self.put(v, tag, &words);
            }
            Instr::UnboxInt { d, x } | Instr::UnboxPair { d, x } => {
                let count = if matches!(instr, Instr::UnboxInt { .. }) { 1 } else { 2 };
                self.require_tag(x, IntCC::Equal, if count == 1 { INT } else { PAIR });
                (d..d + count).zip(self.words(x)).for_each(|(register, word)| self.set(register, word));
            }
            Instr::Len { d, x } => {
                let (other, length) = (self.if_short(x), self.byte(x, LENGTH));
                self.set(d, length);
                self.done();
                self.f.switch_to_block(other);
                self.require_mask(x);
                let counts = self.words(x).map(|word| self.f.ins().popcnt(word));
                let count = self.f.ins().iadd(counts[0], counts[1]);
                self.set(d, count);
            }
            Instr::IndexInt { d, x, a } => {
                self.require_tag(x, IntCC::Equal, SHORT);
                let (index, length) = (self.get(a), self.byte(x, LENGTH));
                let is_inside = self.f.ins().icmp(IntCC::UnsignedLessThan, index, length);
                self.require(is_inside);
                let item = self.short_item(x, index);
                self.set(d, item);
            }
            Instr::PushInt { v, a } => {
                self.require_tag(v, IntCC::Equal, SHORT);
                let (item, length) = (self.get(a), self.byte(v, LENGTH));
                self.require_that(IntCC::UnsignedLessThan, item, 256);
                self.require_that(IntCC::UnsignedLessThan, length, Short::CAPACITY as i64);
                // Whole words are written, since a word that is read soon after its bytes were stalls the processor.
                let (word, place) = (self.f.ins().band_imm_s(length, !7), self.f.ins().ishl_imm_s(length, 3));
                let (address, item, one_more) =
                    (self.f.ins().iadd(values, word), self.f.ins().ishl(item, place), self.number(1 << 56));
                for (base, offset, more) in [(values, 24, one_more), (address, 8, item)] {
                    let old = self.f.ins().load(I64, MEMORY, base, at(v, offset));
                    let new = self.f.ins().iadd(old, more);
                    self.f.ins().store(MEMORY, new, base, at(v, offset));
                }
            }
            Instr::HasInt { d, x, a } => {
                let bit = self.int_bit(a);
                self.has(d, x, bit);
            }
            Instr::HasPair { d, x, a, b } => {
                let bit = self.cell_bit(a, b);
                self.has(d, x, bit);
            }
            Instr::AddInt { v, a } => {
                let bit = self.int_bit(a);
                self.add(v, BITS, bit);
            }
            Instr::AddPair { v, a, b } => {
                let bit = self.cell_bit(a, b);
                self.add(v, CELLS, bit);
            }
            Instr::Sets { op, v, x, y } => self.sets(op, v, x, y),
            Instr::FinishSet { v } => self.require_tag(v, IntCC::UnsignedLessThan, OWNING),
            _ => return false,
        }
        self.done()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::Mask;

    #[test]
    fn the_layout_is_the_one_that_is_drawn_above() {
        let byte = |value: &Value, offset: i32| {
            // SAFETY: a `repr(u8)` enum starts with its tag, and each offset that is read is within a field.
            i64::from(unsafe { *std::ptr::from_ref(value).cast::<u8>().add(offset as usize) })
        };
        let (short, mask) = (Value::ints([7, 8, 9]), Mask::new(5 << 64 | 6));
        let values =
            [Value::Int(6), Value::Pair(6, 5), short.clone(), Value::Bits(mask), Value::Cells(mask), Value::str("")];
        assert_eq!(values.each_ref().map(|value| byte(value, 0)), [INT, PAIR, SHORT, BITS, CELLS, OWNING]);
        assert!(values.iter().all(|value| value.is_plain() == (byte(value, 0) < OWNING)));
        assert_eq!(
            [byte(&values[1], 16), byte(&values[4], 8), byte(&values[4], 16), byte(&short, 9), byte(&short, LENGTH)],
            [5, 6, 5, 8, 3]
        );
        assert_eq!(size_of::<Value>(), 32);
    }
}
