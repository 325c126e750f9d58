//! What the path given to `--output` stands for, and the files that one run has put results in.
//!
//! A file is replaced by the first result of a run, and later results are added to it. Nothing else is ever replaced:
//! not the user's rules, not a stream, and not an earlier result of the run.

use std::collections::{BTreeSet, HashMap};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::files::{Draft, folder_of, links, real_path, unwritable};
use crate::base::{Diagnostic, ErrorKind, Result};

/// The canonical paths of the files that a run reads.
pub(super) type Sources = BTreeSet<PathBuf>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Destination {
    Stdout,
    Stderr,
    /// A device, a pipe, or a file that the shell has opened. It is only ever added to.
    Stream(PathBuf),
    File(PathBuf),
}

/// The kind of a result, as far as that decides what may follow it in one file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Contents {
    Lines,
    /// Two tables with no blank line between them would read as one.
    Markdown,
    /// Two tables or pictures would stand side by side.
    Latex,
    /// Every row of a CSV file has the same number of fields.
    Csv {
        columns: usize,
    },
    /// An SVG file holds one picture.
    Picture,
}

impl Contents {
    /// Whether a file stays well formed if this is added after an `earlier` result.
    fn may_follow(self, earlier: Contents) -> bool {
        match (earlier, self) {
            (Contents::Picture, _) | (_, Contents::Picture) => false,
            (Contents::Csv { .. }, _) | (_, Contents::Csv { .. }) => earlier == self,
            _ => true,
        }
    }

    /// What must stand between an `earlier` result and this one.
    pub fn separator(self, earlier: Option<Contents>) -> &'static str {
        match earlier {
            Some(Contents::Latex) if self == Contents::Latex => "\n\\medskip\n",
            Some(earlier) if [earlier, self].contains(&Contents::Markdown) => "\n",
            _ => "",
        }
    }
}

/// Whether `path` names a descriptor of this process, as `/dev/fd/3` does, itself or through links.
fn is_descriptor(path: &Path) -> bool {
    let Ok(descriptors) = Path::new("/dev/fd").canonicalize() else { return false };
    links(path).any(|link| folder_of(&link).canonicalize().is_ok_and(|folder| folder == descriptors))
}

/// Whether the regular file at `path` is the one behind a standard `stream`.
fn is_behind(path: &Path, stream: std::io::Result<Handle>) -> bool {
    stream.is_ok_and(|stream| Handle::from_path(path).is_ok_and(|file| file == stream))
}

/// Fails if the run reads from `path`.
fn protect_input(path: &Path, sources: &Sources) -> Result<()> {
    let holds_commands = || {
        if path.is_file() {
            is_behind(path, Handle::stdin())
        } else {
            path == Path::new("/dev/stdin") && !std::io::stdin().is_terminal()
        }
    };
    let role = if path.is_file() && sources.contains(&real_path(path)) {
        "is loaded"
    } else if holds_commands() {
        "holds the commands"
    } else {
        return Ok(());
    };
    Err(Diagnostic::new(ErrorKind::Io, format!("{} {role}, and the output would destroy it", path.display()))
        .help("write the results to another file"))
}

impl Destination {
    /// Fails if results cannot or must not be written to `path`.
    pub fn of(path: Option<&Path>, sources: &Sources) -> Result<Destination> {
        let Some(path) = path else { return Ok(Destination::Stdout) };
        protect_input(path, sources)?;
        let is_special = path.exists() && !path.is_file() && !path.is_dir();
        if path == Path::new("/dev/stdout") || (path.is_file() && is_behind(path, Handle::stdout())) {
            Ok(Destination::Stdout)
        } else if path == Path::new("/dev/stderr") || (path.is_file() && is_behind(path, Handle::stderr())) {
            Ok(Destination::Stderr)
        } else if is_special || (path.is_file() && is_descriptor(path)) {
            Ok(Destination::Stream(path.to_owned()))
        } else {
            // An empty draft, dropped at once, shows that the file could be written.
            Draft::new(path).map_err(|error| unwritable(path, &error))?;
            Ok(Destination::File(path.to_owned()))
        }
    }
}

/// What this run has put in each file, by its real path.
#[derive(Default)]
pub(super) struct ResultFiles(HashMap<PathBuf, Contents>);

/// `plot.svg` with the number 2 is `plot-2.svg`.
fn numbered(path: &Path, number: usize) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{number}"));
    if let Some(extension) = path.extension() {
        name.push(".");
        name.push(extension);
    }
    path.with_file_name(name)
}

impl ResultFiles {
    /// The latest result that this run has put in the file at `path`, unless that file has since been removed.
    fn contents(&self, path: &Path) -> Option<Contents> {
        if path.exists() { self.0.get(&real_path(path)).copied() } else { None }
    }

    /// Puts a `draft` in the file at `wanted`. If that holds an earlier result that these `contents` cannot follow, it
    /// goes to the first numbered file beside it that is new or suits it. Returns where it went.
    pub fn add(&mut self, draft: Draft, wanted: &Path, contents: Contents) -> Result<PathBuf> {
        let mut path = wanted.to_owned();
        for number in 2.. {
            let is_suitable = match self.contents(&path) {
                Some(earlier) => contents.may_follow(earlier),
                None => path == wanted || !path.exists(),
            };
            if is_suitable {
                break;
            }
            path = numbered(wanted, number);
        }
        let written = match self.contents(&path) {
            None => draft.replace(&path),
            earlier => draft.append_to(&path, contents.separator(earlier)),
        };
        written.map_err(|error| unwritable(&path, &error))?;
        self.0.insert(real_path(&path), contents);
        Ok(path)
    }

    /// As [`ResultFiles::add`] for a result that is not whole, which goes to `FILE.partial` and leaves `FILE` alone.
    pub fn add_partial(
        &mut self,
        draft: Draft,
        wanted: &Path,
        contents: Contents,
        sources: &Sources,
    ) -> Result<PathBuf> {
        let path = wanted.with_added_extension("partial");
        protect_input(&path, sources)?;
        self.add(draft, &path, contents)
    }
}
