//! The geometry of a board whose cell is the bit `stride * row + column`.
//!
//! A shift by 1 moves every cell one column, and a shift by the stride moves it one row. Where no stride is given it is
//! 8, so that a row is a byte. Games on boards call these functions for every option, so most have a version for boards
//! that fit one word.

use std::cmp::Ordering;

/// By stride: the first bit of each row.
const FIRST_COLUMNS: [u128; 129] = {
    let mut columns = [0; 129];
    let mut stride = 1;
    while stride <= 128 {
        let mut bit = 0;
        while bit < 128 {
            columns[stride] |= 1 << bit;
            bit += stride;
        }
        stride += 1;
    }
    columns
};

/// The lower half of each field of 2, 4 and 8 bytes.
const LOWER_HALVES: [u64; 3] = [0x00ff_00ff_00ff_00ff, 0x0000_ffff_0000_ffff, 0x0000_0000_ffff_ffff];

/// The eight bytes of `word`, each of which has at most so many `bits`, with no gap between them.
#[inline(always)]
pub(crate) fn squeeze_word(mut word: u64, bits: u32) -> u64 {
    for (round, lower) in LOWER_HALVES.into_iter().enumerate() {
        word = word & lower | (word & !lower) >> ((8 - bits) << round);
    }
    word
}

/// The reverse of [`squeeze_word`]. Any bits above its eight fields are dropped.
#[inline(always)]
fn spread_word(word: u64, bits: u32) -> u64 {
    let mut word = word & u64::MAX >> (64 - 8 * bits);
    for (round, starts) in [0x0001_0001_0001_0001, 0x0000_0001_0000_0001, 1].into_iter().enumerate().rev() {
        let lower = (starts << (bits << round)) - starts;
        word = word & lower | (word & !lower) << ((8 - bits) << round);
    }
    word
}

/// Whether a board whose rows are bytes has no cell past so many columns, which are at most 8.
#[inline(always)]
pub(super) fn is_within_columns(bits: u128, columns: u32) -> bool {
    let row = u64::from_le_bytes([u8::MAX >> (8 - columns); 8]);
    (bits as u64 | (bits >> 64) as u64) & !row == 0
}

/// The first 16 rows of a board whose `stride` is at most 8, as bytes.
#[inline(always)]
pub(super) fn widened(bits: u128, stride: u32) -> u128 {
    let upper = u128::from(spread_word(bits as u64, stride));
    let lower_rows = (bits >> (8 * stride)) as u64;
    if lower_rows == 0 { upper } else { upper | u128::from(spread_word(lower_rows, stride)) << 64 }
}

/// The reverse of [`widened`].
#[inline(always)]
pub(super) fn narrowed(bits: u128, stride: u32) -> u128 {
    let upper = u128::from(squeeze_word(bits as u64, stride));
    let lower_rows = (bits >> 64) as u64;
    if lower_rows == 0 { upper } else { upper | u128::from(squeeze_word(lower_rows, stride)) << (8 * stride) }
}

/// The component that holds the least cell.
#[inline(always)]
pub(crate) fn first_component(bits: u128, stride: u32) -> u128 {
    let first_column = FIRST_COLUMNS[stride as usize];
    if bits >> 64 == 0 && stride < 16 {
        flood_small(bits as u64, stride, first_column as u64).into()
    } else {
        flood(bits, stride, first_column)
    }
}

