//! The platform of the page: the clock and the memory of its worker, and the files that are open in its editor.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::base::platform::{AddressSpace, Clock, FileKind, FileStamp, Files, Memory, MemoryUse};
use crate::base::{Limits, Platform};

/// What the worker provides.
pub trait Host: Send + Sync + 'static {
    /// The time since some fixed moment.
    fn milliseconds(&self) -> f64;
    /// In bytes. WebAssembly never gives memory back, so this is the most that has been in use.
    fn memory_in_use(&self) -> u64;
    fn memory_total(&self) -> u64;
    /// Is told now and then how many positions a long command has solved.
    fn progress(&self, positions: u64);
    /// Is told who wins, while the search for the value goes on.
    fn announce(&self, sentence: &str);
}

struct Hosted(Arc<dyn Host>);

impl Clock for Hosted {
    fn now(&self) -> Duration {
        Duration::from_secs_f64(self.0.milliseconds() / 1000.0)
    }
}

impl Memory for Hosted {
    fn in_use(&self) -> MemoryUse {
        let bytes = self.0.memory_in_use();
        MemoryUse { resident: bytes, mapped: bytes }
    }

    fn total(&self) -> u64 {
        self.0.memory_total()
    }

    fn address_space(&self) -> Option<AddressSpace> {
        None
    }

    fn release(&self) {}
}

/// The text of each file. A file that is opened in a browser has lost its folder, so only names count.
struct OpenFiles(BTreeMap<OsString, String>);

fn file_name(path: &Path) -> Option<OsString> {
    match path.components().next_back()? {
        Component::Normal(name) => Some(name.to_owned()),
        _ => None,
    }
}

impl OpenFiles {
    fn text(&self, path: &Path) -> Option<&String> {
        self.0.get(&file_name(path)?)
    }
}

impl Files for OpenFiles {
    fn read(&self, path: &Path, most: usize) -> io::Result<Vec<u8>> {
        let missing = || io::Error::new(io::ErrorKind::NotFound, "no file of that name is open");
        Ok(self.text(path).ok_or_else(missing)?.bytes().take(most).collect())
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        self.text(path).map(|_| FileKind::Regular)
    }

    fn stamp(&self, path: &Path) -> Option<FileStamp> {
        self.text(path).map(|text| FileStamp { modified: Duration::ZERO, bytes: text.len() as u64 })
    }

    fn names_in(&self, _: &Path) -> Vec<OsString> {
        self.0.keys().cloned().collect()
    }

    fn canonical(&self, path: &Path) -> Option<PathBuf> {
        file_name(path).map(PathBuf::from)
    }

    fn home(&self) -> Option<PathBuf> {
        None
    }
}

/// The default limits, on a platform with these `files`, each a name and a text.
pub(super) fn limits(host: &Arc<dyn Host>, files: impl Iterator<Item = (String, String)>) -> Limits {
    let hosted = Arc::new(Hosted(host.clone()));
    let files = Arc::new(OpenFiles(files.map(|(name, text)| (name.into(), text)).collect()));
    let host = host.clone();
    Limits {
        platform: Platform { clock: hosted.clone(), memory: hosted, files, ..Platform::default() },
        progress: Some(Arc::new(move |_, positions| host.progress(positions))),
        ..Limits::default()
    }
}
