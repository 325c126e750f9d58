//! Subtraction games whose moves take any number from some ranges, which may be too wide to list.

use super::periodic::PeriodicSweep;
use super::sliding::{MOST_HEAPS, NextOptions, SlidingSweep};
use crate::base::pages::reserve_array;
use crate::base::{Budget, Result};
use crate::theory::Nimber;
use crate::theory::period::{self, Period};
use crate::theory::rule::{LineRun, SUBTRACTION_THEOREM};

pub(crate) struct SubtractionSweep {
    /// The least and the most that each range takes.
    takes: Vec<(u64, u64)>,
    /// The most that a move takes, if that is few enough for a period to be proved.
    most_taken: Option<usize>,
    sweep: SlidingSweep,
    proved: Option<Period>,
    /// The length at which to look for a period again.
    next_proof: usize,
}

impl SubtractionSweep {
    /// The sweep of these `runs` in one dimension. One with a longer step than 1 must be a single move.
    pub fn new(runs: &[LineRun]) -> SubtractionSweep {
        let taken = |run: &LineRun| {
            (run.nearest.saturating_mul(run.direction[0]), run.farthest.saturating_mul(run.direction[0]))
        };
        let takes: Vec<(u64, u64)> = runs.iter().map(taken).collect();
        let most_taken =
            takes.iter().map(|&(_, most)| most).max().filter(|&most| most < MOST_HEAPS / 2).map(|most| most as usize);
        SubtractionSweep {
            sweep: SlidingSweep::new(takes.len()),
            takes,
            most_taken,
            proved: None,
            next_proof: most_taken.map_or(usize::MAX, |most| most + 1),
        }
    }

    pub fn bytes_held(&self) -> usize {
        self.sweep.bytes_held()
    }

    /// Looks for a period that the values so far prove. That takes a pass over them, so the intervals grow.
    fn try_proof(&mut self, budget: &Budget) -> Result<()> {
        let values = self.sweep.values();
        reserve_array(values.len(), size_of::<u32>(), budget)?;
        let nearest = period::candidates(values, values.len()).min_by_key(|period| period.start + period.length);
        self.proved = nearest.filter(|period| self.proof_length(period.start, period.length) <= values.len());
        self.next_proof = values.len() + values.len() / 4 + 1;
        budget.tick(values.len())
    }
}

impl PeriodicSweep for SubtractionSweep {
    fn theorem(&self) -> Option<&'static str> {
        self.most_taken.map(|_| SUBTRACTION_THEOREM)
    }

    /// The last values, as many as a move can take, fix the next.
    fn proof_length(&self, start: usize, period: usize) -> usize {
        self.most_taken.map_or(usize::MAX, |most| start + most + period)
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
        if self.most_taken.is_none() {
            if heap >= MOST_HEAPS {
                return Ok(None);
            }
            self.sweep.reserve((heap as usize).saturating_sub(self.len()), budget)?;
        }
        let mut options = NextOptions::none(self.takes.len());
        while self.len() as u64 <= heap.min(MOST_HEAPS - 1) && self.proved.is_none() {
            let next = self.len() as u64;
            for (window, &(least, most)) in options.windows.iter_mut().zip(&self.takes) {
                *window = next.saturating_sub(most) as usize..(next + 1).saturating_sub(least) as usize;
            }
            self.sweep.push(&options, budget)?;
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

    #[test]
    fn numbers_beyond_32_bits_are_not_cut_short() {
        let budget = Budget::unlimited();
        let mut sweep = SubtractionSweep::new(&[LineRun { direction: vec![1], nearest: 1, farthest: (1 << 32) + 2 }]);
        assert_eq!(sweep.value(9, &budget).unwrap(), Some(9));
        assert_eq!(sweep.value((1 << 32) + 5, &budget).unwrap(), None);
    }
}
