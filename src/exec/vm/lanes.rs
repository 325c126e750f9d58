//! Comprehensions that map each item of one list by itself, such as `[min(x, c) for x in xs]`. Machine code can do
//! all the items of a short list at once, one in each lane of a vector.

use std::collections::HashMap;

use super::code::{Instr, Place, Reg};
use super::compile::{Compiler, Label};
use crate::lang::builtin::{Arith, Comparison, ListOp, Op};
use crate::lang::ir::{Expr, Head, VarId};

/// So few operations on bytes cannot overflow 64 bits, even in a node whose result is not used.
const LARGEST: usize = 48;

/// A node of a map, whose operands are earlier nodes. A truth is 0 or 1.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Lane {
    Index,
    Item,
    /// An integer that is the same in every lane.
    Scalar(Reg),
    Arith(Arith, usize, usize),
    Compare(Comparison, usize, usize),
    /// Condition, then, else.
    If(usize, usize, usize),
}

#[derive(Debug)]
pub(crate) struct Map {
    pub list: Reg,
    pub nodes: Vec<Lane>,
    /// Which node is the new item.
    pub result: usize,
}

struct Reader<'a> {
    compiler: &'a mut Compiler,
    list: &'a Expr,
    nodes: Vec<Lane>,
    /// What each variable of the comprehension stands for: one node, or the two of a pair.
    known: HashMap<VarId, Vec<usize>>,
}

const INDEX: usize = 0;
const ITEM: usize = 1;

impl Reader<'_> {
    fn is_list(&self, expr: &Expr) -> bool {
        matches!((&expr.head, &self.list.head), (Head::Local(a), Head::Local(b)) if a == b)
    }

    /// The node of `expr`, or of the one item that the flow `expr` gives.
    fn read(&mut self, expr: &Expr) -> Option<usize> {
        use Arith::{Add, And, Max, Min, Or, Subtract, Xor};
        let lane = match (&expr.head, &expr.args[..]) {
            (Head::Yield, [item]) => return self.read(item),
            (Head::Let(var), [value, body]) => {
                let nodes = if let Head::Local(id) = value.head { self.known.get(&id).cloned() } else { None };
                let nodes = nodes.or_else(|| Some(vec![self.read(value)?]))?;
                self.known.insert(var.id, nodes);
                return self.read(body);
            }
            (Head::Local(id), _) => match self.known.get(id) {
                Some(nodes) => return (nodes.len() == 1).then(|| nodes[0]),
                None => match self.compiler.ready(expr)? {
                    Place::Int(register) => Lane::Scalar(register),
                    _ => return None,
                },
            },
            (Head::Literal(_), _) => Lane::Scalar(self.compiler.constant(expr.as_int()?)),
            (&Head::Op(Op::Field(index)), [Expr { head: Head::Local(id), .. }]) => match self.known.get(id) {
                Some(nodes) => return nodes.get(index).copied(),
                None => match self.compiler.ready(&expr.args[0])? {
                    Place::Tuple(fields) if expr.ty.is_scalar() => Lane::Scalar(fields[index].register()),
                    _ => return None,
                },
            },
            (Head::Op(Op::Lists(ListOp::Index)), [of, at]) if self.is_list(of) => {
                return (self.read(at)? == INDEX).then_some(ITEM);
            }
            (&Head::Op(Op::Arith(op @ (Add | Subtract | Min | Max | And | Or | Xor))), [a, b]) => {
                Lane::Arith(op, self.read(a)?, self.read(b)?)
            }
            (&Head::Op(Op::Compare(comparison)), [a, b]) => Lane::Compare(comparison, self.read(a)?, self.read(b)?),
            (Head::If, [condition, then, otherwise]) => {
                Lane::If(self.read(condition)?, self.read(then)?, self.read(otherwise)?)
            }
            _ => return None,
        };
        self.nodes.push(lane);
        (self.nodes.len() <= LARGEST).then_some(self.nodes.len() - 1)
    }
}

/// The list whose places `collection` walks, and the nodes that its variable stands for.
fn walked(collection: &Expr) -> Option<(&Expr, Vec<usize>)> {
    Some(match (&collection.head, &collection.args[..]) {
        (Head::Op(Op::Lists(ListOp::Enumerate)), [list]) => (list, vec![INDEX, ITEM]),
        (Head::Op(Op::Lists(ListOp::Range { inclusive })), [start, end, step])
            if (start.as_int(), step.as_int()) == (Some(0), Some(1)) =>
        {
            let last = end.as_op(&Op::Arith(Arith::Subtract)).filter(|args| args[1].as_int() == Some(1));
            let length = if *inclusive { &last?[0] } else { end };
            (&length.as_op(&Op::Lists(ListOp::Len))?[0], vec![INDEX])
        }
        _ => (collection, vec![ITEM]),
    })
}

impl Compiler {
    /// Offers to build `v`, the list of what `flow` gives, at once and go on at `end`, if it is such a map.
    pub(super) fn offer_lanes(&mut self, flow: &Expr, v: Reg, end: Label) -> Option<()> {
        let (Head::For(var), [collection, body]) = (&flow.head, &flow.args[..]) else { return None };
        let (list, nodes) = walked(collection)?;
        let Place::Value(register) = self.ready(list)? else { return None };
        let known = HashMap::from([(var.id, nodes)]);
        let mut reader = Reader { compiler: self, list, nodes: vec![Lane::Index, Lane::Item], known };
        let (result, nodes) = (reader.read(body)?, reader.nodes);
        self.emit(Instr::Lanes { v, map: self.code.lanes.len() as u32, to: end.0 });
        self.code.lanes.push(Map { list: register, nodes, result });
        Some(())
    }
}
