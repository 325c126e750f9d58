//! Draws plots. Points that fall together are drawn once, so the size of the file is bounded.
//!
//! The origin is the top left corner of the area between the axes.

use std::collections::{BTreeMap, BTreeSet};

use super::chart::{Axis, Chart, HeatMap, Level, Resolution, Scatter};
use super::colour::{self, Colour, INFINITE, INK, LOSING, POINT, shade};
use super::drawing::{Anchor, Drawing, Lettering, Medium, Paint, Pen, Point, Shape};
use crate::base::{Budget, Result, abridge};
use crate::query::AnswerTable;

/// The sizes that suit a medium. A page is narrower than a screen, and TeX can hold only so many shapes.
struct Sizes {
    scatter: Point,
    /// The longer side of a heat map, and the side of a plot of pairs.
    side: f64,
    resolution: Resolution,
    /// Points that are nearer than this are one.
    grain: f64,
}

const ON_SCREEN: Sizes =
    Sizes { scatter: (720.0, 380.0), side: 520.0, resolution: Resolution { rows: 260, columns: 260 }, grain: 1.0 };
const ON_PAPER: Sizes =
    Sizes { scatter: (300.0, 180.0), side: 280.0, resolution: Resolution { rows: 104, columns: 104 }, grain: 2.5 };

/// The space between the outermost points and the edge of a scatter plot.
const INSET: f64 = 12.0;
/// The widest cell of a heat map, and the least height of the whole as a share of its longer side.
const WIDEST_CELL: f64 = 48.0;
const LEAST_HEIGHT: f64 = 0.3;
/// The values stand in the cells if they can be this large.
const SMALLEST_FIGURES: f64 = 8.0;
/// About how far apart the ticks of an upright axis are.
const TICK_SPACING: f64 = 30.0;
const WIDEST_TITLE: usize = 70;
const AXIS: Pen = Pen::solid(INK, 1.0);
const GRID: Pen = Pen::solid([230, 230, 230], 1.0);
const LABEL: Lettering = Lettering::plain(12.0);
const NAME: Lettering = Lettering::plain(14.0);
/// Darker than [`INFINITE`], which would be too faint for a small dot.
const INFINITE_DOT: Colour = [120, 120, 120];

pub(super) fn plot(
    title: &str,
    table: &AnswerTable,
    losing: Option<i64>,
    medium: Medium,
    budget: &Budget,
) -> Result<Drawing> {
    let sizes = if medium == Medium::Paper { &ON_PAPER } else { &ON_SCREEN };
    let mut drawing = Drawing::default();
    match Chart::of(table, losing, sizes.resolution, budget)? {
        Chart::Scatter(chart) => scatter(&chart, sizes, &mut drawing, budget)?,
        Chart::HeatMap(chart) => heat_map(&chart, sizes, &mut drawing),
    }
    let title = abridge(title, WIDEST_TITLE);
    let size = (drawing.corners()[1].0 / Lettering::plain(1.0).width(&title)).clamp(10.0, 16.0);
    drawing.text((0.0, -36.0), Anchor::Start, Lettering::plain(size), &title);
    Ok(drawing)
}

/// The ticks, labels and names of two axes around a picture of this `size`.
fn axes(
    drawing: &mut Drawing,
    size: Point,
    [across, upright]: [&Axis; 2],
    x_of: impl Fn(i64) -> f64,
    y_of: impl Fn(i64) -> f64,
) {
    let (right, bottom) = size;
    let label_room = 6.0 + LABEL.width(&across.label(across.high)).max(LABEL.width(&across.label(across.low)));
    // Each row and column of a small grid is labelled, and a scale more sparsely.
    let fits_all = |axis: &Axis, room: f64| axis.is_named() && (axis.high as f64) < room;
    let most =
        if fits_all(across, right / label_room - 1.0) { right / label_room } else { right / (label_room + 18.0) };
    for tick in across.ticks(most as usize) {
        drawing.line((x_of(tick), bottom), (x_of(tick), bottom + 5.0), AXIS);
        drawing.text((x_of(tick), bottom + 16.0), Anchor::Middle, LABEL, &across.label(tick));
    }
    let spacing = if fits_all(upright, bottom / 16.0 - 1.0) { 16.0 } else { TICK_SPACING };
    for tick in upright.ticks((bottom / spacing) as usize) {
        drawing.line((-5.0, y_of(tick)), (0.0, y_of(tick)), AXIS);
        drawing.text((-9.0, y_of(tick)), Anchor::End, LABEL, &upright.label(tick));
    }
    drawing.line((0.0, 0.0), (0.0, bottom), AXIS);
    drawing.line((0.0, bottom), (right, bottom), AXIS);
    drawing.text((right / 2.0, bottom + 36.0), Anchor::Middle, NAME, &abridge(&across.name, WIDEST_TITLE));
    drawing.text((-9.0, -12.0), Anchor::End, NAME, &abridge(&upright.name, 9));
}

