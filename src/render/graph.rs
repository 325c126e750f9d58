//! The position graph as DOT, or laid out in layers and drawn as SVG.

use indexmap::IndexMap;
use layout::core::base::Orientation;
use layout::core::color::Color;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::Point;
use layout::core::style::{LineStyleKind, StyleAttr};
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;
use svg::node::element::{Path, Rectangle};

use super::chart::{Colour, INFINITE, LOSING, POINT};
use super::drawing::{Drawing, INK, WHITE, round, web};
use super::layout::width;
use super::printable;
use super::text::value_text;
use crate::diagnostic::abridge;
use crate::query::{ArrowKind, PositionGraph, Vertex};
use crate::theory::{GameValue, Outcome};

const LOSING_FILL: Colour = [251, 220, 196];
const INFINITE_FILL: Colour = [236, 236, 236];
const FAINT: Colour = [130, 130, 130];
/// With more moves than this, their labels would bury the picture.
const MOST_LABELLED: usize = 24;

fn caption(vertex: &Vertex) -> [String; 2] {
    [abridge(&vertex.position.brief(), 48), value_text(&vertex.appraisal) + if vertex.is_cut { "  …" } else { "" }]
}

/// The fill, the border and its width.
fn look(vertex: &Vertex) -> (Colour, Colour, usize) {
    match &vertex.appraisal.value {
        _ if vertex.appraisal.outcome == Outcome::Lose => (LOSING_FILL, LOSING, 3),
        Some(GameValue::Infinite(_)) => (INFINITE_FILL, INFINITE, 1),
        _ => (WHITE, INK, 1),
    }
}

/// The moves between each two positions as one, with their labels joined.
fn merged(graph: &PositionGraph) -> IndexMap<(usize, usize), (ArrowKind, String)> {
    let mut merged: IndexMap<_, (ArrowKind, String)> = IndexMap::new();
    for arrow in &graph.arrows {
        let label = &mut merged.entry((arrow.from, arrow.to)).or_insert((arrow.kind, String::new())).1;
        label.extend([if label.is_empty() { "" } else { ", " }, &printable(&arrow.label)]);
    }
    merged
}

pub(super) fn dot(graph: &PositionGraph) -> String {
    // Graphviz reads both backslash escapes and HTML entities in a label.
    let quoted = |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    let mut text =
        format!("digraph \"{}\" {{\n  node [shape=box, style=\"rounded,filled\"];\n", quoted(&graph.name.brief()));
    for (index, vertex) in graph.vertices.iter().enumerate() {
        let ([name, value], (fill, border, pen)) = (caption(vertex), look(vertex));
        text += &format!(
            "  n{index} [label=\"{}\\n{value}\", fillcolor=\"{}\", color=\"{}\", penwidth={pen}];\n",
            quoted(&name),
            web(fill),
            web(border)
        );
    }
    for ((from, to), (kind, label)) in merged(graph) {
        let marked = match kind {
            ArrowKind::Plain => String::new(),
            ArrowKind::Winning => format!(", color=\"{}\", penwidth=3", web(POINT)),
            ArrowKind::Idle => format!(", color=\"{}\", style=dashed", web(POINT)),
        };
        text += &format!("  n{from} -> n{to} [label=\"{}\"{marked}];\n", quoted(&label));
    }
    text + "}\n"
}

/// Draws what the layout has placed, and notes how far it reaches.
struct Canvas {
    drawing: Drawing,
    least: Point,
    greatest: Point,
    /// Those of the arrows, which go on top of everything else: the place, the way to give way, and the text.
    labels: Vec<(Point, f64, String)>,
}

fn colour(colour: Colour) -> Color {
    Color::new(u32::from_be_bytes([colour[0], colour[1], colour[2], 255]))
}

/// The layout writes a colour with its opacity, which not every viewer reads.
fn opaque(colour: Color) -> String {
    colour.to_web_color()[..7].to_owned()
}

impl Canvas {
    fn reach(&mut self, corner: Point, size: Point) {
        self.least = Point::new(self.least.x.min(corner.x), self.least.y.min(corner.y));
        self.greatest = Point::new(self.greatest.x.max(corner.x + size.x), self.greatest.y.max(corner.y + size.y));
    }

