//! One thread of a parallel search, with what the full and the pruned search both do: to expand a position against the
//! table, and to enter a value.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::option_values::OptionValues;
use super::shared::{SharedSearch, SharedTables};
use super::task::Halt;
use super::transposition::{RebuildCause, Tag};
use crate::base::{Diagnostic, lock};
use crate::graph::{Batch, BatchSink, Component, Demand, Key, Successors, Summand, Worth};
use crate::theory::Nimber;

/// The searches recurse, and give up at this depth, which is also how they notice a cycle. A browser gives
/// WebAssembly a stack of about half a megabyte.
const DEEPEST: usize = if cfg!(target_family = "wasm") { 1_200 } else { 4_000 };
const MOST_WAITING_PARTS: usize = 1 << 20;
/// How many of the last positions on the path an error names.
const NAMED_POSITIONS: usize = 3;
/// A worker reports its new entries once they are more than one in this many of the table's slots.
const SLOTS_PER_UNREPORTED_ENTRY: usize = 1 << 10;
const TICKS_PER_EXPANSION: usize = 8;

/// An option with parts that had no value when it was met.
#[derive(Clone, Copy)]
pub(super) struct WaitingOption {
    /// Where those parts start and end in [`Worker::parts`].
    pub start: u32,
    pub end: u32,
    /// The xor of the values of its other parts.
    pub shift: Nimber,
    /// How expensive the pruned search expects it to be.
    pub cost: u64,
    /// The low word of its first part. It orders options of equal cost, and so brings repeats together.
    pub first_word: u64,
}

impl WaitingOption {
    #[inline(always)]
    pub fn parts(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A position on the path of a search.
#[derive(Clone, Copy)]
pub(super) struct OpenPosition {
    pub key: Key,
    /// The value that it is being asked about, if the question is only whether it has that one.
    pub wanted: Option<u8>,
}

/// The heights of a worker's stacks.
#[derive(Clone, Copy)]
pub(super) struct StackHeights {
    pub path: usize,
    pub options: usize,
    parts: usize,
}

pub(super) struct Worker<'a, G> {
    pub rules: G,
    pub shared: &'a SharedSearch<'a>,
    pub tables: Arc<SharedTables>,
    /// 0 for the thread that asked.
    pub number: usize,
    pub path: Vec<OpenPosition>,
    /// The waiting options of all the positions on the path, and the parts of those options.
    pub options: Vec<WaitingOption>,
    pub parts: Vec<Key>,
    pub expansions_left: u64,
    /// The new entries that the table has not counted yet. To count each would make the threads wait for one another.
    unreported_entries: usize,
    /// For each summand of a batch, its hash and what a glance at the table has found.
    hashes: [u64; Batch::LARGEST],
    cells: [u8; Batch::LARGEST],
}

impl<'a, G: Successors> Worker<'a, G> {
    pub fn new(rules: G, shared: &'a SharedSearch<'a>, number: usize, most_expanded: u64) -> Self {
        Worker {
            rules,
            shared,
            tables: lock(shared.tables).clone(),
            number,
            path: vec![],
            options: vec![],
            parts: vec![],
            expansions_left: most_expanded,
            unreported_entries: 0,
            hashes: [0; Batch::LARGEST],
            cells: [0; Batch::LARGEST],
        }
    }

    #[inline(always)]
    pub fn heights(&self) -> StackHeights {
        StackHeights { path: self.path.len(), options: self.options.len(), parts: self.parts.len() }
    }

    #[inline(always)]
    pub fn unwind_to(&mut self, heights: StackHeights) {
        self.path.truncate(heights.path);
        self.options.truncate(heights.options);
        self.parts.truncate(heights.parts);
    }

