//! Picks a method for a family from the shape of its rule.

use std::sync::Arc;

use super::audit::Claim;
use super::teams::Tactic;
use super::{Engine, Tuning};
use crate::base::{Budget, InstanceId, Metered, Result, counted};
use crate::lang::ir::shape::{self, Geometry, HeapReading, Obstacle, Reading, Stretches};
use crate::lang::ir::{Game, Routine, Stage};
use crate::lang::value::{Part, Type, Value};
use crate::solve::grid::MOST_DIMENSIONS;
use crate::solve::stencil::{MOST_STEPS, StencilSweep};
use crate::solve::{HeapSweep, LineSweep, Node};
use crate::theory::Nimber;
use crate::theory::rule::HeapRule;

/// A search from a state below this is over before a shape could be read.
const SMALL_STATE: i64 = 48;
/// What the heaps below the start of a rule may cost.
const FIRST_VALUES_TICKS: u64 = 300_000_000;

#[derive(Default)]
pub(super) enum Shape {
    #[default]
    Unread,
    Heap(Box<Heaps>),
    Lines(Box<LineSweep>),
    Stencil(Box<StencilSweep>),
    General(Obstacle),
}

/// The method of a take-and-break game.
pub(crate) struct Heaps {
    pub sweep: HeapSweep,
    pub(super) stretches: Stretches,
    /// No heap from this one on lies on a cycle. The general search values the smaller ones, since a strategy that
    /// really ends the game needs the order in which it labels their cycles.
    acyclic_from: usize,
}

/// The heaps that a take-and-break rule does not cover.
struct SmallHeaps {
    values: Vec<Nimber>,
    /// See [`Heaps::acyclic_from`]. Every cycle passes through a small heap, so their search has met them all.
    acyclic_from: usize,
}

impl Shape {
    pub fn bytes_held(&self) -> usize {
        match self {
            Shape::Heap(heaps) => heaps.sweep.bytes_held(),
            Shape::Lines(sweep) => sweep.bytes_held(),
            Shape::Stencil(sweep) => sweep.bytes_held(),
            _ => 0,
        }
    }

    /// Whether reading it has met a cycle, which its sweep would not notice.
    pub fn has_cycles(&self) -> bool {
        matches!(self, Shape::Heap(heaps) if heaps.acyclic_from > 0)
    }

    /// The value of `state`, if it is legal and the sweep has it already.
    #[inline(always)]
    pub fn known(&self, state: &[i64]) -> Option<Nimber> {
        match (self, state) {
            (Shape::Stencil(sweep), &[row @ 0..=i64::MAX, column @ 0..=i64::MAX]) => {
                sweep.known(row as usize, column as usize)
            }
            (Shape::Heap(heaps), &[heap @ 0..=i64::MAX]) => heaps.sweep.known(heap as usize),
            _ => None,
        }
    }
}

impl Engine {
    /// Values the heaps that the `rule` does not cover, by the definition. An illegal heap is no option of any other,
    /// so what stands for it is never read.
    fn small_heaps(&mut self, game: &Arc<Game>, fixed: &[Value], rule: &HeapRule) -> Result<Option<SmallHeaps>> {
        // This may be called in the middle of a search, so it takes an engine of its own.
        let mut apart = self.fork(Tuning { plain: true, ..self.methods });
        let values = apart.optional(FIRST_VALUES_TICKS, |engine| {
            let value = |heap: usize| {
                let position = game.part(fixed, &[heap as i64])?.into();
                if engine.first_fault(&position)?.is_some() {
                    Ok(Some(0))
                } else {
                    engine.value(&position).map(|value| value.finite())
                }
            };
            (0..rule.from).map(value).collect::<Result<Option<Vec<Nimber>>>>()
        });
        let values = match values {
            Ok(Some(Some(values))) => values,
            Err(error) if error.is_stop() => return Err(error),
            // An error may be in a heap that no question will reach.
            _ => return Ok(None),
        };
        let family = apart.family_of(game, &game.part(fixed, &[0])?.args)?;
        let on_cycles = apart.store.on_cycles().iter().filter(|node| node.family == family);
        let largest = on_cycles.filter_map(|node| node.key.as_natural()).max();
        Ok(Some(SmallHeaps { values, acyclic_from: largest.map_or(0, |heap| heap as usize + 1) }))
    }

    fn heap_shape(&mut self, game: &Arc<Game>, fixed: &[Value], routine: &Routine) -> Result<Shape> {
        let HeapReading { rule, stretches } = match shape::heap_rule(routine, &self.budget)? {
            Reading::Shape(reading) => reading,
            Reading::Refused(obstacle) => return Ok(Shape::General(obstacle)),
        };
        if let Some(obstacle) = self.audit(game, fixed, routine, Claim::Heap(&rule))? {
            return Ok(Shape::General(obstacle));
        }
        if let Some(SmallHeaps { values, acyclic_from }) = self.small_heaps(game, fixed, &rule)?
            && let Some(sweep) = HeapSweep::new(rule, &values)
        {
            return Ok(Shape::Heap(Box::new(Heaps { sweep, stretches, acyclic_from })));
        }
        let reason = "its small heaps do not all have small finite values that are quick to find";
        Ok(Shape::General(Obstacle(reason.to_owned())))
    }

