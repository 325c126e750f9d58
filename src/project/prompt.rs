//! The prompt's own scope, in which a name may be defined again.
//!
//! A declaration typed at the prompt always means what its names mean now. When a name changes, whatever mentions it is
//! *stale*. A stale declaration is checked anew, and if that fails it is *set aside* until a later change mends it. A
//! stale value of a `let` is forgotten. The methods here return notices that tell the user of both.

use std::collections::HashSet;
use std::sync::Arc;

use smol_str::SmolStr;

use crate::base::{Cause, DefId, Diagnostic, Result, ScopeId, Span};
use crate::lang::check::{
    CheckedLet, DeclarationError, Definition, Interface, Kind, Mention, PROMPT, Scope, SymbolTable, check_declarations,
};
use crate::lang::ir::{Expr, Function, Routine};
use crate::lang::value::{Signature, Type, Value};
use crate::syntax::ast::Declaration;

/// Whether a value of type `ty` can refer to a definition, as a position does to its game.
fn refers_to_definitions(ty: &Type) -> bool {
    match ty {
        Type::Position | Type::State(_) => true,
        Type::Tuple(_) | Type::List(_) | Type::Set(_) | Type::Map(_) => ty.children().iter().any(refers_to_definitions),
        Type::Int | Type::Nat | Type::Form | Type::Bool | Type::Str | Type::Graph | Type::Hole => false,
    }
}

fn defined_names(declarations: &[Arc<Declaration>]) -> impl Iterator<Item = &SmolStr> {
    declarations.iter().flat_map(|declaration| declaration.names()).map(|name| &name.text)
}

fn is_among(declarations: &[Arc<Declaration>], wanted: &Arc<Declaration>) -> bool {
    declarations.iter().any(|declaration| Arc::ptr_eq(declaration, wanted))
}

/// Fails with all the `errors`, if there are any.
fn gather(errors: Vec<DeclarationError>) -> Result<()> {
    Diagnostic::gather(errors.into_iter().map(|failed| failed.error).collect())
}

/// The definition, to be added under `id`, of a constant whose `value` is already known.
fn constant(id: DefId, name: &str, value: Value, ty: &Type, span: &Span) -> Definition {
    let signature = Arc::new(Signature::new(id, name, vec![]));
    let interface = Interface::Callable { kind: Kind::Constant, signature, defaults: vec![], result: Some(ty.clone()) };
    let routine = Routine { params: vec![], body: Expr::literal(value, ty.clone(), span) };
    let function = Function { routine, memoized: true, asks: None, reads_data: false };
    Definition { function: Some(Arc::new(function)), ..Definition::new(name, interface) }
}

/// The prompt's scope, while it is being changed.
pub(super) struct PromptScope<'a> {
    pub symbols: &'a mut SymbolTable,
    /// Set when a name loses its meaning, so that the tables of a game that is gone can be dropped.
    pub has_retired: &'a mut bool,
}

