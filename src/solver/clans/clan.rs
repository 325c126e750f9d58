//! A family of components, together with the positions that they are.
//!
//! A heap of a take-and-break game is known by the rule of its game. Any other part has its followers listed, after
//! `same as`. No `worth` is used, since that keeps only the normal value.

use std::sync::Arc;

use hashbrown::HashMap;

use super::heap_rules::HeapRules;
use crate::base::{Cause, ComponentId, Diagnostic, InstanceId, Journal, Metered, Result};
use crate::lang::ir::shape::HeapReading;
use crate::lang::value::{Part, Position};
use crate::rules::hints::{self, Origin};
use crate::rules::legality::first_fault;
use crate::rules::{ComponentGraph, Instance, Rules};
use crate::solver::methods::misere_heaps::heap_size;
use crate::solver::whereabouts::round_a_cycle;
use crate::theory::misere::{Components, Family, Index, Monoid, Sum, Tally, Term};

/// A heap that is not the next of its game is listed up to this size, if no more than its followers are wanted.
const LARGEST_LISTED_HEAP: u64 = 512;

/// How far reading a position may add to the family.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    /// Not at all, so it fails on a part that is new.
    Known,
    /// With a heap come all smaller heaps of its game.
    Generous,
    /// As far as can be, only the followers are added.
    Exact,
}

/// Tells one clan with one quotient from any other. An element means nothing once its quotient has grown.
pub(crate) struct Stamp(Arc<Monoid>);

pub(crate) struct Clan {
    pub family: Family,
    graph: ComponentGraph,
    /// The component of each vertex of the graph whose followers are all listed, and the reverse.
    indexes: HashMap<ComponentId, Index>,
    vertices: HashMap<Index, ComponentId>,
    /// The instance and the reading of each of the family's heap games.
    pub heap_games: Vec<(Arc<Instance>, Arc<HeapReading>)>,
}

impl Clan {
    pub fn new(rules: &Rules) -> Result<Clan> {
        Ok(Clan {
            family: Family::new(rules.budget())?,
            graph: ComponentGraph::default(),
            indexes: HashMap::new(),
            vertices: HashMap::new(),
            heap_games: vec![],
        })
    }

    pub fn stamp(&self) -> Stamp {
        Stamp(self.family.monoid().clone())
    }

    pub(super) fn has_stamp(&self, stamp: &Stamp) -> bool {
        Arc::ptr_eq(&stamp.0, self.family.monoid())
    }

    /// The position that a `component` is, which must have a move.
    pub fn part(&self, component: Index) -> Result<Part> {
        if let Some(&vertex) = self.vertices.get(&component) {
            return Ok(self.graph.part(vertex).clone());
        }
        let components = &self.family.components;
        for (game, (instance, _)) in self.heap_games.iter().enumerate() {
            if let Some(size) = components.game(game).heaps.iter().position(|&heap| heap == component) {
                return instance.joint.part_of_numbers(&instance.fixed, &[size as i64]);
            }
        }
        Ok(Part::star(components.nim_size(component).unwrap_or(0) as i64))
    }

    /// The legal, impartial `sum` in the terms of the family. It is `None` only if the `reading` may add nothing.
    pub(super) fn tally(
        &mut self,
        (rules, heap_rules): (&mut Rules, &mut HeapRules),
        sum: &Position,
        reading: Reading,
    ) -> Result<Option<Tally>> {
        let mut tally = Tally::new();
        let mut waiting = vec![(sum, 1_u64)];
        while let Some((sum, count)) = waiting.pop() {
            for equal in sum.parts().chunk_by(Part::eq) {
                rules.budget().tick(8 + equal.len() / 4)?;
                let (part, count) = (&equal[0], times(count, equal.len() as u64)?);
                if reading != Reading::Known && rules.budget().limits.cache.is_some() {
                    self.family.keep_in(|| family_journal(rules, part))?;
                }
                if let Some((copies, term)) = part.copies_of() {
                    waiting.push((term, times(count, copies as u64)?));
                } else if let Some(term) = self.as_heap((rules, heap_rules), part, reading)? {
                    tally.push((term, count));
                } else {
                    for own in hints::normal_parts(&mut rules.evaluator, &part.clone().into(), Origin::Play)? {
                        let term = match self.as_heap((rules, heap_rules), &own, reading)? {
                            None => self.listed(rules, own, reading)?.map(Term::Component),
                            heap => heap,
                        };
                        let Some(term) = term else { return Ok(None) };
                        tally.push((term, count));
                    }
                }
            }
        }
        Ok(Some(tally))
    }

