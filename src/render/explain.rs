//! The answers of `explain` and `line` as text, in the words of a teacher.

use std::collections::BTreeSet;

use super::layout::{MOST_PARTS, TextCell, WIDEST_PART, columns, further_parts, paragraph};
use super::moves::{
    MoveText, advice, appraised_rows, basis_note, dropped_rows, mover_name, numbered_moves, value_text, verdict,
};
use super::naming::Naming;
use super::scene::strip;
use super::{Ink, Style, misere, printable};
use crate::base::{Budget, Result, abridge, counted};
use crate::query::{Appraisal, Appraised, Explanation, LineEnd, LineOfPlay, MoveList, SubjectPosition};
use crate::rules::hints::Applied;
use crate::solver::report::{Means, MethodReport};
use crate::syntax::ast::HintKind;
use crate::theory::{GrundyValue, Nimber, Outcome, mex};

/// How many moves, hints and methods are listed.
pub(super) const MOST_ROWS: usize = 40;

const WIDEST_SET: usize = 400;
/// Binary numbers with more digits than this are written with no blanks between them.
const MOST_SPACED_DIGITS: u32 = 24;

/// The set as `{0..5, 7, 8}`, with each run of five or more as a range.
fn set_text(values: &BTreeSet<Nimber>) -> String {
    let values: Vec<Nimber> = values.iter().copied().collect();
    let run = |run: &[Nimber]| match run {
        [first, _, _, _, .., last] => format!("{first}..{last}"),
        _ => run.iter().map(Nimber::to_string).collect::<Vec<_>>().join(", "),
    };
    format!("{{{}}}", abridge(&values.chunk_by(|a, b| a + 1 == *b).map(run).collect::<Vec<_>>().join(", "), WIDEST_SET))
}

fn finite(appraisal: &Appraisal) -> Option<Nimber> {
    appraisal.value.as_ref()?.finite()
}

/// Why one game has its value: its options, and their mex.
fn by_mex(explanation: &Explanation, style: Style) -> String {
    let subject = &explanation.strategy.subject;
    let MoveList { moves, is_cut, .. } = &explanation.options;
    if subject.is_over {
        let reason = match subject.appraisal.outcome {
            Outcome::Lose if moves.is_empty() => "There is no move to make, and the mex of no values is 0.",
            Outcome::Draw => {
                "The one move left is to claim the draw, which changes nothing, so it never gets a finite value."
            }
            _ => "The one move left is to claim the win, which leaves a position of value 0, and mex{0} is 1.",
        };
        return paragraph(reason, style);
    }
    let count = if *is_cut { format!("more than {} moves", moves.len()) } else { counted(moves.len(), "move") };
    let shown = if moves.len() > MOST_ROWS { format!("; the first {MOST_ROWS} are") } else { String::new() };
    let rows = appraised_rows(&subject.position, &moves[..moves.len().min(MOST_ROWS)], style);
    if let Some(mover) = mover_name(&subject.position, 0) {
        let reason = "A move wins if it leaves the opponent a position that is lost. For the value of the game, and what \
                      becomes of each option, explain it without the turn.";
        return format!("{mover} has {count}{shown}:\n{rows}{}", paragraph(reason, style));
    }
    let reason = if *is_cut || moves.iter().any(|option| option.appraisal.value.is_none()) {
        "Its value is the mex of all their values: the least natural number that none of them has.".to_owned()
    } else {
        mex_reason(subject, moves)
    };
    format!("It has {count}{shown}, with the value of what each leaves:\n{rows}{}", paragraph(&reason, style))
}

