//! Coupled games: heaps of several kinds that break into one another. A kind is a game of a joint game, or the other
//! numbers of a state, such as the amount that was taken last.
//!
//! Which number is the heap, and which kinds there are, shows only in a position. So this method stands beside the one
//! that an instance has for values, and reads the rules when it is first asked about a large heap.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::base::{Metered, Result, SequenceJournal, counted};
use crate::graph::{Component, MOST_DIMENSIONS};
use crate::lang::builtin::Op;
use crate::lang::ir::generator::Endings;
use crate::lang::ir::shape::{KindReading, Kinds, ShapeReading, Stretches};
use crate::lang::ir::simplify::{Order, simplify};
use crate::lang::ir::{Expr, Head, Routine, Stage};
use crate::lang::value::{Type, Value};
use crate::rules::{Evaluator, Instance, Rules, specialise};
use crate::solve::{CoupledSweep, KindSweep, PeriodicSweep, Tables};
use crate::solver::audit::{ShapeClaim, audit};
use crate::solver::method::{Method, ProvedHeap, ValueMethod};
use crate::solver::small_heaps::small_heaps;
use crate::solver::study::Study;
use crate::theory::Nimber;
use crate::theory::coupled::{CoupledRule, KindHeap};

const MOST_KINDS: usize = 128;
/// The most heaps, of all kinds together, that may lie below the start of the rule.
const MOST_SMALL_HEAPS: usize = 1 << 15;
/// The search of a smaller heap costs less than to read the rules: where moves split it, and where they do not.
const LEAST_SPLIT_HEAP: i64 = 1 << 8;
const LEAST_HEAP: i64 = 1 << 14;
/// From here on a heap is always worth a reading, whatever other method its instance has.
const HUGE_HEAP: i64 = 1 << 24;

type Numbers = SmallVec<[i64; MOST_DIMENSIONS]>;

/// Some kinds that no move leaves.
struct System {
    kinds: Kinds,
    sweep: CoupledSweep,
    /// By kind.
    stretches: Vec<Stretches>,
}

pub(in crate::solver) struct Coupled {
    instance: Arc<Instance>,
    systems: Vec<System>,
    /// The rules are read for a heap of at least this size. It doubles each time, so that readings stay a small part of
    /// the work, and is `None` once one has failed.
    least_heap: Option<i64>,
    /// The [bits](crate::graph::Packing::bits_from) that show such a heap in a key.
    large_bits: u128,
}

/// The method, if the state is a few natural numbers. `has_rival` says whether the instance has another for its values.
pub(in crate::solver) fn offer(study: &Study, has_rival: bool) -> Option<Coupled> {
    let instance = study.instance.clone()?;
    let joint = &instance.joint;
    let is_suited = (2..=MOST_DIMENSIONS).contains(&joint.state_of(&joint.slots).count())
        && joint.state_of(&joint.slots).all(|slot| matches!(slot.ty, Type::Nat | Type::Bool | Type::State(_)));
    let has_sum = |moves: &Expr| moves.any(&|node| matches!(node.head, Head::Op(Op::Position(_))));
    let least_heap = match joint.games().flat_map(|game| game.flows(None)).any(has_sum) {
        _ if has_rival => HUGE_HEAP,
        true => LEAST_SPLIT_HEAP,
        false => LEAST_HEAP,
    };
    is_suited.then(|| {
        let large_bits = instance.codec.packing.bits_from(least_heap);
        Coupled { instance, systems: vec![], least_heap: Some(least_heap), large_bits }
    })
}

impl Coupled {
    /// The system and the heap that `state` is there, if its kind has been read.
    fn find(&self, state: &[i64]) -> Option<(usize, KindHeap<i64>)> {
        self.systems.iter().enumerate().rev().find_map(|(index, system)| Some((index, system.kinds.heap(state)?)))
    }

    /// Whether `component` is none of its business, as shows at a glance. Most games of numbers pay only for this test.
    #[inline(always)]
    pub fn is_idle_at(&self, component: Component) -> bool {
        self.systems.is_empty()
            && component.key.as_bits().map_or(self.least_heap.is_none(), |bits| bits & self.large_bits == 0)
    }

