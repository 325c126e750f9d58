//! Values as bytes, for keys. Two values of one type are equal exactly when their bytes are.

use std::sync::Arc;

use super::{Board, Graph, Mask, Part, Position, Range, Signature, Type, Value};
use crate::base::{Budget, DefId, Result};

/// Long lists of integers say whether they are a progression, so that a huge range is never walked.
const LONG_LIST: usize = 32;

pub(crate) fn pack_size(mut number: u128, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

fn pack_int(number: i64, out: &mut Vec<u8>) {
    pack_size(((number << 1 ^ number >> 63) as u64).into(), out);
}

/// The start and step of a list of integers that is a progression.
fn progression(list: &Value) -> Option<(i64, i64)> {
    let (start, second) = (list.get(0)?.int(), list.get(1)?.int());
    let step = second.checked_sub(start).filter(|&step| step != 0)?;
    let mut pairs = list.items().zip(list.items().skip(1));
    (matches!(list, Value::Range(_)) || pairs.all(|(a, b)| a.int().checked_add(step) == Some(b.int())))
        .then_some((start, step))
}

/// Appends the bytes of `value` to `out`.
pub(crate) fn pack(value: &Value, ty: &Type, out: &mut Vec<u8>, budget: &Budget) -> Result<()> {
    match (ty, value) {
        (_, Value::Int(number)) => pack_int(*number, out),
        (_, Value::Str(text)) => {
            budget.reserve(text.len())?;
            pack_size(text.len() as u128, out);
            out.extend_from_slice(text.as_bytes());
        }
        (Type::Tuple(fields), _) => {
            for (field, ty) in value.items().zip(fields.iter()) {
                pack(&field, ty, out, budget)?;
            }
        }
        (_, Value::Bits(mask) | Value::Cells(mask)) if mask.get() >> 127 == 0 => pack_size(mask.get() << 1 | 1, out),
        (_, Value::Board(board)) => {
            // An empty set is a mask, so no other starts with 0.
            out.push(0);
            board.frame().into_iter().for_each(|number| pack_int(number, out));
            pack_size(board.bits(), out);
        }
        (Type::Set(item), _) => {
            pack_size((value.len() as u128) << 1, out);
            pack_items(value, item, out, budget)?;
        }
        (Type::List(item), _) => {
            pack_size(value.len() as u128, out);
            if value.len() >= LONG_LIST && item.is_scalar() {
                let (start, step) = progression(value).unwrap_or((0, 0));
                pack_int(step, out);
                if step != 0 {
                    pack_int(start, out);
                    return budget.tick(if let Value::Range(_) = value { 0 } else { value.len() / 4 });
                }
            }
            pack_items(value, item, out, budget)?;
        }
        (_, Value::Graph(graph)) if graph.is_bits() => {
            out.push(0);
            graph.pack_bits(out);
        }
        (_, Value::Graph(graph)) => {
            budget.tick(graph.size() / 4)?;
            // This never starts with 0, since the graph has a vertex.
            pack(&graph.vertex_set(), &Type::set(Type::Int), out, budget)?;
            pack_size(graph.edges().count() as u128, out);
            graph.edges().flat_map(|(u, v)| [u, v]).for_each(|end| pack_int(end, out));
        }
        _ => pack_position(value.position(), out, budget)?,
    }
    Ok(())
}

/// Shared items are packed once for each use, so the bytes may far outgrow the value. They are counted as they come.
fn pack_items(collection: &Value, item: &Type, out: &mut Vec<u8>, budget: &Budget) -> Result<()> {
    budget.tick(1 + collection.len() / 4)?;
    collection.items().try_for_each(|member| pack(&member, item, out, budget))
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

/// Asks leave to read `bytes` back later. Nothing is shared then, and each byte may become a whole value.
pub(crate) fn room_to_unpack(bytes: &[u8], budget: &Budget) -> Result<()> {
    if bytes.len() < 1 << 20 { Ok(()) } else { budget.reserve(bytes.len().saturating_mul(size_of::<Value>())) }
}

impl Position {
    /// Bytes that are equal exactly for positions that are spelled alike.
    pub fn packed(&self, budget: &Budget) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        pack_position(self, &mut bytes, budget).map(|()| bytes)
    }
}

/// Reads back what [`pack`] wrote.
pub(crate) struct Unpacker<'a> {
    pub bytes: &'a [u8],
    pub games: &'a dyn Fn(DefId) -> Arc<Signature>,
}

impl Unpacker<'_> {
    pub fn size(&mut self) -> u128 {
        let (digits, rest) = self.bytes.split_at(self.bytes.iter().take_while(|&&byte| byte >= 0x80).count() + 1);
        self.bytes = rest;
        digits.iter().rev().fold(0, |number, &digit| number << 7 | u128::from(digit & 0x7f))
    }

    fn int(&mut self) -> i64 {
        let zigzag = self.size() as u64;
        (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64)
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
            Type::Set(item) => match self.size() {
                0 => Value::Board(Board::framed([self.int(), self.int(), self.int()], self.size())),
                head if head & 1 == 0 => Value::set(self.values((head >> 1) as usize, item)?),
                head if head == 1 || item.is_scalar() => Value::Bits(Mask::new(head >> 1)),
                head => Value::Cells(Mask::new(head >> 1)),
            },
            Type::List(item) => {
                let len = self.size() as usize;
                match if len >= LONG_LIST && item.is_scalar() { self.int() } else { 0 } {
                    0 if item.is_scalar() => Value::ints((0..len).map(|_| self.int())),
                    0 => Value::list(self.values(len, item)?),
                    step => Value::Range(Range { start: self.int(), step, len: len as i64 }),
                }
            }
            Type::Graph if self.bytes[0] == 0 => {
                self.bytes = &self.bytes[1..];
                Graph::unpack_bits(&mut self.bytes).into()
            }
            Type::Graph => {
                let vertices = self.value(&Type::set(Type::Int))?;
                let edges = (0..self.size()).map(|_| (self.int(), self.int()));
                Graph::new(vertices.items().map(|vertex| vertex.int()), edges).into()
            }
            Type::Position => Value::Position((0..self.size()).map(|_| self.part()).collect::<Result<Position>>()?),
            Type::Int | Type::Nat | Type::Bool | Type::State(_) | Type::Hole => Value::Int(self.int()),
        })
    }

    pub fn part(&mut self) -> Result<Part> {
        let id = DefId::new(self.size() as usize);
        let game = (self.games)(id);
        let args: Vec<Value> = game.params.iter().map(|param| self.value(&param.ty)).collect::<Result<_>>()?;
        Part::new(&game, args)
    }
}
