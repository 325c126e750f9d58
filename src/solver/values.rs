//! Grundy values: of a component by the general search and the planner's methods, and of a sum by the nim-sum.

use hashbrown::{HashMap, HashSet};

use super::clans::Clans;
use super::cutoff::Cutoffs;
use super::kept_answers::KeptAnswers;
use super::partizan_state::PartizanState;
use crate::base::cache::Marks;
use crate::graph::{Component, Successors};

use super::planner::Planner;
use super::whereabouts;
use crate::base::{Budget, Diagnostic, InstanceId, Metered, Result};
use crate::lang::ir::Stage;
use crate::lang::value::Position;
use crate::rules::{Evaluates, Evaluator, Rules};
use crate::solve::{Search, Tables};
use crate::theory::{GrundyValue, Nimber, Outcome};

/// A search that has this many positions open at once may be on its way to infinity.
pub(super) const DEEP: usize = 50_000;
/// How deep it may go where the value is wanted, before a proof of the outcome is looked for beside it.
pub(super) const VERY_DEEP: usize = 20 * DEEP;

/// See [`Solver::turn_value_ticks`].
const TURN_VALUE_TICKS: u64 = 1_000_000;
/// See [`Solver::misere_value_ticks`]. It is about ten seconds.
const MISERE_VALUE_TICKS: u64 = 400_000_000;

pub(crate) struct Solver {
    pub rules: Rules,
    pub tables: Tables,
    pub(super) planner: Planner,
    pub(super) search: Search,
    pub(super) cutoffs: Cutoffs,
    pub(super) partizan: PartizanState,
    pub misere: Clans,
    pub(super) answers: KeptAnswers,
    /// What this command may still spend on the values of misère sums whose winners are known.
    pub misere_value_ticks: u64,
    /// What this command may still spend on the Grundy values of positions with a turn, which no sum has a use for.
    pub turn_value_ticks: u64,
    /// By instance: the ticks that values have taken where only the winner was asked for.
    pub(super) sampled: Vec<u64>,
    /// The instances in which some play has seemed to go on for ever.
    pub(super) runaways: HashSet<InstanceId>,
    /// By instance: how many questions a proof has answered where the search for the value had not.
    pub(super) unvalued: HashMap<InstanceId, usize>,
}

impl Solver {
    pub fn new(evaluator: Evaluator) -> Solver {
        Solver {
            rules: Rules::new(evaluator),
            tables: Tables::default(),
            planner: Planner::default(),
            search: Search::new(),
            cutoffs: Cutoffs::default(),
            partizan: PartizanState::default(),
            misere: Clans::default(),
            answers: KeptAnswers::default(),
            misere_value_ticks: MISERE_VALUE_TICKS,
            turn_value_ticks: TURN_VALUE_TICKS,
            sampled: vec![],
            runaways: HashSet::new(),
            unvalued: HashMap::new(),
        }
    }

    pub fn begin_command(&mut self) {
        self.rules.asked = Default::default();
        self.turn_value_ticks = TURN_VALUE_TICKS;
        self.misere_value_ticks = MISERE_VALUE_TICKS;
    }

    /// The value of a legal position, by the search and the methods of its components.
    pub(super) fn searched_value(&mut self, position: &Position) -> Result<GrundyValue> {
        self.value_from(position, self.rules.evaluator.first_stage())
    }

    fn value_from(&mut self, position: &Position, stage: Stage) -> Result<GrundyValue> {
        let resolved = self.rules.resolve_from(position, stage)?;
        let mut total = GrundyValue::Finite(resolved.heap);
        for component in resolved.components {
            self.prepare(component)?;
            total = total.plus(&self.component_value(component)?);
        }
        // A `worth` promises a finite value, and here it has run into a cycle.
        if resolved.is_trusted && total.finite().is_none() {
            return self.value_from(position, Stage::SameAs);
        }
        Ok(total)
    }

    #[inline]
    pub fn component_value(&mut self, component: Component) -> Result<GrundyValue> {
        let value = self.value_within(component, usize::MAX)?;
        Ok(value.unwrap_or_else(|| unreachable!("a finished search values its root")))
    }

    /// The value of `component`, unless its search comes to have more than `depth` positions open at once.
    #[inline]
    pub(super) fn value_within(&mut self, component: Component, depth: usize) -> Result<Option<GrundyValue>> {
        match self.tables.value(component) {
            None => self.search_for(component, depth),
            known => Ok(known),
        }
    }

