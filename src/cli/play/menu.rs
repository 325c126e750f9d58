//! The numbered moves of one turn: lists them page by page, and finds the one that the player means.

use crate::Session;
use crate::base::{Result, counted};
use crate::lang::ir::Labels;
use crate::lang::value::Position;
use crate::render::{self, Style, printable};
use crate::rules::{Evaluates, Move, moves};

/// How many moves are listed at a time.
pub(super) const PAGE: usize = 20;
/// How many moves of each part are offered.
const MOST_OFFERED: usize = 50_000;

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
    pub fn new(session: &mut Session, at: &'a Position) -> Result<Menu<'a>> {
        let mut moves = Vec::new();
        let mut is_cut = false;
        for (index, part) in at.parts().iter().enumerate() {
            let alone = Position::from(part.clone());
            let of_part =
                session.work(|analyst| moves::first(analyst.evaluator(), &alone, Labels::With, MOST_OFFERED))?;
            is_cut |= of_part.len() == MOST_OFFERED;
            moves.extend(of_part.into_iter().map(|found| Move { part: index, ..found }));
        }
        Ok(Menu { at, listed: (0..moves.len()).collect(), moves, is_cut, shown: 0 })
    }

    /// The next page of the list. After its last page, the list of all the moves begins again.
    pub fn next_page(&mut self, style: Style) -> String {
        if self.shown == self.listed.len() {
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
        if let Some(numbered) = index_of(typed).and_then(|index| self.moves.get(index)) {
            return Some(numbered.clone());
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
        None
    }

    /// What to say after [`Menu::find`] has found no single move for `typed`.
    pub fn ask_again(&mut self, typed: &str, style: Style) -> String {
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

    /// `2: take 3` looks in part 2 only, unless some move has all that as its label.
    fn read(&self, typed: &str) -> Wanted {
        let whole = Wanted { part: None, text: folded(typed) };
        if !self.moves.iter().any(|offered| whole.is_label_of(offered))
            && let Some((number, rest)) = typed.split_once(':')
            && let Some(part) = index_of(number.trim())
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
