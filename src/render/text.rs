//! Answers as text for reading.

use super::layout::{TextCell, columns, printable_lines, width, wrap};
use super::moves::{advice, all_moves, numbered_moves, value_text, verdict, worth_note};
use super::{Ink, Style, diagnostic, explain, graph, misere, partizan, pattern, printable, scene, thermograph};
use crate::analysis::Verified;
use crate::analysis::verify::WrongHint;
use crate::base::cache::{Holding, Inventory};
use crate::base::{Budget, Result, counted, size_text};
use crate::lang::check::library;
use crate::lang::value::Position;
use crate::query::{Answer, Appraisal, Counterexample, GameListing, ListDifference, SubjectPosition};
use crate::rules::Move;
use crate::solver::report::TableSummary;
use crate::syntax::ast::HintKind;

/// How many parts of a sum `eval` lists.
const MOST_PARTS: usize = 200;
/// How many characters a counterexample shows of a binding or an item, and of a side of its comparison.
const WIDEST_ITEM: usize = 100;
const WIDEST_SIDE: usize = 300;
/// The width of the column in which `games` shows how each game is called.
const CALL_WIDTH: usize = 30;

/// The text of any answer but a table or a plot, which have modules of their own.
pub(crate) fn answer(answer: &Answer, style: Style, budget: &Budget) -> Result<String> {
    Ok(match answer {
        Answer::Nothing | Answer::Play(_) | Answer::Quit | Answer::Table(_) | Answer::Plot { .. } => String::new(),
        Answer::Done { summary, notices } => {
            let notices = notices.iter().map(|notice| format!("note: {notice}\n"));
            printable_lines(summary) + &printable_lines(&notices.collect::<String>())
        }
        Answer::Value { source, .. } => format!("{source}\n"),
        Answer::Eval { subject, parts } => {
            verdict(subject, style) + &part_values(subject, parts, style) + &worth_note(subject, style)
        }
        Answer::Moves { subject, list } => all_moves(subject, list, style, budget)?,
        Answer::Strategy(strategy) => verdict(&strategy.subject, style) + &advice(strategy, style),
        Answer::Solution { position, name, moves } => solution(name, position, moves.as_deref(), style, budget)?,
        Answer::Explanation(explanation) => explain::explanation(explanation, style),
        Answer::Partizan(report) => partizan::text(report, style, budget)?,
        Answer::Thermograph(report) => thermograph::text(report, style),
        Answer::Quotient(report) => misere::quotient(report, style, budget)?,
        Answer::Line(line) => explain::line(line, style, budget)?,
        Answer::Show(shown) => scene::text::latest(&shown.storyboard, ""),
        Answer::Graph(graph) => graph::dot(graph, budget)?,
        Answer::Period(report) => pattern::period(report, style),
        Answer::Guess(guess) => pattern::guess(guess, style),

        Answer::Check { cases: 0, .. } => "holds, but only because the steps give no case\n".to_owned(),
        Answer::Check { cases: 1, counterexample: None } => "holds\n".to_owned(),
        Answer::Check { cases, counterexample: None } => format!("holds in all {cases} cases\n"),
        Answer::Check { counterexample: Some(found), .. } => counterexample(found, style),
        Answer::Verify(verified) => verification(verified, style),
        Answer::Games(listed) => games(listed, style),
        Answer::Page(page) => page_text(page, style),
        Answer::Stats { tables, resident, compiled, cache } => {
            stats(tables, *resident, *compiled, style)
                + &cache.as_ref().map_or(String::new(), |own| inventory(own, style))
        }
        Answer::Settings(settings) => {
            let row = |(name, value): &(&str, String)| vec![TextCell::left(*name), TextCell::left(printable(value))];
            columns(&settings.iter().map(row).collect::<Vec<_>>(), style)
        }
    })
}

/// A page of help, with each long line wrapped under its last column, which is what follows its last two blanks.
fn page_text(page: &str, style: Style) -> String {
    let mut text = String::new();
    for line in printable_lines(page).lines() {
        // A page with `##` comments is source, which must stay as it was written.
        if width(line) > style.width
            && !page.contains("##")
            && let Some(gap) = line.rfind("  ")
        {
            let (lead, last_column) = line.split_at(gap + 2);
            text += lead;
            text += &wrap(last_column.split(' '), width(lead), style.width);
        } else {
            text += line;
        }
        text.push('\n');
    }
    text
}

/// The value of each part, if the `subject` is a sum.
fn part_values(subject: &SubjectPosition, parts: &[Appraisal], style: Style) -> String {
    if parts.len() < 2 {
        return String::new();
    }
    let mut rows = Vec::new();
    for (part, appraisal) in subject.position.parts().iter().zip(parts).take(MOST_PARTS) {
        rows.push(vec![TextCell::left(part.brief()), TextCell::right(value_text(appraisal))]);
    }
    let mut text = columns(&rows, style);
    if parts.len() > MOST_PARTS {
        text += &format!("  and {}\n", counted(parts.len() - MOST_PARTS, "more part"));
    }
    text
}

fn solution(
    name: &Position,
    start: &Position,
    moves: Option<&[Move]>,
    style: Style,
    budget: &Budget,
) -> Result<String> {
    Ok(match moves {
        None => format!("{} has no solution: no goal can be reached\n", name.brief()),
        Some([]) => format!("{} is at a goal already\n", name.brief()),
        Some(moves) => {
            let rows = numbered_moves(start, moves, budget)?;
            format!(
                "{} is solved in {}, and no fewer:\n{}",
                name.brief(),
                counted(moves.len(), "move"),
                columns(&rows, style)
            )
        }
    })
}

