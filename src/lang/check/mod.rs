//! Resolves names, checks types, and lowers the syntax tree to the IR.
//!
//! | Modules | Job |
//! |---|---|
//! | `symbols`, `scope`, `definition`, `library`, `undefined` | What has been declared, and what a name means |
//! | `unit`, `declare`, `mentions`, `components`, `partizan` | A file's declarations, each after those that it needs |
//! | `query` | Commands and tests |
//! | `clause`, `expr`, `operator`, `call`, `builtin_call`, `pattern` | The [`Checker`], by kind of syntax |
//! | `types`, `convert` | Types as written, their limits, and the implicit conversions |
//!
//! Types are inferred from the leaves upward, in one pass. Only the items of an empty collection wait for their
//! surroundings, as a [hole](crate::lang::value::Type::Hole).
//!
//! A parameter called `role` says, for an error message, what an expression stands as: "a condition", "an index".

mod builtin_call;
mod call;
mod clause;
mod components;
mod convert;
mod declare;
mod definition;
mod expr;
pub(crate) mod library;
mod locals;
mod mentions;
mod operator;
mod partizan;
mod pattern;
mod query;
mod scope;
mod symbols;
mod types;
mod undefined;
mod unit;

use smol_str::SmolStr;

use crate::base::{Result, ScopeId};
use crate::lang::ir::Var;
pub(crate) use declare::DeclarationError;
pub(crate) use definition::{Definition, Interface, Kind, Mention};
use locals::Locals;
#[cfg(feature = "python")]
pub(crate) use query::check_with_names;
pub(crate) use query::{CheckedLet, CheckedQuery, CheckedTest, check_let, check_query};
pub(crate) use scope::Scope;
pub(crate) use symbols::{PROMPT, Referent, SymbolTable};
pub(crate) use undefined::undefined_name;
pub(crate) use unit::{check_declarations, check_file};

/// Checks the expressions of one declaration or command.
struct Checker<'a> {
    symbols: &'a mut SymbolTable,
    /// The scope in which names other than locals are looked up.
    scope: ScopeId,
    locals: Locals<Var>,
    /// The name of the game whose clauses are being checked, if any.
    game: Option<SmolStr>,
}

impl<'a> Checker<'a> {
    fn new(symbols: &'a mut SymbolTable, scope: ScopeId) -> Checker<'a> {
        Checker { symbols, scope, locals: Locals::default(), game: None }
    }

    fn bind_params(&mut self, params: &[Var]) {
        for param in params {
            self.locals.push(&param.name, param.clone());
        }
    }

    /// Runs `check`, and then forgets the locals that it has bound.
    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.locals.len();
        let checked = check(self);
        self.locals.truncate(outer);
        checked
    }
}
