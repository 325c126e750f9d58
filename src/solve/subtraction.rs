//! Games of one heap whose moves take any number from some ranges, which may be too wide to list or have no end.

use super::periodic::{PeriodicSweep, next_look};
use super::sliding::{MOST_HEAPS, NextOptions, SlidingSweep};
use crate::base::pages::reserve_array;
use crate::base::{Budget, Journal, Result, SequenceJournal};
use crate::theory::period::{self, Period};
use crate::theory::rule::SUBTRACTION_THEOREM;
use crate::theory::subtraction::{ALL_BUT_THEOREM, SubtractionRule, Terms};
use crate::theory::{Convention, Nimber};

/// The sweep of one sequence of such a game.
pub(crate) struct SubtractionSweep {
    pub rule: SubtractionRule,
    convention: Convention,
    /// The values of the rule's fixed options.
    constants: Vec<Nimber>,
    /// The rule's depth, if that is small enough for a period to be proved.
    depth: Option<usize>,
    sweep: SlidingSweep,
    proved: Option<Period>,
    /// The length at which to look for a period again.
    next_proof: usize,
}

impl SubtractionSweep {
    /// The sweep that goes on from the `first` values, which are those of the heaps below the start of the `rule`. In
    /// misère play, no fixed option may be a sum of several heaps.
    pub fn new(rule: SubtractionRule, first: &[u32], convention: Convention, terms: Terms) -> SubtractionSweep {
        let mut sweep = SlidingSweep::new(rule.takes.len() + usize::from(rule.tail.is_some()));
        // The values of an all-but game repeat as soon as its winners are known to.
        if terms == Terms::Winners && rule.tail.is_none() {
            sweep = sweep.of_winners();
        }
        let value_of = |sum: &Vec<usize>| {
            sum.iter().map(|&heap| first[heap]).reduce(|a, b| a ^ b).unwrap_or(value_of_nothing(convention))
        };
        let constants: Vec<u32> = rule.fixed.iter().map(value_of).collect();
        constants.iter().for_each(|&value| sweep.add_constant(value));
        first.iter().for_each(|&value| sweep.push_known(value));
        let depth = Some(rule.depth()).filter(|&depth| depth < MOST_HEAPS / 2).map(|depth| depth as usize);
        // A look for a period with a gain is expensive, and none shows until the tail has reached well past the latest
        // terms.
        let depths_before_proof = if rule.tail.is_some() { 3 } else { 1 };
        SubtractionSweep {
            rule,
            convention,
            constants: constants.into_iter().map(Nimber::from).collect(),
            depth,
            sweep,
            proved: None,
            next_proof: depth.map_or(usize::MAX, |depth| depths_before_proof * depth + 1),
        }
    }

    /// The same sweep of these `terms`, kept in a part of the `journal` of its game.
    pub fn kept_in(mut self, journal: Option<&Journal>, terms: Terms) -> SubtractionSweep {
        let part = [self.convention == Convention::Misere, terms == Terms::Winners].map(u64::from);
        self.sweep.journal = SequenceJournal::new(journal.map(|journal| journal.part(&part)));
        self
    }

    pub fn bytes_held(&self) -> usize {
        self.sweep.bytes_held()
    }

    /// The heaps that have this `value`, if a period with a gain has been proved. There are only a few.
    pub fn heaps_of_value(&self, value: Nimber) -> Vec<u64> {
        let Some(Period { start, length, gain: gain @ 1.. }) = self.proved else { return vec![] };
        let heap = |(index, &own): (usize, &u32)| {
            let rise = value.checked_sub(own.into())?;
            let rounds = if index < start { 0 } else { rise / gain as u64 };
            (rounds * gain as u64 == rise).then(|| rounds.checked_mul(length as u64)?.checked_add(index as u64))?
        };
        self.sweep.values()[..start + length].iter().enumerate().filter_map(heap).collect()
    }

