//! Translates bytecode to Cranelift IR: one function for the whole code, and a block for each instruction.
//!
//! An instruction has a *fast path*, which is written out, and may have a *slow path*, which has the interpreter do the
//! instruction from its beginning. So a fast path makes all its tests before it changes anything that the interpreter
//! would read.
//!
//! `translator` has the state and the basic moves, `calls` the ways out to Rust, and `dispatch` the one `match` that
//! routes each instruction. The other modules each translate one group of instructions.

mod arithmetic;
mod caches;
mod calls;
mod constants;
mod control;
mod dispatch;
mod keys;
mod lanes;
mod lists;
mod options;
mod runs;
mod sequences;
mod sets;
mod translator;
mod values;
mod vectors;

use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_frontend::FunctionBuilder;
pub(super) use translator::Specialisation;
use translator::Translator;

use crate::exec::vm::Code;

/// Fills the empty function of `builder` with the translation of `code`, as an
/// [`EntryPoint`](super::context::EntryPoint). Returns the tables that it reads, which must outlive it.
pub(super) fn function(
    builder: FunctionBuilder,
    code: &Code,
    specialisation: Specialisation,
    target: TargetFrontendConfig,
) -> Vec<Box<[i64]>> {
    let mut translator = Translator::new(builder, code, specialisation, target.default_call_conv);
    translator.declare_strips();
    translator.prologue(specialisation.starts);
    for pc in 0..code.instrs.len() {
        translator.instruction(pc);
    }
    translator.builder.seal_all_blocks();
    translator.builder.finalize(target);
    translator.tables
}