    fn head(&mut self, tip: Point, from: Point, look: &StyleAttr) {
        let back = from.sub(tip).scale((8.0 + look.line_width as f64) / from.distance_to(tip).max(0.001));
        let [left, right] = [0.4, -0.4].map(|angle| tip.add(back.rotate(angle)));
        let corners = [tip, left, right].map(|corner| format!("{} {}", round(corner.x), round(corner.y)));
        let paint = opaque(look.line_color);
        self.drawing.add(
            Path::new().set("d", format!("M{}z", corners.join("L"))).set("fill", paint.clone()).set("stroke", paint),
        );
    }
}

impl RenderBackend for Canvas {
    fn draw_rect(&mut self, corner: Point, size: Point, look: &StyleAttr, _: Option<String>, _: Option<ClipHandle>) {
        self.reach(corner, size);
        let shape = Rectangle::new()
            .set("x", round(corner.x))
            .set("y", round(corner.y))
            .set("width", round(size.x))
            .set("height", round(size.y));
        let shape = shape.set("rx", 8).set("fill", look.fill_color.map_or("none".to_owned(), opaque));
        self.drawing.add(shape.set("stroke", opaque(look.line_color)).set("stroke-width", look.line_width));
    }

    fn draw_line(&mut self, from: Point, to: Point, _: &StyleAttr, _: Option<String>) {
        self.drawing.line((from.x, from.y), (to.x, to.y), INK);
    }

    fn draw_circle(&mut self, centre: Point, size: Point, look: &StyleAttr, properties: Option<String>) {
        self.draw_rect(centre.sub(size.scale(0.5)), size, look, properties, None);
    }

    fn draw_text(&mut self, centre: Point, text: &str, look: &StyleAttr) {
        let (size, count) = (look.font_size as f64, text.lines().count() as f64);
        for (index, line) in text.lines().enumerate() {
            let (y, half) =
                (centre.y + 1.3 * size * (index as f64 - (count - 1.0) / 2.0), 0.3 * size * width(line) as f64);
            self.reach(Point::new(centre.x - half, y), Point::new(2.0 * half, 0.0));
            self.drawing.text((centre.x, y), "middle", size, line);
        }
    }

    /// The first pair is the start and its control point; each later one is a control point and then a point.
    fn draw_arrow(
        &mut self,
        path: &[(Point, Point)],
        dashed: bool,
        heads: (bool, bool),
        look: &StyleAttr,
        label: Option<String>,
        _: &str,
    ) {
        // An arrow that runs against the layers steps aside, or it would lie on the one that it answers.
        let aside = Point::new(if heads.0 && path.len() == 2 { -26.0 } else { 0.0 }, 0.0);
        let path = &path.iter().map(|pair| (pair.0.add(aside), pair.1.add(aside))).collect::<Vec<_>>()[..];
        let [(start, leaving), rest @ .., (arriving, end)] = path else { return };
        path.iter().flat_map(|pair| [pair.0, pair.1]).for_each(|point| self.reach(point, Point::zero()));
        let at = |point: &Point| format!("{} {}", round(point.x), round(point.y));
        let curves: Vec<String> = rest
            .iter()
            .chain([&(*arriving, *end)])
            .map(|(control, point)| format!("{} {}", at(control), at(point)))
            .collect();
        let curve = Drawing::stroke(
            format!("M{}C{} {}", at(start), at(leaving), curves.join("S")),
            INK,
            look.line_width as f64,
        );
        self.drawing.add(
            curve.set("stroke", opaque(look.line_color)).set("stroke-dasharray", if dashed { "6 4" } else { "none" }),
        );
        [(heads.0, start, leaving), (heads.1, end, arriving)]
            .into_iter()
            .filter(|own| own.0)
            .for_each(|(_, tip, from)| self.head(*tip, *from, look));
        // Near its source, where the arrows of one position have just parted.
        let first = path.get(1).unwrap_or(&path[0]);
        let before = if let [.., (control, point)] = rest {
            (*point, point.scale(2.0).sub(*control))
        } else {
            (*start, *leaving)
        };
        let [a, b, c, d] =
            if heads.0 { [*end, *arriving, before.1, before.0] } else { [*start, *leaving, first.0, first.1] };
        let place = a.scale(0.216).add(b.scale(0.432)).add(c.scale(0.288)).add(d.scale(0.064));
        self.labels.extend(label.map(|label| (place, if heads.0 { -7.0 } else { 7.0 }, label)));
    }

    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
}

