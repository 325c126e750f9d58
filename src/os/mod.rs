//! The platform of an ordinary process: the system's clock, memory, files and threads.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "this is where the system is reached")]

mod files;
mod input;
mod memory;
mod threads;

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::base::Platform;
use crate::base::platform::Clock;
pub(crate) use memory::share_one_arena;

pub(crate) fn platform() -> Platform {
    Platform {
        clock: Arc::new(SystemClock { origin: Instant::now() }),
        memory: Arc::new(memory::ProcessMemory),
        files: Arc::new(files::Disk),
        input: Arc::new(input::StandardInput),
        threads: Arc::new(threads::SystemThreads),
    }
}

struct SystemClock {
    origin: Instant,
}

impl Clock for SystemClock {
    fn now(&self) -> Duration {
        self.origin.elapsed()
    }
}
