//! The one total order on values of a type, which sets and `sort` use.
//!
//! Lists share their items, so `[[0] * 100000] * 100000` takes little memory and very long to walk. Whatever compares a
//! user's values therefore counts its work on a [`Meter`].

use std::cmp::Ordering;
use std::convert::Infallible;
use std::sync::Arc;

use super::{Board, Part, Value};
use crate::base::{Budget, Diagnostic};

/// The standard library sorts this many plain items in a few milliseconds, and cannot be stopped on its way.
const SORTED_AT_ONCE: usize = 1 << 16;
/// Items are compared this many at a time between two counts of the work.
const COMPARED_AT_ONCE: usize = 1 << 12;

/// Counts work, and may stop it.
pub(crate) trait Meter {
    type Stop;

    fn count(&self, work: usize) -> Result<(), Self::Stop>;
}

impl Meter for Budget {
    type Stop = Diagnostic;

    #[inline(always)]
    fn count(&self, work: usize) -> Result<(), Diagnostic> {
        self.tick(work)
    }
}

/// For values whose size has been paid for already.
pub(super) struct Unmetered;

impl Meter for Unmetered {
    type Stop = Infallible;

    #[inline(always)]
    fn count(&self, _: usize) -> Result<(), Infallible> {
        Ok(())
    }
}

impl Value {
    #[inline]
    pub fn compare<M: Meter>(&self, other: &Value, meter: &M) -> Result<Ordering, M::Stop> {
        match (self, other) {
            (Value::Int(a), Value::Int(b)) => Ok(a.cmp(b)),
            (Value::Pair(a, b), Value::Pair(c, d)) => Ok((a, b).cmp(&(c, d))),
            _ => compare_compound(self, other, meter),
        }
    }

    /// Membership; between strings, whether `item` is a substring.
    #[inline]
    pub fn has<M: Meter>(&self, item: &Value, meter: &M) -> Result<bool, M::Stop> {
        Ok(match (self, item) {
            (Value::Bits(mask), &Value::Int(bit @ 0..128)) => mask.get() >> bit & 1 == 1,
            (Value::Cells(mask), &Value::Pair(row @ 0..16, column @ 0..8)) => mask.get() >> (8 * row + column) & 1 == 1,
            (Value::Bits(_) | Value::Cells(_), _) => false,
            (Value::Board(board), _) => board.contains(item.cell()),
            (Value::Set(items), _) => search(items, item, meter)?,
            (Value::Range(range), _) => range.index_of(item.int()).is_some(),
            (Value::Str(text), _) => {
                meter.count(text.len() / 8)?;
                text.contains(item.text())
            }
            (Value::List(items), _) => position(items, item, meter)?.is_some(),
            _ => self.items().any(|other| other == *item),
        })
    }

    /// The set of the `items`.
    pub fn set_within<M: Meter>(items: impl IntoIterator<Item = Value>, meter: &M) -> Result<Value, M::Stop> {
        let mut items = items.into_iter();
        let mut small = Value::EMPTY_SET;
        while let Some(item) = items.next() {
            if !small.try_add(&item) {
                let mut all: Vec<Value> = small.items().chain([item]).chain(items).collect();
                sort_distinct(&mut all, meter)?;
                return Ok(Board::around(&all).map_or_else(|| Value::Set(Arc::new(all)), Board::into_value));
            }
        }
        Ok(small)
    }
}

fn compare_compound<M: Meter>(left: &Value, right: &Value, meter: &M) -> Result<Ordering, M::Stop> {
    Ok(match (left, right) {
        (Value::Short(a), Value::Short(b)) => a.items().cmp(b.items()),
        (Value::Str(a), Value::Str(b)) => {
            meter.count(a.len().min(b.len()) / 32)?;
            a.cmp(b)
        }
        (Value::Graph(a), Value::Graph(b)) => {
            meter.count(a.size().min(b.size()))?;
            a.vertices().cmp(b.vertices()).then_with(|| a.edges().cmp(b.edges()))
        }
        (Value::Position(a), Value::Position(b)) => compare_lists(a.parts(), b.parts(), meter, Part::compare)?,
        (Value::List(a), Value::List(b)) | (Value::Set(a), Value::Set(b)) => {
            compare_lists(a, b, meter, Value::compare)?
        }
        (Value::Tuple(a), Value::Tuple(b)) => compare_lists(a, b, meter, Value::compare)?,
        (Value::Bits(a), Value::Bits(b)) | (Value::Cells(a), Value::Cells(b)) if a == b => Ordering::Equal,
        // Two progressions that agree on two items agree until one ends.
        (Value::Range(a), Value::Range(b)) => left.items().take(2).cmp(right.items().take(2)).then(a.len.cmp(&b.len)),
        // Values in different forms hold only integers or cells, unless one is empty.
        _ => {
            meter.count(left.len().min(right.len()))?;
            left.items().cmp(right.items())
        }
    })
}

