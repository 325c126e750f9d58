//! What can be clicked in one part of a position: rows of counters, the squares of a board, or a graph.

use std::collections::{BTreeMap, HashMap};

use crate::analysis::picture::{Picture, Square, picture};
use crate::base::{DefId, Result};
use crate::lang::value::{Graph, Part, Type, Value};
use crate::rules::Evaluator;

/// A larger heap is shown by its size alone, and so is a list of more heaps.
const MOST_STONES: i64 = 100;
const MOST_HEAPS: usize = 20;

/// A heap, or a row of coins or pins.
#[derive(Clone, PartialEq)]
pub(super) struct Row {
    pub label: String,
    pub counters: Vec<char>,
    /// The size of a heap, which may be too large to have its counters listed.
    pub size: Option<i64>,
}

pub(super) enum Surface {
    Rows(Vec<Row>),
    Board(BTreeMap<Square, String>),
    Graph(Graph),
    /// Nothing can be clicked.
    Blank,
}

/// Where the rows of a game come from.
#[derive(Clone)]
enum RowSource {
    /// From the lines of its picture.
    Picture,
    /// From the parameters with these indexes, each a heap or a list of heaps.
    Heaps(Vec<usize>),
}

/// Finds the surfaces of the parts in one game. It keeps what it has learnt of each game, so that the look is steady.
#[derive(Default)]
pub(super) struct Surfaces(HashMap<DefId, RowSource>);

fn heap(label: &str, size: i64) -> Row {
    let drawn = if (0..=MOST_STONES).contains(&size) { size as usize } else { 0 };
    Row { label: label.to_owned(), counters: vec!['o'; drawn], size: Some(size) }
}

/// A line such as `first: ooo` or `RBBR` ends in counters. One of words or numbers has none.
fn row_of_line(line: &str) -> Row {
    let (label, last) = line.trim().rsplit_once(' ').unwrap_or(("", line.trim()));
    let counters: Vec<char> = last.chars().collect();
    let is_uniform = counters.iter().all(|counter| *counter == counters[0] && !counter.is_numeric());
    let is_sign = |c: &char| !c.is_numeric() && *c != ':' && (!c.is_lowercase() || "ox".contains(*c));
    let label = label.trim_end();
    if (label.is_empty() || label.ends_with(':')) && (is_uniform || counters.iter().all(is_sign)) {
        Row { label: label.to_owned(), counters, size: None }
    } else {
        Row { label: line.trim_end().to_owned(), counters: vec![], size: None }
    }
}

/// The sizes of the heaps that the argument with this `index` could stand for.
fn sizes(part: &Part, index: usize) -> Option<Vec<i64>> {
    let is_number = |ty: &Type| matches!(ty, Type::Int | Type::Nat);
    let (arg, ty): (&Value, _) = (&part.args[index], &part.game.params[index].ty);
    if is_number(ty) {
        return Some(vec![arg.int()]);
    }
    let is_list = matches!(ty, Type::List(item) if is_number(item)) && arg.len() <= MOST_HEAPS;
    is_list.then(|| arg.items().map(|size| size.int()).collect())
}

/// Which parameters of `part` are heaps, to judge by the parts that its moves leave.
///
/// A heap is what some move takes from. It may also grow, if that is only by stones from the others.
fn heap_parameters(part: &Part, left: &[&Part]) -> Vec<usize> {
    let left: Vec<&Part> = left.iter().copied().filter(|other| other.game.id == part.game.id).collect();
    let total = |part: &Part, index: usize| sizes(part, index).into_iter().flatten().map(i128::from).sum::<i128>();
    let gain = |other: &Part, index: usize| total(other, index) - total(part, index);
    let numbers: Vec<usize> = (0..part.args.len()).filter(|&index| sizes(part, index).is_some()).collect();
    if part.args.len() == 1 {
        return numbers;
    }
    let only_passes_stones =
        left.iter().all(|other| numbers.iter().map(|&index| gain(other, index)).sum::<i128>() <= 0);
    let is_heap = |&index: &usize| {
        let changes = left.iter().any(|other| other.args[index] != part.args[index]);
        changes && (only_passes_stones || left.iter().all(|other| gain(other, index) <= 0))
    };
    numbers.iter().copied().filter(is_heap).collect()
}

impl Surfaces {
    /// Looks at a `part` with this `picture` that is to be shown, and at the parts that its moves have `left`.
    pub fn learn(&mut self, part: &Part, picture: Option<&Picture>, left: &[&Part]) {
        let has_counters = |line: &String| !row_of_line(line).counters.is_empty();
        match (self.0.get_mut(&part.game.id), picture) {
            (Some(RowSource::Picture), _) => {}
            // A heap that is empty at first shows itself only later.
            (Some(RowSource::Heaps(known)), _) => {
                known.extend(heap_parameters(part, left));
                known.sort_unstable();
                known.dedup();
            }
            (None, Some(Picture::Lines(lines))) if lines.iter().any(has_counters) => {
                self.0.insert(part.game.id, RowSource::Picture);
            }
            (None, Some(Picture::Lines(_)) | None) => {
                self.0.insert(part.game.id, RowSource::Heaps(heap_parameters(part, left)));
            }
            (None, Some(Picture::Heap(_) | Picture::Board(_) | Picture::Graph(_))) => {}
        }
    }

    /// Whether the surface of `part` holds all that the lines of its picture say.
    pub fn shows_lines(&self, part: &Part) -> bool {
        matches!(self.0.get(&part.game.id), Some(RowSource::Picture))
    }

    pub fn of(&self, evaluator: &mut Evaluator, part: &Part) -> Result<Surface> {
        if let Some(RowSource::Heaps(indexes)) = self.0.get(&part.game.id) {
            let rows_of = |&index: &usize| {
                let param = &part.game.params[index];
                let label = if matches!(param.ty, Type::List(_)) || indexes.len() == 1 { "" } else { &param.name };
                sizes(part, index).into_iter().flatten().map(move |size| heap(label, size))
            };
            return Ok(if indexes.is_empty() {
                Surface::Blank
            } else {
                Surface::Rows(indexes.iter().flat_map(rows_of).collect())
            });
        }
        Ok(match picture(evaluator, part)? {
            Some(Picture::Heap(size)) => Surface::Rows(vec![heap("", size)]),
            Some(Picture::Lines(lines)) if lines.is_empty() => Surface::Rows(vec![row_of_line("")]),
            Some(Picture::Lines(lines)) => Surface::Rows(lines.iter().map(|line| row_of_line(line)).collect()),
            Some(Picture::Board(board)) => Surface::Board(board),
            Some(Picture::Graph(graph)) => Surface::Graph(graph),
            None => Surface::Blank,
        })
    }
}
