//! The few SVG shapes that pictures are made of. Text goes in only through [`Drawing::text`], which escapes it.

use svg::node::element::{Path, Rectangle, Text};
use svg::{Document, Node};

use super::colour::{Colour, INK, WHITE, web};
use super::printable;

/// How far the baseline of a text lies below its middle, as a share of the font's size.
const BASELINE_DROP: f64 = 0.35;

/// Shapes in the order in which they are painted. Places are `(x, y)` in pixels, with `y` downward.
#[derive(Default)]
pub(super) struct Drawing(Vec<Box<dyn Node>>);

/// Rounds to a tenth of a pixel, which is fine enough, and keeps files short.
pub(super) fn round(length: f64) -> f64 {
    (length * 10.0).round() / 10.0
}

impl Drawing {
    pub fn add(&mut self, node: impl Node) {
        self.0.push(Box::new(node));
    }

    /// `anchor` is `start`, `middle` or `end`; `y` is the middle of the line.
    pub fn text(&mut self, (x, y): (f64, f64), anchor: &str, size: f64, text: &str) {
        // These two are not characters at all to XML.
        let text = Text::new(printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")).set("fill", web(INK));
        self.add(
            text.set("x", round(x))
                .set("y", round(y + BASELINE_DROP * size))
                .set("text-anchor", anchor)
                .set("font-size", size),
        );
    }

    pub fn rectangle(&mut self, (x, y): (f64, f64), (width, height): (f64, f64), fill: Colour) {
        self.add(
            Rectangle::new()
                .set("x", round(x))
                .set("y", round(y))
                .set("width", round(width))
                .set("height", round(height))
                .set("fill", web(fill)),
        );
    }

    /// An unfilled line with this path `data`. It is not yet part of a drawing.
    pub fn stroke(data: String, colour: Colour, width: f64) -> Path {
        Path::new().set("d", data).set("fill", "none").set("stroke", web(colour)).set("stroke-width", width)
    }

    pub fn line(&mut self, from: (f64, f64), to: (f64, f64), colour: Colour) {
        self.add(Drawing::stroke(
            format!("M{} {}L{} {}", round(from.0), round(from.1), round(to.0), round(to.1)),
            colour,
            1.0,
        ));
    }

    /// The file, showing the rectangle of this `size` from `corner` on a white ground.
    pub fn finish(self, corner: (f64, f64), size: (f64, f64)) -> String {
        let corner = (corner.0.floor(), corner.1.floor());
        let size = (size.0.ceil(), size.1.ceil());
        let mut ground = Drawing::default();
        ground.rectangle(corner, size, WHITE);
        let mut document = Document::new()
            .set("width", size.0)
            .set("height", size.1)
            .set("viewBox", (corner.0, corner.1, size.0, size.1))
            .set("font-family", "sans-serif");
        for node in ground.0.into_iter().chain(self.0) {
            document = document.add(node);
        }
        format!("{document}\n")
    }
}
