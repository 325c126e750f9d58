//! The cache keeps who wins, and not the order in which that was proved. Where play need not end, only that order shows
//! which winning moves make progress. So there a choice of move is made in tables that have not started from the cache.

use std::collections::BTreeSet;

use super::analyst::Analyst;
use crate::base::cache::Marks;
use crate::base::{Metered, Result};
use crate::lang::ir::fingerprint::add_games;
use crate::lang::value::{Position, Type, Value};
use crate::rules::Evaluates;

/// What has been met in the games of `position`, if anything that is known of them has come from the cache.
fn recalled(analyst: &mut Analyst, position: &Position) -> Result<Option<Marks>> {
    if analyst.budget().limits.cache.is_none() || !analyst.evaluator().tuning.recalls {
        return Ok(None);
    }
    let mut games = Default::default();
    add_games(&Value::Position(position.clone()), &Type::Position, &mut games);
    let evaluator = analyst.evaluator();
    Ok(evaluator.kept_rule(games.into_iter().collect())?.and_then(|rule| evaluator.keeper.recalled_within(&rule)))
}

/// Does `work` in the solver's other set of tables, which never read the cache.
pub(super) fn afresh<T>(analyst: &mut Analyst, work: impl FnOnce(&mut Analyst) -> Result<T>) -> Result<T> {
    analyst.evaluator().tuning.recalls = false;
    let result = work(analyst);
    analyst.evaluator().tuning.recalls = true;
    result
}

/// Which tables some work is done in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TableSet {
    Usual,
    /// They may not have the position yet.
    Own,
}

/// Makes a `choice` of move in `position`, afresh if it would rest on values from the cache where play need not end.
pub(super) fn choose<T>(
    analyst: &mut Analyst,
    position: &Position,
    mut choice: impl FnMut(&mut Analyst, TableSet) -> Result<T>,
) -> Result<T> {
    let is_endless = |analyst: &mut Analyst| {
        recalled(analyst, position).map(|marks| marks.is_some_and(|marks| marks.has_any(Marks::ENDLESS)))
    };
    if !is_endless(analyst)? {
        let chosen = choice(analyst, TableSet::Usual)?;
        // The choice itself may have been the first to read the cache.
        if !is_endless(analyst)? {
            return Ok(chosen);
        }
    }
    afresh(analyst, |analyst| choice(analyst, TableSet::Own))
}

/// The positions of one game in play that has used the cache. A search for the winner can miss a cycle, and play that
/// follows the cache might then go round it for ever.
#[derive(Default)]
pub(super) struct Visited {
    positions: BTreeSet<Value>,
    has_repeated: bool,
}

impl Visited {
    /// Notes the next `position` of the game. Returns true from the first on that comes a second time.
    pub fn has_gone_round(&mut self, analyst: &mut Analyst, position: &Position) -> Result<bool> {
        if recalled(analyst, position)?.is_some() {
            self.has_repeated |= !self.positions.insert(Value::Position(position.clone()));
        }
        Ok(self.has_repeated)
    }
}