    fn geometric_shape(&mut self, game: &Game, fixed: &[Value], routine: &Routine) -> Result<Shape> {
        let geometry = match shape::geometry(routine, &self.budget)? {
            Reading::Shape(geometry) => geometry,
            Reading::Refused(obstacle) => return Ok(Shape::General(obstacle)),
        };
        let claim = match &geometry {
            Geometry::Runs(runs) => Claim::Runs(runs),
            Geometry::Steps(steps) if steps.len() <= MOST_STEPS => Claim::Steps(steps),
            Geometry::Steps(_) => return Ok(Shape::General(Obstacle::few_moves())),
        };
        Ok(match (self.audit(game, fixed, routine, claim)?, geometry) {
            (Some(obstacle), _) => Shape::General(obstacle),
            (None, Geometry::Runs(runs)) => Shape::Lines(Box::new(LineSweep::new(runs))),
            (None, Geometry::Steps(steps)) => Shape::Stencil(Box::new(StencilSweep::new(&steps))),
        })
    }

    fn read_shape(&mut self, id: InstanceId) -> Result<Shape> {
        let general = |reason: &str| Ok(Shape::General(Obstacle(reason.to_owned())));
        let family = self.family(id);
        let Some(game) = family.game.clone().filter(|_| !family.is_plain) else { return general("") };
        let (fixed, state) = (family.fixed.clone(), game.select(false, &game.signature.params));
        if !(1..=MOST_DIMENSIONS).contains(&state.clone().count()) || state.clone().any(|param| param.ty != Type::Nat) {
            return general("its state is not one to four `nat`s");
        }
        let routine = self.specialise(&game, &fixed, Stage::Moves)?;
        if routine.params.len() > 1 {
            return self.geometric_shape(&game, &fixed, &routine);
        }
        let as_heap = self.heap_shape(&game, &fixed, &routine)?;
        if let Shape::Heap(_) = as_heap {
            return Ok(as_heap);
        }
        // Of two obstacles, that to a heap game says more about a rule over one number.
        Ok(match self.geometric_shape(&game, &fixed, &routine)? {
            Shape::General(_) => as_heap,
            lines => lines,
        })
    }

    pub(super) fn shape(&mut self, id: InstanceId) -> Result<&mut Shape> {
        if let Shape::Unread = self.family(id).shape {
            self.families.all[id.index()].shape = self.read_shape(id)?;
        }
        Ok(&mut self.families.all[id.index()].shape)
    }

    /// The value of `node` by the method of its family's shape, if it has one.
    pub(super) fn value_by_shape(&mut self, node: Node) -> Result<Option<Nimber>> {
        let (layout, mut state) = (&self.store.table(node.family).layout, [0; MOST_DIMENSIONS]);
        let count = layout.naturals.len().min(MOST_DIMENSIONS);
        let is_small = layout.ints_of_key(node.key, &mut state) && state.iter().all(|&at| at < SMALL_STATE);
        if is_small && matches!(self.family(node.family).shape, Shape::Unread) {
            return Ok(None);
        }
        let is_direct = layout.key_of_ints(&state[..count]) == Some(node.key);
        self.shape(node.family)?;
        match &mut self.families.all[node.family.index()].shape {
            Shape::Heap(heaps) if is_direct && state[0] as usize >= heaps.acyclic_from => {
                heaps.sweep.value(state[0] as usize, &self.budget)
            }
            Shape::Lines(sweep) if is_direct => sweep.value(&state[..count], &self.budget),
            Shape::Stencil(sweep) if is_direct => {
                sweep.value(state[0] as usize, state[1] as usize, self.store.table(node.family).positions, &self.budget)
            }
            _ => Ok(None),
        }
    }

    /// The method of the legal `part`, if its game is take-and-break.
    pub fn heaps(&mut self, part: &Part) -> Result<Option<(&mut Heaps, &Budget)>> {
        let Some(game) = self.program.game(part.game.id).cloned() else { return Ok(None) };
        let id = self.family_of(&game, &part.args)?;
        self.shape(id)?;
        let Shape::Heap(heaps) = &mut self.families.all[id.index()].shape else { return Ok(None) };
        Ok(Some((heaps, &self.budget)))
    }

    /// How the values of a family are found, in words.
    pub(super) fn method_of(&mut self, id: InstanceId) -> Result<String> {
        let solved = counted(self.solved(id), "position");
        if self.family(id).game.is_none() {
            return Ok(format!("a search of whole sums, since misère values do not add ({solved} so far)"));
        }
        if self.family(id).is_plain {
            return Ok(format!("the plain definition ({solved} so far)"));
        }
        if self.family(id).teamwork.as_ref().is_some_and(|work| work.tactic == Tactic::Pruned) {
            return Ok(format!(
                "a pruned search, since every move shrinks the state and values stay small ({solved} so far)"
            ));
        }
        Ok(match self.shape(id)? {
            Shape::Heap(heaps) => {
                let sweep = &heaps.sweep;
                let kind = sweep.technique().map_or("a subtraction game".to_owned(), |technique| {
                    format!("a take-and-break game, by {technique}")
                });
                match sweep.period().zip(sweep.rule.theorem()) {
                    Some((period, theorem)) => {
                        format!("{kind}; period {} from {}, proved by {theorem}", period.length, period.start)
                    }
                    None => kind,
                }
            }
            Shape::Lines(_) => "runs along lines, with the set of values on each line in place of its moves".to_owned(),
            Shape::Stencil(_) => {
                "fixed steps, swept a whole anti-diagonal at a time once the positions asked about are dense".to_owned()
            }
            Shape::General(Obstacle(reason)) => format!(
                "a search of the positions that it reaches ({solved} so far). It has no faster one, since {reason}"
            ),
            Shape::Unread => unreachable!("the shape has just been read"),
        })
    }
}
