//! A register machine: its bytecode, the compiler from IR, and the interpreter, which is the reference for every other
//! way to run the bytecode.
//!
//! | Stage | Modules |
//! |---|---|
//! | What bytecode is | `index`, `instr`, `place`, `bytecode`, `operands`, `words`, `cache`, `lanes` |
//! | Making it | `compile`, then `verify`, which gives a `code::Code` |
//! | Running it | `frame`, `host`, `interpreter`, `site`, `emitter` |
//! | Analysing it, for machine code | `dataflow`, `bounds` |

#[cfg(jit)]
pub(super) mod bounds;
pub(super) mod bytecode;
pub(super) mod cache;
mod code;
mod compile;
#[cfg(jit)]
pub(super) mod dataflow;
mod emitter;
mod frame;
mod host;
pub(super) mod index;
pub(super) mod instr;
pub(super) mod interpreter;
#[cfg(jit)]
pub(super) mod lanes;
pub(super) mod operands;
mod place;
pub(super) mod site;
mod verify;
pub(super) mod words;

pub(crate) use code::{Code, Tracing};
pub(crate) use compile::{Mode, Representation, compile, compile_generator};
pub(crate) use emitter::illegal_move;
pub(crate) use frame::{Exit, Frame};
pub(crate) use host::{Call, Calls, Entered, Host, MOST_SCALAR_ARGUMENTS};
