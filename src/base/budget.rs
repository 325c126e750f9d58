//! One command's time and memory.
//!
//! Work is counted in *ticks*, of about one step of a rule each. Every loop whose length a user controls ticks, and
//! every so many ticks the budget looks at the clock, the memory and Ctrl-C. Choices that depend on cost are made by
//! ticks and not by the clock, so that answers do not depend on the machine.

use std::cell::{Cell, OnceCell};
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::cache::{Cache, Notebook};
use super::diagnostic::{Cause, Diagnostic, ErrorKind, Result};
use super::limits;
use super::platform::{MemoryUse, Platform};
use super::words::size_text;

const TICKS_PER_POLL: i64 = 1 << 15;
/// A turn ends only at a poll, so one that is much shorter than the time between two is not worth taking.
pub(crate) const SHORTEST_TURN_TICKS: u64 = 30_000;
/// Asking how much memory is in use is a system call, so it is done no more often than this.
const TIME_PER_MEMORY_CHECK: Duration = Duration::from_millis(4);
/// A thread keeps its notes for the cache to itself for no longer than this.
const TIME_PER_HAND_IN: Duration = Duration::from_millis(500);
/// Any machine has this much memory to give, so a short command need not ask how much it has.
const LEAST_MEMORY: u64 = 16 << 20;
/// What writing an answer may take beyond the memory that finding it has left in use.
const WRITING_BYTES: u64 = 64 << 20;
const GRACE_TICKS_PER_CELL: u64 = 64;
/// The allowance of work that is not optional.
const UNLIMITED: u64 = u64::MAX;

/// Called now and then during long work, with the time spent and the positions solved.
pub(crate) type Progress = Arc<dyn Fn(Duration, u64) + Send + Sync>;

/// What a command may use, and the platform that it is used on.
#[derive(Clone, Default)]
pub(crate) struct Limits {
    pub platform: Platform,
    pub timeout: Option<Duration>,
    /// In bytes; `None` stands for three quarters of the machine's.
    pub memory: Option<u64>,
    pub interrupt: Arc<AtomicBool>,
    pub progress: Option<Progress>,
    /// `None` stands for one to a core.
    pub threads: Option<NonZeroUsize>,
    /// Where finished work is kept, if anywhere.
    pub cache: Option<Arc<Cache>>,
}

/// The meter of one command on one thread.
#[derive(Clone)]
pub(crate) struct Budget {
    /// Ticks left until the next poll. Hot loops count it down directly.
    pub fuel: Cell<i64>,

    /// How much fuel a poll gives.
    refill: i64,
    pub limits: Limits,
    /// How many positions have been solved, for the display of progress.
    positions: Cell<u64>,
    started: Duration,
    memory_checked: Cell<Duration>,
    /// Ticks spent before the last poll.
    spent: Cell<u64>,
    /// The tick at which optional work is given up, or a turn ends.
    allowance: Cell<u64>,
    /// Whether the work in hand will not be taken up again once it is given up.
    is_optional: Cell<bool>,
    /// For a thread that helps another: set when its work is no longer needed.
    dismissal: Option<Arc<AtomicBool>>,
    is_writing: bool,
    /// Up to this tick the timeout does not apply.
    grace: u64,
    /// What was in use when the memory was first looked at.
    first_use: OnceCell<MemoryUse>,
    /// What this thread has finished, and the cache has not yet been given.
    pub(super) notebook: Notebook,
    notebook_handed_in: Cell<Duration>,
}

impl Budget {
    pub fn new(limits: Limits) -> Budget {
        let now = limits.platform.clock.now();
        Budget {
            fuel: Cell::new(TICKS_PER_POLL),

            refill: TICKS_PER_POLL,
            limits,
            positions: Cell::new(0),
            started: now,
            memory_checked: Cell::new(now),
            spent: Cell::new(0),
            allowance: Cell::new(UNLIMITED),
            is_optional: Cell::new(false),
            dismissal: None,
            is_writing: false,
            grace: 0,
            first_use: OnceCell::new(),
            notebook: Notebook::default(),
            notebook_handed_in: Cell::new(now),
        }
    }

    /// A copy for work that counts its ticks apart. The turn that it is made in would not know that the copy has used
    /// it up, and would take that for a limit of the user's. So the copy has no such end.
    pub fn apart(&self) -> Budget {
        Budget { allowance: Cell::new(UNLIMITED), ..self.clone() }
    }

    /// The budget of a thread that helps this one until its `dismissal`.
    pub fn for_helper(&self, dismissal: &Arc<AtomicBool>) -> Budget {
        let limits = Limits { progress: None, ..self.limits.clone() };
        Budget { limits, positions: Cell::new(0), dismissal: Some(dismissal.clone()), ..self.clone() }
    }

