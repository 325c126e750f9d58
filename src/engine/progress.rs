//! Which winning moves really end a game that has cycles.
//!
//! A move that leaves its strongly connected component can never be undone, and one that lowers the remoteness comes
//! nearer to the end. Where remoteness is too dear, the order in which Smith's rule has labelled the positions serves,
//! as Fraenkel's counter does. Whatever the loser plays, some reply leaves parts that were labelled before those that
//! they replace. So the winner ends the game by keeping the ranks of the parts least, compared from the greatest down.

use std::cmp::Ordering;

use super::outcome::is_runaway;
use super::strategy::REMOTENESS_TICKS;
use super::{Basis, Engine, Move};
use crate::base::{InstanceId, Metered, Result};
use crate::lang::ir::Stage;
use crate::lang::value::Position;
use crate::syntax::ast::HintKind;

/// Where a position on a cycle stands in the order of labelling.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    component: usize,
    order: usize,
}

/// What one move does to the ranks. Each list has its greatest first, and leaves out the parts that lie on no cycle.
struct RankChange {
    before: Vec<Rank>,
    after: Vec<Rank>,
    /// Whether the part that is moved in has a finite value. An infinite one lies on a cycle, but has no rank.
    is_finite: bool,
}

fn greatest_first(mut ranks: Vec<Rank>) -> Vec<Rank> {
    ranks.sort_unstable_by(|a, b| b.cmp(a));
    ranks
}

impl RankChange {
    fn can_never_be_undone(&self) -> bool {
        let components = |ranks: &[Rank]| ranks.iter().map(|rank| rank.component).collect::<Vec<_>>();
        let leaves_its_component = self.before.is_empty() || components(&self.after) < components(&self.before);
        // The target of a winning move is finite, so with no rank it lies on no cycle.
        self.after.is_empty() || self.is_finite && leaves_its_component
    }

    /// Compares the whole positions that two moves leave. Each keeps the part that the other moves in.
    fn compare(&self, other: &RankChange) -> Ordering {
        let left = |own: &RankChange, other: &RankChange| greatest_first([&own.after[..], &other.before].concat());
        left(self, other).cmp(&left(other, self))
    }
}

impl Engine {
    /// Whether play from the solved `position` may come round a cycle.
    pub(super) fn may_cycle(&mut self, position: &Position) -> Result<bool> {
        if self.store.has_cycles() {
            return Ok(true);
        }
        // A sweep may have met cycles in a search of its own.
        if !self.families.all.iter().any(|family| family.shape.has_cycles()) {
            return Ok(false);
        }
        Ok(self.families_reached(position)?.into_iter().any(|id| self.family(id).shape.has_cycles()))
    }

    fn ranks(&mut self, position: &Position) -> Result<Vec<Rank>> {
        let nodes = self.resolve(position, self.first_stage().max(Stage::SameAs))?.nodes;
        let ranks = nodes.into_iter().filter_map(|node| self.store.rank(node));
        Ok(greatest_first(ranks.map(|(component, order)| Rank { component, order }).collect()))
    }

    fn rank_changes(&mut self, position: &Position, moves: &[Move]) -> Result<Vec<RankChange>> {
        let change = |found: &Move| {
            let part = position.parts()[found.part].clone().into();
            let is_finite = self.value(&part)?.finite().is_some();
            Ok(RankChange { before: self.ranks(&part)?, after: self.ranks(&found.left)?, is_finite })
        };
        moves.iter().map(change).collect()
    }

    /// Whether a `same as` may hide a cycle. It can send a position on one to its like elsewhere, so that a move seems
    /// to leave the cycle while the players go round it.
    fn may_hide_a_cycle(&self, reached: &[InstanceId]) -> bool {
        let families = || reached.iter().map(|&id| self.family(id));
        let mut games = families().filter_map(|family| family.game.as_ref());
        let has_cycles = || {
            families().any(|family| family.shape.has_cycles())
                || self.store.on_cycles().iter().any(|node| reached.binary_search(&node.family).is_ok())
        };
        self.uses_hints() && games.any(|game| game.hints_of(HintKind::SameAs).next().is_some()) && has_cycles()
    }

    /// The changes in the game as it is played, if hints may give other ones and it can be solved without them.
    fn unhinted_rank_changes(&mut self, position: &Position, moves: &[Move]) -> Result<Option<Vec<RankChange>>> {
        let reached = self.families_reached(position)?;
        if !self.may_hide_a_cycle(&reached) || reached.iter().all(|&id| self.family(id).needs_hints) {
            return Ok(None);
        }
        // Tables are kept apart by whether they use hints, but these two caches are not.
        let pieces = std::mem::take(&mut self.pieces);
        self.families.forget_shortcuts();
        self.methods.hints = false;
        let changes = self.optional(REMOTENESS_TICKS, |engine| engine.rank_changes(position, moves));
        self.methods.hints = true;
        self.families.forget_shortcuts();
        self.pieces = pieces;

        let changes = changes.or_else(|error| if is_runaway(&error) { Ok(None) } else { Err(error) })?;
        if changes.is_none() {
            reached.into_iter().for_each(|id| self.families.all[id.index()].needs_hints = true);
        }
        Ok(changes)
    }

    /// Keeps those of the winning `moves` that make progress. The least in rank is sure to do so only if they are
    /// all the winning moves, which `is_whole` tells.
    pub(super) fn keep_progress(
        &mut self,
        position: &Position,
        moves: &mut Vec<Move>,
        is_whole: bool,
    ) -> Result<Basis> {
        let changes = match self.unhinted_rank_changes(position, moves)? {
            Some(changes) => changes,
            None => self.rank_changes(position, moves)?,
        };
        let (mut kept, doubtful): (Vec<usize>, Vec<usize>) =
            (0..moves.len()).partition(|&index| changes[index].can_never_be_undone());
        let hurried = self.optional(REMOTENESS_TICKS, |engine| {
            let mut hurried = Vec::new();
            for &index in &doubtful {
                if engine.remoteness(position)? > engine.remoteness(&moves[index].after(position))? {
                    hurried.push(index);
                }
            }
            Ok(hurried)
        })?;
        let basis = if hurried.is_some() { Basis::Exact } else { Basis::Sound };
        match hurried {
            Some(hurried) => kept.extend(hurried),
            None if kept.is_empty() && is_whole => {
                kept.extend(doubtful.into_iter().min_by(|&a, &b| changes[a].compare(&changes[b])));
            }
            None => {}
        }
        kept.sort_unstable();
        *moves = kept.into_iter().map(|index| moves[index].clone()).collect();
        Ok(basis)
    }
}
