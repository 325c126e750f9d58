//! The operations on maps.

use super::{VALUE_BYTES, room_for};
use crate::base::{Budget, Diagnostic, Result};
use crate::lang::builtin::MapOp;
use crate::lang::value::order::Place;
use crate::lang::value::{Map, Type, Value, print};

/// The characters of a key that an error quotes.
const QUOTED_WIDTH: usize = 60;

pub(super) fn apply(op: MapOp, args: &[&Value], budget: &Budget) -> Result<Value> {
    // The first argument is a map, or the pairs of one.
    let of = args[0];
    let reserve_per_entry = |values: usize| budget.reserve_items(of.len() as u128, values * VALUE_BYTES);
    Ok(match op {
        MapOp::New => {
            reserve_per_entry(2)?;
            Value::Map(Map::of_pairs(of, budget)?)
        }
        MapOp::Group => {
            reserve_per_entry(2)?;
            // The items of a set have no index that is quick to reach.
            let pairs = if of.is_set() { Value::list(of.items()) } else { of.clone() };
            Value::Map(Map::grouped(&pairs, budget, |values| Value::compact_list(values.collect()))?)
        }
        MapOp::Entries => {
            reserve_per_entry(3)?;
            Value::list(of.items())
        }
        MapOp::Len => Value::Int(of.count()),
        MapOp::Has => Value::bool(value_of(of.map(), args[1], budget)?.is_some()),
        MapOp::Get => value_of(of.map(), args[1], budget)?.unwrap_or(args[2]).clone(),
        MapOp::Put => {
            room_for(2 * of.len(), budget)?;
            let entries = of.map().entries();
            let Place { index, is_there } = of.map().find(args[1], budget)?;
            let after = index + usize::from(is_there);
            Value::Map(Map::of_sorted(
                [&entries[..index], &[(args[1].clone(), args[2].clone())], &entries[after..]].concat(),
            ))
        }
        MapOp::Without => {
            reserve_per_entry(2)?;
            let mut kept = Vec::new();
            for entry @ (key, _) in of.map().entries() {
                if !args[1].has(key, budget)? {
                    kept.push(entry.clone());
                }
            }
            Value::Map(Map::of_sorted(kept))
        }
        MapOp::Keys => {
            reserve_per_entry(1)?;
            Value::set_within(of.map().entries().iter().map(|(key, _)| key.clone()), budget)?
        }
        MapOp::Values => {
            reserve_per_entry(1)?;
            Value::list(of.map().entries().iter().map(|(_, value)| value.clone()))
        }
    })
}

fn value_of<'a>(map: &'a Map, key: &Value, budget: &Budget) -> Result<Option<&'a Value>> {
    let Place { index, is_there } = map.find(key, budget)?;
    Ok(is_there.then(|| &map.entries()[index].1))
}

/// `map[key]`.
pub(super) fn lookup(map: &Map, key: &Value, key_type: &Type, budget: &Budget) -> Result<Value> {
    value_of(map, key, budget)?.cloned().ok_or_else(|| {
        Diagnostic::runtime(format!("the map has no key {}", print::brief(key, key_type, QUOTED_WIDTH)))
            .help("write `get(m, k, default)`, or test with `k in m`")
    })
}
