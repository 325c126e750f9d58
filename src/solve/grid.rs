//! A flat array for states that are a few small naturals. Its cells start at a byte and widen when they must.

use super::cell::TableCell;
use crate::base::{Budget, Result};
use crate::graph::{DenseCells, MOST_DIMENSIONS};

/// Unused coordinates are 0.
pub(crate) type Point = [i64; MOST_DIMENSIONS];

pub(crate) enum Cells {
    Narrow(Vec<i8>),
    Middle(Vec<i16>),
    Wide(Vec<i32>),
}

/// The box of points from the origin up to `extent`, with the last coordinate running fastest.
pub(crate) struct Grid {
    /// All 0 while the grid is empty.
    pub extent: [usize; MOST_DIMENSIONS],
    pub cells: Cells,
    /// The bitwise or of the positive cells that it has held.
    pub top: TableCell,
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
            Cells::Narrow(cells) => cell.try_into().map(|cell| cells[index] = cell).is_ok(),
            Cells::Middle(cells) => cell.try_into().map(|cell| cells[index] = cell).is_ok(),
            Cells::Wide(cells) => {
                cells[index] = cell;
                true
            }
        }
    }

    /// Copies `count` cells, leaving alone the stretches that are still zero.
    fn copy_from(&mut self, to: usize, old: &Cells, from: usize, count: usize) {
        fn copy<A: Copy + Into<B>, B: Copy + Into<i32>>(old: &[A], new: &mut [B]) {
            for (old, new) in old.chunks(256).zip(new.chunks_mut(256)) {
                if old.iter().fold(0, |any, &cell| any | cell.into().into()) != 0 {
                    new.iter_mut().zip(old).for_each(|(new, &old)| *new = old.into());
                }
            }
        }
        let (from, to) = (from..from + count, to..to + count);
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

    pub fn bytes_held(&self) -> usize {
        self.extent.iter().product::<usize>() * self.cells.width()
    }

    #[inline(always)]
    pub fn index(&self, point: &[i64]) -> Option<usize> {
        let mut index = 0;
        for (&at, &extent) in point.iter().zip(&self.extent) {
            // A negative coordinate becomes too large here.
            if at as u64 >= extent as u64 {
                return None;
            }
            index = index * extent + at as usize;
        }
        Some(index)
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, cell: TableCell, budget: &Budget) -> Result<()> {
        self.top |= cell.max(0);
        if self.cells.set(index, cell) { Ok(()) } else { self.widen(index, cell, budget) }
    }

    #[cold]
    fn widen(&mut self, index: usize, cell: TableCell, budget: &Budget) -> Result<()> {
        self.rebuild(self.extent, if i16::try_from(cell).is_ok() { 2 } else { 4 }, budget)?;
        self.set(index, cell, budget)
    }

    /// The extent that would cover `point`, with room to spare so that growth is geometric, if it fits in `bytes`.
    pub fn extent_for(&self, point: &[i64], bytes: usize) -> Option<[usize; MOST_DIMENSIONS]> {
        let mut extent = [1; MOST_DIMENSIONS];
        for ((new, &at), &old) in extent.iter_mut().zip(point).zip(&self.extent) {
            let at = usize::try_from(at).ok()?;
            *new = if at < old { old } else { (at + at / 8 + 2).max(old + old / 2) };
        }
        (extent.iter().try_fold(self.cells.width(), |size, &side| size.checked_mul(side))? <= bytes).then_some(extent)
    }

    pub fn rebuild(&mut self, extent: [usize; MOST_DIMENSIONS], width: usize, budget: &Budget) -> Result<()> {
        budget.reserve(self.bytes_held() / self.cells.width() * width)?;
        let mut cells = Cells::zeroed(extent.iter().product(), width);
        if let (Cells::Wide(cells), [_, 1, 1, 1]) = (&cells, extent) {
            crate::base::pages::prefer_huge(cells);
        }
        // From the last side that changes on, the old cells lie together in the new box too.
        let outer = (0..MOST_DIMENSIONS).rfind(|&side| extent[side] != self.extent[side]).unwrap_or(0);
        let (old_run, new_run): (usize, usize) =
            (self.extent[outer..].iter().product(), extent[outer..].iter().product());
        for run in 0..self.extent[..outer].iter().product() {
            let (mut rest, mut place, mut scale) = (run, 0, new_run);
            for side in (0..outer).rev() {
                place += rest % self.extent[side] * scale;
                (rest, scale) = (rest / self.extent[side], scale * extent[side]);
            }
            cells.copy_from(place, &self.cells, run * old_run, old_run);
        }
        *self = Grid { extent, cells, top: self.top };
        Ok(())
    }
}
