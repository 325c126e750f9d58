//! The winners of an invariant game, by a sieve over a box that grows with the questions.
//!
//! Its rule is read only when a winner is asked for that has not come cheaply. Then the sieve and the cut-off search
//! take turns, since a search may need only a small part of the box.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::base::{BoxJournals, Metered, Result, SHORTEST_TURN_TICKS};
use crate::graph::{FEW_DIMENSIONS, Key};
use crate::lang::ir::shape::{self, Obstacle, OffsetReading, ShapeReading};
use crate::rules::legality::first_fault;
use crate::rules::{Evaluator, Instance, NumberRoutine, moves};
use crate::solve::sieve::{Coordinates, Exception, Sieve};
use crate::solver::audit::audit_at;
use crate::solver::method::Method;
use crate::solver::study::Study;
use crate::theory::Outcome;

/// The most states in a box, at a bit each.
const LARGEST_BOX: u64 = if usize::BITS < 64 { 1 << 30 } else { 1 << 34 };
/// The box of earlier questions is given up if a new one would be this many times the size of both it and its own.
const WASTED_FACTOR: u64 = 64;
/// The walk goes on by at least so many states, and by no more at a time.
const STRIDE: usize = 1 << 12;
/// What the sieve may cost before the cut-off search has had a turn.
const FREE_TICKS: u64 = 2_000_000;
/// A box that is grown costs up to about this many times as much as the last.
const GROWTH_FACTOR: u64 = 16;
const STATES_PER_TICK: u64 = 512;
/// The rule is compared with the offsets at the corner of a box, and at these fractions of the way there.
const AUDITED_FRACTIONS: [[u32; FEW_DIMENSIONS]; 4] = [[1, 1, 1, 1], [2, 3, 2, 5], [7, 2, 3, 2], [61, 97, 13, 7]];
const MOST_AUDITED_OPTIONS: usize = 2_500;

/// The routines of [`OffsetReading`].
struct Routines {
    offsets: NumberRoutine,
    exceptions: Option<NumberRoutine>,
}

enum Reading {
    NotYet,
    Read(Routines),
    Refused(Obstacle),
}

pub(in crate::solver) struct SieveMethod {
    instance: Arc<Instance>,
    reading: Reading,
    sieve: Sieve,
    /// A box goes there by its sides.
    journals: BoxJournals,
    /// How many ticks its next turn may take.
    pub credit: u64,
    /// What its box has cost so far.
    spent: u64,
}

/// The sieve of an instance, if its state is a few `nat`s.
pub(in crate::solver) fn offer(study: &Study) -> Option<SieveMethod> {
    let instance = study.instance.clone().filter(|_| study.dimensions().is_some())?;
    Some(SieveMethod {
        instance,
        reading: Reading::NotYet,
        sieve: Sieve::default(),
        journals: BoxJournals::default(),
        credit: FREE_TICKS,
        spent: 0,
    })
}

fn volume(sides: [u64; FEW_DIMENSIONS]) -> u64 {
    sides.into_iter().fold(1, u64::saturating_mul)
}

/// The smallest of the `boxes` in the cache that holds `state`, unless it is far larger than the `wanted` one.
fn kept_box(boxes: &[Vec<u64>], state: &[i64], wanted: Coordinates) -> Option<Coordinates> {
    let holds = |sides: &[u64; FEW_DIMENSIONS]| state.iter().zip(sides).all(|(&at, &side)| (at as u64) < side);
    let holding = boxes.iter().filter_map(|sides| sides[..].try_into().ok()).filter(holds);
    let smallest = holding.min_by_key(|&sides| volume(sides))?;
    (volume(smallest) / GROWTH_FACTOR <= volume(wanted.map(u64::from))).then(|| smallest.map(|side| side as u32))
}

impl SieveMethod {
    /// Who wins the legal `state`, if that takes no work.
    #[inline(always)]
    pub fn known(&self, state: &[i64]) -> Option<Outcome> {
        self.sieve.is_lost(state).map(|is_lost| if is_lost { Outcome::Lose } else { Outcome::Win })
    }

    #[inline]
    pub fn known_by_key(&self, key: Key) -> Option<Outcome> {
        if self.sieve.walked() == 0 { None } else { self.known(&self.state(key)?[..self.dimensions()]) }
    }

    /// Why it has given the instance up, if it has.
    pub fn obstacle(&self) -> Option<&Obstacle> {
        if let Reading::Refused(obstacle) = &self.reading { Some(obstacle) } else { None }
    }

