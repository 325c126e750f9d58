//! Jumps, counted loops and arithmetic. Each method says whether the instruction was one of its own.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value as Word};

use super::FAILED;
use super::translate::Translator;
use crate::exec::vm::bounds::{combine, fits};
use crate::exec::vm::code::{Code, Instr, Reg};
use crate::lang::builtin::{Arith, Unary};

/// How many rounds of a tight loop are paid for at once.
const STRIP: i64 = 1 << 11;

/// The counters of the loops that do nothing but look moves up in a grid. There, to count fuel would be much of the work.
pub(super) fn tight_loops(code: &Code) -> impl Iterator<Item = Reg> + '_ {
    code.instrs.iter().enumerate().filter_map(|(pc, &instr)| {
        let (Instr::CountUp { d, to, .. } | Instr::CountDown { d, to, .. }) = instr else { return None };
        let is_move = |at: usize| {
            matches!(code.instrs[at], Instr::MoveInt { .. } | Instr::MovePair { .. } | Instr::SplitInt { .. })
        };
        let is_simple =
            |at: usize| code.touched_values(at).0.is_empty() && code.successors(at).iter().all(|&next| next > at);
        ((to as usize..pc).any(is_move) && (to as usize..pc).all(is_simple)).then_some(d)
    })
}

impl Translator<'_> {
    /// Moves the counter `d` one `step` toward its `last` value and jumps, or falls through.
    fn count(&mut self, d: Reg, last: Reg, step: i64, to: u32) {
        let before = if step == 1 { IntCC::SignedLessThan } else { IntCC::SignedGreaterThan };
        let (counter, last, strip) = (self.get(d), self.get(last), self.strips.get(&d).copied());
        let after = self.f.ins().iadd_imm_s(counter, step);
        // Counting down is counting the complement up.
        let rising = if step == 1 { counter } else { self.f.ins().bnot(counter) };
        if let Some(strip) = strip {
            let (end, next_strip) = (self.f.use_var(strip), self.f.create_block());
            let is_within = self.f.ins().icmp(IntCC::SignedLessThan, rising, end);
            self.unless(is_within, next_strip);
            self.set(d, after);
            self.f.def_var(strip, end);
            self.go(to as usize);
            self.f.switch_to_block(next_strip);
        }
        let has_more = self.f.ins().icmp(before, counter, last);
        self.unless(has_more, self.blocks[self.pc + 1]);
        self.set(d, after);
        let Some(strip) = strip else { return self.repeat(to) };
        let (left, most) = (
            if step == 1 { self.f.ins().isub(last, counter) } else { self.f.ins().isub(counter, last) },
            self.number(STRIP),
        );
        let rounds = self.f.ins().umin(left, most);
        let end = self.f.ins().iadd(rising, rounds);
        self.f.def_var(strip, end);
        self.repeat_for(to, rounds);
    }

    pub(super) fn control(&mut self, instr: Instr) -> bool {
        let next = self.blocks[self.pc + 1];
        let (condition, a, b, to) = match instr {
            Instr::JumpEqual { a, b, to } => (IntCC::Equal, a, b, to),
            Instr::JumpUnequal { a, b, to } => (IntCC::NotEqual, a, b, to),
            Instr::JumpLess { a, b, to } => (IntCC::SignedLessThan, a, b, to),
            Instr::JumpAtMost { a, b, to } => (IntCC::SignedLessThanOrEqual, a, b, to),
            Instr::CountUp { d, a, to } | Instr::CountDown { d, a, to } => {
                self.count(d, a, if matches!(instr, Instr::CountUp { .. }) { 1 } else { -1 }, to);
                return true;
            }
            Instr::Jump { to } => {
                self.go(to as usize);
                return true;
            }
            Instr::Force { d, a, to } => {
                let known = self.get(a);
                let is_unknown = self.test(IntCC::Equal, known, 0);
                self.unless(is_unknown, next);
                let back = self.number(self.pc as i64 + 1);
                self.set(d, back);
                self.go(to as usize);
                return true;
            }
            Instr::Forced { a } => {
                let back = self.get(a);
                self.dispatch(back);
                return true;
            }
            _ => return false,
        };
        let (left, right) = (self.get(a), self.get(b));
        let holds = self.f.ins().icmp(condition, left, right);
        self.unless(holds, next);
        self.go(to as usize);
        true
    }

    pub(super) fn scalar(&mut self, instr: Instr) -> bool {
        let (d, result) = match instr {
            Instr::Copy { d, a } => (d, self.get(a)),
            Instr::Add { d, a, b } => (d, self.arith(Arith::Add, a, b)),
            Instr::Subtract { d, a, b } => (d, self.arith(Arith::Subtract, a, b)),
            Instr::Multiply { d, a, b } => (d, self.arith(Arith::Multiply, a, b)),
            Instr::Min { d, a, b } => (d, self.arith(Arith::Min, a, b)),
            Instr::Max { d, a, b } => (d, self.arith(Arith::Max, a, b)),
            Instr::Arith { op, d, a, b } => (d, self.arith(op, a, b)),
            Instr::Unary { op, d, a } => (d, self.unary(op, a)),
            _ => return false,
        };
        self.set(d, result);
        self.done()
    }

    fn checked(&mut self, (result, overflowed): (Word, Word)) -> Word {
        self.require_that(IntCC::Equal, overflowed, 0);
        result
    }

    /// Calls one of the pure helpers, which take the operation first.
    fn pure(&mut self, helper: *const (), op: i64, a: Word, b: Word) -> Word {
        let (helper, op) = (self.number(helper as i64), self.number(op));
        let call = self.f.ins().call_indirect(self.signatures[1], helper, &[op, a, b]);
        let result = self.f.inst_results(call)[0];
        self.require_that(IntCC::NotEqual, result, FAILED);
        result
    }

    fn arith(&mut self, op: Arith, a: Reg, b: Reg) -> Word {
        let is_safe = combine(op, self.bounds[a as usize], self.bounds[b as usize]).is_some_and(fits);
        let (a, b) = (self.get(a), self.get(b));
        match op {
            Arith::Add if is_safe => self.f.ins().iadd(a, b),
            Arith::Subtract if is_safe => self.f.ins().isub(a, b),
            Arith::Multiply if is_safe => self.f.ins().imul(a, b),
            Arith::Add | Arith::Subtract | Arith::Multiply => {
                let pair = match op {
                    Arith::Add => self.f.ins().sadd_overflow(a, b),
                    Arith::Subtract => self.f.ins().ssub_overflow(a, b),
                    _ => self.f.ins().smul_overflow(a, b),
                };
                self.checked(pair)
            }
            Arith::Divide | Arith::Remainder => {
                // The floor of a negative quotient is the complement of that of the complement.
                self.require_that(IntCC::SignedGreaterThan, b, 0);
                let sign = self.f.ins().sshr_imm_s(a, 63);
                let natural = self.f.ins().bxor(a, sign);
                let quotient = self.f.ins().udiv(natural, b);
                let quotient = self.f.ins().bxor(quotient, sign);
                let whole = self.f.ins().imul(quotient, b);
                if op == Arith::Divide { quotient } else { self.f.ins().isub(a, whole) }
            }
            Arith::ShiftRight => {
                self.require_that(IntCC::UnsignedLessThan, b, 64);
                self.f.ins().sshr(a, b)
            }
            Arith::ShiftLeft => {
                self.require_that(IntCC::UnsignedLessThan, b, 64);
                let shifted = self.f.ins().ishl(a, b);
                let back = self.f.ins().sshr(shifted, b);
                let is_exact = self.f.ins().icmp(IntCC::Equal, back, a);
                self.require(is_exact);
                shifted
            }
            Arith::And => self.f.ins().band(a, b),
            Arith::Or => self.f.ins().bor(a, b),
            Arith::Xor => self.f.ins().bxor(a, b),
            Arith::Min => self.f.ins().smin(a, b),
            Arith::Max => self.f.ins().smax(a, b),
            Arith::Power | Arith::Gcd | Arith::Lcm | Arith::NimMultiply => {
                self.pure(super::arith as *const (), op as i64, a, b)
            }
        }
    }

    fn unary(&mut self, op: Unary, a: Reg) -> Word {
        let a = self.get(a);
        if !matches!(op, Unary::Negate | Unary::Abs | Unary::Popcount) {
            return self.pure(super::unary as *const (), op as i64, a, a);
        }
        self.require_that(IntCC::NotEqual, a, i64::MIN);
        let size = self.f.ins().iabs(a);
        match op {
            Unary::Negate => self.f.ins().ineg(a),
            Unary::Abs => size,
            _ => self.f.ins().popcnt(size),
        }
    }
}
