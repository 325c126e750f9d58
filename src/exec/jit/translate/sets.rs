//! Translates the instructions on unboxed sets of integers and of cells: 128 bits, in a low and a high word.
//!
//! The word of a bit is chosen by selects, not by branches. A shift takes its count modulo 64, so the index of a bit is
//! also its position within its word.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value as Word};

use super::translator::{FastPath, Translator};
use crate::exec::jit::helpers::BoardHelper;
use crate::exec::jit::unboxing::Unboxed;
use crate::exec::vm::index::{IntReg, Target, ValueReg};
use crate::exec::vm::words::WordLayout;
use crate::lang::builtin::SetOp;

const WORD_BITS_LOG2: i64 = 6;
const WORD_BITS: i64 = 1 << WORD_BITS_LOG2;
const SET_BITS: i64 = 2 * WORD_BITS;

/// A bit's index times `(1 << RECIPROCAL_BITS) / stride`, rounded up, has its row above so many bits.
const RECIPROCAL_BITS: i64 = 16;

/// The bit that stands for an item.
struct ItemBit {
    index: Word,
    /// Whether the item is one that the layout can hold. If not, `index` means nothing.
    exists: Word,
}

impl Translator<'_> {
    fn bit_of_int(&mut self, a: IntReg) -> ItemBit {
        let index = self.get(a);
        ItemBit { index, exists: self.test(IntCC::UnsignedLessThan, index, SET_BITS) }
    }

    fn bit_of_cell(&mut self, row: IntReg, column: IntReg) -> ItemBit {
        let frame = self.code.board_frame;
        let [row, column] = [(row, frame.top), (column, frame.left)].map(|(register, first)| {
            let coordinate = self.get(register);
            self.builder.ins().iadd_imm_s(coordinate, -i64::from(first))
        });
        let row_start = self.builder.ins().imul_imm_s(row, i64::from(frame.stride));
        let index = self.builder.ins().iadd(row_start, column);
        if frame.stride == 8 {
            // There are twice as many rows as columns, so one comparison tests half the row and the column together.
            let half_row = self.builder.ins().ushr_imm_s(row, 1);
            let both = self.builder.ins().bor(half_row, column);
            return ItemBit { index, exists: self.test(IntCC::UnsignedLessThan, both, 8) };
        }
        let has_row = self.test(IntCC::UnsignedLessThan, row, frame.rows().into());
        let has_column = self.test(IntCC::UnsignedLessThan, column, frame.stride.into());
        ItemBit { index, exists: self.builder.ins().band(has_row, has_column) }
    }

    pub(super) fn has_int(&mut self, d: IntReg, x: ValueReg, a: IntReg) -> FastPath {
        if let Ok(list) = self.unboxed_as(x, WordLayout::Short) {
            self.list_has(d, list, a);
            return Ok(());
        }
        let Ok(set) = self.unboxed_as(x, WordLayout::Bits) else { return self.constant_has(d, x, a) };
        let bit = self.bit_of_int(a);
        self.read_bit(d, set, bit);
        Ok(())
    }

    pub(super) fn has_cell(&mut self, d: IntReg, x: ValueReg, row: IntReg, column: IntReg) -> FastPath {
        let set = self.unboxed_board(x)?;
        let bit = self.bit_of_cell(row, column);
        self.read_bit(d, set, bit);
        Ok(())
    }

    fn read_bit(&mut self, d: IntReg, set: Unboxed, bit: ItemBit) {
        let [low, high] = self.words(set);
        let is_high = self.builder.ins().band_imm_s(bit.index, WORD_BITS);
        let zero = self.number(0);
        let word = self.builder.ins().select(is_high, high, low);
        let word = self.builder.ins().select(bit.exists, word, zero);
        let shifted = self.builder.ins().ushr(word, bit.index);
        let is_set = self.builder.ins().band_imm_s(shifted, 1);
        self.set(d, is_set);
    }

    pub(super) fn add_int(&mut self, v: ValueReg, a: IntReg) -> FastPath {
        let set = self.unboxed_as(v, WordLayout::Bits)?;
        let bit = self.bit_of_int(a);
        self.add_bit(set, bit);
        Ok(())
    }

    pub(super) fn add_cell(&mut self, v: ValueReg, row: IntReg, column: IntReg) -> FastPath {
        let set = self.unboxed_board(v)?;
        let bit = self.bit_of_cell(row, column);
        self.add_bit(set, bit);
        Ok(())
    }

    fn add_bit(&mut self, set: Unboxed, bit: ItemBit) {
        self.require(bit.exists);
        let [low, high] = self.words(set);
        let is_high = self.builder.ins().ushr_imm_s(bit.index, WORD_BITS_LOG2);
        let one = self.number(1);
        let is_low = self.builder.ins().bxor(is_high, one);
        let low_bit = self.builder.ins().ishl(is_low, bit.index);
        let high_bit = self.builder.ins().ishl(is_high, bit.index);
        let words = [self.builder.ins().bor(low, low_bit), self.builder.ins().bor(high, high_bit)];
        self.set_words(set, &words);
    }

    /// A set of bits is always in order and has no repeats, so an unboxed one needs no finishing.
    pub(super) fn finish_set(&mut self, v: ValueReg) -> FastPath {
        self.unboxed(v)?;
        Ok(())
    }

    pub(super) fn set_len(&mut self, set: Unboxed) -> Word {
        let [in_low, in_high] = self.words(set).map(|word| self.builder.ins().popcnt(word));
        self.builder.ins().iadd(in_low, in_high)
    }

    pub(super) fn combine_sets(&mut self, op: SetOp, v: ValueReg, x: ValueReg, y: ValueReg) -> FastPath {
        // Combining the words of lists would forge a length, which machine code trusts when it reads an item.
        let v = self.unboxed_mask(v)?;
        let x = self.unboxed_as(x, v.layout())?;
        let y = self.unboxed_as(y, v.layout())?;
        let words = self.combine_words(op, x, y);
        self.set_words(v, &words);
        Ok(())
    }

    /// Applies `op` to each pair of words of two values that have the same layout.
    pub(super) fn combine_words(&mut self, op: SetOp, x: Unboxed, y: Unboxed) -> Vec<Word> {
        let registers = x.words.registers().zip(y.words.registers());
        let pairs: Vec<_> = registers.map(|(left, right)| (self.get(left), self.get(right))).collect();
        let combine = |(left, right)| match op {
            SetOp::Union => self.builder.ins().bor(left, right),
            SetOp::Intersection => self.builder.ins().band(left, right),
            SetOp::Difference => self.builder.ins().band_not(left, right),
            SetOp::SymmetricDifference => self.builder.ins().bxor(left, right),
        };
        pairs.into_iter().map(combine).collect()
    }

    /// Goes on with the index of the first bit of `set` from `cursor` on, and moves the cursor past it. If there is
    /// none, leaves the loop.
    pub(super) fn next_bit(&mut self, set: Unboxed, cursor: IntReg) -> Word {
        let [low, high] = self.words(set);
        let from = self.get(cursor);
        let no_bits = self.number(0);
        let all_bits = self.number(-1);

        // Clears the bits before the cursor.
        let is_in_low = self.test(IntCC::UnsignedLessThan, from, WORD_BITS);
        let is_in_either = self.test(IntCC::UnsignedLessThan, from, SET_BITS);
        let from_cursor_on = self.builder.ins().ishl(all_bits, from);
        let low_mask = self.builder.ins().select(is_in_low, from_cursor_on, no_bits);
        let high_mask = self.builder.ins().select(is_in_either, from_cursor_on, no_bits);
        let high_mask = self.builder.ins().select(is_in_low, all_bits, high_mask);
        let low = self.builder.ins().band(low, low_mask);
        let high = self.builder.ins().band(high, high_mask);
        let any_bits = self.builder.ins().bor(low, high);
        self.fall_through_unless(any_bits);

        let first_in_low = self.builder.ins().ctz(low);
        let first_in_high = self.builder.ins().ctz(high);
        let first_in_high = self.builder.ins().iadd_imm_s(first_in_high, WORD_BITS);
        let index = self.builder.ins().select(low, first_in_low, first_in_high);
        let after = self.builder.ins().iadd_imm_s(index, 1);
        self.set(cursor, after);
        index
    }

    pub(super) fn next_cell(&mut self, d: IntReg, x: ValueReg, cursor: IntReg, to: Target) -> FastPath {
        let board = self.unboxed_board(x)?;
        let index = self.next_bit(board, cursor);
        let frame = self.code.board_frame;
        let stride = u64::from(frame.stride);
        let (row, column) = if stride.is_power_of_two() {
            let row = self.builder.ins().ushr_imm_s(index, i64::from(stride.ilog2()));
            (row, self.builder.ins().band_imm_s(index, stride as i64 - 1))
        } else {
            let scaled = self.builder.ins().imul_imm_s(index, (1u64 << RECIPROCAL_BITS).div_ceil(stride) as i64);
            let row = self.builder.ins().ushr_imm_s(scaled, RECIPROCAL_BITS);
            let row_start = self.builder.ins().imul_imm_s(row, stride as i64);
            (row, self.builder.ins().isub(index, row_start))
        };
        let row = self.builder.ins().iadd_imm_s(row, i64::from(frame.top));
        let column = self.builder.ins().iadd_imm_s(column, i64::from(frame.left));
        self.set(d, row);
        self.set(d.next(), column);
        self.repeat(to);
        Ok(())
    }

    /// Moves the first component of the board `x` to `v` and jumps. If the board is empty, leaves the loop.
    pub(super) fn next_component(&mut self, v: ValueReg, x: ValueReg, to: Target) -> FastPath {
        let component = self.unboxed_board(v)?;
        let rest = self.unboxed_board(x)?;
        let [low, high] = self.words(rest);
        let any_bits = self.builder.ins().bor(low, high);
        self.fall_through_unless(any_bits);
        let component_words = self.call_on_board(BoardHelper::FirstComponent, [low, high]);
        self.set_words(component, &component_words);
        let rest_words = self.combine_words(SetOp::SymmetricDifference, rest, component);
        self.set_words(rest, &rest_words);
        self.repeat(to);
        Ok(())
    }

    pub(super) fn canonical(&mut self, helper: BoardHelper, v: ValueReg, x: ValueReg) -> FastPath {
        let result = self.unboxed_board(v)?;
        let board = self.unboxed_board(x)?;
        let words = self.words(board);
        let [low, high] = self.call_on_board(helper, words);
        // An image has no cell only if the board has none, or if the helper has failed.
        let [has_cells, had_cells] = [[low, high], words].map(|[low, high]| {
            let any_bits = self.builder.ins().bor(low, high);
            self.test(IntCC::NotEqual, any_bits, 0)
        });
        let agree = self.builder.ins().icmp(IntCC::Equal, has_cells, had_cells);
        self.require(agree);
        self.set_words(result, &[low, high]);
        Ok(())
    }
}
