//! The two players, and who wins between them.

use crate::theory::Outcome;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Side; 2] = [Side::Left, Side::Right];

    #[inline(always)]
    pub fn opponent(self) -> Side {
        if self == Side::Left { Side::Right } else { Side::Left }
    }

    /// Its name in data, and in the clauses of a game.
    pub fn word(self) -> &'static str {
        if self == Side::Left { "left" } else { "right" }
    }

    pub fn name(self) -> &'static str {
        if self == Side::Left { "Left" } else { "Right" }
    }

    /// What an option generator emits, as the size of a Nim heap, to say that the options from there on are for this
    /// `owner`, or with `None` for both players. No heap has a negative size.
    pub const fn signal(owner: Option<Side>) -> i64 {
        match owner {
            None => -1,
            Some(Side::Left) => -2,
            Some(Side::Right) => -3,
        }
    }

    /// The owner that a [`Side::signal`] stands for.
    #[inline]
    pub fn of_signal(signal: i64) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| Side::signal(Some(side)) == signal)
    }
}

/// Who wins a game with no draw. The order is that of the built-in `state Winner`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OutcomeClass {
    Left,
    Right,
    First,
    Second,
}

impl OutcomeClass {
    /// The class of a game with these `outcomes` for Left and for Right moving first, unless one is a draw.
    pub fn of(outcomes: [Outcome; 2]) -> Option<OutcomeClass> {
        match outcomes {
            [Outcome::Win, Outcome::Lose] => Some(OutcomeClass::Left),
            [Outcome::Lose, Outcome::Win] => Some(OutcomeClass::Right),
            [Outcome::Win, Outcome::Win] => Some(OutcomeClass::First),
            [Outcome::Lose, Outcome::Lose] => Some(OutcomeClass::Second),
            [Outcome::Draw, _] | [_, Outcome::Draw] => None,
        }
    }

    /// Its name in data.
    pub fn word(self) -> &'static str {
        match self {
            OutcomeClass::Left => "left",
            OutcomeClass::Right => "right",
            OutcomeClass::First => "first",
            OutcomeClass::Second => "second",
        }
    }
}
