//! The file system.

use std::ffi::OsString;
use std::fs::{File, Metadata};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use crate::base::platform::{Durability, FileKind, FileStamp, Files};

pub(super) struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path, most: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        File::open(path)?.take(most as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        let metadata = path.metadata().ok()?;
        Some(if metadata.is_file() {
            FileKind::Regular
        } else if metadata.is_dir() {
            FileKind::Folder
        } else {
            FileKind::Other
        })
    }

    fn stamp(&self, path: &Path) -> Option<FileStamp> {
        let metadata = path.metadata().ok().filter(Metadata::is_file)?;
        let modified = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        Some(FileStamp { modified: modified.unwrap_or_default(), bytes: metadata.len() })
    }

    fn names_in(&self, folder: &Path) -> Vec<OsString> {
        let Ok(entries) = folder.read_dir() else { return vec![] };
        entries.filter_map(|entry| Some(entry.ok()?.file_name())).collect()
    }

    fn canonical(&self, path: &Path) -> Option<PathBuf> {
        path.canonicalize().ok()
    }

    fn home(&self) -> Option<PathBuf> {
        std::env::home_dir()
    }

    fn read_part(&self, path: &Path, start: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(start))?;
        let mut bytes = Vec::with_capacity(length);
        file.take(length as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        std::fs::create_dir_all(path)
    }

    fn create(&self, path: &Path, parts: &[&[u8]], durability: Durability) -> io::Result<()> {
        let folder = path.parent().unwrap_or(path);
        self.create_folder(folder)?;
        // A temporary file is private by default, and other users may share the folder.
        let mut draft =
            tempfile::Builder::new().prefix("").suffix(".part").make_in(folder, |path| File::create_new(path))?;
        let mut writer = BufWriter::new(draft.as_file_mut());
        parts.iter().try_for_each(|part| writer.write_all(part))?;
        let file = writer.into_inner()?;
        if durability == Durability::Synced {
            file.sync_all()?;
        }
        draft.persist(path)?;
        Ok(())
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        std::fs::rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        std::fs::remove_file(path)
    }
}
