//! Games of one heap that no move splits, in normal or misère play: a sweep of the values, and one of the winners
//! alone.
//!
//! Its own offer is for all-but games, in which a move takes any number of stones but a few.

use crate::base::{Budget, Journal, Metered, Result};
use crate::graph::Component;
use crate::lang::ir::shape::{self, ShapeReading, Stretches};
use crate::lang::value::Part;
use crate::rules::Rules;
use crate::solve::{PeriodicSweep, SubtractionSweep, Tables};
use crate::solver::audit::{ShapeClaim, audit};
use crate::solver::method::{Method, Offer, ProvedHeap, ValueMethod};
use crate::solver::small_heaps::small_heaps;
use crate::solver::study::{NumericRule, Study};
use crate::theory::subtraction::{SubtractionRule, Terms};
use crate::theory::{Convention, GrundyValue, Nimber, Outcome};

/// The topic in the cache of the sweeps of a subtraction game.
pub(super) const TOPIC: &str = "subtraction";
/// The values get so many heaps to show a period, before the winner of a far larger one is sought by itself.
const HEAPS_FOR_VALUES: u64 = 1 << 14;
/// The heaps below the start of an all-but rule have all their moves listed, so there may be no more than this.
const MOST_SMALL_HEAPS: usize = 512;

pub(super) struct Subtraction {
    description: &'static str,
    convention: Convention,
    /// The values of the heaps below the start of the rule.
    first: Vec<u32>,
    values: SubtractionSweep,
    /// It is made when it is first wanted.
    winners: Option<SubtractionSweep>,
    stretches: Option<Stretches>,
    journal: Option<Journal>,
}

pub(in crate::solver) fn offer(study: &mut Study) -> Result<Offer> {
    let method = match study.heap_rule()? {
        Some(rule) => Subtraction::read(study, &rule, Convention::Normal, |rule| rule.tail.is_some())?,
        None => None,
    };
    Ok(method.map_or(Offer::Unsuited("its moves do not take all but a few amounts from one heap"), |method| {
        Offer::Values(Box::new(method))
    }))
}

/// Whether `heap` lies so far beyond the `values` that its winner is better found without them. Those of the winners
/// often repeat long before theirs do.
pub(super) fn is_beyond_values(heap: u64, values: &mut dyn PeriodicSweep, budget: &Budget) -> Result<bool> {
    if heap <= HEAPS_FOR_VALUES + 2 * values.len() as u64 {
        return Ok(false);
    }
    values.value(HEAPS_FOR_VALUES, budget)?;
    Ok(values.period().is_none())
}

pub(super) fn outcome_by(winners: &mut SubtractionSweep, heap: u64, budget: &Budget) -> Result<Option<Outcome>> {
    Ok(winners.value(heap, budget)?.map(|term| GrundyValue::Finite(term).outcome()))
}

/// What a sweep of `winners` has proved, as the end of a sentence of `explain`.
pub(super) fn winners_in_words(winners: Option<&SubtractionSweep>) -> String {
    let proof = winners.map(SubtractionSweep::proof_in_words).unwrap_or_default();
    proof.replacen("; ", "; for the winners, ", 1)
}

impl Subtraction {
    pub fn new(
        description: &'static str,
        rule: SubtractionRule,
        first: Vec<u32>,
        convention: Convention,
        stretches: Option<Stretches>,
        study: &Study,
    ) -> Result<Subtraction> {
        let journal = study.journal(TOPIC)?;
        let values =
            SubtractionSweep::new(rule, &first, convention, Terms::Values).kept_in(journal.as_ref(), Terms::Values);
        Ok(Subtraction { description, convention, first, values, winners: None, stretches, journal })
    }

