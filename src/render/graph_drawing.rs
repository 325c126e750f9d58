//! Draws the position graph: a box for each position where `layers` puts it, the moves as arrows, and a legend.

use super::colour::{Colour, POINT, WHITE, of_piece};
use super::drawing::{Anchor, Drawing, Lettering, Paint, Pen, Point, Segment, Shape};
use super::graph::{BoxLook, MergedArrow, caption, merged_arrows};
use super::layers::{self, LABEL_HEIGHT};
use super::layout::printable_players;
use super::scene::Painter;
use crate::analysis::picture::Picture;
use crate::base::{Budget, Result, abridge};
use crate::query::{ArrowKind, Players, PositionGraph};
use crate::theory::partizan::Side;

const FAINT: Colour = [130, 130, 130];
/// With more moves than this, their labels would bury the picture.
const MOST_LABELLED: usize = 24;
/// How far a move from a position to itself reaches out of its box.
const LOOP_WIDTH: f64 = 24.0;
/// How many characters of a label are shown.
const WIDEST_LABEL: usize = 24;
const CAPTION: Lettering = Lettering::plain(13.0);
/// The name of a position matters less once it is drawn.
const NAME_UNDER_PICTURE: Lettering = Lettering::plain(10.0);
const LABEL: Lettering = Lettering::plain(11.0);
const LEGEND: Lettering = Lettering::plain(12.0);
/// The space around what a box holds.
const PADDING: Point = (10.0, 7.0);
/// The room for a position's picture, and the scales at which one is drawn there. A smaller one could not be read.
const PICTURE_ROOM: Point = (190.0, 130.0);
const LARGEST_SCALE: f64 = 0.6;
const LEAST_SCALE: f64 = 0.35;
/// A longer text is a description, which would say the same in every box.
const MOST_LINES: usize = 4;
/// How far before its tip the line of an arrow ends. That is under the head, so that the head's point stays sharp.
const HEAD_OVERLAP: f64 = 7.0;

fn label_width(label: &str) -> f64 {
    LABEL.width(label) + 4.0
}

fn rounded_box(drawing: &mut Drawing, centre: Point, size: Point, look: BoxLook) {
    let corner = (centre.0 - size.0 / 2.0, centre.1 - size.1 / 2.0);
    let paint = Paint::outlined(look.fill, Pen::solid(look.border, look.border_width as f64));
    drawing.add(Shape::Rectangle { corner, size, radius: 8.0, paint });
}

/// The pen for a move of this `kind`. In a partizan graph it has the colour of its `mover`.
fn pen_for(kind: ArrowKind, mover: Option<Side>) -> Pen {
    let pen = match kind {
        ArrowKind::Plain => Pen::solid(FAINT, 1.0),
        ArrowKind::Winning => Pen::solid(POINT, 3.0),
        ArrowKind::Idle => Pen { colour: POINT, width: 2.0, is_dashed: true },
    };
    mover.map_or(pen, |side| Pen { colour: of_piece(side as usize), ..pen })
}

/// The line with these `segments`, and a head at its `tip` that points along the unit vector `heading`.
fn arrow(drawing: &mut Drawing, pen: Pen, segments: Vec<Segment>, tip: Point, heading: Point) {
    drawing.add(Shape::Path { segments, paint: Paint::stroked(pen) });
    let length = 7.0 + pen.width;
    let half_width = 2.5 + pen.width * 0.7;
    let corner = |side: f64| {
        (
            tip.0 - length * heading.0 + side * half_width * heading.1,
            tip.1 - length * heading.1 - side * half_width * heading.0,
        )
    };
    let segments = vec![Segment::Start(tip), Segment::Line(corner(1.0)), Segment::Line(corner(-1.0)), Segment::Close];
    drawing.add(Shape::Path { segments, paint: Paint::outlined(pen.colour, Pen::solid(pen.colour, 1.0)) });
}

