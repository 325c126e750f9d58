//! A sample of the positions that a command has asked about, for the checks that follow it.

use crate::graph::Component;
use crate::lang::value::Position;

#[derive(Default)]
pub(crate) struct Asked {
    count: u64,
    /// The first, the second, the fourth and so on.
    spread: Vec<Position>,
    latest: Option<Position>,
    /// The root of the latest search. A loop over games of numbers asks about those without building a position.
    pub latest_root: Option<Component>,
}

impl Asked {
    #[inline]
    pub fn note(&mut self, position: &Position) {
        self.count += 1;
        if self.count.is_power_of_two() {
            self.spread.push(position.clone());
        }
        self.latest = Some(position.clone());
    }

    /// The positions of the sample, latest first.
    pub fn positions(&self) -> impl Iterator<Item = &Position> {
        self.latest.iter().chain(self.spread.iter().rev())
    }
}
