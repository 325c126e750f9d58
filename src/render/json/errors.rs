//! Errors as JSON.

use serde_json::{Value as Json, json};

use super::merged;
use crate::base::{Diagnostic, Winner};

/// How many further errors one error lists.
const MOST_OTHER_ERRORS: usize = 100;

/// The object that stands in place of an answer when a command fails.
pub(crate) fn failure(error: &Diagnostic) -> Json {
    let known = match &error.0.winner {
        Some(Winner { position, outcome, is_partizan: true, .. }) => {
            json!({"position": position, "status": "partizan", "value": null, "winner": outcome})
        }
        Some(Winner { position, outcome, .. }) => {
            json!({"position": position, "status": "unknown", "grundy": null, "outcome": outcome})
        }
        None => json!({}),
    };
    merged(known, json!({"error": diagnostic(error)}))
}

pub(super) fn diagnostic(error: &Diagnostic) -> Json {
    let detail = &error.0;
    let mut object = json!({"kind": error.kind().name(), "message": detail.message});
    if let Some((span, _)) = detail.labels.first() {
        object["file"] = json!(span.source.name);
        object["line"] = json!(span.line());
    }
    if !detail.notes.is_empty() {
        object["notes"] = json!(detail.notes);
    }
    if let Some(help) = &detail.help {
        object["help"] = json!(help);
    }
    if !detail.others.is_empty() {
        object["others"] = detail.others.iter().take(MOST_OTHER_ERRORS).map(diagnostic).collect();
    }
    object
}
