//! Turns the states of one instance into keys, and keys back into states.
//!
//! A state is taken apart first: its tuples are opened, and its scalars come before its other values. That is also how
//! an option generator holds it in its first registers.

use std::sync::{Arc, Mutex, MutexGuard};

use crate::base::cache::Writer;
use crate::base::{Budget, Result, lock};
use crate::graph::squeeze::Alphabet;
use crate::graph::{Expectations, Interner, Key, KeyForm, KeyLayout, KeyScheme, Packing};
use crate::lang::ir::Program;
use crate::lang::value::pack::{Unpacker, pack, room_to_unpack};
use crate::lang::value::{BoardFrame, Mask, Type, Value, bitboard};

pub(crate) struct KeyCodec {
    /// For each scalar, whether it is a `nat`.
    pub naturals: Vec<bool>,
    /// The types of the other values.
    pub values: Vec<Type>,
    pub packing: Packing,
    /// Where the cells of its boards lie among their bits.
    pub board_frame: BoardFrame,
    /// For a state that is neither scalars alone, nor one list or set whose bits are its key as they are.
    layout: Option<Arc<KeyLayout>>,
    /// Numbers the states that are too long for a key. It only grows, so a key never changes its meaning.
    pub(super) interner: Arc<Mutex<Interner>>,
}

/// Adds a `value` to the `leaves`, or its fields if it is a tuple.
fn add_leaves<'a>(ty: &'a Type, value: Value, leaves: &mut Vec<(&'a Type, Value)>) {
    let Type::Tuple(fields) = ty else { return leaves.push((ty, value)) };
    for (ty, field) in fields.iter().zip(value.items()) {
        add_leaves(ty, field, leaves);
    }
}

impl KeyCodec {
    /// The codec of states like the `first`, which is given parameter by parameter with the declared types. `alphabet`
    /// gives the characters that its strings are likely to have, and `other_boards` are those that its rules know.
    pub fn new<'a>(
        first: impl Iterator<Item = (&'a Type, &'a Value)>,
        alphabet: impl FnOnce() -> Alphabet,
        other_boards: &[Value],
    ) -> KeyCodec {
        let mut leaves = Vec::new();
        for (ty, value) in first {
            add_leaves(ty, value.clone(), &mut leaves);
        }
        leaves.sort_by_key(|(ty, _)| !ty.is_scalar());
        let (scalars, others) = leaves.split_at(leaves.partition_point(|(ty, _)| ty.is_scalar()));
        let mut codec = KeyCodec {
            naturals: scalars.iter().map(|(ty, _)| **ty == Type::Nat).collect(),
            values: others.iter().map(|&(ty, _)| ty.clone()).collect(),
            packing: if others.is_empty() {
                Packing::of_scalars(&Vec::from_iter(scalars.iter().map(|(_, scalar)| scalar.int())))
            } else {
                Packing::NONE
            },
            board_frame: BoardFrame::default(),
            layout: None,
            interner: Arc::default(),
        };
        if others.is_empty() {
            return codec;
        }
        let has_text = codec.values.contains(&Type::Str);
        let alphabet = Arc::new(if has_text { alphabet() } else { Alphabet::new([]) });
        let leaves: Vec<(&Type, &Value)> = leaves.iter().map(|(ty, value)| (*ty, value)).collect();
        let is_board = |ty: &Type| ty.settled() == Type::board();
        let own_boards: Vec<&Value> = leaves.iter().filter(|(ty, _)| is_board(ty)).map(|&(_, board)| board).collect();
        let all_boards: Vec<&Value> = own_boards.iter().copied().chain(other_boards).collect();
        let layout_in = |frame: BoardFrame, boards: &[&Value]| {
            let cells = boards.iter().try_fold(0, |all, board| Some(all | frame.bits_of(board)?))?;
            let has_whole_board = frame.is_large_rectangle(cells);
            Some((
                frame,
                KeyLayout::fitting(
                    &leaves,
                    &Expectations { alphabet: alphabet.clone(), frame, cells, has_whole_board },
                )?,
            ))
        };
        // The default frame leaves room to grow, and has the quickest geometry.
        let fitted = [&all_boards, &own_boards].into_iter().find_map(|boards| {
            layout_in(BoardFrame::default(), boards).or_else(|| layout_in(BoardFrame::around(boards)?, boards))
        });
        match fitted {
            Some((frame, layout)) => {
                codec.board_frame = frame;
                let needs_layout = has_text || leaves.len() > 1 || frame != BoardFrame::default();
                codec.layout = needs_layout.then(|| Arc::new(layout));
            }
            // The boards are too large for a key, but may still be unboxed.
            None if all_boards.iter().any(|board| BoardFrame::default().bits_of(board).is_none()) => {
                codec.board_frame = BoardFrame::around(&all_boards).unwrap_or_default();
            }
            None => {}
        }
        codec
    }

    /// How its keys are made, as far as they are the states themselves.
    pub fn scheme(&self) -> KeyScheme {
        match self.layout.clone().or_else(|| self.packing.as_layout().map(Arc::new)) {
            Some(layout) => KeyScheme::Fields(layout),
            None if self.naturals.is_empty() && self.values.len() == 1 && self.board_frame == BoardFrame::default() => {
                KeyScheme::OneValue
            }
            None => KeyScheme::Unknown,
        }
    }

    /// Writes all that decides which key a state of its types has.
    pub(super) fn describe(&self, out: &mut Writer) {
        let BoardFrame { top, left, stride } = self.board_frame;
        out.signed(top.into()).signed(left.into()).number(stride.into()).flag(self.layout.is_some());
        self.layout.iter().for_each(|layout| layout.describe(out));
    }

    fn interner(&self) -> MutexGuard<'_, Interner> {
        lock(&self.interner)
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

    /// The key of a state, if that is the state itself. Such a state has no negative `nat`.
    #[inline(always)]
    pub fn direct_key(&self, ints: &[i64], values: &[&Value]) -> Option<Key> {
        match (&self.layout, ints, values) {
            (Some(layout), ..) => layout.key(ints, values),
            (None, [], [only]) => Key::of_value(only),
            (None, ..) => self.packing.key(ints),
        }
    }

    pub fn key(&self, ints: &[i64], values: &[&Value], scratch: &mut Vec<u8>, budget: &Budget) -> Result<Key> {
        match self.direct_key(ints, values) {
            Some(key) => Ok(key),
            None => self.packed_key(ints, values, scratch, budget),
        }
    }

    /// The key of a state that has no [direct](KeyCodec::direct_key) one.
    pub fn packed_key(&self, ints: &[i64], values: &[&Value], scratch: &mut Vec<u8>, budget: &Budget) -> Result<Key> {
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
        if let (Some(layout), Some(bits)) = (&self.layout, key.as_bits()) {
            layout.unpack(bits, ints, values);
            return Ok(());
        }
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
        if let (Some(layout), Some(bits)) = (&self.layout, key.as_bits()) {
            return layout.size(bits);
        }
        match (key.contents(), self.values.first()) {
            (KeyForm::Packed(bytes), _) => bytes,
            (KeyForm::Direct(bits), Some(Type::Set(item))) if !item.is_scalar() => {
                bitboard::weight(bits, BoardFrame::default().stride.into())
            }
            (KeyForm::Direct(_), Some(Type::List(_))) => {
                key.as_short().items().iter().map(|&item| usize::from(item)).sum()
            }
            (KeyForm::Direct(bits), _) => bits.count_ones() as usize,
        }
    }
}
