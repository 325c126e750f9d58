//! The answers about a partizan position as text: its value, each player's moves, and the reasons that a teacher gives.

use super::explain::{MOST_ROWS, hints_and_methods};
use super::layout::{
    Ink, MOST_PARTS, Style, TextCell, WIDEST_PART, columns, further_parts, paragraph, printable_players,
};
use super::moves::{BYTES_PER_MOVE, MoveText, WORTH_NOTE, dropped_rows, move_row};
use crate::analysis::simplification::Fate;
use crate::base::{Budget, Result, abridge, counted};
use crate::query::{PartizanReport, Players, Reasons, SideMove, SideMoves, SideStrategy};
use crate::theory::Outcome;
use crate::theory::partizan::{Dyadic, Form, OutcomeClass, Side, Thermograph};

/// How many characters are shown of the value that is asked for, and of any other.
const WIDEST_ANSWER: usize = 600;
const WIDEST_VALUE: usize = 60;
/// How many values are named in one sentence.
const MOST_NAMED: usize = 8;

struct Teller<'a> {
    report: &'a PartizanReport,
    players: Players,
    style: Style,
}

pub(super) fn text(report: &PartizanReport, style: Style, budget: &Budget) -> Result<String> {
    let moves = report.moves.iter().flatten().flat_map(|own| &own.moves);
    for found in moves.take(if report.reasons.is_some() { 2 * MOST_ROWS } else { usize::MAX }) {
        budget.reserve(BYTES_PER_MOVE)?;
        budget.tick(16 * found.value.as_ref().map_or(0, Form::size))?;
    }
    let teller = Teller { report, players: printable_players(&Players::of(&report.position)), style };
    let worth_note = if report.rests_on_worth { paragraph(WORTH_NOTE, style) } else { String::new() };
    Ok(match (&report.reasons, &report.moves) {
        (Some(reasons), _) => teller.explanation(reasons, &worth_note),
        (None, Some(moves)) => teller.verdict() + &teller.each_side(moves, Teller::all_moves) + &worth_note,
        (None, None) => teller.verdict() + &teller.parts() + &teller.strategies() + &worth_note,
    })
}

pub(super) fn number(number: &Dyadic, style: Style) -> String {
    style.value(&abridge(&number.to_string(), WIDEST_VALUE))
}

/// `Its mean is 3/4, and its temperature 5/4.`
pub(super) fn mean_and_temperature(Thermograph { mean, temperature, .. }: &Thermograph, style: Style) -> String {
    format!("Its mean is {}, and its temperature {}.", number(mean, style), number(temperature, style))
}

