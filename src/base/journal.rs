//! The part of the cache that belongs to one table: it notes what is finished there, and reads back what earlier runs
//! have noted.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashMap;

use super::budget::Budget;
use super::cache::{Address, Fingerprint, Page, Reader, Shelf, StoredPage, Writer};
use super::diagnostic::{ErrorKind, Result};

/// So many entries are read back at once, as that takes no time to speak of.
const FEW_ENTRIES: u64 = 1 << 15;
/// More are read only when the table has found one in so many of them for itself. So a small question does not wait for
/// a huge cache, and a large one repeats very little.
const STORED_PER_OWN_ENTRY: u64 = 256;

pub(crate) struct Journal {
    address: Arc<Address>,
    /// The next to be read is the last.
    unread: Vec<StoredPage>,
    unread_entries: u64,
    /// Set once anything of the rule has been read back.
    is_recalled: Arc<AtomicBool>,
}

impl Journal {
    /// The journal with this `name` on a `shelf`.
    pub fn new(shelf: &Arc<Shelf>, name: Fingerprint, is_recalled: Arc<AtomicBool>) -> Journal {
        let mut unread = shelf.pages_of(name);
        unread.reverse();
        let unread_entries = unread.iter().map(StoredPage::entries).sum();
        let address = Arc::new(Address { shelf: shelf.clone(), journal: name });
        Journal { address, unread, unread_entries, is_recalled }
    }

    /// Another journal of the same table, for a `part` of it.
    pub fn part(&self, part: &[u64]) -> Journal {
        let mut name = Writer::default();
        name.fingerprint(self.address.journal).list(part.iter().copied());
        Journal::new(&self.address.shelf, name.digest(), self.is_recalled.clone())
    }

    /// Lets `write` add so many `entries` to a page. It must not poll the `budget`.
    #[inline(always)]
    pub fn note(&self, entries: usize, budget: &Budget, write: impl FnOnce(&mut Page)) {
        budget.notebook.note(&self.address, entries, write);
    }

    /// How many entries are still to be read back. Some may be there twice.
    pub fn unread(&self) -> usize {
        self.unread_entries.try_into().unwrap_or(usize::MAX)
    }

    /// How many entries its table must have for the others to be worth reading back. `None` if there are no others.
    #[inline(always)]
    pub fn due_at(&self) -> Option<usize> {
        match self.unread_entries {
            0 => None,
            1..=FEW_ENTRIES => Some(0),
            many => (many / STORED_PER_OWN_ENTRY).try_into().ok(),
        }
    }

    #[inline(always)]
    pub fn is_due(&self, own_entries: usize) -> bool {
        self.due_at().is_some_and(|due| own_entries >= due)
    }

    /// Hands each unread page to `read`, with a budget whose ticks do not count against any turn. After a timeout or
    /// Ctrl-C it can go on where it was. If only an allocation is refused, the rest is left out and the work goes on.
    pub fn restore(&mut self, budget: &Budget, mut read: impl FnMut(Reader, &Budget) -> Result<()>) -> Result<()> {
        self.restore_pages(budget, |bytes, budget| read(Reader { bytes: &bytes }, budget))
    }

    /// The same, for a reader that keeps the bytes.
    #[cold]
    pub fn restore_pages(
        &mut self,
        budget: &Budget,
        mut read: impl FnMut(Vec<u8>, &Budget) -> Result<()>,
    ) -> Result<()> {
        let budget = &budget.apart();
        while let Some(page) = self.unread.last() {
            budget.check_limits()?;
            if let Some(bytes) = self.address.shelf.read(page) {
                self.is_recalled.store(true, Relaxed);
                match read(bytes, budget) {
                    Err(error) if error.kind() == ErrorKind::Limit && budget.check_limits().is_ok() => break,
                    other => other?,
                }
            }
            self.unread_entries -= page.entries();
            self.unread.pop();
        }
        self.unread = Vec::new();
        self.unread_entries = 0;
        Ok(())
    }

    /// The same for entries that are each a fingerprint and a chunk, which go into a map.
    pub fn restore_by_name(&mut self, named: &mut HashMap<Fingerprint, Box<[u8]>>, budget: &Budget) -> Result<()> {
        if self.unread.is_empty() {
            return Ok(());
        }
        self.restore(budget, |mut page, budget| {
            budget.reserve(2 * page.bytes.len())?;
            while !page.is_finished() {
                named.insert(page.fingerprint(), page.chunk().into());
            }
            Ok(())
        })
    }
}
