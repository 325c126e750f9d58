//! Translates the built-ins on unboxed lists and strings that have no instruction of their own.
//!
//! Those that look at items or change one are written out. Those that move many use a vector, or for more
//! items than fit one call a helper.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I16, I64};
use cranelift_codegen::ir::{InstBuilder, Value as Word};

use super::lanes::unsigned;
use super::lists::{ITEM_BOUND, LENGTH_BIT};
use super::translator::{FastPath, MEMORY, NoFastPath, Translator};
use super::vectors::{LANES, ListVector};
use crate::exec::jit::context::{FAILED, RunContext};
use crate::exec::jit::helpers::{self, SequenceHelper};
use crate::exec::jit::unboxing::Unboxed;
use crate::exec::vm::index::{IntReg, ValueReg};
use crate::exec::vm::words::WordLayout;
use crate::lang::builtin::{Comparison, ListOp};
use crate::lang::value::{Short, Value};

const WORD_BYTES: usize = size_of::<u64>();

/// Where the context has this `word` of the sequence with this `index`.
pub(super) fn sequence_offset(index: usize, word: usize) -> i32 {
    (offset_of!(RunContext, sequences) + index * size_of::<Short>() + word * WORD_BYTES) as i32
}

impl Translator<'_> {
    pub(super) fn on_sequences(&mut self, op: ListOp, result: ValueReg, operands: &[ValueReg]) -> FastPath {
        match (op, operands) {
            (ListOp::Index, &[of, index]) => {
                self.index_text(result, of, index).or_else(|_| self.index_constant(result, of, index))
            }
            (ListOp::Put, &[of, index, item]) => self.put(result, of, index, item),
            (ListOp::Contains, &[part, text]) => self.text_contains(result, text, part),
            (ListOp::Count, &[of, item]) => self.count_items(result, of, item),
            (ListOp::Join, &[left, right]) => self.join(result, left, right),
            (ListOp::Reverse, &[of]) => self.rearrange(result, of, Translator::reversed, helpers::reverse),
            (ListOp::Sort | ListOp::ToList, &[of]) if let Ok(set) = self.unboxed_as(of, WordLayout::Bits) => {
                self.list_of_set(result, set)
            }
            (ListOp::Sort, &[of]) => self.rearrange(result, of, Translator::sorted, helpers::sort),
            (ListOp::RemoveAt, &[of, index]) => self.remove_at(result, of, index),
            (ListOp::Slice { inclusive }, &[of, start, end]) => self.slice(result, of, [start, end], inclusive),
            (ListOp::IndexOf, &[of, item]) => self.index_of(result, of, item),
            // To narrow a collection to some of its items is only a saving.
            (ListOp::Extremes | ListOp::Tail | ListOp::ToList, &[of]) => self.copy_value(result, of),
            _ => Err(NoFastPath),
        }
    }

    fn index_text(&mut self, result: ValueReg, text: ValueReg, index: ValueReg) -> FastPath {
        let text = self.unboxed_as(text, WordLayout::Text)?;
        let result = self.unboxed_as(result, WordLayout::Text)?;
        let index = self.boxed_int(index);
        self.require_index(text, index);
        let character = self.list_item(text, index);
        self.set_character(result, character);
        Ok(())
    }

    /// Whether the value in `item` can be had as one byte of the sequence `of`.
    fn check_item(&self, of: Unboxed, item: ValueReg) -> FastPath {
        if of.layout() == WordLayout::Text {
            self.unboxed_as(item, WordLayout::Text)?;
        }
        Ok(())
    }

    /// The byte of an `item` that has passed [`Translator::check_item`]. A string of any other length than 1, and an
    /// integer that is no byte, take the slow path.
    fn item_byte(&mut self, item: ValueReg) -> Word {
        if let Ok(text) = self.unboxed_as(item, WordLayout::Text) {
            let [character, _, last] = self.words(text);
            self.require_that(IntCC::Equal, last, 1 << LENGTH_BIT);
            return character;
        }
        let byte = self.boxed_int(item);
        self.require_that(IntCC::UnsignedLessThan, byte, ITEM_BOUND);
        byte
    }

    fn put(&mut self, result: ValueReg, of: ValueReg, index: ValueReg, item: ValueReg) -> FastPath {
        let of = self.unboxed_sequence(of)?;
        let result = self.unboxed_as(result, of.layout())?;
        self.check_item(of, item)?;
        let index = self.boxed_int(index);
        let new = self.item_byte(item);
        self.require_index(of, index);
        let old = self.list_item(of, index);
        let change = self.builder.ins().bxor(old, new);
        let words = self.with_item_flipped(of, index, change);
        self.set_words(result, &words);
        Ok(())
    }

    /// A word with bit `i` set if item `i` of the sequence `of` is this `byte`.
    fn places_of(&mut self, of: Unboxed, byte: Word) -> Word {
        let [first, second, last] = self.words(of);
        let wanted = self.splat(byte);
        let zero = self.number(0);
        let [early, late] = [[first, second], [last, zero]].map(|[lower, upper]| {
            let items = self.vector_of_words(lower, upper);
            let are_equal = self.builder.ins().icmp(IntCC::Equal, items, wanted);
            let places = self.builder.ins().vhigh_bits(I16, are_equal);
            self.builder.ins().uextend(I64, places)
        });
        let late = self.builder.ins().ishl_imm_s(late, 2 * WORD_BYTES as i64);
        let places = self.builder.ins().bor(early, late);
        // The padding and the length are no items.
        let len = self.list_len(of);
        let all_bits = self.number(-1);
        let past_the_end = self.builder.ins().ishl(all_bits, len);
        self.builder.ins().band_not(places, past_the_end)
    }

    pub(super) fn list_has(&mut self, d: IntReg, list: Unboxed, a: IntReg) {
        let item = self.get(a);
        let places = self.places_of(list, item);
        let is_there = self.test(IntCC::NotEqual, places, 0);
        let is_byte = self.test(IntCC::UnsignedLessThan, item, ITEM_BOUND);
        let has = self.builder.ins().band(is_there, is_byte);
        let truth = self.builder.ins().uextend(I64, has);
        self.set(d, truth);
    }

    fn count_items(&mut self, result: ValueReg, of: ValueReg, item: ValueReg) -> FastPath {
        let of = self.unboxed_sequence(of)?;
        self.check_item(of, item)?;
        let byte = self.item_byte(item);
        let places = self.places_of(of, byte);
        let count = self.builder.ins().popcnt(places);
        self.store_int(result, count);
        Ok(())
    }

    fn index_of(&mut self, result: ValueReg, of: ValueReg, item: ValueReg) -> FastPath {
        let of = self.unboxed_sequence(of)?;
        self.check_item(of, item)?;
        let byte = self.item_byte(item);
        let places = self.places_of(of, byte);
        let first = self.builder.ins().ctz(places);
        let none = self.number(-1);
        let index = self.builder.ins().select(places, first, none);
        self.store_int(result, index);
        Ok(())
    }

    /// Compares two lists or strings in the order of `sort`.
    pub(super) fn order_sequences(
        &mut self,
        comparison: Comparison,
        result: ValueReg,
        operands: &[ValueReg],
    ) -> FastPath {
        let left = self.unboxed_sequence(operands[0])?;
        let right = self.unboxed_as(operands[1], left.layout())?;
        // With its bytes swapped a word has its first item highest. The padding is the least item, and the length comes
        // last, so the first words that differ decide.
        let pairs: Vec<(Word, Word)> = self.all_words(left).into_iter().zip(self.all_words(right)).collect();
        let mut deciding = pairs[2];
        for &(left, right) in pairs[..2].iter().rev() {
            let differ = self.builder.ins().bxor(left, right);
            deciding = (
                self.builder.ins().select(differ, left, deciding.0),
                self.builder.ins().select(differ, right, deciding.1),
            );
        }
        let [left, right] = [deciding.0, deciding.1].map(|word| self.builder.ins().bswap(word));
        let holds = self.builder.ins().icmp(unsigned(comparison), left, right);
        let truth = self.builder.ins().uextend(I64, holds);
        self.store_int(result, truth);
        Ok(())
    }

    /// Looks in `text` for a `part` that is a constant, or else one character.
    fn text_contains(&mut self, result: ValueReg, text: ValueReg, part: ValueReg) -> FastPath {
        let text = self.unboxed_as(text, WordLayout::Text)?;
        self.check_item(text, part)?;
        let bytes: Vec<Word> = if let Value::Str(constant) = &self.code.values[part.index()]
            && self.code.constant_values.contains(&part)
        {
            constant.bytes().map(|byte| self.number(byte.into())).collect()
        } else {
            vec![self.item_byte(part)]
        };
        let mut starts = self.number(-1);
        for (offset, byte) in (0..).zip(bytes) {
            let places = self.places_of(text, byte);
            let shifted = self.builder.ins().ushr_imm_s(places, offset);
            starts = self.builder.ins().band(starts, shifted);
        }
        self.store_truth(result, IntCC::NotEqual, starts);
        Ok(())
    }

    /// Copies the words of `sequence` to the context's sequence with this `index`.
    pub(super) fn pass_sequence(&mut self, sequence: Unboxed, index: usize) {
        for (place, word) in self.words::<3>(sequence).into_iter().enumerate() {
            self.builder.ins().store(MEMORY, word, self.context, sequence_offset(index, place));
        }
    }

    /// The unboxed `result`, and the `operands` unboxed in the same way.
    fn alike<const N: usize>(&self, result: ValueReg, operands: [ValueReg; N]) -> FastPath<(Unboxed, [Unboxed; N])> {
        let result = self.unboxed_sequence(result)?;
        let mut unboxed = [result; N];
        for (slot, register) in unboxed.iter_mut().zip(operands) {
            *slot = self.unboxed_as(register, result.layout())?;
        }
        Ok((result, unboxed))
    }

    /// If so many `lanes` fit a vector, has `make` give the `result` and goes to the next instruction. What is
    /// translated after this is for the other case.
    fn by_vector_if_it_fits(&mut self, result: Unboxed, lanes: Word, make: impl FnOnce(&mut Self) -> ListVector) {
        let fits = self.test(IntCC::UnsignedLessThanOrEqual, lanes, LANES.into());
        let longer = self.builder.create_block();
        self.builder.set_cold_block(longer);
        self.continue_if(fits, longer);
        let list = make(self);
        self.set_list_vector(result, list);
        self.jump(self.pc + 1);
        self.builder.switch_to_block(longer);
        self.is_cold = true;
    }

    fn join(&mut self, result: ValueReg, left: ValueReg, right: ValueReg) -> FastPath {
        let (result, operands) = self.alike(result, [left, right])?;
        let [left, right] = operands.map(|operand| self.list_vector(operand));
        let total = self.builder.ins().iadd(left.len, right.len);
        self.by_vector_if_it_fits(result, total, |this| this.joined(left, right));
        self.by_sequence_helper(helpers::join, result, &operands, &[]);
        Ok(())
    }

    fn rearrange(
        &mut self,
        result: ValueReg,
        of: ValueReg,
        by_vector: fn(&mut Self, ListVector) -> ListVector,
        helper: SequenceHelper,
    ) -> FastPath {
        let (result, [of]) = self.alike(result, [of])?;
        let list = self.list_vector(of);
        self.by_vector_if_it_fits(result, list.len, |this| by_vector(this, list));
        self.by_sequence_helper(helper, result, &[of], &[]);
        Ok(())
    }

    fn remove_at(&mut self, result: ValueReg, of: ValueReg, index: ValueReg) -> FastPath {
        let (result, [of]) = self.alike(result, [of])?;
        let index = self.boxed_int(index);
        self.require_index(of, index);
        let list = self.list_vector(of);
        self.by_vector_if_it_fits(result, list.len, |this| this.without_item(list, index));
        self.by_sequence_helper(helpers::remove_at, result, &[of], &[index]);
        Ok(())
    }

    fn slice(&mut self, result: ValueReg, of: ValueReg, bounds: [ValueReg; 2], is_inclusive: bool) -> FastPath {
        let (result, [of]) = self.alike(result, [of])?;
        let [start, end] = bounds.map(|bound| self.boxed_int(bound));
        // `xs[a..]` ends at the greatest integer, which must not wrap around.
        let longest = self.number(Short::CAPACITY as i64);
        let end = self.builder.ins().smin(end, longest);
        let after = self.builder.ins().iadd_imm_s(end, i64::from(is_inclusive));
        let either = self.builder.ins().bor(start, after);
        self.require_that(IntCC::SignedGreaterThanOrEqual, either, 0);
        let list = self.list_vector(of);
        self.by_vector_if_it_fits(result, list.len, |this| this.sliced(list, start, after));
        self.by_sequence_helper(helpers::slice, result, &[of], &[start, after]);
        Ok(())
    }

    fn list_of_set(&mut self, result: ValueReg, set: Unboxed) -> FastPath {
        let result = self.unboxed_as(result, WordLayout::Short)?;
        let words: [Word; 2] = self.words(set);
        self.by_sequence_helper(helpers::list_of_set, result, &[], &words);
        Ok(())
    }

    /// Has a `helper` make the `result` from up to two `sequences` and up to two `numbers`.
    fn by_sequence_helper(&mut self, helper: SequenceHelper, result: Unboxed, sequences: &[Unboxed], numbers: &[Word]) {
        for (index, &sequence) in sequences.iter().enumerate() {
            self.pass_sequence(sequence, index);
        }
        let [first, second] = [0, 1].map(|index| numbers.get(index).copied().unwrap_or_else(|| self.number(0)));
        let address = self.builder.ins().iadd_imm_s(self.context, i64::from(sequence_offset(0, 0)));
        let helper = self.number(helper as *const () as i64);
        let status = self.call_pure(helper, [address, first, second]);
        self.require_that(IntCC::NotEqual, status, FAILED);
        let words = [0, 1, 2].map(|word| self.builder.ins().load(I64, MEMORY, self.context, sequence_offset(0, word)));
        self.set_words(result, &words);
    }
}
