//! Games whose options are runs along lines, without visiting each move.
//!
//! The box from the origin is filled in order. Each line keeps the set of values in its run, which changes by one
//! value at each end per step, and a mex is the first gap in the union of a few such sets.
//!
//! There is a line for every cell of a slice across the slowest axis, so in a thin box that axis is the long one. The
//! sweep's own coordinates are the state's, with the first and the slowest swapped.
//!
//! Coordinates and counts of cells have 64 bits. One becomes an index only once it is known to lie within
//! [`LARGEST_BOX`].

use smallvec::SmallVec;

use crate::base::pages::reserve_array;
use crate::base::{BoxJournals, Budget, Journal, Result, SequenceJournal};
use crate::graph::FEW_DIMENSIONS;
use crate::theory::Nimber;
use crate::theory::rule::LineRun;

/// The index of the last cell that may be filled. A value must fit a `u32`, and all the values the address space.
const LARGEST_BOX: u64 = if usize::BITS < 64 { (1 << 27) - 1 } else { u32::MAX as u64 };
/// A slice of up to this many cells is cheap whichever way the box lies.
const SMALL_SLICE: u64 = 4_096;
/// How many times longer than the first axis another must be, to become the slowest in its place.
const THIN: u64 = 8;
/// The box of earlier questions is given up if a new one would cost this many cells, and many times its own box.
const WASTED_CELLS: u64 = 1 << 20;
const WASTED_FACTOR: u64 = 64;
const TICKS_PER_CELL: usize = 16;

/// The set of the values in the run from the latest cell of one line.
#[derive(Clone, Default)]
struct RunValues {
    bits: Vec<u64>,
    /// How often each value is in the run. It is empty unless the run has a far end, where values leave it.
    counts: Vec<u32>,
    /// The words of `bits` below this one have no gap.
    full_words: usize,
}

impl RunValues {
    #[inline]
    fn clear(&mut self) {
        self.bits.clear();
        self.counts.clear();
        self.full_words = 0;
    }

    #[inline]
    fn insert(&mut self, value: usize, has_far_end: bool) {
        if value / 64 >= self.bits.len() {
            self.bits.resize(value / 64 + 1, 0);
            if has_far_end {
                self.counts.resize(64 * self.bits.len(), 0);
            }
        }
        self.bits[value / 64] |= 1 << (value % 64);
        if let Some(count) = self.counts.get_mut(value) {
            *count += 1;
        }
        self.full_words += self.bits[self.full_words..].iter().take_while(|&&word| word == u64::MAX).count();
    }

    fn remove(&mut self, value: usize) {
        self.counts[value] -= 1;
        if self.counts[value] == 0 {
            self.bits[value / 64] &= !(1 << (value % 64));
            self.full_words = self.full_words.min(value / 64);
        }
    }
}

/// All the lines in the direction of one run.
struct ParallelLines {
    /// The run, in the sweep's coordinates.
    run: LineRun,
    /// Cells that are this far apart in the order of the sweep are neighbours on a line. So the lines take turns.
    stride: u64,
    lines: Vec<RunValues>,
    /// The line through the cell that is being filled.
    current: usize,
}

impl ParallelLines {
    /// Moves on to the cell at `point`, which follows the `values`. Returns the values in the run from there.
    #[inline(always)]
    fn advance(&mut self, point: &[u64], values: &[u32]) -> &RunValues {
        let LineRun { ref direction, nearest, farthest } = self.run;
        // The test for 1 spares most runs a division.
        let steps_on_axis = |(&at, &step): (&u64, &u64)| if step == 1 { Some(at) } else { at.checked_div(step) };
        let steps_to_edge = point.iter().zip(direction).filter_map(steps_on_axis).min().unwrap_or(0);
        let has_far_end = nearest < farthest && farthest < LARGEST_BOX;
        // A cell up to `steps_to_edge` back is in the box, so its distance fits an index.
        let value_back = |steps: u64| values[values.len() - (steps * self.stride) as usize] as usize;

        self.current = if self.current + 1 < self.lines.len() { self.current + 1 } else { 0 };
        let line = &mut self.lines[self.current];
        if steps_to_edge == 0 || nearest == farthest {
            line.clear();
        }
        if steps_to_edge >= nearest {
            line.insert(value_back(nearest), has_far_end);
        }
        if has_far_end && steps_to_edge > farthest {
            line.remove(value_back(farthest + 1));
        }
        line
    }
}

