//! Which value registers machine code keeps unboxed, as words, and the copying between those and the frame's values.
//!
//! To unbox a register is to speculate that its values are small enough for the [`WordLayout`] of its type. A *guard*
//! tests that wherever a value comes in from the interpreter. If a guard fails, the run is *deoptimised*: the live
//! values are boxed again, and the interpreter goes on from there.

use std::collections::BTreeSet;

use crate::exec::vm::dataflow::live_registers;
use crate::exec::vm::index::{IntReg, ValueReg};
use crate::exec::vm::operands::{Accesses, Operands};
use crate::exec::vm::words::{WordLayout, Words};
use crate::exec::vm::{Code, Frame};
use crate::lang::value::Value;

/// A value register that is unboxed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Unboxed {
    pub register: ValueReg,
    pub words: Words,
    /// Whether any instruction writes the register. If none does, the boxed value in the frame never goes stale.
    pub is_written: bool,
}

impl Unboxed {
    pub fn layout(self) -> WordLayout {
        self.words.layout
    }

    /// The guard: copies the frame's value to the words. Returns false if the value does not have their layout.
    #[inline(always)]
    fn try_unbox(&self, frame: &mut Frame) -> bool {
        self.words.unbox(&frame.values[self.register], &mut frame.ints)
    }

    /// Brings the frame's value up to date with the words.
    #[inline(always)]
    fn rebox(&self, frame: &mut Frame) {
        if self.is_written {
            frame.values[self.register] = self.words.boxed(&frame.ints);
        }
    }
}

/// An unboxed register has met a value that does not have its layout.
#[derive(Clone, Copy)]
pub(super) struct FailedGuard(pub ValueReg);

/// The unboxed registers that matter at one instruction. Constants are left out: their words are immediates.
struct UnboxedAt {
    /// Those that are live on entry to the instruction.
    live: Vec<Unboxed>,
    read: Vec<Unboxed>,
    written: Vec<Unboxed>,
}

/// The unboxing of one translation.
pub(super) struct Unboxing {
    /// By value register.
    registers: Vec<Option<Unboxed>>,
    /// By instruction.
    at: Vec<UnboxedAt>,
}

/// How a translation uses the integer registers, the words of unboxed values among them.
pub(super) struct IntUsage {
    /// By instruction.
    pub accesses: Vec<Accesses<IntReg>>,
    /// By instruction: the registers that are live on entry to it.
    pub live: Vec<BTreeSet<IntReg>>,
    /// The registers that are not constants.
    pub variables: BTreeSet<IntReg>,
    /// The bank at the start of a run, with the words of the constant values filled in.
    pub initial: Box<[i64]>,
}

impl Unboxing {
    /// Unboxes each register that has words, unless it `must_stay_boxed` or its value in `frame` would fail the guard.
    pub fn plan(frame: &Frame, must_stay_boxed: impl Fn(ValueReg) -> bool) -> (Unboxing, IntUsage) {
        let code: &Code = &frame.code;
        let operands: Vec<Operands> = (0..code.instrs.len()).map(|pc| Operands::of(code, pc)).collect();
        let written: BTreeSet<ValueReg> = operands.iter().flat_map(|of| &of.values.written).copied().collect();

        let mut initial: Box<[i64]> = code.ints.clone().into();
        let mut registers = vec![None; code.values.len()];
        for (index, &words) in code.words.iter().enumerate() {
            let register = ValueReg::new(index);
            if let Some(words) = words
                && !must_stay_boxed(register)
                && words.unbox(&frame.values[register], &mut initial)
            {
                registers[index] = Some(Unboxed { register, words, is_written: written.contains(&register) });
            }
        }

        let is_variable = |unboxed: &Unboxed| unboxed.is_written || unboxed.register.index() < code.value_params;
        let variables_among = |candidates: &[ValueReg]| -> Vec<Unboxed> {
            candidates.iter().filter_map(|register| registers[register.index()]).filter(is_variable).collect()
        };
        let mut at = Vec::new();
        let mut accesses = Vec::new();
        for Operands { mut ints, values } in operands {
            let read = variables_among(&values.read);
            let written = variables_among(&values.written);
            ints.read.extend(words_of(&read));
            ints.written.extend(words_of(&written));
            accesses.push(ints);
            at.push(UnboxedAt { live: Vec::new(), read, written });
        }

        let live = live_registers(code, &accesses);
        let unboxed_variables: Vec<Unboxed> = registers.iter().flatten().copied().filter(is_variable).collect();
        for (at, live) in at.iter_mut().zip(&live) {
            at.live = unboxed_variables.iter().copied().filter(|unboxed| live.contains(&unboxed.words.first)).collect();
        }

        let mut variables: BTreeSet<IntReg> = (0..code.int_params).map(IntReg::new).collect();
        variables.extend(accesses.iter().flat_map(|ints| &ints.written));
        variables.extend(words_of(&unboxed_variables));
        (Unboxing { registers, at }, IntUsage { accesses, live, variables, initial })
    }

    pub fn get(&self, register: ValueReg) -> Option<Unboxed> {
        self.registers[register.index()]
    }

    /// Unboxes the live values, so that machine code can take `frame` over. After a failure the interpreter still can.
    #[inline(always)]
    pub fn enter(&self, frame: &mut Frame) -> Result<(), FailedGuard> {
        for unboxed in &self.at[frame.pc].live {
            if !unboxed.try_unbox(frame) {
                return Err(FailedGuard(unboxed.register));
            }
            // Machine code reads the items of a list that it never writes from the frame, as those of a `Short`.
            if !unboxed.is_written
                && unboxed.layout() == WordLayout::Short
                && !matches!(frame.values[unboxed.register], Value::Short(_))
            {
                frame.values[unboxed.register] = unboxed.words.boxed(&frame.ints);
            }
        }
        Ok(())
    }

    /// Boxes the live values, so that the interpreter can take `frame` over.
    #[inline(always)]
    pub fn leave(&self, frame: &mut Frame) {
        for unboxed in &self.at[frame.pc].live {
            unboxed.rebox(frame);
        }
    }

    /// Boxes the values that the next instruction reads, so that the interpreter can do that one.
    #[inline(always)]
    pub fn before_step(&self, frame: &mut Frame) {
        for unboxed in &self.at[frame.pc].read {
            unboxed.rebox(frame);
        }
    }

    /// Unboxes the values that the interpreter has written for the instruction at `pc`. If the guard fails for one that
    /// is live, deoptimises: the frame is then ready for the interpreter.
    #[inline(always)]
    pub fn after_step(&self, pc: usize, frame: &mut Frame) -> Result<(), FailedGuard> {
        let written = &self.at[pc].written;
        let live = &self.at[frame.pc].live;
        for unboxed in written {
            if !unboxed.try_unbox(frame) && live.contains(unboxed) {
                // What the interpreter has just written is already right in the frame.
                for other in live.iter().filter(|other| !written.contains(other)) {
                    other.rebox(frame);
                }
                return Err(FailedGuard(unboxed.register));
            }
        }
        Ok(())
    }
}

fn words_of(registers: &[Unboxed]) -> impl Iterator<Item = IntReg> {
    registers.iter().flat_map(|unboxed| unboxed.words.registers())
}
