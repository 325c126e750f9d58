//! The language's types and values.
//!
//! This file defines [`Value`], and how one is built and taken apart. Its other operations are filed by topic: `items`
//! (length, indexing, iteration), `order` (comparison, membership, sorting), `pack` (bytes for keys), `print` and
//! `walk`. The remaining files each define one type that a value may hold.
//!
//! A `match` that depends on the kind of a value or a type lists every variant, so that the compiler names each place
//! where a new one has to be handled.

pub(crate) mod bitboard;
mod board;
mod board_frame;
mod graph;
mod items;
mod map;
mod mask;
pub(crate) mod order;
pub(crate) mod pack;
mod position;
pub(crate) mod print;
mod range;
mod short;
mod signature;
mod types;
mod walk;

use crate::theory::partizan::Form;
use std::sync::Arc;

use smol_str::SmolStr;

pub(crate) use board::{Board, BoardFrame, Cell};
pub(crate) use graph::Graph;
pub(crate) use map::Map;
pub(crate) use mask::Mask;
pub(crate) use position::{Part, Position};
pub(crate) use range::Range;
pub(crate) use short::Short;
pub(crate) use signature::{Param, Partizan, PlayerNames, Signature};
pub(crate) use types::{OUTCOME, StateType, Type, WINNER};

/// An immutable value. Booleans and named states are `Int`s; only the static type tells them apart.
///
/// A list may be any of `Range`, `Short` and `List`. A set is the first of `Bits`, `Cells`, `Board` and `Set` that can
/// hold it, so equal sets have equal forms. The layout and the order of the variants are fixed, because machine code
/// reads the forms that own no memory, and knows them by their coming first.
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
    /// A set of cells whose bounding box has an area of at most 128.
    Board(Board),
    Str(SmolStr),
    Tuple(Arc<[Value]>),
    List(Arc<Vec<Value>>),
    /// Any other set. Its items ascend.
    Set(Arc<Vec<Value>>),
    Graph(Graph),
    Position(Position),
    Map(Map),
    /// A partizan value.
    Form(Form),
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

    /// The list of the `items`, as a [`Short`] if they fit one.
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

    /// As [`Value::list`], in the least memory, for one of very many lists that are kept. Two different integers are
    /// held as a range, which needs no allocation.
    pub fn compact_list(mut items: Vec<Value>) -> Value {
        let is_byte = |item: &Value| matches!(item, Value::Int(0..256));
        if items.len() <= Short::CAPACITY && items.iter().all(is_byte) {
            return Value::list(items);
        }
        match items[..] {
            [Value::Int(start)] => return Value::Range(Range { start, step: 1, len: 1 }),
            [Value::Int(start), Value::Int(second)]
                if let Some(step @ (-0xffff_ffff..=-1 | 1..=0xffff_ffff)) = second.checked_sub(start) =>
            {
                return Value::Range(Range { start, step, len: 2 });
            }
            _ => items.shrink_to_fit(),
        }
        Value::List(Arc::new(items))
    }

    pub fn ints(items: impl IntoIterator<Item = i64>) -> Value {
        Value::list(items.into_iter().map(Value::Int))
    }

    /// As [`Value::set_within`], with no count of the work. For items that are literals, integers or cells.
    pub fn set(items: impl IntoIterator<Item = Value>) -> Value {
        let Ok(set) = Value::set_within(items, &order::Unmetered);
        set
    }

    /// Adds `item` to a set that is a mask. Returns false, and changes nothing, unless the result is a mask too.
    #[inline(always)]
    pub fn try_add(&mut self, item: &Value) -> bool {
        if let (Value::Bits(mask), &Value::Int(bit @ 0..128)) = (&mut *self, item) {
            *mask = Mask::new(mask.get() | 1 << bit);
            return true;
        }
        let &Value::Pair(row @ 0..16, column @ 0..8) = item else { return false };
        let cell = 1 << (8 * row + column);
        if let Value::Cells(mask) = self {
            *mask = Mask::new(mask.get() | cell);
            return true;
        }
        if matches!(self, Value::Bits(mask) if mask.get() == 0) {
            *self = Value::Cells(Mask::new(cell));
            return true;
        }
        false
    }

    #[inline(always)]
    pub fn int(&self) -> i64 {
        let Value::Int(number) = self else { unreachable!("the checker passed a scalar") };
        *number
    }

    #[inline]
    pub fn cell(&self) -> Cell {
        let Value::Pair(row, column) = self else { unreachable!("the checker passed a pair of integers") };
        (*row, *column)
    }

    /// The items of this list, whatever its form, if they fit a [`Short`].
    #[inline(always)]
    pub fn as_short(&self) -> Option<Short> {
        if let Value::Short(short) = self {
            return Some(*short);
        }
        let mut short = Short::EMPTY;
        self.items().all(|item| matches!(item, Value::Int(item) if short.push(item))).then_some(short)
    }

    pub fn text(&self) -> &str {
        let Value::Str(text) = self else { unreachable!("the checker passed a string") };
        text
    }

    pub fn map(&self) -> &Map {
        let Value::Map(map) = self else { unreachable!("the checker passed a map") };
        map
    }

    pub fn graph(&self) -> &Graph {
        let Value::Graph(graph) = self else { unreachable!("the checker passed a graph") };
        graph
    }

    pub fn form(&self) -> &Form {
        let Value::Form(form) = self else { unreachable!("the checker passed a partizan value") };
        form
    }

    pub fn position(&self) -> &Position {
        let Value::Position(position) = self else { unreachable!("the checker passed a position") };
        position
    }

    /// Takes this value of type `ty` apart as far as it is made of tuples, and visits what is left, in order.
    pub fn flatten(&self, ty: &Type, visit: &mut impl FnMut(&Value)) {
        let Type::Tuple(fields) = ty else { return visit(self) };
        for (field, ty) in self.items().zip(fields.iter()) {
            field.flatten(ty, visit);
        }
    }

    /// The reverse of [`Value::flatten`]. Scalars are taken from `ints`, and everything else from `values`.
    pub fn assemble(
        ty: &Type,
        ints: &mut impl Iterator<Item = i64>,
        values: &mut impl Iterator<Item = Value>,
    ) -> Value {
        if let Type::Tuple(fields) = ty {
            Value::tuple(fields.iter().map(|ty| Value::assemble(ty, ints, values)).collect())
        } else if ty.is_scalar() {
            Value::Int(ints.next().unwrap_or_default())
        } else {
            values.next().unwrap_or(Value::EMPTY_LIST)
        }
    }

    /// Whether this value owns no memory, so that dropping it does nothing.
    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        use Value::*;
        match self {
            Int(_) | Pair(..) | Range(_) | Short(_) | Bits(_) | Cells(_) | Board(_) => true,
            Str(_) | Tuple(_) | List(_) | Set(_) | Map(_) | Form(_) | Graph(_) | Position(_) => false,
        }
    }

    pub fn is_set(&self) -> bool {
        use Value::*;
        match self {
            Bits(_) | Cells(_) | Board(_) | Set(_) => true,
            Int(_) | Pair(..) | Range(_) | Short(_) | Str(_) | Tuple(_) | List(_) | Map(_) | Form(_) | Graph(_)
            | Position(_) => false,
        }
    }
}

impl Default for Value {
    /// What is left in the place of a value that has been taken.
    fn default() -> Value {
        Value::Int(0)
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
