//! Games whose options are runs along lines, without visiting each move.
//!
//! The box from the origin is filled in order. Each line keeps the set of values in its run, which changes by one
//! value at each end per step, and a mex is the first gap in the union of a few such sets.

use crate::diagnostic::Result;
use crate::limits::Budget;
use crate::theory::Nimber;
use crate::theory::rule::Run;

const LARGEST_BOX: usize = u32::MAX as usize;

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

pub(crate) struct LineSweep {
    sheaves: Vec<Sheaf>,
    /// The sides of the box. Along the first coordinate it has no end, so that the sweep can simply go on.
    extent: Vec<usize>,
    values: Vec<u32>,
    /// The next cell to be filled.
    point: Vec<usize>,
}

impl LineSweep {
    pub fn new(runs: Vec<Run>) -> LineSweep {
        let dimensions = runs[0].direction.len();
        let sheaves = runs.into_iter().map(|run| Sheaf { run, stride: 0, lines: vec![], turn: 0 }).collect();
        LineSweep { sheaves, extent: vec![0; dimensions], values: vec![], point: vec![0; dimensions] }
    }

    pub fn bytes_held(&self) -> usize {
        size_of_val(&self.values[..])
    }

    fn offset(extent: &[usize], point: impl Iterator<Item = usize>) -> Option<usize> {
        point.zip(extent).try_fold(0usize, |index, (at, &side)| index.checked_mul(side)?.checked_add(at))
    }

    /// `None` if the box around the legal `state` is too large to fill.
    pub fn value(&mut self, state: &[i64], budget: &Budget) -> Result<Option<Nimber>> {
        let point = || state.iter().map(|&at| at as usize);
        if point().zip(&self.extent).any(|(at, &side)| at >= side) {
            let mut extent: Vec<usize> = point()
                .zip(&self.extent)
                .map(|(at, &side)| if at < side { side } else { (at + 1).max(2 * side) })
                .collect();
            extent[0] = usize::MAX;
            if LineSweep::offset(&extent, point()).is_none_or(|index| index > LARGEST_BOX) {
                return Ok(None);
            }
            self.restart(extent, budget)?;
        }
        let Some(index) = LineSweep::offset(&self.extent, point()).filter(|&index| index <= LARGEST_BOX) else {
            return Ok(None);
        };
        budget.reserve(4 * index.saturating_sub(self.values.len()))?;
        while self.values.len() <= index {
            budget.tick(16)?;
            self.advance();
        }
        Ok(Some(self.values[index].into()))
    }

    fn restart(&mut self, extent: Vec<usize>, budget: &Budget) -> Result<()> {
        // A step that is longer than a side never stays in the box, and needs no line.
        let stride = |run: &Run| LineSweep::offset(&extent, run.direction.iter().copied()).unwrap_or(usize::MAX);
        let count = |run: &Run| if run.nearest == run.farthest { 1 } else { stride(run) };
        budget.reserve(
            self.sheaves
                .iter()
                .map(|sheaf| count(&sheaf.run).saturating_mul(size_of::<Line>()))
                .fold(0, usize::saturating_add),
        )?;
        for sheaf in &mut self.sheaves {
            (sheaf.stride, sheaf.lines, sheaf.turn) = (stride(&sheaf.run), vec![Line::default(); count(&sheaf.run)], 0);
        }
        (self.point, self.values, self.extent) = (vec![0; extent.len()], vec![], extent);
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
