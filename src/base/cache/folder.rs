//! One cache folder: its shelves, when they write, and what they hold.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use hashbrown::HashMap;

use super::bytes::Fingerprint;
use super::shelf::Shelf;
use super::site::Site;
use crate::base::platform::{FileKind, Files};
use crate::base::{Diagnostic, ErrorKind, Result, io_reason, lock};

/// A command writes after a twentieth of its time so far, within these bounds. So a kill loses little of a short run,
/// and a long one leaves few files.
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(20);
const PAUSES_PER_AGE: u32 = 20;
/// Quick commands leave their pages waiting until they have taken this long together. A file for each would cost them
/// more than their work.
const WORTH_A_FILE: Duration = Duration::from_millis(50);

#[derive(Default)]
struct Schedule {
    /// The age of the running command when it last wrote.
    written_at: Duration,
    /// How long the commands have taken whose pages still wait.
    unwritten: Duration,
}

pub(crate) struct Cache {
    site: Arc<Site>,
    shelves: Mutex<HashMap<Fingerprint, Arc<Shelf>>>,
    schedule: Mutex<Schedule>,
}

/// What the cache holds of one rule.
pub(crate) struct Holding {
    pub name: String,
    pub fingerprint: Fingerprint,
    pub entries: u64,
    pub files: usize,
    pub bytes: u64,
}

/// What a cache holds, for `stats`.
pub(crate) struct Inventory {
    pub folder: PathBuf,
    /// The largest first.
    pub rules: Vec<Holding>,
    /// How many entries this session has read back, and how many it has written.
    pub restored: u64,
    pub written: u64,
}

impl Cache {
    /// The cache in a `folder`, which is made if need be.
    pub fn open(folder: &Path, files: Arc<dyn Files>) -> Result<Cache> {
        let refusal = |reason: &str| {
            Diagnostic::new(ErrorKind::Io, format!("cannot keep a cache in {}: {reason}", folder.display()))
                .help("name a folder that can be written, as in `--cache values`")
        };
        if files.kind(folder).is_some_and(|kind| kind != FileKind::Folder) {
            return Err(refusal("it is not a folder"));
        }
        files.create_folder(folder).map_err(|error| refusal(&io_reason(&error)))?;
        // The process may change its directory later.
        let root = files.canonical(folder).unwrap_or_else(|| folder.to_owned());
        Ok(Cache { site: Arc::new(Site::new(root, files)), shelves: Mutex::default(), schedule: Mutex::default() })
    }

    pub fn folder(&self) -> &Path {
        &self.site.root
    }

    /// The shelf of the `rule` that has this `name` now.
    pub fn shelf(&self, rule: Fingerprint, name: &str) -> Arc<Shelf> {
        lock(&self.shelves).entry(rule).or_insert_with(|| Arc::new(Shelf::new(self.site.clone(), rule, name))).clone()
    }

    /// Writes every page that waits.
    pub fn flush(&self) {
        lock(&self.shelves).values().for_each(|shelf| shelf.flush());
    }

    /// Writes the pages that wait if it is time for that, in a command of this `age`.
    pub fn flush_if_due(&self, age: Duration) {
        let mut schedule = lock(&self.schedule);
        if age.saturating_sub(schedule.written_at) >= (age / PAUSES_PER_AGE).clamp(SHORTEST_PAUSE, LONGEST_PAUSE) {
            schedule.written_at = age;
            drop(schedule);
            self.flush();
        }
    }

    /// Ends a command of this `age`, whose notebooks have been handed in.
    pub fn end_command(&self, age: Duration) {
        let mut schedule = lock(&self.schedule);
        *schedule = Schedule { written_at: Duration::ZERO, unwritten: schedule.unwritten + age };
        if schedule.unwritten >= WORTH_A_FILE {
            schedule.unwritten = Duration::ZERO;
            self.flush();
            lock(&self.shelves).values().for_each(|shelf| shelf.outdate());
        }
    }

    pub fn take_warnings(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut lock(&self.site.warnings))
    }

    /// Reads the index of every file.
    pub fn inventory(&self) -> Inventory {
        self.flush();
        let site = &self.site;
        let mut rules = Vec::new();
        for name in site.files.names_in(&site.root) {
            let mut holding = None;
            for file in site.paths_in(&site.root.join(name)).iter().filter_map(|path| site.open(path)) {
                let heading = file.heading;
                let new = Holding { name: heading.name, fingerprint: heading.rule, entries: 0, files: 0, bytes: 0 };
                let holding = holding.get_or_insert(new);
                holding.entries += file.pages.iter().map(|page| page.entries).sum::<u64>();
                holding.files += 1;
                holding.bytes += file.bytes;
            }
            rules.extend(holding);
        }
        rules.sort_by_key(|rule| (std::cmp::Reverse(rule.bytes), rule.fingerprint));
        let (restored, written) = (site.restored.load(Relaxed), site.written.load(Relaxed));
        Inventory { folder: site.root.clone(), rules, restored, written }
    }
}
