//! Outcomes, and Smith's generalised Grundy values, which cover games with cycles.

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

impl Outcome {
    /// In their order, by which the cache numbers them.
    pub const ALL: [Outcome; 3] = [Outcome::Win, Outcome::Lose, Outcome::Draw];

    /// Its name in data.
    pub fn word(self) -> &'static str {
        match self {
            Outcome::Win => "win",
            Outcome::Lose => "lose",
            Outcome::Draw => "draw",
        }
    }

    /// What it means in a game that is still to be played.
    pub fn who_wins(self) -> &'static str {
        match self {
            Outcome::Win => "the first player wins",
            Outcome::Lose => "the second player wins",
            Outcome::Draw => "neither player can force a win, so it is a draw",
        }
    }
}

/// Who wins when there is no move.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Convention {
    /// The player who made the last one.
    Normal,
    Misere,
}

/// What a position is worth in any sum.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum GrundyValue {
    Finite(Nimber),
    /// `∞{K}`. The exits `K` are the finite values among the options, ascending.
    Infinite(Arc<[Nimber]>),
}

impl GrundyValue {
    pub fn infinite(exits: impl IntoIterator<Item = Nimber>) -> GrundyValue {
        let mut exits: Vec<Nimber> = exits.into_iter().collect();
        exits.sort_unstable();
        exits.dedup();
        GrundyValue::Infinite(exits.into())
    }

    pub fn finite(&self) -> Option<Nimber> {
        match self {
            GrundyValue::Finite(value) => Some(*value),
            GrundyValue::Infinite(_) => None,
        }
    }

    /// The player to move wins exactly if there is a move to 0. Failing that, an infinite value is a draw.
    pub fn outcome(&self) -> Outcome {
        match self {
            GrundyValue::Finite(0) => Outcome::Lose,
            GrundyValue::Finite(_) => Outcome::Win,
            GrundyValue::Infinite(exits) if exits.first() == Some(&0) => Outcome::Win,
            GrundyValue::Infinite(_) => Outcome::Draw,
        }
    }

    /// The value of the sum. No single move makes two infinite parts finite, so their sum has no exit.
    pub fn plus(&self, other: &GrundyValue) -> GrundyValue {
        match (self, other) {
            (GrundyValue::Finite(a), GrundyValue::Finite(b)) => GrundyValue::Finite(a ^ b),
            (GrundyValue::Finite(shift), GrundyValue::Infinite(exits))
            | (GrundyValue::Infinite(exits), GrundyValue::Finite(shift)) => {
                GrundyValue::infinite(exits.iter().map(|exit| exit ^ shift))
            }
            (GrundyValue::Infinite(_), GrundyValue::Infinite(_)) => GrundyValue::infinite([]),
        }
    }
}

impl fmt::Display for GrundyValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            GrundyValue::Finite(value) => write!(f, "{value}"),
            GrundyValue::Infinite(exits) => {
                write!(f, "∞{{{}}}", exits.iter().map(Nimber::to_string).collect::<Vec<_>>().join(", "))
            }
        }
    }
}
