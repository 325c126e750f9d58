//! The error for a name that means nothing, with the likeliest repair.

use super::symbols::SymbolTable;
use crate::base::{Diagnostic, ScopeId, Span};
use crate::syntax::keyword::{self, Role};

/// The error for the `name` that is undefined in `scope`. `more_candidates` may be suggested besides the visible names.
pub(crate) fn undefined_name(
    symbols: &mut SymbolTable,
    scope: ScopeId,
    name: &Span,
    more_candidates: &[&str],
) -> Diagnostic {
    let text = name.text();
    // The search for a near name compares this one with every other.
    let comparisons = symbols.definition_count() + more_candidates.len();
    if let Err(stopped) = symbols.spend(comparisons.saturating_mul(text.len())) {
        return stopped;
    }
    let error = Diagnostic::name(name, format!("`{text}` is not defined"));
    if let Some(help) = known_cause(symbols, scope, text) {
        return error.help(help);
    }
    let candidates = symbols.visible_names(scope).chain(more_candidates.iter().copied());
    error.suggest(text, candidates.chain(keyword::words(Role::Literal)))
}

/// The help for a `name` that is undefined for some better reason than a misspelling.
fn known_cause(symbols: &SymbolTable, scope: ScopeId, name: &str) -> Option<&'static str> {
    let scope = symbols.scope(scope);
    if name == "_" {
        return Some("`_` discards a value; give the value a name to use it");
    }
    if scope.uses.iter().any(|&used| symbols.scope(used).defines(name)) {
        return Some("a name that starts with `_` is private to its file");
    }
    if scope.set_aside.iter().any(|declaration| declaration.name.text == name) {
        return Some("it was set aside when something that it uses changed; declare it again");
    }
    // Functions of other languages.
    match name {
        "range" => Some("write a range as `a..b` or `a..<b`"),
        "pow" => Some("write `a ** b`"),
        "sqrt" => Some("did you mean `isqrt`?"),
        _ => None,
    }
}
