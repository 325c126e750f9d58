//! Bounds on the integer registers, which show where arithmetic cannot overflow.

use super::code::{Code, Instr};
use crate::lang::builtin::{Arith, Unary};

/// The least and the greatest value, which need not fit 64 bits.
pub(crate) type Bounds = (i128, i128);

const ANY: Bounds = (i64::MIN as i128, i64::MAX as i128);
/// A register that is still growing after this many passes is given up on.
const PATIENCE: usize = 6;

/// Bounds on the exact result of `op`, if there are simple ones.
pub(crate) fn combine(op: Arith, (a, b): Bounds, (c, d): Bounds) -> Option<Bounds> {
    let corners = [a * c, a * d, b * c, b * d];
    match op {
        Arith::Add => Some((a + c, b + d)),
        Arith::Subtract => Some((a - d, b - c)),
        Arith::Multiply => corners.into_iter().min().zip(corners.into_iter().max()),
        Arith::Min => Some((a.min(c), b.min(d))),
        Arith::Max => Some((a.max(c), b.max(d))),
        Arith::Divide if c > 0 => Some((a.min(0), b.max(0))),
        Arith::Remainder if c > 0 => Some((0, d)),
        Arith::ShiftRight => Some((a.min(0), b.max(0))),
        _ => None,
    }
}

pub(crate) fn fits(bounds: Bounds) -> bool {
    bounds.0 >= ANY.0 && bounds.1 <= ANY.1
}

impl Code {
    /// For each integer register, bounds that hold throughout a run from the start with scalar parameters in `params`.
    pub fn bounds(&self, params: Bounds) -> Vec<Bounds> {
        let mut bounds: Vec<Bounds> = self.ints.iter().map(|&start| (start.into(), start.into())).collect();
        let mut scalars = Vec::new();
        self.params.iter().for_each(|param| param.flatten(&mut scalars, &mut vec![]));
        scalars.iter().for_each(|&register| bounds[register as usize] = params);
        for pass in 0.. {
            let mut changed = false;
            for pc in 0..self.instrs.len() {
                let result = self.result_bounds(pc, &bounds).filter(|&result| fits(result)).unwrap_or(ANY);
                for register in self.touched_ints(pc).1 {
                    let old = bounds[register as usize];
                    if result.0 < old.0 || result.1 > old.1 {
                        bounds[register as usize] =
                            if pass < PATIENCE { (old.0.min(result.0), old.1.max(result.1)) } else { ANY };
                        changed = true;
                    }
                }
            }
            if !changed {
                break;
            }
        }
        bounds
    }

    fn result_bounds(&self, pc: usize, bounds: &[Bounds]) -> Option<Bounds> {
        let of = |register: u32| bounds[register as usize];
        match self.instrs[pc] {
            // A counter only ever moves toward its end.
            Instr::Copy { a, .. } | Instr::CountUp { a, .. } | Instr::CountDown { a, .. } => Some(of(a)),
            Instr::Add { a, b, .. } => combine(Arith::Add, of(a), of(b)),
            Instr::Subtract { a, b, .. } => combine(Arith::Subtract, of(a), of(b)),
            Instr::Multiply { a, b, .. } => combine(Arith::Multiply, of(a), of(b)),
            Instr::Min { a, b, .. } => combine(Arith::Min, of(a), of(b)),
            Instr::Max { a, b, .. } => combine(Arith::Max, of(a), of(b)),
            Instr::Arith { op, a, b, .. } => combine(op, of(a), of(b)),
            Instr::Unary { op: Unary::Isqrt, a, .. } => Some((0, of(a).1.max(0).isqrt())),
            Instr::Len { .. } => Some((0, ANY.1)),
            _ => None,
        }
    }
}
