//! Every instance that has been met, and the way from positions to their components and back.
//!
//! Instances are kept apart by the hints and the method in force, so that a change of those never meets an old value.
//!
//! An instance holds its states in the way that suits the first. A later position that does not fit there, such as a
//! wider board or another graph, gets an instance of its own with the same signature. Each has its own table, which is
//! right for the states that it holds, so to solve a position in two of them only costs time.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::evaluator::{Evaluates, Evaluator};
use super::hints::{self, Copies, Origin};
use super::instance::Instance;
use super::partizan_parts::PartizanParts;
use super::whole_sums::{SumPlay, WholeSums};
use crate::base::cache::Marks;
use crate::base::{DefId, InstanceId, Result};
use crate::graph::{Component, Packing};
use crate::lang::ir::{Game, JointGame, Program, Stage};
use crate::lang::value::pack::pack;
use crate::lang::value::{Part, Position, Signature, Type, Value};
use crate::syntax::ast::HintKind;
use crate::theory::Nimber;
use crate::theory::partizan::Side;

/// How many instances of one signature a position is tried in, and how often a layout is fitted for them.
const MOST_SIBLINGS: usize = 8;

/// A position as a solver sees it: some components, and a Nim heap.
#[derive(Default)]
pub(crate) struct Resolved {
    pub components: SmallVec<[Component; 2]>,
    pub heap: Nimber,
    /// Whether it came through a `worth`.
    pub is_trusted: bool,
}

pub(super) enum States {
    Game(Arc<Instance>),
    Sums(Box<WholeSums>),
    Parts(PartizanParts),
}

struct Entry {
    states: States,
    /// The other instances that its options have led to. Some may be there more than once.
    leads_to: Vec<InstanceId>,
    /// Whether one of its options has come through a `worth`.
    rests_on_worth: bool,
}

/// The instances that have one signature.
#[derive(Clone, Default)]
struct Siblings {
    /// The latest few, oldest first.
    recent: SmallVec<[InstanceId; 2]>,
    /// The latest that can hold any state.
    general: Option<InstanceId>,
    /// How many have been made, or tried in vain, besides those over a whole graph.
    attempts: usize,
}

#[derive(Default)]
pub(crate) struct Instances {
    entries: Vec<Entry>,
    /// By signature: the game, the tuning and the fixed arguments, packed.
    ids: HashMap<Vec<u8>, Siblings>,
    /// The signature that is being looked up.
    signature: Vec<u8>,
    /// By game and by whether the method is the plain one, which joins no games.
    joints: HashMap<(DefId, bool), Arc<JointGame>>,
}

impl Instances {
    pub fn ids(&self) -> impl ExactSizeIterator<Item = InstanceId> + use<> {
        (0..self.entries.len()).map(InstanceId::new)
    }

    /// The instance `id`, if that is of a game.
    #[inline]
    pub fn get(&self, id: InstanceId) -> Option<&Arc<Instance>> {
        match &self.entries[id.index()].states {
            States::Game(instance) => Some(instance),
            States::Sums(_) | States::Parts(_) => None,
        }
    }

    /// How the states of the instance `id` are played, if they are whole sums.
    pub fn sum_play(&self, id: InstanceId) -> Option<SumPlay> {
        if let States::Sums(sums) = &self.entries[id.index()].states { Some(sums.play) } else { None }
    }

    pub(super) fn states_mut(&mut self, id: InstanceId) -> &mut States {
        &mut self.entries[id.index()].states
    }

