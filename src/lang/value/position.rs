//! Positions: sums of parts, each a game with its arguments.

use std::cmp::Ordering;
use std::sync::{Arc, LazyLock};

use smallvec::SmallVec;

use super::{Type, Value};
use crate::base::{Budget, DefId, Diagnostic, Result, limits};

/// `k * position` is written out, and prints as a plain sum, as long as that has no more parts than this.
const MOST_COPIED_PARTS: u128 = 10_000;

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
    pub const COPIES: DefId = DefId::new(2);

    pub fn star() -> &'static Arc<Signature> {
        static STAR: LazyLock<Arc<Signature>> = LazyLock::new(|| built_in(Signature::STAR, "star", "n", Type::Nat));
        &STAR
    }

    pub fn misere() -> &'static Arc<Signature> {
        static MISERE: LazyLock<Arc<Signature>> =
            LazyLock::new(|| built_in(Signature::MISERE, "misere", "p", Type::Position));
        &MISERE
    }

    /// The signature of `count * term` as one part. It has no name in the language.
    pub fn copies() -> &'static Arc<Signature> {
        static COPIES: LazyLock<Arc<Signature>> = LazyLock::new(|| {
            let params =
                vec![Param { name: "count".into(), ty: Type::Int }, Param { name: "term".into(), ty: Type::Position }];
            Arc::new(Signature { id: Signature::COPIES, name: "*".into(), params })
        });
        &COPIES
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

    /// The count and the term, if this stands for many copies of a position. See [`Position::times`].
    pub fn copies_of(&self) -> Option<(i64, &Position)> {
        (self.game.id == Signature::COPIES).then(|| (self.args[0].int(), self.args[1].position()))
    }

    /// The position inside, if this is `misere` of one or stands for copies of one.
    pub fn inner(&self) -> Option<&Position> {
        self.misere_of().or(self.copies_of().map(|(_, term)| term))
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

    /// Whether this is one game, and no sum of several.
    pub fn is_single(&self) -> bool {
        matches!(self.parts(), [only] if only.copies_of().is_none())
    }

    /// The sum of `count` copies of this one, for a natural `count`. If that has very many parts, one part holds the
    /// count in their place.
    pub fn times(&self, count: i64) -> Result<Position> {
        if let [only] = self.parts()
            && let Some((inner_count, term)) = only.copies_of()
            && let Some(product) = count.checked_mul(inner_count)
        {
            return term.times(product);
        }
        let parts = self.0.len() as u128 * count as u128;
        if parts <= MOST_COPIED_PARTS || count == 1 {
            return Ok(self.0.iter().cycle().take(parts as usize).cloned().collect());
        }
        Ok(Part::new(Signature::copies(), [Value::Int(count), Value::Position(self.clone())])?.into())
    }

    /// The same sum, with every count written out as so many copies.
    pub fn written_out(&self, budget: &Budget) -> Result<Position> {
        if self.parts().iter().all(|part| part.copies_of().is_none()) {
            return Ok(self.clone());
        }
        let mut parts = Vec::new();
        for part in self.parts() {
            let Some((count, term)) = part.copies_of() else {
                parts.push(part.clone());
                continue;
            };
            let once = term.written_out(budget)?;
            // The parts are copied once more when they become a position.
            let added =
                budget.reserve_items(once.0.len() as u128 * count as u128, 2 * size_of::<Part>()).map_err(|error| {
                    error.note(
                        "this needs each copy of `k * position` by itself, as values and winners in normal play do not",
                    )
                })?;
            parts.extend(once.0.iter().cycle().take(added).cloned());
        }
        Ok(parts.into_iter().collect())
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
