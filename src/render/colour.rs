//! The colours of plots and graphs.

/// Red, green and blue.
pub(super) type Colour = [u8; 3];

pub(super) const INK: Colour = [34, 34, 34];
pub(super) const WHITE: Colour = [255, 255, 255];
/// Vermilion and grey stand apart from the viridis scale for every common kind of colour blindness.
pub(super) const LOSING: Colour = [213, 94, 0];
pub(super) const INFINITE: Colour = [187, 187, 187];
/// The blue of the points of a plot, and of winning moves.
pub(super) const POINT: Colour = [0, 114, 178];

/// Viridis (van der Walt and Smith), which grows steadily lighter.
const SCALE: [Colour; 5] = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];

/// The colour at `share` of the way up the scale, from 0 to 1.
pub(super) fn shade(share: f64) -> Colour {
    let intervals = SCALE.len() - 1;
    let place = share.clamp(0.0, 1.0) * intervals as f64;
    let low = (place as usize).min(intervals - 1);
    let mix =
        |from: u8, to: u8| (f64::from(from) + (f64::from(to) - f64::from(from)) * (place - low as f64)).round() as u8;
    std::array::from_fn(|channel| mix(SCALE[low][channel], SCALE[low + 1][channel]))
}

/// The colour as SVG and DOT write it: `#d55e00`.
pub(super) fn web([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// The colour of the kind of piece with this index. The palette is Okabe and Ito's, for every kind of colour blindness.
pub(super) fn of_piece(kind: usize) -> Colour {
    const PALETTE: [Colour; 7] =
        [POINT, LOSING, [0, 158, 115], [240, 228, 66], [204, 121, 167], [86, 180, 233], [230, 159, 0]];
    PALETTE[kind % PALETTE.len()]
}

/// The colour in which text can be read on this ground.
pub(super) fn ink_on([red, green, blue]: Colour) -> Colour {
    let brightness = 0.299 * f64::from(red) + 0.587 * f64::from(green) + 0.114 * f64::from(blue);
    if brightness > 140.0 { INK } else { WHITE }
}
