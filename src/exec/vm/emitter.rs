//! How the interpreter emits options: into the frame's batch if it has one, and otherwise straight to the host.

use super::host::Host;
use crate::base::{Diagnostic, Result};
use crate::graph::{Batch, Demand, MOST_DIMENSIONS, Summand};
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
        let Some(key) = self.host.key(ints, values)? else { return Ok(Demand::More) };
        Ok(self.push(Summand::state(key, is_last)))
    }

    /// Carries out any `emit`. The frequent ones have instructions of their own too.
    #[inline(never)]
    pub fn emit(&mut self, emit: Emit, ints: &[i64], values: &[&Value]) -> Result<Demand> {
        match emit {
            Emit::Move if self.marks_known(ints, 1) => Ok(Demand::More),
            Emit::Move | Emit::Part => self.state(ints, values, emit == Emit::Move),
            Emit::Split(parts) if self.marks_known(ints, parts) => Ok(Demand::More),
            Emit::Split(parts) => {
                let (ints_each, values_each) = (ints.len() / parts, values.len() / parts);
                let mut demand = Demand::More;
                for part in 0..parts {
                    let own_ints = &ints[part * ints_each..][..ints_each];
                    let own_values = &values[part * values_each..][..values_each];
                    let key = self.host.key(own_ints, own_values)?.ok_or_else(illegal_move)?;
                    demand = self.push(Summand::state(key, part + 1 == parts));
                }
                Ok(demand)
            }
            Emit::Star => Ok(self.push(Summand::heap(ints[0] as Nimber))),
            Emit::End => Ok(self.push(Summand::END)),
            Emit::IllegalMove => Err(illegal_move()),
            Emit::Trust => self.position(emit, &Position::default()),
            Emit::Target | Emit::Hinted(..) => self.position(emit, values[0].position()),
        }
    }

    /// [`mark_known`] for an option that has no instruction. `scalars` are the states of its `parts`, one after
    /// another.
    fn marks_known(&mut self, scalars: &[i64], parts: usize) -> bool {
        let dimensions = scalars.len() / parts;
        self.batch.is_none()
            && (1..=MOST_DIMENSIONS).contains(&dimensions)
            && mark_known(scalars.chunks(dimensions), self.host)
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
pub(super) fn mark_known(points: impl IntoIterator<Item = impl AsRef<[i64]>>, host: &mut impl Host) -> bool {
    let Some(mut view) = host.dense_view() else { return false };
    let mut nim_sum = 0;
    for point in points {
        let Some(value) = view.value(point.as_ref()) else { return false };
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