/// Works out the mex of the `options`, which are all there and all have values.
///
/// In a game with cycles the mex of the finite options is the value only if every infinite option has an option of
/// that value itself. Otherwise the value is infinite.
fn mex_reason(subject: &SubjectPosition, options: &[Appraised]) -> String {
    let values: BTreeSet<Nimber> = options.iter().filter_map(|option| finite(&option.appraisal)).collect();
    let least = mex(values.iter().copied());
    let set = set_text(&values);
    let has_infinite = options.iter().any(|option| finite(&option.appraisal).is_none());
    let unanswerable = options.iter().find(
        |option| matches!(&option.appraisal.value, Some(GrundyValue::Infinite(exits)) if !exits.contains(&least)),
    );
    let mut reason = if has_infinite {
        format!("The options with a finite value have {set}, whose mex is {least}.")
    } else {
        format!("The options have the values {set}. The least natural number that is missing, the mex, is {least}.")
    };
    match (finite(&subject.appraisal), unanswerable) {
        (Some(value), _) if value != least => {
            reason += &format!(" That is not the {value} that its hints give, so a hint is wrong: run `verify`.")
        }
        (Some(_), _) if has_infinite => {
            reason += &format!(
                " Each infinite option has an option of value {least} itself, so a move there can be answered, and the \
                 value is {least}."
            );
        }
        (None, Some(option)) => {
            let target = option.played.after(&subject.position).brief();
            let value = value_text(&subject.appraisal);
            let outcome = if values.contains(&0) {
                "0 is among them, so it is a win"
            } else {
                "0 is not among them, so it is a draw"
            };
            reason += &format!(
                " But {target} is infinite and has no option of value {least}, so a move there could not be answered, \
                 and no finite value fits. It is written {value}, with the finite values of its options in the braces; \
                 {outcome}."
            );
        }
        _ => {}
    }
    reason
}

/// Why a sum has its value: the nim-sum in columns, and how the winning move restores zero.
fn by_nim_sum(explanation: &Explanation, style: Style) -> String {
    let Explanation { strategy, parts, .. } = explanation;
    let total = parts.iter().filter_map(finite).fold(0, |total, value| total ^ value);
    let greatest = parts.iter().filter_map(finite).max().unwrap_or(0);
    let places = (Nimber::BITS - greatest.leading_zeros()).max(1);
    let binary = |value: Nimber| {
        let digits: Vec<String> = (0..places).rev().map(|place| (value >> place & 1).to_string()).collect();
        digits.join(if places > MOST_SPACED_DIGITS { "" } else { " " })
    };
    let row = |name: String, appraisal: &Appraisal| {
        let digits = finite(appraisal).map_or(String::new(), binary);
        vec![TextCell::left(name), TextCell::right(value_text(appraisal)), TextCell::left(digits)]
    };

    let mut rows = Vec::new();
    let naming = Naming::of(&strategy.subject.position);
    for (index, (part, appraisal)) in strategy.subject.position.parts().iter().zip(parts).enumerate().take(MOST_PARTS) {
        let name = if naming == Naming::Heaps { naming.number(index) } else { abridge(&part.brief(), WIDEST_PART) };
        rows.push(row(name, appraisal));
    }
    rows.extend(further_parts(parts.len()));
    rows.push(vec![TextCell::left(""), TextCell::left(""), TextCell::left("─".repeat(binary(0).len()))]);
    let sum_row = row("nim-sum".into(), &GrundyValue::Finite(total).into());
    rows.push(sum_row.into_iter().map(|cell| cell.inked(Ink::Strong)).collect());
    format!(
        "The value of a sum is the nim-sum of its parts: add in binary, with no carry.\n{}{}",
        columns(&rows, style),
        paragraph(&nim_sum_reason(explanation, total), style).trim_start()
    )
}

