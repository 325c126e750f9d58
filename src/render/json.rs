//! Answers as JSON. A key that has been released keeps its name and its meaning.

use serde_json::{Value as Json, json};

use crate::diagnostic::{Diagnostic, Result};
use crate::engine::{Applied, Basis, Move, Verified};
use crate::query::{Answer, Appraisal, Appraised, Counterexample, Datum, Strategy, Subject, Table};
use crate::query::{Arrow, ArrowKind, Explanation, LineEnd, PeriodReport, PositionGraph, Vertex};
use crate::syntax::ast::HintKind;
use crate::theory::{GameValue, Outcome};
use crate::value::{Position, Type, Value, print};

pub(crate) fn line(object: &Json) -> String {
    // JSON lets some control characters stand bare, which a terminal would obey.
    let escaped = |c: char| if print::is_unprintable(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    let text = object.to_string();
    if text.contains(print::is_unprintable) {
        text.chars().map(escaped).collect::<String>() + "\n"
    } else {
        text + "\n"
    }
}

pub(crate) fn outcome_word(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Win => "win",
        Outcome::Lose => "lose",
        Outcome::Draw => "draw",
    }
}

/// The keys of `first`, and then those of `second`.
fn merged(mut first: Json, second: Json) -> Json {
    if let (Json::Object(first), Json::Object(second)) = (&mut first, second) {
        first.extend(second);
    }
    first
}

fn all<T>(items: impl IntoIterator<Item = T>, each: impl FnMut(T) -> Result<Json>) -> Result<Json> {
    items.into_iter().map(each).collect::<Result<_>>().map(Json::Array)
}

fn value(value: &Value, ty: &Type) -> Result<Json> {
    Ok(match ty {
        Type::Int | Type::Nat | Type::Hole => value.int().into(),
        Type::Bool => (value.int() != 0).into(),
        Type::Str => value.text().into(),
        Type::Tuple(fields) => all(value.items().zip(fields.iter()), |(field, ty)| self::value(&field, ty))?,
        Type::List(_) if value.len() > crate::limits::OUTPUT_BYTES / 32 => {
            return Err(Diagnostic::limit("limit reached: this list is too long for JSON")
                .help("ask for its `len`, or for a slice of it"));
        }
        Type::List(item) | Type::Set(item) => all(value.items(), |member| self::value(&member, item))?,
        Type::Graph => {
            json!({"vertices": value.graph().vertices().collect::<Vec<_>>(), "edges": value.graph().edges().collect::<Vec<_>>()})
        }
        Type::State(_) | Type::Position => print::source(value, ty)?.into(),
    })
}

fn appraisal(appraisal: &Appraisal) -> Json {
    let outcome = outcome_word(appraisal.outcome);
    match &appraisal.value {
        Some(GameValue::Finite(value)) => json!({"status": "finite", "grundy": value, "outcome": outcome}),
        Some(GameValue::Infinite(exits)) => {
            json!({"status": "infinite", "grundy": null, "outcome": outcome, "exits": exits[..]})
        }
        None => json!({"status": "unknown", "grundy": null, "outcome": outcome}),
    }
}

fn datum(datum: &Datum) -> Result<Json> {
    match datum {
        Datum::Int(number) => Ok((*number).into()),
        Datum::Worth(GameValue::Finite(value)) => Ok((*value).into()),
        Datum::Worth(infinite) => Ok(appraisal(&infinite.clone().into())),
        Datum::Other(other) => value(&other.0, &other.1),
    }
}

/// Adds the keys of the `flags` that are true.
fn flagged(object: Json, flags: &[(&str, bool)]) -> Json {
    merged(object, flags.iter().filter(|flag| flag.1).map(|flag| (flag.0, true)).collect())
}

fn subject(subject: &Subject) -> Result<Json> {
    let object = merged(json!({"position": subject.name.source()?}), appraisal(&subject.appraisal));
    Ok(flagged(object, &[("over", subject.is_over), ("rests_on_worth", subject.rests_on_worth)]))
}

fn step(position: &Position, played: &Move) -> Result<Json> {
    let part = if position.parts().len() > 1 { json!({"part": played.part}) } else { json!({}) };
    Ok(merged(json!({"label": played.label.text(), "to": played.after(position).source()?}), part))
}