    /// Runs the rules of `key`, the last position on the path. The options that have a value go into `known`, and the
    /// others onto the stacks. It may stop after any batch in which an option has had the value `enough`.
    #[inline(always)]
    pub fn expand(
        &mut self,
        key: Key,
        known: &mut OptionValues,
        batch_size: usize,
        enough: Option<u8>,
    ) -> Result<(), Halt> {
        self.expansions_left = self.expansions_left.checked_sub(1).ok_or(Halt::Spent)?;
        if self.shared.needs_rebuild.load(Relaxed) {
            self.join_rebuild()?;
        }
        if self.shared.is_over.load(Relaxed) {
            return Err(Halt::Spent);
        }
        let Worker { rules, options, parts, hashes, cells, .. } = self;
        let table = &self.tables.values;
        // An option may go on from one batch into the next.
        let mut carried_shift = 0;
        let mut carried_start = parts.len();
        let mut take = |summands: &[Summand]| {
            table.glance(summands, hashes, cells);
            // Of the option in the making: the xor of its known parts, and where the others start. As locals they can
            // stay in registers.
            let mut shift = carried_shift;
            let mut start = carried_start;
            let mut at = 0;
            while at < summands.len() {
                if shift == 0 && parts.len() == start {
                    at += known.add_whole_options(&summands[at..], &cells[at..]);
                }
                let Some(summand) = summands.get(at) else { break };
                let tag = Tag { hash: hashes[at], high: summand.key.high };
                let stored = || cells[at].checked_sub(1).or_else(|| table.get(tag)).map(Nimber::from);
                match summand.as_heap().or_else(stored) {
                    Some(value) => shift ^= value,
                    None => parts.push(summand.key),
                }
                at += 1;
                if summand.is_last() {
                    if parts.len() == start {
                        known.add(shift);
                    } else {
                        options.push(WaitingOption {
                            start: start as u32,
                            end: parts.len() as u32,
                            shift,
                            cost: 0,
                            first_word: 0,
                        });
                        start = parts.len();
                    }
                    shift = 0;
                }
            }
            carried_shift = shift;
            carried_start = start;
            let has_enough = parts.len() > MOST_WAITING_PARTS || enough.is_some_and(|value| known.has(value));
            if has_enough { Demand::Enough } else { Demand::More }
        };
        let component = Component { key, instance: self.shared.instance };
        let expanded = rules.options(component, Worth::Ignored, &mut BatchSink { size: batch_size, take: &mut take });
        expanded.map_err(|error| self.failure(error))?;
        self.rules.budget().tick(TICKS_PER_EXPANSION).map_err(|error| self.failure(error))?;
        if self.parts.len() > MOST_WAITING_PARTS || self.path.len() > DEEPEST {
            return Err(Halt::OutOfReach);
        }
        Ok(())
    }

    /// Enters a proved `value` in the table, which is rebuilt first if it has no room.
    #[inline]
    pub fn enter(&mut self, key: Key, value: u8) -> Result<(), Halt> {
        let tag = Tag::of(key);
        let is_new = loop {
            match self.tables.values.insert(tag, value) {
                Ok(is_new) => break is_new,
                Err(cause) => {
                    self.shared.request_rebuild(cause);
                    self.join_rebuild()?;
                }
            }
        };
        if let Some(journal) = self.shared.journal
            && is_new
        {
            journal.note(key, value.into(), self.rules.budget());
        }
        self.unreported_entries += usize::from(is_new);
        if self.unreported_entries > self.tables.values.slots() / SLOTS_PER_UNREPORTED_ENTRY {
            self.report_entries();
        }
        Ok(())
    }

    /// Adds this worker's new entries to the counts of the table and the budget.
    pub fn report_entries(&mut self) {
        let added = std::mem::take(&mut self.unreported_entries);
        self.rules.budget().count_positions(added);
        self.tables.values.count_entries(added);
        if self.tables.values.is_crowded() {
            self.shared.request_rebuild(RebuildCause::Full);
        }
    }

    /// Lets go of the tables until they have been rebuilt, which falls to the first thread that gets here.
    #[cold]
    fn join_rebuild(&mut self) -> Result<(), Halt> {
        self.report_entries();
        self.tables = self.shared.stand_in.clone();
        let mut current = lock(self.shared.tables);
        while self.shared.needs_rebuild.load(Relaxed) {
            let budget = self.rules.budget();
            let Some(tables) = Arc::get_mut(&mut current) else {
                // Another thread may be deep in a rule, so the limits must be checked meanwhile.
                budget.platform().threads.pause();
                budget.check_limits().map_err(|error| self.failure(error))?;
                continue;
            };
            let cause = *lock(&self.shared.rebuild_cause);
            tables.rebuild(cause, self.shared.task, budget).map_err(|error| self.failure(error))?;
            self.shared.needs_rebuild.store(false, Relaxed);
        }
        self.tables = current.clone();
        Ok(())
    }

    fn failure(&self, error: Diagnostic) -> Halt {
        let latest = &self.path[self.path.len().saturating_sub(NAMED_POSITIONS)..];
        Halt::Failed(error, latest.iter().map(|open| open.key).collect())
    }
}
