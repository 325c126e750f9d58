//! What is known of an outcome, and how that of a position follows from those of its options.

use crate::theory::Outcome;

/// The outcomes that a position is proved not to have, as bits.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Bounds(pub(super) u8);

impl Bounds {
    pub(super) const BITS: u32 = 3;
    pub(super) const UNKNOWN: Bounds = Bounds(0);
    pub(super) const NOT_LOST: Bounds = Bounds(1);
    pub(super) const NOT_WON: Bounds = Bounds(2);
    const NOT_DRAWN: Bounds = Bounds(4);
    pub(super) const WON: Bounds = Bounds::NOT_LOST.and(Bounds::NOT_DRAWN);
    pub(super) const LOST: Bounds = Bounds::NOT_WON.and(Bounds::NOT_DRAWN);
    pub(super) const DRAWN: Bounds = Bounds::NOT_LOST.and(Bounds::NOT_WON);

    #[inline(always)]
    pub(super) const fn and(self, other: Bounds) -> Bounds {
        Bounds(self.0 | other.0)
    }

    #[inline(always)]
    pub(super) fn implies(self, other: Bounds) -> bool {
        self.0 & other.0 == other.0
    }

    pub(super) fn of(outcome: Outcome) -> Bounds {
        match outcome {
            Outcome::Win => Bounds::WON,
            Outcome::Lose => Bounds::LOST,
            Outcome::Draw => Bounds::DRAWN,
        }
    }

    #[inline(always)]
    pub fn outcome(self) -> Option<Outcome> {
        match self {
            Bounds::WON => Some(Outcome::Win),
            Bounds::LOST => Some(Outcome::Lose),
            Bounds::DRAWN => Some(Outcome::Draw),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Question {
    IsWon,
    IsLost,
}

impl Question {
    /// A position is won if some option is lost, and lost if every option is won.
    #[inline(always)]
    pub fn for_options(self) -> Question {
        match self {
            Question::IsWon => Question::IsLost,
            Question::IsLost => Question::IsWon,
        }
    }

    #[inline(always)]
    pub fn is_answered_by(self, bounds: Bounds) -> bool {
        match self {
            Question::IsWon => bounds == Bounds::WON || bounds.implies(Bounds::NOT_WON),
            Question::IsLost => bounds == Bounds::LOST || bounds.implies(Bounds::NOT_LOST),
        }
    }
}

/// What the options so far say about the question that a position is asked.
#[derive(Clone, Copy)]
pub(super) struct Tally {
    pub question: Question,
    /// What some option has proved of the position.
    proved: Bounds,
    /// What holds of every option.
    of_all: Bounds,
}

impl Tally {
    #[inline(always)]
    pub fn new(question: Question) -> Tally {
        Tally { question, proved: Bounds::UNKNOWN, of_all: Bounds::WON }
    }

    /// Counts an option with these `bounds`.
    #[inline(always)]
    pub fn add(&mut self, bounds: Bounds) {
        self.of_all.0 &= bounds.0;
        if bounds.implies(Bounds::NOT_WON) {
            self.proved = self.proved.and(if bounds == Bounds::LOST { Bounds::WON } else { Bounds::NOT_LOST });
        }
    }

    /// Whether the other options no longer matter.
    #[inline(always)]
    pub fn is_cut_off(self) -> bool {
        self.question.is_answered_by(self.proved)
    }

    /// Whether an option was left with its own question unanswered. Only a cut-off can then answer this one.
    #[inline(always)]
    pub fn has_open_option(self) -> bool {
        !self.of_all.implies(if self.question == Question::IsWon { Bounds::NOT_LOST } else { Bounds::WON })
    }

    /// The bounds of the position, if it is cut off or all its options have been counted.
    #[inline(always)]
    pub fn conclusion(self) -> Bounds {
        match self.of_all {
            _ if self.is_cut_off() => self.proved,
            Bounds::WON => Bounds::LOST,
            Bounds::NOT_LOST => self.proved.and(Bounds::NOT_WON),
            _ => self.proved,
        }
    }
}
