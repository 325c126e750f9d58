//! An instance: a game with its fixed parameters given, such as `subtraction(_, [1, 3, 4])`.
//!
//! The parameters that every move passes on unchanged are *fixed*, and the others are the *state*. An instance has a
//! table of its own, and once it is hot, code in which its fixed arguments are constants. Threads share it.
//!
//! Games that call one another have one instance between them: that of their [`JointGame`].

use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::codec::KeyCodec;
use super::evaluator::Evaluator;
use super::expectations::{Sample, alphabet};
use super::recoding::Recoding;
use super::routines::Delivery;
use super::specialisation::{Generator, Specialisation, on_masks, specialise};
use crate::base::cache::{Marks, Writer};
use crate::base::{InstanceId, Journal, Native, Result, Tuning};
use crate::graph::{Key, KeyJournal, Topic};
use crate::lang::ir::fingerprint::add_games;
use crate::lang::ir::generator::Endings;
use crate::lang::ir::subgraphs::WholeGraph;
use crate::lang::ir::{JointGame, Program, Stage};
use crate::lang::value::{Graph, Part, Type, Value};
use crate::syntax::ast::HintKind;

/// A graph with fewer vertices and arcs than this is soon solved, and shares its subgraphs with many others.
const SMALLEST_WHOLE_GRAPH: usize = 36;

pub(crate) struct Instance {
    pub id: InstanceId,
    pub joint: Arc<JointGame>,
    /// The values of its fixed slots.
    pub fixed: Vec<Value>,
    /// Where the targets of its moves start among the hints.
    pub stage: Stage,
    /// Whether it belongs to the plain method, and so is never specialised.
    pub is_plain: bool,
    /// Whether its tables are kept in the cache, if there is one.
    is_kept: bool,
    pub codec: KeyCodec,
    recoding: Recoding,
    /// Whether its first state was its own key, so that its sets are likely to be bits.
    has_small_states: bool,
    /// Its specialised option generators, by [`Delivery`]. Each is compiled when it is first wanted.
    generators: [OnceLock<Generator>; Delivery::COUNT],
}

impl Instance {
    /// An instance of `joint` that suits the position with these `values` in its slots, under the tuning
    /// of the `evaluator`.
    pub(super) fn new(id: InstanceId, joint: &Arc<JointGame>, values: &[Value], evaluator: &mut Evaluator) -> Instance {
        let types = || joint.state_of(&joint.slots).map(|slot| &slot.ty);
        let Sample { boards, has_negative } = Sample::of(joint, values, evaluator);
        let may_recode = types().all(Type::is_of_scalars) && !joint.has_hint(HintKind::Worth);
        let recoding = if has_negative && may_recode { Recoding::Zigzag } else { Recoding::None };
        let state: Vec<Value> =
            joint.state_of(values).zip(types()).filter_map(|(value, ty)| recoding.held(value, ty)).collect();
        let mut instance = Instance {
            id,
            joint: joint.clone(),
            fixed: joint.fixed_of(values).cloned().collect(),
            stage: evaluator.first_stage(),
            is_plain: evaluator.tuning.plain,
            is_kept: evaluator.tuning.recalls && !evaluator.tuning.plain,
            codec: KeyCodec::new(types().zip(&state), || alphabet(joint, values, &evaluator.program), &boards),
            recoding,
            has_small_states: false,
            generators: Default::default(),
        };
        instance.has_small_states = instance.direct_key(values).is_some();
        instance
    }

    /// The graph of the state with these values in its `slots`, if it has just one and that is large enough to be worth
    /// an instance of its own.
    pub(super) fn sole_graph<'a>(joint: &'a JointGame, slots: &'a [Value], tuning: Tuning) -> Option<&'a Graph> {
        let mut holders =
            joint.state_of(&joint.slots).zip(joint.state_of(slots)).filter(|(slot, _)| slot.ty.holds(&Type::Graph));
        match (holders.next(), holders.next()) {
            (Some((_, Value::Graph(graph))), None) => {
                Some(graph).filter(|graph| Instance::is_worth_a_mask(graph, tuning))
            }
            _ => None,
        }
    }

