//! A drawing as an SVG file. The library that writes it escapes all text.

use svg::node::element::{Circle, Path, Rectangle, Text};
use svg::{Document, Node};

use super::shape::{Anchor, Drawing, Font, Lettering, Paint, Point, Segment, Shape};
use crate::render::colour::{WHITE, web};

const MARGIN: f64 = 16.0;

/// Rounds to a tenth of a pixel, which is fine enough, and keeps files short.
fn round(length: f64) -> f64 {
    (length * 10.0).round() / 10.0
}

fn at((x, y): Point) -> String {
    format!("{} {}", round(x), round(y))
}

fn painted(mut node: impl Node, paint: Paint) -> Box<dyn Node> {
    node.assign("fill", paint.fill.map_or("none".to_owned(), web));
    if let Some(pen) = paint.pen {
        node.assign("stroke", web(pen.colour));
        node.assign("stroke-width", round(pen.width).max(0.1));
        if pen.is_dashed {
            node.assign("stroke-dasharray", at((3.0 * pen.width, 2.0 * pen.width)));
        }
    }
    Box::new(node)
}

fn path_data(segment: &Segment) -> String {
    match *segment {
        Segment::Start(point) => format!("M{}", at(point)),
        Segment::Line(point) => format!("L{}", at(point)),
        Segment::Curve([first, second, end]) => format!("C{} {} {}", at(first), at(second), at(end)),
        Segment::Close => "z".to_owned(),
    }
}

fn node(shape: &Shape) -> Box<dyn Node> {
    match *shape {
        Shape::Rectangle { corner, size, radius, paint } => {
            let rectangle = Rectangle::new().set("x", round(corner.0)).set("y", round(corner.1));
            let rectangle = rectangle.set("width", round(size.0)).set("height", round(size.1));
            painted(if radius > 0.0 { rectangle.set("rx", round(radius)) } else { rectangle }, paint)
        }
        Shape::Circle { centre, radius, paint } => {
            painted(Circle::new().set("cx", round(centre.0)).set("cy", round(centre.1)).set("r", round(radius)), paint)
        }
        Shape::Path { ref segments, paint } => {
            painted(Path::new().set("d", segments.iter().map(path_data).collect::<String>()), paint)
        }
        Shape::Blocks { ref corners, colour } => {
            let block =
                |&[from, to]: &[Point; 2]| format!("M{}H{}V{}H{}z", at(from), round(to.0), round(to.1), round(from.0));
            let path = Path::new().set("d", corners.iter().map(block).collect::<String>());
            painted(path.set("shape-rendering", "crispEdges"), Paint::filled(colour))
        }
        Shape::Dots { ref centres, size, is_square, colour } => {
            // A dot is a line of almost no length, whose cap gives it its shape.
            let data: String = centres.iter().map(|&centre| format!("M{}h.01", at(centre))).collect();
            let path = Path::new().set("d", data).set("stroke", web(colour)).set("stroke-width", round(size));
            Box::new(path.set("stroke-linecap", if is_square { "square" } else { "round" }))
        }
        Shape::Text { at: (x, y), anchor, lettering, ref text } => {
            let anchor = match anchor {
                Anchor::Start => "start",
                Anchor::Middle => "middle",
                Anchor::End => "end",
            };
            // These two are not characters at all to XML.
            let mut text = Text::new(text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"))
                .set("x", round(x))
                .set("y", round(y + Lettering::BASELINE_DROP * lettering.size))
                .set("text-anchor", anchor)
                .set("font-size", round(lettering.size));
            if lettering.font == Font::Monospace {
                text.assign("font-family", "monospace");
            }
            painted(text, Paint::filled(lettering.colour))
        }
    }
}

/// The file, with a white ground.
pub(super) fn document(drawing: &Drawing) -> String {
    let [least, greatest] = drawing.corners();
    let corner = ((least.0 - MARGIN).floor(), (least.1 - MARGIN).floor());
    let size = ((greatest.0 + MARGIN - corner.0).ceil(), (greatest.1 + MARGIN - corner.1).ceil());
    let mut document = Document::new()
        .set("width", size.0)
        .set("height", size.1)
        .set("viewBox", (corner.0, corner.1, size.0, size.1))
        .set("font-family", "sans-serif");
    let ground = Shape::Rectangle { corner, size, radius: 0.0, paint: Paint::filled(WHITE) };
    for shape in [&ground].into_iter().chain(&drawing.shapes) {
        document = document.add(node(shape));
    }
    format!("{document}\n")
}
