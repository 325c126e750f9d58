//! What the sweeps of one heap have in common, which may prove a period.

use crate::base::{Budget, Result};
use crate::theory::Nimber;
use crate::theory::period::Period;

/// The length at which to look for a period again, after a look at `count` values whose best candidate `needs` so many.
/// A look takes a pass over the values, so the intervals grow. But a sweep should not run far past a proof.
pub(super) fn next_look(count: usize, needs: Option<usize>) -> usize {
    let soonest = count + count / 32 + 1;
    let latest = count + count / 4 + 1;
    needs.map_or(latest, |needs| needs.clamp(soonest, latest))
}

/// Values the heaps from 0 up, and stops for good once a period is proved.
pub(crate) trait PeriodicSweep {
    /// The theorem that can prove a period, if the rule meets the conditions of one.
    fn theorem(&self) -> Option<&'static str>;

    /// How many values from heap 0 on must show `period` from `start` for it to hold for ever.
    fn proof_length(&self, start: usize, period: usize) -> usize;

    /// The period that has been proved, if any.
    fn period(&self) -> Option<Period>;

    /// How many heaps have been swept.
    fn len(&self) -> usize;

    /// The value of a heap that has been swept.
    fn swept(&self, heap: usize) -> Option<Nimber>;

    /// The value of a heap that has been swept, or of any once a period is proved.
    fn known(&self, heap: u64) -> Option<Nimber> {
        match self.period() {
            Some(period) => period.term(heap, |heap| self.swept(heap)),
            None => self.swept(usize::try_from(heap).ok()?),
        }
    }

    /// The nim-sum of some `heaps`, once a period is proved.
    fn value_of_sum(&self, heaps: &[i64]) -> Nimber {
        heaps.iter().filter_map(|&heap| self.known(heap as u64)).fold(0, |total, value| total ^ value)
    }

    /// The value of `heap`, or `None` if the sweep cannot reach that.
    fn value(&mut self, heap: u64, budget: &Budget) -> Result<Option<Nimber>>;

    /// What has been proved, as the end of a sentence of `explain`.
    fn proof_in_words(&self) -> String {
        let (Some(period), Some(theorem)) = (self.period(), self.theorem()) else { return String::new() };
        let gain = if period.gain == 0 { String::new() } else { format!(", gaining {}", period.gain) };
        format!("; period {} from {}{gain}, proved by {theorem}", period.length, period.start)
    }
}