    /// Whether a turn could ever tell who wins `key`.
    pub fn may_answer(&self, key: Key) -> bool {
        self.obstacle().is_none() && self.state(key).and_then(|state| self.sides_for(&state)).is_some()
    }

    fn dimensions(&self) -> usize {
        self.instance.codec.packing.dimensions()
    }

    fn state(&self, key: Key) -> Option<[i64; FEW_DIMENSIONS]> {
        let mut state = [0; FEW_DIMENSIONS];
        self.instance.codec.packing.unpack(key, &mut state).then_some(state)
    }

    /// The sides of the box for `state`, unless that is too large. A side that must grow nearly doubles, so that few
    /// boxes are made. With a power of two, the states of a column would compete for one place in the cache.
    fn sides_for(&self, state: &[i64; FEW_DIMENSIONS]) -> Option<Coordinates> {
        let own = state.map(|at| at as u64 + 1);
        let present = self.sieve.sides().map(u64::from);
        let grown = std::array::from_fn(|axis| {
            if own[axis] <= present[axis] { present[axis] } else { own[axis].max(present[axis] * 7 / 4 + 1) }
        });
        let affordable = volume(own).max(volume(present)).saturating_mul(WASTED_FACTOR).min(LARGEST_BOX);
        let fits = |sides: &[u64; FEW_DIMENSIONS]| {
            volume(*sides) <= affordable && sides.iter().all(|&side| side <= u32::MAX.into())
        };
        [grown, own].into_iter().find(fits).map(|sides| sides.map(|side| side as u32))
    }

    /// Works toward the state with this `key`, for as long as its credit lasts.
    pub fn take_turn(&mut self, key: Key, evaluator: &mut Evaluator) -> Result<Option<Outcome>> {
        let Some((state, sides)) = self.state(key).and_then(|state| Some((state, self.sides_for(&state)?))) else {
            return Ok(None);
        };
        if self.obstacle().is_some() {
            return Ok(None);
        }
        let to_allocate = if sides == self.sieve.sides() { 0 } else { volume(sides.map(u64::from)) };
        if self.credit < SHORTEST_TURN_TICKS + to_allocate / STATES_PER_TICK {
            return Ok(None);
        }
        let state = &state[..self.dimensions()];
        let started = evaluator.budget.ticks();
        match evaluator.turn(self.credit, |evaluator| self.sift(state, sides, evaluator)) {
            Err(error) if error.is_stop() => return Err(error),
            Ok(None | Some(None)) => {}
            Ok(Some(Some(obstacle))) => self.reading = Reading::Refused(obstacle),
            // The error may be in a state that play never reaches.
            Err(error) => self.reading = Reading::Refused(Obstacle(format!("a state of its box fails with {error}"))),
        }
        let cost = evaluator.budget.ticks() - started;
        self.spent += cost;
        let outcome = self.known(state);
        self.credit = match outcome {
            Some(_) => self.credit.max(GROWTH_FACTOR * self.spent),
            None => self.credit.saturating_sub(cost),
        };
        Ok(outcome)
    }

    /// Walks past `state` in a box with these `sides`, unless the rule turns out to have an obstacle.
    fn sift(&mut self, state: &[i64], mut sides: Coordinates, evaluator: &mut Evaluator) -> Result<Option<Obstacle>> {
        let Instance { joint, fixed, .. } = &*self.instance;
        if let Reading::NotYet = self.reading {
            self.journals = BoxJournals::new(self.instance.journal("sieve", evaluator)?);
            let budget = evaluator.budget.apart();
            self.reading = match shape::offsets(&joint.members[0].game, fixed, evaluator, &budget)? {
                ShapeReading::Shape(OffsetReading { offsets, exceptions }) => Reading::Read(Routines {
                    offsets: NumberRoutine::new(&offsets),
                    exceptions: exceptions.as_ref().map(NumberRoutine::new),
                }),
                ShapeReading::Refused(obstacle) => return Ok(Some(obstacle)),
            };
        }
        let Reading::Read(routines) = &mut self.reading else { return Ok(None) };
        if sides != self.sieve.sides() {
            sides = kept_box(self.journals.boxes(&evaluator.budget)?, state, sides).unwrap_or(sides);
            let corner: Vec<i64> = sides[..state.len()].iter().map(|&side| i64::from(side) - 1).collect();
            let Some(offsets) = routines.offsets_at(&corner, evaluator)? else {
                return Ok(Some(Obstacle(
                    "one of its moves does not lead downward from every state that has room for it".to_owned(),
                )));
            };
            if let Some(obstacle) = audit_offsets(&self.instance, &corner, &offsets, evaluator)? {
                return Ok(Some(obstacle));
            }
            // The old box goes first, so that the two are never held at once.
            self.sieve = Sieve::default();
            self.sieve = Sieve::new(sides, &offsets, &evaluator.budget)?;
            self.sieve.journal = self.journals.open(sides.map(u64::from).into(), &evaluator.budget);
        }
        while self.sieve.is_lost(state).is_none() {
            routines.walk_on(&mut self.sieve, state.len(), evaluator)?;
        }
        Ok(None)
    }
}

