//! An instance: a game with its fixed parameters given, such as `subtraction(_, [1, 3, 4])`.
//!
//! The parameters that every move passes on unchanged are *fixed*, and the others are the *state*. An instance has a
//! table of its own, and once it is hot, code in which its fixed arguments are constants. Threads share it.
//!
//! Games that call one another have one instance between them: that of their [`JointGame`].

use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::alphabet::alphabet;
use super::codec::KeyCodec;
use super::evaluator::Evaluator;
use super::routines::Delivery;
use crate::base::{InstanceId, Result};
use crate::exec::{self, Code};
use crate::graph::{Component, Key};
use crate::lang::ir::generator::{self, Endings};
use crate::lang::ir::loop_bounds::tighten;
use crate::lang::ir::simplify::simplify;
use crate::lang::ir::{Emit, Expr, Head, JointGame, Program, Routine, Stage};
use crate::lang::value::{Part, Value};
use crate::syntax::ast::HintKind;

/// The passes and the compiler each hold a copy of the rules.
const BYTES_PER_RULE_NODE: usize = 6 * size_of::<Expr>();

pub(crate) struct Instance {
    pub id: InstanceId,
    pub joint: Arc<JointGame>,
    /// The values of its fixed slots.
    pub fixed: Vec<Value>,
    /// Where the targets of its moves start among the hints.
    pub stage: Stage,
    /// Whether it belongs to the plain method, and so is never specialised.
    pub is_plain: bool,
    pub codec: KeyCodec,
    /// Its specialised option generators, by [`Delivery`]. Each is compiled when it is first wanted.
    generators: [OnceLock<Generator>; Delivery::COUNT],
}

/// The code that emits the options of one instance.
pub(crate) struct Generator {
    pub code: Arc<Code>,
    /// Whether every option is a sum of states of this instance and Nim heaps, with no `worth` on the way.
    pub is_closed: bool,
    /// Whether it emits two states at once as one option. A dense view then marks the xor of their cells.
    pub has_splits: bool,
}

/// The option generator of `joint` with these `fixed` arguments as constants. Its parameters are the state.
pub(crate) fn specialise(
    evaluator: &mut Evaluator,
    joint: &JointGame,
    fixed: &[Value],
    stage: Stage,
    endings: Endings,
) -> Result<Routine> {
    // The passes cannot be stopped on their way, so their memory is reserved first.
    evaluator
        .budget
        .reserve(BYTES_PER_RULE_NODE * joint.games().flat_map(|game| game.exprs()).map(Expr::size).sum::<usize>())?;
    let general = generator::routine(joint, stage, endings, &mut |target| simplify(target, [], evaluator));
    let (state, constants) = general.params.split_at(general.params.len() - fixed.len());
    Ok(Routine { params: state.to_vec(), body: simplify(&general.body, constants.iter().zip(fixed), evaluator) })
}

impl Instance {
    /// The instance of `joint` that a position with these `values` in its slots is in, under the tuning of the
    /// `evaluator`.
    pub(super) fn new(id: InstanceId, joint: &Arc<JointGame>, values: &[Value], evaluator: &Evaluator) -> Instance {
        let state = joint.state_of(&joint.slots).map(|slot| &slot.ty).zip(joint.state_of(values));
        Instance {
            id,
            joint: joint.clone(),
            fixed: joint.fixed_of(values).cloned().collect(),
            stage: evaluator.first_stage(),
            is_plain: evaluator.tuning.plain,
            codec: KeyCodec::new(state, || alphabet(joint, values, &evaluator.program)),
            generators: Default::default(),
        }
    }

    /// Whether one of its games has a hint of this `kind`.
    pub fn has_hint(&self, kind: HintKind) -> bool {
        self.joint.games().any(|game| game.hints_of(kind).next().is_some())
    }

    /// The delivery that suits its table.
    pub(super) fn delivery(&self) -> Delivery {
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
        let mut routine = specialise(evaluator, &self.joint, &self.fixed, self.stage, delivery.endings())?;
        routine.body = tighten(&routine.body, &self.codec.naturals).unwrap_or(routine.body);
        let builds_position =
            |node: &Expr| matches!(node.head, Head::Emit(Emit::Trust | Emit::Target | Emit::Hinted(..)));
        let generator = Generator {
            code: exec::compile_generator(&routine, delivery.mode(), self.codec.layout()),
            is_closed: !routine.body.any(&builds_position),
            has_splits: routine.body.any(&|node| matches!(node.head, Head::Emit(Emit::Split))),
        };
        Ok(self.generators[delivery as usize].get_or_init(|| generator))
    }

    /// Its generators that have been compiled.
    pub fn generators(&self) -> impl Iterator<Item = &Generator> {
        self.generators.iter().filter_map(OnceLock::get)
    }

    /// The component of the legal position with these values in its `slots`, with no hint applied.
    pub(super) fn component(&self, slots: &[Value], evaluator: &mut Evaluator) -> Result<Component> {
        let mut ints = SmallVec::<[i64; 4]>::new();
        let mut values = SmallVec::<[Value; 2]>::new();
        for (arg, slot) in self.joint.state_of(slots).zip(self.joint.state_of(&self.joint.slots)) {
            arg.flatten(&slot.var.ty, &mut |leaf| {
                if let Value::Int(int) = leaf { ints.push(*int) } else { values.push(leaf.clone()) }
            });
        }
        let values: SmallVec<[&Value; 2]> = values.iter().collect();
        let key = self.codec.key(&ints, &values, &mut evaluator.scratch, &evaluator.budget)?;
        Ok(Component { key, instance: self.id })
    }

    /// The position whose state has this `key`.
    pub fn part(&self, key: Key, program: &Program) -> Result<Part> {
        let mut ints = vec![0; self.codec.naturals.len()];
        let mut values = vec![Value::Int(0); self.codec.values.len()];
        self.codec.state(key, &mut ints, &mut values, program)?;
        let (mut ints, mut values, mut fixed) = (ints.into_iter(), values.into_iter(), self.fixed.iter().cloned());
        let slots = self.joint.slots.iter().filter_map(|slot| {
            if slot.is_fixed { fixed.next() } else { Some(Value::assemble(&slot.var.ty, &mut ints, &mut values)) }
        });
        self.joint.part(&slots.collect::<Vec<Value>>())
    }
}
