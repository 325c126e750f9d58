//! A graph on vertices below 128 with no repeated edge: a row of bits for each vertex, and a mask of those that count.
//! A subgraph shares the rows, so it costs no allocation.

use std::sync::Arc;

use super::super::Mask;
use crate::base::ones;

#[derive(Clone, Debug)]
pub(super) struct BitGraph {
    /// As many as the greatest vertex needs. Behind two pointers, since a value has no room for a wide one.
    rows: Arc<Box<[u128]>>,
    vertices: Mask,
}

/// In the packed form: the mark of a byte that names a vertex, and the bytes that end them all.
const VERTEX: u8 = 0x80;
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

    pub fn edges(&self) -> impl Iterator<Item = (u32, u32)> + Clone + '_ {
        ones(self.vertices()).flat_map(|u| ones(self.row(u) >> u << u).map(move |v| (u, v)))
    }

    /// The subgraph on those of its vertices that are `kept`.
    #[inline]
    pub fn on(&self, kept: u128) -> BitGraph {
        BitGraph { rows: self.rows.clone(), vertices: Mask::new(self.vertices() & kept) }
    }

    pub fn cut(&self, u: u32, v: u32) -> Option<BitGraph> {
        let mut rows = (self.row(u) >> v & 1 == 1).then(|| self.rows.to_vec())?;
        rows[u as usize] &= !(1 << v);
        rows[v as usize] &= !(1 << u);
        Some(BitGraph::of_rows(rows, self.vertices()))
    }

    /// The vertices that are joined to one of `start`.
    #[inline]
    pub fn reach(&self, start: u128) -> u128 {
        let (mut reached, mut newest) = (start, start);
        while newest != 0 {
            newest = ones(newest).fold(0, |all, vertex| all | self.row(vertex)) & !reached;
            reached |= newest;
        }
        reached
    }

    #[inline]
    pub fn take_component(&mut self) -> Option<BitGraph> {
        let all = Some(self.vertices()).filter(|&all| all != 0)?;
        let part = self.on(self.reach(all & all.wrapping_neg()));
        self.vertices = Mask::new(all ^ part.vertices());
        Some(part)
    }

    /// Each vertex and then its neighbours up to itself. Vertex 0 has no neighbour 127 among those, so that ends them.
    pub fn pack(&self, out: &mut Vec<u8>) {
        for vertex in ones(self.vertices()) {
            out.push(VERTEX | vertex as u8);
            out.extend(ones(self.row(vertex) & u128::MAX >> (127 - vertex)).map(|end| end as u8));
        }
        out.extend(END);
    }

    pub fn unpack(bytes: &mut &[u8]) -> BitGraph {
        let length = bytes.windows(2).take_while(|two| **two != END).count();
        let (own, mut vertex) = (&bytes[..length], 0);
        *bytes = &bytes[length + END.len()..];
        let vertices = own.iter().filter(|&&byte| byte >= VERTEX).fold(0, |all, byte| all | 1 << (byte - VERTEX));
        let edge = |&byte: &u8| {
            vertex = byte.checked_sub(VERTEX).unwrap_or(vertex);
            (byte < VERTEX).then_some((byte.into(), vertex.into()))
        };
        BitGraph::new(vertices, own.iter().filter_map(edge))
    }
}
