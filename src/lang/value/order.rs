//! The one total order on the values of a type, and what rests on it: membership, sorting and the building of sets.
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
/// Strings of up to this many bytes compare about as fast as plain values.
const SHORT_STRING: usize = 256;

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

/// A meter that never stops the work, for values whose size has been paid for already.
pub(super) struct Unmetered;

impl Meter for Unmetered {
    type Stop = Infallible;

    #[inline(always)]
    fn count(&self, _: usize) -> Result<(), Infallible> {
        Ok(())
    }
}

impl Value {
    /// Compares two values of one type. Tuples, lists and sets are ordered lexicographically, by their items.
    #[inline]
    pub fn compare<M: Meter>(&self, other: &Value, meter: &M) -> Result<Ordering, M::Stop> {
        if let (Value::Int(a), Value::Int(b)) = (self, other) {
            return Ok(a.cmp(b));
        }
        if let (Value::Pair(a, b), Value::Pair(c, d)) = (self, other) {
            return Ok((a, b).cmp(&(c, d)));
        }
        compare_compound(self, other, meter)
    }

    /// Whether `item` is in this collection; between strings, whether it is a substring.
    #[inline]
    pub fn has<M: Meter>(&self, item: &Value, meter: &M) -> Result<bool, M::Stop> {
        Ok(match self {
            Value::Bits(mask) => matches!(*item, Value::Int(bit @ 0..128) if mask.get() >> bit & 1 == 1),
            Value::Cells(mask) => {
                matches!(*item, Value::Pair(row @ 0..16, column @ 0..8) if mask.get() >> (8 * row + column) & 1 == 1)
            }
            Value::Board(board) => board.contains(item.cell()),
            Value::Set(items) => binary_search(items, item, meter)?.is_some(),
            Value::Range(range) => range.index_of(item.int()).is_some(),
            Value::Str(text) => {
                meter.count(text.len() / 8)?;
                text.contains(item.text())
            }
            Value::List(items) => index_of(items, item, meter)?.is_some(),
            Value::Short(_) | Value::Pair(..) | Value::Tuple(_) => self.items().any(|other| other == *item),
            Value::Int(_) | Value::Map(_) | Value::Form(_) | Value::Graph(_) | Value::Position(_) => false,
        })
    }

    /// As [`Value::has`], with no count of the work. For a set of integers or cells.
    #[inline]
    pub fn contains(&self, item: &Value) -> bool {
        let Ok(is_there) = self.has(item, &Unmetered);
        is_there
    }

    /// The set of the `items`, in the first form that can hold it. Sorting them is counted on the `meter`.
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

/// Two values of one form are compared in the way that suits it. Values of different forms are compared item by item.
fn compare_compound<M: Meter>(left: &Value, right: &Value, meter: &M) -> Result<Ordering, M::Stop> {
    match left {
        Value::Short(a) => {
            if let Value::Short(b) = right {
                return Ok(a.items().cmp(b.items()));
            }
        }
        Value::Str(a) => {
            if let Value::Str(b) = right {
                meter.count(a.len().min(b.len()) / 32)?;
                return Ok(a.cmp(b));
            }
        }
        Value::Graph(a) => {
            if let Value::Graph(b) = right {
                meter.count(a.size().min(b.size()))?;
                return Ok(a.vertices().cmp(b.vertices()).then_with(|| a.edges().cmp(b.edges())));
            }
        }
        Value::Position(a) => {
            if let Value::Position(b) = right {
                return compare_lists(a.parts(), b.parts(), meter, compare_parts);
            }
        }
        Value::Form(a) => {
            if let Value::Form(b) = right {
                meter.count(a.size().min(b.size()))?;
                return Ok(a.cmp(b));
            }
        }
        Value::List(a) | Value::Set(a) => {
            if let Value::List(b) | Value::Set(b) = right {
                return compare_lists(a, b, meter, Value::compare);
            }
        }
        Value::Map(a) => {
            if let Value::Map(b) = right {
                return compare_lists(a.entries(), b.entries(), meter, compare_entries);
            }
        }
        Value::Tuple(a) => {
            if let Value::Tuple(b) = right {
                return compare_lists(a, b, meter, Value::compare);
            }
        }
        Value::Bits(a) => {
            if matches!(right, Value::Bits(b) if a == b) {
                return Ok(Ordering::Equal);
            }
        }
        Value::Cells(a) => {
            if matches!(right, Value::Cells(b) if a == b) {
                return Ok(Ordering::Equal);
            }
        }
        Value::Range(a) => {
            if let Value::Range(b) = right {
                // Two progressions that agree on two items agree until one ends.
                return Ok(left.items().take(2).cmp(right.items().take(2)).then(a.len.cmp(&b.len)));
            }
        }
        Value::Int(_) | Value::Pair(..) | Value::Board(_) => {}
    }
    // Here the items are integers or cells, unless one side is empty, so comparing two of them needs no meter.
    meter.count(left.len().min(right.len()))?;
    Ok(left.items().cmp(right.items()))
}

fn compare_entries<M: Meter>(left: &(Value, Value), right: &(Value, Value), meter: &M) -> Result<Ordering, M::Stop> {
    match left.0.compare(&right.0, meter)? {
        Ordering::Equal => left.1.compare(&right.1, meter),
        unequal => Ok(unequal),
    }
}

/// The order of [`Part`]'s `Ord`, with the work counted.
fn compare_parts<M: Meter>(left: &Part, right: &Part, meter: &M) -> Result<Ordering, M::Stop> {
    match left.game.id.cmp(&right.game.id) {
        Ordering::Equal => compare_lists(&left.args, &right.args, meter, Value::compare),
        unequal => Ok(unequal),
    }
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
            meter.count(index % COMPARED_AT_ONCE)?;
            return Ok(order);
        }
        if (index + 1) % COMPARED_AT_ONCE == 0 {
            meter.count(COMPARED_AT_ONCE)?;
        }
    }
    meter.count(1 + left.len().min(right.len()) % COMPARED_AT_ONCE)?;
    Ok(left.len().cmp(&right.len()))
}

