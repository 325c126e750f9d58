//! Families: a game with its fixed parameters given, which has one table and, once it is hot, code of its own.

use std::sync::Arc;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::outcome::Outcomes;
use super::routines::Purpose;
use super::shapes::Shape;
use super::teams::{Teamwork, Termination};
use super::{Engine, Native, TableSize, Visit};
use crate::base::{Budget, DefId, Diagnostic, InstanceId, Result};
use crate::exec::vm::{self, Frame};
use crate::lang::ir::simplify::simplify;
use crate::lang::ir::{Emit, Expr, Game, Head, Routine, Stage, generator};
use crate::lang::value::pack::pack;
use crate::lang::value::{Part, Position, Signature, Value, print};
use crate::solve::{Batch, Layout, Node, Rules, Store};
use crate::theory::Nimber;

/// The work after which a family's rules are worth specialising.
const HOT_TICKS: u64 = 5_000;
const BYTES_PER_RULE_NODE: usize = 6 * size_of::<Expr>();

pub(super) struct Family {
    /// `None` for whole sums.
    pub game: Option<Arc<Game>>,
    pub fixed: Vec<Value>,
    /// Where the targets of its moves start.
    pub stage: Stage,
    pub is_plain: bool,
    /// Whether its options could come through a `worth`: its own, or that of a game that it builds positions of.
    may_trust: bool,
    pub shape: Shape,
    /// Where its outcomes come from, once the search for values has proved too deep.
    pub outcomes: Outcomes,
    /// There once it is hot, if it is hashed and its options are all its own.
    pub teamwork: Option<Box<Teamwork>>,
    pub termination: Termination,
    /// Whether it has been tried for pruning.
    pub is_probed: bool,
    heat: u64,
    specialised: Option<Box<Frame>>,
    /// Whether one of its options has come through a `worth`.
    pub trusts: bool,
    /// Set once a search with no hint has proved too dear.
    pub needs_hints: bool,
    /// The other families that its options have led to.
    pub leads_to: Vec<InstanceId>,
}

impl Family {
    /// Takes out its own code, if that is there and uses no `worth` that it may not.
    #[inline(always)]
    fn specialised_for(&mut self, trust: bool) -> Option<Box<Frame>> {
        self.specialised.take_if(|_| trust || !self.may_trust)
    }
}

/// The family that the last question about a game of scalars was in.
pub(super) struct Shortcut {
    /// For each of the first parameters, its value if it is fixed.
    pub fixed: [Option<i64>; 8],
    pub has_fixed: bool,
    pub family: InstanceId,
}

#[derive(Default)]
pub(super) struct Families {
    pub all: Vec<Family>,
    /// By game, methods and fixed arguments, packed.
    index: HashMap<Vec<u8>, InstanceId>,
    pub shortcuts: Vec<Option<Shortcut>>,
    /// Where targets start in the run of rules that is going on.
    pub stage: Option<Stage>,

    key: Vec<u8>,
}

impl Families {
    pub fn games(&self) -> impl Iterator<Item = DefId> + '_ {
        self.all.iter().filter_map(|family| Some(family.game.as_ref()?.signature.id))
    }

    pub fn forget_shortcuts(&mut self) {
        self.shortcuts.clear();
    }
}

pub(super) fn layout_of(game: &Game) -> Layout {
    Layout::new(game.select(false, &game.signature.params).map(|param| &param.ty))
}

/// Whether the valuing form has an option that is not simply some states of its own family.
pub(super) fn builds_positions(routine: &Routine) -> bool {
    routine.body.any(&|node| matches!(node.head, Head::Emit(Emit::Trust | Emit::Target | Emit::Hinted(_))))
}

pub(super) fn valuing_mode(layout: &Layout) -> vm::Mode {
    if layout.is_hashed() { vm::Mode::Keys } else { vm::Mode::Flow }
}

impl Engine {
    /// Where a position starts among the hints.
    pub(super) fn first_stage(&self) -> Stage {
        if self.uses_hints() { Stage::Worth } else { Stage::Moves }
    }

    #[inline(always)]
    pub(super) fn family(&self, id: InstanceId) -> &Family {
        &self.families.all[id.index()]
    }

    pub(super) fn add_family(&mut self, game: Option<Arc<Game>>, fixed: Vec<Value>, layout: Layout) -> InstanceId {
        let (stage, is_plain) = (self.first_stage(), self.methods.plain);
        let shrinking =
            game.as_deref().filter(|_| !layout.values.is_empty()).and_then(crate::lang::ir::shape::shrinking_parameter);
        self.families.all.push(Family {
            game,
            fixed,
            stage,
            is_plain,
            may_trust: true,
            shape: Shape::Unread,
            outcomes: Outcomes::default(),
            teamwork: None,
            termination: shrinking.map_or(Termination::Unknown, Termination::Claimed),
            is_probed: false,
            heat: 0,
            specialised: None,
            trusts: false,
            needs_hints: false,
            leads_to: vec![],
        });
        self.store.add_family(layout)
    }

