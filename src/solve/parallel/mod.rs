//! The searches of a hashed instance whose options are all its own, by any number of threads over one table.
//!
//! Every thread searches from the same root, in an order of its own, and gains from what the others have found. A value
//! is entered only once it is proved from finished values, so it is right on any graph and the same whoever finds it.
//! What these searches cannot do, such as a cycle, a very long game or a large value, they leave to the general one.

mod excluded;
mod full;
mod pruned;
mod transposition;
mod worker;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use excluded::ExcludedNimbers;
use transposition::{Refusal, Tag, TranspositionTable};
use worker::Worker;

use crate::base::platform::Job;
use crate::base::{Budget, Diagnostic, InstanceId, Result};
use crate::graph::{Component, Key, Successors};
use crate::theory::Nimber;

/// How many slots the threads have, to show one another which positions they are searching.
const BUSY_MARKS: usize = 1 << 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Task {
    /// The value, by the definition.
    Full,
    /// The value, or only whether it is 0. With `ends`, no cycle can be reached, even one that the search never meets.
    Pruned { ends: bool, goal: Goal },
}

/// What a pruned search is to find out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Goal {
    Value,
    /// Only whether the value is 0.
    Outcome,
}

#[derive(Clone, Copy)]
pub(crate) enum Finding {
    Value(Nimber),
    /// Only [`Goal::Outcome`] is answered so.
    NotZero,
}

/// The threads of one search, by the rules that each of them runs.
pub(crate) struct Crew<'a, G> {
    /// The rules of the calling thread.
    pub own: G,
    /// How many positions that thread may expand.
    pub most_expanded: u64,
    pub helpers: Vec<G>,
    /// Set once the search is over. The budgets of the helpers must be stopped by it.
    pub is_over: &'a AtomicBool,
}

/// Why a search has no answer.
pub(crate) enum Halt {
    /// With the positions that it was working on, latest last.
    Failed(Diagnostic, Vec<Key>),
    OutOfReach,
    /// It has expanded as many positions as it was given.
    Spent,
    /// Another thread has answered the question at this depth.
    Overtaken(usize),
}

struct SharedTables {
    values: TranspositionTable,
    excluded: ExcludedNimbers,
}

impl SharedTables {
    fn new() -> Arc<SharedTables> {
        Arc::new(SharedTables { values: TranspositionTable::new(), excluded: ExcludedNimbers::default() })
    }

    /// ExcludedNimbers outnumber values several times over, but past a million, more of them save little.
    fn fit_excluded(&mut self, budget: &Budget) -> Result<()> {
        let size = (4 * self.values.slots()).min(1 << 20).max(self.values.slots() / 2);
        if size > self.excluded.slots() {
            budget.reserve(size * ExcludedNimbers::SLOT_BYTES)?;
            self.excluded.resize(size);
        }
        Ok(())
    }
}

/// What the threads of one search share.
struct Shared<'a> {
    instance: InstanceId,
    task: Task,
    /// Each worker holds a clone while it searches, so the tables can be rebuilt once all have let go.
    tables: &'a Mutex<Arc<SharedTables>>,
    /// What a worker holds in the meantime.
    stand_in: Arc<SharedTables>,
    /// Why the tables must be rebuilt, if they must. The flag is for a quick look.
    refusal: Mutex<Option<Refusal>>,
    is_refusing: AtomicBool,
    is_over: &'a AtomicBool,
    /// Bits of the hashes of the positions whose options are being searched. Empty if there is one thread.
    busy: Vec<AtomicU32>,
}

pub(crate) struct ParallelSearch {
    tables: Mutex<Arc<SharedTables>>,
}

impl ParallelSearch {
    pub fn new() -> ParallelSearch {
        ParallelSearch { tables: Mutex::new(SharedTables::new()) }
    }

    fn read<T>(&self, read: impl FnOnce(&SharedTables) -> T) -> T {
        read(&self.tables.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn known(&mut self, key: Key) -> Option<Nimber> {
        self.tables.get_mut().ok()?.values.get(Tag::of(key)).map(Nimber::from)
    }

    pub fn len(&self) -> usize {
        self.read(|tables| tables.values.len())
    }

    pub fn bytes_held(&self) -> usize {
        self.read(|tables| tables.values.bytes_held() + tables.excluded.slots() * ExcludedNimbers::SLOT_BYTES)
    }

    pub fn mean_value(&self) -> f64 {
        self.read(|tables| tables.values.entries().map(|(_, value)| f64::from(value)).sum::<f64>())
            / self.len().max(1) as f64
    }

    /// Searches from `root`, whose instance must be closed.
    pub fn search<G: Successors + Send>(&self, task: Task, root: Component, crew: Crew<G>) -> Result<Finding, Halt> {
        let Crew { own, most_expanded, helpers, is_over } = crew;
        if task != Task::Full
            && let Some(tables) = Arc::get_mut(&mut self.tables.lock().unwrap_or_else(PoisonError::into_inner))
        {
            tables.fit_excluded(own.budget()).map_err(|error| Halt::Failed(error, vec![root.key]))?;
        }
        let busy_marks = if helpers.is_empty() { 0 } else { BUSY_MARKS };
        let shared = &Shared {
            instance: root.instance,
            task,
            tables: &self.tables,
            stand_in: SharedTables::new(),
            refusal: Mutex::new(None),
            // The last search may have ended just as it filled the table.
            is_refusing: self.read(|tables| tables.values.count(0)).into(),
            is_over,
            busy: (0..busy_marks).map(|_| AtomicU32::new(0)).collect(),
        };
        if helpers.is_empty() {
            return Worker::new(own, shared, 0, most_expanded).search(root.key);
        }

        let found_by_helper = &OnceLock::new();
        let help = |(number, rules)| -> Job {
            Box::new(move || {
                // What stops a helper is left for the first thread to meet, or not, so that it alone reports errors.
                if let Ok(finding) = Worker::new(rules, shared, number, u64::MAX).search(root.key) {
                    found_by_helper.get_or_init(|| finding);
                    is_over.store(true, Relaxed);
                }
            })
        };
        let threads = own.budget().platform().threads.clone();
        let mut own = Some(own);
        let mut found = Err(Halt::Spent);
        let mut search = || {
            if let Some(rules) = own.take() {
                found = Worker::new(rules, shared, 0, most_expanded).search(root.key);
            }
            is_over.store(true, Relaxed);
        };
        threads.run_beside(&mut search, (1..).zip(helpers).map(help).collect());
        found_by_helper.get().map_or(found, |&finding| Ok(finding))
    }
}
