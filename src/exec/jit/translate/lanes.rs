//! Translates a [`LaneMap`] over a list of up to 16 bytes, with an item in each lane of one SIMD vector.
//!
//! Whatever does not fit the lanes falls through to the ordinary loop that follows: a longer list, a scalar that is no
//! byte, or a sum or a difference that leaves the range of one.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value as Word};

use super::lists::ITEM_BOUND;
use super::translator::Translator;
use super::vectors::{LANES, ListVector};
use crate::exec::vm::index::{Target, ValueReg};
use crate::exec::vm::lanes::{Lane, LaneMap};
use crate::exec::vm::words::WordLayout;
use crate::lang::builtin::{Arith, Comparison};

/// The value of one node in every lane. A mask has all ones in the lanes that it picks.
#[derive(Clone, Copy)]
struct NodeVector {
    bytes: Word,
    /// The mask of the lanes where the node is not 0.
    is_true: Word,
    /// The mask of the lanes where `bytes` is wrong, because a result has wrapped. `None` if none can have.
    has_wrapped: Option<Word>,
}

/// The vectors that every node of a map may use.
#[derive(Clone, Copy)]
struct LaneInputs {
    indexes: Word,
    items: Word,
    zeros: Word,
}

pub(super) fn unsigned(comparison: Comparison) -> IntCC {
    match comparison {
        Comparison::Equal => IntCC::Equal,
        Comparison::NotEqual => IntCC::NotEqual,
        Comparison::Less => IntCC::UnsignedLessThan,
        Comparison::LessOrEqual => IntCC::UnsignedLessThanOrEqual,
        Comparison::Greater => IntCC::UnsignedGreaterThan,
        Comparison::GreaterOrEqual => IntCC::UnsignedGreaterThanOrEqual,
    }
}

impl Translator<'_> {
    /// Builds the list `v` by `map` and jumps `to` the end of the ordinary loop. Writes nothing unless both lists are
    /// unboxed.
    pub(super) fn lanes(&mut self, v: ValueReg, map: &LaneMap, to: Target) {
        let Ok(new_list) = self.unboxed_as(v, WordLayout::Short) else { return };
        let Ok(list) = self.unboxed_as(map.list, WordLayout::Short) else { return };
        let ListVector { items, len } = self.list_vector(list);
        let fits = self.test(IntCC::UnsignedLessThanOrEqual, len, LANES.into());
        self.fall_through_unless(fits);
        let inputs =
            LaneInputs { indexes: self.constant_vector(|lane| lane), items, zeros: self.constant_vector(|_| 0) };

        let mut nodes = Vec::new();
        for &lane in &map.nodes {
            let node = self.node(lane, &nodes, inputs);
            nodes.push(node);
        }
        let result = nodes[map.result];

        let has_item = self.first_lanes(len);
        if let Some(has_wrapped) = result.has_wrapped {
            let is_wrong = self.builder.ins().band(has_wrapped, has_item);
            let any_is_wrong = self.builder.ins().vany_true(is_wrong);
            let all_are_right = self.test(IntCC::Equal, any_is_wrong, 0);
            self.fall_through_unless(all_are_right);
        }
        let items = self.builder.ins().band(result.bytes, has_item);
        self.set_list_vector(new_list, ListVector { items, len });
        self.jump(to.index());
        self.cold_until = to.index();
    }

    /// Computes one node from the `earlier` ones.
    fn node(&mut self, lane: Lane, earlier: &[NodeVector], inputs: LaneInputs) -> NodeVector {
        let (bytes, has_wrapped) = match lane {
            Lane::Index => (inputs.indexes, None),
            Lane::Item => (inputs.items, None),
            Lane::Scalar(register) => {
                let word = self.get(register);
                let is_byte = self.test(IntCC::UnsignedLessThan, word, ITEM_BOUND);
                self.fall_through_unless(is_byte);
                (self.splat(word), None)
            }
            Lane::Arith(op, left, right) => {
                let [left, right] = [earlier[left], earlier[right]];
                let (bytes, wraps_here) = self.arith_in_lanes(op, left.bytes, right.bytes);
                (bytes, self.union(&[wraps_here, left.has_wrapped, right.has_wrapped]))
            }
            Lane::Compare(comparison, left, right) => {
                let [left, right] = [earlier[left], earlier[right]];
                let is_true = self.builder.ins().icmp(unsigned(comparison), left.bytes, right.bytes);
                // All ones is -1, so the negation of a mask is a truth.
                let bytes = self.builder.ins().ineg(is_true);
                return NodeVector { bytes, is_true, has_wrapped: self.union(&[left.has_wrapped, right.has_wrapped]) };
            }
            Lane::If { condition, then, otherwise } => {
                let [condition, then, otherwise] = [earlier[condition], earlier[then], earlier[otherwise]];
                // A wrap in the arm that a lane does not take does no harm.
                let arm_has_wrapped = if then.has_wrapped.is_some() || otherwise.has_wrapped.is_some() {
                    let [in_then, in_otherwise] = [then, otherwise].map(|arm| arm.has_wrapped.unwrap_or(inputs.zeros));
                    Some(self.builder.ins().bitselect(condition.is_true, in_then, in_otherwise))
                } else {
                    None
                };
                let bytes = self.builder.ins().bitselect(condition.is_true, then.bytes, otherwise.bytes);
                (bytes, self.union(&[arm_has_wrapped, condition.has_wrapped]))
            }
        };
        let is_true = self.builder.ins().icmp(IntCC::NotEqual, bytes, inputs.zeros);
        NodeVector { bytes, is_true, has_wrapped }
    }

    /// `a op b` in each lane, and the mask of the lanes where that wraps, if it can.
    fn arith_in_lanes(&mut self, op: Arith, a: Word, b: Word) -> (Word, Option<Word>) {
        match op {
            Arith::Add => {
                let sum = self.builder.ins().iadd(a, b);
                (sum, Some(self.builder.ins().icmp(IntCC::UnsignedLessThan, sum, a)))
            }
            Arith::Subtract => {
                let difference = self.builder.ins().isub(a, b);
                (difference, Some(self.builder.ins().icmp(IntCC::UnsignedLessThan, a, b)))
            }
            Arith::Min => (self.builder.ins().umin(a, b), None),
            Arith::Max => (self.builder.ins().umax(a, b), None),
            Arith::And => (self.builder.ins().band(a, b), None),
            Arith::Or => (self.builder.ins().bor(a, b), None),
            Arith::Xor => (self.builder.ins().bxor(a, b), None),
            _ => unreachable!("a lane map holds no other operation"),
        }
    }

    /// The union of those `masks` that are present.
    fn union(&mut self, masks: &[Option<Word>]) -> Option<Word> {
        masks.iter().flatten().copied().reduce(|all, mask| self.builder.ins().bor(all, mask))
    }
}