/// What follows from the nim-sum of the finite parts, which is `total`. It may be empty.
fn nim_sum_reason(explanation: &Explanation, total: Nimber) -> String {
    let Explanation { strategy, parts, left, .. } = explanation;
    let infinite_parts = parts.iter().filter(|part| finite(part).is_none()).count();
    if infinite_parts == 1 {
        return format!(
            "That leaves out the infinite part. Adding {total} to it xors each value in its braces with {total}; the \
             sum is a win if 0 is then among them, and otherwise a draw."
        );
    }
    if infinite_parts > 1 {
        return "That leaves out the infinite parts. No single move makes two of them finite, so the sum is ∞{}, a draw."
            .to_owned();
    }
    if let Some(Appraised { played, .. }) = strategy.moves.first()
        && let Some(after) = left.as_ref().and_then(finite)
    {
        let before = after ^ total;
        let label = MoveText::new(&strategy.subject.position, played).label;
        let which = if label.is_empty() { "A move".to_owned() } else { format!("The move \"{label}\"") };
        let raises = if after > before { " It raises the value, which a winning move may do." } else { "" };
        return format!(
            "{which} in {} turns its {before} into {after}, which is {before} xor {total}. That flips just the \
             columns with an odd number of ones, so the nim-sum becomes 0.{raises}",
            Naming::of(&strategy.subject.position).number(played.part)
        );
    }
    if total == 0 {
        return "Every column has an even number of ones. A move changes the value of one part, so it leaves some \
                column odd."
            .to_owned();
    }
    String::new()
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

/// How a sentence speaks of a `method`.
fn method_name(method: &str) -> String {
    match method {
        "lines" | "windows" => format!("the method of {method}"),
        "take-and-break" | "stencil" => format!("the {method} sweep"),
        "pruned search" => format!("the {method}"),
        _ => method.to_owned(),
    }
}

/// How one game is solved, what has done the work, and what in its rules has kept it from another method.
fn method(report: &MethodReport, style: Style) -> String {
    let mut text = format!("Method for {}: {}.", report.game, report.description);
    for refusal in report.refusals.iter().filter(|refusal| refusal.is_hindrance) {
        text += &format!(" It misses {}, since {}.", method_name(refusal.method), refusal.reason);
        if let Some(rewrite) = &refusal.rewrite {
            text += &format!(" To reach that, {rewrite}.");
        }
    }
    let mut text = paragraph(&printable(&text), style);
    let used = means(&report.means);
    if !used.is_empty() {
        text += &format!("  Work so far: {used}.\n");
    }
    text
}

/// The `hints` that a position is looked up through, and how each of its games is solved.
pub(super) fn hints_and_methods(hints: &[Applied], methods: &[MethodReport], style: Style) -> String {
    let changes = |hint: &&Applied| hint.to.parts() != std::slice::from_ref(&hint.from);
    let hint_lines = hints.iter().filter(changes).take(MOST_ROWS).map(|hint| {
        let relation = match hint.kind {
            HintKind::Worth => "is worth",
            HintKind::SameAs => "is the same as",
        };
        format!(
            "Hint: {} {relation} {}, by {}:{}.\n",
            hint.from.brief(),
            hint.to.brief(),
            printable(&hint.span.source.name),
            hint.span.line()
        )
    });
    let method_lines = methods.iter().take(MOST_ROWS).map(|report| method(report, style));
    hint_lines.chain(method_lines).collect()
}

pub(super) fn explanation(explanation: &Explanation, style: Style) -> String {
    let Explanation { strategy, parts, options: MoveList { dropped, .. }, hints, methods, .. } = explanation;
    let SubjectPosition { position, is_over, .. } = &strategy.subject;
    let why = match (&explanation.misere, position.parts()) {
        (Some(reason), [only]) if !is_over && let Some(sum) = only.misere_of() => misere::reason(sum, reason, style),
        _ if parts.len() > 1 => by_nim_sum(explanation, style),
        _ => by_mex(explanation, style),
    };
    let dropped = dropped_rows(&strategy.subject.position, &dropped[..dropped.len().min(MOST_ROWS)], style);
    let sections = [
        verdict(&strategy.subject, style),
        why + &dropped,
        advice(strategy, style),
        hints_and_methods(hints, methods, style),
    ];
    sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n")
}

/// Which player makes the move with the index `turn`.
pub(super) fn player(turn: usize) -> &'static str {
    ["first", "second"][turn % 2]
}

pub(super) fn line(line: &LineOfPlay, style: Style, budget: &Budget) -> Result<String> {
    let mut rows = numbered_moves(&line.subject.position, &line.moves, budget)?;
    for (turn, row) in rows.iter_mut().enumerate() {
        row.insert(
            1,
            TextCell::left(mover_name(&line.subject.position, turn).unwrap_or(player(turn).to_owned()))
                .inked(Ink::Faint),
        );
    }
    let turn = line.moves.len();
    let count = counted(line.moves.len(), "move");
    let mover = mover_name(&line.subject.position, turn).unwrap_or(format!("the {} player", player(turn)));
    let end = match line.end {
        LineEnd::Over(Outcome::Lose) => format!("After {count} {mover} has lost."),
        LineEnd::Over(Outcome::Win) => format!("After {count} {mover} has won."),
        LineEnd::Over(Outcome::Draw) => format!("After {count} the game is drawn."),
        LineEnd::Repeats => "This position has come before, so play goes round for ever.".to_owned(),
        LineEnd::Cut => format!("The line is cut after {count}; the game goes on."),
    };
    // A format that lays the text out itself draws the positions too.
    let drawn = line.pictures().filter(|_| !style.has_tabs);
    let strip = drawn.map_or(String::new(), |storyboard| strip::as_text(storyboard, style) + "\n");
    Ok(format!(
        "{}{}{strip}{end}\n{}",
        verdict(&line.subject, style),
        columns(&rows, style),
        basis_note(line.basis, style)
    ))
}
