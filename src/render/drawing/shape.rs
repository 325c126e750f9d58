//! The few shapes that pictures are made of, and the room that each takes. Lengths are in pixels.

use unicode_width::UnicodeWidthChar;

use crate::render::colour::{Colour, INK};
use crate::render::layout::printable;

/// `(x, y)`, with `y` downward. A size is a point too.
pub(in crate::render) type Point = (f64, f64);

/// Where a drawing is to go: as SVG to a screen, or as TikZ to a page.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::render) enum Medium {
    Screen,
    Paper,
}

#[derive(Clone, Copy)]
pub(in crate::render) struct Pen {
    pub colour: Colour,
    pub width: f64,
    pub is_dashed: bool,
}

impl Pen {
    pub const fn solid(colour: Colour, width: f64) -> Pen {
        Pen { colour, width, is_dashed: false }
    }
}

#[derive(Clone, Copy)]
pub(in crate::render) struct Paint {
    pub fill: Option<Colour>,
    pub pen: Option<Pen>,
}

impl Paint {
    pub const fn filled(colour: Colour) -> Paint {
        Paint { fill: Some(colour), pen: None }
    }

    pub const fn stroked(pen: Pen) -> Paint {
        Paint { fill: None, pen: Some(pen) }
    }

    pub const fn outlined(colour: Colour, pen: Pen) -> Paint {
        Paint { fill: Some(colour), pen: Some(pen) }
    }
}

#[derive(Clone, Copy)]
pub(in crate::render) enum Segment {
    Start(Point),
    Line(Point),
    /// A cubic Bézier curve: two control points, and its end.
    Curve([Point; 3]),
    Close,
}

/// Which end of a text stands at its place.
#[derive(Clone, Copy)]
pub(in crate::render) enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::render) enum Font {
    Sans,
    Monospace,
}

#[derive(Clone, Copy)]
pub(in crate::render) struct Lettering {
    pub font: Font,
    pub size: f64,
    pub colour: Colour,
}

impl Lettering {
    /// How far the baseline of a text lies below its middle, as a share of the font's size.
    pub const BASELINE_DROP: f64 = 0.35;
    /// The width of a monospace character, likewise.
    pub const PITCH: f64 = 0.602;

    pub const fn plain(size: f64) -> Lettering {
        Lettering { font: Font::Sans, size, colour: INK }
    }

    /// An upper bound for the width of `text`. No font is at hand to measure with, so the classes of characters here
    /// are rounded up from DejaVu Sans, the widest of the usual ones.
    pub fn width(self, text: &str) -> f64 {
        let share = |c: char| match c {
            _ if self.font == Font::Monospace => Lettering::PITCH * c.width().unwrap_or(0) as f64,
            ' ' | 'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | ';' | '\'' | '|' | '/' | '\\' => 0.34,
            'f' | 'r' | 't' | '(' | ')' | '[' | ']' | '-' | '!' => 0.42,
            'm' | 'w' | 'M' | 'W' | '@' | '%' => 1.0,
            'a'..='z' | '0'..='9' | '_' | '{' | '}' | '"' | '*' | '?' => 0.64,
            'A'..='Z' => 0.79,
            _ if c.is_ascii() => 0.84,
            _ => 0.4 + 0.6 * c.width().unwrap_or(0) as f64,
        };
        self.size * text.chars().map(share).sum::<f64>()
    }
}

pub(in crate::render) enum Shape {
    Rectangle {
        corner: Point,
        size: Point,
        radius: f64,
        paint: Paint,
    },
    Circle {
        centre: Point,
        radius: f64,
        paint: Paint,
    },
    Path {
        segments: Vec<Segment>,
        paint: Paint,
    },
    /// Many rectangles of one colour, each by two opposite corners.
    Blocks {
        corners: Vec<[Point; 2]>,
        colour: Colour,
    },
    /// Many dots of one look.
    Dots {
        centres: Vec<Point>,
        size: f64,
        is_square: bool,
        colour: Colour,
    },
    /// One line, whose middle is at the height of `at`.
    Text {
        at: Point,
        anchor: Anchor,
        lettering: Lettering,
        text: String,
    },
}

