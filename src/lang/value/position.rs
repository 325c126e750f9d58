//! Positions: sums of parts, each a game with its arguments.

use std::cmp::Ordering;
use std::sync::{Arc, LazyLock};

use smallvec::SmallVec;

use super::{Type, Value};
use crate::base::{DefId, Diagnostic, Result, limits};

/// A parameter of a game.
#[derive(Clone, Debug)]
pub(crate) struct Param {
    pub name: String,
    /// The type as it was declared, so it may hold `nat`.
    pub ty: Type,
}

/// What is needed to print and pack the positions of a game.
#[derive(Debug)]
pub(crate) struct Signature {
    pub id: DefId,
    pub name: String,
    pub params: Vec<Param>,
}

/// The signature of a built-in game of one parameter.
fn built_in(id: DefId, name: &str, param: &str, ty: Type) -> Arc<Signature> {
    Arc::new(Signature { id, name: name.into(), params: vec![Param { name: param.into(), ty }] })
}

impl Signature {
    pub const STAR: DefId = DefId::new(0);
    pub const MISERE: DefId = DefId::new(1);

    pub fn star() -> &'static Arc<Signature> {
        static STAR: LazyLock<Arc<Signature>> = LazyLock::new(|| built_in(Signature::STAR, "star", "n", Type::Nat));
        &STAR
    }

    pub fn misere() -> &'static Arc<Signature> {
        static MISERE: LazyLock<Arc<Signature>> =
            LazyLock::new(|| built_in(Signature::MISERE, "misere", "p", Type::Position));
        &MISERE
    }
}

/// One term of a sum: a game with its arguments, such as `nim(1, 2)`.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub game: Arc<Signature>,
    pub args: SmallVec<[Value; 2]>,
    /// How deep positions lie inside the arguments. Bounding it bounds every walk over a position.
    depth: u32,
}

impl Part {
    /// Fails if positions lie too deep inside the arguments.
    pub fn new(game: &Arc<Signature>, args: impl IntoIterator<Item = Value>) -> Result<Part> {
        let args: SmallVec<[Value; 2]> = args.into_iter().collect();
        let depth = game.params.iter().zip(&args).map(|(param, arg)| nesting(arg, &param.ty)).max().unwrap_or(0);
        if depth as usize > limits::REENTRY {
            let message = format!("limit reached: positions lie more than {} deep inside one another", limits::REENTRY);
            return Err(Diagnostic::limit(message).note(format!("the outermost is a position of `{}`", game.name)));
        }
        Ok(Part { game: game.clone(), args, depth })
    }

    pub fn star(size: i64) -> Part {
        Part { game: Signature::star().clone(), args: smallvec::smallvec![Value::Int(size)], depth: 0 }
    }

    pub fn misere(inner: Position) -> Result<Part> {
        Part::new(Signature::misere(), [Value::Position(inner)])
    }

    /// The size of the heap, if this is `star(n)`.
    pub fn star_size(&self) -> Option<i64> {
        (self.game.id == Signature::STAR).then(|| self.args[0].int())
    }

    /// The position inside, if this is `misere(p)`.
    pub fn misere_of(&self) -> Option<&Position> {
        (self.game.id == Signature::MISERE).then(|| self.args[0].position())
    }
}

/// How deep positions lie inside `value`, of type `ty`: 0 if it holds none.
fn nesting(value: &Value, ty: &Type) -> u32 {
    let mut deepest = 0;
    value.each_position(ty, |position| {
        deepest = deepest.max(1 + position.parts().iter().map(|part| part.depth).max().unwrap_or(0));
    });
    deepest
}

impl Ord for Part {
    fn cmp(&self, other: &Part) -> Ordering {
        self.game.id.cmp(&other.game.id).then_with(|| self.args.cmp(&other.args))
    }
}

impl PartialOrd for Part {
    fn partial_cmp(&self, other: &Part) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Part {
    fn eq(&self, other: &Part) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Part {}

/// A disjunctive sum. With no part it is `zero`. Equality is of the spelling, not of the value.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position(Arc<[Part]>);

impl Position {
    pub fn parts(&self) -> &[Part] {
        &self.0
    }

    /// This sum with the parts of `rest` in place of the part at `index`, as after a move in that part.
    pub fn replacing(&self, index: usize, rest: &Position) -> Position {
        if self.0.len() == 1 {
            return rest.clone();
        }
        self.0[..index].iter().chain(rest.parts()).chain(&self.0[index + 1..]).cloned().collect()
    }
}

impl From<Part> for Position {
    fn from(part: Part) -> Position {
        Position(Arc::new([part]))
    }
}

impl FromIterator<Part> for Position {
    fn from_iter<I: IntoIterator<Item = Part>>(parts: I) -> Position {
        Position(parts.into_iter().collect())
    }
}