    /// The term for `part`, if it is a Nim heap or is to be known by the rule of its game.
    fn as_heap(
        &mut self,
        (rules, heap_rules): (&mut Rules, &mut HeapRules),
        part: &Part,
        reading: Reading,
    ) -> Result<Option<Term>> {
        if let Some(size) = part.star_size() {
            return Ok(Some(Term::NimHeap(size as u64)));
        }
        let Some(size) = heap_size(part, rules) else { return Ok(None) };
        let Some(id) = rules.instance_of(part)? else { return Ok(None) };
        let Some(game) = self.heap_game((rules, heap_rules), id, reading)? else { return Ok(None) };
        loop {
            let own = self.family.components.game(game);
            let next = own.heaps.len() as u64;
            let skips_heaps = reading == Reading::Exact
                && (next + 1..=LARGEST_LISTED_HEAP).contains(&size)
                && self.family.period(game).is_none();
            if size < next || next >= own.rule.from as u64 {
                return Ok((!skips_heaps).then_some(Term::Heap { game, size }));
            }
            let (instance, _) = &self.heap_games[game];
            let small = instance.joint.part_of_numbers(&instance.fixed, &[next as i64])?;
            // An illegal heap is no option of any other.
            let is_legal = first_fault(&mut rules.evaluator, &small.clone().into())?.is_none();
            let reading = if skips_heaps { Reading::Known } else { reading };
            let component = if is_legal { self.listed(rules, small, reading)? } else { Some(Components::ZERO) };
            let Some(component) = component else { return Ok(None) };
            self.family.components.add_small_heap(game, component);
        }
    }

    /// The number that the family has for the instance `id`, if that is a take-and-break game.
    fn heap_game(
        &mut self,
        (rules, heap_rules): (&mut Rules, &mut HeapRules),
        id: InstanceId,
        reading: Reading,
    ) -> Result<Option<usize>> {
        let known = self.heap_games.iter().position(|(instance, _)| instance.id == id);
        if known.is_some() || reading == Reading::Known {
            return Ok(known);
        }
        let Some(own) = heap_rules.of(rules, id)? else { return Ok(None) };
        self.heap_games.extend(rules.instances.get(id).map(|instance| (instance.clone(), own.clone())));
        Ok(Some(self.family.components.add_game(own.rule.clone())))
    }

    /// The component that `part` is with no hint applied to itself.
    fn listed(&mut self, rules: &mut Rules, part: Part, reading: Reading) -> Result<Option<Index>> {
        let Some(root) = self.graph.id_of(&mut rules.evaluator, part)? else { return Ok(Some(Components::ZERO)) };
        if reading != Reading::Known && !self.indexes.contains_key(&root) {
            self.list_followers(rules, root)?;
        }
        Ok(self.indexes.get(&root).copied())
    }

    /// Makes components of `root` and its followers, each after its own. What is finished stays if that is stopped.
    fn list_followers(&mut self, rules: &mut Rules, root: ComponentId) -> Result<()> {
        // Each open vertex, and how many of its options have all their parts.
        let mut path: indexmap::IndexMap<ComponentId, usize> = [(root, 0)].into();
        while let Some((&vertex, finished)) = path.last_mut() {
            if let Some(size) = self.graph.part(vertex).star_size() {
                self.indexes.insert(vertex, self.family.components.nim_heap(size as u64, rules.budget())?);
                path.pop();
                continue;
            }
            let options = self.graph.options(&mut rules.evaluator, vertex, None)?;
            let is_listed = |part: &ComponentId| self.indexes.contains_key(part);
            *finished += options[*finished..].iter().take_while(|option| option.iter().all(is_listed)).count();
            rules.budget().tick(4)?;
            match options.get(*finished).and_then(|option| option.iter().find(|part| !is_listed(part))) {
                Some(&part) => {
                    if let (start, Some(_)) = path.insert_full(part, 0) {
                        let cycle: Vec<Part> =
                            path.keys().skip(start).map(|&own| self.graph.part(own).clone()).collect();
                        return Err(cycle_error(&cycle));
                    }
                }
                None => {
                    let sum = |option: &Vec<ComponentId>| option.iter().map(|part| self.indexes[part]).collect::<Sum>();
                    let component = self.family.components.add(options.iter().map(sum).collect());
                    self.indexes.insert(vertex, component);
                    self.vertices.insert(component, vertex);
                    path.pop();
                }
            }
        }
        Ok(())
    }
}

/// The journal of the families whose first game is that of `part`.
fn family_journal(rules: &mut Rules, part: &Part) -> Result<Option<Journal>> {
    let instance = rules.instance_of(part)?.and_then(|id| rules.instances.get(id));
    instance.map_or(Ok(None), |instance| instance.journal("misere family", &rules.evaluator))
}

fn times(count: u64, copies: u64) -> Result<u64> {
    count.checked_mul(copies).ok_or_else(|| Diagnostic::limit("limit reached: this sum has more than 2**64 parts"))
}

fn cycle_error(cycle: &[Part]) -> Diagnostic {
    Diagnostic::runtime("play can go round a cycle, so there is no misère form, genus or quotient")
        .because(Cause::Cycle)
        .note(round_a_cycle(cycle.iter().map(Part::brief)))
        .help("`outcome(misere(p))` and `strategy misere(p)` work with cycles")
}
