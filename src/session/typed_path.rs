//! Reads a path as it is typed after `load` or `set output`: quoted, escaped by completion, or followed by a comment.
//!
//! A file's own name may hold a `#` or a backslash, so a text that names an existing file is taken as it is.

use std::path::Path;

use crate::base::platform::Files;
use crate::syntax::scan;

/// The characters before which completion puts a backslash.
const ESCAPED: &str = " \t\"\\'`@$><=;|&{(";

/// The path that `text` stands for.
pub(super) fn typed_path(files: &dyn Files, text: &str) -> String {
    let text = unquoted(files, text);
    // On Windows a backslash parts folders, and completion uses quotes instead.
    if cfg!(windows) || exists(files, text) {
        return text.to_owned();
    }
    let mut path = String::new();
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        if c == '\\'
            && let Some(escaped) = chars.next_if(|next| ESCAPED.contains(*next))
        {
            path.push(escaped);
        } else {
            path.push(c);
        }
    }
    path
}

/// What stands between the quotes of `text` or, if it has none, before its comment.
fn unquoted<'a>(files: &dyn Files, text: &'a str) -> &'a str {
    let is_quote = |c: char| scan::is_quote(c) || c == '\'';
    match text.strip_prefix(is_quote).and_then(|rest| rest.rsplit_once(is_quote)) {
        Some((inside, _)) => inside,
        None if exists(files, text) => text,
        None => text.split(" #").next().unwrap_or(text).trim_end(),
    }
}

fn exists(files: &dyn Files, path: &str) -> bool {
    files.kind(Path::new(path)).is_some()
}
