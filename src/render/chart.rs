//! Prepares a table for plotting, in any format: points for one loop, and shaded cells for two.
//!
//! If a grid has more cells than the picture, each cell of the picture stands for a block of them. It then shows the
//! one that is likeliest to matter, such as a losing position, so that a thin pattern is not averaged away.

use std::collections::BTreeMap;

use super::colour::{Colour, INFINITE, LOSING, shade};
use super::matrix::{Matrix, MatrixEntry, key};
use crate::base::{Budget, Diagnostic, Result, abridge, tuple_text};
use crate::lang::value::{Value, print};
use crate::query::{AnswerTable, Datum};
use crate::theory::GrundyValue;

/// How many characters of a label on an axis are shown.
const WIDEST_LABEL: usize = 20;
/// A heat map has this many steps from its darkest shade to its lightest. So few let neighbours merge in a file.
const SHADE_STEPS: f64 = 63.0;

/// A value as it is plotted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Level {
    Number(i64),
    /// A position of value 0.
    Losing,
    Infinite,
}

impl Level {
    fn of(datum: &Datum) -> Level {
        match datum {
            Datum::Grundy(GrundyValue::Finite(0)) => Level::Losing,
            Datum::Grundy(GrundyValue::Finite(value)) => Level::Number(*value as i64),
            Datum::Grundy(GrundyValue::Infinite(_)) | Datum::Missing => Level::Infinite,
            Datum::Int(number) => Level::Number(*number),
            // A boolean or a named state is plotted as its index.
            Datum::Other(other) => Level::Number(other.value.int()),
        }
    }

    pub fn number(self) -> Option<i64> {
        match self {
            Level::Number(number) => Some(number),
            Level::Losing => Some(0),
            Level::Infinite => None,
        }
    }
}

/// A stretch of integers, or of named things in order.
pub(super) struct Axis {
    pub name: String,
    pub low: i64,
    pub high: i64,
    /// The label of each integer from `low` on. Empty if the integers stand for themselves.
    labels: Vec<String>,
}

impl Axis {
    fn over(name: &str, numbers: impl Iterator<Item = i64> + Clone) -> Axis {
        Axis {
            name: name.to_owned(),
            low: numbers.clone().min().unwrap_or(0),
            high: numbers.max().unwrap_or(0),
            labels: vec![],
        }
    }

    fn named(name: &str, labels: Vec<String>) -> Axis {
        Axis { name: name.to_owned(), low: 0, high: labels.len() as i64 - 1, labels }
    }

    /// The axis for the values in the last column of `table`.
    fn of_values(table: &AnswerTable) -> Axis {
        let values = || table.rows().filter_map(|row| row.last());
        let mut axis = Axis::over("value", values().filter_map(|value| Level::of(value).number()));
        if let Some(Datum::Other(other)) = values().next() {
            axis.labels =
                (axis.low..=axis.high).map(|index| print::brief(&Value::Int(index), &other.ty, WIDEST_LABEL)).collect();
        }
        axis
    }

    pub fn is_named(&self) -> bool {
        !self.labels.is_empty()
    }

    /// How far along `number` lies, from 0 to 1.
    pub fn share(&self, number: i64) -> f64 {
        if self.low == self.high { 0.5 } else { number.abs_diff(self.low) as f64 / self.high.abs_diff(self.low) as f64 }
    }

    pub fn label(&self, number: i64) -> String {
        let index = usize::try_from(number.abs_diff(self.low)).ok();
        match index.and_then(|index| self.labels.get(index)) {
            Some(label) => abridge(label, WIDEST_LABEL),
            None => number.to_string(),
        }
    }

    /// The places to mark: up to about `most` multiples of 1, 2 or 5 times a power of ten.
    pub fn ticks(&self, most: usize) -> Vec<i64> {
        let low = i128::from(self.low);
        let high = i128::from(self.high);
        let mut steps = (0..20).flat_map(|power| [1, 2, 5].map(|digit| digit * 10i128.pow(power)));
        let step = steps.find(|step| (high - low) / step < most.max(2) as i128).unwrap_or(1);
        let mut ticks = Vec::new();
        // The first multiple that is not below `low`.
        let mut tick = low + (-low).rem_euclid(step);
        while tick <= high {
            ticks.push(tick as i64);
            tick += step;
        }
        ticks
    }
}

