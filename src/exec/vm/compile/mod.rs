//! Compiles IR to bytecode, in one pass.
//!
//! There is no register allocation. Each expression gets registers of its own, so a variable is simply the place of its
//! value. `builder` has the compiler's state, and the other modules each compile one kind of node.

mod branch;
mod builder;
mod cache;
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
use crate::graph::KeyScheme;
use crate::lang::ir::Routine;
use crate::lang::value::BoardFrame;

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

/// How one instance holds its states, which its own code may rely on.
#[derive(Clone, Default)]
pub(crate) struct Representation {
    pub keys: KeyScheme,
    pub board_frame: BoardFrame,
}

pub(crate) fn compile(routine: &Routine, mode: Mode, tracing: Tracing) -> Arc<Code> {
    Arc::new(Code::new(bytecode(routine, mode, Representation::default()), tracing))
}

/// As [`compile`], for the option generator of one instance.
pub(crate) fn compile_generator(routine: &Routine, mode: Mode, representation: Representation) -> Arc<Code> {
    Arc::new(Code::new(bytecode(routine, mode, representation), Tracing::Off))
}

fn bytecode(routine: &Routine, mode: Mode, Representation { keys, board_frame }: Representation) -> Bytecode {
    let mut compiler = Compiler::new(routine);
    compiler.code.keys = keys;
    compiler.code.board_frame = board_frame;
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
