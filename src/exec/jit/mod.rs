//! Translates hot bytecode to machine code, through Cranelift, and runs that.
//!
//! Integers live in machine registers, and so do small sets and short lists and strings, which are *unboxed* into a few
//! words. Only the common case of each frequent instruction is written out. Every other case, and so every error, is
//! handed to the interpreter for that one instruction.
//!
//! | Module | Job |
//! |---|---|
//! | `unboxing` | Which values are unboxed, their guards, and deoptimisation |
//! | `dense` | The host's dense view as raw pointers |
//! | `context`, `helpers` | What machine code reads and calls while it runs |
//! | `translate` | Bytecode to Cranelift IR |
//! | `machine` | Cranelift IR to executable memory |
//! | `cache` | The translations of one `Code`, and the choice among them |
#![allow(unsafe_code)]

mod cache;
mod context;
mod dense;
mod helpers;
mod machine;
mod translate;
mod unboxing;

use cache::Translations;
use context::{BoardScratch, FUEL, RunContext};
use dense::RawView;

use crate::base::Result;
use crate::exec::vm::bytecode::Emission;
use crate::exec::vm::instr::Instr;
use crate::exec::vm::{Calls, Exit, Frame, Host, interpreter};
use crate::graph::LEAST_MARKS;
use crate::lang::value::Short;

/// Runs `frame` as machine code up to its next exit. Returns `None` if the interpreter must go on instead, from where
/// the frame then stands.
#[inline]
pub(crate) fn run<H: Host>(frame: &mut Frame, host: &mut H) -> Option<Result<Exit>> {
    let uses_dense_view = frame.code.emission == Emission::Direct;
    let view = if uses_dense_view { host.dense_view() } else { None };
    let view = view.map_or(RawView::NONE, RawView::of);
    // SAFETY: the frame keeps its code alive, and is never given another.
    let code = unsafe { &*std::sync::Arc::as_ptr(&frame.code) };
    let translations = Translations::of(code)?;
    let machine = translations.machine_for(frame, view.kind)?;
    if !machine.starts.contains(&frame.pc) {
        translations.note_miss(None, host.calls().heat_threshold());
        return None;
    }
    if let Err(failure) = machine.unboxing.enter(frame) {
        translations.note_miss(Some(failure), host.calls().heat_threshold());
        return None;
    }
    if code.note_machine_code() {
        host.calls().note_machine_code();
    }

    let start = frame.pc as i64;
    let mut context = RunContext {
        ints: frame.ints.as_mut_ptr(),
        values: frame.values.as_mut_ptr(),
        batch: frame.batch.as_deref_mut().map_or(std::ptr::null_mut(), std::ptr::from_mut),
        cached: frame.cached.as_mut_ptr(),
        marks: view.marks,
        cells: view.cells,
        sides: view.sides,
        mark_bound: view.mark_bound,
        fuel: FUEL,
        high_word: 0,
        board: BoardScratch { high: 0, frame: code.board_frame },
        sequences: [Short::EMPTY; 2],
        step: helpers::step::<H>,
        poll: helpers::poll::<H>,
        hand_over: helpers::hand_over::<H>,
        ask: helpers::ask::<H>,
        mark_run: helpers::mark_run::<H>,
        unboxing: &machine.unboxing,
        frame,
        host: std::ptr::from_mut(host).cast(),
        error: None,
        failed_guard: None,
    };
    // SAFETY: the machine code was translated from this frame's code for this kind of grid, and is entered at one of
    // its starts, with the guards passed. Nothing else uses the frame or the host until it returns. It touches only:
    // - registers that the code names, which the verifier has found in the banks;
    // - the batch, within its summands, from instructions that the verifier allows only in code whose frames have one;
    // - the entries of caches that the verifier has found to lie within the frame's, and its own tables of constants;
    // - cells within the view's sides, and marks below `LEAST_MARKS`. The sink keeps both in place.
    let end = unsafe { (machine.entry)(&raw mut context, start) };

    if uses_dense_view && let Some(view) = host.dense_view() {
        // After an error the context's bound may be stale, so every mark is taken to be set.
        *view.mark_bound |= if context.error.is_some() { LEAST_MARKS - 1 } else { context.mark_bound };
    }
    if let Some(error) = context.error {
        return Some(Err(error));
    }
    if let Some(failure) = context.failed_guard {
        translations.note_miss(Some(failure), host.calls().heat_threshold());
        return None;
    }
    // This checked index also keeps the frame's `pc` the address of an instruction.
    let exit_instr = &code.instrs[end as usize];
    frame.pc = end as usize;
    if let Err(error) = host.budget().tick((FUEL - context.fuel) as usize) {
        return Some(Err(error));
    }
    if let Instr::Done = exit_instr {
        return Some(Ok(Exit::Done));
    }
    machine.unboxing.leave(frame);
    Some(interpreter::step(frame, host))
}
