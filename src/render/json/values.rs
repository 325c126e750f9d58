//! The values of the language as JSON.

use serde_json::{Value as Json, json};

use super::{TICKS_PER_NODE, array};
use crate::base::limits::OUTPUT_BYTES;
use crate::base::{Budget, Diagnostic, Result};
use crate::lang::value::{Graph, Type, Value, print};

/// The most items that a list may have.
pub(super) const LONGEST_LIST: usize = OUTPUT_BYTES / 32;

pub(super) fn string(text: &str, budget: &Budget) -> Result<Json> {
    budget.reserve(2 * text.len())?;
    budget.tick(text.len() / 4)?;
    Ok(text.into())
}

pub(super) fn vertices_and_edges(graph: &Graph, budget: &Budget) -> Result<Json> {
    budget.reserve(graph.size().saturating_mul(2 * size_of::<Json>()))?;
    Ok(json!({"vertices": graph.vertices().collect::<Vec<_>>(), "edges": graph.edges().collect::<Vec<_>>()}))
}

pub(super) fn value(value: &Value, ty: &Type, budget: &Budget) -> Result<Json> {
    budget.tick(TICKS_PER_NODE)?;
    Ok(match ty {
        Type::Int | Type::Nat | Type::Hole => value.int().into(),
        Type::Bool => (value.int() != 0).into(),
        Type::Str => string(value.text(), budget)?,
        Type::Tuple(fields) => array(value.items().zip(fields.iter()), |(field, ty)| self::value(&field, ty, budget))?,
        Type::List(_) if value.len() > LONGEST_LIST => {
            return Err(Diagnostic::limit("limit reached: this list is too long for JSON")
                .help("ask for its `len`, or for a slice of it"));
        }
        Type::Map(entry) if let [Type::Str, value_type] = entry.children() => {
            let entries = value.map().entries().iter();
            let members =
                entries.map(|(key, value)| Ok((key.text().to_owned(), self::value(value, value_type, budget)?)));
            Json::Object(members.collect::<Result<_>>()?)
        }
        Type::List(item) | Type::Set(item) | Type::Map(item) => {
            array(value.items(), |member| self::value(&member, item, budget))?
        }
        Type::Graph => vertices_and_edges(value.graph(), budget)?,
        Type::Form => value.form().exact(budget)?.into(),
        Type::State(_) | Type::Position => print::source(value, ty, budget)?.into(),
    })
}
