//! Reads types as they are written, and holds the rules that every type must keep.

use super::definition::Interface;
use super::symbols::{Referent, SymbolTable};
use crate::base::{Diagnostic, Result, ScopeId, Span, limits};
use crate::lang::ir::Expr;
use crate::lang::value::Type;
use crate::syntax::ast::{Name, TypeExpr};

/// The types that have a name without being declared.
fn built_in_types() -> [(&'static str, Type); 8] {
    [
        ("int", Type::Int),
        ("nat", Type::Nat),
        ("bool", Type::Bool),
        ("str", Type::Str),
        ("board", Type::board()),
        ("graph", Type::Graph),
        ("position", Type::Position),
        ("value", Type::Form),
    ]
}

/// A type with its indefinite article, for a message: "an `int`", "a `[str]`".
pub(super) fn with_article(ty: &Type) -> String {
    let text = ty.to_string();
    let article = if text.starts_with(['i', 'A', 'E', 'I', 'O']) { "an" } else { "a" };
    format!("{article} `{text}`")
}

/// Returns `ty`, unless it has too many parts. A chain of `let`s could otherwise double its size at each link.
pub(super) fn within_size_limit(ty: Type, span: &Span) -> Result<Type> {
    if ty.size() <= limits::TYPE_SIZE {
        return Ok(ty);
    }
    Err(Diagnostic::typing(span, format!("the type of this has more than {} parts", limits::TYPE_SIZE))
        .help("use a list in place of a long or deeply nested tuple"))
}

/// Fails if `ty` holds a position, since positions cannot be compared. `usage` completes "a position cannot be …".
pub(super) fn require_comparable(ty: &Type, span: &Span, usage: &str) -> Result<()> {
    if !ty.holds(&Type::Position) {
        return Ok(());
    }
    Err(Diagnostic::typing(span, format!("a position cannot be {usage}"))
        .help("compare values instead, as in `grundy(a) == grundy(b)`, and keep positions in lists"))
}

/// The type of a set of `item`s, if they can be in one.
pub(super) fn set_of(item: Type, span: &Span) -> Result<Type> {
    require_comparable(&item, span, "an item of a set")?;
    Ok(Type::set(item))
}

/// The type of a map, if it can have such keys.
pub(super) fn map_of(key: Type, value: Type, span: &Span) -> Result<Type> {
    require_comparable(&key, span, "a key of a map")?;
    Ok(Type::map(key, value))
}

/// The one type of all the `exprs`. An error calls each of them by `noun`.
pub(super) fn common_type(exprs: &[Expr], noun: &str) -> Result<Type> {
    let mut common = Type::Hole;
    for expr in exprs {
        let Some(unified) = common.unify(&expr.ty) else {
            let message =
                format!("this {noun} is {}, but the one before is {}", with_article(&expr.ty), with_article(&common));
            let help = format!("every {noun} must have the same type; a tuple `(a, b)` may mix types");
            return Err(Diagnostic::typing(&expr.span, message).help(help));
        };
        common = unified;
    }
    Ok(common)
}

/// The type that `written` means in `scope`. Unlike the type of an expression, it may hold `nat`.
pub(super) fn declared_type(symbols: &mut SymbolTable, scope: ScopeId, written: &TypeExpr) -> Result<Type> {
    match written {
        TypeExpr::List(item) => Ok(Type::list(declared_type(symbols, scope, item)?)),
        TypeExpr::Set(item, span) => set_of(declared_type(symbols, scope, item)?, span),
        TypeExpr::Map(entry, span) => {
            map_of(declared_type(symbols, scope, &entry[0])?, declared_type(symbols, scope, &entry[1])?, span)
        }
        TypeExpr::Tuple(fields, span) => {
            let fields = fields.iter().map(|field| declared_type(symbols, scope, field)).collect::<Result<_>>()?;
            within_size_limit(Type::Tuple(fields), span)
        }
        TypeExpr::Named(name) => named_type(symbols, scope, name),
    }
}

/// A `state` hides a built-in type of its name. Any other definition does not.
fn named_type(symbols: &mut SymbolTable, scope: ScopeId, name: &Name) -> Result<Type> {
    let mut failed_to_parse = false;
    if let Some(Referent::Defined(id)) = symbols.lookup(scope, &name.text).map_err(|error| error.at(&name.span))? {
        let definition = symbols.definition(id);
        if let Interface::State(state) = &definition.interface {
            return Ok(Type::State(state.clone()));
        }
        // A function is also `Broken` until its signature is known, but it has a declaration.
        failed_to_parse = matches!(definition.interface, Interface::Broken) && definition.declaration.is_none();
    }
    if let Some((_, ty)) = built_in_types().into_iter().find(|(built_in, _)| *built_in == name.text) {
        return Ok(ty);
    }
    if failed_to_parse {
        // It may have been meant as a state.
        return Err(Diagnostic::already_reported());
    }
    let candidates = built_in_types().map(|(name, _)| name).into_iter().chain(symbols.own_names(scope));
    Err(Diagnostic::name(&name.span, format!("`{}` is not a type", name.text))
        .help("the types are int, nat, bool, str, board, graph, position, value, [T], {T}, {K: V}, (A, B) and each `state`")
        .suggest(&name.text, candidates))
}
