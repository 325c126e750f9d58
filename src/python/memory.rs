//! Memory as it counts inside another program: only what the library has allocated.

use std::sync::Arc;

use crate::base::platform::{AddressSpace, Memory, MemoryUse};

pub(super) struct OwnMemory {
    pub process: Arc<dyn Memory>,
    /// How many bytes the library has allocated.
    pub allocated: fn() -> u64,
}

impl Memory for OwnMemory {
    /// Pages that have never been written are allocated but not resident, so each figure bounds the true one. A cap on
    /// the address space is on the whole process.
    fn in_use(&self) -> MemoryUse {
        let MemoryUse { resident, mapped } = self.process.in_use();
        MemoryUse { resident: resident.min((self.allocated)()), mapped }
    }

    fn total(&self) -> u64 {
        self.process.total()
    }

    fn address_space(&self) -> Option<AddressSpace> {
        self.process.address_space()
    }

    fn release(&self) {
        self.process.release();
    }
}
