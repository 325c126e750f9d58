//! Pictures as lists of shapes, which `svg` and `tikz` write out.

mod shape;
mod svg;
mod tikz;

pub(super) use shape::{Anchor, Drawing, Font, Lettering, Medium, Paint, Pen, Point, Segment, Shape};

impl Drawing {
    /// The drawing as a file for this `medium`.
    pub fn written_for(self, medium: Medium) -> String {
        match medium {
            Medium::Screen => svg::document(&self),
            Medium::Paper => tikz::picture(self),
        }
    }
}