    fn state_of(&self, component: Component, rules: &Rules) -> Option<Numbers> {
        let packing = self.instance.codec.packing;
        let joint = &self.instance.joint;
        let mut state = Numbers::from_elem(0, joint.state_of(&joint.slots).count());
        if packing.unpack(component.key, &mut state) {
            return Some(state);
        }
        joint.numbers_of(&rules.part(component).ok()?).map(Numbers::from_vec)
    }

    /// As [`Coupled::find`], for a `component`. The rules are read if its greatest number is worth that.
    fn find_or_read(&mut self, component: Component, rules: &mut Rules) -> Result<Option<(usize, KindHeap<i64>)>> {
        let Some(state) = self.state_of(component, rules) else { return Ok(None) };
        if let Some(found) = self.find(&state) {
            return Ok(Some(found));
        }
        let place = (0..state.len()).max_by_key(|&place| state[place]).unwrap_or(0);
        let Some(least) = self.least_heap.filter(|&least| state[place] >= least) else { return Ok(None) };
        self.least_heap = self.read(&state, place, &mut rules.evaluator)?.then_some((2 * least).min(HUGE_HEAP));
        self.large_bits = self.least_heap.map_or(0, |least| self.instance.codec.packing.bits_from(least));
        Ok(self.find(&state))
    }

    /// The sweep of the kind of `state`, whose heap is at this `place`, if that is one of some coupled games.
    pub fn sweep(&mut self, state: &[i64], place: usize, evaluator: &mut Evaluator) -> Result<Option<KindSweep<'_>>> {
        let kind_in = |system: &System| system.kinds.heap(state).filter(|_| system.kinds.place == place);
        if !self.systems.iter().any(|system| kind_in(system).is_some()) {
            self.read(state, place, evaluator)?;
        }
        Ok(self
            .systems
            .iter_mut()
            .find_map(|system| Some(KindSweep { kind: kind_in(system)?.kind, sweep: &mut system.sweep })))
    }

    /// Adds the system of all the kinds that play reaches from that of `state`. Returns false if they lack the shape.
    #[cold]
    fn read(&mut self, state: &[i64], place: usize, evaluator: &mut Evaluator) -> Result<bool> {
        let Instance { joint, fixed, .. } = &*self.instance;
        if joint.state_of(&joint.slots).nth(place).is_none_or(|slot| slot.ty != Type::Nat) {
            return Ok(false);
        }
        let general = specialise(evaluator, joint, fixed, Stage::Moves, Endings::AtTheSource)?;
        let mut empty = state.to_vec();
        empty[place] = 0;
        let mut kinds = Kinds { place, empty_heaps: [empty].into() };
        let mut readings = Vec::new();
        while let Some(numbers) = kinds.empty_heaps.get_index(readings.len()) {
            let values: Vec<Value> = numbers.iter().copied().map(Value::Int).collect();
            let constants =
                general.params.iter().zip(&values).filter(|(param, _)| param.id != general.params[place].id);
            let routine = Routine {
                params: general.params.clone(),
                body: simplify(&general.body, constants, Order::Free, evaluator),
            };
            match kinds.read(&routine, &evaluator.budget)? {
                ShapeReading::Shape(reading) if kinds.empty_heaps.len() <= MOST_KINDS => {
                    readings.push((reading, routine))
                }
                _ => return Ok(false),
            }
        }

        let from = readings.iter().map(|(reading, _)| reading.from).max().unwrap_or(0);
        if from * readings.len() > MOST_SMALL_HEAPS {
            return Ok(false);
        }
        for (kind, (KindReading { rule, .. }, routine)) in readings.iter().enumerate() {
            let claim = ShapeClaim::Kind { kinds: &kinds, rule, first: KindHeap { kind, size: from as i64 } };
            if audit(evaluator, joint, fixed, routine, claim)?.is_some() {
                return Ok(false);
            }
        }
        let heaps = (0..readings.len()).flat_map(|kind| (0..from as i64).map(move |size| KindHeap { kind, size }));
        let parts = heaps.map(|heap| joint.part_of_numbers(fixed, &kinds.state(heap)));
        let Some(small) = small_heaps(evaluator, parts)?.filter(|small| !small.has_cycles) else { return Ok(false) };
        let (rules, stretches) = readings.into_iter().map(|(reading, _)| (reading.rule, reading.stretches)).unzip();
        let first: Vec<&[u32]> = small.values.chunks(from).collect();
        let Some(mut sweep) = CoupledSweep::new(CoupledRule { from, kinds: rules }, &first) else { return Ok(false) };
        // The kinds are numbered as they were met, which depends on the first question.
        let mut order: Vec<usize> = (0..kinds.empty_heaps.len()).collect();
        order.sort_by_key(|&kind| &kinds.empty_heaps[kind]);
        let numbers = order.iter().flat_map(|&kind| &kinds.empty_heaps[kind]).map(|&number| number as u64);
        let part: Vec<u64> = numbers.chain([place as u64]).collect();
        sweep.keep_in(
            SequenceJournal::new(self.instance.journal("coupled", evaluator)?.map(|own| own.part(&part))),
            order,
        );
        self.systems.push(System { kinds, sweep, stretches });
        Ok(true)
    }
}

