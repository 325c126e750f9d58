//! A position as shapes: a heap as stones, a board as squares with pieces, a graph as vertices and edges.

use std::collections::BTreeMap;

use super::stress;
use super::text::{self, Detail};
use crate::analysis::picture::{Backdrop, Extent, FILLED, Marks, Panel, Picture, Scene, Square, Storyboard};
use crate::base::{Budget, Result};
use crate::lang::value::Graph;
use crate::render::colour::{self, Colour, INK, POINT, WHITE};
use crate::render::drawing::{Anchor, Drawing, Font, Lettering, Paint, Pen, Point, Segment, Shape};
use crate::render::layout::width;

const SQUARE: f64 = 28.0;
const FILLED_SQUARE: Colour = [196, 154, 108];
const GRID: Pen = Pen::solid([110, 110, 110], 1.0);
const COORDINATE: Lettering = Lettering { font: Font::Sans, size: 10.0, colour: [110, 110, 110] };
/// The height of a line of text, and the room of a stone.
const LINE: f64 = 20.0;
const STONE_RADIUS: f64 = 8.0;
const TYPED: Lettering = Lettering { font: Font::Monospace, size: 14.0, colour: INK };
const TITLE: Lettering = Lettering::plain(13.0);
const EDGE_LENGTH: f64 = 52.0;
const VERTEX_RADIUS: f64 = 12.0;
/// How far apart the middles of two edges with the same ends are.
const EDGE_SPACING: f64 = 12.0;

/// Draws the scenes of one storyboard.
pub(in crate::render) struct Painter<'a> {
    storyboard: &'a Storyboard,
    detail: Detail,
    /// The places of the vertices of each backdrop that has been laid out.
    layouts: Vec<(&'a Backdrop, BTreeMap<i64, Point>)>,
    budget: &'a Budget,
}

/// A disc with a `text` in it, which is made small enough.
fn disc(drawing: &mut Drawing, centre: Point, radius: f64, fill: Colour, text: &str) {
    drawing.add(Shape::Circle { centre, radius, paint: Paint::outlined(fill, Pen::solid(INK, 1.0)) });
    let size = (1.6 * radius / Lettering::plain(1.0).width(text)).min(1.15 * radius);
    drawing.text(centre, Anchor::Middle, Lettering { colour: colour::ink_on(fill), ..Lettering::plain(size) }, text);
}

fn board(
    board: &BTreeMap<Square, String>,
    Extent { rows, columns }: Extent,
    backdrop: &Backdrop,
    detail: Detail,
) -> Drawing {
    let mut drawing = Drawing::default();
    let corner =
        |(row, column): Square| ((column - columns.start()) as f64 * SQUARE, (row - rows.start()) as f64 * SQUARE);
    let (left, top) = corner((*rows.end(), *columns.end()));
    let size = (left + SQUARE, top + SQUARE);
    drawing.rectangle((0.0, 0.0), size, Paint::filled(WHITE));
    let filled = board.iter().filter(|(_, piece)| *piece == FILLED).map(|(&square, _)| corner(square));
    let corners: Vec<[Point; 2]> = filled.map(|(x, y)| [(x, y), (x + SQUARE, y + SQUARE)]).collect();
    if !corners.is_empty() {
        drawing.add(Shape::Blocks { corners, colour: FILLED_SQUARE });
    }

    for row in rows.clone() {
        let y = corner((row, *columns.start())).1;
        drawing.line((0.0, y), (size.0, y), GRID);
        if detail == Detail::Full {
            drawing.text((-5.0, y + SQUARE / 2.0), Anchor::End, COORDINATE, &row.to_string());
        }
    }
    for column in columns.clone() {
        let x = corner((*rows.start(), column)).0;
        drawing.line((x, 0.0), (x, size.1), GRID);
        if detail == Detail::Full {
            let number = column.to_string();
            let size = COORDINATE.size.min(0.9 * SQUARE / Lettering::plain(1.0).width(&number));
            drawing.text((x + SQUARE / 2.0, -9.0), Anchor::Middle, Lettering { size, ..COORDINATE }, &number);
        }
    }
    drawing.rectangle((0.0, 0.0), size, Paint::stroked(GRID));
    for (&square, piece) in board {
        if let Some(kind) = backdrop.colour_of(piece) {
            let (x, y) = corner(square);
            disc(&mut drawing, (x + SQUARE / 2.0, y + SQUARE / 2.0), 0.4 * SQUARE, colour::of_piece(kind), piece);
        }
    }
    drawing
}

