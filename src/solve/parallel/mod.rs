//! The searches of a hashed instance whose options are all its own, by any number of threads over one table.
//!
//! Every thread searches from the same root, in an order of its own, and gains from what the others have found. A value
//! is entered only once it is proved from finished values, so it is right on any graph and the same whoever finds it.
//! What these searches cannot do, such as a cycle, a very long game or a large value, they leave to the general one.
//!
//! The two searches are [`full`] and [`pruned`]. Each runs on a [`Worker`], which is one thread with its stacks.

mod excluded;
mod full;
mod option_values;
mod pruned;
mod shared;
mod task;
mod transposition;
mod worker;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Mutex, OnceLock};

use crate::base::platform::Job;
use crate::base::{Budget, Result, lock};
use crate::graph::{Component, Key, KeyJournal, Successors};
use crate::theory::Nimber;
use shared::{SharedSearch, SharedTables};
pub(crate) use task::{Finding, Goal, Halt, SearchTask};
use transposition::{RebuildCause, Tag};
use worker::Worker;

/// How many slots the threads have, to show one another which positions they are searching.
const BUSY_MARKS: usize = 1 << 12;

/// The threads of one search, by the rules that each of them runs.
pub(crate) struct SearchThreads<'a, G> {
    /// The rules of the calling thread.
    pub own: G,
    /// How many positions that thread may expand.
    pub most_expanded: u64,
    pub helpers: Vec<G>,
    /// Set once the search is over. The budgets of the helpers must be stopped by it.
    pub is_over: &'a AtomicBool,
}

/// The tables of one instance, which last from one search to the next.
pub(crate) struct ParallelSearch {
    tables: Mutex<Arc<SharedTables>>,
    /// It keeps only values. Most of the excluded nimbers follow from those at a glance.
    journal: Option<KeyJournal>,
    /// Set while it repeats work that the cache is likely to have.
    pub is_repeating: bool,
}

impl ParallelSearch {
    pub fn new(journal: Option<KeyJournal>) -> ParallelSearch {
        ParallelSearch { tables: Mutex::new(SharedTables::new()), journal, is_repeating: false }
    }

    /// How many more positions it should value before the cache is worth reading, if that has any for it.
    pub fn until_restoring(&self) -> Option<usize> {
        Some(self.journal.as_ref()?.journal.due_at()?.saturating_sub(self.len()))
    }

    /// Takes in the values that the cache has.
    pub fn restore(&mut self, budget: &Budget) -> Result<()> {
        let mut tables = lock(&self.tables);
        let (Some(journal), Some(tables)) = (&mut self.journal, Arc::get_mut(&mut tables)) else { return Ok(()) };
        let mut expected = journal.journal.unread();
        journal.restore(budget, |entries, budget| tables.values.restore(entries, std::mem::take(&mut expected), budget))
    }

    pub fn known(&mut self, key: Key) -> Option<Nimber> {
        self.tables.get_mut().ok()?.values.get(Tag::of(key)).map(Nimber::from)
    }

    /// The values that it has now, for any thread to read. No search may run until they are dropped.
    pub fn values(&self) -> impl Fn(Key) -> Option<Nimber> + Sync + use<> {
        let tables = lock(&self.tables).clone();
        move |key| tables.values.get(Tag::of(key)).map(Nimber::from)
    }

    /// How many positions have a value.
    pub fn len(&self) -> usize {
        lock(&self.tables).values.len()
    }

    pub fn bytes_held(&self) -> usize {
        lock(&self.tables).bytes_held()
    }

    pub fn mean_value(&self) -> f64 {
        let tables = lock(&self.tables);
        let total: f64 = tables.values.entries().map(|(_, value)| f64::from(value)).sum();
        total / tables.values.len().max(1) as f64
    }

    /// Searches from `root`, whose instance must be closed.
    pub fn search<G: Successors + Send>(
        &self,
        task: SearchTask,
        root: Component,
        search_threads: SearchThreads<G>,
    ) -> Result<Finding, Halt> {
        let SearchThreads { own, most_expanded, helpers, is_over } = search_threads;
        if let Some(tables) = Arc::get_mut(&mut lock(&self.tables)) {
            tables.fit_excluded(task, own.budget()).map_err(|error| Halt::Failed(error, vec![root.key]))?;
        }
        // The last search may have ended just as it filled the table.
        let is_crowded = lock(&self.tables).values.is_crowded();
        let busy_marks = if helpers.is_empty() { 0 } else { BUSY_MARKS };
        let shared = &SharedSearch {
            instance: root.instance,
            task,
            tables: &self.tables,
            journal: self.journal.as_ref().filter(|_| !self.is_repeating),
            stand_in: SharedTables::new(),
            needs_rebuild: AtomicBool::new(is_crowded),
            rebuild_cause: Mutex::new(RebuildCause::Full),
            is_over,
            busy: (0..busy_marks).map(|_| AtomicU32::new(0)).collect(),
        };
        if helpers.is_empty() {
            return run(Worker::new(own, shared, 0, most_expanded), root.key);
        }

        let found_by_helper = &OnceLock::new();
        let help = |(number, rules)| -> Job {
            Box::new(move || {
                // What stops a helper is left for the first thread to meet, or not, so that it alone reports errors.
                if let Ok(finding) = run(Worker::new(rules, shared, number, u64::MAX), root.key) {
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
                found = run(Worker::new(rules, shared, 0, most_expanded), root.key);
            }
            is_over.store(true, Relaxed);
        };
        threads.run_beside(&mut search, (1..).zip(helpers).map(help).collect());
        match found_by_helper.get() {
            Some(&finding) => Ok(finding),
            None => found,
        }
    }
}

/// The whole work of one thread.
fn run<G: Successors>(mut worker: Worker<G>, root: Key) -> Result<Finding, Halt> {
    let found = match worker.shared.task {
        SearchTask::Full => full::value(&mut worker, root).map(|value| Finding::Value(value.into())),
        SearchTask::Pruned { goal, .. } => pruned::search(&mut worker, root, goal),
    };
    worker.report_entries();
    found
}
