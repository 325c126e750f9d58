//! The cells of one instance: in a grid where states are dense, and hashed elsewhere.

use super::cell::TableCell;
use super::grid::{Grid, GridPoint, width_of};
use super::slots::Slots;
use crate::base::pages::LARGEST_ARRAY_BYTES;
use crate::base::{Budget, Result};
use crate::graph::{Key, MOST_DIMENSIONS, Packing};

/// The grid grows only while it costs no more for each position than a hashed one would, roughly.
const GRID_BYTES_PER_POSITION: usize = 48;
/// Up to a size that hardly counts, it may cost far more, so that a thin box has one too.
const SMALL_GRID_BYTES_PER_POSITION: usize = 1 << 10;
const LARGEST_SMALL_GRID_BYTES: usize = 16 << 20;
/// A grid of this size is allowed however few the positions are.
const FREE_GRID_BYTES: usize = 512;

pub(crate) struct Table {
    packing: Packing,
    /// The number of the grid's coordinates, or 0 if the states do not suit one.
    dimensions: usize,
    /// A state within the grid is never also among the slots.
    pub grid: Grid,
    slots: Slots,
    /// How many cells are not 0.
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
    fn point(&self, key: Key) -> Option<GridPoint> {
        let mut point = [0; MOST_DIMENSIONS];
        (self.dimensions > 0 && self.packing.unpack(key, &mut point)).then_some(point)
    }

    #[inline(always)]
    fn grid_index(&self, key: Key) -> Option<usize> {
        self.packing.index(key, &self.grid.extent)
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
            None => {
                if cell != 0 && self.dimensions > 0 && self.grow_grid_over(key, budget)? {
                    return self.set(key, cell, budget);
                }
                self.slots.set(key, cell, budget)?
            }
        };
        self.positions = self.positions + usize::from(cell != 0) - usize::from(old != 0);
        Ok(())
    }

    /// Makes room for so many `more` entries at once, if they will all be hashed.
    #[inline]
    pub fn make_room(&mut self, more: usize, budget: &Budget) -> Result<()> {
        if self.dimensions == 0 { self.slots.make_room(more, budget) } else { Ok(()) }
    }

    /// Replaces every cell. `change` must keep 0 as it is, and return nothing wider than it takes.
    pub fn map_cells(&mut self, change: impl Fn(TableCell) -> TableCell) {
        self.grid.cells.map(&change);
        self.slots.map_cells(change);
    }

    /// Grows the grid so that it holds `key`. Returns false if that would be too expensive.
    fn grow_grid_over(&mut self, key: Key, budget: &Budget) -> Result<bool> {
        let if_small = self.positions.saturating_mul(SMALL_GRID_BYTES_PER_POSITION).min(LARGEST_SMALL_GRID_BYTES);
        let earned_bytes =
            self.positions.saturating_mul(GRID_BYTES_PER_POSITION).max(if_small).saturating_add(FREE_GRID_BYTES);
        let Some(point) = self.point(key) else { return Ok(false) };
        let Some(extent) = self.grid.extent_for(&point[..self.dimensions], earned_bytes.min(LARGEST_ARRAY_BYTES))
        else {
            return Ok(false);
        };
        self.grow_grid(extent, budget)?;
        Ok(true)
    }

    /// Gives the grid a larger `extent`, and moves into it the hashed entries that it then covers.
    fn grow_grid(&mut self, extent: [usize; MOST_DIMENSIONS], budget: &Budget) -> Result<()> {
        // Whatever can fail comes first, so that a limit leaves every entry where a look-up finds it.
        let width = self.slots.entries().map(|(_, cell)| width_of(cell)).fold(self.grid.cells.width(), usize::max);
        self.grid.rebuild(extent, width, budget)?;
        if self.slots.is_empty() {
            return Ok(());
        }
        let mut slots = std::mem::take(&mut self.slots);
        let moved = slots.entries().try_for_each(|(key, cell)| match self.grid_index(key) {
            Some(index) => self.grid.set(index, cell, budget),
            None => Ok(()),
        });
        let kept = slots.retain(|key, _| self.grid_index(key).is_none(), &Budget::unlimited());
        self.slots = slots;
        moved.and(kept)
    }
}