impl Routines {
    /// The offsets of the box with this `corner`, ascending. `None` if one is 0, or does not hold all through the box.
    fn offsets_at(&mut self, corner: &[i64], evaluator: &mut Evaluator) -> Result<Option<Vec<Coordinates>>> {
        let mut listed: Vec<(Coordinates, bool)> = Vec::new();
        for record in self.offsets.run(corner, evaluator)?.chunks_exact(corner.len() + 1) {
            let offset = std::array::from_fn(|axis| record[..corner.len()].get(axis).map_or(0, |&by| by as u32));
            let is_within = record.iter().zip(corner).all(|(&by, &at)| by <= at as u64);
            listed.push((offset, is_within && record[corner.len()] == 1 && offset != Coordinates::default()));
        }
        self.offsets.release();
        evaluator.budget.tick(listed.len())?;
        listed.sort_unstable();
        listed.dedup();
        Ok(listed.into_iter().map(|(offset, holds)| holds.then_some(offset)).collect())
    }

    /// Walks a stride of the `sieve`. If there may be exceptions, that ends with its row.
    fn walk_on(&mut self, sieve: &mut Sieve, dimensions: usize, evaluator: &mut Evaluator) -> Result<()> {
        let start = sieve.walked();
        let Some(routine) = &mut self.exceptions else {
            return sieve.walk((start + STRIDE).min(sieve.volume()), &[], &evaluator.budget);
        };
        let mut args: Vec<i64> = sieve.state(start)[..dimensions].iter().map(|&at| at.into()).collect();
        let first = args[dimensions - 1] as usize;
        let count = STRIDE.min(sieve.sides()[dimensions - 1] as usize - first);
        args.push((first + count - 1) as i64);
        let exception =
            |&number: &u64| Exception { index: start + ((number / 2) as usize - first), is_lost: number % 2 == 1 };
        let exceptions: Vec<Exception> = routine.run(&args, evaluator)?.iter().map(exception).collect();
        sieve.walk(start + count, &exceptions, &evaluator.budget)
    }
}

/// Compares the `offsets` with the moves of the rule, at some states of the box with this `corner`.
fn audit_offsets(
    instance: &Instance,
    corner: &[i64],
    offsets: &[Coordinates],
    evaluator: &mut Evaluator,
) -> Result<Option<Obstacle>> {
    for fractions in AUDITED_FRACTIONS {
        let state: Vec<i64> = corner.iter().zip(fractions).map(|(&at, fraction)| at / i64::from(fraction)).collect();
        let target = |offset: &Coordinates| state.iter().zip(offset).map(|(&at, &by)| at - i64::from(by)).collect();
        let targets = offsets.iter().map(target).filter(|target: &Vec<i64>| target.iter().all(|&at| at >= 0));
        let targets: Vec<Vec<i64>> = targets.take(MOST_AUDITED_OPTIONS + 1).collect();
        let part = instance.joint.part_of_numbers(&instance.fixed, &state)?;
        if targets.len() > MOST_AUDITED_OPTIONS
            || first_fault(evaluator, &part.clone().into())?.is_some()
            || moves::ending(evaluator, &part, None)?.is_some()
        {
            continue;
        }
        let mut predicted = BTreeSet::new();
        for target in targets {
            if first_fault(evaluator, &instance.joint.part_of_numbers(&instance.fixed, &target)?.into())?.is_none() {
                predicted.insert(target);
            }
        }
        if let Some(obstacle) = audit_at(evaluator, &instance.joint, &instance.fixed, &state, &predicted)? {
            return Ok(Some(obstacle));
        }
    }
    Ok(None)
}

impl Method for SieveMethod {
    fn bytes_held(&self) -> usize {
        self.sieve.bytes_held()
    }

    fn positions(&self) -> usize {
        self.sieve.walked()
    }
}
