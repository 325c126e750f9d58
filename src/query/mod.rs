//! Runs a checked command, and returns its answer as plain data, which `render` turns into text.
//!
//! Each of the other files answers a few commands, but for `answer`, `cases` and `settings`, which they share.

mod answer;
mod cases;
mod check;
mod explain;
mod graph;
mod guess;
pub(crate) mod manual;
mod misere;
mod partizan;
mod period;
mod position;
#[cfg(test)]
mod reference;
mod settings;
mod show;
mod table;

use crate::analysis::{self, Analyst};
use crate::base::{Diagnostic, Metered, Result, Winner};
use crate::lang::check::CheckedQuery;
use crate::lang::value::{Type, print};
use crate::syntax::command::Verb;
pub(crate) use answer::*;
use partizan::Purpose;
pub(crate) use position::{played_subject, strategy_for};
pub(crate) use settings::{Format, Opponent, Settings};

/// The front end, as a running command sees it.
pub(crate) trait Recipient {
    /// Fails if the answer to this verb could not be written, so that no work is done in vain.
    fn prepare(&mut self, _verb: Verb) -> Result<()> {
        Ok(())
    }

    /// May take `warnings` to show them before the work begins. Those that it leaves are kept by the session.
    fn show_warnings(&mut self, _warnings: &mut Vec<Diagnostic>) {}

    /// Is told who wins, while the command goes on to look for the value.
    fn announce(&mut self, _winner: &Winner) {}

    /// Whether the rows of this table, which has none yet, are to come chunk by chunk as they are computed.
    fn takes_chunks(&self, _table: &AnswerTable) -> bool {
        false
    }

    /// Receives a chunk of a table. The last chunk does not come here: it is the command's answer.
    fn receive_chunk(&mut self, _chunk: &Answer) -> Result<()> {
        Ok(())
    }

    /// Keeps the rows that were finished and not yet sent when a limit or Ctrl-C stopped a table.
    fn keep_finished(&mut self, rows: AnswerTable);

    /// Removes and returns the rows that [`Recipient::keep_finished`] has kept.
    fn take_finished(&mut self) -> Option<AnswerTable>;
}

/// A recipient that accepts every command, and wants each table whole.
#[derive(Default)]
pub(crate) struct Whole {
    finished: Option<AnswerTable>,
}

impl Recipient for Whole {
    fn keep_finished(&mut self, rows: AnswerTable) {
        self.finished = Some(rows);
    }

    fn take_finished(&mut self) -> Option<AnswerTable> {
        self.finished.take()
    }
}

/// Answers `query`. An error with no place of its own points at the subject, unless it is a limit or Ctrl-C.
pub(crate) fn run(
    analyst: &mut Analyst,
    query: &CheckedQuery,
    settings: &Settings,
    recipient: &mut dyn Recipient,
) -> Result<Answer> {
    recipient.prepare(if query.is_plotted { Verb::Plot } else { query.verb })?;
    let answer = match query.verb {
        Verb::Eval if query.subject.ty != Type::Position => eval_value(analyst, query),
        Verb::Eval | Verb::Moves | Verb::Strategy | Verb::Explain => {
            about_position(analyst, query, Purpose::Advice, recipient)
        }
        Verb::Solve => position::solve(analyst, query),
        Verb::Losing if query.is_plotted || matches!(settings.format(), Format::Svg | Format::Tikz) => {
            table::plot(analyst, query)
        }
        Verb::Table | Verb::Print | Verb::Losing => table::table(analyst, query, recipient).map(Answer::Table),

        Verb::Line => explain::line(analyst, query, settings),
        Verb::Show => show::show(analyst, query),
        Verb::Play => position::play(analyst, query, settings),
        Verb::Plot => table::plot(analyst, query),
        Verb::Graph => graph::graph(analyst, query, settings),
        Verb::Check => check::check(analyst, query),
        Verb::Verify => check::verify(analyst, query),
        Verb::Period => period::period(analyst, query, recipient),
        Verb::Guess => guess::guess(analyst, query),
        Verb::Thermograph => partizan::thermograph(analyst, query),
        Verb::Quotient => misere::quotient(analyst, query),
    };
    answer.map_err(|error| if error.is_stop() { error } else { error.at(&query.subject.span) })
}

/// `eval`, `moves`, `strategy` or `explain` of a position of either kind.
fn about_position(
    analyst: &mut Analyst,
    query: &CheckedQuery,
    purpose: Purpose,
    recipient: &mut dyn Recipient,
) -> Result<Answer> {
    let position = position::legal_position(analyst, query)?;
    match query.verb {
        _ if position.is_partizan() => partizan::answer(analyst, query, position, purpose, recipient),
        Verb::Eval => position::eval(analyst, query, position, recipient),
        Verb::Moves => position::moves(analyst, query, position),
        Verb::Strategy if purpose == Purpose::Snapshot => position::winning_moves(analyst, query, position),
        Verb::Strategy => position::strategy(analyst, query, position),
        _ => explain::explain(analyst, query, position),
    }
}

/// `eval` of anything but a position.
fn eval_value(analyst: &mut Analyst, query: &CheckedQuery) -> Result<Answer> {
    let ty = query.subject.ty.clone();
    let value = analysis::evaluate(analyst, &query.subject)?;
    let source = print::source(&value, &ty, analyst.budget())?;
    Ok(Answer::Value { value, ty, source })
}

/// The answer as a snapshot holds it: only what no choice of method can change.
pub(crate) fn facts(analyst: &mut Analyst, query: &CheckedQuery) -> Result<Answer> {
    analyst.solver.turn_value_ticks = u64::MAX;
    analyst.solver.misere_value_ticks = u64::MAX;
    match query.verb {
        Verb::Strategy => about_position(analyst, query, Purpose::Snapshot, &mut Whole::default()),
        Verb::Period => Ok(match run(analyst, query, &Settings::default(), &mut Whole::default())? {
            // Whether a period is proved depends on the method.
            Answer::Table(table) => Answer::Table(table.without_last_column()),
            other => other,
        }),
        _ => run(analyst, query, &Settings::default(), &mut Whole::default()),
    }
}
