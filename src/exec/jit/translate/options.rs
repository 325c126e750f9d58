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

use crate::graph::{Batch, Key, LEAST_MARKS, MOST_DIMENSIONS, Summand};
use crate::lang::ir::Emit;

/// A cell is this much above the value that it stands for.
const CELL_EXCESS: i32 = 1;

/// The second word of a [`Summand`] has the key's high half below this bit, and the flag for a last summand at it.
const IS_LAST_BIT: u32 = 32;

impl Translator<'_> {
    /// Marks the option that is the sum of the `states`, each of which has one to [`MOST_DIMENSIONS`] scalars.
    pub(super) fn mark_sum(&mut self, states: &[&[IntReg]]) {
        let indexes: Vec<Word> = states.iter().map(|state| self.cell_index(state)).collect();
        let cells: Vec<Word> = indexes.into_iter().map(|index| self.valued_cell(index)).collect();
        self.mark_cells(&cells);
    }

    /// Marks the nim sum of the values in these `cells`.
    pub(super) fn mark_cells(&mut self, cells: &[Word]) {
        if let [only] = *cells {
            return self.mark(only, CELL_EXCESS);
        }
        // Each value is below `LEAST_MARKS`, which is a power of two, so their nim sum is too.
        let mut nim_sum = self.number(0);
        for &cell in cells {
            let value = self.builder.ins().iadd_imm_s(cell, -i64::from(CELL_EXCESS));
            nim_sum = self.builder.ins().bxor(nim_sum, value);
        }
        self.mark(nim_sum, 0);
    }

    fn cell_index(&mut self, state: &[IntReg]) -> Word {
        let mut index = self.coordinate(state[0], ContextField::Side(0));
        for (&register, side) in state.iter().zip((0..).map(ContextField::Side)).skip(1) {
            let coordinate = self.coordinate(register, side);
            let side = self.field(side);
            let start = self.builder.ins().imul(index, side);
            index = self.builder.ins().iadd(start, coordinate);
        }
        index
    }

    /// Translates a `site` that does this `emit`.
    pub(super) fn emit_site(&mut self, emit: Emit, site: &Site) -> FastPath {
        let parts = if let Emit::Split(parts) = emit { parts } else { 1 };
        let dimensions = site.ints.len() / parts;
        match (self.code.emission, emit) {
            (Emission::Direct, Emit::Move | Emit::Split(_))
                if site.values.is_empty() && (1..=MOST_DIMENSIONS).contains(&dimensions) =>
            {
                self.mark_sum(&site.ints.chunks(dimensions).collect::<Vec<_>>())
            }
            (Emission::Batched, Emit::Move | Emit::Part | Emit::Split(_)) => {
                self.add_states(&site.ints, &site.values, parts, emit != Emit::Part)?
            }
            (Emission::Batched, Emit::Star) => {
                let heap = [self.get(site.ints[0]), self.number(0)];
                self.add_summands(&[heap], false);
            }
            _ => return Err(NoFastPath),
        }
        Ok(())
    }

    /// The coordinate in `register`. It takes the slow path unless it is within this `side` of the grid.
    fn coordinate(&mut self, register: IntReg, side: ContextField) -> Word {
        let coordinate = self.get(register);
        let side = self.field(side);
        let is_inside = self.builder.ins().icmp(IntCC::UnsignedLessThan, coordinate, side);
        self.require(is_inside);
        coordinate
    }

    pub(super) fn cell_address(&mut self, index: Word) -> Word {
        let offset = self.builder.ins().ishl_imm_s(index, self.grid.width as i64);
        let cells = self.field(ContextField::Cells);
        self.builder.ins().iadd(cells, offset)
    }

    /// The cell at this `address`, and whether it holds a value that has a mark.
    pub(super) fn load_cell(&mut self, address: Word) -> (Word, Word) {
        let cell = match self.grid.width {
            CellWidth::Narrow => self.builder.ins().sload8(I64, MEMORY, address, 0),
            CellWidth::Middle => self.builder.ins().sload16(I64, MEMORY, address, 0),
            CellWidth::Wide => self.builder.ins().sload32(MEMORY, address, 0),
        };
        // Every value of a narrower cell, or of a low grid, has a mark.
        if self.grid.width != CellWidth::Wide || self.grid.is_low {
            return (cell, self.test(IntCC::SignedGreaterThan, cell, 0));
        }
        let value = self.builder.ins().iadd_imm_s(cell, -i64::from(CELL_EXCESS));
        (cell, self.test(IntCC::UnsignedLessThan, value, LEAST_MARKS as i64 - i64::from(CELL_EXCESS)))
    }

    /// The cell at this `index` of the grid. It takes the slow path unless it holds a value that has a mark.
    fn valued_cell(&mut self, index: Word) -> Word {
        let address = self.cell_address(index);
        let (cell, has_mark) = self.load_cell(address);
        self.require(has_mark);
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

    /// Adds to the batch so many `parts`, whose states stand one after another in `ints` and in `values`.
    pub(super) fn add_states(
        &mut self,
        ints: &[IntReg],
        values: &[ValueReg],
        parts: usize,
        ends_option: bool,
    ) -> FastPath {
        let (ints_each, values_each) = (ints.len() / parts, values.len() / parts);
        let mut states = Vec::new();
        for part in 0..parts {
            let own_ints = &ints[part * ints_each..][..ints_each];
            states.push((own_ints, self.unboxed_state(ints_each, &values[part * values_each..][..values_each])?));
        }
        let keys: Vec<[Word; 2]> = states.iter().map(|(ints, values)| self.key(ints, values)).collect();
        self.add_summands(&keys, ends_option);
        Ok(())
    }

    pub(super) fn key_natural(&mut self, a: IntReg) {
        let low = self.get(a);
        let high = self.number(Key::DIRECT_HIGH.into());
        self.require_that(IntCC::SignedGreaterThanOrEqual, low, 0);
        self.add_summands(&[[low, high]], true);
    }

    /// Adds [`Summand::END`].
    pub(super) fn key_end(&mut self) {
        let zero = self.number(0);
        self.add_summands(&[[zero, zero]], true);
    }

    /// Adds the summands with these words of `keys`. Any that the batch has no room for take the slow path.
    fn add_summands(&mut self, keys: &[[Word; 2]], ends_option: bool) {
        const LEN: i32 = offset_of!(Batch, len) as i32;
        const SIZE: i32 = offset_of!(Batch, size) as i32;
        const SUMMANDS: i32 = offset_of!(Batch, summands) as i32;

        let batch = self.field(ContextField::Batch);
        let len = self.builder.ins().load(I64, MEMORY, batch, LEN);
        let new_len = self.builder.ins().iadd_imm_s(len, keys.len() as i64);
        // A batch that is not being handed over has room for one more.
        if keys.len() > 1 {
            self.require_that(IntCC::UnsignedLessThanOrEqual, new_len, Batch::LARGEST as i64);
        }
        self.builder.ins().store(MEMORY, new_len, batch, LEN);

        let offset = self.builder.ins().imul_imm_s(len, size_of::<Summand>() as i64);
        let address = self.builder.ins().iadd(batch, offset);
        for (place, &[low, high]) in keys.iter().enumerate() {
            let is_last = ends_option && place + 1 == keys.len();
            let start = SUMMANDS + (place * size_of::<Summand>()) as i32;
            let high = self.builder.ins().bor_imm_s(high, i64::from(is_last) << IS_LAST_BIT);
            self.builder.ins().store(MEMORY, low, address, start);
            self.builder.ins().store(MEMORY, high, address, start + size_of::<u64>() as i32);
        }

        let size = self.builder.ins().load(I64, MEMORY, batch, SIZE);
        let is_full = self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, new_len, size);
        self.is_cold = true;
        self.fall_through_unless(is_full);
        self.hand_over();
    }
}
