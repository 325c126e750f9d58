//! The set of the values of one position's options, small enough to live in a frame of a recursive search.

use super::task::Halt;
use super::transposition::VALUES;
use crate::graph::Summand;
use crate::solve::mex_set::first_unmarked;
use crate::theory::Nimber;

/// A 1 for each value that an option has. The byte at [`VALUES`] stands for all the values that no table can hold.
pub(super) struct OptionValues([u8; VALUES + 1]);

impl OptionValues {
    #[inline(always)]
    pub fn new() -> OptionValues {
        OptionValues([0; VALUES + 1])
    }

    #[inline(always)]
    pub fn add(&mut self, value: Nimber) {
        self.0[value.min(VALUES as Nimber) as usize] = 1;
    }

    /// Adds the values of the first `summands`, as long as each is a whole option whose cell holds its value plus 1.
    /// Returns how many those were.
    #[inline(always)]
    pub fn add_whole_options(&mut self, summands: &[Summand], cells: &[u8]) -> usize {
        let mut count = 0;
        while count < summands.len().min(cells.len()) && cells[count] != 0 && summands[count].is_last() {
            self.0[usize::from(cells[count] - 1)] = 1;
            count += 1;
        }
        count
    }

    #[inline(always)]
    pub fn has(&self, value: u8) -> bool {
        self.0[usize::from(value)] == 1
    }

    #[inline]
    pub fn mex(&self) -> Result<u8, Halt> {
        let mex = first_unmarked(&self.0);
        if mex < VALUES { Ok(mex as u8) } else { Err(Halt::OutOfReach) }
    }

    /// The values below 8, as bits.
    pub fn low_bits(&self) -> u8 {
        self.0[..8].iter().rfold(0, |bits, mark| bits << 1 | mark)
    }
}
