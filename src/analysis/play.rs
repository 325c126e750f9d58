//! A game in play against the machine, apart from how it is shown and how moves are chosen by the player.

use super::analyst::Analyst;
use super::endings::is_over;
use super::progress::Basis;
use super::strategy::{Effort, best_move};
use crate::base::{Diagnostic, Result};
use crate::lang::value::{Part, Position, Value};
use crate::rules::{Evaluator, Move, Purpose};
use crate::solver::{Solver, outcomes};
use crate::theory::Outcome;

/// A Nim heap of up to this many stones is drawn.
const MOST_STONES_DRAWN: i64 = 60;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Player {
    You,
    Machine,
}

/// A move that has been made.
pub(crate) struct Ply {
    pub before: Position,
    pub player: Player,
    pub played: Move,
}

pub(crate) struct GameInPlay {
    pub at: Position,
    pub to_move: Player,
    pub history: Vec<Ply>,
    effort: Effort,
}

impl GameInPlay {
    pub fn new(start: Position, first: Player) -> GameInPlay {
        GameInPlay { at: start, to_move: first, history: vec![], effort: Effort::default() }
    }

    /// Makes a move for the player whose turn it is.
    pub fn make(&mut self, played: Move) {
        let after = played.after(&self.at);
        self.history.push(Ply { before: std::mem::replace(&mut self.at, after), player: self.to_move, played });
        self.to_move = match self.to_move {
            Player::You => Player::Machine,
            Player::Machine => Player::You,
        };
    }

    pub fn can_undo(&self) -> bool {
        self.history.iter().any(|ply| ply.player == Player::You)
    }

    /// Takes back your last move and all that came after it.
    pub fn undo(&mut self) {
        if let Some(last) = self.history.iter().rposition(|ply| ply.player == Player::You) {
            self.at = self.history[last].before.clone();
            self.to_move = Player::You;
            self.history.truncate(last);
        }
    }

    /// The move of perfect play, in a game that is not over.
    pub fn machine_move(&mut self, analyst: &mut Analyst) -> Result<(Move, Basis)> {
        best_move(analyst, &self.at, &mut self.effort)?.ok_or_else(|| {
            Diagnostic::runtime("no move fits this position's value").help("a hint may be wrong: run `verify`")
        })
    }

    /// Your result, if the game is over.
    pub fn result(&self, solver: &mut Solver) -> Result<Option<Outcome>> {
        if !is_over(solver, &self.at)? {
            return Ok(None);
        }
        Ok(Some(match (outcomes::outcome(solver, &self.at)?, self.to_move) {
            (Outcome::Draw, _) => Outcome::Draw,
            (Outcome::Win, Player::You) | (Outcome::Lose, Player::Machine) => Outcome::Win,
            (Outcome::Lose, Player::You) | (Outcome::Win, Player::Machine) => Outcome::Lose,
        }))
    }
}

/// What the `show` clause draws for `part`, if its game has one. A small Nim heap is a row of stones.
pub(crate) fn picture(evaluator: &mut Evaluator, part: &Part) -> Result<Option<Value>> {
    if let Some(size @ 0..=MOST_STONES_DRAWN) = part.star_size() {
        return Ok(Some(Value::str("o".repeat(size as usize))));
    }
    if evaluator.program.game(part.game.id).is_none_or(|game| game.show.is_none()) {
        return Ok(None);
    }
    evaluator.consult(part, Purpose::Picture).map(Some)
}
