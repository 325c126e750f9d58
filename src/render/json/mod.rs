//! Answers as JSON. A key that has been released keeps its name and its meaning.

mod errors;
mod misere;
mod partizan;
mod values;

use serde_json::{Value as Json, json};

use self::errors::diagnostic;
pub(crate) use self::errors::failure;
use self::values::{LONGEST_LIST, string, value, vertices_and_edges};
use super::{Page, scene};
use crate::analysis::picture::{Panel, Picture};
use crate::analysis::verify::{AnyValue, WrongHint};
use crate::analysis::{Basis, Verified};
use crate::base::cache::{Holding, Inventory};
use crate::base::{Budget, Result};
use crate::lang::value::{Position, Type, Value, print};
use crate::query::{
    Answer, AnswerTable, Appraisal, Appraised, Arrow, ArrowKind, Conjecture, Counterexample, Datum, Explanation,
    GraphNode, Guess, LineEnd, LineOfPlay, LosingCount, MoveList, PeriodReport, PositionGraph, Shown, Sought, Standing,
    Strategy, SubjectPosition, replay,
};
use crate::rules::Move;
use crate::rules::hints::Applied;
use crate::solver::report::{BackEnd, Means, MethodReport, Refusal};
use crate::syntax::ast::HintKind;
use crate::theory::GrundyValue;

/// A node of the tree costs about this many steps of a rule.
const TICKS_PER_NODE: usize = 8;

/// The `object` as one line of text, with its line break.
pub(crate) fn line(object: &Json) -> String {
    compact(object) + "\n"
}

/// The text of `json`, with no blanks.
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
                if index > 0 {
                    text.push(',');
                }
                text += &compact(&value(&member, item, budget)?);
            }
            page.put(&(text + "]}\n"))
        }
        _ => page.put(&line(&object(answer, budget)?)),
    }
}

/// A table that is stopped, before or while it is written, ends with the key `error` in place of its counts.
fn write_table(table: &AnswerTable, page: &mut Page) -> Result<()> {
    let budget = page.budget;
    page.put(&format!("{{\"columns\":{},\"rows\":[", compact(&json!(table.columns))))?;
    let written = table.rows().enumerate().try_for_each(|(index, row)| {
        let row = compact(&array(row, |cell| datum(cell, budget))?);
        if index > 0 {
            page.put(",")?;
        }
        page.put(&row)
    });
    let end = match (table.stop().or(written.as_ref().err()), table.losing) {
        (Some(stop), _) => format!(",\"error\":{}", compact(&diagnostic(stop))),
        (None, Some(LosingCount { lost, tried })) => format!(",\"count\":{lost},\"tried\":{tried}"),
        (None, None) => String::new(),
    };
    page.put(&format!("]{end}}}\n"))?;
    written
}

/// The keys of `first`, and then those of `second`.
fn merged(mut first: Json, second: Json) -> Json {
    if let (Json::Object(first), Json::Object(second)) = (&mut first, second) {
        first.extend(second);
    }
    first
}

fn array<T>(items: impl IntoIterator<Item = T>, each: impl FnMut(T) -> Result<Json>) -> Result<Json> {
    items.into_iter().map(each).collect::<Result<_>>().map(Json::Array)
}

fn appraisal(appraisal: &Appraisal) -> Json {
    let outcome = appraisal.outcome.word();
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
        Datum::Missing => Ok(Json::Null),
        Datum::Grundy(GrundyValue::Finite(value)) => Ok((*value).into()),
        Datum::Grundy(infinite) => Ok(appraisal(&infinite.clone().into())),
        Datum::Other(other) => value(&other.value, &other.ty, budget),
    }
}

/// Adds the keys of the `flags` that are true. One that is false has no key.
fn flagged(mut object: Json, flags: &[(&str, bool)]) -> Json {
    for &(key, is_set) in flags {
        if is_set {
            object[key] = true.into();
        }
    }
    object
}

fn subject(subject: &SubjectPosition, budget: &Budget) -> Result<Json> {
    let object = merged(json!({"position": subject.name.source(budget)?}), appraisal(&subject.appraisal));
    Ok(flagged(object, &[("over", subject.is_over), ("rests_on_worth", subject.rests_on_worth)]))
}

/// One move that is made in `position`.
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
        // A move has the key "status" only if its value is not finite.
        keys.shift_remove("status");
    }
    Ok(object)
}