/// The shape of the box that is being filled, in the state's coordinates.
struct BoxShape {
    /// The side of the slowest axis is no bound, so that the sweep can simply go on.
    sides: Vec<u64>,
    slowest: usize,
}

impl BoxShape {
    /// A box around `point` and all of the `earlier` sides. A side that must grow doubles, so that restarts are few.
    fn around(point: &[u64], earlier: &[u64]) -> BoxShape {
        let grown = |(&at, &side): (&u64, &u64)| if at < side { side } else { (at + 1).max(side.saturating_mul(2)) };
        let sides: Vec<u64> = point.iter().zip(earlier).map(grown).collect();
        let longest = (0..sides.len()).max_by_key(|&axis| sides[axis]).unwrap_or(0);
        let is_thin = volume(sides[1..].iter().copied()) > SMALL_SLICE && sides[longest] / THIN > sides[0];
        BoxShape { slowest: if is_thin { longest } else { 0 }, sides }
    }

    fn covers(&self, point: &[u64]) -> bool {
        (0..point.len()).all(|axis| axis == self.slowest || point[axis] < self.sides[axis])
    }

    /// The state's axis that is this axis of the sweep.
    fn state_axis(&self, sweep_axis: usize) -> usize {
        match sweep_axis {
            0 => self.slowest,
            _ if sweep_axis == self.slowest => 0,
            _ => sweep_axis,
        }
    }

    fn in_sweep_order(&self, coordinates: &[u64]) -> Vec<u64> {
        (0..coordinates.len()).map(|axis| coordinates[self.state_axis(axis)]).collect()
    }

    /// How many cells come before `point`, or `u64::MAX` if they cannot be counted.
    fn index(&self, point: &[u64]) -> u64 {
        let axes = (0..point.len()).map(|axis| self.state_axis(axis));
        axes.fold(0, |index: u64, axis| index.saturating_mul(self.sides[axis]).saturating_add(point[axis]))
    }
}

fn volume(sides: impl Iterator<Item = u64>) -> u64 {
    sides.fold(1, u64::saturating_mul)
}

pub(crate) struct LineSweep {
    /// The runs, in the state's coordinates.
    runs: Vec<LineRun>,
    shape: BoxShape,
    /// The lines of each run. It is empty until the first question.
    lines: Vec<ParallelLines>,
    /// The sides of the box in the sweep's coordinates. The first has no end.
    extent: Vec<u64>,
    values: Vec<u32>,
    /// How many cells the lines have passed. Any values beyond have come from the cache.
    passed: usize,
    /// Where the last slice starts that has cells from the cache. A line within an earlier slice is of no further use.
    last_restored_slice: usize,
    /// The next cell to be passed, in the sweep's coordinates.
    next_point: Vec<u64>,
    /// A box goes there by its sides, and then its slowest axis.
    journals: BoxJournals,
    journal_of_box: SequenceJournal,
}

impl LineSweep {
    pub fn new(runs: Vec<LineRun>, journal: Option<Journal>) -> LineSweep {
        let shape = BoxShape { sides: vec![0; runs[0].direction.len()], slowest: 0 };
        LineSweep {
            runs,
            shape,
            lines: vec![],
            extent: vec![],
            values: vec![],
            passed: 0,
            last_restored_slice: 0,
            next_point: vec![],
            journals: BoxJournals::new(journal),
            journal_of_box: SequenceJournal::default(),
        }
    }

    pub fn bytes_held(&self) -> usize {
        size_of_val(&self.values[..])
    }