/// An arrow through `points`, upright at each of them.
fn route(drawing: &mut Drawing, pen: Pen, points: &[Point]) {
    let [first, .., tip] = *points else { return };
    let heading = (tip.1 - first.1).signum();
    let mut segments = vec![Segment::Start(first)];
    for (index, pair) in points.windows(2).enumerate() {
        let shortening = if index + 2 == points.len() { HEAD_OVERLAP * heading } else { 0.0 };
        let from = pair[0];
        let to = (pair[1].0, pair[1].1 - shortening);
        let middle = (from.1 + to.1) / 2.0;
        segments.push(if from.0 == to.0 {
            Segment::Line(to)
        } else {
            Segment::Curve([(from.0, middle), (to.0, middle), to])
        });
    }
    arrow(drawing, pen, segments, tip, (0.0, heading));
}

/// An arrow that leaves a box at `(x, y)`, the middle of its right side, and comes back.
fn self_loop(drawing: &mut Drawing, pen: Pen, (x, y): Point) {
    let far = x + 1.25 * LOOP_WIDTH;
    let curve = Segment::Curve([(far, y - 14.0), (far, y + 10.0), (x + HEAD_OVERLAP, y + 10.0)]);
    arrow(drawing, pen, vec![Segment::Start((x, y - 10.0)), curve], (x, y + 10.0), (-1.0, 0.0));
}

fn label(drawing: &mut Drawing, centre: Point, text: &str) {
    let width = label_width(text);
    let corner = (centre.0 - width / 2.0, centre.1 - LABEL_HEIGHT / 2.0);
    drawing.rectangle(corner, (width, LABEL_HEIGHT), Paint::filled(WHITE));
    drawing.text(centre, Anchor::Middle, LABEL, text);
}

/// Explains, below the graph, the look of a lost position and of each kind of marked arrow that occurs.
fn legend(drawing: &mut Drawing, graph: &PositionGraph, arrows: &[MergedArrow]) {
    let [(left, _), (_, bottom)] = drawing.corners();
    let mut y = bottom + 30.0;
    rounded_box(drawing, (left + 18.0, y), (36.0, 16.0), BoxLook::LOSING);
    drawing.text((left + 46.0, y), Anchor::Start, LEGEND, "the player to move loses");
    if graph.vertices.iter().any(|vertex| BoxLook::of(vertex).fill == BoxLook::INFINITE.fill) {
        y += 22.0;
        rounded_box(drawing, (left + 18.0, y), (36.0, 16.0), BoxLook::INFINITE);
        drawing.text((left + 46.0, y), Anchor::Start, LEGEND, "no finite value, as play can go round");
    }
    let players = printable_players(&Players::of(&graph.vertices[0].position));
    for mover in [None, Some(Side::Left), Some(Side::Right)] {
        for kind in [ArrowKind::Plain, ArrowKind::Winning, ArrowKind::Idle] {
            let whose = mover.map_or(String::new(), |side| format!(" for {}", players.name(side)));
            let meaning = match kind {
                _ if !arrows.iter().any(|arrow| (arrow.kind, arrow.mover) == (kind, mover)) => continue,
                ArrowKind::Plain if mover.is_none() => continue,
                ArrowKind::Plain => format!("a move{whose}"),
                ArrowKind::Winning => format!("a winning move{whose}"),
                ArrowKind::Idle => format!("reaches a lost position, but makes no progress{whose}"),
            };
            y += 22.0;
            let line = vec![Segment::Start((left, y)), Segment::Line((left + 29.0, y))];
            arrow(drawing, pen_for(kind, mover), line, (left + 36.0, y), (1.0, 0.0));
            drawing.text((left + 46.0, y), Anchor::Start, LEGEND, &meaning);
        }
    }
}

/// The picture of each position, all at one scale. `None` unless they can be read at a size that suits a box.
fn pictures(graph: &PositionGraph, budget: &Budget) -> Result<Option<(Vec<Drawing>, f64)>> {
    let Some(storyboard) = &graph.storyboard else {
        return Ok(None);
    };
    let mut painter = Painter::small(storyboard, budget);
    let mut pictures = Vec::new();
    let mut scale = LARGEST_SCALE;
    for scene in &storyboard.scenes {
        if scene
            .panels
            .iter()
            .any(|panel| matches!(&panel.picture, Some(Picture::Lines(lines)) if lines.len() > MOST_LINES))
        {
            return Ok(None);
        }
        let picture = painter.scene(scene)?;
        scale = scale.min(PICTURE_ROOM.0 / picture.size().0).min(PICTURE_ROOM.1 / picture.size().1);
        if scale < LEAST_SCALE {
            return Ok(None);
        }
        pictures.push(picture);
    }
    Ok(Some((pictures, scale)))
}

