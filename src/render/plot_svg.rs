//! Plots as SVG. Points that fall on one pixel are drawn once, so the size of the file is bounded.

use std::collections::{BTreeMap, BTreeSet};

use svg::node::element::Path;

use super::chart::{Axis, Chart, HeatMap, Level, Resolution, Scatter, WIDEST_LABEL};
use super::colour::{Colour, INFINITE, INK, LOSING, POINT, shade, web};
use super::drawing::Drawing;
use crate::base::{Budget, Result, abridge};
use crate::query::AnswerTable;

/// The margins around the axes, in pixels, as all lengths here are. The legend stands in the right one.
const LEFT: f64 = 84.0;
const TOP: f64 = 56.0;
const RIGHT: f64 = 150.0;
const BOTTOM: f64 = 56.0;
const SCATTER_SIZE: (f64, f64) = (720.0, 380.0);
/// The space between the outermost points and the edge of a scatter plot.
const INSET: f64 = 12.0;
/// The longer side of a heat map, and the least height of one.
const HEAT_MAP_SIDE: f64 = 520.0;
const LEAST_HEIGHT: f64 = 200.0;
const RESOLUTION: Resolution = Resolution { rows: 260, columns: 260 };
/// About how far apart the ticks of an upright axis are.
const TICK_SPACING: f64 = 36.0;
/// How many characters of the title are shown.
const WIDEST_TITLE: usize = 70;
const GRID: Colour = [230, 230, 230];
/// Darker than [`INFINITE`], which would be too faint for a small dot.
const INFINITE_DOT: Colour = [120, 120, 120];

pub(super) fn plot(title: &str, table: &AnswerTable, losing: Option<i64>, budget: &Budget) -> Result<String> {
    let mut drawing = Drawing::default();
    let (width, height) = match Chart::of(table, losing, RESOLUTION, budget)? {
        Chart::Scatter(chart) => scatter(&chart, &mut drawing, budget)?,
        Chart::HeatMap(chart) => heat_map(&chart, &mut drawing),
    };
    drawing.text((LEFT, 20.0), "start", 16.0, &abridge(title, WIDEST_TITLE));
    // Long labels reach further left.
    let mut longest = 0;
    for datum in table.rows().flatten() {
        budget.tick(8)?;
        longest = longest.max(datum.brief(WIDEST_LABEL).chars().count());
    }
    let overhang = (7.5 * longest as f64 + 16.0 - LEFT).max(0.0);
    let width = (LEFT + width + RIGHT).max(LEFT + 9.0 * title.chars().count().min(WIDEST_TITLE) as f64);
    Ok(drawing.finish((-overhang, 0.0), (width + 2.0 * overhang, TOP + height + BOTTOM)))
}

/// The ticks, labels and names of two axes around a picture of this `size`.
fn axes(
    drawing: &mut Drawing,
    size: (f64, f64),
    [across, upright]: [&Axis; 2],
    x_of: impl Fn(i64) -> f64,
    y_of: impl Fn(i64) -> f64,
) {
    let bottom = TOP + size.1;
    let label_room = 24.0 + 8.0 * across.label(across.high).chars().count() as f64;
    for tick in across.ticks((size.0 / label_room) as usize) {
        drawing.line((x_of(tick), bottom), (x_of(tick), bottom + 5.0), INK);
        drawing.text((x_of(tick), bottom + 16.0), "middle", 12.0, &across.label(tick));
    }
    for tick in upright.ticks((size.1 / TICK_SPACING) as usize) {
        drawing.line((LEFT - 5.0, y_of(tick)), (LEFT, y_of(tick)), INK);
        drawing.text((LEFT - 9.0, y_of(tick)), "end", 12.0, &upright.label(tick));
    }
    drawing.line((LEFT, TOP), (LEFT, bottom), INK);
    drawing.line((LEFT, bottom), (LEFT + size.0, bottom), INK);
    drawing.text((LEFT + size.0 / 2.0, bottom + 38.0), "middle", 14.0, &across.name);
    drawing.text((LEFT - 9.0, TOP - 12.0), "end", 14.0, &abridge(&upright.name, 9));
}

/// One path with a dot at each of the `pixels`. A dot is a line of almost no length, and its `cap` gives it its shape.
fn dots(pixels: impl IntoIterator<Item = (i64, i64)>, colour: Colour, size: f64, cap: &str) -> Path {
    Drawing::stroke(pixels.into_iter().map(|(x, y)| format!("M{x} {y}h.01")).collect(), colour, size)
        .set("stroke-linecap", cap)
}

/// The points of a scatter plot that share one look, and one line of the legend.
struct Series {
    has: fn(Level) -> bool,
    colour: Colour,
    cap: &'static str,
    name: &'static str,
}

const SERIES: [Series; 3] = [
    Series { has: |level| matches!(level, Level::Number(_)), colour: POINT, cap: "round", name: "value" },
    Series { has: |level| level == Level::Losing, colour: LOSING, cap: "square", name: "losing" },
    Series { has: |level| level == Level::Infinite, colour: INFINITE_DOT, cap: "round", name: "infinite" },
];

