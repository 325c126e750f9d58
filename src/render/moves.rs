//! The text that the answers about one position share: its verdict, lists of its moves, and advice on which to play.

use super::layout::{TextCell, columns, paragraph, printable_players};
use super::naming::Naming;
use super::{Ink, Style, printable};
use crate::analysis::Basis;
use crate::base::{Budget, Result, abridge, counted};
use crate::lang::value::{Part, Position};
use crate::query::{Appraisal, Appraised, MoveList, Players, Strategy, SubjectPosition, replay};
use crate::rules::Move;
use crate::theory::Outcome;

/// About what a listed move takes while it is being laid out.
pub(super) const BYTES_PER_MOVE: usize = 512;
/// How many characters are shown of a value, and of a label.
const WIDEST_VALUE: usize = 200;
const WIDEST_LABEL: usize = 200;

/// In a sum with more parts than this, a move shows only what it leaves of its own part.
const MOST_PARTS_SHOWN: usize = 16;

pub(super) const WORTH_NOTE: &str = "This rests on a `worth` hint, which `verify` tests and `--no-hints` ignores.";

/// The Grundy value, or `?` if only the outcome is known.
pub(super) fn value_text(appraisal: &Appraisal) -> String {
    appraisal.value.as_ref().map_or("?".to_owned(), |value| abridge(&value.to_string(), WIDEST_VALUE))
}

/// A move in words.
pub(crate) struct MoveText {
    /// Which part the move is made in. Empty for a single game.
    place: String,
    pub(super) label: String,
    /// The position that the move leaves, after an arrow.
    target: String,
}

impl MoveText {
    pub fn new(position: &Position, played: &Move) -> MoveText {
        let naming = Naming::of(position);
        let place = |(index, part): (usize, &Part)| naming.part(index, part) + ":";
        let places: Vec<String> = played.places(position).into_iter().map(place).collect();
        // Escapes lengthen a label, so it is cut after they are made. The cut before only saves work.
        let label = abridge(&printable(&abridge(played.label.text(), WIDEST_LABEL + 1)), WIDEST_LABEL);
        let inner = position.turn().map_or(position, |(_, inner)| inner);
        let target = if inner.parts().len() > MOST_PARTS_SHOWN {
            let left =
                if position.turn().is_some() { played.clone().without_turn(inner).left } else { played.left.clone() };
            format!("→ … + {} + …", naming.position(&left))
        } else {
            format!("→ {}", naming.position(&played.after(position)))
        };
        MoveText { place: places.join(" "), label, target }
    }

    /// Its label if it has one, and otherwise where it leads.
    pub(super) fn shortest(self) -> String {
        if self.label.is_empty() {
            self.on_one_line()
        } else {
            MoveText { target: String::new(), ..self }.on_one_line()
        }
    }

    pub fn on_one_line(self) -> String {
        let words: Vec<String> =
            [self.place, self.label, self.target].into_iter().filter(|word| !word.is_empty()).collect();
        words.join(" ")
    }
}

pub(super) fn move_row(position: &Position, played: &Move) -> Vec<TextCell> {
    let MoveText { place, label, target } = MoveText::new(position, played);
    vec![TextCell::left(place), TextCell::left(label), TextCell::left(target)]
}

fn numbered_row(number: usize, position: &Position, played: &Move) -> Vec<TextCell> {
    let mut row = vec![TextCell::right(format!("{number}."))];
    row.extend(move_row(position, played));
    row
}

/// Moves in one position, each with the number that picks it.
pub(crate) fn menu<'a>(position: &Position, moves: impl Iterator<Item = (usize, &'a Move)>, style: Style) -> String {
    let rows: Vec<_> = moves.map(|(number, played)| numbered_row(number, position, played)).collect();
    columns(&rows, style)
}

/// The `moves` that are made in turn from `start`, numbered, each with the position that it leaves.
pub(super) fn numbered_moves(start: &Position, moves: &[Move], budget: &Budget) -> Result<Vec<Vec<TextCell>>> {
    let mut rows = Vec::new();
    for (at, played) in replay(start, moves) {
        budget.tick(BYTES_PER_MOVE / 8 + at.parts().len())?;
        rows.push(numbered_row(rows.len() + 1, &at, played));
    }
    Ok(rows)
}

/// Each of the `moves` with the value that it leaves, and whether it wins or draws.
pub(super) fn appraised_rows(position: &Position, moves: &[Appraised], style: Style) -> String {
    let mut rows = Vec::new();
    for Appraised { played, appraisal } in moves {
        // The outcome is that of the opponent, who moves next.
        let result = match appraisal.outcome {
            Outcome::Lose => TextCell::left("wins").inked(Ink::Marked),
            Outcome::Draw => TextCell::left("draws"),
            Outcome::Win => TextCell::left(""),
        };
        let mut row = move_row(position, played);
        // With a turn in it, a position is no part of any sum, so its Grundy value says no more than its outcome.
        let value = if position.turn_in_play().is_some() { String::new() } else { value_text(appraisal) };
        row.extend([TextCell::right(value), result]);
        rows.push(row);
    }
    columns(&rows, style)
}

