//! The table look-up and the mark of a move, written into its loop; and the direct calls to the solver.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value as Word};

use super::translate::{Field, MEMORY, Translator};
use super::{Context, MOST_ASKED};
use crate::solve::LEAST_MARKS;
use crate::vm::code::{Action, Instr, Reg, Site};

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
        let offset = self.f.ins().ishl_imm_s(index, i64::from(self.width.ilog2()));
        let grid = self.field(Field::Grid);
        let address = self.f.ins().iadd(grid, offset);
        let cell = match self.width {
            1 => self.f.ins().sload8(I64, MEMORY, address, 0),
            2 => self.f.ins().sload16(I64, MEMORY, address, 0),
            _ => self.f.ins().sload32(MEMORY, address, 0),
        };
        self.require_that(IntCC::SignedGreaterThan, cell, 0);
        if self.width > 2 {
            self.require_that(IntCC::SignedLessThan, cell, LEAST_MARKS as i64);
        }
        cell
    }

    /// Marks the value that is `excess` below `word`. A `top` that is a little high does no harm.
    fn mark(&mut self, word: Word, excess: i32) {
        let (marks, one, top) = (self.field(Field::Marks), self.f.ins().iconst(I8, 1), self.field(Field::Top));
        let address = self.f.ins().iadd(marks, word);
        self.f.ins().store(MEMORY, one, address, -excess);
        let top = self.f.ins().bor(top, word);
        self.set_field(Field::Top, top);
    }

    fn hand_over(&mut self, place: usize, word: Word) {
        self.f.ins().store(MEMORY, word, self.context, (offset_of!(Context, asked) + 8 * place) as i32);
    }

    pub(super) fn emitting(&mut self, instr: Instr) -> bool {
        let code = self.code;
        match (instr, code.site_at(self.pc)) {
            (Instr::MoveInt { a }, _) => {
                let index = self.coordinate(a, Field::Rows);
                let cell = self.known(index);
                self.mark(cell, 1);
            }
            (Instr::MovePair { a, b }, _) => {
                let (row, column) = (self.coordinate(a, Field::Rows), self.coordinate(b, Field::Columns));
                let columns = self.field(Field::Columns);
                let start = self.f.ins().imul(row, columns);
                let index = self.f.ins().iadd(start, column);
                let cell = self.known(index);
                self.mark(cell, 1);
            }
            (Instr::SplitInt { a, b }, _) => {
                let [left, right] = [a, b]
                    .map(|part| self.coordinate(part, Field::Rows))
                    .map(|index| self.known(index))
                    .map(|cell| self.f.ins().iadd_imm_s(cell, -1));
                let value = self.f.ins().bxor(left, right);
                self.mark(value, 0);
            }
            (Instr::MoveValue { x }, _) => {
                let register = self.number(x.into());
                self.hand_over(0, register);
                self.help(offset_of!(Context, move_value));
            }
            (_, Some(site @ &Site { action: Action::AskInts(ask, game), .. })) if site.ints.len() <= MOST_ASKED => {
                let fields = [
                    (offset_of!(Context, question), I8, ask as i64),
                    (offset_of!(Context, game), I32, game.into()),
                    (offset_of!(Context, count), I64, site.ints.len() as i64),
                ];
                for (offset, width, value) in fields {
                    let word = self.f.ins().iconst(width, value);
                    self.f.ins().store(MEMORY, word, self.context, offset as i32);
                }
                for (place, &register) in site.ints.iter().enumerate() {
                    let arg = self.get(register);
                    self.hand_over(place, arg);
                }
                let answer = self.help(offset_of!(Context, ask));
                self.set(site.result, answer);
            }
            (_, Some(site)) if matches!(site.action, Action::Natural(_)) => self.natural(site.result, site.values[0]),
            _ => return false,
        }
        self.done()
    }
}
