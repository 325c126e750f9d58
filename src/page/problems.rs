//! Errors and warnings, with the places at which an editor marks them.

use serde_json::{Value as Json, json};

use crate::base::{Cause, Diagnostic, Span};

const MOST_PROBLEMS: usize = 50;

/// The line of a byte of a source, from 1, and its column in the UTF-16 units that JavaScript counts, from 0.
fn place(span: &Span, offset: u32) -> Json {
    let before = &span.source.text[..offset as usize];
    let in_line = before.rsplit('\n').next().unwrap_or_default();
    json!({"line": before.matches('\n').count() + 1, "column": in_line.encode_utf16().count()})
}

fn problem(diagnostic: &Diagnostic) -> Json {
    let detail = &diagnostic.0;
    let label = |(span, text): &(Span, String)| {
        json!({
            "file": span.source.name,
            "from": place(span, span.start),
            "to": place(span, span.end),
            "quote": span.brief(),
            "text": text,
        })
    };
    json!({
        "kind": if diagnostic.cause() == Cause::Warning { "warning" } else { diagnostic.kind().name() },
        "message": detail.message,
        "labels": detail.labels.iter().map(label).collect::<Json>(),
        "notes": detail.notes,
        "help": detail.help,
    })
}

/// The `diagnostics`, each followed by the others that it carries.
pub(super) fn list<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> Json {
    let all = diagnostics.into_iter().flat_map(|first| [first].into_iter().chain(&first.0.others));
    all.take(MOST_PROBLEMS).map(problem).collect()
}
