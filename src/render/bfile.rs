//! The b-file, in which the OEIS keeps a sequence: each line has an index and an integer.

use super::Page;
use crate::base::{Diagnostic, Result};
use crate::query::{AnswerTable, Datum};

const TICKS_PER_LINE: usize = 8;

/// Writes a `table` of one loop.
///
/// The index of a row is the loop's variable, and losing positions are counted from 1. With an offset, the rows of
/// either are counted from that.
pub(super) fn write(table: &AnswerTable, page: &mut Page) -> Result<()> {
    let integer = |datum: &Datum| {
        if datum.is_integer() {
            return Ok(datum.brief(0));
        }
        Err(Diagnostic::usage(format!("a b-file holds integers, and {} is not one", datum.brief(60)))
            .help("use `--format csv`"))
    };
    let first = i128::from(page.offset.unwrap_or(1)) + table.rows_before as i128;
    for (count, row) in (first..).zip(table.rows()) {
        page.budget.tick(TICKS_PER_LINE)?;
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
pub(crate) fn has_consecutive_indices(table: &AnswerTable) -> bool {
    table.rows().zip(table.rows().skip(1)).all(|rows| match rows {
        ([Datum::Int(index), _], [Datum::Int(next), _]) => index.checked_add(1) == Some(*next),
        _ => true,
    })
}