    pub(super) fn family_of(&mut self, game: &Arc<Game>, args: &[Value]) -> Result<InstanceId> {
        let stage = self.first_stage();
        let key = &mut self.families.key;
        key.clear();
        key.extend(game.signature.id.index().to_le_bytes().into_iter().chain([stage as u8, self.methods.plain.into()]));
        for (arg, param) in game.select(true, args).zip(game.select(true, &game.signature.params)) {
            pack(arg, &param.ty, key, &self.budget)?;
        }
        if let Some(&id) = self.families.index.get(&*key) {
            return Ok(id);
        }
        self.families.index.insert(key.clone(), InstanceId::new(self.families.all.len()));
        Ok(self.add_family(Some(game.clone()), game.select(true, args).cloned().collect(), layout_of(game)))
    }

    /// The node of a legal position of `game`, with no hint applied.
    pub(super) fn node_of(&mut self, game: &Arc<Game>, args: &[Value]) -> Result<Node> {
        let family = self.family_of(game, args)?;
        let (mut ints, mut values) = (SmallVec::<[i64; 4]>::new(), SmallVec::<[Value; 2]>::new());
        for (arg, param) in game.select(false, args).zip(game.select(false, &game.params)) {
            arg.flatten(&param.ty, &mut |leaf| {
                if let Value::Int(int) = leaf { ints.push(*int) } else { values.push(leaf.clone()) }
            });
        }
        self.store.node(family, &ints, &values.iter().collect::<SmallVec<[&Value; 2]>>(), &self.budget)
    }

    #[inline(always)]
    fn read_state(&self, node: Node, registers: (&mut [i64], &mut [Value])) -> Result<()> {
        let table = self.store.table(node.family);
        table.layout.state(node.key, registers, &table.interner, &|id| self.program.signature(id).clone())
    }

    /// The reverse of [`Engine::node_of`].
    pub(super) fn part_of(&self, node: Node) -> Result<Part> {
        let Family { game: Some(game), fixed, .. } = self.family(node.family) else { return self.whole_part(node) };
        let layout = &self.store.table(node.family).layout;
        let (mut ints, mut values) = (vec![0; layout.naturals.len()], vec![Value::Int(0); layout.values.len()]);
        self.read_state(node, (&mut ints, &mut values))?;
        let (mut ints, mut values, mut fixed) = (ints.into_iter(), values.into_iter(), fixed.iter().cloned());
        let args = game.params.iter().zip(&game.fixed).flat_map(|(param, &is_fixed)| {
            if is_fixed { fixed.next() } else { Some(Value::assemble(&param.ty, &mut ints, &mut values)) }
        });
        Part::new(&game.signature, args)
    }

    /// The valuing form of a family's rules, with its fixed parameters as constants.
    pub(super) fn specialise(&mut self, game: &Game, fixed: &[Value], stage: Stage) -> Result<Routine> {
        // The passes and the compiler cannot be stopped on their way, and each holds a copy of the rules.
        self.budget.reserve(BYTES_PER_RULE_NODE * game.exprs().map(Expr::size).sum::<usize>())?;
        let general = generator::routine(game, stage, &mut |target| simplify(target, [], self));
        let (state, constants) = general.params.split_at(general.params.len() - fixed.len());
        Ok(Routine { params: state.to_vec(), body: simplify(&general.body, constants.iter().zip(fixed), self) })
    }

    #[inline(always)]
    fn run_rules(&mut self, frame: &mut Frame, node: Node) -> Result<()> {
        self.read_state(node, frame.restart())?;
        frame.run_rules(Batch::LARGEST, self)
    }

    /// Runs the game's rules as written, which serve all its families.
    #[inline(never)]
    fn expand_cold(&mut self, node: Node, trust: bool) -> Result<()> {
        let family = self.family(node.family);
        let Some(game) = family.game.clone() else { return self.expand_whole(node) };
        let stage = if trust { family.stage } else { family.stage.max(Stage::SameAs) };
        let (id, purpose, started) = (game.signature.id, Purpose::Valuing(stage), self.budget.ticks());
        let mut frame = self.take_frame(id, purpose);
        frame.bind(self.family(node.family).fixed.iter());
        frame.family = node.family;
        self.families.stage = Some(stage);
        let result = self.run_rules(&mut frame, node);
        self.families.stage = None;
        self.return_frame(id, purpose, frame);
        let family = &mut self.families.all[node.family.index()];
        family.heat += 16 + self.budget.ticks() - started;
        if (family.heat > HOT_TICKS || self.methods.native == Native::Eager) && !family.is_plain {
            self.specialise_family(node.family)?;
        }
        result
    }

