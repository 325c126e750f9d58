//! A graph on vertices below 128 with no repeated edge: a row of bits for each vertex, and a mask of those that count.
//! A subgraph shares the rows, so it costs no allocation.

use std::sync::Arc;

use crate::base::ones;
use crate::lang::value::Mask;

#[derive(Clone, Debug)]
pub(super) struct BitGraph {
    /// The adjacency matrix, up to the greatest vertex. It lies behind two pointers, since a value has no room for a
    /// wide one.
    rows: Arc<Box<[u128]>>,
    vertices: Mask,
}

/// In the packed form, the bit that marks a byte as a vertex and not as a neighbour.
const VERTEX: u8 = 0x80;
/// The end of the packed form. It reads as vertex 0 with the neighbour 127, which is never written that way round.
const END: [u8; 2] = [VERTEX, 0x7f];

impl BitGraph {
    pub fn new(vertices: u128, edges: impl Iterator<Item = (usize, usize)>) -> BitGraph {
        let mut rows = vec![0; 128 - vertices.leading_zeros() as usize];
        for (u, v) in edges {
            rows[u] |= 1 << v;
            rows[v] |= 1 << u;
        }
        BitGraph::of_rows(rows, vertices)
    }

    pub fn of_rows(rows: Vec<u128>, vertices: u128) -> BitGraph {
        BitGraph { rows: Arc::new(rows.into()), vertices: Mask::new(vertices) }
    }

    #[inline(always)]
    pub fn vertices(&self) -> u128 {
        self.vertices.get()
    }

    /// The neighbours of one of its vertices.
    #[inline(always)]
    pub fn row(&self, vertex: u32) -> u128 {
        self.rows[vertex as usize] & self.vertices()
    }

    /// The edges, ascending, each with its lesser end first.
    pub fn edges(&self) -> impl Iterator<Item = (u32, u32)> + Clone + '_ {
        ones(self.vertices()).flat_map(|u| ones(self.row(u) >> u << u).map(move |v| (u, v)))
    }

    /// The subgraph on those of its vertices that are `kept`.
    #[inline]
    pub fn induced(&self, kept: u128) -> BitGraph {
        BitGraph { rows: self.rows.clone(), vertices: Mask::new(self.vertices() & kept) }
    }

    /// The graph without the edge between two of its vertices, if it has that edge.
    pub fn cut(&self, u: u32, v: u32) -> Option<BitGraph> {
        if self.row(u) >> v & 1 == 0 {
            return None;
        }
        let mut rows = self.rows.to_vec();
        rows[u as usize] &= !(1 << v);
        rows[v as usize] &= !(1 << u);
        Some(BitGraph::of_rows(rows, self.vertices()))
    }

    /// The vertices that a path joins to one of `start`, by breadth-first search.
    #[inline]
    pub fn reach(&self, start: u128) -> u128 {
        let mut reached = start;
        let mut newest = start;
        while newest != 0 {
            newest = ones(newest).fold(0, |all, vertex| all | self.row(vertex)) & !reached;
            reached |= newest;
        }
        reached
    }

    /// Removes and returns the component of the least vertex, unless the graph is empty.
    #[inline]
    pub fn take_component(&mut self) -> Option<BitGraph> {
        let all = self.vertices();
        if all == 0 {
            return None;
        }
        let component = self.induced(self.reach(all & all.wrapping_neg()));
        self.vertices = Mask::new(all ^ component.vertices());
        Some(component)
    }

    /// Appends each vertex, followed by its neighbours that are no greater than it, and at last [`END`].
    pub fn pack(&self, out: &mut Vec<u8>) {
        for vertex in ones(self.vertices()) {
            out.push(VERTEX | vertex as u8);
            out.extend(ones(self.row(vertex) & u128::MAX >> (127 - vertex)).map(|end| end as u8));
        }
        out.extend(END);
    }

    /// Reads back what [`BitGraph::pack`] wrote, and moves `bytes` past it.
    pub fn unpack(bytes: &mut &[u8]) -> BitGraph {
        let length = bytes.windows(2).take_while(|two| **two != END).count();
        let own = &bytes[..length];
        *bytes = &bytes[length + END.len()..];
        let vertices = own.iter().filter(|&&byte| byte >= VERTEX).fold(0, |all, byte| all | 1 << (byte - VERTEX));
        let mut vertex = 0;
        let edges = own.iter().filter_map(|&byte| {
            if byte >= VERTEX {
                vertex = byte - VERTEX;
                return None;
            }
            Some((byte.into(), vertex.into()))
        });
        BitGraph::new(vertices, edges)
    }
}
