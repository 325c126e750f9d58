//! Which moves win, and which move perfect play makes.

use super::moves::Visitor;
use super::{Engine, Move, Visit};
use crate::base::{Diagnostic, Metered, Result};
use crate::lang::value::{Part, Position};
use crate::theory::{GrundyValue, Outcome};

/// What a choice by remoteness may cost: a few tenths of a second.
pub(super) const REMOTENESS_TICKS: u64 = 30_000_000;
/// How many moves are compared when one has to be chosen.
const MOST_COMPARED: usize = 10_000;

/// What a recommendation rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Basis {
    /// The winner hurries and the loser delays.
    Exact,
    /// Remoteness was too dear, so the move is sound but need not be the quickest or the slowest.
    Sound,
    /// A `worth` gives no measure of progress, so that play ends rests on the order of the moves.
    Hint,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Listing {
    /// Every move, with no label.
    Bare,
    Labelled,
    /// Of a huge heap with a proved period, only enough moves to show every value.
    Telling,
    /// Of a game with no values, the moves whose outcome has a short proof.
    Provable,
}

pub(crate) struct Choice {
    pub moves: Vec<Move>,
    pub basis: Basis,
    /// How many moves to a lost position are left out, because they may go round a cycle for ever.
    pub idle: usize,
    /// Whether there are more than were asked for.
    pub is_cut: bool,
}

impl Engine {
    /// Visits the moves of the legal `position` that reach a lost one, in written order.
    pub(super) fn each_winning_move(
        &mut self,
        position: &Position,
        listing: Listing,
        visit: &mut Visitor,
    ) -> Result<Visit> {
        if self.outcome(position)? != Outcome::Win {
            return Ok(Visit::Next);
        }
        // A single game needs no values, which may not exist where outcomes do.
        if let [part] = position.parts() {
            return self.each_move_to(part, 0, listing, visit);
        }
        let values: Vec<GrundyValue> =
            position.parts().iter().map(|part| self.value(&part.clone().into())).collect::<Result<_>>()?;
        let total = values.iter().filter_map(GrundyValue::finite).fold(0, |total, value| total ^ value);
        let infinite = values.iter().position(|value| value.finite().is_none());
        for (index, part) in
            position.parts().iter().enumerate().filter(|(index, _)| infinite.is_none_or(|only| only == *index))
        {
            let wanted = total ^ values[index].finite().unwrap_or(0);
            if self.each_move_to(part, wanted, listing, &mut |engine, found| {
                visit(engine, Move { part: index, ..found })
            })? == Visit::Stop
            {
                return Ok(Visit::Stop);
            }
        }
        Ok(Visit::Next)
    }

    fn has_value(&mut self, position: &Position, wanted: u64, listing: Listing) -> Result<bool> {
        if listing == Listing::Provable {
            let outcome = self.if_within_reach(REMOTENESS_TICKS / 8, |engine| engine.outcome(position))?;
            return Ok(outcome == Some(Outcome::Lose));
        }
        Ok(if wanted == 0 {
            self.outcome(position)? == Outcome::Lose
        } else {
            self.value(position)?.finite() == Some(wanted)
        })
    }

    /// Visits the moves of `part` whose targets have the value `wanted`.
    fn each_move_to(&mut self, part: &Part, wanted: u64, listing: Listing, visit: &mut Visitor) -> Result<Visit> {
        let labelled = listing != Listing::Bare;
        if let Some(size) = part.star_size() {
            return if wanted < size as u64 {
                visit(self, Move::from_star(size, size - wanted as i64, labelled))
            } else {
                Ok(Visit::Next)
            };
        }
        if listing == Listing::Telling
            && let Some(heap) = self.huge_heap(part)?
        {
            return self.each_huge_move_to(part, &heap, wanted, visit);
        }
        let mut wins = |engine: &mut Engine, found: Move| {
            if engine.has_value(&found.left, wanted, listing)? { visit(engine, found) } else { Ok(Visit::Next) }
        };
        self.each_move(&part.clone().into(), labelled, &mut wins)
    }

    fn first_winning_moves(&mut self, position: &Position, listing: Listing, most: usize) -> Result<Vec<Move>> {
        let mut moves = Vec::new();
        self.each_winning_move(position, listing, &mut |_, found| {
            moves.push(found);
            Ok(if moves.len() < most { Visit::Next } else { Visit::Stop })
        })?;
        Ok(moves)
    }

    /// With or without progress.
    pub fn all_winning_moves(&mut self, position: &Position) -> Result<Vec<Move>> {
        let moves = self.first_winning_moves(position, Listing::Labelled, crate::base::limits::VALUE_ITEMS + 1)?;
        self.budget.reserve_items(moves.len() as u128, 0).map(|_| moves)
    }

