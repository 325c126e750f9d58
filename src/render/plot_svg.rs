//! Plots as SVG. Points that fall on one pixel are drawn once, so the size of the file is bounded.

use std::collections::{BTreeMap, BTreeSet};

use svg::node::element::Path;

use super::chart::{Axis, Chart, Colour, HeatMap, INFINITE, LOSING, Level, POINT, Scatter, shade};
use super::drawing::{Drawing, INK, web};
use crate::base::{Budget, Result, abridge};
use crate::query::Table;

const LEFT: f64 = 84.0;
const TOP: f64 = 56.0;
const SIDE: f64 = 520.0;
const MOST_CELLS: usize = 260;
const GRID: Colour = [230, 230, 230];

pub(super) fn plot(title: &str, table: &Table, losing: Option<i64>, budget: &Budget) -> Result<String> {
    let mut drawing = Drawing::default();
    let (width, height) = match Chart::of(table, losing, (MOST_CELLS, MOST_CELLS), budget)? {
        Chart::Scatter(chart) => scatter(&chart, &mut drawing, budget)?,
        Chart::HeatMap(chart) => heat_map(&chart, &mut drawing),
    };
    drawing.text((LEFT, 20.0), "start", 16.0, &abridge(title, 70));
    // Long labels reach further left.
    let mut longest = 0;
    for datum in table.rows().flatten() {
        budget.tick(8)?;
        longest = longest.max(datum.brief(20).chars().count());
    }
    let overhang = (7.5 * longest as f64 + 16.0 - LEFT).max(0.0);
    let width = (LEFT + width + 150.0).max(LEFT + 9.0 * title.chars().count().min(70) as f64);
    Ok(drawing.finish((-overhang, 0.0), (width + 2.0 * overhang, TOP + height + 56.0)))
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
    for tick in across.ticks((size.0 / (24.0 + 8.0 * across.label(across.high).chars().count() as f64)) as usize) {
        drawing.line((x_of(tick), bottom), (x_of(tick), bottom + 5.0), INK);
        drawing.text((x_of(tick), bottom + 16.0), "middle", 12.0, &across.label(tick));
    }
    for tick in upright.ticks((size.1 / 36.0) as usize) {
        drawing.line((LEFT - 5.0, y_of(tick)), (LEFT, y_of(tick)), INK);
        drawing.text((LEFT - 9.0, y_of(tick)), "end", 12.0, &upright.label(tick));
    }
    drawing.line((LEFT, TOP), (LEFT, bottom), INK);
    drawing.line((LEFT, bottom), (LEFT + size.0, bottom), INK);
    drawing.text((LEFT + size.0 / 2.0, bottom + 38.0), "middle", 14.0, &across.name);
    drawing.text((LEFT - 9.0, TOP - 12.0), "end", 14.0, &abridge(&upright.name, 9));
}

fn dots(pixels: impl IntoIterator<Item = (i64, i64)>, colour: Colour, size: f64, cap: &str) -> Path {
    Drawing::stroke(pixels.into_iter().map(|(x, y)| format!("M{x} {y}h.01")).collect(), colour, size)
        .set("stroke-linecap", cap)
}

fn scatter(chart: &Scatter, drawing: &mut Drawing, budget: &Budget) -> Result<(f64, f64)> {
    let size = (720.0, 380.0);
    let has_infinite = chart.points.iter().any(|point| point.1 == Level::Infinite);
    let ceiling = if has_infinite { 44.0 } else { 12.0 };
    let x_of = |x: i64| LEFT + 12.0 + chart.across.share(x) * (size.0 - 24.0);
    let y_of = |y: i64| TOP + ceiling + (1.0 - chart.up.share(y)) * (size.1 - ceiling - 12.0);
    chart
        .up
        .ticks((size.1 / 36.0) as usize)
        .into_iter()
        .for_each(|tick| drawing.line((LEFT, y_of(tick)), (LEFT + size.0, y_of(tick)), GRID));
    axes(drawing, size, [&chart.across, &chart.up], x_of, y_of);
    if has_infinite {
        drawing.text((LEFT - 9.0, TOP + 12.0), "end", 14.0, "∞");
    }
    let dot = (90.0 / (chart.points.len() as f64).sqrt()).clamp(1.5, 7.0).round();
    let kinds = [
        (Level::Number(0), POINT, "round", "value"),
        (Level::Losing, LOSING, "square", "losing"),
        (Level::Infinite, [120; 3], "round", "infinite"),
    ];
    let mut legend = TOP + 12.0;
    for (kind, colour, cap, name) in kinds {
        let own = chart.points.iter().filter(|point| std::mem::discriminant(&point.1) == std::mem::discriminant(&kind));
        let mut pixels = BTreeSet::new();
        for &(x, level) in own {
            budget.tick(8)?;
            pixels.insert((x_of(x).round() as i64, level.number().map_or(TOP + 12.0, y_of).round() as i64));
        }
        if !pixels.is_empty() {
            drawing.add(dots(pixels, colour, dot, cap));
            drawing.add(dots([((LEFT + size.0 + 30.0) as i64, legend as i64)], colour, 8.0, cap));
            drawing.text((LEFT + size.0 + 44.0, legend), "start", 12.0, name);
            legend += 22.0;
        }
    }
    Ok(size)
}

fn heat_map(chart: &HeatMap, drawing: &mut Drawing) -> (f64, f64) {
    let (rows, columns) = (chart.cells.len() as f64, chart.cells[0].len() as f64);
    let unit = (SIDE / rows.max(columns)).floor().clamp(2.0, 48.0);
    let tall = if rows * unit < 200.0 { (200.0 / rows).ceil() } else { unit };
    let size = (columns * unit, rows * tall);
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
        let placed = format!("translate({LEFT} {TOP}) scale({unit} {tall})");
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
    let (left, ramp) = (LEFT + size.0 + 24.0, 128.0);
    (0..32).for_each(|step| {
        drawing.rectangle((left, TOP + 4.0 * f64::from(step)), (16.0, 4.5), shade(1.0 - f64::from(step) / 31.0))
    });
    drawing.text((left, TOP - 12.0), "start", 14.0, &chart.scale.name);
    for tick in chart.scale.ticks(5) {
        drawing.text(
            (left + 22.0, TOP + ramp * (1.0 - chart.scale.share(tick))),
            "start",
            12.0,
            &chart.scale.label(tick),
        );
    }
    let marked = [(Level::Losing, LOSING, "losing"), (Level::Infinite, INFINITE, "infinite")]
        .into_iter()
        .filter(|own| chart.has(own.0));
    for (place, (_, colour, name)) in (0..).zip(marked) {
        let top = TOP + ramp + 20.0 + 24.0 * f64::from(place);
        drawing.rectangle((left, top), (16.0, 16.0), colour);
        drawing.text((left + 22.0, top + 8.0), "start", 12.0, name);
    }
    if let Some(shown) = chart.block_shows {
        for (line, text) in (0..).zip(["A cell is a block, and", &format!("shows {shown}"), "if the block holds one."])
        {
            drawing.text((left, TOP + size.1 + 14.0 * f64::from(line) + 12.0), "start", 10.0, text);
        }
    }
    size
}
