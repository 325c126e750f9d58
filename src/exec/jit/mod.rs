//! Hot bytecode to machine code, through Cranelift.
//!
//! Integers, small sets and short lists go in machine registers, and the common case of each frequent instruction is written out.
//! Every other case, and so every error, is handed to the interpreter for that one instruction. So behaviour is the
//! interpreter's by construction, and each built-in exists once.
#![allow(unsafe_code)]

mod emit;
mod holding;
mod lanes;
mod machine;
mod scalar;
mod translate;
mod values;

use std::sync::atomic::Ordering::Relaxed;

use holding::Holding;
use machine::{GridKind, Translations};

use crate::base::{Diagnostic, Result};
use crate::exec::vm::code::{Action, Instr, Reg};
use crate::exec::vm::{Calls, Exit, Frame, Host};
use crate::graph::{Batch, DenseCells, DenseView, LEAST_MARKS};
use crate::lang::builtin::{Arith, Unary};
use crate::lang::runtime::integer::{try_arith, try_unary};
use crate::lang::value::{Value, bitboard};

/// Loop rounds between two looks at the clock, the memory and Ctrl-C.
const FUEL: i64 = 1 << 14;
/// A translation costs about as much as this share of the heat that earns it, in runs by the interpreter.
const HEAT_PER_MISS: u32 = 300;
/// While every cell is below this, it costs less to clear all their marks than to keep track of the greatest.
const LOW: i32 = 512;

/// What a helper gives in place of a result.
const FAILED: i64 = i64::MIN;

/// What machine code and its helpers share during one run.
#[repr(C)]
struct Context {
    ints: *mut i64,
    values: *mut Value,
    batch: *mut Batch,
    /// The marks and the cells of the host's dense view. With no view the extent is 0, so neither is touched.
    marks: *mut u8,
    grid: *const u8,
    extent: [usize; 2],
    /// At least the bitwise or of the values that machine code has marked.
    top: usize,
    fuel: i64,
    /// Where a helper puts the second word of its result.
    spare: u64,
    step: unsafe extern "C" fn(*mut Context, i64) -> i64,
    poll: unsafe extern "C" fn(*mut Context, i64) -> i64,
    ask: unsafe extern "C" fn(*mut Context, i64) -> i64,
    holding: *const Holding,
    frame: *mut Frame,
    host: *mut (),
    error: Option<Diagnostic>,
    /// A held register that has been given a value of another form.
    misfit: Option<Reg>,
}

/// A [`DenseView`] as machine code uses it.
struct RawView {
    cells: *const u8,
    /// Rows and columns. Their product is at most the number of cells.
    extent: [usize; 2],
    marks: *mut u8,
    /// The first value of [`Context::top`].
    top: usize,
    kind: GridKind,
}

impl RawView {
    const NONE: RawView = RawView {
        cells: std::ptr::null(),
        extent: [0; 2],
        marks: std::ptr::null_mut(),
        top: 0,
        kind: GridKind { width: 1, is_low: true },
    };

    #[inline(always)]
    fn of(view: DenseView) -> RawView {
        let (cells, count, width) = match view.cells {
            DenseCells::Narrow(cells) => (cells.as_ptr().cast(), cells.len(), 1),
            DenseCells::Middle(cells) => (cells.as_ptr().cast(), cells.len(), 2),
            DenseCells::Wide(cells) => (cells.as_ptr().cast(), cells.len(), 4),
        };
        let extent = [view.extent[0], view.extent[1]];
        assert!(extent[0] * extent[1] <= count, "a dense view has a cell for each state within its extent");
        let is_low = view.cell_bound < LOW;
        let top = if is_low { (view.cell_bound as usize + 1).next_power_of_two() - 1 } else { 0 };
        RawView { cells, extent, marks: view.marks.as_mut_ptr(), top, kind: GridKind { width, is_low } }
    }
}

/// Takes the `pc` to start at. Gives that of a `Call`, `Yield`, `Return` or `Done` for the interpreter to carry out.
type Entry = unsafe extern "C" fn(*mut Context, i64) -> i64;

