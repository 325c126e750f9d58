//! Draws the position graph as SVG: a box for each position where `layers` puts it, the moves as arrows, and a legend.
//!
//! Lengths are in pixels. No font is at hand to measure text, so its width is estimated from its number of columns.

use svg::node::element::{Path, Rectangle};

use super::colour::{Colour, POINT, WHITE, web};
use super::drawing::{Drawing, round};
use super::graph::{BoxLook, MergedArrow, WIDEST_CAPTION, caption, merged_arrows};
use super::layers::{self, LABEL_HEIGHT, NODE_HEIGHT, Point};
use super::layout::width;
use crate::base::{Budget, Result, abridge};
use crate::query::{ArrowKind, PositionGraph};

const FAINT: Colour = [130, 130, 130];
/// With more moves than this, their labels would bury the picture.
const MOST_LABELLED: usize = 24;
/// How far a move from a position to itself reaches out of its box.
const LOOP_WIDTH: f64 = 24.0;
const MARGIN: f64 = 16.0;
/// How many characters of a label are shown.
const WIDEST_LABEL: usize = 24;
/// The sizes of the fonts, and about how wide a character is in each.
const CAPTION_FONT: f64 = 13.0;
const CAPTION_CHARACTER: f64 = 7.6;
const LABEL_FONT: f64 = 11.0;
const LABEL_CHARACTER: f64 = 6.4;
const LEGEND_FONT: f64 = 12.0;
/// How far before its tip the line of an arrow ends. That is under the head, so that the head's point stays sharp.
const HEAD_OVERLAP: f64 = 7.0;

/// A drawing, and the corners of the rectangle that holds all of it.
struct Canvas {
    drawing: Drawing,
    least: Point,
    greatest: Point,
}

/// A point as path data has it.
fn at((x, y): Point) -> String {
    format!("{} {}", round(x), round(y))
}

fn label_width(label: &str) -> f64 {
    LABEL_CHARACTER * width(label) as f64 + 4.0
}

impl Canvas {
    /// Widens the canvas to hold this point.
    fn reach(&mut self, (x, y): Point) {
        self.least = (self.least.0.min(x), self.least.1.min(y));
        self.greatest = (self.greatest.0.max(x), self.greatest.1.max(y));
    }

    fn rounded_box(&mut self, centre: Point, (width, height): Point, look: BoxLook) {
        let corner = (centre.0 - width / 2.0, centre.1 - height / 2.0);
        self.reach(corner);
        self.reach((corner.0 + width, corner.1 + height));
        let shape = Rectangle::new().set("x", round(corner.0)).set("y", round(corner.1));
        let shape = shape.set("width", round(width)).set("height", round(height)).set("rx", 8);
        self.drawing.add(
            shape.set("fill", web(look.fill)).set("stroke", web(look.border)).set("stroke-width", look.border_width),
        );
    }

    /// The line with this path `data`, and a head at its `tip` that points along the unit vector `heading`.
    fn arrow(&mut self, kind: ArrowKind, data: String, tip: Point, heading: Point) {
        let (ink, pen, dashes) = match kind {
            ArrowKind::Plain => (FAINT, 1.0, "none"),
            ArrowKind::Winning => (POINT, 3.0, "none"),
            ArrowKind::Idle => (POINT, 2.0, "6 4"),
        };
        self.drawing.add(Drawing::stroke(data, ink, pen).set("stroke-dasharray", dashes));
        let length = 7.0 + pen;
        let half_width = 2.5 + pen * 0.7;
        let corner = |side: f64| {
            (
                tip.0 - length * heading.0 + side * half_width * heading.1,
                tip.1 - length * heading.1 - side * half_width * heading.0,
            )
        };
        let head = format!("M{}L{}L{}z", at(tip), at(corner(1.0)), at(corner(-1.0)));
        self.drawing.add(Path::new().set("d", head).set("fill", web(ink)).set("stroke", web(ink)));
    }

    /// An arrow through `points`, upright at each of them.
    fn route(&mut self, kind: ArrowKind, points: &[Point]) {
        let [first, .., tip] = *points else { return };
        let heading = (tip.1 - first.1).signum();
        let mut data = format!("M{}", at(first));
        for (index, pair) in points.windows(2).enumerate() {
            let shortening = if index + 2 == points.len() { HEAD_OVERLAP * heading } else { 0.0 };
            let from = pair[0];
            let to = (pair[1].0, pair[1].1 - shortening);
            if from.0 == to.0 {
                data += &format!("V{}", round(to.1));
            } else {
                let middle = (from.1 + to.1) / 2.0;
                data += &format!("C{} {} {}", at((from.0, middle)), at((to.0, middle)), at(to));
            }
            self.reach(to);
        }
        self.arrow(kind, data, tip, (0.0, heading));
    }

