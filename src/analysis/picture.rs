//! What positions look like, by the `show` clauses of their games. This is data: `render` draws it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use crate::base::{Budget, Result, abridge};
use crate::lang::value::{Graph, Part, Position, Type, Value, print};
use crate::rules::{Evaluator, Move, Purpose};

/// How many parts of a sum are drawn.
const MOST_PANELS: usize = 20;
/// A board with more rows or columns than this is written out as text.
const LARGEST_GRID: i64 = 60;
const MOST_LINES: usize = 100;
const WIDEST_LINE: usize = 400;
const WIDEST_PIECE: usize = 8;
/// The piece on each cell of a plain board.
pub(crate) const FILLED: &str = "#";

/// A row and a column.
pub(crate) type Square = (i64, i64);

pub(crate) enum Picture {
    /// A Nim heap of this size.
    Heap(i64),
    Lines(Vec<String>),
    /// The piece on each square. An empty string is a square with no piece.
    Board(BTreeMap<Square, String>),
    Graph(Graph, Marks),
}

/// What stands on some vertices of a graph, or on some edges, each with its lesser end first.
#[derive(Clone, Default)]
pub(crate) struct Marks {
    pub vertices: BTreeMap<i64, String>,
    pub edges: BTreeMap<(i64, i64), String>,
}

/// The pieces that get the colour that they name, in the order of the palette.
const NAMED_COLOURS: [&str; 3] = ["blue", "red", "green"];

/// The rows and the columns of a board that are drawn.
#[derive(Clone)]
pub(crate) struct Extent {
    pub rows: RangeInclusive<i64>,
    pub columns: RangeInclusive<i64>,
}

impl Extent {
    /// `None` if there is no square, or they lie too far apart. A board starts at 0 if that is near.
    pub fn of(squares: impl Iterator<Item = Square> + Clone) -> Option<Extent> {
        fn range(places: impl Iterator<Item = i64> + Clone) -> Option<RangeInclusive<i64>> {
            let least = places.clone().min()?;
            let greatest = places.max()?;
            let from_zero = least.min(0)..=greatest;
            let fits = |range: &RangeInclusive<i64>| range.end().abs_diff(*range.start()) < LARGEST_GRID as u64;
            [from_zero, least..=greatest].into_iter().find(fits)
        }
        let rows = range(squares.clone().map(|(row, _)| row))?;
        Some(Extent { rows, columns: range(squares.map(|(_, column)| column))? })
    }

    pub fn corners(&self) -> [Square; 2] {
        [(*self.rows.start(), *self.columns.start()), (*self.rows.end(), *self.columns.end())]
    }

    fn holds(&self, (row, column): Square) -> bool {
        self.rows.contains(&row) && self.columns.contains(&column)
    }
}

/// All that one part of the start has looked like so far, so that nothing jumps about from one move to the next.
#[derive(Default)]
pub(crate) struct Backdrop {
    extent: Option<Extent>,
    /// Each kind of piece, in the order in which they first showed.
    pieces: Vec<String>,
    /// Every vertex and edge that a graph has had.
    pub vertices: BTreeSet<i64>,
    pub edges: BTreeSet<(i64, i64)>,
}

impl Backdrop {
    /// A graph with more vertices or edges than these is not laid out.
    const MOST_VERTICES: usize = 200;
    const MOST_EDGES: usize = 2_000;

    fn add(&mut self, picture: &Picture) {
        match picture {
            Picture::Heap(_) | Picture::Lines(_) => {}
            Picture::Board(board) => {
                let corners = self.extent.iter().flat_map(Extent::corners);
                self.extent = Extent::of(corners.chain(board.keys().copied())).or(self.extent.clone());
                self.add_pieces(board.values());
            }
            Picture::Graph(graph, marks) => {
                self.add_pieces(marks.vertices.values().chain(marks.edges.values()));
                self.vertices.extend(graph.vertices().take(Backdrop::MOST_VERTICES + 1));
                self.edges.extend(graph.edges().take(Backdrop::MOST_EDGES + 1));
            }
        }
    }

