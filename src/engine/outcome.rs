//! Outcomes without values, for games whose search for a value runs too deep or never ends.

use super::Engine;
use super::family::builds_positions;
use super::keyed::KeyedRules;
use crate::base::{Diagnostic, ErrorKind, Metered, Result};
use crate::exec::vm;
use crate::lang::ir::Stage;
use crate::lang::value::{Part, Position};
use crate::solve::{self, Frontier, Node, Retrograde};
use crate::theory::{GrundyValue, Outcome};

/// A search for a value that has this many positions open at once may be on its way to infinity.
const DEEP: usize = 50_000;
/// How far the frontier goes in its first turn, and how far at most beside a value that is being sought or has failed.
const FIRST_TURN: usize = 8_000_000;
const BESIDE_A_VALUE: usize = 200_000;

/// A position of a whole sum costs about this many of one game.
const PER_WHOLE_SUM: usize = 32;
/// A sweep of all the states up to some number is tried once the frontier holds one in this many of them.
const SWEPT_PER_EXPLORED: usize = 64;
const MOST_SWEPT: usize = 1 << 28;
/// What a state may cost on average. Those that play never reaches could cost anything.
const SWEEP_TICKS: u64 = 200;

/// Where the outcomes of one family come from.
#[derive(Default)]
pub(super) struct Outcomes {
    frontier: Option<Box<Frontier>>,
    /// If its state is one `nat`: about how far play goes, until a sweep has been tried.
    range: Option<usize>,
    is_measured: bool,
    pub swept: Option<Retrograde>,
}

/// An endless climb ends in an overflow, long before it runs out of memory.
pub(super) fn is_runaway(error: &Diagnostic) -> bool {
    error.cause() == crate::base::Cause::Overflow
}

fn no_proof(positions: usize, runaway: &Diagnostic) -> Diagnostic {
    Diagnostic::limit(format!("limit reached: no proof of a win or a loss among the nearest {positions} positions"))
        .note(format!("further out, the rules fail with {runaway}"))
}

impl Engine {
    /// The one node of `position`, if it is no sum and laziness may be used on it.
    fn lone_node(&mut self, position: &Position) -> Result<Option<Node>> {
        let resolved = self.resolve(position, self.first_stage())?;
        let (&[node], 0, false, false) = (&resolved.nodes[..], resolved.heap, resolved.is_trusted, self.methods.plain)
        else {
            return Ok(None);
        };
        let has_worth = self
            .family(node.family)
            .game
            .as_ref()
            .is_some_and(|game| game.hints_of(crate::syntax::ast::HintKind::Worth).next().is_some());
        Ok((!has_worth || self.first_stage() != Stage::Worth).then_some(node))
    }

    fn by_frontier(&mut self, node: Node, most: usize) -> Result<Option<Outcome>> {
        let mut kept = self.families.all[node.family.index()].outcomes.frontier.take();
        loop {
            // What is left of an earlier root's queue could starve this one, so an old frontier gets only so far. If it
            // is large the game may well be finite, and is then cheaper to finish than to begin again and again.
            let old = kept.take().filter(|old| old.is_exhausted() || (DEEP..8 * FIRST_TURN).contains(&old.len()));
            let (least, most) = match old.as_deref() {
                Some(old) => (if old.is_exhausted() { 2 * old.len() } else { 0 }, 4 * old.len() + DEEP),
                None => (0, most),
            };
            let is_fresh = old.is_none();
            let mut frontier = old
                .unwrap_or_else(|| Box::new(Frontier::new(node.family, self.store.table(node.family).layout.clone())));
            let outcome = frontier
                .explore(self, node.key, least, most)
                .inspect_err(|_| self.store.latest = frontier.latest().collect())?;
            if outcome.is_some() || is_fresh {
                let has_gaps = frontier.has_gaps() && self.family(node.family).game.is_some();
                self.families.all[node.family.index()].outcomes.frontier = outcome.and(Some(frontier));
                if outcome.is_some() || !has_gaps {
                    return Ok(outcome);
                }
                // Among whole sums every option can be followed, also one that splits or is of another game.
                let whole = self.whole_node(&self.part_of(node)?.into(), false, &[])?;
                return self.by_frontier(whole, most / PER_WHOLE_SUM);
            }
        }
    }

