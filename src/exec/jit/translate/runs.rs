//! Translates [`Head::MarkRun`](crate::lang::ir::Head::MarkRun) to a loop that tests the bounds of the grid only once.
//!
//! A sum whose parts all lie side by side goes to a helper instead, which gathers their values with vectors.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value as Word};
use cranelift_frontend::Variable;

use super::calls::MARK_RUN;
use super::translator::{ContextField, Translator};
use crate::exec::vm::bytecode::Site;
use crate::exec::vm::index::{IntReg, Target};
use crate::graph::MOST_DIMENSIONS;

/// A longer run of options is left to its loop.
const LONGEST_RUN: i64 = 1 << 31;

/// The cells of one part of the options.
struct Line {
    /// The address of the next.
    address: Variable,
    /// The bytes from one to the next.
    stride: Word,
}

impl<'a> Translator<'a> {
    pub(super) fn mark_run(&mut self, parts: usize, result: IntReg, site: &'a Site) {
        let (starts, steps) = site.ints[1..].split_at(site.ints.len() / 2);
        let dimensions = starts.len() / parts;
        let step_of = |register: &IntReg| self.code.ints[register.index()];
        let lies_side_by_side = |steps: &[IntReg]| {
            steps
                .split_last()
                .is_some_and(|(last, others)| step_of(last).abs() <= 1 && others.iter().all(|step| step_of(step) == 0))
        };
        if !(1..=MOST_DIMENSIONS).contains(&dimensions) || parts > 1 && steps.chunks(dimensions).all(lies_side_by_side)
        {
            return self.on_scalars(MARK_RUN, result, site);
        }

        let length = self.get(site.ints[0]);
        let finished = self.builder.create_block();
        let left = self.builder.declare_var(I64);
        self.builder.def_var(left, length);
        let last_round = self.builder.ins().iadd_imm_s(length, -1);
        let is_short = self.test(IntCC::UnsignedLessThan, last_round, LONGEST_RUN);
        self.continue_if(is_short, finished);
        let states = starts.chunks(dimensions).zip(steps.chunks(dimensions));
        let lines: Vec<Line> = states.map(|(starts, steps)| self.line(starts, steps, last_round, finished)).collect();

        let top = self.builder.create_block();
        self.builder.ins().jump(top, &[]);
        self.builder.switch_to_block(top);
        let cells: Vec<Word> = lines.iter().map(|line| self.next_cell_of(line, finished)).collect();
        self.mark_cells(&cells);
        let before = self.builder.use_var(left);
        let after = self.builder.ins().iadd_imm_s(before, -1);
        self.builder.def_var(left, after);
        self.builder.ins().brif(after, top, &[], finished, &[]);

        self.builder.switch_to_block(finished);
        let unmarked = self.builder.use_var(left);
        let marked = self.builder.ins().isub(length, unmarked);
        self.set(result, marked);
        let cost = self.builder.ins().ushr_imm_s(marked, 1);
        self.repeat_paying(Target::new(self.pc + 1), cost);
    }

    /// The line from the state `starts` on in these `steps`. Jumps `outside` unless it stays within the grid up to its
    /// `last_round`.
    fn line(&mut self, starts: &[IntReg], steps: &[IntReg], last_round: Word, outside: Block) -> Line {
        let mut first = self.number(0);
        let mut stride = first;
        for ((&start, &step), side) in starts.iter().zip(steps).zip((0..).map(ContextField::Side)) {
            let (start, step, side) = (self.get(start), self.get(step), self.field(side));
            // Both factors have 32 bits, so nothing overflows, and if both ends are inside, every state between is.
            let step = self.builder.ins().ireduce(I32, step);
            let step = self.builder.ins().sextend(I64, step);
            let change = self.builder.ins().imul(step, last_round);
            let end = self.builder.ins().iadd(start, change);
            for coordinate in [start, end] {
                let is_inside = self.builder.ins().icmp(IntCC::UnsignedLessThan, coordinate, side);
                self.continue_if(is_inside, outside);
            }
            [first, stride] = [(first, start), (stride, step)].map(|(outer, own)| {
                let scaled = self.builder.ins().imul(outer, side);
                self.builder.ins().iadd(scaled, own)
            });
        }
        let address = self.builder.declare_var(I64);
        let first = self.cell_address(first);
        self.builder.def_var(address, first);
        Line { address, stride: self.builder.ins().ishl_imm_s(stride, self.grid.width as i64) }
    }

    /// Reads a cell and moves the `line` on, or jumps to `unknown` if that has no value.
    fn next_cell_of(&mut self, line: &Line, unknown: Block) -> Word {
        let here = self.builder.use_var(line.address);
        let (cell, has_mark) = self.load_cell(here);
        self.continue_if(has_mark, unknown);
        let next = self.builder.ins().iadd(here, line.stride);
        self.builder.def_var(line.address, next);
        cell
    }
}
