//! The bytecode verifier. It runs once on each [`Code`](super::Code) as that is made, in time linear in its size.
//!
//! The interpreter and machine code index registers and instructions without a check. What makes that sound is
//! established here, whatever the compiler or the type checker may have got wrong:
//!
//! 1. **Registers exist.** So does each that is named by an instruction, a site, a lane map, a parameter, a binding or
//!    the words of an unboxed value, and the second register of a pair.
//! 2. **Control stays in the code.** Each target is an instruction, and the last instruction is `Done`. The register
//!    that a `Forced` reads starts as 0 and is written only by `Force`, so it always holds an instruction's address.
//! 3. **Tables match the instructions.** Each site and lane map belongs to exactly one instruction, of the right kind.
//!    A lane's operands are earlier nodes. Each instruction has a span.
//! 4. **Parameters and constants are never written,** and the parameters are the first registers of each bank. So a
//!    frame can be used again, and what machine code assumes about them holds for a whole run.
//! 5. **The words of an unboxed value are its own.** No instruction names them, and no two values share one. So the
//!    length in the words of a short list is always a true one.
//! 6. **Options go where the code says.** Batch instructions stand only in code whose frames have a batch, and those
//!    for the dense view only in code that asks its host for one.
//! 7. **Caches do not overlap,** and each site has the keys and values of its own. So the words that are read from one
//!    are those of a value of its layout.
//!
//! The types of values are not verified. A value of the wrong type makes safe code panic, or fails a guard.

#[cfg(test)]
mod tests;

use super::bytecode::{Action, Bytecode, Emission};
use super::cache::{MOST_KEYS, MOST_VALUES};
#[cfg(jit)]
use super::index::LaneMapId;
use super::index::{IntReg, Register, SiteId, ValueReg};
use super::instr::Instr;
#[cfg(jit)]
use super::lanes::Lane;
use super::operands::Operands;

/// Why bytecode was rejected.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Defect {
    kind: DefectKind,
    /// The instruction at fault, unless a table is.
    pc: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum DefectKind {
    NoSuchRegister,
    NoSuchTarget,
    NoSuchSite,
    #[cfg(jit)]
    NoSuchLaneMap,
    LastIsNotDone,
    /// A table that has an entry for each instruction, or for each value register, has too few or too many.
    WrongTableLength,
    /// The instructions do not use the sites, or the lane maps, once each and in order.
    TableOutOfStep,
    /// A `Call` has a site that is no call, or a `Site` has one that is.
    WrongKindOfSite,
    #[cfg(jit)]
    LaneOperandNotEarlier,
    ParametersNotFirst,
    /// A register has been given two roles.
    RolesClash,
    ReturnAddressNotZero,
    /// An instruction writes a register that has this role.
    Writes(Role),
    #[cfg(jit)]
    ReadsUnboxedWord,
    /// An instruction emits in another way than its code says.
    WrongEmission,
    /// A cache is missing, overlaps another, or is not of the form that a site takes it to have.
    MalformedCache,
}

/// What a register is for, which decides what may write it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Variable,
    Parameter,
    Constant,
    ReturnAddress,
    #[cfg(jit)]
    UnboxedWord,
}

type Verdict<T = ()> = Result<T, DefectKind>;

fn ensure(condition: bool, otherwise: DefectKind) -> Verdict {
    if condition { Ok(()) } else { Err(otherwise) }
}

pub(super) fn verify(code: &Bytecode) -> Result<(), Defect> {
    let in_tables = |kind| Defect { kind, pc: None };
    let mut pass = Verification::new(code);
    pass.declarations().map_err(in_tables)?;
    for pc in 0..code.instrs.len() {
        pass.instruction(pc).map_err(|kind| Defect { kind, pc: Some(pc) })?;
    }
    pass.tables_are_used_up().map_err(in_tables)
}

/// The role of each register of one bank.
struct Roles<R> {
    roles: Vec<Role>,
    bank: std::marker::PhantomData<R>,
}

impl<R: Register> Roles<R> {
    fn new(bank: &[R::Content]) -> Roles<R> {
        Roles { roles: vec![Role::Variable; bank.len()], bank: std::marker::PhantomData }
    }

    /// The role of `register`. Every register passes through here, which is the test that it exists.
    fn of(&self, register: R) -> Verdict<Role> {
        self.roles.get(register.index_in_bank()).copied().ok_or(DefectKind::NoSuchRegister)
    }

