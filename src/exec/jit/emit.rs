//! What a move tells the solver, written into its loop: the look-up in a grid and the mark, or else the key.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{InstBuilder, Value as Word};

use super::holding::Held;
use super::translate::{Field, MEMORY, Translator};
use super::values::LENGTH_BIT;
use crate::exec::vm::code::{Instr, Reg};
use crate::exec::vm::form::Form;
use crate::graph::{Batch, Key, LEAST_MARKS, Summand};

impl Translator<'_> {
    /// The coordinate in `register`, which must be within the grid's side.
    fn coordinate(&mut self, register: Reg, side: Field) -> Word {
        let (at, side) = (self.get(register), self.field(side));
        let is_inside = self.f.ins().icmp(IntCC::UnsignedLessThan, at, side);
        self.require(is_inside);
        at
    }

    /// The cell at this `index` of the grid, which must hold a value that has a mark.
    fn known(&mut self, index: Word) -> Word {
        let offset = self.f.ins().ishl_imm_s(index, i64::from(self.grid.width.ilog2()));
        let grid = self.field(Field::Grid);
        let address = self.f.ins().iadd(grid, offset);
        let cell = match self.grid.width {
            1 => self.f.ins().sload8(I64, MEMORY, address, 0),
            2 => self.f.ins().sload16(I64, MEMORY, address, 0),
            _ => self.f.ins().sload32(MEMORY, address, 0),
        };
        self.require_that(IntCC::SignedGreaterThan, cell, 0);
        if self.grid.width > 2 && !self.grid.is_low {
            self.require_that(IntCC::SignedLessThan, cell, LEAST_MARKS as i64);
        }
        cell
    }

    /// Marks the value that is `excess` below `word`. A `top` that is a little high does no harm.
    fn mark(&mut self, word: Word, excess: i32) {
        let (marks, one, top) = (self.field(Field::Marks), self.f.ins().iconst(I8, 1), self.field(Field::Top));
        let address = self.f.ins().iadd(marks, word);
        self.f.ins().store(MEMORY, one, address, -excess);
        if !self.grid.is_low {
            let top = self.f.ins().bor(top, word);
            self.set_field(Field::Top, top);
        }
    }

    /// Adds the summand with these words of a key, unless it would fill the batch.
    fn add_summand(&mut self, [low, high]: [Word; 2], is_last: bool) {
        let (batch, offsets) = (self.field(Field::Batch), [offset_of!(Batch, len), offset_of!(Batch, size)]);
        let [len, size] = offsets.map(|offset| self.f.ins().load(I64, MEMORY, batch, offset as i32));
        let after = self.f.ins().iadd_imm_s(len, 1);
        let has_room = self.f.ins().icmp(IntCC::UnsignedLessThan, after, size);
        self.require(has_room);
        self.f.ins().store(MEMORY, after, batch, offsets[0] as i32);
        let offset = self.f.ins().imul_imm_s(len, size_of::<Summand>() as i64);
        let (address, high) =
            (self.f.ins().iadd(batch, offset), self.f.ins().bor_imm_s(high, i64::from(is_last) << 32));
        self.f.ins().store(MEMORY, low, address, offset_of!(Batch, summands) as i32);
        self.f.ins().store(MEMORY, high, address, offset_of!(Batch, summands) as i32 + 8);
    }

    /// The words of [`Key::of_value`], for a mask that fits or a list of up to 16 nibbles.
    fn key(&mut self, state: Held) -> [Word; 2] {
        let [mut low, mut high] = self.words(state);
        if state.form == Form::Short {
            let (items, [.., last]) = (self.f.ins().bor(low, high), self.words::<3>(state));
            let (large, length) = (self.f.ins().band_imm_s(items, !Key::NIBBLES as i64), self.length(state));
            self.require_that(IntCC::Equal, large, 0);
            self.require_that(IntCC::UnsignedLessThan, last, 17 << LENGTH_BIT);
            let between = self.f.ins().ishl_imm_s(high, 4);
            (low, high) = (self.f.ins().bor(low, between), self.f.ins().ishl_imm_s(length, i64::from(Key::LENGTH_BIT)));
        } else {
            self.require_that(IntCC::UnsignedLessThan, high, Key::DIRECT_HIGH.into());
        }
        [low, self.f.ins().bor_imm_s(high, i64::from(Key::DIRECT_HIGH))]
    }

    pub(super) fn emitting(&mut self, instr: Instr) -> bool {
        match instr {
            Instr::MoveInt { a } => {
                let index = self.coordinate(a, Field::Rows);
                let cell = self.known(index);
                self.mark(cell, 1);
            }
            Instr::MovePair { a, b } => {
                let (row, column) = (self.coordinate(a, Field::Rows), self.coordinate(b, Field::Columns));
                let columns = self.field(Field::Columns);
                let start = self.f.ins().imul(row, columns);
                let index = self.f.ins().iadd(start, column);
                let cell = self.known(index);
                self.mark(cell, 1);
            }
            Instr::SplitInt { a, b } => {
                let [left, right] = [a, b]
                    .map(|part| self.coordinate(part, Field::Rows))
                    .map(|index| self.known(index))
                    .map(|cell| self.f.ins().iadd_imm_s(cell, -1));
                let value = self.f.ins().bxor(left, right);
                self.mark(value, 0);
            }
            Instr::KeyValue { x, is_last } => {
                let Some(state) = self.held(x) else { return false };
                let key = self.key(state);
                self.add_summand(key, is_last);
            }
            Instr::KeyNatural { a } => {
                let key = [self.get(a), self.number(Key::DIRECT_HIGH.into())];
                self.require_that(IntCC::SignedGreaterThanOrEqual, key[0], 0);
                self.add_summand(key, true);
            }
            Instr::KeyEnd => {
                let none = self.number(0);
                self.add_summand([none; 2], true);
            }

            _ => return false,
        }
        self.done()
    }
}