    /// The value of a legal position, unless the search for that of a part has more than `depth` positions open.
    fn value_within(&mut self, position: &Position, depth: usize) -> Result<Option<GrundyValue>> {
        for node in self.resolve(position, self.first_stage())?.nodes {
            self.try_pruned_value(node)?;
            if solve::solve_within(self, node, depth)?.is_none() {
                return Ok(None);
            }
        }
        self.value(position).map(Some)
    }

    /// The outcome of a sum by a finite proof. Its parts that have a value make one Nim heap, and a lost one adds nothing.
    fn by_whole_sum(&mut self, sum: &Position, most: usize) -> Result<Option<Outcome>> {
        let (mut heap, mut open) = (0, Vec::new());
        for part in sum.parts() {
            let alone = part.clone().into();
            match self.value_within(&alone, DEEP) {
                Ok(Some(GrundyValue::Finite(value))) => heap ^= value,
                Err(error) if !is_runaway(&error) => return Err(error),
                _ => {
                    let outcome =
                        self.lone_node(&alone)?.map(|node| self.by_frontier(node, most)).transpose()?.flatten();
                    open.extend((outcome != Some(Outcome::Lose)).then(|| (part.clone(), outcome)));
                }
            }
        }
        match (&open[..], heap) {
            ([], _) => return Ok(Some(GrundyValue::Finite(heap).outcome())),
            ([(_, Some(outcome))], 0) => return Ok(Some(*outcome)),
            _ => {}
        }
        let rest = open.into_iter().map(|(part, _)| part).chain([Part::star(heap as i64)]).collect();
        let whole = self.whole_node(&rest, false, &[])?;
        self.by_frontier(whole, most / PER_WHOLE_SUM)
    }

    /// As [`Engine::value_or_outcome`] for a sum. An outcome that is found early is enough, unless the value is wanted.
    fn appraise_sum(&mut self, sum: &Position, is_value_wanted: bool) -> Result<Result<GrundyValue, Outcome>> {
        if self.methods.plain {
            return self.value(sum).map(Ok);
        }
        let first = self.value_within(sum, 20 * DEEP);
        let outcome = match &first {
            Ok(Some(value)) => return Ok(Ok(value.clone())),
            Err(error) if !is_runaway(error) => return Err(error.clone()),
            Err(_) => self.by_whole_sum(sum, FIRST_TURN)?,
            Ok(None) => self.by_whole_sum(sum, if is_value_wanted { BESIDE_A_VALUE } else { FIRST_TURN / 8 })?,
        };
        if let (Some(outcome), false) = (outcome, is_value_wanted) {
            return Ok(Err(outcome));
        }
        match (first.and_then(|_| self.value(sum)), outcome) {
            (Err(error), Some(outcome)) if is_runaway(&error) || error.kind() == ErrorKind::Limit => Ok(Err(outcome)),
            (Err(error), None) if is_runaway(&error) => Err(no_proof(FIRST_TURN / PER_WHOLE_SUM, &error)),
            (value, _) => value.map(Ok),
        }
    }

    /// The outcome of `node`, if the states up to the family's range are dense enough to be swept, or nearly so.
    fn by_sweep(&mut self, node: Node) -> Result<Option<Outcome>> {
        let outcomes = &self.family(node.family).outcomes;
        let Some(range) = outcomes.range else { return Ok(None) };
        if outcomes.frontier.as_ref().is_none_or(|frontier| frontier.len() < range / SWEPT_PER_EXPLORED)
            && let Some(outcome) = self.by_frontier(node, range / SWEPT_PER_EXPLORED)?
        {
            return Ok(Some(outcome));
        }
        let family = &mut self.families.all[node.family.index()];
        let (game, fixed, stage) =
            (family.outcomes.range.take().and(family.game.clone()), family.fixed.clone(), family.stage);
        let routine = game
            .map(|game| self.specialise(&game, &fixed, stage))
            .transpose()?
            .filter(|routine| !builds_positions(routine));
        let Some(code) = routine.map(|routine| vm::compile(&routine, vm::Mode::Keys, false)) else { return Ok(None) };
        let sweep = |engine: &mut Engine, keys: &_| {
            Retrograde::sweep(&mut KeyedRules::new(engine, keys, &code), range, 2 * range)
        };
        // An error may be in a state that play never reaches, and the frontier may need less memory.
        let swept = self
            .optional(SWEEP_TICKS * range as u64, |engine| engine.with_keys(node.family, sweep))
            .ok()
            .flatten()
            .flatten();
        let outcomes = &mut self.families.all[node.family.index()].outcomes;
        outcomes.frontier.take_if(|_| swept.is_some());
        outcomes.swept = swept;
        Ok(outcomes.swept.as_ref().and_then(|swept| swept.outcome(node.key)))
    }

