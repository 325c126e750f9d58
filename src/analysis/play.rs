//! A game in play, apart from how it is shown and how a person chooses a move.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::analyst::Analyst;
use super::endings::is_over;
use super::picture::Storyboard;
use super::progress::Basis;
use super::strategy::{Effort, best_move};
use crate::base::{Diagnostic, Metered, Platform, Result};
use crate::lang::ir::Labels;
use crate::lang::value::Position;
use crate::rules::moves::{self, Move};
use crate::rules::{Evaluates, Evaluator};
use crate::solver::{Solver, outcomes};
use crate::theory::Outcome;

/// How many moves of each part are offered.
pub(crate) const MOST_OFFERED: usize = 50_000;
/// Among how many random moves the machine looks for a mistake.
const MISTAKES_TRIED: usize = 24;
/// What it may cost to find a mistake, or the one that has lost a game: a few seconds.
const REVIEW_TICKS: u64 = 200_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Player {
    You,
    Machine,
    /// The two people of a game with no machine.
    First,
    Second,
}

impl Player {
    pub fn opponent(self) -> Player {
        match self {
            Player::You => Player::Machine,
            Player::Machine => Player::You,
            Player::First => Player::Second,
            Player::Second => Player::First,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum GameResult {
    WonBy(Player),
    Drawn,
}

/// A move that has been made.
pub(crate) struct Ply {
    pub before: Position,
    pub player: Player,
    pub played: Move,
}

/// What there is to learn from a game that is over.
pub(crate) enum Lesson {
    /// The move with this index in the history threw the result away, and `better` would have had the `missed` one.
    Mistake { index: usize, better: Move, missed: Outcome },
    /// No move of the loser, or of either player in a draw, was a mistake.
    NoMistake,
    /// The game is too large to tell.
    OutOfReach,
}

/// The moves that a player may choose from.
pub(crate) struct Offer {
    pub moves: Vec<Move>,
    /// Whether some part may have more.
    pub is_cut: bool,
}

impl Offer {
    /// With up to the `most` moves of each part.
    pub fn at(evaluator: &mut Evaluator, position: &Position, most: usize) -> Result<Offer> {
        let mut offer = Offer { moves: Vec::new(), is_cut: false };
        for (index, part) in position.parts().iter().enumerate() {
            let of_part = moves::first(evaluator, &part.clone().into(), Labels::With, most)?;
            offer.is_cut |= of_part.len() == most;
            offer.moves.extend(of_part.into_iter().map(|found| Move { part: index, ..found }));
        }
        Ok(offer)
    }
}

pub(crate) struct GameInPlay {
    pub at: Position,
    pub to_move: Player,
    pub history: Vec<Ply>,
    /// The scenes of the positions so far, as far as they have been asked for.
    storyboard: Storyboard,
    effort: Effort,
    /// In how many of a hundred turns the machine errs on purpose.
    pub mistakes: u8,
    /// How many random numbers have been drawn, after a start that differs from game to game.
    draws: u64,
}

/// Whether a player who could have had the outcome `before` has done worse to leave the opponent the outcome `after`.
fn is_mistake(before: Outcome, after: Outcome) -> bool {
    matches!((before, after), (Outcome::Win, Outcome::Win | Outcome::Draw) | (Outcome::Draw, Outcome::Win))
}

impl GameInPlay {
    /// The machine errs in so many of a hundred turns, which the clock of the `platform` picks.
    pub fn new(start: Position, first: Player, mistakes: u8, platform: &Platform) -> GameInPlay {
        let draws = platform.clock.now().subsec_nanos().into();
        let (storyboard, effort) = (Storyboard::default(), Effort::default());
        GameInPlay { at: start, to_move: first, history: vec![], storyboard, effort, mistakes, draws }
    }

    /// Makes a move for the player whose turn it is.
    pub fn make(&mut self, played: Move) {
        let after = played.after(&self.at);
        self.history.push(Ply { before: std::mem::replace(&mut self.at, after), player: self.to_move, played });
        self.to_move = self.to_move.opponent();
    }

    pub fn can_undo(&self) -> bool {
        self.history.iter().any(|ply| ply.player != Player::Machine)
    }

    /// Takes back the last move of a person, and any reply of the machine.
    pub fn undo(&mut self) {
        if let Some(last) = self.history.iter().rposition(|ply| ply.player != Player::Machine) {
            self.go_back_to(last);
        }
    }

    /// Takes back the move with this `index`, if there is one, and all that came after it.
    pub fn go_back_to(&mut self, index: usize) {
        if let Some(Ply { before, player, .. }) = self.history.drain(index..).next() {
            self.at = before;
            self.to_move = player;
            self.storyboard.scenes.truncate(index + 1);
            self.effort.go_back();
        }
    }

    /// The pictures of the game so far. The last is that of the position at hand.
    pub fn storyboard(&mut self, evaluator: &mut Evaluator) -> Result<&Storyboard> {
        if self.storyboard.scenes.is_empty() {
            self.storyboard =
                Storyboard::starting_at(evaluator, self.history.first().map_or(&self.at, |ply| &ply.before))?;
        }
        for (index, ply) in self.history.iter().enumerate().skip(self.storyboard.scenes.len() - 1) {
            self.storyboard.follow(evaluator, index, &ply.before, &ply.played)?;
        }
        Ok(&self.storyboard)
    }

    /// A random number below `bound`.
    fn random(&mut self, bound: usize) -> usize {
        self.draws = self.draws.wrapping_add(1);
        (BuildHasherDefault::<DefaultHasher>::default().hash_one(self.draws) % bound as u64) as usize
    }

    /// The machine's move, in a game that is not over.
    pub fn machine_move(&mut self, analyst: &mut Analyst) -> Result<(Move, Basis)> {
        if self.random(100) < usize::from(self.mistakes)
            && let Some(Some(mistake)) =
                analyst.if_within_reach(REVIEW_TICKS, |analyst| self.random_mistake(analyst))?
        {
            return Ok((mistake, Basis::Exact));
        }
        best_move(analyst, &self.at, &mut self.effort)?.ok_or_else(|| {
            Diagnostic::runtime("no move fits this position's value").help("a hint may be wrong: run `verify`")
        })
    }

    /// A move that throws the win or the draw away, if a few tries find one.
    fn random_mistake(&mut self, analyst: &mut Analyst) -> Result<Option<Move>> {
        let before = outcomes::outcome(&mut analyst.solver, &self.at)?;
        if before == Outcome::Lose {
            return Ok(None);
        }
        let mut untried = Offer::at(analyst.evaluator(), &self.at, MOST_OFFERED)?.moves;
        for _ in 0..MISTAKES_TRIED.min(untried.len()) {
            let tried = untried.swap_remove(self.random(untried.len()));
            if is_mistake(before, outcomes::outcome(&mut analyst.solver, &tried.after(&self.at))?) {
                return Ok(Some(tried));
            }
        }
        Ok(None)
    }

    /// `None` while the game goes on.
    pub fn result(&self, solver: &mut Solver) -> Result<Option<GameResult>> {
        if !is_over(solver, &self.at)? {
            return Ok(None);
        }
        Ok(Some(match outcomes::outcome(solver, &self.at)? {
            Outcome::Draw => GameResult::Drawn,
            Outcome::Win => GameResult::WonBy(self.to_move),
            Outcome::Lose => GameResult::WonBy(self.to_move.opponent()),
        }))
    }

    /// The index of the move that the `lesson` is about, if a person has made it.
    pub fn own_mistake(&self, lesson: &Lesson) -> Option<usize> {
        match *lesson {
            Lesson::Mistake { index, .. } if self.history[index].player != Player::Machine => Some(index),
            _ => None,
        }
    }

    /// The last mistake of the loser, or of either player in a draw, in a game that has ended with this `result`.
    pub fn lesson(&self, analyst: &mut Analyst, result: GameResult) -> Result<Lesson> {
        let review = |analyst: &mut Analyst| {
            // From the end back, since the later positions are the smaller.
            let mut after = outcomes::outcome(&mut analyst.solver, &self.at)?;
            for (index, ply) in self.history.iter().enumerate().rev() {
                let before = outcomes::outcome(&mut analyst.solver, &ply.before)?;
                let cost_the_result = match result {
                    GameResult::WonBy(winner) => ply.player != winner,
                    GameResult::Drawn => before == Outcome::Win,
                };
                if cost_the_result && is_mistake(before, after) {
                    let better = best_move(analyst, &ply.before, &mut Effort::default())?;
                    return Ok(better.map_or(Lesson::OutOfReach, |(better, _)| Lesson::Mistake {
                        index,
                        better,
                        missed: before,
                    }));
                }
                after = before;
            }
            Ok(Lesson::NoMistake)
        };
        Ok(analyst.if_within_reach(REVIEW_TICKS, review)?.unwrap_or(Lesson::OutOfReach))
    }
}
