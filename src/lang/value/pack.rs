//! Values as bytes, for keys. Two values of one type are equal exactly when their bytes are.
//!
//! The bytes do not record the type, so unpacking has to be told it. A *size* is an unsigned LEB128 number, and an
//! *int* is a size in zigzag code (0, -1, 1, -2, …).
//!
//! | Value | Bytes |
//! |---|---|
//! | scalar | int |
//! | string | its length in bytes, and the UTF-8 |
//! | tuple | the fields |
//! | set: a mask with its top bit clear | the size `2 * mask + 1` |
//! | set: a [`Board`] | 0, three ints for the frame, and the bits as a size |
//! | any other set | the size `2 * length`, and the items |
//! | long list of scalars | the length, and then the step and start of a progression, or else 0 and the items |
//! | any other list, or a map | the length, and the items |
//! | graph held as bits | 0, and what [`Graph::pack_bits`] writes |
//! | any other graph | the set of vertices, the number of edges, and their ends |
//! | partizan value | its exact text, as a string |
//! | position | the number of parts, and each one's game and arguments |

use std::sync::Arc;

use super::{Board, Graph, Map, Mask, Part, Position, Range, Signature, Type, Value};
use crate::base::{Budget, DefId, Result};
use crate::theory::partizan;

/// A list of this many scalars says whether it is a progression, so that a huge range is never walked.
const LONG_LIST: i64 = 32;
/// In a byte of a size, the bit that says that another byte follows.
const CONTINUES: u8 = 0x80;
/// Fewer bytes than this are unpacked without reserving memory for them.
const FEW_BYTES: usize = 1 << 20;

pub(crate) fn pack_size(mut number: u128, out: &mut Vec<u8>) {
    while number >= CONTINUES.into() {
        out.push(number as u8 | CONTINUES);
        number >>= 7;
    }
    out.push(number as u8);
}

/// Numbers 0, -1, 1, -2, … as 0, 1, 2, 3, …. The result is to be read as unsigned.
#[inline(always)]
pub(crate) fn zigzag(number: i64) -> i64 {
    number << 1 ^ number >> 63
}

#[inline(always)]
pub(crate) fn unzigzag(code: i64) -> i64 {
    (code.cast_unsigned() >> 1).cast_signed() ^ -(code & 1)
}

fn pack_int(number: i64, out: &mut Vec<u8>) {
    pack_size(zigzag(number).cast_unsigned().into(), out);
}

/// Appends the bytes of `value`, of type `ty`, to `out`.
pub(crate) fn pack(value: &Value, ty: &Type, out: &mut Vec<u8>, budget: &Budget) -> Result<()> {
    match value {
        Value::Int(number) => pack_int(*number, out),
        Value::Str(text) => {
            budget.reserve(text.len())?;
            pack_size(text.len() as u128, out);
            out.extend_from_slice(text.as_bytes());
        }
        Value::Bits(mask) | Value::Cells(mask) if mask.get() >> 127 == 0 => pack_size(mask.get() << 1 | 1, out),
        Value::Board(board) => {
            // An empty set is a mask, so no other set starts with 0.
            out.push(0);
            for number in board.frame_numbers() {
                pack_int(number, out);
            }
            pack_size(board.bits(), out);
        }
        Value::Graph(graph) => pack_graph(graph, out, budget)?,
        Value::Form(form) => pack(&Value::str(form.exact(budget)?), &Type::Str, out, budget)?,
        Value::Position(position) => pack_position(position, out, budget)?,
        Value::Pair(..)
        | Value::Tuple(_)
        | Value::Range(_)
        | Value::Short(_)
        | Value::List(_)
        | Value::Bits(_)
        | Value::Cells(_)
        | Value::Set(_)
        | Value::Map(_) => pack_compound(value, ty, out, budget)?,
    }
    Ok(())
}

