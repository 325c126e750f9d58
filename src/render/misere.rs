//! Misère quotients as text, and the reasons for the outcome of a misère sum.

use super::layout::{MOST_PARTS, TextCell, WIDEST_PART, columns, further_parts, paragraph, width, wrap};
use super::{Ink, Style};
use crate::base::{Budget, Result, abridge, counted};
use crate::lang::value::Position;
use crate::query::{MisereReason, NamedQuotient, QuotientReport};
use crate::theory::misere::{Genus, TameValue};

/// How many words of a list, and rows of a table, are shown. JSON has them all.
const MOST_LISTED: usize = 200;
/// The width that a table is cut to, where the text is to be set anew.
const WIDEST_ROW: usize = 100;

/// A `word` such as `ab^2`. Where the text is set anew, its exponents are raised.
fn written(word: &str, style: Style) -> String {
    const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    if !style.has_tabs {
        return word.to_owned();
    }
    let mut pieces = word.split('^');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
        text.extend(piece[..piece.len() - rest.len()].bytes().map(|digit| RAISED[usize::from(digit - b'0')]));
        text += rest;
    }
    text
}

/// `label: a, b, c`, wrapped under its first item.
fn listed(label: &str, items: impl ExactSizeIterator<Item = String>, style: Style) -> String {
    let count = items.len();
    let mut words: Vec<String> = items.take(MOST_LISTED).map(|item| item + ",").collect();
    if count > MOST_LISTED {
        words.push(format!("and {} more", count - MOST_LISTED));
    } else if let Some(last) = words.last_mut() {
        last.pop();
    } else {
        words.push("none".to_owned());
    }
    let lead = if style.has_tabs { format!("{label}: ") } else { format!("  {label}: ") };
    format!("{lead}{}\n", wrap(words, lead.len(), style.width))
}

fn presentation(quotient: &NamedQuotient, style: Style) -> String {
    let generator =
        |(name, position): &(String, Position)| format!("{name} for {}", abridge(&position.brief(), WIDEST_PART));
    listed("generators", quotient.generators.iter().map(generator), style)
        + &listed("relations", quotient.relations.iter().map(|sides| written(&sides.join(" = "), style)), style)
        + &listed("losing", quotient.losing.iter().map(|word| written(word, style)), style)
}

/// The elements of the cases in rows, each led by its first case. With a period, a row is one period long if that fits.
fn pretending(report: &QuotientReport, style: Style, budget: &Budget) -> Result<String> {
    let needed = report.period.map_or(usize::MAX, |period| period.start + 2 * period.length);
    let shown = &report.pretending[..report.pretending.len().min(needed).min(MOST_LISTED)];
    let widest = shown.iter().map(|(_, element)| width(element)).max().unwrap_or(0);
    let fitting = (style.width.min(WIDEST_ROW).saturating_sub(10) / (widest + 2)).max(1);
    let per_row = match report.period {
        _ if report.columns.len() > 1 => 1,
        Some(period) if period.length <= fitting => fitting.min(12).max(period.length) / period.length * period.length,
        _ => fitting.min(10),
    };
    let mut rows = Vec::new();
    for cases in shown.chunks(per_row) {
        let mut bindings = Vec::new();
        for (name, datum) in report.columns.iter().zip(&cases[0].0) {
            bindings.push(format!("{name} = {}", abridge(&datum.source(budget)?, WIDEST_PART)));
        }
        let elements = cases.iter().map(|(_, element)| TextCell::left(written(element, style)));
        rows.push([TextCell::left(bindings.join(", ")).inked(Ink::Faint)].into_iter().chain(elements).collect());
    }
    if shown.len() < report.pretending.len() {
        rows.push(vec![TextCell::left("…")]);
    }
    Ok(columns(&rows, style))
}

pub(super) fn quotient(report: &QuotientReport, style: Style, budget: &Budget) -> Result<String> {
    let NamedQuotient { order, losing, .. } = &report.quotient;
    let subject = if report.stop.is_some() { "the last quotient that was verified" } else { "the misère quotient" };
    let order = style.paint(Ink::Strong, &counted(*order, "element"));
    let mut text = format!("{subject} has {order}, {} of them losing\n", losing.len());
    text += &presentation(&report.quotient, style);
    match &report.pretending[..] {
        [] => {}
        [(_, element)] if report.columns.is_empty() => {
            text += &format!("The position pretends to be {}.\n", written(element, style))
        }
        _ => text += &format!("The positions pretend to be:\n{}", pretending(report, style, budget)?),
    }
    let scope = match (report.period, report.last_heap) {
        (Some(period), _) => format!(
            "The period {} from a heap of {} is proved by {}, so this holds for every sum of heaps.",
            period.length, period.start, period.theorem
        ),
        (None, Some(last)) => format!("It is verified for every sum of heaps up to {last}. No period is proved."),
        (None, None) if report.stop.is_some() => {
            format!("It is verified for every sum of the first {} that play can reach.", counted(report.games, "game"))
        }
        (None, None) => {
            format!("It is verified for every sum of the {} that play can reach.", counted(report.games, "game"))
        }
    };
    Ok(text + &paragraph(&scope, style))
}

/// A row for each of the parts of `sum` with its `cells`, and then the `total`.
fn parts_table(sum: &Position, cells: impl Iterator<Item = String>, total: [String; 2], style: Style) -> String {
    let names = sum.parts().iter().map(|part| abridge(&part.brief(), WIDEST_PART));
    let mut rows: Vec<Vec<TextCell>> = names
        .zip(cells)
        .take(MOST_PARTS)
        .map(|(name, cell)| vec![TextCell::left(name), TextCell::left(cell)])
        .collect();
    rows.extend(further_parts(sum.parts().len()));
    rows.push(total.map(|cell| TextCell::left(cell).inked(Ink::Strong)).into());
    columns(&rows, style)
}

/// Why misère play of `sum` has its outcome.
pub(super) fn reason(sum: &Position, reason: &MisereReason, style: Style) -> String {
    match reason {
        MisereReason::Tame { parts, total } => {
            let described = |value: &TameValue| {
                format!("{}, of genus {}", if value.is_fickle { "fickle" } else { "firm" }, Genus::from(*value))
            };
            let rule = if total.is_fickle {
                "Every part is fickle, as a heap of one or none is. So the player to move loses just if the nim-sum is 1"
            } else {
                "Some part is firm, as a heap of two or more is. So the player to move loses just if the nim-sum is 0"
            };
            paragraph(
                "Each part is tame, so the sum is played as misère Nim is. A genus starts with the Grundy value.",
                style,
            ) + &parts_table(sum, parts.iter().map(described), ["sum".to_owned(), described(total)], style)
                + &paragraph(&format!("{rule}, and it is {}.", total.normal), style)
        }
        MisereReason::Product { quotient, parts, product } => {
            let lead = format!(
                "Each part pretends to be one of the {} of a misère quotient, and a sum is their product.",
                counted(quotient.order, "element")
            );
            let verdict = if quotient.losing.contains(product) {
                "is losing, and no move leaves a product that is"
            } else {
                "is not losing, so the player to move wins"
            };
            let (parts, product) = (parts.iter().map(|word| written(word, style)), written(product, style));
            paragraph(&lead, style)
                + &presentation(quotient, style)
                + "\n"
                + &parts_table(sum, parts, ["product".to_owned(), product.clone()], style)
                + &paragraph(&format!("The product {product} {verdict}."), style)
        }
    }
}
