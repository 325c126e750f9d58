//! Which spots of a surface a move changes, found by comparing it with the surfaces that the move leaves.
//!
//! The page matches a click to a move by these alone, so a game needs no code for it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::surface::{Row, Surface};
use crate::analysis::picture::{Square, leaves};
use crate::lang::value::Graph;
use crate::rules::Move;

const GAP: char = '.';

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Spot {
    /// By the index of its row, and its own in that.
    Counter(usize, usize),
    Square(Square),
    Vertex(i64),
    Edge((i64, i64)),
}

/// The id under which the page knows the spot.
impl fmt::Display for Spot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Spot::Counter(row, index) => write!(f, "{row},{index}"),
            Spot::Square((row, column)) => write!(f, "{row},{column}"),
            Spot::Vertex(vertex) => write!(f, "{vertex}"),
            Spot::Edge((from, to)) => write!(f, "{from}~{to}"),
        }
    }
}

/// The indexes of the counters that change when a row turns into these `pieces`.
fn in_row(counters: &[char], pieces: &[&Row]) -> Vec<usize> {
    let count = counters.len();
    let (kept_first, kept_last) = match pieces {
        [] => (0, 0),
        // A row with gaps is a strip, whose empty end may be left out.
        [only] if only.counters.len() == count || counters.contains(&GAP) => {
            return (0..count).filter(|&index| counters[index] != *only.counters.get(index).unwrap_or(&GAP)).collect();
        }
        [only] if !counters.starts_with(&only.counters) && counters.ends_with(&only.counters) => {
            (0, only.counters.len())
        }
        [only] => {
            let same = |(a, b): &(&char, &char)| a == b;
            let first = counters.iter().zip(&only.counters).take_while(same).count();
            (first, counters[first..].iter().rev().zip(only.counters[first..].iter().rev()).take_while(same).count())
        }
        // A split that takes nothing is marked at the first counter after the cut.
        [first, .., last] => {
            (first.counters.len(), last.counters.len().min(count.saturating_sub(first.counters.len() + 1)))
        }
    };
    (kept_first..count - kept_last).collect()
}

fn in_rows(before: &[Row], after: &[&Row]) -> Vec<Spot> {
    let mut changed: Vec<usize> = (0..before.len()).collect();
    let mut pieces = after.to_vec();
    if before.len() == after.len() {
        changed.retain(|&index| before[index] != *after[index]);
        pieces = changed.iter().map(|&index| after[index]).collect();
    }
    // A move may sort the heaps, or add and drop some. Rows that are still there in another place have not changed.
    let (mut gone, mut new) = (changed.clone(), pieces.clone());
    gone.retain(|&index| {
        let same = new.iter().position(|piece| **piece == before[index]);
        same.map(|same| new.remove(same)).is_none()
    });
    if gone.len() == 1 || before.len() != after.len() {
        (changed, pieces) = (gone, new);
    }
    let spots = |(rank, &row): (usize, &usize)| {
        let own = if changed.len() == 1 { &pieces[..] } else { pieces.get(rank..=rank).unwrap_or_default() };
        in_row(&before[row].counters, own).into_iter().map(move |index| Spot::Counter(row, index))
    };
    changed.iter().enumerate().flat_map(spots).collect()
}

fn on_board(before: &BTreeMap<Square, String>, after: &[&BTreeMap<Square, String>]) -> Vec<Spot> {
    let occupied = |board: &BTreeMap<Square, String>| -> BTreeSet<(Square, String)> {
        board.iter().filter(|(_, piece)| !piece.is_empty()).map(|(&square, piece)| (square, piece.clone())).collect()
    };
    // A cut that takes nothing is marked at the first squares after it, wherever the other pieces are then drawn.
    if let [first, _, ..] = after
        && after.iter().map(|board| occupied(board).len()).sum::<usize>() == occupied(before).len()
        && first.keys().all(|square| before.contains_key(square))
        && after[1].keys().any(|square| first.contains_key(square))
    {
        let follows_cut = |&(row, column): &Square| {
            let is_kept = |square: Square| first.contains_key(&square);
            !is_kept((row, column))
                && (is_kept((row.wrapping_sub(1), column)) || is_kept((row, column.wrapping_sub(1))))
        };
        return before.keys().copied().filter(follows_cut).map(Spot::Square).collect();
    }
    let after: BTreeSet<(Square, String)> = after.iter().flat_map(|board| occupied(board)).collect();
    let squares: BTreeSet<Square> = occupied(before).symmetric_difference(&after).map(|(square, _)| *square).collect();
    squares.into_iter().map(Spot::Square).collect()
}

fn in_graph(before: &Graph, after: &[&Graph]) -> Vec<Spot> {
    let gone = before.vertices().filter(|&vertex| !after.iter().any(|graph| graph.has(vertex))).map(Spot::Vertex);
    // An edge may be there several times.
    let mut surplus: BTreeMap<(i64, i64), i64> = BTreeMap::new();
    before.edges().for_each(|edge| *surplus.entry(edge).or_default() += 1);
    after.iter().flat_map(|graph| graph.edges()).for_each(|edge| *surplus.entry(edge).or_default() -= 1);
    let spots = |(&edge, &surplus): (&(i64, i64), &i64)| match surplus {
        0 => vec![],
        1.. => vec![Spot::Edge(edge)],
        // A new edge is drawn by clicking its ends.
        _ => vec![Spot::Vertex(edge.0), Spot::Vertex(edge.1)],
    };
    gone.chain(surplus.iter().flat_map(spots)).collect::<BTreeSet<Spot>>().into_iter().collect()
}