    /// Up to `most` winning moves, any of which may be played again and again and the game still ends.
    pub fn strategy(&mut self, position: &Position, most: usize) -> Result<Choice> {
        let has_value = self.value_or_outcome(position)?.is_ok();
        let mut moves =
            self.first_winning_moves(position, if has_value { Listing::Telling } else { Listing::Provable }, most + 1)?;
        let mut is_cut = moves.len() > most || !has_value;
        for found in &moves {
            is_cut = is_cut || self.repeats_with_the_period(position, found)?;
        }
        if has_value && moves.is_empty() && self.outcome(position)? == Outcome::Win {
            let message = format!(
                "the hints say that {} is won, but none of its moves wins, so one of them is wrong",
                position.brief()
            );
            return Err(Diagnostic::runtime(message).help("`verify` finds it, and `--no-hints` answers without it"));
        }
        let is_whole = moves.len() <= most;
        moves.truncate(most);
        let mut count = moves.len();
        // Ranks come with values. Where those are out of reach, only remoteness shows progress.
        let basis = if !has_value && moves.len() < 2 {
            Basis::Exact
        } else if !has_value {
            let own = self.remoteness(position)?;
            let lowers: Vec<bool> =
                moves.iter().map(|found| Ok(self.remoteness(&found.after(position))? < own)).collect::<Result<_>>()?;
            moves = moves.into_iter().zip(lowers).filter_map(|(found, lowers)| lowers.then_some(found)).collect();
            Basis::Exact
        } else if self.rests_on_worth(position)? {
            self.put_lowering_first(position, &mut moves)?;
            Basis::Hint
        } else if self.may_cycle(position)? {
            let mut basis = self.keep_progress(position, &mut moves, is_whole)?;
            if moves.is_empty() && !is_whole {
                // The moves that make progress come later in the list.
                moves = self.first_winning_moves(position, Listing::Telling, crate::base::limits::VALUE_ITEMS)?;
                count = moves.len();
                basis = self.keep_progress(position, &mut moves, true)?;
            }
            basis
        } else {
            Basis::Exact
        };
        let idle = count - moves.len();
        moves.truncate(most);
        Ok(Choice { idle, moves, basis, is_cut })
    }

    fn put_lowering_first(&mut self, position: &Position, moves: &mut Vec<Move>) -> Result<()> {
        let mut keyed = Vec::new();
        for found in moves.drain(..) {
            let before = self.value(&position.parts()[found.part].clone().into())?.finite().unwrap_or(u64::MAX);
            keyed.push((self.value(&found.left)?.finite() > Some(before), found));
        }
        keyed.sort_by_key(|(raises, _)| *raises);
        moves.extend(keyed.into_iter().map(|(_, found)| found));
        Ok(())
    }

    /// The move of perfect play in a legal position that is not over. `effort` halves each time that remoteness
    /// proves too dear, so that a long game does not pay in full at every move.
    pub fn best_move(&mut self, position: &Position, effort: &mut u32) -> Result<Option<(Move, Basis)>> {
        let outcome = self.outcome(position)?;
        if outcome == Outcome::Draw {
            let mut drawing = None;
            self.each_move(position, true, &mut |engine, found| {
                if engine.outcome(&found.after(position))? == Outcome::Draw {
                    drawing = Some((found, Basis::Exact));
                }
                Ok(if drawing.is_some() { Visit::Stop } else { Visit::Next })
            })?;
            return Ok(drawing);
        }
        let (mut fallback, mut basis) = (None, Basis::Sound);
        if outcome == Outcome::Win {
            // With neither a cycle nor a `worth`, any winning move is sound.
            let is_free = self.value_or_outcome(position)?.is_ok()
                && !self.may_cycle(position)?
                && !self.rests_on_worth(position)?;
            let choice = self.strategy(position, if is_free { 1 } else { MOST_COMPARED })?;
            (fallback, basis) = (choice.moves.into_iter().next(), choice.basis.max(basis));
        }
        let ticks = REMOTENESS_TICKS.checked_shr(*effort).unwrap_or(0);
        let exact = if basis == Basis::Hint {
            None
        } else {
            self.if_within_reach(ticks, |engine| engine.exact_move(position, outcome))?
        };
        *effort = effort.saturating_add(exact.is_none().into());
        if let Some(found) = exact.flatten() {
            return Ok(Some((found, Basis::Exact)));
        }
        let found = if outcome == Outcome::Win { fallback } else { self.opening_moves(position, true, 1)?.pop() };
        Ok(found.map(|found| (found, basis)))
    }

    /// The first move that wins soonest, or loses latest.
    fn exact_move(&mut self, position: &Position, outcome: Outcome) -> Result<Option<Move>> {
        let (wanted, mut chosen) = (self.remoteness(position)?.saturating_sub(1), None);
        let mut choose = |engine: &mut Engine, found: Move| {
            chosen = (engine.remoteness(&found.after(position))? == wanted).then_some(found);
            Ok(if chosen.is_some() { Visit::Stop } else { Visit::Next })
        };
        match outcome {
            Outcome::Win => self.each_winning_move(position, Listing::Labelled, &mut choose)?,
            _ => self.each_move(position, true, &mut choose)?,
        };
        Ok(chosen)
    }
}
