//! Which integer registers each instruction reads and writes, and which hold something that is still needed.

use std::collections::BTreeSet;

use super::code::{Action, Code, Instr, Reg};

impl Code {
    /// The integer registers that the instruction at `pc` may read, and those that it may write.
    pub fn touched(&self, pc: usize) -> (Vec<Reg>, Vec<Reg>) {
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
            Forced { a } | BoxInt { a, .. } | PushInt { a, .. } | AddInt { a, .. } | MoveInt { a } => (vec![a], vec![]),
            NextInt { d, cursor, .. } => (vec![cursor], vec![d, cursor]),
            NextPair { d, cursor, .. } => (vec![cursor], vec![d, d + 1, cursor]),
            NextValue { cursor, .. } | NextComponent { cursor, .. } => (vec![cursor], vec![cursor]),
            UnboxInt { d, .. } | Len { d, .. } => (vec![], vec![d]),
            UnboxPair { d, .. } => (vec![], vec![d, d + 1]),
            Site { site } => {
                let site = &self.sites[site as usize];
                (
                    site.ints.clone(),
                    matches!(site.action, Action::AskInts(..) | Action::Natural(_))
                        .then_some(site.result)
                        .into_iter()
                        .collect(),
                )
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
            Instr::Forced { a } => (1..self.instrs.len())
                .filter(|&back| matches!(self.instrs[back - 1], Instr::Force { d, .. } if d == a))
                .collect(),
            _ => target.into_iter().chain([pc + 1]).collect(),
        }
    }

    /// For each instruction, the registers whose values it or a later one may read.
    pub fn live(&self) -> Vec<BTreeSet<Reg>> {
        let facts: Vec<_> = (0..self.instrs.len()).map(|pc| (self.touched(pc), self.successors(pc))).collect();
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
