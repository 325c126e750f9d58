//! The fused look-up and mark.
//!
//! In a game over a few small numbers nearly every option is already valued, and all that its solver would do is to
//! read a byte and write another. A sink may lend both arrays to the rules, which then do that in their own loop.

use super::packing::MOST_DIMENSIONS;

/// How many values have a mark that the rules may set. Every value that fits a cell of 16 bits has one.
pub(crate) const LEAST_MARKS: usize = 1 << 15;

/// A cell that is positive stands for the value one below it. The rules leave any other to the sink.
#[derive(Clone, Copy)]
pub(crate) enum DenseCells<'a> {
    Narrow(&'a [i8]),
    Middle(&'a [i16]),
    Wide(&'a [i32]),
}

pub(crate) struct DenseView<'a> {
    /// The box of states from the origin up to `extent`, with the last coordinate running fastest.
    pub cells: DenseCells<'a>,
    /// The sides of the box. Those of unused coordinates are 1, and all are 0 if it is empty.
    pub extent: &'a [usize; MOST_DIMENSIONS],
    /// The bitwise or of the positive cells, so at least the greatest.
    #[cfg_attr(not(jit), expect(dead_code, reason = "only machine code is specialised to small values"))]
    pub cell_bound: i32,
    /// A 1 for each value that an option has.
    pub marks: &'a mut [u8; LEAST_MARKS],
    /// At least the bitwise or of the marked values. It tells the sink how many marks to clear.
    pub mark_bound: &'a mut usize,
}

impl DenseView<'_> {
    /// The value of the state at `point`, if the view has it.
    #[inline(always)]
    pub fn value(&self, point: &[i64]) -> Option<usize> {
        let mut index = 0;
        for (&at, &side) in point.iter().zip(self.extent) {
            // A negative coordinate becomes too large here.
            if at as u64 >= side as u64 {
                return None;
            }
            index = index * side + at as usize;
        }
        let cell = match self.cells {
            DenseCells::Narrow(cells) => i32::from(cells[index]),
            DenseCells::Middle(cells) => i32::from(cells[index]),
            DenseCells::Wide(cells) => cells[index],
        };
        if cell > 0 { Some(cell as usize - 1) } else { None }
    }

    /// Marks the `value` of an option. Returns false if it is too large to have a mark.
    #[inline(always)]
    pub fn mark(&mut self, value: usize) -> bool {
        let Some(mark) = self.marks.get_mut(value) else { return false };
        *mark = 1;
        *self.mark_bound |= value;
        true
    }
}