    fn add_pieces<'a>(&mut self, pieces: impl Iterator<Item = &'a String>) {
        let kinds: BTreeSet<&String> = pieces.filter(|piece| !["", FILLED].contains(&piece.as_str())).collect();
        let new: Vec<String> = kinds.into_iter().filter(|kind| !self.pieces.contains(kind)).cloned().collect();
        self.pieces.extend(new);
    }

    /// The place in the palette of the colour of a `piece`, unless that is none. `blue`, `red` and `green` have their
    /// own, as do `L` and `R` for the two players, and the other kinds take what is left in their order.
    pub fn colour_of(&self, piece: &str) -> Option<usize> {
        let own = |kind: &str| {
            NAMED_COLOURS.iter().position(|&name| name == kind).or(["L", "R"].iter().position(|&name| name == kind))
        };
        let rank = || self.pieces.iter().filter(|kind| own(kind).is_none()).position(|kind| kind == piece);
        let mut free = (0..).filter(|&colour| !self.pieces.iter().any(|kind| own(kind) == Some(colour)));
        own(piece).or_else(|| free.nth(rank()?))
    }

    /// Whether this `graph`, which is one of the backdrop's, is small enough to be drawn.
    pub fn can_lay_out(&self, graph: &Graph) -> bool {
        (1..=Backdrop::MOST_VERTICES).contains(&self.vertices.len())
            && graph.edges().nth(Backdrop::MOST_EDGES).is_none()
    }

    /// The frame to draw this `board` in. `None` if neither it nor any board before it has a square.
    pub fn extent_for(&self, board: &BTreeMap<Square, String>) -> Option<Extent> {
        let shared = self.extent.clone().filter(|extent| board.keys().all(|&square| extent.holds(square)));
        shared.or_else(|| Extent::of(board.keys().copied()))
    }
}

/// One part of a position.
pub(crate) struct Panel {
    pub part: Part,
    /// `None` if its game has nothing to draw.
    pub picture: Option<Picture>,
    /// The index of its backdrop.
    backdrop: usize,
}

/// One position, with any `misere`, `left_first` or `right_first` around its parts taken off.
pub(crate) struct Scene {
    pub panels: Vec<Panel>,
    /// How many further parts are not drawn.
    pub hidden: usize,
}

impl Scene {
    pub fn has_picture(&self) -> bool {
        self.panels.iter().any(|panel| panel.picture.is_some())
    }
}

/// Positions that lead to one another, drawn alike. What a move leaves of a part has that part's backdrop.
#[derive(Default)]
pub(crate) struct Storyboard {
    pub scenes: Vec<Scene>,
    backdrops: Vec<Backdrop>,
}

/// The `parts`, with those that one [encloses](Part::enclosed) in its place.
pub(crate) fn leaves(parts: &[Part]) -> Vec<&Part> {
    let of_part = |part| Part::enclosed(part).map_or_else(|| vec![part], |inner| leaves(inner.parts()));
    parts.iter().flat_map(of_part).collect()
}

/// Which of the [`leaves`] of `position` the move is made in.
pub(crate) fn moved_leaves(position: &Position, played: &Move) -> std::ops::Range<usize> {
    let mut parts = position.parts();
    let mut moved = 0..0;
    for &index in [played.part].iter().chain(&played.within) {
        let start = moved.start + leaves(&parts[..index]).len();
        moved = start..start + leaves(&parts[index..=index]).len();
        parts = parts[index].enclosed().map_or(parts, Position::parts);
    }
    moved
}

impl Storyboard {
    pub fn starting_at(evaluator: &mut Evaluator, start: &Position) -> Result<Storyboard> {
        let mut storyboard = Storyboard::default();
        storyboard.add(evaluator, start, |_| None)?;
        Ok(storyboard)
    }

    /// Adds what a move leaves of `position`, whose scene has the index `from`.
    pub fn follow(&mut self, evaluator: &mut Evaluator, from: usize, position: &Position, played: &Move) -> Result<()> {
        let after = played.after(position);
        let moved = moved_leaves(position, played);
        let later = leaves(position.parts()).len() - moved.end;
        let left_end = leaves(after.parts()).len() - later;
        let backdrops: Vec<usize> = self.scenes[from].panels.iter().map(|panel| panel.backdrop).collect();
        let parent =
            |index: usize| if index < left_end { index.min(moved.start) } else { index - left_end + moved.end };
        self.add(evaluator, &after, |index| backdrops.get(parent(index)).copied())
    }