    /// The method for a `numeric` rule whose large heaps have the shape, if that is `wanted` and passes its audit.
    pub fn read(
        study: &mut Study,
        numeric: &NumericRule,
        convention: Convention,
        wanted: fn(&SubtractionRule) -> bool,
    ) -> Result<Option<Subtraction>> {
        let NumericRule { instance, routine } = numeric;
        if routine.body.emits_sums() {
            return Ok(None);
        }
        let ShapeReading::Shape((rule, stretches)) = shape::subtraction_rule(routine, &study.evaluator.budget)? else {
            return Ok(None);
        };
        if !wanted(&rule)
            || rule.tail.is_some() && rule.from > MOST_SMALL_HEAPS
            || audit(study.evaluator, &instance.joint, &instance.fixed, routine, ShapeClaim::Subtraction(&rule))?
                .is_some()
        {
            return Ok(None);
        }
        let heap = |size: usize| {
            let part = instance.joint.part_of_numbers(&instance.fixed, &[size as i64])?;
            if convention == Convention::Misere { Part::misere(part.into()) } else { Ok(part) }
        };
        let small = small_heaps(study.evaluator, (0..rule.from).map(heap))?.filter(|small| !small.has_cycles);
        let description = if rule.tail.is_some() { "an all-but subtraction game" } else { "a subtraction game" };
        small
            .map(|small| Subtraction::new(description, rule, small.values, convention, Some(stretches), study))
            .transpose()
    }

    pub fn sweep(&mut self, terms: Terms) -> &mut SubtractionSweep {
        let Subtraction { convention, first, values, winners, journal, .. } = self;
        if terms == Terms::Values || values.rule.tail.is_some() {
            return values;
        }
        winners.get_or_insert_with(|| {
            SubtractionSweep::new(values.rule.clone(), first, *convention, terms).kept_in(journal.as_ref(), terms)
        })
    }

    /// Who wins `heap`, if that is better found without its value.
    pub fn winner(&mut self, heap: u64, budget: &Budget) -> Result<Option<Outcome>> {
        if !is_beyond_values(heap, &mut self.values, budget)? {
            return Ok(None);
        }
        outcome_by(self.sweep(Terms::Winners), heap, budget)
    }
}

impl Method for Subtraction {
    fn bytes_held(&self) -> usize {
        self.values.bytes_held() + self.winners.as_ref().map_or(0, SubtractionSweep::bytes_held)
    }
}

impl ValueMethod for Subtraction {
    fn describe(&self, _: &str) -> Option<String> {
        Some(self.description.to_owned() + &self.values.proof_in_words() + &winners_in_words(self.winners.as_ref()))
    }

    fn value(&mut self, component: Component, rules: &mut Rules, _: &Tables) -> Result<Option<Nimber>> {
        component.key.as_natural().map_or(Ok(None), |heap| self.values.value(heap as u64, rules.budget()))
    }

    fn known(&self, state: &[i64]) -> Option<Nimber> {
        self.values.known(u64::try_from(*state.first()?).ok()?)
    }

    fn outcome(&mut self, root: Component, heap: Nimber, rules: &mut Rules, _: &Tables) -> Result<Option<Outcome>> {
        let size = root.key.as_natural().filter(|_| heap == 0);
        size.map_or(Ok(None), |size| self.winner(size as u64, rules.budget()))
    }

    fn periodic_sweep(&mut self, terms: Terms) -> Option<&mut dyn PeriodicSweep> {
        Some(self.sweep(terms))
    }

    fn proved_heap(&self, state: &[i64]) -> Option<ProvedHeap<'_>> {
        let (sweep, size) = (&self.values, state[0]);
        let options_of_value = move |wanted| {
            let far = sweep.heaps_of_value(wanted).into_iter().filter_map(|heap| i64::try_from(heap).ok());
            let far = far.filter(|heap| sweep.rule.far_options(size).contains(heap)).map(|heap| vec![heap]);
            sweep.rule.near_options(size).filter(|option| sweep.value_of_sum(option) == wanted).chain(far).collect()
        };
        Some(ProvedHeap {
            place: 0,
            period: sweep.period()?,
            from: sweep.rule.from,
            has_splits: false,
            stretches: self.stretches.as_ref()?,
            options_of_value: Box::new(options_of_value),
        })
    }
}
