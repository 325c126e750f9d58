//! The order of games: `G ≤ H` unless some `G^L ≥ H` or some `H^R ≤ G`.

use super::calculator::Calculator;
use super::side::Side;
use super::store::{FormId, Kind, Node};
use super::triple::is_at_least_zero;
use crate::base::Result;
use crate::theory::Outcome;

const TICKS_PER_COMPARISON: usize = 6;

/// Whether `lesser ≤ greater`, if their stops or their triples tell.
#[inline(always)]
fn at_a_glance(lesser: &Node, greater: &Node) -> Option<bool> {
    let ([lesser_left, lesser_right], [greater_left, greater_right]) = (&lesser.stops, &greater.stops);
    // Stops keep the order of games, and a game is below every number above its Left stop.
    if lesser_left > greater_left || lesser_right > greater_right {
        return Some(false);
    }
    if lesser_left < greater_right {
        return Some(true);
    }
    let ((lesser_ups, lesser_star), (ups, star)) = (lesser.infinitesimal()?, greater.infinitesimal()?);
    Some(is_at_least_zero(ups.saturating_sub(lesser_ups), star ^ lesser_star))
}

impl<'a> Calculator<'a> {
    #[inline(always)]
    pub fn is_at_most(&mut self, lesser: FormId, greater: FormId) -> Result<bool> {
        self.compare((lesser, self.node(lesser)), (greater, self.node(greater)))
    }

    /// As [`Calculator::is_at_most`], for forms whose nodes are at hand.
    #[inline(always)]
    fn compare(&mut self, lesser: (FormId, &Node), greater: (FormId, &Node)) -> Result<bool> {
        if lesser.0 == greater.0 {
            return Ok(true);
        }
        match at_a_glance(lesser.1, greater.1) {
            Some(answer) => Ok(answer),
            None => self.compare_by_options(lesser.0, greater.0),
        }
    }

    /// The options of a `side`, or none in a number.
    #[inline(always)]
    fn moves_in(&self, node: &'a Node, side: Side) -> Result<&'a [FormId]> {
        Ok(if node.kind == Kind::Number { &[] } else { self.store.options(node, self.budget)?.of(side) })
    }

    /// Whether the `side` likes `first` at least as much as `second`.
    #[inline(always)]
    pub fn is_as_good(&mut self, side: Side, first: FormId, second: FormId) -> Result<bool> {
        let (lesser, greater) = if side == Side::Left { (second, first) } else { (first, second) };
        self.is_at_most(lesser, greater)
    }

    /// The outcome of `game - other` for the `side` that moves first.
    pub fn outcome_against(&mut self, side: Side, game: FormId, other: FormId) -> Result<Outcome> {
        Ok(if self.is_as_good(side.opponent(), game, other)? { Outcome::Lose } else { Outcome::Win })
    }

    fn compare_by_options(&mut self, lesser: FormId, greater: FormId) -> Result<bool> {
        if let Some(known) = self.memo.comparisons.get([lesser, greater]) {
            return Ok(known != 0);
        }
        let holds = !self.deeper(
            #[inline(always)]
            |this| this.has_refutation(lesser, greater),
        )?;
        self.memo.comparisons.insert([lesser, greater], holds.into(), self.budget)?;
        Ok(holds)
    }

    /// Whether Left, moving first, wins `lesser - greater`. One of them is no number, so by the number avoidance
    /// theorem she need not move in one that is.
    #[inline(always)]
    fn has_refutation(&mut self, lesser: FormId, greater: FormId) -> Result<bool> {
        let (lesser_node, greater_node) = (self.node(lesser), self.node(greater));
        let (lefts, rights) = (self.moves_in(lesser_node, Side::Left)?, self.moves_in(greater_node, Side::Right)?);
        self.budget.tick(TICKS_PER_COMPARISON + lefts.len() + rights.len())?;
        for &left in lefts {
            if self.compare((greater, greater_node), (left, self.node(left)))? {
                return Ok(true);
            }
        }
        for &right in rights {
            if self.compare((right, self.node(right)), (lesser, lesser_node))? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
