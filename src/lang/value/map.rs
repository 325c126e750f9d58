//! Maps from keys to values.

use std::sync::Arc;

use super::Value;
use super::order::{self, Meter, Place};

/// The entries of a map, by ascending keys with no repeat. So equal maps are held alike.
#[derive(Clone, Debug, Default)]
pub(crate) struct Map(Arc<Vec<(Value, Value)>>);

impl Map {
    /// The map of `entries` whose keys ascend already.
    pub fn of_sorted(entries: Vec<(Value, Value)>) -> Map {
        Map(Arc::new(entries))
    }

    /// The map of a list of `pairs`, in which a repeated key keeps its last value.
    pub fn of_pairs<M: Meter>(pairs: &Value, meter: &M) -> Result<Map, M::Stop> {
        Map::grouped(pairs, meter, |values| values.last().unwrap_or_else(|| unreachable!("a key has a value")))
    }

    /// The map that has for each key among the `pairs` what `combine` makes of its values, in their order.
    pub fn grouped<M: Meter>(
        pairs: &Value,
        meter: &M,
        combine: impl Fn(&mut dyn Iterator<Item = Value>) -> Value,
    ) -> Result<Map, M::Stop> {
        let pair = |index: u32| pairs.field(index as usize);
        let by_key = order_by_key(pairs, meter)?;
        let mut entries = Vec::new();
        let mut rest = &by_key[..];
        while let Some(&first) = rest.first() {
            let key = pair(first).field(0);
            let mut count = 1;
            while count < rest.len() && pair(rest[count]).field(0).compare(&key, meter)?.is_eq() {
                count += 1;
            }
            meter.count(count)?;
            let (same, later) = rest.split_at(count);
            entries.push((key, combine(&mut same.iter().map(|&index| pair(index).field(1)))));
            rest = later;
        }
        entries.shrink_to_fit();
        Ok(Map::of_sorted(entries))
    }

    pub fn entries(&self) -> &[(Value, Value)] {
        &self.0
    }

    /// What tells this map from an equal one that is held elsewhere.
    pub(super) fn address(&self) -> *const () {
        Arc::as_ptr(&self.0).cast()
    }

    /// The place of `key` among the entries.
    pub fn find<M: Meter>(&self, key: &Value, meter: &M) -> Result<Place, M::Stop> {
        order::search_by(&self.0, |(there, _)| there.compare(key, meter))
    }
}

/// The indexes of the `pairs` in the order of their keys, and ascending among equal keys. No list has more items than a
/// `u32` counts.
fn order_by_key<M: Meter>(pairs: &Value, meter: &M) -> Result<Vec<u32>, M::Stop> {
    let keys = pairs.items().map(|pair| pair.field(0)).zip(0..);
    // The edges of a large graph have numbers for keys, which sort in a fraction of the time and memory.
    if matches!(keys.clone().next(), Some((Value::Int(_), _))) {
        let mut numbered: Vec<(i64, u32)> = keys.map(|(key, index)| (key.int(), index)).collect();
        order::sort_by(&mut numbered, meter, &|_| true, &|a, b| Ok(a.cmp(b)))?;
        return Ok(numbered.into_iter().map(|(_, index)| index).collect());
    }
    let mut numbered: Vec<(Value, u32)> = keys.collect();
    let compare =
        |(a, first): &(Value, u32), (b, second): &(Value, u32)| Ok(a.compare(b, meter)?.then(first.cmp(second)));
    order::sort_by(&mut numbered, meter, &|(key, _)| order::is_quick_to_compare(key), &compare)?;
    Ok(numbered.into_iter().map(|(_, index)| index).collect())
}
