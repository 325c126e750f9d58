//! Misère quotients as JSON. An element is the string of its name.

use serde_json::{Value as Json, json};

use super::{array, datum, diagnostic, flagged, merged};
use crate::base::{Budget, Result};
use crate::query::{MisereReason, NamedQuotient, QuotientReport};
use crate::theory::misere::{Genus, TameValue};

fn named(quotient: &NamedQuotient, budget: &Budget) -> Result<Json> {
    Ok(json!({
        "order": quotient.order,
        "losing": quotient.losing,
        "generators": quotient.generators.iter().map(|(name, _)| name.as_str()).collect::<Json>(),
        "representatives": array(&quotient.generators, |(_, position)| Ok(position.source(budget)?.into()))?,
        "relations": quotient.relations.iter().map(|sides| sides.join(" = ")).collect::<Json>(),
    }))
}

pub(super) fn quotient(report: &QuotientReport, budget: &Budget) -> Result<Json> {
    let last = report.pretending.last().and_then(|(bindings, _)| bindings.last());
    let mut scope = json!({
        "pretending": report.pretending.iter().map(|(_, element)| element.as_str()).collect::<Json>(),
        "up_to": last.map(|last| datum(last, budget)).transpose()?,
        "period": report.period.map(|period| period.length),
        "preperiod": report.period.map(|period| period.start),
        "proved": report.period.is_some(),
    });
    if let Some(stop) = &report.stop {
        scope["error"] = diagnostic(stop);
    }
    Ok(flagged(merged(named(&report.quotient, budget)?, scope), &[("cut", report.is_cut)]))
}

pub(super) fn reason(reason: &MisereReason, budget: &Budget) -> Result<Json> {
    let genus = |value: &TameValue| Genus::from(*value).to_string();
    Ok(match reason {
        MisereReason::Tame { parts, total } => {
            json!({"tame": {"parts": parts.iter().map(genus).collect::<Json>(), "genus": genus(total)}})
        }
        MisereReason::Product { quotient, parts, product } => {
            json!({"quotient": merged(named(quotient, budget)?, json!({"parts": parts, "product": product}))})
        }
    })
}
