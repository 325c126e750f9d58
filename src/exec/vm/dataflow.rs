//! The control-flow graph of bytecode, and live-variable analysis on it.

use std::collections::BTreeSet;

use super::bytecode::Action;
use super::code::Code;
use super::index::IntReg;
use super::instr::Instr;
use super::operands::Accesses;

/// Where control may go after the instruction at `pc`. After a call or a yield it comes back to the next one.
pub(crate) fn successors(code: &Code, pc: usize) -> Vec<usize> {
    use Instr::*;
    let next = pc + 1;
    match code.instrs[pc] {
        Return { .. } | Done => vec![],
        Jump { to } => vec![to.index()],
        JumpEqual { to, .. }
        | JumpUnequal { to, .. }
        | JumpLess { to, .. }
        | JumpAtMost { to, .. }
        | CountUp { to, .. }
        | CountDown { to, .. }
        | NextInt { to, .. }
        | NextPair { to, .. }
        | NextValue { to, .. }
        | NextComponent { to, .. }
        | Force { to, .. }
        | Lanes { to, .. } => vec![to.index(), next],
        Forced { a } => {
            let follows_its_force = |&address: &usize| matches!(code.instrs[address - 1], Force { d, .. } if d == a);
            (1..code.instrs.len()).filter(follows_its_force).collect()
        }
        // These go to the final `Done` if the host wants no more options.
        MoveInt { .. }
        | MovePair { .. }
        | SplitInt { .. }
        | EndOption
        | KeyValue { .. }
        | KeyNatural { .. }
        | KeyEnd => vec![code.instrs.len() - 1, next],
        Site { site } if matches!(code.site(site).action, Action::Emit(_)) => vec![code.instrs.len() - 1, next],
        Copy { .. }
        | Add { .. }
        | Subtract { .. }
        | Multiply { .. }
        | Min { .. }
        | Max { .. }
        | Arith { .. }
        | Unary { .. }
        | Components { .. }
        | CopyValue { .. }
        | BoxInt { .. }
        | BoxPair { .. }
        | UnboxInt { .. }
        | UnboxPair { .. }
        | Len { .. }
        | IndexInt { .. }
        | HasInt { .. }
        | HasPair { .. }
        | Sets { .. }
        | Canonical { .. }
        | CanonicalUpright { .. }
        | PushInt { .. }
        | PushValue { .. }
        | AddInt { .. }
        | AddPair { .. }
        | AddValue { .. }
        | FinishSet { .. }
        | Site { .. }
        | Call { .. }
        | Yield { .. } => vec![next],
    }
}

/// For each instruction, the registers that are live on entry to it: those whose values it or a later one may read.
///
/// This is the least solution of `live = read ∪ (live at a successor − written)`, found by sweeping backward until no
/// set grows. `accesses` has an entry for each instruction.
pub(crate) fn live_registers(code: &Code, accesses: &[Accesses<IntReg>]) -> Vec<BTreeSet<IntReg>> {
    let successors: Vec<Vec<usize>> = (0..accesses.len()).map(|pc| successors(code, pc)).collect();
    let mut live = vec![BTreeSet::new(); accesses.len()];
    loop {
        let mut has_grown = false;
        for (pc, Accesses { read, written }) in accesses.iter().enumerate().rev() {
            let live_after = successors[pc].iter().flat_map(|&next| &live[next]);
            let live_before: BTreeSet<IntReg> =
                live_after.filter(|register| !written.contains(register)).chain(read).copied().collect();
            has_grown |= live_before.len() != live[pc].len();
            live[pc] = live_before;
        }
        if !has_grown {
            return live;
        }
    }
}
