//! The positions of one game side by side, as on a strip of film.

use super::painter::Painter;
use super::text;
use crate::analysis::picture::Storyboard;
use crate::base::{Budget, Result};
use crate::render::drawing::{Anchor, Drawing, Lettering, Medium};
use crate::render::layout::{Ink, Style, TextCell, columns, width};

/// The space between two positions, in columns of text and in pixels.
const TEXT_GAP: usize = 4;
const GAP: f64 = 22.0;
const SCALE: f64 = 0.65;
const CAPTION: Lettering = Lettering::plain(11.0);

fn caption(index: usize) -> String {
    if index == 0 { "start".to_owned() } else { format!("after {index}") }
}

/// Cuts the `items` into rows, each of which takes at most this much `room`, or else holds one item.
fn rows<T>(items: Vec<T>, room: f64, width_of: impl Fn(&T) -> f64) -> Vec<Vec<T>> {
    let mut rows: Vec<Vec<T>> = Vec::new();
    let mut used = 0.0;
    for item in items {
        used += width_of(&item);
        match rows.last_mut() {
            Some(row) if used <= room => row.push(item),
            _ => {
                used = width_of(&item);
                rows.push(vec![item]);
            }
        }
    }
    rows
}

/// Each row of positions comes after a blank line.
pub(in crate::render) fn as_text(storyboard: &Storyboard, style: Style) -> String {
    let block = |(index, scene)| [vec![caption(index)], text::small(storyboard, scene)].concat();
    let blocks: Vec<Vec<String>> = storyboard.scenes.iter().enumerate().map(block).collect();
    let width_of = |block: &Vec<String>| (block.iter().map(|line| width(line)).max().unwrap_or(0) + TEXT_GAP) as f64;
    let mut strip = String::new();
    for row in rows(blocks, style.width as f64, width_of) {
        let line = |index: usize| {
            let ink = if index == 0 { Ink::Faint } else { Ink::Plain };
            // The layout of columns gives half of the gap.
            let cell = |block: &Vec<String>| {
                TextCell::left(block.get(index).map_or(String::new(), |line| format!("{line}  ")))
            };
            row.iter().map(|block| cell(block).inked(ink)).collect()
        };
        let lines: Vec<Vec<TextCell>> = (0..row.iter().map(Vec::len).max().unwrap_or(0)).map(line).collect();
        strip += &format!("\n{}", columns(&lines, style));
    }
    strip
}

/// One drawing for each row of positions.
pub(in crate::render) fn as_rows(storyboard: &Storyboard, medium: Medium, budget: &Budget) -> Result<Vec<Drawing>> {
    let mut painter = Painter::small(storyboard, budget);
    let mut stills = Vec::new();
    for (index, scene) in storyboard.scenes.iter().enumerate() {
        let mut still = Drawing::default();
        still.text((0.0, -10.0), Anchor::Start, CAPTION, &caption(index));
        still.place(painter.scene(scene)?, (0.0, 0.0), SCALE);
        stills.push(still);
    }
    let room = if medium == Medium::Paper { 430.0 } else { 800.0 };
    let side_by_side = |stills: Vec<Drawing>| {
        let mut row = Drawing::default();
        let mut left = 0.0;
        for still in stills {
            let width = still.size().0;
            row.place(still, (left, 0.0), 1.0);
            left += width + GAP;
        }
        row
    };
    Ok(rows(stills, room, |still| still.size().0 + GAP).into_iter().map(side_by_side).collect())
}

pub(in crate::render) fn as_drawing(storyboard: &Storyboard, medium: Medium, budget: &Budget) -> Result<Drawing> {
    let mut drawing = Drawing::default();
    let mut top = 0.0;
    for row in as_rows(storyboard, medium, budget)? {
        let height = row.size().1;
        drawing.place(row, (0.0, top), 1.0);
        top += height + GAP;
    }
    Ok(drawing)
}
