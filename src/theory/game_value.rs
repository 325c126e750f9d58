//! Smith's generalised Grundy values, which cover games with cycles.

use std::fmt;
use std::sync::Arc;

use super::Nimber;

/// The result of perfect play, for the player to move. The order is that of the built-in `state Outcome`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Win,
    Lose,
    Draw,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum GameValue {
    Finite(Nimber),
    /// `∞{K}`. The exits `K` are the finite values among the options, ascending.
    Infinite(Arc<[Nimber]>),
}

impl GameValue {
    pub fn infinite(exits: impl IntoIterator<Item = Nimber>) -> GameValue {
        let mut exits: Vec<Nimber> = exits.into_iter().collect();
        exits.sort_unstable();
        exits.dedup();
        GameValue::Infinite(exits.into())
    }

    pub fn finite(&self) -> Option<Nimber> {
        match self {
            GameValue::Finite(value) => Some(*value),
            GameValue::Infinite(_) => None,
        }
    }

    pub fn outcome(&self) -> Outcome {
        match self {
            GameValue::Finite(0) => Outcome::Lose,
            GameValue::Finite(_) => Outcome::Win,
            GameValue::Infinite(exits) if exits.first() == Some(&0) => Outcome::Win,
            GameValue::Infinite(_) => Outcome::Draw,
        }
    }

    /// The value of the sum. No single move makes two infinite parts finite, so their sum has no exit.
    pub fn plus(&self, other: &GameValue) -> GameValue {
        match (self, other) {
            (GameValue::Finite(a), GameValue::Finite(b)) => GameValue::Finite(a ^ b),
            (GameValue::Finite(shift), GameValue::Infinite(exits))
            | (GameValue::Infinite(exits), GameValue::Finite(shift)) => {
                GameValue::infinite(exits.iter().map(|exit| exit ^ shift))
            }
            (GameValue::Infinite(_), GameValue::Infinite(_)) => GameValue::infinite([]),
        }
    }
}

impl fmt::Display for GameValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            GameValue::Finite(value) => write!(f, "{value}"),
            GameValue::Infinite(exits) => {
                write!(f, "∞{{{}}}", exits.iter().map(Nimber::to_string).collect::<Vec<_>>().join(", "))
            }
        }
    }
}