impl PromptScope<'_> {
    fn scope(&self) -> &Scope {
        self.symbols.scope(PROMPT)
    }

    fn scope_mut(&mut self) -> &mut Scope {
        self.symbols.prompt_scope_mut()
    }

    /// Whether defining `name` could change anything that was typed before. If it cannot, the search for stale
    /// definitions is skipped, which keeps a long piped input from taking quadratic time.
    fn disturbs(&self, name: &str) -> bool {
        let is_declared = self.scope().get(name).is_some_and(|id| self.symbols.definition(id).declaration.is_some());
        is_declared || self.symbols.was_mentioned(name) || !self.scope().set_aside.is_empty()
    }

    /// Adds or replaces declarations. An error changes nothing.
    pub fn declare(&mut self, declarations: Vec<Declaration>) -> Result<Vec<String>> {
        let declarations: Vec<_> = declarations.into_iter().map(Arc::new).collect();
        if defined_names(&declarations).all(|name| !self.disturbs(name) && !self.scope().defines(name)) {
            let count_before = self.scope().len();
            if let Err(error) = gather(check_declarations(self.symbols, PROMPT, &declarations)) {
                self.scope_mut().truncate(count_before);
                return Err(error);
            }
            return Ok(vec![]);
        }
        let scope_before = self.scope().clone();
        for name in defined_names(&declarations) {
            self.withdraw(name);
        }
        let checked = self.check_with_stale(&declarations);
        if checked.is_err() {
            *self.scope_mut() = scope_before;
        }
        checked
    }

    /// Makes the public names of exactly these `files` visible at the prompt. A later file hides an earlier one.
    pub fn expose(&mut self, files: Vec<ScopeId>) -> Result<Vec<String>> {
        let mut notices = Vec::new();
        for (place, &file) in files.iter().enumerate() {
            if self.scope().uses.contains(&file) {
                continue;
            }
            for (name, _) in self.symbols.scope(file).public_entries() {
                if self.scope().defines(name) {
                    notices.push(format!("`{name}` still means what was typed at the prompt, not what the file says"));
                } else if files[..place].iter().any(|&earlier| self.symbols.scope(earlier).defines(name)) {
                    notices.push(format!("`{name}` now hides the `{name}` of a file that was loaded earlier"));
                }
            }
        }
        self.scope_mut().uses = files;
        notices.extend(self.check_with_stale(&[])?);
        Ok(notices)
    }

    /// Defines the names of a `let` command as the fields of the tuple `values`.
    pub fn name_values(&mut self, checked: CheckedLet, values: &Value) -> Result<Vec<String>> {
        let disturbs = checked.names.iter().any(|name| self.disturbs(name));
        for ((name, value), ty) in checked.names.iter().zip(values.items()).zip(checked.values.ty.children()) {
            // A number stays what it is. A position of a game that has since been redefined would only mislead.
            let mentions = if refers_to_definitions(ty) { self.dependencies(&checked) } else { vec![] };
            if disturbs {
                self.withdraw(name);
            }
            let definition = constant(self.symbols.next_id(), name, value, ty, &checked.values.span);
            let id = self.symbols.define(PROMPT, definition);
            self.symbols.add_mentions(id, mentions);
        }
        if disturbs { self.check_with_stale(&[]) } else { Ok(vec![]) }
    }

    /// The names whose change makes the values of a `let` stale. An earlier value that it reads has been copied, so
    /// that value's name may change freely, and its dependencies count in its place.
    fn dependencies(&self, checked: &CheckedLet) -> Vec<Mention> {
        let mut mentions = Vec::new();
        for mention in &checked.mentions {
            match mention.meant.map(|id| self.symbols.definition(id)) {
                Some(definition) if definition.is_let_value() => mentions.extend_from_slice(&definition.mentions),
                _ => mentions.push(mention.clone()),
            }
        }
        mentions.retain(|mention| !checked.names.contains(&mention.name));
        mentions.sort();
        mentions.dedup();
        mentions
    }

    /// Removes `name` from the prompt's scope, with all that was declared together with it.
    fn withdraw(&mut self, name: &str) {
        self.scope_mut().set_aside.retain(|declaration| !declaration.defines(name));
        let Some(id) = self.scope_mut().remove(name) else { return };
        *self.has_retired = true;
        if let Some(declaration) = self.symbols.definition(id).declaration.clone() {
            self.scope_mut().remove_declared(&declaration);
        }
    }

    /// Withdraws whatever mentions a name that has changed or that one of `new` will define, and in turn whatever
    /// mentions those. Returns the withdrawn declarations.
    fn withdraw_stale(&mut self, new: &[Arc<Declaration>], notices: &mut Vec<String>) -> Vec<Arc<Declaration>> {
        let mut changing: HashSet<SmolStr> = defined_names(new).cloned().collect();
        let mut stale = Vec::new();
        loop {
            let before = self.scope().clone();
            for (name, id) in before.entries() {
                let Definition { mentions, declaration, .. } = self.symbols.definition(id).clone();
                let is_stale = mentions.iter().any(|Mention { name, meant }| {
                    changing.contains(name) || self.symbols.lookup_definition(PROMPT, name) != *meant
                });
                if !is_stale {
                    continue;
                }
                self.withdraw(name);
                match declaration {
                    Some(declaration) => stale.push(declaration),
                    None => notices.push(format!("`{name}` is forgotten, since what it was made of has changed")),
                }
                changing.insert(name.clone());
            }
            if self.scope().len() == before.len() {
                return stale;
            }
        }
    }

    /// Checks `new` together with every declaration that is stale or set aside. Each time that one of those old ones
    /// fails, it is set aside and the rest are checked again. Only an error in `new` is returned.
    fn check_with_stale(&mut self, new: &[Arc<Declaration>]) -> Result<Vec<String>> {
        let mut notices = Vec::new();
        let already_aside = std::mem::take(&mut self.scope_mut().set_aside);
        let mut old = self.withdraw_stale(new, &mut notices);
        old.extend_from_slice(&already_aside);
        let mut before_attempt = self.scope().clone();
        loop {
            let mut errors = check_declarations(self.symbols, PROMPT, &[new, &old].concat());
            errors.retain(|failed| failed.error.cause() != Cause::AlreadyReported);
            let Some(DeclarationError { declaration, error }) =
                errors.iter().find(|failed| is_among(&old, &failed.declaration))
            else {
                gather(errors)?;
                return Ok(notices);
            };
            if !is_among(&already_aside, declaration) {
                notices.push(format!("`{}` is set aside until it checks again: {error}", declaration.name.text));
            }
            old.retain(|other| !Arc::ptr_eq(other, declaration));
            before_attempt.set_aside.push(declaration.clone());
            *self.scope_mut() = before_attempt.clone();
        }
    }
}
