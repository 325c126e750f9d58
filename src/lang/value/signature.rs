//! What a position knows of its game, and the games that are built in.

use std::sync::{Arc, LazyLock, OnceLock};

use super::types::Type;
use crate::base::DefId;
use crate::theory::partizan::Side;

/// A parameter of a game.
#[derive(Clone, Debug)]
pub(crate) struct Param {
    pub name: String,
    /// The type as it was declared, so it may hold `nat`.
    pub ty: Type,
}

/// What the text calls Left and Right.
pub(crate) type PlayerNames = [String; 2];

/// What is known of a game, or a function, that can lead to a clause for one player alone.
#[derive(Debug, Default)]
pub(crate) struct Partizan {
    /// Those of its own `players` clause, or else of a game that it leads to.
    pub players: Option<PlayerNames>,
    /// For a game: the impartial games that it is with Left to move and with Right to move.
    pub by_turns: Option<[DefId; 2]>,
}

/// What is needed to print and pack the positions of a game.
#[derive(Debug)]
pub(crate) struct Signature {
    pub id: DefId,
    pub name: String,
    pub params: Vec<Param>,
    /// The checker sets this once it has seen all that the definition leads to.
    pub partizan: OnceLock<Partizan>,
    /// If this is one of [`Partizan::by_turns`]: who is to move, and in which game.
    pub turn_of: Option<(Side, Arc<Signature>)>,
}

static BUILT_IN: LazyLock<[Arc<Signature>; 7]> = LazyLock::new(|| {
    let built_in = |id, name, params: &[(&str, Type)]| {
        let params = params.iter().map(|(name, ty)| Param { name: (*name).into(), ty: ty.clone() });
        Signature::new(id, name, params.collect())
    };
    let of_position = |id, name| built_in(id, name, &[("p", Type::Position)]);
    let of_value = built_in(Signature::OF_VALUE, "position", &[("v", Type::Form)]);
    [
        built_in(Signature::STAR, "star", &[("n", Type::Nat)]),
        of_position(Signature::MISERE, "misere"),
        built_in(Signature::COPIES, "*", &[("count", Type::Int), ("term", Type::Position)]),
        of_position(Signature::NEGATIVE, "-"),
        Signature { partizan: Partizan::default().into(), ..of_value },
        of_position(Signature::first(Side::Left), "left_first"),
        of_position(Signature::first(Side::Right), "right_first"),
    ]
    .map(Arc::new)
});

impl Signature {
    pub const STAR: DefId = DefId::new(0);
    pub const MISERE: DefId = DefId::new(1);
    /// `count * term` as one part.
    pub const COPIES: DefId = DefId::new(2);
    /// `-p`, for a `p` that is one partizan part.
    pub const NEGATIVE: DefId = DefId::new(3);
    /// `position(v)`.
    pub const OF_VALUE: DefId = DefId::new(4);

    /// `left_first` or `right_first`.
    pub const fn first(side: Side) -> DefId {
        DefId::new(5 + side as usize)
    }

    pub fn new(id: DefId, name: &str, params: Vec<Param>) -> Signature {
        Signature { id, name: name.into(), params, partizan: OnceLock::new(), turn_of: None }
    }

    /// The games that are built in, in the order of their ids.
    pub fn all_built_in() -> &'static [Arc<Signature>] {
        &*BUILT_IN
    }

    pub fn built_in(id: DefId) -> &'static Arc<Signature> {
        &BUILT_IN[id.index()]
    }

    /// Whether every position of this game is partizan, whatever its arguments.
    #[inline]
    pub fn is_partizan(&self) -> bool {
        self.partizan.get().is_some()
    }

    /// Who is to move, if this is `left_first` or `right_first`.
    #[inline]
    pub fn mover(&self) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| self.id == Signature::first(side))
    }

    /// The definition that the user has written for it.
    pub fn written_id(&self) -> DefId {
        self.turn_of.as_ref().map_or(self.id, |(_, game)| game.id)
    }
}
