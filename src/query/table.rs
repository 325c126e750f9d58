//! `table` and `losing`.

use std::time::{Duration, Instant};

use super::cases::each_subject;
use super::{Answer, Datum, Stream, Table};
use crate::check::CheckedQuery;
use crate::diagnostic::Result;
use crate::engine::{Engine, Visit};
use crate::syntax::command::Verb;
use crate::theory::Outcome;
use crate::value::Type;

/// A table that takes longer than this, or has more rows, goes out in pieces.
const PIECE_TIME: Duration = Duration::from_secs(2);
const PIECE_ROWS: usize = 200_000;

pub(super) fn table(engine: &mut Engine, query: &CheckedQuery, mut stream: Option<&mut Stream>) -> Result<Table> {
    let is_losing = query.verb == Verb::Losing;
    let mut columns: Vec<String> = query.loops.iter().flatten().map(|var| var.name.to_string()).collect();
    let (bound, loops) = (columns.len(), query.loops.iter().map(Vec::len).collect::<Vec<_>>());
    columns.extend((!is_losing).then(|| "value".to_owned()));
    // A piece of a grid ends where its row does.
    let together = if loops.len() == 2 && !is_losing { loops[0] } else { bound };
    let mut table = Table {
        columns,
        loops,
        cells: vec![],
        rows: 0,
        losing: is_losing.then_some((0, 0)),
        is_first: true,
        is_last: false,
    };
    let (mut count, mut sent) = (0, Instant::now());
    let tried = each_subject(engine, query, |engine, case, subject| {
        let is_position = query.subject.ty == Type::Position;
        if is_position {
            engine.require_legal(subject.position())?;
        }
        let value = match is_position {
            true if is_losing && engine.outcome(subject.position())? != Outcome::Lose => return Ok(Visit::Next),
            true if is_losing => None,
            true => Some(Datum::Worth(engine.value(subject.position())?)),
            false => Some(Datum::new(subject, &query.subject.ty)),
        };
        if let Some(stream) =
            stream.as_mut().filter(|_| table.rows >= PIECE_ROWS || table.rows > 0 && sent.elapsed() > PIECE_TIME)
            && (together == bound
                || !case
                    .data()
                    .take(together)
                    .eq(table.cells[table.cells.len() - table.columns.len()..][..together].iter().cloned()))
        {
            let cells = std::mem::take(&mut table.cells);
            stream(&Answer::Table(Table { cells, ..table.clone() }))?;
            (table.rows, table.is_first, sent) = (0, false, Instant::now());
        }
        engine.budget.reserve_items(table.rows as u128, 0)?;
        engine.budget.tick(16)?;
        table.cells.extend(case.data().take(bound).chain(value));
        (table.rows, count) = (table.rows + 1, count + 1);
        Ok(Visit::Next)
    })?;
    Ok(Table { is_last: true, losing: table.losing.map(|_| (count, tried)), ..table })
}
