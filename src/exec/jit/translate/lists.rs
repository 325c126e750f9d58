//! Translates the instructions on unboxed lists and strings: up to 23 bytes and a length, in three words.
//!
//! The word of an index is chosen by selects, not by branches. A shift takes its count modulo 64, so `8 * index` is the
//! position of an item within its word.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value as Word};

use super::translator::{ContextField, FastPath, MEMORY, Translator};
use super::values::payload_offset;
use crate::exec::jit::unboxing::Unboxed;
use crate::exec::vm::index::{IntReg, Target, ValueReg};
use crate::exec::vm::words::WordLayout;
use crate::lang::value::{Short, Value};

/// Where the length starts in the last word.
pub(super) const LENGTH_BIT: i64 = 56;
/// Every item is below this.
pub(super) const ITEM_BOUND: i64 = 1 << u8::BITS;

const ITEMS_PER_WORD: i64 = 8;
const ITEMS_PER_WORD_LOG2: i64 = 3;
const ITEM_BITS_LOG2: i64 = 3;

impl Translator<'_> {
    pub(super) fn list_len(&mut self, list: Unboxed) -> Word {
        let [_, _, last] = self.words(list);
        self.builder.ins().ushr_imm_s(last, LENGTH_BIT)
    }

    pub(super) fn index_list(&mut self, d: IntReg, x: ValueReg, a: IntReg) -> FastPath {
        let Ok(list) = self.unboxed_as(x, WordLayout::Short) else { return self.index_constant_scalar(d, x, a) };
        let index = self.get(a);
        self.require_index(list, index);
        let item = self.list_item(list, index);
        self.set(d, item);
        Ok(())
    }

    pub(super) fn require_index(&mut self, list: Unboxed, index: Word) {
        let len = self.list_len(list);
        let is_inside = self.builder.ins().icmp(IntCC::UnsignedLessThan, index, len);
        self.require(is_inside);
    }

    /// Makes `text` the string of this one `character`.
    pub(super) fn set_character(&mut self, text: Unboxed, character: Word) {
        let words = [character, self.number(0), self.number(1 << LENGTH_BIT)];
        self.set_words(text, &words);
    }

    pub(super) fn next_character(&mut self, v: ValueReg, x: ValueReg, cursor: IntReg, to: Target) -> FastPath {
        let text = self.unboxed_as(x, WordLayout::Text)?;
        let result = self.unboxed_as(v, WordLayout::Text)?;
        let character = self.next_list_item(text, cursor);
        self.set_character(result, character);
        self.repeat(to);
        Ok(())
    }

    /// Goes on with the item at `cursor`, and moves the cursor past it. If there is none, leaves the loop.
    pub(super) fn next_list_item(&mut self, list: Unboxed, cursor: IntReg) -> Word {
        let index = self.get(cursor);
        let len = self.list_len(list);
        let has_more = self.builder.ins().icmp(IntCC::UnsignedLessThan, index, len);
        self.fall_through_unless(has_more);
        let after = self.builder.ins().iadd_imm_s(index, 1);
        self.set(cursor, after);
        self.list_item(list, index)
    }

    /// The item of `list` at an `index` that is below its length.
    pub(super) fn list_item(&mut self, list: Unboxed, index: Word) -> Word {
        // A parameter is made a `Short` on entry. A constant may be a range, or a list in the general form.
        let is_short = list.register.index() < self.code.value_params
            || matches!(self.code.values[list.register.index()], Value::Short(_));
        if !list.is_written && list.layout() == WordLayout::Short && is_short {
            // The boxed list in the frame is up to date, and one load from it is cheaper than the selects.
            let values = self.field(ContextField::Values);
            let address = self.builder.ins().iadd(values, index);
            return self.builder.ins().uload8(I64, MEMORY, address, payload_offset(list.register, 0));
        }
        let [first, second, third] = self.words(list);
        let position = self.builder.ins().ishl_imm_s(index, ITEM_BITS_LOG2);
        let is_in_second = self.builder.ins().band_imm_s(index, ITEMS_PER_WORD);
        let is_in_third = self.builder.ins().band_imm_s(index, 2 * ITEMS_PER_WORD);
        let word = self.builder.ins().select(is_in_second, second, first);
        let word = self.builder.ins().select(is_in_third, third, word);
        let shifted = self.builder.ins().ushr(word, position);
        self.builder.ins().band_imm_s(shifted, ITEM_BOUND - 1)
    }

    pub(super) fn push_int(&mut self, v: ValueReg, a: IntReg) -> FastPath {
        let list = self.unboxed_as(v, WordLayout::Short)?;
        let item = self.get(a);
        let len = self.list_len(list);
        self.require_that(IntCC::UnsignedLessThan, item, ITEM_BOUND);
        self.require_that(IntCC::UnsignedLessThan, len, Short::CAPACITY as i64);
        let mut words = self.with_item_flipped(list, len, item);
        words[2] = self.builder.ins().iadd_imm_s(words[2], 1 << LENGTH_BIT);
        self.set_words(list, &words);
        Ok(())
    }

    /// The words of `list`, in which the item at `index` is xored with the byte `change`. The index must be below the
    /// capacity.
    pub(super) fn with_item_flipped(&mut self, list: Unboxed, index: Word, change: Word) -> [Word; 3] {
        let zero = self.number(0);
        let word_index = self.builder.ins().ushr_imm_s(index, ITEMS_PER_WORD_LOG2);
        let position = self.builder.ins().ishl_imm_s(index, ITEM_BITS_LOG2);
        let shifted = self.builder.ins().ishl(change, position);
        let mut words: [Word; 3] = self.words(list);
        for (own_index, word) in (0..).zip(&mut words) {
            let goes_here = self.test(IntCC::Equal, word_index, own_index);
            let flipped = self.builder.ins().select(goes_here, shifted, zero);
            *word = self.builder.ins().bxor(*word, flipped);
        }
        words
    }
}
