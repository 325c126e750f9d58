//! Runs code: in the interpreter at first, and as machine code once it is hot.
//!
//! Nothing here knows a table or a solver. Calls, questions and options all go to a [`Host`].

#[cfg(jit)]
mod jit;
mod run;
mod vm;

pub(crate) use run::{generate_options, resume};
pub(crate) use vm::{
    Call, Calls, Code, Entered, Frame, Host, MOST_SCALAR_ARGUMENTS, Mode, Tracing, compile, illegal_move,
};
