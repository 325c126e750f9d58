//! The instructions that add to a frame's batch. Those that give a truth say whether the host wants more.

use super::site::{slip, tell};
use super::{Frame, Host};
use crate::base::{InstanceId, Result};
use crate::lang::ir::Emit;
use crate::lang::value::Value;
use crate::solve::{Batch, Key, Piece};
use crate::theory::Nimber;

/// A frame's batch, on its way to the host.
pub(super) struct Outlet<'a, H> {
    pub batch: &'a mut Batch,
    pub family: InstanceId,
    pub host: &'a mut H,
}

impl<'a, H: Host> Outlet<'a, H> {
    #[inline(always)]
    pub fn new(batch: &'a mut Option<Box<Batch>>, family: InstanceId, host: &'a mut H) -> Outlet<'a, H> {
        let Some(batch) = batch else { unreachable!("code that makes keys has a batch") };
        Outlet { batch, family, host }
    }

    #[inline(always)]
    pub fn push(&mut self, piece: Piece) -> bool {
        !self.batch.push(piece) || self.host.take(self.family, self.batch.take())
    }

    /// A state that is illegal is left out.
    #[inline(always)]
    pub fn state(&mut self, ints: &[i64], values: &[&Value], is_last: bool) -> Result<bool> {
        let direct = if let ([], [only]) = (ints, values) { Key::of_value(only) } else { None };
        let key = if direct.is_some() { direct } else { self.host.key(self.family, ints, values)? };
        Ok(key.is_none_or(|key| self.push(Piece::state(key, is_last))))
    }

    /// What has no instruction of its own.
    pub fn tell(&mut self, emit: Emit, ints: &[i64], values: &[&Value]) -> Result<()> {
        match emit {
            Emit::Move | Emit::Part => drop(self.state(ints, values, emit == Emit::Move)?),
            Emit::Split => {
                let (ints, values) = (ints.split_at(ints.len() / 2), values.split_at(values.len() / 2));
                for (ints, values, is_last) in [(ints.0, values.0, false), (ints.1, values.1, true)] {
                    let key = self.host.key(self.family, ints, values)?.ok_or_else(slip)?;
                    self.push(Piece::state(key, is_last));
                }
            }
            Emit::Star => drop(self.push(Piece::heap(ints[0] as Nimber))),
            // These go straight to the solver, so what came before them must be there.
            _ => {
                self.host.take(self.family, self.batch.take());
                tell(emit, ints, values, self.family, self.host)?;
            }
        }
        Ok(())
    }
}

impl Frame {
    /// Runs the rules of the state in its first registers, whose keys go to the host in batches of `size`.
    #[inline(always)]
    pub fn run_rules<H: Host>(&mut self, size: usize, host: &mut H) -> Result<()> {
        self.batch.iter_mut().for_each(|batch| batch.reset(size));
        let result = self.resume(host).map(drop);
        if let Some(batch) = self.batch.as_mut().filter(|batch| batch.len > 0) {
            host.take(self.family, batch.take());
        }
        result
    }
}
