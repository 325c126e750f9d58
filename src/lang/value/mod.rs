//! Types and their values: order, printing, and packing into keys.

pub(crate) mod bitboard;
mod board;
mod graph;

pub(crate) mod order;
pub(crate) mod pack;
mod position;
pub(crate) mod print;
mod types;
mod walk;

use std::sync::Arc;

use smol_str::{SmolStr, ToSmolStr};

pub(crate) use board::{Board, Cell};
pub(crate) use graph::Graph;
pub(crate) use position::{Param, Part, Position, Signature};
pub(crate) use types::{OUTCOME, StateType, Type};

/// An immutable value. Booleans and named states are `Int`s; only the static type tells them apart.
///
/// A list may take any of its three forms. A set takes the first of its four that can hold it, so equal sets have
/// equal forms. The layout is fixed because machine code reads the forms that own no memory.
#[derive(Clone, Debug)]
#[repr(u8)]
pub(crate) enum Value {
    Int(i64),
    /// Every tuple of two `Int`s.
    Pair(i64, i64),
    Range(Range),
    Short(Short),
    /// A set of integers in `0..128`, and every empty set.
    Bits(Mask),
    /// A set of cells in rows `0..16` and columns `0..8`, at bit `8 * row + column`.
    Cells(Mask),
    /// A set of cells whose bounding box has at most 128.
    Board(Board),
    Str(SmolStr),
    Tuple(Arc<[Value]>),
    List(Arc<Vec<Value>>),
    /// Ascending.
    Set(Arc<Vec<Value>>),
    Graph(Graph),
    Position(Position),
}

/// A `u128` that is aligned like a `u64`, which keeps a value at 32 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub(crate) struct Mask([u64; 2]);

impl Mask {
    #[inline(always)]
    pub const fn new(bits: u128) -> Mask {
        Mask([bits as u64, (bits >> 64) as u64])
    }

    #[cfg(jit)]
    #[inline(always)]
    pub fn words(self) -> [u64; 2] {
        self.0
    }

    #[inline(always)]
    pub fn get(self) -> u128 {
        u128::from(self.0[0]) | u128::from(self.0[1]) << 64
    }
}

/// An arithmetic progression whose items all fit an `i64`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Range {
    pub start: i64,
    pub step: i64,
    pub len: i64,
}

impl Range {
    #[inline]
    pub fn at(&self, index: i64) -> i64 {
        self.start.wrapping_add(self.step.wrapping_mul(index))
    }

    pub fn index_of(&self, item: i64) -> Option<i64> {
        let (offset, step) = (i128::from(item) - i128::from(self.start), i128::from(self.step));
        (offset % step == 0 && (0..i128::from(self.len)).contains(&(offset / step))).then(|| (offset / step) as i64)
    }
}

/// A list of a few integers in `0..256`. The bytes past `len` are zero.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(8))]
pub(crate) struct Short {
    pub bytes: [u8; Short::CAPACITY],
    pub len: u8,
}

impl Short {
    pub const CAPACITY: usize = 23;
    const EMPTY: Short = Short { bytes: [0; Short::CAPACITY], len: 0 };

    #[inline]
    pub fn items(&self) -> &[u8] {
        &self.bytes[..usize::from(self.len)]
    }

    /// The bytes and then the length, as little-endian words.
    #[inline(always)]
    pub fn words(&self) -> [u64; 3] {
        let (whole, rest) = self.bytes.as_chunks::<8>();
        let last = [rest[0], rest[1], rest[2], rest[3], rest[4], rest[5], rest[6], self.len];
        [u64::from_le_bytes(whole[0]), u64::from_le_bytes(whole[1]), u64::from_le_bytes(last)]
    }

    #[inline]
    pub fn from_words(words: [u64; 3]) -> Short {
        let (mut short, all) = (Short::EMPTY, [words[0].to_le_bytes(), words[1].to_le_bytes(), words[2].to_le_bytes()]);
        short.bytes.copy_from_slice(&all.as_flattened()[..Short::CAPACITY]);
        Short { len: all[2][7], ..short }
    }

