//! Verified bytecode, which is the only kind that can be run, together with what its runs have shown about it.

use std::ops::Deref;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use super::bytecode::Bytecode;
use super::verify::verify;

/// Whether an error can show the names that are bound around the failing instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tracing {
    /// The code is always interpreted, since machine code does not keep those names' registers up to date.
    On,
    Off,
}

/// Bytecode that has passed [`verify`], and so has all the properties that are listed in that module.
///
/// [`Code::new`] is the only way to make one, and the bytecode can afterwards only be read, through `Deref`. The
/// `unsafe` code of the interpreter and of the JIT rests on that.
pub(crate) struct Code {
    bytecode: Bytecode,
    /// Grows as the code runs. `None` for traced code, which never becomes hot.
    heat: Option<AtomicU32>,
    has_run_as_machine_code: AtomicBool,
    /// The cache of machine code. Its type belongs to the `jit` folder, which this one does not import.
    #[cfg(jit)]
    pub(in crate::exec) translations: std::sync::OnceLock<Box<dyn std::any::Any + Send + Sync>>,
}

impl Code {
    /// # Panics
    /// If the verifier rejects `bytecode`, which is a bug in the compiler.
    pub(super) fn new(bytecode: Bytecode, tracing: Tracing) -> Code {
        if let Err(defect) = verify(&bytecode) {
            panic!("the compiler made invalid bytecode: {defect:?}");
        }
        let heat = match tracing {
            Tracing::On => None,
            Tracing::Off => Some(AtomicU32::new(0)),
        };
        Code {
            bytecode,
            heat,
            has_run_as_machine_code: AtomicBool::new(false),
            #[cfg(jit)]
            translations: std::sync::OnceLock::new(),
        }
    }

    /// Adds `amount` to the heat. Returns true if the heat had already reached the `threshold`.
    #[inline(always)]
    pub(in crate::exec) fn warm(&self, amount: u32, threshold: u32) -> bool {
        let Some(heat) = &self.heat else { return false };
        // Threads that share the code would fight over each write, so none is made that cannot change the answer.
        if threshold == u32::MAX {
            return false;
        }
        let before = heat.load(Ordering::Relaxed);
        if before < threshold {
            heat.store(before.saturating_add(amount), Ordering::Relaxed);
        }
        before >= threshold
    }

    #[inline(always)]
    pub fn has_run_as_machine_code(&self) -> bool {
        self.has_run_as_machine_code.load(Ordering::Relaxed)
    }

    /// Notes a run as machine code. Returns true if it is the first.
    #[cfg(jit)]
    #[inline(always)]
    pub(in crate::exec) fn note_machine_code(&self) -> bool {
        // Reading first keeps every later run from writing to memory that threads share.
        !self.has_run_as_machine_code() && !self.has_run_as_machine_code.swap(true, Ordering::Relaxed)
    }
}

impl Deref for Code {
    type Target = Bytecode;

    #[inline(always)]
    fn deref(&self) -> &Bytecode {
        &self.bytecode
    }
}
