//! One translation in executable memory, and the setting up of Cranelift that makes it.

use std::collections::BTreeSet;
use std::sync::Mutex;

use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::Module;

use super::context::EntryPoint;
use super::dense::GridKind;
use super::translate::{self, Specialisation};
use super::unboxing::{IntUsage, Unboxing};
use crate::exec::vm::Code;
use crate::exec::vm::bounds::{Interval, RegisterBounds};
use crate::exec::vm::instr::Instr;
use crate::lang::value::Value;

/// Longer code takes longer to translate than it is likely to save.
const MOST_INSTRUCTIONS: usize = 12_000;

/// Machine code reaches a register by an offset of 32 bits, which covers this many in either bank.
const MOST_REGISTERS: usize = i32::MAX as usize / size_of::<Value>();

pub(super) struct MachineCode {
    pub entry: EntryPoint,
    /// The addresses at which it can be entered.
    pub starts: Vec<usize>,
    pub unboxing: Unboxing,
    /// Machine code has their addresses.
    _tables: Vec<Box<[i64]>>,
    /// Owns the executable memory. It is used only to free that, and the mutex only makes it `Sync`.
    module: Mutex<Option<JITModule>>,
}

impl MachineCode {
    pub fn is_possible(code: &Code) -> bool {
        cfg!(all(target_pointer_width = "64", target_endian = "little"))
            && code.instrs.len() <= MOST_INSTRUCTIONS
            && code.ints.len().max(code.values.len()) <= MOST_REGISTERS
    }

    /// Translates `code`, which must be [possible](MachineCode::is_possible), for a `grid` of this kind and integer
    /// parameters within `params`. The run that has made it hot stands at `hot_pc`.
    ///
    /// Returns `None` if the platform has no back end or no executable memory.
    pub fn new(
        code: &Code,
        hot_pc: usize,
        grid: GridKind,
        params: Interval,
        unboxing: Unboxing,
        usage: &IntUsage,
    ) -> Option<MachineCode> {
        let mut module = native_module()?;
        let starts = starts(code, hot_pc);
        let bounds = RegisterBounds::of(code, params);
        let specialisation = Specialisation { starts: &starts, grid, bounds: &bounds, unboxing: &unboxing, usage };

        let mut unit = module.make_context();
        let mut scratch = FunctionBuilderContext::new();
        let builder = FunctionBuilder::new(&mut unit.func, &mut scratch);
        let tables = translate::function(builder, code, specialisation, module.target_config());

        let id = module.declare_anonymous_function(&unit.func.signature).ok()?;
        let defined = module.define_function(id, &mut unit);
        debug_assert!(defined.is_ok(), "{defined:?}");
        defined.ok()?;
        module.finalize_definitions().ok()?;
        // SAFETY: the function takes two words and returns one, in the platform's own calling convention.
        let entry = unsafe { std::mem::transmute::<*const u8, EntryPoint>(module.get_finalized_function(id)) };
        Some(MachineCode { entry, starts, unboxing, _tables: tables, module: Mutex::new(Some(module)) })
    }
}

impl Drop for MachineCode {
    fn drop(&mut self) {
        if let Some(module) = self.module.get_mut().ok().and_then(Option::take) {
            // SAFETY: a translation lives in its `Code`, which every frame that could be running it keeps alive.
            unsafe { module.free_memory() }
        }
    }
}

/// Where a run may enter: at the beginning, after each call and each yield, and at `hot_pc`.
fn starts(code: &Code, hot_pc: usize) -> Vec<usize> {
    let mut starts = BTreeSet::from([0, hot_pc]);
    for (pc, instr) in code.instrs.iter().enumerate() {
        if matches!(instr, Instr::Call { .. } | Instr::Yield { .. }) {
            starts.insert(pc + 1);
        }
    }
    starts.into_iter().collect()
}

/// An empty module for the processor that this is running on.
fn native_module() -> Option<JITModule> {
    let settings = [
        ("opt_level", "speed"),
        ("is_pic", "false"),
        ("use_colocated_libcalls", "false"),
        ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
        // A stack frame larger than a page must touch each one in turn, or it could step over the stack's guard page.
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ];
    let mut flags = settings::builder();
    for (name, value) in settings {
        flags.set(name, value).ok()?;
    }
    let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
    Some(JITModule::new(JITBuilder::with_isa(isa, cranelift_module::default_libcall_names())))
}
