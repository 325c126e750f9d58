//! Reads files, and the files that they use.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashbrown::HashMap;
use indexmap::IndexMap;

use super::Engine;
use crate::check::{CheckedTest, ScopeId};
use crate::diagnostic::{Diagnostic, ErrorKind, Result, Source};
use crate::limits;
use crate::syntax::ast::{File, Name};
use crate::syntax::{parse_file, scan, text};

/// What the parser and its tree need at most, as measured on long lists.
const BYTES_PER_TOKEN: usize = 220;

/// Where a loaded source came from.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Origin {
    Disk(PathBuf),
    Memory(String),
}

struct Reading {
    text: String,
    uses: Vec<ScopeId>,
    scope: ScopeId,
    tests: Arc<[CheckedTest]>,
}

#[derive(Default)]
pub(super) struct Files {
    /// What the user has loaded, earliest first, with the path as they wrote it.
    loaded: IndexMap<Origin, (PathBuf, ScopeId)>,
    /// The latest reading of each file. One whose text and uses are unchanged keeps its definitions and tables.
    read: HashMap<PathBuf, Reading>,
    pub retired: Vec<ScopeId>,
    /// The canonical path of every file that has been read, even if it had errors.
    sources: Arc<BTreeSet<PathBuf>>,
}

/// One load: the files that are being read, and those that have been.
#[derive(Default)]
struct Trail {
    open: Vec<(PathBuf, String)>,
    done: HashMap<PathBuf, Option<ScopeId>>,
}

/// What a load has brought.
pub(crate) struct Loaded {
    pub tests: Arc<[CheckedTest]>,
    pub notices: Vec<String>,
    pub scope: ScopeId,
}

/// The system's words for an error, without its number.
pub(crate) fn io_reason(error: &std::io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_lowercase()
}

fn unreadable(path: &Path, error: &std::io::Error) -> Diagnostic {
    let name = path.display();
    let failure = Diagnostic::new(ErrorKind::Io, format!("cannot read {name}: {}", io_reason(error)));
    if path.is_dir() {
        return Diagnostic::new(ErrorKind::Io, format!("{name} is a folder, not a file"))
            .help("name one of the `.game` files in it");
    }
    let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let beside: Vec<String> = folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.file_name().display().to_string())
        .collect();
    let wanted = path.file_name().unwrap_or_default().display().to_string();
    let near = crate::diagnostic::nearest(&wanted, beside.iter().map(String::as_str));
    match beside.iter().find(|other| **other == format!("{wanted}.game")).map(String::as_str).or(near) {
        Some(other) if error.kind() == std::io::ErrorKind::NotFound => {
            failure.help(format!("did you mean {}?", path.with_file_name(other).display()))
        }
        _ => failure,
    }
}

/// `path`, or the one on disk that differs from it only in how accents are composed.
fn as_on_disk(path: &Path) -> PathBuf {
    let name = path.file_name().and_then(|name| name.to_str()).map(text::normalise);
    let (Some(parent), Some(name), false) = (path.parent(), name, path.exists()) else { return path.to_owned() };
    let parent = as_on_disk(parent);
    let entries = parent.join(".").read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
    let same = entries.into_iter().find(|other| other.to_str().is_some_and(|other| text::normalise(other) == name));
    same.map_or_else(|| path.to_owned(), |other| parent.join(other))
}

/// `path` with the home folder for a `~/` in front, where no shell has put it in.
pub(crate) fn expand_home(path: &str) -> PathBuf {
    path.strip_prefix("~/").zip(std::env::home_dir()).map_or_else(|| path.into(), |(rest, home)| home.join(rest))
}

pub(crate) fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read =
        std::fs::File::open(path).and_then(|file| file.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|error| unreadable(path, &error))?;
    within_limit(&path.display().to_string(), bytes.len())?;
    text::decode(&path.display().to_string(), &bytes)
}

pub(crate) fn within_limit(name: &str, bytes: usize) -> Result<()> {
    if bytes <= limits::FILE_BYTES {
        return Ok(());
    }
    Err(Diagnostic::limit(format!(
        "limit reached: {name} is larger than {}",
        limits::size_text(limits::FILE_BYTES as u64)
    ))
    .help("split it into files joined by `use`, or compute the data with a comprehension"))
}

impl Engine {
    /// The parser cannot be stopped on its way, so it must have leave for all that it will need.
    pub fn room_to_parse(&self, source: &Source) -> Result<()> {
        let text = &source.text;
        let pieces = text.bytes().filter(|byte| b"\\{}".contains(byte)).count() + scan::tokens(text).count();
        self.budget
            .reserve(BYTES_PER_TOKEN * pieces)
            .map_err(|error| error.note(format!("while reading {}", source.name)))
    }

    /// The files that hold the user's rules, which no output may replace.
    pub fn sources(&self) -> Arc<BTreeSet<PathBuf>> {
        self.files.sources.clone()
    }

    fn parse(&self, source: &Arc<Source>) -> Result<(File, Vec<Diagnostic>)> {
        self.room_to_parse(source).map(|()| parse_file(source, 0))
    }

    /// Loads a file and makes its names visible at the prompt. A failure changes nothing.
    pub fn load_file(&mut self, path: &Path) -> Result<Loaded> {
        let (canonical, scope) = self.read_file(path, &mut Trail::default())?;
        let tests = self.files.read[&canonical].tests.clone();
        Ok(Loaded { tests, notices: self.expose(Origin::Disk(canonical), path, scope)?, scope })
    }

