//! Parses the signatures in the table of built-ins, and matches the types of a call's arguments against them.

use std::sync::Arc;

use crate::lang::value::{OUTCOME, Type, WINNER};

/// The type variables that a signature may use.
const VARIABLES: [&str; 4] = ["T", "U", "K", "V"];

/// A type as a signature writes it.
pub(crate) enum TypePattern {
    /// By its index in [`VARIABLES`].
    Variable(usize),
    /// A type without parts, such as `int`.
    Exact(Type),
    /// `seq<T>`: a list, a set or a string.
    Sequence(Box<TypePattern>),
    List(Box<TypePattern>),
    Set(Box<TypePattern>),
    /// With the pattern of its entries, which is a tuple.
    Map(Box<TypePattern>),
    Tuple(Vec<TypePattern>),
}

/// The name and the type of each parameter of `signature`. A value, such as `zero: position`, has none.
pub(super) fn params(signature: &str) -> Vec<(&str, TypePattern)> {
    let Some((_, rest)) = signature.split_once('(') else { return vec![] };
    let (list, _) = split(rest, ") -> ");
    let params = split_fields(list.trim_start_matches("...")).map(|param| split(param, ": "));
    params.map(|(name, ty)| (name, TypePattern::parse(ty))).collect()
}

/// The type of the result of `signature`, or of the value that it declares.
pub(super) fn result(signature: &str) -> TypePattern {
    let (_, ty) = signature.split_once(" -> ").unwrap_or_else(|| split(signature, ": "));
    TypePattern::parse(ty)
}

fn split<'a>(text: &'a str, separator: &str) -> (&'a str, &'a str) {
    text.split_once(separator).unwrap_or_else(|| unreachable!("`{text}` in a built-in's signature lacks `{separator}`"))
}

/// Splits at the commas that are outside all brackets.
fn split_fields(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_outer_comma = move |c: char| {
        match c {
            '(' | '[' | '{' | '<' => depth += 1,
            ')' | ']' | '}' | '>' => depth -= 1,
            _ => {}
        }
        c == ',' && depth == 0
    };
    text.split(is_outer_comma).map(str::trim).filter(|field| !field.is_empty())
}

impl TypePattern {
    /// Panics at an unknown type. Signatures are constants, and a test parses them all.
    fn parse(text: &str) -> TypePattern {
        let between = |open: &str, close: char| text.strip_prefix(open)?.strip_suffix(close);
        if let Some(index) = VARIABLES.iter().position(|&variable| variable == text) {
            return TypePattern::Variable(index);
        }
        if let Some(item) = between("seq<", '>') {
            return TypePattern::Sequence(Box::new(TypePattern::parse(item)));
        }
        if let Some(item) = between("[", ']') {
            return TypePattern::List(Box::new(TypePattern::parse(item)));
        }
        if let Some((key, value)) = between("{", '}').and_then(|entry| entry.split_once(": ")) {
            return TypePattern::Map(Box::new(TypePattern::Tuple([key, value].map(TypePattern::parse).into())));
        }
        if let Some(item) = between("{", '}') {
            return TypePattern::Set(Box::new(TypePattern::parse(item)));
        }
        if let Some(fields) = between("(", ')') {
            return TypePattern::Tuple(split_fields(fields).map(TypePattern::parse).collect());
        }
        match text {
            // Expressions see a `nat` as an `int`. Its sign is tested when the program runs.
            "int" | "nat" => TypePattern::Exact(Type::Int),
            "bool" => TypePattern::Exact(Type::Bool),
            "str" => TypePattern::Exact(Type::Str),
            "graph" => TypePattern::Exact(Type::Graph),
            "position" => TypePattern::Exact(Type::Position),
            "Outcome" => TypePattern::Exact(Type::State(Arc::clone(&OUTCOME))),
            "value" => TypePattern::Exact(Type::Form),
            "Winner" => TypePattern::Exact(Type::State(Arc::clone(&WINNER))),
            "board" => TypePattern::parse("{(int, int)}"),
            _ => unreachable!("`{text}` in a built-in's signature is not a type"),
        }
    }
}

/// What the type variables stand for in one call. Each is a hole until an argument decides it.
pub(crate) struct TypeVariables([Type; VARIABLES.len()]);

impl TypeVariables {
    pub fn new() -> TypeVariables {
        TypeVariables(VARIABLES.map(|_| Type::Hole))
    }

    /// Whether an argument of type `ty` suits `pattern`. Binds the variables in the pattern as it goes.
    pub fn fit(&mut self, pattern: &TypePattern, ty: &Type) -> bool {
        match pattern {
            TypePattern::Variable(index) => {
                let Some(unified) = self.0[*index].unify(ty) else { return false };
                self.0[*index] = unified;
                true
            }
            // The items of `[]` suit anything.
            _ if *ty == Type::Hole => true,
            // An integer suits a value, since the checker converts it to one.
            TypePattern::Exact(wanted) => ty == wanted || (ty, wanted) == (&Type::Int, &Type::Form),
            TypePattern::Sequence(wanted) => ty.item().is_some_and(|item| self.fit(wanted, &item)),
            TypePattern::List(wanted) => matches!(ty, Type::List(item) if self.fit(wanted, item)),
            // A list suits a set, since the checker converts it to one.
            TypePattern::Set(wanted) => matches!(ty, Type::List(item) | Type::Set(item) if self.fit(wanted, item)),
            TypePattern::Map(wanted) => matches!(ty, Type::Map(entry) if self.fit(wanted, entry)),
            TypePattern::Tuple(wanted) => {
                let Type::Tuple(fields) = ty else { return false };
                wanted.len() == fields.len() && wanted.iter().zip(fields.iter()).all(|(p, field)| self.fit(p, field))
            }
        }
    }

    /// The type that `pattern` stands for. `given` is the type that [fitted](TypeVariables::fit) it, which decides the
    /// kind of each `seq`, or a hole if there is no argument.
    pub fn resolve(&self, pattern: &TypePattern, given: &Type) -> Type {
        let resolve_item = |item| self.resolve(item, &given.item().unwrap_or(Type::Hole));
        match pattern {
            TypePattern::Variable(index) => self.0[*index].settled(),
            TypePattern::Exact(ty) => ty.clone(),
            TypePattern::Sequence(item) => match given {
                Type::Str => Type::Str,
                Type::Set(_) => Type::set(resolve_item(item)),
                Type::List(_) | Type::Hole => Type::list(resolve_item(item)),
                Type::Int
                | Type::Nat
                | Type::Form
                | Type::Bool
                | Type::Tuple(_)
                | Type::Map(_)
                | Type::Graph
                | Type::Position
                | Type::State(_) => {
                    unreachable!("`{given}` has no items, so it fits no `seq`")
                }
            },
            TypePattern::List(item) => Type::list(resolve_item(item)),
            TypePattern::Set(item) => Type::set(resolve_item(item)),
            TypePattern::Map(entry) => Type::Map(Arc::new(self.resolve(entry, &Type::Hole))),
            TypePattern::Tuple(fields) => {
                Type::Tuple(fields.iter().map(|field| self.resolve(field, &Type::Hole)).collect())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    #[should_panic(expected = "`itn` in a built-in's signature is not a type")]
    fn a_misspelt_type_is_not_taken_for_int() {
        super::params("f(xs: [itn]) -> int");
    }
}
