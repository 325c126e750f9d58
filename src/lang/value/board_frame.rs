//! One frame for all the boards of a game, so that their bits can be combined as they are, whatever the board's shape.

use super::board::{Board, BoardFrame, BoundingBox, Cell, HOME, low_bits};
use super::{Value, bitboard};

impl Default for BoardFrame {
    /// The frame of 16 rows and 8 columns from the origin.
    fn default() -> BoardFrame {
        HOME
    }
}

impl BoardFrame {
    /// The narrowest frame that covers the origin and all the `boards`, if there is one.
    pub fn around(boards: &[&Value]) -> Option<BoardFrame> {
        let mut hull = BoundingBox { top: 0, left: 0, height: 1, width: 1 };
        for board in boards.iter().filter(|board| board.len() > 0) {
            hull = hull.union(Board::of(board)?.bounding_box());
        }
        let frame = BoardFrame { top: hull.top as i16, left: hull.left as i16, stride: hull.width.try_into().ok()? };
        (hull.height <= frame.rows().into()).then_some(frame)
    }

    /// How many whole rows it has.
    pub fn rows(self) -> u32 {
        u128::BITS / u32::from(self.stride)
    }

    /// The bits of all its cells.
    pub fn all_bits(self) -> u128 {
        low_bits(self.rows() * u32::from(self.stride))
    }

    /// The bits of a `board`, if the frame covers it.
    #[inline(always)]
    pub fn bits_of(self, board: &Value) -> Option<u128> {
        match Board::of(board)? {
            board if self == HOME && board == Board::new(board.bits(), HOME) => Some(board.bits()),
            board => self.bits_of_moved(board),
        }
    }

    fn bits_of_moved(self, board: Board) -> Option<u128> {
        const UNMOVED: Cell = (0, 0);
        let bits = board.moved_into(self, UNMOVED) & self.all_bits();
        (bits.count_ones() == board.bits().count_ones()).then_some(bits)
    }

    /// The board that has these `bits`.
    #[inline(always)]
    pub fn board(self, bits: u128) -> Value {
        Board::new(bits, self).into_value()
    }

    /// The bits of `canonical` of the board that has these `bits`, if the frame covers that and bits can find it.
    #[cfg(jit)]
    #[inline(always)]
    pub fn canonical(self, bits: u128) -> Option<u128> {
        let stride = u32::from(self.stride);
        if self == HOME {
            return Some(bitboard::canonical(bits));
        }
        // The image is no wider than the board, so it fits as many columns.
        if (self.top, self.left) == (0, 0) && stride <= 8 {
            if bits.unbounded_shr(16 * stride) == 0 {
                return Some(bitboard::narrowed(bitboard::canonical(bitboard::widened(bits, stride)), stride));
            }
            let image = bitboard::least_mirror_image(bits, stride);
            // With more rows than there are columns, no transposed image is upright.
            if image >> (stride * stride) != 0 {
                return Some(image);
            }
        }
        self.bits_of(&Board::new(bits, self).canonical()?)
    }
}
