//! The winner of any game, by a breadth-first search for a finite proof.

use crate::base::Result;
use crate::graph::{Component, Key, Successors};
use crate::solve::OutcomeSearch;
use crate::solver::method::{Method, Offer, OutcomeMethod, Proof, Resources, Turn};
use crate::solver::study::Study;
use crate::solver::whereabouts;
use crate::theory::Outcome;

/// An unfinished search of a size in this range is carried on for the next root. Its game may well be finite, and is
/// then cheaper to finish than to begin again and again.
const WORTH_KEEPING: std::ops::Range<usize> = 50_000..64_000_000;

/// The search that has answered last, if any, with all that it has learned.
#[derive(Default)]
pub(super) struct KeptSearch(Option<Box<OutcomeSearch>>);

#[allow(clippy::unnecessary_wraps, reason = "every method's offer has this type")]
pub(in crate::solver) fn offer(_: &mut Study) -> Result<Offer> {
    Ok(Offer::Outcomes(Box::new(KeptSearch::default())))
}

impl KeptSearch {
    /// How many positions the kept search has met.
    pub fn explored(&self) -> usize {
        self.0.as_ref().map_or(0, |search| search.len())
    }

    /// Looks for a proof among the `breadth` positions nearest to `root`.
    pub fn prove(&mut self, root: Component, breadth: usize, resources: &mut Resources) -> Result<Proof> {
        // What is left of an earlier root's queue could starve this one, so an old search gets only so far.
        if let Some(mut old) = self.0.take().filter(|old| old.is_exhausted() || WORTH_KEEPING.contains(&old.len())) {
            let least = if old.is_exhausted() { 2 * old.len() } else { 0 };
            let most = old.len().saturating_mul(4).saturating_add(WORTH_KEEPING.start);
            if let Some(outcome) = explore(&mut old, root, least, most, resources)? {
                self.0 = Some(old);
                return Ok(Proof::Found(outcome));
            }
        }
        let mut search = Box::new(OutcomeSearch::new(root.instance, resources.rules.packing(root.instance)));
        Ok(match explore(&mut search, root, 0, breadth, resources)? {
            Some(outcome) => {
                self.0 = Some(search);
                Proof::Found(outcome)
            }
            None if search.has_gaps() => Proof::Blocked { breadth },
            None => Proof::NotYet,
        })
    }
}

/// [`OutcomeSearch::explore`], with where it stood on the error of a limit.
fn explore(
    search: &mut OutcomeSearch,
    root: Component,
    least: usize,
    most: usize,
    resources: &mut Resources,
) -> Result<Option<Outcome>> {
    let Resources { rules, values, tables } = resources;
    search.explore(root.key, least, most, *rules, *values, tables).map_err(|error| {
        let latest: Vec<Component> = search.latest().collect();
        whereabouts::at_components(error, root, &latest, tables.positions(root.instance), rules)
    })
}

impl Method for KeptSearch {
    fn bytes_held(&self) -> usize {
        self.0.as_ref().map_or(0, |search| search.bytes_held())
    }
}

impl OutcomeMethod for KeptSearch {
    fn known(&self, key: Key) -> Option<Outcome> {
        self.0.as_ref()?.outcome(key)
    }

    fn is_under_way(&self) -> bool {
        self.0.is_some()
    }

    fn take_turn(&mut self, root: Component, turn: Turn, resources: &mut Resources) -> Result<Proof> {
        self.prove(root, turn.breadth, resources)
    }
}
