//! What keeps every input from hanging or crashing the program: fixed limits, and one command's time and memory.

use std::cell::Cell;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use crate::diagnostic::{Diagnostic, ErrorKind, Result};

pub(crate) const FILE_BYTES: usize = 64 << 20;
/// The height of an expression's tree, which bounds operator chains.
pub(crate) const EXPRESSION_HEIGHT: usize = 2_000;
pub(crate) const USE_DEPTH: usize = 64;
/// How many names a type may have when it is written out.
pub(crate) const TYPE_SIZE: usize = 256;
pub(crate) const CALL_DEPTH: usize = 2_000_000;
/// How deep constants, questions and positions may wait on, or lie inside, one another.
pub(crate) const REENTRY: usize = 1_000;
pub(crate) const VALUE_ITEMS: usize = 100_000_000;
pub(crate) const OUTPUT_BYTES: usize = 256 << 20;
/// Every pass that recurses is bounded by a limit above; this much stack covers the deepest of them.
pub(crate) const STACK_BYTES: usize = 256 << 20;
const MOST_THREADS: usize = 64;
const TICKS_PER_POLL: i64 = 1 << 15;

/// Runs `work` on a stack that is deep enough for any input within the limits. Untouched pages cost nothing.
pub(crate) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_BYTES / 2, STACK_BYTES, work)
}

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
        threads.filter(|_| self.allowance.get() == u64::MAX).map_or(1, usize::from).min(MOST_THREADS)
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
        if let Some(timeout) = self.limits.timeout.filter(|&timeout| now - self.started > timeout) {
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
        let limit = self.limits.memory.unwrap_or_else(default_memory);
        if resident_bytes().saturating_add(more as u64) <= limit {
            return Ok(());
        }
        Err(Diagnostic::limit(format!("limit reached: this needs more than {} of memory", size_text(limit)))
            .help("allow more with `--max-memory SIZE`, or `set max-memory SIZE` at the prompt"))
    }

    /// Whether more than half of the allowed memory is in use.
    pub fn memory_is_tight(&self) -> bool {
        resident_bytes() > self.limits.memory.unwrap_or_else(default_memory) / 2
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

pub(crate) fn resident_bytes() -> u64 {
    memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem as u64)
}

/// Hands freed memory back to the system, since the limit is on what the process holds.
pub(crate) fn release_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code)]
    // SAFETY: `malloc_trim` has no precondition, and touches only memory that is already free.
    unsafe {
        libc::malloc_trim(0);
    }
}

fn default_memory() -> u64 {
    static LIMIT: OnceLock<u64> = OnceLock::new();
    *LIMIT.get_or_init(|| {
        let read = |path: &str| std::fs::read_to_string(path).ok();
        let group = read("/proc/self/cgroup").and_then(|text| Some(text.strip_prefix("0::")?.trim().to_owned()));
        let own = format!("/sys/fs/cgroup{}/memory.max", group.unwrap_or_default());
        let containers = [own.as_str(), "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"];
        let caps = containers.into_iter().filter_map(|path| read(path)?.trim().parse::<u64>().ok());
        caps.fold(physical_memory(), u64::min) / 4 * 3
    })
}

fn physical_memory() -> u64 {
    #[cfg(unix)]
    {
        #[allow(unsafe_code)]
        // SAFETY: `sysconf` only reads a system setting, and answers -1 for one it does not know.
        let (pages, size) = unsafe { (libc::sysconf(libc::_SC_PHYS_PAGES), libc::sysconf(libc::_SC_PAGESIZE)) };
        if pages > 0 && size > 0 {
            return pages as u64 * size as u64;
        }
    }
    8 << 30
}

/// `500M`, `1.5G`: the form that `--max-memory` reads.
pub(crate) fn size_text(bytes: u64) -> String {
    let (unit, shift) = [("G", 30), ("M", 20), ("K", 10)].into_iter().find(|u| bytes >> u.1 > 0).unwrap_or(("", 0));
    let amount = format!("{:.1}", bytes as f64 / (1u64 << shift) as f64);
    format!("{}{unit}", amount.trim_end_matches(".0"))
}
