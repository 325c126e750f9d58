//! `table`, `losing` and `plot`.

use std::time::Duration;

use super::cases::each_subject;
use super::{Answer, Datum, Recipient, Table, TableEnd, Whole};
use crate::analysis::Analyst;
use crate::base::{Metered, Result};
use crate::lang::builtin::{Ask, Comparison, Op};
use crate::lang::check::CheckedQuery;
use crate::lang::ir::{Expr, Head};
use crate::lang::value::{Type, Value};
use crate::rules::legality::require_legal;
use crate::rules::{Evaluates, Visit};
use crate::solver::outcomes;
use crate::syntax::command::Verb;
use crate::theory::Outcome;

/// A table that takes longer than this goes out in pieces.
const PIECE_TIME: Duration = Duration::from_secs(2);

fn empty_table(query: &CheckedQuery) -> Table {
    let is_losing = query.verb == Verb::Losing;
    let mut columns: Vec<String> = query.loops.iter().flatten().map(|var| var.name.to_string()).collect();
    if !is_losing {
        columns.push("value".to_owned());
    }
    Table {
        columns,
        loops: query.loops.iter().map(Vec::len).collect(),
        cells: vec![],
        rows: 0,
        losing: is_losing.then_some((0, 0)),
        rows_before: 0,
        end: TableEnd::More,
    }
}

/// What `table` shows for one `subject`.
fn datum_of(analyst: &mut Analyst, subject: Value, ty: &Type) -> Result<Datum> {
    if *ty != Type::Position {
        return Ok(Datum::new(subject, ty));
    }
    require_legal(analyst.evaluator(), subject.position())?;
    analyst.solver.value(subject.position()).map(Datum::Worth)
}

/// The last piece of the table. If the work is stopped, the `recipient` is given the rows that it has finished.
pub(super) fn table(analyst: &mut Analyst, query: &CheckedQuery, recipient: &mut dyn Recipient) -> Result<Table> {
    let mut table = empty_table(query);
    let bound: usize = table.loops.iter().sum();
    let takes_pieces = recipient.takes_pieces();
    let mut row = Vec::new();
    let mut sent = analyst.budget().elapsed();
    let finished = each_subject(analyst, query, |analyst, case, subject| {
        // All that can stop the work comes before a row is begun, so that none is left half made.
        analyst.budget().reserve_items(table.rows as u128, 0)?;
        analyst.budget().tick(16)?;
        let mut value = None;
        if let Some((count, tried)) = &mut table.losing {
            require_legal(analyst.evaluator(), subject.position())?;
            let loses = outcomes::outcome(&mut analyst.solver, subject.position())? == Outcome::Lose;
            *tried += 1;
            if !loses {
                return Ok(Visit::Next);
            }
            *count += 1;
        } else {
            value = Some(datum_of(analyst, subject, &query.subject.ty)?);
        }
        row.extend(case.data().take(bound).chain(value));

        let is_due =
            || table.rows >= Table::PIECE_ROWS || table.rows > 0 && analyst.budget().elapsed() - sent > PIECE_TIME;
        if takes_pieces && is_due() && table.may_end_before(table.rows, &row) {
            let cells = std::mem::take(&mut table.cells);
            let piece = Table { cells, ..table.clone() };
            table.rows_before += std::mem::take(&mut table.rows);
            recipient.piece(&Answer::Table(piece))?;
            sent = analyst.budget().elapsed();
        }
        table.cells.append(&mut row);
        table.rows += 1;
        Ok(Visit::Next)
    });
    match finished {
        Ok(_) => Ok(Table { end: TableEnd::Complete, ..table }),
        Err(error) => {
            if error.is_stop() {
                recipient.keep_finished(table);
            }
            Err(error)
        }
    }
}

pub(super) fn plot(analyst: &mut Analyst, query: &CheckedQuery) -> Result<Answer> {
    let table = table(analyst, query, &mut Whole::default())?;
    Ok(Answer::Plot { title: query.subject.span.brief(), table, losing: when_losing(&query.subject) })
}

/// The integer that `subject` is for a losing position, if it is a question about a position.
fn when_losing(subject: &Expr) -> Option<i64> {
    match (&subject.head, &subject.args[..]) {
        (Head::Op(Op::Ask(Ask::Grundy | Ask::Wins)), _) => Some(0),
        (Head::Op(Op::Ask(Ask::Loses)), _) => Some(1),
        (Head::Op(Op::Ask(Ask::Outcome)), _) => Some(Outcome::Lose as i64),
        (Head::Op(Op::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual))), [left, right]) => {
            let is_lost = |question: &Expr, constant: &Expr| {
                when_losing(question).is_some_and(|lost| constant.as_int() == Some(lost))
            };
            (is_lost(left, right) || is_lost(right, left)).then_some((*comparison == Comparison::Equal).into())
        }
        // This is also what `not` becomes.
        (Head::If, [test, then, otherwise]) => if when_losing(test)? == 1 { then } else { otherwise }.as_int(),
        (Head::Let(_), [_, body]) => when_losing(body),
        _ => None,
    }
}
