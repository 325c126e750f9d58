//! Where the loops of a take-and-break rule do something new, so that the moves of a huge heap can be listed.
//!
//! The reader cuts each loop into stretches, on each of which every test has one outcome and the size of every part is
//! affine in the counter. No size is negative, so a part can be small only near an end of its stretch. That is so
//! whichever way the loop counts, and wherever in the loop its guards begin or stop to hold.

use std::collections::BTreeSet;

use super::heap::HALF;
use super::linear::{COUNTER, Linear};

/// The first and the last counter of each stretch, in terms of half the heap: for even heaps, and for odd ones.
#[derive(Default)]
pub(crate) struct Stretches([BTreeSet<(Linear, Linear)>; 2]);

impl Stretches {
    pub(super) fn add(&mut self, parity: usize, first: Linear, last: Linear) {
        // A loop whose ends move with another's counter has a fixed length, and is never shortened.
        if first.terms[COUNTER] == 0 && last.terms[COUNTER] == 0 {
            self.0[parity].insert((first, last));
        }
    }

    /// The counters within `rounds` of an end of a stretch for this `heap`, as ascending ranges that do not overlap.
    /// A stretch of a fixed length is there whole.
    pub fn windows(&self, heap: i64, rounds: usize) -> Vec<(i64, i64)> {
        let counter = |end: Linear| end.terms[HALF] * i128::from(heap / 2) + end.constant;
        let mut windows = Vec::new();
        for &(first, last) in &self.0[(heap % 2) as usize] {
            let reach = (last - first).as_constant().unwrap_or(rounds as i128);
            windows.push((counter(first), counter(first) + reach));
            windows.push((counter(last) - reach, counter(last)));
        }
        windows.sort_unstable();

        let clamped = |end: i128| end.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        let mut merged: Vec<(i64, i64)> = Vec::new();
        for (first, last) in windows.into_iter().map(|(first, last)| (clamped(first), clamped(last))) {
            match merged.last_mut() {
                Some(before) if first <= before.1 => before.1 = before.1.max(last),
                _ => merged.push((first, last)),
            }
        }
        merged
    }
}
