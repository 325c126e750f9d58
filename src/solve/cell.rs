//! What a table holds for a component.
//!
//! ```text
//!  v + 1       the finite value v
//!  0           nothing yet
//!  -1 - 2 i    still being searched, at height i of Tarjan's stack
//!  -2 - 2 i    entry i of the rare values: infinite, or too large for a cell
//! ```

use crate::base::{Diagnostic, Result};

pub(super) type TableCell = i32;

/// The height in Tarjan's stack that `cell` holds, if its component is still being searched.
#[inline(always)]
pub(super) fn open_height(cell: TableCell) -> Option<usize> {
    (cell < 0 && cell & 1 == 1).then_some((!cell / 2) as usize)
}

pub(super) fn open_cell(height: usize) -> Result<TableCell> {
    TableCell::try_from(2 * height).map(|twice| !twice).map_err(|_| too_many())
}

/// The index among the rare values that `cell` holds, if it holds one.
#[inline(always)]
pub(super) fn rare_index(cell: TableCell) -> Option<usize> {
    (cell < 0 && cell & 1 == 0).then_some((!cell / 2) as usize)
}

pub(super) fn rare_cell(index: usize) -> Result<TableCell> {
    TableCell::try_from(2 * index + 1).map(|odd| !odd).map_err(|_| too_many())
}

fn too_many() -> Diagnostic {
    Diagnostic::limit("limit reached: more than 2**30 positions are open or infinite at once")
}
