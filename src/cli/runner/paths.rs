//! Where the files to test are.

use std::fs::DirEntry;
use std::io;
use std::path::{Path, PathBuf};

use crate::base::{Diagnostic, ErrorKind, Result, io_reason};

/// The `.game` files under `path` if it is a folder, and otherwise `path` itself.
pub(super) fn game_files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    collect(path, &mut files)?;
    Ok(files)
}

/// Adds the `.game` files under `folder`, in order. Hidden entries, build folders and links to folders are left out.
fn collect(folder: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    let unreadable =
        |error| Diagnostic::new(ErrorKind::Io, format!("cannot read {}: {}", folder.display(), io_reason(&error)));
    let mut entries = folder.read_dir().map_err(unreadable)?.collect::<io::Result<Vec<_>>>().map_err(unreadable)?;
    entries.sort_by_key(DirEntry::file_name);
    for entry in entries {
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        }
        let path = entry.path();
        let path = path.strip_prefix(".").unwrap_or(&path);
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            // Cargo and other tools mark their build folders this way.
            if !path.join("CACHEDIR.TAG").exists() {
                collect(path, files)?;
            }
        } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("game")) {
            files.push(path.to_owned());
        }
    }
    Ok(())
}
