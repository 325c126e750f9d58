//! Offers each instance to the methods, in one fixed order.
//!
//! For values an instance gets the first method that accepts it, and for outcomes every one that does. No method sees
//! a game's name: each decides by the shape of the rule.

use super::method::Offer;
use super::methods::{
    coupled, lines, misere_heaps, outcome_search, parallel, retrograde, sieve, stencil, subtraction, take_and_break,
    windows,
};
use super::plan::{Chosen, Plan, Refusal};
use super::study::Study;
use crate::base::{InstanceId, Result};
use crate::graph::{Component, MOST_DIMENSIONS};
use crate::rules::Rules;
use crate::solve::{Shortcuts, Tables};
use crate::theory::Nimber;

/// What a method finds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Finds {
    Values,
    Outcomes,
}

type Candidate = (&'static str, Finds, fn(&mut Study) -> Result<Offer>);

/// Every method that reads its rule at once, with the name that `explain` and `stats` give it.
const METHODS: &[Candidate] = &[
    ("take-and-break", Finds::Values, take_and_break::offer),
    ("all-but", Finds::Values, subtraction::offer),
    ("lines", Finds::Values, lines::offer),
    ("stencil", Finds::Values, stencil::offer),
    ("windows", Finds::Values, windows::offer),
    ("parallel search", Finds::Values, parallel::offer),
    ("misère heap", Finds::Values, misere_heaps::offer),
    ("retrograde sweep", Finds::Outcomes, retrograde::offer),
    ("outcome search", Finds::Outcomes, outcome_search::offer),
];

/// A search from a state whose numbers are all below this is over before a rule's shape could be read.
const SMALL_STATE: i64 = 48;

#[derive(Default)]
pub(super) struct Planner {
    /// By instance.
    plans: Vec<Option<Plan>>,
}

impl Planner {
    /// The plan of an instance, if one has been made.
    #[inline(always)]
    pub fn existing(&self, id: InstanceId) -> Option<&Plan> {
        self.plans.get(id.index())?.as_ref()
    }

    pub fn plans(&self) -> impl Iterator<Item = &Plan> {
        self.plans.iter().flatten()
    }

    /// Whether the value of `root` would come from a [sweep](super::method::ValueMethod::would_sweep).
    #[inline]
    pub fn would_sweep(&mut self, root: Component, rules: &mut Rules) -> Result<bool> {
        match self.plans.get_mut(root.instance.index()) {
            Some(Some(plan)) => plan.would_sweep(root, rules),
            _ => Ok(false),
        }
    }

    /// The plan of an instance, which is made if need be.
    #[inline(always)]
    pub fn plan(&mut self, id: InstanceId, rules: &mut Rules) -> Result<&mut Plan> {
        if self.existing(id).is_none() {
            self.add_plan(id, rules)?;
        }
        Ok(self.plans[id.index()].get_or_insert_default())
    }

    /// The plan of the instance of `component`, unless there is none yet and the work on it is too little to earn one.
    #[inline(always)]
    pub fn plan_if_earned(&mut self, component: Component, rules: &mut Rules) -> Result<Option<&mut Plan>> {
        let id = component.instance;
        if self.existing(id).is_none() && !rules.is_hot(id) && is_small(component, rules) {
            return Ok(None);
        }
        self.plan(id, rules).map(Some)
    }

    #[cold]
    fn add_plan(&mut self, id: InstanceId, rules: &mut Rules) -> Result<()> {
        let mut plan = Plan::default();
        let methods = if rules.evaluator.tuning.plain { &[] } else { METHODS };
        let mut study = Study::new(&mut rules.evaluator, rules.instances.get(id).cloned());
        for &(name, finds, offer) in methods {
            if finds == Finds::Values && plan.for_values.is_some() {
                continue;
            }
            match offer(&mut study)? {
                Offer::Values(method) => plan.for_values = Some(Chosen { name, method, has_answered: false }),
                Offer::Outcomes(method) => plan.for_outcomes.push(Chosen { name, method, has_answered: false }),

                Offer::Unsuited(reason) => plan.refusals.push(Refusal::unsuited(name, reason)),
                Offer::Hindered { reason, rewrite } => plan.refusals.push(Refusal::hindered(name, reason, rewrite)),
            }
        }
        if let Some(method) = sieve::offer(&study).filter(|_| !methods.is_empty()) {
            plan.sieve = Some(Chosen { name: "sieve", method: Box::new(method), has_answered: false });
        }
        if let Some(method) = coupled::offer(&study, plan.for_values.is_some()).filter(|_| !methods.is_empty()) {
            plan.coupled = Some(Chosen { name: "coupled games", method: Box::new(method), has_answered: false });
        }
        if self.plans.len() <= id.index() {
            self.plans.resize_with(id.index() + 1, || None);
        }
        self.plans[id.index()] = Some(plan);
        Ok(())
    }
}

/// Whether the state of `component` is a few numbers that are all small.
fn is_small(component: Component, rules: &Rules) -> bool {
    let packing = rules.instances.packing(component.instance);
    let mut state = [0; MOST_DIMENSIONS];
    packing.dimensions() > 0 && packing.unpack(component.key, &mut state) && state.iter().all(|&at| at < SMALL_STATE)
}

impl Shortcuts<Rules> for Planner {
    fn value(&mut self, component: Component, rules: &mut Rules, tables: &Tables) -> Result<Option<Nimber>> {
        let component = rules.at_home(component)?.unwrap_or(component);
        match self.plan_if_earned(component, rules)? {
            Some(plan) => plan.value(component, rules, tables),
            None => Ok(None),
        }
    }
}