/// A word of nothing but `o`s.
fn is_heap(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|letter| letter == b'o')
}

/// The `lines` in a monospace font. If words of `o`s stand only at the ends of lines, they are heaps of stones.
fn typed(lines: &[String]) -> Drawing {
    let has_stones = lines.iter().all(|line| !line.split_whitespace().rev().skip(1).any(is_heap));
    let mut drawing = Drawing::default();
    for (index, line) in lines.iter().enumerate() {
        let y = (index as f64 + 0.5) * LINE;
        drawing.reach((0.0, y - LINE / 2.0));
        drawing.reach((0.0, y + LINE / 2.0));
        // Word by word, since neither SVG nor TeX keeps a run of blanks.
        let mut column = 0;
        for word in line.split(' ') {
            let x = column as f64 * Lettering::PITCH * TYPED.size;
            if has_stones && is_heap(word) {
                for stone in 0..word.len() {
                    let centre = (x + (stone as f64 + 0.5) * LINE, y);
                    drawing.add(Shape::Circle { centre, radius: STONE_RADIUS, paint: Paint::filled(POINT) });
                }
            } else if !word.is_empty() {
                drawing.text((x, y), Anchor::Start, TYPED, word);
            }
            column += width(word) + 1;
        }
    }
    drawing
}

/// The edge with this `index` among the `count` that join two places. Several are bent apart.
fn edge(from: Point, to: Point, index: usize, count: usize) -> Vec<Segment> {
    if from == to {
        let reach = VERTEX_RADIUS * (2.6 + 0.8 * index as f64);
        let controls = [-0.8, 0.8].map(|side| (from.0 + side * reach, from.1 - reach));
        return vec![Segment::Start(from), Segment::Curve([controls[0], controls[1], to])];
    }
    if count == 1 {
        return vec![Segment::Start(from), Segment::Line(to)];
    }
    let along = (to.0 - from.0, to.1 - from.1);
    let bend = (index as f64 - (count - 1) as f64 / 2.0) * EDGE_SPACING / along.0.hypot(along.1) / 0.75;
    let control = |share: f64| (from.0 + share * along.0 - bend * along.1, from.1 + share * along.1 + bend * along.0);
    vec![Segment::Start(from), Segment::Curve([control(0.3), control(0.7), to])]
}

fn network(graph: &Graph, marks: &Marks, backdrop: &Backdrop, places: &BTreeMap<i64, Point>) -> Drawing {
    let colour_of = |mark: Option<&String>| backdrop.colour_of(mark?).map(colour::of_piece);
    let place = |vertex: i64| (places[&vertex].0 * EDGE_LENGTH, places[&vertex].1 * EDGE_LENGTH);
    let mut drawing = Drawing::default();
    // Vertices that have gone, or are yet to come, keep their room.
    for &vertex in places.keys() {
        let (x, y) = place(vertex);
        drawing.add(Shape::Circle { centre: (x, y), radius: 2.0, paint: Paint::filled(colour::INFINITE) });
        drawing.reach((x - VERTEX_RADIUS, y - VERTEX_RADIUS));
        drawing.reach((x + VERTEX_RADIUS, y + VERTEX_RADIUS));
    }
    let edges: Vec<(i64, i64)> = graph.edges().collect();
    for copies in edges.chunk_by(|a, b| a == b) {
        for (index, &(from, to)) in copies.iter().enumerate() {
            let segments = edge(place(from), place(to), index, copies.len());
            let pen = colour_of(marks.edges.get(&(from, to))).map_or(Pen::solid(INK, 1.5), |own| Pen::solid(own, 4.0));
            drawing.add(Shape::Path { segments, paint: Paint::stroked(pen) });
        }
    }
    for vertex in graph.vertices() {
        let fill = colour_of(marks.vertices.get(&vertex)).unwrap_or(WHITE);
        disc(&mut drawing, place(vertex), VERTEX_RADIUS, fill, &vertex.to_string());
    }
    drawing
}