fn dropped(position: &Position, moves: &[Move], budget: &Budget) -> Result<Json> {
    array(moves, |played| Ok(merged(step(position, played, budget)?, json!({"reason": played.dropped}))))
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
    let moves = array(&strategy.moves, |found| appraised(position, found, budget))?;
    let mut object = json!({"moves": moves, "basis": basis(strategy.basis)});
    if strategy.subject.appraisal.value.is_none() {
        object["unsettled"] = strategy.unsettled.into();
    }
    if let Some(found) = &strategy.resistance {
        object["holds_out"] = appraised(position, found, budget)?;
    }
    Ok(flagged(merged(subject(&strategy.subject, budget)?, object), &[("cut", strategy.is_cut)]))
}

/// The `moves` that are made in turn from `start`.
fn steps(start: &Position, moves: &[Move], budget: &Budget) -> Result<Json> {
    array(replay(start, moves), |(at, played)| step(&at, played, budget))
}

fn valued(position: &Position, found: &Appraisal, budget: &Budget) -> Result<Json> {
    Ok(merged(json!({"position": position.source(budget)?}), appraisal(found)))
}

fn parts(position: &Position, parts: &[Appraisal], budget: &Budget) -> Result<Json> {
    array(position.parts().iter().zip(parts), |(part, found)| valued(&part.clone().into(), found, budget))
}

fn hint_word(kind: HintKind) -> &'static str {
    match kind {
        HintKind::Worth => "worth",
        HintKind::SameAs => "same as",
    }
}

fn hint(hint: &Applied, budget: &Budget) -> Result<Json> {
    let from = Position::from(hint.from.clone()).source(budget)?;
    Ok(json!({"hint": hint_word(hint.kind), "from": from, "to": hint.to.source(budget)?}))
}

fn explanation(explanation: &Explanation, budget: &Budget) -> Result<Json> {
    let Explanation { options, hints, methods, .. } = explanation;
    let position = &explanation.strategy.subject.position;
    let reasons = json!({
        "parts": parts(position, &explanation.parts, budget)?,
        "options": array(&options.moves, |found| appraised(position, found, budget))?,
        "dropped": dropped(position, &options.dropped, budget)?,
        "hints": array(hints, |applied| hint(applied, budget))?,
        "methods": methods.iter().map(method).collect::<Json>(),
    });
    let reasons = match &explanation.misere {
        Some(reason) => merged(reasons, misere::reason(reason, budget)?),
        None => reasons,
    };
    Ok(flagged(merged(strategy(&explanation.strategy, budget)?, reasons), &[("cut", options.is_cut)]))
}

fn move_list(about: &SubjectPosition, list: &MoveList, budget: &Budget) -> Result<Json> {
    let lists = json!({
        "moves": array(&list.moves, |found| appraised(&about.position, found, budget))?,
        "dropped": dropped(&about.position, &list.dropped, budget)?,
    });
    Ok(flagged(merged(subject(about, budget)?, lists), &[("cut", list.is_cut)]))
}

fn line_of_play(line: &LineOfPlay, budget: &Budget) -> Result<Json> {
    let end = match line.end {
        LineEnd::Over(_) => "over",
        LineEnd::Repeats => "repeats",
        LineEnd::Cut => "cut",
    };
    let start = subject(&line.subject, budget)?;
    let moves = steps(&line.subject.position, &line.moves, budget)?;
    Ok(merged(start, json!({"moves": moves, "end": end, "basis": basis(line.basis)})))
}

fn means(means: &Means) -> Json {
    let techniques: Vec<&str> = means.techniques.iter().map(Into::into).collect();
    let back_end = means.back_end.map(BackEnd::name);
    json!({"answered_by": means.methods, "back_end": back_end, "threads": means.threads, "techniques": techniques})
}

fn method(report: &MethodReport) -> Json {
    let refusal =
        |refusal: &Refusal| json!({"method": refusal.method, "reason": refusal.reason, "rewrite": refusal.rewrite});
    let refused: Vec<Json> = report.refusals.iter().map(refusal).collect();
    let described = json!({"game": report.game, "method": report.description});
    merged(merged(described, means(&report.means)), json!({"refused": refused}))
}

