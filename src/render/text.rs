//! Answers as text for reading.

use super::layout::{Cell, columns, paragraph, printable_lines, width, wrap};
use super::{Ink, Style, diagnostic, explain, graph, printable};
use crate::analysis::{Basis, Verified};
use crate::base::{Budget, Result, abridge, counted, size_text};
use crate::lang::value::{Part, Position};
use crate::query::{Answer, Appraisal, Appraised, Counterexample, Listed, Strategy, Subject, replay};
use crate::rules::Move;
use crate::solver::report::TableSummary;
use crate::syntax::ast::HintKind;
use crate::theory::Outcome;

/// A sum with more parts than this is not listed part by part in full.
const MOST_PARTS: usize = 200;

/// About what a listed move takes while it is being laid out.
const BYTES_PER_MOVE: usize = 512;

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
        Answer::Moves { subject, moves, dropped, is_cut } => {
            budget.reserve(BYTES_PER_MOVE * (moves.len() + dropped.len()))?;
            all_moves(subject, moves, dropped, *is_cut, style)
        }
        Answer::Strategy(strategy) => verdict(&strategy.subject, style) + &advice(strategy, style),
        Answer::Solution { position, name, moves } => solution(name, position, moves.as_deref(), style, budget)?,
        Answer::Explanation(explanation) => explain::explanation(explanation, style),
        Answer::Line(line) => explain::line(line, style, budget)?,
        Answer::Graph(own) => graph::dot(own, budget)?,
        Answer::Period(report) => super::pattern::period(report, style),
        Answer::Guess(guess) => super::pattern::conjecture(guess, style),

        Answer::Check { cases: 0, .. } => "holds, but only because the steps give no case\n".to_owned(),
        Answer::Check { cases: 1, counterexample: None } => "holds\n".to_owned(),
        Answer::Check { cases, counterexample: None } => format!("holds in all {cases} cases\n"),
        Answer::Check { counterexample: Some(found), .. } => counterexample(found, style),
        Answer::Verify(verified) => verification(verified, style),
        Answer::Games(listed) => games(listed, style),
        Answer::Page(page) => page_text(page, style),
        Answer::Stats { tables, resident, compiled } => stats(tables, *resident, *compiled, style),
        Answer::Settings(all) => columns(
            &all.iter().map(|(name, value)| vec![Cell::left(*name), Cell::left(printable(value))]).collect::<Vec<_>>(),
            style,
        ),
    })
}

/// Wraps the long lines of a page that have two columns, under their second column.
fn page_text(page: &str, style: Style) -> String {
    let wrapped = |line: &str| match line.rfind("  ").filter(|_| width(line) > style.width && !page.contains("##")) {
        Some(gap) => {
            format!("{}{}\n", &line[..gap + 2], wrap(line[gap + 2..].split(' '), width(&line[..gap + 2]), style.width))
        }
        None => format!("{line}\n"),
    };
    printable_lines(page).lines().map(wrapped).collect()
}

pub(super) fn value_text(appraisal: &Appraisal) -> String {
    appraisal.value.as_ref().map_or("?".to_owned(), |value| abridge(&value.to_string(), 200))
}

/// The heading of every answer about one position.
pub(crate) fn verdict(subject: &Subject, style: Style) -> String {
    let who = match (subject.appraisal.outcome, subject.is_over) {
        (Outcome::Win, false) => "the first player wins",
        (Outcome::Lose, false) => "the second player wins",
        (Outcome::Draw, false) => "neither player can force a win, so it is a draw",
        (Outcome::Win, true) => "the game is over, and the player to move has won",
        (Outcome::Lose, true) => "the game is over, and the player to move has lost",
        (Outcome::Draw, true) => "the game is over, and it is a draw",
    };
    match subject.appraisal.value {
        Some(_) => format!(
            "{} has value {}: {who}\n",
            subject.name.brief(),
            style.paint(Ink::Strong, &value_text(&subject.appraisal))
        ),
        None => format!(
            "{}: {who}\nOnly the outcome was found; the value needs more positions than could be searched.\n",
            subject.name.brief()
        ),
    }
}

pub(super) fn worth_note(subject: &Subject, style: Style) -> String {
    if !subject.rests_on_worth {
        return String::new();
    }
    paragraph("This rests on a `worth` hint, which `verify` tests and `--no-hints` ignores.", style)
}