impl<'a> Painter<'a> {
    /// For a position that stands alone.
    pub fn full(storyboard: &'a Storyboard, budget: &'a Budget) -> Painter<'a> {
        Painter { storyboard, detail: Detail::Full, layouts: vec![], budget }
    }

    /// For positions that are one of many.
    pub fn small(storyboard: &'a Storyboard, budget: &'a Budget) -> Painter<'a> {
        Painter { detail: Detail::Small, ..Painter::full(storyboard, budget) }
    }

    fn places(&mut self, backdrop: &'a Backdrop) -> Result<&BTreeMap<i64, Point>> {
        let index = match self.layouts.iter().position(|(known, _)| std::ptr::eq(*known, backdrop)) {
            Some(index) => index,
            None => {
                self.layouts.push((backdrop, stress::places(&backdrop.vertices, &backdrop.edges, self.budget)?));
                self.layouts.len() - 1
            }
        };
        Ok(&self.layouts[index].1)
    }

    fn panel(&mut self, panel: &Panel) -> Result<Drawing> {
        let backdrop = self.storyboard.backdrop(panel);
        match &panel.picture {
            Some(Picture::Board(squares)) => {
                self.budget.tick(16 * squares.len())?;
                if let Some(extent) = backdrop.extent_for(squares) {
                    return Ok(board(squares, extent, backdrop, self.detail));
                }
            }
            Some(Picture::Graph(graph, marks)) if backdrop.can_lay_out(graph) => {
                return Ok(network(graph, marks, backdrop, self.places(backdrop)?));
            }
            _ => {}
        }
        // The stones of a heap speak for themselves, so it is drawn without its size.
        let lines = text::panel(self.storyboard, panel, Detail::Small);
        self.budget.tick(lines.iter().map(String::len).sum())?;
        Ok(typed(&lines))
    }

    /// Heaps and text go one below the other, and boards and graphs side by side.
    pub fn scene(&mut self, scene: &Scene) -> Result<Drawing> {
        let titles = text::titles(scene, self.detail);
        let margin = titles.iter().map(|title| TITLE.width(title)).fold(0.0, f64::max);
        let is_solid = |panel: &Panel| matches!(panel.picture, Some(Picture::Board(_) | Picture::Graph(..)));
        let is_across = scene.panels.iter().all(is_solid);
        let mut drawing = Drawing::default();
        let mut corner = (0.0, 0.0);
        for (panel, title) in scene.panels.iter().zip(&titles) {
            let picture = self.panel(panel)?;
            let size = picture.size();
            if is_across && corner.0 > 0.0 && corner.0 + size.0 > 16.0 * SQUARE {
                corner = (0.0, drawing.corners()[1].1 + LINE);
            }
            if !title.is_empty() {
                drawing.text((corner.0, corner.1 + LINE / 2.0), Anchor::Start, TITLE, title);
            }
            let indent = if margin > 0.0 { margin + 6.0 } else { 0.0 };
            drawing.place(picture, (corner.0 + indent, corner.1), 1.0);
            if is_across {
                corner.0 += indent + size.0 + LINE;
            } else {
                corner.1 += size.1 + if size.1 > LINE { LINE / 2.0 } else { 0.0 };
            }
        }
        if let Some(remark) = text::remark(scene) {
            drawing.text((0.0, drawing.corners()[1].1 + LINE / 2.0), Anchor::Start, TITLE, &remark);
        }
        Ok(drawing)
    }
}
