//! A drawing as one `tikzpicture`, which needs no library of TikZ and fits the page.

use indexmap::IndexSet;

use super::shape::{Anchor, Drawing, Font, Lettering, Paint, Pen, Point, Segment, Shape};
use crate::render::colour::Colour;
use crate::render::tex;

/// A pixel is 1/96 of an inch, and a point about 1/72.
const POINTS_PER_PIXEL: f64 = 0.75;
/// The time that TikZ takes for a path grows with the square of its length, so a long one is written as several.
const LONGEST_PATH: usize = 40;
/// Text is set at this size and then scaled, since Computer Modern comes in a few sizes only.
const FONT_SIZE: f64 = 10.0;
/// The width of a character of its typewriter font, as a share of that size.
const TYPEWRITER_PITCH: f64 = 0.525;

fn round(length: f64) -> f64 {
    (length * 100.0).round() / 100.0
}

fn at((x, y): Point) -> String {
    format!("({},{})", round(x), round(y))
}

fn segment(segment: &Segment) -> String {
    match *segment {
        Segment::Start(point) => at(point),
        Segment::Line(point) => format!(" -- {}", at(point)),
        Segment::Curve([first, second, end]) => format!(" .. controls {} and {} .. {}", at(first), at(second), at(end)),
        Segment::Close => " -- cycle".to_owned(),
    }
}

/// Whether a block is thin, and as tall as the `first`. Such blocks come by the thousand, and as thick lines they take
/// a third of the memory, of which TeX has a fixed amount.
fn is_thin_like(block: [Point; 2], first: [Point; 2]) -> bool {
    const THIN: f64 = 5.0;
    let height = |[from, to]: [Point; 2]| to.1 - from.1;
    height(block) < THIN && (height(block) - height(first)).abs() < 0.01
}

#[derive(Default)]
struct Commands {
    text: String,
    colours: IndexSet<Colour>,
}

impl Commands {
    fn colour(&mut self, colour: Colour) -> String {
        format!("grundy{}", self.colours.insert_full(colour).0)
    }

    fn options(&mut self, paint: Paint) -> String {
        let mut options = Vec::new();
        if let Some(colour) = paint.fill {
            options.push(format!("fill={}", self.colour(colour)));
        }
        if let Some(pen) = paint.pen {
            options.push(format!("draw={}, line width={}pt", self.colour(pen.colour), round(pen.width)));
            if pen.is_dashed {
                options.push("dashed".to_owned());
            }
        }
        options.join(", ")
    }

    fn path(&mut self, options: &str, path: &str) {
        self.text += &format!("  \\path[{options}] {path};\n");
    }

    /// Paths with the same `options`, that have a `piece` for each of the `items`.
    fn paths<T>(&mut self, options: &str, items: &[T], piece: impl Fn(&T) -> String) {
        for chunk in items.chunks(LONGEST_PATH) {
            self.path(options, &chunk.iter().map(&piece).collect::<Vec<_>>().join(" "));
        }
    }

    fn add(&mut self, shape: &Shape) {
        match *shape {
            Shape::Rectangle { corner, size, radius, paint } => {
                let mut options = self.options(paint);
                if radius > 0.0 {
                    options += &format!(", rounded corners={}pt", round(radius));
                }
                self.path(
                    &options,
                    &format!("{} rectangle {}", at(corner), at((corner.0 + size.0, corner.1 + size.1))),
                );
            }
            Shape::Circle { centre, radius, paint } => {
                let options = self.options(paint);
                self.path(&options, &format!("{} circle[radius={}]", at(centre), round(radius)));
            }
            Shape::Path { ref segments, paint } => {
                let options = self.options(paint);
                self.path(&options, &segments.iter().map(segment).collect::<String>());
            }
            Shape::Blocks { ref corners, colour } if corners.iter().all(|&block| is_thin_like(block, corners[0])) => {
                let height = corners.first().map_or(0.0, |[from, to]| to.1 - from.1);
                let options = self.options(Paint::stroked(Pen::solid(colour, height)));
                let middle = |(x, _): Point, [from, to]: [Point; 2]| at((x, (from.1 + to.1) / 2.0));
                self.paths(&options, corners, |&block| {
                    format!("{} -- {}", middle(block[0], block), middle(block[1], block))
                });
            }
            Shape::Blocks { ref corners, colour } => {
                let options = self.options(Paint::filled(colour));
                self.paths(&options, corners, |&[from, to]| format!("{} rectangle {}", at(from), at(to)));
            }
            Shape::Dots { ref centres, size, is_square, colour } => {
                // A dot is a line of almost no length, whose cap gives it its shape.
                let cap = if is_square { "rect" } else { "round" };
                let options = format!("draw={}, line width={}pt, line cap={cap}", self.colour(colour), round(size));
                self.paths(&options, centres, |&(x, y)| format!("{} -- {}", at((x, y)), at((x + 0.02, y))));
            }
            Shape::Text { at: (x, y), anchor, lettering, ref text } => {
                let anchor = match anchor {
                    Anchor::Start => "base west",
                    Anchor::Middle => "base",
                    Anchor::End => "base east",
                };
                let (family, widening) = match lettering.font {
                    Font::Sans => ("", 1.0),
                    Font::Monospace => ("\\ttfamily ", Lettering::PITCH / TYPEWRITER_PITCH),
                };
                // TeX may print a character as its number, which is wider than the room that was kept for it.
                let squeezing = (lettering.width(text) / lettering.size * FONT_SIZE / tex::width(text)).min(1.0);
                let squeezing = if text.is_ascii() { 1.0 } else { squeezing };
                let scale = (lettering.size / FONT_SIZE * widening * squeezing).max(0.01);
                let colour = self.colour(lettering.colour);
                self.text += &format!(
                    "  \\node[anchor={anchor}, text={colour}, scale={scale:.3}] at {} {{{family}{}}};\n",
                    at((x, y + Lettering::BASELINE_DROP * lettering.size)),
                    tex::escaped(text)
                );
            }
        }
    }
}

pub(super) fn picture(drawing: Drawing) -> String {
    let drawing = drawing.fitted((tex::LINE_WIDTH, tex::PICTURE_HEIGHT), POINTS_PER_PIXEL);
    let mut commands = Commands::default();
    for shape in &drawing.shapes {
        commands.add(shape);
    }
    let mut text = "\\begin{tikzpicture}[x=1pt, y=-1pt, inner sep=0pt, outer sep=0pt, transform shape,\n    \
        font=\\fontsize{10}{12}\\sffamily]\n"
        .to_owned();
    for (index, [red, green, blue]) in commands.colours.iter().enumerate() {
        text += &format!("  \\definecolor{{grundy{index}}}{{RGB}}{{{red},{green},{blue}}}\n");
    }
    text += &format!("  \\useasboundingbox (0,0) rectangle {};\n", at(drawing.size()));
    tex::with_definitions(text + &commands.text + "\\end{tikzpicture}\n")
}
