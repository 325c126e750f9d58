//! What the user has loaded and typed: files, their scopes, and the prompt's.
//!
//! A project runs nothing. It gives the [`Program`](crate::lang::ir::Program) that evaluators share.

mod changes;
mod prompt;
mod reader;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

use crate::base::platform::Files;
use crate::base::{Budget, DefId, Diagnostic, Result, ScopeId};
use crate::lang::check::{CheckedLet, CheckedTest, Definition, SymbolTable};
use crate::lang::value::{Signature, Value};
use crate::syntax::ast::File;
use crate::syntax::file::{expand_home, within_limit};
use prompt::PromptScope;
pub(crate) use reader::reserve_for_parsing;
use reader::{CheckedFile, History, Reader};

pub(crate) struct Project {
    pub symbols: SymbolTable,
    /// What the user has loaded, earliest first, with the path as they wrote it.
    loaded: IndexMap<LoadedFrom, (PathBuf, ScopeId)>,
    history: History,
    /// Whether a definition may have lost its name since [`Project::take_has_retired`] was last called.
    has_retired: bool,
}

/// Where a loaded source came from.
#[derive(Clone, PartialEq, Eq, Hash)]
enum LoadedFrom {
    /// By its canonical path.
    File(PathBuf),
    /// By the name that it was given.
    Text(String),
}

/// What a load has brought.
pub(crate) struct Loaded {
    pub tests: Arc<[CheckedTest]>,
    pub notices: Vec<String>,
    pub scope: ScopeId,
}

impl Project {
    pub fn new() -> Project {
        Project {
            symbols: SymbolTable::new(reader::check_shipped),
            loaded: IndexMap::new(),
            history: History::default(),
            has_retired: false,
        }
    }

    /// The files that hold the user's rules and data, which no output may replace.
    pub fn sources(&self) -> Arc<BTreeSet<PathBuf>> {
        self.history.sources.clone()
    }

    /// Loads a file and makes its names visible at the prompt. A failure changes nothing.
    pub fn load_file(&mut self, path: &Path, budget: &Budget) -> Result<Loaded> {
        let (canonical, checked) = Reader::new(&mut self.symbols, &mut self.history, budget).read_file(path)?;
        self.add_loaded(LoadedFrom::File(canonical), path, checked)
    }

    /// Loads `text` as if it were the file `name`.
    pub fn load_text(&mut self, name: &str, text: &str, budget: &Budget) -> Result<Loaded> {
        within_limit(name, text.len())?;
        let checked = Reader::new(&mut self.symbols, &mut self.history, budget).read_text(name, text)?;
        self.add_loaded(LoadedFrom::Text(name.into()), Path::new(name), checked)
    }

    /// Reads every loaded file again. Returns how many are loaded, and the notices. A failure changes nothing.
    pub fn reload(&mut self, budget: &Budget) -> Result<(usize, Vec<String>)> {
        let mut reader = Reader::new(&mut self.symbols, &mut self.history, budget);
        let mut loaded = self.loaded.clone();
        let mut errors = Vec::new();
        for (_, (path, scope)) in loaded.iter_mut().filter(|(origin, _)| matches!(origin, LoadedFrom::File(_))) {
            match reader.read_file(path) {
                Ok((_, checked)) => *scope = checked.scope,
                Err(error) => errors.push(error),
            }
        }
        Diagnostic::gather(errors)?;
        self.loaded = loaded;
        Ok((self.loaded.len(), self.expose_loaded()?))
    }

    /// Adds declarations typed at the prompt, where `use` is `load`. Returns the notices.
    pub fn declare(&mut self, mut file: File, budget: &Budget) -> Result<Vec<String>> {
        self.history.locate_data(
            &mut file,
            |path| expand_home(&*budget.platform().files, &path.to_string_lossy()),
            budget,
        );
        let mut notices = Vec::new();
        for used in &file.uses {
            let path = expand_home(&*budget.platform().files, &used.text);
            notices.extend(self.load_file(&path, budget).map_err(|error| error.at(&used.span))?.notices);
        }
        notices.extend(self.prompt().declare(file.declarations)?);
        Ok(notices)
    }

    /// The warnings about the files of data that have been read.
    pub fn doubts_about_data(&self) -> Vec<Diagnostic> {
        let doubt = |definition: &Definition| {
            Some(definition.data_file()?.doubt()?.clone().at(&definition.declaration.as_ref()?.name.span))
        };
        self.data_definitions().filter_map(doubt).collect()
    }

    /// The `data` declarations that the prompt can reach.
    pub fn data_definitions(&self) -> impl Iterator<Item = &Definition> {
        let ids = changes::visible_scopes(&self.symbols).into_iter().flat_map(|scope| &self.symbols.scope(scope).data);
        ids.map(|&id| self.symbols.definition(id))
    }

    /// A warning for each loaded file, and each file of data, that is no longer as it was read.
    pub fn changes_on_disk(&mut self, files: &dyn Files) -> Vec<Diagnostic> {
        changes::changes(&self.symbols, &mut self.history.watched, files)
    }

    /// Gives the names of a `let` command the fields of `values`. Returns the notices.
    pub fn name_values(&mut self, checked: CheckedLet, values: &Value) -> Result<Vec<String>> {
        self.prompt().name_values(checked, values)
    }

    /// Whether some definition may have ceased to be [current](Project::is_current) since the last call.
    pub fn take_has_retired(&mut self) -> bool {
        std::mem::take(&mut self.has_retired)
    }

    /// Whether the definition `id` can still be named at the prompt, directly or through a loaded file.
    pub fn is_current(&self, id: DefId) -> bool {
        id.index() < Signature::all_built_in().len()
            || self.symbols.home_scope(id).is_some_and(|scope| !self.history.retired.contains(&scope))
    }

    fn prompt(&mut self) -> PromptScope<'_> {
        PromptScope { symbols: &mut self.symbols, has_retired: &mut self.has_retired }
    }

    fn add_loaded(&mut self, origin: LoadedFrom, path: &Path, checked: CheckedFile) -> Result<Loaded> {
        let CheckedFile { scope, tests } = checked;
        if let Some((_, old)) = self.loaded.shift_remove(&origin)
            && old != scope
        {
            self.history.retired.push(old);
        }
        self.loaded.insert(origin, (path.to_owned(), scope));
        Ok(Loaded { tests, notices: self.expose_loaded()?, scope })
    }

    fn expose_loaded(&mut self) -> Result<Vec<String>> {
        self.has_retired = true;
        let scopes = self.loaded.values().map(|(_, scope)| *scope).collect();
        self.prompt().expose(scopes)
    }
}
