//! What keeps every input from hanging or crashing the program: fixed limits, and one command's time and memory.

use std::cell::{Cell, OnceCell};
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::machine;

pub(crate) const FILE_BYTES: usize = 64 << 20;
/// The height of an expression's tree, which bounds operator chains.
pub(crate) const EXPRESSION_HEIGHT: usize = 2_000;
/// What a pass over a game may take for each `require`, ending or hint. A `let` counts twice.
pub(crate) const STACK_PER_CLAUSE: usize = 2 << 10;
pub(crate) const USE_DEPTH: usize = 64;
/// How many names a type may have when it is written out.
pub(crate) const TYPE_SIZE: usize = 256;
pub(crate) const CALL_DEPTH: usize = 2_000_000;
/// How deep constants, questions and positions may wait on, or lie inside, one another.
pub(crate) const REENTRY: usize = 1_000;
pub(crate) const VALUE_ITEMS: usize = 100_000_000;
pub(crate) const OUTPUT_BYTES: usize = 256 << 20;
const MOST_THREADS: usize = 64;
const TICKS_PER_POLL: i64 = 1 << 15;

/// Any machine has this much memory to give, so a short command need not ask how much it has.
const LEAST_MEMORY: u64 = 16 << 20;
/// What writing an answer may take beyond the memory that finding it has left in use.
const WRITING_BYTES: u64 = 64 << 20;
const GRACE_TICKS_PER_CELL: u64 = 64;

/// Called now and then during long work, with the time spent and the positions solved.
pub(crate) type Progress = Arc<dyn Fn(Duration, u64) + Send + Sync>;

#[derive(Clone, Default)]
pub(crate) struct Limits {
    pub timeout: Option<Duration>,
    /// In bytes; `None` stands for three quarters of the machine's.
    pub memory: Option<u64>,
    pub interrupt: Arc<AtomicBool>,
    pub progress: Option<Progress>,
    /// `None` stands for one to a core.
    pub threads: Option<NonZeroUsize>,
}

/// The meter of one command. Every loop whose length a user controls calls [`Budget::tick`].
#[derive(Clone)]
pub(crate) struct Budget {
    /// Ticks left until the next poll. Hot loops count it down directly.
    pub fuel: Cell<i64>,
    pub positions: Cell<u64>,
    pub limits: Limits,
    started: Instant,
    memory_checked: Cell<Instant>,
    /// Ticks spent before the last poll.
    spent: Cell<u64>,
    /// The tick at which optional work is given up.
    allowance: Cell<u64>,
    /// For a thread that helps another: set when its work is no longer needed.
    dismissal: Option<Arc<AtomicBool>>,
    is_writing: bool,
    /// Up to this tick the timeout does not apply.
    grace: u64,
    /// What was in use when the memory was first looked at.
    first_usage: OnceCell<machine::Usage>,
}

impl Budget {
    pub fn new(limits: Limits) -> Budget {
        let now = Instant::now();
        Budget {
            fuel: Cell::new(TICKS_PER_POLL),
            positions: Cell::new(0),
            limits,
            started: now,
            memory_checked: Cell::new(now),
            spent: Cell::new(0),
            allowance: Cell::new(u64::MAX),
            dismissal: None,
            is_writing: false,
            grace: 0,
            first_usage: OnceCell::new(),
        }
    }

    /// The budget of a thread that helps this one until its `dismissal`.
    pub fn for_helper(&self, dismissal: &Arc<AtomicBool>) -> Budget {
        let limits = Limits { progress: None, ..self.limits.clone() };
        Budget { limits, positions: Cell::new(0), dismissal: Some(dismissal.clone()), ..self.clone() }
    }

    /// How many threads the work may use. Optional work gets one, so that what it achieves never depends on them.
    pub fn threads(&self) -> usize {
        static CORES: OnceLock<Option<NonZeroUsize>> = OnceLock::new();
        let threads = self.limits.threads.or_else(|| *CORES.get_or_init(|| std::thread::available_parallelism().ok()));
        threads
            .filter(|_| self.allowance.get() == u64::MAX)
            .map_or(1, usize::from)
            .min(MOST_THREADS)
            .min(machine::most_threads())
    }

    /// The budget for writing an answer that was found within these `limits`. It has the same time again and some room
    /// of its own, so that an answer is not lost because finding it used up either.
    pub fn for_writing(limits: &Limits) -> Budget {
        Budget { is_writing: true, ..Budget::new(Limits { progress: None, ..limits.clone() }) }
    }

    /// Exempts from the timeout the work of writing so many plain `cells`. A cheap row takes longer to write than to
    /// find, and no finished row is to be lost for that.
    pub fn with_grace_for(self, cells: usize) -> Budget {
        Budget { grace: GRACE_TICKS_PER_CELL * cells as u64, ..self }
    }

    /// For short work that must not stop halfway.
    pub fn unlimited() -> Budget {
        Budget::new(Limits { memory: Some(u64::MAX), ..Limits::default() })
    }

    #[inline(always)]
    pub fn tick(&self, work: usize) -> Result<()> {
        let fuel = self.fuel.get() - work as i64;
        self.fuel.set(fuel);
        if fuel < 0 { self.poll() } else { Ok(()) }
    }

