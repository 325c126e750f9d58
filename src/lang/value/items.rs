//! The items of a value: their number, indexing and iteration.
//!
//! The items of a string are its characters, those of a tuple are its fields, and those of a set or a map ascend. A
//! range may have more items than a `usize` of 32 bits can count, so a length or an index that a user sees goes through
//! [`Value::count`] and [`Value::item_at`], which work in `i64`.

use smol_str::ToSmolStr;

use super::{Map, Value};

/// The entry of a `map` at an `index`, as a tuple. It is kept out of line, since no hot loop walks a map itself.
#[inline(never)]
fn entry(map: &Map, index: usize) -> Option<Value> {
    let (key, value) = map.entries().get(index)?;
    Some(Value::tuple(vec![key.clone(), value.clone()]))
}

impl Value {
    /// The exact number of items.
    #[inline]
    pub fn count(&self) -> i64 {
        if let Value::Range(range) = self { range.len } else { self.len() as i64 }
    }

    /// The number of items, or `usize::MAX` for a range that has more.
    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Value::Short(short) => short.len.into(),
            Value::List(items) | Value::Set(items) => items.len(),
            Value::Range(range) => usize::try_from(range.len).unwrap_or(usize::MAX),
            Value::Bits(mask) | Value::Cells(mask) => mask.get().count_ones() as usize,
            Value::Board(board) => board.bits().count_ones() as usize,
            Value::Str(text) => text.chars().count(),
            Value::Pair(..) => 2,
            Value::Tuple(fields) => fields.len(),
            Value::Map(map) => map.entries().len(),
            Value::Int(_) | Value::Form(_) | Value::Graph(_) | Value::Position(_) => 0,
        }
    }

    /// Returns the item at `cursor`, which starts at 0, and moves the cursor past it.
    ///
    /// The cursor is a byte offset in a string, a bit number in a set that is held as bits, and otherwise the index.
    #[inline(always)]
    pub fn next(&self, cursor: &mut i64) -> Option<Value> {
        // Where `usize` has 64 bits this costs nothing.
        let at = usize::try_from(cursor.cast_unsigned()).unwrap_or(usize::MAX);
        let next_bit = |bits: u128| {
            let rest = bits.checked_shr(at as u32).filter(|&rest| rest != 0)?;
            Some(at as i64 + i64::from(rest.trailing_zeros()))
        };
        let (item, after) = match self {
            Value::Short(short) => (Value::Int((*short.items().get(at)?).into()), *cursor + 1),
            Value::List(items) | Value::Set(items) => (items.get(at)?.clone(), *cursor + 1),
            Value::Range(range) if *cursor < range.len => (Value::Int(range.at(*cursor)), *cursor + 1),
            Value::Bits(mask) => {
                let bit = next_bit(mask.get())?;
                (Value::Int(bit), bit + 1)
            }
            Value::Cells(mask) => {
                let bit = next_bit(mask.get())?;
                (Value::Pair(bit / 8, bit % 8), bit + 1)
            }
            Value::Board(board) => {
                let bit = next_bit(board.bits())?;
                (board.cell_at(bit as u32).into(), bit + 1)
            }
            Value::Str(text) => {
                let character = text[at..].chars().next()?;
                (Value::Str(character.to_smolstr()), *cursor + character.len_utf8() as i64)
            }
            Value::Pair(first, second) => (Value::Int(**[first, second].get(at)?), *cursor + 1),
            Value::Tuple(fields) => (fields.get(at)?.clone(), *cursor + 1),
            Value::Map(map) => (entry(map, at)?, *cursor + 1),
            Value::Range(_) | Value::Int(_) | Value::Form(_) | Value::Graph(_) | Value::Position(_) => return None,
        };
        *cursor = after;
        Some(item)
    }

    pub fn items(&self) -> impl Iterator<Item = Value> + Clone + '_ {
        let mut cursor = 0;
        std::iter::from_fn(move || self.next(&mut cursor))
    }

    /// The item at an `index` that may be any of a user's numbers.
    #[inline]
    pub fn item_at(&self, index: i64) -> Option<Value> {
        if index < 0 {
            return None;
        }
        match self {
            Value::Bits(_) | Value::Cells(_) | Value::Board(_) => self.items().nth(index.try_into().ok()?),
            Value::Str(text) => text.chars().nth(index.try_into().ok()?).map(|c| Value::Str(c.to_smolstr())),
            Value::Pair(..)
            | Value::Tuple(_)
            | Value::Range(_)
            | Value::Short(_)
            | Value::List(_)
            | Value::Set(_)
            | Value::Map(_) => {
                let mut cursor = index;
                self.next(&mut cursor)
            }
            Value::Int(_) | Value::Form(_) | Value::Graph(_) | Value::Position(_) => None,
        }
    }

    /// As [`Value::item_at`], for an index that is known to fit a `usize`.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Value> {
        self.item_at(index.try_into().ok()?)
    }

    pub fn last_item(&self) -> Option<Value> {
        self.item_at(self.count() - 1)
    }

    /// A field of a tuple.
    pub fn field(&self, index: usize) -> Value {
        self.get(index).unwrap_or_else(|| unreachable!("the checker counted the fields"))
    }
}
