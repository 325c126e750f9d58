//! Extends a quotient by one component (after the supplement to Plambeck and Siegel's paper).
//!
//! Most components pretend to be an element that is there already. For any other, a candidate is refined until the
//! checker finds no sum that fails. Each refinement puts the least such sum right, and keeps all lesser ones right. If
//! the quotient is infinite that goes on until the budget ends it.

use std::sync::Arc;

use super::checker::{Checker, Quotient, holds};
use super::components::{Components, Index, Sum};
use super::monoid::{IDENTITY, Monoid};
use super::refinement::{Candidate, Counter, refined};
use super::steps::Steps;
use crate::base::{Budget, Diagnostic, Journal, Result};

/// The search for the quotient of some components. It loses little if a limit stops it, and can then go on.
pub(crate) struct QuotientSearch {
    /// The last that has been verified.
    pub quotient: Quotient,
    /// The latest guess for one more component.
    candidate: Option<Candidate>,
    steps: Option<Steps>,
}

fn verified(candidate: &Candidate, components: &Components, budget: &Budget) -> Result<Quotient> {
    Quotient::verified(candidate.monoid.clone(), components, &candidate.images, budget)?
        .ok_or_else(|| Diagnostic::runtime("a quotient has failed its check, which is a fault in grundy itself"))
}

impl QuotientSearch {
    pub fn new(components: &Components, budget: &Budget) -> Result<QuotientSearch> {
        let of_zero = Candidate { monoid: Arc::new(Monoid::trivial()), images: vec![IDENTITY] };
        Ok(QuotientSearch { quotient: verified(&of_zero, components, budget)?, candidate: None, steps: None })
    }

    /// How many components the quotient covers.
    pub fn covered(&self) -> usize {
        self.quotient.images().len()
    }

    /// Whether it can still be given a journal, which must see every step.
    pub fn wants_journal(&self) -> bool {
        self.steps.is_none() && self.covered() == 1
    }

    pub fn keep_in(&mut self, journal: Journal) {
        self.steps = Some(Steps::new(journal));
    }

    /// Covers the next of the `components`.
    pub fn extend(&mut self, components: &Components, budget: &Budget) -> Result<()> {
        let QuotientSearch { quotient, candidate, steps } = self;
        let mut search = |quotient: &mut Quotient| extend(quotient, candidate, components, budget);
        match steps {
            Some(steps) => steps.take(quotient, components, search, budget)?,
            None => search(quotient)?,
        }
        *candidate = None;
        Ok(())
    }
}

/// Covers the next of the `components`, going on from the latest `guess` if there is one.
fn extend(
    quotient: &mut Quotient,
    guess: &mut Option<Candidate>,
    components: &Components,
    budget: &Budget,
) -> Result<()> {
    let candidate = match guess {
        Some(candidate) => candidate,
        None => {
            if quotient.extend(components, quotient.monoid().elements(), budget)? {
                return Ok(());
            }
            let counter = Counter { component: quotient.images().len() as Index, threshold: 2, period: 2 };
            let images = [quotient.images(), &[IDENTITY]].concat();
            let blind = Candidate { monoid: quotient.monoid().clone(), images };
            guess.insert(refined(&blind, &[counter], components, budget)?)
        }
    };
    while let Some(failure) = least_failure(candidate, components, budget)? {
        let counters = counters_for(&failure, candidate, budget)?;
        *candidate = refined(candidate, &counters, components, budget)?;
    }
    *quotient = verified(candidate, components, budget)?;
    Ok(())
}

/// The least sum whose outcome the `candidate` gets wrong.
fn least_failure(candidate: &Candidate, components: &Components, budget: &Budget) -> Result<Option<Sum>> {
    let Candidate { monoid, images } = candidate;
    let mut checker = Checker::new(monoid.clone(), budget)?;
    let sums = monoid.least_sums(IDENTITY, 0..images.len() as Index, images);
    let mut winning_contexts = Vec::new();
    let mut within_losing: Option<Sum> = None;
    for (component, &image) in (0..).zip(images) {
        let winning = checker.winning_contexts((components, component), images, budget)?;
        let fails_in = |&context: &_| holds(&winning.set, context) && monoid.is_losing(monoid.times(image, context));
        if let Some(context) = monoid.elements().find(fails_in) {
            let mut sum = sums.to(context.into());
            sum.insert(sum.partition_point(|&part| part > component), component);
            within_losing = within_losing.into_iter().chain([sum]).min();
        }
        winning_contexts.push(winning);
    }
    for ((component, &image), winning) in (0..).zip(images).zip(&winning_contexts) {
        if let Some(stuck) = checker.walk((component, image), winning, within_losing.as_ref(), budget)? {
            return Ok(within_losing.into_iter().chain([stuck]).min());
        }
    }
    Ok(within_losing)
}

/// Counters for as few parts of the `failure` as tell it from every lesser sum.
fn counters_for(failure: &Sum, candidate: &Candidate, budget: &Budget) -> Result<Vec<Counter>> {
    let Candidate { monoid, images } = candidate;
    let mut parts = failure.clone();
    parts.dedup();
    // The sets of parts are tried by their size, and the set of all is sure to serve.
    let mut choices: Vec<Vec<Index>> = vec![vec![]];
    for next in 0.. {
        let counted = choices[next].clone();
        budget.tick(images.len() + monoid.order() * images.len().min(monoid.order()) / 8)?;
        let (inside, outside): (Sum, Sum) = failure.iter().partition(|part| counted.contains(part));
        let others = (0..images.len() as Index).filter(|component| !counted.contains(component));
        let sums = monoid.least_sums(monoid.image(images, &inside), others, images);
        if !counted.is_empty() && sums.to(monoid.image(images, failure).into()) == outside {
            parts = counted;
            break;
        }
        let further = parts.iter().filter(|&part| counted.last().is_none_or(|last| part < last));
        choices.extend(further.map(|&part| [&counted[..], &[part]].concat()));
    }
    let counter = |component: Index| {
        let copies = failure.iter().filter(|&&part| part == component).count();
        Counter { component, threshold: copies + 1, period: period_for(copies) }
    };
    Ok(parts.into_iter().map(counter).collect())
}

/// Nearly all quotients need only the period 2. If a failure needs many `copies` of one part, that may not do.
fn period_for(copies: usize) -> usize {
    match copies {
        ..16 => 2,
        16..32 => 4,
        32.. => 12,
    }
}
