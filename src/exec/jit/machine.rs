//! The translations of one summand of code, and the choice among them.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use cranelift_jit::JITModule;

use super::holding::Holding;
use super::{Entry, translate};
use crate::exec::vm::code::Reg;
use crate::exec::vm::{Code, Frame};

/// With parameters up to this, most arithmetic is seen not to overflow, and needs no test.
const SMALL: i64 = 1 << 30;
/// How often code is translated, at most, because its guesses keep failing.
const GENERATIONS: usize = 5;

#[derive(Clone, Copy)]
pub(super) struct GridKind {
    /// The bytes of a cell.
    pub width: usize,
    /// Whether its values are so small that every one of them is taken to be marked when the marks are cleared.
    pub is_low: bool,
}

pub(super) struct Machine {
    pub entry: Entry,
    /// Where it can be entered.
    pub starts: Vec<usize>,

    pub holding: Holding,
    pub module: Mutex<Option<JITModule>>,
}

impl Drop for Machine {
    fn drop(&mut self) {
        if let Some(module) = self.module.get_mut().ok().and_then(Option::take) {
            // SAFETY: a machine lives in its `Code`, which every frame that could be running it keeps alive.
            unsafe { module.free_memory() }
        }
    }
}

pub(super) struct Translations {
    /// In each generation, for each kind of grid, with any parameters and with small ones. `None` if the
    /// platform has no back end or no executable memory.
    machines: [[OnceLock<Option<Box<Machine>>>; 12]; GENERATIONS],
    generation: AtomicUsize,
    /// The runs that this generation has had to leave to the interpreter.
    misses: AtomicUsize,
    /// The value registers that have been seen in another form than their type's.
    refused: Vec<AtomicBool>,
}

impl Translations {
    #[inline(always)]
    pub fn of(code: &Code) -> Option<&Translations> {
        let new = || {
            let (machines, generation, misses) = Default::default();
            let refused = code.values.iter().map(|_| AtomicBool::new(false)).collect();
            Box::new(Translations { machines, generation, misses, refused }) as _
        };
        code.translations.get_or_init(new).downcast_ref()
    }

    /// The machine for `frame`, on a `grid` of this kind.
    #[inline(always)]
    pub fn machine(&self, frame: &Frame, grid: GridKind) -> Option<&Machine> {
        // No instruction writes to a parameter, so this is the same at every entry to one run.
        let is_small = frame.ints[..frame.code.scalar_params].iter().all(|param| (0..=SMALL).contains(param));
        let slot = &self.machines[self.generation.load(Relaxed)]
            [grid.width / 2 + 3 * usize::from(is_small) + 6 * usize::from(grid.is_low)];
        let translated = || {
            let params = if is_small { (0, SMALL.into()) } else { (i64::MIN.into(), i64::MAX.into()) };
            let plan = Holding::plan(frame, |register| self.refused[register as usize].load(Relaxed));
            translate::translate(&frame.code, frame.pc, grid, params, plan).map(Box::new)
        };
        slot.get_or_init(|| translate::is_possible(&frame.code).then(translated).flatten()).as_deref()
    }

    /// Notes a run that is left to the interpreter, perhaps for the sake of a `misfit` register. After more than
    /// `patience` of them the code is translated again.
    #[cold]
    pub fn miss(&self, misfit: Option<Reg>, patience: usize) {
        misfit.into_iter().for_each(|register| self.refused[register as usize].store(true, Relaxed));
        let next = self.generation.load(Relaxed) + 1;
        if next < GENERATIONS && self.misses.fetch_add(1, Relaxed) > patience {
            self.misses.store(0, Relaxed);
            self.generation.fetch_max(next, Relaxed);
        }
    }
}
