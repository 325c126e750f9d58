//! Plots in the terminal.

use super::chart::{Axis, Chart, Colour, HeatMap, Level, Scatter, shade};
use super::layout::width;
use super::{Style, printable};
use crate::base::{Budget, Result};
use crate::query::Table;

const MOST_ROWS: usize = 48;
const SCATTER_ROWS: usize = 17;
/// From the least value to the greatest, where there is no colour.
const SHADES: [char; 4] = ['░', '▒', '▓', '█'];

pub(super) fn plot(title: &str, table: &Table, losing: Option<i64>, style: Style, budget: &Budget) -> Result<String> {
    let room = style.width.clamp(40, 160) - 14;
    let picture = match Chart::of(table, losing, (MOST_ROWS, room / 2), budget)? {
        Chart::Scatter(chart) => scatter(&chart, room),
        Chart::HeatMap(chart) => heat_map(&chart, style),
    };
    Ok(format!("{}\n{picture}", printable(title)))
}

/// The rule under a picture of `columns` columns, with its ticks and their labels. `place` finds a tick's column.
fn ruler(axis: &Axis, margin: usize, columns: usize, place: impl Fn(i64) -> usize) -> String {
    let (mut rule, mut labels) = (vec!['─'; columns], String::new());
    for tick in axis.ticks(columns / (3 + width(&axis.label(axis.high)))) {
        let column = place(tick).min(columns - 1);
        if labels.is_empty() || column > width(&labels) {
            rule[column] = '┬';
            labels += &format!("{}{}", " ".repeat(column - width(&labels)), axis.label(tick));
        }
    }
    format!("{0} └{1} {2}\n{0}  {labels}\n", " ".repeat(margin), rule.into_iter().collect::<String>(), axis.name)
}

/// Each line behind its label, if it has one, and the width of the labels.
fn labelled(lines: Vec<(String, String)>) -> (String, usize) {
    let margin = lines.iter().map(|(label, _)| width(label)).max().unwrap_or(0);
    let line = |(label, line): (String, String)| {
        format!(
            "{}{label} {}{}\n",
            " ".repeat(margin - width(&label)),
            if label.is_empty() { '│' } else { '┤' },
            line.trim_end()
        )
    };
    (lines.into_iter().map(line).collect(), margin)
}

fn scatter(chart: &Scatter, room: usize) -> String {
    let Scatter { across, up, points } = chart;
    let span = across.high.abs_diff(across.low).min(room as u64) as usize;
    let columns = if span < room { span * ((room - 1) / span.max(1)).min(4) + 1 } else { room };
    let rows = up.high.abs_diff(up.low).saturating_add(1).min(SCATTER_ROWS as u64) as usize;
    let column_of = |x: i64| (across.share(x) * (columns - 1) as f64).round() as usize;
    let row_of = |y: i64| rows - (up.share(y) * (rows - 1) as f64).round() as usize;
    // Row 0 is for infinite values.
    let mut marks = vec![vec![' '; columns]; rows + 1];
    for &(x, level) in points {
        let mark = &mut marks[level.number().map_or(0, row_of)][column_of(x)];
        *mark = if level == Level::Losing || *mark == 'o' { 'o' } else { '•' };
    }
    let mut labels = vec![String::new(); rows + 1];
    labels[0] = "∞".to_owned();
    up.ticks(if rows < SCATTER_ROWS { rows } else { rows / 2 })
        .into_iter()
        .for_each(|tick| labels[row_of(tick)] = up.label(tick));
    let has = |level| points.iter().any(|point| point.1 == level);
    let lines = labels
        .into_iter()
        .zip(marks)
        .skip(usize::from(!has(Level::Infinite)))
        .map(|(label, marks)| (label, marks.into_iter().collect()));
    let (text, margin) = labelled(lines.collect());
    text + &ruler(across, margin, columns, column_of)
        + if has(Level::Losing) { "• a value   o a losing position\n" } else { "" }
}

fn swatch([red, green, blue]: Colour, text: &str) -> String {
    // The 6×6×6 cube is what every colour terminal has.
    let level = |channel: u8| (u16::from(channel.max(35)) - 35 + 10) / 40;
    format!("\x1b[97;48;5;{}m{text}\x1b[0m", 16 + 36 * level(red).min(5) + 6 * level(green).min(5) + level(blue).min(5))
}

fn heat_map(chart: &HeatMap, style: Style) -> String {
    let cell = |level: Option<Level>| match (level, style.colour) {
        (None, _) => "  ".to_owned(),
        (Some(level), true) => swatch(chart.colour(level), if level == Level::Losing { "()" } else { "  " }),
        (Some(Level::Losing), false) => "()".to_owned(),
        (Some(Level::Infinite), false) => "∞ ".to_owned(),
        (Some(Level::Number(number)), false) => {
            SHADES[((chart.scale.share(number) * 4.0) as usize).min(3)].to_string().repeat(2)
        }
    };
    let (rows, columns) = (chart.cells.len(), chart.cells[0].len());
    let place = |axis: &Axis, count: usize, tick: i64| tick as usize / (axis.high as usize + 1).div_ceil(count);
    let mut labels = vec![String::new(); rows];
    chart
        .down
        .ticks(if rows > 12 { rows / 3 } else { rows })
        .into_iter()
        .for_each(|tick| labels[place(&chart.down, rows, tick)] = chart.down.label(tick));
    let (text, margin) = labelled(
        labels.into_iter().zip(chart.cells.iter().map(|row| row.iter().copied().map(cell).collect())).collect(),
    );
    let ramp: String = if style.colour {
        (0..12).map(|step| swatch(shade(f64::from(step) / 11.0), " ")).collect()
    } else {
        SHADES.iter().collect()
    };
    let mut legend = format!("{} {ramp} {}", chart.scale.label(chart.scale.low), chart.scale.label(chart.scale.high));
    for (level, name) in
        [(Level::Losing, "losing"), (Level::Infinite, "infinite")].into_iter().filter(|own| chart.has(own.0))
    {
        legend += &format!("   {} {name}", cell(Some(level)));
    }
    let note = chart.block_shows.map_or(String::new(), |shown| {
        format!("\nEach cell stands for a block, and shows {shown} if the block holds one.")
    });
    let ruler = ruler(&chart.across, margin, 2 * columns, |tick| 2 * place(&chart.across, columns, tick));
    format!("{:>margin$}\n{text}{ruler}{legend}{note}\n", chart.down.name)
}
