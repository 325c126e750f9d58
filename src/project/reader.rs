//! One load: reads a file and the files that it uses, and checks each of them once.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashbrown::HashMap;

use super::changes::{WatchedFile, changed_data};
use crate::base::platform::FileKind;
use crate::base::{Budget, Cause, Diagnostic, ErrorKind, Result, ScopeId, Source, limits};
use crate::lang::check::{CheckedTest, SymbolTable, check_file};
use crate::syntax::ast::{File, Name};
use crate::syntax::file::{as_stored, read_text};
use crate::syntax::{parse_file, scan, text};

/// What the parser and its tree need at most, as measured on long lists.
const BYTES_PER_TOKEN: usize = 220;

/// The parser cannot be stopped on its way, so all the memory that it will need is reserved before it starts.
pub(crate) fn reserve_for_parsing(source: &Source, budget: &Budget) -> Result<()> {
    // Inside a string, each escape and each insertion is a token too.
    let in_strings = source.text.bytes().filter(|byte| b"\\{}".contains(byte)).count();
    let tokens = in_strings + scan::tokens(&source.text).count();
    let reserved = budget.reserve(BYTES_PER_TOKEN.saturating_mul(tokens));
    reserved.map_err(|error| error.note(format!("while reading {}", source.name)))
}

/// Checks the definitions of a shipped file, and not its tests.
pub(super) fn check_shipped(symbols: &mut SymbolTable, path: &str, source: &str) -> Result<ScopeId> {
    let (mut file, errors) = parse_file(&text::source(path, source), 0);
    file.tests.clear();
    let (scope, _) = check_file(symbols, file, errors, vec![])?;
    Ok(scope)
}

/// A file that has passed the checker.
#[derive(Clone)]
pub(super) struct CheckedFile {
    pub scope: ScopeId,
    pub tests: Arc<[CheckedTest]>,
}

/// The latest reading of a file. If its text, its uses and its data are unchanged, it keeps its definitions and so its
/// tables.
struct Reading {
    text: String,
    uses: Vec<ScopeId>,
    checked: CheckedFile,
}

/// What is kept from one load to the next.
#[derive(Default)]
pub(super) struct History {
    /// By canonical path.
    readings: HashMap<PathBuf, Reading>,
    /// The scopes that a later reading has replaced.
    pub retired: Vec<ScopeId>,
    /// The canonical path of every file that has been read, even if it had errors, and of the data that it names.
    pub sources: Arc<BTreeSet<PathBuf>>,
    /// The file that each scope has come from.
    pub watched: HashMap<ScopeId, WatchedFile>,
}

impl History {
    /// Makes each path of the `data` in `file` the one that it is `meant` to be, and counts that among the sources.
    pub fn locate_data(&mut self, file: &mut File, meant: impl Fn(&Path) -> PathBuf, budget: &Budget) {
        let files = &*budget.platform().files;
        for path in file.data_paths_mut() {
            *path = meant(path);
            let stored = as_stored(files, path);
            if files.kind(&stored) == Some(FileKind::Regular) {
                Arc::make_mut(&mut self.sources).extend(files.canonical(&stored));
            }
        }
    }
}

pub(super) struct Reader<'a> {
    symbols: &'a mut SymbolTable,
    history: &'a mut History,
    budget: &'a Budget,
    /// The files that are being read, outermost first: the canonical path of each, and its name as written.
    open: Vec<(PathBuf, String)>,
    /// The files that this load has met. One with errors has `None`.
    done: HashMap<PathBuf, Option<CheckedFile>>,
}

