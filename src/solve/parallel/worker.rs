//! One thread of a team: what the full and the pruned search both do.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, PoisonError};

use super::transposition::{Refusal, Tag, VALUES};
use super::{Finding, Goal, Halt, Shared, SharedTables, Task};
use crate::base::Diagnostic;
use crate::graph::{Batch, BatchSink, Component, Demand, Key, Successors, Summand, Worth};
use crate::theory::Nimber;

/// The searches recurse, and give up at this depth, which is also how they notice a cycle.
const DEEPEST: usize = 4_000;
const MOST_WAITING: usize = 1 << 20;

pub(super) type Step<T> = Result<T, Halt>;

/// 1 for each value that an option has. The one at [`VALUES`] stands for all the rest.
pub(super) struct Marks([u8; VALUES + 1]);

impl Marks {
    #[inline(always)]
    pub fn new() -> Marks {
        Marks([0; VALUES + 1])
    }

    #[inline(always)]
    pub fn add(&mut self, value: Nimber) {
        self.0[value.min(VALUES as Nimber) as usize] = 1;
    }

    /// Marks the first `summands` as long as each is a whole option with a value in its cell, and counts them.
    #[inline(always)]
    fn add_whole(&mut self, summands: &[Summand], cells: &[u8]) -> usize {
        let mut count = 0;
        while count < summands.len().min(cells.len()) && cells[count] != 0 && summands[count].is_last() {
            self.0[usize::from(cells[count] - 1)] = 1;
            count += 1;
        }
        count
    }

    #[inline(always)]
    pub fn has(&self, value: u8) -> bool {
        self.0[usize::from(value)] == 1
    }

    #[inline]
    pub fn mex(&self) -> Step<u8> {
        let mex = super::super::mex_set::first_unmarked(&self.0);
        if mex < VALUES { Ok(mex as u8) } else { Err(Halt::OutOfReach) }
    }

    /// The values below 8, as bits.
    pub fn small(&self) -> u8 {
        self.0[..8].iter().rfold(0, |bits, mark| bits << 1 | mark)
    }
}

/// An option with parts that had no value when it was met.
#[derive(Clone, Copy)]
pub(super) struct Waiting {
    /// Where those are among the worker's parts.
    pub start: u32,
    pub end: u32,
    /// The xor of the others.
    pub shift: Nimber,
    /// For the pruned search.
    pub cost: u64,
}

pub(super) struct Worker<'a, E> {
    pub rules: E,
    pub shared: &'a Shared<'a>,
    pub tables: Arc<SharedTables>,
    /// 0 for the thread that asked.
    pub number: usize,
    /// Two stacks, shared by all the positions on the path.
    pub options: Vec<Waiting>,
    pub parts: Vec<Key>,
    /// The open positions, each with the value that it is being asked about, if it is.
    pub path: Vec<(Key, Option<u8>)>,
    /// How many more positions it may expand.
    pub left: u64,
    /// The entries that the values has not been told of. To count each would make the threads wait for one another.
    uncounted: usize,
    hashes: [u64; Batch::LARGEST],
    cells: [u8; Batch::LARGEST],
}

impl<'a, E: Successors> Worker<'a, E> {
    pub fn new(rules: E, shared: &'a Shared<'a>, number: usize, most: u64) -> Self {
        let tables = shared.tables.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let (options, parts, path, uncounted) = Default::default();
        Worker {
            rules,
            shared,
            tables,
            number,
            options,
            parts,
            path,
            left: most,
            uncounted,
            hashes: [0; Batch::LARGEST],
            cells: [0; Batch::LARGEST],
        }
    }

    pub fn search(mut self, root: Key) -> Step<Finding> {
        let value = match self.shared.task {
            Task::Full => self.full_value(root).map(Some),
            Task::Pruned { goal: Goal::Value, .. } => self.ask(root, None),
            Task::Pruned { goal: Goal::Outcome, .. } => self.ask(root, Some(0)),
        };
        self.count();
        Ok(value?.map_or(Finding::NotZero, |value| Finding::Value(value.into())))
    }

    fn failure(&self, error: Diagnostic) -> Halt {
        Halt::Failed(error, self.path[self.path.len().saturating_sub(3)..].iter().map(|open| open.0).collect())
    }

