//! Translates integer arithmetic. Overflow and every other error take the slow path.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{InstBuilder, Value as Word};

use super::translator::Translator;
use crate::exec::jit::context::FAILED;
use crate::exec::jit::helpers;
use crate::exec::vm::index::IntReg;
use crate::lang::builtin::{Arith, Unary};

const WORD_BITS: i64 = i64::BITS as i64;
/// Below this, no square root in floating point is rounded up to the next integer.
const EXACT_ROOTS: i64 = 1 << 52;

impl Translator<'_> {
    pub(super) fn copy(&mut self, d: IntReg, a: IntReg) {
        let word = self.get(a);
        self.set(d, word);
    }

    pub(super) fn arith(&mut self, op: Arith, d: IntReg, a: IntReg, b: IntReg) {
        if op == Arith::Power && self.code.constant_ints.contains(&b) && self.code.ints[b.index()] == 2 {
            return self.arith(Arith::Multiply, d, a, a);
        }
        let cannot_overflow = self.bounds.cannot_overflow(op, a, b);
        let a = self.get(a);
        let b = self.get(b);
        let result = match op {
            Arith::Add if cannot_overflow => self.builder.ins().iadd(a, b),
            Arith::Subtract if cannot_overflow => self.builder.ins().isub(a, b),
            Arith::Multiply if cannot_overflow => self.builder.ins().imul(a, b),
            Arith::Add => {
                let sum = self.builder.ins().sadd_overflow(a, b);
                self.require_no_overflow(sum)
            }
            Arith::Subtract => {
                let difference = self.builder.ins().ssub_overflow(a, b);
                self.require_no_overflow(difference)
            }
            Arith::Multiply => {
                let product = self.builder.ins().smul_overflow(a, b);
                self.require_no_overflow(product)
            }
            Arith::Divide => self.floor_quotient(a, b),
            Arith::Remainder => {
                let quotient = self.floor_quotient(a, b);
                let multiple = self.builder.ins().imul(quotient, b);
                self.builder.ins().isub(a, multiple)
            }
            Arith::ShiftRight => {
                self.require_that(IntCC::UnsignedLessThan, b, WORD_BITS);
                self.builder.ins().sshr(a, b)
            }
            Arith::ShiftLeft => {
                self.require_that(IntCC::UnsignedLessThan, b, WORD_BITS);
                let shifted = self.builder.ins().ishl(a, b);
                let shifted_back = self.builder.ins().sshr(shifted, b);
                let is_exact = self.builder.ins().icmp(IntCC::Equal, shifted_back, a);
                self.require(is_exact);
                shifted
            }
            Arith::And => self.builder.ins().band(a, b),
            Arith::Or => self.builder.ins().bor(a, b),
            Arith::Xor => self.builder.ins().bxor(a, b),
            Arith::Min => self.builder.ins().smin(a, b),
            Arith::Max => self.builder.ins().smax(a, b),
            Arith::Power | Arith::Gcd | Arith::Lcm | Arith::NimMultiply => {
                self.by_helper(helpers::arith as *const (), op as i64, a, b)
            }
        };
        self.set(d, result);
    }

    pub(super) fn unary(&mut self, op: Unary, d: IntReg, a: IntReg) {
        let a = self.get(a);
        let result = match op {
            Unary::Negate => {
                self.require_that(IntCC::NotEqual, a, i64::MIN);
                self.builder.ins().ineg(a)
            }
            Unary::Abs => self.magnitude(a),
            Unary::Popcount => {
                let magnitude = self.magnitude(a);
                self.builder.ins().popcnt(magnitude)
            }
            Unary::Isqrt => {
                self.require_that(IntCC::UnsignedLessThan, a, EXACT_ROOTS);
                let real = self.builder.ins().fcvt_from_sint(F64, a);
                let root = self.builder.ins().sqrt(real);
                self.builder.ins().fcvt_to_sint_sat(I64, root)
            }
            Unary::BitLength => {
                let magnitude = self.magnitude(a);
                let leading_zeros = self.builder.ins().clz(magnitude);
                let all = self.number(WORD_BITS);
                self.builder.ins().isub(all, leading_zeros)
            }
            Unary::TrailingZeros => {
                self.require(a);
                self.builder.ins().ctz(a)
            }
            Unary::Zigzag => {
                let (doubled, sign) =
                    (self.builder.ins().ishl_imm_s(a, 1), self.builder.ins().sshr_imm_s(a, WORD_BITS - 1));
                self.builder.ins().bxor(doubled, sign)
            }
            Unary::Unzigzag => {
                let (halved, is_odd) = (self.builder.ins().ushr_imm_s(a, 1), self.builder.ins().band_imm_s(a, 1));
                let sign = self.builder.ins().ineg(is_odd);
                self.builder.ins().bxor(halved, sign)
            }
            Unary::Sign => {
                let (least, greatest) = (self.number(-1), self.number(1));
                let at_most_one = self.builder.ins().smin(a, greatest);
                self.builder.ins().smax(at_most_one, least)
            }
            Unary::IsSquare | Unary::IsPrime => self.by_helper(helpers::unary as *const (), op as i64, a, a),
        };
        self.set(d, result);
    }

    fn require_no_overflow(&mut self, (result, has_overflowed): (Word, Word)) -> Word {
        self.require_that(IntCC::Equal, has_overflowed, 0);
        result
    }

    /// `a / b` rounded down, for a positive `b`.
    fn floor_quotient(&mut self, a: Word, b: Word) -> Word {
        self.require_that(IntCC::SignedGreaterThan, b, 0);
        // For a negative `a` the quotient is `!(!a / b)`. An xor with the sign does that with no branch.
        let sign = self.builder.ins().sshr_imm_s(a, WORD_BITS - 1);
        let natural = self.builder.ins().bxor(a, sign);
        let quotient = self.builder.ins().udiv(natural, b);
        self.builder.ins().bxor(quotient, sign)
    }

    fn magnitude(&mut self, a: Word) -> Word {
        self.require_that(IntCC::NotEqual, a, i64::MIN);
        self.builder.ins().iabs(a)
    }

    /// Calls [`helpers::arith`] or [`helpers::unary`], with the discriminant of an operation as `op`.
    fn by_helper(&mut self, helper: *const (), op: i64, a: Word, b: Word) -> Word {
        let helper = self.number(helper as i64);
        let op = self.number(op);
        let result = self.call_pure(helper, [op, a, b]);
        self.require_that(IntCC::NotEqual, result, FAILED);
        result
    }
}
