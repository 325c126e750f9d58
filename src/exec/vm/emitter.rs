//! How the interpreter emits options: into the frame's batch if it has one, and otherwise straight to the host.

use super::host::Host;
use crate::base::{Diagnostic, Result};
use crate::graph::{Batch, Demand, Key, Summand};
use crate::lang::ir::Emit;
use crate::lang::value::{Position, Value};
use crate::theory::Nimber;

/// The error of an option generator that meets an illegal position where none may be. A generator has no labels or
/// bindings to show, so the rules then replay the moves to find a better message.
#[cold]
pub(crate) fn illegal_move() -> Diagnostic {
    Diagnostic::runtime("a move or a hint reaches an illegal position")
}

/// A frame's batch, if it has one, and the host that takes the options in the end.
pub(super) struct Emitter<'a, H> {
    batch: Option<&'a mut Batch>,
    host: &'a mut H,
}

impl<'a, H: Host> Emitter<'a, H> {
    #[inline(always)]
    pub fn new(batch: &'a mut Option<Box<Batch>>, host: &'a mut H) -> Emitter<'a, H> {
        Emitter { batch: batch.as_deref_mut(), host }
    }

    /// Emits one summand, and hands over the batch if that fills it.
    #[inline(always)]
    pub fn push(&mut self, summand: Summand) -> Demand {
        let Some(batch) = &mut self.batch else { return self.host.emit_summand(summand) };
        if batch.push(summand) { self.host.emit_batch(batch.take()) } else { Demand::More }
    }

    /// Emits the state made of `ints` and `values`, unless it is illegal. It ends its option if it `is_last`.
    #[inline(always)]
    pub fn state(&mut self, ints: &[i64], values: &[&Value], is_last: bool) -> Result<Demand> {
        let direct = if let ([], [only]) = (ints, values) { Key::of_value(only) } else { None };
        let key = if direct.is_some() { direct } else { self.host.key(ints, values)? };
        let Some(key) = key else { return Ok(Demand::More) };
        Ok(self.push(Summand::state(key, is_last)))
    }

    /// Carries out any `emit`. The frequent ones have instructions of their own too.
    #[inline(never)]
    pub fn emit(&mut self, emit: Emit, ints: &[i64], values: &[&Value]) -> Result<Demand> {
        match emit {
            Emit::Move if self.batch.is_none() && self.marks_known(ints) => Ok(Demand::More),
            Emit::Move | Emit::Part => self.state(ints, values, emit == Emit::Move),
            Emit::Split => {
                let (left_ints, right_ints) = ints.split_at(ints.len() / 2);
                let (left_values, right_values) = values.split_at(values.len() / 2);
                let left = self.host.key(left_ints, left_values)?.ok_or_else(illegal_move)?;
                self.push(Summand::state(left, false));
                let right = self.host.key(right_ints, right_values)?.ok_or_else(illegal_move)?;
                Ok(self.push(Summand::state(right, true)))
            }
            Emit::Star => Ok(self.push(Summand::heap(ints[0] as Nimber))),
            Emit::End => Ok(self.push(Summand::END)),
            Emit::IllegalMove => Err(illegal_move()),
            Emit::Trust => self.position(emit, &Position::default()),
            Emit::Target | Emit::Hinted(..) => self.position(emit, values[0].position()),
        }
    }

    /// [`mark_known`] for the states of three and four scalars, which have no instruction.
    fn marks_known(&mut self, state: &[i64]) -> bool {
        match *state {
            [a, b, c] => mark_known([[a, b, c]], self.host),
            [a, b, c, d] => mark_known([[a, b, c, d]], self.host),
            _ => false,
        }
    }

    /// A position goes straight to the host, so the summands before it must be there first.
    fn position(&mut self, emit: Emit, position: &Position) -> Result<Demand> {
        if let Some(batch) = &mut self.batch
            && self.host.emit_batch(batch.take()) == Demand::Enough
        {
            return Ok(Demand::Enough);
        }
        self.host.emit_position(emit, position)
    }
}

/// Marks, in the host's dense view, the value of the option that is the sum of the states at `points`. Returns false if
/// the view cannot do that.
#[inline(always)]
pub(super) fn mark_known<const N: usize, const PARTS: usize>(points: [[i64; N]; PARTS], host: &mut impl Host) -> bool {
    let Some(mut view) = host.dense_view() else { return false };
    let mut nim_sum = 0;
    for point in points {
        let Some(value) = view.value(point) else { return false };
        nim_sum ^= value;
    }
    view.mark(nim_sum)
}

/// Carries out [`Emit::Move`] on a state of scalars that the dense view does not have. It is kept out of line so that
/// the interpreter's loop stays small.
#[inline(never)]
pub(super) fn emit_scalars<const N: usize>(state: [i64; N], host: &mut impl Host) -> Result<Demand> {
    Ok(host.key(&state, &[])?.map_or(Demand::More, |key| host.emit_summand(Summand::state(key, true))))
}