/// [`canonical`] of a board with a few columns, in its own `stride`, if it is taller than it is wide. Then only the
/// images that keep rows as rows are upright.
#[cfg(jit)]
#[inline(always)]
pub(super) fn canonical_if_tall(bits: u128, stride: u32) -> Option<u128> {
    let first_column = FIRST_COLUMNS[stride as usize];
    let (mut rows, mut columns, mut mirrored) = (0, 0u32, 0);
    for column in 0..stride {
        let cells = bits >> (column % 8) & first_column;
        rows |= cells;
        columns |= u32::from(cells != 0) << column;
        mirrored |= cells << ((stride - 1 - column) % 8);
    }
    // The first bits of the top and the bottom row, and the numbers of the outer columns.
    let (top, bottom) = (rows.trailing_zeros(), rows.checked_ilog2()?);
    let (left, right) = (columns.trailing_zeros(), columns.checked_ilog2()?);
    if bottom - top <= (right - left) * stride {
        return None;
    }
    let (bits, mirrored) = (bits >> (top + left), mirrored >> (top + stride - 1 - right));
    // To reverse the bits is to turn the board by half a turn.
    let turned = |image: u128| match bottom - top + right - left {
        last_corner @ ..64 => u128::from((image as u64).reverse_bits() >> (63 - last_corner)),
        last_corner => image.reverse_bits() >> (127 - last_corner),
    };
    Some(bits.min(mirrored).min(turned(bits)).min(turned(mirrored)))
}

/// The canonical one of a board's eight rotations and reflections, each moved to the origin: of those that are no
/// wider than they are tall, the one whose bits are the least number.
#[inline(always)]
pub(crate) fn canonical(bits: u128) -> u128 {
    if bits == 0 {
        return 0;
    }
    let (bits, height, width) = trimmed(bits);
    match height.cmp(&width) {
        Ordering::Greater if height > 8 => least_tall_mirror(bits, height, width),
        Ordering::Greater => least_mirror(bits as u64, height, width).into(),
        Ordering::Less => least_mirror(transpose(bits as u64), width, height).into(),
        Ordering::Equal => {
            least_mirror(bits as u64, height, width).min(least_mirror(transpose(bits as u64), width, height)).into()
        }
    }
}

/// The canonical one of a board's four images that keep rows as rows, each moved to the origin: the one whose bits are
/// the least number. That is the same image in every `stride`.
#[inline(always)]
pub(super) fn canonical_upright(bits: u128, stride: u32) -> u128 {
    if bits == 0 {
        return 0;
    }
    if stride == 8 {
        let (bits, height, width) = trimmed(bits);
        return if height > 8 {
            least_tall_mirror(bits, height, width)
        } else {
            least_mirror(bits as u64, height, width).into()
        };
    }
    let first_row = u128::MAX >> (128 - stride);
    let mut rest = bits >> (bits.trailing_zeros() / stride * stride);
    let top_aligned = rest;
    let (mut columns, mut flipped, mut last_row) = (rest & first_row, rest & first_row, 0);
    loop {
        rest = rest.unbounded_shr(stride);
        if rest == 0 {
            break;
        }
        columns |= rest & first_row;
        flipped = flipped << stride | rest & first_row;
        last_row += stride;
    }
    let left = columns.trailing_zeros();
    let (bits, flipped) = (top_aligned >> left, flipped >> left);
    // To reverse the bits is to turn the board by half a turn.
    let turned = |image: u128| image.reverse_bits() >> (127 - (last_row + columns.ilog2() - left));
    bits.min(flipped).min(turned(bits)).min(turned(flipped))
}

/// A board with a cell, moved to the origin, and its height and width.
#[inline(always)]
fn trimmed(bits: u128) -> (u128, u32, u32) {
    // Drop the empty rows on top, fold all rows into one to find the columns in use, and drop those to their left.
    let bits = bits >> (bits.trailing_zeros() & !7);
    let mut columns = bits as u64 | (bits >> 64) as u64;
    columns |= columns >> 32;
    columns |= columns >> 16;
    let columns = (columns | columns >> 8) as u8;
    let bits = bits >> columns.trailing_zeros();
    (bits, bits.ilog2() / 8 + 1, columns.ilog2() + 1 - columns.trailing_zeros())
}

