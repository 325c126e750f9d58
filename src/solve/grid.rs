//! A flat array for states that are a few small naturals. Its cells start at a byte and widen when they must.

use super::cell::TableCell;
use crate::base::{Budget, Result, pages};
use crate::graph::{DenseCells, MOST_DIMENSIONS};

/// Cells are copied this many at a time, unless all of those are 0.
const COPIED_AT_ONCE: usize = 256;

/// The coordinates of a state. Those that are unused are 0.
pub(crate) type GridPoint = [i64; MOST_DIMENSIONS];

pub(crate) enum Cells {
    Narrow(Vec<i8>),
    Middle(Vec<i16>),
    Wide(Vec<i32>),
}

/// The box of points from the origin up to `extent`, with the last coordinate running fastest.
pub(crate) struct Grid {
    /// The sides of the box. Those of unused coordinates are 1, and all are 0 while the grid is empty.
    pub extent: [usize; MOST_DIMENSIONS],
    pub cells: Cells,
    /// The bitwise or of the positive cells that it has held.
    pub top: TableCell,
}

/// How many bytes it takes to hold `cell`: 1, 2 or 4.
pub(super) fn width_of(cell: TableCell) -> usize {
    if i8::try_from(cell).is_ok() {
        1
    } else if i16::try_from(cell).is_ok() {
        2
    } else {
        4
    }
}

impl Cells {
    /// Zeroed pages cost nothing until they are written, so the part of a box that no position uses is free.
    fn zeroed(count: usize, width: usize) -> Cells {
        match width {
            1 => Cells::Narrow(vec![0; count]),
            2 => Cells::Middle(vec![0; count]),
            _ => Cells::Wide(vec![0; count]),
        }
    }

    #[inline(always)]
    pub fn view(&self) -> DenseCells<'_> {
        match self {
            Cells::Narrow(cells) => DenseCells::Narrow(cells),
            Cells::Middle(cells) => DenseCells::Middle(cells),
            Cells::Wide(cells) => DenseCells::Wide(cells),
        }
    }

    /// The bytes of one cell.
    pub fn width(&self) -> usize {
        match self {
            Cells::Narrow(_) => 1,
            Cells::Middle(_) => 2,
            Cells::Wide(_) => 4,
        }
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> TableCell {
        match self {
            Cells::Narrow(cells) => cells[index].into(),
            Cells::Middle(cells) => cells[index].into(),
            Cells::Wide(cells) => cells[index],
        }
    }

    /// Returns false if the cell is too wide for this grid's cells.
    #[inline(always)]
    fn set(&mut self, index: usize, cell: TableCell) -> bool {
        match self {
            Cells::Narrow(cells) => {
                let Ok(cell) = cell.try_into() else { return false };
                cells[index] = cell;
            }
            Cells::Middle(cells) => {
                let Ok(cell) = cell.try_into() else { return false };
                cells[index] = cell;
            }
            Cells::Wide(cells) => cells[index] = cell,
        }
        true
    }

    /// Replaces every cell. `change` must return nothing wider than it takes.
    pub fn map(&mut self, change: impl Fn(TableCell) -> TableCell) {
        match self {
            Cells::Narrow(cells) => cells.iter_mut().for_each(|cell| *cell = change((*cell).into()) as i8),
            Cells::Middle(cells) => cells.iter_mut().for_each(|cell| *cell = change((*cell).into()) as i16),
            Cells::Wide(cells) => cells.iter_mut().for_each(|cell| *cell = change(*cell)),
        }
    }

    /// Copies `count` cells. It skips the stretches that are still zero, so that their pages stay untouched.
    fn copy_from(&mut self, to: usize, old: &Cells, from: usize, count: usize) {
        fn copy<A: Copy + Into<B>, B: Copy + Into<i32>>(old: &[A], new: &mut [B]) {
            for (old, new) in old.chunks(COPIED_AT_ONCE).zip(new.chunks_mut(COPIED_AT_ONCE)) {
                if old.iter().fold(0, |any, &cell| any | cell.into().into()) != 0 {
                    new.iter_mut().zip(old).for_each(|(new, &old)| *new = old.into());
                }
            }
        }
        let from = from..from + count;
        let to = to..to + count;
        match (old, self) {
            (Cells::Narrow(old), Cells::Narrow(new)) => copy(&old[from], &mut new[to]),
            (Cells::Narrow(old), Cells::Middle(new)) => copy(&old[from], &mut new[to]),
            (Cells::Narrow(old), Cells::Wide(new)) => copy(&old[from], &mut new[to]),
            (Cells::Middle(old), Cells::Middle(new)) => copy(&old[from], &mut new[to]),
            (Cells::Middle(old), Cells::Wide(new)) => copy(&old[from], &mut new[to]),
            (Cells::Wide(old), Cells::Wide(new)) => copy(&old[from], &mut new[to]),
            _ => unreachable!("cells never narrow"),
        }
    }
}