/// Packs a tuple or a collection by its items, so that the bytes do not depend on the form that it is held in.
#[inline]
fn pack_compound(value: &Value, ty: &Type, out: &mut Vec<u8>, budget: &Budget) -> Result<()> {
    match ty {
        Type::Tuple(fields) => {
            value.items().zip(fields.iter()).try_for_each(|(field, ty)| pack(&field, ty, out, budget))
        }
        Type::Set(item) => {
            pack_size((value.len() as u128) << 1, out);
            pack_items(value, item, out, budget)
        }
        Type::List(item) => pack_list(value, item, out, budget),
        Type::Map(entry) => {
            pack_size(value.len() as u128, out);
            pack_items(value, entry, out, budget)
        }
        Type::Int
        | Type::Nat
        | Type::Form
        | Type::Bool
        | Type::State(_)
        | Type::Hole
        | Type::Str
        | Type::Graph
        | Type::Position => {
            unreachable!("the checker passed a tuple, a list or a set")
        }
    }
}

#[inline]
fn pack_list(list: &Value, item: &Type, out: &mut Vec<u8>, budget: &Budget) -> Result<()> {
    let len = list.count();
    pack_size(len as u128, out);
    if len >= LONG_LIST && item.is_scalar() {
        if let Some(progression) = as_progression(list) {
            pack_int(progression.step, out);
            pack_int(progression.start, out);
            let items_walked = if let Value::Range(_) = list { 0 } else { list.len() };
            return budget.tick(items_walked / 4);
        }
        pack_int(0, out);
    }
    pack_items(list, item, out, budget)
}

/// The range that equals a `list` of two or more integers, if there is one.
fn as_progression(list: &Value) -> Option<Range> {
    if let Value::Range(range) = list {
        return Some(*range);
    }
    let start = list.get(0)?.int();
    let step = list.get(1)?.int().checked_sub(start)?;
    let mut neighbours = list.items().zip(list.items().skip(1));
    let is_progression = step != 0 && neighbours.all(|(a, b)| a.int().checked_add(step) == Some(b.int()));
    is_progression.then(|| Range { start, step, len: list.count() })
}

/// Shared items are packed once for each use, so the bytes may far outgrow the value. They are counted as they come.
fn pack_items(collection: &Value, item: &Type, out: &mut Vec<u8>, budget: &Budget) -> Result<()> {
    budget.tick(1 + collection.len() / 4)?;
    collection.items().try_for_each(|member| pack(&member, item, out, budget))
}

fn pack_graph(graph: &Graph, out: &mut Vec<u8>, budget: &Budget) -> Result<()> {
    if graph.is_bits() {
        out.push(0);
        graph.pack_bits(out);
        return Ok(());
    }
    budget.tick(graph.size() / 4)?;
    // A set of integers never starts with 0, so the two forms of a graph cannot be confused.
    pack(&graph.vertex_set(), &Type::set(Type::Int), out, budget)?;
    pack_size(graph.edges().count() as u128, out);
    for (u, v) in graph.edges() {
        pack_int(u, out);
        pack_int(v, out);
    }
    Ok(())
}

pub(crate) fn pack_position(position: &Position, out: &mut Vec<u8>, budget: &Budget) -> Result<()> {
    pack_size(position.parts().len() as u128, out);
    position.parts().iter().try_for_each(|part| pack_part(part, out, budget))
}

pub(crate) fn pack_part(part: &Part, out: &mut Vec<u8>, budget: &Budget) -> Result<()> {
    budget.tick(4)?;
    pack_size(part.game.id.index() as u128, out);
    part.args.iter().zip(&part.game.params).try_for_each(|(arg, param)| pack(arg, &param.ty, out, budget))
}

/// Reserves the memory to unpack `bytes` later. Nothing is shared then, and each byte may become a whole value.
pub(crate) fn room_to_unpack(bytes: &[u8], budget: &Budget) -> Result<()> {
    if bytes.len() < FEW_BYTES { Ok(()) } else { budget.reserve(bytes.len().saturating_mul(size_of::<Value>())) }
}

impl Position {
    /// Bytes that are equal exactly for positions that are spelled alike.
    pub fn packed(&self, budget: &Budget) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        pack_position(self, &mut bytes, budget)?;
        Ok(bytes)
    }
}