    /// The value of a legal `state`, or `None` if the box around it is too large to fill.
    pub fn value(&mut self, state: &[i64], budget: &Budget) -> Result<Option<Nimber>> {
        let point: SmallVec<[u64; FEW_DIMENSIONS]> = state.iter().map(|&at| at as u64).collect();
        let is_covered = !self.lines.is_empty() && self.shape.covers(&point);
        let own_cells = volume(point.iter().map(|&at| at + 1));
        let tolerated = WASTED_CELLS + self.values.len() as u64;
        let affordable = own_cells.saturating_mul(WASTED_FACTOR).saturating_add(tolerated).min(LARGEST_BOX);
        if !is_covered || self.shape.index(&point) > affordable {
            let mut shape = BoxShape::around(&point, &self.shape.sides);
            if shape.index(&point) > affordable {
                shape = BoxShape::around(&point, &vec![0; point.len()]);
            }
            let kept = self.journals.boxes(budget)?.iter().filter_map(|name| name.split_last());
            let kept = kept.map(|(&slowest, sides)| BoxShape { sides: sides.to_vec(), slowest: slowest as usize });
            let serving = kept.filter(|kept| kept.covers(&point) && kept.index(&point) <= affordable);
            shape = serving.min_by_key(|kept| kept.index(&point)).unwrap_or(shape);
            if shape.index(&point) > LARGEST_BOX {
                return Ok(None);
            }
            self.restart(shape, budget)?;
        }
        let slowest = self.shape.slowest;
        self.shape.sides[slowest] = self.shape.sides[slowest].max(point[slowest] + 1);
        let index = self.shape.index(&point) as usize;
        reserve_array(index.saturating_sub(self.values.len()), size_of::<u32>(), budget)?;
        while self.values.len() <= index {
            budget.tick(TICKS_PER_CELL)?;
            self.fill_next_cell();
            if self.journal_of_box.is_due(self.values.len()) {
                let further = self.journal_of_box.exchange(self.values.len(), |cell| self.values[cell], budget)?;
                if !further.is_empty() {
                    further.append_to(&mut self.values, |value| value);
                    let slice = volume(self.extent[1..].iter().copied());
                    self.last_restored_slice = (self.values.len() as u64 / slice * slice) as usize;
                }
            }
        }
        Ok(Some(self.values[index].into()))
    }

    /// Forgets all values, and starts on a box of another `shape`.
    fn restart(&mut self, shape: BoxShape, budget: &Budget) -> Result<()> {
        let mut lines = Vec::new();
        for run in &self.runs {
            let stride = shape.index(&run.direction);
            // A single step has no set of values to carry along its line.
            let count = if run.nearest == run.farthest { 1 } else { usize::try_from(stride).unwrap_or(usize::MAX) };
            reserve_array(count, size_of::<RunValues>(), budget)?;
            let run = LineRun { direction: shape.in_sweep_order(&run.direction), ..*run };
            lines.push(ParallelLines { run, stride, lines: vec![RunValues::default(); count], current: 0 });
        }
        self.lines = lines;
        self.extent = shape.in_sweep_order(&shape.sides);
        self.extent[0] = u64::MAX;
        self.next_point = vec![0; self.extent.len()];
        self.values = Vec::new();
        self.passed = 0;
        self.last_restored_slice = 0;
        let mut name = shape.sides.clone();
        name[shape.slowest] = 0;
        name.push(shape.slowest as u64);
        self.journal_of_box = self.journals.open(name, budget);
        self.shape = shape;
        Ok(())
    }

    fn fill_next_cell(&mut self) {
        // No gap lies in a word that is full on any one line.
        let mut word = 0;
        let is_needed =
            |lines: &&mut ParallelLines| self.passed >= self.last_restored_slice || lines.run.direction[0] > 0;
        for lines in self.lines.iter_mut().filter(is_needed) {
            word = word.max(lines.advance(&self.next_point, &self.values[..self.passed]).full_words);
        }
        let union = |word: usize| {
            self.lines.iter().fold(0, |all, lines| all | lines.lines[lines.current].bits.get(word).unwrap_or(&0))
        };
        if self.passed == self.values.len() {
            while union(word) == u64::MAX {
                word += 1;
            }
            self.values.push(64 * word as u32 + union(word).trailing_ones());
        }
        self.passed += 1;

        // The last coordinate counts up, and carries into those before it.
        for (at, &side) in self.next_point.iter_mut().zip(&self.extent).rev() {
            *at = if *at + 1 < side { *at + 1 } else { 0 };
            if *at > 0 {
                break;
            }
        }
    }
}
