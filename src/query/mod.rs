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

use crate::base::Result;
use crate::engine::Engine;
use crate::lang::check::CheckedQuery;
use crate::lang::value::{Type, print};
use crate::syntax::command::Verb;
pub(crate) use answer::*;
pub(crate) use position::{appraise, strategy_for, subject};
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
    engine: &mut Engine,
    query: &CheckedQuery,
    settings: &Settings,
    recipient: &mut dyn Recipient,
) -> Result<Answer> {
    recipient.prepare(query.verb)?;
    let answer = match query.verb {
        Verb::Eval if query.subject.ty != Type::Position => engine.evaluate(&query.subject).and_then(|value| {
            Ok(Answer::Value {
                source: print::source(&value, &query.subject.ty, &engine.budget)?,
                value,
                ty: query.subject.ty.clone(),
            })
        }),
        Verb::Eval => position::eval(engine, query),
        Verb::Moves => position::moves(engine, query),
        Verb::Strategy => position::strategy(engine, query),
        Verb::Solve => position::solve(engine, query),
        Verb::Table | Verb::Losing => table::table(engine, query, recipient).map(Answer::Table),
        Verb::Explain => explain::explain(engine, query),
        Verb::Line => explain::line(engine, query),
        Verb::Play => position::subject_of(engine, query).map(Answer::Play),
        Verb::Plot => table::plot(engine, query),
        Verb::Graph => graph::graph(engine, query, settings),
        Verb::Check => check::check(engine, query),
        Verb::Verify => check::verify(engine, query),
        Verb::Period => period::period(engine, query),
        Verb::Guess => guess::guess(engine, query),
    };
    answer.map_err(|error| if error.is_stop() { error } else { error.at(&query.subject.span) })
}

/// The answer as a snapshot holds it: only what no choice of method can change.
pub(crate) fn facts(engine: &mut Engine, query: &CheckedQuery) -> Result<Answer> {
    match query.verb {
        Verb::Strategy => position::winning_moves(engine, query),
        _ => run(engine, query, &Settings::default(), &mut Whole::default()),
    }
}
