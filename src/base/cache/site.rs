//! What the shelves of one cache share: the files, and what has happened to them.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex};

use super::file::{CacheFile, EXTENSION, Fault};
use crate::base::platform::Files;
use crate::base::{Diagnostic, io_reason, lock};

pub(super) struct Site {
    pub root: PathBuf,
    pub files: Arc<dyn Files>,
    /// How many entries this process has read back, and how many it has written.
    pub restored: AtomicU64,
    pub written: AtomicU64,
    /// Those that the user has not seen yet.
    pub warnings: Mutex<Vec<Diagnostic>>,
    /// The files and folders that a warning has been about.
    warned_of: Mutex<HashSet<PathBuf>>,
}

impl Site {
    pub fn new(root: PathBuf, files: Arc<dyn Files>) -> Site {
        Site {
            root,
            files,
            restored: 0.into(),
            written: 0.into(),
            warnings: Mutex::default(),
            warned_of: Mutex::default(),
        }
    }

    fn warn_once(&self, path: &Path, warning: Diagnostic) {
        if lock(&self.warned_of).insert(path.to_owned()) {
            lock(&self.warnings).push(warning);
        }
    }

    /// The paths of the files of the cache in one rule's `folder`, in a fixed order.
    pub fn paths_in(&self, folder: &Path) -> Vec<PathBuf> {
        let paths = self.files.names_in(folder).into_iter().map(|name| folder.join(name));
        // Some systems leave a hidden file of their own beside each one that they copy.
        let is_hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let mut paths: Vec<PathBuf> =
            paths.filter(|path| path.extension().is_some_and(|own| own == EXTENSION) && !is_hidden(path)).collect();
        paths.sort();
        paths
    }

    /// Reads the index of a file, or else sets the file aside.
    pub fn open(&self, path: &Path) -> Option<CacheFile> {
        CacheFile::open(&*self.files, path).map_err(|fault| self.set_aside(path, &fault)).ok()
    }

    /// Warns of a file that cannot be believed. One that is at fault itself gets a name under which it is not read.
    pub fn set_aside(&self, path: &Path, fault: &Fault) {
        let shown = path.display();
        let renamed = |problem: &str| {
            let new_path = path.with_extension("damaged");
            let warning = Diagnostic::warning(format!("the cache file {shown} is {problem}, and is set aside"));
            match self.files.rename(path, &new_path) {
                Ok(()) => warning.help(format!("its values are found anew, and {} may be deleted", new_path.display())),
                Err(_) => warning.help("its values are found anew, and it may be deleted"),
            }
        };
        let warning = match fault {
            Fault::Gone => return,
            Fault::CutShort => renamed("cut short"),
            Fault::Damaged => renamed("damaged"),
            Fault::Unreadable(error) => {
                Diagnostic::warning(format!("cannot read the cache file {shown}: {}", io_reason(error)))
                    .help("its values are found anew")
            }
            Fault::Newer { version } => {
                Diagnostic::warning(format!("the cache file {shown} has the newer format {version}, and is set aside"))
                    .help("it stays as it is for the grundy that wrote it; upgrade this one to use it")
            }
        };
        self.warn_once(path, warning);
    }

    pub fn warn_of_failed_write(&self, error: &io::Error) {
        let message = format!("cannot write to the cache {}: {}", self.root.display(), io_reason(error));
        let help = "what it holds is unharmed, and new values are kept again once it can be written";
        self.warn_once(&self.root, Diagnostic::warning(message).help(help));
    }

    /// After a write that has succeeded, the next failure is worth a warning again.
    pub fn note_write(&self) {
        lock(&self.warned_of).remove(&self.root);
    }
}
