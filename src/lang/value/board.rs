//! Sets of cells as 128 bits in a frame, and their geometry by bit operations.
//!
//! ```text
//! frame: top 2, left 5, stride 3        bit 0 1 2      (2,5) (2,6) (2,7)
//!                                       bit 3 4 5      (3,5) (3,6) (3,7)
//! ```
//! Bits ascend as cells do, so walking the bits walks the set in order.

use super::bitboard::{self, transpose};
use super::{Mask, Value};
use crate::base::ones;

/// A square of a board, as `(row, column)`.
pub(crate) type Cell = (i64, i64);

/// Which cell each bit stands for: bit 0 is `(top, left)`, and a row takes `stride` bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub(crate) struct BoardFrame {
    pub top: i16,
    pub left: i16,
    pub stride: u8,
}

/// The frame of [`Value::Cells`].
pub(super) const HOME: BoardFrame = BoardFrame { top: 0, left: 0, stride: 8 };

/// A set of cells as bits in a frame.
///
/// Inside a [`Value::Board`] the frame starts at the corner of the cells' bounding box and is exactly as wide, so equal
/// sets have equal bits. In the course of an operation it may be larger, until [`Board::into_value`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub(crate) struct Board {
    mask: Mask,
    frame: BoardFrame,
}

/// The least rectangle around some cells.
#[derive(Clone, Copy)]
pub(super) struct BoundingBox {
    pub top: i64,
    pub left: i64,
    pub height: i64,
    pub width: i64,
}

impl BoundingBox {
    /// The frame in which cells with this bounding box are kept, if they can be held as bits.
    fn frame(self) -> Option<BoardFrame> {
        let BoundingBox { top, left, height, width } = self;
        let short_top = i16::try_from(top).ok()?;
        let short_left = i16::try_from(left).ok()?;
        if top >= 0 && left >= 0 && height <= 16 - top && width <= 8 - left {
            return Some(HOME);
        }
        if height.checked_mul(width)? > 128 {
            return None;
        }
        Some(BoardFrame { top: short_top, left: short_left, stride: width as u8 })
    }

    /// The least rectangle around both.
    pub fn union(self, other: BoundingBox) -> BoundingBox {
        let top = self.top.min(other.top);
        let left = self.left.min(other.left);
        let bottom = (self.top + self.height).max(other.top + other.height);
        let right = (self.left + self.width).max(other.left + other.width);
        BoundingBox { top, left, height: bottom - top, width: right - left }
    }
}

/// The lowest `count` bits, for a count in `1..=128`.
pub(super) fn low_bits(count: u32) -> u128 {
    u128::MAX >> (128 - count)
}

impl Board {
    #[inline(always)]
    pub(super) fn new(bits: u128, frame: BoardFrame) -> Board {
        Board { mask: Mask::new(bits), frame }
    }

    /// The set of cells `value`, if it is held as bits.
    #[inline(always)]
    pub fn of(value: &Value) -> Option<Board> {
        match value {
            Value::Bits(mask) if mask.get() == 0 => Some(Board { mask: *mask, frame: HOME }),
            Value::Cells(mask) => Some(Board { mask: *mask, frame: HOME }),
            Value::Board(board) => Some(*board),
            Value::Int(_)
            | Value::Pair(..)
            | Value::Range(_)
            | Value::Short(_)
            | Value::Bits(_)
            | Value::Str(_)
            | Value::Tuple(_)
            | Value::List(_)
            | Value::Set(_)
            | Value::Map(_)
            | Value::Form(_)
            | Value::Graph(_)
            | Value::Position(_) => None,
        }
    }

    /// The ascending `items` as a board, if they are cells and lie close enough together.
    pub(super) fn around(items: &[Value]) -> Option<Board> {
        if items.len() > 128 {
            return None;
        }
        let (&Value::Pair(top, _), &Value::Pair(bottom, _)) = (items.first()?, items.last()?) else { return None };
        let columns = items.iter().map(|item| item.cell().1);
        let left = columns.clone().min()?;
        let right = columns.max()?;
        let height = bottom.checked_sub(top)?.checked_add(1)?;
        let width = right.checked_sub(left)?.checked_add(1)?;
        let empty = Board { mask: Mask::new(0), frame: BoundingBox { top, left, height, width }.frame()? };
        let bits = items.iter().filter_map(|item| empty.bit_of(item.cell())).fold(0, |all, bit| all | 1 << bit);
        Some(empty.with_bits(bits))
    }