/// Each of the `dropped` moves with the reason why its target is illegal.
pub(super) fn dropped_rows(position: &Position, dropped: &[Move], style: Style) -> String {
    if dropped.is_empty() {
        return String::new();
    }
    let mut rows = Vec::new();
    for played in dropped {
        let mut row = move_row(position, played);
        row.push(TextCell::left(printable(played.dropped.as_deref().unwrap_or_default())).inked(Ink::Faint));
        rows.push(row);
    }
    format!("Dropped, as the target is not a legal position:\n{}", columns(&rows, style))
}

/// The answer to `moves`.
pub(super) fn all_moves(subject: &SubjectPosition, list: &MoveList, style: Style, budget: &Budget) -> Result<String> {
    let count = list.moves.len() + list.dropped.len();
    budget.reserve(BYTES_PER_MOVE * count)?;
    let mut text = verdict(subject, style);
    text += &appraised_rows(&subject.position, &list.moves, style);
    text += &dropped_rows(&subject.position, &list.dropped, style);
    if list.is_cut {
        text += &format!("The list is cut after {}.\n", counted(count, "move"));
    }
    Ok(text + &worth_note(subject, style))
}

/// The name of the player who is to move after so many `moves` from `position`, if that says whose turn it is.
pub(super) fn mover_name(position: &Position, moves: usize) -> Option<String> {
    let (first, inner) = position.turn_in_play()?;
    let mover = if moves.is_multiple_of(2) { first } else { first.opponent() };
    Some(printable_players(&Players::of(inner)).name(mover).to_owned())
}

/// The heading of every answer about one position.
pub(super) fn verdict(subject: &SubjectPosition, style: Style) -> String {
    if let Some(mover) = mover_name(&subject.position, 0) {
        let who = match (subject.appraisal.outcome, subject.is_over) {
            (Outcome::Win, false) => format!("{mover} moves first, and wins"),
            (Outcome::Lose, false) => format!("{mover} moves first, and loses"),
            (Outcome::Draw, false) => format!("{mover} moves first, and it is a draw"),
            (Outcome::Win, true) => format!("the game is over, and {mover} has won"),
            (Outcome::Lose, true) => format!("the game is over, and {mover} has lost"),
            (Outcome::Draw, true) => "the game is over, and it is a draw".to_owned(),
        };
        return format!("{}: {who}\n", subject.name.brief());
    }
    let who = match (subject.appraisal.outcome, subject.is_over) {
        (outcome, false) => outcome.who_wins(),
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

/// A warning if the value of the `subject` is right only if a `worth` hint is.
pub(super) fn worth_note(subject: &SubjectPosition, style: Style) -> String {
    if !subject.rests_on_worth {
        return String::new();
    }
    paragraph(WORTH_NOTE, style)
}

/// A warning for a choice of move that is not known to be the best.
pub(crate) fn basis_note(basis: Basis, style: Style) -> String {
    match basis {
        Basis::Exact => String::new(),
        Basis::Sound => paragraph(
            "Remoteness is too dear here, so the choice is sound, but may not \
             be the quickest win or the longest defence.",
            style,
        ),
        Basis::Hint => paragraph(
            "This rests on a `worth` hint, which gives no measure of progress. If the game has cycles, play the \
             first move that is named: that play then ends rests on the order in which the hint's author wrote the \
             moves.",
            style,
        ),
    }
}

/// What `strategy` says after its verdict.
pub(crate) fn advice(strategy: &Strategy, style: Style) -> String {
    let Strategy { subject, moves, resistance, basis, idle, unsettled, is_cut } = strategy;

    if subject.is_over {
        return String::new();
    }
    let heading = match (subject.appraisal.outcome, *basis) {
        (Outcome::Win, _) if *unsettled > 0 => format!("{} proved to win:", counted(moves.len(), "move")),
        (Outcome::Win, _) if *is_cut => format!("The list is cut after {}:", counted(moves.len(), "winning move")),
        (Outcome::Win, _) => format!("{}:", counted(moves.len(), "winning move")),
        (Outcome::Draw, _) => "No move wins. This one keeps the draw:".to_owned(),
        (Outcome::Lose, Basis::Exact) => "Every move loses. This one holds out longest:".to_owned(),
        (Outcome::Lose, _) => "Every move loses. This one plays on:".to_owned(),
    };
    let rows: Vec<Vec<TextCell>> =
        moves.iter().chain(resistance).map(|found| move_row(&subject.position, &found.played)).collect();
    let mut text = format!("{heading}\n{}", columns(&rows, style));
    text += &unlisted_notes(*unsettled, *idle, style);
    text += &basis_note(*basis, style);
    // The note on that basis names the `worth` hint already.
    if *basis != Basis::Hint {
        text += &worth_note(subject, style);
    }
    text
}

/// What a strategy says of the moves that it has left `unsettled`, and of those that are `idle`.
pub(super) fn unlisted_notes(unsettled: usize, idle: usize, style: Style) -> String {
    let mut text = String::new();
    if unsettled > 0 {
        let others = counted(unsettled, "other move");
        text += &paragraph(&format!("Unsettled: {others}, for which no proof was found either way."), style);
    }
    if idle > 0 {
        let others = counted(idle, "other move");
        text += &paragraph(
            &format!("Left out: {others} to a lost position, with which play could go round a cycle for ever."),
            style,
        );
    }
    text
}
