//! One run of an option generator: the host that stands between its code and a solver's sink.

use super::evaluator::Evaluator;
use super::hints::Origin;
use super::instance::Instance;
use super::instances::Instances;
use super::legality::first_fault;
use super::specialisation::Generator;
use crate::base::{Budget, InstanceId, Metered, Result};
use crate::exec::{self, Calls, Frame, Host, illegal_move};
use crate::graph::{Component, Demand, DenseView, Key, OptionSink, Packing, Successors, Summand, Worth};
use crate::lang::builtin::Ask;
use crate::lang::ir::{Emit, Stage};
use crate::lang::value::{Position, Value};

pub(super) struct Generation<'a, S> {
    pub evaluator: &'a mut Evaluator,
    pub instance: &'a Instance,
    /// Where the positions that the rules build are resolved. A closed generator builds none.
    pub instances: Option<&'a mut Instances>,
    /// Where those positions start among the hints.
    pub stage: Stage,
    pub sink: &'a mut S,
}

impl<S: OptionSink> Generation<'_, S> {
    /// Runs the generator in `frame` on the state with this `key`.
    #[inline(always)]
    pub fn run(&mut self, frame: &mut Frame, key: Key) -> Result<()> {
        let (ints, values) = frame.restart();
        self.instance.codec.state(key, ints, values, &self.evaluator.program)?;
        exec::generate_options(frame, self.sink.batch_size(), self)
    }

    /// The key of a state that is not its own, unless it is illegal.
    #[inline(never)]
    fn packed_key(&mut self, ints: &[i64], values: &[&Value]) -> Result<Option<Key>> {
        let codec = &self.instance.codec;
        if !codec.is_legal(ints) {
            return Ok(None);
        }
        codec.packed_key(ints, values, &mut self.evaluator.scratch, &self.evaluator.budget).map(Some)
    }
}

impl<S> Metered for Generation<'_, S> {
    #[inline(always)]
    fn budget(&self) -> &Budget {
        &self.evaluator.budget
    }
}

impl<S: OptionSink> Host for Generation<'_, S> {
    #[inline(always)]
    fn calls(&mut self) -> &mut impl Calls {
        self.evaluator
    }

    fn ask(&mut self, ask: Ask, position: &Position) -> Result<Value> {
        self.evaluator.ask(ask, position)
    }

    #[inline(always)]
    fn key(&mut self, ints: &[i64], values: &[&Value]) -> Result<Option<Key>> {
        match self.instance.codec.direct_key(ints, values) {
            Some(key) => Ok(Some(key)),
            None => self.packed_key(ints, values),
        }
    }

    #[inline(always)]
    fn emit_summand(&mut self, summand: Summand) -> Demand {
        self.sink.add(summand)
    }

    #[inline(always)]
    fn emit_batch(&mut self, summands: &[Summand]) -> Demand {
        self.sink.add_batch(summands)
    }

    fn emit_position(&mut self, emit: Emit, position: &Position) -> Result<Demand> {
        let Some(instances) = &mut self.instances else { unreachable!("a closed generator builds no position") };
        if first_fault(self.evaluator, position)?.is_some() {
            let is_dropped = emit == Emit::Target && position.is_one_game();
            return if is_dropped { Ok(Demand::More) } else { Err(illegal_move()) };
        }
        let origin = if let Emit::Hinted(game, stage) = &emit {
            Origin::Hint(std::slice::from_ref(game), *stage)
        } else {
            Origin::Play
        };
        let mut resolved = instances.resolve(self.evaluator, position, self.stage, origin)?;
        resolved.is_trusted |= emit == Emit::Trust;
        instances.note_option(self.instance.id, &resolved, self.evaluator);

        if resolved.is_trusted {
            self.sink.rest_on_worth();
        }
        for component in resolved.components {
            self.sink.add_component(component);
        }
        let demand = self.sink.add(Summand::heap(resolved.heap));
        Ok(if emit == Emit::Target { self.sink.add(Summand::END) } else { demand })
    }

    #[inline(always)]
    fn dense_view(&mut self) -> Option<DenseView<'_>> {
        self.sink.dense_view()
    }
}

/// The rules of one closed instance. They need nothing but an evaluator, so any thread can run them.
///
/// An error comes as the generator met it. [`Rules::replay`](super::Rules::replay) finds the words for it.
pub(crate) struct ClosedRules<'a> {
    evaluator: &'a mut Evaluator,
    instance: &'a Instance,
    frame: Box<Frame>,
}

impl<'a> ClosedRules<'a> {
    pub fn new(evaluator: &'a mut Evaluator, instance: &'a Instance, generator: &Generator) -> ClosedRules<'a> {
        debug_assert!(generator.is_closed);
        ClosedRules { evaluator, instance, frame: Frame::new(&generator.code) }
    }
}

impl Metered for ClosedRules<'_> {
    #[inline(always)]
    fn budget(&self) -> &Budget {
        &self.evaluator.budget
    }
}

impl Successors for ClosedRules<'_> {
    fn packing(&self, _: InstanceId) -> Packing {
        self.instance.codec.packing
    }

    #[inline(always)]
    fn options(&mut self, component: Component, _: Worth, sink: &mut impl OptionSink) -> Result<()> {
        let ClosedRules { evaluator, instance, frame } = self;
        Generation { evaluator, instance, instances: None, stage: instance.stage, sink }.run(frame, component.key)
    }

    #[inline]
    fn size(&self, component: Component) -> usize {
        self.instance.codec.size(component.key)
    }
}
