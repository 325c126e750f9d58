//! What the system allows this process: memory and address space.

use std::sync::OnceLock;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::base::platform::{AddressSpace, Memory, MemoryUse};

/// Every pass that recurses is bounded by a fixed limit, and this much stack covers the deepest of them in any build.
const STACK_BYTES: u64 = 256 << 20;
/// About what the program and its libraries map.
const PROGRAM_BYTES: u64 = 32 << 20;
/// Assumed where the system does not say how much memory it has.
const UNKNOWN_MEMORY: u64 = 8 << 30;

/// The memory of the whole process.
pub(super) struct ProcessMemory;

impl Memory for ProcessMemory {
    fn in_use(&self) -> MemoryUse {
        let Some(stats) = memory_stats::memory_stats() else { return MemoryUse::default() };
        MemoryUse { resident: stats.physical_mem as u64, mapped: stats.virtual_mem as u64 }
    }

    fn total(&self) -> u64 {
        static TOTAL: OnceLock<u64> = OnceLock::new();
        // No allocation can be larger than `isize::MAX`, which matters with pointers of 32 bits.
        *TOTAL.get_or_init(|| machine_memory().unwrap_or(UNKNOWN_MEMORY).min(isize::MAX as u64))
    }

    /// The system aborts a process that asks for more than the cap, so half of what can grow is kept free.
    fn address_space(&self) -> Option<AddressSpace> {
        let cap = address_space_cap()?;
        Some(AddressSpace { cap, usable: (cap + command_stack_bytes() as u64 + PROGRAM_BYTES) / 2 })
    }

    fn release(&self) {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        #[allow(unsafe_code)]
        // SAFETY: `malloc_trim` has no precondition, and touches only memory that is already free.
        unsafe {
            libc::malloc_trim(0);
        }
    }
}

/// The memory of the machine, or of the tightest control group around this process.
fn machine_memory() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let own_group = sysinfo::get_current_pid().ok().and_then(|pid| {
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
        system.process(pid)?.cgroup_limits()
    });
    let groups = own_group.into_iter().chain(system.cgroup_limits()).map(|group| group.total_memory);
    groups.chain([system.total_memory()]).filter(|&bytes| bytes > 0).min()
}

/// The cap that `ulimit -v` or `ulimit -d` has put on what the process may map, as clusters do.
pub(super) fn address_space_cap() -> Option<u64> {
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{Resource, getrlimit};
        static CAP: OnceLock<Option<u64>> = OnceLock::new();
        *CAP.get_or_init(|| [Resource::As, Resource::Data].into_iter().filter_map(|kind| getrlimit(kind).current).min())
    }
    #[cfg(not(target_os = "linux"))]
    None
}

/// The stack of a command. Untouched pages cost no memory, but they do count against the address space.
pub(super) fn command_stack_bytes() -> usize {
    address_space_cap().map_or(STACK_BYTES, |cap| STACK_BYTES.min(cap / 8)) as usize
}

/// Under a cap on the address space, keeps the allocator from mapping 64 MB for each thread. It is for a program to
/// call, before it starts one.
pub(crate) fn share_one_arena() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if address_space_cap().is_some() {
        #[allow(unsafe_code)]
        // SAFETY: this only sets a parameter of the allocator, which takes its own lock for that.
        unsafe {
            libc::mallopt(libc::M_ARENA_MAX, 1);
        }
    }
}
