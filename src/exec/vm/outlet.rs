//! How the interpreter emits options: into the frame's batch if it has one, and otherwise straight to the host.

use super::host::Host;
use crate::base::{Diagnostic, Result};
use crate::graph::{Batch, Demand, Key, Summand};
use crate::lang::ir::Emit;
use crate::lang::value::{Position, Value};
use crate::theory::Nimber;

/// The error of an option generator that meets an illegal position where none may be. It knows no more than that, so
/// the moves are then listed to find better words.
#[cold]
pub(crate) fn illegal_move() -> Diagnostic {
    Diagnostic::runtime("a move or a hint reaches an illegal position")
}

pub(super) struct Outlet<'a, H> {
    batch: Option<&'a mut Batch>,
    host: &'a mut H,
}

impl<'a, H: Host> Outlet<'a, H> {
    #[inline(always)]
    pub fn new(batch: &'a mut Option<Box<Batch>>, host: &'a mut H) -> Outlet<'a, H> {
        Outlet { batch: batch.as_deref_mut(), host }
    }

    #[inline(always)]
    pub fn push(&mut self, summand: Summand) -> Demand {
        let Some(batch) = &mut self.batch else {
            self.host.emit_summand(summand);
            return Demand::More;
        };
        if batch.push(summand) { self.host.emit_batch(batch.take()) } else { Demand::More }
    }

    /// Emits a state, unless it is illegal.
    #[inline(always)]
    pub fn state(&mut self, ints: &[i64], values: &[&Value], is_last: bool) -> Result<Demand> {
        let direct = if let ([], [only]) = (ints, values) { Key::of_value(only) } else { None };
        let key = if direct.is_some() { direct } else { self.host.key(ints, values)? };
        Ok(key.map_or(Demand::More, |key| self.push(Summand::state(key, is_last))))
    }

    /// Carries out any `emit`. The frequent ones have instructions of their own too.
    #[inline(never)]
    pub fn emit(&mut self, emit: Emit, ints: &[i64], values: &[&Value]) -> Result<()> {
        match emit {
            Emit::Move | Emit::Part => {
                self.state(ints, values, emit == Emit::Move)?;
            }
            Emit::Split => {
                let (left_ints, right_ints) = ints.split_at(ints.len() / 2);
                let (left_values, right_values) = values.split_at(values.len() / 2);
                let left = self.host.key(left_ints, left_values)?.ok_or_else(illegal_move)?;
                self.push(Summand::state(left, false));
                let right = self.host.key(right_ints, right_values)?.ok_or_else(illegal_move)?;
                self.push(Summand::state(right, true));
            }
            Emit::Star => {
                self.push(Summand::heap(ints[0] as Nimber));
            }
            Emit::End => {
                self.push(Summand::END);
            }
            Emit::IllegalMove => return Err(illegal_move()),
            Emit::Trust => self.position(emit, &Position::default())?,
            Emit::Target | Emit::Hinted(_) => self.position(emit, values[0].position())?,
        }
        Ok(())
    }

    /// A position goes straight to the host, so the summands before it must be there first.
    fn position(&mut self, emit: Emit, position: &Position) -> Result<()> {
        if let Some(batch) = &mut self.batch {
            self.host.emit_batch(batch.take());
        }
        self.host.emit_position(emit, position)
    }
}

/// Marks, in the host's dense view, the value of the option that is the sum of the states at `points`. Returns false if
/// the view cannot do that.
#[inline(always)]
pub(super) fn mark_known<const N: usize, const PARTS: usize>(points: [[i64; N]; PARTS], host: &mut impl Host) -> bool {
    let Some(mut view) = host.dense_view() else { return false };
    let total = points.into_iter().try_fold(0, |total, point| Some(total ^ view.value(point)?));
    total.is_some_and(|value| view.mark(value))
}

/// [`Emit::Move`] on a state of scalars that the dense view does not have.
#[inline(never)]
pub(super) fn emit_scalars<const N: usize>(state: [i64; N], host: &mut impl Host) -> Result<()> {
    if let Some(key) = host.key(&state, &[])? {
        host.emit_summand(Summand::state(key, true));
    }
    Ok(())
}
