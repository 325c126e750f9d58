//! Notices the files that have changed on disk since they were read.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashbrown::HashMap;
use indexmap::IndexSet;

use crate::base::platform::{FileStamp, Files};
use crate::base::{Diagnostic, ScopeId, Source, Span};
use crate::lang::check::{Definition, PROMPT, SymbolTable};
use crate::syntax::file::read_text;
use crate::syntax::text::normalise;

/// A `.game` file as it was read.
pub(super) struct WatchedFile {
    pub path: PathBuf,
    pub source: Arc<Source>,
    /// Its stamp when it was last looked at.
    pub stamp: Option<FileStamp>,
}

/// The `data` declarations of a `scope` whose files have changed, each with its path.
pub(super) fn changed_data<'a>(
    symbols: &'a SymbolTable,
    scope: ScopeId,
    files: &'a dyn Files,
) -> impl Iterator<Item = (&'a Definition, &'a Path)> {
    symbols.scope(scope).data.iter().filter_map(move |&id| {
        let definition = symbols.definition(id);
        let file = definition.data_file().filter(|file| file.has_changed(files))?;
        let is_current = symbols.scope(scope).get(&definition.name) == Some(id);
        Some((definition, file.path.as_deref().filter(|_| is_current)?))
    })
}

/// The prompt's scope, and those that it uses, directly or not.
pub(super) fn visible_scopes(symbols: &SymbolTable) -> IndexSet<ScopeId> {
    let mut scopes = IndexSet::from([PROMPT]);
    let mut next = 0;
    while let Some(&scope) = scopes.get_index(next) {
        scopes.extend(&symbols.scope(scope).uses);
        next += 1;
    }
    scopes
}

/// The changes to the files that the prompt can see, and to their data.
pub(super) fn changes(
    symbols: &SymbolTable,
    watched: &mut HashMap<ScopeId, WatchedFile>,
    files: &dyn Files,
) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for scope in visible_scopes(symbols) {
        let help = if scope == PROMPT { "declare it again to read it anew" } else { "`reload` reads it anew" };
        for (definition, path) in changed_data(symbols, scope, files) {
            let warning = outdated(&path.display().to_string()).help(help);
            warnings.extend(definition.declaration.as_ref().map(|declaration| warning.at(&declaration.span)));
        }
        warnings.extend(watched.get_mut(&scope).and_then(|file| file.change(files)).map(|warning| warning.help(help)));
    }
    warnings
}

fn outdated(name: &str) -> Diagnostic {
    Diagnostic::warning(format!("{name} has changed since it was read, and answers still follow the old text"))
}

impl WatchedFile {
    /// The warning that points at the first line to differ, if the text has changed since the last look.
    fn change(&mut self, files: &dyn Files) -> Option<Diagnostic> {
        let stamp = files.stamp(&self.path);
        if std::mem::replace(&mut self.stamp, stamp) == stamp {
            return None;
        }
        let old = &self.source.text;
        let new = stamp.and_then(|_| read_text(files, &self.path).ok()).map(|text| normalise(&text));
        if new.as_ref() == Some(old) {
            return None;
        }
        let new = new.unwrap_or_default();
        let same_lines = old.split_inclusive('\n').zip(new.split_inclusive('\n')).take_while(|(old, new)| old == new);
        // Where lines were only added, the last one stands for the place.
        let last_line = old.trim_end().rfind('\n').map_or(0, |at| at + 1);
        let start = same_lines.map(|(line, _)| line.len()).sum::<usize>().min(last_line);
        let end = start + old[start..].lines().next().map_or(0, str::len);
        Some(outdated(&self.source.name).at(&Span::new(&self.source, start, end)))
    }
}