fn counterexample(found: &Counterexample, style: Style) -> String {
    let bindings: Vec<String> =
        found.bindings.iter().map(|(name, value)| format!("{name} = {}", value.brief(WIDEST_ITEM))).collect();
    let at = if bindings.is_empty() { String::new() } else { format!(" at {}", bindings.join(", ")) };
    let mut text = format!("{}{at}: {} is false\n", style.paint(Ink::Strong, "fails"), printable(&found.span.brief()));
    let sides = ["left", "right"].iter().zip(&found.sides);
    let rows: Vec<Vec<TextCell>> = sides
        .map(|(side, value)| vec![TextCell::left(format!("{side}:")), TextCell::left(value.brief(WIDEST_SIDE))])
        .collect();
    text += &columns(&rows, style);
    if let Some(ListDifference { index, items }) = &found.difference {
        let [left, right] =
            items.each_ref().map(|item| item.as_ref().map_or("nothing".to_owned(), |item| item.brief(WIDEST_ITEM)));
        text += &format!("  They first differ at index {index}: {left} on the left, {right} on the right.\n");
    }
    text
}

fn verification(verified: &Verified, style: Style) -> String {
    let positions = counted(verified.positions, "reachable position");
    let Some(wrong) = &verified.wrong else {
        return match verified.hints {
            0 => format!("no hint applies in the {positions}, so there is nothing to verify\n"),
            hints => format!("the hints agree with the rules: {} in {positions}\n", counted(hints, "use")),
        };
    };
    let from = wrong.hint.from.brief();
    let to = wrong.hint.to.brief();
    let (word, claim) = match wrong.hint.kind {
        HintKind::Worth => ("worth", "is not worth"),
        HintKind::SameAs => ("same as", "is not the same game as"),
    };
    let rows = [&from, &to]
        .into_iter()
        .zip(&wrong.values)
        .map(|(side, value)| vec![TextCell::left(side), TextCell::left(format!("has {value}"))]);
    let mut text = format!("a `{word}` hint is {}: {from} {claim} {to}\n", style.paint(Ink::Strong, "wrong"));
    text += &columns(&rows.collect::<Vec<_>>(), style);
    if wrong.turns_the_board {
        text += &format!("  In a partizan game {}.\n", WrongHint::TURN_ADVICE);
    } else if wrong.values[0] == wrong.values[1] && wrong.hint.kind == HintKind::SameAs {
        text += "  The values agree, but the moves or the goals do not match: this would hold as a `worth`.\n";
    }
    text + &diagnostic::excerpt(&wrong.hint.span, style)
}

/// The heading under which `games` lists those of this `file`.
fn origin(file: &str) -> String {
    if file == "input" {
        "Typed at the prompt".to_owned()
    } else if library::FILES.iter().any(|shipped| shipped.0 == file) {
        let folder = file.rsplit_once('/').map_or(file, |(folder, _)| folder);
        format!("Shipped, in {folder}")
    } else {
        format!("From {}", printable(file))
    }
}

fn games(listed: &[GameListing], style: Style) -> String {
    let mut text = String::new();
    for group in listed.chunk_by(|a, b| origin(&a.file) == origin(&b.file)) {
        text += &format!("{}\n", style.paint(Ink::Strong, &origin(&group[0].file)));
        for game in group {
            let call = printable(&game.heading);
            let about = wrap(printable(&game.about).split(' '), CALL_WIDTH + 4, style.width);
            // A call that is too long for its column gets a line to itself.
            let gap = match CALL_WIDTH.checked_sub(width(&call)) {
                Some(gap) => " ".repeat(gap),
                None => format!("\n{}", " ".repeat(CALL_WIDTH + 2)),
            };
            text += format!("  {call}{gap}  {about}").trim_end();
            text.push('\n');
        }
    }
    text
}

fn stats(tables: &[TableSummary], resident: u64, compiled: usize, style: Style) -> String {
    let row = |table: &TableSummary| {
        vec![
            TextCell::left(&table.name),
            TextCell::right(counted(table.positions, "position")),
            TextCell::right(size_text(table.bytes as u64)),
            TextCell::left(explain::means(&table.means)),
        ]
    };
    let positions = counted(tables.iter().map(|table| table.positions).sum::<usize>(), "position");
    format!(
        "{}{positions} solved; {} of memory in use; {} ran as machine code\n",
        columns(&tables.iter().map(row).collect::<Vec<_>>(), style),
        size_text(resident),
        counted(compiled, "routine")
    )
}

fn inventory(Inventory { folder, rules, restored, written }: &Inventory, style: Style) -> String {
    const MOST_RULES: usize = 20;
    let entries = |count: u64| format!("{count} {}", if count == 1 { "entry" } else { "entries" });
    let row = |rule: &Holding| {
        vec![
            TextCell::left(printable(&rule.name)),
            TextCell::right(entries(rule.entries)),
            TextCell::right(size_text(rule.bytes)),
            TextCell::right(counted(rule.files, "file")),
            TextCell::left(rule.fingerprint.to_string()),
        ]
    };
    let mut text = columns(&rules.iter().take(MOST_RULES).map(row).collect::<Vec<_>>(), style);
    if rules.len() > MOST_RULES {
        text += &format!("and {} more\n", rules.len() - MOST_RULES);
    }
    format!(
        "\n{text}the cache {} holds {} in {}; this session has read {restored} and written {written}\n",
        printable(&folder.display().to_string()),
        entries(rules.iter().map(|rule| rule.entries).sum()),
        size_text(rules.iter().map(|rule| rule.bytes).sum())
    )
}