    /// The work done so far. It does not depend on the machine, so neither do choices that are made by it.
    pub fn ticks(&self) -> u64 {
        self.spent.get() + (TICKS_PER_POLL - self.fuel.get()) as u64
    }

    #[cold]
    pub fn poll(&self) -> Result<()> {
        self.spent.set(self.ticks());
        self.fuel.set(TICKS_PER_POLL);
        self.heed()
    }

    /// Looks at every limit, with no work counted.
    pub fn heed(&self) -> Result<()> {
        if self.dismissal.iter().chain([&self.limits.interrupt]).any(|flag| flag.load(Ordering::Relaxed)) {
            return Err(Diagnostic::new(ErrorKind::Interrupted, "interrupted"));
        }
        let now = Instant::now();
        let is_late = |timeout: &Duration| now - self.started > *timeout && self.spent.get() >= self.grace;
        if let Some(timeout) = self.limits.timeout.filter(is_late) {
            return Err(Diagnostic::limit(format!("limit reached: no answer within {} s", timeout.as_secs_f64()))
                .help("allow more time with `--timeout SECONDS`, or `set timeout SECONDS` at the prompt"));
        }
        if now - self.memory_checked.get() > Duration::from_millis(4) {
            self.memory_checked.set(now);
            self.check_memory(0)?;
            if let Some(progress) = &self.limits.progress {
                progress(now - self.started, self.positions.get());
            }
        }
        if self.allowance_is_spent() {
            return Err(Diagnostic::limit("limit reached: this is too dear to compute"));
        }
        Ok(())
    }

    /// Asks leave for an allocation, so that a large one is refused before it is made.
    #[inline]
    pub fn reserve(&self, bytes: usize) -> Result<()> {
        if bytes >= 1 << 20 {
            self.check_memory(bytes)?;
        }
        self.tick(bytes / 64)
    }

    /// Asks leave for one value of `count` items of `size` bytes each.
    #[inline]
    pub fn reserve_items(&self, count: u128, size: usize) -> Result<usize> {
        if count > VALUE_ITEMS as u128 {
            return Err(Diagnostic::limit(format!("limit reached: this value has more than {VALUE_ITEMS} items"))
                .help("walk a range with `for` instead of building the whole collection"));
        }
        self.reserve((count as usize).saturating_mul(size))?;
        Ok(count as usize)
    }

    fn check_memory(&self, more: usize) -> Result<()> {
        if self.limits.memory == Some(u64::MAX) {
            return Ok(());
        }
        let usage = machine::usage();
        let first = self.first_usage.get_or_init(|| usage);
        let (resident, mapped) = (usage.resident.saturating_add(more as u64), usage.mapped.saturating_add(more as u64));
        if let Some(cap) = machine::address_space() {
            let is_excused = self.is_writing && mapped <= first.mapped + WRITING_BYTES.min(cap / 16);
            if mapped > machine::usable_address_space(cap) && !is_excused {
                let message =
                    format!("limit reached: this needs more memory than an address space of {} leaves", size_text(cap));
                return Err(Diagnostic::limit(message)
                    .help("raise the cap that `ulimit -v`, `ulimit -d` or the job's settings put on it"));
            }
        }
        let is_excused = self.is_writing && resident <= first.resident + WRITING_BYTES;
        if is_excused || self.limits.memory.is_none() && resident <= LEAST_MEMORY || resident <= self.memory_limit() {
            return Ok(());
        }
        Err(Diagnostic::limit(format!(
            "limit reached: this needs more than {} of memory",
            size_text(self.memory_limit())
        ))
        .help("allow more with `--max-memory SIZE`, or `set max-memory SIZE` at the prompt"))
    }

    fn memory_limit(&self) -> u64 {
        self.limits.memory.unwrap_or_else(|| machine::memory() / 4 * 3)
    }

    /// Whether more than half of the allowed memory is in use.
    pub fn memory_is_tight(&self) -> bool {
        let usage = machine::usage();
        let is_mapped_in_full = |cap: u64| usage.mapped > machine::usable_address_space(cap) / 2;
        usage.resident > self.memory_limit() / 2 || machine::address_space().is_some_and(is_mapped_in_full)
    }

    /// Lets work go on for `ticks` more at most, and returns what [`Budget::restore_allowance`] needs.
    pub fn allow(&self, ticks: u64) -> u64 {
        self.allowance.replace(self.allowance.get().min(self.ticks().saturating_add(ticks)))
    }

    pub fn restore_allowance(&self, outer: u64) {
        self.allowance.set(outer);
    }

    pub fn allowance_is_spent(&self) -> bool {
        self.spent.get() > self.allowance.get()
    }
}

/// `500M`, `1.5G`: the form that `--max-memory` reads.
pub(crate) fn size_text(bytes: u64) -> String {
    let (unit, shift) = [("G", 30), ("M", 20), ("K", 10)].into_iter().find(|u| bytes >> u.1 > 0).unwrap_or(("", 0));
    let amount = format!("{:.1}", bytes as f64 / (1u64 << shift) as f64);
    format!("{}{unit}", amount.trim_end_matches(".0"))
}
