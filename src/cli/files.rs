//! Writes a file whole or not at all.

use std::io::{self, Write};
use std::path::Path;

use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::engine::io_reason;

pub(super) fn write_atomically(path: &Path, text: &str) -> Result<()> {
    replace(path, text).map_err(|error| {
        let failure = Diagnostic::new(ErrorKind::Io, format!("cannot write {}: {}", path.display(), io_reason(&error)));
        match error.kind() {
            io::ErrorKind::NotFound => failure.help("its folder does not exist"),
            _ if path.is_file() => failure.note("the file is as it was before"),
            _ => failure,
        }
    })
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    let old = path.metadata().ok();
    // A device or a pipe cannot be replaced, and for a folder this finds the right complaint.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return std::fs::OpenOptions::new().write(true).open(path)?.write_all(text.as_bytes());
    }
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    // A link stays a link.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut file =
        tempfile::Builder::new().prefix(".grundy-").make_in(folder, |path| std::fs::File::create_new(path))?;
    file.as_file_mut().write_all(text.as_bytes())?;
    old.map_or(Ok(()), |old| file.as_file().set_permissions(old.permissions()))?;
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|error| error.error)
}
