//! Marks a run of options that lie evenly spaced in a dense view, with no test for each.
//!
//! Where an option has several parts, the values of a block of them are gathered first, which the compiler does with
//! vectors if they lie side by side.

use super::dense::{DenseCells, DenseView, LEAST_MARKS};

const BLOCK: usize = 256;

/// Evenly spaced cells of a view, by their indexes.
#[derive(Clone, Copy, Default)]
pub(crate) struct GridLine {
    first: usize,
    stride: isize,
}

impl DenseView<'_> {
    /// The line through so many states, of which there is one at least, if they all lie in the view. `axes` gives each
    /// coordinate of the first, with its change from one to the next.
    #[inline(always)]
    pub fn line(&self, axes: impl Iterator<Item = (i64, i64)>, length: i64) -> Option<GridLine> {
        let mut line = GridLine::default();
        for ((first, step), &side) in axes.zip(self.extent) {
            let last = first.checked_add(step.checked_mul(length - 1)?)?;
            // A negative coordinate becomes too large here.
            if (first as u64).max(last as u64) >= side as u64 {
                return None;
            }
            line.first = line.first * side + first as usize;
            line.stride = line.stride.wrapping_mul(side as isize).wrapping_add(step as isize);
        }
        Some(line)
    }

    /// Marks the options whose parts lie along these `lines`, of this `length`, up to the first that is not known.
    /// Returns how many it has marked.
    #[inline(always)]
    pub fn mark_run(&mut self, lines: &[GridLine], length: usize) -> usize {
        let marked = match self.cells {
            DenseCells::Narrow(cells) => mark_run(cells, lines, length, self.marks),
            DenseCells::Middle(cells) => mark_run(cells, lines, length, self.marks),
            // Their values may have no mark.
            DenseCells::Wide(_) => return 0,
        };
        *self.mark_bound |= marked.bound;
        marked.options
    }
}

struct Marked {
    options: usize,
    /// The bitwise or of their values.
    bound: usize,
}

#[inline(never)]
fn mark_run<C: Copy + Into<i16>>(
    cells: &[C],
    lines: &[GridLine],
    length: usize,
    marks: &mut [u8; LEAST_MARKS],
) -> Marked {
    if let &[line] = lines {
        return mark_line(cells, line, length, marks);
    }
    let mut fixed_parts = 0;
    for line in lines.iter().filter(|line| line.stride == 0) {
        add_value(&mut fixed_parts, cells[line.first]);
    }
    let mut marked = Marked { options: 0, bound: 0 };
    let mut block = [0; BLOCK];
    let mut moving = lines.iter().filter(|line| line.stride != 0);
    if let (Some(&one), Some(&other), None) = (moving.next(), moving.next(), moving.next())
        && let (1, -1) | (-1, 1) = (one.stride, other.stride)
    {
        let (up, down) = if one.stride == 1 { (one.first, other.first) } else { (other.first, one.first) };
        let (rising, falling) = (&cells[up..][..length], &cells[down + 1 - length..=down]);
        for (rising, falling) in rising.chunks(BLOCK).zip(falling.rchunks(BLOCK)) {
            let sums = &mut block[..rising.len()];
            let Some(bound) = add_splits(fixed_parts, rising, falling, sums) else { break };
            mark_all(sums, marks);
            marked.options += sums.len();
            marked.bound |= bound;
        }
    }
    while marked.options < length {
        let sums = &mut block[..BLOCK.min(length - marked.options)];
        sums.fill(fixed_parts);
        for line in lines.iter().filter(|line| line.stride != 0) {
            let first = line.first.wrapping_add_signed(line.stride.wrapping_mul(marked.options as isize));
            add_values(cells, GridLine { first, ..*line }, sums);
        }
        let bitwise_or = |sums: &[i16]| sums.iter().fold(0, |all, sum| all | sum);
        let mut known = &sums[..];
        let mut bound = bitwise_or(known);
        if bound < 0 {
            known = &sums[..sums.iter().take_while(|&&sum| sum >= 0).count()];
            bound = bitwise_or(known);
        }
        mark_all(known, marks);
        marked.options += known.len();
        marked.bound |= bound as usize;
        if known.len() < sums.len() {
            break;
        }
    }
    marked
}

/// Writes the `sums` of the `fixed` parts, one of the `rising` cells and one of the `falling` cells, which are read
/// backwards. That is how a heap splits, so it is worth a single pass. Returns a bound on the sums, if all are known.
#[inline(always)]
fn add_splits<C: Copy + Into<i16>>(fixed: i16, rising: &[C], falling: &[C], sums: &mut [i16]) -> Option<usize> {
    // With the slices cut to one length, the loop has no checks and is done with vectors.
    let count = sums.len();
    let (rising, falling) = (&rising[..count], &falling[..count]);
    let mut bound = fixed;
    for at in 0..count {
        let [one, other] = [rising[at], falling[count - 1 - at]].map(|cell| cell.into().saturating_sub(1));
        bound |= one | other;
        sums[at] = fixed ^ one ^ other;
    }
    usize::try_from(bound).ok()
}

/// Marks the `values`, of which none is negative.
#[inline(always)]
fn mark_all(values: &[i16], marks: &mut [u8; LEAST_MARKS]) {
    let (groups, rest) = values.as_chunks::<4>();
    // Four are read as one word, which keeps the compiler from taking them out of a vector one by one.
    for word in groups.iter().map(|&group| bytemuck::cast::<[i16; 4], u64>(group)) {
        for shift in [0, 16, 32, 48] {
            marks[(word >> shift) as usize % LEAST_MARKS] = 1;
        }
    }
    for &value in rest {
        marks[value as usize % LEAST_MARKS] = 1;
    }
}

#[inline(always)]
fn mark_line<C: Copy + Into<i16>>(cells: &[C], line: GridLine, length: usize, marks: &mut [u8; LEAST_MARKS]) -> Marked {
    let mut marked = Marked { options: 0, bound: 0 };
    let mut index = line.first;
    while marked.options < length {
        // A cell that is not positive gives a number that has no mark.
        let value = (isize::from(cells[index].into()) - 1) as usize;
        let Some(mark) = marks.get_mut(value) else { break };
        *mark = 1;
        marked.bound |= value;
        marked.options += 1;
        index = index.wrapping_add_signed(line.stride);
    }
    marked
}

/// Xors the value in a `cell` into a `sum`. One that is unknown makes that negative for good.
#[inline(always)]
fn add_value(sum: &mut i16, cell: impl Into<i16>) {
    *sum = (*sum ^ cell.into().saturating_sub(1)) | (*sum & i16::MIN);
}

#[inline(always)]
fn add_values<C: Copy + Into<i16>>(cells: &[C], GridLine { first, stride }: GridLine, sums: &mut [i16]) {
    let count = sums.len();
    match stride {
        1 => sums.iter_mut().zip(&cells[first..][..count]).for_each(|(sum, &cell)| add_value(sum, cell)),
        -1 => sums
            .iter_mut()
            .zip(cells[first + 1 - count..=first].iter().rev())
            .for_each(|(sum, &cell)| add_value(sum, cell)),
        _ => {
            let mut index = first;
            for sum in sums {
                add_value(sum, cells[index]);
                index = index.wrapping_add_signed(stride);
            }
        }
    }
}
