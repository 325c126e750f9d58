//! Answers as JSON. A key that has been released keeps its name and its meaning.

use serde_json::{Value as Json, json};

use super::Page;
use crate::analysis::{Basis, Verified};
use crate::base::{Budget, Diagnostic, Result};
use crate::lang::value::{Position, Type, Value, print};
use crate::query::{
    Answer, Appraisal, Appraised, Arrow, ArrowKind, Counterexample, Datum, Explanation, LineEnd, PeriodReport,
    PositionGraph, Strategy, Subject, Table, Vertex, replay,
};
use crate::rules::Move;
use crate::rules::hints::Applied;
use crate::solver::report::{BackEnd, Means, MethodReport, Refusal};
use crate::syntax::ast::HintKind;
use crate::theory::{GrundyValue, Outcome};

const LONGEST_LIST: usize = crate::base::limits::OUTPUT_BYTES / 32;
/// A node of the tree costs about this many steps of a rule.
const TICKS_PER_NODE: usize = 8;

pub(crate) fn line(object: &Json) -> String {
    compact(object) + "\n"
}

fn compact(json: &Json) -> String {
    let text = json.to_string();
    if !text.contains(print::is_unprintable) {
        return text;
    }
    // JSON lets some control characters stand bare, which a terminal would obey.
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if print::is_unprintable(c) { safe += &format!("\\u{:04x}", u32::from(c)) } else { safe.push(c) }
    }
    safe
}

/// Writes `answer` as one line. A tree of JSON takes many times the room of its text, so the rows of a table and the
/// items of a list become text one by one.
pub(super) fn write(answer: &Answer, page: &mut Page) -> Result<()> {
    let budget = page.budget;
    match answer {
        Answer::Table(table) | Answer::Plot { table, .. } => write_table(table, page),
        Answer::Value { value: list, ty: Type::List(item) | Type::Set(item), .. } if list.len() <= LONGEST_LIST => {
            let mut text = String::from("{\"value\":[");
            for (index, member) in list.items().enumerate() {
                text += if index == 0 { "" } else { "," };
                text += &compact(&value(&member, item, budget)?);
            }
            page.put(&(text + "]}\n"))
        }
        _ => page.put(&line(&object(answer, budget)?)),
    }
}

/// A table that is stopped, before or while it is written, ends with the key `error` in place of its counts.
fn write_table(table: &Table, page: &mut Page) -> Result<()> {
    let budget = page.budget;
    page.put(&format!("{{\"columns\":{},\"rows\":[", compact(&json!(table.columns))))?;
    let written = table.rows().enumerate().try_for_each(|(index, row)| {
        let row = compact(&all(row, |cell| datum(cell, budget))?);
        page.put(if index == 0 { "" } else { "," }).and_then(|()| page.put(&row))
    });
    let end = match (table.stop().or(written.as_ref().err()), table.losing) {
        (Some(stop), _) => format!(",\"error\":{}", compact(&failure(stop)["error"])),
        (None, Some((count, tried))) => format!(",\"count\":{count},\"tried\":{tried}"),
        (None, None) => String::new(),
    };
    page.put(&format!("]{end}}}\n")).and(written)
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

fn string(text: &str, budget: &Budget) -> Result<Json> {
    budget.reserve(2 * text.len())?;
    budget.tick(text.len() / 4).map(|()| text.into())
}

fn value(value: &Value, ty: &Type, budget: &Budget) -> Result<Json> {
    budget.tick(TICKS_PER_NODE)?;
    Ok(match ty {
        Type::Int | Type::Nat | Type::Hole => value.int().into(),
        Type::Bool => (value.int() != 0).into(),
        Type::Str => string(value.text(), budget)?,
        Type::Tuple(fields) => all(value.items().zip(fields.iter()), |(field, ty)| self::value(&field, ty, budget))?,
        Type::List(_) if value.len() > LONGEST_LIST => {
            return Err(Diagnostic::limit("limit reached: this list is too long for JSON")
                .help("ask for its `len`, or for a slice of it"));
        }
        Type::List(item) | Type::Set(item) => all(value.items(), |member| self::value(&member, item, budget))?,
        Type::Graph => {
            budget.reserve(2 * size_of::<Json>() * value.graph().size())?;
            json!({"vertices": value.graph().vertices().collect::<Vec<_>>(), "edges": value.graph().edges().collect::<Vec<_>>()})
        }
        Type::State(_) | Type::Position => print::source(value, ty, budget)?.into(),
    })
}

fn appraisal(appraisal: &Appraisal) -> Json {
    let outcome = outcome_word(appraisal.outcome);
    match &appraisal.value {
        Some(GrundyValue::Finite(value)) => json!({"status": "finite", "grundy": value, "outcome": outcome}),
        Some(GrundyValue::Infinite(exits)) => {
            json!({"status": "infinite", "grundy": null, "outcome": outcome, "exits": exits[..]})
        }
        None => json!({"status": "unknown", "grundy": null, "outcome": outcome}),
    }
}

fn datum(datum: &Datum, budget: &Budget) -> Result<Json> {
    budget.tick(TICKS_PER_NODE)?;
    match datum {
        Datum::Int(number) => Ok((*number).into()),
        Datum::Worth(GrundyValue::Finite(value)) => Ok((*value).into()),
        Datum::Worth(infinite) => Ok(appraisal(&infinite.clone().into())),
        Datum::Other(other) => value(&other.0, &other.1, budget),
    }
}

/// Adds the keys of the `flags` that are true.
fn flagged(object: Json, flags: &[(&str, bool)]) -> Json {
    merged(object, flags.iter().filter(|flag| flag.1).map(|flag| (flag.0, true)).collect())
}

fn subject(subject: &Subject, budget: &Budget) -> Result<Json> {
    let object = merged(json!({"position": subject.name.source(budget)?}), appraisal(&subject.appraisal));
    Ok(flagged(object, &[("over", subject.is_over), ("rests_on_worth", subject.rests_on_worth)]))
}

fn step(position: &Position, played: &Move, budget: &Budget) -> Result<Json> {
    budget.tick(8 * TICKS_PER_NODE)?;
    let mut object =
        json!({"label": string(played.label.text(), budget)?, "to": played.after(position).source(budget)?});
    let places: Vec<usize> = played.places(position).into_iter().map(|(index, _)| index).collect();
    if let [part, within @ ..] = &places[..] {
        object["part"] = json!(part);
        if !within.is_empty() {
            object["within"] = json!(within);
        }
    }
    Ok(object)
}

fn appraised(position: &Position, found: &Appraised, budget: &Budget) -> Result<Json> {
    let mut object = merged(step(position, &found.played, budget)?, appraisal(&found.appraisal));
    if let (Json::Object(keys), Some(GrundyValue::Finite(_))) = (&mut object, &found.appraisal.value) {
        keys.shift_remove("status");
    }
    Ok(object)
}

fn dropped(position: &Position, moves: &[Move], budget: &Budget) -> Result<Json> {
    all(moves, |played| Ok(merged(step(position, played, budget)?, json!({"reason": played.dropped}))))
}

fn basis(basis: Basis) -> &'static str {
    match basis {
        Basis::Exact => "exact",
        Basis::Sound => "sound",
        Basis::Hint => "hint",
    }
}

