//! The host's [`DenseView`] as machine code uses it: a grid of cells to look states up in, and the marks for a mex.

use crate::graph::{DenseCells, DenseView, MOST_DIMENSIONS};

/// While every cell is below this, it costs less to clear all their marks than to keep track of the greatest.
const LOW_CELL_BOUND: i32 = 512;

/// The size of a cell. The discriminant is the base-2 logarithm of its bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CellWidth {
    Narrow = 0,
    Middle = 1,
    Wide = 2,
}

/// What a translation assumes about the grid.
#[derive(Clone, Copy)]
pub(super) struct GridKind {
    pub width: CellWidth,
    /// Whether every cell is below [`LOW_CELL_BOUND`]. If so, machine code does not track which values it has marked.
    pub is_low: bool,
}

impl GridKind {
    const WIDTHS: usize = CellWidth::Wide as usize + 1;
    pub const COUNT: usize = 2 * GridKind::WIDTHS;

    /// A number below [`GridKind::COUNT`] that differs for each kind.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.width as usize + GridKind::WIDTHS * usize::from(self.is_low)
    }
}

pub(super) struct RawView {
    pub cells: *const u8,
    /// The product of the sides is at most the number of cells.
    pub sides: [usize; MOST_DIMENSIONS],
    pub marks: *mut u8,
    /// The bound on the marked values that a run starts with. For a low grid it already covers every value.
    pub mark_bound: usize,
    pub kind: GridKind,
}

impl RawView {
    /// Stands in where the host has no view. No state is within sides of 0, so the null pointers are never used.
    pub const NONE: RawView = RawView {
        cells: std::ptr::null(),
        sides: [0; MOST_DIMENSIONS],
        marks: std::ptr::null_mut(),
        mark_bound: 0,
        kind: GridKind { width: CellWidth::Narrow, is_low: true },
    };

    #[inline(always)]
    pub fn of(view: DenseView) -> RawView {
        let (cells, count, width) = match view.cells {
            DenseCells::Narrow(cells) => (cells.as_ptr().cast(), cells.len(), CellWidth::Narrow),
            DenseCells::Middle(cells) => (cells.as_ptr().cast(), cells.len(), CellWidth::Middle),
            DenseCells::Wide(cells) => (cells.as_ptr().cast(), cells.len(), CellWidth::Wide),
        };
        let sides = *view.extent;
        // A state of fewer scalars uses only the first sides, so a side of 0 must not hide the others.
        assert!(
            sides[0] * sides[1..].iter().map(|&side| side.max(1)).product::<usize>() <= count,
            "a dense view has a cell for each state within its extent"
        );
        let is_low = view.cell_bound < LOW_CELL_BOUND;
        let mark_bound = if is_low { (view.cell_bound as usize + 1).next_power_of_two() - 1 } else { 0 };
        RawView { cells, sides, marks: view.marks.as_mut_ptr(), mark_bound, kind: GridKind { width, is_low } }
    }
}
