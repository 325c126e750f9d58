//! All that the library needs from the world around it, as a value.
//!
//! Nothing but `os` and `cli` reads a clock or a file, or starts a thread. So the library also runs where there are
//! none, as in a browser, and whoever embeds it decides what counts as its memory.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use super::diagnostic::{Diagnostic, ErrorKind, Result};
use super::stack;

#[derive(Clone)]
pub(crate) struct Platform {
    pub clock: Arc<dyn Clock>,
    pub memory: Arc<dyn Memory>,
    pub files: Arc<dyn Files>,
    pub input: Arc<dyn Input>,
    pub threads: Arc<dyn Threads>,
}

pub(crate) trait Clock: Send + Sync {
    /// The time since some fixed moment. It never goes back.
    fn now(&self) -> Duration;
}

/// The memory in use, in bytes.
#[derive(Clone, Copy, Default)]
pub(crate) struct MemoryUse {
    pub resident: u64,
    /// The resident memory, and what has been mapped but never touched.
    pub mapped: u64,
}

/// A cap on what may be mapped, such as `ulimit -v` sets.
#[derive(Clone, Copy)]
pub(crate) struct AddressSpace {
    pub cap: u64,
    /// How much may be in use, with room left for every list to double.
    pub usable: u64,
}

pub(crate) trait Memory: Send + Sync {
    fn in_use(&self) -> MemoryUse;

    /// How many bytes there are to be had in all.
    fn total(&self) -> u64;

    fn address_space(&self) -> Option<AddressSpace>;

    /// Hands freed memory back, so that it no longer counts as in use.
    fn release(&self);
}

#[derive(Clone, Copy, PartialEq, Eq)]

pub(crate) enum FileKind {
    Regular,
    Folder,
    /// A pipe or a device.
    Other,
}

/// What changes when a file is written to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FileStamp {
    /// The time of the last write, since some fixed moment.
    pub modified: Duration,
    pub bytes: u64,
}

/// How sure a write is to outlast a power cut.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Durability {
    Buffered,
    Synced,
}

fn no_disk() -> io::Error {
    io::Error::new(io::ErrorKind::Unsupported, "there is no disk on this platform")
}

/// Only the cache needs the methods that have a default, and a platform without them has none.
pub(crate) trait Files: Send + Sync {
    /// The bytes of a file, up to the `most` that are wanted.
    fn read(&self, path: &Path, most: usize) -> io::Result<Vec<u8>>;

    /// What is at `path`, or `None` if nothing is.
    fn kind(&self, path: &Path) -> Option<FileKind>;

    /// `None` unless there is a regular file at `path`.
    fn stamp(&self, path: &Path) -> Option<FileStamp>;

    /// The names in a folder. One that cannot be read has none.
    fn names_in(&self, folder: &Path) -> Vec<OsString>;

    /// The one path that all spellings of `path` have in common, if there is one.
    fn canonical(&self, path: &Path) -> Option<PathBuf>;

    /// The folder that `~` stands for.
    fn home(&self) -> Option<PathBuf>;

    /// So many bytes of a file from `start` on, or fewer if it ends before.
    fn read_part(&self, _path: &Path, _start: u64, _length: usize) -> io::Result<Vec<u8>> {
        Err(no_disk())
    }

    /// Makes a folder, and those above it, unless it is there.
    fn create_folder(&self, _path: &Path) -> io::Result<()> {
        Err(no_disk())
    }

    /// Makes a file of these `parts`, and its folder if need be. The file appears whole or not at all.
    fn create(&self, _path: &Path, _parts: &[&[u8]], _: Durability) -> io::Result<()> {
        Err(no_disk())
    }

    fn rename(&self, _from: &Path, _to: &Path) -> io::Result<()> {
        Err(no_disk())
    }

    fn remove(&self, _path: &Path) -> io::Result<()> {
        Err(no_disk())
    }
}

/// Standard input, as a `data` declaration reads it.
pub(crate) trait Input: Send + Sync {
    /// Its bytes, up to the `most` that are wanted. Every call gives the same.
    fn read(&self, most: usize) -> Result<Arc<Vec<u8>>>;
}

/// The work of one helper thread.
pub(crate) type Job<'a> = Box<dyn FnOnce() + Send + 'a>;

pub(crate) trait Threads: Send + Sync {
    /// How many threads to use: those that are `wanted`, or else one to a core, as far as there is room for them.
    fn available(&self, wanted: Option<usize>) -> usize;

    /// Does the `own` work on this thread and each of the `helpers` on another, and waits for them all. A helper whose
    /// thread cannot be started is left out.
    fn run_beside(&self, own: &mut dyn FnMut(), helpers: Vec<Job<'_>>);

    /// Lets other threads run, while this one waits for them.
    fn pause(&self);

    /// Does a command's `work` on the largest stack to be had, whose size it tells to [`stack::declare`].
    fn with_stack(&self, work: &mut dyn FnMut());
}

impl Platform {
    /// Does `work` by way of [`Threads::with_stack`].
    pub fn on_command_stack<T>(&self, work: impl FnOnce() -> T) -> T {
        let mut work = Some(work);
        let mut result = None;
        self.threads.with_stack(&mut || result = work.take().map(|work| work()));
        result.unwrap_or_else(|| unreachable!("a platform does the work that it is given, once"))
    }
}

impl Default for Platform {
    /// The platform that needs nothing: time stands still, there is no file, and there is one thread.
    fn default() -> Platform {
        static BARE: LazyLock<Arc<Bare>> = LazyLock::new(|| Arc::new(Bare));
        Platform {
            clock: BARE.clone(),
            memory: BARE.clone(),
            files: BARE.clone(),
            input: BARE.clone(),
            threads: BARE.clone(),
        }
    }
}

struct Bare;

impl Clock for Bare {
    fn now(&self) -> Duration {
        Duration::ZERO
    }
}

impl Memory for Bare {
    fn in_use(&self) -> MemoryUse {
        MemoryUse::default()
    }

    fn total(&self) -> u64 {
        // No allocation can be larger.
        isize::MAX as u64
    }

    fn address_space(&self) -> Option<AddressSpace> {
        None
    }

    fn release(&self) {}
}

impl Files for Bare {
    fn read(&self, _: &Path, _: usize) -> io::Result<Vec<u8>> {
        Err(io::Error::new(io::ErrorKind::Unsupported, "there are no files on this platform"))
    }

    fn kind(&self, _: &Path) -> Option<FileKind> {
        None
    }

    fn stamp(&self, _: &Path) -> Option<FileStamp> {
        None
    }

    fn names_in(&self, _: &Path) -> Vec<OsString> {
        vec![]
    }

    fn canonical(&self, _: &Path) -> Option<PathBuf> {
        None
    }

    fn home(&self) -> Option<PathBuf> {
        None
    }
}

impl Input for Bare {
    fn read(&self, _: usize) -> Result<Arc<Vec<u8>>> {
        Err(Diagnostic::new(ErrorKind::Io, "there is no standard input on this platform").help("name a file instead"))
    }
}

impl Threads for Bare {
    fn available(&self, _: Option<usize>) -> usize {
        1
    }

    fn run_beside(&self, own: &mut dyn FnMut(), _: Vec<Job<'_>>) {
        own();
    }

    fn pause(&self) {}

    fn with_stack(&self, work: &mut dyn FnMut()) {
        /// What is left of the megabyte that WebAssembly programs get by default, after the caller's own frames.
        const BYTES: usize = 900 << 10;
        stack::declare(BYTES, work);
    }
}
