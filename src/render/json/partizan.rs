//! The answers about partizan positions as JSON. A value is the string of its exact notation.

use serde_json::{Value as Json, json};

use super::{array, dropped, flagged, hint, merged, method, step};
use crate::analysis::simplification::Fate;
use crate::base::{Budget, Result};
use crate::lang::value::Position;
use crate::query::{PartizanReport, SideMove, ThermographReport, Verdict};
use crate::theory::partizan::{Form, OutcomeClass, Side, Thermograph};

fn value(form: Option<&Form>, budget: &Budget) -> Result<Json> {
    Ok(form.map(|form| form.exact(budget)).transpose()?.into())
}

pub(super) fn verdict(position: &Position, verdict: &Verdict, budget: &Budget) -> Result<Json> {
    Ok(json!({
        "position": position.source(budget)?,
        "status": "partizan",
        "value": value(verdict.value.as_ref(), budget)?,
        "winner": verdict.winner().map(OutcomeClass::word),
        "left_first": verdict.outcomes[Side::Left as usize].word(),
        "right_first": verdict.outcomes[Side::Right as usize].word(),
    }))
}

fn side_move(position: &Position, found: &SideMove, budget: &Budget) -> Result<Json> {
    let mut object = merged(step(position, &found.played, budget)?, json!({"outcome": found.outcome.word()}));
    if found.value.is_some() {
        object["value"] = value(found.value.as_ref(), budget)?;
    }
    let fate = match &found.fate {
        None => json!({}),
        Some(Fate::Kept) => json!({"fate": "kept"}),
        Some(Fate::Repeats(other)) => json!({"fate": "repeats", "by": other}),
        Some(Fate::Dominated(other)) => json!({"fate": "dominated", "by": other}),
        Some(Fate::Reverses { reply, replacements }) => {
            let replacements = array(replacements, |own| value(Some(own), budget))?;
            json!({"fate": "reverses", "through": value(Some(reply), budget)?, "replaced_by": replacements})
        }
    };
    Ok(merged(object, fate))
}

/// What the `report` has for one `side`. In an explanation `moves` are the winning ones, and `options` all.
fn of_side(report: &PartizanReport, side: Side, budget: &Budget) -> Result<Json> {
    let list = |moves: &[SideMove]| array(moves, |found| side_move(&report.position, found, budget));
    let mut object = json!({});
    if let Some(own) = report.moves.as_ref().map(|both| &both[side as usize]) {
        object[if report.reasons.is_some() { "options" } else { "moves" }] = list(&own.moves)?;
        object["dropped"] = dropped(&report.position, &own.dropped, budget)?;
        object = flagged(object, &[("cut", own.is_cut)]);
    }
    if let Some(own) = report.strategies.as_ref().map(|both| &both[side as usize]) {
        object["moves"] = list(&own.winning)?;
        object["unsettled"] = own.unsettled.into();
        if let Some(found) = &own.resistance {
            object["holds_out"] = side_move(&report.position, found, budget)?;
        }
        object = flagged(object, &[("cut", own.is_cut)]);
    }
    Ok(object)
}

fn mean_and_temperature(thermograph: &Thermograph) -> Json {
    json!({"mean": thermograph.mean.to_string(), "temperature": thermograph.temperature.to_string()})
}

pub(super) fn report(report: &PartizanReport, budget: &Budget) -> Result<Json> {
    let mut object = verdict(&report.name, &report.verdict, budget)?;
    if let Some(names) = report.position.player_names() {
        object["players"] = json!(names);
    }
    if !report.parts.is_empty() {
        let parts = report.position.parts().iter().zip(&report.parts);
        object["parts"] = array(parts, |(part, own)| verdict(&part.clone().into(), &own.verdict, budget))?;
    }
    if report.moves.is_some() || report.strategies.is_some() {
        for side in Side::BOTH {
            object[side.word()] = of_side(report, side, budget)?;
        }
    }
    if let Some(reasons) = &report.reasons {
        object = merged(object, reasons.thermograph.as_ref().map_or(json!({}), mean_and_temperature));
        object["hints"] = array(&reasons.hints, |applied| hint(applied, budget))?;
        object["methods"] = reasons.methods.iter().map(method).collect();
    }
    Ok(flagged(object, &[("cycle", report.has_cycle), ("rests_on_worth", report.rests_on_worth)]))
}

/// Each wall is the list of its corners, as pairs of a temperature and a stop.
pub(super) fn thermograph(report: &ThermographReport, budget: &Budget) -> Result<Json> {
    let mut object =
        merged(json!({"value": value(Some(&report.value), budget)?}), mean_and_temperature(&report.thermograph));
    for side in Side::BOTH {
        let corners = report.thermograph.corners(side);
        object[side.word()] = corners.iter().map(|(t, stop)| json!([t.to_string(), stop.to_string()])).collect();
    }
    Ok(object)
}
