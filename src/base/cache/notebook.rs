//! The pages that one thread is writing. A thread's budget holds them, since every loop has that at hand and polls it.

use std::cell::RefCell;
use std::sync::Arc;

use hashbrown::HashMap;

use super::bytes::{Fingerprint, Writer};
use super::file::FinishedPage;
use super::shelf::Shelf;

const PAGE_BYTES: usize = 1 << 20;

/// Some entries of one journal. It can be read with no other page at hand, so that the loss of one costs only itself.
#[derive(Default)]
pub(crate) struct Page {
    pub writer: Writer,
    /// For entries that are written as they differ from the one before.
    pub last: [u64; 2],
    /// For what is written once and then named: its number on this page, by its number in this process.
    pub numbers: HashMap<u32, u32>,
    entries: u64,
}

/// Where a page is to go.
pub(in crate::base) struct Address {
    pub shelf: Arc<Shelf>,
    pub journal: Fingerprint,
}

struct OpenPage {
    address: Arc<Address>,
    page: Page,
}

impl OpenPage {
    #[cold]
    fn hand_in(&mut self) {
        let Page { writer, entries, .. } = std::mem::take(&mut self.page);
        if entries > 0 {
            self.address.shelf.accept(FinishedPage { journal: self.address.journal, entries, bytes: writer.bytes });
        }
    }
}

#[derive(Default)]
struct OpenPages {
    pages: Vec<OpenPage>,
    /// The index of each, by where its address lies in memory.
    places: HashMap<usize, usize>,
    latest: usize,
}

impl OpenPages {
    #[inline(never)]
    fn turn_to(&mut self, address: &Arc<Address>) {
        self.latest = *self.places.entry(Arc::as_ptr(address).addr()).or_insert(self.pages.len());
        if self.latest == self.pages.len() {
            self.pages.push(OpenPage { address: address.clone(), page: Page::default() });
        }
    }
}

#[derive(Default)]
pub(crate) struct Notebook(RefCell<OpenPages>);

impl Notebook {
    /// Lets `write` add so many `entries` to the page for an `address`. It must not poll the budget.
    #[inline(always)]
    pub(in crate::base) fn note(&self, address: &Arc<Address>, entries: usize, write: impl FnOnce(&mut Page)) {
        let open = &mut *self.0.borrow_mut();
        if !open.pages.get(open.latest).is_some_and(|latest| Arc::ptr_eq(&latest.address, address)) {
            open.turn_to(address);
        }
        let open = &mut open.pages[open.latest];
        write(&mut open.page);
        open.page.entries += entries as u64;
        if open.page.writer.bytes.len() >= PAGE_BYTES {
            open.hand_in();
        }
    }

    /// Gives every page to its shelf.
    pub fn hand_in(&self) {
        self.0.take().pages.iter_mut().for_each(OpenPage::hand_in);
    }
}

/// The copy of a budget starts with an empty notebook, so that nothing is written twice.
impl Clone for Notebook {
    fn clone(&self) -> Notebook {
        Notebook::default()
    }
}

impl Drop for Notebook {
    fn drop(&mut self) {
        self.hand_in();
    }
}