fn part_values(subject: &Subject, parts: &[Appraisal], style: Style) -> String {
    if parts.len() < 2 {
        return String::new();
    }
    let rows = subject
        .position
        .parts()
        .iter()
        .zip(parts)
        .map(|(part, own)| vec![Cell::left(part.brief()), Cell::right(value_text(own))]);
    let rest = parts
        .len()
        .checked_sub(MOST_PARTS)
        .filter(|&rest| rest > 0)
        .map(|rest| format!("  and {}\n", counted(rest, "more part")));
    columns(&rows.take(MOST_PARTS).collect::<Vec<_>>(), style) + &rest.unwrap_or_default()
}

/// Which part, the label, and the position that is left.
pub(crate) fn move_cells(position: &Position, played: &Move) -> [String; 3] {
    let place = |(index, part): (usize, &Part)| format!("part {}, {}:", index + 1, abridge(&part.brief(), 40));
    let places: Vec<String> = played.places(position).into_iter().map(place).collect();
    let is_long = position.parts().len() > 16;
    let left = if is_long { format!("… + {} + …", played.left.brief()) } else { played.after(position).brief() };
    [places.join(" "), abridge(&printable(&abridge(played.label.text(), 201)), 200), format!("→ {left}")]
}

fn move_row(position: &Position, played: &Move) -> Vec<Cell> {
    move_cells(position, played).map(Cell::left).into()
}

pub(super) fn appraised_rows(position: &Position, moves: &[Appraised], style: Style) -> String {
    let row = |Appraised { played, appraisal }: &Appraised| {
        let result = match appraisal.outcome {
            Outcome::Lose => Cell::left("wins").inked(Ink::Marked),
            Outcome::Draw => Cell::left("draws"),
            Outcome::Win => Cell::left(""),
        };
        move_row(position, played).into_iter().chain([Cell::right(value_text(appraisal)), result]).collect()
    };
    columns(&moves.iter().map(row).collect::<Vec<_>>(), style)
}

pub(super) fn dropped_rows(position: &Position, dropped: &[Move], style: Style) -> String {
    if dropped.is_empty() {
        return String::new();
    }
    let reason = |played: &Move| Cell::left(printable(played.dropped.as_deref().unwrap_or_default())).inked(Ink::Faint);
    let rows: Vec<Vec<Cell>> =
        dropped.iter().map(|played| move_row(position, played).into_iter().chain([reason(played)]).collect()).collect();
    format!("Dropped, as the target is not a legal position:\n{}", columns(&rows, style))
}

fn all_moves(subject: &Subject, moves: &[Appraised], dropped: &[Move], is_cut: bool, style: Style) -> String {
    let mut text = verdict(subject, style)
        + &appraised_rows(&subject.position, moves, style)
        + &dropped_rows(&subject.position, dropped, style);
    if is_cut {
        text += &format!("The list is cut after {}.\n", counted(moves.len() + dropped.len(), "move"));
    }
    text + &worth_note(subject, style)
}

pub(crate) fn basis_note(basis: Basis, style: Style) -> String {
    match basis {
        Basis::Exact => String::new(),
        Basis::Sound => paragraph(
            "Remoteness is too dear here, so the choice is sound, but may not be the quickest win or the longest defence.",
            style,
        ),
        Basis::Hint => paragraph(
            "This rests on a `worth` hint, which gives no measure of progress. If the game has cycles, play the first move \
             that is named: that play then ends rests on the order in which the hint's author wrote the moves.",
            style,
        ),
    }
}

/// What `strategy` says after its verdict.
pub(crate) fn advice(strategy: &Strategy, style: Style) -> String {
    let Strategy { subject, moves, resistance, basis, idle, is_cut } = strategy;
    let heading = match (subject.appraisal.outcome, *basis) {
        _ if subject.is_over => return String::new(),
        (Outcome::Win, _) if *is_cut => format!("The list is cut after {}:", counted(moves.len(), "winning move")),
        (Outcome::Win, _) => format!("{}:", counted(moves.len(), "winning move")),
        (Outcome::Draw, _) => "No move wins. This one keeps the draw:".to_owned(),
        (Outcome::Lose, Basis::Exact) => "Every move loses. This one holds out longest:".to_owned(),
        (Outcome::Lose, _) => "Every move loses. This one plays on:".to_owned(),
    };
    let rows: Vec<Vec<Cell>> =
        moves.iter().chain(resistance).map(|found| move_row(&subject.position, &found.played)).collect();
    let mut text = format!("{heading}\n{}", columns(&rows, style));
    if *idle > 0 {
        let others = counted(idle, "other move");
        text += &paragraph(
            &format!("Left out: {others} to a lost position, with which play could go round a cycle for ever."),
            style,
        );
    }
    text + &basis_note(*basis, style) + &if *basis == Basis::Hint { String::new() } else { worth_note(subject, style) }
}

