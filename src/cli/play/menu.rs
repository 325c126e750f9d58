//! The numbered moves of one turn: lists them page by page, and finds the one that the player means.

use crate::Session;
use crate::analysis::play::{MOST_OFFERED, Offer};
use crate::base::{Result, counted};
use crate::lang::ir::Labels;
use crate::lang::value::Position;
use crate::render::moves::MoveText;
use crate::render::{self, Style, printable};
use crate::rules::{Evaluates, Move};

/// How many moves are listed at a time.
pub(super) const PAGE: usize = 20;
/// The letters that pick one of the moves that a number may mean.
const LETTERS: &str = "abcdefghijklmnopqrstuvwxyz";

pub(super) struct Menu<'a> {
    at: &'a Position,
    /// The number of a move is its index here plus one.
    moves: Vec<Move>,
    /// Whether some part may have more moves than are offered.
    is_cut: bool,
    /// The indexes of the moves that are being listed: all of them, or those that match a search.
    listed: Vec<usize>,
    /// How many of the listed moves have been shown.
    shown: usize,
    /// Whether a person is there to be asked what a number means. From a pipe it is always the number of a move.
    is_attended: bool,
    /// What the player has just been asked.
    question: Question,
}

enum Question {
    AnyMove,
    /// For the number of one of the listed moves.
    WhichNumber,
    /// For a letter, which picks one of the moves with these indexes.
    WhichLetter(Vec<usize>),
}

/// `text` in the form in which it is compared: lower case, with no blanks.
fn folded(text: &str) -> String {
    text.to_lowercase().split_whitespace().collect()
}

/// The index that a number stands for, where the player counts from 1.
fn index_of(number: &str) -> Option<usize> {
    number.parse::<usize>().ok()?.checked_sub(1)
}

/// A move as the player has described it.
struct Wanted {
    /// The part to look in, or `None` for all.
    part: Option<usize>,
    /// The label or a bit of it, folded.
    text: String,
}

impl Wanted {
    fn allows_part(&self, index: usize) -> bool {
        self.part.is_none_or(|part| part == index)
    }

    fn is_label_of(&self, offered: &Move) -> bool {
        folded(offered.label.text()) == self.text
    }

    fn occurs_in(&self, offered: &Move) -> bool {
        folded(offered.label.text()).contains(&self.text) || folded(&offered.left.brief()).contains(&self.text)
    }
}

