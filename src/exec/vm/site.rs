//! Carries out sites: the operations that are too rare or too large to stand in the interpreter's loop.

use super::bytecode::{Action, Site};
use super::cache::Cache;
use super::emitter::Emitter;
use super::host::Host;
use crate::base::{Result, limits};
use crate::graph::{Batch, Demand, GridLine};
use crate::lang::builtin::Op;
use crate::lang::ir::MOST_RUN_PARTS;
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
            ints[*result] = host.ask_scalars(*ask, *game, &site.scalars(ints))?;
            return Ok(Demand::More);
        }
        Action::MarkRun { parts, result } => {
            ints[*result] = mark_run(*parts, &site.scalars(ints), host)?;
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
            return Emitter::new(batch, host).emit(*emit, &site.scalars(ints), &site.gather(values));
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

/// Marks the known options of the run that the `operands` of its site describe, and returns how many they are.
#[inline(always)]
pub(crate) fn mark_run(parts: usize, operands: &[i64], host: &mut impl Host) -> Result<i64> {
    /// So many options that are marked at once cost as much as one round of a loop.
    const OPTIONS_PER_TICK: usize = 2;
    let Some(mut view) = host.dense_view() else { return Ok(0) };
    let length = operands[0];
    let (starts, steps) = operands[1..].split_at(operands.len() / 2);
    let dimensions = starts.len() / parts;
    let mut lines = [GridLine::default(); MOST_RUN_PARTS];
    for (part, line) in lines[..parts].iter_mut().enumerate() {
        let axes = (part * dimensions..(part + 1) * dimensions).map(|at| (starts[at], steps[at]));
        let Some(own) = view.line(axes, length) else { return Ok(0) };
        *line = own;
    }
    let marked = view.mark_run(&lines[..parts], length as usize);
    host.budget().tick(marked / OPTIONS_PER_TICK)?;
    Ok(marked as i64)
}
