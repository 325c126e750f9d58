//! How long play takes: the remoteness of a position, and the shortest solution of a puzzle.

use hashbrown::HashMap;

use super::endings;
use super::positions::{Concern, PositionInterner};
use super::winning::{self, Listing};
use crate::base::{Diagnostic, PositionId, Result};
use crate::lang::ir::Labels;
use crate::lang::value::Position;
use crate::rules::{Evaluates, Move, Visit, moves};
use crate::solve::paths::{self, GameGraph};
use crate::solver::{Solver, outcomes};
use crate::theory::Outcome;

/// What has been found out about the length of play.
#[derive(Default)]
pub(crate) struct Lengths {
    positions: PositionInterner,
    remoteness: HashMap<PositionId, u64>,
}

impl Lengths {
    /// The remoteness of a legal position that is not drawn.
    pub fn remoteness(&mut self, solver: &mut Solver, position: &Position) -> Result<u64> {
        let root = self.positions.id(solver, position, Concern::Play)?;
        paths::remoteness(&mut WholePositions { solver, positions: &mut self.positions }, root, &mut self.remoteness)
    }

    /// A shortest list of moves from a legal position to a goal, in the user's own coordinates.
    pub fn solution(&mut self, solver: &mut Solver, position: &Position) -> Result<Option<Vec<Move>>> {
        let mut graph = WholePositions { solver, positions: &mut self.positions };
        let Some(path) = graph.shortest_path(position)? else { return Ok(None) };
        let mut at = position.clone();
        let mut solution = Vec::new();
        for (index, &next) in path.iter().enumerate().skip(1) {
            let found = match graph.move_to(&at, next)? {
                Some(found) => found,
                // A `same as` need not send the same games to one position, so the path may be of images only.
                None => graph.move_to_path_of(&at, path.len() - index)?.ok_or_else(|| {
                    Diagnostic::runtime(format!("no move of {} goes where its `same as` says", at.brief()))
                        .help("run `verify` to find the wrong hint")
                })?,
            };
            at = found.after(&at);
            solution.push(found);
        }
        Ok(Some(solution))
    }
}

/// The graph of whole positions, sums included.
struct WholePositions<'a> {
    solver: &'a mut Solver,
    positions: &'a mut PositionInterner,
}

impl WholePositions<'_> {
    fn position(&mut self, id: PositionId) -> Result<Position> {
        self.positions.position(id, &self.solver.evaluator().program)
    }

    fn shortest_path(&mut self, from: &Position) -> Result<Option<Vec<PositionId>>> {
        let root = self.positions.id(self.solver, from, Concern::Goals)?;
        paths::shortest_path(self, root)
    }

    /// The first move from `at` that leads to the position `next`.
    fn move_to(&mut self, at: &Position, next: PositionId) -> Result<Option<Move>> {
        let mut chosen = None;
        moves::each(self.solver, at, Labels::With, &mut |solver, found| {
            if found.is_claim || self.positions.id(solver, &found.after(at), Concern::Goals)? != next {
                return Ok(Visit::Next);
            }
            chosen = Some(found);
            Ok(Visit::Stop)
        })?;
        Ok(chosen)
    }

    /// The first move from `at` after which the shortest path to a goal has so many positions.
    fn move_to_path_of(&mut self, at: &Position, length: usize) -> Result<Option<Move>> {
        for found in moves::all(self.solver.evaluator(), at, Labels::With)? {
            if !found.is_claim && self.shortest_path(&found.after(at))?.is_some_and(|path| path.len() == length) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }
}

impl GameGraph for WholePositions<'_> {
    fn decisive_options(&mut self, id: PositionId) -> Result<(Outcome, Option<Vec<PositionId>>)> {
        let position = self.position(id)?;
        let outcome = outcomes::outcome(self.solver, &position)?;
        if endings::is_over(self.solver, &position)? {
            return Ok((outcome, None));
        }
        let mut options = Vec::new();
        let mut add = |solver: &mut Solver, found: Move| {
            options.push(self.positions.id_after(solver, &position, &found, Concern::Play)?);
            Ok(Visit::Next)
        };
        match outcome {
            Outcome::Win => winning::each(self.solver, &position, Listing::Bare, &mut add)?,
            Outcome::Lose | Outcome::Draw => moves::each(self.solver, &position, Labels::Without, &mut add)?,
        };
        Ok((outcome, Some(options)))
    }

    fn is_goal(&mut self, id: PositionId) -> Result<bool> {
        let position = self.position(id)?;
        endings::is_goal(self.solver, &position)
    }

    fn steps(&mut self, id: PositionId) -> Result<Vec<PositionId>> {
        let position = self.position(id)?;
        let mut steps = Vec::new();
        moves::each(self.solver, &position, Labels::Without, &mut |solver, found| {
            if !found.is_claim {
                steps.push(self.positions.id_after(solver, &position, &found, Concern::Goals)?);
            }
            Ok(Visit::Next)
        })?;
        Ok(steps)
    }
}
