//! The cells of one instance: in a grid where states are dense, and hashed elsewhere.

use super::cell::TableCell;
use super::grid::{Cells, Grid, Point};
use super::slots::Slots;
use crate::base::{Budget, Result};
use crate::graph::{Key, MOST_DIMENSIONS, Packing};

/// The grid grows only while it costs no more for each position than a hashed one would, give or take.
const GRID_BYTES_PER_POSITION: usize = 48;
const FREE_GRID_BYTES: usize = 512;

pub(crate) struct Table {
    packing: Packing,
    /// The number of the grid's coordinates, or 0 if the states do not suit one.
    dimensions: usize,
    /// A state within it is never also among the slots.
    pub grid: Grid,
    slots: Slots,

    pub positions: usize,
}

impl Table {
    pub fn new(packing: Packing) -> Table {
        Table { packing, dimensions: packing.dimensions(), grid: Grid::new(), slots: Slots::default(), positions: 0 }
    }

    pub fn bytes_held(&self) -> usize {
        self.grid.bytes_held() + self.slots.bytes_held()
    }

    #[inline(always)]
    fn point(&self, key: Key) -> Option<Point> {
        let mut point = [0; MOST_DIMENSIONS];
        (self.dimensions > 0 && self.packing.unpack(key, &mut point)).then_some(point)
    }

    #[inline(always)]
    fn grid_index(&self, key: Key) -> Option<usize> {
        match self.dimensions {
            0 => None,
            1 => self.grid.index(&[key.as_natural()?]),
            _ => self.grid.index(&self.point(key)?),
        }
    }

    /// Starts to fetch the slot of `key`.
    #[inline(always)]
    pub fn prefetch(&self, key: Key) {
        self.slots.prefetch(key);
    }

    #[inline(always)]
    pub fn get(&self, key: Key) -> TableCell {
        match self.grid_index(key) {
            Some(index) => self.grid.cells.get(index),
            None => self.slots.get(key),
        }
    }

    /// Clearing a cell that is set never fails.
    #[inline]
    pub fn set(&mut self, key: Key, cell: TableCell, budget: &Budget) -> Result<()> {
        let old = match self.grid_index(key) {
            Some(index) => {
                let old = self.grid.cells.get(index);
                self.grid.set(index, cell, budget)?;
                old
            }
            None if cell != 0 && self.dimensions > 0 && self.cover(key, budget)? => return self.set(key, cell, budget),
            None => self.slots.set(key, cell, budget)?,
        };
        self.positions = self.positions + usize::from(cell != 0) - usize::from(old != 0);
        Ok(())
    }

    /// Replaces every cell. `change` must keep 0 as it is, and give nothing wider than it takes.
    pub fn map_cells(&mut self, change: impl Fn(TableCell) -> TableCell) {
        match &mut self.grid.cells {
            Cells::Narrow(cells) => cells.iter_mut().for_each(|cell| *cell = change((*cell).into()) as i8),
            Cells::Middle(cells) => cells.iter_mut().for_each(|cell| *cell = change((*cell).into()) as i16),
            Cells::Wide(cells) => cells.iter_mut().for_each(|cell| *cell = change(*cell)),
        }
        self.slots.map_cells(change);
    }

    /// Grows the grid over `key` if that is cheap enough, and says whether it did.
    fn cover(&mut self, key: Key, budget: &Budget) -> Result<bool> {
        let bytes = GRID_BYTES_PER_POSITION * self.positions + FREE_GRID_BYTES;
        let Some(extent) = self.point(key).and_then(|point| self.grid.extent_for(&point[..self.dimensions], bytes))
        else {
            return Ok(false);
        };
        self.grow(extent, budget).map(|()| true)
    }

    fn grow(&mut self, extent: [usize; MOST_DIMENSIONS], budget: &Budget) -> Result<()> {
        // Whatever can fail comes first, so that a limit leaves every entry where a look-up finds it.
        let fits = |cell: TableCell| {
            1 + usize::from(i8::try_from(cell).is_err()) + 2 * usize::from(i16::try_from(cell).is_err())
        };
        let width = self.slots.entries().map(|(_, cell)| fits(cell)).fold(self.grid.cells.width(), usize::max);
        self.grid.rebuild(extent, width, budget)?;
        if self.slots.is_empty() {
            return Ok(());
        }
        let mut slots = std::mem::take(&mut self.slots);
        let moved = slots
            .entries()
            .try_for_each(|(key, cell)| self.grid_index(key).map_or(Ok(()), |at| self.grid.set(at, cell, budget)));
        let unlimited = Budget::unlimited();
        let kept = slots.retain(|key, _| self.grid_index(key).is_none(), &unlimited);
        self.slots = slots;
        moved.and(kept)
    }
}
