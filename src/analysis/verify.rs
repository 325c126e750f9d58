//! Tests hints against their definitions, by the rules alone: a `worth` must keep the value, and a `same as` the game.

use hashbrown::HashMap;
use indexmap::IndexMap;

use super::analyst::Analyst;
use super::endings::is_goal;
use super::positions::{Concern, PositionInterner};
use super::sameness::{self, Class, MoveKind, Profile};
use crate::base::{Metered, PositionId, Result, Tuning};
use crate::lang::builtin::{BoardOp, Op};
use crate::lang::ir::{Expr, Head, Labels};
use crate::lang::value::Position;
use crate::rules::hints::{self, Applied};
use crate::rules::{Evaluates, Visit, moves};
use crate::solver::{Solver, partizan};
use crate::syntax::ast::HintKind;
use crate::theory::GrundyValue;
use crate::theory::partizan::{Form, Side};
use std::fmt;

pub(crate) struct WrongHint {
    pub hint: Applied,
    /// The values of the position and of what the hint gives, by the rules alone.
    pub values: [AnyValue; 2],
    /// Whether it turns the board of a partizan game by `canonical`.
    pub turns_the_board: bool,
}

/// What a position of either kind is worth.
#[derive(Clone, PartialEq)]
pub(crate) enum AnyValue {
    Impartial(GrundyValue),
    /// `None` if play can go round a cycle.
    Partizan(Option<Form>),
}

impl fmt::Display for AnyValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// The characters that a partizan value may take.
        const WIDTH: usize = 200;
        match self {
            AnyValue::Impartial(value) => write!(f, "value {value}"),
            AnyValue::Partizan(Some(form)) => write!(f, "value {}", form.brief(WIDTH)),
            AnyValue::Partizan(None) => f.write_str("no value, for a cycle"),
        }
    }
}

impl WrongHint {
    pub const TURN_ADVICE: &str = "a quarter turn can swap the players: write `canonical_upright` for `canonical`";
}

/// How much a `verify` has looked at.
pub(crate) struct Verified {
    pub positions: usize,
    pub hints: usize,
    /// The wrong hint at the smallest position, if any is wrong.
    pub wrong: Option<WrongHint>,
}

/// Tests every hint that applies to a part reachable from the legal `roots`.
pub(crate) fn verify(analyst: &mut Analyst, roots: &[Position]) -> Result<Verified> {
    let tuning = analyst.evaluator().tuning;
    analyst.set_tuning(Tuning { hints: false, ..tuning });
    let verified = verify_by(&mut analyst.solver, roots);
    analyst.set_tuning(tuning);
    // The trial that follows a command would only say again what this has found.
    analyst.solver.rules.asked = Default::default();
    verified
}

/// As [`verify`], with a `solver` that uses no hints.
pub(super) fn verify_by(solver: &mut Solver, roots: &[Position]) -> Result<Verified> {
    Verifier { solver, positions: PositionInterner::default() }.run(roots)
}

/// One use of a hint that is to be tested.
struct Claim {
    hint: Applied,
    /// The part that it applies to.
    part: PositionId,
    /// For a `same as`: the two positions that must be the same game.
    sides: Option<[PositionId; 2]>,
}

struct Verifier<'a> {
    /// Its hints are off.
    solver: &'a mut Solver,
    positions: PositionInterner,
}