    /// The budget for writing an answer that was found within these `limits`. It has the same time again and some room
    /// of its own, so that an answer is not lost because finding it used up either.
    pub fn for_writing(limits: &Limits) -> Budget {
        Budget { is_writing: true, ..Budget::new(Limits { progress: None, ..limits.clone() }) }
    }

    /// The budget for checks that follow a command with these `limits`. Their turns are very short, so it polls often.
    pub fn for_short_turns(limits: &Limits) -> Budget {
        const REFILL: i64 = 1 << 9;
        Budget { fuel: Cell::new(REFILL), refill: REFILL, ..Budget::for_writing(limits) }
    }

    /// Exempts from the timeout the work of writing so many plain `cells`. A cheap row takes longer to write than to
    /// find, and no finished row is to be lost for that.
    pub fn with_grace_for(self, cells: usize) -> Budget {
        Budget { grace: GRACE_TICKS_PER_CELL * cells as u64, ..self }
    }

    /// The budget of short work that must not stop halfway.
    pub fn unlimited() -> Budget {
        Budget::new(Limits { memory: Some(u64::MAX), ..Limits::default() })
    }

    pub fn platform(&self) -> &Platform {
        &self.limits.platform
    }

    /// The time since the command began.
    pub fn elapsed(&self) -> Duration {
        self.platform().clock.now() - self.started
    }

    /// How many threads the work may use. Optional work gets one, so that what it achieves never depends on them.
    pub fn threads(&self) -> usize {
        if self.is_optional.get() {
            return 1;
        }
        self.platform().threads.available(self.limits.threads.map(usize::from)).min(limits::THREADS)
    }

    #[inline(always)]
    pub fn tick(&self, work: usize) -> Result<()> {
        let fuel = self.fuel.get() - work as i64;
        self.fuel.set(fuel);
        if fuel < 0 { self.poll() } else { Ok(()) }
    }

    /// The work done so far.
    pub fn ticks(&self) -> u64 {
        self.spent.get() + (self.refill - self.fuel.get()) as u64
    }

    /// Notes that so many more positions are solved.
    #[inline(always)]
    pub fn count_positions(&self, count: usize) {
        self.positions.set(self.positions.get() + count as u64);
    }

    /// Refills the fuel, and checks the limits.
    #[cold]
    pub fn poll(&self) -> Result<()> {
        self.spent.set(self.ticks());

        self.fuel.set(self.refill);
        self.check_limits()
    }

    /// Looks at every limit, with no work counted.
    pub fn check_limits(&self) -> Result<()> {
        if self.dismissal.iter().chain([&self.limits.interrupt]).any(|flag| flag.load(Ordering::Relaxed)) {
            return Err(Diagnostic::new(ErrorKind::Interrupted, "interrupted"));
        }
        let now = self.platform().clock.now();
        if let Some(timeout) = self.limits.timeout
            && now - self.started > timeout
            && self.spent.get() >= self.grace
        {
            return Err(Diagnostic::limit(format!("limit reached: no answer within {} s", timeout.as_secs_f64()))
                .help("allow more time with `--timeout SECONDS`, or `set timeout SECONDS` at the prompt"));
        }
        if now - self.memory_checked.get() > TIME_PER_MEMORY_CHECK {
            self.memory_checked.set(now);
            self.check_memory(0)?;
            if let Some(progress) = &self.limits.progress {
                progress(now - self.started, self.positions.get());
            }
            if let Some(cache) = &self.limits.cache
                && now - self.notebook_handed_in.get() > TIME_PER_HAND_IN
            {
                self.notebook_handed_in.set(now);
                self.notebook.hand_in();
                cache.flush_if_due(now - self.started);
            }
        }
        if self.allowance_is_spent() {
            return Err(Diagnostic::limit("limit reached: this is too expensive to compute"));
        }
        Ok(())
    }

    /// Gives the cache all that this thread has noted, at the end of a command.
    pub fn end_command(&self) {
        if let Some(cache) = &self.limits.cache {
            self.notebook.hand_in();
            cache.end_command(self.elapsed());
        }
    }

    /// Whether the work in hand will be given up within so many `ticks`.
    pub fn is_given_up_within(&self, ticks: u64) -> bool {
        self.is_optional.get() && self.allowance.get() <= self.ticks().saturating_add(ticks)
    }

    /// Counts an allocation before it is made, so that a large one can be refused.
    #[inline]
    pub fn reserve(&self, bytes: usize) -> Result<()> {
        if bytes >= 1 << 20 {
            self.check_memory(bytes)?;
        }
        self.tick(bytes / 64)
    }

    /// As [`Budget::reserve`], for one value of `count` items of `size` bytes each. Returns the count.
    #[inline]
    pub fn reserve_items(&self, count: u128, size: usize) -> Result<usize> {
        if count > limits::VALUE_ITEMS as u128 {
            return Err(too_many_items());
        }
        self.reserve((count as usize).saturating_mul(size))?;
        Ok(count as usize)
    }