/// Draws the `chart`, and returns its width and height between the axes.
fn scatter(chart: &Scatter, drawing: &mut Drawing, budget: &Budget) -> Result<(f64, f64)> {
    let (width, height) = SCATTER_SIZE;
    // Infinite values get a line of their own, above the others.
    let has_infinite = chart.has(Level::Infinite);
    let infinite_y = TOP + INSET;
    let headroom = if has_infinite { 44.0 } else { INSET };
    let x_of = |x: i64| LEFT + INSET + chart.across.share(x) * (width - 2.0 * INSET);
    let y_of = |y: i64| TOP + headroom + (1.0 - chart.up.share(y)) * (height - headroom - INSET);
    for tick in chart.up.ticks((height / TICK_SPACING) as usize) {
        drawing.line((LEFT, y_of(tick)), (LEFT + width, y_of(tick)), GRID);
    }
    axes(drawing, SCATTER_SIZE, [&chart.across, &chart.up], x_of, y_of);
    if has_infinite {
        drawing.text((LEFT - 9.0, infinite_y), "end", 14.0, "∞");
    }

    // The more points there are, the smaller each is.
    let dot_size = (90.0 / (chart.points.len() as f64).sqrt()).clamp(1.5, 7.0).round();
    let mut legend_y = TOP + INSET;
    for Series { has, colour, cap, name } in SERIES {
        let mut pixels = BTreeSet::new();
        for &(x, level) in chart.points.iter().filter(|&&(_, level)| has(level)) {
            budget.tick(8)?;
            pixels.insert((x_of(x).round() as i64, level.number().map_or(infinite_y, y_of).round() as i64));
        }
        if !pixels.is_empty() {
            drawing.add(dots(pixels, colour, dot_size, cap));
            drawing.add(dots([((LEFT + width + 30.0) as i64, legend_y as i64)], colour, 8.0, cap));
            drawing.text((LEFT + width + 44.0, legend_y), "start", 12.0, name);
            legend_y += 22.0;
        }
    }
    Ok(SCATTER_SIZE)
}

/// Draws the `chart`, and returns its width and height between the axes.
fn heat_map(chart: &HeatMap, drawing: &mut Drawing) -> (f64, f64) {
    let rows = chart.cells.len() as f64;
    let columns = chart.cells[0].len() as f64;
    let cell_width = (HEAT_MAP_SIDE / rows.max(columns)).floor().clamp(2.0, 48.0);
    let cell_height = if rows * cell_width < LEAST_HEIGHT { (LEAST_HEIGHT / rows).ceil() } else { cell_width };
    let size = (columns * cell_width, rows * cell_height);
    // Each colour is one path, in units of cells, with a rectangle for each run of that colour in a row.
    let mut runs: BTreeMap<Colour, String> = BTreeMap::new();
    for (row, cells) in chart.cells.iter().enumerate() {
        let mut column = 0;
        for run in cells.chunk_by(|a, b| a.map(|level| chart.colour(level)) == b.map(|level| chart.colour(level))) {
            if let Some(level) = run[0] {
                *runs.entry(chart.colour(level)).or_default() += &format!("M{column} {row}h{0}v1h-{0}z", run.len());
            }
            column += run.len();
        }
    }
    for (colour, data) in runs {
        let placed = format!("translate({LEFT} {TOP}) scale({cell_width} {cell_height})");
        drawing.add(
            Path::new()
                .set("d", data)
                .set("fill", web(colour))
                .set("transform", placed)
                .set("shape-rendering", "crispEdges"),
        );
    }
    let middle = |axis: &Axis, tick: i64| (tick as f64 + 0.5) / (axis.high as f64 + 1.0);
    axes(
        drawing,
        size,
        [&chart.across, &chart.down],
        |x| LEFT + middle(&chart.across, x) * size.0,
        |y| TOP + middle(&chart.down, y) * size.1,
    );
    heat_map_legend(chart, drawing, size);
    size
}

/// Draws the scale of shades and the special colours, to the right of a heat map of this `size`.
fn heat_map_legend(chart: &HeatMap, drawing: &mut Drawing, size: (f64, f64)) {
    const STRIPES: u8 = 32;
    const STRIPE_HEIGHT: f64 = 4.0;
    let left = LEFT + size.0 + 24.0;
    let ramp_height = f64::from(STRIPES) * STRIPE_HEIGHT;
    for stripe in (0..STRIPES).map(f64::from) {
        let colour = shade(1.0 - stripe / f64::from(STRIPES - 1));
        // The stripes overlap a little, so that no seam shows between them.
        drawing.rectangle((left, TOP + STRIPE_HEIGHT * stripe), (16.0, STRIPE_HEIGHT + 0.5), colour);
    }
    drawing.text((left, TOP - 12.0), "start", 14.0, &chart.scale.name);
    for tick in chart.scale.ticks(5) {
        let y = TOP + ramp_height * (1.0 - chart.scale.share(tick));
        drawing.text((left + 22.0, y), "start", 12.0, &chart.scale.label(tick));
    }

    let mut top = TOP + ramp_height + 20.0;
    for (level, colour, name) in [(Level::Losing, LOSING, "losing"), (Level::Infinite, INFINITE, "infinite")] {
        if chart.has(level) {
            drawing.rectangle((left, top), (16.0, 16.0), colour);
            drawing.text((left + 22.0, top + 8.0), "start", 12.0, name);
            top += 24.0;
        }
    }
    if let Some(shown) = chart.block_shows {
        let mut y = TOP + size.1 + 12.0;
        for line in ["A cell is a block, and", &format!("shows {shown}"), "if the block holds one."] {
            drawing.text((left, y), "start", 10.0, line);
            y += 14.0;
        }
    }
}
