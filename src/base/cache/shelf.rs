//! The files of one rule, and the pages that wait to become the next.

use std::collections::BTreeMap;
use std::ops::BitOr;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use hashbrown::{HashMap, HashSet};

use super::bytes::Fingerprint;
use super::file::{self, CacheFile, Fault, FinishedPage, Heading, Listing};
use super::site::Site;
use crate::base::lock;
use crate::base::platform::Durability;

/// Pages that come to this much are written at once.
const FILE_BYTES: usize = 16 << 20;
/// While nothing can be written, no more than this waits in memory.
const MOST_WAITING_BYTES: usize = 64 << 20;
/// More small files than this are merged, since each run opens them all.
const MOST_SMALL_FILES: usize = 48;

/// What searches have met in the play of a rule, and its values alone do not show.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Marks(u8);

impl Marks {
    /// A cycle other than the claim of a draw.
    pub const PLAYED_CYCLE: Marks = Marks(1);
    /// The claim of a draw, which is a cycle of one move.
    pub const CLAIM: Marks = Marks(2);
    /// Play that seems to go on for ever with no repeat.
    pub const RUNAWAY: Marks = Marks(4);
    /// An option whose value has come from a `worth`.
    pub const WORTH: Marks = Marks(8);
    /// Any sign that play need not end.
    pub const ENDLESS: Marks = Marks(Marks::PLAYED_CYCLE.0 | Marks::CLAIM.0 | Marks::RUNAWAY.0);

    pub fn without(self, others: Marks) -> Marks {
        Marks(self.0 & !others.0)
    }

    pub fn has_any(self, others: Marks) -> bool {
        self.0 & others.0 != 0
    }
}

impl BitOr for Marks {
    type Output = Marks;

    fn bitor(self, other: Marks) -> Marks {
        Marks(self.0 | other.0)
    }
}

/// A page in a file.
#[derive(Clone)]
pub(in crate::base) struct StoredPage {
    file: Arc<CacheFile>,
    listing: Listing,
}

impl StoredPage {
    pub fn entries(&self) -> u64 {
        self.listing.entries
    }
}

#[derive(Default)]
struct Catalogue {
    /// Every file that has been looked at. One that is not believed has `None`.
    files: BTreeMap<PathBuf, Option<Arc<CacheFile>>>,
    by_journal: HashMap<Fingerprint, Vec<StoredPage>>,
    /// The journal and the checksum of each of those pages. Merges at the same time leave a page in two files.
    known_pages: HashSet<[Fingerprint; 2]>,
    is_current: bool,
}

impl Catalogue {
    fn add(&mut self, path: PathBuf, file: Option<Arc<CacheFile>>) {
        if let Some(file) = &file {
            for &listing in &file.pages {
                if self.known_pages.insert([listing.journal, listing.checksum]) {
                    self.by_journal
                        .entry(listing.journal)
                        .or_default()
                        .push(StoredPage { file: file.clone(), listing });
                }
            }
        }
        self.files.insert(path, file);
    }
}

#[derive(Default)]
struct Waiting {
    pages: Vec<FinishedPage>,
    bytes: usize,
    /// Whether the last write has failed. The next is then left to the clock.
    is_stuck: bool,
}

pub(crate) struct Shelf {
    site: Arc<Site>,
    rule: Fingerprint,
    /// What the rule is called now, for `stats`.
    name: String,
    folder: PathBuf,
    marks: AtomicU8,
    catalogue: Mutex<Catalogue>,
    waiting: Mutex<Waiting>,
}

impl Shelf {
    pub(super) fn new(site: Arc<Site>, rule: Fingerprint, name: &str) -> Shelf {
        let folder = site.root.join(rule.to_string());
        let name = name.to_owned();
        Shelf { site, rule, name, folder, marks: 0.into(), catalogue: Mutex::default(), waiting: Mutex::default() }
    }

    /// All that has been met in the play of the rule, by any process whose files have been listed.
    pub fn marks(&self) -> Marks {
        Marks(self.marks.load(Relaxed))
    }

    /// This must come before a value that rests on those `marks` is noted.
    pub fn mark(&self, marks: Marks) {
        self.marks.fetch_or(marks.0, Relaxed);
    }

    /// Has the folder listed again when pages are next looked for, since other processes may have added to it.
    pub(super) fn outdate(&self) {
        lock(&self.catalogue).is_current = false;
    }

    /// The pages of a `journal`, in no particular order.
    pub(in crate::base) fn pages_of(&self, journal: Fingerprint) -> Vec<StoredPage> {
        let mut catalogue = lock(&self.catalogue);
        if !catalogue.is_current {
            self.list(&mut catalogue);
        }
        catalogue.by_journal.get(&journal).cloned().unwrap_or_default()
    }