    /// Fails if what is in use, and so many bytes `more`, is over a limit.
    fn check_memory(&self, more: usize) -> Result<()> {
        if self.limits.memory == Some(u64::MAX) {
            return Ok(());
        }
        let in_use = self.platform().memory.in_use();
        let first = self.first_use.get_or_init(|| in_use);
        if let Some(space) = self.platform().memory.address_space() {
            let mapped = in_use.mapped.saturating_add(more as u64);
            let is_excused = self.is_writing && mapped <= first.mapped + WRITING_BYTES.min(space.cap / 16);
            if mapped > space.usable && !is_excused {
                let cap = size_text(space.cap);
                let message = format!("limit reached: this needs more memory than an address space of {cap} leaves");
                return Err(Diagnostic::limit(message)
                    .help("raise the cap that `ulimit -v`, `ulimit -d` or the job's settings put on it"));
            }
        }
        let resident = in_use.resident.saturating_add(more as u64);
        let is_excused = self.is_writing && resident <= first.resident + WRITING_BYTES;
        let is_little = self.limits.memory.is_none() && resident <= LEAST_MEMORY;
        if is_excused || is_little || resident <= self.memory_limit() {
            return Ok(());
        }
        let limit = size_text(self.memory_limit());
        Err(Diagnostic::limit(format!("limit reached: this needs more than {limit} of memory"))
            .help("allow more with `--max-memory SIZE`, or `set max-memory SIZE` at the prompt"))
    }

    fn memory_limit(&self) -> u64 {
        self.limits.memory.unwrap_or_else(|| self.platform().memory.total() / 4 * 3)
    }

    /// Whether more than half of the allowed memory is in use.
    pub fn memory_is_tight(&self) -> bool {
        let memory = &self.platform().memory;
        let in_use = memory.in_use();
        in_use.resident > self.memory_limit() / 2
            || memory.address_space().is_some_and(|space| in_use.mapped > space.usable / 2)
    }

    fn allowance_is_spent(&self) -> bool {
        self.spent.get() > self.allowance.get()
    }
}

#[cold]
fn too_many_items() -> Diagnostic {
    Diagnostic::limit(format!("limit reached: this value has more than {} items", limits::VALUE_ITEMS))
        .because(Cause::ValueTooLarge)
        .help("walk a range with `for` instead of building the whole collection")
}

/// Whatever works under a budget.
pub(crate) trait Metered {
    fn budget(&self) -> &Budget;

    /// Does `work` that is not worth more than `ticks`, and gives `None` if it would need more.
    fn optional<T>(&mut self, ticks: u64, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>>
    where
        Self: Sized,
    {
        let was_optional = self.budget().is_optional.replace(true);
        let result = self.turn(ticks, work);
        self.budget().is_optional.set(was_optional);
        result
    }

    /// As [`Metered::optional`], for work whose result is kept for good. It gets its `ticks` even if the turn that it
    /// is done in ends meanwhile.
    fn optional_in_full<T>(&mut self, ticks: u64, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>>
    where
        Self: Sized,
    {
        let outer = self.budget().allowance.replace(UNLIMITED);
        let result = self.optional(ticks, work);
        self.budget().allowance.set(outer);
        result
    }

    /// Does `work` for about so many `ticks` of this thread, and gives `None` if it is not done by then. It is for work
    /// that goes on in a later turn, so that the answer is the same however far threads have brought it in this one.
    #[inline]
    fn turn<T>(&mut self, ticks: u64, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>>
    where
        Self: Sized,
    {
        let outer = self.budget().allowance.get();
        self.budget().allowance.set(outer.min(self.budget().ticks().saturating_add(ticks)));
        let result = work(self);
        let budget = self.budget();
        let is_spent = budget.allowance_is_spent();
        budget.allowance.set(outer);
        match result {
            // If the outer allowance is spent too, the work around this one must be given up as well.
            Err(error) if error.kind() == ErrorKind::Limit && is_spent && !budget.allowance_is_spent() => Ok(None),
            other => other.map(Some),
        }
    }

    /// As [`Metered::optional`], and also `None` if the work meets a limit of its own, as a search with no proof does.
    fn if_within_reach<T>(&mut self, ticks: u64, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>>
    where
        Self: Sized,
    {
        match self.optional(ticks, work) {
            // A timeout shows again here, and memory that is really full does at the next poll.
            Err(error) if error.kind() == ErrorKind::Limit => self.budget().check_limits().map(|()| None),
            other => other,
        }
    }
}

impl Metered for &Budget {
    fn budget(&self) -> &Budget {
        self
    }
}
