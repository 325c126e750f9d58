//! The b-file, in which the OEIS keeps a sequence: each line has an index and an integer.

use super::Page;
use crate::base::{Budget, Diagnostic, Result, counted};
use crate::query::{AnswerTable, Datum};

const TICKS_PER_LINE: usize = 8;

/// Writes a `table` of one loop, or of two as the OEIS reads an array.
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
    if table.is_array() {
        let Reading { terms, first_index, .. } = Reading::of(table, page.budget)?;
        for (index, term) in (i128::from(page.offset.unwrap_or(first_index))..).zip(terms) {
            page.budget.tick(TICKS_PER_LINE)?;
            page.put(&format!("{index} {}\n", integer(term)?))?;
        }
        return Ok(());
    }
    let first = i128::from(page.offset.unwrap_or(1)) + table.rows_before as i128;
    for (count, row) in (first..).zip(table.rows()) {
        page.budget.tick(TICKS_PER_LINE)?;
        let line = match (row, table.losing) {
            ([index, term], None) if page.offset.is_none() => format!("{} {}\n", integer(index)?, integer(term)?),
            ([_, term], None) | ([term], Some(_)) => format!("{count} {}\n", integer(term)?),
            _ => {
                return Err(Diagnostic::usage("a b-file holds a `table` over one name or two, or `losing` over one")
                    .help("use `--format csv`"));
            }
        };
        page.put(&line)?;
    }
    Ok(())
}

/// A table of two loops as one sequence.
struct Reading<'a> {
    terms: Vec<&'a Datum>,
    /// The OEIS numbers the terms from the number of the first row.
    first_index: i64,
    /// How many antidiagonals the terms make, if they are read so.
    antidiagonals: usize,
}

impl<'a> Reading<'a> {
    /// A triangle is read by rows, and any other table by antidiagonals: T(0, 0), T(0, 1), T(1, 0), T(0, 2), …. That
    /// stops before the first antidiagonal that is not whole, since a gap would shift every later term.
    fn of(table: &'a AnswerTable, budget: &Budget) -> Result<Reading<'a>> {
        budget.reserve(table.rows.saturating_mul(4 * size_of::<usize>()))?;
        let cases: Vec<&[Datum]> = table.rows().collect();
        let rows: Vec<&[&[Datum]]> = cases.chunk_by(|a, b| a[0] == b[0]).collect();
        let first_index = if let Some([Datum::Int(first @ (0 | 1)), ..]) = cases.first() { *first } else { 0 };
        if rows.len() > 1
            && rows[..rows.len() - 1].iter().enumerate().all(|(index, row)| row.len() == index + 1)
            && rows[rows.len() - 1].len() <= rows.len()
        {
            return Ok(Reading { terms: cases.iter().map(|case| &case[2]).collect(), first_index, antidiagonals: 0 });
        }
        // Each row must have the columns of the first, as far as it goes.
        let entry = |row: usize, column: usize| {
            let case = rows.get(row)?.get(column)?;
            (case[1] == rows[0].get(column)?[1]).then(|| &case[2])
        };
        let mut terms = Vec::new();
        let mut count = 0;
        while let Some(antidiagonal) = (0..=count).map(|row| entry(row, count - row)).collect::<Option<Vec<_>>>() {
            budget.tick(count)?;
            terms.extend(antidiagonal);
            count += 1;
        }
        if count == 1 && rows.len() > 1 && rows[0].len() > 1 {
            return Err(Diagnostic::usage(
                "the rows of this table start in different columns, so it has no antidiagonals",
            )
            .help("start the inner loop at a fixed number, as in `for a in 0..20, b in 0..20`"));
        }
        Ok(Reading { terms, first_index, antidiagonals: count })
    }
}

/// What the b-file of `table` cannot say itself, and its author should know.
pub(crate) fn remark(table: &AnswerTable, offset: Option<i64>, budget: &Budget) -> Option<String> {
    if table.is_array() {
        let Reading { terms, antidiagonals, .. } = Reading::of(table, budget).ok()?;
        let whole = counted(antidiagonals, "whole antidiagonal");
        return (terms.len() < table.rows)
            .then(|| format!("the b-file has the table's {whole}: {} of its {} values", terms.len(), table.rows));
    }
    let has_gap = table.rows().zip(table.rows().skip(1)).any(|rows| match rows {
        ([Datum::Int(index), _], [Datum::Int(next), _]) => index.checked_add(1) != Some(*next),
        _ => false,
    });
    (has_gap && table.is_first() && table.is_sequence() && offset.is_none()).then(|| {
        "the OEIS takes only a b-file whose indices are consecutive; `--offset N` counts the rows from N".to_owned()
    })
}
