//! The files that a session carries with it when it is pickled, since another machine may not have them.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use crate::base::lock;
use crate::base::platform::{Durability, FileKind, FileStamp, Files};

/// A file as it was read.
#[derive(Clone)]
pub struct CarriedFile {
    /// As it was asked for.
    pub path: PathBuf,
    /// The one path that all its spellings have in common.
    pub canonical: PathBuf,
    /// Its contents.
    pub bytes: Vec<u8>,
}

#[derive(Default)]
struct Luggage {
    /// These stand in for whatever is on the disk.
    carried: BTreeMap<PathBuf, CarriedFile>,
    /// What has been read, while that is being recorded.
    read: Option<Vec<CarriedFile>>,
    /// Each file as it was last read, since the disk may have another by the time of a pickle.
    latest: BTreeMap<PathBuf, CarriedFile>,
}

/// The disk, with some carried files laid over it.
pub(super) struct CarryingFiles {
    disk: Arc<dyn Files>,
    luggage: Mutex<Luggage>,
}

impl CarryingFiles {
    pub fn new(disk: Arc<dyn Files>) -> CarryingFiles {
        CarryingFiles { disk, luggage: Mutex::default() }
    }

    fn luggage(&self) -> MutexGuard<'_, Luggage> {
        lock(&self.luggage)
    }

    /// Carries these `files`, and no others.
    pub fn carry(&self, files: Vec<CarriedFile>) {
        self.luggage().carried = files.into_iter().map(|file| (file.path.clone(), file)).collect();
    }

    /// Does `work`, and also returns the files that it has read.
    pub fn recording<T>(&self, work: impl FnOnce() -> T) -> (T, Vec<CarriedFile>) {
        self.luggage().read = Some(vec![]);
        let result = work();
        (result, self.luggage().read.take().unwrap_or_default())
    }

    pub fn as_last_read(&self, path: &Path) -> Option<CarriedFile> {
        self.luggage().latest.get(path).cloned()
    }

    fn carried<T>(&self, path: &Path, look: impl FnOnce(&CarriedFile) -> T) -> Option<T> {
        let carried = &self.luggage().carried;
        carried.get(path).or_else(|| carried.values().find(|file| file.canonical == path)).map(look)
    }
}

impl Files for CarryingFiles {
    fn read(&self, path: &Path, most: usize) -> io::Result<Vec<u8>> {
        let bytes = self.carried(path, |file| file.bytes.clone()).map_or_else(|| self.disk.read(path, most), Ok)?;
        let canonical = self.canonical(path).unwrap_or_else(|| path.to_owned());
        let file = CarriedFile { path: path.to_owned(), canonical, bytes: bytes.clone() };
        let luggage = &mut *self.luggage();
        if let Some(read) = &mut luggage.read {
            read.push(file.clone());
        }
        luggage.latest.insert(path.to_owned(), file);
        Ok(bytes)
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        self.carried(path, |_| FileKind::Regular).or_else(|| self.disk.kind(path))
    }

    fn stamp(&self, path: &Path) -> Option<FileStamp> {
        let of_carried = |file: &CarriedFile| FileStamp { modified: Duration::ZERO, bytes: file.bytes.len() as u64 };
        self.carried(path, of_carried).or_else(|| self.disk.stamp(path))
    }

    fn names_in(&self, folder: &Path) -> Vec<OsString> {
        self.disk.names_in(folder)
    }

    fn canonical(&self, path: &Path) -> Option<PathBuf> {
        self.carried(path, |file| file.canonical.clone()).or_else(|| self.disk.canonical(path))
    }

    fn home(&self) -> Option<PathBuf> {
        self.disk.home()
    }

    fn read_part(&self, path: &Path, start: u64, length: usize) -> io::Result<Vec<u8>> {
        self.disk.read_part(path, start, length)
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        self.disk.create_folder(path)
    }

    fn create(&self, path: &Path, parts: &[&[u8]], durability: Durability) -> io::Result<()> {
        self.disk.create(path, parts, durability)
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.disk.rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.disk.remove(path)
    }
}
