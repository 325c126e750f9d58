//! The answers of `period` and `guess` as text, with what is proved kept apart from what is only observed.

use super::layout::{paragraph, wrap};
use super::{Ink, Style, printable};
use crate::base::counted;
use crate::lang::value::{Type, Value, print};
use crate::query::{Conjecture, PeriodProof, PeriodReport};

const MOST_TERMS: usize = 80;
const MOST_EXCEPTIONS: usize = 30;

pub(super) fn period(report: &PeriodReport, style: Style) -> String {
    let PeriodReport { name, first, last, ty, .. } = report;
    let Some(found) = &report.found else {
        return paragraph(
            &format!(
                "No period shows for {name} from {first} to {last}. \
                 One counts only if it repeats, and for longer than it took to start."
            ),
            style,
        );
    };
    let gain = if found.gain == 0 { String::new() } else { format!(", gaining {} each time", found.gain) };
    let standing = match found.proof {
        Some(PeriodProof { theorem, up_to }) => {
            format!("{} by {theorem}, from the values up to {name} = {up_to}", style.paint(Ink::Strong, "proved"))
        }
        None => format!("only {}, up to {name} = {last}", style.paint(Ink::Strong, "observed")),
    };
    let listed = |label: &str, terms: &[i64], ty: &Type, is_cut: bool| {
        let mut words: Vec<String> =
            terms.iter().map(|&term| print::brief(&Value::Int(term), ty, style.width)).collect();
        if is_cut {
            words.push("…".to_owned());
        }
        let lead = format!("  {label}: ");
        format!("{lead}{}\n", wrap(words, lead.len(), style.width))
    };
    let mut text = format!("period {} from {name} = {}{gain}: {standing}\n", found.length, found.start);
    let shown = &found.cycle[..found.cycle.len().min(MOST_TERMS)];
    text += &listed("one period", shown, ty, shown.len() < found.cycle.len());
    if found.exception_count > 0 {
        let shown = &found.exceptions[..found.exceptions.len().min(MOST_EXCEPTIONS)];
        text += &listed(
            &format!("{} at", counted(found.exception_count, "exception")),
            shown,
            &Type::Int,
            shown.len() < found.exception_count,
        );
    }
    text
}

pub(super) fn conjecture(guess: &Conjecture, style: Style) -> String {
    let Some(claim) = guess.claim.as_deref().map(printable) else {
        let what = match (guess.is_of_values, guess.has_tried_values) {
            (true, _) => "the values",
            (false, true) => "the values, or the losing positions,",
            (false, false) => "the losing positions",
        };
        return format!("No small formula fits {what} of these {} cases.\n", guess.cases);
    };
    let lead = if guess.is_of_values || !guess.has_tried_values {
        ""
    } else {
        "No small formula fits the values, but one fits the losing positions.\n"
    };
    format!(
        "{lead}Conjecture: {}\nIt was fitted on {} cases and confirmed on {} more, which is no proof. \
         To test it further:\n  check {claim} {}\n",
        style.paint(Ink::Strong, &claim),
        guess.fitted,
        guess.cases - guess.fitted,
        printable(&guess.further)
    )
}
