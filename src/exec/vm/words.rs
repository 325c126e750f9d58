//! How scalars, small sets, short lists and short strings are unboxed: laid out in a few machine words. Machine code
//! keeps those in integer registers in place of the [`Value`], and a cache keeps them in its entries.
//!
//! ```text
//! layout  word 0          word 1           word 2
//! Scalar  the integer
//! Bits    items 0..64     items 64..128
//! Cells   bits 0..64      bits 64..128                        in the frame that the code has for all its boards
//! Short   items 0..8      items 8..16      items 16..23, and the length in the top byte
//! Text    as Short, for a string of ASCII
//! ```

#[cfg(jit)]
use super::index::IntReg;
use crate::lang::value::{BoardFrame, Mask, Short, Type, Value};

/// The most words that a layout has.
pub(crate) const MOST_WORDS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WordLayout {
    Scalar,
    Bits,
    Cells(BoardFrame),
    Short,
    Text,
}

impl WordLayout {
    /// The layout that the small values of type `ty` have, if any, where boards lie in this `frame`.
    pub fn of(ty: &Type, frame: BoardFrame) -> Option<WordLayout> {
        match ty {
            Type::Int | Type::Nat | Type::Bool | Type::State(_) => Some(WordLayout::Scalar),
            Type::List(item) if item.is_scalar() => Some(WordLayout::Short),
            Type::Set(item) if item.is_scalar() => Some(WordLayout::Bits),
            Type::Set(item) if item.is_scalar_pair() => Some(WordLayout::Cells(frame)),
            Type::Str => Some(WordLayout::Text),
            Type::Tuple(_)
            | Type::List(_)
            | Type::Set(_)
            | Type::Map(_)
            | Type::Graph
            | Type::Position
            | Type::Form
            | Type::Hole => None,
        }
    }

    pub fn word_count(self) -> usize {
        match self {
            WordLayout::Scalar => 1,
            WordLayout::Bits | WordLayout::Cells(_) => 2,
            WordLayout::Short | WordLayout::Text => MOST_WORDS,
        }
    }

    /// Whether its words are items and a length.
    #[cfg(jit)]
    pub fn is_sequence(self) -> bool {
        matches!(self, WordLayout::Short | WordLayout::Text)
    }

    /// Whether its words have a bit for each item.
    #[cfg(jit)]
    pub fn is_mask(self) -> bool {
        matches!(self, WordLayout::Bits | WordLayout::Cells(_))
    }

    /// Writes `value` to the first of the `slots`. Returns false, and writes nothing, if it does not have this layout.
    #[inline(always)]
    pub fn unbox(self, value: &Value, slots: &mut [i64]) -> bool {
        let mut write = |words: &[u64]| {
            for (slot, &word) in slots.iter_mut().zip(words) {
                *slot = word as i64;
            }
        };
        // A register for a collection holds an `Int` only until it is first written.
        if let &Value::Int(scalar) = value {
            let first = if self == WordLayout::Scalar { scalar as u64 } else { 0 };
            write(&[first, 0, 0][..self.word_count()]);
            return true;
        }
        let written = match self {
            WordLayout::Scalar => None,
            WordLayout::Bits => {
                let mask = if let Value::Bits(mask) = value { Some(mask) } else { None };
                mask.map(|mask| write(&mask.words()))
            }
            WordLayout::Cells(frame) => frame.bits_of(value).map(|bits| write(&Mask::new(bits).words())),
            WordLayout::Short => value.as_short().map(|short| write(&short.words())),
            WordLayout::Text => {
                let text = if let Value::Str(text) = value { Short::of_text(text) } else { None };
                text.map(|short| write(&short.words()))
            }
        };
        written.is_some()
    }

    /// The value that the first of the `words` stand for.
    #[inline(always)]
    pub fn boxed(self, words: &[i64]) -> Value {
        let bits = || u128::from(words[0] as u64) | u128::from(words[1] as u64) << 64;
        let short = || Short::from_words([0, 1, 2].map(|index| words[index] as u64));
        match self {
            WordLayout::Scalar => Value::Int(words[0]),
            WordLayout::Bits => Value::Bits(Mask::new(bits())),
            WordLayout::Cells(frame) => frame.board(bits()),
            WordLayout::Short => Value::Short(short()),
            WordLayout::Text => Value::str(short().text()),
        }
    }
}

/// The neighbouring integer registers that are set aside for one value register.
#[cfg(jit)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Words {
    pub layout: WordLayout,
    pub first: IntReg,
}

#[cfg(jit)]
impl Words {
    pub fn registers(self) -> impl Iterator<Item = IntReg> {
        (self.first.index()..).take(self.layout.word_count()).map(IntReg::new)
    }

    /// As [`WordLayout::unbox`], into these registers of the bank `ints`.
    #[inline(always)]
    pub fn unbox(self, value: &Value, ints: &mut [i64]) -> bool {
        self.layout.unbox(value, &mut ints[self.first.index()..])
    }

    /// The value that these registers of the bank `ints` hold.
    #[inline(always)]
    pub fn boxed(self, ints: &[i64]) -> Value {
        self.layout.boxed(&ints[self.first.index()..])
    }
}