    /// Whether there was room for it.
    #[inline(always)]
    pub fn push(&mut self, item: i64) -> bool {
        let (Ok(item), Some(slot)) = (u8::try_from(item), self.bytes.get_mut(usize::from(self.len))) else {
            return false;
        };
        *slot = item;
        self.len += 1;
        true
    }
}

impl Value {
    pub const EMPTY_LIST: Value = Value::Short(Short::EMPTY);
    pub const EMPTY_SET: Value = Value::Bits(Mask::new(0));

    pub fn bool(truth: bool) -> Value {
        Value::Int(truth.into())
    }

    pub fn str(text: impl AsRef<str>) -> Value {
        Value::Str(SmolStr::new(text))
    }

    pub fn tuple(fields: Vec<Value>) -> Value {
        match fields[..] {
            [Value::Int(a), Value::Int(b)] => Value::Pair(a, b),
            _ => Value::Tuple(fields.into()),
        }
    }

    pub fn list(items: impl IntoIterator<Item = Value>) -> Value {
        let mut items = items.into_iter();
        let mut short = Short::EMPTY;
        while let Some(item) = items.next() {
            if !matches!(item, Value::Int(item) if short.push(item)) {
                let before = short.items().iter().map(|&byte| Value::Int(byte.into()));
                return Value::List(Arc::new(before.chain([item]).chain(items).collect()));
            }
        }
        Value::Short(short)
    }

    pub fn ints(items: impl IntoIterator<Item = i64>) -> Value {
        Value::list(items.into_iter().map(Value::Int))
    }

    /// As [`Value::set_within`], for items that are literals, integers or cells.
    pub fn set(items: impl IntoIterator<Item = Value>) -> Value {
        let Ok(set) = Value::set_within(items, &order::Unmetered);
        set
    }

    /// Adds `item` to a set that is a mask, if it stays one.
    #[inline(always)]
    pub fn try_add(&mut self, item: &Value) -> bool {
        match (&mut *self, item) {
            (Value::Bits(mask), &Value::Int(bit @ 0..128)) => *mask = Mask::new(mask.get() | 1 << bit),
            (Value::Cells(mask), &Value::Pair(row @ 0..16, column @ 0..8)) => {
                *mask = Mask::new(mask.get() | 1 << (8 * row + column));
            }
            (Value::Bits(mask), &Value::Pair(row @ 0..16, column @ 0..8)) if mask.get() == 0 => {
                *self = Value::Cells(Mask::new(1 << (8 * row + column)));
            }
            _ => return false,
        }
        true
    }

    #[inline(always)]
    pub fn int(&self) -> i64 {
        match self {
            Value::Int(value) => *value,
            _ => unreachable!("the checker passed a scalar"),
        }
    }

    #[inline]
    pub fn cell(&self) -> Cell {
        match self {
            Value::Pair(a, b) => (*a, *b),
            _ => unreachable!("the checker passed a pair of integers"),
        }
    }

    pub fn text(&self) -> &str {
        match self {
            Value::Str(text) => text,
            _ => unreachable!("the checker passed a string"),
        }
    }

    pub fn graph(&self) -> &Graph {
        match self {
            Value::Graph(graph) => graph,
            _ => unreachable!("the checker passed a graph"),
        }
    }

    pub fn position(&self) -> &Position {
        match self {
            Value::Position(position) => position,
            _ => unreachable!("the checker passed a position"),
        }
    }

    /// Hands the scalars and the other values inside this one, of type `ty`, to `visit`, with tuples taken apart.
    pub fn flatten(&self, ty: &Type, visit: &mut impl FnMut(&Value)) {
        match ty {
            Type::Tuple(fields) => self.items().zip(fields.iter()).for_each(|(field, ty)| field.flatten(ty, visit)),
            _ => visit(self),
        }
    }