/// Runs `frame` as machine code up to its next exit, or gives `None` if the interpreter must go on from where it
/// then stands.
#[inline]
pub(crate) fn run<H: Host>(host: &mut H, frame: &mut Frame) -> Option<Result<Exit>> {
    let view = if frame.code.uses_dense_view { host.dense_view() } else { None };
    let RawView { cells, extent, marks, top, kind } = view.map_or(RawView::NONE, RawView::of);
    // SAFETY: the frame keeps its code alive, and is never given another.
    let code = unsafe { &*std::sync::Arc::as_ptr(&frame.code) };
    let translations = Translations::of(code)?;
    let machine = translations.machine(frame, kind)?;
    let is_start = machine.starts.contains(&frame.pc).then_some(()).ok_or(None);
    if let Err(misfit) = is_start.and_then(|()| machine.holding.enter(frame).map_err(Some)) {
        translations.miss(misfit, (host.calls().heat_threshold() / HEAT_PER_MISS) as usize);
        return None;
    }
    if !code.has_run_as_machine_code.load(Relaxed) && !code.has_run_as_machine_code.swap(true, Relaxed) {
        host.calls().note_machine_code();
    }
    let start = frame.pc as i64;
    let mut context = Context {
        ints: frame.ints.as_mut_ptr(),
        values: frame.values.as_mut_ptr(),
        batch: frame.batch.as_deref_mut().map_or(std::ptr::null_mut(), std::ptr::from_mut),
        marks,
        grid: cells,
        extent,
        top,
        fuel: FUEL,
        spare: 0,
        step: step::<H>,
        poll: poll::<H>,
        ask: ask::<H>,
        holding: &machine.holding,
        frame,
        host: std::ptr::from_mut(host).cast(),
        error: None,
        misfit: None,
    };
    // SAFETY: the code was translated from this frame's bytecode for this kind of grid, and is entered at one of its
    // starts. It touches only that bytecode's registers, and if the bytecode says that it uses them, the summands below
    // the batch's size, grid cells within the extent, and marks below their least length. Nothing else uses the frame
    // or the host until it returns.
    let end = unsafe { (machine.entry)(&raw mut context, start) };
    if code.uses_dense_view
        && let Some(view) = host.dense_view()
    {
        // After a failure the context's `top` may be stale, so every mark is taken to be set.
        *view.mark_bound |= if context.error.is_some() { LEAST_MARKS - 1 } else { context.top };
    }
    if let Some(error) = context.error {
        return Some(Err(error));
    }
    if context.misfit.is_some() {
        translations.miss(context.misfit, (host.calls().heat_threshold() / HEAT_PER_MISS) as usize);
        return None;
    }
    frame.pc = end as usize;
    Some(host.budget().tick((FUEL - context.fuel) as usize).and_then(|()| match code.instrs[frame.pc] {
        Instr::Done => Ok(Exit::Done),
        _ => {
            machine.holding.leave(frame);
            frame.interpret::<H, true>(host)
        }
    }))
}

/// Runs a helper's `work` for the instruction at `pc`, and keeps its error.
///
/// # Safety
/// `context` must be the one that [`run`] made for a host of type `H`, during that run.
#[inline(always)]
unsafe fn assist<H: Host>(
    context: *mut Context,
    pc: i64,
    work: impl FnOnce(&mut Frame, &mut H, &mut Context) -> Result<i64>,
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
    let work = |frame: &mut Frame, host: &mut H, own: &mut Context| {
        // SAFETY: it belongs to the machine that is running.
        let holding = unsafe { &*own.holding };
        holding.before_step(frame);
        frame.interpret::<H, true>(host)?;
        own.misfit = holding.after_step(pc as usize, frame).err();
        Ok(if own.misfit.is_some() { FAILED } else { frame.pc as i64 })
    };
    // SAFETY: only machine code calls this, with the context that it was given.
    unsafe { assist(context, pc, work) }
}

unsafe extern "C" fn poll<H: Host>(context: *mut Context, pc: i64) -> i64 {
    // SAFETY: as for `step`.
    unsafe { assist::<H>(context, pc, |_, host, _| host.budget().tick(FUEL as usize).map(|()| 0)) }
}

/// Answers the question at `pc`, whose arguments machine code has put in the frame.
unsafe extern "C" fn ask<H: Host>(context: *mut Context, pc: i64) -> i64 {
    let work = |frame: &mut Frame, host: &mut H, _: &mut Context| {
        let Instr::Site { site } = frame.code.instrs[frame.pc] else { unreachable!("a question is a site") };
        let site = &frame.code.sites[site as usize];
        let Action::AskScalars(ask, game) = site.action else { unreachable!("this helper is for questions") };
        site.ask_scalars(ask, game, &frame.ints, host)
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

/// A function of a board, by its two words. It gives the low word, and writes the high one.
type Geometry = extern "C" fn(u64, u64, &mut u64) -> u64;

#[inline(always)]
fn by_words(function: impl Fn(u128) -> u128, low: u64, high: u64, result_high: &mut u64) -> u64 {
    // Most boards fit one word, and this way they get code of their own.
    let result = if high == 0 { function(low.into()) } else { function(u128::from(low) | u128::from(high) << 64) };
    *result_high = (result >> 64) as u64;
    result as u64
}

extern "C" fn first_component(low: u64, high: u64, result_high: &mut u64) -> u64 {
    by_words(bitboard::first_component, low, high, result_high)
}

extern "C" fn canonical(low: u64, high: u64, result_high: &mut u64) -> u64 {
    by_words(bitboard::canonical, low, high, result_high)
}
