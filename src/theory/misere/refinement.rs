//! Makes a candidate for a quotient tell more sums apart, by counting some components.

use hashbrown::HashMap;

use super::components::{Components, Index};
use super::monoid::{Element, IDENTITY, LeastSums, Monoid, too_many_elements};
use crate::base::{Budget, Result};

/// A monoid, and an image for each of the first few components. It may be wrong.
pub(super) struct Candidate {
    pub monoid: std::sync::Arc<Monoid>,
    pub images: Vec<Element>,
}

/// Counts the copies of one component: exactly below the `threshold`, and from there on modulo the `period`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Counter {
    pub component: Index,
    pub threshold: usize,
    pub period: usize,
}

impl Counter {
    fn len(&self) -> usize {
        self.threshold + self.period
    }
}

/// The states that sums reach in a candidate with counters, numbered in the order of their least sums.
struct Automaton {
    /// What adding a component does to each state. Those that act alike share one.
    steps: Vec<Vec<u32>>,
    /// By component: the index of its step.
    step_of: Vec<usize>,
    sums: LeastSums,
}

impl Automaton {
    fn new(candidate: &Candidate, counters: &[Counter], budget: &Budget) -> Result<Automaton> {
        let Candidate { monoid, images } = candidate;
        // A state is a number whose lowest digit is the element, and whose others are the counts.
        let mut count = monoid.order();
        let mut digits = HashMap::new();
        for counter in counters {
            digits.insert(counter.component, (count, counter));
            count = count.saturating_mul(counter.len());
        }
        if count > u32::MAX as usize {
            return Err(too_many_elements());
        }
        let mut firsts: Vec<Index> = Vec::new();
        let mut indexes = HashMap::new();
        let mut step_of = Vec::new();
        for (component, &image) in (0..).zip(images) {
            step_of.push(*indexes.entry((image, digits.contains_key(&component).then_some(component))).or_insert_with(
                || {
                    firsts.push(component);
                    firsts.len() - 1
                },
            ));
        }
        budget.reserve(count.saturating_mul(24 + 4 * firsts.len()))?;
        budget.tick(count.saturating_mul(firsts.len()) / 2)?;
        let digits: Vec<_> = (0..images.len() as Index).map(|component| digits.get(&component).copied()).collect();
        let step = |state: usize, component: Index| {
            let element = state % monoid.order();
            let state = state - element + usize::from(monoid.times(images[component as usize], element as Element));
            match digits[component as usize] {
                Some((unit, own)) if state / unit % own.len() + 1 == own.len() => state - unit * (own.period - 1),
                Some((unit, _)) => state + unit,
                None => state,
            }
        };
        let sums = LeastSums::new(count, IDENTITY.into(), firsts.iter().copied(), step);
        let mut numbers = vec![0; count];
        (0..).zip(&sums.reached).for_each(|(number, &state)| numbers[state] = number);
        let steps = firsts.iter().map(|&own| sums.reached.iter().map(|&state| numbers[step(state, own)]).collect());
        Ok(Automaton { steps: steps.collect(), step_of, sums })
    }

    #[inline(always)]
    fn after(&self, state: u32, sum: &[Index]) -> u32 {
        sum.iter().fold(state, |state, &part| self.steps[self.step_of[part as usize]][state as usize])
    }

    /// Marks each state as its least sum would be, if the earlier marks were right.
    fn losing(&self, components: &Components, budget: &Budget) -> Result<Vec<bool>> {
        let mut losing = vec![false];
        for &state in &self.sums.reached[1..] {
            let sum = self.sums.to(state);
            let mut tried = 0;
            let wins_in = |index: usize| {
                let rest = self.after(self.after(0, &sum[..index]), &sum[index + 1..]);
                components.any_option(sum[index], |option| {
                    tried += 1;
                    losing[self.after(rest, option) as usize]
                })
            };
            let wins = (0..sum.len()).filter(|&index| index == 0 || sum[index - 1] != sum[index]).any(wins_in);
            budget.tick(4 + sum.len() + tried / 4)?;
            losing.push(!wins);
        }
        Ok(losing)
    }

    /// Numbers the classes of the states that no sum tells apart, by Moore's algorithm. Returns each state's class,
    /// and the first state of each class.
    fn classes(&self, losing: &[bool], budget: &Budget) -> Result<(Vec<u32>, Vec<usize>)> {
        let mut classes: Vec<u32> = losing.iter().map(|&losing| losing.into()).collect();
        let mut numbers: HashMap<[u32; 2], u32> = HashMap::new();
        let mut firsts = Vec::new();
        let mut idle_steps = 0;
        for step in self.steps.iter().cycle() {
            budget.tick(losing.len() / 2)?;
            let before = std::mem::take(&mut firsts).len();
            numbers.clear();
            let split = |(state, &next): (usize, &u32)| {
                *numbers.entry([classes[state], classes[next as usize]]).or_insert_with(|| {
                    firsts.push(state);
                    firsts.len() as u32 - 1
                })
            };
            classes = step.iter().enumerate().map(split).collect();
            idle_steps = if firsts.len() == before { idle_steps + 1 } else { 0 };
            if idle_steps == self.steps.len() {
                break;
            }
        }
        Ok((classes, firsts))
    }
}

/// The `candidate` with these `counters`, marked afresh and reduced.
pub(super) fn refined(
    candidate: &Candidate,
    counters: &[Counter],
    components: &Components,
    budget: &Budget,
) -> Result<Candidate> {
    let automaton = Automaton::new(candidate, counters, budget)?;
    let losing = automaton.losing(components, budget)?;
    let (classes, firsts) = automaton.classes(&losing, budget)?;
    if firsts.len() > usize::from(Element::MAX) {
        return Err(too_many_elements());
    }
    let of_classes = |step: &Vec<u32>| firsts.iter().map(|&state| classes[step[state] as usize] as Element).collect();
    let steps: Vec<Vec<Element>> = automaton.steps.iter().map(of_classes).collect();
    let monoid = Monoid::generated(&steps, firsts.iter().map(|&state| losing[state]).collect(), budget)?;
    Ok(Candidate { monoid: monoid.into(), images: automaton.step_of.iter().map(|&own| steps[own][0]).collect() })
}
