//! Canonical labelling on bits, for graphs with few symmetries, which is nearly all that a game meets.
//!
//! The vertices are kept in an ordered list of cells. Each cell in turn splits the others by how many neighbours their
//! vertices have in it. A split leaves the larger half in place and puts the other last, so no step depends on how the
//! vertices were numbered. If a cell of several is left, each of its vertices is tried as a cell by itself. The places
//! of the cells are the new numbers, and the least rows win.

use super::bits::BitGraph;
use crate::base::ones;

/// With a larger tree of tries, the labelling that finds automorphisms takes over. Isomorphic graphs have trees of the
/// same size, so they all go the same way.
const MOST_TRIES: usize = 48;

#[derive(Clone)]
struct Partition {
    cells: [u128; 128],
    count: usize,
    /// The cells before this one have had their turn.
    turn: usize,
    /// For each vertex, the place of its cell.
    place: [u8; 128],
    /// The vertices that share their cell.
    crowded: u128,
}

#[inline(always)]
fn is_single(set: u128) -> bool {
    set & set.wrapping_sub(1) == 0
}

impl Partition {
    /// Makes a new cell of `part`, which is some but not all of the one at `place`.
    #[inline(always)]
    fn split_off(&mut self, place: usize, part: u128) {
        let rest = self.cells[place] ^ part;
        (self.cells[place], self.cells[self.count]) = (rest, part);
        ones(part).for_each(|vertex| self.place[vertex as usize] = self.count as u8);
        self.crowded &= !(if is_single(part) { part } else { 0 } | if is_single(rest) { rest } else { 0 });
        self.count += 1;
    }

    /// Splits every cell that has vertices both in `set` and outside it.
    #[inline(always)]
    fn split_by(&mut self, set: u128) {
        let (mut unseen, mut places) = (set & self.crowded, 0u128);
        while unseen != 0 {
            let place = self.place[unseen.trailing_zeros() as usize];
            let cell = self.cells[usize::from(place)];
            (unseen, places) = (unseen & !cell, places | u128::from(cell & !set != 0) << place);
        }
        for place in ones(places).map(|place| place as usize) {
            let (inside, outside) = (self.cells[place] & set, self.cells[place] & !set);
            let is_smaller = is_single(inside) || inside.count_ones() <= outside.count_ones();
            self.split_off(place, if is_smaller { inside } else { outside });
        }
    }

    fn refine(&mut self, graph: &BitGraph) {
        while self.turn < self.count && self.crowded != 0 {
            let cell = self.cells[self.turn];
            self.turn += 1;
            if is_single(cell) {
                self.split_by(graph.row(cell.trailing_zeros()));
                continue;
            }
            // The three low binary digits of each vertex's count. To drop the rest only leaves more to try.
            let mut digits = [0; 3];
            for vertex in ones(cell) {
                digits
                    .iter_mut()
                    .fold(graph.row(vertex), |carry, digit| carry & std::mem::replace(digit, *digit ^ carry));
            }
            digits.into_iter().for_each(|digit| self.split_by(digit));
        }
    }
}

struct Search<'a> {
    graph: &'a BitGraph,
    tries: usize,
    best: Option<Vec<u128>>,
}

impl Search<'_> {
    /// Whether every renumbering within `cell` alone is an automorphism.
    fn are_twins(&self, cell: u128) -> bool {
        let first = cell.trailing_zeros();
        let (own, has_loop) = (self.graph.row(first), |vertex: u32| self.graph.row(vertex) >> vertex & 1);
        ones(cell).all(|other| {
            (own ^ self.graph.row(other)) & !(1 << first | 1 << other) == 0 && has_loop(other) == has_loop(first)
        })
    }

    fn explore(&mut self, partition: &mut Partition) -> Option<()> {
        loop {
            partition.refine(self.graph);
            let Some(place) = ones(partition.crowded).map(|vertex| usize::from(partition.place[vertex as usize])).min()
            else {
                break;
            };
            let cell = partition.cells[place];
            if self.are_twins(cell) {
                ones(cell).skip(1).for_each(|vertex| partition.split_off(place, 1 << vertex));
                continue;
            }
            self.tries += cell.count_ones() as usize;
            return (self.tries <= MOST_TRIES).then_some(()).and_then(|()| {
                ones(cell).try_for_each(|vertex| {
                    let mut next = partition.clone();
                    next.split_off(place, 1 << vertex);
                    self.explore(&mut next)
                })
            });
        }
        let renumbered = |cell: &u128| {
            ones(self.graph.row(cell.trailing_zeros())).fold(0, |row, end| row | 1 << partition.place[end as usize])
        };
        let rows = partition.cells[..partition.count].iter().map(renumbered);
        if self.best.as_ref().is_none_or(|best| rows.clone().lt(best.iter().copied())) {
            self.best = Some(rows.collect());
        }
        Some(())
    }
}

/// `None` if the graph has too many symmetries.
pub(super) fn canonical(graph: &BitGraph) -> Option<BitGraph> {
    let all = graph.vertices();
    let crowded = if is_single(all) { 0 } else { all };
    let mut partition = Partition { cells: [0; 128], count: usize::from(all != 0), turn: 0, place: [0; 128], crowded };
    partition.cells[0] = all;
    partition.split_by(ones(all).fold(0, |loops, vertex| loops | graph.row(vertex) & 1 << vertex));
    let mut search = Search { graph, tries: 0, best: None };
    search.explore(&mut partition)?;
    Some(BitGraph::of_rows(search.best?, u128::MAX.unbounded_shr(128 - all.count_ones())))
}
