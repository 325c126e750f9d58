//! Games whose options are runs along lines, without visiting each move.
//!
//! The box from the origin is filled in order. Each line keeps the set of values in its run, which changes by one
//! value at each end per step, and a mex is the first gap in the union of a few such sets.
//!
//! There is a line for every cell of a slice across the slowest axis, so in a thin box that axis is the long one. The
//! sweep's own coordinates are the state's, with the first and the slowest swapped.

use smallvec::SmallVec;

use crate::base::{Budget, Result};
use crate::theory::Nimber;
use crate::theory::rule::Run;

const LARGEST_BOX: usize = u32::MAX as usize;
/// A slice of up to this many cells is cheap whichever way the box lies.
const SMALL_SLICE: usize = 4_096;
/// How many times longer than the first axis another must be, to become the slowest in its place.
const THIN: usize = 8;
/// The box of earlier questions is given up if a new one would cost this many cells, and many times its own box.
const WASTED_CELLS: usize = 1 << 20;
const WASTED_FACTOR: usize = 64;

#[derive(Clone, Default)]
struct Line {
    bits: Vec<u64>,
    /// How often each value is in the run. Only a run with a far end needs them.
    counts: Vec<u32>,
    /// The words below this one have no gap.
    full: usize,
}

impl Line {
    #[inline]
    fn insert(&mut self, value: usize, is_counted: bool) {
        if value / 64 >= self.bits.len() {
            self.bits.resize(value / 64 + 1, 0);
            self.counts.resize(if is_counted { 64 * self.bits.len() } else { 0 }, 0);
        }
        self.bits[value / 64] |= 1 << (value % 64);
        self.counts.get_mut(value).into_iter().for_each(|count| *count += 1);
        self.full += self.bits[self.full..].iter().take_while(|&&word| word == u64::MAX).count();
    }

    fn remove(&mut self, value: usize) {
        self.counts[value] -= 1;
        if self.counts[value] == 0 {
            self.bits[value / 64] &= !(1 << (value % 64));
            self.full = self.full.min(value / 64);
        }
    }
}

/// The lines of one run. Two cells `stride` apart in `values` are neighbours on one, so the lines can take turns.
struct Sheaf {
    run: Run,
    stride: usize,
    lines: Vec<Line>,
    turn: usize,
}

/// The shape of the box that is being filled, in the state's coordinates.
struct Plan {
    /// The sides. That of the slowest axis is no bound, so that the sweep can simply go on.
    sides: Vec<usize>,
    slowest: usize,
}

impl Plan {
    /// A box around `point` and all of the `earlier` sides. A side that must grow doubles, so that restarts are few.
    fn around(point: &[usize], earlier: &[usize]) -> Plan {
        let grown =
            |(&at, &side): (&usize, &usize)| if at < side { side } else { (at + 1).max(side.saturating_mul(2)) };
        let sides: Vec<usize> = point.iter().zip(earlier).map(grown).collect();
        let longest = (0..sides.len()).max_by_key(|&axis| sides[axis]).unwrap_or(0);
        let is_thin = volume(sides[1..].iter().copied()) > SMALL_SLICE && sides[longest] / THIN > sides[0];
        Plan { slowest: if is_thin { longest } else { 0 }, sides }
    }

    fn covers(&self, point: &[usize]) -> bool {
        (0..point.len()).all(|axis| axis == self.slowest || point[axis] < self.sides[axis])
    }

    /// The state's axis that is the sweep's axis `own`.
    fn axis(&self, own: usize) -> usize {
        match own {
            0 => self.slowest,
            _ if own == self.slowest => 0,
            _ => own,
        }
    }

    fn in_own_order(&self, coordinates: &[usize]) -> Vec<usize> {
        (0..coordinates.len()).map(|own| coordinates[self.axis(own)]).collect()
    }

    /// How many cells come before `point`, or `usize::MAX` if they cannot be counted.
    fn index(&self, point: &[usize]) -> usize {
        let axes = (0..point.len()).map(|own| self.axis(own));
        axes.fold(0, |index: usize, axis| index.saturating_mul(self.sides[axis]).saturating_add(point[axis]))
    }
}

fn volume(sides: impl Iterator<Item = usize>) -> usize {
    sides.fold(1, usize::saturating_mul)
}

