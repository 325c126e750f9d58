//! Turns the states of one instance into keys, and keys back into states.
//!
//! A state is taken apart first: its tuples are opened, and its scalars come before its other values. That is also how
//! an option generator holds it in its first registers.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::base::{Budget, Result};
use crate::graph::{Interner, Key, KeyForm, Packing};
use crate::lang::ir::Program;
use crate::lang::value::pack::{Unpacker, pack, room_to_unpack};
use crate::lang::value::{Mask, Type, Value, bitboard};

pub(crate) struct KeyCodec {
    /// For each scalar, whether it is a `nat`.
    pub naturals: Vec<bool>,
    /// The types of the other values.
    pub values: Vec<Type>,
    pub packing: Packing,
    /// Numbers the states that are too long for a key. It only grows, so a key never changes its meaning.
    interner: Mutex<Interner>,
}

impl KeyCodec {
    /// The codec of states whose parameters have these `types`.
    pub fn new<'a>(types: impl IntoIterator<Item = &'a Type>) -> KeyCodec {
        let mut codec =
            KeyCodec { naturals: vec![], values: vec![], packing: Packing::NONE, interner: Mutex::default() };
        for ty in types {
            codec.add(ty);
        }
        if codec.values.is_empty() {
            codec.packing = Packing::of_scalars(codec.naturals.len());
        }
        codec
    }

    fn add(&mut self, ty: &Type) {
        if let Type::Tuple(fields) = ty {
            fields.iter().for_each(|field| self.add(field));
        } else if ty.is_scalar() {
            self.naturals.push(*ty == Type::Nat);
        } else {
            self.values.push(ty.clone());
        }
    }

    fn interner(&self) -> MutexGuard<'_, Interner> {
        self.interner.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn bytes_held(&self) -> usize {
        self.interner().bytes_held()
    }

    /// Whether the states have no place in a grid.
    pub fn is_hashed(&self) -> bool {
        self.packing.dimensions() == 0
    }

    /// Whether none of the scalars `ints` is a negative `nat`.
    #[inline]
    pub fn is_legal(&self, ints: &[i64]) -> bool {
        ints.iter().zip(&self.naturals).all(|(&int, &is_natural)| int >= 0 || !is_natural)
    }

    /// The key of a state, if that is the state itself. Such a state has no negative number.
    #[inline(always)]
    pub fn direct_key(&self, ints: &[i64], values: &[&Value]) -> Option<Key> {
        if let ([], [only]) = (ints, values) { Key::of_value(only) } else { self.packing.key(ints) }
    }

    pub fn key(&self, ints: &[i64], values: &[&Value], scratch: &mut Vec<u8>, budget: &Budget) -> Result<Key> {
        if let Some(key) = self.direct_key(ints, values) {
            return Ok(key);
        }
        scratch.clear();
        for &int in ints {
            pack(&Value::Int(int), &Type::Int, scratch, budget)?;
        }
        for (value, ty) in values.iter().zip(&self.values) {
            pack(value, ty, scratch, budget)?;
        }
        budget.tick(scratch.len() / 8)?;
        room_to_unpack(scratch, budget)?;
        Key::of_bytes(scratch, |bytes| self.interner().intern(bytes, budget))
    }

    /// Writes the state of `key` to the start of `ints` and of `values`.
    #[inline(always)]
    pub fn state(&self, key: Key, ints: &mut [i64], values: &mut [Value], program: &Program) -> Result<()> {
        match (key.as_bits(), self.values.first()) {
            (None, _) => return self.unpack(key, ints, values, program),
            (Some(_), None) => {
                self.packing.unpack(key, ints);
            }
            (Some(bits), Some(Type::Set(item))) if item.is_scalar() || bits == 0 => {
                values[0] = Value::Bits(Mask::new(bits))
            }
            (Some(bits), Some(Type::Set(_))) => values[0] = Value::Cells(Mask::new(bits)),
            // A list is the only other value that is ever its own key.
            (Some(_), Some(_)) => values[0] = Value::Short(key.as_short()),
        }
        Ok(())
    }

    #[inline(never)]
    fn unpack(&self, key: Key, ints: &mut [i64], values: &mut [Value], program: &Program) -> Result<()> {
        let read = |bytes: &[u8]| {
            let mut unpacker = Unpacker { bytes, games: &|id| program.signature(id).clone() };
            for int in &mut ints[..self.naturals.len()] {
                *int = unpacker.value(&Type::Int)?.int();
            }
            for (value, ty) in values.iter_mut().zip(&self.values) {
                *value = unpacker.value(ty)?;
            }
            Ok(())
        };
        key.with_bytes(|| self.interner(), read)
    }

    /// A rough measure of how much play there is in a state.
    #[inline]
    pub fn size(&self, key: Key) -> usize {
        match (key.contents(), self.values.first()) {
            (KeyForm::Packed(bytes), _) => bytes,
            (KeyForm::Direct(bits), Some(Type::Set(item))) if !item.is_scalar() => bitboard::weight(bits),
            (KeyForm::Direct(_), Some(Type::List(_))) => {
                key.as_short().items().iter().map(|&item| usize::from(item)).sum()
            }
            (KeyForm::Direct(bits), _) => bits.count_ones() as usize,
        }
    }
}
