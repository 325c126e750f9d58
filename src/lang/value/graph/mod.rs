//! Undirected multigraphs on integer vertices.

mod bits;
mod labelling;
mod lists;
mod partition;

use std::sync::Arc;

use bits::BitGraph;
use lists::ListGraph;

use super::{Mask, Value};
use crate::base::{Budget, Result, ones};

/// A graph takes the first form if that can hold it, so equal graphs have equal forms.
#[derive(Clone, Debug)]
enum Form {
    Bits(BitGraph),
    Lists(Arc<ListGraph>),
}

#[derive(Clone, Debug)]
pub(crate) struct Graph(Form);

/// The items of whichever is there.
fn either<T>(
    bits: Option<impl Iterator<Item = T> + Clone>,
    lists: Option<impl Iterator<Item = T> + Clone>,
) -> impl Iterator<Item = T> + Clone {
    bits.into_iter().flatten().chain(lists.into_iter().flatten())
}

impl From<ListGraph> for Graph {
    fn from(lists: ListGraph) -> Graph {
        let fits = lists.vertices().iter().all(|vertex| (0..128).contains(vertex)) && !lists.has_repeated_edge();
        Graph(if fits { Form::Bits(as_bits(&lists, |vertex| vertex as usize)) } else { Form::Lists(Arc::new(lists)) })
    }
}

/// Each vertex is given its `number`, which must be below 128.
fn as_bits(lists: &ListGraph, number: impl Fn(i64) -> usize) -> BitGraph {
    let vertices = lists.vertices().iter().fold(0, |all, &vertex| all | 1 << number(vertex));
    BitGraph::new(vertices, lists.edges().map(|(u, v)| (number(u), number(v))))
}

impl Graph {
    /// The ends of the edges count as vertices, listed or not.
    pub fn new(vertices: impl IntoIterator<Item = i64>, edges: impl IntoIterator<Item = (i64, i64)>) -> Graph {
        ListGraph::new(vertices, edges).into()
    }

    fn bits(&self) -> Option<&BitGraph> {
        if let Form::Bits(bits) = &self.0 { Some(bits) } else { None }
    }

    fn lists(&self) -> Option<&ListGraph> {
        if let Form::Lists(lists) = &self.0 { Some(lists) } else { None }
    }

    /// For what has no way of its own on bits.
    fn to_lists(&self) -> Arc<ListGraph> {
        match &self.0 {
            Form::Bits(_) => Arc::new(ListGraph::new(self.vertices(), self.edges())),
            Form::Lists(lists) => lists.clone(),
        }
    }

    pub fn is_bits(&self) -> bool {
        self.bits().is_some()
    }

    /// Ascending.
    pub fn vertices(&self) -> impl Iterator<Item = i64> + Clone + '_ {
        either(
            self.bits().map(|bits| ones(bits.vertices()).map(i64::from)),
            self.lists().map(|lists| lists.vertices().iter().copied()),
        )
    }

    pub fn vertex_set(&self) -> Value {
        self.bits()
            .map_or_else(|| Value::set(self.vertices().map(Value::Int)), |bits| Value::Bits(Mask::new(bits.vertices())))
    }

    pub fn has(&self, vertex: i64) -> bool {
        match &self.0 {
            Form::Bits(bits) => (0..128).contains(&vertex) && bits.vertices() >> vertex & 1 == 1,
            Form::Lists(lists) => lists.index_of(vertex).is_some(),
        }
    }

    /// Ascending, each with its lesser end first.
    pub fn edges(&self) -> impl Iterator<Item = (i64, i64)> + Clone + '_ {
        either(
            self.bits().map(|bits| bits.edges().map(|(u, v)| (u.into(), v.into()))),
            self.lists().map(ListGraph::edges),
        )
    }

    /// Vertices and arcs together: the cost of one pass.
    pub fn size(&self) -> usize {
        match &self.0 {
            Form::Bits(bits) => ones(bits.vertices()).map(|vertex| 1 + bits.row(vertex).count_ones() as usize).sum(),
            Form::Lists(lists) => lists.size(),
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
        self.bits().map_or_else(
            || Value::set(self.ends(vertex).map(Value::Int)),
            |bits| Value::Bits(Mask::new(bits.row(vertex as u32))),
        )
    }

    pub fn without(&self, vertices: &Value) -> Graph {
        let is_kept = |vertex: i64| !vertices.contains(&Value::Int(vertex));
        match (&self.0, vertices) {
            (Form::Bits(bits), Value::Bits(gone)) => Graph(Form::Bits(bits.on(!gone.get()))),
            _ => self.to_lists().induced(is_kept).into(),
        }
    }

    /// The graph without one copy of the edge, if it has one.
    pub fn cut(&self, (u, v): (i64, i64)) -> Option<Graph> {
        match &self.0 {
            Form::Bits(bits) => {
                (self.has(u) && self.has(v)).then(|| bits.cut(u as u32, v as u32))?.map(Form::Bits).map(Graph)
            }
            Form::Lists(lists) => lists.cut((u, v)).map(Graph::from),
        }
    }

    /// The edges that lie on no cycle, ascending.
    pub fn bridges(&self) -> Vec<(i64, i64)> {
        self.to_lists().bridges()
    }

    /// The component of one of its vertices.
    pub fn component(&self, vertex: i64) -> Graph {
        match &self.0 {
            Form::Bits(bits) => Graph(Form::Bits(bits.on(bits.reach(1 << vertex)))),
            Form::Lists(lists) => {
                lists.components().into_iter().find(|part| part.index_of(vertex).is_some()).unwrap_or_default().into()
            }
        }
    }

    /// Takes off the component of the least vertex, if the graph is held as bits and has one.
    #[inline]
    pub fn take_component(&mut self) -> Option<Graph> {
        let Form::Bits(bits) = &mut self.0 else { return None };
        bits.take_component().map(Form::Bits).map(Graph)
    }

    /// Listed by least vertex.
    pub fn components(&self) -> Vec<Graph> {
        let mut rest = self.clone();
        let by_lists = self.lists().map(|lists| lists.components().into_iter().map(Graph::from).collect());
        by_lists.unwrap_or_else(|| std::iter::from_fn(|| rest.take_component()).collect())
    }

    /// The same graph on the vertices from 0, numbered alike for all graphs isomorphic to it. Which of the two ways is
    /// taken depends on nothing that a renumbering changes.
    pub fn canonical(&self, budget: &Budget) -> Result<Graph> {
        let quick = match &self.0 {
            Form::Bits(bits) => partition::canonical(bits),
            Form::Lists(lists) if lists.vertices().len() <= 128 && !lists.has_repeated_edge() => {
                partition::canonical(&as_bits(lists, |vertex| lists.index_of(vertex).unwrap_or(0)))
            }
            Form::Lists(_) => None,
        };
        quick.map_or_else(|| self.to_lists().canonical(budget).map(Graph::from), |bits| Ok(Graph(Form::Bits(bits))))
    }

    /// For a graph that is held as bits: appends bytes that stand for it alone.
    pub(super) fn pack_bits(&self, out: &mut Vec<u8>) {
        self.bits().inspect(|bits| bits.pack(out));
    }

    /// Reads back what [`Graph::pack_bits`] wrote.
    pub(super) fn unpack_bits(bytes: &mut &[u8]) -> Graph {
        Graph(Form::Bits(BitGraph::unpack(bytes)))
    }
}
