//! The OEIS form of a sequence: an index and an integer a line.

use super::Page;
use crate::base::{Diagnostic, Result};
use crate::query::{Datum, Table};

/// The index of a table's row is its loop's variable, and losing positions are counted from 1. With an offset, the rows
/// of either are counted from that.
pub(super) fn write(table: &Table, page: &mut Page) -> Result<()> {
    let integer = |datum: &Datum| {
        if datum.is_integer() {
            return Ok(datum.brief(0));
        }
        Err(Diagnostic::usage(format!("a b-file holds integers, and {} is not one", datum.brief(60)))
            .help("use `--format csv`"))
    };
    let first = i128::from(page.offset.unwrap_or(1)) + table.rows_before as i128;
    for (count, row) in (first..).zip(table.rows()) {
        page.budget.tick(8)?;
        let line = match (row, table.losing) {
            ([index, term], None) if page.offset.is_none() => format!("{} {}\n", integer(index)?, integer(term)?),
            ([_, term], None) | ([term], Some(_)) => format!("{count} {}\n", integer(term)?),
            _ => {
                return Err(Diagnostic::usage("a b-file is a sequence, so it takes one `for` with one name")
                    .help("use `--format csv`"));
            }
        };
        page.put(&line)?;
    }
    Ok(())
}

/// Whether the b-file of `table`, with no offset, has indices that rise by one, as the OEIS requires.
pub(crate) fn has_consecutive_indices(table: &Table) -> bool {
    table.rows().zip(table.rows().skip(1)).all(|rows| match rows {
        ([Datum::Int(index), _], [Datum::Int(next), _]) => index.checked_add(1) == Some(*next),
        _ => true,
    })
}