impl Shape {
    /// Points whose bounding rectangle holds the shape, but for the width of its pen.
    fn outline(&self) -> Vec<Point> {
        let around = |(x, y): Point, reach: f64| [(x - reach, y - reach), (x + reach, y + reach)];
        match self {
            Shape::Rectangle { corner, size, .. } => vec![*corner, (corner.0 + size.0, corner.1 + size.1)],
            Shape::Circle { centre, radius, .. } => around(*centre, *radius).into(),
            Shape::Path { segments, .. } => {
                let points = |segment: &Segment| match *segment {
                    Segment::Start(point) | Segment::Line(point) => vec![point],
                    Segment::Curve(points) => points.into(),
                    Segment::Close => vec![],
                };
                segments.iter().flat_map(points).collect()
            }
            Shape::Blocks { corners, .. } => corners.concat(),
            Shape::Dots { centres, size, .. } => {
                centres.iter().flat_map(|&centre| around(centre, size / 2.0)).collect()
            }
            Shape::Text { at: (x, y), anchor, lettering, text } => {
                let width = lettering.width(text);
                let left = match anchor {
                    Anchor::Start => *x,
                    Anchor::Middle => x - width / 2.0,
                    Anchor::End => x - width,
                };
                vec![(left, y - 0.6 * lettering.size), (left + width, y + 0.6 * lettering.size)]
            }
        }
    }

    /// Scales the shape about the origin, and then moves it by `offset`.
    fn transform(&mut self, scale: f64, offset: Point) {
        let place = |point: &mut Point| *point = (point.0 * scale + offset.0, point.1 * scale + offset.1);
        let thin = |paint: &mut Paint| paint.pen = paint.pen.map(|pen| Pen { width: pen.width * scale, ..pen });
        match self {
            Shape::Rectangle { corner, size, radius, paint } => {
                place(corner);
                *size = (size.0 * scale, size.1 * scale);
                *radius *= scale;
                thin(paint);
            }
            Shape::Circle { centre, radius, paint } => {
                place(centre);
                *radius *= scale;
                thin(paint);
            }
            Shape::Path { segments, paint } => {
                for segment in segments {
                    match segment {
                        Segment::Start(point) | Segment::Line(point) => place(point),
                        Segment::Curve(points) => points.iter_mut().for_each(place),
                        Segment::Close => {}
                    }
                }
                thin(paint);
            }
            Shape::Blocks { corners, .. } => corners.iter_mut().flatten().for_each(place),
            Shape::Dots { centres, size, .. } => {
                centres.iter_mut().for_each(place);
                *size *= scale;
            }
            Shape::Text { at, lettering, .. } => {
                place(at);
                lettering.size *= scale;
            }
        }
    }
}

/// Shapes in the order in which they are painted.
#[derive(Default)]
pub(in crate::render) struct Drawing {
    pub(super) shapes: Vec<Shape>,
    /// The top left and the bottom right corner of all that is drawn or kept free.
    corners: Option<[Point; 2]>,
}

impl Drawing {
    pub fn add(&mut self, shape: Shape) {
        for point in shape.outline() {
            self.reach(point);
        }
        self.shapes.push(shape);
    }

    /// Widens the drawing to hold this point.
    pub fn reach(&mut self, (x, y): Point) {
        let [least, greatest] = self.corners.unwrap_or([(x, y); 2]);
        self.corners = Some([(least.0.min(x), least.1.min(y)), (greatest.0.max(x), greatest.1.max(y))]);
    }

    pub fn corners(&self) -> [Point; 2] {
        self.corners.unwrap_or_default()
    }

    pub fn size(&self) -> Point {
        let [least, greatest] = self.corners();
        (greatest.0 - least.0, greatest.1 - least.1)
    }

    pub fn text(&mut self, at: Point, anchor: Anchor, lettering: Lettering, text: &str) {
        self.add(Shape::Text { at, anchor, lettering, text: printable(text) });
    }

    pub fn rectangle(&mut self, corner: Point, size: Point, paint: Paint) {
        self.add(Shape::Rectangle { corner, size, radius: 0.0, paint });
    }

    pub fn line(&mut self, from: Point, to: Point, pen: Pen) {
        self.add(Shape::Path { segments: vec![Segment::Start(from), Segment::Line(to)], paint: Paint::stroked(pen) });
    }

    /// Adds another drawing, at this `scale` and with its top left at `corner`.
    pub fn place(&mut self, other: Drawing, corner: Point, scale: f64) {
        let [least, _] = other.corners();
        let size = other.size();
        self.reach(corner);
        self.reach((corner.0 + size.0 * scale, corner.1 + size.1 * scale));
        for mut shape in other.shapes {
            shape.transform(scale, (corner.0 - least.0 * scale, corner.1 - least.1 * scale));
            self.shapes.push(shape);
        }
    }

    /// The same drawing with its top left at the origin, at the `largest` scale or the one at which it fits the `room`.
    pub fn fitted(self, room: Point, largest: f64) -> Drawing {
        let size = self.size();
        let mut fitted = Drawing::default();
        fitted.place(self, (0.0, 0.0), largest.min(room.0 / size.0).min(room.1 / size.1));
        fitted
    }
}