    /// Notes how far the search that has just been given up went.
    fn measure(&mut self, node: Node) {
        let (layout, outcomes) =
            (&self.store.table(node.family).layout, &mut self.families.all[node.family.index()].outcomes);
        if !std::mem::replace(&mut outcomes.is_measured, true) && !layout.is_hashed() && layout.naturals == [true] {
            outcomes.range = (self.store.farthest < MOST_SWEPT).then_some(self.store.farthest + 1);
        }
    }

    #[inline(always)]
    pub(super) fn outcome_of_node(&mut self, node: Node) -> Result<Outcome> {
        let swept = self.family(node.family).outcomes.swept.as_ref().and_then(|swept| swept.outcome(node.key));
        swept.map_or_else(|| self.search_outcome(node), Ok)
    }

    /// The two searches take turns, each four times as long as before, so the slower costs a constant factor at most.
    fn search_outcome(&mut self, node: Node) -> Result<Outcome> {
        let lazy = self.family(node.family).outcomes.frontier.as_ref().map(|frontier| frontier.outcome(node.key));
        let (mut depth, mut breadth) = (if lazy.is_some() { 0 } else { DEEP }, FIRST_TURN);
        if let Some(outcome) = if let Some(Some(known)) = lazy { Some(known) } else { self.pruned_outcome(node)? } {
            return Ok(outcome);
        }
        loop {
            match if depth == 0 { Ok(self.store.value(node)) } else { solve::solve_within(self, node, depth) } {
                Ok(Some(value)) => return Ok(value.outcome()),
                Ok(None) => self.measure(node),
                Err(error) if is_runaway(&error) => {
                    return self.by_frontier(node, FIRST_TURN)?.ok_or_else(|| no_proof(FIRST_TURN, &error));
                }
                Err(error) => return Err(error),
            }
            if let Some(outcome) = self.by_sweep(node)? {
                return Ok(outcome);
            }
            if let Some(outcome) = self.by_frontier(node, breadth)? {
                return Ok(outcome);
            }
            (depth, breadth) = (breadth.saturating_mul(2), breadth.saturating_mul(4));
        }
    }

    /// Who wins a legal position.
    pub fn outcome(&mut self, position: &Position) -> Result<Outcome> {
        match self.lone_node(position)? {
            Some(node) => self.outcome_of_node(node),
            None => Ok(self.appraise_sum(position, false)?.map_or_else(|outcome| outcome, |value| value.outcome())),
        }
    }

    /// The value of a legal position, or only its outcome if that has a short proof and the value is out of reach.
    pub fn value_or_outcome(&mut self, position: &Position) -> Result<Result<GrundyValue, Outcome>> {
        let Some(node) = self.lone_node(position)? else { return self.appraise_sum(position, true) };
        self.try_pruned_value(node)?;
        let failure = match solve::solve_within(self, node, 20 * DEEP) {
            Ok(Some(value)) => return Ok(Ok(value)),
            Err(error) if !is_runaway(&error) => return Err(error),
            other => other.err(),
        };
        let outcome = self.by_frontier(node, BESIDE_A_VALUE)?;
        match (failure.map_or_else(|| solve::solve(self, node), Err), outcome) {
            (Err(error), Some(outcome)) if is_runaway(&error) || error.kind() == ErrorKind::Limit => Ok(Err(outcome)),
            (Err(error), None) if is_runaway(&error) => self.outcome_of_node(node).map(Err),
            (value, _) => value.map(Ok),
        }
    }
}