/// Reads back what [`pack`] wrote.
pub(crate) struct Unpacker<'a> {
    /// The bytes that are still to be read.
    pub bytes: &'a [u8],
    /// Looks up the game of a part.
    pub games: &'a dyn Fn(DefId) -> Arc<Signature>,
}

impl Unpacker<'_> {
    pub fn size(&mut self) -> u128 {
        let length = self.bytes.iter().take_while(|&&byte| byte >= CONTINUES).count() + 1;
        let (digits, rest) = self.bytes.split_at(length);
        self.bytes = rest;
        digits.iter().rev().fold(0, |number, &digit| number << 7 | u128::from(digit & !CONTINUES))
    }

    fn int(&mut self) -> i64 {
        unzigzag(self.size() as i64)
    }

    fn values(&mut self, count: usize, ty: &Type) -> Result<Vec<Value>> {
        (0..count).map(|_| self.value(ty)).collect()
    }

    pub fn value(&mut self, ty: &Type) -> Result<Value> {
        Ok(match ty {
            Type::Str => {
                let len = self.size() as usize;
                let (text, rest) = self.bytes.split_at(len);
                self.bytes = rest;
                Value::str(String::from_utf8_lossy(text))
            }
            Type::Tuple(fields) => Value::tuple(fields.iter().map(|ty| self.value(ty)).collect::<Result<_>>()?),
            Type::Set(item) => self.set(item)?,
            Type::List(item) => self.list(item)?,
            Type::Map(entry) => {
                let entries = (0..self.size())
                    .map(|_| Ok((self.value(&entry.children()[0])?, self.value(&entry.children()[1])?)));
                Value::Map(Map::of_sorted(entries.collect::<Result<_>>()?))
            }
            Type::Graph => self.graph()?.into(),
            Type::Form => Value::Form(partizan::read(self.value(&Type::Str)?.text(), &Budget::unlimited())?),
            Type::Position => Value::Position((0..self.size()).map(|_| self.part()).collect::<Result<Position>>()?),
            Type::Int | Type::Nat | Type::Bool | Type::State(_) | Type::Hole => Value::Int(self.int()),
        })
    }

    fn set(&mut self, item: &Type) -> Result<Value> {
        let head = self.size();
        if head == 0 {
            let frame = [self.int(), self.int(), self.int()];
            return Ok(Value::Board(Board::from_frame_numbers(frame, self.size())));
        }
        if head & 1 == 0 {
            return Ok(Value::set(self.values((head >> 1) as usize, item)?));
        }
        let bits = head >> 1;
        Ok(if bits == 0 || item.is_scalar() { Value::Bits(Mask::new(bits)) } else { Value::Cells(Mask::new(bits)) })
    }

    fn list(&mut self, item: &Type) -> Result<Value> {
        let len = self.size() as i64;
        if len >= LONG_LIST && item.is_scalar() {
            let step = self.int();
            if step != 0 {
                return Ok(Value::Range(Range { start: self.int(), step, len }));
            }
        }
        // Each item was in memory when it was packed, so their number fits a `usize`.
        let len = len as usize;
        if item.is_scalar() {
            return Ok(Value::ints((0..len).map(|_| self.int())));
        }
        Ok(Value::list(self.values(len, item)?))
    }

    fn graph(&mut self) -> Result<Graph> {
        if self.bytes[0] == 0 {
            self.bytes = &self.bytes[1..];
            return Ok(Graph::unpack_bits(&mut self.bytes));
        }
        let vertices = self.set(&Type::Int)?;
        let edges = (0..self.size()).map(|_| (self.int(), self.int()));
        Ok(Graph::new(vertices.items().map(|vertex| vertex.int()), edges))
    }

    pub fn part(&mut self) -> Result<Part> {
        let id = DefId::new(self.size() as usize);
        let game = (self.games)(id);
        let args: Vec<Value> = game.params.iter().map(|param| self.value(&param.ty)).collect::<Result<_>>()?;
        Part::new(&game, args)
    }
}