    fn search_for(&mut self, root: Component, depth: usize) -> Result<Option<GrundyValue>> {
        self.rules.asked.latest_root = Some(root);
        self.search.solve(root, depth, &mut self.rules, &mut self.planner, &mut self.tables).map_err(|error| {
            let latest = &self.search.last_stand.latest;
            let solved = latest.last().map_or(0, |last| self.solved(last.instance));
            whereabouts::at_components(error, root, latest, solved, &self.rules)
        })
    }

    /// Readies the value method for a question about `root`. It may want to see the general search at work first, which
    /// can solve the root on the way.
    #[inline]
    pub(super) fn prepare(&mut self, root: Component) -> Result<()> {
        let tuning = self.rules.evaluator.tuning;
        if self.tables.value(root).is_some() {
            return Ok(());
        }
        let Some(plan) = self.planner.plan_if_earned(root, &mut self.rules)? else { return Ok(()) };
        if let Some(ticks) = plan.for_values.as_ref().and_then(|chosen| chosen.method.wanted_sample(tuning))
            && self.optional(ticks, |solver| solver.component_value(root))?.is_some()
        {
            return Ok(());
        }
        match &mut self.planner.plan(root.instance, &mut self.rules)?.for_values {
            Some(chosen) => chosen.method.prepare(root, &mut self.rules),
            None => Ok(()),
        }
    }

    /// The value of the `state` of scalars in an instance, if its method has that without any work.
    #[inline(always)]
    pub fn known_by_method(&self, instance: InstanceId, state: &[i64]) -> Option<Nimber> {
        self.planner.existing(instance)?.known_value(state)
    }

    /// Who wins the legal `state` of scalars in an instance, if its sieve has that.
    #[inline(always)]
    pub fn known_by_sieve(&self, instance: InstanceId, state: &[i64]) -> Option<Outcome> {
        self.planner.existing(instance)?.sieve.as_ref()?.method.known(state)
    }

    /// Notes that some play in an instance seems to go on for ever.
    pub(super) fn note_runaway(&mut self, id: InstanceId) {
        self.runaways.insert(id);
        self.rules.mark(id, Marks::RUNAWAY);
    }

    /// How many positions of an instance have a value.
    pub(super) fn solved(&self, id: InstanceId) -> usize {
        let by_method = self.planner.existing(id).and_then(|plan| plan.for_values.as_ref());
        self.tables.positions(id).max(by_method.map_or(0, |chosen| chosen.method.positions()))
    }

    /// Whether the method of an instance has met a cycle of which the tables know nothing.
    pub fn method_has_cycles(&self, id: InstanceId) -> bool {
        let chosen = self.planner.existing(id).and_then(|plan| plan.for_values.as_ref());
        chosen.is_some_and(|chosen| chosen.method.has_cycles())
    }

    /// Whether [`Solver::method_has_cycles`] holds of any instance.
    pub fn any_method_has_cycles(&self) -> bool {
        self.planner.plans().filter_map(|plan| plan.for_values.as_ref()).any(|chosen| chosen.method.has_cycles())
    }

    /// Whether play from the `solved` instances may come to a `draw if`, and has met no other cycle.
    pub fn only_claims_are_cycles(&self, solved: impl IntoIterator<Item = InstanceId>) -> bool {
        let reached = self.rules.instances.reached_from_any(solved);
        let instances = reached.iter().filter_map(|&id| self.rules.instances.get(id));
        let can_draw = instances.flat_map(|instance| instance.joint.games()).any(|game| game.can_draw());
        can_draw
            && !self.rules.has_recalled(&reached, Marks::PLAYED_CYCLE)
            && !reached.iter().any(|&id| self.tables.has_played_cycle(id) || self.method_has_cycles(id))
    }

    /// Ends the notes of a command's `error` with where its search stood, if a limit has stopped one.
    pub fn with_whereabouts(&mut self, error: Diagnostic) -> Diagnostic {
        let listed = std::mem::take(&mut self.rules.evaluator.listed);
        let mut error = whereabouts::at_parts(error, &listed.latest(), 0);
        std::mem::take(&mut error.0.whereabouts).into_iter().fold(error, Diagnostic::note)
    }
}

impl Metered for Solver {
    #[inline(always)]
    fn budget(&self) -> &Budget {
        self.rules.budget()
    }
}

impl Evaluates for Solver {
    fn evaluator(&mut self) -> &mut Evaluator {
        &mut self.rules.evaluator
    }
}
