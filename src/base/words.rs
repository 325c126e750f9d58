//! Small pieces of wording that messages share.

use std::fmt;

/// Cuts `text` to at most `most` characters, marking the cut.
pub(crate) fn abridge(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        None => text.to_owned(),
        Some(_) => text.chars().take(most - 1).chain(['…']).collect(),
    }
}

/// One item as it is, and several as a tuple.
pub(crate) fn tuple_text(items: impl IntoIterator<Item = impl ToString>) -> String {
    let texts: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if texts.len() == 1 { texts.concat() } else { format!("({})", texts.join(", ")) }
}

/// `1 move`, `2 moves`.
pub(crate) fn counted<N: fmt::Display>(count: N, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// The candidate that `name` is most likely a misspelling of.
pub(crate) fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let folded = name.to_lowercase();
    let allowed = (name.chars().count() / 3).clamp(usize::from(name.len() > 1), 3);
    let close = candidates.into_iter().filter(|other| *other != name && other.len().abs_diff(name.len()) <= 8);
    let scored = close.map(|other| (strsim::osa_distance(&folded, &other.to_lowercase()), other));
    scored.filter(|&(distance, _)| distance <= allowed).min().map(|(_, other)| other)
}

/// A number of bytes in the form that `--max-memory` reads: `500M`, `1.5G`.
pub(crate) fn size_text(bytes: u64) -> String {
    let units = [("G", 30), ("M", 20), ("K", 10)];
    let (unit, shift) = units.into_iter().find(|&(_, shift)| bytes >> shift > 0).unwrap_or(("", 0));
    let amount = format!("{:.1}", bytes as f64 / (1u64 << shift) as f64);
    format!("{}{unit}", amount.trim_end_matches(".0"))
}

/// The system's words for an error, without its number.
pub(crate) fn io_reason(error: &std::io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_lowercase()
}
