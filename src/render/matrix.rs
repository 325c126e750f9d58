//! Arranges a table over two loops as a grid, with a row for each value of the outer loop.

use indexmap::IndexMap;

use crate::base::{Budget, Result, tuple_text};
use crate::query::{AnswerTable, Datum};

/// How many characters of a value a cell shows.
pub(super) const WIDEST_CELL: usize = 200;
/// A grid is too sparse to show if it has more cells than so many for each value, and so many to spare.
const CELLS_PER_VALUE: usize = 16;
const SPARE_CELLS: usize = 4096;
const TICKS_PER_VALUE: usize = 32;

pub(super) struct Matrix<'a> {
    /// The names that the outer loop binds, and those that the inner one does.
    pub names: [String; 2],
    /// The headings of the rows and of the columns.
    pub rows: Vec<String>,
    pub columns: Vec<String>,
    /// Sorted by row, and then by column.
    pub entries: Vec<MatrixEntry<'a>>,
}

pub(super) struct MatrixEntry<'a> {
    pub row: usize,
    pub column: usize,
    pub value: &'a Datum,
}

impl MatrixEntry<'_> {
    fn place(&self) -> (usize, usize) {
        (self.row, self.column)
    }
}

/// The text for the values that one loop binds.
pub(super) fn key(data: &[Datum]) -> String {
    tuple_text(data.iter().map(|datum| datum.brief(WIDEST_CELL)))
}

impl<'a> Matrix<'a> {
    /// `None` unless the table has two loops, each of its rows gets a cell of its own, and the grid is not too sparse.
    pub fn of(table: &'a AnswerTable, budget: &Budget) -> Result<Option<Matrix<'a>>> {
        let (&[outer, inner], None) = (&table.loops[..], table.losing) else { return Ok(None) };
        budget.reserve(table.rows.saturating_mul(size_of::<MatrixEntry>()))?;
        // Each heading, in order of first appearance, with the values that it stands for.
        let mut rows = IndexMap::new();
        let mut columns = IndexMap::new();
        let mut entries = Vec::with_capacity(table.rows);
        for cells in table.rows() {
            budget.tick(TICKS_PER_VALUE)?;
            let (of_outer, of_inner) = cells[..outer + inner].split_at(outer);
            let (row, _) = rows.insert_full(key(of_outer), of_outer);
            let (column, _) = columns.insert_full(key(of_inner), of_inner);
            entries.push(MatrixEntry { row, column, value: &cells[outer + inner] });
        }

        let order = column_order(&columns, &entries);
        let mut new_places = vec![0; order.len()];
        for (place, &column) in order.iter().enumerate() {
            new_places[column] = place;
        }
        for entry in &mut entries {
            entry.column = new_places[entry.column];
        }
        entries.sort_unstable_by_key(MatrixEntry::place);

        let most_cells = entries.len().saturating_mul(CELLS_PER_VALUE).saturating_add(SPARE_CELLS);
        let is_sparse = rows.len().saturating_mul(columns.len()) > most_cells;
        if is_sparse || entries.windows(2).any(|two| two[0].place() == two[1].place()) {
            return Ok(None);
        }
        let names = [&table.columns[..outer], &table.columns[outer..outer + inner]]
            .map(|names| tuple_text(names.iter().cloned()));
        let columns = order.iter().filter_map(|&column| Some(columns.get_index(column)?.0.clone())).collect();
        Ok(Some(Matrix { names, rows: rows.into_keys().collect(), columns, entries }))
    }

    /// The cells of the row at `index`, with `None` where the loops have no case.
    pub fn row(&self, index: usize) -> Vec<Option<&'a Datum>> {
        let start = self.entries.partition_point(|entry| entry.row < index);
        let mut cells = vec![None; self.columns.len()];
        for entry in self.entries[start..].iter().take_while(|entry| entry.row == index) {
            cells[entry.column] = Some(entry.value);
        }
        cells
    }
}

/// The indexes of the `columns` from left to right.
///
/// Where the inner range depends on the outer, later rows may bring columns that belong further left. So the columns
/// are sorted if they are numbers that rise along every row, and otherwise stay in order of first appearance.
fn column_order(columns: &IndexMap<String, &[Datum]>, entries: &[MatrixEntry]) -> Vec<usize> {
    let number = |column: usize| if let [Datum::Int(number)] = columns[column] { Some(*number) } else { None };
    let mut order: Vec<usize> = (0..columns.len()).collect();
    if entries.windows(2).all(|two| two[0].row != two[1].row || number(two[0].column) < number(two[1].column)) {
        order.sort_by_key(|&column| number(column));
    }
    order
}
