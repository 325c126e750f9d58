//! Lists of numbers, as the language writes them and as a sentence does.

/// `0, 2, 5`.
pub(super) fn with_commas(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// `0, 2 or 5`, with this `conjunction` before the last item.
pub(super) fn in_prose(items: impl IntoIterator<Item = impl ToString>, conjunction: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match &items[..] {
        [earlier @ .., last] if !earlier.is_empty() => format!("{} {conjunction} {last}", earlier.join(", ")),
        _ => items.concat(),
    }
}

/// ` + 3` or ` - 3`, and nothing for 0.
pub(super) fn added(number: i64) -> String {
    match number {
        0 => String::new(),
        1.. => format!(" + {number}"),
        _ => format!(" - {}", number.unsigned_abs()),
    }
}

/// `3 * n`, and only `n` for a factor of 1.
pub(super) fn times(factor: i64, operand: &str) -> String {
    if factor == 1 { operand.to_owned() } else { format!("{factor} * {operand}") }
}

/// A letter for a counter, which none of the loops has as its name.
pub(super) fn free_letter(names: &[String]) -> &'static str {
    ["k", "j", "i"].into_iter().find(|letter| !names.iter().any(|name| name == letter)).unwrap_or("counter")
}
