//! The journal of a sweep, whose terms come in order. A page holds runs of terms:
//!
//! ```text
//! | index of the first | bytes for each: 1, 2 or 4 | the terms, as a chunk |
//! ```

use std::ops::Range;

use super::budget::Budget;
use super::cache::Reader;
use super::diagnostic::Result;
use super::journal::Journal;
use super::pages::{prefer_huge, reserve_array};

/// A shorter sweep costs less than to look for it.
const FIRST_EXCHANGE: usize = 256;
/// The terms are noted when they have grown by one in so many, within these bounds.
const TERMS_PER_UNNOTED: usize = 128;
const FEWEST_NOTED: usize = 16;
const MOST_NOTED: usize = 2_048;

/// Where a run lies among some pages.
struct Run {
    start: usize,
    width: usize,
    page: usize,
    bytes: Range<usize>,
}

/// Terms that have been read from the cache. They stay on their pages until the sweep takes them, since to copy them
/// costs as much as some sweeps take to find them.
#[derive(Default)]
pub(crate) struct StoredTerms {
    pages: Vec<Vec<u8>>,
    runs: Vec<Run>,
}

impl Run {
    fn len(&self) -> usize {
        self.bytes.len() / self.width
    }
}

impl StoredTerms {
    pub fn len(&self) -> usize {
        self.runs.iter().map(Run::len).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// Hands the terms to `take` in order, a run at a time.
    pub fn each_run(self, mut take: impl FnMut(&[u32])) {
        let mut terms = Vec::new();
        for Run { width, page, bytes, .. } in self.runs {
            let bytes = &self.pages[page][bytes];
            terms.clear();
            match width {
                1 => terms.extend(bytes.iter().map(|&term| u32::from(term))),
                2 => terms.extend(bytes.as_chunks().0.iter().map(|&term| u32::from(u16::from_le_bytes(term)))),
                _ => terms.extend(bytes.as_chunks().0.iter().map(|&term| u32::from_le_bytes(term))),
            }
            take(&terms);
        }
    }

    /// Adds the terms to a `list` as its own kind of item. Returns the greatest, or 0.
    pub fn append_to<T>(self, list: &mut Vec<T>, item: impl Fn(u32) -> T) -> u32 {
        if !self.is_empty() {
            list.reserve(self.len());
            prefer_huge(list);
        }
        let mut greatest = 0;
        self.each_run(|terms| {
            greatest = terms.iter().copied().fold(greatest, u32::max);
            list.extend(terms.iter().copied().map(&item));
        });
        greatest
    }

    fn add_page(&mut self, bytes: Vec<u8>, budget: &Budget) -> Result<()> {
        budget.reserve(bytes.len())?;
        let mut page = Reader { bytes: &bytes };
        while !page.is_finished() {
            let (start, width, length) = (page.count(), page.count().clamp(1, 4), page.chunk().len());
            let end = bytes.len() - page.bytes.len();
            self.runs.push(Run { start, width, page: self.pages.len(), bytes: end - length..end });
        }
        self.pages.push(bytes);
        Ok(())
    }
}

/// The default keeps nothing, and is never due.
pub(crate) struct SequenceJournal {
    journal: Option<Journal>,
    /// How many terms from the first on are in the cache.
    kept: usize,
    /// The length at which it has something to do.
    due: usize,
    /// What has been read of a restoring that was stopped.
    read: StoredTerms,
}

impl Default for SequenceJournal {
    fn default() -> SequenceJournal {
        SequenceJournal::new(None)
    }
}

impl SequenceJournal {
    pub fn new(journal: Option<Journal>) -> SequenceJournal {
        let due = if journal.is_some() { FIRST_EXCHANGE } else { usize::MAX };
        SequenceJournal { journal, kept: 0, due, read: StoredTerms::default() }
    }

    /// Whether a sweep with so many terms should call [`SequenceJournal::exchange`].
    #[inline(always)]
    pub fn is_due(&self, len: usize) -> bool {
        len >= self.due
    }

    /// The terms in the cache, however many they are.
    pub fn all(&mut self, budget: &Budget) -> Result<StoredTerms> {
        if let Some(journal) = &mut self.journal {
            journal.restore_pages(budget, |page, budget| self.read.add_page(page, budget))?;
        }
        self.take_runs(0, budget)
    }

    /// Notes those of the first `len` terms that are new, and returns any that follow them in the cache.
    #[inline(never)]
    pub fn exchange(&mut self, len: usize, term: impl Fn(usize) -> u32, budget: &Budget) -> Result<StoredTerms> {
        let Some(journal) = &mut self.journal else { return Ok(StoredTerms::default()) };
        if let Some(due) = journal.due_at() {
            if len < due {
                self.due = due;
                return Ok(StoredTerms::default());
            }
            journal.restore_pages(budget, |page, budget| self.read.add_page(page, budget))?;
        }
        let further = if self.read.is_empty() { StoredTerms::default() } else { self.take_runs(len, budget)? };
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

    /// The terms from `len` on among those that have been read, up to the first gap that a lost file has left.
    fn take_runs(&mut self, len: usize, budget: &Budget) -> Result<StoredTerms> {
        reserve_array(self.read.len(), size_of::<u32>(), &budget.apart())?;
        let StoredTerms { pages, mut runs } = std::mem::take(&mut self.read);
        runs.sort_unstable_by_key(|run| run.start);
        let mut next = len;
        runs.retain_mut(|run| {
            let end = run.start + run.len();
            if run.start <= self.kept {
                self.kept = self.kept.max(end);
            }
            let follows = (run.start..end).contains(&next);
            if follows {
                run.bytes.start += (next - run.start) * run.width;
                next = end;
            }
            follows
        });
        Ok(StoredTerms { pages, runs })
    }
}