    fn list(&self, catalogue: &mut Catalogue) {
        let paths = self.site.paths_in(&self.folder);
        // Files have been merged or deleted, and those that are held need be no longer.
        if catalogue.files.keys().any(|known| paths.binary_search(known).is_err()) {
            for (path, file) in std::mem::take(catalogue).files {
                if paths.binary_search(&path).is_ok() {
                    catalogue.add(path, file);
                }
            }
        }
        for path in paths {
            if !catalogue.files.contains_key(&path) {
                let file = self.open(&path);
                catalogue.add(path, file.map(Arc::new));
            }
        }
        catalogue.is_current = true;
        let small: Vec<&CacheFile> =
            catalogue.files.values().flatten().map(|file| &**file).filter(|file| file.is_small()).collect();
        if small.len() > MOST_SMALL_FILES {
            self.merge(&small);
        }
    }

    fn open(&self, path: &Path) -> Option<CacheFile> {
        let file = self.site.open(path)?;
        if file.heading.rule != self.rule {
            self.site.set_aside(path, &Fault::Damaged);
            return None;
        }
        self.mark(Marks(file.heading.marks));
        Some(file)
    }

    /// Replaces some small `files` by one. They go only once that is safely on the disk.
    fn merge(&self, files: &[&CacheFile]) {
        let mut seen = HashSet::new();
        let mut pages = Vec::new();
        for file in files {
            for listing in file.pages.iter().filter(|page| seen.insert([page.journal, page.checksum])) {
                let Ok(bytes) = file.read(&*self.site.files, listing) else { return };
                pages.push(FinishedPage { journal: listing.journal, entries: listing.entries, bytes });
            }
        }
        let Ok(merged) = self.write(&pages, Durability::Synced) else { return };
        for file in files.iter().filter(|file| file.path != merged) {
            // Another process may have removed it already, and one that stays does no harm.
            let _ = self.site.files.remove(&file.path);
        }
    }

    /// The bytes of a `page`, unless its file is not to be believed.
    pub(in crate::base) fn read(&self, page: &StoredPage) -> Option<Vec<u8>> {
        let path = &page.file.path;
        if let Some(None) = lock(&self.catalogue).files.get(path) {
            return None;
        }
        let read = page.file.read(&*self.site.files, &page.listing);
        match &read {
            Ok(_) => {
                self.site.restored.fetch_add(page.entries(), Relaxed);
            }
            Err(fault) => {
                self.site.set_aside(path, fault);
                lock(&self.catalogue).files.insert(path.clone(), None);
            }
        }
        read.ok()
    }

    fn write(&self, pages: &[FinishedPage], durability: Durability) -> std::io::Result<PathBuf> {
        let heading = Heading { rule: self.rule, name: self.name.clone(), marks: self.marks().0 };
        let (name, front) = file::name_and_front(&heading, pages);
        let parts: Vec<&[u8]> = [&front[..]].into_iter().chain(pages.iter().map(|page| &page.bytes[..])).collect();
        let path = self.folder.join(name);
        self.site.files.create(&path, &parts, durability)?;
        Ok(path)
    }

    pub(super) fn accept(&self, page: FinishedPage) {
        let mut waiting = lock(&self.waiting);
        if waiting.bytes < MOST_WAITING_BYTES {
            waiting.bytes += page.bytes.len() + size_of::<FinishedPage>();
            waiting.pages.push(page);
        }
        if waiting.bytes >= FILE_BYTES && !waiting.is_stuck {
            self.write_waiting(&mut waiting);
        }
    }

    /// Writes the pages that wait as one file, if there are any.
    pub(super) fn flush(&self) {
        let mut waiting = lock(&self.waiting);
        if !waiting.pages.is_empty() {
            self.write_waiting(&mut waiting);
        }
    }

    fn write_waiting(&self, waiting: &mut Waiting) {
        // A file that a power cut leaves incomplete fails its checksums, so there is no need to wait for the disk.
        match self.write(&waiting.pages, Durability::Buffered) {
            Ok(_) => {
                self.site.written.fetch_add(waiting.pages.iter().map(|page| page.entries).sum(), Relaxed);
                self.site.note_write();
                *waiting = Waiting::default();
            }
            Err(error) => {
                self.site.warn_of_failed_write(&error);
                waiting.is_stuck = true;
            }
        }
    }
}

impl Drop for Shelf {
    fn drop(&mut self) {
        self.flush();
    }
}