    #[inline]
    pub fn bits(&self) -> u128 {
        self.mask.get()
    }

    /// The board that has these `bits` in the same frame.
    #[inline]
    fn with_bits(self, bits: u128) -> Board {
        Board { mask: Mask::new(bits), ..self }
    }

    fn stride(&self) -> u32 {
        self.frame.stride.into()
    }

    pub fn cell_at(&self, bit: u32) -> Cell {
        let (row, column) = (bit / self.stride(), bit % self.stride());
        (i64::from(self.frame.top) + i64::from(row), i64::from(self.frame.left) + i64::from(column))
    }

    /// The bit that stands for a cell, if the frame covers it.
    fn bit_of(&self, (row, column): Cell) -> Option<u32> {
        let row = u8::try_from(row.checked_sub(self.frame.top.into())?).ok()?;
        let column = u8::try_from(column.checked_sub(self.frame.left.into())?).ok()?;
        let bit = u32::from(row) * self.stride() + u32::from(column);
        (column < self.frame.stride && bit < 128).then_some(bit)
    }

    /// The set with one more `cell`, if that is still held as bits.
    #[inline]
    pub fn with_cell(self, cell: Cell) -> Option<Value> {
        // The frame stays the right one if the whole of the new cell's row fits in it.
        if let Some(bit) = self.bit_of(cell)
            && self.frame != HOME
            && (bit / self.stride() + 1) * self.stride() <= 128
        {
            return Some(Value::Board(self.with_bits(self.bits() | 1 << bit)));
        }
        let frame = BoardFrame { top: cell.0.try_into().ok()?, left: cell.1.try_into().ok()?, stride: 1 };
        self.combine(Board { mask: Mask::new(1), frame }, |own, new| own | new)
    }

    /// The top, left and stride of the frame, for packing.
    pub(super) fn frame_numbers(&self) -> [i64; 3] {
        [self.frame.top.into(), self.frame.left.into(), self.frame.stride.into()]
    }

    /// The board that has these [`Board::frame_numbers`] and `bits`.
    pub(super) fn from_frame_numbers([top, left, stride]: [i64; 3], bits: u128) -> Board {
        let frame = BoardFrame { top: top as i16, left: left as i16, stride: stride as u8 };
        Board { mask: Mask::new(bits), frame }
    }

    pub fn contains(&self, cell: Cell) -> bool {
        self.bit_of(cell).is_some_and(|bit| self.bits() >> bit & 1 == 1)
    }

    /// Each row's number and bits, up to the last that has a cell.
    fn rows(self) -> impl Iterator<Item = (i64, u128)> {
        let rests = std::iter::successors(Some(self.bits()), move |rest| rest.checked_shr(self.stride()));
        let rows = rests.take_while(|&rest| rest != 0).map(move |rest| rest & low_bits(self.stride()));
        (self.frame.top.into()..).zip(rows)
    }

    /// The least rectangle around the cells, of which there must be one at least.
    pub(super) fn bounding_box(self) -> BoundingBox {
        let columns = self.rows().fold(0, |all, (_, row)| all | row);
        let (top, _) = self.cell_at(self.bits().trailing_zeros());
        let (bottom, _) = self.cell_at(self.bits().ilog2());
        let first = i64::from(columns.trailing_zeros());
        let last = i64::from(columns.ilog2());
        BoundingBox { top, left: i64::from(self.frame.left) + first, height: bottom - top + 1, width: last - first + 1 }
    }

    /// The bits, in `frame`, of the cells once they are moved by `(down, right)`. Cells outside the frame are dropped.
    pub(super) fn moved_into(self, frame: BoardFrame, (down, right): Cell) -> u128 {
        if frame == self.frame && (down, right) == (0, 0) {
            return self.bits();
        }
        let stride = u32::from(frame.stride);
        let across = i64::from(self.frame.left) + right - i64::from(frame.left);
        let moved = self.rows().filter_map(|(row, bits)| {
            let distance = u32::try_from(across.abs()).ok()?;
            let bits = if across < 0 { bits.checked_shr(distance) } else { bits.checked_shl(distance) }?;
            let row = u8::try_from(row + down - i64::from(frame.top)).ok()?;
            (bits & low_bits(stride)).checked_shl(u32::from(row) * stride)
        });
        moved.fold(0, |all, row| all | row)
    }