    /// Loads text as if it were the file `name`. Its `use`s are relative to the current folder.
    pub fn load_text(&mut self, name: &str, text: &str) -> Result<Loaded> {
        within_limit(name, text.len())?;
        let (file, mut errors) = self.parse(&text::source(name, text))?;
        let uses = self.read_uses(&file.uses, Path::new(""), &mut Trail::default(), &mut errors)?;
        let (scope, tests) = self.program.within(&self.budget, |program| program.add_file(file, errors, uses))?;
        Ok(Loaded {
            tests: tests.into(),
            notices: self.expose(Origin::Memory(name.into()), Path::new(name), scope)?,
            scope,
        })
    }

    /// Reads every loaded file again, and returns their paths and the notices. A failure changes nothing.
    pub fn reload(&mut self) -> Result<(Vec<PathBuf>, Vec<String>)> {
        let (mut trail, mut loaded, mut errors) = (Trail::default(), self.files.loaded.clone(), Vec::new());
        for (_, (path, scope)) in loaded.iter_mut().filter(|(origin, _)| matches!(origin, Origin::Disk(_))) {
            match self.read_file(path, &mut trail) {
                Ok((_, new)) => *scope = new,
                Err(error) => errors.push(error),
            }
        }
        errors.retain(|error| !error.0.message.is_empty());
        Diagnostic::gather(errors)?;
        self.files.loaded = loaded;
        Ok((self.files.loaded.values().map(|(path, _)| path.clone()).collect(), self.expose_all()?))
    }

    fn expose(&mut self, origin: Origin, path: &Path, scope: ScopeId) -> Result<Vec<String>> {
        let old = self.files.loaded.shift_remove(&origin);
        self.files.retired.extend(old.map(|(_, old)| old).filter(|&old| old != scope));
        self.files.loaded.insert(origin, (path.to_owned(), scope));
        self.expose_all()
    }

    fn expose_all(&mut self) -> Result<Vec<String>> {
        let notices = self.program.expose(self.files.loaded.values().map(|(_, scope)| *scope).collect());
        self.drop_outdated();
        notices
    }

    /// Adds declarations typed at the prompt, where `use` is `load`.
    pub fn declare(&mut self, file: File) -> Result<Vec<String>> {
        let mut notices = Vec::new();
        for path in &file.uses {
            notices.extend(self.load_file(&expand_home(&path.text)).map_err(|error| error.at(&path.span))?.notices);
        }
        notices.extend(self.program.declare(file.declarations)?);
        if self.program.take_has_withdrawn() {
            self.drop_outdated();
        }
        Ok(notices)
    }

    /// The scopes of the used files. If one fails, its names are unknown and checking on would only add noise.
    fn read_uses(
        &mut self,
        uses: &[Name],
        folder: &Path,
        trail: &mut Trail,
        errors: &mut Vec<Diagnostic>,
    ) -> Result<Vec<ScopeId>> {
        let mut scopes = Vec::new();
        for path in uses {
            match self.read_file(&folder.join(path.text.as_str()), trail) {
                Ok((_, scope)) => scopes.push(scope),
                Err(error) if error.0.message.is_empty() => {}
                Err(error) => errors.push(error.at(&path.span)),
            }
        }
        if scopes.len() == uses.len() {
            return Ok(scopes);
        }
        Diagnostic::gather(std::mem::take(errors)).and(Err(Diagnostic::runtime("")))
    }

    fn read_file(&mut self, path: &Path, trail: &mut Trail) -> Result<(PathBuf, ScopeId)> {
        let (path, name) = (as_on_disk(path), path.display().to_string());
        // A pipe has no canonical path, and can be read all the same.
        let canonical = path.canonicalize().unwrap_or_else(|_| path.clone());
        if let Some(start) = trail.open.iter().position(|(open, _)| *open == canonical) {
            let cycle: Vec<&str> =
                trail.open[start..].iter().map(|(_, name)| name.as_str()).chain([name.as_str()]).collect();
            return Err(Diagnostic::new(
                ErrorKind::Name,
                format!("these files use each other in a cycle: {}", cycle.join(" → ")),
            )
            .help("move what they share to a third file"));
        }
        if trail.open.len() > limits::USE_DEPTH {
            return Err(Diagnostic::limit(format!(
                "limit reached: `use` is nested more than {} deep",
                limits::USE_DEPTH
            )));
        }
        if let Some(done) = trail.done.get(&canonical) {
            return done.map(|scope| (canonical, scope)).ok_or_else(|| Diagnostic::runtime(""));
        }
        trail.done.insert(canonical.clone(), None);
        if canonical.is_file() {
            Arc::make_mut(&mut self.files.sources).insert(canonical.clone());
        }
        let source = text::source(&name, &read_text(&path)?);
        trail.open.push((canonical.clone(), name));
        let scope = self.check_file(&source, &canonical, path.parent().unwrap_or(Path::new("")), trail);
        trail.open.pop();
        trail.done.insert(canonical.clone(), scope.as_ref().ok().copied());
        Ok((canonical, scope?))
    }

    fn check_file(
        &mut self,
        source: &Arc<Source>,
        canonical: &Path,
        folder: &Path,
        trail: &mut Trail,
    ) -> Result<ScopeId> {
        let (file, mut errors) = self.parse(source)?;
        let uses = self.read_uses(&file.uses, folder, trail, &mut errors)?;
        if let Some(same) = self.files.read.get(canonical).filter(|old| old.text == source.text && old.uses == uses) {
            return Ok(same.scope);
        }
        let (scope, tests) =
            self.program.within(&self.budget, |program| program.add_file(file, errors, uses.clone()))?;
        let old = self
            .files
            .read
            .insert(canonical.to_owned(), Reading { text: source.text.clone(), uses, scope, tests: tests.into() });
        self.files.retired.extend(old.map(|old| old.scope));
        Ok(scope)
    }
}
