//! Draws the value of a `show` clause: a string as it is, a board as a grid, a graph as lists of neighbours.

use std::ops::RangeInclusive;

use super::layout::printable_lines;
use crate::base::abridge;
use crate::lang::value::{Graph, Type, Value, print};

/// A board with more rows or columns than this is written as a set of cells.
const LARGEST_GRID: u64 = 60;
const MOST_LINES: usize = 100;
const WIDEST_LINE: usize = 400;
const MOST_NEIGHBOURS: usize = 200;

pub(crate) fn state(picture: &Value) -> String {
    let text = match picture {
        Value::Str(text) => printable_lines(text),
        Value::Graph(graph) => neighbours(graph),
        Value::Bits(_) | Value::Cells(_) | Value::Board(_) | Value::Set(_) => {
            grid(picture).unwrap_or_else(|| print::brief(picture, &Type::board(), WIDEST_LINE) + "\n")
        }
        Value::Int(_)
        | Value::Pair(..)
        | Value::Range(_)
        | Value::Short(_)
        | Value::Tuple(_)
        | Value::List(_)
        | Value::Map(_)
        | Value::Position(_) => {
            unreachable!("the checker lets `show` have only a string, a board or a graph")
        }
    };
    let mut lines = text.lines();
    let mut shown = String::new();
    for line in lines.by_ref().take(MOST_LINES) {
        shown += &format!("  {}\n", abridge(line, WIDEST_LINE));
    }
    if lines.next().is_some() {
        shown += "  …\n";
    }
    shown
}

/// The rows or the columns to draw so that all these `places` show. `None` if there are none, or too many.
///
/// They start at 0 if that is near, so that cells keep their places from move to move.
fn extent(places: impl Iterator<Item = i64> + Clone) -> Option<RangeInclusive<i64>> {
    let least = places.clone().min()?;
    let greatest = places.max()?;
    let start = if greatest < LARGEST_GRID as i64 { least.min(0) } else { least };
    (greatest.abs_diff(start) < LARGEST_GRID).then_some(start..=greatest)
}

/// The board with `#` for each of its cells, under the numbers of the columns and beside those of the rows.
fn grid(board: &Value) -> Option<String> {
    let cells = board.items().map(|cell| cell.cell());
    let rows = extent(cells.clone().map(|(row, _)| row))?;
    let columns = extent(cells.map(|(_, column)| column))?;
    let widest = |range: &RangeInclusive<i64>| range.start().to_string().len().max(range.end().to_string().len());
    let margin = widest(&rows);
    let room = widest(&columns) + 1;

    let mut text = " ".repeat(margin);
    for column in columns.clone() {
        text += &format!("{column:>room$}");
    }
    text.push('\n');
    for row in rows {
        text += &format!("{row:>margin$}");
        for column in columns.clone() {
            let mark = if board.contains(&Value::Pair(row, column)) { '#' } else { '.' };
            text += &format!("{mark:>room$}");
        }
        text.push('\n');
    }
    Some(text)
}

fn neighbours(graph: &Graph) -> String {
    let line = |vertex: i64| {
        format!(
            "{vertex}:{}\n",
            graph.ends(vertex).take(MOST_NEIGHBOURS).map(|end| format!(" {end}")).collect::<String>()
        )
    };
    if graph.vertices().next().is_none() {
        "no vertex\n".to_owned()
    } else {
        // One line too many makes `state` mark the cut.
        graph.vertices().take(MOST_LINES + 1).map(line).collect()
    }
}
