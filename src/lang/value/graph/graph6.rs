//! The format graph6 of McKay's nauty: a simple graph as one line of printable ASCII.
//!
//! Each character is 63 plus six bits. First comes the number of vertices: one character below 63, or else `~` and
//! three, or `~~` and six. Then comes a bit for each pair of vertices, in the order (0,1), (0,2), (1,2), (0,3), …

use super::Graph;
use crate::base::{Budget, Diagnostic, Result};

const HEADER: &str = ">>graph6<<";
const ZERO: u8 = b'?';
const BITS: usize = 6;
/// The greatest numbers of vertices that take one character, and four.
const MOST_IN_ONE: usize = 62;
const MOST_IN_FOUR: usize = 258_047;

/// The index of the bit for the vertices `lesser` and `greater`.
fn bit_of(lesser: usize, greater: usize) -> u128 {
    greater as u128 * (greater as u128).saturating_sub(1) / 2 + lesser as u128
}

fn characters_for_edges(vertices: usize) -> u128 {
    bit_of(0, vertices).div_ceil(BITS as u128)
}

impl Graph {
    /// How many edges [`Graph::from_graph6`] may make of `text`.
    pub fn most_edges_in_graph6(text: &str) -> u128 {
        text.bytes().map(|byte| u128::from(byte.wrapping_sub(ZERO).count_ones())).sum()
    }

    /// The graph that `text` stands for, or why it stands for none.
    pub fn from_graph6(text: &str) -> Result<Graph, String> {
        let text = text.trim();
        let text = text.strip_prefix(HEADER).unwrap_or(text);
        if text.starts_with([':', ';', '&']) {
            return Err("it is sparse6 or digraph6".to_owned());
        }
        if let Some(other) = text.chars().find(|c| !('?'..='~').contains(c)) {
            return Err(format!("{other:?} is not one of the characters from `?` to `~`"));
        }
        let (skipped, digits) = match text.as_bytes() {
            [b'~', b'~', ..] => (2, 6),
            [b'~', ..] => (1, 3),
            _ => (0, 1),
        };
        let Some((size, bits)) = text.as_bytes()[skipped..].split_at_checked(digits) else {
            return Err("it does not say how many vertices it has".to_owned());
        };
        let size = size.iter().fold(0, |size, &digit| size << BITS | u64::from(digit - ZERO));
        let vertices = usize::try_from(size).unwrap_or(usize::MAX);
        let wanted = characters_for_edges(vertices);
        if wanted != bits.len() as u128 {
            let length = wanted + (skipped + digits) as u128;
            return Err(format!("a graph of {size} vertices takes {length} characters, not {}", text.len()));
        }
        let pairs = (0..size as i64).flat_map(|greater| (0..greater).map(move |lesser| (lesser, greater)));
        let flags = bits.iter().flat_map(|&byte| (0..BITS).rev().map(move |bit| (byte - ZERO) >> bit & 1 == 1));
        Ok(Graph::new(0..size as i64, pairs.zip(flags).filter(|&(_, is_edge)| is_edge).map(|(pair, _)| pair)))
    }

    /// The text of this graph, with its vertices numbered from 0 in their order.
    pub fn to_graph6(&self, budget: &Budget) -> Result<String> {
        let vertices: Vec<i64> = self.vertices().collect();
        let mut digits = match vertices.len() {
            size @ ..=MOST_IN_ONE => vec![size as u8],
            size @ ..=MOST_IN_FOUR => {
                vec![b'~' - ZERO, (size >> (2 * BITS)) as u8, (size >> BITS) as u8 % 64, size as u8 % 64]
            }
            // The text would be too long by far, which the reservation below reports.
            _ => vec![],
        };
        let start = digits.len();
        digits.resize(start + budget.reserve_items(characters_for_edges(vertices.len()), 2)?, 0);
        let number = |vertex: i64| vertices.partition_point(|&other| other < vertex);
        let mut previous = None;
        for edge @ (u, v) in self.edges() {
            if u == v || previous == Some(edge) {
                let kind = if u == v { "loop" } else { "repeated edge" };
                return Err(Diagnostic::runtime(format!("graph6 cannot hold the {kind} ({u}, {v})"))
                    .help("write `edges(g)` instead, or leave that edge out"));
            }
            previous = Some(edge);
            let bit = bit_of(number(u), number(v)) as usize;
            digits[start + bit / BITS] |= 1 << (BITS - 1 - bit % BITS);
        }
        Ok(digits.into_iter().map(|digit| char::from(digit + ZERO)).collect())
    }
}