    /// Gives a family code of its own, unless it has that.
    pub(super) fn specialise_family(&mut self, id: InstanceId) -> Result<()> {
        let Family { game: Some(game), fixed, stage, specialised: None, .. } = self.family(id) else { return Ok(()) };
        let routine = self.specialise(&game.clone(), &fixed.clone(), *stage)?;
        let code = vm::compile(&routine, valuing_mode(&self.store.table(id).layout), false);
        let family = &mut self.families.all[id.index()];
        family.may_trust = builds_positions(&routine);
        family.teamwork = (code.uses_batch && !family.may_trust).then(|| Teamwork::new(code.clone()));
        family.specialised.insert(Frame::new(&code)).family = id;
        self.shape(id).map(drop)
    }

    /// How many positions of a family have a value.
    pub(super) fn solved(&self, id: InstanceId) -> usize {
        self.store.table(id).positions.max(self.family(id).teamwork.as_ref().map_or(0, |work| work.team.len()))
    }

    /// Finds the words for an error in the rules of `node`, by going through its moves the slow way.
    #[cold]
    pub(super) fn replay(&mut self, node: Node, trust: bool, error: Diagnostic) -> Diagnostic {
        let stage = if trust { self.first_stage() } else { self.first_stage().max(Stage::SameAs) };
        let Some(part) = self.part_of(node).ok().filter(|_| !error.is_stop()) else { return error };
        let replayed = self.each_move_of(&part, false, &mut |engine, found| match found.dropped {
            Some(_) => Ok(Visit::Next),
            None => engine.resolve(&found.left, stage).map(|_| Visit::Next),
        });
        replayed.err().unwrap_or(error)
    }

    /// For each game that the value of the legal `position` comes from, how its values are found.
    pub fn methods_used(&mut self, position: &Position) -> Result<Vec<(String, String)>> {
        let resolved = self.resolve(position, self.first_stage())?;
        let mut methods = indexmap::IndexSet::new();
        for node in &resolved.nodes {
            methods.insert((self.part_of(*node)?.game.name.clone(), self.method_of(node.family)?));
        }
        if resolved.heap != 0 || position.parts().iter().any(|part| part.star_size().is_some()) {
            methods.insert(("star".to_owned(), "a Nim heap is worth its size".to_owned()));
        }
        Ok(methods.into_iter().collect())
    }

    pub fn table_sizes(&self) -> Vec<TableSize> {
        let mut sizes = indexmap::IndexMap::<String, (usize, usize)>::new();
        for (id, (family, table)) in (0..).map(InstanceId::new).zip(self.families.all.iter().zip(&self.store.tables)) {
            if family.game.is_none() && table.positions == 0 {
                continue;
            }
            let mut name = family.game.as_ref().map_or(Signature::misere(), |game| &game.signature).name.clone();
            if let Some(game) = family.game.as_ref().filter(|_| self.families.all.len() <= 40) {
                let fixed = game.select(true, &game.params).zip(&family.fixed);
                name.extend(
                    fixed.map(|(param, value)| format!(", {} = {}", param.name, print::brief(value, &param.ty, 30))),
                );
            }
            let size = sizes.entry(name).or_default();
            let shared = family.teamwork.as_ref().map_or(0, |work| work.team.bytes_held());
            *size = (size.0 + self.solved(id), size.1 + table.bytes_held() + family.shape.bytes_held() + shared);
        }
        sizes.into_iter().map(|(name, (positions, bytes))| TableSize { name, positions, bytes }).collect()
    }
}

impl Rules for Engine {
    #[inline(always)]
    fn store(&mut self) -> &mut Store {
        &mut self.store
    }

    #[inline(always)]
    fn store_and_budget(&mut self) -> (&mut Store, &Budget) {
        (&mut self.store, &self.budget)
    }

    #[inline]
    fn expand(&mut self, node: Node, trust: bool) -> Result<Option<Nimber>> {
        if !matches!(self.family(node.family).shape, Shape::General(_))
            && let Some(value) = self.value_by_shape(node)?
        {
            return Ok(Some(value));
        }
        if let Some(value) = self.value_by_team(node)? {
            return Ok(Some(value));
        }
        let result = match self.families.all[node.family.index()].specialised_for(trust) {
            Some(mut frame) => {
                let result = self.run_rules(&mut frame, node);
                self.families.all[node.family.index()].specialised = Some(frame);
                result
            }
            None => self.expand_cold(node, trust),
        };
        result.map(|()| None).map_err(|error| self.replay(node, trust, error))
    }
}
