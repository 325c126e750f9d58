//! The translations of one [`Code`], and the choice among them.
//!
//! A translation is specialised to a kind of grid, and to whether the integer parameters are small. It also speculates
//! on which values can be unboxed, and on where it will be entered. A run for which that was wrong is a *miss*, and
//! goes to the interpreter. After enough misses a new *generation* of translations is made, with what they have shown.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::dense::GridKind;
use super::machine::MachineCode;
use super::unboxing::{FailedGuard, Unboxing};
use crate::exec::vm::bounds::Interval;
use crate::exec::vm::{Code, Frame};

/// With parameters from 0 up to this, most arithmetic is seen not to overflow, and needs no test.
const SMALL_PARAM: i64 = 1 << 30;

/// Code whose speculation keeps failing is translated at most this many times.
const GENERATIONS: usize = 5;

/// A generation is replaced after one miss for each so much of the heat threshold. By then the misses have cost about
/// as much as a translation.
const HEAT_PER_MISS: u32 = 300;

/// A translation that is made when it is first needed. It is `None` if the code is too long, or if the platform has no
/// back end or no executable memory.
type LazyTranslation = OnceLock<Option<Box<MachineCode>>>;

/// The translations for one kind of grid.
#[derive(Default)]
struct ByParams {
    small: LazyTranslation,
    any: LazyTranslation,
}

pub(super) struct Translations {
    /// Old generations are kept, since another thread may still be running one.
    generations: [[ByParams; GridKind::COUNT]; GENERATIONS],
    current: AtomicUsize,
    /// The misses of the current generation.
    misses: AtomicUsize,
    /// For each value register, whether its guard has ever failed. If so, later translations leave it boxed.
    has_failed_guard: Vec<AtomicBool>,
}

impl Translations {
    #[inline(always)]
    pub fn of(code: &Code) -> Option<&Translations> {
        code.translations.get_or_init(|| Box::new(Translations::new(code))).downcast_ref()
    }

    fn new(code: &Code) -> Translations {
        Translations {
            generations: Default::default(),
            current: AtomicUsize::new(0),
            misses: AtomicUsize::new(0),
            has_failed_guard: code.values.iter().map(|_| AtomicBool::new(false)).collect(),
        }
    }

    /// The translation for `frame` on a `grid` of this kind. It is made now if this is the first run to need it.
    #[inline(always)]
    pub fn machine_for(&self, frame: &Frame, grid: GridKind) -> Option<&MachineCode> {
        // No instruction writes to a parameter, so this is the same at every entry to one run.
        let are_small = frame.ints[..frame.code.int_params].iter().all(|param| (0..=SMALL_PARAM).contains(param));
        let by_params = &self.generations[self.current.load(Relaxed)][grid.index()];
        let translation = if are_small { &by_params.small } else { &by_params.any };
        let translate = || {
            let params = if are_small { Interval::new(0, SMALL_PARAM) } else { Interval::ANY };
            self.translate(frame, grid, params)
        };
        translation.get_or_init(translate).as_deref()
    }

    fn translate(&self, frame: &Frame, grid: GridKind, params: Interval) -> Option<Box<MachineCode>> {
        if !MachineCode::is_possible(&frame.code) {
            return None;
        }
        let (unboxing, usage) = Unboxing::plan(frame, |register| self.has_failed_guard[register.index()].load(Relaxed));
        MachineCode::new(&frame.code, frame.pc, grid, params, unboxing, &usage).map(Box::new)
    }

    /// Notes a run that goes to the interpreter: for a `failed_guard`, or else because it stands at no start.
    #[cold]
    pub fn note_miss(&self, failed_guard: Option<FailedGuard>, heat_threshold: u32) {
        if let Some(FailedGuard(register)) = failed_guard {
            self.has_failed_guard[register.index()].store(true, Relaxed);
        }
        let misses_allowed = (heat_threshold / HEAT_PER_MISS) as usize;
        let next = self.current.load(Relaxed) + 1;
        if next < GENERATIONS && self.misses.fetch_add(1, Relaxed) > misses_allowed {
            self.misses.store(0, Relaxed);
            self.current.fetch_max(next, Relaxed);
        }
    }
}
