//! Runs a frame, by whichever back end suits its code, and makes the calls that it asks for.
//!
//! Calls wait on a stack of their own, so that a user's recursion never uses the machine's.

use super::vm::bytecode::Action;
use super::vm::index::SiteId;
use super::vm::{Call, Calls, Entered, Exit, Frame, Host, interpreter};
use crate::base::{Diagnostic, ErrorKind, Result, limits};
use crate::lang::value::Value;

/// Calls that are nested this deep when a limit is reached are its likely cause.
const SUSPECT_DEPTH: usize = 10_000;
/// A call costs about this many rounds of a loop.
const TICKS_PER_CALL: usize = 8;

/// Runs `frame` to the next value that it yields or returns, or to its end.
#[inline(always)]
pub(crate) fn resume(frame: &mut Frame, host: &mut impl Host) -> Result<Option<Value>> {
    match run_to_exit(frame, host)? {
        Exit::Done => Ok(None),
        exit => {
            let mut calls = Vec::new();
            follow_calls(frame, exit, &mut calls, host).map_err(|error| blame_recursion(error, &calls))
        }
    }
}

/// Runs an option generator on the state in its first registers. Batches, if it makes any, have `batch_size` summands.
#[inline(always)]
pub(crate) fn generate_options(frame: &mut Frame, batch_size: usize, host: &mut impl Host) -> Result<()> {
    if let Some(batch) = &mut frame.batch {
        batch.reset(batch_size);
    }
    let result = resume(frame, host);
    // The options before an error are handed over too, as they are by code that has no batch.
    if let Some(batch) = &mut frame.batch
        && batch.len > 0
    {
        host.emit_batch(batch.take());
    }
    result?;
    Ok(())
}

/// Runs until the code ends, has a value, or makes a call.
#[inline(always)]
fn run_to_exit(frame: &mut Frame, host: &mut impl Host) -> Result<Exit> {
    #[cfg(jit)]
    if frame.code.warm(1, host.calls().heat_threshold())
        && let Some(exit) = super::jit::run(frame, host)
    {
        return exit.map_err(|error| frame.locate(error));
    }
    interpreter::run(frame, host).map_err(|error| frame.locate(error))
}

/// The frame that is running: that of the latest call, or else the `outermost`.
fn innermost<'a>(outermost: &'a mut Frame, calls: &'a mut [Call]) -> &'a mut Frame {
    calls.last_mut().map_or(outermost, |call| &mut call.frame)
}

/// Goes on from an `exit` of the `outermost` frame until that has a value or ends.
fn follow_calls(
    outermost: &mut Frame,
    mut exit: Exit,
    calls: &mut Vec<Call>,
    host: &mut impl Host,
) -> Result<Option<Value>> {
    loop {
        let depth = calls.len();
        let frame = innermost(outermost, calls);
        match exit {
            Exit::Done => return Ok(None),
            Exit::Hot => {}
            Exit::Call(site) => match start_call(frame, site, depth, host).map_err(|error| frame.locate(error))? {
                Entered::Known(result) => frame.receive(result),
                Entered::Running(call) => calls.push(call),
            },
            Exit::Value(register) => {
                let result = frame.values[register].clone();
                let Some(call) = calls.pop() else { return Ok(Some(result)) };
                host.calls().leave(call, &result)?;
                innermost(outermost, calls).receive(result);
            }
        }
        exit = run_to_exit(innermost(outermost, calls), host)?;
    }
}

/// Starts the call at a `site` of the `caller`, which is itself nested `depth` calls deep.
fn start_call(caller: &Frame, site: SiteId, depth: usize, host: &mut impl Host) -> Result<Entered> {
    let site = caller.code.site(site);
    let Action::Call { function, .. } = site.action else { unreachable!("the site of a `Call` is a call") };
    if depth >= limits::CALL_DEPTH {
        return Err(Diagnostic::limit(format!(
            "limit reached: calls are nested more than {} deep",
            limits::CALL_DEPTH
        )));
    }
    host.budget().tick(TICKS_PER_CALL)?;
    host.calls().enter(function, &site.gather(&caller.values))
}

/// Points a limit that is reached deep in a recursion at the recursive call.
#[cold]
fn blame_recursion(error: Diagnostic, calls: &[Call]) -> Diagnostic {
    match calls {
        [.., caller, _] if error.kind() == ErrorKind::Limit && calls.len() >= SUSPECT_DEPTH => error
            .at(&caller.frame.code.spans[caller.frame.pc - 1])
            .help("check that this recursion reaches its base case; if it does, ask for smaller arguments first"),
        _ => error,
    }
}
