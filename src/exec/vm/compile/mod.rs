//! Compiles IR to bytecode, in one pass.
//!
//! There is no register allocation. Each expression gets registers of its own, so a variable is simply the place of its
//! value. `builder` has the compiler's state, and the other modules each compile one kind of node.

mod branch;
mod builder;
mod expr;
mod flow;
mod fold;
#[cfg(jit)]
mod lanes;

use std::sync::Arc;

use builder::Compiler;

use super::bytecode::{Bytecode, Emission};
use super::code::{Code, Tracing};
use super::instr::Instr;
use crate::graph::KeyLayout;
use crate::lang::ir::Routine;

/// What the body of a routine is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    /// An expression, whose value is returned.
    Value,
    /// A flow, whose items are yielded and whose options are emitted directly.
    Flow,
    /// A flow whose options go to the frame's batch, as keys.
    Keys,
}

pub(crate) fn compile(routine: &Routine, mode: Mode, tracing: Tracing) -> Arc<Code> {
    Arc::new(Code::new(bytecode(routine, mode), tracing))
}

/// As [`compile`], for the option generator of one instance. With the `key_layout` of that, machine code makes keys
/// by itself.
pub(crate) fn compile_generator(routine: &Routine, mode: Mode, key_layout: Option<Arc<KeyLayout>>) -> Arc<Code> {
    Arc::new(Code::new(Bytecode { key_layout, ..bytecode(routine, mode) }, Tracing::Off))
}

fn bytecode(routine: &Routine, mode: Mode) -> Bytecode {
    let mut compiler = Compiler::new(routine);
    match mode {
        Mode::Value => {
            let x = compiler.boxed(&routine.body);
            compiler.emit(Instr::Return { x });
        }
        Mode::Flow => compiler.flow(&routine.body),
        Mode::Keys => {
            compiler.code.emission = Emission::Batched;
            compiler.flow(&routine.body);
        }
    }
    compiler.finish()
}
