//! The methods that one instance has been given, and why it has not been given the others.

use std::borrow::Cow;

use super::method::{Method, OutcomeMethod, Proof, Resources, Turn, ValueMethod};
use super::methods::coupled::Coupled;
use super::methods::sieve::SieveMethod;
use crate::base::Result;
use crate::graph::{Component, Key};
use crate::rules::Rules;
use crate::solve::{NoShortcuts, Shortcuts, Tables};
use crate::theory::{Nimber, Outcome};

pub(super) struct Chosen<M: ?Sized> {
    /// Its name in the planner's list.
    pub name: &'static str,
    pub method: Box<M>,
    pub has_answered: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Refusal {
    pub method: &'static str,
    /// Completes "since …".
    pub reason: Cow<'static, str>,
    /// Whether the method is for this kind of game, so that the reason is worth a user's attention.
    pub is_hindrance: bool,
    /// What would reach the method. It completes "To reach that, …".
    pub rewrite: Option<Cow<'static, str>>,
}

impl Refusal {
    pub fn unsuited(method: &'static str, reason: impl Into<Cow<'static, str>>) -> Refusal {
        Refusal { method, reason: reason.into(), is_hindrance: false, rewrite: None }
    }

    pub fn hindered(method: &'static str, reason: String, rewrite: impl Into<Cow<'static, str>>) -> Refusal {
        Refusal { method, reason: reason.into(), is_hindrance: true, rewrite: Some(rewrite.into()) }
    }
}

#[derive(Default)]
pub(super) struct Plan {
    pub for_values: Option<Chosen<dyn ValueMethod>>,
    /// These take turns, in this order.
    pub for_outcomes: Vec<Chosen<dyn OutcomeMethod>>,
    pub sieve: Option<Chosen<SieveMethod>>,
    /// This is asked for a value first, and answers only about large heaps.
    pub coupled: Option<Chosen<Coupled>>,
    pub refusals: Vec<Refusal>,
}

impl<M: ValueMethod + ?Sized> Shortcuts<Rules> for Chosen<M> {
    #[inline]
    fn value(&mut self, component: Component, rules: &mut Rules, tables: &Tables) -> Result<Option<Nimber>> {
        let value = self.method.value(component, rules, tables)?;
        self.has_answered |= value.is_some();
        Ok(value)
    }
}

impl Plan {
    /// Each method, with its name if it has answered something.
    pub fn methods(&self) -> impl Iterator<Item = (&dyn Method, Option<&'static str>)> {
        let for_values = self.for_values.iter().map(|own| (&*own.method as &dyn Method, own.name, own.has_answered));
        let for_outcomes =
            self.for_outcomes.iter().map(|own| (&*own.method as &dyn Method, own.name, own.has_answered));
        let sieve = self.sieve.iter().map(|own| (&*own.method as &dyn Method, own.name, own.has_answered));
        let coupled = self.coupled.iter().map(|own| (&*own.method as &dyn Method, own.name, own.has_answered));
        for_values
            .chain(coupled)
            .chain(sieve)
            .chain(for_outcomes)
            .map(|(method, name, has_answered)| (method, has_answered.then(|| method.variant().unwrap_or(name))))
    }

    /// The value of `component`, or `None` to leave it to the general search.
    #[inline]
    pub fn value(&mut self, component: Component, rules: &mut Rules, tables: &Tables) -> Result<Option<Nimber>> {
        if let Some(chosen) = &mut self.coupled
            && !chosen.method.is_idle_at(component)
            && let Some(value) = chosen.value(component, rules, tables)?
        {
            return Ok(Some(value));
        }
        self.for_values.as_mut().map_or(Ok(None), |chosen| chosen.value(component, rules, tables))
    }

    /// The value of the state with these scalars, if a method has that without any work.
    #[inline(always)]
    pub fn known_value(&self, state: &[i64]) -> Option<Nimber> {
        let by_method = self.for_values.as_ref().and_then(|chosen| chosen.method.known(state));
        by_method.or_else(|| self.coupled.as_ref()?.method.known(state))
    }

    /// See [`ValueMethod::would_sweep`].
    #[inline]
    pub fn would_sweep(&mut self, root: Component, rules: &mut Rules) -> Result<bool> {
        if let Some(chosen) = &mut self.coupled
            && !chosen.method.is_idle_at(root)
            && chosen.method.would_sweep(root, rules)?
        {
            return Ok(true);
        }
        self.for_values.as_mut().map_or(Ok(false), |chosen| chosen.method.would_sweep(root, rules))
    }

    /// The methods for values, in the order in which they are asked.
    pub fn value_methods(&mut self) -> impl Iterator<Item = &mut dyn ValueMethod> {
        let coupled = self.coupled.iter_mut().map(|chosen| &mut *chosen.method as &mut dyn ValueMethod);
        coupled.chain(self.for_values.iter_mut().map(|chosen| &mut *chosen.method))
    }

    /// Who wins `root` beside a Nim `heap`, if the value method can tell that for less than a value.
    pub fn outcome_by_value_method(
        &mut self,
        root: Component,
        heap: Nimber,
        rules: &mut Rules,
        tables: &Tables,
    ) -> Result<Option<Outcome>> {
        let Some(chosen) = &mut self.for_values else { return Ok(None) };
        let outcome = chosen.method.outcome(root, heap, rules, tables)?;
        chosen.has_answered |= outcome.is_some();
        Ok(outcome)
    }

    /// The outcome of the state with this `key`, if an outcome method has it.
    #[inline]
    pub fn known_outcome(&self, key: Key) -> Option<Outcome> {
        let by_sieve = self.sieve.as_ref().and_then(|chosen| chosen.method.known_by_key(key));
        by_sieve.or_else(|| self.for_outcomes.iter().find_map(|chosen| chosen.method.known(key)))
    }

    /// Whether an outcome method has a search that has answered before.
    pub fn has_proof_under_way(&self) -> bool {
        self.for_outcomes.iter().any(|chosen| chosen.method.is_under_way())
    }

    /// Gives the outcome method at `index` one turn.
    pub fn give_turn(
        &mut self,
        index: usize,
        root: Component,
        turn: Turn,
        rules: &mut Rules,
        tables: &mut Tables,
    ) -> Result<Proof> {
        let values: &mut dyn Shortcuts<Rules> = match &mut self.for_values {
            Some(chosen) => chosen,
            None => &mut NoShortcuts,
        };
        let chosen = &mut self.for_outcomes[index];
        let proof = chosen.method.take_turn(root, turn, &mut Resources { rules, values, tables })?;
        chosen.has_answered |= matches!(proof, Proof::Found(_));
        Ok(proof)
    }
}