    fn assign(&mut self, register: R, role: Role) -> Verdict {
        ensure(self.of(register)? == Role::Variable, DefectKind::RolesClash)?;
        self.roles[register.index_in_bank()] = role;
        Ok(())
    }

    /// Assigns the `params`, which must be the first `count` registers, in order.
    fn assign_parameters(&mut self, params: &[R], count: usize) -> Verdict {
        for &register in params {
            self.assign(register, Role::Parameter)?;
        }
        let are_first = params.iter().map(|register| register.index_in_bank()).eq(0..count);
        ensure(are_first, DefectKind::ParametersNotFirst)
    }

    fn check_reads(&self, registers: &[R]) -> Verdict {
        for &register in registers {
            match self.of(register)? {
                Role::Variable | Role::Parameter | Role::Constant | Role::ReturnAddress => {}
                #[cfg(jit)]
                Role::UnboxedWord => return Err(DefectKind::ReadsUnboxedWord),
            }
        }
        Ok(())
    }

    fn check_writes(&self, registers: &[R], writer: Instr) -> Verdict {
        for &register in registers {
            let role = self.of(register)?;
            let is_call_of_subroutine = role == Role::ReturnAddress && matches!(writer, Instr::Force { .. });
            ensure(role == Role::Variable || is_call_of_subroutine, DefectKind::Writes(role))?;
        }
        Ok(())
    }
}

/// The state of one pass over some bytecode.
struct Verification<'a> {
    code: &'a Bytecode,
    ints: Roles<IntReg>,
    values: Roles<ValueReg>,
    /// How many sites the instructions so far have used. As none is used twice, each is looked at once.
    sites_used: usize,
    #[cfg(jit)]
    lane_maps_used: usize,
}

impl<'a> Verification<'a> {
    fn new(code: &'a Bytecode) -> Verification<'a> {
        Verification {
            code,
            ints: Roles::new(&code.ints),
            values: Roles::new(&code.values),
            sites_used: 0,
            #[cfg(jit)]
            lane_maps_used: 0,
        }
    }

    /// Checks what the code says about itself, and gives each register its role.
    fn declarations(&mut self) -> Verdict {
        let code = self.code;
        ensure(matches!(code.instrs.last(), Some(Instr::Done)), DefectKind::LastIsNotDone)?;
        ensure(code.spans.len() == code.instrs.len(), DefectKind::WrongTableLength)?;
        self.parameters()?;
        for &register in &code.constant_ints {
            self.ints.assign(register, Role::Constant)?;
        }
        for &register in &code.constant_values {
            self.values.assign(register, Role::Constant)?;
        }
        self.return_addresses()?;
        self.caches()?;
        #[cfg(jit)]
        self.unboxed_words()?;
        self.bindings()
    }

    fn parameters(&mut self) -> Verdict {
        let mut ints = Vec::new();
        let mut values = Vec::new();
        for param in &self.code.params {
            param.flatten(&mut ints, &mut values);
        }
        self.ints.assign_parameters(&ints, self.code.int_params)?;
        self.values.assign_parameters(&values, self.code.value_params)
    }

    fn caches(&self) -> Verdict {
        let mut start = 0;
        for cache in &self.code.caches {
            let is_small = cache.keys <= MOST_KEYS && cache.values <= MOST_VALUES;
            ensure(is_small && cache.start == start, DefectKind::MalformedCache)?;
            start = cache.end();
        }
        Ok(())
    }

    fn return_addresses(&mut self) -> Verdict {
        for &instr in &self.code.instrs {
            if let Instr::Forced { a } = instr {
                self.ints.assign(a, Role::ReturnAddress)?;
                ensure(self.code.ints[a.index()] == 0, DefectKind::ReturnAddressNotZero)?;
            }
        }
        Ok(())
    }

    #[cfg(jit)]
    fn unboxed_words(&mut self) -> Verdict {
        ensure(self.code.words.len() == self.code.values.len(), DefectKind::WrongTableLength)?;
        for words in self.code.words.iter().flatten() {
            for register in words.registers() {
                self.ints.assign(register, Role::UnboxedWord)?;
            }
        }
        Ok(())
    }

    fn bindings(&self) -> Verdict {
        let mut ints = Vec::new();
        let mut values = Vec::new();
        for binding in &self.code.bindings {
            binding.place.flatten(&mut ints, &mut values);
        }
        self.ints.check_reads(&ints)?;
        self.values.check_reads(&values)
    }

    fn instruction(&mut self, pc: usize) -> Verdict {
        let instr = self.code.instrs[pc];
        // This comes first, since the operands include those of a site or a lane map.
        self.special_needs(instr)?;
        if let Some(target) = instr.target() {
            ensure(target.index() < self.code.instrs.len(), DefectKind::NoSuchTarget)?;
        }
        let Operands { ints, values } = Operands::of(self.code, pc);
        self.ints.check_reads(&ints.read)?;
        self.values.check_reads(&values.read)?;
        self.ints.check_writes(&ints.written, instr)?;
        self.values.check_writes(&values.written, instr)
    }

    /// Checks what `instr` needs besides its registers and its target.
    fn special_needs(&mut self, instr: Instr) -> Verdict {
        use Instr::*;
        let emission = self.code.emission;
        match instr {
            MoveInt { .. } | MovePair { .. } | SplitInt { .. } | EndOption => {
                ensure(emission == Emission::Direct, DefectKind::WrongEmission)
            }
            KeyValue { .. } | KeyNatural { .. } | KeyEnd => {
                ensure(emission == Emission::Batched, DefectKind::WrongEmission)
            }
            Site { site } => match self.use_site(site)? {
                Action::Call { .. } => Err(DefectKind::WrongKindOfSite),
                Action::Emit(_) => ensure(emission != Emission::None, DefectKind::WrongEmission),
                Action::Recall { cache, results, .. } => self.use_cache(*cache, site, results),
                Action::Remember { cache } => self.use_cache(*cache, site, &self.code.site(site).values),
                Action::Op { .. }
                | Action::Part { .. }
                | Action::AskScalars { .. }
                | Action::Natural { .. }
                | Action::MarkRun { .. } => Ok(()),
            },
            Call { site } => ensure(matches!(self.use_site(site)?, Action::Call { .. }), DefectKind::WrongKindOfSite),
            #[cfg(jit)]
            Lanes { map, .. } => self.use_lane_map(map),
            Copy { .. }
            | Add { .. }
            | Subtract { .. }
            | Multiply { .. }
            | Min { .. }
            | Max { .. }
            | Arith { .. }
            | Unary { .. }
            | Jump { .. }
            | JumpEqual { .. }
            | JumpUnequal { .. }
            | JumpLess { .. }
            | JumpAtMost { .. }
            | CountUp { .. }
            | CountDown { .. }
            | NextInt { .. }
            | NextPair { .. }
            | NextValue { .. }
            | NextComponent { .. }
            | Components { .. }
            | Force { .. }
            | Forced { .. }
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
            | Yield { .. }
            | Return { .. }
            | Done => Ok(()),
        }
    }

    fn use_site(&mut self, id: SiteId) -> Verdict<&'a Action> {
        let site = self.code.sites.get(id.index()).ok_or(DefectKind::NoSuchSite)?;
        ensure(id.index() == self.sites_used, DefectKind::TableOutOfStep)?;
        self.sites_used += 1;
        Ok(&site.action)
    }

