//! Sets of cells as 128 bits in a frame, and their geometry by bit operations.
//!
//! ```text
//! frame: top 2, left 5, stride 3        bit 0 1 2      (2,5) (2,6) (2,7)
//!                                       bit 3 4 5      (3,5) (3,6) (3,7)
//! ```
//! Bits ascend as cells do, so walking the bits walks the set in order.

use super::bitboard::{self, flood, transpose};
use super::{Mask, Value};

use crate::base::ones;

/// (row, column)
pub(crate) type Cell = (i64, i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
struct Frame {
    top: i16,
    left: i16,
    stride: u8,
}

/// The frame of [`Value::Cells`].
const HOME: Frame = Frame { top: 0, left: 0, stride: 8 };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub(crate) struct Board {
    mask: Mask,
    frame: Frame,
}

/// The least rectangle around some cells.
#[derive(Clone, Copy)]
struct Bounds {
    top: i64,
    left: i64,
    height: i64,
    width: i64,
}

impl Bounds {
    /// The frame in which cells with these bounds are kept, if there is one.
    fn frame(self) -> Option<Frame> {
        let Bounds { top, left, height, width } = self;
        let (short_top, short_left) = (i16::try_from(top).ok()?, i16::try_from(left).ok()?);
        if top >= 0 && left >= 0 && height <= 16 - top && width <= 8 - left {
            return Some(HOME);
        }
        (height.checked_mul(width)? <= 128).then_some(Frame { top: short_top, left: short_left, stride: width as u8 })
    }
}

fn low_bits(count: u32) -> u128 {
    u128::MAX >> (128 - count)
}

impl Board {
    /// The set of cells `value`, if it is held as bits.
    #[inline(always)]
    pub fn of(value: &Value) -> Option<Board> {
        match value {
            Value::Bits(mask) if mask.get() == 0 => Some(Board { mask: *mask, frame: HOME }),
            Value::Cells(mask) => Some(Board { mask: *mask, frame: HOME }),
            Value::Board(board) => Some(*board),
            _ => None,
        }
    }

    /// The ascending `items` as a board, if they are cells and lie close enough together.
    pub(super) fn around(items: &[Value]) -> Option<Board> {
        let (&Value::Pair(top, _), &Value::Pair(bottom, _)) =
            (items.first()?, items.get(..items.len().min(128))?.last()?)
        else {
            return None;
        };
        let columns = items.iter().take(129).map(|item| item.cell().1);
        let (left, right) = (columns.clone().min()?, columns.max()?);
        let (height, width) = (bottom.checked_sub(top)?.checked_add(1)?, right.checked_sub(left)?.checked_add(1)?);
        let frame = Bounds { top, left, height, width }.frame().filter(|_| items.len() <= 128)?;
        let empty = Board { mask: Mask::new(0), frame };
        Some(empty.with(items.iter().filter_map(|item| empty.bit_of(item.cell())).fold(0, |all, bit| all | 1 << bit)))
    }

    #[inline]
    pub fn bits(&self) -> u128 {
        self.mask.get()
    }

    #[inline]
    fn with(self, bits: u128) -> Board {
        Board { mask: Mask::new(bits), ..self }
    }

    fn stride(&self) -> u32 {
        self.frame.stride.into()
    }

    pub fn cell_at(&self, bit: u32) -> Cell {
        let (row, column) = (bit / self.stride(), bit % self.stride());
        (i64::from(self.frame.top) + i64::from(row), i64::from(self.frame.left) + i64::from(column))
    }

    fn bit_of(&self, (row, column): Cell) -> Option<u32> {
        let row = u8::try_from(row.checked_sub(self.frame.top.into())?).ok()?;
        let column =
            u8::try_from(column.checked_sub(self.frame.left.into())?).ok().filter(|&c| c < self.frame.stride)?;
        Some(u32::from(row) * self.stride() + u32::from(column)).filter(|&bit| bit < 128)
    }

    /// The set with one more `cell`, if that is still held as bits.
    #[inline]
    pub fn and(self, cell: Cell) -> Option<Value> {
        match self.bit_of(cell) {
            Some(bit) if self.frame != HOME && (bit / self.stride() + 1) * self.stride() <= 128 => {
                Some(Value::Board(self.with(self.bits() | 1 << bit)))
            }
            _ => {
                let frame = Frame { top: cell.0.try_into().ok()?, left: cell.1.try_into().ok()?, stride: 1 };
                self.across(Board { mask: Mask::new(1), frame }, |own, new| own | new)
            }
        }
    }

    /// Its frame, for [`Board::framed`].
    pub(super) fn frame(&self) -> [i64; 3] {
        [self.frame.top.into(), self.frame.left.into(), self.frame.stride.into()]
    }

    pub(super) fn framed([top, left, stride]: [i64; 3], bits: u128) -> Board {
        Board { mask: Mask::new(bits), frame: Frame { top: top as i16, left: left as i16, stride: stride as u8 } }
    }

    pub fn contains(&self, cell: Cell) -> bool {
        self.bit_of(cell).is_some_and(|bit| self.bits() >> bit & 1 == 1)
    }

    /// Each row's number and bits, up to the last that has a cell.
    fn rows(self) -> impl Iterator<Item = (i64, u128)> {
        let rests = std::iter::successors(Some(self.bits()), move |rest| rest.checked_shr(self.stride()));
        (self.frame.top.into()..)
            .zip(rests.take_while(|&rest| rest != 0).map(move |rest| rest & low_bits(self.stride())))
    }

    /// The board must not be empty.
    fn bounds(self) -> Bounds {
        let columns = self.rows().fold(0, |all, (_, row)| all | row);
        let (top, bottom) = (self.cell_at(self.bits().trailing_zeros()).0, self.cell_at(self.bits().ilog2()).0);
        let (first, last) = (i64::from(columns.trailing_zeros()), i64::from(columns.ilog2()));
        Bounds { top, left: i64::from(self.frame.left) + first, height: bottom - top + 1, width: last - first + 1 }
    }

    /// The bits, in `frame`, of the cells that it covers once they are moved by `(down, right)`.
    fn moved_into(self, frame: Frame, (down, right): Cell) -> u128 {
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

    /// The set in its one proper form.
    #[inline(always)]
    pub fn into_value(self) -> Value {
        match self.bits() {
            0 => Value::EMPTY_SET,
            _ if self.frame == HOME => Value::Cells(self.mask),
            _ => self.shift((0, 0)).unwrap_or_else(|| Value::set(ones(self.bits()).map(|b| self.cell_at(b).into()))),
        }
    }

    /// `None` if the result is too far from the origin to be held as bits.
    pub fn shift(self, (down, right): Cell) -> Option<Value> {
        if self.bits() == 0 {
            return Some(Value::EMPTY_SET);
        }
        let old = self.bounds();
        let frame = Bounds { top: old.top.checked_add(down)?, left: old.left.checked_add(right)?, ..old }.frame()?;
        let mask = Mask::new(self.moved_into(frame, (down, right)));
        Some(if frame == HOME { Value::Cells(mask) } else { Value::Board(Board { mask, frame }) })
    }

    pub fn trim(self) -> Option<Value> {
        let bounds = (self.bits() != 0).then(|| self.bounds())?;
        self.shift((-bounds.top, -bounds.left))
    }

    /// Applies `operation` to the bits of both, for an operation whose result lies within `self`.
    pub fn within(self, other: Board, operation: impl Fn(u128, u128) -> u128) -> Value {
        self.with(operation(self.bits(), other.moved_into(self.frame, (0, 0)))).into_value()
    }

    /// Applies `operation` to the bits of both, if one frame covers them.
    pub fn across(self, other: Board, operation: impl Fn(u128, u128) -> u128) -> Option<Value> {
        let frame = if self.frame == other.frame || other.bits() == 0 {
            self.frame
        } else if self.bits() == 0 {
            other.frame
        } else {
            let (a, b) = (self.bounds(), other.bounds());
            let (top, left) = (a.top.min(b.top), a.left.min(b.left));
            let (bottom, right) = ((a.top + a.height).max(b.top + b.height), (a.left + a.width).max(b.left + b.width));
            Bounds { top, left, height: bottom - top, width: right - left }.frame()?
        };
        let bits = operation(self.moved_into(frame, (0, 0)), other.moved_into(frame, (0, 0)));
        Some(Board { mask: Mask::new(bits), frame }.into_value())
    }

    /// The component that holds the least cell, and the rest of the board; `None` for an empty one.
    #[inline(always)]
    pub fn split_first(self) -> Option<(Value, Board)> {
        let bits = Some(self.bits()).filter(|&bits| bits != 0)?;
        let part = if self.stride() == 8 {
            bitboard::first_component(bits)
        } else {
            flood(bits, self.stride(), (0..128).step_by(self.stride() as usize).fold(0, |all, bit| all | 1 << bit))
        };
        Some((self.with(part).into_value(), self.with(bits ^ part)))
    }

    /// One of the eight trimmed images, if they fit 8 columns by 16 rows.
    #[inline(always)]
    pub fn canonical(self) -> Option<Value> {
        if self.bits() == 0 {
            return Some(Value::EMPTY_SET);
        }
        let bits = if self.frame == HOME { self.bits() } else { self.upright()? };
        Some(Value::Cells(Mask::new(bitboard::canonical(bits))))
    }

    /// The bits in the home frame, trimmed and turned if that makes them fit.
    fn upright(self) -> Option<u128> {
        let Bounds { top, left, height, width } = self.bounds();
        if height <= 16 && width <= 8 {
            return Some(self.moved_into(HOME, (-top, -left)));
        }
        let half = |skip: i64| u128::from(transpose(self.moved_into(HOME, (-top, -left - skip)) as u64));
        (height <= 8 && width <= 16).then(|| half(0) | half(8) << 64)
    }
}
