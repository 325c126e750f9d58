//! The language: its values, built-ins and data files, its typed IR, and the checker that makes that from a syntax
//! tree.

pub(crate) mod builtin;
pub(crate) mod check;
pub(crate) mod data;
pub(crate) mod ir;
pub(crate) mod runtime;
pub(crate) mod value;