    /// Runs the rules of the last position on the path. Marks the options that have a value, and stacks the others.
    /// It may stop once one has the value `enough`.
    #[inline(always)]
    pub fn expand(&mut self, key: Key, marks: &mut Marks, (batch, enough): (usize, Option<u8>)) -> Step<()> {
        self.left = self.left.checked_sub(1).ok_or(Halt::Spent)?;
        if self.shared.is_refusing.load(Relaxed) {
            self.rebuild()?;
        }
        if self.shared.is_over.load(Relaxed) {
            return Err(Halt::Spent);
        }
        let Worker { rules, options, parts, hashes, cells, .. } = self;
        let (values, mut option) = (&self.tables.values, (0, parts.len()));
        let mut take = |summands: &[Summand]| {
            values.glance(summands, hashes, cells);
            let (mut shift, mut start) = option;
            let mut at = 0;
            while at < summands.len() {
                if shift == 0 && parts.len() == start {
                    at += marks.add_whole(&summands[at..], &cells[at..]);
                }
                let Some(summand) = summands.get(at) else { break };
                let tag = Tag { hash: hashes[at], high: summand.key.high };
                let stored = || cells[at].checked_sub(1).or_else(|| values.get(tag)).map(Nimber::from);
                match summand.as_heap().or_else(stored) {
                    Some(value) => shift ^= value,
                    None => parts.push(summand.key),
                }
                at += 1;
                if summand.is_last() && parts.len() == start {
                    marks.add(std::mem::take(&mut shift));
                } else if summand.is_last() {
                    options.push(Waiting { start: start as u32, end: parts.len() as u32, shift, cost: 0 });
                    (shift, start) = (0, parts.len());
                }
            }
            option = (shift, start);
            let has_enough = parts.len() > MOST_WAITING || enough.is_some_and(|value| marks.has(value));
            if has_enough { Demand::Enough } else { Demand::More }
        };
        let component = Component { key, instance: self.shared.instance };
        let expanded = rules
            .options(component, Worth::Ignored, &mut BatchSink { size: batch, take: &mut take })
            .and_then(|()| rules.budget().tick(8));
        expanded.map_err(|error| self.failure(error))?;
        if self.parts.len() > MOST_WAITING || self.path.len() > DEEPEST { Err(Halt::OutOfReach) } else { Ok(()) }
    }

    #[inline]
    pub fn enter(&mut self, tag: Tag, value: u8) -> Step<()> {
        loop {
            match self.tables.values.insert(tag, value) {
                Ok(is_new) => break self.uncounted += usize::from(is_new),
                Err(refusal) => self.refuse(refusal),
            }
            self.rebuild()?;
        }
        if self.uncounted > self.tables.values.slots() >> 10 {
            self.count();
        }
        Ok(())
    }

    fn count(&mut self) {
        self.rules.budget().count_positions(self.uncounted);
        if self.tables.values.count(std::mem::take(&mut self.uncounted)) {
            self.refuse(Refusal::Full);
        }
    }

    fn refuse(&self, refusal: Refusal) {
        *self.shared.refusal.lock().unwrap_or_else(PoisonError::into_inner) = Some(refusal);
        self.shared.is_refusing.store(true, Relaxed);
    }

    /// Lets go of the tables until they have been rebuilt, which falls to the first thread that gets here.
    #[cold]
    fn rebuild(&mut self) -> Step<()> {
        self.count();
        self.tables = self.shared.stand_in.clone();
        let mut current = self.shared.tables.lock().unwrap_or_else(PoisonError::into_inner);
        while self.shared.is_refusing.load(Relaxed) {
            let budget = self.rules.budget();
            let Some(tables) = Arc::get_mut(&mut current) else {
                // Another thread may be deep in a rule, so the limits must be heeded meanwhile.
                budget.platform().threads.pause();
                budget.check_limits().map_err(|error| self.failure(error))?;
                continue;
            };
            let refusal = *self.shared.refusal.lock().unwrap_or_else(PoisonError::into_inner);
            let rebuilt =
                tables.values.rebuilt(refusal.unwrap_or(Refusal::Full), budget).map(|new| tables.values = new);
            let fitted = rebuilt
                .and_then(|()| if self.shared.task == Task::Full { Ok(()) } else { tables.fit_excluded(budget) });
            fitted.map_err(|error| self.failure(error))?;
            self.shared.is_refusing.store(false, Relaxed);
        }
        self.tables = current.clone();
        Ok(())
    }
}
