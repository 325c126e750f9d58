//! Routes each instruction to the method that writes its fast path, or else to the interpreter.

use cranelift_codegen::ir::condcodes::IntCC;

use super::calls::ASK;
use super::control::Direction;
use super::translator::{FastPath, NoFastPath, Translator};
use crate::exec::jit::helpers::BoardHelper;
use crate::exec::vm::bytecode::{Action, Site};
use crate::exec::vm::instr::Instr;

use crate::lang::builtin::{Arith, Comparison, Op, SetOp};

impl<'a> Translator<'a> {
    /// Translates the instruction at `pc`.
    pub(super) fn instruction(&mut self, pc: usize) {
        self.pc = pc;
        self.is_cold = pc < self.cold_until;
        if self.is_cold {
            self.builder.set_cold_block(self.blocks[pc]);
        }
        self.builder.switch_to_block(self.blocks[pc]);
        match self.fast_path(self.code.instrs[pc]) {
            Ok(()) if self.has_ended_block() => {}
            Ok(()) => self.jump(pc + 1),
            Err(NoFastPath) => self.interpret(),
        }
        if let Some(slow_path) = self.slow_path.take() {
            self.builder.switch_to_block(slow_path);
            self.interpret_on_slow_path();
        }
    }

    /// Whether the current block already ends in a jump or a return.
    fn has_ended_block(&self) -> bool {
        let function = &self.builder.func;
        let last = self.builder.current_block().and_then(|block| function.layout.last_inst(block));
        last.is_some_and(|last| function.dfg.insts[last].opcode().is_terminator())
    }

    /// Writes the fast path of `instr`. One that does not end in a jump falls through to the next instruction.
    ///
    /// The methods with a `?` have a fast path only where their operands are unboxed.
    fn fast_path(&mut self, instr: Instr) -> FastPath {
        match instr {
            Instr::Copy { d, a } => self.copy(d, a),
            Instr::Add { d, a, b } => self.arith(Arith::Add, d, a, b),
            Instr::Subtract { d, a, b } => self.arith(Arith::Subtract, d, a, b),
            Instr::Multiply { d, a, b } => self.arith(Arith::Multiply, d, a, b),
            Instr::Min { d, a, b } => self.arith(Arith::Min, d, a, b),
            Instr::Max { d, a, b } => self.arith(Arith::Max, d, a, b),
            Instr::Arith { op, d, a, b } => self.arith(op, d, a, b),
            Instr::Unary { op, d, a } => self.unary(op, d, a),

            Instr::Jump { to } => self.jump(to.index()),
            Instr::JumpEqual { a, b, to } => self.jump_if(IntCC::Equal, a, b, to),
            Instr::JumpUnequal { a, b, to } => self.jump_if(IntCC::NotEqual, a, b, to),
            Instr::JumpLess { a, b, to } => self.jump_if(IntCC::SignedLessThan, a, b, to),
            Instr::JumpAtMost { a, b, to } => self.jump_if(IntCC::SignedLessThanOrEqual, a, b, to),
            Instr::CountUp { d, a, to } => self.count(Direction::Up, d, a, to),
            Instr::CountDown { d, a, to } => self.count(Direction::Down, d, a, to),
            Instr::NextInt { d, x, cursor, to } => self.next_int(d, x, cursor, to)?,
            Instr::NextPair { d, x, cursor, to } => self.next_cell(d, x, cursor, to)?,
            Instr::NextValue { v, x, cursor, to } => self.next_character(v, x, cursor, to)?,
            Instr::NextComponent { v, x, cursor: _, to } => self.next_component(v, x, to)?,
            // An unboxed board is small, so a loop over its components starts from a copy of it.
            Instr::Components { v, x } => self.copy_value(v, x)?,
            Instr::Force { d, a, to } => self.force(d, a, to),
            Instr::Forced { a } => self.forced(a),

            Instr::CopyValue { v, x } => self.copy_value(v, x)?,
            Instr::BoxInt { v, a } => self.box_int(v, a),
            Instr::BoxPair { v, a, b } => self.box_pair(v, a, b),
            Instr::UnboxInt { d, x } => self.unbox_int(d, x),
            Instr::UnboxPair { d, x } => self.unbox_pair(d, x),
            Instr::Len { d, x } => self.len(d, x)?,
            Instr::IndexInt { d, x, a } => self.index_list(d, x, a)?,
            Instr::HasInt { d, x, a } => self.has_int(d, x, a)?,
            Instr::HasPair { d, x, a, b } => self.has_cell(d, x, a, b)?,
            Instr::Sets { op, v, x, y } => self.combine_sets(op, v, x, y)?,
            Instr::Canonical { v, x } => self.canonical(BoardHelper::Canonical, v, x)?,
            Instr::CanonicalUpright { v, x } => self.canonical(BoardHelper::CanonicalUpright, v, x)?,
            Instr::PushInt { v, a } => self.push_int(v, a)?,
            Instr::AddInt { v, a } => self.add_int(v, a)?,
            Instr::AddPair { v, a, b } => self.add_cell(v, a, b)?,
            Instr::FinishSet { v } => self.finish_set(v)?,

            Instr::MoveInt { a } => self.mark_sum(&[&[a]]),
            Instr::MovePair { a, b } => self.mark_sum(&[&[a, b]]),
            Instr::SplitInt { a, b } => self.mark_sum(&[&[a], &[b]]),
            Instr::KeyValue { x, is_last } => self.add_states(&[], &[x], 1, is_last)?,
            Instr::KeyNatural { a } => self.key_natural(a),
            Instr::KeyEnd => self.key_end(),
            Instr::Lanes { v, map, to } => self.lanes(v, self.code.lane_map(map), to),

            Instr::Site { site } => self.site(self.code.site(site))?,
            Instr::Call { .. } | Instr::Yield { .. } | Instr::Return { .. } | Instr::Done => self.exit(),

            // These work on values that are never unboxed, or call the host.
            Instr::PushValue { .. } | Instr::AddValue { .. } | Instr::EndOption => {
                return Err(NoFastPath);
            }
        }
        Ok(())
    }

    fn site(&mut self, site: &'a Site) -> FastPath {
        match site.action {
            Action::AskScalars { result, .. } => self.on_scalars(ASK, result, site),
            Action::MarkRun { parts, result } => self.mark_run(parts, result, site),
            Action::Natural { result, .. } => self.is_natural(result, site.values[0])?,
            // Each of these asks whether a difference of its two operands is empty.
            Action::Op { op: Op::Subset, result } => {
                self.test_difference(SetOp::Difference, IntCC::Equal, result, &site.values)?
            }
            Action::Op { op: Op::Compare(Comparison::Equal), result } => {
                self.test_difference(SetOp::SymmetricDifference, IntCC::Equal, result, &site.values)?
            }
            Action::Op { op: Op::Compare(Comparison::NotEqual), result } => {
                self.test_difference(SetOp::SymmetricDifference, IntCC::NotEqual, result, &site.values)?
            }
            Action::Op { op: Op::Lists(op), result } => self.on_sequences(op, result, &site.values)?,
            Action::Op { op: Op::Compare(comparison), result } => {
                self.order_sequences(comparison, result, &site.values)?
            }
            Action::Recall { cache, found, ref results } => {
                self.recall(self.code.caches[cache], &site.ints, found, results)?
            }
            Action::Remember { cache } => self.remember(self.code.caches[cache], &site.ints, &site.values)?,
            Action::Emit(emit) => self.emit_site(emit, site)?,
            Action::Op { .. } | Action::Call { .. } | Action::Part { .. } => return Err(NoFastPath),
        }
        Ok(())
    }
}
