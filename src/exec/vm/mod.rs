//! IR to register bytecode, and the interpreter that is the reference for every other way to run it.

#[cfg(jit)]
pub(crate) mod bounds;
pub(crate) mod code;
mod compile;
#[cfg(jit)]
pub(crate) mod dataflow;
mod execute;
mod flow;
#[cfg(jit)]
pub(crate) mod form;
mod frame;
mod host;
#[cfg(jit)]
pub(crate) mod lanes;
mod outlet;
mod site;

pub(crate) use code::Code;
pub(crate) use compile::{Mode, Tracing, compile};
pub(crate) use frame::{Exit, Frame};
pub(crate) use host::{Call, Calls, Entered, Host, MOST_SCALAR_ARGUMENTS};
pub(crate) use outlet::illegal_move;