fn appraised(position: &Position, found: &Appraised) -> Result<Json> {
    let mut object = merged(step(position, &found.played)?, appraisal(&found.appraisal));
    if let (Json::Object(keys), Some(GameValue::Finite(_))) = (&mut object, &found.appraisal.value) {
        keys.shift_remove("status");
    }
    Ok(object)
}

fn dropped(position: &Position, moves: &[Move]) -> Result<Json> {
    all(moves, |played| Ok(merged(step(position, played)?, json!({"reason": played.dropped}))))
}

fn basis(basis: Basis) -> &'static str {
    match basis {
        Basis::Exact => "exact",
        Basis::Sound => "sound",
        Basis::Hint => "hint",
    }
}

fn strategy(strategy: &Strategy) -> Result<Json> {
    let position = &strategy.subject.position;
    let mut object =
        json!({"moves": all(&strategy.moves, |found| appraised(position, found))?, "basis": basis(strategy.basis)});
    if let Some(found) = &strategy.resistance {
        object["holds_out"] = appraised(position, found)?;
    }
    Ok(flagged(merged(subject(&strategy.subject)?, object), &[("cut", strategy.is_cut)]))
}

fn steps(start: &Position, moves: &[(Move, Position)]) -> Result<Json> {
    let starts = [start].into_iter().chain(moves.iter().map(|(_, to)| to));
    all(starts.zip(moves), |(start, (played, _))| step(start, played))
}

fn valued(position: &Position, own: &Appraisal) -> Result<Json> {
    Ok(merged(json!({"position": position.source()?}), appraisal(own)))
}

fn parts(position: &Position, parts: &[Appraisal]) -> Result<Json> {
    all(position.parts().iter().zip(parts), |(part, own)| valued(&part.clone().into(), own))
}

fn hint_word(kind: HintKind) -> &'static str {
    if kind == HintKind::Worth { "worth" } else { "same as" }
}

fn explanation(own: &Explanation) -> Result<Json> {
    let position = &own.strategy.subject.position;
    let hint = |hint: &Applied| {
        Ok(
            json!({"hint": hint_word(hint.kind), "from": Position::from(hint.from.clone()).source()?, "to": hint.to.source()?}),
        )
    };
    let reasons = json!({
        "parts": parts(position, &own.parts)?,
        "options": all(&own.moves, |found| appraised(position, found))?,
        "dropped": dropped(position, &own.dropped)?,
        "hints": all(&own.hints, hint)?,
        "methods": all(&own.methods, |(game, method)| Ok(json!({"game": game, "method": method})))?,
    });
    Ok(flagged(merged(strategy(&own.strategy)?, reasons), &[("cut", own.is_cut)]))
}

fn graph(graph: &PositionGraph) -> Result<Json> {
    let node = |vertex: &Vertex| Ok(flagged(valued(&vertex.position, &vertex.appraisal)?, &[("cut", vertex.is_cut)]));
    let edge = |arrow: &Arrow| {
        Ok(
            json!({"from": arrow.from, "to": arrow.to, "label": arrow.label, "winning": arrow.kind == ArrowKind::Winning}),
        )
    };
    Ok(json!({"nodes": all(&graph.vertices, node)?, "edges": all(&graph.arrows, edge)?}))
}

fn table(table: &Table) -> Result<Json> {
    let object = json!({"columns": table.columns, "rows": all(table.rows(), |row| all(row, datum))?});
    Ok(merged(object, table.losing.map_or(json!({}), |(count, tried)| json!({"count": count, "tried": tried}))))
}

fn counterexample(found: &Counterexample) -> Result<Json> {
    let bindings =
        found.bindings.iter().map(|(name, value)| Ok((name.clone(), datum(value)?))).collect::<Result<_>>()?;
    let mut object = json!({"bindings": Json::Object(bindings), "condition": found.span.text()});
    for (key, (_, value)) in ["left", "right"].into_iter().zip(&found.sides) {
        object[key] = datum(value)?;
    }
    Ok(merged(object, found.difference.as_ref().map_or(json!({}), |(index, _)| json!({"index": index}))))
}

fn verification(verified: &Verified) -> Result<Json> {
    let mut object =
        json!({"holds": verified.wrong.is_none(), "positions": verified.positions, "hints": verified.hints});
    if let Some(wrong) = &verified.wrong {
        let from = valued(&wrong.hint.from.clone().into(), &wrong.values[0].clone().into())?;
        let to = valued(&wrong.hint.to, &wrong.values[1].clone().into())?;
        object["wrong"] = json!({"hint": hint_word(wrong.hint.kind), "from": from, "to": to});
    }
    Ok(object)
}

