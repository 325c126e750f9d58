//! An instance: a game with its fixed parameters given, such as `subtraction(_, [1, 3, 4])`.
//!
//! The parameters that every move passes on unchanged are *fixed*, and the others are the *state*. An instance has a
//! table of its own, and once it is hot, code in which its fixed arguments are constants. Threads share it.

use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::codec::KeyCodec;
use super::evaluator::Evaluator;
use super::routines::Delivery;
use crate::base::{InstanceId, Result};
use crate::exec::{self, Code, Tracing};
use crate::graph::{Component, Key};
use crate::lang::ir::simplify::simplify;
use crate::lang::ir::{Emit, Expr, Game, Head, Program, Routine, Stage, generator};
use crate::lang::value::{Part, Value};

/// The passes and the compiler each hold a copy of the rules.
const BYTES_PER_RULE_NODE: usize = 6 * size_of::<Expr>();

pub(crate) struct Instance {
    pub id: InstanceId,
    pub game: Arc<Game>,
    pub fixed: Vec<Value>,
    /// Where the targets of its moves start among the hints.
    pub stage: Stage,
    /// Whether it belongs to the plain method, and so is never specialised.
    pub is_plain: bool,
    pub codec: KeyCodec,
    /// Its specialised option generators, by [`Delivery`]. Each is compiled when it is first wanted.
    generators: [OnceLock<Generator>; 2],
}

/// The code that emits the options of one instance.
pub(crate) struct Generator {
    pub code: Arc<Code>,
    /// Whether every option is a sum of states of this instance and Nim heaps, with no `worth` on the way.
    pub is_closed: bool,
}

/// The option generator of `game` with these `fixed` arguments as constants. Its parameters are the state.
pub(crate) fn specialise(evaluator: &mut Evaluator, game: &Game, fixed: &[Value], stage: Stage) -> Result<Routine> {
    // The passes cannot be stopped on their way, so their memory is reserved first.
    evaluator.budget.reserve(BYTES_PER_RULE_NODE * game.exprs().map(Expr::size).sum::<usize>())?;
    let general = generator::routine(game, stage, &mut |target| simplify(target, [], evaluator));
    let (state, constants) = general.params.split_at(general.params.len() - fixed.len());
    Ok(Routine { params: state.to_vec(), body: simplify(&general.body, constants.iter().zip(fixed), evaluator) })
}

impl Instance {
    /// The instance of `game` that a position with these `args` is in, under the tuning of the `evaluator`.
    pub(super) fn new(id: InstanceId, game: &Arc<Game>, args: &[Value], evaluator: &Evaluator) -> Instance {
        Instance {
            id,
            game: game.clone(),
            fixed: game.fixed_of(args).cloned().collect(),
            stage: evaluator.first_stage(),
            is_plain: evaluator.tuning.plain,
            codec: KeyCodec::new(game.state_of(&game.signature.params).map(|param| &param.ty)),
            generators: Default::default(),
        }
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
        let routine = specialise(evaluator, &self.game, &self.fixed, self.stage)?;
        let builds_position =
            |node: &Expr| matches!(node.head, Head::Emit(Emit::Trust | Emit::Target | Emit::Hinted(_)));
        let generator = Generator {
            code: exec::compile(&routine, delivery.mode(), Tracing::Off),
            is_closed: !routine.body.any(&builds_position),
        };
        Ok(self.generators[delivery as usize].get_or_init(|| generator))
    }

    /// Its generators that have been compiled.
    pub fn generators(&self) -> impl Iterator<Item = &Generator> {
        self.generators.iter().filter_map(OnceLock::get)
    }

    /// The component of the legal position with these `args`, with no hint applied.
    pub(super) fn component(&self, args: &[Value], evaluator: &mut Evaluator) -> Result<Component> {
        let mut ints = SmallVec::<[i64; 4]>::new();
        let mut values = SmallVec::<[Value; 2]>::new();
        for (arg, param) in self.game.state_of(args).zip(self.game.state_of(&self.game.params)) {
            arg.flatten(&param.ty, &mut |leaf| {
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
        let args = self.game.params.iter().zip(&self.game.fixed).filter_map(|(param, &is_fixed)| {
            if is_fixed { fixed.next() } else { Some(Value::assemble(&param.ty, &mut ints, &mut values)) }
        });
        Part::new(&self.game.signature, args)
    }
}
