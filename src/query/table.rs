//! `table`, `print`, `losing` and `plot`: a row for each case of the steps.

use std::collections::BTreeSet;
use std::time::Duration;

use super::cases::each_subject;
use super::{Answer, AnswerTable, Datum, LosingCount, Recipient, TableEnd, Whole};
use crate::analysis::Analyst;
use crate::base::{Metered, Result};
use crate::lang::builtin::{Ask, Comparison, Op};
use crate::lang::check::CheckedQuery;
use crate::lang::ir::{Expr, Head};
use crate::lang::value::{Type, Value};
use crate::rules::legality::{require_impartial, require_legal};
use crate::rules::{Evaluates, Visit};
use crate::solver::answers;
use crate::syntax::command::Verb;
use crate::theory::Outcome;

/// A table that takes longer than this goes out in chunks.
const CHUNK_TIME: Duration = Duration::from_secs(2);

const TICKS_PER_CASE: usize = 16;

fn empty_table(query: &CheckedQuery) -> AnswerTable {
    if query.verb == Verb::Print {
        return AnswerTable { is_bare: true, ..AnswerTable::new(vec!["value".to_owned()], vec![]) };
    }
    let is_losing = query.verb == Verb::Losing;
    let mut columns: Vec<String> = query.loops.iter().flatten().map(|var| var.name.to_string()).collect();
    if !is_losing {
        columns.push("value".to_owned());
    }
    let loops = query.loops.iter().map(Vec::len).collect();
    AnswerTable { losing: is_losing.then(LosingCount::default), ..AnswerTable::new(columns, loops) }
}

/// What `table` shows for one `subject`.
fn datum_of(analyst: &mut Analyst, subject: Value, ty: &Type) -> Result<Datum> {
    if *ty != Type::Position {
        return Ok(Datum::new(subject, ty));
    }
    require_legal(analyst.evaluator(), subject.position())?;
    if subject.position().is_partizan() {
        return Ok(Datum::new(Value::Form(answers::form(&mut analyst.solver, subject.position())?), &Type::Form));
    }
    answers::value(&mut analyst.solver, subject.position()).map(Datum::Grundy)
}

/// For `losing`, the same `query` with a last step that lets only the lost positions through, which is far quicker than
/// to look at each case. That needs a subject which cannot fail.
fn screened(query: &CheckedQuery) -> Option<CheckedQuery> {
    let subject = &query.subject;
    let is_plain = |arg: &Expr| matches!(arg.head, Head::Local(_) | Head::Literal(_));
    if query.verb != Verb::Losing || !matches!(subject.head, Head::Part(_)) || !subject.args.iter().all(is_plain) {
        return None;
    }
    let may_be_lost = Expr::op(Op::Ask(Ask::Screen), vec![subject.clone()], Type::Bool, &subject.span);
    Some(CheckedQuery {
        flow: query.flow.map_leaves(&mut |case| may_be_lost.clone().guard(case.clone())),
        ..query.clone()
    })
}

/// Computes the table, and returns its last chunk, which is all of it unless the `recipient` takes chunks.
///
/// If a limit or Ctrl-C stops the work, the `recipient` keeps the rows that were finished.
pub(super) fn table(analyst: &mut Analyst, query: &CheckedQuery, recipient: &mut dyn Recipient) -> Result<AnswerTable> {
    let mut table = empty_table(query);
    let loop_names: usize = table.loops.iter().sum();
    let takes_chunks = recipient.takes_chunks(&table);
    // Where it can, a row goes out with its own chunk, since the next may take an hour.
    let holds_row_back = table.needs_next_row();
    let mut row = Vec::new();
    let mut last_sent = analyst.budget().elapsed();
    let screened = screened(query);
    analyst.screening = Default::default();
    // The instances of the positions so far, or enough of them to tell which cycles the table rests on.
    let mut instances = BTreeSet::new();
    let finished = each_subject(analyst, screened.as_ref().unwrap_or(query), |analyst, case, subject| {
        if let Some(error) = analyst.screening.error.take() {
            return Err(error);
        }
        // All that can stop the work comes before a row joins the table, so that none is left half made.
        analyst.budget().reserve_items(table.rows as u128, 0)?;
        analyst.budget().tick(TICKS_PER_CASE)?;
        if let Some(count) = &mut table.losing {
            require_legal(analyst.evaluator(), subject.position())?;
            let outcome = answers::outcome(&mut analyst.solver, subject.position())?;
            count.tried += 1;
            if outcome != Outcome::Lose {
                return Ok(Visit::Next);
            }
            count.lost += 1;
            row.extend(case.data().take(loop_names));
        } else if table.is_bare {
            row.push(Datum::new(subject, &query.subject.ty));
        } else {
            if query.verb == Verb::Plot && query.subject.ty == Type::Position {
                require_impartial(subject.position())?;
            }
            let value = datum_of(analyst, subject.clone(), &query.subject.ty)?;
            if let Datum::Grundy(value) = &value
                && (instances.is_empty() || value.finite().is_none())
            {
                instances.extend(
                    analyst.solver.rules.resolve(subject.position())?.components.iter().map(|part| part.instance),
                );
            }
            row.extend(case.data().take(loop_names));
            row.push(value);
        }

        if !holds_row_back {
            table.add_row(&mut row);
        }
        let is_due = || {
            table.rows >= AnswerTable::CHUNK_ROWS
                || (table.rows > 0 && analyst.budget().elapsed() - last_sent > CHUNK_TIME)
        };
        if takes_chunks && is_due() && table.may_end_before(table.rows, &row) {
            table.shows_outcomes = analyst.solver.only_claims_are_cycles(instances.iter().copied());
            recipient.receive_chunk(&Answer::Table(table.take_chunk()))?;
            last_sent = analyst.budget().elapsed();
        }
        if holds_row_back {
            table.add_row(&mut row);
        }
        Ok(Visit::Next)
    });
    table.shows_outcomes = analyst.solver.only_claims_are_cycles(instances);
    if let Some(count) = &mut table.losing {
        count.tried += analyst.screening.not_lost;
    }
    finish(table, finished.map(drop), recipient)
}

/// The `table`, if its work has `finished`. If that was stopped, the `recipient` keeps the rows instead.
pub(super) fn finish(table: AnswerTable, finished: Result<()>, recipient: &mut dyn Recipient) -> Result<AnswerTable> {
    match finished {
        Ok(()) => Ok(AnswerTable { end: TableEnd::Complete, ..table }),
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
    let lead = if query.verb == Verb::Losing { "losing " } else { "" };
    Ok(Answer::Plot {
        title: format!("{lead}{}", query.subject.span.brief()),
        table,
        losing: when_losing(&query.subject),
    })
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
        // `not x` is checked into an `if` too.
        (Head::If, [test, then, otherwise]) => {
            let branch = if when_losing(test)? == 1 { then } else { otherwise };
            branch.as_int()
        }
        (Head::Let(_), [_, body]) => when_losing(body),
        _ => None,
    }
}
