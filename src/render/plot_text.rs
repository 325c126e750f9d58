//! Plots as text for a terminal. A point is one character, and a cell of a heat map is two, to be about square.

use super::chart::{Axis, Chart, HeatMap, Level, Resolution, Scatter};
use super::colour::{Colour, WHITE, ink_on, shade};
use super::layout::width;
use super::{Style, printable};
use crate::base::{Budget, Result};
use crate::query::AnswerTable;

const HEAT_MAP_ROWS: usize = 48;
/// A heat map with no more rows and columns than this has its values in its cells, if there is room.
const LARGEST_WITH_FIGURES: usize = 24;
const SCATTER_ROWS: usize = 17;
/// A plot is as wide as the terminal, within these bounds.
const NARROWEST: usize = 40;
const WIDEST: usize = 160;
/// How many of those columns are kept for the labels.
const LABEL_ROOM: usize = 14;
/// The most columns from one integer to the next in a scatter plot.
const WIDEST_STEP: usize = 4;
/// The shades from the least value to the greatest, where there is no colour.
const SHADES: [char; 4] = ['░', '▒', '▓', '█'];

pub(super) fn plot(
    title: &str,
    table: &AnswerTable,
    losing: Option<i64>,
    style: Style,
    budget: &Budget,
) -> Result<String> {
    let room = style.width.clamp(NARROWEST, WIDEST) - LABEL_ROOM;
    let picture = match Chart::of(table, losing, Resolution { rows: HEAT_MAP_ROWS, columns: room / 2 }, budget)? {
        Chart::Scatter(chart) => scatter(&chart, room),
        Chart::HeatMap(chart) => heat_map(&chart, room, style),
    };
    Ok(format!("{}\n{picture}", printable(title)))
}

/// The rule under a picture of `columns` columns, with its ticks and their labels. `place` finds a tick's column.
fn ruler(axis: &Axis, margin: usize, columns: usize, place: impl Fn(i64) -> usize) -> String {
    let mut rule = vec!['─'; columns];
    let mut labels = String::new();
    for tick in axis.ticks(columns / (3 + width(&axis.label(axis.high)))) {
        let column = place(tick).min(columns - 1);
        if labels.is_empty() || column > width(&labels) {
            rule[column] = '┬';
            labels += &format!("{}{}", " ".repeat(column - width(&labels)), axis.label(tick));
        }
    }
    format!("{0} └{1} {2}\n{0}  {labels}\n", " ".repeat(margin), rule.into_iter().collect::<String>(), axis.name)
}

/// The lines of a `picture` behind an upright axis with these `labels`, which are padded to `margin` columns.
fn labelled(labels: &[String], margin: usize, picture: impl Iterator<Item = String>) -> String {
    let mut text = String::new();
    for (label, line) in labels.iter().zip(picture) {
        let axis = if label.is_empty() { '│' } else { '┤' };
        text += &format!("{}{label} {axis}{}\n", " ".repeat(margin - width(label)), line.trim_end());
    }
    text
}

fn widest(labels: &[String]) -> usize {
    labels.iter().map(|label| width(label)).max().unwrap_or(0)
}

fn scatter(chart: &Scatter, room: usize) -> String {
    let Scatter { across, up, points, are_all_lost } = chart;
    let span = across.high.abs_diff(across.low).min(room as u64) as usize;
    // A character is about half as wide as it is tall, and a plot of pairs should look square.
    let widest_step = if *are_all_lost { 2 } else { WIDEST_STEP };
    // If the integers fit, they stand a whole number of columns apart.
    let columns = if span < room { span * ((room - 1) / span.max(1)).min(widest_step) + 1 } else { room };
    let most_rows = if *are_all_lost { HEAT_MAP_ROWS } else { SCATTER_ROWS };
    let rows = up.high.abs_diff(up.low).saturating_add(1).min(most_rows as u64) as usize;
    let column_of = |x: i64| (across.share(x) * (columns - 1) as f64).round() as usize;
    let row_of = |y: i64| rows - (up.share(y) * (rows - 1) as f64).round() as usize;
    // Row 0 is for infinite values.
    let mut marks = vec![vec![' '; columns]; rows + 1];
    for &(x, level) in points {
        let mark = &mut marks[level.number().map_or(0, row_of)][column_of(x)];
        // Where points share a character, a losing position shows.
        *mark = if level == Level::Losing || *mark == 'o' || *are_all_lost { 'o' } else { '•' };
    }
    let mut labels = vec![String::new(); rows + 1];
    labels[0] = "∞".to_owned();
    for tick in up.ticks(if rows < SCATTER_ROWS { rows } else { rows / 2 }) {
        labels[row_of(tick)] = up.label(tick);
    }
    let top = if chart.has(Level::Infinite) { 0 } else { 1 };
    let margin = widest(&labels[top..]);
    let mut text = if *are_all_lost { format!("{:>margin$}\n", up.name) } else { String::new() };
    text += &labelled(&labels[top..], margin, marks[top..].iter().map(|line| line.iter().collect()));
    text += &ruler(across, margin, columns, column_of);
    if chart.has(Level::Losing) {
        text += "• a value   o a losing position\n";
    }
    text
}