/// The points of a scatter plot that share one look, and one line of the legend.
struct Series {
    has: fn(Level) -> bool,
    colour: Colour,
    is_square: bool,
    name: &'static str,
}

const SERIES: [Series; 3] = [
    Series { has: |level| matches!(level, Level::Number(_)), colour: POINT, is_square: false, name: "value" },
    Series { has: |level| level == Level::Losing, colour: LOSING, is_square: true, name: "losing" },
    Series { has: |level| level == Level::Infinite, colour: INFINITE_DOT, is_square: false, name: "infinite" },
];

fn scatter(chart: &Scatter, sizes: &Sizes, drawing: &mut Drawing, budget: &Budget) -> Result<()> {
    let (width, height) = if chart.are_all_lost { (sizes.side, sizes.side) } else { sizes.scatter };
    // Infinite values get a line of their own, above the others.
    let has_infinite = chart.has(Level::Infinite);
    let headroom = if has_infinite { 44.0 } else { INSET };
    let x_of = |x: i64| INSET + chart.across.share(x) * (width - 2.0 * INSET);
    let y_of = |y: i64| headroom + (1.0 - chart.up.share(y)) * (height - headroom - INSET);
    for tick in chart.up.ticks((height / TICK_SPACING) as usize) {
        drawing.line((0.0, y_of(tick)), (width, y_of(tick)), GRID);
    }
    axes(drawing, (width, height), [&chart.across, &chart.up], x_of, y_of);
    if has_infinite {
        drawing.text((-9.0, INSET), Anchor::End, NAME, "∞");
    }
    // The more points there are, the smaller each is.
    let size = (height / 4.0 / (chart.points.len() as f64).sqrt()).clamp(2.0, 7.0).round();
    // Few points keep their exact places.
    let grain = if size > 2.0 { 0.25 } else { sizes.grain };
    let mut legend = Vec::new();
    for Series { has, colour, is_square, name } in SERIES {
        let mut places = BTreeSet::new();
        for &(x, level) in chart.points.iter().filter(|&&(_, level)| has(level)) {
            budget.tick(8)?;
            places.insert([x_of(x), level.number().map_or(INSET, y_of)].map(|length| (length / grain).round() as i64));
        }
        let centres: Vec<Point> = places.iter().map(|&[x, y]| (x as f64 * grain, y as f64 * grain)).collect();
        if centres.is_empty() {
            continue;
        }
        if chart.are_all_lost {
            drawing.add(Shape::Dots { centres, size, is_square, colour: LOSING });
            continue;
        }
        drawing.add(Shape::Dots { centres, size, is_square, colour });
        legend.push((colour, is_square, name));
    }
    // One kind of point needs no legend. The frame keeps its dots from being read as data.
    if legend.len() > 1 {
        drawing.rectangle((width + 12.0, 0.0), (80.0, 22.0 * legend.len() as f64 + 2.0), Paint::stroked(AXIS));
        for (index, (colour, is_square, name)) in legend.into_iter().enumerate() {
            let y = INSET + 22.0 * index as f64;
            drawing.add(Shape::Dots { centres: vec![(width + 24.0, y)], size: 8.0, is_square, colour });
            drawing.text((width + 34.0, y), Anchor::Start, LABEL, name);
        }
    }
    Ok(())
}

