//! Translates the built-ins on unboxed lists and strings that have no instruction of their own.
//!
//! Those that look at items or change one are written out. Those that move many call a helper.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I8X16, I16, I64, I64X2};
use cranelift_codegen::ir::{Endianness, InstBuilder, MemFlagsData, Value as Word};

use super::lists::{ITEM_BOUND, LENGTH_BIT};
use super::translator::{FastPath, MEMORY, NoFastPath, Translator};
use crate::exec::jit::context::{FAILED, RunContext};
use crate::exec::jit::helpers::{self, SequenceHelper};
use crate::exec::jit::unboxing::Unboxed;
use crate::exec::vm::index::{IntReg, ValueReg};
use crate::exec::vm::words::WordLayout;
use crate::lang::builtin::ListOp;
use crate::lang::value::{Short, Value};

const WORD_BYTES: usize = size_of::<u64>();

/// Where the context has this `word` of the sequence with this `index`.
pub(super) fn sequence_offset(index: usize, word: usize) -> i32 {
    (offset_of!(RunContext, sequences) + index * size_of::<Short>() + word * WORD_BYTES) as i32
}

impl Translator<'_> {
    pub(super) fn on_sequences(&mut self, op: ListOp, result: ValueReg, operands: &[ValueReg]) -> FastPath {
        match (op, operands) {
            (ListOp::Index, &[text, index]) => self.index_text(result, text, index),
            (ListOp::Put, &[of, index, item]) => self.put(result, of, index, item),
            (ListOp::Contains, &[part, text]) => self.text_contains(result, text, part),
            (ListOp::Count, &[of, item]) => self.count_items(result, of, item),
            (ListOp::Join, _) => self.by_sequence_helper(helpers::join, result, operands, &[], 0),
            (ListOp::Reverse, _) => self.by_sequence_helper(helpers::reverse, result, operands, &[], 0),
            (ListOp::Sort, _) => self.by_sequence_helper(helpers::sort, result, operands, &[], 0),
            (ListOp::RemoveAt, &[of, index]) => self.by_sequence_helper(helpers::remove_at, result, &[of], &[index], 0),
            (ListOp::Slice { inclusive }, &[of, start, end]) => {
                self.by_sequence_helper(helpers::slice, result, &[of], &[start, end], inclusive.into())
            }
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
        let byte = self.builder.ins().ireduce(I8, byte);
        let wanted = self.builder.ins().splat(I8X16, byte);
        let early = self.builder.ins().scalar_to_vector(I64X2, first);
        let early = self.builder.ins().insertlane(early, second, 1);
        let late = self.builder.ins().scalar_to_vector(I64X2, last);
        let [early, late] = [early, late].map(|halves| {
            let items =
                self.builder.ins().bitcast(I8X16, MemFlagsData::new().with_endianness(Endianness::Little), halves);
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

    /// Has a `helper` make the `result` from some `sequences` of its own layout and up to two boxed `numbers`. The
    /// second number is raised by `excess`.
    fn by_sequence_helper(
        &mut self,
        helper: SequenceHelper,
        result: ValueReg,
        sequences: &[ValueReg],
        numbers: &[ValueReg],
        excess: i64,
    ) -> FastPath {
        let result = self.unboxed_sequence(result)?;
        let sequences = sequences.iter().map(|&register| self.unboxed_as(register, result.layout()));
        for (index, sequence) in sequences.collect::<FastPath<Vec<Unboxed>>>()?.into_iter().enumerate() {
            self.pass_sequence(sequence, index);
        }
        let [first, second] = [0, 1].map(|index| match numbers.get(index) {
            Some(&register) => self.boxed_int(register),
            None => self.number(0),
        });
        // A sum that wraps around is negative, which the helper refuses.
        let second = self.builder.ins().iadd_imm_s(second, excess);
        let address = self.builder.ins().iadd_imm_s(self.context, i64::from(sequence_offset(0, 0)));
        let helper = self.number(helper as *const () as i64);
        let status = self.call_pure(helper, [address, first, second]);
        self.require_that(IntCC::NotEqual, status, FAILED);
        let words = [0, 1, 2].map(|word| self.builder.ins().load(I64, MEMORY, self.context, sequence_offset(0, word)));
        self.set_words(result, &words);
        Ok(())
    }
}
