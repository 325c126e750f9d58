//! Games on two naturals, a row and a column, whose moves are a few fixed steps, each of which lowers their sum.
//!
//! No cell of an anti-diagonal depends on another, so a whole one is computed at once, in loops that vectorise. For
//! that a cell holds its value as one set bit. The set of its options' values is then the bitwise or of their cells,
//! and the mex is the lowest bit that this lacks.

use std::collections::VecDeque;

use crate::base::pages::prefer_huge;
use crate::base::{Budget, Result};
use crate::theory::Nimber;

/// With at most this many steps a value is below 8, so a set of values is one byte.
pub(crate) const MOST_STEPS: usize = 7;
/// Diagonals are kept this many to a band, row by row, so that a walk along a row stays in one cache line.
const BAND: usize = 64;
const MOST_DIAGONALS: usize = 40_000;
/// A sweep is worth it if the square of its last diagonal is at most this many times the positions that were searched,
/// or if it goes at most this many times as far as the sweep so far.
const SQUARE_PER_SEARCHED: u64 = 32;
const MOST_GROWTH: usize = 2;

/// A move, as the sweep sees it.
struct DiagonalStep {
    /// At least 1.
    diagonals_back: usize,
    row_change: isize,
}

pub(crate) struct StencilSweep {
    steps: Vec<DiagonalStep>,
    /// The latest diagonals, latest first, each by row. A cell is 1 shifted left by its value.
    recent: VecDeque<Vec<u8>>,
    /// The values, band after band. Band `b` has `BAND * (b + 1)` rows.
    rows: Vec<[u8; BAND]>,
    bands: usize,
}

impl StencilSweep {
    /// Each of the `steps` is a small change to the row and one to the column.
    pub fn new(steps: &[[i64; 2]]) -> StencilSweep {
        let steps = steps.iter().map(|&[row_change, column_change]| DiagonalStep {
            diagonals_back: -(row_change + column_change) as usize,
            row_change: row_change as isize,
        });
        StencilSweep { steps: steps.collect(), recent: VecDeque::new(), rows: vec![], bands: 0 }
    }

    pub fn bytes_held(&self) -> usize {
        size_of_val(&self.rows[..])
    }

    #[inline(always)]
    pub fn known(&self, row: usize, column: usize) -> Option<Nimber> {
        let diagonal = row.checked_add(column)?;
        let band = diagonal / BAND;
        if band >= self.bands {
            return None;
        }
        let band_start = BAND / 2 * band * (band + 1);
        Some(self.rows[band_start + row][diagonal % BAND].into())
    }

    /// The value at a place. Returns `None` unless the triangle up to it is small beside what has been swept, or beside
    /// the number of positions that were `searched`.
    pub fn value(&mut self, row: usize, column: usize, searched: usize, budget: &Budget) -> Result<Option<Nimber>> {
        let diagonal = row.saturating_add(column);
        let is_worth_sweeping = diagonal <= MOST_DIAGONALS
            && (diagonal <= MOST_GROWTH * BAND * self.bands
                || (diagonal as u64).pow(2) <= SQUARE_PER_SEARCHED * searched as u64);
        if is_worth_sweeping {
            while self.bands <= diagonal / BAND {
                self.add_band(budget)?;
            }
        }
        Ok(self.known(row, column))
    }

    fn add_band(&mut self, budget: &Budget) -> Result<()> {
        let first_diagonal = BAND * self.bands;
        let height = first_diagonal + BAND;
        // The band is held twice: as diagonals, and as rows.
        budget.reserve(2 * BAND * height)?;
        for diagonal in first_diagonal..height {
            self.recent.push_front(self.next_diagonal(diagonal + 1));
        }
        self.store_band(height);
        self.recent.truncate(self.steps.iter().map(|step| step.diagonals_back).max().unwrap_or(0));
        self.bands += 1;
        budget.count_positions(BAND * first_diagonal);
        Ok(())
    }

    /// The diagonal after the recent ones, which has `length` cells.
    fn next_diagonal(&self, length: usize) -> Vec<u8> {
        let mut cells = vec![0u8; length];
        for step in &self.steps {
            let Some(earlier) = self.recent.get(step.diagonals_back - 1) else { continue };
            // The two slices are lined up by row, and end where a move would leave the board.
            let sources = cells.get_mut((-step.row_change).max(0) as usize..).unwrap_or_default();
            let targets = earlier.get(step.row_change.max(0) as usize..).unwrap_or_default();
            for (source, target) in sources.iter_mut().zip(targets) {
                *source |= target;
            }
        }
        for cell in &mut cells {
            *cell = cell.wrapping_add(1) & !*cell;
        }
        cells
    }

    /// Turns the latest [`BAND`] diagonals into `height` rows of values, a square at a time to stay in the cache.
    fn store_band(&mut self, height: usize) {
        let band_start = self.rows.len();
        self.rows.reserve(height);
        prefer_huge(&self.rows);
        self.rows.resize(band_start + height, [0; BAND]);
        for (square, first_row) in self.rows[band_start..].chunks_mut(BAND).zip((0..).step_by(BAND)) {
            for (place, diagonal) in self.recent.iter().take(BAND).rev().enumerate() {
                for (row, &cell) in square.iter_mut().zip(diagonal.get(first_row..).unwrap_or_default()) {
                    row[place] = cell;
                }
            }
            for cell in square.as_flattened_mut() {
                *cell = bit_index(*cell);
            }
        }
    }
}

/// The place of the one set `bit`. Unlike `trailing_zeros`, this vectorises.
#[inline(always)]
fn bit_index(bit: u8) -> u8 {
    u8::from(bit & 0xaa != 0) | u8::from(bit & 0xcc != 0) << 1 | u8::from(bit & 0xf0 != 0) << 2
}
