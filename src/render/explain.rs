//! `explain` and `line`, in the words of a teacher.

use std::collections::BTreeSet;

use super::layout::{Cell, columns, paragraph};
use super::text::{advice, appraised_rows, basis_note, dropped_rows, move_cells, numbered_moves, value_text, verdict};
use super::{Ink, Style, printable};
use crate::base::{Budget, Result, abridge, counted};
use crate::query::{Appraisal, Appraised, Explanation, Line, LineEnd};
use crate::solver::report::{Means, MethodReport};
use crate::syntax::ast::HintKind;
use crate::theory::{GrundyValue, Nimber, Outcome, mex};

const MOST_ROWS: usize = 40;

/// `{0..5, 7, 8}`
fn set_text(values: &BTreeSet<Nimber>) -> String {
    let values: Vec<Nimber> = values.iter().copied().collect();
    let run = |run: &[Nimber]| match run {
        [first, _, _, _, .., last] => format!("{first}..{last}"),
        _ => run.iter().map(Nimber::to_string).collect::<Vec<_>>().join(", "),
    };
    format!("{{{}}}", abridge(&values.chunk_by(|a, b| a + 1 == *b).map(run).collect::<Vec<_>>().join(", "), 400))
}

fn finite(appraisal: &Appraisal) -> Option<Nimber> {
    appraisal.value.as_ref()?.finite()
}

/// Why one game has its value: the mex of its options, and on cycles the rule that says whether that counts.
fn by_mex(explanation: &Explanation, style: Style) -> String {
    let Explanation { strategy, moves, is_cut, .. } = explanation;
    let (subject, position) = (&strategy.subject, &strategy.subject.position);
    if subject.is_over {
        return paragraph(
            match subject.appraisal.outcome {
                Outcome::Lose if moves.is_empty() => "There is no move to make, and the mex of no values is 0.",
                Outcome::Draw => {
                    "The one move left is to claim the draw, which changes nothing, so it never gets a finite value."
                }
                _ => "The one move left is to claim the win, which leaves a position of value 0, and mex{0} is 1.",
            },
            style,
        );
    }
    let count = if *is_cut { format!("more than {} moves", moves.len()) } else { counted(moves.len(), "move") };
    let shown = if moves.len() > MOST_ROWS { format!("; the first {MOST_ROWS} are") } else { String::new() };
    let rows = appraised_rows(position, &moves[..moves.len().min(MOST_ROWS)], style);
    let text = format!("It has {count}{shown}, with the value of what each leaves:\n{rows}");
    if *is_cut || moves.iter().any(|found| found.appraisal.value.is_none()) {
        return text
            + &paragraph(
                "Its value is the mex of all their values: the least natural number that none of them has.",
                style,
            );
    }
    let values: BTreeSet<Nimber> = moves.iter().filter_map(|found| finite(&found.appraisal)).collect();
    let (least, set) = (mex(values.iter().copied()), set_text(&values));
    let infinite = || moves.iter().filter(|found| finite(&found.appraisal).is_none());
    let blocks = |found: &&Appraised| !matches!(&found.appraisal.value, Some(GrundyValue::Infinite(exits)) if exits.contains(&least));
    let mut reason = match infinite().next() {
        None => {
            format!("The options have the values {set}. The least natural number that is missing, the mex, is {least}.")
        }
        Some(_) => format!("The options with a finite value have {set}, whose mex is {least}."),
    };
    match (finite(&subject.appraisal), infinite().find(blocks)) {
        (Some(value), _) if value != least => {
            reason += &format!(" That is not the {value} that its hints give, so a hint is wrong: run `verify`.")
        }
        (Some(_), _) if infinite().next().is_some() => {
            reason += &format!(
                " Each infinite option has an option of value {least} itself, so a move there can be answered, and the value is {least}."
            );
        }
        (None, Some(found)) => {
            let (blocker, own) = (found.played.after(position).brief(), value_text(&subject.appraisal));
            let zero = if values.contains(&0) {
                "0 is among them, so it is a win"
            } else {
                "0 is not among them, so it is a draw"
            };
            reason += &format!(
                " But {blocker} is infinite and has no option of value {least}, so a move there could not be answered, and no finite \
                 value fits. It is written {own}, with the finite values of its options in the braces; {zero}."
            );
        }
        _ => {}
    }
    text + &paragraph(&reason, style)
}