impl Grid {
    pub fn new() -> Grid {
        Grid { extent: [0; MOST_DIMENSIONS], cells: Cells::Narrow(vec![]), top: 0 }
    }

    fn cell_count(&self) -> usize {
        self.extent.iter().product()
    }

    pub fn bytes_held(&self) -> usize {
        self.cell_count() * self.cells.width()
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, cell: TableCell, budget: &Budget) -> Result<()> {
        self.top |= cell.max(0);
        if self.cells.set(index, cell) { Ok(()) } else { self.widen(index, cell, budget) }
    }

    #[cold]
    fn widen(&mut self, index: usize, cell: TableCell, budget: &Budget) -> Result<()> {
        self.rebuild(self.extent, width_of(cell), budget)?;
        self.set(index, cell, budget)
    }

    /// The extent that would cover `point`, with room to spare so that growth is geometric, if it fits in `bytes`.
    pub fn extent_for(&self, point: &[i64], bytes: usize) -> Option<[usize; MOST_DIMENSIONS]> {
        let mut extent = [1; MOST_DIMENSIONS];
        for ((new, &at), &old) in extent.iter_mut().zip(point).zip(&self.extent) {
            let at = usize::try_from(at).ok()?;
            *new = if at < old { old } else { at.saturating_add(at / 8 + 2).max(old + old / 2) };
        }
        let needed = extent.iter().try_fold(self.cells.width(), |size, &side| size.checked_mul(side))?;
        (needed <= bytes).then_some(extent)
    }

    /// Moves the cells to a box with this `extent` and cells of `width` bytes, neither of which may shrink.
    pub fn rebuild(&mut self, extent: [usize; MOST_DIMENSIONS], width: usize, budget: &Budget) -> Result<()> {
        let count = extent.iter().product();
        // Only the cells that are copied take memory at once.
        pages::reserve_array(self.cell_count(), width, budget)?;
        pages::check_addressable(count, width)?;
        let mut cells = Cells::zeroed(count, width);
        if let Cells::Wide(cells) = &cells
            && count == extent[0]
        {
            pages::prefer_huge(cells);
        }
        // From the last side that changes on, the old cells lie together in the new box too. Each such block is copied
        // whole, to the place that its coordinates on the outer sides now have.
        let outer_sides = (0..MOST_DIMENSIONS).rfind(|&side| extent[side] != self.extent[side]).unwrap_or(0);
        let old_block: usize = self.extent[outer_sides..].iter().product();
        let new_block: usize = extent[outer_sides..].iter().product();
        for block in 0..self.extent[..outer_sides].iter().product() {
            let mut rest = block;
            let mut place = 0;
            let mut stride = new_block;
            for side in (0..outer_sides).rev() {
                place += rest % self.extent[side] * stride;
                rest /= self.extent[side];
                stride *= extent[side];
            }
            cells.copy_from(place, &self.cells, block * old_block, old_block);
        }
        *self = Grid { extent, cells, top: self.top };
        Ok(())
    }
}
