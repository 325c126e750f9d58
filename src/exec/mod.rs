//! Runs code.

#[cfg(jit)]
pub(crate) mod jit;
pub(crate) mod vm;
