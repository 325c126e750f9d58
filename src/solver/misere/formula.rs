//! Sums in misère play that need no search, as those who list and explain their moves see them.

use super::plan::suited;
use crate::base::Result;
use crate::lang::value::{Part, Position};
use crate::solver::clans::{Clan, Purpose, Reading, Stamp};
use crate::solver::values::Solver;
use crate::theory::misere::{Gist, IDENTITY, Tally, TameValue};

/// A sum in misère play whose outcome follows from the gists of its parts, as does that of each of its options.
pub(crate) struct Formula<'a> {
    /// The sum itself.
    pub sum: &'a Position,
    /// Each of its parts in the terms of the clan.
    pub parts: Vec<Tally>,
    /// The gist of the whole, which is of the kind that all its parts have.
    pub gist: Gist,
    pub is_within_search: bool,
}

/// The formula for the legal `position`, if the question of who wins it has found one.
pub(crate) fn formula<'a>(solver: &mut Solver, position: &'a Position) -> Result<Option<Formula<'a>>> {
    let Some(sum) = suited(solver, position)? else { return Ok(None) };
    let Solver { rules, misere, .. } = solver;
    let Some(tally) = misere.choose_known(rules, sum, Purpose::Winners)? else { return Ok(None) };
    let mut parts = Vec::new();
    for equal in sum.parts().chunk_by(Part::eq) {
        let own = misere.tally(rules, &equal[0].clone().into(), Reading::Known)?.unwrap_or_default();
        parts.resize(parts.len() + equal.len(), own);
    }
    let family = &misere.current().clan.family;
    let is_within_search = family.is_within_search(&tally);
    Ok(family.known_gist(&tally).map(|gist| Formula { sum, parts, gist, is_within_search }))
}

/// Whether the legal `position` has a formula, and is so large that no search could finish it.
pub(crate) fn is_beyond_search(solver: &mut Solver, position: &Position) -> Result<bool> {
    Ok(formula(solver, position)?.is_some_and(|formula| !formula.is_within_search))
}

/// These need the clan that gave the formula to be the current one. It is until the solver is asked something else.
impl Formula<'_> {
    pub fn clan<'s>(&self, solver: &'s mut Solver) -> &'s Clan {
        &solver.misere.current().clan
    }

    /// The gist of no part at all.
    fn of_nothing(&self) -> Gist {
        match self.gist {
            Gist::Tame(_) => Gist::Tame(TameValue::ZERO),
            Gist::Image(_) => Gist::Image(IDENTITY),
        }
    }

    /// The gist of each part.
    pub fn gists(&self, solver: &mut Solver) -> Vec<Gist> {
        let family = &self.clan(solver).family;
        self.parts.iter().filter_map(|part| family.joined(self.of_nothing(), part)).collect()
    }

    /// For each part, the gist of all the others.
    pub fn rests(&self, solver: &mut Solver) -> Vec<Gist> {
        let (gists, family) = (self.gists(solver), &self.clan(solver).family);
        let running = |total: &mut Gist, own: &Gist| Some(std::mem::replace(total, family.sum_of(*total, *own)?));
        let before = gists.iter().scan(self.of_nothing(), running);
        let after: Vec<Gist> = gists.iter().rev().scan(self.of_nothing(), running).collect();
        before.zip(after.into_iter().rev()).filter_map(|(before, after)| family.sum_of(before, after)).collect()
    }
}

impl Solver {
    /// Whether the player to move loses the legal `sum` beside the `rest` of a [`Formula`], if that takes no work. The
    /// formula's clan had this `stamp`.
    pub fn loses_beside(&mut self, stamp: &Stamp, rest: Gist, sum: &Position) -> Result<Option<bool>> {
        if !self.misere.choose_stamped(stamp) {
            return Ok(None);
        }
        let Some(tally) = self.misere.tally(&mut self.rules, sum, Reading::Known)? else { return Ok(None) };
        let family = &self.misere.current().clan.family;
        Ok(family.joined(rest, &tally).map(|gist| family.is_losing(gist)))
    }
}
