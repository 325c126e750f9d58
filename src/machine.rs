//! What the machine allows this process: memory, address space and stack.

use std::sync::OnceLock;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// Every pass that recurses is bounded by a fixed limit, and this much stack covers the deepest of them in any build.
const STACK_BYTES: u64 = 256 << 20;
/// What a thread that only runs rules gets where address space is short.
const SMALL_STACK_BYTES: u64 = 32 << 20;
/// About what the program and its libraries map.
const PROGRAM_BYTES: u64 = 32 << 20;
/// Assumed where the system does not say how much memory it has.
const UNKNOWN_MEMORY: u64 = 8 << 30;

/// What the process holds, in bytes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    pub resident: u64,
    /// Also what it has mapped and never touched.
    pub mapped: u64,
}

pub(crate) fn usage() -> Usage {
    let of = |stats: memory_stats::MemoryStats| Usage {
        resident: stats.physical_mem as u64,
        mapped: stats.virtual_mem as u64,
    };
    memory_stats::memory_stats().map(of).unwrap_or_default()
}

/// The memory of the machine, or of the tightest control group around this process.
pub(crate) fn memory() -> u64 {
    static MEMORY: OnceLock<u64> = OnceLock::new();
    *MEMORY.get_or_init(|| {
        let Ok(mut system) = System::new() else { return UNKNOWN_MEMORY };
        system.refresh_memory();
        let own_group = sysinfo::get_current_pid().ok().and_then(|pid| {
            system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
            system.process(pid)?.cgroup_limits()
        });
        let groups = own_group.into_iter().chain(system.cgroup_limits()).map(|group| group.total_memory);
        groups.chain([system.total_memory()]).filter(|&bytes| bytes > 0).min().unwrap_or(UNKNOWN_MEMORY)
    })
}

/// The cap that `ulimit -v` or `ulimit -d` has put on what the process may map, as clusters do.
pub(crate) fn address_space() -> Option<u64> {
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{Resource, getrlimit};
        static CAP: OnceLock<Option<u64>> = OnceLock::new();
        *CAP.get_or_init(|| [Resource::As, Resource::Data].into_iter().filter_map(|kind| getrlimit(kind).current).min())
    }
    #[cfg(not(target_os = "linux"))]
    None
}

/// How much of an address space of `cap` bytes may be in use. The system aborts a process that asks for more than
/// the cap, so there must always be room for every list to double.
pub(crate) fn usable_address_space(cap: u64) -> u64 {
    (cap + stack_bytes() as u64 + PROGRAM_BYTES) / 2
}

/// The stack of a command. Untouched pages cost no memory, but they do count against the address space.
pub(crate) fn stack_bytes() -> usize {
    address_space().map_or(STACK_BYTES, |cap| STACK_BYTES.min(cap / 8)) as usize
}

pub(crate) fn helper_stack_bytes() -> usize {
    address_space().map_or(stack_bytes(), |_| stack_bytes().min(SMALL_STACK_BYTES as usize))
}

/// How many threads have room for their stacks.
pub(crate) fn most_threads() -> usize {
    address_space().map_or(usize::MAX, |cap| 1 + (cap / 8) as usize / helper_stack_bytes().max(1))
}

/// Runs `work` on a stack of [`stack_bytes`].
pub(crate) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(stack_bytes() / 2, stack_bytes(), work)
}

/// Whether a recursion must go no deeper, because what is left would only just cover one pass over an expression.
pub(crate) fn is_stack_short() -> bool {
    stacker::remaining_stack().is_some_and(|left| left < (stack_bytes() / 4).min(8 << 20))
}

/// Under a cap on the address space, keeps the allocator from mapping 64 MB for each thread. It is for a program to
/// call, before it starts one.
pub(crate) fn share_one_arena() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if address_space().is_some() {
        #[allow(unsafe_code)]
        // SAFETY: this only sets a parameter of the allocator, which takes its own lock for that.
        unsafe {
            libc::mallopt(libc::M_ARENA_MAX, 1);
        }
    }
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