/// The component of the least cell, by flood fill, on a board with `stride` bits to a row. `first_column` has the
/// first bit of each row.
#[inline(always)]
fn flood(bits: u128, stride: u32, first_column: u128) -> u128 {
    // The cells that have a neighbour to their left.
    let joined_left = bits & bits << 1 & !first_column;
    let mut reached = bits & bits.wrapping_neg();
    loop {
        // A carry runs along a whole row of joined cells at once.
        let along = (joined_left.wrapping_add(reached << 1 & joined_left) ^ joined_left) & joined_left;
        let row = reached | along | reached << 1 & joined_left | (reached & joined_left) >> 1;
        let grown = row | (row.unbounded_shl(stride) | row.unbounded_shr(stride)) & bits;
        if grown == reached {
            return reached;
        }
        reached = grown;
    }
}

/// [`flood`] on one word, where most boards fit. A round goes up to seven rows down, by doubling, since `canonical`
/// makes boards tall.
#[inline(always)]
fn flood_small(bits: u64, stride: u32, first_column: u64) -> u64 {
    let joined_left = bits & bits << 1 & !first_column;
    // The cells at the foot of an upright run of two, and of four.
    let feet_of_two = bits & bits << stride;
    let feet_of_four = feet_of_two & feet_of_two << (2 * stride);
    let mut reached = bits & bits.wrapping_neg();
    loop {
        let row = reached
            | (joined_left.wrapping_add(reached << 1 & joined_left) ^ joined_left | reached << 1) & joined_left
            | (reached & joined_left) >> 1;
        let mut grown = row | (row << stride | row >> stride) & bits;
        grown |= grown << (2 * stride) & feet_of_two;
        grown |= grown << (4 * stride) & feet_of_four;
        if grown == reached || grown == bits {
            return grown;
        }
        reached = grown;
    }
}

/// Mirrors an 8×8 board in its diagonal, by swapping blocks of 1, 2 and 4.
#[inline(always)]
pub(super) fn transpose(mut bits: u64) -> u64 {
    for (distance, mask) in [(7, 0x00aa_00aa_00aa_00aa), (14, 0x0000_cccc_0000_cccc), (28, 0x0000_0000_f0f0_f0f0)] {
        let swapped = (bits ^ bits >> distance) & mask;
        bits ^= swapped ^ swapped << distance;
    }
    bits
}

/// The least of a board and its three images that keep rows as rows. The board touches the top and the left edge.
///
/// Swapping the bytes turns it upside down, and reversing the bits turns it by half a turn. The shifts bring each image
/// back to the origin.
#[inline(always)]
fn least_mirror(bits: u64, height: u32, width: u32) -> u64 {
    let flip = |bits: u64| bits.swap_bytes() >> (64 - 8 * height);
    let turned = bits.reverse_bits() >> (72 - 8 * height - width);
    bits.min(flip(bits)).min(turned).min(flip(turned))
}

/// [`least_mirror`] for a board of more than 8 rows.
fn least_tall_mirror(bits: u128, height: u32, width: u32) -> u128 {
    let flip = |bits: u128| bits.swap_bytes() >> (128 - 8 * height);
    let turned = bits.reverse_bits() >> (136 - 8 * height - width);
    bits.min(flip(bits)).min(turned).min(flip(turned))
}

/// A rough measure of how much play there is on a board: its cells, its holes, and its straight runs of three.
///
/// By Euler's formula the pairs of neighbours, less the blocks of 2×2, are the cells and the holes, less the
/// components.
#[inline(always)]
pub(crate) fn weight(bits: u128, stride: u32) -> usize {
    let first_column = FIRST_COLUMNS[stride as usize];
    let weigh = |bits: u128| {
        // Each pair, block and run is marked at its least cell.
        let across = bits & (bits & !first_column) >> 1;
        let down = bits & bits.unbounded_shr(stride);
        let pairs = across.count_ones() + down.count_ones();
        let blocks = (across & across.unbounded_shr(stride)).count_ones();
        let runs = (across & across >> 1).count_ones() + (down & down.unbounded_shr(stride)).count_ones();
        (2 * (pairs - blocks) + runs) as usize
    };
    // Most boards fit one word. In their branch the compiler knows that the high word is 0, and drops the work on it.
    if bits >> 64 == 0 { weigh((bits as u64).into()) } else { weigh(bits) }
}