impl Verifier<'_> {
    fn run(&mut self, roots: &[Position]) -> Result<Verified> {
        let reachable = self.reachable_parts(roots)?;
        let mut claims = Vec::new();
        for &part in reachable.keys() {
            self.add_claims(part, &mut claims)?;
        }
        let is_partizan = claims.iter().any(|claim| claim.hint.from.is_partizan());
        let movers = if is_partizan { &Side::BOTH.map(Some)[..] } else { &[None] };
        let classes = self.classes(claims.iter().filter_map(|claim| claim.sides).flatten().collect(), movers)?;
        let mut verified = Verified { positions: reachable.len(), hints: claims.len(), wrong: None };
        let mut wrong = Vec::new();
        for claim in claims {
            let holds = match claim.sides {
                Some([from, to]) => classes[&from] == classes[&to],
                None => {
                    let [from, to] = self.values(&claim.hint)?;
                    // A `worth` promises a value, so it is wrong where a partizan game has none.
                    from == to && from != AnyValue::Partizan(None)
                }
            };
            if !holds {
                wrong.push(claim);
            }
        }
        if wrong.is_empty() {
            return Ok(verified);
        }
        let heights = sameness::heights(&reachable);
        let height = |claim: &Claim| heights.get(&claim.part).copied().unwrap_or(usize::MAX);
        let smallest =
            wrong.into_iter().min_by(|a, b| height(a).cmp(&height(b)).then_with(|| a.hint.from.cmp(&b.hint.from)));
        if let Some(Claim { hint, .. }) = smallest {
            verified.wrong =
                Some(WrongHint { values: self.values(&hint)?, turns_the_board: self.turns_the_board(&hint), hint });
        }
        Ok(verified)
    }

    fn position(&mut self, id: PositionId) -> Result<Position> {
        self.positions.position(id, &self.solver.evaluator().program)
    }

    fn values(&mut self, hint: &Applied) -> Result<[AnyValue; 2]> {
        let is_partizan = hint.from.is_partizan();
        let mut value = |position: &Position| match is_partizan {
            true => partizan::value_unless_cyclic(self.solver, position).map(AnyValue::Partizan),
            false => self.solver.value(position).map(AnyValue::Impartial),
        };
        Ok([value(&hint.from.clone().into())?, value(&hint.to)?])
    }

    /// Whether a wrong `hint` of a partizan game uses `canonical` of a board, itself or through a function.
    fn turns_the_board(&mut self, hint: &Applied) -> bool {
        let program = &self.solver.evaluator().program;
        let is_turn = |node: &Expr| matches!(node.head, Head::Op(Op::Board(BoardOp::Canonical)));
        let has_turn = |node: &Expr| match node.head {
            Head::Call(id) => program.routine(id).is_some_and(|routine| routine.body.any(&is_turn)),
            _ => is_turn(node),
        };
        let Some(game) = program.game(hint.from.game.id).filter(|_| hint.from.is_partizan()) else { return false };
        game.hints_of(hint.kind).any(|own| game.with_lets(own.target.clone()).any(&has_turn))
    }

    /// Adds the hints that apply to `part`.
    fn add_claims(&mut self, part: PositionId, claims: &mut Vec<Claim>) -> Result<()> {
        let position = self.position(part)?;
        for kind in [HintKind::Worth, HintKind::SameAs] {
            let Some(hint) = hints::first_applying(self.solver.evaluator(), &position.parts()[0], kind)? else {
                continue;
            };
            let sides = match kind {
                HintKind::Worth => None,
                HintKind::SameAs => Some([
                    self.positions.id(self.solver, &position, Concern::Goals)?,
                    self.positions.id(self.solver, &hint.to, Concern::Goals)?,
                ]),
            };
            claims.push(Claim { hint, part, sides });
        }
        Ok(())
    }

    /// Every part that moves can reach, with the parts that its own moves reach.
    fn reachable_parts(&mut self, roots: &[Position]) -> Result<IndexMap<PositionId, Vec<PositionId>>> {
        let mut waiting = Vec::new();
        for root in roots {
            add_part_ids(&mut self.positions, self.solver, root, &mut waiting)?;
        }
        let mut reachable = IndexMap::new();
        while let Some(id) = waiting.pop() {
            if reachable.contains_key(&id) {
                continue;
            }
            let position = self.position(id)?;
            let mut next = Vec::new();
            moves::each(self.solver, &position, Labels::Without, &mut |solver, found| {
                add_part_ids(&mut self.positions, solver, &found.left, &mut next)?;
                Ok(Visit::Next)
            })?;
            next.sort_unstable();
            next.dedup();
            waiting.extend(next.iter().filter(|&other| !reachable.contains_key(other)));
            reachable.insert(id, next);
        }
        Ok(reachable)
    }

    /// The classes of the positions that are `waiting`, and of all that play can reach from them. The moves of each of
    /// the `movers` must match by themselves.
    fn classes(&mut self, mut waiting: Vec<PositionId>, movers: &[Option<Side>]) -> Result<HashMap<PositionId, Class>> {
        let mut profiles = IndexMap::new();
        while let Some(id) = waiting.pop() {
            if profiles.contains_key(&id) {
                continue;
            }
            let position = self.position(id)?;
            let mut options = Vec::new();
            for &mover in movers {
                moves::each_of(self.solver, &position, mover, Labels::Without, &mut |solver, found| {
                    let target = self.positions.id_after(solver, &position, &found, Concern::Goals)?;
                    options.push((target, MoveKind { mover, is_claim: found.is_claim }));
                    Ok(Visit::Next)
                })?;
            }
            waiting.extend(options.iter().map(|&(option, _)| option).filter(|option| !profiles.contains_key(option)));
            profiles.insert(id, Profile { is_goal: is_goal(self.solver, &position)?, options });
        }
        sameness::classes(&profiles, self.solver.budget())
    }
}

/// Adds the id of each part of `position`, and of each part inside a `misere`, whose hints serve that too.
fn add_part_ids(
    positions: &mut PositionInterner,
    solver: &Solver,
    position: &Position,
    ids: &mut Vec<PositionId>,
) -> Result<()> {
    for part in position.parts().iter().filter(|part| part.star_size().is_none() && part.form().is_none()) {
        match part.inner() {
            Some(inner) => add_part_ids(positions, solver, inner, ids)?,
            None => ids.push(positions.id_of_parts(vec![part.clone()], solver.budget())?),
        }
    }
    Ok(())
}