pub(super) struct Scatter {
    pub across: Axis,
    pub up: Axis,
    pub points: Vec<(i64, Level)>,
    /// Whether each point is a losing position, and its height a coordinate in place of a value.
    pub are_all_lost: bool,
}

pub(super) struct HeatMap {
    pub down: Axis,
    pub across: Axis,
    /// The values, which the shades stand for.
    pub scale: Axis,
    /// The cells, row by row. One may stand for a block of the table's cells.
    pub cells: Vec<Vec<Option<Level>>>,
    /// What a cell shows of its block, in words. `None` if each is one cell of the table.
    pub block_shows: Option<&'static str>,
}

pub(super) enum Chart {
    Scatter(Scatter),
    HeatMap(HeatMap),
}

/// The most rows and columns that a picture of a heat map has room for.
#[derive(Clone, Copy)]
pub(super) struct Resolution {
    pub rows: usize,
    pub columns: usize,
}

impl Chart {
    /// `losing` is the integer in the `table` that stands for a losing position, if one does.
    pub fn of(table: &AnswerTable, losing: Option<i64>, resolution: Resolution, budget: &Budget) -> Result<Chart> {
        if table.losing.is_some() {
            Scatter::of_losing(table, budget).map(Chart::Scatter)
        } else if table.rows == 0 {
            Err(Diagnostic::runtime("the steps give nothing to plot").help("check that the ranges are not empty"))
        } else if table.loops.len() == 1 {
            Scatter::of(table, budget).map(Chart::Scatter)
        } else {
            HeatMap::of(table, losing, resolution, budget).map(Chart::HeatMap)
        }
    }
}

impl Scatter {
    fn of(table: &AnswerTable, budget: &Budget) -> Result<Scatter> {
        budget.reserve(table.rows.saturating_mul(size_of::<(i64, Level)>()))?;
        let last = table.columns.len() - 1;
        let name = tuple_text(table.columns[..last].iter().cloned());
        let number = |row: &[Datum]| if let [Datum::Int(number), _] = row { Some(*number) } else { None };
        let across = if table.rows().all(|row| number(row).is_some()) {
            Axis::over(&name, table.rows().filter_map(number))
        } else {
            let mut labels = Vec::new();
            for row in table.rows() {
                budget.tick(32)?;
                labels.push(key(&row[..last]));
            }
            Axis::named(&name, labels)
        };
        let points = (0..).zip(table.rows()).map(|(index, row)| (number(row).unwrap_or(index), Level::of(&row[last])));
        Ok(Scatter { across, up: Axis::of_values(table), points: points.collect(), are_all_lost: false })
    }

    /// The answer to `losing`: pairs as they are, and single numbers against their count.
    fn of_losing(table: &AnswerTable, budget: &Budget) -> Result<Scatter> {
        budget.reserve(table.rows.saturating_mul(size_of::<(i64, Level)>()))?;
        let point = |(count, row): (i64, &[Datum])| match *row {
            [Datum::Int(x), Datum::Int(y)] => Ok((x, Level::Number(y))),
            [Datum::Int(y)] => Ok((count, Level::Number(y))),
            _ => Err(Diagnostic::usage("a plot of losing positions takes one number or two")
                .help("loop over one range or two, or use text")),
        };
        let points: Vec<(i64, Level)> = (1..).zip(table.rows()).map(point).collect::<Result<_>>()?;
        if points.is_empty() {
            return Err(
                Diagnostic::runtime("no position is lost, so there is nothing to plot").help("widen the ranges")
            );
        }
        let (up_name, earlier) = table.columns.split_last().unwrap_or_else(|| unreachable!("a point has a coordinate"));
        let across = Axis::over(earlier.first().map_or("count", String::as_str), points.iter().map(|&(x, _)| x));
        let up = Axis::over(up_name, points.iter().filter_map(|(_, level)| level.number()));
        Ok(Scatter { across, up, points, are_all_lost: true })
    }

    pub fn has(&self, level: Level) -> bool {
        self.points.iter().any(|&(_, shown)| shown == level)
    }
}

