//! Runs code: in the interpreter at first, and as machine code once it is hot.
//!
//! [`compile`] turns a routine into verified bytecode, a [`Code`]. A [`Frame`] holds the registers of one run of it,
//! and [`resume`] carries that run on. Nothing here knows a table or a solver: calls, questions and options all go to
//! a [`Host`].

#[cfg(jit)]
mod jit;
mod run;
mod vm;

pub(crate) use run::{generate_options, resume};
pub(crate) use vm::{
    Call, Calls, Code, Entered, Frame, Host, MOST_SCALAR_ARGUMENTS, Mode, Representation, Tracing, compile,
    compile_generator, illegal_move,
};
