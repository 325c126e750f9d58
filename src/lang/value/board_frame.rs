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

    /// Whether these `bits` are all the cells of a rectangle, of several rows and columns.
    pub fn is_large_rectangle(self, bits: u128) -> bool {
        bits != 0 && {
            let BoundingBox { height, width, .. } = Board::new(bits, self).bounding_box();
            height.min(width) > 2 && height * width == i64::from(bits.count_ones())
        }
    }

    /// Whether it starts at the origin and is no wider than the default frame, so that its rows are quick to move
    /// there.
    #[inline(always)]
    fn is_narrow(self) -> bool {
        (self.top, self.left) == (0, 0) && self.stride <= HOME.stride
    }

    /// The bits of a `board`, if the frame covers it.
    #[inline(always)]
    pub fn bits_of(self, board: &Value) -> Option<u128> {
        if let (Value::Cells(mask), true) = (board, self == HOME) {
            Some(mask.get())
        } else {
            self.bits_of_moved(board)
        }
    }

    fn bits_of_moved(self, board: &Value) -> Option<u128> {
        const UNMOVED: Cell = (0, 0);
        let stride = self.stride.into();
        if let (Value::Cells(mask), true) = (board, self.is_narrow()) {
            return bitboard::is_within_columns(mask.get(), stride).then(|| bitboard::narrowed(mask.get(), stride));
        }
        let board = Board::of(board)?;
        let bits = board.moved_into(self, UNMOVED) & self.all_bits();
        (bits.count_ones() == board.bits().count_ones()).then_some(bits)
    }

    /// As [`Value::next`] for any `collection` of pairs. For a board that this frame covers, the `cursor` is a bit
    /// number in this frame and not in the board's own. Machine code counts so too, and either may take a loop over
    /// halfway.
    #[inline(always)]
    pub fn next_pair(self, collection: &Value, cursor: &mut i64) -> Option<Value> {
        if self != HOME
            && let Some(bits) = self.bits_of_moved(collection)
        {
            return Value::Board(Board::new(bits, self)).next(cursor);
        }
        collection.next(cursor)
    }

    /// The board that has these `bits`.
    #[inline(always)]
    pub fn board(self, bits: u128) -> Value {
        match self.in_default_frame(bits) {
            Some(bits) => Board::new(bits, HOME).into_value(),
            None => Board::new(bits, self).into_value(),
        }
    }

    /// These `bits` as the default frame has them, if it does and that is quick to find.
    #[inline(always)]
    fn in_default_frame(self, bits: u128) -> Option<u128> {
        let stride = u32::from(self.stride);
        if self == HOME {
            return Some(bits);
        }
        (self.is_narrow() && bits >> (HOME.rows() * stride) == 0).then(|| bitboard::widened(bits, stride))
    }

    /// As [`BoardFrame::canonical`], for `canonical_upright`.
    #[cfg(jit)]
    #[inline(always)]
    pub fn canonical_upright(self, bits: u128) -> Option<u128> {
        if (self.top, self.left) == (0, 0) {
            return Some(bitboard::canonical_upright(bits, self.stride.into()));
        }
        self.bits_of(&Board::new(bits, self).canonical_upright())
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
        if self.is_narrow()
            && let Some(image) = bitboard::canonical_if_tall(bits, stride)
        {
            return Some(image);
        }
        if let Some(bits) = self.in_default_frame(bits) {
            return Some(bitboard::narrowed(bitboard::canonical(bits), stride));
        }
        self.bits_of(&Board::new(bits, self).canonical()?)
    }
}
