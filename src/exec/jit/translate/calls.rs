//! Calls from machine code to the helpers: to interpret an instruction, to poll the budget, to ask a question, and to
//! compute what is too long to write out.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, StackSlotData, StackSlotKind, Value as Word};

use super::translator::{ContextField, MEMORY, Translator};
use crate::exec::jit::context::{BoardScratch, FUEL, RunContext};
use crate::exec::jit::helpers::BoardHelper;
use crate::exec::vm::bytecode::Site;
use crate::exec::vm::dataflow::successors;
use crate::exec::vm::index::{IntReg, Target};
use crate::exec::vm::operands::Operands;

/// Where the context has the address of each helper.
const STEP: usize = offset_of!(RunContext, step);
const POLL: usize = offset_of!(RunContext, poll);
const HAND_OVER: usize = offset_of!(RunContext, hand_over);
pub(super) const ASK: usize = offset_of!(RunContext, ask);
pub(super) const MARK_RUN: usize = offset_of!(RunContext, mark_run);

impl<'a> Translator<'a> {
    /// Has the interpreter do this instruction, which has no fast path.
    pub(super) fn interpret(&mut self) {
        let written = Operands::of(self.code, self.pc).values.written;
        let has_guard = written.iter().any(|&register| self.unboxed(register).is_ok());
        if has_guard {
            // If the guard fails, the interpreter finishes the run from here, and needs everything that is live.
            self.save_state(self.pc);
        } else {
            self.spill(&self.usage.accesses[self.pc].read);
        }
        let next = self.call_helper(STEP);
        self.resume_after_step(next);
    }

    /// Has the interpreter do this instruction, because a test on its fast path has failed.
    pub(super) fn interpret_on_slow_path(&mut self) {
        let next = self.call_rare_helper(STEP, self.pc);
        self.resume_after_step(next);
    }

    fn resume_after_step(&mut self, next: Word) {
        self.reload(&self.usage.accesses[self.pc].written);
        self.jump_to_successor(next);
    }

    /// Jumps to the successor of this instruction whose address is `next`.
    pub(super) fn jump_to_successor(&mut self, next: Word) {
        let successors = successors(self.code, self.pc);
        let Some((&last, others)) = successors.split_last() else {
            // This is the end of a subroutine that nothing calls.
            self.builder.ins().jump(self.failure, &[]);
            return;
        };
        for &other in others {
            let differs = self.test(IntCC::NotEqual, next, other as i64);
            self.continue_if(differs, self.blocks[other]);
        }
        self.jump(last);
    }

    /// Jumps back `to` the top of a loop, and pays for one round.
    pub(super) fn repeat(&mut self, to: Target) {
        let one = self.number(1);
        self.repeat_paying(to, one);
    }

    /// Jumps back `to` the top of a loop, and pays for so many `rounds`. If that uses up the fuel, polls on the way.
    pub(super) fn repeat_paying(&mut self, to: Target, rounds: Word) {
        let fuel = self.field(ContextField::Fuel);
        let fuel = self.builder.ins().isub(fuel, rounds);
        self.set_field(ContextField::Fuel, fuel);
        let polling = self.builder.create_block();
        let has_fuel = self.test(IntCC::SignedGreaterThan, fuel, 0);
        self.builder.set_cold_block(polling);
        self.builder.ins().brif(has_fuel, self.blocks[to.index()], &[], polling, &[]);

        self.builder.switch_to_block(polling);
        self.call_rare_helper(POLL, to.index());
        let full = self.number(FUEL);
        self.set_field(ContextField::Fuel, full);
        self.jump(to.index());
    }

    /// Has the helper at this `offset` of the context carry out a `site` on scalars. That costs a call, but no
    /// interpreter step.
    pub(super) fn on_scalars(&mut self, offset: usize, result: IntReg, site: &'a Site) {
        const WORD_BYTES: usize = size_of::<i64>();
        let bytes = WORD_BYTES * (1 + site.ints.len());
        let slot = StackSlotData::new(StackSlotKind::ExplicitSlot, bytes as u32, WORD_BYTES.ilog2() as u8);
        let slot = self.builder.create_sized_stack_slot(slot);
        let address = self.builder.ins().stack_addr(I64, slot, 0);
        let pc = self.number(self.pc as i64);
        self.builder.ins().store(MEMORY, pc, address, 0);
        for (place, &register) in (1..).zip(&site.ints) {
            let operand = self.get(register);
            self.builder.ins().store(MEMORY, operand, address, (WORD_BYTES * place) as i32);
        }
        let helper = self.builder.ins().load(I64, MEMORY, self.context, offset as i32);
        // The code, which has the site, outlives its translations.
        let site = self.number(std::ptr::from_ref(site) as i64);
        let answer = self.call_pure(helper, [self.context, site, address]);
        self.stop_if_failed(answer);
        self.set(result, answer);
    }

    /// Hands the batch to the host after this instruction, and ends the run if that has had enough options.
    pub(super) fn hand_over(&mut self) {
        let has_enough = self.call_rare_helper(HAND_OVER, self.pc + 1);
        let wants_more = self.test(IntCC::Equal, has_enough, 0);
        self.continue_if(wants_more, self.blocks[self.code.instrs.len() - 1]);
    }

    fn stop_if_failed(&mut self, result: Word) {
        let has_succeeded = self.test(IntCC::SignedGreaterThanOrEqual, result, 0);
        self.continue_if(has_succeeded, self.failure);
    }

    /// Calls the helper at this `offset` of the context for this instruction, and ends the run if it fails.
    fn call_helper(&mut self, offset: usize) -> Word {
        let helper = self.builder.ins().load(I64, MEMORY, self.context, offset as i32);
        let pc = self.number(self.pc as i64);
        let call = self.builder.ins().call_indirect(self.helper_signature, helper, &[self.context, pc]);
        let result = self.builder.inst_results(call)[0];
        self.stop_if_failed(result);
        result
    }

    /// As [`Translator::call_helper`], on a cold path. All that is live at `live_at` goes through the frame, so that no
    /// variable lives across the call, and the hot path does not have to keep any in a callee-saved register for it.
    fn call_rare_helper(&mut self, offset: usize, live_at: usize) -> Word {
        self.save_state(live_at);
        self.is_cold = true;
        let result = self.call_helper(offset);
        self.load_fields();
        self.reload(&self.usage.live[live_at]);
        result
    }

    /// Calls a helper of three words, whose address is `helper`.
    pub(super) fn call_pure(&mut self, helper: Word, args: [Word; 3]) -> Word {
        let call = self.builder.ins().call_indirect(self.pure_signature, helper, &args);
        self.builder.inst_results(call)[0]
    }

    /// Applies `helper` to the words of a board.
    pub(super) fn call_on_board(&mut self, helper: BoardHelper, [low, high]: [Word; 2]) -> [Word; 2] {
        let offset = offset_of!(RunContext, board) as i32;
        let helper = self.number(helper.function(self.code.board_frame) as *const () as i64);
        let scratch = self.builder.ins().iadd_imm_s(self.context, i64::from(offset));
        let result_low = self.call_pure(helper, [low, high, scratch]);
        let result_high =
            self.builder.ins().load(I64, MEMORY, self.context, offset + offset_of!(BoardScratch, high) as i32);
        [result_low, result_high]
    }
}