impl<'a> Menu<'a> {
    pub fn new(session: &mut Session, at: &'a Position, is_attended: bool) -> Result<Menu<'a>> {
        let Offer { moves, is_cut } = session.work(|analyst| Offer::at(analyst.evaluator(), at, MOST_OFFERED))?;
        Ok(Menu {
            at,
            listed: (0..moves.len()).collect(),
            moves,
            is_cut,
            shown: 0,
            is_attended,
            question: Question::AnyMove,
        })
    }

    /// The next page of the list. After its last page, the list of all the moves begins again.
    pub fn next_page(&mut self, style: Style) -> String {
        if self.shown == self.listed.len() {
            self.question = Question::AnyMove;
            self.list((0..self.moves.len()).collect());
        }
        let page = &self.listed[self.shown..self.listed.len().min(self.shown + PAGE)];
        let mut text = render::moves::menu(self.at, page.iter().map(|&index| (index + 1, &self.moves[index])), style);
        self.shown += page.len();
        let remaining = self.listed.len() - self.shown;
        if remaining > 0 {
            let over = if self.is_cut { "over " } else { "" };
            text += &format!("  and {over}{remaining} more: type `more`, or text to look for\n");
        }
        text
    }

    fn list(&mut self, indexes: Vec<usize>) {
        self.listed = indexes;
        self.shown = 0;
    }

    /// The move that `typed` names, by number or by label. If it names none, the list becomes those that it might mean.
    pub fn find(&mut self, typed: &str) -> Option<Move> {
        match std::mem::replace(&mut self.question, Question::AnyMove) {
            Question::WhichLetter(meant) => {
                if let Some((&index, _)) =
                    meant.iter().zip(LETTERS.chars()).find(|(_, letter)| folded(typed) == letter.to_string())
                {
                    return Some(self.moves[index].clone());
                }
            }
            Question::WhichNumber if index_of(typed).is_some_and(|index| self.listed.contains(&index)) => {
                return self.numbered(typed).cloned();
            }
            Question::AnyMove | Question::WhichNumber => {}
        }
        match self.meanings_of_number(typed)[..] {
            [] => {}
            [only] => return Some(self.moves[only].clone()),
            ref several if several.len() <= LETTERS.len() => {
                self.question = Question::WhichLetter(several.to_vec());
                return None;
            }
            ref many => {
                self.list(many.to_vec());
                self.question = Question::WhichNumber;
                return None;
            }
        }
        let wanted = self.read(typed);
        let mut labelled = self.with_label(&wanted);
        // Several moves with the label are as good as one if they all lead to the same position.
        if let Some(first) = labelled.first()
            && labelled.iter().all(|other| other.after(self.at) == first.after(self.at))
        {
            return labelled.pop();
        }
        let is_match = |offered: &Move| {
            wanted.allows_part(offered.place(self.at))
                && if labelled.is_empty() { wanted.occurs_in(offered) } else { wanted.is_label_of(offered) }
        };
        self.list((0..self.moves.len()).filter(|&index| is_match(&self.moves[index])).collect());
        self.question = Question::WhichNumber;
        // `3.` and `#3` can only be the number of a move, unless a label is written so.
        let marked = typed.strip_prefix('#').or(typed.strip_suffix('.')).filter(|_| labelled.is_empty());
        self.numbered(marked?).cloned()
    }

    fn numbered(&self, number: &str) -> Option<&Move> {
        self.moves.get(index_of(number)?)
    }

    /// The indexes of the moves that a bare number may mean: the move with that number, and those with it as their
    /// amount.
    fn meanings_of_number(&self, typed: &str) -> Vec<usize> {
        let numbered = index_of(typed).filter(|&index| index < self.moves.len());
        let has_amount = |index: &usize| self.moves[*index].amount() == Some(typed);
        if !self.is_attended || numbered.as_ref().is_some_and(has_amount) {
            return numbered.into_iter().collect();
        }
        numbered.into_iter().chain((0..self.moves.len()).filter(has_amount)).collect()
    }

    /// What to say after [`Menu::find`] has found no single move for `typed`.
    pub fn ask_again(&mut self, typed: &str, style: Style) -> String {
        if let Question::WhichLetter(meant) = &self.question {
            let mut text = format!("Which do you mean by `{typed}`? Type its letter.\n");
            for (&index, letter) in meant.iter().zip(LETTERS.chars()) {
                let number = index + 1;
                text += &format!(
                    "  {letter}  move {number}, {}\n",
                    MoveText::new(self.at, &self.moves[index]).on_one_line()
                );
            }
            return text + &format!("With a dot, as in `{}.`, a number is always that of a move.\n", meant[0] + 1);
        }
        if !self.listed.is_empty() {
            let matches = counted(self.listed.len(), "matching move");
            return format!("Which of {matches}? Type its number.\n{}", self.next_page(style));
        }
        let has_parts = self.moves.iter().any(|offered| offered.place(self.at) > 0);
        format!(
            "`{}` names no single move. Type a number from 1 to {}, a label{}, or `more`.\n",
            printable(typed),
            self.moves.len(),
            if has_parts { ", `PART: LABEL`" } else { "" }
        )
    }

    /// `2: take 3` and `heap 2: take 3` look in part 2 only, unless some move has all that as its label.
    fn read(&self, typed: &str) -> Wanted {
        let whole = Wanted { part: None, text: folded(typed) };
        if !self.moves.iter().any(|offered| whole.is_label_of(offered))
            && let Some((number, rest)) = typed.split_once(':')
            && let Some(part) = index_of(folded(number).trim_start_matches("heap").trim_start_matches("part"))
        {
            return Wanted { part: Some(part), text: folded(rest) };
        }
        whole
    }

    /// The moves that have exactly the `wanted` label.
    fn with_label(&self, wanted: &Wanted) -> Vec<Move> {
        let is_wanted = |offered: &&Move| wanted.allows_part(offered.place(self.at)) && wanted.is_label_of(offered);
        let mut found: Vec<Move> = self.moves.iter().filter(is_wanted).cloned().collect();
        // A nim heap may have more moves than are offered, but those can be made without being listed.
        if let Some(take) = wanted.text.strip_prefix("take").and_then(|take| take.parse::<i64>().ok())
            && take > MOST_OFFERED as i64
        {
            for (part, heap) in self.at.parts().iter().enumerate() {
                if let Some(size) = heap.star_size()
                    && size >= take
                    && wanted.allows_part(part)
                {
                    found.push(Move { part, ..Move::from_star(size, take, Labels::With) });
                }
            }
        }
        found
    }
}
