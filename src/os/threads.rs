//! The system's threads, and their stacks.

use std::sync::OnceLock;
use std::thread;

use super::memory::{address_space_cap, command_stack_bytes};
use crate::base::platform::{Job, Threads};
use crate::base::stack;

/// The stack of a thread that only runs rules, where address space is short.
const SMALL_STACK_BYTES: usize = 32 << 20;

pub(super) struct SystemThreads;

fn helper_stack_bytes() -> usize {
    match address_space_cap() {
        Some(_) => command_stack_bytes().min(SMALL_STACK_BYTES),
        None => command_stack_bytes(),
    }
}

impl Threads for SystemThreads {
    fn available(&self, wanted: Option<usize>) -> usize {
        static CORES: OnceLock<usize> = OnceLock::new();
        let cores = || *CORES.get_or_init(|| thread::available_parallelism().map_or(1, usize::from));
        // The stacks of the helpers may take an eighth of a capped address space.
        let with_room =
            address_space_cap().map_or(usize::MAX, |cap| 1 + (cap / 8) as usize / helper_stack_bytes().max(1));
        wanted.unwrap_or_else(cores).min(with_room)
    }

    fn run_beside(&self, own: &mut dyn FnMut(), helpers: Vec<Job<'_>>) {
        let bytes = helper_stack_bytes();
        thread::scope(|scope| {
            let start =
                |job| thread::Builder::new().stack_size(bytes).spawn_scoped(scope, move || stack::declare(bytes, job));
            let started: Vec<_> = helpers.into_iter().filter_map(|job| start(job).ok()).collect();
            own();
            for helper in started {
                if let Err(panic) = helper.join() {
                    std::panic::resume_unwind(panic);
                }
            }
        });
    }

    fn pause(&self) {
        thread::yield_now();
    }

    fn with_stack(&self, work: &mut dyn FnMut()) {
        let bytes = command_stack_bytes();
        stacker::grow(bytes, || stack::declare(bytes, work));
    }
}
