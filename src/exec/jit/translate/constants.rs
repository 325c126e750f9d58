//! Translates look-ups in constant collections that are too large to be unboxed. Each becomes a flat table.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value as Word};

use super::translator::{FastPath, MEMORY, NoFastPath, Translator};
use crate::exec::vm::index::{IntReg, ValueReg};
use crate::exec::vm::words::WordLayout;
use crate::lang::value::Value;

/// The most words that all the tables of one translation have.
const MOST_TABLE_WORDS: usize = 1 << 22;
const WORD_BYTES: usize = size_of::<i64>();
const WORD_BITS_LOG2: i64 = 6;

impl<'a> Translator<'a> {
    /// The items of `register`, if it is a constant that holds them in memory.
    fn constant_items(&self, register: ValueReg) -> FastPath<&'a [Value]> {
        if let Value::List(items) | Value::Set(items) = &self.code.values[register.index()]
            && self.code.constant_values.contains(&register)
        {
            return Ok(items);
        }
        Err(NoFastPath)
    }

    /// A table of so many zeros, if there is room for it.
    fn new_table(&self, words: usize) -> FastPath<Box<[i64]>> {
        let used: usize = self.tables.iter().map(|table| table.len()).sum();
        if words <= MOST_TABLE_WORDS - used { Ok(vec![0; words].into()) } else { Err(NoFastPath) }
    }

    /// Keeps the `table`, and gives the address of the row with this `index`, for rows of so many `words`.
    fn row_address(&mut self, table: Box<[i64]>, index: Word, words: usize) -> Word {
        let start = table.as_ptr() as i64;
        self.tables.push(table);
        let offset = self.builder.ins().imul_imm_s(index, (WORD_BYTES * words) as i64);
        self.builder.ins().iadd_imm_s(offset, start)
    }

    /// The table of the items of the constant `list`, if they all have this `layout`.
    fn table_of_items(&self, list: ValueReg, layout: WordLayout) -> FastPath<Box<[i64]>> {
        let items = self.constant_items(list)?;
        let mut table = self.new_table(items.len() * layout.word_count())?;
        let all_fit = table.chunks_mut(layout.word_count()).zip(items).all(|(row, item)| layout.unbox(item, row));
        if all_fit { Ok(table) } else { Err(NoFastPath) }
    }

    /// The words of one item from such a `table`. An `index` outside it takes the slow path.
    fn read_item(&mut self, table: Box<[i64]>, layout: WordLayout, index: Word) -> Vec<Word> {
        self.require_that(IntCC::UnsignedLessThan, index, (table.len() / layout.word_count()) as i64);
        let row = self.row_address(table, index, layout.word_count());
        (0..layout.word_count())
            .map(|word| self.builder.ins().load(I64, MEMORY, row, (WORD_BYTES * word) as i32))
            .collect()
    }

    pub(super) fn index_constant_scalar(&mut self, d: IntReg, list: ValueReg, index: IntReg) -> FastPath {
        let table = self.table_of_items(list, WordLayout::Scalar)?;
        let index = self.get(index);
        let item = self.read_item(table, WordLayout::Scalar, index);
        self.set(d, item[0]);
        Ok(())
    }

    /// As [`Translator::index_constant_scalar`], for a list of collections.
    pub(super) fn index_constant(&mut self, result: ValueReg, list: ValueReg, index: ValueReg) -> FastPath {
        let result = self.unboxed(result)?;
        let table = self.table_of_items(list, result.layout())?;
        let index = self.boxed_int(index);
        let item = self.read_item(table, result.layout(), index);
        self.set_words(result, &item);
        Ok(())
    }

    /// Tests for the scalar `a` in a constant `collection`, by a bit for each integer from its least to its greatest.
    pub(super) fn constant_has(&mut self, d: IntReg, collection: ValueReg, a: IntReg) -> FastPath {
        let scalar = |item: &Value| if let &Value::Int(scalar) = item { Ok(scalar) } else { Err(NoFastPath) };
        let items: Vec<i64> = self.constant_items(collection)?.iter().map(scalar).collect::<FastPath<_>>()?;
        let (&least, &greatest) = items.iter().min().zip(items.iter().max()).ok_or(NoFastPath)?;
        // The bit after the last is clear, and stands for every integer outside.
        let outside =
            i64::try_from(greatest.abs_diff(least)).ok().and_then(|last| last.checked_add(1)).ok_or(NoFastPath)?;
        let mut table = self.new_table((outside >> WORD_BITS_LOG2) as usize + 1)?;
        for place in items.into_iter().map(|item| item - least) {
            table[(place >> WORD_BITS_LOG2) as usize] |= 1 << (place % i64::from(i64::BITS));
        }
        let item = self.get(a);
        let place = self.builder.ins().iadd_imm_s(item, least.wrapping_neg());
        let outside = self.number(outside);
        let place = self.builder.ins().umin(place, outside);
        let index = self.builder.ins().ushr_imm_s(place, WORD_BITS_LOG2);
        let address = self.row_address(table, index, 1);
        let word = self.builder.ins().load(I64, MEMORY, address, 0);
        let shifted = self.builder.ins().ushr(word, place);
        let is_there = self.builder.ins().band_imm_s(shifted, 1);
        self.set(d, is_there);
        Ok(())
    }
}
