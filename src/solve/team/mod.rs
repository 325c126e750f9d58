//! The searches of a hashed family whose options are all its own, by any number of threads over one table.
//!
//! Every thread searches from the same root, in an order of its own, and gains from what the others have found. A value
//! is entered only once it is proved from finished values, so it is right on any graph and the same whoever finds it.
//! What these searches cannot do, such as a cycle, a very long game or a large value, they leave to the general one.

mod denials;
mod full;
mod ledger;
mod pruned;
mod worker;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Mutex, PoisonError};

use denials::Denials;
use ledger::{Ledger, Refusal, Tag};
use worker::Worker;

use super::{Expander, Key};
use crate::base::platform::Job;
use crate::base::{Budget, Diagnostic, Result};
use crate::theory::Nimber;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Task {
    /// The value, by the definition.
    Full,
    /// The value, or only whether it is 0. With `ends`, no cycle can be reached, even one that the search never meets.
    Pruned { ends: bool, is_value_wanted: bool },
}

/// The value, or nothing if it was only asked whether that is 0, and it is not.
pub(crate) type Found = Option<Nimber>;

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

struct Tables {
    ledger: Ledger,
    denials: Denials,
}

impl Tables {
    fn new() -> Arc<Tables> {
        Arc::new(Tables { ledger: Ledger::new(), denials: Denials::default() })
    }

    /// Denials outnumber values several times over, but past a million, more of them save little.
    fn fit_denials(&mut self, budget: &Budget) -> Result<()> {
        let size = (4 * self.ledger.slots()).min(1 << 20).max(self.ledger.slots() / 2);
        if size > self.denials.slots() {
            budget.reserve(size * Denials::SLOT_BYTES)?;
            self.denials.resize(size);
        }
        Ok(())
    }
}

/// What the threads of one search share.
struct Shared<'a> {
    task: Task,
    /// Each worker holds a clone while it searches, so the tables can be rebuilt once all have let go.
    tables: &'a Mutex<Arc<Tables>>,
    /// What a worker holds in the meantime.
    stand_in: Arc<Tables>,
    /// Why the tables must be rebuilt, if they must. The flag is for a quick look.
    refusal: Mutex<Option<Refusal>>,
    is_refusing: AtomicBool,
    is_over: &'a AtomicBool,
    /// Bits of the hashes of the positions whose options are being searched. Empty if there is one thread.
    busy: Vec<AtomicU32>,
}

pub(crate) struct Team {
    tables: Mutex<Arc<Tables>>,
}

impl Team {
    pub fn new() -> Team {
        Team { tables: Mutex::new(Tables::new()) }
    }

    fn read<T>(&self, read: impl FnOnce(&Tables) -> T) -> T {
        read(&self.tables.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn known(&mut self, key: Key) -> Option<Nimber> {
        self.tables.get_mut().ok()?.ledger.get(Tag::of(key)).map(Nimber::from)
    }

    pub fn len(&self) -> usize {
        self.read(|tables| tables.ledger.len())
    }

    pub fn bytes_held(&self) -> usize {
        self.read(|tables| tables.ledger.bytes_held() + tables.denials.slots() * Denials::SLOT_BYTES)
    }

    pub fn mean_value(&self) -> f64 {
        self.read(|tables| tables.ledger.entries().map(|(_, value)| f64::from(value)).sum::<f64>())
            / self.len().max(1) as f64
    }

    /// Searches from `root` by the `own` rules on this thread, which expand at `most` so many positions, and by each of
    /// the `others` on a thread of its own. The budgets of those must heed `is_over`.
    pub fn search<E: Expander + Send>(
        &self,
        (task, root): (Task, Key),
        (own, most): (E, u64),
        (others, is_over): (Vec<E>, &AtomicBool),
    ) -> Result<Found, Halt> {
        if task != Task::Full
            && let Some(tables) = Arc::get_mut(&mut self.tables.lock().unwrap_or_else(PoisonError::into_inner))
        {
            tables.fit_denials(own.budget()).map_err(|error| Halt::Failed(error, vec![root]))?;
        }
        let marks = if others.is_empty() { 0 } else { 1 << 12 };
        // The last search may have ended just as it filled the table.
        let is_full = self.read(|tables| tables.ledger.count(0));
        let (refusal, is_refusing, busy) = (Mutex::new(None), is_full.into(), (0..marks).map(|_| 0.into()).collect());
        let shared =
            &Shared { task, tables: &self.tables, stand_in: Tables::new(), refusal, is_refusing, is_over, busy };
        if others.is_empty() {
            return Worker::new(own, shared, 0, most).search(root);
        }
        let theirs = &Mutex::new(None);
        let help = |(number, rules)| -> Job {
            // What stops a helper is left for the first thread to meet, or not, so that it alone reports errors.
            Box::new(move || {
                if let Ok(found) = Worker::new(rules, shared, number, u64::MAX).search(root) {
                    *theirs.lock().unwrap_or_else(PoisonError::into_inner) = Some(found);
                    is_over.store(true, Relaxed);
                }
            })
        };
        let threads = own.budget().platform().threads.clone();
        let (mut own, mut found) = (Some(own), Err(Halt::Spent));
        let mut search = || {
            if let Some(own) = own.take() {
                found = Worker::new(own, shared, 0, most).search(root);
            }
            is_over.store(true, Relaxed);
        };
        threads.run_beside(&mut search, (1..).zip(others).map(help).collect());
        theirs.lock().unwrap_or_else(PoisonError::into_inner).map_or(found, Ok)
    }
}
