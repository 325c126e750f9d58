//! Games on two naturals whose moves are a few fixed steps, each of which lowers their sum.
//!
//! No cell of an anti-diagonal depends on another, so a whole one is computed at once, in loops that vectorise.

use std::collections::VecDeque;

use crate::base::{Budget, Result};
use crate::theory::Nimber;

/// With at most this many steps a value is below 8, so a set of values is one byte.
pub(crate) const MOST_STEPS: usize = 7;
/// Diagonals are kept this many to a band, row by row, so that a walk along a row stays in one cache line.
const BAND: usize = 64;
const MOST_DIAGONALS: usize = 40_000;

pub(crate) struct StencilSweep {
    /// How many diagonals back, and how many rows down.
    steps: Vec<(usize, isize)>,
    /// The latest diagonals, latest first. Each cell is 1 shifted by its value.
    recent: VecDeque<Vec<u8>>,
    /// Band after band; band `b` has `BAND * (b + 1)` rows.
    rows: Vec<[u8; BAND]>,
    bands: usize,
}

impl StencilSweep {
    pub fn new(steps: &[[i64; 2]]) -> StencilSweep {
        let steps = steps.iter().map(|&[down, right]| (-(down + right) as usize, down as isize)).collect();
        StencilSweep { steps, recent: VecDeque::new(), rows: vec![], bands: 0 }
    }

    pub fn bytes_held(&self) -> usize {
        size_of_val(&self.rows[..])
    }

    #[inline(always)]
    pub fn known(&self, row: usize, column: usize) -> Option<Nimber> {
        self.row_from(row, column).map(|values| values[0].into())
    }

    /// The value at this place, and those of the next columns that are stored with it.
    #[inline(always)]
    pub fn row_from(&self, row: usize, column: usize) -> Option<&[u8]> {
        let diagonal = row.checked_add(column)?;
        let band = Some(diagonal / BAND).filter(|&band| band < self.bands)?;
        Some(&self.rows[BAND / 2 * band * (band + 1) + row][diagonal % BAND..])
    }

    /// `None` unless the triangle is small beside what has been swept, or beside the positions that were `searched`.
    pub fn value(&mut self, row: usize, column: usize, searched: usize, budget: &Budget) -> Result<Option<Nimber>> {
        let (diagonal, swept) = (row + column, BAND * self.bands);
        if diagonal > MOST_DIAGONALS || diagonal * diagonal > (32 * searched).max(4 * swept * swept) {
            return Ok(self.known(row, column));
        }
        while self.bands <= diagonal / BAND {
            self.add_band(budget)?;
        }
        Ok(self.known(row, column))
    }

    fn add_band(&mut self, budget: &Budget) -> Result<()> {
        let first = BAND * self.bands;
        budget.reserve(2 * BAND * (first + BAND))?;
        for diagonal in first..first + BAND {
            let mut seen = vec![0u8; diagonal + 1];
            for (earlier, down) in
                self.steps.iter().filter_map(|&(back, down)| Some((self.recent.get(back - 1)?, down)))
            {
                let (own, theirs) = (seen.get_mut((-down).max(0) as usize..), earlier.get(down.max(0) as usize..));
                own.unwrap_or_default()
                    .iter_mut()
                    .zip(theirs.unwrap_or_default())
                    .for_each(|(seen, option)| *seen |= option);
            }
            seen.iter_mut().for_each(|cell| *cell = cell.wrapping_add(1) & !*cell);
            self.recent.push_front(seen);
        }
        let start = self.rows.len();
        self.rows.reserve(first + BAND);
        crate::base::pages::prefer_huge(&self.rows);
        self.rows.resize(start + first + BAND, [0; BAND]);
        for (rows, start) in self.rows[start..].chunks_mut(BAND).zip((0..).step_by(BAND)) {
            for (place, cells) in self.recent.iter().take(BAND).rev().enumerate() {
                rows.iter_mut().zip(cells.get(start..).unwrap_or_default()).for_each(|(row, &cell)| row[place] = cell);
            }
            let log =
                |bit: u8| u8::from(bit & 0xaa != 0) | u8::from(bit & 0xcc != 0) << 1 | u8::from(bit & 0xf0 != 0) << 2;
            rows.as_flattened_mut().iter_mut().for_each(|cell| *cell = log(*cell));
        }
        self.recent.truncate(self.steps.iter().map(|step| step.0).max().unwrap_or(0));
        self.bands += 1;
        budget.count_positions(BAND * first);
        Ok(())
    }
}