    /// This set in the first form that can hold it, as every [`Value`] must be.
    #[inline(always)]
    pub fn into_value(self) -> Value {
        if self.bits() == 0 {
            return Value::EMPTY_SET;
        }
        if self.frame == HOME {
            return Value::Cells(self.mask);
        }
        // A shift by nothing fits the frame to the cells.
        self.shift((0, 0)).unwrap_or_else(|| Value::set(ones(self.bits()).map(|bit| self.cell_at(bit).into())))
    }

    /// The set moved down and right, unless it is then too far from the origin to be held as bits.
    pub fn shift(self, (down, right): Cell) -> Option<Value> {
        if self.bits() == 0 {
            return Some(Value::EMPTY_SET);
        }
        let old = self.bounding_box();
        let frame =
            BoundingBox { top: old.top.checked_add(down)?, left: old.left.checked_add(right)?, ..old }.frame()?;
        let mask = Mask::new(self.moved_into(frame, (down, right)));
        Some(if frame == HOME { Value::Cells(mask) } else { Value::Board(Board { mask, frame }) })
    }

    /// The set moved to the origin, unless it is empty or cannot be held as bits there.
    pub fn trim(self) -> Option<Value> {
        if self.bits() == 0 {
            return None;
        }
        let bounds = self.bounding_box();
        self.shift((-bounds.top, -bounds.left))
    }

    /// Applies `operation` to the bits of both boards, for an operation whose result lies within `self`.
    pub fn combine_within(self, other: Board, operation: impl Fn(u128, u128) -> u128) -> Value {
        self.with_bits(operation(self.bits(), other.moved_into(self.frame, (0, 0)))).into_value()
    }

    /// Applies `operation` to the bits of both boards, if one frame can cover them.
    pub fn combine(self, other: Board, operation: impl Fn(u128, u128) -> u128) -> Option<Value> {
        let frame = if self.frame == other.frame || other.bits() == 0 {
            self.frame
        } else if self.bits() == 0 {
            other.frame
        } else {
            self.bounding_box().union(other.bounding_box()).frame()?
        };
        let bits = operation(self.moved_into(frame, (0, 0)), other.moved_into(frame, (0, 0)));
        Some(Board { mask: Mask::new(bits), frame }.into_value())
    }

    /// The component that holds the least cell, and the rest of the board; `None` for an empty one.
    #[inline(always)]
    pub fn split_first(self) -> Option<(Value, Board)> {
        let bits = self.bits();
        if bits == 0 {
            return None;
        }
        let component = bitboard::first_component(bits, self.stride());
        Some((self.with_bits(component).into_value(), self.with_bits(bits ^ component)))
    }

    /// The image that [`bitboard::canonical`] picks, if the cells fit 16 rows by 8 columns one way round or the other.
    #[inline(always)]
    pub fn canonical(self) -> Option<Value> {
        if self.bits() == 0 {
            return Some(Value::EMPTY_SET);
        }
        let bits = if self.frame == HOME { self.bits() } else { self.upright()? };
        Some(Value::Cells(Mask::new(bitboard::canonical(bits))))
    }

    /// The image that [`bitboard::canonical_upright`] picks.
    #[inline(always)]
    pub fn canonical_upright(self) -> Value {
        let frame = BoardFrame { top: 0, left: 0, ..self.frame };
        Board::new(bitboard::canonical_upright(self.bits(), self.stride()), frame).into_value()
    }

    /// The bits in the home frame, moved to the origin, and transposed if only that makes them fit.
    fn upright(self) -> Option<u128> {
        let BoundingBox { top, left, height, width } = self.bounding_box();
        if height <= 16 && width <= 8 {
            return Some(self.moved_into(HOME, (-top, -left)));
        }
        if height > 8 || width > 16 {
            return None;
        }
        // Each block of 8 columns becomes 8 rows, which is one word.
        let block = |skip: i64| u128::from(transpose(self.moved_into(HOME, (-top, -left - skip)) as u64));
        Some(block(0) | block(8) << 64)
    }
}
