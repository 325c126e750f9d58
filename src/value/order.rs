//! The one total order on values of a type, which sets and `sort` use.

use std::cmp::Ordering;

use super::Value;

impl Ord for Value {
    #[inline]
    fn cmp(&self, other: &Value) -> Ordering {
        match (self, other) {
            (Value::Int(a), Value::Int(b)) => a.cmp(b),
            (Value::Pair(a, b), Value::Pair(c, d)) => (a, b).cmp(&(c, d)),
            _ => compare_compound(self, other),
        }
    }
}

fn compare_compound(left: &Value, right: &Value) -> Ordering {
    match (left, right) {
        (Value::Short(a), Value::Short(b)) => a.items().cmp(b.items()),
        (Value::Str(a), Value::Str(b)) => a.cmp(b),
        (Value::Graph(a), Value::Graph(b)) => a.vertices().cmp(b.vertices()).then_with(|| a.edges().cmp(b.edges())),
        (Value::Position(a), Value::Position(b)) => a.cmp(b),
        (Value::List(a), Value::List(b)) | (Value::Set(a), Value::Set(b)) => a.cmp(b),
        (Value::Bits(a), Value::Bits(b)) | (Value::Cells(a), Value::Cells(b)) if a == b => Ordering::Equal,
        // Two progressions that agree on two items agree until one ends.
        (Value::Range(a), Value::Range(b)) => left.items().take(2).cmp(right.items().take(2)).then(a.len.cmp(&b.len)),
        _ => left.items().cmp(right.items()),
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