    pub fn is_worth_a_mask(graph: &Graph, tuning: Tuning) -> bool {
        !tuning.plain && (graph.size() >= SMALLEST_WHOLE_GRAPH || tuning.native == Native::Eager)
    }

    /// This instance with its graph as a mask over that of the position with these `values`, if its rules allow that.
    pub(super) fn over_whole_graph(mut self, values: &[Value], evaluator: &mut Evaluator) -> Result<Option<Instance>> {
        let Some(graph) = Instance::sole_graph(&self.joint, values, evaluator.tuning) else { return Ok(None) };
        let routine = specialise(evaluator, &self.joint, &self.fixed, self.stage, Endings::AtTheSource)?;
        let Some(whole) = WholeGraph::new(graph, &routine.body, Key::DIRECT_BITS) else { return Ok(None) };
        let masked = on_masks(&whole, &routine);
        self.recoding = Recoding::Subgraphs(whole);
        let (Some(routine), Some(state)) = (masked, self.state(values)) else { return Ok(None) };
        let declared = self.joint.state_of(&self.joint.slots).zip(&routine.params);
        let types = declared.map(|(slot, param)| if slot.ty == Type::Graph { &param.ty } else { &slot.ty });
        self.codec = KeyCodec::new(types.zip(&state), || alphabet(&self.joint, values, &evaluator.program), &[]);
        self.has_small_states = self.direct_key(values).is_some();
        Ok(Some(self).filter(|instance| instance.has_small_states))
    }

    /// Whether it holds its states otherwise than they are written, so that only its own generators can run on them.
    pub fn is_recoded(&self) -> bool {
        !matches!(self.recoding, Recoding::None)
    }

    /// Whether its `int`s are held in zigzag code.
    pub fn is_in_zigzag(&self) -> bool {
        matches!(self.recoding, Recoding::Zigzag)
    }

    /// The delivery that suits its table.
    pub fn delivery(&self) -> Delivery {
        if self.codec.is_hashed() { Delivery::Batches } else { Delivery::Dense }
    }

    /// Its generator for this `delivery`, if that has been compiled.
    #[inline]
    pub fn compiled(&self, delivery: Delivery) -> Option<&Generator> {
        self.generators[delivery as usize].get()
    }

    /// Its generator for this `delivery`, which is compiled if need be.
    pub fn generator(&self, delivery: Delivery, evaluator: &mut Evaluator) -> Result<&Generator> {
        if let Some(generator) = self.compiled(delivery) {
            return Ok(generator);
        }
        let rules = Specialisation {
            joint: &self.joint,
            fixed: &self.fixed,
            stage: self.stage,
            codec: &self.codec,
            recoding: &self.recoding,
            has_small_states: self.has_small_states,
        };
        let generator = rules.generator(delivery, evaluator)?;
        Ok(self.generators[delivery as usize].get_or_init(|| generator))
    }

    /// Its generators that have been compiled.
    pub fn generators(&self) -> impl Iterator<Item = &Generator> {
        self.generators.iter().filter_map(OnceLock::get)
    }

    /// The state of the position with these values in its `slots`, unless its graph has no mask here.
    fn state(&self, slots: &[Value]) -> Option<SmallVec<[Value; 4]>> {
        let declared = self.joint.state_of(&self.joint.slots);
        self.joint.state_of(slots).zip(declared).map(|(value, slot)| self.recoding.held(value, &slot.ty)).collect()
    }

    /// Hands the scalars and the other values of that state to `read`.
    fn with_leaves<T>(&self, slots: &[Value], read: impl FnOnce(&[i64], &[&Value]) -> T) -> Option<T> {
        let mut ints = SmallVec::<[i64; 4]>::new();
        let mut values = SmallVec::<[Value; 2]>::new();
        for (arg, slot) in self.state(slots)?.iter().zip(self.joint.state_of(&self.joint.slots)) {
            arg.flatten(&slot.var.ty, &mut |leaf| {
                if let Value::Int(int) = leaf { ints.push(*int) } else { values.push(leaf.clone()) }
            });
        }
        Some(read(&ints, &values.iter().collect::<SmallVec<[&Value; 2]>>()))
    }

