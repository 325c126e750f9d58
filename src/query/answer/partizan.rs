//! The answers about a partizan position, which are for both players.

use crate::analysis::simplification::Fate;
use crate::lang::value::{PlayerNames, Position};
use crate::rules::Move;
use crate::rules::hints::Applied;
use crate::solver::report::MethodReport;
use crate::theory::Outcome;
use crate::theory::partizan::{Form, OutcomeClass, Side, Thermograph};

/// What is known of a partizan position.
#[derive(Clone)]
pub(crate) struct Verdict {
    /// `None` if play can go round a cycle, or only the outcomes were found.
    pub value: Option<Form>,
    /// For Left moving first, and for Right.
    pub outcomes: [Outcome; 2],
}

impl Verdict {
    pub fn winner(&self) -> Option<OutcomeClass> {
        OutcomeClass::of(self.outcomes)
    }
}

/// What the text calls Left and Right.
#[derive(Clone)]
pub(crate) struct Players(pub Option<PlayerNames>);

impl Players {
    pub fn of(position: &Position) -> Players {
        Players(position.player_names())
    }

    pub fn name(&self, side: Side) -> &str {
        self.0.as_ref().map_or(side.name(), |names| &names[side as usize])
    }

    /// Who wins, as a clause, if the two have these `outcomes` when they move first.
    pub fn who_wins(&self, outcomes: [Outcome; 2]) -> String {
        let of_one = |side: Side| {
            let first = self.name(side);
            match outcomes[side as usize] {
                Outcome::Win => format!("{first} wins moving first"),
                Outcome::Lose => format!("{first} loses moving first"),
                Outcome::Draw => format!("it is a draw if {first} moves first"),
            }
        };
        match OutcomeClass::of(outcomes) {
            Some(OutcomeClass::Left) => format!("{} wins, whoever moves first", self.name(Side::Left)),
            Some(OutcomeClass::Right) => format!("{} wins, whoever moves first", self.name(Side::Right)),
            Some(OutcomeClass::First) => Outcome::Win.who_wins().to_owned(),
            Some(OutcomeClass::Second) => Outcome::Lose.who_wins().to_owned(),
            None if outcomes == [Outcome::Draw; 2] => "it is a draw, whoever moves first".to_owned(),
            None => Side::BOTH.map(of_one).join(", and "),
        }
    }
}

/// A move, with what it leaves.
pub(crate) struct SideMove {
    pub played: Move,
    /// The value of the whole position after it, if that has been found.
    pub value: Option<Form>,
    /// The outcome for the opponent, who moves next.
    pub outcome: Outcome,
    /// For `explain`: what becomes of it in the canonical form.
    pub fate: Option<Fate>,
}

/// The moves of one player, in written order.
#[derive(Default)]
pub(crate) struct SideMoves {
    pub moves: Vec<SideMove>,
    /// The moves whose target is not a legal position.
    pub dropped: Vec<Move>,
    pub is_cut: bool,
}

/// How one player is to play, if that player moves first.
pub(crate) struct SideStrategy {
    pub winning: Vec<SideMove>,
    /// If no move wins, one that keeps the draw or plays on.
    pub resistance: Option<SideMove>,
    /// How many moves are neither proved to win nor proved not to.
    pub unsettled: usize,
    /// How many moves to a lost position make no progress, and so are left out.
    pub idle: usize,
    pub is_cut: bool,
}

/// One part of a sum.
pub(crate) struct PartValue {
    pub verdict: Verdict,
    /// `None` if it has no value.
    pub thermograph: Option<Thermograph>,
}

/// The answer to `eval`, `moves`, `strategy` or `explain`, each of which fills in what it needs.
pub(crate) struct PartizanReport {
    pub position: Position,
    /// What the user calls the position.
    pub name: Position,
    pub verdict: Verdict,
    /// Whether it has no value because play can go round a cycle.
    pub has_cycle: bool,
    pub rests_on_worth: bool,
    /// Empty for a single game.
    pub parts: Vec<PartValue>,
    pub moves: Option<[SideMoves; 2]>,
    pub strategies: Option<[SideStrategy; 2]>,
    pub reasons: Option<Reasons>,
}

/// What `explain` adds.
pub(crate) struct Reasons {
    pub thermograph: Option<Thermograph>,
    pub hints: Vec<Applied>,
    pub methods: Vec<MethodReport>,
}

impl PartizanReport {
    /// Whether a list of its moves stops before the last.
    pub fn is_cut(&self) -> bool {
        self.moves.iter().flatten().any(|own| own.is_cut) || self.strategies.iter().flatten().any(|own| own.is_cut)
    }
}

/// The answer to `thermograph`.
pub(crate) struct ThermographReport {
    /// The source text of what was asked about, unless that was the literal of a value.
    pub title: Option<String>,
    pub value: Form,
    pub thermograph: Thermograph,
    pub players: Players,
}