    /// Looks for a period that the values so far prove, and decides when to look again.
    fn try_proof(&mut self, budget: &Budget) -> Result<()> {
        let values = self.sweep.values();
        let count = values.len();
        reserve_array(count, 3 * size_of::<u32>(), budget)?;
        let mut needs = None;
        if self.rule.tail.is_some() {
            // A sequence has a period with a gain exactly if its differences have a plain one.
            let differences: Vec<u32> = values.windows(2).map(|two| two[1].wrapping_sub(two[0])).collect();
            let with_gain = |period: Period| Period {
                gain: i64::from(values[period.start + period.length]) - i64::from(values[period.start]),
                ..period
            };
            let nearest = period::nearest(&differences, count).map(with_gain);
            self.proved = nearest.filter(|&period| self.rule.proves_with_gain(values, &self.constants, period));
        } else {
            let nearest = period::nearest(values, count);
            needs = nearest.map(|period| self.proof_length(period.start, period.length));
            self.proved = nearest.filter(|_| needs <= Some(count));
        }
        self.next_proof = next_look(count, needs.filter(|&needs| needs > count + count / 8));
        budget.tick(count)
    }

    /// Values the next heap.
    fn push(&mut self, options: &mut NextOptions, budget: &Budget) -> Result<()> {
        let next = self.len() as u64;
        for (window, &(least, most)) in options.windows.iter_mut().zip(&self.rule.takes) {
            *window = next.saturating_sub(most) as usize..(next + 1).saturating_sub(least) as usize;
        }
        if let (Some(tail), Some(window)) = (self.rule.tail, options.windows.last_mut()) {
            let end = (next as usize + 1).saturating_sub(tail.least_taken);
            *window = tail.least_left.min(end)..end;
        }
        if self.convention == Convention::Misere
            && self.constants.is_empty()
            && options.windows.iter().all(|window| window.is_empty())
        {
            self.sweep.push_known(value_of_nothing(self.convention));
            return budget.tick(options.windows.len() + 1);
        }
        self.sweep.push(options, budget)
    }
}

/// The value of a position with no move. In misère play it has one after all: to claim the win.
fn value_of_nothing(convention: Convention) -> u32 {
    match convention {
        Convention::Normal => 0,
        Convention::Misere => 1,
    }
}

impl PeriodicSweep for SubtractionSweep {
    fn theorem(&self) -> Option<&'static str> {
        self.depth.map(|_| if self.rule.tail.is_some() { ALL_BUT_THEOREM } else { SUBTRACTION_THEOREM })
    }

    /// The last terms, as many as a move can take, fix the next. An all-but game has no such bound, so before its proof
    /// this is an estimate.
    fn proof_length(&self, start: usize, period: usize) -> usize {
        match (self.depth, self.rule.tail) {
            (None, _) => usize::MAX,
            (Some(_), Some(_)) if self.proved.is_some() => self.len(),
            (Some(depth), Some(_)) => 2 * (start.max(self.rule.from) + period + depth),
            (Some(depth), None) => (start + depth).max(self.rule.from) + period,
        }
    }

    fn period(&self) -> Option<Period> {
        self.proved
    }

    fn len(&self) -> usize {
        self.sweep.values().len()
    }

    fn swept(&self, heap: usize) -> Option<Nimber> {
        self.sweep.values().get(heap).map(|&value| value.into())
    }

    fn value(&mut self, heap: u64, budget: &Budget) -> Result<Option<Nimber>> {
        if let Some(known) = self.known(heap) {
            return Ok(Some(known));
        }
        if self.depth.is_none() {
            if heap >= MOST_HEAPS {
                return Ok(None);
            }
            self.sweep.reserve((heap as usize).saturating_sub(self.len()), budget)?;
        }
        let mut options = NextOptions::none(self.rule.takes.len() + usize::from(self.rule.tail.is_some()));
        while self.len() as u64 <= heap.min(MOST_HEAPS - 1) && self.proved.is_none() {
            self.push(&mut options, budget)?;
            self.sweep.exchange_if_due(budget)?;
            if self.len() >= self.next_proof {
                self.try_proof(budget)?;
            }
        }
        Ok(self.known(heap))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::theory::rule::LineRun;

    #[test]
    fn numbers_beyond_32_bits_are_not_cut_short() {
        let budget = Budget::unlimited();
        let rule = SubtractionRule::of_runs(&[LineRun { direction: vec![1], nearest: 1, farthest: (1 << 32) + 2 }]);
        let mut sweep = SubtractionSweep::new(rule, &[], Convention::Normal, Terms::Values);
        assert_eq!(sweep.value(9, &budget).unwrap(), Some(9));
        assert_eq!(sweep.value((1 << 32) + 5, &budget).unwrap(), None);
    }
}