    /// Adds the scene of `position`. A part that has `inherited` no backdrop gets a new one.
    fn add(
        &mut self,
        evaluator: &mut Evaluator,
        position: &Position,
        inherited: impl Fn(usize) -> Option<usize>,
    ) -> Result<()> {
        let parts = leaves(position.parts());
        evaluator.budget.tick(parts.len())?;
        let mut panels = Vec::new();
        for (index, &part) in parts.iter().enumerate().take(MOST_PANELS) {
            let backdrop = inherited(index).unwrap_or_else(|| {
                self.backdrops.push(Backdrop::default());
                self.backdrops.len() - 1
            });
            let picture = picture(evaluator, part)?;
            if let Some(picture) = &picture {
                self.backdrops[backdrop].add(picture);
            }
            panels.push(Panel { part: part.clone(), picture, backdrop });
        }
        self.scenes.push(Scene { hidden: parts.len() - panels.len(), panels });
        Ok(())
    }

    pub fn backdrop(&self, panel: &Panel) -> &Backdrop {
        &self.backdrops[panel.backdrop]
    }

    pub fn has_picture(&self) -> bool {
        self.scenes.iter().any(Scene::has_picture)
    }
}

/// What the `show` clause draws for `part`. With no such clause, a game's only board or graph is drawn.
pub(crate) fn picture(evaluator: &mut Evaluator, part: &Part) -> Result<Option<Picture>> {
    if let Some(size) = part.star_size() {
        return Ok(Some(Picture::Heap(size)));
    }
    if let Some(positive) = part.negative_of() {
        return picture(evaluator, &positive.parts()[0]);
    }
    if let Some(form) = part.form() {
        return Ok(Some(Picture::Lines(vec![form.brief(WIDEST_LINE)])));
    }
    let shown_type = evaluator.program.game(part.game.id).and_then(|game| Some(game.show.as_ref()?.ty.clone()));
    let (value, ty) = match shown_type {
        Some(ty) => (evaluator.consult(part, Purpose::Picture)?, ty),
        None => {
            let args = part.args.iter().zip(&part.game.params).map(|(arg, param)| (arg.clone(), param.ty.settled()));
            let mut drawable = args.filter(|(_, ty)| *ty != Type::Str && Type::drawable().contains(ty));
            let (Some(only), None) = (drawable.next(), drawable.next()) else { return Ok(None) };
            only
        }
    };
    evaluator.budget.tick(16 * if ty == Type::Graph { 1 } else { value.len().min(1 << 16) })?;
    Ok(Some(if ty == Type::Str {
        Picture::Lines(lines(value.text()))
    } else if ty == Type::Graph {
        Picture::Graph(value.graph().clone(), Marks::default())
    } else if let Type::Tuple(_) = ty {
        Picture::Graph(value.field(0).graph().clone(), marks(&value.field(1), &evaluator.budget)?)
    } else {
        board(&value, &ty).unwrap_or_else(|| Picture::Lines(vec![print::brief(&value, &ty, WIDEST_LINE)]))
    }))
}

fn lines(text: &str) -> Vec<String> {
    let mut all = text.lines();
    let mut lines: Vec<String> = all.by_ref().take(MOST_LINES).map(|line| abridge(line, WIDEST_LINE)).collect();
    if all.next().is_some() {
        lines.push("…".to_owned());
    }
    lines
}

fn piece(text: &str) -> String {
    if text == "." { String::new() } else { abridge(text.trim(), WIDEST_PIECE) }
}

/// The marks of a `map` from vertices, or from edges.
fn marks(map: &Value, budget: &Budget) -> Result<Marks> {
    budget.tick(16 * map.len())?;
    let mut marks = Marks::default();
    for (key, text) in map.map().entries().iter().filter(|(_, text)| !piece(text.text()).is_empty()) {
        if let &Value::Pair(from, to) = key {
            marks.edges.insert((from.min(to), from.max(to)), piece(text.text()));
        } else {
            marks.vertices.insert(key.int(), piece(text.text()));
        }
    }
    Ok(marks)
}

/// A set of cells, or a map from cells to pieces. `None` if it is too large for a grid.
fn board(value: &Value, ty: &Type) -> Option<Picture> {
    if value.len() > (LARGEST_GRID * LARGEST_GRID) as usize {
        return None;
    }
    let board: BTreeMap<Square, String> = if ty.key_and_value().is_some() {
        value.map().entries().iter().map(|(cell, text)| (cell.cell(), piece(text.text()))).collect()
    } else {
        value.items().map(|cell| (cell.cell(), FILLED.to_owned())).collect()
    };
    (board.is_empty() || Extent::of(board.keys().copied()).is_some()).then_some(Picture::Board(board))
}
