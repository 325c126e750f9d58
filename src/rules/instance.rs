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
use crate::base::{Diagnostic, InstanceId, Result};
use crate::exec::{self, Code, Representation};
use crate::graph::Key;
use crate::lang::ir::caching::with_caches;
use crate::lang::ir::columns::in_columns;
use crate::lang::ir::generator::{self, Endings};
use crate::lang::ir::loop_bounds::tighten;
use crate::lang::ir::runs::with_runs;
use crate::lang::ir::signed::in_zigzag;
use crate::lang::ir::simplify::{Order, simplify};
use crate::lang::ir::subgraphs::WholeGraph;
use crate::lang::ir::{Emit, Expr, Head, JointGame, Program, Routine, Stage};
use crate::lang::value::{Graph, Part, Type, Value};
use crate::syntax::ast::HintKind;

/// The passes and the compiler each hold a copy of the rules.
const BYTES_PER_RULE_NODE: usize = 6 * size_of::<Expr>();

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
    pub codec: KeyCodec,
    recoding: Recoding,
    /// Whether its first state was its own key, so that its sets are likely to be bits.
    has_small_states: bool,
    /// Its specialised option generators, by [`Delivery`]. Each is compiled when it is first wanted.
    generators: [OnceLock<Generator>; Delivery::COUNT],
}

/// The code that emits the options of one instance.
pub(crate) struct Generator {
    pub code: Arc<Code>,
    /// Whether every option is a sum of states of this instance and Nim heaps, with no `worth` on the way.
    pub is_closed: bool,
    /// Whether it emits several states at once as one option. A dense view then marks the xor of their cells.
    pub has_splits: bool,
    /// Whether an option may have several parts.
    pub has_sums: bool,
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
    let general = generator::routine(joint, stage, endings, &mut |code, order| simplify(code, [], order, evaluator));
    let (state, constants) = general.params.split_at(general.params.len() - fixed.len());
    Ok(Routine {
        params: state.to_vec(),
        body: simplify(&general.body, constants.iter().zip(fixed), Order::Free, evaluator),
    })
}

/// Whether an option `generator` makes any option that is not a sum of its own states and Nim heaps.
fn builds_positions(generator: &Routine) -> bool {
    generator.body.any(&|node| matches!(node.head, Head::Emit(Emit::Trust | Emit::Target | Emit::Hinted(..))))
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
    pub(super) fn sole_graph<'a>(joint: &'a JointGame, slots: &'a [Value]) -> Option<&'a Graph> {
        let mut holders =
            joint.state_of(&joint.slots).zip(joint.state_of(slots)).filter(|(slot, _)| slot.ty.holds(&Type::Graph));
        match (holders.next(), holders.next()) {
            (Some((_, Value::Graph(graph))), None) => Some(graph).filter(|graph| graph.size() >= SMALLEST_WHOLE_GRAPH),
            _ => None,
        }
    }

    /// This instance with its graph as a mask over that of the position with these `values`, if its rules allow that.
    pub(super) fn over_whole_graph(mut self, values: &[Value], evaluator: &mut Evaluator) -> Result<Option<Instance>> {
        let Some(graph) = Instance::sole_graph(&self.joint, values) else { return Ok(None) };
        let routine = specialise(evaluator, &self.joint, &self.fixed, self.stage, Endings::AtTheSource)?;
        let Some(whole) = WholeGraph::new(graph, &routine.body, Key::DIRECT_BITS) else { return Ok(None) };
        let masked = whole.on_masks(&routine).filter(|masked| !builds_positions(masked));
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
        let routine = self.routine(delivery.endings(), evaluator)?;
        let routine = match delivery {
            Delivery::Dense => Routine { body: with_runs(&routine.body, &self.codec.naturals), ..routine },
            Delivery::Batches | Delivery::Decisive => routine,
        };
        let representation = Representation { keys: self.codec.scheme(), board_frame: self.codec.board_frame };
        let generator = Generator {
            code: exec::compile_generator(&routine, delivery.mode(), representation),
            is_closed: !builds_positions(&routine),
            has_sums: routine.body.any(&|node| matches!(node.head, Head::Emit(Emit::Split(_) | Emit::Part))),
            has_splits: routine.body.any(&|node| matches!(node.head, Head::Emit(Emit::Split(_)))),
        };
        Ok(self.generators[delivery as usize].get_or_init(|| generator))
    }

    /// Its option generator, after all the passes.
    fn routine(&self, endings: Endings, evaluator: &mut Evaluator) -> Result<Routine> {
        let mut routine = specialise(evaluator, &self.joint, &self.fixed, self.stage, endings)?;
        if let Recoding::Subgraphs(whole) = &self.recoding {
            match whole.on_masks(&routine).filter(|masked| !builds_positions(masked)) {
                Some(masked) => {
                    routine = Routine { body: simplify(&masked.body, [], Order::Free, evaluator), ..masked }
                }
                // The copies of the endings have left no room for some move.
                None if endings == Endings::AtEachTarget => return self.routine(Endings::AtTheSource, evaluator),
                None => {
                    return Err(Diagnostic::limit(
                        "limit reached: the constants of these rules could not be computed again",
                    ));
                }
            }
        }
        let mut body = tighten(&routine.body, &self.codec.naturals).unwrap_or(routine.body);
        body = in_columns(&body, evaluator);
        // In a game of numbers alone, the scalars that an expression depends on seldom come again.
        if self.has_small_states && !self.codec.values.is_empty() {
            body = with_caches(&body, self.codec.board_frame);
        }
        let routine = Routine { body, ..routine };
        let declared: Vec<&Type> = self.joint.state_of(&self.joint.slots).map(|slot| &slot.ty).collect();
        Ok(if self.is_in_zigzag() { in_zigzag(routine, &declared) } else { routine })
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