fn heat_map(chart: &HeatMap, sizes: &Sizes, drawing: &mut Drawing) {
    let rows = chart.cells.len() as f64;
    let columns = chart.cells[0].len() as f64;
    let cell_width = (sizes.side / rows.max(columns)).floor().clamp(2.0, WIDEST_CELL);
    let cell_height = cell_width.max((LEAST_HEIGHT * sizes.side / rows).ceil().min(WIDEST_CELL));
    let size = (columns * cell_width, rows * cell_height);
    let corner = |row: usize, column: usize| (column as f64 * cell_width, row as f64 * cell_height);
    // Each colour is one shape, with a rectangle for each run of that colour in a row.
    let mut runs: BTreeMap<Colour, Vec<[Point; 2]>> = BTreeMap::new();
    for (row, cells) in chart.cells.iter().enumerate() {
        let mut column = 0;
        for run in cells.chunk_by(|a, b| a.map(|level| chart.colour(level)) == b.map(|level| chart.colour(level))) {
            if let Some(level) = run[0] {
                runs.entry(chart.colour(level))
                    .or_default()
                    .push([corner(row, column), corner(row + 1, column + run.len())]);
            }
            column += run.len();
        }
    }
    for (colour, corners) in runs {
        drawing.add(Shape::Blocks { corners, colour });
    }
    cell_values(chart, (cell_width, cell_height), drawing);
    let middle = |axis: &Axis, tick: i64| (tick as f64 + 0.5) / (axis.high as f64 + 1.0);
    axes(
        drawing,
        size,
        [&chart.across, &chart.down],
        |x| middle(&chart.across, x) * size.0,
        |y| middle(&chart.down, y) * size.1,
    );
    heat_map_legend(chart, drawing, size);
}

/// Writes its value in each cell, if a `cell` of this size has room for the longest.
fn cell_values(chart: &HeatMap, cell: Point, drawing: &mut Drawing) {
    let Some(figures) = chart.figures() else { return };
    let widest = figures.iter().flatten().map(|text| Lettering::plain(1.0).width(text)).fold(1.0, f64::max);
    let size = (0.85 * cell.0 / widest).min(LABEL.size);
    if size < SMALLEST_FIGURES || cell.0 < 2.0 * SMALLEST_FIGURES - 2.0 {
        return;
    }
    for (row, (levels, texts)) in chart.cells.iter().zip(&figures).enumerate() {
        for (column, (level, text)) in levels.iter().zip(texts).enumerate() {
            if let Some(level) = *level {
                let lettering = Lettering { colour: colour::ink_on(chart.colour(level)), ..Lettering::plain(size) };
                drawing.text(
                    ((column as f64 + 0.5) * cell.0, (row as f64 + 0.5) * cell.1),
                    Anchor::Middle,
                    lettering,
                    text,
                );
            }
        }
    }
}

/// Draws the scale of shades and the special colours, to the right of a heat map of this `size`.
fn heat_map_legend(chart: &HeatMap, drawing: &mut Drawing, size: Point) {
    const STRIPES: u8 = 32;
    const STRIPE_HEIGHT: f64 = 4.0;
    let left = size.0 + 20.0;
    let mut top = 0.0;
    let mut swatches = vec![];
    let Axis { low, high, .. } = chart.scale;
    if chart.scale.is_named() && high - low < i64::from(STRIPES) / 4 {
        swatches.extend((low..=high).map(|number| (chart.colour(Level::Number(number)), chart.scale.label(number))));
    } else {
        top = f64::from(STRIPES) * STRIPE_HEIGHT;
        for stripe in (0..STRIPES).map(f64::from) {
            let paint = Paint::filled(shade(1.0 - stripe / f64::from(STRIPES - 1)));
            // The stripes overlap a little, so that no seam shows between them.
            drawing.rectangle((left, STRIPE_HEIGHT * stripe), (16.0, STRIPE_HEIGHT + 0.5), paint);
        }
        for tick in chart.scale.ticks(5) {
            let y = top * (1.0 - chart.scale.share(tick));
            drawing.text((left + 22.0, y), Anchor::Start, LABEL, &chart.scale.label(tick));
        }
        top += 20.0;
    }
    drawing.text((left, -14.0), Anchor::Start, NAME, &chart.scale.name);
    for (level, colour, name) in [(Level::Losing, LOSING, "losing"), (Level::Infinite, INFINITE, "infinite")] {
        if chart.has(level) {
            swatches.push((colour, name.to_owned()));
        }
    }
    for (colour, name) in swatches {
        drawing.rectangle((left, top), (16.0, 16.0), Paint::filled(colour));
        drawing.text((left + 22.0, top + 8.0), Anchor::Start, LABEL, &name);
        top += 24.0;
    }
    if let Some(shown) = chart.block_shows {
        let note = format!("A cell is a block, and shows {shown} if the block holds one.");
        drawing.text((0.0, drawing.corners()[1].1 + 10.0), Anchor::Start, Lettering::plain(10.0), &note);
    }
}