fn strategy(strategy: &Strategy, budget: &Budget) -> Result<Json> {
    let position = &strategy.subject.position;
    let mut object = json!({"moves": all(&strategy.moves, |found| appraised(position, found, budget))?, "basis": basis(strategy.basis)});
    if let Some(found) = &strategy.resistance {
        object["holds_out"] = appraised(position, found, budget)?;
    }
    Ok(flagged(merged(subject(&strategy.subject, budget)?, object), &[("cut", strategy.is_cut)]))
}

fn steps(start: &Position, moves: &[Move], budget: &Budget) -> Result<Json> {
    all(replay(start, moves), |(at, played)| step(&at, played, budget))
}

fn valued(position: &Position, own: &Appraisal, budget: &Budget) -> Result<Json> {
    Ok(merged(json!({"position": position.source(budget)?}), appraisal(own)))
}

fn parts(position: &Position, parts: &[Appraisal], budget: &Budget) -> Result<Json> {
    all(position.parts().iter().zip(parts), |(part, own)| valued(&part.clone().into(), own, budget))
}

fn hint_word(kind: HintKind) -> &'static str {
    if kind == HintKind::Worth { "worth" } else { "same as" }
}

fn explanation(own: &Explanation, budget: &Budget) -> Result<Json> {
    let position = &own.strategy.subject.position;
    let hint = |hint: &Applied| {
        Ok(
            json!({"hint": hint_word(hint.kind), "from": Position::from(hint.from.clone()).source(budget)?, "to": hint.to.source(budget)?}),
        )
    };
    let reasons = json!({
        "parts": parts(position, &own.parts, budget)?,
        "options": all(&own.moves, |found| appraised(position, found, budget))?,
        "dropped": dropped(position, &own.dropped, budget)?,
        "hints": all(&own.hints, hint)?,
        "methods": all(&own.methods, |report| Ok(method(report)))?,
    });
    Ok(flagged(merged(strategy(&own.strategy, budget)?, reasons), &[("cut", own.is_cut)]))
}

fn means(means: &Means) -> Json {
    json!({"answered_by": means.methods, "back_end": means.back_end.map(BackEnd::name), "threads": means.threads})
}