fn graph(graph: &PositionGraph, budget: &Budget) -> Result<Json> {
    let node = |vertex: &GraphNode| {
        let standing = match &vertex.standing {
            Standing::Impartial(appraisal) => valued(&vertex.position, appraisal, budget)?,
            Standing::Partizan(own) => partizan::verdict(&vertex.position, own, budget)?,
        };
        Ok(flagged(standing, &[("cut", vertex.is_cut)]))
    };
    let edge = |arrow: &Arrow| {
        let label = string(arrow.label.text(), budget)?;
        let mut edge =
            json!({"from": arrow.from, "to": arrow.to, "label": label, "winning": arrow.kind == ArrowKind::Winning});
        if let Some(mover) = arrow.mover {
            edge["player"] = mover.word().into();
        }
        Ok(edge)
    };
    Ok(json!({"nodes": array(&graph.vertices, node)?, "edges": array(&graph.arrows, edge)?}))
}

fn panel(panel: &Panel, budget: &Budget) -> Result<Json> {
    let picture = match &panel.picture {
        None => json!({}),
        Some(Picture::Heap(size)) => json!({"heap": size}),
        Some(Picture::Lines(lines)) => json!({"lines": lines}),
        Some(Picture::Board(board)) => json!({"board": board.iter().collect::<Vec<_>>()}),
        Some(Picture::Graph(graph, marks)) => {
            let mut object = json!({"graph": vertices_and_edges(graph, budget)?});
            if !marks.vertices.is_empty() {
                object["marks"] = json!(Vec::from_iter(&marks.vertices));
            }
            if !marks.edges.is_empty() {
                object["marks"] = json!(Vec::from_iter(&marks.edges));
            }
            object
        }
    };
    Ok(merged(json!({"position": Position::from(panel.part.clone()).source(budget)?}), picture))
}

fn shown(Shown { name, storyboard }: &Shown, budget: &Budget) -> Result<Json> {
    let scene = &storyboard.scenes[0];
    let parts = array(&scene.panels, |one| panel(one, budget))?;
    let object = json!({"position": name.source(budget)?, "text": scene::text::latest(storyboard, ""), "parts": parts});
    Ok(flagged(object, &[("cut", scene.hidden > 0)]))
}

/// The keys of the best conjecture, with any other under `also`.
fn guess(guess: &Guess) -> Json {
    let of = |is_of_values: bool| if is_of_values { "grundy" } else { "loses" };
    let conjecture = |found: &Conjecture| {
        json!({
            "formula": found.formula,
            "of": of(found.is_of_values),
            "check": found.check(),
            "words": found.words,
            "confirmed": found.is_confirmed,
        })
    };
    match &guess.conjectures[..] {
        [] => json!({"formula": null, "of": of(guess.sought == Sought::Numbers), "check": null}),
        [only] => conjecture(only),
        [best, other, ..] => merged(conjecture(best), json!({"also": conjecture(other)})),
    }
}

fn counterexample(found: &Counterexample, budget: &Budget) -> Result<Json> {
    let bindings =
        found.bindings.iter().map(|(name, value)| Ok((name.clone(), datum(value, budget)?))).collect::<Result<_>>()?;
    let mut object = json!({"bindings": Json::Object(bindings), "condition": found.span.text()});
    for (key, value) in ["left", "right"].into_iter().zip(&found.sides) {
        object[key] = datum(value, budget)?;
    }
    if let Some(difference) = &found.difference {
        object["index"] = difference.index.into();
    }
    Ok(object)
}

fn verification(verified: &Verified, budget: &Budget) -> Result<Json> {
    let mut object =
        json!({"holds": verified.wrong.is_none(), "positions": verified.positions, "hints": verified.hints});
    if let Some(wrong) = &verified.wrong {
        let side = |position: &Position, value: &AnyValue| match value {
            AnyValue::Impartial(value) => valued(position, &value.clone().into(), budget),
            AnyValue::Partizan(form) => {
                let value = form.as_ref().map(|form| form.exact(budget)).transpose()?;
                Ok(json!({"position": position.source(budget)?, "status": "partizan", "value": value}))
            }
        };
        let (from, to) =
            (side(&wrong.hint.from.clone().into(), &wrong.values[0])?, side(&wrong.hint.to, &wrong.values[1])?);
        object["wrong"] = json!({"hint": hint_word(wrong.hint.kind), "from": from, "to": to});
        if wrong.turns_the_board {
            object["wrong"]["help"] = WrongHint::TURN_ADVICE.into();
        }
    }
    Ok(object)
}

