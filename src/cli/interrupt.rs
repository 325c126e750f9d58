//! Ctrl-C. The first asks the command to stop, and the second ends the process whatever it is doing.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread;
use std::time::{Duration, Instant};

use super::Status;

/// Programs such as `timeout` signal a process and then its group. Two signals this close may be one request.
const ECHO: Duration = Duration::from_millis(100);
/// After a request, a write that makes no progress for this long is taken to be stuck.
const PATIENCE: Duration = Duration::from_millis(500);

pub(super) struct Interrupts {
    /// The flag that the budget of every command heeds.
    requested: Arc<AtomicBool>,
    /// While a pipe is being read there is no command to stop, so the first Ctrl-C ends the process.
    is_reading: AtomicBool,
    /// Counts the beginnings and the ends of writes, so it is odd during one.
    writes: AtomicU64,
    /// At the prompt there are definitions to lose, so only a second Ctrl-C ends the process.
    is_at_prompt: AtomicBool,
}

fn leave() -> ! {
    super::files::discard_draft();
    std::process::exit(Status::Interrupted as i32)
}

impl Interrupts {
    pub fn install(requested: Arc<AtomicBool>) -> Arc<Interrupts> {
        let own =
            Arc::new(Interrupts { requested, is_reading: false.into(), writes: 0.into(), is_at_prompt: false.into() });
        let (interrupts, mut first) = (own.clone(), Instant::now());
        // Without a handler Ctrl-C still ends the program, which is all that can be done then.
        let _ = ctrlc::set_handler(move || interrupts.handle(&mut first));
        own
    }

    /// `first` is when the standing request was made.
    fn handle(self: &Arc<Self>, first: &mut Instant) {
        if self.is_reading.load(Relaxed) {
            leave();
        }
        if !self.requested.swap(true, Relaxed) {
            *first = Instant::now();
            if !self.is_at_prompt.load(Relaxed) {
                let own = self.clone();
                let _ = thread::Builder::new().stack_size(64 << 10).spawn(move || own.leave_if_stuck());
            }
            return;
        }
        if first.elapsed() < ECHO {
            thread::sleep(2 * PATIENCE);
        }
        if self.requested.load(Relaxed) {
            leave();
        }
    }

    /// A write into a full pipe never comes back to look at the request.
    fn leave_if_stuck(&self) {
        loop {
            let before = self.writes.load(Relaxed);
            thread::sleep(PATIENCE);
            if before % 2 == 1 && self.writes.load(Relaxed) == before {
                leave();
            }
        }
    }

    pub fn enter_prompt(&self) {
        self.is_at_prompt.store(true, Relaxed);
    }

    /// Withdraws the request, once the command that it was for has ended.
    pub fn clear(&self) {
        self.requested.store(false, Relaxed);
    }

    pub fn while_reading<T>(&self, read: impl FnOnce() -> T) -> T {
        self.is_reading.store(true, Relaxed);
        let result = read();
        self.is_reading.store(false, Relaxed);
        result
    }

    pub fn while_writing<T>(&self, write: impl FnOnce() -> T) -> T {
        self.writes.fetch_add(1, Relaxed);
        let result = write();
        self.writes.fetch_add(1, Relaxed);
        result
    }
}
