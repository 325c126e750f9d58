//! Finds and reads the text of a file, with errors that say how to repair the path.

use std::io;
use std::path::{Path, PathBuf};

use super::text;
use crate::base::platform::{FileKind, Files};
use crate::base::{Diagnostic, ErrorKind, Result, io_reason, limits, nearest, size_text};

pub(crate) fn read_text(files: &dyn Files, path: &Path) -> Result<String> {
    let name = path.display().to_string();
    let bytes = files.read(path, limits::FILE_BYTES + 1).map_err(|error| unreadable(files, path, &error))?;
    within_limit(&name, bytes.len())?;
    text::decode(&name, &bytes)
}

/// Refuses an input of so many `bytes`, if that is more than a file may have.
pub(crate) fn within_limit(name: &str, bytes: usize) -> Result<()> {
    if bytes <= limits::FILE_BYTES {
        return Ok(());
    }
    let most = size_text(limits::FILE_BYTES as u64);
    Err(Diagnostic::limit(format!("limit reached: {name} is larger than {most}"))
        .help("keep the data in a file of its own, and read that with `data`"))
}

/// `path` with the home folder for a `~/` in front, where no shell has put it in.
pub(crate) fn expand_home(files: &dyn Files, path: &str) -> PathBuf {
    match (path.strip_prefix("~/"), files.home()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}

/// `path`, or the existing one that differs from it only in how accents are composed.
pub(crate) fn as_stored(files: &dyn Files, path: &Path) -> PathBuf {
    if files.kind(path).is_some() {
        return path.to_owned();
    }
    let (Some(parent), Some(name)) = (path.parent(), path.file_name().and_then(|name| name.to_str())) else {
        return path.to_owned();
    };
    let parent = as_stored(files, parent);
    let name = text::normalise(name);
    let mut beside = files.names_in(&parent.join(".")).into_iter();
    match beside.find(|other| other.to_str().is_some_and(|other| text::normalise(other) == name)) {
        Some(same) => parent.join(same),
        None => path.to_owned(),
    }
}

/// The error for a `path` that could not be read.
pub(crate) fn unreadable(files: &dyn Files, path: &Path, error: &io::Error) -> Diagnostic {
    let name = path.display();
    if files.kind(path) == Some(FileKind::Folder) {
        return Diagnostic::new(ErrorKind::Io, format!("{name} is a folder, not a file"))
            .help("name one of the `.game` files in it");
    }
    let failure = Diagnostic::new(ErrorKind::Io, format!("cannot read {name}: {}", io_reason(error)));
    match near_path(files, path) {
        Some(near) if error.kind() == io::ErrorKind::NotFound => {
            failure.help(format!("did you mean {}?", near.display()))
        }
        _ => failure,
    }
}

/// The file in the folder of `path` that was most likely meant.
fn near_path(files: &dyn Files, path: &Path) -> Option<PathBuf> {
    let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let beside: Vec<String> = files.names_in(folder).iter().map(|name| name.display().to_string()).collect();
    let wanted = path.file_name().unwrap_or_default().display().to_string();
    let with_extension = format!("{wanted}.game");
    if beside.contains(&with_extension) {
        return Some(path.with_file_name(with_extension));
    }
    nearest(&wanted, beside.iter().map(String::as_str)).map(|near| path.with_file_name(near))
}