/// The first index of `wanted` among the `items`.
pub(crate) fn index_of<M: Meter>(items: &[Value], wanted: &Value, meter: &M) -> Result<Option<usize>, M::Stop> {
    meter.count(items.len())?;
    for (index, item) in items.iter().enumerate() {
        if item.compare(wanted, meter)?.is_eq() {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

/// The index of `wanted` among the ascending `items`.
pub(crate) fn binary_search<M: Meter>(items: &[Value], wanted: &Value, meter: &M) -> Result<Option<usize>, M::Stop> {
    search_by(items, |item| item.compare(wanted, meter)).map(|place| place.is_there.then_some(place.index))
}

/// Where an item is, or would be, in an ascending list.
pub(crate) struct Place {
    /// How many items are less.
    pub index: usize,
    pub is_there: bool,
}

/// The place among the ascending `items` of what they `compare` with.
#[inline]
pub(super) fn search_by<T, Stop>(items: &[T], compare: impl Fn(&T) -> Result<Ordering, Stop>) -> Result<Place, Stop> {
    let mut low = 0;
    let mut high = items.len();
    while low < high {
        let middle = low + (high - low) / 2;
        match compare(&items[middle])? {
            Ordering::Equal => return Ok(Place { index: middle, is_there: true }),
            Ordering::Less => low = middle + 1,
            Ordering::Greater => high = middle,
        }
    }
    Ok(Place { index: low, is_there: false })
}

/// Sorts the `items` by a merge sort that the meter can stop. If it does, the items are of no further use.
pub(crate) fn sort<M: Meter>(items: &mut [Value], meter: &M) -> Result<(), M::Stop> {
    sort_by(items, meter, &is_quick_to_compare, &|a, b| a.compare(b, meter))
}

/// As [`sort`], for any items. `compare` is their own order with its work counted, which is needless among items that
/// are all `quick`.
pub(super) fn sort_by<T: Ord + Default, M: Meter>(
    items: &mut [T],
    meter: &M,
    quick: &impl Fn(&T) -> bool,
    compare: &impl Fn(&T, &T) -> Result<Ordering, M::Stop>,
) -> Result<(), M::Stop> {
    if items.len() < 2 {
        return Ok(());
    }
    if items.len() <= SORTED_AT_ONCE && items.iter().all(quick) {
        items.sort();
        return meter.count(items.len());
    }
    let middle = items.len() / 2;
    sort_by(&mut items[..middle], meter, quick, compare)?;
    sort_by(&mut items[middle..], meter, quick, compare)?;
    meter.count(items.len())?;
    if compare(&items[middle - 1], &items[middle])?.is_gt() {
        merge(items, middle, meter, compare)?;
    }
    Ok(())
}

pub(super) fn is_quick_to_compare(value: &Value) -> bool {
    value.is_plain() || matches!(value, Value::Str(text) if text.len() <= SHORT_STRING)
}

/// Merges the ascending runs before and from `middle`.
fn merge<T: Default, M: Meter>(
    items: &mut [T],
    middle: usize,
    meter: &M,
    compare: &impl Fn(&T, &T) -> Result<Ordering, M::Stop>,
) -> Result<(), M::Stop> {
    let lower: Vec<T> = items[..middle].iter_mut().map(std::mem::take).collect();
    // The places from `free` up to `upper` are vacant: one for each item of the lower run that is still to come.
    let mut free = 0;
    let mut upper = middle;
    for item in lower {
        while upper < items.len() && compare(&items[upper], &item)?.is_lt() {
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
