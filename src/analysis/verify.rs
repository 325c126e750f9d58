//! Tests hints against their definitions, by the rules alone: a `worth` must keep the value, and a `same as` the game.

use hashbrown::HashMap;
use indexmap::IndexMap;

use super::analyst::Analyst;
use super::endings::is_goal;
use super::positions::{Concern, PositionInterner};
use super::sameness::{self, Class, Profile};
use crate::base::{Metered, PositionId, Result, Tuning};
use crate::lang::ir::Labels;
use crate::lang::value::Position;
use crate::rules::hints::{self, Applied};
use crate::rules::{Evaluates, Visit, moves};
use crate::solver::Solver;
use crate::syntax::ast::HintKind;
use crate::theory::GrundyValue;

pub(crate) struct WrongHint {
    pub hint: Applied,
    /// The values of the position and of what the hint gives, by the rules alone.
    pub values: [GrundyValue; 2],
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
        let classes = self.classes(claims.iter().filter_map(|claim| claim.sides).flatten().collect())?;
        let mut verified = Verified { positions: reachable.len(), hints: claims.len(), wrong: None };
        let mut wrong = Vec::new();
        for claim in claims {
            let holds = match claim.sides {
                Some([from, to]) => classes[&from] == classes[&to],
                None => {
                    let [from, to] = self.values(&claim.hint)?;
                    from == to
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
            verified.wrong = Some(WrongHint { values: self.values(&hint)?, hint });
        }
        Ok(verified)
    }

    fn position(&mut self, id: PositionId) -> Result<Position> {
        self.positions.position(id, &self.solver.evaluator().program)
    }

    fn values(&mut self, hint: &Applied) -> Result<[GrundyValue; 2]> {
        Ok([self.solver.value(&hint.from.clone().into())?, self.solver.value(&hint.to)?])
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

    /// The classes of the positions that are `waiting`, and of all that play can reach from them.
    fn classes(&mut self, mut waiting: Vec<PositionId>) -> Result<HashMap<PositionId, Class>> {
        let mut profiles = IndexMap::new();
        while let Some(id) = waiting.pop() {
            if profiles.contains_key(&id) {
                continue;
            }
            let position = self.position(id)?;
            let mut options = Vec::new();
            moves::each(self.solver, &position, Labels::Without, &mut |solver, found| {
                options.push((self.positions.id_after(solver, &position, &found, Concern::Goals)?, found.is_claim));
                Ok(Visit::Next)
            })?;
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
    for part in position.parts().iter().filter(|part| part.star_size().is_none()) {
        match part.inner() {
            Some(inner) => add_part_ids(positions, solver, inner, ids)?,
            None => ids.push(positions.id_of_parts(vec![part.clone()], solver.budget())?),
        }
    }
    Ok(())
}