/// The lexicographic order.
fn compare_lists<T, M: Meter>(
    left: &[T],
    right: &[T],
    meter: &M,
    compare: impl Fn(&T, &T, &M) -> Result<Ordering, M::Stop>,
) -> Result<Ordering, M::Stop> {
    if std::ptr::eq(left, right) {
        return Ok(Ordering::Equal);
    }
    for (index, (a, b)) in left.iter().zip(right).enumerate() {
        let order = compare(a, b, meter)?;
        if order.is_ne() {
            return meter.count(index % COMPARED_AT_ONCE).map(|()| order);
        }
        if (index + 1) % COMPARED_AT_ONCE == 0 {
            meter.count(COMPARED_AT_ONCE)?;
        }
    }
    meter.count(1 + left.len().min(right.len()) % COMPARED_AT_ONCE)?;
    Ok(left.len().cmp(&right.len()))
}

/// The first index of `wanted` among the `items`.
pub(crate) fn position<M: Meter>(items: &[Value], wanted: &Value, meter: &M) -> Result<Option<usize>, M::Stop> {
    meter.count(items.len())?;
    for (index, item) in items.iter().enumerate() {
        if item.compare(wanted, meter)?.is_eq() {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

/// Whether `wanted` is among the ascending `items`.
fn search<M: Meter>(mut items: &[Value], wanted: &Value, meter: &M) -> Result<bool, M::Stop> {
    while let Some(middle) = items.get(items.len() / 2) {
        items = match middle.compare(wanted, meter)? {
            Ordering::Equal => return Ok(true),
            Ordering::Less => &items[items.len() / 2 + 1..],
            Ordering::Greater => &items[..items.len() / 2],
        };
    }
    Ok(false)
}

/// Sorts the `items`. If the meter stops that, they are of no further use.
pub(crate) fn sort<M: Meter>(items: &mut [Value], meter: &M) -> Result<(), M::Stop> {
    if items.len() < 2 {
        return Ok(());
    }
    if items.len() <= SORTED_AT_ONCE && items.iter().all(is_quick_to_compare) {
        items.sort();
        return meter.count(items.len());
    }
    let middle = items.len() / 2;
    sort(&mut items[..middle], meter)?;
    sort(&mut items[middle..], meter)?;
    meter.count(items.len())?;
    if items[middle - 1].compare(&items[middle], meter)?.is_gt() {
        merge(items, middle, meter)?;
    }
    Ok(())
}

fn is_quick_to_compare(value: &Value) -> bool {
    value.is_plain() || matches!(value, Value::Str(text) if text.len() <= 256)
}

/// Merges the ascending runs before and from `middle`.
fn merge<M: Meter>(items: &mut [Value], middle: usize, meter: &M) -> Result<(), M::Stop> {
    let taken = |item: &mut Value| std::mem::replace(item, Value::Int(0));
    let lower: Vec<Value> = items[..middle].iter_mut().map(taken).collect();
    let (mut free, mut upper) = (0, middle);
    for item in lower {
        while upper < items.len() && items[upper].compare(&item, meter)?.is_lt() {
            items.swap(free, upper);
            free += 1;
            upper += 1;
        }
        items[free] = item;
        free += 1;
        meter.count(1)?;
    }
    Ok(())
}

/// Sorts the `items` and drops their repeats.
pub(crate) fn sort_distinct<M: Meter>(items: &mut Vec<Value>, meter: &M) -> Result<(), M::Stop> {
    sort(items, meter)?;
    let mut kept = 0;
    for index in 0..items.len() {
        if kept == 0 || items[kept - 1].compare(&items[index], meter)?.is_ne() {
            items.swap(kept, index);
            kept += 1;
        }
    }
    items.truncate(kept);
    Ok(())
}

impl Part {
    fn compare<M: Meter>(&self, other: &Part, meter: &M) -> Result<Ordering, M::Stop> {
        match self.game.id.cmp(&other.game.id) {
            Ordering::Equal => compare_lists(&self.args, &other.args, meter, Value::compare),
            unequal => Ok(unequal),
        }
    }
}

impl Ord for Value {
    #[inline]
    fn cmp(&self, other: &Value) -> Ordering {
        let Ok(order) = self.compare(other, &Unmetered);
        order
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Value) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Value) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Value {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_merge_sort_agrees_with_the_standard_one() {
        for count in (0..40).chain([1_000, 3 * SORTED_AT_ONCE + 7]) {
            let numbers = (0..count as i64).map(|index| index * index * 7_919 % 1_009 - 300);
            let mut expected: Vec<i64> = numbers.clone().collect();
            expected.sort_unstable();
            expected.dedup();
            let wrappers: [fn(i64) -> Value; 2] = [Value::Int, |number| Value::ints([-1, number])];
            for wrap in wrappers {
                let mut items: Vec<Value> = numbers.clone().map(wrap).collect();
                let Ok(()) = sort_distinct(&mut items, &Unmetered);
                assert_eq!(items, expected.iter().copied().map(wrap).collect::<Vec<_>>());
            }
        }
    }
}
