//! A command to an answer, which is plain data.

mod answer;
mod cases;
mod check;
mod explain;
mod graph;
mod guess;
pub(crate) mod manual;
mod period;
mod position;
#[cfg(test)]
mod reference;
mod settings;
mod table;

use crate::analysis::{self, Analyst};
use crate::base::{Metered, Result};
use crate::lang::check::CheckedQuery;
use crate::lang::value::{Type, print};
use crate::syntax::command::Verb;
pub(crate) use answer::*;
pub(crate) use position::{strategy_for, subject};
pub(crate) use settings::{Format, Settings};

/// Whoever is to be given the answer of a command.
pub(crate) trait Recipient {
    /// Fails if the answer of such a command could not be taken, so that no work is done in vain.
    fn prepare(&mut self, _verb: Verb) -> Result<()> {
        Ok(())
    }

    /// Whether a long table is to come piece by piece, as it is computed.
    fn takes_pieces(&self) -> bool {
        false
    }

    /// Takes a piece of a table that is not the last.
    fn piece(&mut self, _piece: &Answer) -> Result<()> {
        Ok(())
    }

    /// Keeps the rows that were finished and not yet sent when a limit or Ctrl-C stopped a table.
    fn keep_finished(&mut self, rows: Table);

    /// Gives up what [`Recipient::keep_finished`] has kept.
    fn take_finished(&mut self) -> Option<Table>;
}

/// Takes any answer, and takes it whole.
#[derive(Default)]
pub(crate) struct Whole {
    finished: Option<Table>,
}

impl Recipient for Whole {
    fn keep_finished(&mut self, rows: Table) {
        self.finished = Some(rows);
    }

    fn take_finished(&mut self) -> Option<Table> {
        self.finished.take()
    }
}

pub(crate) fn run(
    analyst: &mut Analyst,
    query: &CheckedQuery,
    settings: &Settings,
    recipient: &mut dyn Recipient,
) -> Result<Answer> {
    recipient.prepare(query.verb)?;
    let answer = match query.verb {
        Verb::Eval if query.subject.ty != Type::Position => {
            analysis::evaluate(analyst, &query.subject).and_then(|value| {
                Ok(Answer::Value {
                    source: print::source(&value, &query.subject.ty, analyst.budget())?,
                    value,
                    ty: query.subject.ty.clone(),
                })
            })
        }
        Verb::Eval => position::eval(analyst, query),
        Verb::Moves => position::moves(analyst, query),
        Verb::Strategy => position::strategy(analyst, query),
        Verb::Solve => position::solve(analyst, query),
        Verb::Table | Verb::Losing => table::table(analyst, query, recipient).map(Answer::Table),
        Verb::Explain => explain::explain(analyst, query),
        Verb::Line => explain::line(analyst, query),
        Verb::Play => position::subject_of(analyst, query).map(Answer::Play),
        Verb::Plot => table::plot(analyst, query),
        Verb::Graph => graph::graph(analyst, query, settings),
        Verb::Check => check::check(analyst, query),
        Verb::Verify => check::verify(analyst, query),
        Verb::Period => period::period(analyst, query),
        Verb::Guess => guess::guess(analyst, query),
    };
    answer.map_err(|error| if error.is_stop() { error } else { error.at(&query.subject.span) })
}

/// The answer as a snapshot holds it: only what no choice of method can change.
pub(crate) fn facts(analyst: &mut Analyst, query: &CheckedQuery) -> Result<Answer> {
    match query.verb {
        Verb::Strategy => position::winning_moves(analyst, query),
        _ => run(analyst, query, &Settings::default(), &mut Whole::default()),
    }
}
