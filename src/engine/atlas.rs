//! Whole positions by number, for the questions whose answers do not add over a sum: remoteness and distance.

use hashbrown::HashMap;

use super::{Engine, Move, Visit};
use crate::base::{Diagnostic, Result};
use crate::lang::value::pack::{Unpacker, pack_part, pack_position, room_to_unpack};
use crate::lang::value::{Part, Position, Type};
use crate::solve::Interner;
use crate::solve::paths::{self, Terrain};
use crate::theory::Outcome;

#[derive(Default)]
pub(super) struct Atlas {
    positions: Interner,
    remoteness: HashMap<u32, u64>,
    scratch: Vec<u8>,
}

impl Engine {
    /// A number for the sum of `parts`, whatever their order.
    pub(super) fn number(&mut self, mut parts: Vec<Part>) -> Result<u32> {
        let scratch = &mut self.atlas.scratch;
        // Packing is counted and comparing is not, so this pays for the sort before it begins.
        for part in parts.iter().filter(|_| parts.len() > 1) {
            scratch.clear();
            pack_part(part, scratch, &self.budget)?;
        }
        parts.sort();
        scratch.clear();
        pack_position(&parts.into_iter().collect(), scratch, &self.budget)?;
        room_to_unpack(scratch, &self.budget)?;
        self.atlas.positions.intern(&self.atlas.scratch, &self.budget)
    }

    pub(super) fn numbered(&self, number: u32) -> Result<Position> {
        let mut unpacker =
            Unpacker { bytes: self.atlas.positions.get(number), games: &|id| self.program.signature(id).clone() };
        Ok(unpacker.value(&Type::Position)?.position().clone())
    }

    /// The parts of the very same game, without those that are finished. A finished part that is no goal stays
    /// `for_goals`, since it spoils the whole sum.
    pub(super) fn live_parts(&mut self, position: &Position, for_goals: bool) -> Result<Vec<Part>> {
        let mut live = Vec::new();
        for part in self.normal_parts(position, &[])? {
            let alone = part.clone().into();
            if !self.first_moves(&alone, false, 1)?.is_empty() || for_goals && !self.is_goal(&alone)? {
                live.push(part);
            }
        }
        Ok(live)
    }

    fn number_of(&mut self, position: &Position, for_goals: bool) -> Result<u32> {
        let parts = self.live_parts(position, for_goals)?;
        self.number(parts)
    }

    /// The number of what `found` leaves of a `position` whose parts are live already.
    pub(super) fn number_after(&mut self, position: &Position, found: &Move, for_goals: bool) -> Result<u32> {
        let mut parts = self.live_parts(&found.left, for_goals)?;
        parts.extend(
            position.parts().iter().enumerate().filter(|(index, _)| *index != found.part).map(|(_, part)| part.clone()),
        );
        self.number(parts)
    }

    /// The remoteness of a legal position that is not drawn.
    pub fn remoteness(&mut self, position: &Position) -> Result<u64> {
        let root = self.number_of(position, false)?;
        let mut known = std::mem::take(&mut self.atlas.remoteness);
        let result = paths::remoteness(self, root, &mut known);
        self.atlas.remoteness = known;
        result
    }

    /// A shortest list of moves from a legal position to a goal, in the user's own coordinates.
    pub fn solution(&mut self, position: &Position) -> Result<Option<Vec<Move>>> {
        let root = self.number_of(position, true)?;
        let Some(path) = paths::shortest_path(self, root)? else { return Ok(None) };
        let (mut at, mut moves) = (position.clone(), Vec::new());
        for (index, &next) in path.iter().enumerate().skip(1) {
            let (mut chosen, mut best) = (None, None);
            self.each_move(&at, true, &mut |engine, found| {
                if !found.is_claim && engine.number_of(&found.after(&at), true)? == next {
                    chosen = Some(found);
                }
                Ok(if chosen.is_some() { Visit::Stop } else { Visit::Next })
            })?;
            // A `same as` need not send the same games to one position, so the path may be of images only.
            for found in if chosen.is_none() { self.moves(&at, true)? } else { vec![] } {
                let root = self.number_of(&found.after(&at), true)?;
                if best.is_none()
                    && !found.is_claim
                    && paths::shortest_path(self, root)?.is_some_and(|rest| rest.len() == path.len() - index)
                {
                    best = Some(found);
                }
            }
            let found = chosen.or(best).ok_or_else(|| {
                Diagnostic::runtime(format!("no move of {} goes where its `same as` says", at.brief()))
                    .help("run `verify` to find the wrong hint")
            })?;
            at = found.after(&at);
            moves.push(found);
        }
        Ok(Some(moves))
    }
}

impl Terrain for Engine {
    fn decisive_options(&mut self, number: u32) -> Result<(Outcome, Option<Vec<u32>>)> {
        let position = self.numbered(number)?;
        let outcome = self.outcome(&position)?;
        if self.is_over(&position)? {
            return Ok((outcome, None));
        }
        let mut options = Vec::new();
        let mut add = |engine: &mut Engine, found: Move| {
            options.push(engine.number_after(&position, &found, false)?);
            Ok(Visit::Next)
        };
        match outcome {
            Outcome::Win => self.each_winning_move(&position, super::strategy::Listing::Bare, &mut add)?,
            _ => self.each_move(&position, false, &mut add)?,
        };
        Ok((outcome, Some(options)))
    }

    fn is_goal(&mut self, number: u32) -> Result<bool> {
        Engine::is_goal(self, &self.numbered(number)?)
    }

    fn steps(&mut self, number: u32) -> Result<Vec<u32>> {
        let position = self.numbered(number)?;
        let mut steps = Vec::new();
        self.each_move(&position, false, &mut |engine, found| {
            if !found.is_claim {
                steps.push(engine.number_after(&position, &found, true)?);
            }
            Ok(Visit::Next)
        })?;
        Ok(steps)
    }
}