    /// An arrow that leaves a box at `(x, y)`, the middle of its right side, and comes back.
    fn self_loop(&mut self, kind: ArrowKind, (x, y): Point) {
        let far = x + 1.25 * LOOP_WIDTH;
        let data = format!(
            "M{}C{} {} {}",
            at((x, y - 10.0)),
            at((far, y - 14.0)),
            at((far, y + 10.0)),
            at((x + HEAD_OVERLAP, y + 10.0))
        );
        self.reach((x + LOOP_WIDTH, y));
        self.arrow(kind, data, (x, y + 10.0), (-1.0, 0.0));
    }

    fn label(&mut self, centre: Point, text: &str) {
        let half = label_width(text) / 2.0;
        self.reach((centre.0 - half, centre.1));
        self.reach((centre.0 + half, centre.1));
        self.drawing.rectangle((centre.0 - half, centre.1 - LABEL_HEIGHT / 2.0), (2.0 * half, LABEL_HEIGHT), WHITE);
        self.drawing.text(centre, "middle", LABEL_FONT, text);
    }

    /// Explains, below the graph, the look of a lost position and of each kind of marked arrow that occurs.
    fn legend(&mut self, arrows: &[MergedArrow]) {
        let left = self.least.0;
        let mut y = self.greatest.1 + 30.0;
        self.rounded_box((left + 18.0, y), (36.0, 16.0), BoxLook::LOSING);
        self.drawing.text((left + 46.0, y), "start", LEGEND_FONT, "the player to move loses");
        let meanings = [
            (ArrowKind::Winning, "a winning move"),
            (ArrowKind::Idle, "reaches a lost position, but makes no progress"),
        ];
        for (kind, meaning) in meanings {
            if arrows.iter().any(|arrow| arrow.kind == kind) {
                y += 22.0;
                self.arrow(kind, format!("M{}h29", at((left, y))), (left + 36.0, y), (1.0, 0.0));
                self.drawing.text((left + 46.0, y), "start", LEGEND_FONT, meaning);
            }
        }
        self.reach((left + 340.0, y + 8.0));
    }
}

pub(super) fn svg(graph: &PositionGraph, budget: &Budget) -> Result<String> {
    let mut arrows = merged_arrows(graph, budget)?;
    let is_labelled = arrows.len() <= MOST_LABELLED;
    for arrow in &mut arrows {
        arrow.label = if is_labelled { abridge(&arrow.label, WIDEST_LABEL) } else { String::new() };
    }
    let room_for_label = |arrow: &MergedArrow| (!arrow.label.is_empty()).then(|| label_width(&arrow.label));
    // The layout takes no edge from a node to itself. Such a loop is drawn in a margin beside its box.
    let (loops, others): (Vec<&MergedArrow>, Vec<&MergedArrow>) =
        arrows.iter().partition(|arrow| arrow.from == arrow.to);

    let captions: Vec<[String; 2]> =
        graph.vertices.iter().map(|vertex| caption(vertex).map(|line| abridge(&line, WIDEST_CAPTION))).collect();
    let node = |[name, value]: &[String; 2]| layers::Node {
        width: CAPTION_CHARACTER * width(name).max(width(value)) as f64 + 20.0,
        margin: 0.0,
    };
    let mut nodes: Vec<layers::Node> = captions.iter().map(node).collect();
    for arrow in &loops {
        nodes[arrow.from].margin = LOOP_WIDTH + room_for_label(arrow).unwrap_or(0.0);
    }
    let edge =
        |arrow: &&MergedArrow| layers::Edge { from: arrow.from, to: arrow.to, label_width: room_for_label(arrow) };
    let layout = layers::lay_out(&nodes, &others.iter().map(edge).collect::<Vec<_>>(), budget)?;

    let mut canvas =
        Canvas { drawing: Drawing::default(), least: (f64::MAX, f64::MAX), greatest: (f64::MIN, f64::MIN) };
    for (index, &(x, y)) in layout.centres.iter().enumerate() {
        canvas.rounded_box((x, y), (nodes[index].width, NODE_HEIGHT), BoxLook::of(&graph.vertices[index]));
        canvas.drawing.text((x, y - 8.5), "middle", CAPTION_FONT, &captions[index][0]);
        canvas.drawing.text((x, y + 8.5), "middle", CAPTION_FONT, &captions[index][1]);
    }
    for (arrow, route) in others.iter().zip(&layout.routes) {
        budget.tick(16 * route.points.len())?;
        canvas.route(arrow.kind, &route.points);
        if let Some(centre) = route.label {
            canvas.label(centre, &arrow.label);
        }
    }
    for arrow in &loops {
        let (x, y) = layout.centres[arrow.from];
        let side = x + nodes[arrow.from].width / 2.0;
        canvas.self_loop(arrow.kind, (side, y));
        if let Some(room) = room_for_label(arrow) {
            canvas.label((side + LOOP_WIDTH + 2.0 + room / 2.0, y), &arrow.label);
        }
    }
    canvas.legend(&arrows);
    let Canvas { drawing, least, greatest } = canvas;
    let size = (greatest.0 - least.0 + 2.0 * MARGIN, greatest.1 - least.1 + 2.0 * MARGIN);
    Ok(drawing.finish((least.0 - MARGIN, least.1 - MARGIN), size))
}
