//! Undirected multigraphs on integer vertices.
//!
//! A small graph is held as `bits`, and any other as `lists`. There are two canonical labellings: the quick one in
//! `partition`, which gives up on a graph with many symmetries, and the general one in `labelling`.

mod bits;
mod colouring;
mod graph6;
mod labelling;
mod lists;
mod marked;
mod partition;

use std::sync::Arc;

use bits::BitGraph;
use lists::ListGraph;

use super::{Mask, Value};
use crate::base::{Budget, Result, ones};

/// A graph is held as bits whenever it can be, so equal graphs are held in the same way.
#[derive(Clone, Debug)]
enum Storage {
    Bits(BitGraph),
    Lists(Arc<ListGraph>),
}

#[derive(Clone, Debug)]
pub(crate) struct Graph(Storage);

/// The items of whichever iterator is there, so that one return type serves both kinds of storage.
fn either<T>(
    bits: Option<impl Iterator<Item = T> + Clone>,
    lists: Option<impl Iterator<Item = T> + Clone>,
) -> impl Iterator<Item = T> + Clone {
    bits.into_iter().flatten().chain(lists.into_iter().flatten())
}

impl From<ListGraph> for Graph {
    fn from(lists: ListGraph) -> Graph {
        let fits = lists.vertices().iter().rev().all(|vertex| (0..128).contains(vertex)) && !lists.has_repeated_edge();
        Graph(if fits {
            Storage::Bits(as_bits(&lists, |index| lists.vertices()[index] as usize))
        } else {
            Storage::Lists(Arc::new(lists))
        })
    }
}

/// The graph as bits, with the vertex of each index renamed to its `number`, which must be below 128.
fn as_bits(lists: &ListGraph, number: impl Fn(usize) -> usize) -> BitGraph {
    let vertices = (0..lists.vertices().len()).fold(0, |all, index| all | 1 << number(index));
    BitGraph::new(vertices, lists.indexed_edges().map(|(u, v)| (number(u), number(v))))
}

impl Graph {
    /// The ends of the edges count as vertices, listed or not.
    pub fn new(vertices: impl IntoIterator<Item = i64>, edges: impl IntoIterator<Item = (i64, i64)>) -> Graph {
        ListGraph::new(vertices, edges).into()
    }

    fn bits(&self) -> Option<&BitGraph> {
        if let Storage::Bits(bits) = &self.0 { Some(bits) } else { None }
    }

    fn lists(&self) -> Option<&ListGraph> {
        if let Storage::Lists(lists) = &self.0 { Some(lists) } else { None }
    }

    /// The graph as lists, for the operations that have no version on bits.
    fn to_lists(&self) -> Arc<ListGraph> {
        match &self.0 {
            Storage::Bits(_) => Arc::new(ListGraph::new(self.vertices(), self.edges())),
            Storage::Lists(lists) => lists.clone(),
        }
    }

    pub fn is_bits(&self) -> bool {
        self.bits().is_some()
    }