/// Moves in one position, each with the number that picks it.
pub(crate) fn menu<'a>(position: &Position, moves: impl Iterator<Item = (usize, &'a Move)>, style: Style) -> String {
    let row =
        |(number, played)| [Cell::right(format!("{number}."))].into_iter().chain(move_row(position, played)).collect();
    columns(&moves.map(row).collect::<Vec<_>>(), style)
}

/// The `moves` that are made in turn from `start`, numbered, each with the position that it leaves.
pub(super) fn numbered_moves(start: &Position, moves: &[Move], budget: &Budget) -> Result<Vec<Vec<Cell>>> {
    let row = |(index, (at, played)): (usize, (Position, &Move))| {
        budget.tick(BYTES_PER_MOVE / 8 + at.parts().len())?;
        Ok([Cell::right(format!("{}.", index + 1))].into_iter().chain(move_row(&at, played)).collect())
    };
    replay(start, moves).enumerate().map(row).collect()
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
        found.bindings.iter().map(|(name, value)| format!("{name} = {}", value.brief(100))).collect();
    let at = if bindings.is_empty() { String::new() } else { format!(" at {}", bindings.join(", ")) };
    let mut text = format!("{}{at}: {} is false\n", style.paint(Ink::Strong, "fails"), printable(&found.span.brief()));
    let sides = ["left", "right"].iter().zip(&found.sides);
    let rows: Vec<Vec<Cell>> =
        sides.map(|(side, (_, value))| vec![Cell::left(format!("{side}:")), Cell::left(value.brief(300))]).collect();
    text += &columns(&rows, style);
    if let Some((index, items)) = &found.difference {
        let [left, right] =
            items.each_ref().map(|item| item.as_ref().map_or("nothing".to_owned(), |item| item.brief(100)));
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
    let (from, to) = (wrong.hint.from.brief(), wrong.hint.to.brief());
    let (word, claim) = if wrong.hint.kind == HintKind::Worth {
        ("worth", "is not worth")
    } else {
        ("same as", "is not the same game as")
    };
    let rows = [&from, &to]
        .into_iter()
        .zip(&wrong.values)
        .map(|(side, value)| vec![Cell::left(side), Cell::left(format!("has value {value}"))]);
    let mut text = format!("a `{word}` hint is {}: {from} {claim} {to}\n", style.paint(Ink::Strong, "wrong"));
    text += &columns(&rows.collect::<Vec<_>>(), style);
    if wrong.values[0] == wrong.values[1] {
        text += "  The values agree, but the moves or the goals do not match: this would hold as a `worth`.\n";
    }
    text + &diagnostic::excerpt(&wrong.hint.span, style)
}

fn games(listed: &[Listed], style: Style) -> String {
    const HEADING: usize = 30;
    let group = |game: &Listed| match game.file.as_str() {
        "input" => "Typed at the prompt".to_owned(),
        file if crate::lang::check::library::FILES.iter().any(|shipped| shipped.0 == file) => {
            format!("Shipped, in {}", file.rsplit_once('/').map_or(file, |split| split.0))
        }
        file => format!("From {}", printable(file)),
    };
    let mut text = String::new();
    for games in listed.chunk_by(|a, b| group(a) == group(b)) {
        text += &format!("{}\n", style.paint(Ink::Strong, &group(&games[0])));
        for game in games {
            let (heading, about) =
                (printable(&game.heading), wrap(printable(&game.about).split(' '), HEADING + 4, style.width));
            let gap = HEADING
                .checked_sub(width(&heading))
                .map_or(format!("\n{}", " ".repeat(HEADING + 2)), |gap| " ".repeat(gap));
            text += format!("  {heading}{gap}  {about}").trim_end();
            text.push('\n');
        }
    }
    text
}

fn stats(tables: &[TableSummary], resident: u64, compiled: usize, style: Style) -> String {
    let row = |table: &TableSummary| {
        vec![
            Cell::left(&table.name),
            Cell::right(counted(table.positions, "position")),
            Cell::right(size_text(table.bytes as u64)),
            Cell::left(explain::means(&table.means)),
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
