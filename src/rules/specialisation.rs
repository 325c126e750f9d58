//! The passes that make the option generator of one instance, in their order.

use std::sync::Arc;

use strum::IntoStaticStr;

use super::codec::KeyCodec;
use super::evaluator::Evaluator;
use super::recoding::Recoding;
use super::routines::Delivery;
use crate::base::{Diagnostic, Result};
use crate::exec::{self, Code, Representation};
use crate::lang::ir::caching::with_caches;
use crate::lang::ir::columns::in_columns;
use crate::lang::ir::generator::{self, Endings};
use crate::lang::ir::loop_bounds::tighten;
use crate::lang::ir::runs::with_runs;
use crate::lang::ir::signed::in_zigzag;
use crate::lang::ir::simplify::{Order, simplify};
use crate::lang::ir::subgraphs::WholeGraph;
use crate::lang::ir::{Emit, Expr, Head, JointGame, Routine, Stage};
use crate::lang::value::{BoardFrame, Type, Value};

/// The passes and the compiler each hold a copy of the rules.
const BYTES_PER_RULE_NODE: usize = 6 * size_of::<Expr>();

/// The code that emits the options of one instance.
pub(crate) struct Generator {
    pub code: Arc<Code>,
    /// Whether every option is a sum of states of this instance and Nim heaps, with no `worth` on the way.
    pub is_closed: bool,
    /// Whether it emits several states at once as one option. A dense view then marks the xor of their cells.
    pub has_splits: bool,
    /// Whether an option may have several parts.
    pub has_sums: bool,
    pub techniques: Vec<Technique>,
}

/// A way in which a generator is faster than its rules as written, by the name that `stats` gives it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Technique {
    Guests,
    SubgraphMasks,
    BoardFrame,
    Zigzag,
    RecursionAsLoops,
    Index,
    Caches,
    Runs,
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
    let nodes: usize = joint.games().flat_map(|game| game.exprs()).map(Expr::size).sum();
    evaluator.budget.reserve(BYTES_PER_RULE_NODE * nodes)?;
    let general = generator::routine(joint, stage, endings, &mut |code, order| simplify(code, [], order, evaluator));
    let (state, constants) = general.params.split_at(general.params.len() - fixed.len());
    let body = simplify(&general.body, constants.iter().zip(fixed), Order::Free, evaluator);
    Ok(Routine { params: state.to_vec(), body })
}

/// Whether an option `generator` makes any option that is not a sum of its own states and Nim heaps.
fn builds_positions(generator: &Routine) -> bool {
    generator.body.any(&|node| matches!(node.head, Head::Emit(Emit::Trust | Emit::Target | Emit::Hinted(..))))
}

/// The `generator` with its graph as a mask over the `whole`, if it then needs no graph at all.
pub(super) fn on_masks(whole: &WholeGraph, generator: &Routine) -> Option<Routine> {
    whole.on_masks(generator).filter(|masked| !builds_positions(masked))
}

/// What the generators of an instance are specialised to.
pub(super) struct Specialisation<'a> {
    pub joint: &'a JointGame,
    pub fixed: &'a [Value],
    pub stage: Stage,
    pub codec: &'a KeyCodec,
    pub recoding: &'a Recoding,
    /// Whether its sets are likely to be bits.
    pub has_small_states: bool,
}

impl Specialisation<'_> {
    pub fn generator(&self, delivery: Delivery, evaluator: &mut Evaluator) -> Result<Generator> {
        let mut techniques = Vec::new();
        let mut routine = self.with_graph_as_held(delivery.endings(), &mut techniques, evaluator)?;
        let is_closed = !builds_positions(&routine);

        routine.body = tighten(&routine.body, &self.codec.naturals).unwrap_or(routine.body);
        let columns = in_columns(&routine.body, evaluator);
        routine.body = columns.flow;
        // In a game of numbers alone, the scalars that an expression depends on seldom come again.
        if self.has_small_states && !self.codec.values.is_empty() {
            routine.body = with_caches(&routine.body, self.codec.board_frame);
        }
        if let Recoding::Zigzag = self.recoding {
            let declared: Vec<&Type> = self.joint.state_of(&self.joint.slots).map(|slot| &slot.ty).collect();
            routine = in_zigzag(routine, &declared);
        }
        if delivery == Delivery::Dense {
            routine.body = with_runs(&routine.body, &self.codec.naturals);
        }

        let has = |test: fn(&Head) -> bool| routine.body.any(&|node| test(&node.head));
        let uses = [
            (Technique::Guests, self.joint.guests > 0),
            (Technique::BoardFrame, self.codec.board_frame != BoardFrame::default()),
            (Technique::Zigzag, matches!(self.recoding, Recoding::Zigzag)),
            (Technique::Index, columns.has_index),
            (Technique::Caches, has(|head| matches!(head, Head::Recall(_)))),
            (Technique::Runs, has(|head| matches!(head, Head::MarkRun { .. }))),
        ];
        techniques.extend(uses.into_iter().filter(|&(_, is_used)| is_used).map(|(technique, _)| technique));
        let representation = Representation { keys: self.codec.scheme(), board_frame: self.codec.board_frame };
        Ok(Generator {
            code: exec::compile_generator(&routine, delivery.mode(), representation),
            is_closed,
            has_splits: has(|head| matches!(head, Head::Emit(Emit::Split(_)))),
            has_sums: routine.body.emits_sums(),
            techniques,
        })
    }

    /// The specialised generator, on a mask if the instance holds its graph as one.
    fn with_graph_as_held(
        &self,
        endings: Endings,
        techniques: &mut Vec<Technique>,
        evaluator: &mut Evaluator,
    ) -> Result<Routine> {
        let routine = specialise(evaluator, self.joint, self.fixed, self.stage, endings)?;
        if routine.body.any(&|node| matches!(node.head, Head::Loop(_))) {
            techniques.push(Technique::RecursionAsLoops);
        }
        let Recoding::Subgraphs(whole) = self.recoding else { return Ok(routine) };
        techniques.push(Technique::SubgraphMasks);
        match on_masks(whole, &routine) {
            Some(masked) => Ok(Routine { body: simplify(&masked.body, [], Order::Free, evaluator), ..masked }),
            // The copies of the endings have left no room for some move.
            None if endings == Endings::AtEachTarget => {
                self.with_graph_as_held(Endings::AtTheSource, techniques, evaluator)
            }
            // The instance was made because this had worked, so a limit must have stopped the folding of a constant.
            None => Err(Diagnostic::limit("limit reached: the constants of these rules could not be computed")),
        }
    }
}
