//! Reads the signatures of the table, and fits types to them.

use std::sync::Arc;

use super::Form;
use crate::lang::value::{OUTCOME, Type};

/// Splits at the commas that are outside all brackets.
fn fields(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let at_top_comma = move |c: char| {
        depth += i32::from("([{<".contains(c)) - i32::from(")]}>".contains(c));
        c == ',' && depth == 0
    };
    text.split(at_top_comma).map(str::trim).filter(|field| !field.is_empty())
}

fn inside<'a>(pattern: &'a str, open: &str, close: char) -> Option<&'a str> {
    pattern.strip_prefix(open)?.strip_suffix(close)
}

impl Form {
    /// The name and the type pattern of each parameter.
    pub fn params(&self) -> Vec<(&'static str, &'static str)> {
        let list = self.0.split_once('(').and_then(|(_, rest)| rest.rsplit_once(") -> ")).map_or("", |split| split.0);
        fields(list.trim_start_matches("...")).filter_map(|param| param.split_once(": ")).collect()
    }

    pub fn takes_bare_items(&self) -> bool {
        self.0.contains("(...")
    }

    pub fn result(&self) -> &'static str {
        self.0.rsplit_once(" -> ").or(self.0.split_once(": ")).map_or(self.0, |split| split.1)
    }
}

/// What `T` and `U` stand for in one call.
pub(crate) struct Bindings([Type; 2]);

impl Bindings {
    pub fn new() -> Bindings {
        Bindings([Type::Hole, Type::Hole])
    }

    /// Whether an argument of type `ty` suits `pattern`. A list suits a set, since it becomes one.
    pub fn fit(&mut self, pattern: &str, ty: &Type) -> bool {
        if let Some(slot) = ["T", "U"].iter().position(|&variable| variable == pattern) {
            return self.0[slot].unify(ty).map(|unified| self.0[slot] = unified).is_some();
        }
        let pattern = if pattern == "board" { "{(int, int)}" } else { pattern };
        match ty {
            Type::Hole => true,
            _ if pattern.starts_with("seq<") => {
                inside(pattern, "seq<", '>').zip(ty.item()).is_some_and(|(wanted, item)| self.fit(wanted, &item))
            }
            Type::List(item) => {
                inside(pattern, "[", ']').or(inside(pattern, "{", '}')).is_some_and(|wanted| self.fit(wanted, item))
            }
            Type::Set(item) => inside(pattern, "{", '}').is_some_and(|wanted| self.fit(wanted, item)),
            Type::Tuple(types) => inside(pattern, "(", ')').is_some_and(|wanted| {
                fields(wanted).count() == types.len() && fields(wanted).zip(types.iter()).all(|(p, ty)| self.fit(p, ty))
            }),
            _ => !pattern.starts_with(['[', '{', '(']) && self.resolve(pattern, ty) == *ty,
        }
    }

    /// The type that `pattern` stands for. A `seq` is of the same kind as `given`.
    pub fn resolve(&self, pattern: &str, given: &Type) -> Type {
        let item = given.item().unwrap_or(Type::Hole);
        if let Some(wanted) = inside(pattern, "seq<", '>') {
            return match given {
                Type::Str => Type::Str,
                Type::Set(_) => Type::set(self.resolve(wanted, &item)),
                _ => Type::list(self.resolve(wanted, &item)),
            };
        }
        if let Some(wanted) = inside(pattern, "[", ']') {
            return Type::list(self.resolve(wanted, &item));
        }
        if let Some(wanted) = inside(pattern, "{", '}') {
            return Type::set(self.resolve(wanted, &item));
        }
        if let Some(wanted) = inside(pattern, "(", ')') {
            return Type::Tuple(fields(wanted).map(|field| self.resolve(field, &Type::Hole)).collect());
        }
        match pattern {
            "T" => self.0[0].settled(),
            "U" => self.0[1].settled(),
            "bool" => Type::Bool,
            "str" => Type::Str,
            "board" => Type::board(),
            "graph" => Type::Graph,
            "position" => Type::Position,
            "Outcome" => Type::State(Arc::clone(&OUTCOME)),
            _ => Type::Int,
        }
    }
}
