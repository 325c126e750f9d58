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

use crate::check::CheckedQuery;
use crate::diagnostic::Result;
use crate::engine::Engine;
use crate::syntax::command::Verb;
use crate::value::{Type, print};
pub(crate) use answer::*;
pub(crate) use position::{appraise, strategy_for, subject};
pub(crate) use settings::{Format, Settings};

/// Receives the pieces of a long answer as they are ready.
pub(crate) type Stream<'a> = dyn FnMut(&Answer) -> Result<()> + 'a;

pub(crate) fn run(
    engine: &mut Engine,
    query: &CheckedQuery,
    settings: &Settings,
    stream: Option<&mut Stream>,
) -> Result<Answer> {
    let answer = match query.verb {
        Verb::Eval if query.subject.ty != Type::Position => engine.evaluate(&query.subject).and_then(|value| {
            Ok(Answer::Value { source: print::source(&value, &query.subject.ty)?, value, ty: query.subject.ty.clone() })
        }),
        Verb::Eval => position::eval(engine, query),
        Verb::Moves => position::moves(engine, query),
        Verb::Strategy => position::strategy(engine, query),
        Verb::Solve => position::solve(engine, query),
        Verb::Table | Verb::Losing => table::table(engine, query, stream).map(Answer::Table),
        Verb::Explain => explain::explain(engine, query),
        Verb::Line => explain::line(engine, query),
        Verb::Play => position::subject_of(engine, query).map(Answer::Play),
        Verb::Plot => {
            table::table(engine, query, None).map(|table| Answer::Plot { title: query.subject.span.brief(), table })
        }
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
        _ => run(engine, query, &Settings::default(), None),
    }
}
