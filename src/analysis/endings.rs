//! Whether a position is over, and whether it is a goal.

use super::huge_heap;
use crate::base::Result;
use crate::lang::ir::Labels;
use crate::lang::value::Position;
use crate::rules::{Evaluates, moves};
use crate::solver::Solver;

/// Whether the legal `position` has no move but perhaps a claim.
pub(crate) fn is_over(solver: &mut Solver, position: &Position) -> Result<bool> {
    Ok(moves::show_an_end(&huge_heap::opening_moves(solver, position, Labels::Without, 2)?))
}

/// Whether every part of the legal `position` is a goal. In a game with no `goal` clause, that is to be over.
pub(super) fn is_goal(solver: &mut Solver, position: &Position) -> Result<bool> {
    for part in position.parts() {
        let has_goal_clause = solver.evaluator().program.game(part.game.id).is_some_and(|game| game.has_goal());
        let is_goal = if let Some((_, term)) = part.copies_of() {
            is_goal(solver, term)?
        } else if has_goal_clause {
            moves::ending(solver.evaluator(), part, None)?.is_some_and(|end| end.is_goal)
        } else {
            is_over(solver, &part.clone().into())?
        };
        if !is_goal {
            return Ok(false);
        }
    }
    Ok(true)
}
