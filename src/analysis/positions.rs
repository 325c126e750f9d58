//! Whole positions by number, for the questions whose answers do not add over a sum: remoteness, distance and sameness.

use super::endings::is_goal;
use crate::base::{Budget, Metered, PositionId, Result};
use crate::graph::Interner;
use crate::lang::ir::Program;
use crate::lang::value::pack::{Unpacker, pack_part, pack_position, room_to_unpack};
use crate::lang::value::{Part, Position, Type};
use crate::rules::hints::{self, Origin};
use crate::rules::{Evaluates, Move, moves};
use crate::solver::Solver;

/// What the positions are numbered for, which decides whether a part with no move still counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Concern {
    /// It changes no play, and is left out.
    Play,
    /// Unless it is a goal it spoils the whole sum, and stays.
    Goals,
}

#[derive(Default)]
pub(super) struct PositionInterner {
    packed: Interner,
    scratch: Vec<u8>,
}

impl PositionInterner {
    /// The id of the sum of `parts`, whatever their order.
    pub fn id_of_parts(&mut self, mut parts: Vec<Part>, budget: &Budget) -> Result<PositionId> {
        if parts.len() > 1 {
            // Packing is counted and comparing is not, so this pays for the sort before it begins.
            for part in &parts {
                self.scratch.clear();
                pack_part(part, &mut self.scratch, budget)?;
            }
            parts.sort();
        }
        self.scratch.clear();
        pack_position(&parts.into_iter().collect(), &mut self.scratch, budget)?;
        room_to_unpack(&self.scratch, budget)?;
        Ok(PositionId::new(self.packed.intern(&self.scratch, budget)? as usize))
    }

    /// The id of the legal `position`, after `same as` and without the parts that do not count.
    pub fn id(&mut self, solver: &mut Solver, position: &Position, concern: Concern) -> Result<PositionId> {
        let parts = counting_parts(solver, position, concern)?;
        self.id_of_parts(parts, solver.budget())
    }

    /// The id of what a move leaves of a `position` that has come from this interner.
    pub fn id_after(
        &mut self,
        solver: &mut Solver,
        position: &Position,
        played: &Move,
        concern: Concern,
    ) -> Result<PositionId> {
        let mut parts = counting_parts(solver, &played.left, concern)?;
        parts.extend_from_slice(&position.parts()[..played.part]);
        parts.extend_from_slice(&position.parts()[played.part + 1..]);
        self.id_of_parts(parts, solver.budget())
    }

    pub fn position(&self, id: PositionId, program: &Program) -> Result<Position> {
        let mut unpacker =
            Unpacker { bytes: self.packed.get(id.index() as u32), games: &|id| program.signature(id).clone() };
        Ok(unpacker.value(&Type::Position)?.position().clone())
    }
}

/// The parts of the very same game as `position` that count for this `concern`.
fn counting_parts(solver: &mut Solver, position: &Position, concern: Concern) -> Result<Vec<Part>> {
    let mut counting = Vec::new();
    for part in hints::normal_parts(solver.evaluator(), position, Origin::Play)? {
        if moves::has_any(solver.evaluator(), &part)?
            || concern == Concern::Goals && !is_goal(solver, &part.clone().into())?
        {
            counting.push(part);
        }
    }
    Ok(counting)
}