pub(crate) fn answer(answer: &Answer) -> Result<Json> {
    Ok(match answer {
        Answer::Nothing | Answer::Quit | Answer::Play(_) => json!({"ok": true}),
        Answer::Done { notices, .. } => json!({"ok": true, "notices": notices}),
        Answer::Value { value: own, ty, .. } => json!({"value": value(own, ty)?}),
        Answer::Eval { subject: own, parts } if parts.len() < 2 => subject(own)?,
        Answer::Eval { subject: own, parts: each } => {
            merged(subject(own)?, json!({"parts": parts(&own.position, each)?}))
        }
        Answer::Moves { subject: own, moves, dropped: others, is_cut } => {
            let lists = json!({"moves": all(moves, |found| appraised(&own.position, found))?, "dropped": dropped(&own.position, others)?});
            flagged(merged(subject(own)?, lists), &[("cut", *is_cut)])
        }
        Answer::Strategy(own) => strategy(own)?,
        Answer::Solution { moves: None, .. } => json!({"moves": null}),
        Answer::Solution { position, moves: Some(moves), .. } => json!({"moves": steps(position, moves)?}),
        Answer::Explanation(own) => explanation(own)?,
        Answer::Line(line) => {
            let end = match line.end {
                LineEnd::Over(_) => "over",
                LineEnd::Repeats => "repeats",
                LineEnd::Cut => "cut",
            };
            merged(
                subject(&line.subject)?,
                json!({"moves": steps(&line.subject.position, &line.moves)?, "end": end, "basis": basis(line.basis)}),
            )
        }
        Answer::Table(own) | Answer::Plot { table: own, .. } => table(own)?,
        Answer::Period(PeriodReport { found: None, last, .. }) => {
            json!({"preperiod": null, "period": null, "gain": null, "proved": false, "up_to": last})
        }
        Answer::Period(PeriodReport { found: Some(found), last, .. }) => json!({
            "preperiod": found.start,
            "period": found.length,
            "gain": found.gain,
            "proved": found.proof.is_some(),
            "theorem": found.proof.map(|(theorem, _)| theorem),
            "up_to": found.proof.map_or(*last, |(_, reach)| reach),
            "exception_count": found.exception_count,
            "exceptions": found.exceptions,
        }),
        Answer::Guess(guess) => json!({
            "formula": guess.formula,
            "of": if guess.is_of_values { "grundy" } else { "loses" },
            "check": guess.claim.as_ref().map(|claim| format!("check {claim} {}", guess.further)),
        }),
        Answer::Graph(own) => graph(own)?,
        Answer::Check { cases, counterexample: None } => json!({"holds": true, "cases": cases}),
        Answer::Check { cases, counterexample: Some(found) } => {
            json!({"holds": false, "cases": cases, "counterexample": counterexample(found)?})
        }
        Answer::Verify(verified) => verification(verified)?,
        Answer::Games(games) => {
            json!({"games": all(games, |game| Ok(json!({"name": game.name, "call": game.heading, "about": game.about, "file": game.file})))?})
        }
        Answer::Page(page) => json!({"text": page}),
        Answer::Stats { tables, resident } => {
            let tables = all(tables, |table| {
                Ok(json!({"name": table.name, "positions": table.positions, "bytes": table.bytes}))
            })?;
            json!({"tables": tables, "memory": resident})
        }
        Answer::Settings(all) => json!({"settings": all.iter().cloned().collect::<Json>()}),
    })
}

pub(crate) fn failure(error: &Diagnostic) -> Json {
    fn fields(error: &Diagnostic) -> Json {
        let mut object = json!({"kind": error.kind().name(), "message": error.0.message});
        if let Some((span, _)) = error.0.labels.first() {
            object = merged(object, json!({"file": span.source.name, "line": span.line()}));
        }
        let optional = [
            ("notes", (!error.0.notes.is_empty()).then(|| json!(error.0.notes))),
            ("help", error.0.help.as_ref().map(|help| json!(help))),
            ("others", (!error.0.others.is_empty()).then(|| error.0.others.iter().take(100).map(fields).collect())),
        ];
        merged(object, optional.into_iter().filter_map(|(key, value)| Some((key, value?))).collect())
    }
    json!({"error": fields(error)})
}
