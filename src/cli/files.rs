//! Writes a file whole or not at all: the text goes to a draft in the same folder, which is then renamed.

use std::fs::{File, OpenOptions};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tempfile::NamedTempFile;

use crate::base::{Diagnostic, ErrorKind, Result, io_reason};

/// The diagnostic for an `error` in writing to `path`.
pub(super) fn unwritable(path: &Path, error: &io::Error) -> Diagnostic {
    let failure = Diagnostic::new(ErrorKind::Io, format!("cannot write {}: {}", path.display(), io_reason(error)));
    match error.kind() {
        io::ErrorKind::NotFound => failure.help("its folder does not exist"),
        _ if path.is_file() => failure.note("the file is as it was before"),
        _ => failure,
    }
}

/// The folder that holds `path`, which for a bare name is `.`.
pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The canonical name of the file at `path`, which need not exist yet. Links are followed, so that a link stays a link.
pub(super) fn real_path(path: &Path) -> PathBuf {
    let target = links(path).last().unwrap_or_else(|| path.to_owned());
    let in_real_folder = || Some(folder_of(&target).canonicalize().ok()?.join(target.file_name()?));
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or(target)
}

/// `path`, and then what each link on the way from it points to.
pub(super) fn links(path: &Path) -> impl Iterator<Item = PathBuf> {
    /// As many as Linux follows.
    const MOST_LINKS: usize = 40;
    let next = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MOST_LINKS)
}

/// Where the latest draft lies, or lay. Only one is written at a time.
static LATEST_DRAFT: Mutex<Option<PathBuf>> = Mutex::new(None);

/// Removes the draft that is being written, for a process that ends with no time to drop it.
pub(super) fn discard_draft() {
    if let Some(path) = LATEST_DRAFT.try_lock().ok().and_then(|mut latest| latest.take()) {
        // It is gone already if it was finished.
        let _ = std::fs::remove_file(path);
    }
}

/// Text on its way to a file. It lies beside that file until it is whole, and is removed if it never is.
pub(super) struct Draft {
    file: NamedTempFile,
}

impl Draft {
    /// Fails if the file at `path` could not be replaced.
    pub fn new(path: &Path) -> io::Result<Draft> {
        if path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        match path.metadata() {
            Ok(old) if old.permissions().readonly() => return Err(io::ErrorKind::PermissionDenied.into()),
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
        let create = |path: &Path| File::create_new(path);
        let file = tempfile::Builder::new().prefix(".grundy-").make_in(folder_of(&real_path(path)), create)?;
        if let Ok(mut latest) = LATEST_DRAFT.lock() {
            *latest = Some(file.path().to_owned());
        }
        Ok(Draft { file })
    }

    pub fn write(&mut self, text: &str) -> io::Result<()> {
        self.file.as_file_mut().write_all(text.as_bytes())
    }

    /// Puts the draft in place of the file at `path`, whose permissions it keeps.
    pub fn replace(self, path: &Path) -> io::Result<()> {
        if let Ok(old) = path.metadata() {
            self.file.as_file().set_permissions(old.permissions())?;
        }
        self.file.as_file().sync_all()?;
        self.file.persist(real_path(path)).map_err(|failure| failure.error)?;
        Ok(())
    }

    /// Adds the text to the end of the file at `path`, after a `separator`. A failure takes that back.
    pub fn append_to(mut self, path: &Path, separator: &str) -> io::Result<()> {
        let mut file = OpenOptions::new().append(true).create(true).open(path)?;
        let length = file.metadata()?.len();
        self.file.as_file_mut().rewind()?;
        let mut append = || {
            file.write_all(separator.as_bytes())?;
            io::copy(self.file.as_file_mut(), &mut file)?;
            file.sync_all()
        };
        append().inspect_err(|_| {
            // The first error is the one to report.
            let _ = file.set_len(length);
        })
    }
}

pub(super) fn write_atomically(path: &Path, text: &str) -> Result<()> {
    let write = || {
        let mut draft = Draft::new(path)?;
        draft.write(text)?;
        draft.replace(path)
    };
    write().map_err(|error| unwritable(path, &error))
}