/// The whole tree of any answer but a table.
fn object(answer: &Answer, budget: &Budget) -> Result<Json> {
    Ok(match answer {
        Answer::Nothing | Answer::Quit | Answer::Play(_) => json!({"ok": true}),
        Answer::Done { notices, .. } => json!({"ok": true, "notices": notices}),
        Answer::Value { value: found, ty, .. } => json!({"value": value(found, ty, budget)?}),
        Answer::Eval { subject: about, parts } if parts.len() < 2 => subject(about, budget)?,
        Answer::Eval { subject: about, parts: each } => {
            merged(subject(about, budget)?, json!({"parts": parts(&about.position, each, budget)?}))
        }
        Answer::Moves { subject, list } => move_list(subject, list, budget)?,
        Answer::Strategy(found) => strategy(found, budget)?,
        Answer::Solution { moves: None, .. } => json!({"moves": null}),
        Answer::Solution { position, moves: Some(moves), .. } => json!({"moves": steps(position, moves, budget)?}),
        Answer::Explanation(found) => explanation(found, budget)?,
        Answer::Partizan(report) => partizan::report(report, budget)?,
        Answer::Thermograph(report) => partizan::thermograph(report, budget)?,
        Answer::Quotient(report) => misere::quotient(report, budget)?,
        Answer::Line(line) => line_of_play(line, budget)?,
        Answer::Table(_) | Answer::Plot { .. } => unreachable!("a table is written row by row"),
        Answer::Period(PeriodReport { found: None, last, .. }) => {
            json!({"preperiod": null, "period": null, "gain": null, "proved": false, "up_to": last, "cycle": null})
        }
        Answer::Period(PeriodReport { found: Some(found), last, ty, .. }) => json!({
            "preperiod": found.start,
            "period": found.length,
            "gain": found.gain,
            "proved": found.proof.is_some(),
            "theorem": found.proof.map(|proof| proof.theorem),
            "up_to": found.proof.map_or(*last, |proof| proof.up_to),
            "exception_count": found.exception_count,
            "exceptions": found.exceptions,
            "cycle": array(&found.cycle, |&term| value(&Value::Int(term), ty, budget))?,
        }),
        Answer::Guess(found) => guess(found),
        Answer::Graph(found) => graph(found, budget)?,
        Answer::Show(found) => shown(found, budget)?,
        Answer::Check { cases, counterexample: None } => json!({"holds": true, "cases": cases}),
        Answer::Check { cases, counterexample: Some(found) } => {
            json!({"holds": false, "cases": cases, "counterexample": counterexample(found, budget)?})
        }
        Answer::Verify(verified) => verification(verified, budget)?,
        Answer::Games(games) => {
            let games = games
                .iter()
                .map(|game| json!({"name": game.name, "call": game.heading, "about": game.about, "file": game.file}));
            json!({"games": games.collect::<Json>()})
        }
        Answer::Page(page) => json!({"text": page}),
        Answer::Stats { tables, resident, compiled, cache } => {
            let tables = tables.iter().map(|table| {
                let size = json!({"name": table.name, "positions": table.positions, "bytes": table.bytes});
                merged(size, means(&table.means))
            });
            let own = json!({"tables": tables.collect::<Json>(), "memory": resident, "compiled": compiled});
            merged(own, cache.as_ref().map_or(json!({}), |cache| json!({"cache": inventory(cache)})))
        }
        Answer::Settings(all) => json!({"settings": all.iter().cloned().collect::<Json>()}),
    })
}

fn inventory(Inventory { folder, rules, restored, written }: &Inventory) -> Json {
    let rule = |rule: &Holding| {
        let Holding { name, entries, files, bytes, .. } = rule;
        let fingerprint = rule.fingerprint.to_string();
        json!({"name": name, "fingerprint": fingerprint, "entries": entries, "files": files, "bytes": bytes})
    };
    json!({
        "folder": folder.display().to_string(),
        "entries": rules.iter().map(|rule| rule.entries).sum::<u64>(),
        "bytes": rules.iter().map(|rule| rule.bytes).sum::<u64>(),
        "read": restored,
        "written": written,
        "rules": rules.iter().map(rule).collect::<Json>(),
    })
}
