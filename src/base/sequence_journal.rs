//! The journal of a sweep, whose terms come in order. A page holds runs of terms:
//!
//! ```text
//! | index of the first | bytes for each: 1, 2 or 4 | the terms, as a chunk |
//! ```

use super::budget::Budget;
use super::cache::Reader;
use super::diagnostic::Result;
use super::journal::Journal;
use super::pages::reserve_array;

/// A shorter sweep costs less than to look for it.
const FIRST_EXCHANGE: usize = 256;
/// The terms are noted when they have grown by one in so many, within these bounds.
const TERMS_PER_UNNOTED: usize = 128;
const FEWEST_NOTED: usize = 16;
const MOST_NOTED: usize = 2_048;

struct Run {
    start: usize,
    width: usize,
    bytes: Vec<u8>,
}

/// The default keeps nothing, and is never due.
pub(crate) struct SequenceJournal {
    journal: Option<Journal>,
    /// How many terms from the first on are in the cache.
    kept: usize,
    /// The length at which it has something to do.
    due: usize,
    /// What has been read of a restoring that was stopped.
    runs: Vec<Run>,
}

impl Default for SequenceJournal {
    fn default() -> SequenceJournal {
        SequenceJournal::new(None)
    }
}

impl SequenceJournal {
    pub fn new(journal: Option<Journal>) -> SequenceJournal {
        let due = if journal.is_some() { FIRST_EXCHANGE } else { usize::MAX };
        SequenceJournal { journal, kept: 0, due, runs: vec![] }
    }

    /// Whether a sweep with so many terms should call [`SequenceJournal::exchange`].
    #[inline(always)]
    pub fn is_due(&self, len: usize) -> bool {
        len >= self.due
    }

    /// The terms in the cache, however many they are.
    pub fn all(&mut self, budget: &Budget) -> Result<Vec<u32>> {
        if let Some(journal) = &mut self.journal {
            journal.restore(budget, |page, budget| read_runs(page, &mut self.runs, budget))?;
        }
        self.take_runs(0, budget)
    }

    /// Notes those of the first `len` terms that are new, and returns any that follow them in the cache.
    #[inline(never)]
    pub fn exchange(&mut self, len: usize, term: impl Fn(usize) -> u32, budget: &Budget) -> Result<Vec<u32>> {
        let Some(journal) = &mut self.journal else { return Ok(vec![]) };
        if let Some(due) = journal.due_at() {
            if len < due {
                self.due = due;
                return Ok(vec![]);
            }
            journal.restore(budget, |page, budget| read_runs(page, &mut self.runs, budget))?;
        }
        let further = if self.runs.is_empty() { vec![] } else { self.take_runs(len, budget)? };
        while let Some(journal) = &self.journal
            && self.kept < len
        {
            let run = self.kept..len.min(self.kept + 16 * MOST_NOTED);
            let width = match run.clone().fold(0, |all, index| all | term(index)) {
                ..=0xff => 1,
                0x100..=0xffff => 2,
                _ => 4,
            };
            journal.note(run.len(), budget, |page| {
                let bytes = &mut page.writer.count(run.start).count(width).count(width * run.len()).bytes;
                match width {
                    1 => bytes.extend(run.clone().map(|index| term(index) as u8)),
                    2 => bytes.extend(run.clone().flat_map(|index| (term(index) as u16).to_le_bytes())),
                    _ => bytes.extend(run.clone().flat_map(|index| term(index).to_le_bytes())),
                }
            });
            self.kept = run.end;
        }
        self.due = self.kept + (self.kept / TERMS_PER_UNNOTED).clamp(FEWEST_NOTED, MOST_NOTED);
        Ok(further)
    }

    /// The terms from `len` on in the runs that have been read, up to the first gap that a lost file has left.
    fn take_runs(&mut self, len: usize, budget: &Budget) -> Result<Vec<u32>> {
        let count: usize = self.runs.iter().map(|run| run.bytes.len() / run.width).sum();
        // The sweep copies them.
        reserve_array(count, 2 * size_of::<u32>(), &budget.apart())?;
        self.runs.sort_unstable_by_key(|run| run.start);
        let mut further = Vec::with_capacity(count.saturating_sub(len));
        for Run { start, width, bytes } in std::mem::take(&mut self.runs) {
            if start <= self.kept {
                self.kept = self.kept.max(start + bytes.len() / width);
            }
            let Some(skipped) = (len + further.len()).checked_sub(start) else { break };
            let new = bytes.get(skipped * width..).unwrap_or_default();
            match width {
                1 => further.extend(new.iter().map(|&term| u32::from(term))),
                2 => further.extend(new.as_chunks().0.iter().map(|&term| u32::from(u16::from_le_bytes(term)))),
                _ => further.extend(new.as_chunks().0.iter().map(|&term| u32::from_le_bytes(term))),
            }
        }
        Ok(further)
    }
}

fn read_runs(mut page: Reader, runs: &mut Vec<Run>, budget: &Budget) -> Result<()> {
    budget.reserve(page.bytes.len())?;
    while !page.is_finished() {
        runs.push(Run { start: page.count(), width: page.count().clamp(1, 4), bytes: page.chunk().to_vec() });
    }
    Ok(())
}
