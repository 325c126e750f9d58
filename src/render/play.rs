//! What is said about a game in play: who has moved, who has won, and the lesson.

use super::moves::{MoveText, mover_name};
use super::naming::Naming;
use crate::analysis::play::{GameInPlay, GameResult, Lesson, Player, Ply};
use crate::lang::value::Position;
use crate::theory::Outcome;

pub(crate) fn name(player: Player) -> &'static str {
    match player {
        Player::You => "You",
        Player::Machine => "Machine",
        Player::First => "Player 1",
        Player::Second => "Player 2",
    }
}

/// The `player` within a sentence.
fn object(player: Player) -> &'static str {
    match player {
        Player::You => "you",
        Player::Machine => "the machine",
        Player::First => "player 1",
        Player::Second => "player 2",
    }
}

fn ordinal(number: usize) -> String {
    let suffix = match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{number}{suffix}")
}

pub(crate) fn position(position: &Position) -> String {
    let turn = mover_name(position, 0).map_or(String::new(), |mover| format!("{mover} to move in "));
    turn + &without_turn(position)
}

pub(crate) fn without_turn(position: &Position) -> String {
    Naming::of(position).position(position)
}

/// A line that says which side moves first from `start`, if the game has sides.
pub(crate) fn first_side(start: &Position) -> String {
    let Some(((first, _), name)) = start.turn_in_play().zip(mover_name(start, 0)) else { return String::new() };
    format!("Whoever moves first is {name}. With `{}_first(…)` the other side begins.\n", first.opponent().word())
}

pub(crate) fn result(result: GameResult) -> String {
    match result {
        GameResult::WonBy(Player::You) => "You win.".to_owned(),
        GameResult::WonBy(Player::Machine) => "The machine wins.".to_owned(),
        GameResult::WonBy(person) => format!("{} wins.", name(person)),
        GameResult::Drawn => "It is a draw.".to_owned(),
    }
}

/// The lines of the `lesson` of a `game` that has ended with this `result`. There are none if there is nothing to say.
pub(crate) fn lesson(game: &GameInPlay, result: GameResult, lesson: &Lesson) -> String {
    match (lesson, result) {
        (Lesson::Mistake { index, better, missed }, _) => {
            let Ply { before, player, played } = &game.history[*index];
            let [played, better] = [played, better].map(|one| MoveText::new(before, one).on_one_line());
            let cost = if result == GameResult::Drawn { "gave the win away" } else { "lost the game" };
            let gain = if *missed == Outcome::Win { "won" } else { "held the draw" };
            let whose = match player {
                Player::You => "Your".to_owned(),
                Player::Machine => "The machine's".to_owned(),
                Player::First | Player::Second => format!("{}'s", name(*player)),
            };
            // The players take turns, so each has made every other move.
            let which = ordinal(index / 2 + 1);
            format!(
                "{whose} {which} move {cost}, at {}:\n  {played}\nThis would have {gain}:\n  {better}\n",
                position(before)
            )
        }
        (Lesson::NoMistake, GameResult::WonBy(winner)) if winner != Player::You && !game.history.is_empty() => {
            format!("No move by {} would have won: the game was lost from the start.\n", object(winner.opponent()))
        }
        (Lesson::NoMistake, _) => String::new(),
        (Lesson::OutOfReach, _) => "The game is too large to tell which move decided it.\n".to_owned(),
    }
}