pub(crate) struct LineSweep {
    /// In the state's coordinates; the sheaves have them in the sweep's.
    runs: Vec<Run>,
    plan: Plan,
    sheaves: Vec<Sheaf>,
    /// The sides of the box in the sweep's coordinates. The first has no end.
    extent: Vec<usize>,
    values: Vec<u32>,
    /// The next cell to be filled.
    point: Vec<usize>,
}

impl LineSweep {
    pub fn new(runs: Vec<Run>) -> LineSweep {
        let plan = Plan { sides: vec![0; runs[0].direction.len()], slowest: 0 };
        LineSweep { runs, plan, sheaves: vec![], extent: vec![], values: vec![], point: vec![] }
    }

    pub fn bytes_held(&self) -> usize {
        size_of_val(&self.values[..])
    }

    /// `None` if the box around the legal `state` is too large to fill.
    pub fn value(&mut self, state: &[i64], budget: &Budget) -> Result<Option<Nimber>> {
        let point: SmallVec<[usize; 4]> = state.iter().map(|&at| at as usize).collect();
        let is_covered = !self.sheaves.is_empty() && self.plan.covers(&point);
        let own_cells = volume(point.iter().map(|&at| at + 1));
        let affordable =
            own_cells.saturating_mul(WASTED_FACTOR).saturating_add(WASTED_CELLS + self.values.len()).min(LARGEST_BOX);
        if !is_covered || self.plan.index(&point) > affordable {
            let mut plan = Plan::around(&point, &self.plan.sides);
            if plan.index(&point) > affordable {
                plan = Plan::around(&point, &vec![0; point.len()]);
            }
            if plan.index(&point) > LARGEST_BOX {
                return Ok(None);
            }
            self.restart(plan, budget)?;
        }
        let slowest = self.plan.slowest;
        self.plan.sides[slowest] = self.plan.sides[slowest].max(point[slowest] + 1);
        let index = self.plan.index(&point);
        budget.reserve(4 * index.saturating_sub(self.values.len()))?;
        while self.values.len() <= index {
            budget.tick(16)?;
            self.advance();
        }
        Ok(Some(self.values[index].into()))
    }

    fn restart(&mut self, plan: Plan, budget: &Budget) -> Result<()> {
        let mut sheaves = Vec::new();
        for run in &self.runs {
            let stride = plan.index(&run.direction);
            // A single step has no set of values to carry along its line.
            let count = if run.nearest == run.farthest { 1 } else { stride };
            budget.reserve(count.saturating_mul(size_of::<Line>()))?;
            let run = Run { direction: plan.in_own_order(&run.direction), ..*run };
            sheaves.push(Sheaf { run, stride, lines: vec![Line::default(); count], turn: 0 });
        }
        self.sheaves = sheaves;
        self.extent = plan.in_own_order(&plan.sides);
        self.extent[0] = usize::MAX;
        self.point = vec![0; self.extent.len()];
        self.values = Vec::new();
        self.plan = plan;
        Ok(())
    }

    fn advance(&mut self) {
        let index = self.values.len();
        let mut word = 0;
        for Sheaf { run, stride, lines, turn } in &mut self.sheaves {
            let reach = |(&at, &step): (&usize, &usize)| if step == 1 { Some(at) } else { at.checked_div(step) };
            let depth = self.point.iter().zip(&run.direction).filter_map(reach).min().unwrap_or(0);
            *turn = if *turn + 1 < lines.len() { *turn + 1 } else { 0 };
            let (line, has_end) = (&mut lines[*turn], run.nearest < run.farthest && run.farthest < LARGEST_BOX);
            if depth == 0 || run.nearest == run.farthest {
                line.bits.clear();
                line.counts.clear();
                line.full = 0;
            }
            if depth >= run.nearest {
                line.insert(self.values[index - run.nearest * *stride] as usize, has_end);
            }
            if has_end && depth > run.farthest {
                line.remove(self.values[index - (run.farthest + 1) * *stride] as usize);
            }
            word = word.max(line.full);
        }
        let union = |word: usize| {
            self.sheaves.iter().fold(0, |all, sheaf| all | sheaf.lines[sheaf.turn].bits.get(word).unwrap_or(&0))
        };
        while union(word) == u64::MAX {
            word += 1;
        }
        self.values.push(64 * word as u32 + union(word).trailing_ones());
        for (at, &side) in self.point.iter_mut().zip(&self.extent).rev() {
            *at = if *at + 1 < side { *at + 1 } else { 0 };
            if *at > 0 {
                break;
            }
        }
    }
}
