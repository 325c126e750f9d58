//! Where the loops of a take-and-break rule do something new, so that the moves of a huge heap can be listed.
//!
//! The reader cuts each loop into stretches, on each of which every test has one outcome and the size of every part is
//! affine in the counter. No size is negative, so a part can be small only near an end of its stretch. That is so
//! whichever way the loop counts, and wherever in the loop its guards begin or stop to hold.

use std::collections::BTreeSet;

use super::linear::{COUNTER, HALF, Linear, LinearRange};

#[derive(Clone, Default)]
pub(crate) struct Stretches {
    /// The counters of each stretch, in terms of half the heap: for even heaps, and for odd ones.
    by_parity: [BTreeSet<LinearRange>; 2],
}

impl Stretches {
    pub(super) fn add(&mut self, parity: usize, stretch: LinearRange) {
        // A loop whose ends move with another's counter has a fixed length, and is never shortened.
        if stretch.first.terms[COUNTER] == 0 && stretch.last.terms[COUNTER] == 0 {
            self.by_parity[parity].insert(stretch);
        }
    }

    /// The counters within `rounds` of an end of a stretch for this `heap`, as ascending ranges that do not overlap.
    /// A stretch of a fixed length is there whole. So are the counters near those that leave a heap of a `landmark`
    /// size.
    pub fn windows(&self, heap: i64, rounds: usize, landmarks: &[i64]) -> Vec<(i64, i64)> {
        let counter = |end: Linear| end.terms[HALF] * i128::from(heap / 2) + end.constant;
        let mut windows = Vec::new();
        for &LinearRange { first, last } in &self.by_parity[(heap % 2) as usize] {
            let reach = (last - first).as_constant().unwrap_or(rounds as i128);
            windows.push((counter(first), counter(first) + reach));
            windows.push((counter(last) - reach, counter(last)));
            // The heaps that a loop leaves may rise from about 0, or fall from about the whole.
            if (last - first).as_constant().is_none() {
                for distance in landmarks.iter().flat_map(|&size| [size, heap - size]).map(i128::from) {
                    windows.extend(
                        [counter(first) + distance, counter(last) - distance].map(|at| (at - reach, at + reach)),
                    );
                }
            }
        }
        windows.sort_unstable();

        let clamped = |end: i128| end.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        let mut merged: Vec<(i64, i64)> = Vec::new();
        for (first, last) in windows.into_iter().map(|(first, last)| (clamped(first), clamped(last))) {
            match merged.last_mut() {
                Some((_, end)) if first <= *end => *end = last.max(*end),
                _ => merged.push((first, last)),
            }
        }
        merged
    }
}
