//! Positions: sums of parts, each a game with its arguments.

use std::cmp::Ordering;
use std::sync::Arc;

use smallvec::SmallVec;

use super::signature::{PlayerNames, Signature};
use super::{Type, Value};
use crate::base::{Budget, Diagnostic, Result, limits};
use crate::theory::partizan::{Form, Side};

/// `k * position` is written out, and prints as a plain sum, as long as that has no more parts than this.
const MOST_COPIED_PARTS: u128 = 10_000;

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
        Part {
            game: Signature::built_in(Signature::STAR).clone(),
            args: smallvec::smallvec![Value::Int(size)],
            depth: 0,
        }
    }

    pub fn misere(inner: Position) -> Result<Part> {
        Part::new(Signature::built_in(Signature::MISERE), [Value::Position(inner)])
    }

    /// The size of the heap, if this is `star(n)`.
    pub fn star_size(&self) -> Option<i64> {
        (self.game.id == Signature::STAR).then(|| self.args[0].int())
    }

    /// The count and the term, if this stands for many copies of a position. See [`Position::times`].
    pub fn copies_of(&self) -> Option<(i64, &Position)> {
        (self.game.id == Signature::COPIES).then(|| (self.args[0].int(), self.args[1].position()))
    }

    /// `left_first(inner)` or `right_first(inner)`.
    pub fn first(mover: Side, inner: Position) -> Result<Part> {
        Part::new(Signature::built_in(Signature::first(mover)), [Value::Position(inner)])
    }

    /// `position(form)`.
    pub fn of_form(form: Form) -> Part {
        Part {
            game: Signature::built_in(Signature::OF_VALUE).clone(),
            args: smallvec::smallvec![Value::Form(form)],
            depth: 0,
        }
    }

    /// The value, if this is `position(v)`.
    pub fn form(&self) -> Option<&Form> {
        (self.game.id == Signature::OF_VALUE).then(|| self.args[0].form())
    }

    /// Who is to move and in what, if this is `left_first(p)` or `right_first(p)`.
    pub fn turn(&self) -> Option<(Side, &Position)> {
        self.game.mover().map(|mover| (mover, self.args[0].position()))
    }

    /// The one part `p`, if this is `-p`.
    pub fn negative_of(&self) -> Option<&Position> {
        (self.game.id == Signature::NEGATIVE).then(|| self.args[0].position())
    }

    /// The same game with the players swapped. An impartial one is its own negative.
    pub fn negated(&self) -> Result<Part> {
        if let Some(inner) = self.negative_of() {
            return Ok(inner.parts()[0].clone());
        }
        if let Some((count, term)) = self.copies_of() {
            return Part::new(&self.game, [Value::Int(count), Value::Position(term.negated()?)]);
        }
        if !self.is_partizan() {
            return Ok(self.clone());
        }
        Part::new(Signature::built_in(Signature::NEGATIVE), [Value::Position(self.clone().into())])
    }

    /// Whether it can come to a clause for one player alone, by its game or by a position among its arguments.
    #[inline]
    pub fn is_partizan(&self) -> bool {
        self.game.is_partizan() || self.depth > 0 && self.game.mover().is_none() && self.holds_partizan()
    }

    fn holds_partizan(&self) -> bool {
        self.args.iter().zip(&self.game.params).any(|(arg, param)| arg.holds_partizan(&param.ty))
    }

    /// This part as the user would write it, if it is of a game that holds the turn in a partizan one.
    pub fn as_written(&self) -> Result<Part> {
        let Some((mover, game)) = &self.game.turn_of else { return Ok(self.clone()) };
        Part::first(*mover, Part::new(game, self.args.iter().cloned())?.into())
    }

    /// The position inside, if this is a built-in game that is made of one.
    pub fn inner(&self) -> Option<&Position> {
        self.enclosed().or(self.negative_of()).or(self.copies_of().map(|(_, term)| term))
    }

    /// The sum that is played as one game here: `p`, if this is `misere(p)`, `left_first(p)` or `right_first(p)`.
    pub fn enclosed(&self) -> Option<&Position> {
        self.misere_of().or(self.turn().map(|(_, inner)| inner))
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

    /// Whether a move to this position is dropped if it is illegal. An illegal part of a sum is an error instead.
    pub fn is_one_game(&self) -> bool {
        self.turn().map_or(self, |(_, inner)| inner).is_single()
    }

    #[inline]
    pub fn is_partizan(&self) -> bool {
        self.parts().iter().any(Part::is_partizan)
    }

    /// Who is to move and in what, if this is just `left_first(p)` or `right_first(p)`.
    #[inline]
    pub fn turn(&self) -> Option<(Side, &Position)> {
        if let [only] = self.parts() { only.turn() } else { None }
    }

    /// As [`Position::turn`], and also through a `misere` around that.
    pub fn turn_in_play(&self) -> Option<(Side, &Position)> {
        let [only] = self.parts() else { return None };
        only.misere_of().map_or_else(|| only.turn(), Position::turn_in_play)
    }

    /// `left_first(self)` or `right_first(self)`.
    pub fn with_turn(&self, mover: Side) -> Result<Position> {
        Part::first(mover, self.clone()).map(Position::from)
    }

    pub fn negated(&self) -> Result<Position> {
        self.parts().iter().map(Part::negated).collect()
    }

    /// What its games call Left and Right, if some have names for them and all those agree.
    pub fn player_names(&self) -> Option<PlayerNames> {
        let of_part = |part: &Part| match part.inner() {
            Some(inner) if part.negative_of().is_some() => inner.player_names().map(|[left, right]| [right, left]),
            Some(inner) => inner.player_names(),
            None => part.game.partizan.get()?.players.clone(),
        };
        let mut all = self.parts().iter().filter_map(of_part);
        all.next().filter(|first| all.all(|other| other == *first))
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
        Ok(Part::new(Signature::built_in(Signature::COPIES), [Value::Int(count), Value::Position(self.clone())])?
            .into())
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
