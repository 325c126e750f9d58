//! The instructions that are too rare or too large to stand in the interpreter's loop.

use smallvec::SmallVec;

use super::code::{Action, Site};
use super::host::{Host, MOST_SCALAR_ARGUMENTS};
use super::outlet::Outlet;
use crate::base::{DefId, Result, limits};
use crate::graph::Batch;
use crate::lang::builtin::{Ask, Op};
use crate::lang::runtime;
use crate::lang::value::{Part, Type, Value};

impl Site {
    /// Asks a question about the position of `game` whose arguments are in this site's integer registers.
    #[inline(always)]
    pub fn ask_scalars(&self, ask: Ask, game: DefId, ints: &[i64], host: &mut impl Host) -> Result<i64> {
        let mut args = [0; MOST_SCALAR_ARGUMENTS];
        for (arg, &register) in args.iter_mut().zip(&self.ints) {
            *arg = ints[register as usize];
        }
        host.ask_scalars(ask, game, &args[..self.ints.len()])
    }

    #[inline]
    pub(super) fn run<H: Host>(
        &self,
        ints: &mut [i64],
        values: &mut [Value],
        batch: &mut Option<Box<Batch>>,

        host: &mut H,
    ) -> Result<()> {
        let scalars = || self.ints.iter().map(|&register| ints[register as usize]).collect::<SmallVec<[i64; 8]>>();
        let result = match &self.action {
            Action::AskScalars(ask, game) => {
                ints[self.result as usize] = self.ask_scalars(*ask, *game, ints, host)?;
                return Ok(());
            }
            Action::Natural(declared) => {
                ints[self.result as usize] =
                    values[self.values[0] as usize].is_natural(declared, host.budget())?.into();
                return Ok(());
            }
            Action::Emit(emit) => return Outlet::new(batch, host).emit(*emit, &scalars(), &self.gather(values)),
            Action::Op(Op::Ask(ask)) => host.ask(*ask, values[self.values[0] as usize].position())?,
            Action::Op(op) => runtime::apply(op, &self.gather(values), host.budget())?,
            Action::Part(game) => {
                let args = self.gather(values);
                // A new part looks through its arguments for the positions inside them.
                if game.params.iter().any(|param| param.ty.holds(&Type::Position)) {
                    host.budget().tick(args.iter().map(|arg| arg.len().min(limits::VALUE_ITEMS)).sum())?;
                }
                Value::Position(Part::new(game, args.into_iter().cloned())?.into())
            }
            Action::Call(_) => unreachable!("a call has an instruction of its own"),
        };
        values[self.result as usize] = result;
        Ok(())
    }
}