/// `text` in black or white, on the nearest colour of the 6×6×6 cube that every colour terminal has.
fn swatch(ground @ [red, green, blue]: Colour, text: &str) -> String {
    let ink = if ink_on(ground) == WHITE { 97 } else { 30 };
    // The cube's levels lie about 40 apart, and its colours are numbered from 16.
    let level = |channel: u8| ((u16::from(channel.saturating_sub(35)) + 10) / 40).min(5);
    format!("\x1b[{ink};48;5;{}m{text}\x1b[0m", 16 + 36 * level(red) + 6 * level(green) + level(blue))
}

/// The two characters of one cell of a heat map.
fn heat_cell(chart: &HeatMap, level: Level, style: Style) -> String {
    if style.colour {
        return swatch(chart.colour(level), if level == Level::Losing { "()" } else { "  " });
    }
    match level {
        Level::Losing => "()".to_owned(),
        Level::Infinite => "∞ ".to_owned(),
        Level::Number(number) => {
            let index = (chart.scale.share(number) * SHADES.len() as f64) as usize;
            SHADES[index.min(SHADES.len() - 1)].to_string().repeat(2)
        }
    }
}

fn heat_map_legend(chart: &HeatMap, style: Style) -> String {
    const SWATCHES: u8 = 12;
    let ramp: String = if style.colour {
        (0..SWATCHES).map(|step| swatch(shade(f64::from(step) / f64::from(SWATCHES - 1)), " ")).collect()
    } else {
        SHADES.iter().collect()
    };
    let Axis { low, high, .. } = chart.scale;
    let mut legend = if chart.scale.is_named() && high - low < SHADES.len() as i64 {
        let entry =
            |number| format!("{} {}", heat_cell(chart, Level::Number(number), style), chart.scale.label(number));
        (low..=high).map(entry).collect::<Vec<_>>().join("   ")
    } else {
        format!("{} {ramp} {}", chart.scale.label(low), chart.scale.label(high))
    };
    for (level, name) in [(Level::Losing, "losing"), (Level::Infinite, "infinite")] {
        if chart.has(level) {
            legend += &format!("   {} {name}", heat_cell(chart, level, style));
        }
    }
    if let Some(shown) = chart.block_shows {
        legend += &format!("\nEach cell stands for a block, and shows {shown} if the block holds one.");
    }
    legend
}

/// The cells of a small heat map with their values in them, and how many columns each takes.
fn cells_with_figures(chart: &HeatMap, room: usize, style: Style) -> Option<(Vec<String>, usize)> {
    let figures = chart.figures().filter(|rows| rows.len().max(rows[0].len()) <= LARGEST_WITH_FIGURES)?;
    let widest = figures.iter().map(|row| widest(row)).max()?;
    let cell = |(level, figure): (&Option<Level>, &String)| match *level {
        Some(level) if style.colour => swatch(chart.colour(level), &format!(" {figure:>widest$} ")),
        Some(Level::Losing) => format!("{:>1$}", format!("({figure})"), widest + 2),
        _ => format!(" {figure:>widest$} "),
    };
    let lines =
        chart.cells.iter().zip(&figures).map(|(levels, figures)| levels.iter().zip(figures).map(cell).collect());
    ((widest + 2) * figures[0].len() <= room).then(|| (lines.collect(), widest + 2))
}

fn heat_map(chart: &HeatMap, room: usize, style: Style) -> String {
    let rows = chart.cells.len();
    let columns = chart.cells[0].len();
    // Which of `count` blocks holds a tick. These axes number the rows or the columns of the table from 0.
    let block_of = |axis: &Axis, count: usize, tick: i64| tick as usize / (axis.high as usize + 1).div_ceil(count);
    let with_figures = cells_with_figures(chart, room, style);
    let has_figures = with_figures.is_some();
    let mut labels = vec![String::new(); rows];
    for tick in chart.down.ticks(if rows > 12 && !has_figures { rows / 3 } else { rows }) {
        labels[block_of(&chart.down, rows, tick)] = chart.down.label(tick);
    }
    let margin = widest(&labels);
    let cell = |level: &Option<Level>| level.map_or("  ".to_owned(), |level| heat_cell(chart, level, style));
    let (lines, cell_width) =
        with_figures.unwrap_or_else(|| (chart.cells.iter().map(|row| row.iter().map(cell).collect()).collect(), 2));
    let picture = labelled(&labels, margin, lines.into_iter());
    // A tick stands under the last digit of a figure.
    let place = |tick: i64| cell_width * block_of(&chart.across, columns, tick) + cell_width - 2;
    let ruler = ruler(&chart.across, margin, cell_width * columns, place);
    let legend = match has_figures && !style.colour {
        true if chart.has(Level::Losing) => "(0) losing\n".to_owned(),
        true => String::new(),
        false => heat_map_legend(chart, style) + "\n",
    };
    format!("{:>margin$}\n{picture}{ruler}{legend}", chart.down.name)
}
