//! The geometry of a board within 16 rows and 8 columns, whose cell is the bit `8 * row + column`.

const FIRST_COLUMN: u128 = u128::MAX / 0xff;

/// The component that holds the least cell.
#[inline(always)]
pub(crate) fn first_component(bits: u128) -> u128 {
    if bits >> 64 == 0 { flood_small(bits as u64).into() } else { flood(bits, 8, FIRST_COLUMN) }
}

/// One of the eight trimmed images: upright, and then with the least bits.
#[inline(always)]
pub(crate) fn canonical(bits: u128) -> u128 {
    if bits == 0 {
        return 0;
    }
    let bits = bits >> (bits.trailing_zeros() & !7);
    let mut columns = bits as u64 | (bits >> 64) as u64;
    columns |= columns >> 32;
    columns |= columns >> 16;
    let columns = (columns | columns >> 8) as u8;
    let bits = bits >> columns.trailing_zeros();
    let (height, width) = (bits.ilog2() / 8 + 1, columns.ilog2() + 1 - columns.trailing_zeros());
    match height.cmp(&width) {
        std::cmp::Ordering::Greater if height > 8 => least_tall_mirror(bits, height, width),
        std::cmp::Ordering::Greater => least_mirror(bits as u64, height, width).into(),
        std::cmp::Ordering::Less => least_mirror(transpose(bits as u64), width, height).into(),
        std::cmp::Ordering::Equal => {
            least_mirror(bits as u64, height, width).min(least_mirror(transpose(bits as u64), width, height)).into()
        }
    }
}

#[inline(always)]
pub(super) fn flood(bits: u128, stride: u32, first_column: u128) -> u128 {
    let joined_left = bits & bits << 1 & !first_column;
    let mut part = bits & bits.wrapping_neg();
    loop {
        // A carry runs along a whole row of joined cells at once.
        let along = (joined_left.wrapping_add(part << 1 & joined_left) ^ joined_left) & joined_left;
        let row = part | along | part << 1 & joined_left | (part & joined_left) >> 1;
        let grown = row | (row.unbounded_shl(stride) | row.unbounded_shr(stride)) & bits;
        if grown == part {
            return part;
        }
        part = grown;
    }
}

/// [`flood`] on one word, where most boards fit.
#[inline(always)]
fn flood_small(bits: u64) -> u64 {
    let joined_left = bits & bits << 1 & !(FIRST_COLUMN as u64);
    let mut part = bits & bits.wrapping_neg();
    loop {
        let row = part
            | (joined_left.wrapping_add(part << 1 & joined_left) ^ joined_left | part << 1) & joined_left
            | (part & joined_left) >> 1;
        let grown = row | (row << 8 | row >> 8) & bits;
        if grown == part || grown == bits {
            return grown;
        }
        part = grown;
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

#[inline(always)]
fn least_mirror(bits: u64, height: u32, width: u32) -> u64 {
    let flip = |bits: u64| bits.swap_bytes() >> (64 - 8 * height);
    let turned = bits.reverse_bits() >> (72 - 8 * height - width);
    bits.min(flip(bits)).min(turned).min(flip(turned))
}

fn least_tall_mirror(bits: u128, height: u32, width: u32) -> u128 {
    let flip = |bits: u128| bits.swap_bytes() >> (128 - 8 * height);
    let turned = bits.reverse_bits() >> (136 - 8 * height - width);
    bits.min(flip(bits)).min(turned).min(flip(turned))
}

/// A rough measure of how much play there is on a board: its cells, its holes, and its straight runs of three.
///
/// By Euler's formula the pairs of neighbours, less the blocks of 2×2, are the cells and the holes, less the components.
#[inline]
pub(crate) fn weight(bits: u128) -> usize {
    let on = |bits: u128| {
        let (across, down) = (bits & (bits & !FIRST_COLUMN) >> 1, bits & bits >> 8);
        let [pairs, blocks, runs] =
            [[across, down], [across & across >> 8, 0], [across & across >> 1, down & down >> 8]];
        let count = |[first, second]: [u128; 2]| first.count_ones() + second.count_ones();
        (2 * (count(pairs) - count(blocks)) + count(runs)) as usize
    };
    // Most boards fit one word, and this way they get code of their own.
    if bits >> 64 == 0 { on((bits as u64).into()) } else { on(bits) }
}