/// The spots of `before` that differ in what a move leaves, which is a surface for each part.
pub(super) fn changes(before: &Surface, after: &[Surface]) -> Vec<Spot> {
    let (mut rows, mut boards, mut graphs) = (Vec::new(), Vec::new(), Vec::new());
    let mut tokens: Vec<i64> = Vec::new();
    let mut marked = Vec::new();
    for surface in after {
        match surface {
            Surface::Rows(own) => rows.extend(own),
            Surface::Board(board) => boards.push(board),
            Surface::Graph(graph, own, marks) => {
                marked.extend(&marks.vertices);
                graphs.push(graph);
                tokens.extend(own);
            }
            Surface::Blank => return vec![],
        }
    }
    match before {
        Surface::Rows(before) => in_rows(before, &rows),
        Surface::Board(before) => on_board(before, &boards),
        Surface::Graph(before, earlier, marks) => {
            let arrivals = tokens.into_iter().filter(|vertex| !earlier.contains(vertex));
            let coloured = marked.into_iter().filter(|&(vertex, mark)| marks.vertices.get(vertex) != Some(mark));
            arrivals
                .chain(coloured.map(|(&vertex, _)| vertex))
                .map(Spot::Vertex)
                .chain(in_graph(before, &graphs))
                .collect()
        }
        Surface::Blank => vec![],
    }
}

/// For each of the `moves` on one surface, with its changes, the spots that a player would click first for it.
///
/// A way to find them counts only if it serves every move. So the cut of a branch, which may take just the two ends of
/// an edge with it, is not mistaken for the choice of that edge.
pub(super) fn anchors(before: &Surface, moves: &[(&Move, &[Spot])]) -> Vec<Vec<Spot>> {
    type Way<'a> = &'a dyn Fn(&Move, &[Spot]) -> Vec<Spot>;
    let ways: [Way; 4] = [
        &named,
        &|played, changes| numbered_counter(played, changes, 1).into_iter().collect(),
        &|played, changes| numbered_counter(played, changes, 0).into_iter().collect(),
        &|_, changes| centres(before, changes),
    ];
    let for_all = |way: Way| -> Option<Vec<Vec<Spot>>> {
        moves.iter().map(|(played, changes)| Some(way(played, changes)).filter(|spots| !spots.is_empty())).collect()
    };
    ways.into_iter().find_map(for_all).unwrap_or_else(|| vec![vec![]; moves.len()])
}

/// The changed spot that the label of a move names, if it names just one.
fn named(played: &Move, changes: &[Spot]) -> Vec<Spot> {
    let is_named = |spot: &Spot| match *spot {
        Spot::Square(pair) | Spot::Edge(pair) => played.label.text().contains(&format!("({}, {})", pair.0, pair.1)),
        Spot::Vertex(vertex) => played.amount() == Some(&vertex.to_string()),
        Spot::Counter(..) => false,
    };
    let named: Vec<Spot> = changes.iter().copied().filter(is_named).collect();
    if named.len() == 1 { named } else { vec![] }
}

/// The changed spots from which all the others are one step away, and the vertex that a token goes to.
fn centres(before: &Surface, changes: &[Spot]) -> Vec<Spot> {
    let vertices =
        || changes.iter().filter_map(|spot| if let Spot::Vertex(vertex) = spot { Some(*vertex) } else { None });
    let is_centre = |spot: &Spot| match (*spot, before) {
        (Spot::Vertex(vertex), Surface::Graph(_, tokens, _)) if !tokens.is_empty() => !tokens.contains(&vertex),
        (Spot::Edge((from, to)), _) => vertices().eq([from, to]),
        (Spot::Vertex(centre), Surface::Graph(graph, ..)) if graph.has(centre) => {
            vertices().eq(graph.ends(centre).chain([centre]).collect::<BTreeSet<i64>>())
        }
        (Spot::Square(centre), _) => {
            let steps_to = |(row, column): Square| row.abs_diff(centre.0).saturating_add(column.abs_diff(centre.1));
            let is_near = |other: &Spot| matches!(*other, Spot::Square(square) if steps_to(square) <= 1);
            changes.len() > 2 && changes.iter().all(is_near)
        }
        _ => false,
    };
    changes.iter().copied().filter(is_centre).collect()
}

/// The changed counter that a label such as `mark cell 3` names, if it counts from `first`.
fn numbered_counter(played: &Move, changes: &[Spot], first: usize) -> Option<Spot> {
    let spot = Spot::Counter(0, played.amount()?.parse::<usize>().ok()?.checked_sub(first)?);
    // In a move that leaves one heap, the number is what it takes.
    (leaves(played.left.parts()).len() > 1 && changes.contains(&spot)).then_some(spot)
}
