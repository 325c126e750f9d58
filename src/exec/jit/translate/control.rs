//! Translates jumps, counted loops and the subroutines of deferred values.
//!
//! In a loop that does nothing but look options up in the grid, counting fuel would be much of the work. Such a loop is
//! *strip-mined*: it pays for a strip of rounds at once, and within the strip a round tests only for the strip's end.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;

use super::translator::Translator;
use crate::exec::vm::Code;
use crate::exec::vm::bytecode::{Action, Emission};
use crate::exec::vm::dataflow::successors;
use crate::exec::vm::index::{IntReg, Target};
use crate::exec::vm::instr::Instr;
use crate::exec::vm::operands::Operands;

/// The most rounds that a strip has.
const STRIP_ROUNDS: i64 = 1 << 11;

#[derive(Clone, Copy)]
pub(super) enum Direction {
    Up,
    Down,
}

/// Whether a loop with this `body` looks an option up in the grid, reads no value, and has no loop inside it.
fn is_worth_strip_mining(code: &Code, body: std::ops::Range<usize>) -> bool {
    let is_look_up = |instr: &Instr| {
        let emits = matches!(*instr, Instr::Site { site } if matches!(code.site(site).action, Action::Emit(_)));
        emits && code.emission == Emission::Direct
            || matches!(instr, Instr::MoveInt { .. } | Instr::MovePair { .. } | Instr::SplitInt { .. })
    };
    let is_simple =
        |pc: usize| Operands::of(code, pc).values.read.is_empty() && successors(code, pc).iter().all(|&next| next > pc);
    body.clone().any(|pc| is_look_up(&code.instrs[pc])) && body.into_iter().all(is_simple)
}

impl Translator<'_> {
    /// Chooses the loops to strip-mine, and gives each a variable for the end of its strip.
    pub(super) fn declare_strips(&mut self) {
        for (pc, &instr) in self.code.instrs.iter().enumerate() {
            if let Instr::CountUp { d, to, .. } | Instr::CountDown { d, to, .. } = instr
                && is_worth_strip_mining(self.code, to.index()..pc)
            {
                self.strip_ends.insert(d, self.builder.declare_var(I64));
            }
        }
    }

    pub(super) fn jump_if(&mut self, condition: IntCC, a: IntReg, b: IntReg, to: Target) {
        let left = self.get(a);
        let right = self.get(b);
        let holds = self.builder.ins().icmp(condition, left, right);
        self.fall_through_unless(holds);
        self.jump(to.index());
    }

    /// Moves the counter `d` one step toward its `last` value and jumps, or falls through if it is there.
    pub(super) fn count(&mut self, direction: Direction, d: IntReg, last: IntReg, to: Target) {
        let (step, is_before) = match direction {
            Direction::Up => (1, IntCC::SignedLessThan),
            Direction::Down => (-1, IntCC::SignedGreaterThan),
        };
        let counter = self.get(d);
        let last = self.get(last);
        let stepped = self.builder.ins().iadd_imm_s(counter, step);
        // Strips are measured on a number that rises: counting down is counting the complement up.
        let rising = match direction {
            Direction::Up => counter,
            Direction::Down => self.builder.ins().bnot(counter),
        };

        let strip_end = self.strip_ends.get(&d).copied();
        if let Some(strip_end) = strip_end {
            let end = self.builder.use_var(strip_end);
            let after_strip = self.builder.create_block();
            let is_within_strip = self.builder.ins().icmp(IntCC::SignedLessThan, rising, end);
            // The step is taken before the branch, so that a round within a strip ends in one jump.
            self.set(d, stepped);
            // Setting the counter has ended the strip, but this step stays within it.
            self.builder.def_var(strip_end, end);
            self.builder.ins().brif(is_within_strip, self.blocks[to.index()], &[], after_strip, &[]);
            self.builder.switch_to_block(after_strip);
            self.set(d, counter);
        }

        let has_more = self.builder.ins().icmp(is_before, counter, last);
        self.fall_through_unless(has_more);
        self.set(d, stepped);
        let Some(strip_end) = strip_end else { return self.repeat(to) };

        let rounds_left = match direction {
            Direction::Up => self.builder.ins().isub(last, counter),
            Direction::Down => self.builder.ins().isub(counter, last),
        };
        let most_rounds = self.number(STRIP_ROUNDS);
        let rounds = self.builder.ins().umin(rounds_left, most_rounds);
        let end = self.builder.ins().iadd(rising, rounds);
        self.builder.def_var(strip_end, end);
        self.repeat_paying(to, rounds);
    }

    pub(super) fn force(&mut self, return_address: IntReg, has_run: IntReg, subroutine: Target) {
        let has_run = self.get(has_run);
        let must_run = self.test(IntCC::Equal, has_run, 0);
        self.fall_through_unless(must_run);
        let next = self.number(self.pc as i64 + 1);
        self.set(return_address, next);
        self.jump(subroutine.index());
    }

    pub(super) fn forced(&mut self, return_address: IntReg) {
        let next = self.get(return_address);
        self.jump_to_successor(next);
    }
}