impl<'a> Reader<'a> {
    pub fn new(symbols: &'a mut SymbolTable, history: &'a mut History, budget: &'a Budget) -> Reader<'a> {
        Reader { symbols, history, budget, open: vec![], done: HashMap::new() }
    }

    /// Checks `text` as if it were the file `name`. Its `use`s are relative to the current folder.
    pub fn read_text(&mut self, name: &str, text: &str) -> Result<CheckedFile> {
        let (mut file, mut errors) = self.parse(&text::source(name, text))?;
        self.history.locate_data(&mut file, Path::to_owned, self.budget);
        let uses = self.read_uses(&file.uses, Path::new(""), &mut errors)?;
        self.check(file, errors, uses)
    }

    /// Checks the file at `path`, and gives its canonical path too.
    pub fn read_file(&mut self, path: &Path) -> Result<(PathBuf, CheckedFile)> {
        let files = &*self.budget.platform().files;
        let name = path.display().to_string();
        let path = as_stored(files, path);
        // A pipe has no canonical path, and can be read all the same.
        let canonical = files.canonical(&path).unwrap_or_else(|| path.clone());
        self.refuse_cycle(&canonical, &name)?;
        if let Some(done) = self.done.get(&canonical) {
            return Ok((canonical, done.clone().ok_or_else(Diagnostic::already_reported)?));
        }
        self.done.insert(canonical.clone(), None);
        if files.kind(&canonical) == Some(FileKind::Regular) {
            Arc::make_mut(&mut self.history.sources).insert(canonical.clone());
        }
        let stamp = files.stamp(&path);
        let source = text::source(&name, &read_text(files, &path)?);
        self.open.push((canonical.clone(), name));
        let checked = self.check_unless_unchanged(&source, &canonical, path.parent().unwrap_or(Path::new("")));
        self.open.pop();
        let checked = checked?;
        self.done.insert(canonical.clone(), Some(checked.clone()));
        self.history.watched.insert(checked.scope, WatchedFile { path, source, stamp });
        Ok((canonical, checked))
    }

    /// Fails if the file is being read already, or if `use` is nested too deep.
    fn refuse_cycle(&self, canonical: &Path, name: &str) -> Result<()> {
        if let Some(start) = self.open.iter().position(|(open, _)| open == canonical) {
            let cycle: Vec<&str> = self.open[start..].iter().map(|(_, name)| name.as_str()).chain([name]).collect();
            let message = format!("these files use each other in a cycle: {}", cycle.join(" → "));
            return Err(Diagnostic::new(ErrorKind::Name, message).help("move what they share to a third file"));
        }
        if self.open.len() > limits::USE_DEPTH {
            let message = format!("limit reached: `use` is nested more than {} deep", limits::USE_DEPTH);
            return Err(Diagnostic::limit(message));
        }
        Ok(())
    }

    fn check_unless_unchanged(&mut self, source: &Arc<Source>, canonical: &Path, folder: &Path) -> Result<CheckedFile> {
        let (mut file, mut errors) = self.parse(source)?;
        self.history.locate_data(&mut file, |path| folder.join(path), self.budget);
        let uses = self.read_uses(&file.uses, folder, &mut errors)?;
        if let Some(old) = self.history.readings.get(canonical)
            && old.text == source.text
            && old.uses == uses
            && changed_data(self.symbols, old.checked.scope, &*self.budget.platform().files).next().is_none()
        {
            return Ok(old.checked.clone());
        }
        let checked = self.check(file, errors, uses.clone())?;
        let reading = Reading { text: source.text.clone(), uses, checked: checked.clone() };
        if let Some(old) = self.history.readings.insert(canonical.to_owned(), reading) {
            self.history.retired.push(old.checked.scope);
        }
        Ok(checked)
    }

    fn parse(&self, source: &Arc<Source>) -> Result<(File, Vec<Diagnostic>)> {
        reserve_for_parsing(source, self.budget)?;
        Ok(parse_file(source, 0))
    }

    fn check(&mut self, file: File, errors: Vec<Diagnostic>, uses: Vec<ScopeId>) -> Result<CheckedFile> {
        let (scope, tests) =
            self.symbols.within_budget(self.budget, |symbols| check_file(symbols, file, errors, uses))?;
        Ok(CheckedFile { scope, tests: tests.into() })
    }

    /// The scopes of the used files. If one fails, its names are unknown and to check on would only add noise, so this
    /// fails with all the `errors` so far.
    fn read_uses(&mut self, uses: &[Name], folder: &Path, errors: &mut Vec<Diagnostic>) -> Result<Vec<ScopeId>> {
        let mut scopes = Vec::new();
        for path in uses {
            match self.read_file(&folder.join(path.text.as_str())) {
                Ok((_, checked)) => scopes.push(checked.scope),
                Err(error) if error.cause() == Cause::AlreadyReported => {}
                Err(error) => errors.push(error.at(&path.span)),
            }
        }
        if scopes.len() == uses.len() {
            return Ok(scopes);
        }
        Diagnostic::gather(std::mem::take(errors))?;
        Err(Diagnostic::already_reported())
    }
}
