//! Values to and from Python, as JSON. A number, a truth value, a string or a list is itself. Anything else is an
//! object with one key:
//!
//! | Key | Holds |
//! |---|---|
//! | `tuple`, `set` | the items |
//! | `map` | the entries, as tuples |
//! | `graph` | the vertices, and the edges |
//! | `range` | start, step and length; only from Python |
//! | `state` | source text |
//! | `position` | source text, and a [seal](super::positions) or null |
//! | `value` | the exact text of a partizan value |

use serde_json::{Value as Json, json};

use crate::base::{Budget, Diagnostic, ErrorKind, Result};
use crate::lang::value::{Graph, Map, Position, Range, Type, Value, print};
use crate::syntax::text::normalise;
use crate::theory::partizan;

const TICKS_PER_NODE: usize = 8;

/// Gives the value and the type of some source text, which may have a seal.
type Evaluate<'a> = &'a mut dyn FnMut(&str, Option<&str>) -> Result<(Value, Type)>;
type Seal<'a> = &'a mut dyn FnMut(&Position) -> Result<String>;

pub(super) fn to_json(value: &Value, ty: &Type, seal: Seal, budget: &Budget) -> Result<Json> {
    budget.tick(TICKS_PER_NODE)?;
    let mut items = || -> Result<Json> {
        budget.reserve_items(value.count() as u128, 2 * size_of::<Json>())?;
        value.items().zip(ty.children().iter().cycle()).map(|(item, ty)| to_json(&item, ty, seal, budget)).collect()
    };
    Ok(match ty {
        Type::Int | Type::Nat | Type::Hole => value.int().into(),
        Type::Bool => (value.int() != 0).into(),
        Type::Str => value.text().into(),
        Type::List(_) => items()?,
        Type::Tuple(_) => json!({"tuple": items()?}),
        Type::Set(_) => json!({"set": items()?}),
        Type::Map(_) => json!({"map": items()?}),
        Type::Graph => {
            let graph = value.graph();
            budget.reserve(graph.size().saturating_mul(4 * size_of::<Json>()))?;
            json!({"graph": [graph.vertices().collect::<Vec<_>>(), graph.edges().collect::<Vec<_>>()]})
        }
        Type::Form => json!({"value": value.form().exact(budget)?}),
        Type::State(_) => json!({"state": print::source(value, ty, budget)?}),
        Type::Position => json!({"position": [print::source(value, ty, budget)?, seal(value.position())?]}),
    })
}

/// Reads the value that Python has given to one name.
pub(super) struct Argument<'a> {
    pub name: &'a str,
    pub evaluate: Evaluate<'a>,
    pub budget: &'a Budget,
}

impl Argument<'_> {
    fn misfit(&self, problem: &str) -> Diagnostic {
        Diagnostic::new(ErrorKind::Type, format!("`{}` {problem}", self.name))
    }

    fn int(&self, json: &Json) -> Result<i64> {
        json.as_i64().ok_or_else(|| self.misfit("holds a number that does not fit 64 bits"))
    }

    fn ints<const COUNT: usize>(&self, json: &Json) -> Result<[i64; COUNT]> {
        let ints: Vec<i64> = members(json).iter().map(|int| self.int(int)).collect::<Result<_>>()?;
        ints.try_into().map_err(|_| self.misfit("has an edge that is not a pair of integers"))
    }

    /// The `items` of a collection, and the one type that they have.
    fn items(&mut self, items: &[Json]) -> Result<(Vec<Value>, Type)> {
        self.budget.reserve_items(items.len() as u128, size_of::<Value>())?;
        let mut values = Vec::with_capacity(items.len());
        let mut common = Type::Hole;
        for item in items {
            let (value, ty) = self.read(item)?;
            if ty != common {
                common = common.unify(&ty).ok_or_else(|| {
                    self.misfit(&format!("has both `{common}` and `{ty}` among its items"))
                        .help("give the items one type, or make it a tuple")
                })?;
            }
            values.push(value);
        }
        Ok((values, common))
    }

    /// Sets and the keys of maps are sorted, and positions have no order that means anything.
    fn require_order(&self, ty: &Type) -> Result<()> {
        if ty.holds(&Type::Position) {
            return Err(self.misfit("has a position in a set, or in the key of a map").help("make it a list"));
        }
        Ok(())
    }

    pub fn read(&mut self, json: &Json) -> Result<(Value, Type)> {
        self.budget.tick(TICKS_PER_NODE)?;
        let (kind, contents) = match json {
            Json::Bool(truth) => return Ok((Value::bool(*truth), Type::Bool)),
            Json::Number(_) | Json::Null => return Ok((Value::Int(self.int(json)?), Type::Int)),
            Json::String(text) => return Ok((Value::str(normalise(text)), Type::Str)),
            Json::Array(_) => ("list", json),
            Json::Object(object) => object.iter().next().map_or(("", json), |(kind, own)| (kind.as_str(), own)),
        };
        Ok(match kind {
            "list" => {
                let (items, ty) = self.items(members(contents))?;
                (if ty.is_scalar() { Value::compact_list(items) } else { Value::list(items) }, Type::list(ty))
            }
            "set" => {
                let (items, ty) = self.items(members(contents))?;
                self.require_order(&ty)?;
                (Value::set_within(items, self.budget)?, Type::set(ty))
            }
            "tuple" => {
                let fields = members(contents).iter().map(|field| self.read(field));
                let (fields, types): (Vec<Value>, Vec<Type>) = fields.collect::<Result<_>>()?;
                (Value::tuple(fields), Type::Tuple(types.into()))
            }
            "map" => {
                let (pairs, entry) = self.items(members(contents))?;
                let [key, value] = [0, 1].map(|field| entry.children().get(field).cloned().unwrap_or(Type::Hole));
                self.require_order(&key)?;
                (Value::Map(Map::of_pairs(&Value::list(pairs), self.budget)?), Type::map(key, value))
            }
            "range" => {
                let [start, step, len] = self.ints(contents)?;
                (Value::Range(Range { start, step, len }), Type::list(Type::Int))
            }
            "graph" => {
                let edges = members(&contents[1]).iter().map(|edge| self.ints::<2>(edge).map(<(i64, i64)>::from));
                let edges: Vec<(i64, i64)> = edges.collect::<Result<_>>()?;
                let vertices: Vec<i64> =
                    members(&contents[0]).iter().map(|own| self.int(own)).collect::<Result<_>>()?;

                (Graph::new(vertices, edges).into(), Type::Graph)
            }
            "value" => (Value::Form(partizan::read(contents.as_str().unwrap_or_default(), self.budget)?), Type::Form),
            "position" => (self.evaluate)(contents[0].as_str().unwrap_or_default(), contents[1].as_str())?,
            _ => (self.evaluate)(contents.as_str().unwrap_or_default(), None)?,
        })
    }
}

fn members(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}