fn method(report: &MethodReport) -> Json {
    let refusal = |refusal: &Refusal| json!({"method": refusal.method, "reason": refusal.reason});
    let refused: Vec<Json> = report.refusals.iter().map(refusal).collect();
    let described = json!({"game": report.game, "method": report.description});
    merged(merged(described, means(&report.means)), json!({"refused": refused}))
}

fn graph(graph: &PositionGraph, budget: &Budget) -> Result<Json> {
    let node =
        |vertex: &Vertex| Ok(flagged(valued(&vertex.position, &vertex.appraisal, budget)?, &[("cut", vertex.is_cut)]));
    let edge = |arrow: &Arrow| {
        Ok(
            json!({"from": arrow.from, "to": arrow.to, "label": string(arrow.label.text(), budget)?, "winning": arrow.kind == ArrowKind::Winning}),
        )
    };
    Ok(json!({"nodes": all(&graph.vertices, node)?, "edges": all(&graph.arrows, edge)?}))
}

fn counterexample(found: &Counterexample, budget: &Budget) -> Result<Json> {
    let bindings =
        found.bindings.iter().map(|(name, value)| Ok((name.clone(), datum(value, budget)?))).collect::<Result<_>>()?;
    let mut object = json!({"bindings": Json::Object(bindings), "condition": found.span.text()});
    for (key, (_, value)) in ["left", "right"].into_iter().zip(&found.sides) {
        object[key] = datum(value, budget)?;
    }
    Ok(merged(object, found.difference.as_ref().map_or(json!({}), |(index, _)| json!({"index": index}))))
}

fn verification(verified: &Verified, budget: &Budget) -> Result<Json> {
    let mut object =
        json!({"holds": verified.wrong.is_none(), "positions": verified.positions, "hints": verified.hints});
    if let Some(wrong) = &verified.wrong {
        let from = valued(&wrong.hint.from.clone().into(), &wrong.values[0].clone().into(), budget)?;
        let to = valued(&wrong.hint.to, &wrong.values[1].clone().into(), budget)?;
        object["wrong"] = json!({"hint": hint_word(wrong.hint.kind), "from": from, "to": to});
    }
    Ok(object)
}

fn object(answer: &Answer, budget: &Budget) -> Result<Json> {
    Ok(match answer {
        Answer::Nothing | Answer::Quit | Answer::Play(_) => json!({"ok": true}),
        Answer::Done { notices, .. } => json!({"ok": true, "notices": notices}),
        Answer::Value { value: own, ty, .. } => json!({"value": value(own, ty, budget)?}),
        Answer::Eval { subject: own, parts } if parts.len() < 2 => subject(own, budget)?,
        Answer::Eval { subject: own, parts: each } => {
            merged(subject(own, budget)?, json!({"parts": parts(&own.position, each, budget)?}))
        }
        Answer::Moves { subject: own, moves, dropped: others, is_cut } => {
            let lists = json!({"moves": all(moves, |found| appraised(&own.position, found, budget))?, "dropped": dropped(&own.position, others, budget)?});
            flagged(merged(subject(own, budget)?, lists), &[("cut", *is_cut)])
        }
        Answer::Strategy(own) => strategy(own, budget)?,
        Answer::Solution { moves: None, .. } => json!({"moves": null}),
        Answer::Solution { position, moves: Some(moves), .. } => json!({"moves": steps(position, moves, budget)?}),
        Answer::Explanation(own) => explanation(own, budget)?,
        Answer::Line(line) => {
            let end = match line.end {
                LineEnd::Over(_) => "over",
                LineEnd::Repeats => "repeats",
                LineEnd::Cut => "cut",
            };
            merged(
                subject(&line.subject, budget)?,
                json!({"moves": steps(&line.subject.position, &line.moves, budget)?, "end": end, "basis": basis(line.basis)}),
            )
        }
        Answer::Table(_) | Answer::Plot { .. } => unreachable!("a table is written row by row"),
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
        Answer::Graph(own) => graph(own, budget)?,
        Answer::Check { cases, counterexample: None } => json!({"holds": true, "cases": cases}),
        Answer::Check { cases, counterexample: Some(found) } => {
            json!({"holds": false, "cases": cases, "counterexample": counterexample(found, budget)?})
        }
        Answer::Verify(verified) => verification(verified, budget)?,
        Answer::Games(games) => {
            json!({"games": all(games, |game| Ok(json!({"name": game.name, "call": game.heading, "about": game.about, "file": game.file})))?})
        }
        Answer::Page(page) => json!({"text": page}),
        Answer::Stats { tables, resident, compiled } => {
            let tables = all(tables, |table| {
                Ok(merged(
                    json!({"name": table.name, "positions": table.positions, "bytes": table.bytes}),
                    means(&table.means),
                ))
            })?;
            json!({"tables": tables, "memory": resident, "compiled": compiled})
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