    /// The key of the legal position with these values in its `slots`, if that is its state itself.
    pub(super) fn direct_key(&self, slots: &[Value]) -> Option<Key> {
        self.with_leaves(slots, |ints, values| self.codec.direct_key(ints, values))?
    }

    /// The key of that position, unless its graph has no mask here.
    pub(super) fn key(&self, slots: &[Value], evaluator: &mut Evaluator) -> Result<Option<Key>> {
        self.with_leaves(slots, |ints, values| self.codec.key(ints, values, &mut evaluator.scratch, &evaluator.budget))
            .transpose()
    }

    /// The journal of what a method has found about this instance under some `topic`, if there is a cache.
    pub fn journal(&self, topic: &str, evaluator: &Evaluator) -> Result<Option<Journal>> {
        let Evaluator { keeper, program, budget, .. } = evaluator;
        let joint = &self.joint;
        // A position in a state may be of any game, and its key names that by a number that holds for this process
        // alone.
        let has_position = || joint.state_of(&joint.slots).any(|slot| slot.ty.holds(&Type::Position));
        if budget.limits.cache.is_none() || !self.is_kept || has_position() {
            return Ok(None);
        }
        let mut games = joint.hosts().map(|game| game.signature.id).collect();
        for (value, slot) in self.fixed.iter().zip(joint.fixed_of(&joint.slots)) {
            add_games(value, &slot.ty, &mut games);
        }
        let Some(rule) = keeper.rule(games.into_iter().collect(), self.stage, program, budget)? else {
            return Ok(None);
        };

        let budget = &budget.apart();
        let mut name = Writer::default();
        name.text(topic).list(joint.slots.iter().map(|slot| slot.is_fixed.into())).count(joint.members.len());
        for member in &joint.members {
            // With no hints in use, a guest that only a hint calls is not reached, and has no state in a table.
            name.number(rule.print.reach.get_index_of(&member.game.signature.id).map_or(0, |number| number as u64));
            name.list(member.slots.iter().map(|&slot| slot as u64));
        }
        self.fixed.iter().try_for_each(|value| rule.print.write_value(value, &mut name, budget))?;
        self.codec.describe(&mut name);
        match &self.recoding {
            Recoding::None => {
                name.text("as written");
            }
            Recoding::Zigzag => {
                name.text("zigzag");
            }
            Recoding::Subgraphs(whole) => {
                name.text("subgraphs").flag(whole.has_edge_bits());
                rule.print.write_value(&whole.graph().clone().into(), &mut name, budget)?;
            }
        }
        let journal = rule.journal(&name);
        keeper.spread_marks(&rule);
        Ok(Some(journal))
    }

    /// The same for a table by its keys.
    pub fn key_journal(&self, topic: Topic, evaluator: &Evaluator) -> Result<Option<KeyJournal>> {
        Ok(self.journal(topic.name(), evaluator)?.map(|journal| KeyJournal::new(journal, self.codec.interner.clone())))
    }

    /// Tells the cache what has been met in its play.
    pub fn mark(&self, marks: Marks, evaluator: &Evaluator) {
        if evaluator.budget.limits.cache.is_some() {
            self.joint.hosts().for_each(|game| evaluator.keeper.mark(game.signature.written_id(), marks));
        }
    }

    /// The position whose state has this `key`.
    pub fn part(&self, key: Key, program: &Program) -> Result<Part> {
        let mut ints = vec![0; self.codec.naturals.len()];
        let mut values = vec![Value::Int(0); self.codec.values.len()];
        self.codec.state(key, &mut ints, &mut values, program)?;
        let (mut ints, mut values, mut fixed) = (ints.into_iter(), values.into_iter(), self.fixed.iter().cloned());
        let slots = self.joint.slots.iter().filter_map(|slot| {
            if slot.is_fixed {
                return fixed.next();
            }
            Some(self.recoding.written(Value::assemble(&slot.var.ty, &mut ints, &mut values), &slot.ty))
        });
        self.joint.part(&slots.collect::<Vec<Value>>())
    }
}
