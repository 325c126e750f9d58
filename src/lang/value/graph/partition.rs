//! Canonical labelling on bits, for graphs with few symmetries, which is nearly all that a game meets.
//!
//! This is individualisation and refinement, as in `labelling`, with no search for automorphisms. The vertices are kept
//! in an ordered list of classes. Each class in turn splits the others by how many neighbours their vertices have in
//! it. A split leaves the larger half in place and puts the other last, so no step depends on how the vertices were
//! numbered. If a class of several is left, each of its vertices is tried as a class by itself. The places of the
//! classes are the new numbers, and the least adjacency matrix wins.

use super::bits::BitGraph;
use crate::base::ones;

/// With a larger tree of tries, the labelling that finds automorphisms takes over. Isomorphic graphs have trees of the
/// same size, so they all go the same way.
const MOST_TRIES: usize = 48;

/// An ordered partition of the vertices.
#[derive(Clone)]
struct Partition {
    /// The vertices of each class. The first `count` are in use.
    classes: [u128; 128],
    count: usize,
    /// The place of the next class to split the others. Every class before it has done so.
    turn: usize,
    /// For each vertex, the place of its class.
    place: [u8; 128],
    /// The vertices that are not alone in their class.
    crowded: u128,
}

/// Whether `set` has at most one member.
#[inline(always)]
fn is_single(set: u128) -> bool {
    set & set.wrapping_sub(1) == 0
}

impl Partition {
    /// Makes a new class of `part`, which is some but not all of the one at `place`.
    #[inline(always)]
    fn split_off(&mut self, place: usize, part: u128) {
        let rest = self.classes[place] ^ part;
        self.classes[place] = rest;
        self.classes[self.count] = part;
        for vertex in ones(part) {
            self.place[vertex as usize] = self.count as u8;
        }
        let if_alone = |class: u128| if is_single(class) { class } else { 0 };
        self.crowded &= !(if_alone(part) | if_alone(rest));
        self.count += 1;
    }

    /// Splits every class that has vertices both in `set` and outside it.
    #[inline(always)]
    fn split_by(&mut self, set: u128) {
        // The classes are found first and split by place, since the order of their vertices depends on the numbering.
        let mut places = 0u128;
        let mut unseen = set & self.crowded;
        while unseen != 0 {
            let place = self.place[unseen.trailing_zeros() as usize];
            let class = self.classes[usize::from(place)];
            unseen &= !class;
            places |= u128::from(class & !set != 0) << place;
        }
        for place in ones(places).map(|place| place as usize) {
            let inside = self.classes[place] & set;
            let outside = self.classes[place] & !set;
            let is_smaller = is_single(inside) || inside.count_ones() <= outside.count_ones();
            self.split_off(place, if is_smaller { inside } else { outside });
        }
    }

    /// Lets each class that has not had its turn split the others.
    fn refine(&mut self, graph: &BitGraph) {
        while self.turn < self.count && self.crowded != 0 {
            let class = self.classes[self.turn];
            self.turn += 1;
            if is_single(class) {
                self.split_by(graph.row(class.trailing_zeros()));
                continue;
            }
            // Count the neighbours in the class for all vertices at once: `digits[k]` has bit k of each one's count.
            // Dropping the higher bits only leaves more to try.
            let mut digits = [0; 3];
            for vertex in ones(class) {
                let mut carry = graph.row(vertex);
                for digit in &mut digits {
                    (*digit, carry) = (*digit ^ carry, *digit & carry);
                }
            }
            for digit in digits {
                self.split_by(digit);
            }
        }
    }

    /// The place of the first class that has several vertices.
    #[inline]
    fn first_crowded(&self) -> Option<usize> {
        ones(self.crowded).map(|vertex| usize::from(self.place[vertex as usize])).min()
    }
}

/// The search has passed [`MOST_TRIES`].
struct TooSymmetric;

/// The search for the numbering with the least adjacency matrix.
struct MatrixSearch<'a> {
    graph: &'a BitGraph,
    tries: usize,
    /// The rows of the least matrix so far.
    best: Option<Vec<u128>>,
}

impl MatrixSearch<'_> {
    /// Whether every renumbering within `class` alone is an automorphism.
    fn are_twins(&self, class: u128) -> bool {
        let first = class.trailing_zeros();
        let own = self.graph.row(first);
        let has_loop = |vertex: u32| self.graph.row(vertex) >> vertex & 1;
        ones(class).all(|other| {
            (own ^ self.graph.row(other)) & !(1 << first | 1 << other) == 0 && has_loop(other) == has_loop(first)
        })
    }

    /// Tries every numbering that `partition` can be refined to.
    fn explore(&mut self, partition: &mut Partition) -> Result<(), TooSymmetric> {
        loop {
            partition.refine(self.graph);
            let Some(place) = partition.first_crowded() else {
                self.keep_if_least(partition);
                return Ok(());
            };
            let class = partition.classes[place];
            if !self.are_twins(class) {
                return self.try_each_vertex(partition, place);
            }
            // Twins may be numbered in any order.
            for vertex in ones(class).skip(1) {
                partition.split_off(place, 1 << vertex);
            }
        }
    }

    /// Explores with each vertex of the class at `place` as a class by itself.
    fn try_each_vertex(&mut self, partition: &Partition, place: usize) -> Result<(), TooSymmetric> {
        let class = partition.classes[place];
        self.tries += class.count_ones() as usize;
        if self.tries > MOST_TRIES {
            return Err(TooSymmetric);
        }
        for vertex in ones(class) {
            let mut next = partition.clone();
            next.split_off(place, 1 << vertex);
            self.explore(&mut next)?;
        }
        Ok(())
    }

    /// Compares the numbering of a `partition` into single vertices with the best so far.
    #[inline]
    fn keep_if_least(&mut self, partition: &Partition) {
        let renumbered = |class: &u128| {
            ones(self.graph.row(class.trailing_zeros())).fold(0, |row, end| row | 1 << partition.place[end as usize])
        };
        let rows = partition.classes[..partition.count].iter().map(renumbered);
        if self.best.as_ref().is_none_or(|best| rows.clone().lt(best.iter().copied())) {
            self.best = Some(rows.collect());
        }
    }
}

/// The graph in its canonical numbering from 0, or `None` if it has too many symmetries.
pub(super) fn canonical(graph: &BitGraph) -> Option<BitGraph> {
    let all = graph.vertices();
    let crowded = if is_single(all) { 0 } else { all };
    let mut partition =
        Partition { classes: [0; 128], count: usize::from(all != 0), turn: 0, place: [0; 128], crowded };
    partition.classes[0] = all;
    let with_loops = ones(all).fold(0, |loops, vertex| loops | graph.row(vertex) & 1 << vertex);
    partition.split_by(with_loops);
    let mut search = MatrixSearch { graph, tries: 0, best: None };
    search.explore(&mut partition).ok()?;
    Some(BitGraph::of_rows(search.best?, u128::MAX.unbounded_shr(128 - all.count_ones())))
}
