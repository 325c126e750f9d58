//! Tells, on the error of a limit, which game was growing and where its search had got to.

use super::growth;
use crate::base::{Diagnostic, ErrorKind, counted};
use crate::graph::Component;
use crate::lang::value::Part;
use crate::rules::Rules;

/// Adds the `latest` components of a search from `root`, latest last, and how many positions of its instance were
/// `solved`. An inner search knows better, so what one has told already is kept.
#[cold]
pub(super) fn at_components(
    error: Diagnostic,
    root: Component,
    latest: &[Component],
    solved: usize,
    rules: &Rules,
) -> Diagnostic {
    if !is_untold(&error) {
        return error;
    }
    let parts: Vec<Part> = latest.iter().filter_map(|&component| rules.part(component).ok()).collect();
    let mut error = at_parts(error, &parts, solved);
    error.0.whereabouts.extend(latest.last().and_then(|&last| growth::advice(root, last, rules)));
    error
}

/// As [`at_components`], for a search over positions.
pub(super) fn at_parts(mut error: Diagnostic, latest: &[Part], solved: usize) -> Diagnostic {
    let Some(last) = latest.last().filter(|_| is_untold(&error)) else { return error };
    let solved = if solved == 0 { String::new() } else { format!(", with {} solved", counted(solved, "position")) };
    let mut examples: Vec<String> = latest.iter().map(Part::brief).collect();
    examples.dedup();
    error.0.whereabouts.push(format!(
        "`{}` was growing{solved}; the search was at {}",
        last.game.name,
        examples.join(", ")
    ));
    error
}

fn is_untold(error: &Diagnostic) -> bool {
    error.kind() == ErrorKind::Limit && error.0.whereabouts.is_empty()
}

/// `a → b → a`, for a cycle of the positions with these `names`.
pub(super) fn round_a_cycle(names: impl ExactSizeIterator<Item = String>) -> String {
    const MOST_SHOWN: usize = 8;
    let length = names.len();
    let mut shown: Vec<String> = names.take(MOST_SHOWN).collect();
    if length > MOST_SHOWN {
        shown.push("…".to_owned());
    }
    shown.push(shown[0].clone());
    shown.join(" → ") + if length == 1 { ", by a pass or by the claim of a draw" } else { "" }
}
