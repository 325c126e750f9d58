//! The Rust functions that machine code calls.
//!
//! Those that take the context work on the frame and the host, which they find there. The others are pure.

use super::context::{BoardScratch, FAILED, FUEL, RunContext};
use crate::base::{Result, ones};
use crate::exec::vm::bytecode::{Action, Site};

use crate::exec::vm::{Frame, Host, interpreter, site};
use crate::graph::{Demand, KeyField};
use crate::lang::builtin::{Arith, Unary};
use crate::lang::runtime::integer::{try_arith, try_unary};
use crate::lang::value::{BoardFrame, Short, bitboard};

/// Does a helper's `work` with the frame standing at `pc`. An error is kept in the context, and [`FAILED`] returned.
///
/// # Safety
/// `context` must be the one that [`run`](super::run) made for a host of type `H`, during that run. `pc` must be the
/// address of an instruction of its frame's code, and not of the last.
#[inline(always)]
unsafe fn with_context<H: Host>(
    context: *mut RunContext,
    pc: i64,
    work: impl FnOnce(&mut Frame, &mut H, &mut RunContext) -> Result<i64>,
) -> i64 {
    // SAFETY: by the condition above all three are live, and the machine code that shares them waits for this call.
    let (context, frame, host) = unsafe { (&mut *context, &mut *(*context).frame, &mut *(*context).host.cast::<H>()) };
    frame.pc = pc as usize;
    match work(frame, host, context) {
        Ok(result) => result,
        Err(error) => {
            context.error = Some(error);
            // An error is blamed on the instruction before the frame's `pc`.
            frame.pc = pc as usize + 1;
            FAILED
        }
    }
}

/// Interprets the instruction at `pc`, and returns the address of the next one.
///
/// # Safety
/// As for [`with_context`].
pub(super) unsafe extern "C" fn step<H: Host>(context: *mut RunContext, pc: i64) -> i64 {
    let work = |frame: &mut Frame, host: &mut H, context: &mut RunContext| {
        // SAFETY: the unboxing belongs to the translation that is running, which the frame's code keeps alive.
        let unboxing = unsafe { &*context.unboxing };
        unboxing.before_step(frame);
        interpreter::step(frame, host)?;
        if let Err(failure) = unboxing.after_step(pc as usize, frame) {
            context.failed_guard = Some(failure);
            return Ok(FAILED);
        }
        Ok(frame.pc as i64)
    };
    // SAFETY: the caller's condition is the same.
    unsafe { with_context(context, pc, work) }
}

/// Charges the budget for the [`FUEL`] that has been used up, in the loop that ends at `pc`.
///
/// # Safety
/// As for [`with_context`].
pub(super) unsafe extern "C" fn poll<H: Host>(context: *mut RunContext, pc: i64) -> i64 {
    let work = |_: &mut Frame, host: &mut H, _: &mut RunContext| {
        host.budget().tick(FUEL as usize)?;
        Ok(0)
    };
    // SAFETY: the caller's condition is the same.
    unsafe { with_context(context, pc, work) }
}

/// Hands the full batch to the host, and returns 1 if that has had enough options, and otherwise 0.
///
/// # Safety
/// As for [`with_context`].
pub(super) unsafe extern "C" fn hand_over<H: Host>(context: *mut RunContext, pc: i64) -> i64 {
    let work = |frame: &mut Frame, host: &mut H, _: &mut RunContext| {
        Ok(frame.batch.as_mut().is_some_and(|batch| host.emit_batch(batch.take()) == Demand::Enough).into())
    };
    // SAFETY: the caller's condition is the same.
    unsafe { with_context(context, pc, work) }
}

/// Does a helper's `work` on the integer operands of a `site`.
///
/// # Safety
/// `words` must point to the address of the site's instruction, followed by those operands. Otherwise as for
/// [`with_context`].
#[inline(always)]
unsafe fn with_operands<H: Host>(
    context: *mut RunContext,
    site: &Site,
    words: *const i64,
    work: impl FnOnce(&mut H, &[i64]) -> Result<i64>,
) -> i64 {
    // SAFETY: by the condition above.
    unsafe {
        let operands = std::slice::from_raw_parts(words.add(1), site.ints.len());
        with_context(context, *words, |_, host, _| work(host, operands))
    }
}

/// Answers the question of a `site`.
///
/// # Safety
/// As for [`with_operands`].
pub(super) unsafe extern "C" fn ask<H: Host>(context: *mut RunContext, site: &Site, words: *const i64) -> i64 {
    let Action::AskScalars { ask, game, .. } = site.action else { unreachable!("this helper is for questions") };
    // SAFETY: the caller's condition is the same.
    unsafe { with_operands(context, site, words, |host: &mut H, args| host.ask_scalars(ask, game, args)) }
}

/// Marks the run of options of a `site`.
///
/// # Safety
/// As for [`with_operands`].
pub(super) unsafe extern "C" fn mark_run<H: Host>(context: *mut RunContext, site: &Site, words: *const i64) -> i64 {
    let Action::MarkRun { parts, .. } = site.action else { unreachable!("this helper is for runs") };
    // SAFETY: the caller's condition is the same.
    unsafe { with_operands(context, site, words, |host: &mut H, operands| site::mark_run(parts, operands, host)) }
}

