//! Finds out whether pruning or the full table suits a family, from the values of its small positions.

use super::{Engine, Pruning};
use crate::diagnostic::Result;
use crate::solve::{self, Node, pruned};
use crate::theory::Outcome;

/// The full search gets this long first. It finishes a small game, and for a large one it samples the endgames.
const PROBE_TICKS: u64 = 1_000_000;
/// Pruning asks about each value up to the true one in turn, so it pays only where values stay small.
const LARGEST_MEAN_VALUE: f64 = 3.0;

impl Engine {
    /// Whether `node` is to be left to the pruned search. It may be solved on the way.
    #[inline]
    fn prunes(&mut self, node: Node) -> Result<bool> {
        let family = self.family(node.family);
        if !family.always_ends || family.is_plain || self.store.value(node).is_some() {
            return Ok(false);
        }
        if self.methods.pruning == Pruning::Auto && family.suits_pruning.is_none() {
            if self.optional(PROBE_TICKS, |engine| solve::solve(engine, node))?.is_some() {
                return Ok(false);
            }
            // With no hint to split positions, every option costs the same, and there is no good order to try them in.
            let splits =
                self.uses_hints() && self.family(node.family).game.as_ref().is_some_and(|game| !game.hints.is_empty());
            self.families.all[node.family as usize].suits_pruning =
                Some(splits && self.store.table(node.family).mean_value() <= LARGEST_MEAN_VALUE);
        }
        self.families.pruned = node.family;
        Ok(self.methods.pruning == Pruning::Always
            || self.methods.pruning == Pruning::Auto && self.family(node.family).suits_pruning == Some(true))
    }

    fn blame<T>(&mut self, node: Node, result: Result<T>) -> Result<T> {
        result.inspect_err(|_| self.store.latest = vec![node])
    }

    /// Stores the value of `node`, if pruning is the way to it.
    #[inline]
    pub(super) fn try_pruned_value(&mut self, node: Node) -> Result<()> {
        let result = if self.prunes(node)? { pruned::value(self, node).map(drop) } else { Ok(()) };
        self.blame(node, result)
    }

    /// The outcome of `node`, if pruning is the way to it.
    #[inline]
    pub(super) fn pruned_outcome(&mut self, node: Node) -> Result<Option<Outcome>> {
        let result = self.prunes(node)?.then(|| pruned::is_lost(self, node)).transpose();
        Ok(self.blame(node, result)?.map(|is_lost| if is_lost { Outcome::Lose } else { Outcome::Win }))
    }
}
