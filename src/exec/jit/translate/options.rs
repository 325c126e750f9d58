//! Translates the instructions that emit options.
//!
//! Code that emits directly looks the option up in the grid and marks its value. A cell that is positive stands for the
//! value one below it, and any other takes the slow path. Code with a batch writes the option's key there.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{InstBuilder, Value as Word};

use super::translator::{ContextField, FastPath, MEMORY, NoFastPath, Translator};
use crate::exec::jit::dense::CellWidth;
use crate::exec::vm::bytecode::{Emission, Site};
use crate::exec::vm::index::{IntReg, ValueReg};
use crate::exec::vm::words::WordLayout;
use crate::graph::{Batch, Key, LEAST_MARKS, MOST_DIMENSIONS, Summand};
use crate::lang::ir::Emit;

/// A cell is this much above the value that it stands for.
const CELL_EXCESS: i32 = 1;

/// The second word of a [`Summand`] has the key's high half below this bit, and the flag for a last summand at it.
const IS_LAST_BIT: u32 = 32;

/// The sides of the grid, from the slowest coordinate to the fastest.
const SIDES: [ContextField; MOST_DIMENSIONS] =
    [ContextField::Rows, ContextField::Columns, ContextField::Layers, ContextField::Stacks];

impl Translator<'_> {
    /// Marks the option that is the `state` of these scalars, of which there are one to [`MOST_DIMENSIONS`].
    pub(super) fn move_scalars(&mut self, state: &[IntReg]) {
        let mut index = self.coordinate(state[0], SIDES[0]);
        for (&register, &side) in state.iter().zip(&SIDES).skip(1) {
            let coordinate = self.coordinate(register, side);
            let side = self.field(side);
            let start = self.builder.ins().imul(index, side);
            index = self.builder.ins().iadd(start, coordinate);
        }
        let cell = self.valued_cell(index);
        self.mark(cell, CELL_EXCESS);
    }

    /// Translates a `site` that does this `emit`.
    pub(super) fn emit_site(&mut self, emit: Emit, site: &Site) -> FastPath {
        match (self.code.emission, emit) {
            (Emission::Direct, Emit::Move)
                if site.values.is_empty() && (1..=MOST_DIMENSIONS).contains(&site.ints.len()) =>
            {
                self.move_scalars(&site.ints)
            }
            (Emission::Batched, Emit::Move | Emit::Part) => {
                let key = self.key_by_layout(site)?;
                self.add_summand(key, emit == Emit::Move);
            }
            _ => return Err(NoFastPath),
        }
        Ok(())
    }

    pub(super) fn split_int(&mut self, a: IntReg, b: IntReg) {
        let indexes = [a, b].map(|part| self.coordinate(part, ContextField::Rows));
        let cells = indexes.map(|index| self.valued_cell(index));
        let [left, right] = cells.map(|cell| self.builder.ins().iadd_imm_s(cell, -i64::from(CELL_EXCESS)));
        // Both values are below `LEAST_MARKS`, which is a power of two, so their nim sum is too.
        let nim_sum = self.builder.ins().bxor(left, right);
        self.mark(nim_sum, 0);
    }

    /// The coordinate in `register`. It takes the slow path unless it is within this `side` of the grid.
    fn coordinate(&mut self, register: IntReg, side: ContextField) -> Word {
        let coordinate = self.get(register);
        let side = self.field(side);
        let is_inside = self.builder.ins().icmp(IntCC::UnsignedLessThan, coordinate, side);
        self.require(is_inside);
        coordinate
    }

    /// The cell at this `index` of the grid. It takes the slow path unless it holds a value that has a mark.
    fn valued_cell(&mut self, index: Word) -> Word {
        let offset = self.builder.ins().ishl_imm_s(index, self.grid.width as i64);
        let cells = self.field(ContextField::Cells);
        let address = self.builder.ins().iadd(cells, offset);
        let cell = match self.grid.width {
            CellWidth::Narrow => self.builder.ins().sload8(I64, MEMORY, address, 0),
            CellWidth::Middle => self.builder.ins().sload16(I64, MEMORY, address, 0),
            CellWidth::Wide => self.builder.ins().sload32(MEMORY, address, 0),
        };
        self.require_that(IntCC::SignedGreaterThan, cell, 0);
        // Every value of a narrower cell, or of a low grid, has a mark.
        if self.grid.width == CellWidth::Wide && !self.grid.is_low {
            self.require_that(IntCC::SignedLessThan, cell, LEAST_MARKS as i64);
        }
        cell
    }

    /// Marks the value `word - excess`. The subtraction is folded into the address, and left out of the bound on the
    /// marks, which may be a little high.
    fn mark(&mut self, word: Word, excess: i32) {
        let marks = self.field(ContextField::Marks);
        let one = self.builder.ins().iconst(I8, 1);
        let bound = self.field(ContextField::MarkBound);
        let address = self.builder.ins().iadd(marks, word);
        self.builder.ins().store(MEMORY, one, address, -excess);
        if !self.grid.is_low {
            let bound = self.builder.ins().bor(bound, word);
            self.set_field(ContextField::MarkBound, bound);
        }
    }

    pub(super) fn key_value(&mut self, x: ValueReg, is_last: bool) -> FastPath {
        let state = self.unboxed(x)?;
        if state.layout() == WordLayout::Text {
            return Err(NoFastPath);
        }
        let key = self.key_of_value(state);
        self.add_summand(key, is_last);
        Ok(())
    }

    pub(super) fn key_natural(&mut self, a: IntReg) {
        let low = self.get(a);
        let high = self.number(Key::DIRECT_HIGH.into());
        self.require_that(IntCC::SignedGreaterThanOrEqual, low, 0);
        self.add_summand([low, high], true);
    }

    /// Adds [`Summand::END`].
    pub(super) fn key_end(&mut self) {
        let zero = self.number(0);
        self.add_summand([zero, zero], true);
    }

    /// Adds the summand with these words of a key. One that would fill the batch takes the slow path, where the
    /// interpreter hands the batch over.
    fn add_summand(&mut self, [low, high]: [Word; 2], is_last: bool) {
        const LEN: i32 = offset_of!(Batch, len) as i32;
        const SIZE: i32 = offset_of!(Batch, size) as i32;
        const SUMMANDS: i32 = offset_of!(Batch, summands) as i32;

        let batch = self.field(ContextField::Batch);
        let len = self.builder.ins().load(I64, MEMORY, batch, LEN);
        let size = self.builder.ins().load(I64, MEMORY, batch, SIZE);
        let new_len = self.builder.ins().iadd_imm_s(len, 1);
        let has_room = self.builder.ins().icmp(IntCC::UnsignedLessThan, new_len, size);
        self.require(has_room);
        self.builder.ins().store(MEMORY, new_len, batch, LEN);

        let offset = self.builder.ins().imul_imm_s(len, size_of::<Summand>() as i64);
        let address = self.builder.ins().iadd(batch, offset);
        let high = self.builder.ins().bor_imm_s(high, i64::from(is_last) << IS_LAST_BIT);
        self.builder.ins().store(MEMORY, low, address, SUMMANDS);
        self.builder.ins().store(MEMORY, high, address, SUMMANDS + size_of::<u64>() as i32);
    }
}
