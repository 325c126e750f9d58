//! Translates the reading and the writing of a [`Cache`]. A key that is too large for a tag takes the slow path.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value as Word};

use super::translator::{FastPath, MEMORY, Translator};
use crate::exec::jit::context::RunContext;
use crate::exec::jit::unboxing::Unboxed;
use crate::exec::vm::cache::Cache;
use crate::exec::vm::index::{IntReg, ValueReg};

const WORD_BYTES: usize = size_of::<i64>();

/// Where some keys belong in a cache.
struct Entry {
    tag: Word,
    address: Word,
}

/// The byte offset in an entry of this `word` of the value at this `place`.
fn payload_offset(cache: Cache, place: usize, word: usize) -> i32 {
    (WORD_BYTES * (1 + place * cache.layout.word_count() + word)) as i32
}

impl Translator<'_> {
    fn entry(&mut self, cache: Cache, keys: &[IntReg]) -> Entry {
        let width = cache.tag_bits_per_key();
        let mut tag = self.number(Cache::IN_USE);
        let mut all_raised = self.number(0);
        let mut index = self.number(0);
        for (place, &register) in keys.iter().enumerate() {
            let key = self.get(register);
            let raised = self.builder.ins().iadd_imm_s(key, 1 << (width - 1));
            all_raised = self.builder.ins().bor(all_raised, raised);
            let in_tag = self.builder.ins().ishl_imm_s(raised, (place * width) as i64);
            tag = self.builder.ins().bor(tag, in_tag);
            let in_index = self.builder.ins().ishl_imm_s(key, (place * cache.index_bits_per_key()) as i64);
            index = self.builder.ins().iadd(index, in_index);
        }
        self.require_that(IntCC::UnsignedLessThan, all_raised, 1 << width);
        let index = self.builder.ins().band_imm_s(index, cache.entries() as i64 - 1);
        let offset = self.builder.ins().imul_imm_s(index, (WORD_BYTES * cache.entry_words()) as i64);
        let cached = self.builder.ins().load(I64, MEMORY, self.context, offset_of!(RunContext, cached) as i32);
        let start = self.builder.ins().iadd_imm_s(cached, (WORD_BYTES * cache.start) as i64);
        Entry { tag, address: self.builder.ins().iadd(start, offset) }
    }

    fn unboxed_for(&self, cache: Cache, registers: &[ValueReg]) -> FastPath<Vec<Unboxed>> {
        registers.iter().map(|&register| self.unboxed_as(register, cache.layout)).collect()
    }

    pub(super) fn recall(&mut self, cache: Cache, keys: &[IntReg], found: IntReg, results: &[ValueReg]) -> FastPath {
        let results = self.unboxed_for(cache, results)?;
        let Entry { tag, address } = self.entry(cache, keys);
        let stored_tag = self.builder.ins().load(I64, MEMORY, address, 0);
        let is_found = self.builder.ins().icmp(IntCC::Equal, stored_tag, tag);
        let missing = self.builder.create_block();
        self.builder.set_cold_block(missing);
        self.continue_if(is_found, missing);
        for (place, &result) in results.iter().enumerate() {
            let offsets = (0..cache.layout.word_count()).map(|word| payload_offset(cache, place, word));
            let words: Vec<Word> =
                offsets.map(|offset| self.builder.ins().load(I64, MEMORY, address, offset)).collect();
            self.set_words(result, &words);
        }
        let one = self.number(1);
        self.set(found, one);
        self.jump(self.pc + 1);

        self.builder.switch_to_block(missing);
        let zero = self.number(0);
        for result in results {
            self.set_words(result, &[zero; 3]);
        }
        self.set(found, zero);
        Ok(())
    }

    pub(super) fn remember(&mut self, cache: Cache, keys: &[IntReg], values: &[ValueReg]) -> FastPath {
        let values = self.unboxed_for(cache, values)?;
        let Entry { tag, address } = self.entry(cache, keys);
        self.builder.ins().store(MEMORY, tag, address, 0);
        for (place, value) in values.into_iter().enumerate() {
            for (index, word) in self.all_words(value).into_iter().enumerate() {
                self.builder.ins().store(MEMORY, word, address, payload_offset(cache, place, index));
            }
        }
        Ok(())
    }
}