fn pen(kind: ArrowKind) -> StyleAttr {
    let (ink, width) = match kind {
        ArrowKind::Plain => (FAINT, 1),
        ArrowKind::Winning => (POINT, 3),
        ArrowKind::Idle => (POINT, 2),
    };
    StyleAttr::new(colour(ink), width, None, 0, 11)
}

pub(super) fn svg(graph: &PositionGraph) -> String {
    let mut visual = VisualGraph::new(Orientation::TopToBottom);
    let mut handles = Vec::new();
    for vertex in &graph.vertices {
        let (lines, (fill, border, pen)) = (caption(vertex).map(|line| abridge(&line, 48)), look(vertex));
        let size = Point::new(7.6 * width(&lines[0]).max(width(&lines[1])) as f64 + 20.0, 46.0);
        let style = StyleAttr::new(colour(border), pen, Some(colour(fill)), 8, 13);
        handles.push(visual.add_node(Element::create(
            ShapeKind::new_box(&lines.join("\n")),
            style,
            Orientation::LeftToRight,
            size,
        )));
    }
    let arrows = merged(graph);
    for (&(from, to), (kind, label)) in &arrows {
        // The layout hands an arrow's properties on as they are, and would give a label a layer of its own.
        let properties = (arrows.len() <= MOST_LABELLED && !label.is_empty()).then(|| abridge(label, 24));
        let line_style = if *kind == ArrowKind::Idle { LineStyleKind::Dashed } else { LineStyleKind::Normal };
        visual.add_edge(
            Arrow { properties, line_style, look: pen(*kind), ..Arrow::default() },
            handles[from],
            handles[to],
        );
    }
    let mut canvas = Canvas {
        drawing: Drawing::default(),
        least: Point::splat(f64::MAX),
        greatest: Point::splat(f64::MIN),
        labels: vec![],
    };
    visual.do_it(false, arrows.len() > 120, false, &mut canvas);
    let mut taken: Vec<(Point, f64)> = Vec::new();
    for (mut place, onward, label) in std::mem::take(&mut canvas.labels) {
        let half = 3.0 * width(&label) as f64 + 2.0;
        while taken
            .iter()
            .any(|(other, reach)| (other.x - place.x).abs() < half + reach && (other.y - place.y).abs() < 13.0)
        {
            place.y += onward;
        }
        taken.push((place, half));
        canvas.drawing.rectangle((place.x - half, place.y - 6.5), (2.0 * half, 13.0), WHITE);
        canvas.draw_text(place, &label, &pen(ArrowKind::Plain));
    }
    let (left, mut y) = (canvas.least.x, canvas.greatest.y + 30.0);
    canvas.draw_rect(
        Point::new(left, y - 8.0),
        Point::new(36.0, 16.0),
        &StyleAttr::new(colour(LOSING), 3, Some(colour(LOSING_FILL)), 0, 0),
        None,
        None,
    );
    canvas.drawing.text((left + 46.0, y), "start", 12.0, "the player to move loses");
    let legend =
        [(ArrowKind::Winning, "a winning move"), (ArrowKind::Idle, "reaches a lost position, but makes no progress")];
    for (kind, meaning) in legend.into_iter().filter(|(kind, _)| arrows.values().any(|own| own.0 == *kind)) {
        y += 22.0;
        let (from, to) = (Point::new(left, y), Point::new(left + 36.0, y));
        canvas.draw_arrow(&[(from, from), (from, to)], kind == ArrowKind::Idle, (false, true), &pen(kind), None, "");
        canvas.drawing.text((left + 46.0, y), "start", 12.0, meaning);
    }
    canvas.reach(Point::new(left, y), Point::new(340.0, 8.0));
    let size = canvas.greatest.sub(canvas.least);
    canvas.drawing.finish((left - 16.0, canvas.least.y - 16.0), (size.x + 32.0, size.y + 32.0))
}