/// Why a sum has its value: the nim-sum in columns, and how the winning move restores zero.
fn by_nim_sum(explanation: &Explanation, style: Style) -> String {
    let Explanation { strategy, parts, left, .. } = explanation;
    let position = &strategy.subject.position;
    let total = parts.iter().filter_map(finite).fold(0, |total, value| total ^ value);
    let places =
        parts.iter().filter_map(finite).map(|value| 64 - value.leading_zeros() as usize).max().unwrap_or(0).max(1);
    let binary = |value: Nimber| {
        (0..places).rev().map(|place| (value >> place & 1).to_string()).collect::<Vec<_>>().join(if places > 24 {
            ""
        } else {
            " "
        })
    };
    let row = |name: String, own: &Appraisal| {
        vec![Cell::left(name), Cell::right(value_text(own)), Cell::left(finite(own).map_or(String::new(), binary))]
    };
    let mut rows: Vec<Vec<Cell>> = position
        .parts()
        .iter()
        .zip(parts)
        .take(5 * MOST_ROWS)
        .map(|(part, own)| row(abridge(&part.brief(), 50), own))
        .collect();
    rows.extend(
        (parts.len() > rows.len())
            .then(|| vec![Cell::left(format!("and {}", counted(parts.len() - rows.len(), "more part")))]),
    );
    rows.push(vec![Cell::left(""), Cell::left(""), Cell::left("─".repeat(binary(0).len()))]);
    rows.push(
        row("nim-sum".into(), &GrundyValue::Finite(total).into())
            .into_iter()
            .map(|cell| cell.inked(Ink::Strong))
            .collect(),
    );
    let text = format!(
        "The value of a sum is the nim-sum of its parts: add in binary, with no carry.\n{}",
        columns(&rows, style)
    );
    let reason = match (parts.iter().filter(|own| finite(own).is_none()).count(), strategy.moves.first().zip(left.as_ref().and_then(finite))) {
        (0, Some((found, after))) => {
            let (played, before) = (&found.played, after ^ total);
            let label = move_cells(position, played)[1].clone();
            let how = if label.is_empty() { "A move".to_owned() } else { format!("The move \"{label}\"") };
            let raises = if after > before { " It raises the value, which a winning move may do." } else { "" };
            format!(
                "{how} in part {} turns its {before} into {after}, which is {before} xor {total}. That flips just the columns with an odd \
                 number of ones, so the nim-sum becomes 0.{raises}",
                played.part + 1
            )
        }
        (0, None) if total == 0 => "Every column has an even number of ones. A move changes the value of one part, so it leaves some column odd.".into(),
        (0, None) => String::new(),
        (1, _) => format!(
            "That leaves out the infinite part. Adding {total} to it xors each value in its braces with {total}; the sum is a win if 0 is then among them, and otherwise a draw."
        ),
        _ => "That leaves out the infinite parts. No single move makes two of them finite, so the sum is ∞{}, a draw.".into(),
    };
    text + paragraph(&reason, style).trim_start()
}

/// `general search, pruned search; machine code; 2 threads`: what has really done the work.
pub(super) fn means(means: &Means) -> String {
    let mut words = Vec::new();
    if !means.methods.is_empty() {
        words.push(means.methods.join(", "));
    }
    if let Some(back_end) = means.back_end {
        words.push(back_end.name().to_owned());
    }
    if means.threads > 1 {
        words.push(counted(means.threads, "thread"));
    }
    words.join("; ")
}

/// How one game is solved, what has done the work, and what in its rules has kept it from another method.
fn method(report: &MethodReport, style: Style) -> String {
    let mut text = format!("Method for {}: {}.", report.game, report.description);
    for refusal in report.refusals.iter().filter(|refusal| refusal.is_hindrance) {
        if report.reason_given.as_deref() != Some(&refusal.reason) {
            text += &format!(" Not {}, since {}.", refusal.method, refusal.reason);
        }
    }
    let mut text = paragraph(&printable(&text), style);
    let used = means(&report.means);
    if !used.is_empty() {
        text += &format!("  Work so far: {used}.\n");
    }
    text
}

pub(super) fn explanation(explanation: &Explanation, style: Style) -> String {
    let Explanation { strategy, parts, dropped, hints, methods, .. } = explanation;
    let why = if parts.len() > 1 { by_nim_sum(explanation, style) } else { by_mex(explanation, style) };
    let dropped = dropped_rows(&strategy.subject.position, &dropped[..dropped.len().min(MOST_ROWS)], style);
    let hint_lines = hints.iter().take(MOST_ROWS).map(|hint| {
        let relation = if hint.kind == HintKind::Worth { "is worth" } else { "is the same as" };
        format!(
            "Hint: {} {relation} {}, by {}:{}.\n",
            hint.from.brief(),
            hint.to.brief(),
            printable(&hint.span.source.name),
            hint.span.line()
        )
    });
    let method_lines = methods.iter().take(MOST_ROWS).map(|report| method(report, style));
    let sections = [
        verdict(&strategy.subject, style),
        why + &dropped,
        advice(strategy, style),
        hint_lines.chain(method_lines).collect(),
    ];
    sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n")
}

pub(super) fn player(turn: usize) -> &'static str {
    ["first", "second"][turn % 2]
}

pub(super) fn line(line: &Line, style: Style, budget: &Budget) -> Result<String> {
    let mut rows = numbered_moves(&line.subject.position, &line.moves, budget)?;
    rows.iter_mut().enumerate().for_each(|(turn, row)| row.insert(1, Cell::left(player(turn)).inked(Ink::Faint)));
    let (turn, count) = (line.moves.len(), counted(line.moves.len(), "move"));
    let end = match line.end {
        LineEnd::Over(Outcome::Lose) => format!("After {count} the {} player has lost.", player(turn)),
        LineEnd::Over(Outcome::Win) => format!("After {count} the {} player has won.", player(turn)),
        LineEnd::Over(Outcome::Draw) => format!("After {count} the game is drawn."),
        LineEnd::Repeats => "This position has come before, so play goes round for ever.".to_owned(),
        LineEnd::Cut => format!("The line is cut after {count}; the game goes on."),
    };
    Ok(format!("{}{}{end}\n{}", verdict(&line.subject, style), columns(&rows, style), basis_note(line.basis, style)))
}