impl Method for Coupled {
    fn bytes_held(&self) -> usize {
        self.systems.iter().map(|system| system.sweep.bytes_held()).sum()
    }

    fn positions(&self) -> usize {
        self.systems.iter().map(|system| system.sweep.len() * system.stretches.len()).sum()
    }
}

impl ValueMethod for Coupled {
    fn describe(&self, _: &str) -> Option<String> {
        None
    }

    fn describe_at(&mut self, component: Component, rules: &mut Rules) -> Result<Option<String>> {
        let Some((index, KindHeap { kind, .. })) = self.state_of(component, rules).and_then(|state| self.find(&state))
        else {
            return Ok(None);
        };
        let system = &mut self.systems[index];
        let proof = KindSweep { sweep: &mut system.sweep, kind }.proof_in_words();
        Ok(Some(format!("a sweep of {} of heap together{proof}", counted(system.stretches.len(), "kind"))))
    }

    #[inline(never)]
    fn value(&mut self, component: Component, rules: &mut Rules, _: &Tables) -> Result<Option<Nimber>> {
        let Some((index, heap)) = self.find_or_read(component, rules)? else { return Ok(None) };
        self.systems[index].sweep.value(heap.kind, heap.size as u64, rules.budget())
    }

    #[inline(always)]
    fn known(&self, state: &[i64]) -> Option<Nimber> {
        if self.systems.is_empty() {
            return None;
        }
        let (index, heap) = self.find(state)?;
        self.systems[index].sweep.known(heap.kind, heap.size.try_into().ok()?)
    }

    fn would_sweep(&mut self, root: Component, rules: &mut Rules) -> Result<bool> {
        Ok(self.find_or_read(root, rules)?.is_some())
    }

    fn proved_heap(&self, state: &[i64]) -> Option<ProvedHeap<'_>> {
        let (index, KindHeap { kind, size }) = self.find(state)?;
        let System { kinds, sweep, stretches } = &self.systems[index];
        let (period, rule) = (sweep.period()?, &sweep.rule.kinds[kind]);
        let options_of_value = move |wanted| {
            let value = |option: &Vec<KindHeap<i64>>| {
                option
                    .iter()
                    .filter_map(|part| sweep.known(part.kind, part.size as u64))
                    .fold(0, |total, value| total ^ value)
            };
            let options =
                rule.options(size, (period.start + period.length) as i64).filter(|option| value(option) == wanted);
            options.map(|option| option.iter().map(|part| part.size).collect()).collect()
        };
        Some(ProvedHeap {
            place: kinds.place,
            period,
            from: sweep.rule.from,
            has_splits: !rule.splits.is_empty(),
            stretches: &stretches[kind],
            options_of_value: Box::new(options_of_value),
        })
    }
}
