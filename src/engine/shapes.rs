//! Picks a method for a family from the shape of its rule.

use std::sync::Arc;

use super::teams::Tactic;
use super::{Engine, Methods};
use crate::diagnostic::{Result, counted};
use crate::ir::shape::{self, Geometry, Obstacle};
use crate::ir::{Game, Stage};
use crate::solve::grid::MOST_DIMENSIONS;
use crate::solve::stencil::{MOST_STEPS, StencilSweep};
use crate::solve::{FamilyId, HeapSweep, LineSweep, Node};
use crate::theory::Nimber;
use crate::theory::period::Period;
use crate::theory::rule::HeapRule;
use crate::value::{Part, Type, Value};

/// A search from a state below this is over before a shape could be read.
const SMALL_STATE: i64 = 48;
/// What the heaps below the start of a rule may cost.
const FIRST_VALUES_TICKS: u64 = 300_000_000;

#[derive(Default)]
pub(super) enum Shape {
    #[default]
    Unread,
    Heap(Box<HeapSweep>),
    Lines(Box<LineSweep>),
    Stencil(Box<StencilSweep>),
    General(Obstacle),
}

impl Shape {
    pub fn bytes_held(&self) -> usize {
        match self {
            Shape::Heap(sweep) => sweep.bytes_held(),
            Shape::Lines(sweep) => sweep.bytes_held(),
            Shape::Stencil(sweep) => sweep.bytes_held(),
            _ => 0,
        }
    }

    /// The value of `state`, if it is legal and the sweep has it already.
    #[inline(always)]
    pub fn known(&self, state: &[i64]) -> Option<Nimber> {
        match (self, state) {
            (Shape::Stencil(sweep), &[row @ 0..=i64::MAX, column @ 0..=i64::MAX]) => {
                sweep.known(row as usize, column as usize)
            }
            (Shape::Heap(sweep), &[heap @ 0..=i64::MAX]) => sweep.known(heap as usize),
            _ => None,
        }
    }
}

impl Engine {
    /// The values of the heaps that the `rule` does not cover, by the definition. An illegal heap is no option of
    /// any other, so what stands for it is never read.
    fn first_values(&mut self, game: &Arc<Game>, fixed: &[Value], rule: &HeapRule) -> Result<Option<Vec<Nimber>>> {
        // This may be called in the middle of a search, so it takes an engine of its own.
        let mut apart = self.fork(Methods { plain: true, ..self.methods });
        let values = apart.optional(FIRST_VALUES_TICKS, |engine| {
            let value = |heap: usize| {
                let mut fixed = fixed.iter().cloned();
                let args = game
                    .fixed
                    .iter()
                    .flat_map(|&is_fixed| if is_fixed { fixed.next() } else { Some(Value::Int(heap as i64)) });
                let position = Part::new(&game.signature, args)?.into();
                if engine.first_fault(&position)?.is_some() {
                    Ok(Some(0))
                } else {
                    engine.value(&position).map(|value| value.finite())
                }
            };
            (0..rule.from).map(value).collect::<Result<Option<Vec<Nimber>>>>()
        });
        // An error may be in a heap that no question will reach.
        values.map(Option::flatten).or_else(|error| if error.is_stop() { Err(error) } else { Ok(None) })
    }

    fn read_shape(&mut self, id: FamilyId) -> Result<Shape> {
        let general = |reason: &str| Ok(Shape::General(Obstacle(reason.to_owned())));
        let family = self.family(id);
        let Some(game) = family.game.clone().filter(|_| !family.is_plain) else { return general("") };
        let (fixed, state) = (family.fixed.clone(), game.select(false, &game.signature.params));
        if !(1..=MOST_DIMENSIONS).contains(&state.clone().count()) || state.clone().any(|param| param.ty != Type::Nat) {
            return general("its state is not one to four `nat`s");
        }
        let routine = self.specialise(&game, &fixed, Stage::Moves);
        let mut obstacle = None;
        if routine.params.len() == 1 {
            match shape::heap_rule(&routine) {
                Ok(rule) => {
                    match self.first_values(&game, &fixed, &rule)?.and_then(|first| HeapSweep::new(rule, &first)) {
                        Some(sweep) => return Ok(Shape::Heap(Box::new(sweep))),
                        None => {
                            obstacle = Some(Obstacle(
                                "its small heaps do not all have small finite values that are quick to find".to_owned(),
                            ))
                        }
                    }
                }
                Err(found) => obstacle = Some(found),
            }
        }
        Ok(match shape::geometry(&routine) {
            Ok(Geometry::Runs(runs)) => Shape::Lines(Box::new(LineSweep::new(runs))),
            Ok(Geometry::Steps(steps)) if steps.len() <= MOST_STEPS => {
                Shape::Stencil(Box::new(StencilSweep::new(&steps)))
            }
            other => Shape::General(obstacle.or(other.err()).unwrap_or_else(Obstacle::few_moves)),
        })
    }

    pub(super) fn shape(&mut self, id: FamilyId) -> Result<&mut Shape> {
        if let Shape::Unread = self.family(id).shape {
            self.families.all[id as usize].shape = self.read_shape(id)?;
        }
        Ok(&mut self.families.all[id as usize].shape)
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
        match &mut self.families.all[node.family as usize].shape {
            Shape::Heap(sweep) if is_direct => sweep.value(state[0] as usize, &self.budget),
            Shape::Lines(sweep) if is_direct => sweep.value(&state[..count], &self.budget),
            Shape::Stencil(sweep) if is_direct => {
                sweep.value(state[0] as usize, state[1] as usize, self.store.table(node.family).positions, &self.budget)
            }
            _ => Ok(None),
        }
    }

    /// The sweep of the legal `part`, if its game is take-and-break.
    pub fn heap_sweep(&mut self, part: &Part) -> Result<Option<(&mut HeapSweep, &crate::limits::Budget)>> {
        let Some(game) = self.program.game(part.game.id).cloned() else { return Ok(None) };
        let id = self.family_of(&game, &part.args);
        self.shape(id)?;
        Ok(if let Shape::Heap(sweep) = &mut self.families.all[id as usize].shape {
            Some((sweep, &self.budget))
        } else {
            None
        })
    }

    /// For a heap far into a proved period: how many rounds at each end of a loop over its splits show every value.
    pub(super) fn telling_rounds(&mut self, part: &Part) -> Result<Option<usize>> {
        let Some(game) = self.program.game(part.game.id) else { return Ok(None) };
        let &[&Value::Int(heap @ 1_000_000..)] = &game.select(false, &part.args).collect::<Vec<_>>()[..] else {
            return Ok(None);
        };
        let sweep = self.heap_sweep(part)?.map(|(sweep, _)| sweep).filter(|sweep| !sweep.rule.breaks.is_empty());
        let rounds = sweep.and_then(|sweep| {
            sweep.period().map(|Period { start, length, .. }| start + length + 2 * sweep.rule.from + 2_000)
        });
        Ok(rounds.filter(|&rounds| heap as usize > 4 * rounds))
    }

    /// How the values of a family are found, in words.
    pub(super) fn method_of(&mut self, id: FamilyId) -> Result<String> {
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
            Shape::Heap(sweep) => {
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