    /// Checks that a `site` has as many keys and `values` as the entries of its cache.
    fn use_cache(&self, index: usize, site: SiteId, values: &[ValueReg]) -> Verdict {
        let cache = self.code.caches.get(index).ok_or(DefectKind::MalformedCache)?;
        ensure(
            (cache.keys, cache.values) == (self.code.site(site).ints.len(), values.len()),
            DefectKind::MalformedCache,
        )
    }

    #[cfg(jit)]
    fn use_lane_map(&mut self, id: LaneMapId) -> Verdict {
        let map = self.code.lane_maps.get(id.index()).ok_or(DefectKind::NoSuchLaneMap)?;
        ensure(id.index() == self.lane_maps_used, DefectKind::TableOutOfStep)?;
        self.lane_maps_used += 1;
        for (index, &node) in map.nodes.iter().enumerate() {
            let are_earlier = match node {
                Lane::Index | Lane::Item | Lane::Scalar(_) => true,
                Lane::Arith(_, left, right) | Lane::Compare(_, left, right) => left.max(right) < index,
                Lane::If { condition, then, otherwise } => condition.max(then).max(otherwise) < index,
            };
            ensure(are_earlier, DefectKind::LaneOperandNotEarlier)?;
        }
        ensure(map.result < map.nodes.len(), DefectKind::LaneOperandNotEarlier)
    }

    /// A site or a lane map that no instruction uses has not been checked.
    fn tables_are_used_up(&self) -> Verdict {
        #[cfg(jit)]
        ensure(self.lane_maps_used == self.code.lane_maps.len(), DefectKind::TableOutOfStep)?;
        ensure(self.sites_used == self.code.sites.len(), DefectKind::TableOutOfStep)
    }
}