    /// The reverse of [`Value::flatten`].
    pub fn assemble(
        ty: &Type,
        ints: &mut impl Iterator<Item = i64>,
        values: &mut impl Iterator<Item = Value>,
    ) -> Value {
        match ty {
            Type::Tuple(fields) => Value::tuple(fields.iter().map(|ty| Value::assemble(ty, ints, values)).collect()),
            _ if ty.is_scalar() => Value::Int(ints.next().unwrap_or_default()),
            _ => values.next().unwrap_or(Value::EMPTY_LIST),
        }
    }

    /// Whether dropping it does nothing.
    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        use Value::*;
        matches!(self, Int(_) | Pair(..) | Range(_) | Short(_) | Bits(_) | Cells(_) | Board(_))
    }

    pub fn is_set(&self) -> bool {
        matches!(self, Value::Bits(_) | Value::Cells(_) | Value::Board(_) | Value::Set(_))
    }

    /// As [`Value::len`], and exact also for a range that has more items than a `usize` can count.
    #[inline]
    pub fn count(&self) -> i64 {
        if let Value::Range(range) = self { range.len } else { self.len() as i64 }
    }

    /// The number of items of a collection, or of fields of a tuple. It saturates.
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
            Value::Int(_) | Value::Graph(_) | Value::Position(_) => 0,
        }
    }

    /// The item at `cursor`, which starts at 0 and is moved on. In a list or a tuple it is the index.
    #[inline(always)]
    pub fn next(&self, cursor: &mut i64) -> Option<Value> {
        let at = *cursor as usize;
        let next_bit = |bits: u128| {
            let rest = bits.checked_shr(at as u32).filter(|&rest| rest != 0)?;
            Some(at + rest.trailing_zeros() as usize)
        };
        let (item, after) = match self {
            Value::Short(short) => (Value::Int((*short.items().get(at)?).into()), at + 1),
            Value::List(items) | Value::Set(items) => (items.get(at)?.clone(), at + 1),
            Value::Range(range) => (*cursor < range.len).then(|| (Value::Int(range.at(*cursor)), at + 1))?,
            Value::Bits(mask) => next_bit(mask.get()).map(|bit| (Value::Int(bit as i64), bit + 1))?,
            Value::Cells(mask) => next_bit(mask.get()).map(|b| (Value::Pair(b as i64 / 8, b as i64 % 8), b + 1))?,
            Value::Board(board) => next_bit(board.bits()).map(|bit| (board.cell_at(bit as u32).into(), bit + 1))?,
            Value::Str(text) => text[at..].chars().next().map(|c| (Value::Str(c.to_smolstr()), at + c.len_utf8()))?,
            Value::Pair(a, b) => (Value::Int(**[a, b].get(at)?), at + 1),
            Value::Tuple(fields) => (fields.get(at)?.clone(), at + 1),
            Value::Int(_) | Value::Graph(_) | Value::Position(_) => return None,
        };
        *cursor = after as i64;
        Some(item)
    }

    pub fn items(&self) -> impl Iterator<Item = Value> + Clone + '_ {
        let mut cursor = 0;
        std::iter::from_fn(move || self.next(&mut cursor))
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<Value> {
        match self {
            Value::Bits(_) | Value::Cells(_) | Value::Board(_) => self.items().nth(index),
            Value::Str(text) => text.chars().nth(index).map(|c| Value::Str(c.to_smolstr())),
            _ => self.next(&mut i64::try_from(index).ok()?),
        }
    }

    pub fn field(&self, index: usize) -> Value {
        self.get(index).unwrap_or_else(|| unreachable!("the checker counted the fields"))
    }

    /// As [`Value::has`], for a set of integers or cells.
    #[inline]
    pub fn contains(&self, item: &Value) -> bool {
        let Ok(is_there) = self.has(item, &order::Unmetered);
        is_there
    }
}

impl From<Cell> for Value {
    fn from((row, column): Cell) -> Value {
        Value::Pair(row, column)
    }
}

impl From<Graph> for Value {
    fn from(graph: Graph) -> Value {
        Value::Graph(graph)
    }
}