/// What the box of each position holds: its picture, its name and its value.
fn contents(graph: &PositionGraph, budget: &Budget) -> Result<Vec<Drawing>> {
    let (pictures, scale) = pictures(graph, budget)?.unwrap_or_default();
    let name_lettering = if pictures.is_empty() { CAPTION } else { NAME_UNDER_PICTURE };
    let mut pictures = pictures.into_iter();
    let mut all = Vec::new();
    for vertex in &graph.vertices {
        let [name, value] = caption(graph, vertex);
        let mut drawing = Drawing::default();
        drawing.text((0.0, 0.0), Anchor::Middle, name_lettering, &name);
        drawing.text((0.0, 17.0), Anchor::Middle, CAPTION, &value);
        if let Some(picture) = pictures.next() {
            let (width, height) = picture.size();
            drawing.place(picture, (-width * scale / 2.0, -10.0 - height * scale), scale);
        }
        all.push(drawing);
    }
    Ok(all)
}

pub(super) fn drawing(graph: &PositionGraph, budget: &Budget) -> Result<Drawing> {
    let mut arrows = merged_arrows(graph, budget)?;
    let is_labelled = arrows.len() <= MOST_LABELLED;
    for arrow in &mut arrows {
        arrow.label = if is_labelled { abridge(&arrow.label, WIDEST_LABEL) } else { String::new() };
    }
    let room_for_label = |arrow: &MergedArrow| (!arrow.label.is_empty()).then(|| label_width(&arrow.label));
    // The layout takes no edge from a node to itself. Such a loop is drawn in a margin beside its box.
    let (loops, others): (Vec<&MergedArrow>, Vec<&MergedArrow>) =
        arrows.iter().partition(|arrow| arrow.from == arrow.to);

    let contents = contents(graph, budget)?;
    let height = contents.iter().map(|held| held.size().1).fold(0.0, f64::max) + 2.0 * PADDING.1;
    let node = |held: &Drawing| layers::Node { width: held.size().0 + 2.0 * PADDING.0, margin: 0.0 };
    let mut nodes: Vec<layers::Node> = contents.iter().map(node).collect();
    // Where both players have a loop, the second stands further out.
    let mut loop_offsets = Vec::new();
    for arrow in &loops {
        loop_offsets.push(nodes[arrow.from].margin);
        nodes[arrow.from].margin += LOOP_WIDTH + room_for_label(arrow).unwrap_or(0.0);
    }
    let edge =
        |arrow: &&MergedArrow| layers::Edge { from: arrow.from, to: arrow.to, label_width: room_for_label(arrow) };
    let layout = layers::lay_out(&nodes, height, &others.iter().map(edge).collect::<Vec<_>>(), budget)?;

    let mut drawing = Drawing::default();
    for (index, held) in contents.into_iter().enumerate() {
        let (x, y) = layout.centres[index];
        rounded_box(&mut drawing, (x, y), (nodes[index].width, height), BoxLook::of(&graph.vertices[index]));
        let size = held.size();
        drawing.place(held, (x - size.0 / 2.0, y - size.1 / 2.0), 1.0);
    }
    for (arrow, path) in others.iter().zip(&layout.routes) {
        budget.tick(16 * path.points.len())?;
        route(&mut drawing, pen_for(arrow.kind, arrow.mover), &path.points);
        if let Some(centre) = path.label {
            label(&mut drawing, centre, &arrow.label);
        }
    }
    for (arrow, offset) in loops.iter().zip(loop_offsets) {
        let (x, y) = layout.centres[arrow.from];
        let side = x + nodes[arrow.from].width / 2.0 + offset;
        self_loop(&mut drawing, pen_for(arrow.kind, arrow.mover), (side, y));
        if let Some(room) = room_for_label(arrow) {
            label(&mut drawing, (side + LOOP_WIDTH + 2.0 + room / 2.0, y), &arrow.label);
        }
    }
    legend(&mut drawing, graph, &arrows);
    Ok(drawing)
}