    /// The games that have an instance.
    pub fn games(&self) -> impl Iterator<Item = DefId> + '_ {
        self.ids()
            .filter_map(|id| self.get(id))
            .flat_map(|instance| instance.joint.games())
            .map(|game| game.signature.written_id())
    }

    pub fn packing(&self, id: InstanceId) -> Packing {
        self.get(id).map_or(Packing::NONE, |instance| instance.codec.packing)
    }

    /// The bytes that hold the long states of an instance.
    pub fn bytes_held(&self, id: InstanceId) -> usize {
        match &self.entries[id.index()].states {
            States::Game(instance) => instance.codec.bytes_held(),
            States::Sums(sums) => sums.bytes_held(),
            States::Parts(parts) => parts.bytes_held(),
        }
    }

    /// The component of the legal position of `game` with these `args`, with no hint applied, and the values in the
    /// slots of its instance.
    pub fn component_of<'a>(
        &mut self,
        evaluator: &mut Evaluator,
        game: &Arc<Game>,
        args: &'a [Value],
    ) -> Result<(Component, Cow<'a, [Value]>)> {
        let is_plain = evaluator.tuning.plain;
        let new = || Arc::new(if is_plain { JointGame::alone(game) } else { JointGame::of(game, &evaluator.program) });
        let joint = self.joints.entry((game.signature.id, is_plain)).or_insert_with(new).clone();
        let slots = match joint.member_of(game.signature.id) {
            Some(member) if joint.members.len() > 1 => Cow::Owned(joint.in_slots(member, args, |value, _| value)),
            _ => Cow::Borrowed(args),
        };
        self.begin_signature(joint.id(), evaluator);
        for (value, slot) in joint.fixed_of(&slots).zip(joint.fixed_of(&joint.slots)) {
            pack(value, &slot.ty, &mut self.signature, &evaluator.budget)?;
        }
        let direct =
            |&instance: &InstanceId| Some(Component { key: self.get(instance)?.direct_key(&slots)?, instance });
        let siblings = self.ids.get(&self.signature);
        if let Some(component) = siblings.and_then(|siblings| siblings.recent.iter().rev().find_map(direct)) {
            return Ok((component, slots));
        }
        let instance = match siblings {
            Some(&Siblings { general: Some(general), attempts, .. }) if is_plain || attempts >= MOST_SIBLINGS => {
                general
            }
            _ => self.add_sibling(&joint, &slots, evaluator)?,
        };
        let key = self.get(instance).map(|own| own.key(&slots, evaluator)).transpose()?.flatten();
        Ok((Component { key: key.unwrap_or_else(|| unreachable!("the instance can hold the state")), instance }, slots))
    }

    /// An instance with the signature that is being looked up, for a position that is not its own key in any so far.
    fn add_sibling(
        &mut self,
        joint: &Arc<JointGame>,
        slots: &[Value],
        evaluator: &mut Evaluator,
    ) -> Result<InstanceId> {
        let mut siblings = self.ids.get(&self.signature).cloned().unwrap_or_default();
        let has_large_graph = Instance::sole_graph(joint, slots, evaluator.tuning).is_some();
        if let Some(general) = siblings.general
            && !has_large_graph
            && joint.state_of(&joint.slots).any(|slot| slot.ty.holds(&Type::Graph))
        {
            return Ok(general);
        }
        let id = InstanceId::new(self.entries.len());
        let mut fitted = None;
        if has_large_graph {
            fitted = Instance::new(id, joint, slots, evaluator).over_whole_graph(slots, evaluator)?;
        }
        if fitted.is_none() {
            siblings.attempts += 1;
            let instance = Instance::new(id, joint, slots, evaluator);
            if siblings.general.is_none() || instance.direct_key(slots).is_some() {
                siblings.general = Some(id);
                fitted = Some(instance);
            }
        }
        let chosen = fitted.map(|instance| self.add(States::Game(Arc::new(instance))));
        siblings.recent.extend(chosen);
        if siblings.recent.len() > MOST_SIBLINGS {
            siblings.recent.remove(0);
        }
        let chosen = chosen.or(siblings.general).unwrap_or(id);
        self.ids.insert(self.signature.clone(), siblings);
        Ok(chosen)
    }

    /// The legal `sum` as one component.
    pub fn whole_sum(
        &mut self,
        evaluator: &mut Evaluator,
        sum: &Position,
        play: SumPlay,
        origin: Origin,
    ) -> Result<Component> {
        let instance =
            self.built_in(Signature::MISERE, play as u8, evaluator, || States::Sums(Box::new(WholeSums::new(play))));
        let States::Sums(sums) = self.states_mut(instance) else { unreachable!("the signature is that of whole sums") };
        Ok(Component { key: sums.key(evaluator, sum, origin)?, instance })
    }

    /// The legal partizan `part`, which is of no game, as one component.
    fn partizan_part(&mut self, evaluator: &Evaluator, part: &Part) -> Result<Component> {
        let instance = self.built_in(Signature::NEGATIVE, 0, evaluator, || States::Parts(PartizanParts::default()));
        let States::Parts(parts) = self.states_mut(instance) else {
            unreachable!("the signature is that of these parts")
        };
        Ok(Component { key: parts.key(part, &evaluator.budget)?, instance })
    }

    /// The instance that stands under the `id` of a built-in game, which no game with rules has, and this `variant`.
    fn built_in(&mut self, id: DefId, variant: u8, evaluator: &Evaluator, new: impl FnOnce() -> States) -> InstanceId {
        self.begin_signature(id, evaluator);
        self.signature.push(variant);
        self.ids.get(&self.signature).and_then(|siblings| siblings.general).unwrap_or_else(|| {
            let id = self.add(new());
            self.ids.insert(self.signature.clone(), Siblings { general: Some(id), ..Siblings::default() });
            id
        })
    }

    /// The components of the legal position `inner` with this `mover` to move, after the hints from `start` on.
    fn resolve_turn(
        &mut self,
        evaluator: &mut Evaluator,
        mover: Side,
        inner: &Position,
        start: Stage,
    ) -> Result<Resolved> {
        if !inner.is_partizan() {
            return self.resolve(evaluator, inner, start, Origin::Play);
        }
        if let [only] = inner.parts()
            && !evaluator.tuning.plain
        {
            if let Some(positive) = only.negative_of() {
                return self.resolve_turn(evaluator, mover.opponent(), positive, start);
            }
            if let Some(games) = only.game.partizan.get().and_then(|own| own.by_turns) {
                let part = Part::new(evaluator.program.signature(games[mover as usize]), only.args.iter().cloned())?;
                return self.resolve(evaluator, &part.into(), start, Origin::Play);
            }
        }
        let whole = self.whole_sum(evaluator, &inner.with_turn(mover)?, SumPlay::ByTurns, Origin::Play)?;
        Ok(Resolved { components: smallvec::smallvec![whole], ..Resolved::default() })
    }

    fn begin_signature(&mut self, game: DefId, evaluator: &Evaluator) {
        self.signature.clear();
        self.signature.extend(game.index().to_le_bytes());
        self.signature.extend([
            evaluator.first_stage() as u8,
            evaluator.tuning.plain.into(),
            evaluator.tuning.recalls.into(),
        ]);
    }

    fn add(&mut self, states: States) -> InstanceId {
        self.entries.push(Entry { states, leads_to: vec![], rests_on_worth: false });
        InstanceId::new(self.entries.len() - 1)
    }

    /// The components of the legal `position`, after the hints from `start` on.
    pub fn resolve(
        &mut self,
        evaluator: &mut Evaluator,
        position: &Position,
        start: Stage,
        origin: Origin,
    ) -> Result<Resolved> {
        let mut resolved = Resolved::default();
        let applied = hints::follow(
            evaluator,
            position,
            start,
            origin,
            Copies::OfTheSameValue,
            &mut |evaluator, part, chain| {
                if let Some(game) = evaluator.program.game(part.game.id).cloned() {
                    resolved.components.push(self.component_of(evaluator, &game, &part.args)?.0);
                } else if let Some((mover, inner)) = part.turn() {
                    let own = evaluator.nested(|evaluator| self.resolve_turn(evaluator, mover, inner, start))?;
                    resolved.components.extend(own.components);
                    resolved.heap ^= own.heap;
                    resolved.is_trusted |= own.is_trusted;
                } else if part.is_partizan() {
                    resolved.components.push(self.partizan_part(evaluator, part)?);
                } else if let Some(inner) = part.misere_of() {
                    let origin = if chain.is_empty() { Origin::Play } else { Origin::Hint(chain, Stage::Moves) };
                    resolved.components.push(self.whole_sum(evaluator, inner, SumPlay::Misere, origin)?);
                } else {
                    resolved.heap ^= part.star_size().unwrap_or(0) as Nimber;
                }
                Ok(())
            },
        )?;
        resolved.is_trusted |= applied.iter().any(|hint| hint.kind == HintKind::Worth);
        Ok(resolved)
    }

    /// The position of a component.
    pub fn part(&self, component: Component, program: &Program) -> Result<Part> {
        match &self.entries[component.instance.index()].states {
            States::Game(instance) => instance.part(component.key, program),
            States::Sums(sums) => sums.part(component.key),
            States::Parts(parts) => parts.part(component.key, program),
        }
    }

    /// The game inside, if `component` is `misere` of one game.
    pub fn lone_in_misere(&self, component: Component) -> Option<&Part> {
        match &self.entries[component.instance.index()].states {
            States::Game(_) | States::Parts(_) => None,
            States::Sums(sums) => sums.lone_in_misere(component.key),
        }
    }

    /// Notes what an option of the instance `from` has come to.
    pub fn note_option(&mut self, from: InstanceId, option: &Resolved, evaluator: &Evaluator) {
        /// Most options lead where one of the last few did.
        const RECENT: usize = 16;
        if option.is_trusted && !self.entries[from.index()].rests_on_worth {
            self.mark(from, Marks::WORTH, evaluator);
        }
        let Entry { leads_to, rests_on_worth, .. } = &mut self.entries[from.index()];
        *rests_on_worth |= option.is_trusted;
        for to in option.components.iter().map(|component| component.instance) {
            if to == from || leads_to.iter().rev().take(RECENT).any(|&known| known == to) {
                continue;
            }
            leads_to.push(to);
            // Repeats are shed before the list grows.
            if leads_to.len() == leads_to.capacity() {
                leads_to.sort_unstable();
                leads_to.dedup();
                leads_to.reserve(leads_to.len());
            }
        }
    }

    /// The instances that play from a `solved` position may come to, ascending.
    pub fn reached_from(&self, solved: &Resolved) -> Vec<InstanceId> {
        self.reached_from_any(solved.components.iter().map(|component| component.instance))
    }

    /// As [`Instances::reached_from`], for the solved positions of some instances.
    pub fn reached_from_any(&self, solved: impl IntoIterator<Item = InstanceId>) -> Vec<InstanceId> {
        let mut waiting: Vec<InstanceId> = solved.into_iter().collect();
        let mut reached = BTreeSet::new();
        while let Some(id) = waiting.pop() {
            if reached.insert(id) {
                waiting.extend(&self.entries[id.index()].leads_to);
            }
        }
        reached.into_iter().collect()
    }

    /// Whether the value of a `solved` position may rest on a `worth`, there or further down.
    pub fn rests_on_worth(&self, solved: &Resolved, evaluator: &Evaluator) -> bool {
        let reached = self.reached_from(solved);
        solved.is_trusted
            || reached.iter().any(|id| self.entries[id.index()].rests_on_worth)
            || evaluator.tuning.uses_hints() && self.has_recalled(&reached, Marks::WORTH, evaluator)
    }

    /// Tells the cache what has been met in the play of an instance. Sums and other parts may be of any game.
    pub fn mark(&self, id: InstanceId, marks: Marks, evaluator: &Evaluator) {
        match self.get(id) {
            Some(instance) => instance.mark(marks, evaluator),
            None if evaluator.budget.limits.cache.is_none() => {}
            None => evaluator.keeper.games().into_iter().for_each(|game| evaluator.keeper.mark(game, marks)),
        }
    }

    /// If anything that is known of the instances `ids` has come from the cache: what has been met in their play.
    pub fn recalled(&self, ids: &[InstanceId], evaluator: &Evaluator) -> Option<Marks> {
        if evaluator.budget.limits.cache.is_none() || !evaluator.tuning.recalls {
            return None;
        }
        let games = ids.iter().filter_map(|&id| self.get(id)).flat_map(|instance| instance.joint.hosts());
        let games: BTreeSet<DefId> = games.map(|game| game.signature.written_id()).collect();
        games.into_iter().filter_map(|game| evaluator.keeper.recalled(game)).reduce(|all, own| all | own)
    }

    /// Whether values of the instances `ids` have come from the cache, and may rest on any of these `marks`.
    pub fn has_recalled(&self, ids: &[InstanceId], marks: Marks, evaluator: &Evaluator) -> bool {
        self.recalled(ids, evaluator).is_some_and(|recalled| recalled.has_any(marks))
    }
}
