//! The words that the editor colours and completes, from the same tables as `help`.

use serde_json::{Value as Json, json};

use crate::base::Result;
use crate::lang::builtin::Builtin;
use crate::query::manual;
use crate::session::Session;
use crate::syntax::command::COMMANDS;
use crate::syntax::keyword::{self, KEYWORDS, Role};

/// Each word with its `kind`, and with a `detail` such as its signature.
pub(super) fn words(session: &mut Session) -> Result<Json> {
    let word = |word: &str, kind: &str, detail: &str| json!({"word": word, "kind": kind, "detail": detail});
    let mut words = Vec::new();
    for definition in session.command(|project, _| manual::visible(&mut project.symbols))? {
        words.push(word(&definition.name, "defined", &definition.heading()));
    }
    words.extend(Builtin::all().map(|builtin| word(builtin.name(), "builtin", builtin.overloads[0].signature)));
    words.extend(COMMANDS.iter().map(|command| word(command.word(), "command", command.usage)));
    for entry in KEYWORDS {
        // The others are ordinary names, but at the start of a declaration or a clause.
        let is_anywhere = keyword::is_reserved(entry.word) || entry.role == Role::Continuation;
        words.push(word(entry.word, if is_anywhere { "reserved" } else { "keyword" }, ""));
    }
    Ok(words.into())
}
