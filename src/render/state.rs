//! What a `show` clause gives, as text: a string as it is, a board as a grid, a graph as lists of neighbours.

use super::layout::printable_lines;
use crate::lang::value::{Graph, Type, Value, print};

const LARGEST_GRID: u64 = 60;
const MOST_LINES: usize = 100;

pub(crate) fn state(picture: &Value) -> String {
    let text = match picture {
        Value::Str(text) => printable_lines(text),
        Value::Graph(graph) => neighbours(graph),
        board => grid(board).unwrap_or_else(|| print::brief(board, &Type::board(), 400) + "\n"),
    };
    let cut = text.lines().nth(MOST_LINES).map(|_| "…");
    text.lines().take(MOST_LINES).chain(cut).map(|line| format!("  {}\n", crate::base::abridge(line, 400))).collect()
}

/// From the origin if that is near, so that cells keep their places from move to move.
fn extent(places: impl Iterator<Item = i64> + Clone) -> Option<std::ops::RangeInclusive<i64>> {
    let (least, greatest) = (places.clone().min()?, places.max()?);
    let start = if greatest < LARGEST_GRID as i64 { least.min(0) } else { least };
    (greatest.abs_diff(start) < LARGEST_GRID).then_some(start..=greatest)
}

fn grid(board: &Value) -> Option<String> {
    let cells = board.items().map(|cell| cell.cell());
    let (rows, columns) = (extent(cells.clone().map(|cell| cell.0))?, extent(cells.map(|cell| cell.1))?);
    let widest =
        |range: &std::ops::RangeInclusive<i64>| range.start().to_string().len().max(range.end().to_string().len());
    let (margin, room) = (widest(&rows), widest(&columns) + 1);
    let top: String = columns.clone().map(|column| format!("{column:>room$}")).collect();
    let line = |row: i64| {
        let marks = columns
            .clone()
            .map(|column| format!("{:>room$}", if board.contains(&Value::Pair(row, column)) { '#' } else { '.' }));
        format!("{row:>margin$}{}\n", marks.collect::<String>())
    };
    Some(format!("{:margin$}{top}\n{}", "", rows.map(line).collect::<String>()))
}

fn neighbours(graph: &Graph) -> String {
    let line = |vertex: i64| {
        format!("{vertex}:{}\n", graph.ends(vertex).take(200).map(|end| format!(" {end}")).collect::<String>())
    };
    if graph.vertices().next().is_none() {
        "no vertex\n".to_owned()
    } else {
        graph.vertices().take(MOST_LINES + 1).map(line).collect()
    }
}
