//! The types whose small values fit a few machine words. Machine code keeps those in integer registers, the *shadows*
//! of their value register.
//!
//! ```text
//! word    0               1                2
//! Bits    items 0..64     items 64..128                       Cells likewise, at bit 8 * row + column
//! Short   items 0..8      items 8..16      items 16..23, and the length in the top byte
//! ```

use std::collections::HashMap;

use super::code::{Code, Reg};
use crate::lang::value::{Mask, Short, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Bits,
    Cells,
    Short,
}

impl Form {
    fn of(ty: &Type) -> Option<Form> {
        let is_pair = |ty: &Type| matches!(ty, Type::Tuple(two) if two.len() == 2 && two.iter().all(Type::is_scalar));
        match ty {
            Type::List(item) if item.is_scalar() => Some(Form::Short),
            Type::Set(item) if item.is_scalar() => Some(Form::Bits),
            Type::Set(item) if is_pair(item) => Some(Form::Cells),
            _ => None,
        }
    }

    pub fn words(self) -> u32 {
        if self == Form::Short { 3 } else { 2 }
    }

    /// Writes `value` to the start of `shadow`, and says whether it has this form.
    #[inline(always)]
    pub fn pack(self, value: &Value, shadow: &mut [i64]) -> bool {
        let mut write = |words: &[u64]| shadow.iter_mut().zip(words).for_each(|(slot, &word)| *slot = word as i64);
        match (self, value) {
            (Form::Short, Value::Short(short)) => write(&short.words()),
            (Form::Bits, Value::Bits(mask)) | (Form::Cells, Value::Cells(mask)) => write(&mask.words()),
            (Form::Cells, Value::Bits(mask)) if mask.get() == 0 => write(&[0, 0]),
            // A register that has never been written.
            (_, Value::Int(_)) => write(&[0; 3][..self.words() as usize]),
            _ => return false,
        }
        true
    }

    #[inline(always)]
    pub fn unpack(self, shadow: &[i64]) -> Value {
        let mask = Mask::new(u128::from(shadow[0] as u64) | u128::from(shadow[1] as u64) << 64);
        match self {
            Form::Short => Value::Short(Short::from_words([0, 1, 2].map(|word| shadow[word] as u64))),
            Form::Cells if mask.get() != 0 => Value::Cells(mask),
            Form::Bits | Form::Cells => Value::Bits(mask),
        }
    }
}

impl Code {
    /// Gives shadows to those value registers whose `types` have a form.
    pub(super) fn add_shadows(&mut self, types: &HashMap<Reg, Type>) {
        for register in 0..self.values.len() as Reg {
            let form = types.get(&register).and_then(Form::of);
            self.shadows.push(form.map(|form| (form, self.ints.len() as Reg)));
            self.ints.extend((0..form.map_or(0, Form::words)).map(|_| 0));
        }
    }
}
