//! The answers of `period` and `guess` as text, with what is proved kept apart from what is only observed.

use super::layout::{paragraph, wrap};
use super::{Ink, Style, printable};
use crate::base::counted;
use crate::lang::value::{Type, Value, print};
use crate::query::{Conjecture, Guess, PeriodProof, PeriodReport, Sought};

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

fn conjecture(found: &Conjecture, guess: &Guess, style: Style) -> String {
    let (fitted, tested) = (guess.fitted, guess.cases - guess.fitted);
    let standing = if found.is_confirmed {
        format!("It was fitted on {fitted} cases and confirmed on {tested} more, which is no proof.")
    } else {
        format!("It was fitted on {fitted} cases. The other {tested} hold no losing position, so they say little.")
    };
    // Escapes would spoil the wrapping, so each line is painted by itself.
    let sentence = paragraph(&format!("Conjecture: {}.", printable(&found.words)), style);
    let mut text: String = sentence.lines().map(|line| style.paint(Ink::Strong, line) + "\n").collect();
    text += &paragraph(&format!("{standing} To test it further:"), style);
    text + &format!("  {}\n", printable(&found.check()))
}

pub(super) fn guess(guess: &Guess, style: Style) -> String {
    if guess.conjectures.is_empty() {
        let what = match guess.sought {
            Sought::Numbers => "the values",
            Sought::ValuesOrLosses => "the values, or the losing positions,",
            Sought::Losses => "the losing positions",
        };
        return format!("No small formula fits {what} of these {} cases.\n", guess.cases);
    }
    let has_no_values =
        guess.sought == Sought::ValuesOrLosses && guess.conjectures.iter().all(|found| !found.is_of_values);
    let lead =
        if has_no_values { "No small formula fits the values, but one fits the losing positions.\n" } else { "" };
    let sections: Vec<String> = guess.conjectures.iter().map(|found| conjecture(found, guess, style)).collect();
    format!("{lead}{}", sections.join("\n"))
}
