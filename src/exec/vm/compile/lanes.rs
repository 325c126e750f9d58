//! Recognises the comprehensions that are [`LaneMap`]s.

use std::collections::HashMap;

use super::builder::{Compiler, Label};
use crate::exec::vm::index::{LaneMapId, ValueReg};
use crate::exec::vm::instr::Instr;
use crate::exec::vm::lanes::{Lane, LaneMap, NodeIndex};
use crate::exec::vm::place::Place;
use crate::lang::builtin::{Arith, Fold, ListOp, Op};
use crate::lang::ir::{Expr, Head, VarId};

/// So few operations on bytes cannot overflow 64 bits. That matters for a node whose result is not used: the ordinary
/// loop would report its overflow, and the lanes would not.
const MOST_NODES: usize = 48;

/// Every map starts with these two nodes.
const INDEX: NodeIndex = 0;
const ITEM: NodeIndex = 1;

impl Compiler {
    /// If `flow` is a lane map, emits the instruction that may build the list `v` of its items and jump to `end`.
    pub(super) fn offer_lanes(&mut self, flow: &Expr, v: ValueReg, end: Label) {
        if let Some(lane_map) = self.lane_map(flow) {
            self.emit(Instr::Lanes { v, map: LaneMapId::new(self.code.lane_maps.len()), to: end.target() });
            self.code.lane_maps.push(lane_map);
        }
    }

    fn lane_map(&mut self, flow: &Expr) -> Option<LaneMap> {
        let (Head::For(var), [collection, body]) = (&flow.head, &flow.args[..]) else { return None };
        let (list, var_nodes) = mapped_list(collection)?;
        let Place::Value(register) = self.computed_place(list)? else { return None };
        let mut builder = LaneMapBuilder {
            compiler: self,
            list,
            nodes: vec![Lane::Index, Lane::Item],
            variables: HashMap::from([(var.id, var_nodes)]),
        };
        let result = builder.node(body)?;
        Some(LaneMap { list: register, nodes: builder.nodes, result })
    }
}

/// The comprehension `fold` with its list computed beforehand, if it walks a list of scalars that is the result of a
/// built-in, such as a slice. Only a variable can be the list of a lane map.
pub(super) fn with_named_list(fold: &Expr) -> Option<Expr> {
    let (Head::Fold(Fold::List), flow) = (&fold.head, &fold.args[0]) else { return None };
    let (Head::For(var), [list, body]) = (&flow.head, &flow.args[..]) else { return None };
    let is_result = matches!(list.head, Head::Op(Op::Lists(op)) if !matches!(op, ListOp::Range { .. }));
    (is_result && var.ty.is_scalar())
        .then(|| list.clone().share(|list| fold.with_args(vec![flow.with_args(vec![list, body.clone()])])))
}

/// The list `xs` that a loop over `collection` goes through, and the nodes that the loop's variable stands for. The
/// collection is `enumerate(xs)`, the range of the indexes of `xs`, or `xs` itself.
fn mapped_list(collection: &Expr) -> Option<(&Expr, Vec<NodeIndex>)> {
    match (&collection.head, &collection.args[..]) {
        (Head::Op(Op::Lists(ListOp::Enumerate)), [list]) => Some((list, vec![INDEX, ITEM])),
        (Head::Op(Op::Lists(ListOp::Range { inclusive })), [start, end, step])
            if start.as_int() == Some(0) && step.as_int() == Some(1) =>
        {
            let length = if *inclusive { without_minus_one(end)? } else { end };
            let list = &length.as_op(&Op::Lists(ListOp::Len))?[0];
            Some((list, vec![INDEX]))
        }
        _ => Some((collection, vec![ITEM])),
    }
}

/// The `n` of an expression `n - 1`.
fn without_minus_one(expr: &Expr) -> Option<&Expr> {
    let args = expr.as_op(&Op::Arith(Arith::Subtract))?;
    if args[1].as_int() == Some(1) { Some(&args[0]) } else { None }
}

/// Turns the body of a comprehension into nodes. Each method returns `None` for what lanes cannot compute.
struct LaneMapBuilder<'a> {
    compiler: &'a mut Compiler,
    list: &'a Expr,
    nodes: Vec<Lane>,
    /// What each variable of the comprehension stands for: one node, or the two of a pair.
    variables: HashMap<VarId, Vec<NodeIndex>>,
}

impl LaneMapBuilder<'_> {
    /// The node of the expression `expr`, or of the one item that the flow `expr` yields.
    fn node(&mut self, expr: &Expr) -> Option<NodeIndex> {
        use Arith::{Add, And, Max, Min, Or, Subtract, Xor};
        match (&expr.head, &expr.args[..]) {
            (Head::Yield, [item]) => self.node(item),
            (Head::Let(var), [value, body]) => {
                let nodes = match self.variable(value) {
                    Some(nodes) => nodes.to_vec(),
                    None => vec![self.node(value)?],
                };
                self.variables.insert(var.id, nodes);
                self.node(body)
            }
            (Head::Local(_), _) => match self.variable(expr) {
                Some(&[only]) => Some(only),
                Some(_) => None,
                None => self.scalar(&self.compiler.computed_place(expr)?),
            },
            (Head::Literal(_), _) => {
                let register = self.compiler.constant(expr.as_int()?);
                self.push(Lane::Scalar(register))
            }
            (&Head::Op(Op::Field(index)), [tuple]) => {
                if let Some(nodes) = self.variable(tuple) {
                    return nodes.get(index).copied();
                }
                let Place::Tuple(fields) = self.compiler.computed_place(tuple)? else { return None };
                self.scalar(&fields[index])
            }
            (Head::Op(Op::Lists(ListOp::Index)), [list, index]) if self.is_mapped_list(list) => {
                if self.node(index)? == INDEX { Some(ITEM) } else { None }
            }
            (&Head::Op(Op::Arith(op @ (Add | Subtract | Min | Max | And | Or | Xor))), [left, right]) => {
                let lane = Lane::Arith(op, self.node(left)?, self.node(right)?);
                self.push(lane)
            }
            (&Head::Op(Op::Compare(comparison)), [left, right]) => {
                let lane = Lane::Compare(comparison, self.node(left)?, self.node(right)?);
                self.push(lane)
            }
            (Head::If, [condition, then, otherwise]) => {
                let condition = self.node(condition)?;
                let then = self.node(then)?;
                let otherwise = self.node(otherwise)?;
                self.push(Lane::If { condition, then, otherwise })
            }
            _ => None,
        }
    }

    /// The nodes of `expr`, if it is a variable that is bound inside the comprehension.
    fn variable(&self, expr: &Expr) -> Option<&[NodeIndex]> {
        let Head::Local(id) = &expr.head else { return None };
        self.variables.get(id).map(Vec::as_slice)
    }

    /// The node of a `place` from outside the comprehension.
    fn scalar(&mut self, place: &Place) -> Option<NodeIndex> {
        let Place::Int(register) = *place else { return None };
        self.push(Lane::Scalar(register))
    }

    fn is_mapped_list(&self, expr: &Expr) -> bool {
        matches!((&expr.head, &self.list.head), (Head::Local(a), Head::Local(b)) if a == b)
    }

    fn push(&mut self, lane: Lane) -> Option<NodeIndex> {
        if self.nodes.len() == MOST_NODES {
            return None;
        }
        self.nodes.push(lane);
        Some(self.nodes.len() - 1)
    }
}
