//! Which registers each instruction reads and writes, and which hold something that is still needed.

use std::collections::BTreeSet;

use super::code::{Action, Code, Instr, Reg};
use super::lanes::Lane;

/// The registers that an instruction may read, and those that it may write.
pub(crate) type Touched = (Vec<Reg>, Vec<Reg>);

impl Code {
    pub fn touched_ints(&self, pc: usize) -> Touched {
        use Instr::*;
        match self.instrs[pc] {
            Add { d, a, b } | Subtract { d, a, b } | Multiply { d, a, b } | Min { d, a, b } | Max { d, a, b } => {
                (vec![a, b], vec![d])
            }
            Arith { d, a, b, .. } | HasPair { d, a, b, .. } => (vec![a, b], vec![d]),
            Copy { d, a } | Unary { d, a, .. } | IndexInt { d, a, .. } | HasInt { d, a, .. } => (vec![a], vec![d]),
            CountUp { d, a, .. } | CountDown { d, a, .. } | Force { d, a, .. } => (vec![d, a], vec![d]),
            JumpEqual { a, b, .. } | JumpUnequal { a, b, .. } | JumpLess { a, b, .. } | JumpAtMost { a, b, .. } => {
                (vec![a, b], vec![])
            }
            BoxPair { a, b, .. } | AddPair { a, b, .. } | MovePair { a, b } | SplitInt { a, b } => (vec![a, b], vec![]),
            Forced { a }
            | BoxInt { a, .. }
            | PushInt { a, .. }
            | AddInt { a, .. }
            | MoveInt { a }
            | KeyNatural { a } => (vec![a], vec![]),
            NextInt { d, cursor, .. } => (vec![cursor], vec![d, cursor]),
            NextPair { d, cursor, .. } => (vec![cursor], vec![d, d + 1, cursor]),
            NextValue { cursor, .. } | NextComponent { cursor, .. } => (vec![cursor], vec![cursor]),
            UnboxInt { d, .. } | Len { d, .. } => (vec![], vec![d]),
            UnboxPair { d, .. } => (vec![], vec![d, d + 1]),
            Lanes { map, .. } => {
                let scalar = |lane: &Lane| if let Lane::Scalar(register) = *lane { Some(register) } else { None };
                (self.lanes[map as usize].nodes.iter().filter_map(scalar).collect(), vec![])
            }
            Site { site } => {
                let site = &self.sites[site as usize];
                (
                    site.ints.clone(),
                    matches!(site.action, Action::AskScalars(..) | Action::Natural(_))
                        .then_some(site.result)
                        .into_iter()
                        .collect(),
                )
            }
            _ => (vec![], vec![]),
        }
    }

    pub fn touched_values(&self, pc: usize) -> Touched {
        use Instr::*;
        match self.instrs[pc] {
            NextInt { x, .. } | NextPair { x, .. } | UnboxInt { x, .. } | UnboxPair { x, .. } | Len { x, .. } => {
                (vec![x], vec![])
            }
            IndexInt { x, .. }
            | HasInt { x, .. }
            | HasPair { x, .. }
            | KeyValue { x, .. }
            | Yield { x }
            | Return { x } => (vec![x], vec![]),
            NextValue { v, x, .. } | Components { v, x } | CopyValue { v, x } | Canonical { v, x } => {
                (vec![x], vec![v])
            }
            NextComponent { v, x, .. } => (vec![x], vec![v, x]),
            BoxInt { v, .. } | BoxPair { v, .. } => (vec![], vec![v]),
            Sets { v, x, y, .. } => (vec![x, y], vec![v]),
            PushInt { v, .. } | AddInt { v, .. } | AddPair { v, .. } | FinishSet { v } => (vec![v], vec![v]),
            PushValue { v, x } | AddValue { v, x } => (vec![v, x], vec![v]),
            Lanes { v, map, .. } => (vec![self.lanes[map as usize].list], vec![v]),
            Site { site } | Call { site } => {
                let site = &self.sites[site as usize];
                let gives_value = matches!(site.action, Action::Op(_) | Action::Call(_) | Action::Part(_));
                (site.values.clone(), gives_value.then_some(site.result).into_iter().collect())
            }
            _ => (vec![], vec![]),
        }
    }

    /// Where control may go after the instruction at `pc`. After a call or a yield it comes back to the next.
    pub fn successors(&self, pc: usize) -> Vec<usize> {
        let target = self.instrs[pc].clone().target_mut().map(|to| *to as usize);
        match self.instrs[pc] {
            Instr::Jump { to } => vec![to as usize],
            Instr::Done | Instr::Return { .. } => vec![],
            Instr::KeyValue { .. } | Instr::KeyNatural { .. } | Instr::KeyEnd => vec![self.instrs.len() - 1, pc + 1],
            Instr::Forced { a } => (1..self.instrs.len())
                .filter(|&back| matches!(self.instrs[back - 1], Instr::Force { d, .. } if d == a))
                .collect(),
            _ => target.into_iter().chain([pc + 1]).collect(),
        }
    }

    /// For each instruction, the registers whose values it or a later one may read.
    pub fn live(&self, touched: &[Touched]) -> Vec<BTreeSet<Reg>> {
        let facts: Vec<_> = touched.iter().zip((0..).map(|pc| self.successors(pc))).collect();
        let (mut live, mut changed) = (vec![BTreeSet::new(); facts.len()], true);
        while std::mem::take(&mut changed) {
            for (pc, ((read, written), successors)) in facts.iter().enumerate().rev() {
                let later =
                    successors.iter().flat_map(|&next| &live[next]).filter(|register| !written.contains(register));
                let own: BTreeSet<Reg> = later.chain(read).copied().collect();
                changed |= own.len() != std::mem::replace(&mut live[pc], own.clone()).len();
            }
        }
        live
    }
}
