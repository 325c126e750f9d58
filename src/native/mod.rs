//! Hot bytecode to machine code, through Cranelift.
//!
//! Integer registers become machine registers, and the common case of each frequent instruction is written out.
//! Every other case, and so every error, is handed to the interpreter for that one instruction. So behaviour is the
//! interpreter's by construction, and each built-in exists once.
#![allow(unsafe_code)]

mod emit;
mod scalar;
mod translate;
mod values;

use std::sync::Mutex;

use cranelift_jit::JITModule;

use crate::builtin::{Arith, Ask, Unary};
use crate::diagnostic::{Diagnostic, Result};
use crate::runtime::integer::{try_arith, try_unary};
use crate::solve::grid::Cells;
use crate::value::{GameId, Value};
use crate::vm::{Exit, Frame, Host};

/// Loop rounds between two looks at the clock, the memory and Ctrl-C.
const FUEL: i64 = 1 << 14;
/// With parameters up to this, most arithmetic is seen not to overflow, and needs no test.
const SMALL: i64 = 1 << 30;
const MOST_ASKED: usize = 8;
/// What a helper gives in place of a result.
const FAILED: i64 = i64::MIN;

/// What machine code and its helpers share during one run.
#[repr(C)]
struct Context {
    ints: *mut i64,
    values: *mut Value,
    /// At least [`crate::solve::LEAST_MARKS`] long. Only a mex moves them, and none is taken while rules run.
    marks: *mut u8,
    /// The grid of the frame's family, which does not change while rules run; the extent is 0 if there is none.
    grid: *const u8,
    extent: [usize; 2],
    /// The bitwise or of the values that machine code has marked.
    top: usize,
    fuel: i64,
    /// The arguments of a helper; and for a question, how many there are, of which game, and what is asked.
    asked: [i64; MOST_ASKED],
    count: usize,
    game: GameId,
    question: Ask,
    step: unsafe extern "C" fn(*mut Context, i64) -> i64,
    poll: unsafe extern "C" fn(*mut Context, i64) -> i64,
    ask: unsafe extern "C" fn(*mut Context, i64) -> i64,
    move_value: unsafe extern "C" fn(*mut Context, i64) -> i64,
    frame: *mut Frame,
    host: *mut (),
    error: Option<Diagnostic>,
}

/// Takes the `pc` to start at. Gives that of a `Call`, `Yield`, `Return` or `Done` for the interpreter to carry out.
type Entry = unsafe extern "C" fn(*mut Context, i64) -> i64;

struct Machine {
    entry: Entry,
    /// Where it can be entered.
    starts: Vec<usize>,
    module: Mutex<Option<JITModule>>,
}

impl Drop for Machine {
    fn drop(&mut self) {
        if let Some(module) = self.module.get_mut().ok().and_then(Option::take) {
            // SAFETY: a machine lives in its `Code`, which every frame that could be running it keeps alive.
            unsafe { module.free_memory() }
        }
    }
}

