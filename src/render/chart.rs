//! A table as points or as shaded cells, brought down to the size of a picture.

use std::collections::BTreeMap;

use super::table::{Matrix, key, together};
use crate::base::{Budget, Diagnostic, Result};
use crate::query::{Datum, Table};
use crate::theory::GrundyValue;

pub(super) type Colour = [u8; 3];

/// Vermilion and grey stand apart from the viridis scale for every common kind of colour blindness.
pub(super) const LOSING: Colour = [213, 94, 0];
pub(super) const INFINITE: Colour = [187, 187, 187];
pub(super) const POINT: Colour = [0, 114, 178];

/// Viridis (van der Walt and Smith), which grows steadily lighter.
const SCALE: [Colour; 5] = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];

/// The colour at `share` of the way up the scale.
pub(super) fn shade(share: f64) -> Colour {
    let place = share.clamp(0.0, 1.0) * 4.0;
    let low = (place as usize).min(3);
    let mix =
        |from: u8, to: u8| (f64::from(from) + (f64::from(to) - f64::from(from)) * (place - low as f64)).round() as u8;
    std::array::from_fn(|channel| mix(SCALE[low][channel], SCALE[low + 1][channel]))
}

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
            Datum::Worth(GrundyValue::Finite(0)) => Level::Losing,
            Datum::Worth(GrundyValue::Finite(value)) => Level::Number(*value as i64),
            Datum::Worth(GrundyValue::Infinite(_)) => Level::Infinite,
            Datum::Int(number) => Level::Number(*number),
            Datum::Other(other) => Level::Number(other.0.int()),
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
    /// Empty if the integers stand for themselves.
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

    /// That of the values in the last column of `table`.
    fn of_values(table: &Table) -> Axis {
        let values = || table.rows().filter_map(|row| row.last());
        let mut axis = Axis::over("value", values().filter_map(|value| Level::of(value).number()));
        if let Some(Datum::Other(other)) = values().next() {
            axis.labels = (axis.low..=axis.high)
                .map(|index| crate::lang::value::print::brief(&crate::lang::value::Value::Int(index), &other.1, 20))
                .collect();
        }
        axis
    }

    /// How far along `number` lies, from 0 to 1.
    pub fn share(&self, number: i64) -> f64 {
        if self.low == self.high { 0.5 } else { number.abs_diff(self.low) as f64 / self.high.abs_diff(self.low) as f64 }
    }

    pub fn label(&self, number: i64) -> String {
        self.labels
            .get(number.abs_diff(self.low) as usize)
            .map_or_else(|| number.to_string(), |label| crate::base::abridge(label, 20))
    }

    /// About `most` round places on it at most.
    pub fn ticks(&self, most: usize) -> Vec<i64> {
        let (low, high) = (i128::from(self.low), i128::from(self.high));
        let mut steps = (0..20).flat_map(|power| [1, 2, 5].map(|digit| digit * 10i128.pow(power)));
        let step = steps.find(|step| (high - low) / step < most.max(2) as i128).unwrap_or(1);
        std::iter::successors(Some(-(-low).div_euclid(step) * step), |tick| Some(tick + step))
            .take_while(|&tick| tick <= high)
            .map(|tick| tick as i64)
            .collect()
    }
}

pub(super) struct Scatter {
    pub across: Axis,
    pub up: Axis,
    pub points: Vec<(i64, Level)>,
}

pub(super) struct HeatMap {
    pub down: Axis,
    pub across: Axis,
    pub scale: Axis,
    /// Row by row. One may stand for a block of the table's cells.
    pub cells: Vec<Vec<Option<Level>>>,
    /// What a cell shows of its block, in words. `None` if each is one cell of the table.
    pub block_shows: Option<&'static str>,
}

pub(super) enum Chart {
    Scatter(Scatter),
    HeatMap(HeatMap),
}

impl Chart {
    /// A heat map gets at most `room` rows and columns. `losing` is the number that stands for a losing position.
    pub fn of(table: &Table, losing: Option<i64>, room: (usize, usize), budget: &Budget) -> Result<Chart> {
        if table.rows == 0 {
            return Err(
                Diagnostic::runtime("the steps give nothing to plot").help("check that the ranges are not empty")
            );
        }
        let bound = table.columns.len() - 1;
        if table.loops.len() == 1 {
            budget.reserve(table.rows * size_of::<(i64, Level)>())?;
            let name = together(table.columns[..bound].iter().cloned());
            let number = |row: &[Datum]| if let [Datum::Int(number), _] = row { Some(*number) } else { None };
            let across = match table.rows().all(|row| number(row).is_some()) {
                true => Axis::over(&name, table.rows().filter_map(number)),
                false => {
                    let label = |row: &[Datum]| budget.tick(32).map(|()| key(&row[..bound]));
                    Axis::named(&name, table.rows().map(label).collect::<Result<_>>()?)
                }
            };
            let points =
                (0..).zip(table.rows()).map(|(index, row)| (number(row).unwrap_or(index), Level::of(&row[bound])));
            return Ok(Chart::Scatter(Scatter { across, up: Axis::of_values(table), points: points.collect() }));
        }
        let matrix = Matrix::of(table, budget)?.ok_or_else(|| {
            Diagnostic::runtime("these two loops do not make a grid").help("use `table`, or loop over two ranges")
        })?;
        let (height, width) = (matrix.rows.len(), matrix.columns.len());
        let block = (height.div_ceil(room.0), width.div_ceil(room.1));
        let mut cells = vec![vec![None; width.div_ceil(block.1)]; height.div_ceil(block.0)];
        let ranking = Ranking::of(&matrix, losing);
        for &(row, column, value) in &matrix.entries {
            budget.tick(4)?;
            // On a scale of many values, 0 would look like its neighbours.
            let is_losing = losing == Some(0) && *value == Datum::Int(0);
            let level = if is_losing { Level::Losing } else { Level::of(value) };
            let cell = &mut cells[row / block.0][column / block.1];
            if cell.is_none_or(|shown| ranking.rank(level) > ranking.rank(shown)) {
                *cell = Some(level);
            }
        }
        let (down, across) =
            (Axis::named(&matrix.names[0], matrix.rows), Axis::named(&matrix.names[1], matrix.columns));
        let block_shows = (block != (1, 1)).then(|| ranking.in_words());
        Ok(Chart::HeatMap(HeatMap { down, across, scale: Axis::of_values(table), cells, block_shows }))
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
        let are_positions = matches!(matrix.entries[0].2, Datum::Worth(_));
        if let Some(losing) = if are_positions { Some(0) } else { losing } {
            return Ranking::Losing(losing);
        }
        let mut counts = BTreeMap::new();
        for number in matrix.entries.iter().filter_map(|(_, _, datum)| Level::of(datum).number()) {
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
    pub fn colour(&self, level: Level) -> Colour {
        match level {
            // A limited number of shades lets neighbours merge in a file.
            Level::Number(number) => shade((self.scale.share(number) * 63.0).round() / 63.0),
            Level::Losing => LOSING,
            Level::Infinite => INFINITE,
        }
    }

    pub fn has(&self, level: Level) -> bool {
        self.cells.iter().flatten().any(|cell| *cell == Some(level))
    }
}