/// Returns [`FAILED`] where `op` has no result, and the interpreter then finds the error. A true result that happens to
/// equal `FAILED` only costs that second try.
pub(super) extern "C" fn arith(op: Arith, a: i64, b: i64) -> i64 {
    try_arith(op, a, b).unwrap_or(FAILED)
}

/// As [`arith`]. The unused argument lets the two share a signature.
pub(super) extern "C" fn unary(op: Unary, a: i64, _: i64) -> i64 {
    try_unary(op, a).unwrap_or(FAILED)
}

/// A function from an unboxed board to another. It gives the empty board where it has no result in the frame.
#[derive(Clone, Copy)]
pub(super) enum BoardHelper {
    FirstComponent,
    Canonical,
    CanonicalUpright,
}

impl BoardHelper {
    /// The function for boards in this `frame`. It takes the low and the high word, and returns the result's low word.
    pub fn function(self, frame: BoardFrame) -> extern "C" fn(u64, u64, &mut BoardScratch) -> u64 {
        match (self, frame == BoardFrame::default()) {
            (BoardHelper::FirstComponent, true) => first_component::<true>,
            (BoardHelper::FirstComponent, false) => first_component::<false>,
            (BoardHelper::Canonical, true) => canonical::<true>,
            (BoardHelper::Canonical, false) => canonical::<false>,
            (BoardHelper::CanonicalUpright, true) => canonical_upright::<true>,
            (BoardHelper::CanonicalUpright, false) => canonical_upright::<false>,
        }
    }
}

extern "C" fn first_component<const IS_DEFAULT: bool>(low: u64, high: u64, scratch: &mut BoardScratch) -> u64 {
    let stride = if IS_DEFAULT { BoardFrame::default() } else { scratch.frame }.stride;
    on_words(|bits| bitboard::first_component(bits, stride.into()), low, high, scratch)
}

extern "C" fn canonical<const IS_DEFAULT: bool>(low: u64, high: u64, scratch: &mut BoardScratch) -> u64 {
    let frame = if IS_DEFAULT { BoardFrame::default() } else { scratch.frame };
    on_words(
        #[inline(always)]
        |bits| frame.canonical(bits).unwrap_or(0),
        low,
        high,
        scratch,
    )
}

extern "C" fn canonical_upright<const IS_DEFAULT: bool>(low: u64, high: u64, scratch: &mut BoardScratch) -> u64 {
    let frame = if IS_DEFAULT { BoardFrame::default() } else { scratch.frame };
    on_words(
        #[inline(always)]
        |bits| frame.canonical_upright(bits).unwrap_or(0),
        low,
        high,
        scratch,
    )
}

#[inline(always)]
fn on_words(function: impl Fn(u128) -> u128, low: u64, high: u64, scratch: &mut BoardScratch) -> u64 {
    // Most boards fit one word. The separate call gives them a copy of `function` that is optimised for that.
    let result = if high == 0 { function(low.into()) } else { function(u128::from(low) | u128::from(high) << 64) };
    scratch.high = (result >> 64) as u64;
    result as u64
}

/// An operation on the context's `sequences`, with two integers. It leaves its result in the first, and returns 0; or
/// else it returns [`FAILED`], and the interpreter then does the operation.
pub(super) type SequenceHelper = extern "C" fn(&mut [Short; 2], i64, i64) -> i64;

#[inline(always)]
fn leave_in(slot: &mut Short, result: Option<Short>) -> i64 {
    let Some(result) = result else { return FAILED };
    *slot = result;
    0
}

pub(super) extern "C" fn slice([of, _]: &mut [Short; 2], start: i64, after: i64) -> i64 {
    leave_in(of, (start >= 0 && after >= 0).then(|| of.slice(start as usize, after as usize)))
}

pub(super) extern "C" fn join([left, right]: &mut [Short; 2], _: i64, _: i64) -> i64 {
    leave_in(left, left.join(right))
}

pub(super) extern "C" fn sort([of, _]: &mut [Short; 2], _: i64, _: i64) -> i64 {
    leave_in(of, Some(of.sorted()))
}

pub(super) extern "C" fn reverse([of, _]: &mut [Short; 2], _: i64, _: i64) -> i64 {
    leave_in(of, Some(of.reversed()))
}

pub(super) extern "C" fn list_of_set([list, _]: &mut [Short; 2], low: i64, high: i64) -> i64 {
    let mut items = Short::EMPTY;
    let all_fit = ones(u128::from(low as u64) | u128::from(high as u64) << 64).all(|item| items.push(item.into()));
    leave_in(list, all_fit.then_some(items))
}

pub(super) extern "C" fn remove_at([of, _]: &mut [Short; 2], index: i64, _: i64) -> i64 {
    if !(0..of.len.into()).contains(&index) {
        return FAILED;
    }
    leave_in(of, of.slice(0, index as usize).join(&of.slice(index as usize + 1, Short::CAPACITY)))
}

/// The bits that the sequence with these `words` has in a `field` of a key. It returns their low word and writes the
/// high one, which is `u64::MAX` if they do not fit.
pub(super) extern "C" fn field_bits(field: &KeyField, words: &[u64; 3], high: &mut u64) -> u64 {
    let bits = field.bits_of_words(*words).unwrap_or(u128::MAX);
    *high = (bits >> 64) as u64;
    bits as u64
}