impl Teller<'_> {
    fn value(&self, value: &Form) -> String {
        self.style.value(&value.brief(WIDEST_VALUE))
    }

    fn value_cell(&self, value: Option<&Form>) -> TextCell {
        TextCell::left(value.map_or(String::new(), |value| self.value(value)))
    }

    fn each_side<T>(&self, both: &[T; 2], text: impl Fn(&Self, Side, &T) -> String) -> String {
        Side::BOTH.into_iter().zip(both).map(|(side, own)| text(self, side, own)).collect()
    }

    fn verdict(&self) -> String {
        let PartizanReport { name, verdict, has_cycle, .. } = self.report;
        let (name, who_wins) = (name.brief(), self.players.who_wins(verdict.outcomes));
        let Some(value) = &verdict.value else {
            let why = if *has_cycle {
                "Play can go round a cycle, so it has no canonical form."
            } else {
                "Only the winner was found; `eval` looks for the value too."
            };
            return format!("{name}: {who_wins}\n{why}\n");
        };
        let notation = value.brief(WIDEST_ANSWER);
        let mut text =
            format!("{name} has value {}: {who_wins}\n", self.style.paint(Ink::Strong, &self.style.value(&notation)));
        if notation.ends_with('…') {
            text +=
                &paragraph("The value is cut. `value(…)` gives all of it, and `thermograph` its outline.", self.style);
        }
        text
    }

    /// The value of each part of a sum. An explanation has their means and temperatures too.
    fn parts(&self) -> String {
        let PartizanReport { position, parts, reasons, .. } = self.report;
        let mut rows = Vec::new();
        if reasons.is_some() {
            rows.push(["", "value", "mean", "temperature"].map(|word| TextCell::left(word).inked(Ink::Faint)).into());
        }
        for (part, own) in position.parts().iter().zip(parts).take(MOST_PARTS) {
            let mut row =
                vec![TextCell::left(abridge(&part.brief(), WIDEST_PART)), self.value_cell(own.verdict.value.as_ref())];
            if own.verdict.value.is_none() {
                row[1] = TextCell::left("none, for a cycle");
            }
            if let Some(Thermograph { mean, temperature, .. }) = own.thermograph.as_ref().filter(|_| reasons.is_some())
            {
                row.extend([mean, temperature].map(|own| TextCell::left(number(own, self.style))));
            }
            rows.push(row);
        }
        rows.extend(further_parts(parts.len()));
        columns(&rows, self.style)
    }

    fn row(&self, found: &SideMove) -> Vec<TextCell> {
        let mut row = move_row(&self.report.position, &found.played);
        row.push(self.value_cell(found.value.as_ref()));
        row
    }

    fn heading(&self, side: Side, own: &SideMoves) -> String {
        let name = self.players.name(side);
        match own.moves.len() {
            0 if !own.is_cut => format!("{name} has no move.\n"),
            count if own.is_cut => format!("{name} has more than {}; the list is cut:\n", counted(count, "move")),
            count => format!("{name} has {}:\n", counted(count, "move")),
        }
    }

    fn all_moves(&self, side: Side, own: &SideMoves) -> String {
        let row = |found: &SideMove| {
            let mut row = self.row(found);
            row.push(match found.outcome {
                Outcome::Lose => TextCell::left("wins").inked(Ink::Marked),
                Outcome::Draw => TextCell::left("draws"),
                Outcome::Win => TextCell::left(""),
            });
            row
        };
        let rows: Vec<_> = own.moves.iter().map(row).collect();
        self.heading(side, own)
            + &columns(&rows, self.style)
            + &dropped_rows(&self.report.position, &own.dropped, self.style)
    }

    fn strategies(&self) -> String {
        self.report.strategies.as_ref().map_or(String::new(), |both| self.each_side(both, Teller::strategy))
    }

    fn strategy(&self, side: Side, own: &SideStrategy) -> String {
        let SideStrategy { winning, resistance, unsettled, idle, is_cut } = own;
        let lead = format!("Moving first, {}", self.players.name(side));
        let count = counted(winning.len(), "winning move");
        let heading = match (self.report.verdict.outcomes[side as usize], resistance) {
            (Outcome::Win, _) if *is_cut => format!("{lead} has at least {count}:"),
            (Outcome::Win, _) => format!("{lead} has {count}:"),
            (Outcome::Draw, Some(_)) => format!("{lead} cannot win. This move keeps the draw:"),
            (Outcome::Draw, None) => format!("{lead} can only claim the draw."),
            (Outcome::Lose, Some(_)) => format!("{lead} loses with every move. This one plays on:"),
            (Outcome::Lose, None) => format!("{lead} has no move, and has lost."),
        };
        let most = if self.report.reasons.is_some() { MOST_ROWS } else { usize::MAX };
        let rows: Vec<_> = winning.iter().chain(resistance).take(most).map(|found| self.row(found)).collect();
        let mut text = format!("{heading}\n{}", columns(&rows, self.style));
        if winning.len() > most {
            text += &format!("Those are the first {most}; `strategy` lists them all.\n");
        }
        text + &super::moves::unlisted_notes(*unsettled, *idle, self.style)
    }

    fn explanation(&self, reasons: &Reasons, worth_note: &str) -> String {
        let why = match &self.report.moves {
            Some(moves) => self.each_side(moves, Teller::options) + &self.what_is_left(moves),
            None => format!("The value of a sum is the sum of the values of its parts.\n{}", self.parts()),
        };
        let sections = [
            self.verdict(),
            why,
            self.why_the_winner(reasons.thermograph.as_ref()),
            self.strategies() + worth_note,
            hints_and_methods(&reasons.hints, &reasons.methods, self.style),
        ];
        sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n")
    }

    /// Each option of a `side`, with its value and what becomes of it.
    fn options(&self, side: Side, own: &SideMoves) -> String {
        let row = |(index, found): (usize, &SideMove)| {
            let fate = match &found.fate {
                None => TextCell::left(""),
                Some(Fate::Kept) => TextCell::left("stays").inked(Ink::Strong),
                Some(Fate::Repeats(other)) => TextCell::left(format!("as {}", other + 1)).inked(Ink::Faint),
                Some(Fate::Dominated(other)) => TextCell::left(format!("dominated by {}", other + 1)).inked(Ink::Faint),
                Some(Fate::Reverses { .. }) => TextCell::left("reverses"),
            };
            let number = TextCell::right(format!("{}.", index + 1));
            // A label says as much as the position does, in far less room.
            let label = MoveText::new(&self.report.position, &found.played).shortest();
            vec![number, TextCell::left(label), self.value_cell(found.value.as_ref()), fate]
        };
        // In a long list, the options that others are measured by matter most.
        let is_shown = |(index, found): &(usize, &SideMove)| {
            *index < MOST_ROWS / 2
                || own.moves.len() <= MOST_ROWS
                || matches!(found.fate, Some(Fate::Kept | Fate::Reverses { .. }))
        };
        let shown: Vec<(usize, &SideMove)> = own.moves.iter().enumerate().filter(is_shown).take(MOST_ROWS).collect();
        let mut text = self.heading(side, own) + &columns(&Vec::from_iter(shown.iter().copied().map(row)), self.style);
        if shown.len() < own.moves.len() {
            text += &format!("Not shown: {}.\n", counted(own.moves.len() - shown.len(), "more option"));
        }
        for (index, found) in shown {
            if let Some(Fate::Reverses { reply, replacements }) = &found.fate {
                text += &paragraph(&self.reversal(side, index + 1, reply, replacements), self.style);
            }
        }
        text + &dropped_rows(&self.report.position, &own.dropped[..own.dropped.len().min(MOST_ROWS)], self.style)
    }

    fn reversal(&self, side: Side, number: usize, reply: &Form, replacements: &[Form]) -> String {
        let (mover, opponent) = (self.players.name(side), self.players.name(side.opponent()));
        let mut named: Vec<String> = replacements.iter().take(MOST_NAMED).map(|own| self.value(own)).collect();
        if replacements.len() > MOST_NAMED {
            named.push("…".to_owned());
        }
        let outcome = match &named[..] {
            [] => format!("{mover} has no move from there, so the option goes"),
            _ => format!("So it gives way to where {mover} can go from there: {}", named.join(", ")),
        };
        format!(
            "Option {number} reverses: {opponent} answers with a move to {}, which is at least as good for {opponent} as \
             the game was. {outcome}.",
            self.value(reply)
        )
    }

    /// How the canonical form follows from the fates of the options.
    fn what_is_left(&self, moves: &[SideMoves; 2]) -> String {
        let Some(value) = &self.report.verdict.value else { return String::new() };
        let fates = || moves.iter().flat_map(|own| &own.moves).filter_map(|found| found.fate.as_ref());
        let mut sentences = Vec::new();
        if fates().any(|fate| matches!(fate, Fate::Dominated(_))) {
            sentences.push(
                "An option is dominated if its player has another that is at least as good in every sum.".to_owned(),
            );
        }
        sentences.push(match value.as_number() {
            _ if moves.iter().all(|own| own.moves.is_empty() && !own.is_cut) => {
                format!("With no move for either player, the value is {}.", self.value(value))
            }
            Some(_) => format!(
                "A number fits between the options: none of {}'s is at least {2}, and none of {}'s is at most {2}. It is \
                 the simplest that does, so it is the value.",
                self.players.name(Side::Left),
                self.players.name(Side::Right),
                self.value(value),
            ),
            None => format!("What is left, with nothing dominated or reversible, is the canonical form {}.", self.value(value)),
        });
        paragraph(&sentences.join(" "), self.style)
    }

    fn why_the_winner(&self, thermograph: Option<&Thermograph>) -> String {
        let verdict = &self.report.verdict;
        let (Some(value), Some(winner), Some(thermograph)) = (&verdict.value, verdict.winner(), thermograph) else {
            return String::new();
        };
        let relation = match winner {
            OutcomeClass::Left => "greater than 0",
            OutcomeClass::Right => "less than 0",
            OutcomeClass::First => "confused with 0, neither greater nor less nor equal",
            OutcomeClass::Second => "0",
        };
        let mut text = format!("The value is {relation}, so {}.", self.players.who_wins(verdict.outcomes));
        let [left, right] = Side::BOTH.map(|side| (self.players.name(side), number(value.stop(side), self.style)));
        if thermograph.temperature > Dyadic::ZERO {
            text += &format!(
                " If both play until a number is reached, that is {} when {} begins, and {} when {} does. {}",
                left.1,
                left.0,
                right.1,
                right.0,
                mean_and_temperature(thermograph, self.style)
            );
        } else if value.as_number().is_none() {
            text += &format!(" It differs from {} by less than every positive number.", left.1);
        }
        paragraph(&text, self.style)
    }
}