/// Runs `frame` as machine code up to its next exit, or gives `None` if that cannot be done from where it stands.
#[inline]
pub(crate) fn run<H: Host>(host: &mut H, frame: &mut Frame) -> Option<Result<Exit>> {
    let store = host.store_and_budget().0;
    let grid = frame.code.emits.then(|| &store.table(frame.family).grid);
    let (cells, width) = match grid.map(|grid| &grid.cells) {
        Some(Cells::Middle(cells)) => (cells.as_ptr().cast(), 2),
        Some(Cells::Wide(cells)) => (cells.as_ptr().cast(), 4),
        Some(Cells::Narrow(cells)) => (cells.as_ptr().cast(), 1),
        None => (std::ptr::null(), 1),
    };
    let extent = grid.map_or([0; 2], |grid| [grid.extent[0], grid.extent[1]]);
    // No instruction writes to a parameter, so this is the same at every entry to one run.
    let is_small = frame.ints[..frame.code.scalar_params].iter().all(|param| (0..=SMALL).contains(param));
    let params = if is_small { (0, SMALL.into()) } else { (i64::MIN.into(), i64::MAX.into()) };
    let translation = frame.code.translations[width / 2 + 3 * usize::from(is_small)].get_or_init(|| {
        match translate::translate(&frame.code, frame.pc, width, params) {
            Some(machine) => Box::new(machine),
            // No back end for this platform, or no executable memory: the interpreter carries on.
            None => Box::new(()),
        }
    });
    let machine = translation.downcast_ref::<Machine>().filter(|machine| machine.starts.contains(&frame.pc))?;
    let (entry, start, marks) = (machine.entry, frame.pc as i64, store.survey.marks_mut().as_mut_ptr());
    let mut context = Context {
        ints: frame.ints.as_mut_ptr(),
        values: frame.values.as_mut_ptr(),
        marks,
        grid: cells,
        extent,
        top: 0,
        fuel: FUEL,
        asked: [0; MOST_ASKED],
        count: 0,
        game: 0,
        question: Ask::Grundy,
        step: step::<H>,
        poll: poll::<H>,
        ask: ask::<H>,
        move_value: move_value::<H>,
        frame,
        host: std::ptr::from_mut(host).cast(),
        error: None,
    };
    // SAFETY: the code was translated from this frame's bytecode for this cell width, and is entered at one of its
    // starts. It touches only that bytecode's registers, grid cells within the extent, and marks below their least
    // length. Nothing else uses the frame or the host until it returns.
    let end = unsafe { entry(&raw mut context, start) };
    let (store, budget) = host.store_and_budget();
    // After a failure the context's `top` may be stale, so every mark is taken to be set.
    store.survey.note_marked(if context.error.is_some() { crate::solve::LEAST_MARKS - 1 } else { context.top });
    if let Some(error) = context.error {
        return Some(Err(error));
    }
    frame.pc = end as usize;
    Some(budget.tick((FUEL - context.fuel) as usize).and_then(|()| frame.interpret::<H, true>(host)))
}

/// Runs a helper's `work` for the instruction at `pc`, and keeps its error.
///
/// # Safety
/// `context` must be the one that [`run`] made for a host of type `H`, during that run.
#[inline(always)]
unsafe fn assist<H: Host>(
    context: *mut Context,
    pc: i64,
    work: impl FnOnce(&mut Frame, &mut H, &Context) -> Result<i64>,
) -> i64 {
    // SAFETY: by the condition above all three are live, and the machine code that shares them waits for this call.
    let (context, frame, host) = unsafe { (&mut *context, &mut *(*context).frame, &mut *(*context).host.cast::<H>()) };
    frame.pc = pc as usize;
    work(frame, host, context).unwrap_or_else(|error| {
        (context.error, frame.pc) = (Some(error), pc as usize + 1);
        FAILED
    })
}

/// Interprets one instruction, and gives the next `pc`.
unsafe extern "C" fn step<H: Host>(context: *mut Context, pc: i64) -> i64 {
    // SAFETY: only machine code calls this, with the context that it was given.
    unsafe { assist::<H>(context, pc, |frame, host, _| frame.interpret::<H, true>(host).map(|_| frame.pc as i64)) }
}

unsafe extern "C" fn poll<H: Host>(context: *mut Context, pc: i64) -> i64 {
    // SAFETY: as for `step`.
    unsafe { assist::<H>(context, pc, |_, host, _| host.budget().tick(FUEL as usize).map(|()| 0)) }
}

/// Answers the question that the context holds.
unsafe extern "C" fn ask<H: Host>(context: *mut Context, pc: i64) -> i64 {
    let work =
        |_: &mut Frame, host: &mut H, own: &Context| host.ask_ints(own.question, own.game, &own.asked[..own.count]);
    // SAFETY: as for `step`.
    unsafe { assist(context, pc, work) }
}

/// Carries out the `MoveValue` at `pc`, whose register is in [`Context::asked`].
unsafe extern "C" fn move_value<H: Host>(context: *mut Context, pc: i64) -> i64 {
    let work = |frame: &mut Frame, host: &mut H, own: &Context| {
        crate::vm::move_value(&frame.values[own.asked[0] as usize], frame.family, host).map(|()| 0)
    };
    // SAFETY: as for `step`.
    unsafe { assist(context, pc, work) }
}

/// A result that happens to be [`FAILED`] only costs a second try, by the interpreter.
extern "C" fn arith(op: Arith, a: i64, b: i64) -> i64 {
    try_arith(op, a, b).unwrap_or(FAILED)
}

extern "C" fn unary(op: Unary, a: i64, _: i64) -> i64 {
    try_unary(op, a).unwrap_or(FAILED)
}
