//! Bounds on the integer registers, which show where arithmetic cannot overflow.
//!
//! This is interval analysis with widening. It ignores the order of the instructions: a register has one interval,
//! which covers its first value and everything that any instruction may write to it.

use super::code::Code;
use super::index::IntReg;
use super::instr::Instr;
use super::operands::Operands;
use crate::lang::builtin::{Arith, Unary};

/// An interval that is still growing after this many passes is widened to [`Interval::ANY`], so that the analysis ends.
const PASSES_BEFORE_WIDENING: usize = 6;

/// The integers from `min` to `max`, both included. They need not fit 64 bits.
#[derive(Clone, Copy)]
pub(crate) struct Interval {
    min: i128,
    max: i128,
}

impl Interval {
    /// Whatever a register can hold.
    pub const ANY: Interval = Interval::new(i64::MIN, i64::MAX);

    pub const fn new(min: i64, max: i64) -> Interval {
        Interval { min: min as i128, max: max as i128 }
    }

    fn contains(self, other: Interval) -> bool {
        self.min <= other.min && other.max <= self.max
    }

    fn hull(self, other: Interval) -> Interval {
        Interval { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Bounds on the exact result of `self op right`, if there are simple ones. Both operands fit 64 bits.
    fn apply(self, op: Arith, right: Interval) -> Option<Interval> {
        let left = self;
        let toward_zero = left.hull(Interval::new(0, 0));
        match op {
            Arith::Add => Some(Interval { min: left.min + right.min, max: left.max + right.max }),
            Arith::Subtract => Some(Interval { min: left.min - right.max, max: left.max - right.min }),
            Arith::Multiply => {
                let corners = [left.min * right.min, left.min * right.max, left.max * right.min, left.max * right.max];
                Some(Interval { min: corners.into_iter().min()?, max: corners.into_iter().max()? })
            }
            Arith::Min => Some(Interval { min: left.min.min(right.min), max: left.max.min(right.max) }),
            Arith::Max => Some(Interval { min: left.min.max(right.min), max: left.max.max(right.max) }),
            Arith::Divide if right.min > 0 => Some(toward_zero),
            Arith::Remainder if right.min > 0 => Some(Interval { min: 0, max: right.max }),
            Arith::ShiftRight => Some(toward_zero),
            _ => None,
        }
    }
}

/// An interval for each integer register of some code.
pub(crate) struct RegisterBounds(Vec<Interval>);

impl RegisterBounds {
    /// Bounds that hold throughout every run of `code` whose integer parameters are all within `params`.
    pub fn of(code: &Code, params: Interval) -> RegisterBounds {
        let mut bounds = RegisterBounds(code.ints.iter().map(|&start| Interval::new(start, start)).collect());
        bounds.0[..code.int_params].fill(params);
        for pass in 0.. {
            let mut has_grown = false;
            for (pc, &instr) in code.instrs.iter().enumerate() {
                let result = bounds.written_by(instr).unwrap_or(Interval::ANY);
                for register in Operands::of(code, pc).ints.written {
                    let interval = &mut bounds.0[register.index()];
                    if !interval.contains(result) {
                        *interval = if pass < PASSES_BEFORE_WIDENING { interval.hull(result) } else { Interval::ANY };
                        has_grown = true;
                    }
                }
            }
            if !has_grown {
                break;
            }
        }
        bounds
    }

    /// Whether the exact result of `a op b` is known to fit 64 bits.
    pub fn cannot_overflow(&self, op: Arith, a: IntReg, b: IntReg) -> bool {
        self.result(op, a, b).is_some()
    }

    fn get(&self, register: IntReg) -> Interval {
        self.0[register.index()]
    }

    /// Bounds on `a op b`, if there are any within 64 bits.
    fn result(&self, op: Arith, a: IntReg, b: IntReg) -> Option<Interval> {
        self.get(a).apply(op, self.get(b)).filter(|&result| Interval::ANY.contains(result))
    }

    /// Bounds on the integers that `instr` writes, if any are known.
    fn written_by(&self, instr: Instr) -> Option<Interval> {
        match instr {
            Instr::Copy { a, .. } => Some(self.get(a)),
            // A counter only moves toward its last value `a`, so it stays between that and where it started.
            Instr::CountUp { a, .. } | Instr::CountDown { a, .. } => Some(self.get(a)),
            Instr::Add { a, b, .. } => self.result(Arith::Add, a, b),
            Instr::Subtract { a, b, .. } => self.result(Arith::Subtract, a, b),
            Instr::Multiply { a, b, .. } => self.result(Arith::Multiply, a, b),
            Instr::Min { a, b, .. } => self.result(Arith::Min, a, b),
            Instr::Max { a, b, .. } => self.result(Arith::Max, a, b),
            Instr::Arith { op, a, b, .. } => self.result(op, a, b),
            Instr::Unary { op: Unary::Isqrt, a, .. } => Some(Interval { min: 0, max: self.get(a).max.max(0).isqrt() }),
            Instr::Len { .. } => Some(Interval::new(0, i64::MAX)),
            // These may write any integer.
            Instr::Unary { .. }
            | Instr::NextInt { .. }
            | Instr::NextPair { .. }
            | Instr::NextValue { .. }
            | Instr::NextComponent { .. }
            | Instr::Force { .. }
            | Instr::UnboxInt { .. }
            | Instr::UnboxPair { .. }
            | Instr::IndexInt { .. }
            | Instr::HasInt { .. }
            | Instr::HasPair { .. }
            | Instr::Site { .. } => None,
            // These write no integer.
            Instr::Jump { .. }
            | Instr::JumpEqual { .. }
            | Instr::JumpUnequal { .. }
            | Instr::JumpLess { .. }
            | Instr::JumpAtMost { .. }
            | Instr::Components { .. }
            | Instr::Forced { .. }
            | Instr::CopyValue { .. }
            | Instr::BoxInt { .. }
            | Instr::BoxPair { .. }
            | Instr::Sets { .. }
            | Instr::Canonical { .. }
            | Instr::CanonicalUpright { .. }
            | Instr::PushInt { .. }
            | Instr::PushValue { .. }
            | Instr::AddInt { .. }
            | Instr::AddPair { .. }
            | Instr::AddValue { .. }
            | Instr::FinishSet { .. }
            | Instr::MoveInt { .. }
            | Instr::MovePair { .. }
            | Instr::SplitInt { .. }
            | Instr::EndOption
            | Instr::KeyValue { .. }
            | Instr::KeyNatural { .. }
            | Instr::KeyEnd
            | Instr::Lanes { .. }
            | Instr::Call { .. }
            | Instr::Yield { .. }
            | Instr::Return { .. }
            | Instr::Done => None,
        }
    }
}