    /// The vertices, ascending.
    pub fn vertices(&self) -> impl Iterator<Item = i64> + Clone + '_ {
        either(
            self.bits().map(|bits| ones(bits.vertices()).map(i64::from)),
            self.lists().map(|lists| lists.vertices().iter().copied()),
        )
    }

    pub fn vertex_set(&self) -> Value {
        match &self.0 {
            Storage::Bits(bits) => Value::Bits(Mask::new(bits.vertices())),
            Storage::Lists(_) => Value::set(self.vertices().map(Value::Int)),
        }
    }

    pub fn has(&self, vertex: i64) -> bool {
        match &self.0 {
            Storage::Bits(bits) => (0..128).contains(&vertex) && bits.vertices() >> vertex & 1 == 1,
            Storage::Lists(lists) => lists.index_of(vertex).is_some(),
        }
    }

    /// The edges, ascending, each with its lesser end first.
    pub fn edges(&self) -> impl Iterator<Item = (i64, i64)> + Clone + '_ {
        either(
            self.bits().map(|bits| bits.edges().map(|(u, v)| (u.into(), v.into()))),
            self.lists().map(ListGraph::edges),
        )
    }

    /// The number of vertices and arcs together, which is the cost of one pass.
    pub fn size(&self) -> usize {
        match &self.0 {
            Storage::Bits(bits) => ones(bits.vertices()).map(|vertex| 1 + bits.row(vertex).count_ones() as usize).sum(),
            Storage::Lists(lists) => lists.size(),
        }
    }

    /// The far end of each edge at one of its vertices, ascending.
    pub fn ends(&self, vertex: i64) -> impl Iterator<Item = i64> + '_ {
        either(
            self.bits().map(|bits| ones(bits.row(vertex as u32)).map(i64::from)),
            self.lists().map(|lists| lists.ends(vertex)),
        )
    }

    /// The set of [`Graph::ends`].
    pub fn neighbours(&self, vertex: i64) -> Value {
        match &self.0 {
            Storage::Bits(bits) => Value::Bits(Mask::new(bits.row(vertex as u32))),
            Storage::Lists(lists) => Value::set(lists.ends(vertex).map(Value::Int)),
        }
    }

    /// The graph without a set of `vertices` and their edges.
    pub fn without(&self, vertices: &Value) -> Graph {
        let gone = vertices.items().map(|vertex| vertex.int());
        match (&self.0, vertices) {
            (Storage::Bits(bits), Value::Bits(gone)) => Graph(Storage::Bits(bits.induced(!gone.get()))),
            (Storage::Bits(bits), _) => {
                let gone = gone.filter(|&vertex| self.has(vertex)).fold(0, |all, vertex| all | 1 << vertex);
                Graph(Storage::Bits(bits.induced(!gone)))
            }
            (Storage::Lists(lists), _) => lists.without(gone).into(),
        }
    }

    /// The graph without one copy of the edge, if it has one.
    pub fn cut(&self, (u, v): (i64, i64)) -> Option<Graph> {
        match &self.0 {
            Storage::Bits(_) if !self.has(u) || !self.has(v) => None,
            Storage::Bits(bits) => bits.cut(u as u32, v as u32).map(|rest| Graph(Storage::Bits(rest))),
            Storage::Lists(lists) => lists.cut((u, v)).map(Graph::from),
        }
    }

    /// The edges that lie on no cycle, ascending.
    pub fn bridges(&self) -> Vec<(i64, i64)> {
        self.to_lists().bridges()
    }

    /// The component of one of its vertices.
    pub fn component(&self, vertex: i64) -> Graph {
        match &self.0 {
            Storage::Bits(bits) => Graph(Storage::Bits(bits.induced(bits.reach(1 << vertex)))),
            Storage::Lists(lists) => {
                let mut components = lists.components().into_iter();
                components.find(|component| component.index_of(vertex).is_some()).unwrap_or_default().into()
            }
        }
    }

    /// Removes and returns the component of the least vertex, if the graph is held as bits and is not empty.
    #[inline]
    pub fn take_component(&mut self) -> Option<Graph> {
        let Storage::Bits(bits) = &mut self.0 else { return None };
        bits.take_component().map(Storage::Bits).map(Graph)
    }

    /// The components, in the order of their least vertices.
    pub fn components(&self) -> Vec<Graph> {
        if let Some(lists) = self.lists() {
            return lists.components().into_iter().map(Graph::from).collect();
        }
        let mut rest = self.clone();
        std::iter::from_fn(|| rest.take_component()).collect()
    }

    /// The same graph on the vertices from 0, numbered alike for all graphs isomorphic to it.
    ///
    /// The two labellings number differently. That is sound, since which of them is used depends on nothing that a
    /// renumbering changes.
    pub fn canonical(&self, budget: &Budget) -> Result<Graph> {
        let quick = match &self.0 {
            Storage::Bits(bits) => partition::canonical(bits),
            Storage::Lists(lists) if lists.vertices().len() <= 128 && !lists.has_repeated_edge() => {
                partition::canonical(&as_bits(lists, |index| index))
            }
            Storage::Lists(_) => None,
        };
        match quick {
            Some(bits) => Ok(Graph(Storage::Bits(bits))),
            None => labelling::canonical(&self.to_lists(), budget).map(Graph::from),
        }
    }

    /// Appends bytes that stand for this graph alone. It must be held as bits.
    pub(super) fn pack_bits(&self, out: &mut Vec<u8>) {
        if let Some(bits) = self.bits() {
            bits.pack(out);
        }
    }

    /// Reads back what [`Graph::pack_bits`] wrote.
    pub(super) fn unpack_bits(bytes: &mut &[u8]) -> Graph {
        Graph(Storage::Bits(BitGraph::unpack(bytes)))
    }
}
