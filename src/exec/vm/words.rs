//! How small sets, short lists and short strings are unboxed: laid out in a few machine words, which machine code keeps
//! in integer registers in place of the [`Value`].
//!
//! ```text
//! layout  word 0          word 1           word 2
//! Bits    items 0..64     items 64..128
//! Cells   rows 0..8       rows 8..16                          a cell is at bit 8 * row + column
//! Short   items 0..8      items 8..16      items 16..23, and the length in the top byte
//! Text    as Short, for a string of ASCII
//! ```

use super::index::IntReg;
use crate::lang::value::{Mask, Short, Type, Value};

/// Each layout but `Text` is named for the variant of [`Value`] that it unboxes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WordLayout {
    Bits,
    Cells,
    Short,
    Text,
}

impl WordLayout {
    /// The layout that the small values of type `ty` have, if any.
    pub fn of(ty: &Type) -> Option<WordLayout> {
        let is_pair = |ty: &Type| matches!(ty, Type::Tuple(two) if two.len() == 2 && two.iter().all(Type::is_scalar));
        match ty {
            Type::List(item) if item.is_scalar() => Some(WordLayout::Short),
            Type::Set(item) if item.is_scalar() => Some(WordLayout::Bits),
            Type::Set(item) if is_pair(item) => Some(WordLayout::Cells),
            Type::Str => Some(WordLayout::Text),
            Type::Int
            | Type::Nat
            | Type::Bool
            | Type::Tuple(_)
            | Type::List(_)
            | Type::Set(_)
            | Type::Graph
            | Type::Position
            | Type::State(_)
            | Type::Hole => None,
        }
    }

    pub fn word_count(self) -> usize {
        match self {
            WordLayout::Bits | WordLayout::Cells => 2,
            WordLayout::Short | WordLayout::Text => 3,
        }
    }

    /// Whether its words are items and a length, and not a mask.
    pub fn is_sequence(self) -> bool {
        matches!(self, WordLayout::Short | WordLayout::Text)
    }
}

/// The neighbouring integer registers that are set aside for one value register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Words {
    pub layout: WordLayout,
    pub first: IntReg,
}

impl Words {
    pub fn registers(self) -> impl Iterator<Item = IntReg> {
        (self.first.index()..).take(self.layout.word_count()).map(IntReg::new)
    }

    /// Writes `value` to these registers of the bank `ints`. Returns false, and writes nothing, if the value does not
    /// have their layout.
    #[inline(always)]
    pub fn unbox(self, value: &Value, ints: &mut [i64]) -> bool {
        let slots = &mut ints[self.first.index()..];
        let mut write = |words: &[u64]| {
            for (slot, &word) in slots.iter_mut().zip(words) {
                *slot = word as i64;
            }
        };
        match value {
            Value::Short(short) if self.layout == WordLayout::Short => write(&short.words()),
            Value::Str(text) if self.layout == WordLayout::Text => match Short::of_text(text) {
                Some(short) => write(&short.words()),
                None => return false,
            },
            Value::Bits(mask) if self.layout == WordLayout::Bits => write(&mask.words()),
            Value::Cells(mask) if self.layout == WordLayout::Cells => write(&mask.words()),
            // Every empty set is a `Bits`, also one of cells.
            Value::Bits(mask) if self.layout == WordLayout::Cells && mask.get() == 0 => write(&[0, 0]),
            // A register for a collection holds an `Int` only until it is first written.
            Value::Int(_) => write(&[0; 3][..self.layout.word_count()]),
            Value::Pair(..)
            | Value::Range(_)
            | Value::Short(_)
            | Value::Bits(_)
            | Value::Cells(_)
            | Value::Board(_)
            | Value::Str(_)
            | Value::Tuple(_)
            | Value::List(_)
            | Value::Set(_)
            | Value::Graph(_)
            | Value::Position(_) => return false,
        }
        true
    }

    /// The value that these registers of the bank `ints` hold.
    #[inline(always)]
    pub fn boxed(self, ints: &[i64]) -> Value {
        let words = &ints[self.first.index()..];
        let mask = Mask::new(u128::from(words[0] as u64) | u128::from(words[1] as u64) << 64);
        let short = || Short::from_words([0, 1, 2].map(|index| words[index] as u64));
        match self.layout {
            WordLayout::Short => Value::Short(short()),
            WordLayout::Text => Value::str(short().text()),
            WordLayout::Cells if mask.get() != 0 => Value::Cells(mask),
            WordLayout::Bits | WordLayout::Cells => Value::Bits(mask),
        }
    }
}