/// Which of its levels a block shows.
enum Ranking {
    /// The subject is a position or a question about one, and this number stands for a loss.
    Losing(i64),
    /// How often each of a few levels occurs. However the user has written who wins, the rare level is the pattern.
    Rarest(BTreeMap<i64, usize>),
    /// Among many levels, 0 is the one that a losing position would have.
    Zero,
}

impl Ranking {
    const FEW_LEVELS: usize = 4;

    fn of(matrix: &Matrix, losing: Option<i64>) -> Ranking {
        let are_positions = matches!(matrix.entries[0].value, Datum::Grundy(_));
        if let Some(losing) = if are_positions { Some(0) } else { losing } {
            return Ranking::Losing(losing);
        }
        let mut counts = BTreeMap::new();
        for number in matrix.entries.iter().filter_map(|entry| Level::of(entry.value).number()) {
            *counts.entry(number).or_default() += 1;
            if counts.len() > Ranking::FEW_LEVELS {
                return Ranking::Zero;
            }
        }
        Ranking::Rarest(counts)
    }

    /// A block shows the first of its levels that has the highest rank.
    fn rank(&self, level: Level) -> usize {
        match (self, level.number()) {
            (_, None) => 0,
            (Ranking::Losing(losing), Some(number)) => usize::from(number == *losing),
            (Ranking::Rarest(counts), Some(number)) => usize::MAX - counts[&number],
            (Ranking::Zero, Some(number)) => usize::from(number == 0),
        }
    }

    fn in_words(&self) -> &'static str {
        match self {
            Ranking::Losing(_) => "a losing position",
            Ranking::Rarest(_) => "the rarest value",
            Ranking::Zero => "a 0",
        }
    }
}

impl HeatMap {
    fn of(table: &AnswerTable, losing: Option<i64>, resolution: Resolution, budget: &Budget) -> Result<HeatMap> {
        let matrix = Matrix::of(table, budget)?.ok_or_else(|| {
            Diagnostic::runtime("these two loops do not make a grid").help("use `table`, or loop over two ranges")
        })?;
        let block_height = matrix.rows.len().div_ceil(resolution.rows);
        let block_width = matrix.columns.len().div_ceil(resolution.columns);
        let mut cells =
            vec![vec![None; matrix.columns.len().div_ceil(block_width)]; matrix.rows.len().div_ceil(block_height)];
        let ranking = Ranking::of(&matrix, losing);
        for &MatrixEntry { row, column, value } in &matrix.entries {
            budget.tick(4)?;
            // On a scale of many values, 0 would look like its neighbours.
            let is_losing = losing == Some(0) && *value == Datum::Int(0);
            let level = if is_losing { Level::Losing } else { Level::of(value) };
            let cell = &mut cells[row / block_height][column / block_width];
            if cell.is_none_or(|shown| ranking.rank(level) > ranking.rank(shown)) {
                *cell = Some(level);
            }
        }
        Ok(HeatMap {
            down: Axis::named(&matrix.names[0], matrix.rows),
            across: Axis::named(&matrix.names[1], matrix.columns),
            scale: Axis::of_values(table),
            cells,
            block_shows: (block_height > 1 || block_width > 1).then(|| ranking.in_words()),
        })
    }

    /// The text of each cell's value, unless a cell stands for a block.
    pub fn figures(&self) -> Option<Vec<Vec<String>>> {
        let figure = |cell: &Option<Level>| match cell.map(Level::number) {
            Some(Some(number)) => self.scale.label(number),
            Some(None) => "∞".to_owned(),
            None => String::new(),
        };
        self.block_shows.is_none().then(|| self.cells.iter().map(|row| row.iter().map(figure).collect()).collect())
    }

    pub fn colour(&self, level: Level) -> Colour {
        match level {
            Level::Number(number) => shade((self.scale.share(number) * SHADE_STEPS).round() / SHADE_STEPS),
            Level::Losing => LOSING,
            Level::Infinite => INFINITE,
        }
    }

    pub fn has(&self, level: Level) -> bool {
        self.cells.iter().flatten().any(|cell| *cell == Some(level))
    }
}
