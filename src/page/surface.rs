//! What can be clicked in one part of a position: rows of counters, the squares of a board, or a graph.

use std::collections::{BTreeMap, HashMap};

use crate::analysis::picture::{Marks, Picture, Square, picture};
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
    /// With the vertices that have a token on them.
    Graph(Graph, Vec<i64>, Marks),
    /// Nothing can be clicked.
    Blank,
}

/// How the surface of a game is read from its picture and its parameters, which are given by their indexes.
enum Reading {
    /// As the picture has it.
    Picture,
    /// Each of these parameters is a heap, or a list of heaps.
    Heaps(Vec<usize>),
    /// This string is a row of coins.
    Coins(usize),
    /// The picture is a graph, and each of these parameters is a vertex of it.
    Tokens(Vec<usize>),
}

/// Finds the surfaces of the parts in one game. Each game is read as at first sight, so that its look is steady.
#[derive(Default)]
pub(super) struct Surfaces(HashMap<DefId, Reading>);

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

/// Which of the `changing` parameters of `part` are heaps, to judge by the parts of its game that its moves have
/// `left`.
///
/// A heap grows only by stones from the others. A number that grows in any other way is a limit or a count.
fn heaps(part: &Part, changing: &[usize], left: &[&Part]) -> Vec<usize> {
    let total = |part: &Part, index: usize| sizes(part, index).into_iter().flatten().map(i128::from).sum::<i128>();
    let gain = |other: &Part, index: usize| total(other, index) - total(part, index);
    let numbers: Vec<usize> = changing.iter().copied().filter(|&index| sizes(part, index).is_some()).collect();
    let passes_stones = |other: &Part| numbers.iter().map(|&index| gain(other, index)).sum::<i128>() == 0;
    let is_heap = |&index: &usize| {
        part.args.len() == 1 || left.iter().all(|other| gain(other, index) <= 0 || passes_stones(other))
    };
    numbers.iter().copied().filter(is_heap).collect()
}

/// Likewise, which are tokens that move along the edges of the `graph`.
fn tokens(part: &Part, graph: &Graph, changing: &[usize], left: &[&Part]) -> Vec<usize> {
    let is_token = |&index: &usize| {
        let (Value::Int(from), Type::Int | Type::Nat) = (&part.args[index], &part.game.params[index].ty) else {
            return false;
        };
        let can_go_to = |to: i64| to == *from || graph.ends(*from).any(|end| end == to);
        graph.has(*from) && left.iter().all(|other| can_go_to(other.args[index].int()))
    };
    changing.iter().copied().filter(is_token).collect()
}

impl Surfaces {
    /// Looks at a `part` with this `picture` that is to be shown, and at the parts that its moves have `left`.
    pub fn learn(&mut self, evaluator: &Evaluator, part: &Part, picture: Option<&Picture>, left: &[&Part]) {
        let Some(game) = evaluator.program.game(part.game.id) else { return };
        let changing: Vec<usize> =
            (0..part.args.len()).filter(|&index| part.args.len() == 1 || !game.fixed[index]).collect();
        let left: Vec<&Part> = left.iter().copied().filter(|other| other.game.id == part.game.id).collect();
        let has_counters = |line: &str| !row_of_line(line).counters.is_empty();
        let is_coins = |index: usize| part.game.params[index].ty == Type::Str && has_counters(part.args[index].text());
        self.0.entry(part.game.id).or_insert_with(|| match (picture, &changing[..]) {
            (Some(Picture::Lines(lines)), _) if lines.iter().any(|line| has_counters(line)) => Reading::Picture,
            (None, &[only]) if is_coins(only) => Reading::Coins(only),
            (Some(Picture::Lines(_)) | None, _) => Reading::Heaps(heaps(part, &changing, &left)),
            (Some(Picture::Graph(graph, marks)), _) if marks.vertices.is_empty() && marks.edges.is_empty() => {
                Reading::Tokens(tokens(part, graph, &changing, &left))
            }
            (Some(Picture::Heap(_) | Picture::Board(_) | Picture::Graph(..)), _) => Reading::Picture,
        });
    }

    /// Whether the surface of `part` holds all that the lines of its picture say.
    pub fn shows_lines(&self, part: &Part) -> bool {
        matches!(self.0.get(&part.game.id), Some(Reading::Picture))
    }

    pub fn of(&self, evaluator: &mut Evaluator, part: &Part) -> Result<Surface> {
        let reading = self.0.get(&part.game.id);
        if let Some(&Reading::Coins(index)) = reading {
            return Ok(Surface::Rows(vec![row_of_line(part.args[index].text())]));
        }
        if let Some(Reading::Heaps(indexes)) = reading {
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
            Some(Picture::Graph(graph, marks)) => {
                let tokens = if let Some(Reading::Tokens(indexes)) = reading { &indexes[..] } else { &[] };
                Surface::Graph(graph, tokens.iter().map(|&index| part.args[index].int()).collect(), marks)
            }
            None => Surface::Blank,
        })
    }
}
