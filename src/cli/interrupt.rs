//! Ctrl-C. The first asks the command to stop, and the second ends the process whatever it is doing.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread;
use std::time::{Duration, Instant};

use super::files::discard_draft;
use super::status::Status;

/// Programs such as `timeout` signal a process and then its group. Two signals this close may be one request.
const ECHO: Duration = Duration::from_millis(100);
/// After a request, a write that makes no progress for this long is taken to be stuck.
const PATIENCE: Duration = Duration::from_millis(500);
const WATCHDOG_STACK_BYTES: usize = 64 << 10;

pub(super) struct Interrupts {
    /// The flag that the budget of every command checks.
    requested: Arc<AtomicBool>,
    /// While a pipe is being read there is no command to stop, so the first Ctrl-C ends the process.
    is_reading: AtomicBool,
    /// Counts the beginnings and the ends of writes, so it is odd during one.
    writes: AtomicU64,
    /// At the prompt there are definitions to lose, so only a second Ctrl-C ends the process.
    is_at_prompt: AtomicBool,
}

fn exit() -> ! {
    discard_draft();
    std::process::exit(Status::Interrupted as i32)
}

impl Interrupts {
    /// Handles Ctrl-C from now on, by setting the flag `requested`.
    pub fn install(requested: Arc<AtomicBool>) -> Arc<Interrupts> {
        let interrupts =
            Arc::new(Interrupts { requested, is_reading: false.into(), writes: 0.into(), is_at_prompt: false.into() });
        let for_handler = interrupts.clone();
        let mut requested_at = Instant::now();
        // Without a handler Ctrl-C still ends the program, which is all that can be done then.
        let _ = ctrlc::set_handler(move || for_handler.handle(&mut requested_at));
        interrupts
    }

    /// Reacts to one signal. `requested_at` is the time of the signal that last set the flag.
    fn handle(self: &Arc<Self>, requested_at: &mut Instant) {
        if self.is_reading.load(Relaxed) {
            exit();
        }
        if !self.requested.swap(true, Relaxed) {
            *requested_at = Instant::now();
            if !self.is_at_prompt.load(Relaxed) {
                let watchdog = self.clone();
                let _ = thread::Builder::new().stack_size(WATCHDOG_STACK_BYTES).spawn(move || watchdog.exit_if_stuck());
            }
            return;
        }
        if requested_at.elapsed() < ECHO {
            // This may be no second request, so the command gets time to stop by itself.
            thread::sleep(2 * PATIENCE);
        }
        if self.requested.load(Relaxed) {
            exit();
        }
    }

    /// Ends the process if one write lasts too long. A write into a full pipe never comes back to check the flag.
    fn exit_if_stuck(&self) {
        loop {
            let before = self.writes.load(Relaxed);
            thread::sleep(PATIENCE);
            if before % 2 == 1 && self.writes.load(Relaxed) == before {
                exit();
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
