//! What the threads of a parallel search share.
//!
//! The tables are read and written with no lock, but only one thread at a time can rebuild them. So each worker holds
//! an `Arc` of them while it searches. When a rebuild is requested every worker lets go of its own, and the one that
//! holds the mutex waits until it is the sole owner.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Mutex};

use super::excluded::ExcludedNimbers;
use super::task::SearchTask;
use super::transposition::{RebuildCause, TranspositionTable};
use crate::base::pages::reserve_array;
use crate::base::{Budget, InstanceId, Result, lock};
use crate::graph::KeyJournal;

/// Positions with excluded nimbers outnumber those with values several times over. But past [`AMPLE_EXCLUDED`] more
/// slots save little, so from there on they grow more slowly.
const EXCLUDED_PER_VALUE: usize = 4;
const AMPLE_EXCLUDED: usize = 1 << 20;

pub(super) struct SharedTables {
    pub values: TranspositionTable,
    /// Empty until a pruned search needs it.
    pub excluded: ExcludedNimbers,
}

impl SharedTables {
    pub fn new() -> Arc<SharedTables> {
        Arc::new(SharedTables { values: TranspositionTable::new(), excluded: ExcludedNimbers::default() })
    }

    pub fn bytes_held(&self) -> usize {
        self.values.bytes_held() + self.excluded.slots() * ExcludedNimbers::SLOT_BYTES
    }

    /// Grows the table of excluded nimbers to suit that of the values, if the `task` uses it.
    pub fn fit_excluded(&mut self, task: SearchTask, budget: &Budget) -> Result<()> {
        let size = (EXCLUDED_PER_VALUE * self.values.slots()).min(AMPLE_EXCLUDED).max(self.values.slots() / 2);
        if task != SearchTask::Full && size > self.excluded.slots() {
            reserve_array(size, ExcludedNimbers::SLOT_BYTES, budget)?;
            self.excluded.resize(size);
        }
        Ok(())
    }

    pub fn rebuild(&mut self, cause: RebuildCause, task: SearchTask, budget: &Budget) -> Result<()> {
        self.values = self.values.rebuilt(cause, budget)?;
        self.fit_excluded(task, budget)
    }
}

/// One search, as all its threads see it.
pub(super) struct SharedSearch<'a> {
    pub instance: InstanceId,
    pub task: SearchTask,
    pub tables: &'a Mutex<Arc<SharedTables>>,
    pub journal: Option<&'a KeyJournal>,
    /// Empty tables, which a worker holds while it has let go of the real ones.
    pub stand_in: Arc<SharedTables>,
    pub needs_rebuild: AtomicBool,
    /// The cause of the latest request for a rebuild.
    pub rebuild_cause: Mutex<RebuildCause>,
    pub is_over: &'a AtomicBool,
    /// Bits of the hashes of the positions whose options are being searched. Empty if there is one thread, and
    /// otherwise a power of two long.
    pub busy: Vec<AtomicU32>,
}

impl SharedSearch<'_> {
    pub fn request_rebuild(&self, cause: RebuildCause) {
        *lock(&self.rebuild_cause) = cause;
        self.needs_rebuild.store(true, Relaxed);
    }
}
