//! Carries out sites: the operations that are too rare or too large to stand in the interpreter's loop.

use smallvec::SmallVec;

use super::bytecode::{Action, Site};
use super::cache::Cache;
use super::emitter::Emitter;
use super::host::{Host, MOST_SCALAR_ARGUMENTS};
use crate::base::{DefId, Result, limits};
use crate::graph::{Batch, Demand};
use crate::lang::builtin::{Ask, Op};
use crate::lang::runtime;
use crate::lang::value::{Part, Type, Value};

/// The parts of a frame that a site may change.
pub(super) struct Storage<'a> {
    pub ints: &'a mut [i64],
    pub values: &'a mut [Value],
    pub batch: &'a mut Option<Box<Batch>>,
    pub cached: &'a mut [i64],
}

/// Carries out any `site` but a call, of code that has these `caches`. Only one that emits can have
/// [enough](Demand::Enough).
#[inline]
pub(super) fn run<H: Host>(
    site: &Site,
    caches: &[Cache],
    Storage { ints, values, batch, cached }: Storage,
    host: &mut H,
) -> Result<Demand> {
    let (result, value) = match &site.action {
        Action::AskScalars { ask, game, result } => {
            ints[*result] = ask_scalars(site, *ask, *game, ints, host)?;
            return Ok(Demand::More);
        }
        Action::Natural { declared, result } => {
            ints[*result] = values[site.values[0]].is_natural(declared, host.budget())?.into();
            return Ok(Demand::More);
        }
        Action::Recall { cache, found, results } => {
            let keys = site.ints.iter().map(|&register| ints[register]);
            ints[*found] = caches[*cache].recall(keys, cached, |place, value| values[results[place]] = value).into();
            return Ok(Demand::More);
        }
        Action::Remember { cache } => {
            caches[*cache].remember(site.ints.iter().map(|&register| ints[register]), &site.gather(values), cached);
            return Ok(Demand::More);
        }
        Action::Emit(emit) => {
            let scalars: SmallVec<[i64; 8]> = site.ints.iter().map(|&register| ints[register]).collect();
            return Emitter::new(batch, host).emit(*emit, &scalars, &site.gather(values));
        }
        Action::Op { op: Op::Ask(ask), result } => (result, host.ask(*ask, values[site.values[0]].position())?),
        Action::Op { op, result } => (result, runtime::apply(op, &site.gather(values), host.budget())?),
        Action::Part { game, result } => {
            let args = site.gather(values);
            // A new part looks through its arguments for the positions inside them.
            if game.params.iter().any(|param| param.ty.holds(&Type::Position)) {
                let sizes = args.iter().map(|arg| arg.len().min(limits::VALUE_ITEMS));
                host.budget().tick(sizes.fold(0, usize::saturating_add))?;
            }
            (result, Value::Position(Part::new(game, args.into_iter().cloned())?.into()))
        }
        Action::Call { .. } => unreachable!("a call has an instruction of its own"),
    };
    values[*result] = value;
    Ok(Demand::More)
}

/// Asks a question about the position of `game` whose arguments are the integer operands of `site`.
#[inline(always)]
pub(crate) fn ask_scalars(site: &Site, ask: Ask, game: DefId, ints: &[i64], host: &mut impl Host) -> Result<i64> {
    let mut args = [0; MOST_SCALAR_ARGUMENTS];
    for (arg, &register) in args.iter_mut().zip(&site.ints) {
        *arg = ints[register];
    }
    host.ask_scalars(ask, game, &args[..site.ints.len()])
}
