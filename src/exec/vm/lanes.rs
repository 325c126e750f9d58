//! Lane maps: comprehensions that map each item of one list by itself, such as `[min(x, c) for x in xs]`.
//!
//! Machine code can do all the items of a short list at once, one in each lane of a SIMD vector. The interpreter
//! ignores a lane map, and runs the ordinary loop that follows it.

use super::index::{IntReg, ValueReg};
use crate::lang::builtin::{Arith, Comparison};

/// The expression for the new item, as a list of nodes in the order in which they are computed.
#[derive(Debug)]
pub(crate) struct LaneMap {
    /// The list that is mapped.
    pub list: ValueReg,
    pub nodes: Vec<Lane>,
    /// The node that is the new item.
    pub result: NodeIndex,
}

/// An index into [`LaneMap::nodes`].
pub(crate) type NodeIndex = usize;

/// What one node computes in each lane. Its operands are earlier nodes, and a truth is 0 or 1.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Lane {
    /// The index of the lane's item.
    Index,
    Item,
    /// An integer that is the same in every lane.
    Scalar(IntReg),
    Arith(Arith, NodeIndex, NodeIndex),
    Compare(Comparison, NodeIndex, NodeIndex),
    If {
        condition: NodeIndex,
        then: NodeIndex,
        otherwise: NodeIndex,
    },
}
